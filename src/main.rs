//! The `bufsat` command.

/// It asks for huge pages, without which time grows faster than large inputs do.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // The next stage needs the pages that this one frees, so giving them back only makes the kernel clear them twice.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    // A table that grows takes those pages too. Only a block this large, in KiB, grows in a mapping of its own.
    mimalloc::option_set(mimalloc::sys::mi_option_remap_threshold, 128 << 10);
    // A full page stays with its thread, where freeing takes no atomic operation.
    mimalloc::option_set(mimalloc::sys::mi_option_page_full_retain, -1);
    bufsat::cli::main()
}
