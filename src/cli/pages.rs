//! Whether the process gets huge pages. They speed up large inputs, but the kernel can take longer to
//! clear the first few than a small file takes to rewrite.

/// From this many bytes of input on, huge pages pay.
pub(super) const LARGE_INPUT: u64 = 256 << 10;

/// It holds for memory that is first touched from now on. A refusal costs only time.
#[cfg(target_os = "linux")]
pub(super) fn allow_huge(is_allowed: bool) {
    use rustix::thread::{disable_transparent_huge_pages, transparent_huge_pages_are_disabled};

    static WERE_FORBIDDEN: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    if !WERE_FORBIDDEN.get_or_init(|| transparent_huge_pages_are_disabled().unwrap_or(true)) {
        _ = disable_transparent_huge_pages(!is_allowed);
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn allow_huge(_: bool) {}
