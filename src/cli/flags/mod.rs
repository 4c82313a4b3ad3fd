//! Groups of flags, each defined once.

mod device;
mod job;
mod reading;
mod testing;
mod training;

use std::ops::RangeInclusive;
use std::path::Path;

use clap::Args;

pub(super) use device::{DeviceFlag, PopulationFlag};
pub(super) use job::JobFlags;
pub(super) use reading::{ReadFlags, WriteFlags, note_all};
pub(super) use testing::TestFlags;
pub(super) use training::{Plan, TrainFlags};

use crate::error::{Error, Result, ensure, error};
use crate::extract::{ExtractConfig, Method};
use crate::format::file;
use crate::machine::Machine;
use crate::prove::ProveConfig;
use crate::task::Task;
use crate::task::tape::{Level, Supervision, Teaching};
use crate::task::written::{Markers, Notation, Operation, Style};
use crate::train::TrainConfig;
use crate::word::Alphabet;

/// The longest word that may be asked for.
const LONGEST_WORD: usize = 10_000_000;

/// A language given on the command line.
#[derive(Args)]
#[command(next_help_heading = "Task")]
pub(super) struct RegexFlags {
    /// The language of this regex, in place of TASK
    #[arg(
        long,
        value_name = "RE",
        conflicts_with = "task",
        required_unless_present = "task"
    )]
    regex: Option<String>,
    /// The symbols of a regex or a file of words: a comma-separated list, or @FILE with one a line [default: those it has]
    #[arg(long, value_name = "A", allow_hyphen_values = true)]
    alphabet: Option<String>,
    /// What to call the regex's language [default: regex]
    #[arg(long, requires = "regex", conflicts_with = "task")]
    name: Option<String>,
}

impl RegexFlags {
    /// The task that `argument` names or, without one, the regex's language.
    pub(super) fn task(&self, argument: Option<&str>, level: Level) -> Result<Task> {
        let alphabet = self.alphabet.as_deref().map(alphabet).transpose()?;
        let Some(regex) = &self.regex else {
            let argument = argument.unwrap_or_default();
            let (task, notes) = Task::read(argument, level, alphabet.as_ref())?;
            ensure!(
                alphabet.is_none() || matches!(task, Task::Data(_)),
                "--alphabet is for --regex and for files of words; {argument} has its own"
            );
            note_all(&notes, argument);
            return Ok(task);
        };
        Task::new(
            self.name.as_deref().unwrap_or("regex"),
            &Machine::from_regex(regex, alphabet.as_ref())?,
        )
    }
}

pub(super) fn alphabet_file(argument: &str) -> Option<&str> {
    argument
        .strip_prefix('@')
        .filter(|path| !path.is_empty() && !path.starts_with(','))
}

/// Reads the value of `--alphabet`.
pub(super) fn alphabet(argument: &str) -> Result<Alphabet> {
    let Some(path) = alphabet_file(argument) else {
        return Alphabet::new(argument.split(','));
    };
    file::parse_text(Path::new(path), |text| {
        let mut alphabet = Alphabet::default();
        for (line, name) in (1..)
            .zip(text.lines().flat_map(|line| line.split('\r')))
            .filter(|(_, name)| !name.trim().is_empty())
        {
            alphabet.push(name).map_err(|error| error.on_line(line))?;
        }
        ensure!(!alphabet.is_empty(), "the file lists no symbol");
        Ok(alphabet)
    })
}

#[derive(Args)]
pub(super) struct LengthFlag {
    /// Symbols in a word, or digits in the longer operand, both ends included [default: 0..20; on a tape 1..5]
    #[arg(long, value_name = "A..B", value_parser = lengths, help_heading = "Task")]
    length: Option<RangeInclusive<usize>>,
}

impl LengthFlag {
    pub(super) fn of(&self, task: &Task) -> RangeInclusive<usize> {
        self.length.clone().unwrap_or(match task {
            Task::Grammar(_) => TrainConfig::default().lengths,
            Task::Tutor(_) => 1..=5,
            Task::Data(data) => data.sample.lengths().0..=data.sample.lengths().1,
        })
    }
}

#[derive(Args)]
pub(super) struct AlphaFlag {
    /// The chance that a digit repeats the last; 0.1 is uniform
    #[arg(long, default_value_t = Teaching::default().alpha, value_parser = probability, help_heading = "Tapes")]
    pub(super) alpha: f64,
}

fn probability(text: &str) -> Result<f64> {
    let number = text
        .parse()
        .ok()
        .filter(|number| (0.0..=1.0).contains(number));
    number.ok_or_else(|| Error::new("expected a number from 0 to 1"))
}

#[derive(Args)]
#[command(next_help_heading = "Tapes")]
pub(super) struct TapeFlags {
    /// How much of the work the tape does
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub(super) level: Level,
    /// Learn from just this many problems [default: fresh ones at every step]
    #[arg(long, value_name = "N")]
    demos: Option<usize>,
    /// Let the learner choose those problems
    #[arg(long, requires = "demos", conflicts_with = "supervision")]
    ask: bool,
    /// What training is told about a problem
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    supervision: Supervision,
    #[command(flatten)]
    alpha: AlphaFlag,
}

impl TapeFlags {
    pub(super) fn teaching(&self, task: &Task) -> Result<Teaching> {
        let teaching = Teaching {
            alpha: self.alpha.alpha,
            demos: self.demos,
            ask: self.ask,
            supervision: self.supervision,
        };
        ensure!(
            matches!(task, Task::Tutor(_)) || teaching == Teaching::default(),
            "{} is no tape, and --demos, --supervision and --alpha are for tapes",
            task.name()
        );
        Ok(teaching)
    }
}

pub(super) fn length(text: &str) -> Result<usize> {
    let length = text
        .trim()
        .parse()
        .map_err(|_| error!("{text:?} is not a length"))?;
    ensure!(
        length <= LONGEST_WORD,
        "the longest allowed is {LONGEST_WORD}"
    );
    Ok(length)
}

fn lengths(text: &str) -> Result<RangeInclusive<usize>> {
    let (shortest, longest) = text.split_once("..").unwrap_or((text, text));
    let range = length(shortest)?..=length(longest.trim_start_matches('='))?;
    ensure!(!range.is_empty(), "the shorter length comes first");
    Ok(range)
}

#[derive(Args)]
pub(super) struct SeedFlag {
    /// The same seed gives the same result
    #[arg(long, default_value_t = 0, value_name = "N", help_heading = "General")]
    pub(super) seed: u64,
}

#[derive(Args)]
pub(super) struct StyleFlags {
    /// How copy, reverse and add are written [default: tutor; plain with --markers, --positions or --lm]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Task")]
    style: Option<Style>,
    /// Names before the digits [default: none]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Task")]
    markers: Option<Markers>,
}

impl StyleFlags {
    /// `None` for a grammar or a tape. `implied` is the style that other flags suggest.
    pub(super) fn notation(&self, task: &Task, implied: Option<Style>) -> Result<Option<Notation>> {
        let markers = self.markers.unwrap_or_default();
        let style = self
            .style
            .or(implied)
            .or((markers != Markers::None).then_some(Style::Plain));
        let Some(style) = style.filter(|&style| style != Style::Tutor || markers != Markers::None)
        else {
            return Ok(None);
        };
        let notation = Notation {
            operation: Operation::named(task.name())?,
            style,
            markers,
            reach: None,
        };
        notation.check().map(|()| Some(notation))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Extraction")]
pub(super) struct ExtractFlags {
    /// How to extract the machine [default: cluster; lstar for a Transformer]
    #[arg(long, value_enum, ignore_case = true)]
    method: Option<Method>,
    /// With lstar, look at no hidden state: settle equivalence by random Wp tests
    #[arg(long)]
    black_box: bool,
    /// Give up at this many states or clusters
    #[arg(long, value_name = "N", default_value_t = ExtractConfig::default().max_states)]
    max_states: usize,
}

impl ExtractFlags {
    pub(super) fn config(&self, seed: u64) -> Result<ExtractConfig> {
        let config = ExtractConfig {
            method: self.method,
            black_box: self.black_box,
            max_states: self.max_states,
            seed,
        };
        config.check()?;
        Ok(config)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Proof")]
pub(super) struct ProveFlags {
    /// Give up on an invariant at this many regions
    #[arg(long, value_name = "N", default_value_t = ProveConfig::default().max_regions)]
    max_regions: usize,
    /// Look for a counterexample up to this length
    #[arg(long, value_name = "N", default_value_t = ProveConfig::default().max_length, value_parser = length)]
    max_length: usize,
}

impl ProveFlags {
    pub(super) fn config(&self, seed: u64) -> ProveConfig {
        ProveConfig {
            max_regions: self.max_regions,
            max_length: self.max_length,
            seed,
        }
    }
}
