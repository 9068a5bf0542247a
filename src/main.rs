//! The `bufsat` command.

/// The stages make many small tables, which the system's allocator serves slowly.
#[cfg(not(feature = "python"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    bufsat::cli::main()
}
