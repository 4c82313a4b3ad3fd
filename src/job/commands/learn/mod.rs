//! `learn`: a machine from a sample, pairs, a program or any oracle.

mod known;
mod log;
mod oracle;
mod pairs;
mod sample;

use std::borrow::Cow;
use std::path::PathBuf;

use serde::Serialize;

use crate::any_machine::{AnyMachine, MachineClass};
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::format::file;
use crate::format::log::LogOptions;
use crate::job::input::Input;
use crate::job::json;
use crate::job::settings::{
    KindChoice, LogSettings, RaritySettings, ReadSettings, Symbols, WriteSettings, check_ranges,
    settings,
};
use crate::learn::{Fitted, LearnConfig, Stack, Strategy};
use crate::machine::{Kind, Machine};
use crate::monitor::Monitor;
use crate::oracle::{Oracle, Reply};
use crate::probabilistic::ProbabilisticAutomaton;
use crate::word::Word;
pub use log::{LogReport, UnlabelledSettings};
pub use oracle::{OracleSettings, QueryReport};
use pairs::Data;
pub use pairs::{PairReport, PairSettings};
use sample::Rows;
pub use sample::{FitReport, SampleSettings};

settings! {
    /// Settings for [`learn`] and [`learn_from_oracle`].
    pub struct LearnSettings {
        /// The machine to write, in any format that `convert` writes.
        out: Option<PathBuf> => value("FILE");
        /// The symbols: a comma-separated list, or @FILE with one a line [default: those in the
        /// data].
        alphabet: Option<Symbols>;
        /// Give up at this many states.
        max_states: usize = LearnConfig::default().max_states;
        /// How to learn from a sample.
        sample: SampleSettings;
        /// How to learn from pairs.
        pairs: PairSettings;
        /// How to learn from a log.
        unlabelled: UnlabelledSettings;
        /// Which column of a log holds what.
        log: LogSettings;
        /// How to learn by asking.
        oracle: OracleSettings;
        /// How files of words are read.
        read: ReadSettings;
        /// How the machine is written.
        write: WriteSettings;
        /// What a picture of a probabilistic automaton leaves out.
        rarity: RaritySettings;
        /// The same seed gives the same result.
        seed: u64 => heading("General");
    }
}

/// A learned machine, and how far it can be trusted.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LearnResult {
    /// What was learned, of whichever kind it is.
    #[serde(skip)]
    pub learned: AnyMachine,
    /// That machine if it is finite. Otherwise the nearest DFA: that of the sessions that a
    /// probabilistic automaton can draw, of all a transducer's inputs, or of a pushdown automaton's
    /// shallow runs.
    #[serde(skip)]
    pub machine: Machine,
    /// That machine, if it is a probabilistic automaton.
    #[serde(skip)]
    pub automaton: Option<ProbabilisticAutomaton>,
    /// The file that was written.
    #[serde(rename = "machine", serialize_with = "json::path")]
    pub path: Option<PathBuf>,
    /// The kind of `machine`.
    #[serde(skip)]
    pub kind: Kind,
    #[serde(rename = "kind")]
    kind_name: &'static str,
    /// The number of states of what was learned.
    pub states: usize,
    /// What it rests on.
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// What a learned machine rests on.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Evidence {
    /// A sample.
    Sample(FitReport),
    /// An oracle's answers.
    Queries(QueryReport),
    /// A log with no labels.
    Log(LogReport),
    /// Pairs of an input and its answer.
    Pairs(PairReport),
}

/// Learns a machine from labelled words or traces or, with the setting `exec` and no data, by
/// asking a program. From a [`Log`](crate::Log), or with the setting `unlabelled`, it learns a
/// probabilistic automaton. From [`Pairs`](crate::Pairs), or a file of them, it learns a
/// [`Transducer`](crate::Transducer).
pub fn learn(
    data: impl Into<Input>,
    settings: &LearnSettings,
    monitor: &dyn Monitor,
) -> Result<LearnResult> {
    let data = data.into();
    let context = Context::new(monitor);
    if let Some(command) = &settings.oracle.exec {
        ensure!(data.is_nothing(), "give data or --exec, not both");
        let request = settings.for_oracle()?;
        let (machine, report, journal) = oracle::from_program(command, &request, &context)?;
        let is_done = report.converged;
        let result = settings.finish(machine, Evidence::Queries(report), &context)?;
        // The saved answers go only once the machine is safely written.
        if let Some(journal) = journal.filter(|_| is_done) {
            file::remove_stale(&journal)?;
        }
        return Ok(result);
    }
    ensure!(!data.is_nothing(), "name the data, or give --exec");
    settings.check()?;
    settings.oracle.check_unused()?;
    let method = settings.sample.method;
    if !(settings.unlabelled.unlabelled || method.is_for_logs() || data.is_log_in_memory()) {
        return learn_from_labels(&data, settings, &context);
    }
    ensure!(
        settings.read.label_file.is_none(),
        "--label-file is not for a log with no labels"
    );
    ensure!(
        settings
            .read
            .kind
            .is_none_or(|kind| kind == KindChoice::Dfa),
        "a log with no labels gives a probabilistic automaton or, with --kind dfa, a DFA"
    );
    // A significance asks for merging by frequencies, whose automaton then gives the DFA.
    let is_annealed = settings.asks_for_dfa() && settings.unlabelled.significance.is_none();
    if method == Strategy::Mdl || method == Strategy::Auto && is_annealed {
        learn_from_accepted(&data, settings, &context)
    } else {
        learn_automaton(&data, settings, &context)
    }
}

fn learn_from_labels(
    data: &Input,
    settings: &LearnSettings,
    context: &Context,
) -> Result<LearnResult> {
    settings.unlabelled.check_unused("need --unlabelled")?;
    let are_pairs = settings.read.kind == Some(KindChoice::Transducer);
    let (stack, settings) = (settings.stack()?, &settings.for_reading_words());
    let columns = settings.log_options()?;
    let rows = match columns.names_columns() {
        true => Rows::Traces(columns),
        false => Rows::Labelled,
    };
    let request = sample::Request {
        stack,
        ..settings.for_sample(rows, settings.sample.method)?
    };
    let (mut data, mut read) = (Cow::Borrowed(data), None);
    let may_be_pairs = !columns.names_columns() && settings.may_learn_transducer();
    ensure!(
        may_be_pairs || !are_pairs,
        "--kind transducer cannot be used with --alphabet, --label-file, --method, --noise or the \
         names of a log's columns"
    );
    if may_be_pairs {
        data = Cow::Owned(data.rereadable()?);
        read = settings.for_pairs(are_pairs)?.read(
            &data,
            || settings.check_for_transducer(),
            context,
        )?;
    }
    let sample = match read {
        Some(Data::Pairs(found)) => {
            context.warn_of_ignored("--max-states", settings.is_given("max_states"), "on pairs");
            return settings.finish(found.0, Evidence::Pairs(found.1), context);
        }
        Some(Data::Words(words)) => {
            context.note_all(&words.notes, data.place());
            Cow::Owned(words.sample)
        }
        None => request.read(&data, context)?,
    };
    context.warn_of_ignored(
        "--no-arithmetic",
        settings.pairs.no_arithmetic,
        "on anything but pairs",
    );
    // Only now is the data known to be an input, and a refusal should not wait for the work.
    settings.check()?;
    let (fitted, report) = request.learn(&sample, data.place(), context)?;
    let held_out = report.held_out;
    let result = settings.finish_fit(fitted, report, context)?;
    let place = result.path.as_deref().unwrap_or(data.place());
    held_out.warn(place.display(), context);
    Ok(result)
}

/// The DFA of least description length for a log's sessions, all of which it accepts.
fn learn_from_accepted(
    data: &Input,
    settings: &LearnSettings,
    context: &Context,
) -> Result<LearnResult> {
    let unlabelled = &settings.unlabelled;
    unlabelled.check_unused("are for a probabilistic automaton, and this is to be a DFA")?;
    let request = settings.for_sample(Rows::Accepted(settings.log_options()?), Strategy::Mdl)?;
    let sample = request.read(data, context)?;
    settings.check()?;
    let (fitted, report) = request.learn(&sample, data.place(), context)?;
    settings.finish_fit(fitted, report, context)
}

fn learn_automaton(
    data: &Input,
    settings: &LearnSettings,
    context: &Context,
) -> Result<LearnResult> {
    ensure!(
        settings.alphabet.is_none(),
        "--alphabet is not for merging a log's states: its events are those that it has"
    );
    settings.write.check(settings.out.as_deref())?;
    let request = log::Request {
        settings: &settings.unlabelled,
        sample: &settings.sample,
        options: settings.log_options()?,
        max_states: settings.max_states,
        seed: settings.seed,
    };
    // A wrong method is refused before a long log is read.
    request.candidates(0)?;
    let log = data.log(request.options, context)?;
    log::check(&log, data, context)?;
    settings.check()?;
    let (automaton, report) = request.learn(&log, context)?;
    let learned: AnyMachine = match settings.asks_for_dfa() {
        true => automaton.support()?.minimised().into(),
        false => automaton.into(),
    };
    settings.finish(learned, Evidence::Log(report), context)
}

/// Learns a machine by asking `oracle`. Unlike [`learn`](crate::learn()), this gives the best
/// machine so far when a budget runs out, with [`QueryReport::converged`] false. So it does when
/// the monitor stops it, if the setting `out` names a file to keep that in.
pub fn learn_from_oracle(
    oracle: &mut impl Oracle,
    settings: &LearnSettings,
    monitor: &dyn Monitor,
) -> Result<LearnResult> {
    let context = Context::new(monitor);
    let (machine, report) = oracle::from_oracle(oracle, &settings.for_oracle()?, &context)?;
    settings.finish(machine, Evidence::Queries(report), &context)
}

/// Learns a machine by asking a function. `ask` answers words over the setting `alphabet`, at most
/// `batch` at a time. Its first answer shows the kind of machine, unless the setting `kind` does.
///
/// ```
/// use nerode::Reply;
/// use nerode::job::{LearnSettings, Settings, learn_from_function};
///
/// let mut settings = LearnSettings::default();
/// settings.set("alphabet", "a,b")?;
/// let length = |word: &Vec<u32>| Reply::Output((word.len() % 3).to_string());
/// let ask = |words: &[&Vec<u32>]| Ok(words.iter().copied().map(length).collect());
/// assert_eq!(learn_from_function(ask, 1000, &settings, &())?.states, 3);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn learn_from_function(
    ask: impl FnMut(&[&Word]) -> Result<Vec<Reply>>,
    batch: usize,
    settings: &LearnSettings,
    monitor: &dyn Monitor,
) -> Result<LearnResult> {
    let context = Context::new(monitor);
    let request = settings.for_oracle()?;
    let (machine, report) = oracle::from_function(ask, batch, &request, &context)?;
    settings.finish(machine, Evidence::Queries(report), &context)
}

impl LearnSettings {
    fn check(&self) -> Result<()> {
        check_ranges(self)?;
        self.write.check(self.out.as_deref())
    }

    fn log_options(&self) -> Result<LogOptions<'_>> {
        let separator = self.read.options()?.separator;
        Ok(LogOptions {
            separator,
            ..self.log.options(self.read.from)?
        })
    }

    /// Whether a log is to give a DFA: by name, or by a format that holds no probabilities.
    fn asks_for_dfa(&self) -> bool {
        let writable = self
            .write
            .check_for(MachineClass::Probabilistic, self.out.as_deref());
        self.read.kind.is_some() || writable.is_err()
    }

    /// Whether labelled words are to give a pushdown automaton. A format that holds none asks for a DFA.
    fn stack(&self) -> Result<Stack> {
        let writable = self
            .write
            .check_for(MachineClass::Pushdown, self.out.as_deref());
        Ok(match self.read.kind {
            Some(KindChoice::Pushdown) => {
                ensure!(
                    matches!(self.sample.method, Strategy::Auto | Strategy::Mdl),
                    "only --method mdl learns a pushdown automaton"
                );
                writable.map(|()| Stack::Always)?
            }
            None if writable.is_ok() => Stack::IfShorter,
            _ => Stack::Never,
        })
    }

    /// These settings with a kind that readers know. A pushdown automaton's words are a DFA's.
    fn for_reading_words(&self) -> Self {
        let mut settings = self.clone();
        settings.read.kind = match self.read.kind {
            Some(KindChoice::Pushdown) => Some(KindChoice::Dfa),
            Some(KindChoice::Transducer) => None,
            finite => finite,
        };
        settings
    }

    /// Whether no setting says that the data are labelled words or traces.
    fn may_learn_transducer(&self) -> bool {
        let (read, sample) = (&self.read, &self.sample);
        read.kind.is_none()
            && read.label_file.is_none()
            && self.alphabet.is_none()
            && sample.method == Strategy::Auto
            && !sample.is_given("noise")
    }

    fn check_for_transducer(&self) -> Result<()> {
        self.check()?;
        self.write
            .check_for(MachineClass::Transducer, self.out.as_deref())
    }

    fn for_pairs(&self, are_pairs: bool) -> Result<pairs::Request<'_>> {
        Ok(pairs::Request {
            settings: &self.pairs,
            are_pairs,
            options: self.read.options()?,
            test: self.sample.test.as_ref(),
            seed: self.seed,
        })
    }

    fn for_sample<'a>(&'a self, rows: Rows<'a>, method: Strategy) -> Result<sample::Request<'a>> {
        Ok(sample::Request {
            settings: &self.sample,
            options: self.read.options()?,
            rows,
            method,
            stack: Stack::Never,
            alphabet: Symbols::given(&self.alphabet)?,
            max_states: self.max_states,
            seed: self.seed,
            keeps_best_so_far: self.out.is_some(),
        })
    }

    fn for_oracle(&self) -> Result<oracle::Request<'_>> {
        self.check()?;
        self.sample.check_unused()?;
        self.unlabelled.check_unused("need --unlabelled")?;
        ensure!(
            !self.unlabelled.unlabelled && !self.log.is_any_given(),
            "--unlabelled and the names of columns are for a log, and cannot be used with an oracle"
        );
        Ok(oracle::Request {
            settings: &self.oracle,
            alphabet: &self.alphabet,
            options: self.read.options()?,
            out: self.out.as_deref(),
            max_states: self.max_states,
            seed: self.seed,
        })
    }

    fn finish_fit(
        &self,
        fitted: Fitted,
        report: FitReport,
        context: &Context,
    ) -> Result<LearnResult> {
        let evidence = Evidence::Sample(report);
        match fitted.pushdown {
            Some(pushdown) => self.finish(pushdown, evidence, context),
            None => self.finish(fitted.machine, evidence, context),
        }
    }

    /// Where the result goes. An unfinished one must not replace one that may be better.
    fn destination(&self, evidence: &Evidence) -> Result<Option<PathBuf>> {
        let out = self.out.as_deref();
        Ok(match evidence {
            Evidence::Queries(report) => report.destination(out)?,
            Evidence::Sample(report) if report.interrupted => {
                out.map(|out| file::sparing(out, "interrupted"))
            }
            _ => self.out.clone(),
        })
    }

    fn finish(
        &self,
        learned: impl Into<AnyMachine>,
        evidence: Evidence,
        context: &Context,
    ) -> Result<LearnResult> {
        let (learned, out) = (learned.into(), self.destination(&evidence)?);
        let path = self
            .write
            .write(&learned, &self.rarity, out.as_deref(), context)?;
        let machine = learned.nearest_finite()?;
        Ok(LearnResult {
            path,
            kind: machine.kind(),
            machine,
            automaton: learned.probabilistic().cloned(),
            kind_name: learned.kind(),
            states: learned.state_count(),
            learned,
            evidence,
        })
    }
}
