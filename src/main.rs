//! The `bufsat` command.

/// It asks for huge pages, without which time grows faster than large inputs do.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    bufsat::cli::main()
}
