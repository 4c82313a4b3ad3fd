//! The machine in a file, of whichever kind it turns out to be.

use super::fst::SymbolTables;
use super::{InputFormat, att, dot, jflap, json, kiss2, probabilistic, pushdown, transducer};
use crate::any_machine::AnyMachine;
use crate::error::{Result, ensure, error};
use crate::machine::{Kind, ParsedMachine};
use crate::probabilistic::ProbabilisticAutomaton;
use crate::pushdown::Pushdown;
use crate::transducer::Transducer;

/// How many bytes of a text show which kind of machine it holds.
const HEAD_BYTES: usize = 1 << 20;

#[expect(clippy::large_enum_variant, reason = "a job has one or two")]
pub(crate) enum Parsed {
    Finite(ParsedMachine),
    /// A machine of another kind, and the format that it was read from.
    Other(AnyMachine, InputFormat),
}

impl From<AnyMachine> for Parsed {
    fn from(machine: AnyMachine) -> Self {
        match machine {
            AnyMachine::Finite(machine) => Self::Finite((*machine).clone().into()),
            other => Self::Other(other, InputFormat::Json),
        }
    }
}

impl Parsed {
    /// `kind` is the one that the user has named, if any.
    pub(super) fn new(
        text: &str,
        format: InputFormat,
        kind: Option<Kind>,
        tables: &SymbolTables,
    ) -> Result<Self> {
        let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
        // A Markov chain's DOT is also a finite machine's, whose inputs look like numbers.
        let is_probabilistic = (kind.is_none() || format != InputFormat::Dot)
            && probabilistic::format_of(text) == Some(format);
        let other = |machine| Self::Other(machine, format);
        let parsed = match format {
            _ if transducer::json::resembles(head) => other(Transducer::parse(text)?.into()),
            _ if pushdown::format_of(head).is_some() => other(Pushdown::parse(text)?.into()),
            _ if is_probabilistic || format == InputFormat::Prism => {
                other(ProbabilisticAutomaton::parse(text)?.into())
            }
            InputFormat::Dot => Self::Finite(dot::read::parse(text, kind, tables)?),
            InputFormat::Json => Self::Finite(json::parse(text)?),
            InputFormat::Jflap => Self::Finite(jflap::parse(text)?),
            InputFormat::Att => Self::Finite(att::parse(text, kind, tables)?),
            InputFormat::Kiss2 => Self::Finite(kiss2::parse(text)?),
            _ => {
                let error = error!("this is not a machine in DOT, JSON, JFLAP, AT&T text or KISS2");
                let help = "name its format with --from; `nerode learn` makes a machine of words";
                return Err(error.with_help(help));
            }
        };
        let (found, noun) = match &parsed {
            Self::Finite(it) => (it.machine.kind(), it.machine.kind().to_string()),
            Self::Other(machine, _) => (Kind::Dfa, machine.class().noun().to_owned()),
        };
        ensure!(
            kind.is_none_or(|kind| kind == found),
            "the file says that it holds a {noun}, and --kind says otherwise"
        );
        Ok(parsed)
    }

    /// The finite machine, for a job that takes no other. A probabilistic automaton stands for the
    /// sessions that it can draw.
    pub(crate) fn finite(self) -> Result<ParsedMachine> {
        match self {
            Self::Finite(reading) => Ok(reading),
            Self::Other(AnyMachine::Probabilistic(automaton), _) => {
                let note = "this automaton is probabilistic, and is read as the DFA of the \
                            sessions that it can draw";
                Ok(ParsedMachine {
                    notes: vec![note.to_owned()],
                    ..automaton.support()?.into()
                })
            }
            Self::Other(machine, _) => {
                let noun = machine.class().noun();
                let error = error!("this is a {noun}, and a finite machine is needed");
                Err(error.with_help("`apply`, `grade`, `info` and `convert` take it"))
            }
        }
    }
}
