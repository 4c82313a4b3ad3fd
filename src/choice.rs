//! Enums whose values users name, in flags, sweep files and Python.

/// An enum that [`choices`] has declared.
pub(crate) trait Choice: Copy + PartialEq + 'static {
    /// Each value with its names, the usual one first, and its description.
    const TABLE: &[(Self, &[&str], &str)];

    /// Empty for a value that users cannot choose.
    fn name(self) -> &'static str {
        let row = Self::TABLE.iter().find(|(value, ..)| *value == self);
        row.and_then(|(_, names, _)| names.first()).unwrap_or(&"")
    }

    /// Letter case does not matter.
    fn named(name: &str) -> Option<Self> {
        let matches = |known: &&str| known.eq_ignore_ascii_case(name);
        let row = Self::TABLE.iter().find(|row| row.1.iter().any(matches));
        row.map(|&(value, ..)| value)
    }

    /// The values that users can choose.
    fn all() -> impl Iterator<Item = Self> {
        let named = Self::TABLE.iter().filter(|(_, names, _)| !names.is_empty());
        named.map(|&(value, ..)| value)
    }
}

/// The text of a doc comment, and nothing for any other attribute.
macro_rules! doc_text {
    (doc = $text:literal) => {
        $text
    };
    ($($other:tt)*) => {
        ""
    };
}

/// Declares an enum and its [`Choice`]. A variant is written `Sat = "sat" | "exact",`.
macro_rules! choices {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$($attribute:tt)*])* $variant:ident $(= $($spelling:literal)|+)?,)*
        }
    ) => {
        $(#[$meta])*
        $visibility enum $name {
            $($(#[$($attribute)*])* $variant,)*
        }

        impl $crate::choice::Choice for $name {
            const TABLE: &[(Self, &[&str], &str)] = &[$((
                Self::$variant,
                &[$($($spelling),+)?],
                concat!($($crate::choice::doc_text!($($attribute)*)),*),
            )),*];
        }
    };
}

pub(crate) use {choices, doc_text};
