//! How files are read, and how machines are written.

use std::path::{Path, PathBuf};

use super::table::settings;
use crate::choice::choices;
use crate::context::Context;
use crate::error::{Error, Result, ensure, error};
use crate::format::dot::Dialect;
use crate::format::{InputFormat, ReadOptions, file, symbol_table};
use crate::machine::{Kind, Machine};
use crate::pushdown::Pushdown;
use crate::report::{OutputFormat, Panel, check_drawable};
use crate::transducer::Transducer;

choices! {
    /// The value of `--kind`.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum KindChoice {
        /// Each state accepts or rejects
        Dfa = "dfa",
        /// Each state has an output
        Moore = "moore",
        /// Each transition has an output
        Mealy = "mealy",
        /// A DFA with a stack
        Pushdown = "pushdown",
    }
}

settings! {
    /// How a file is read, where that cannot be told or would be guessed wrong.
    pub struct ReadSettings under "Files" {
        /// The format to read, whatever the extension.
        from: Option<InputFormat> => value("FORMAT");
        /// What parts the cells of a row, or the events of a line: a mark, tab, space or none.
        separator: Option<String> => value("MARK");
        /// The kind of machine, where that is ambiguous; pushdown is for `learn`.
        kind: Option<KindChoice>;
        /// OpenFst's symbol table for an AT&T file [default: FILE.syms, if there is one].
        symbols: Option<PathBuf> => value("TABLE"), alias("isymbols");
        /// The symbol table of its outputs, if they have their own.
        output_symbols: Option<PathBuf> => value("TABLE"), alias("osymbols");
        /// The labels, one on each line, of a file that holds only words.
        label_file: Option<PathBuf> => value("FILE");
    }
}

impl ReadSettings {
    pub(crate) fn options(&self) -> Result<ReadOptions<'_>> {
        ensure!(
            self.output_symbols.is_none() || self.symbols.is_some(),
            "--output-symbols needs --symbols"
        );
        let kind = self.kind.map(|kind| match kind {
            KindChoice::Dfa => Ok(Kind::Dfa),
            KindChoice::Moore => Ok(Kind::Moore),
            KindChoice::Mealy => Ok(Kind::Mealy),
            KindChoice::Pushdown => Err(error!(
                "--kind pushdown is for learning from labelled words"
            )
            .with_help("a pushdown automaton's file says what it is, so leave it out")),
        });
        Ok(ReadOptions {
            format: self.from,
            kind: kind.transpose()?,
            input_symbols: self.symbols.as_deref(),
            output_symbols: self.output_symbols.as_deref(),
            labels: self.label_file.as_deref(),
            separator: self.separator.as_deref(),
            takes_flags: true,
        })
    }
}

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

impl WriteSettings {
    pub(crate) fn format(&self, path: &Path) -> Result<OutputFormat> {
        self.to.map_or_else(|| OutputFormat::of(path), Ok)
    }

    /// Fails now if [`Self::write`] could not, after the work is done.
    pub(crate) fn check(&self, out: Option<&Path>) -> Result<()> {
        if let Some(path) = out {
            self.format(path)?;
            file::check_writable(path)?;
        }
        Ok(())
    }

    /// What a file would hold: DOT, unless `to` names another format.
    pub(crate) fn render(&self, machine: &Machine, context: &Context) -> Result<Vec<u8>> {
        let format = self.to.unwrap_or(OutputFormat::Dot);
        if format.is_picture() {
            return self.draw(machine, format, context);
        }
        self.warn_of_no_picture(context);
        format.render(machine, self.dialect)
    }

    fn draw(&self, machine: &Machine, format: OutputFormat, context: &Context) -> Result<Vec<u8>> {
        self.picture.warn_of_unknown(&[machine], context);
        format.draw(&[Panel {
            hidden: &self.picture.hide_loops,
            ..Panel::plain(machine)
        }])
    }

    fn warn_of_no_picture(&self, context: &Context) {
        let is_given = !self.picture.hide_loops.is_empty();
        context.warn_of_ignored("--hide-loops", is_given, "where no picture is drawn");
    }

    /// Returns the path written. A machine that is too large for a picture gets DOT and a note.
    pub(crate) fn write(
        &self,
        machine: &Machine,
        out: Option<&Path>,
        context: &Context,
    ) -> Result<Option<PathBuf>> {
        let Some(mut path) = out.map(Path::to_owned) else {
            return Ok(None);
        };
        let mut format = self.format(&path)?;
        if format.is_picture()
            && let Err(reason) = check_drawable(machine)
        {
            context.note(reason.in_file(&path));
            path.as_mut_os_string().push(".dot");
            format = OutputFormat::Dot;
        }
        if format.is_picture() {
            file::write(&path, self.draw(machine, format, context)?)?;
        } else {
            self.warn_of_no_picture(context);
            format.save(machine, self.dialect, &path)?;
        }
        let mut inputs = machine.alphabet().names().iter();
        if let Some(input) = inputs.find(|input| input.contains('/'))
            && (format, self.dialect) == (OutputFormat::Dot, Dialect::Aalpy)
            && machine.kind() == Kind::Mealy
        {
            let note = error!(
                "AALpy ends an input at its first slash, so that of {input:?} is written as &#47;, \
                 which AALpy does not decode"
            );
            context.note(
                note.in_file(&path)
                    .with_help("in Python, `to_aalpy` keeps every name"),
            );
        }
        if format == OutputFormat::Att {
            context.note(Self::note_of_symbol_table(&path));
        }
        Ok(Some(path))
    }

    /// Writes `transducer` to `out`, if that is given, and returns the path.
    pub(crate) fn write_transducer(
        &self,
        transducer: &Transducer,
        out: Option<&Path>,
        context: &Context,
    ) -> Result<Option<PathBuf>> {
        let Some(path) = out else {
            return Ok(None);
        };
        let is_given = !self.picture.hide_loops.is_empty();
        context.warn_of_ignored("--hide-loops", is_given, "on a transducer");
        let format = self.format(path)?;
        format.save_transducer(transducer, path)?;
        if format == OutputFormat::Dot {
            let note = error!("this is a transducer's picture; `apply` and `grade` need .json");
            context.note(note.in_file(path));
        }
        if format == OutputFormat::Att {
            context.note(Self::note_of_symbol_table(path));
        }
        Ok(Some(path.to_owned()))
    }

    /// Fails if a pushdown automaton cannot be written to `out`.
    pub(crate) fn check_for_pushdown(&self, out: Option<&Path>) -> Result<()> {
        out.map_or(Ok(()), |out| self.format(out)?.check_for_pushdown())
    }

    /// Writes `pushdown` to `out`, if that is given, and returns the path.
    pub(crate) fn write_pushdown(
        &self,
        pushdown: &Pushdown,
        out: Option<&Path>,
        context: &Context,
    ) -> Result<Option<PathBuf>> {
        let Some(path) = out else {
            return Ok(None);
        };
        let is_given = !self.picture.hide_loops.is_empty();
        context.warn_of_ignored("--hide-loops", is_given, "on a pushdown automaton");
        file::write(path, pushdown.to_bytes(self.format(path)?)?)?;
        Ok(Some(path.to_owned()))
    }

    /// What to tell a user for whom the AT&T file `path` was written.
    fn note_of_symbol_table(path: &Path) -> Error {
        let note = error!(
            "OpenFst needs this table of the symbols: give it to fstcompile as --isymbols, and as \
             --osymbols or with --acceptor"
        );
        note.in_file(symbol_table::beside(path))
    }
}
