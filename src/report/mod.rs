//! Pictures of machines, and plots.

mod any_machine;
pub(crate) mod components;
mod export;
mod figure;
mod latex;
#[cfg(feature = "train")]
pub(crate) mod learning_curve;
mod lines;
pub(crate) mod page;
mod picture;
pub(crate) mod plot;
mod probabilistic;
mod pushdown;
pub(crate) mod space;
mod transducer;

use std::path::Path;

use graphviz_rust::cmd;

use crate::any_machine::MachineClass;
use crate::choice::{Choice, choices};
use crate::error::{ErrorKind, Result, error};
use crate::format::dot;
use crate::format::dot::Dialect;
use crate::format::{att, file, graphviz, jflap, json, markup, symbol_table};
use crate::machine::Machine;

pub(crate) use export::{Export, check_distinct, check_exports, short};
pub(crate) use figure::Figure;
use picture::Picture;
pub(crate) use picture::{Diagram, Marks, Panel, check_drawable};
pub(crate) use probabilistic::USUALLY_HIDDEN;

/// The most transitions that are written. A file of many more could not be read again.
const MOST_WRITTEN: usize = 10_000_000;

choices! {
    /// A format in which a machine can be written.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum OutputFormat {
        /// Graphviz's DOT
        Dot = "dot" | "gv",
        /// Our own format
        Json = "json",
        /// JFLAP's XML
        Jflap = "jflap" | "jff",
        /// AT&T text
        Att = "att",
        /// A probabilistic automaton, as a Markov chain in PRISM's language
        Prism = "prism" | "pm",
        /// A Mermaid diagram
        Mermaid = "mermaid" | "mmd",
        /// A TikZ picture
        Tikz = "tikz" | "tex",
        /// A regular expression for a DFA's language
        Regex = "regex" | "re",
        /// A context-free grammar for a pushdown automaton's language
        Grammar = "grammar" | "toml",
        /// A picture
        Svg = "svg",
        /// A picture in pixels
        Png = "png",
        /// Needs Graphviz's `dot` on the path.
        Pdf = "pdf",
    }
}

impl OutputFormat {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        Self::named(&file::extension(path)).ok_or_else(|| {
            error!("the extension names no format")
                .in_file(path)
                .with_help("use .dot, .json, .jff, .att, .mmd, .tex, .regex, .svg, .png or .pdf")
        })
    }

    pub(crate) fn is_picture(self) -> bool {
        matches!(self, Self::Svg | Self::Png | Self::Pdf)
    }

    /// Whether a machine can be read from it again.
    pub(crate) fn is_readable(self) -> bool {
        matches!(self, Self::Dot | Self::Json | Self::Jflap | Self::Att)
    }

    /// Fails if the machine has too many transitions for this format.
    fn check_size(self, machine: &Machine) -> Result<()> {
        let cells = machine.state_count() * machine.alphabet().len();
        if cells <= MOST_WRITTEN || self.is_picture() || self == Self::Regex {
            return Ok(());
        }
        let error = error!("{cells} transitions pass the limit of {MOST_WRITTEN} that are written");
        let error = error.of_kind(ErrorKind::Limit);
        match json::transition_count(machine) {
            count if count > MOST_WRITTEN => Err(error),
            _ if self == Self::Json => Ok(()),
            _ => Err(error.with_help("write .json, which leaves out those that lead to the sink")),
        }
    }

    pub(crate) fn render(self, machine: &Machine, dialect: Dialect) -> Result<Vec<u8>> {
        MachineClass::Finite.check(self)?;
        self.check_size(machine)?;
        let text = match self {
            Self::Dot => dot::write(machine, dialect),
            Self::Json => json::write(machine),
            Self::Jflap => jflap::write(machine),
            Self::Att => att::write(machine)?,
            Self::Mermaid => markup::mermaid(machine),
            Self::Tikz => markup::tikz(machine),
            Self::Regex => machine.to_regex()? + "\n",
            _ => return self.draw(&[Panel::plain(machine)]),
        };
        Ok(text.into_bytes())
    }

    /// AT&T text gets its symbol table beside it.
    pub(crate) fn save(self, machine: &Machine, dialect: Dialect, path: &Path) -> Result<()> {
        let bytes = self.render(machine, dialect)?;
        if self == Self::Att {
            file::check_writable(path)?;
            symbol_table::write_beside(path, machine)?;
        }
        file::write(path, bytes)
    }

    pub(crate) fn draw(self, panels: &[Panel]) -> Result<Vec<u8>> {
        self.encode(Picture::of_machines(panels, self.dots_per_inch())?)
    }

    /// Fails unless each [`Diagram::fits`].
    pub(crate) fn draw_diagrams(self, diagrams: &[Diagram]) -> Result<Vec<u8>> {
        self.encode(Picture::of_diagrams(diagrams, self.dots_per_inch())?)
    }

    fn dots_per_inch(self) -> Option<u32> {
        (self == Self::Png).then_some(200)
    }

    fn encode(self, Picture { source, layout }: Picture) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Svg => layout.svg()?.into_bytes(),
            Self::Png => graphviz::png(&layout.svg()?)?,
            Self::Pdf => {
                graphviz_rust::exec_dot(source, vec![cmd::Format::Pdf.into()]).map_err(|cause| {
                    error!("Graphviz's dot made no PDF: {cause}")
                        .of_kind(ErrorKind::Unavailable)
                        .with_help("install Graphviz, or write .svg or .png")
                })?
            }
            _ => return Err(error!("a picture is .svg, .png or .pdf")),
        })
    }
}

impl Machine {
    /// A picture of the machine. One that is too large to lay out gives an error.
    ///
    /// ```
    /// let svg = nerode::Grammar::builtin("tomita2")?.machine().svg()?;
    /// assert!(svg.contains(">0, 1</text>"));
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn svg(&self) -> Result<String> {
        Picture::of_machines(&[Panel::plain(self)], None)?
            .layout
            .svg()
    }

    /// What a file of that format would hold.
    pub fn to_bytes(&self, format: OutputFormat) -> Result<Vec<u8>> {
        format.render(self, Dialect::default())
    }

    /// Writes the machine atomically, as the extension says: `.dot`, `.json`, `.jff` (JFLAP),
    /// `.att`, `.mmd` (Mermaid), `.tex` (TikZ), `.regex`, `.svg`, `.png` or `.pdf`. Beside `m.att`
    /// goes OpenFst's symbol table, `m.att.syms`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFormat::of(path.as_ref())?.save(self, Dialect::default(), path.as_ref())
    }
}
