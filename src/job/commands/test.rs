//! `test`: a machine's conformance suite, written to a file or run on a program.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::context::Context;
use crate::error::{ErrorKind, Result, ensure, ensure_limit, error};
use crate::format::file;
use crate::format::suite::SuiteFormat;
use crate::job::input::Input;
use crate::job::json;
use crate::job::program::{BoundSettings, ProgramSettings, note_troubles};
use crate::job::settings::{ReadSettings, check_ranges, settings};
use crate::learn::LearnConfig;
use crate::learn::active::{Bound, Counters, Mismatch, Repeat, Suite, TestRun, USUAL_COUNT};
use crate::machine::{Kind, Machine};
use crate::monitor::{Monitor, Progress};
use crate::oracle::{Closure, Copies, Reply, Source, Voter};
use crate::word::Word;
use crate::wording::counted;

settings! {
    /// Settings for [`test()`] and [`test_function`].
    pub struct ConformanceSettings {
        /// The suite to write, as .jsonl, .csv or .tsv.
        out: Option<PathBuf> => value("FILE");
        /// The program to test: a shell command that answers as one does for `learn`.
        exec: Option<String> => value("CMD");
        /// Stop once this many distinct failures are found.
        max_failures: usize = 20 => range(1, 10_000);
        /// Refuse a suite of more tests than this.
        max_queries: usize = LearnConfig::default().max_queries;
        /// The program's longest input: no test is longer.
        longest: Option<usize> => range(1, u32::MAX);
        /// What the suite is to guarantee; by default, for one extra state.
        bound: BoundSettings;
        /// Look for counters of up to this many turns of a short cycle; 0 for none.
        count_to: usize = USUAL_COUNT => heading("Counters"), range(0, 10_000);
        /// The most tests that look for them.
        counter_tests: usize = 2000 => heading("Counters"), range(0, 1_000_000);
        /// How the program is run.
        program: ProgramSettings;
        /// How long to wait for one answer of a program.
        timeout: Duration = Duration::from_secs(30)
            => heading("Running a program"), value("SECONDS"), range(0.001, 1e6);
        /// How the machine is read.
        read: ReadSettings;
    }
}

/// A machine's suite and, if it was run, how the program did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ConformanceResult {
    /// The kind of machine.
    pub kind: Kind,
    /// The states of the minimal machine.
    pub states: usize,
    /// The suite finds every fault of a program that has at most this many states.
    pub bound: usize,
    /// How many more that is than `states`.
    pub extra_states: usize,
    /// The tests in the suite.
    pub tests: usize,
    /// Those of them that look for counters.
    pub counter_tests: usize,
    /// The file that was written.
    #[serde(serialize_with = "json::path")]
    pub suite: Option<PathBuf>,
    /// Whether the program passed every test, if there was a program.
    pub passed: Option<bool>,
    /// The tests that were run. Not all are, once some have failed.
    pub ran: usize,
    /// Those that failed.
    pub failed: usize,
    /// One for each transition and wrong output that was seen, shortest first.
    pub failures: Vec<ConformanceFailure>,
    /// The words that were put to the program, repeats included.
    pub queries: usize,
    /// Its answers that lost a vote.
    pub outvoted: usize,
    /// The time of it all, the program's included.
    pub seconds: f64,
}

/// A word whose last output is not the machine's.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ConformanceFailure {
    /// The names of its symbols.
    pub inputs: Vec<String>,
    /// Its symbols as one text, with spaces between them.
    pub word: String,
    /// The machine's state before the last symbol.
    pub state: String,
    /// The machine's output.
    pub expected: String,
    /// The program's.
    pub output: String,
}

/// Makes the conformance suite of a machine. It is written if the setting `out` names a file, and
/// run if `exec` names a program. With neither, this only counts its tests.
pub fn test(
    machine: impl Into<Input>,
    settings: &ConformanceSettings,
    monitor: &dyn Monitor,
) -> Result<ConformanceResult> {
    let context = Context::new(monitor);
    let progress = context.progress("testing");
    let Some(command) = &settings.exec else {
        settings.program.check_unused(&None, "")?;
        let plan = Plan::new(&machine.into(), settings, &context, &progress)?;
        return plan.write();
    };
    let plan = Plan::new(&machine.into(), settings, &context, &progress)?;
    let launch = settings.program.launch(command, settings.timeout);
    let mut voter = Copies::voter(launch, plan.machine.alphabet().clone(), &progress)?;
    let result = plan.run(&mut voter, usize::MAX)?;
    note_troubles(&voter, &context);
    Ok(result)
}

/// Runs a machine's conformance suite on a function. `ask` answers words over the machine's
/// alphabet, at most `batch` at a time.
///
/// ```
/// use nerode::job::test_function;
/// use nerode::{Machine, Reply, Word};
///
/// // It gives up after ten symbols.
/// let accepts = |word: &&Word| Reply::Accepts(word.len() % 2 == 0 && word.len() < 10);
/// let ask = |words: &[&Word]| Ok(words.iter().map(accepts).collect());
/// let even = Machine::from_regex("(aa)*", None)?;
/// let result = test_function(ask, 1000, even, &Default::default(), &())?;
/// assert_eq!(result.failures[0].inputs.len(), 10);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn test_function(
    ask: impl FnMut(&[&Word]) -> Result<Vec<Reply>>,
    batch: usize,
    machine: impl Into<Input>,
    settings: &ConformanceSettings,
    monitor: &dyn Monitor,
) -> Result<ConformanceResult> {
    let program = &settings.program;
    program.check_no_program(&settings.exec, "a function")?;
    let context = Context::new(monitor);
    let progress = context.progress("testing");
    let plan = Plan::new(&machine.into(), settings, &context, &progress)?;
    let inputs = plan.machine.alphabet().clone();
    plan.run(
        &mut Closure::voter(ask, batch, program.repeats, inputs)?,
        batch,
    )
}

struct Plan<'a> {
    /// As the user gave it, with its names for the states.
    machine: Machine,
    suite: Suite,
    extra_states: usize,
    counters: Vec<Repeat>,
    tests: usize,
    started: Instant,
    settings: &'a ConformanceSettings,
    progress: &'a Progress<'a>,
}

impl<'a> Plan<'a> {
    fn new(
        input: &Input,
        settings: &'a ConformanceSettings,
        context: &Context,
        progress: &'a Progress<'a>,
    ) -> Result<Self> {
        let started = Instant::now();
        check_ranges(settings)?;
        let bound = settings.bound.given()?.unwrap_or(Bound::Extra(1));
        let mut machine = input.machine(settings.read.options()?, context)?;
        if settings.exec.is_some() {
            machine = machine.silent_where_missing();
        }
        if let Some(out) = &settings.out {
            SuiteFormat::of(out)?;
            file::check_writable(out)?;
        }
        let suite = suite_of(&machine, progress).map_err(|error| error.in_file(input.place()))?;
        let states = suite.machine.state_count();
        let extra_states = bound.extra_states(states).ok_or_else(|| {
            let error = error!("the machine has {states} states, which is more than --bound");
            error.in_file(input.place())
        })?;
        let longest = settings.longest.unwrap_or(usize::MAX);
        ensure!(
            suite.longest(extra_states) <= longest,
            "the suite needs words of up to {} symbols, and --longest is {longest}",
            suite.longest(extra_states)
        );
        let counters = Counters {
            count_to: settings.count_to,
            most_tests: settings.counter_tests,
            longest,
        };
        let counters = counters.tests(&suite.machine, |state, rank| suite.identifier(state, rank));
        let size = suite.sizes().nth(extra_states);
        let tests = size.and_then(|size| size.checked_add(counters.len()));
        ensure_limit!(
            tests.is_some(),
            "a bound of {} states needs more than {} tests",
            states + extra_states,
            usize::MAX
        );
        Ok(Self {
            machine,
            suite,
            extra_states,
            counters,
            tests: tests.unwrap_or_default(),
            started,
            settings,
            progress,
        })
    }

    fn bound(&self) -> usize {
        self.suite.machine.state_count() + self.extra_states
    }

    /// Says how many tests there are, before any is written or run.
    fn announce(&self) -> Result<()> {
        let needs = format!(
            "a bound of {} needs {}, and {} more look for counters",
            counted(self.bound(), "state"),
            counted(self.tests - self.counters.len(), "test"),
            self.counters.len()
        );
        if self.tests > self.settings.max_queries {
            let error = error!("{needs}; --max-queries is {}", self.settings.max_queries);
            let help = "lower the bound, or raise --max-queries";
            return Err(error.of_kind(ErrorKind::Budget).with_help(help));
        }
        self.progress.note(needs);
        Ok(())
    }

    fn write(&self) -> Result<ConformanceResult> {
        if let Some(out) = &self.settings.out {
            self.announce()?;
            let bounded = self.suite.tests(self.extra_states);
            let tests = bounded.chain(self.counters.iter().map(Repeat::word));
            let tests = tests.map(|word| self.progress.check().map(|()| word));
            SuiteFormat::of(out)?.write(out, &self.machine, tests)?;
        }
        Ok(ConformanceResult {
            kind: self.machine.kind(),
            states: self.suite.machine.state_count(),
            bound: self.bound(),
            extra_states: self.extra_states,
            tests: self.tests,
            counter_tests: self.counters.len(),
            suite: self.settings.out.clone(),
            passed: None,
            ran: 0,
            failed: 0,
            failures: Vec::new(),
            queries: 0,
            outvoted: 0,
            seconds: self.started.elapsed().as_secs_f64(),
        })
    }

    fn run(&self, voter: &mut Voter<impl Source>, batch: usize) -> Result<ConformanceResult> {
        if self.settings.out.is_none() {
            self.announce()?;
        }
        let written = self.write()?;
        let mut run = TestRun::new(voter, &self.machine, batch, self.tests, self.progress);
        let bounded = self.suite.tests(self.extra_states);
        run.run(bounded, self.settings.max_failures)?;
        // Long words would only show the same faults again.
        if run.failed == 0 {
            run.run(self.counters.iter().map(Repeat::word), 1)?;
            run.shorten()?;
        }
        let (ran, failed) = (run.ran, run.failed);
        let mismatches = run.confirmed()?.into_iter();
        Ok(ConformanceResult {
            passed: Some(failed == 0),
            ran,
            failed,
            failures: mismatches.map(|found| self.failure(found)).collect(),
            queries: voter.asked,
            outvoted: voter.outvoted,
            seconds: self.started.elapsed().as_secs_f64(),
            ..written
        })
    }

    fn failure(&self, Mismatch { word, output }: Mismatch) -> ConformanceFailure {
        let (machine, alphabet) = (&self.machine, self.machine.alphabet());
        let state = machine.walk(machine.start(), &word[..word.len().saturating_sub(1)]);
        ConformanceFailure {
            inputs: Vec::from_iter(word.iter().map(|&input| alphabet.name(input).to_owned())),
            word: alphabet.spell(&word),
            state: machine.state_name(state).into_owned(),
            expected: machine.outputs().name(machine.label(&word)).to_owned(),
            output,
        }
    }
}

fn suite_of(machine: &Machine, progress: &Progress) -> Result<Suite> {
    ensure!(!machine.alphabet().is_empty(), "the machine has no inputs");
    let mut transitions = machine.transitions();
    ensure!(
        transitions.all(|(state, input, _)| machine.claim(state, input).is_some()),
        "this machine says nothing outside its protocol, and a suite needs every output"
    );
    Suite::new(machine, true, progress)
}
