//! Machines and words in files: one module per format.

pub(crate) mod att;
pub(crate) mod csv_text;
pub(crate) mod dot;
mod dot_flat;
mod dot_label;
mod dot_read;
pub(crate) mod file;
pub(crate) mod graphviz;
pub(crate) mod jflap;
pub(crate) mod json;
pub(crate) mod markup;
mod ring;
mod source;
pub(crate) mod words;

use std::path::Path;

pub(crate) use source::Source;

use crate::error::{Result, ensure, error};
use crate::machine::{Kind, Machine, Reading};

/// What the user says of a file, where it cannot be told or would be guessed wrong.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Hints {
    pub(crate) format: Option<Source>,
    pub(crate) kind: Option<Kind>,
}

impl Machine {
    /// Reads DOT, JSON, JFLAP or AT&T text. Missing transitions go to an added sink, and a
    /// nondeterministic acceptor is determinised.
    ///
    /// ```
    /// let machine = nerode::Machine::load("dfa_out/tomita4.dot")?;
    /// assert_eq!(machine.state_count(), 4);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(read_machine(path.as_ref(), Hints::default())?.machine)
    }
}

pub(crate) fn read_machine(path: &Path, Hints { format, kind }: Hints) -> Result<Reading> {
    file::parse_lines(path, |text| {
        parse_machine(
            text,
            format.unwrap_or_else(|| Source::guess(path, text)),
            kind,
        )
    })
}

pub(crate) fn parse_machine(text: &str, format: Source, kind: Option<Kind>) -> Result<Reading> {
    let reading = match format {
        Source::Dot => dot_read::parse(text, kind),
        Source::Json => json::parse(text),
        Source::Jflap => jflap::parse(text),
        Source::Att => att::parse(text, kind),
        _ => Err(
            error!("this is not a machine in DOT, JSON, JFLAP or AT&T text")
                .with_help("name its format with --from; `nerode learn` makes a machine of words"),
        ),
    }?;
    let found = reading.machine.kind();
    ensure!(
        kind.is_none_or(|kind| kind == found),
        "the file says that it holds a {found}, and --kind says otherwise"
    );
    Ok(reading)
}

/// Panics if the reader of flat DOT takes `text` otherwise than Graphviz does.
pub(crate) fn check_flat_dot(text: &str) {
    if let Some(graph) = dot_flat::parse(text) {
        assert_eq!(Ok(graph), graphviz::parse(text), "{text}");
    }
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
            let dialects = <dot::Dialect as clap::ValueEnum>::value_variants().iter();
            let dots = dialects.map(|&dialect| (Source::Dot, dot::write(&machine, dialect)));
            let others = [(Source::Json, json::write(&machine)), (Source::Jflap, jflap::write(&machine))];
            let att = (kind != Kind::Moore).then(|| (Source::Att, att::write(&machine).unwrap()));
            for (format, text) in dots.chain(others).chain(att) {
                let read = parse_machine(&text, format, None).unwrap().machine;
                prop_assert_eq!((read.kind(), read.state_count()), (kind, states));
                prop_assert_eq!(read.alphabet(), machine.alphabet());
                prop_assert_eq!(read.counterexample(&machine).unwrap(), None);
            }
        }
    }
}
