//! Machines in files: one module per format.

pub(crate) mod csv_text;
pub(crate) mod dot;
mod dot_label;
mod dot_read;
pub(crate) mod file;
pub(crate) mod graphviz;
pub(crate) mod json;

use std::path::Path;

pub(crate) use dot_read::parse as parse_dot;

use crate::error::{Result, ensure, error};
use crate::machine::Machine;

/// A format from which a machine can be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Source {
    Dot,
    Json,
}

impl Source {
    /// Goes by extension, then by content.
    fn guess(path: &Path, text: &str) -> Result<Self> {
        match file::extension(path).as_str() {
            "dot" | "gv" => Ok(Self::Dot),
            "json" => Ok(Self::Json),
            _ if text.trim_start().starts_with('{') => Ok(Self::Json),
            _ if text.to_lowercase().contains("digraph") => Ok(Self::Dot),
            _ => Err(error!("this is not a machine in DOT or JSON")),
        }
    }
}

impl Machine {
    /// Reads a DOT or JSON file. Missing transitions go to an added sink.
    ///
    /// ```
    /// let machine = nerode::Machine::load("dfa_out/tomita4.dot")?;
    /// assert_eq!(machine.state_count(), 4);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read_machine(path.as_ref(), None)
    }
}

pub(crate) fn read_machine(path: &Path, format: Option<Source>) -> Result<Machine> {
    file::parse_text(path, |text| {
        ensure!(!text.trim().is_empty(), "the file is empty");
        match format.map_or_else(|| Source::guess(path, text), Ok)? {
            Source::Dot => dot_read::parse(text),
            Source::Json => json::parse(text),
        }
    })
}

/// Refuses a file from a later release, which this one might misread.
pub(crate) fn check_version(found: u32, newest: u32) -> Result<()> {
    if (1..=newest).contains(&found) {
        return Ok(());
    }
    let error = error!("this file has format version {found}, and the newest known is {newest}");
    Err(error.with_help("upgrade nerode"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::Kind;
    use crate::machine::testing::{random_machine, seeded};
    use crate::random::stream;
    use crate::word::Alphabet;

    fn awkward_alphabet() -> impl Strategy<Value = Alphabet> {
        let name = r#"[a1"<>|/\\,:&;#{}()ελN-]{1,4}( b)?|&amp;|\\n|a:1"#;
        prop::collection::btree_set(name, 1..4).prop_map(|names| Alphabet::new(names).unwrap())
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn every_format_round_trips(
            kind in prop::sample::select(vec![Kind::Dfa, Kind::Moore, Kind::Mealy]),
            inputs in awkward_alphabet(),
            outputs in awkward_alphabet(),
            states in 1..5usize,
            seed: u64,
        ) {
            let outputs = if kind == Kind::Dfa { Alphabet::binary() } else { outputs };
            let machine = random_machine(kind, inputs, outputs, states, &mut stream(seed, ""));
            let from_dot = dot_read::parse(&dot::write(&machine)).unwrap();
            for read in [from_dot, json::parse(&json::write(&machine)).unwrap()] {
                prop_assert_eq!((read.kind(), read.state_count()), (kind, states));
                prop_assert_eq!(read.alphabet(), machine.alphabet());
                prop_assert_eq!(read.counterexample(&machine).unwrap(), None);
            }
        }
    }
}
