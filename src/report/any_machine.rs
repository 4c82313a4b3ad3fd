//! Which formats hold which kinds of machine, and a machine of any kind as a file or a picture.

use std::path::Path;

use super::OutputFormat;
use crate::any_machine::{AnyMachine, MachineClass};
use crate::choice::Choice;
use crate::error::{Result, error};

impl MachineClass {
    /// Fails if no machine of this class can be written in `format`.
    pub(crate) fn check(self, format: OutputFormat) -> Result<()> {
        use OutputFormat::{Att, Dot, Grammar, Jflap, Json, Mermaid, Prism, Regex, Tikz};
        let (special, advice): (&[_], _) = match self {
            Self::Finite => (
                &[Jflap, Att, Mermaid, Tikz, Regex],
                ".jff, .att, .mmd, .tex, .regex",
            ),
            Self::Probabilistic => (&[Prism], ".prism"),
            Self::Transducer => (&[Att], ".att for OpenFst"),
            Self::Pushdown => (&[Jflap, Grammar], ".jff, .toml for a grammar"),
        };
        if format.is_picture() || matches!(format, Json | Dot) || special.contains(&format) {
            return Ok(());
        }
        let error = error!("a {} cannot be written as {}", self.noun(), format.name());
        Err(error.with_help(format!("use .json, {advice}, .dot, .svg, .png or .pdf")))
    }
}

impl AnyMachine {
    /// What a file of that format would hold.
    pub fn to_bytes(&self, format: OutputFormat) -> Result<Vec<u8>> {
        match self {
            Self::Finite(machine) => machine.to_bytes(format),
            Self::Probabilistic(automaton) => automaton.to_bytes(format),
            Self::Transducer(transducer) => transducer.to_bytes(format),
            Self::Pushdown(pushdown) => pushdown.to_bytes(format),
        }
    }

    /// Writes it atomically, in the format that the extension names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        match self {
            Self::Finite(machine) => machine.save(path),
            Self::Probabilistic(automaton) => automaton.save(path),
            Self::Transducer(transducer) => transducer.save(path),
            Self::Pushdown(pushdown) => pushdown.save(path),
        }
    }
}
