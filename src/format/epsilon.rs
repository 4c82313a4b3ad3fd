//! How files spell the empty word, and a transition that reads nothing.

/// The names that OpenFst, foma and HFST reserve for it, in either case. These are never symbols.
const RESERVED: [&str; 4] = ["<eps>", "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@"];
/// What people and drawing tools write. Any of these may also be a symbol.
const CUSTOMARY: [&str; 12] = [
    "ε",
    "ϵ",
    "ɛ",
    "𝜀",
    "𝜖",
    "λ",
    "𝜆",
    "eps",
    "epsilon",
    "lambda",
    r"\epsilon",
    r"\varepsilon",
];

pub(super) fn is_reserved(name: &str) -> bool {
    RESERVED.iter().any(|sign| sign.eq_ignore_ascii_case(name))
}

pub(super) fn is_spelling(name: &str) -> bool {
    is_reserved(name) || CUSTOMARY.contains(&name)
}

/// Whether `names` has other Greek or phonetic letters, among which ε is a letter too.
pub(super) fn is_among_letters<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    names.any(|name| name.starts_with(|c| matches!(c, 'α'..='ω' | 'ɐ'..='ʯ')) && !is_spelling(name))
}
