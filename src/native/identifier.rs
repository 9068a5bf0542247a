//! Names that C and C++ accept.

/// The keywords of both languages, and the lower-case macros that compilers or common headers define.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class \
    co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit continue \
    contract_assert decltype default delete do double dynamic_cast else enum errno explicit export extern false float \
    for friend goto if imaginary inline int linux long main mutable namespace new noexcept noreturn not not_eq nullptr \
    offsetof operator or or_eq private protected public register reinterpret_cast requires restrict return short signed \
    sizeof static static_assert static_cast std struct switch template this thread_local throw true try typedef typeid \
    typename typeof typeof_unqual union unix unsigned using va_arg va_copy va_end va_list va_start virtual void volatile \
    while xor xor_eq";

/// Whether the text may follow a prefix as it is.
pub(crate) fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether a program may declare something of this name. The standard headers have those that end in `_t`.
pub(crate) fn is_declarable(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && is_word(name)
        && !name.ends_with("_t")
        && !RESERVED.split(' ').any(|word| word == name)
}

/// The runs of letters and digits in the text, joined by underscores.
pub(crate) fn words_of(text: &str) -> String {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// `stem`, `stem_2`, `stem_3` and so on, from the one of this number, counted from one.
pub(crate) fn numbered(stem: &str, number: usize) -> String {
    if number == 1 { stem.into() } else { format!("{stem}_{number}") }
}
