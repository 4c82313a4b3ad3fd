//! How machines are written.

use std::path::{Path, PathBuf};

use super::table::settings;
use crate::any_machine::{AnyMachine, MachineClass};
use crate::context::Context;
use crate::error::{Result, error};
use crate::format::dot::Dialect;
use crate::format::{file, symbol_table};
use crate::machine::{Kind, Machine};
use crate::report::{OutputFormat, Panel, USUALLY_HIDDEN, check_drawable};

settings! {
    /// What a picture of a machine leaves out.
    pub struct PictureSettings under "Files" {
        /// In a picture, hide the loops that give this output; * is any text. May be repeated.
        hide_loops: Vec<String> => value("OUTPUT");
    }
}

impl PictureSettings {
    /// Warns of each pattern that names no output of these machines.
    pub(crate) fn warn_of_unknown(&self, machines: &[&Machine], context: &Context) {
        for pattern in &self.hide_loops {
            let is_known = |machine: &&Machine| machine.outputs().named_by(pattern).contains(&true);
            if !machines.iter().any(is_known) {
                let warning = error!("--hide-loops: no output is {pattern:?}");
                context.warn(warning.with_help(machines[0].outputs().advice(pattern, "output")));
            }
        }
    }
}

settings! {
    /// How a machine is written.
    pub struct WriteSettings under "Files" {
        /// The format to write, whatever the extension.
        to: Option<OutputFormat> => value("FORMAT");
        /// Whose DOT to write.
        dialect: Dialect;
        /// What a picture leaves out.
        picture: PictureSettings;
    }
}

settings! {
    /// What a picture of a probabilistic automaton leaves out.
    pub struct RaritySettings under "Files" {
        /// In a picture of a probabilistic automaton, hide the transitions that a session takes
        /// less often than this, on average.
        hide_rare: f64 = USUALLY_HIDDEN => value("RATE"), range(0, 1);
    }
}

impl WriteSettings {
    /// The format that the user has named, by `to` or by the extension of `out`.
    pub(crate) fn format(&self, out: Option<&Path>) -> Result<Option<OutputFormat>> {
        self.to.map(Ok).or(out.map(OutputFormat::of)).transpose()
    }

    /// Fails now if [`Self::write`] could not, after the work is done.
    pub(crate) fn check(&self, out: Option<&Path>) -> Result<()> {
        self.format(out)?;
        out.map_or(Ok(()), file::check_writable)
    }

    /// Fails if the user has named a format that holds no machine of this `class`.
    pub(crate) fn check_for(&self, class: MachineClass, out: Option<&Path>) -> Result<()> {
        self.format(out)?
            .map_or(Ok(()), |format| class.check(format))
    }

    /// What a file would hold. Unless `to` names a format, that is DOT, or JSON for a transducer or
    /// a pushdown automaton.
    pub(crate) fn render(
        &self,
        machine: &AnyMachine,
        rarity: &RaritySettings,
        context: &Context,
    ) -> Result<Vec<u8>> {
        let usual = match machine.class() {
            MachineClass::Finite | MachineClass::Probabilistic => OutputFormat::Dot,
            MachineClass::Transducer | MachineClass::Pushdown => OutputFormat::Json,
        };
        let format = self.to.unwrap_or(usual);
        self.warn_of_ignored(machine.class(), format, rarity, context);
        self.bytes(machine, format, rarity, context)
    }

    fn bytes(
        &self,
        machine: &AnyMachine,
        format: OutputFormat,
        rarity: &RaritySettings,
        context: &Context,
    ) -> Result<Vec<u8>> {
        match machine {
            AnyMachine::Finite(machine) if format.is_picture() => {
                self.picture.warn_of_unknown(&[machine], context);
                format.draw(&[Panel {
                    hidden: &self.picture.hide_loops,
                    ..Panel::plain(machine)
                }])
            }
            AnyMachine::Finite(machine) => format.render(machine, self.dialect),
            AnyMachine::Probabilistic(it) => format.render_automaton(it, rarity.hide_rare),
            AnyMachine::Transducer(_) | AnyMachine::Pushdown(_) => machine.to_bytes(format),
        }
    }

    fn warn_of_ignored(
        &self,
        class: MachineClass,
        format: OutputFormat,
        rarity: &RaritySettings,
        context: &Context,
    ) {
        let flags = [
            (
                "--hide-loops",
                !self.picture.hide_loops.is_empty(),
                MachineClass::Finite,
            ),
            (
                "--hide-rare",
                rarity.is_given("hide_rare"),
                MachineClass::Probabilistic,
            ),
        ];
        for (flag, is_given, served) in flags {
            if class == served {
                let is_ignored = is_given && !format.is_picture();
                context.warn_of_ignored(flag, is_ignored, "where no picture is drawn");
            } else {
                context.warn_of_ignored(flag, is_given, format_args!("on a {}", class.noun()));
            }
        }
    }

    /// Writes `machine` to `out`, if that is given, and returns the path written. A finite machine
    /// that is too large for a picture gets DOT and a note.
    pub(crate) fn write(
        &self,
        machine: &AnyMachine,
        rarity: &RaritySettings,
        out: Option<&Path>,
        context: &Context,
    ) -> Result<Option<PathBuf>> {
        let Some((mut path, mut format)) = out.map(Path::to_owned).zip(self.format(out)?) else {
            return Ok(None);
        };
        if let AnyMachine::Finite(machine) = machine
            && format.is_picture()
            && let Err(reason) = check_drawable(machine)
        {
            context.note(reason.in_file(&path));
            path.as_mut_os_string().push(".dot");
            format = OutputFormat::Dot;
        }
        self.warn_of_ignored(machine.class(), format, rarity, context);
        match (machine, format) {
            (AnyMachine::Finite(it), OutputFormat::Att) => format.save(it, self.dialect, &path)?,
            (AnyMachine::Transducer(it), OutputFormat::Att) => format.save_transducer(it, &path)?,
            _ => file::write(&path, self.bytes(machine, format, rarity, context)?)?,
        }
        self.note_limits(machine, format, &path, context);
        Ok(Some(path))
    }

    /// Tells the user what the file at `path` lacks, or needs beside it.
    fn note_limits(
        &self,
        machine: &AnyMachine,
        format: OutputFormat,
        path: &Path,
        context: &Context,
    ) {
        let slashed = machine
            .alphabet()
            .names()
            .iter()
            .find(|it| it.contains('/'));
        let note = match (machine, format) {
            (_, OutputFormat::Att) => {
                let note = error!(
                    "OpenFst needs this table of the symbols: give it to fstcompile as --isymbols, \
                     and as --osymbols or with --acceptor"
                );
                return context.note(note.in_file(symbol_table::beside(path)));
            }
            (AnyMachine::Finite(machine), OutputFormat::Dot)
                if (machine.kind(), self.dialect) == (Kind::Mealy, Dialect::Aalpy)
                    && let Some(input) = slashed =>
            {
                let note = error!(
                    "AALpy ends an input at its first slash, so that of {input:?} is written as \
                     &#47;, which AALpy does not decode"
                );
                note.with_help("in Python, `to_aalpy` keeps every name")
            }
            (AnyMachine::Probabilistic(automaton), OutputFormat::Dot | OutputFormat::Prism)
                if automaton.detector.is_some() =>
            {
                error!("only a .json file keeps the thresholds and counts that `score` uses")
            }
            (AnyMachine::Transducer(_), OutputFormat::Dot) => {
                error!("this is a transducer's picture; `apply` and `grade` need .json")
            }
            _ => return,
        };
        context.note(note.in_file(path));
    }
}
