//! Phrases that several diagnostics share.

/// `1 result`, `2 results`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The help for a name that is defined at both `earlier` and `later`. A distance stays true in a piece of a file.
pub(super) fn rename_one(text: &str, earlier: u32, later: u32) -> String {
    match text[earlier.min(later) as usize..later.max(earlier) as usize].matches('\n').count() {
        0 => "rename this one, or the other on this line".to_owned(),
        lines => format!("rename this one, or the one {} above", counted(lines, "line")),
    }
}
