//! A machine learned by asking, and what its tests guarantee.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::known::{Known, words_of};
use crate::context::Context;
use crate::error::{ErrorKind, Result, ensure, error};
use crate::format::{ReadOptions, file};
use crate::job::input::Input;
use crate::job::program::{BoundSettings, ProgramSettings, note_troubles};
use crate::job::settings::{Symbols, settings};
use crate::learn::active::{Requirements, Stop, USUAL_COUNT, learn_knowing};
use crate::learn::{LearnConfig, Learned, Passed, confirmed_words};
use crate::machine::{Kind, Machine};
use crate::oracle::{Counted, Function, Oracle, Program, Reply, Testable};
use crate::word::{Alphabet, Word};

/// How many words a program is asked again at the end, to expose one that is random.
const RECHECKS_AFTER_SUCCESS: usize = 20;
const RECHECKS_AFTER_FAILURE: usize = 1000;
/// How many saved answers it is asked again before learning goes on from them.
const RECHECKS_OF_SAVED: usize = 20;

settings! {
    /// How a machine is learned by asking.
    pub struct OracleSettings under "From a program" {
        /// A shell command that reads a word a line, and answers 1 or 0, or one output for each
        /// input.
        exec: Option<String> => value("CMD");
        /// A word that the machine must get right, or a file of them, with or without their
        /// answers.
        known: Option<Input> => value("WORD|FILE");
        /// An earlier machine of the program, whose states are looked for first.
        start: Option<Input> => value("MACHINE");
        /// The most tests that the machine must pass, besides those of a bound on the states.
        tests: usize = LearnConfig::default().tests;
        /// Look for counters of up to this many turns of a short cycle; 0 for none.
        count_to: usize = USUAL_COUNT => range(0, 10_000);
        /// Give up on a machine that fails a test after this many queries, and run no larger suite.
        max_queries: usize = LearnConfig::default().max_queries;
        /// The oracle's longest input: no longer word is asked.
        longest: Option<usize> => range(1, u32::MAX);
        /// How long to wait for one answer of a program.
        timeout: Duration = Duration::from_secs(30) => value("SECONDS"), range(0.001, 1e6);
        /// What the tests are to guarantee.
        bound: BoundSettings;
        /// How the program is run.
        program: ProgramSettings;
    }
}

impl OracleSettings {
    pub(super) fn check_unused(&self) -> Result<()> {
        let budgets = ["tests", "max_queries", "timeout"];
        ensure!(
            self.known.is_none() && !budgets.iter().any(|key| self.is_given(key)),
            "--known, --tests, --max-queries and --timeout are for an oracle, and cannot be used \
             with data"
        );
        ensure!(
            self.longest.is_none(),
            "--longest is for an oracle, and cannot be used with data"
        );
        ensure!(
            self.start.is_none() && !self.is_given("count_to") && self.bound.given()?.is_none(),
            "--start, --count-to, --bound and --extra-states are for an oracle, and cannot be \
             used with data"
        );
        self.program.check_unused(&self.exec, "data")
    }
}

/// What an oracle was asked, and what that shows.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct QueryReport {
    /// The words that were put to it.
    pub queries: usize,
    /// The answers that an earlier run of a program left.
    pub resumed: usize,
    /// Its answers that lost a vote.
    pub outvoted: usize,
    /// Whether the machine passed its tests. If not, it is known to be wrong, or the work was
    /// interrupted.
    pub converged: bool,
    /// Whether the work was interrupted, so that this is only the last guess.
    pub interrupted: bool,
    /// If one is known, a word on which it is wrong, with spaces between its symbols.
    pub counterexample: Option<String>,
    /// The counterexample, over the machine's alphabet.
    #[serde(skip)]
    pub word: Option<Word>,
    /// The conformance tests that it passed.
    pub tests: Option<usize>,
    /// The longest of those that pumped a cycle.
    pub pumped_to: Option<usize>,
    /// Those that looked for counters.
    pub counter_tests: Option<usize>,
    /// The tests that the bound on the states needs, if there is one and they can be counted.
    pub bound_tests: Option<usize>,
    /// Whether the machine has no more states than that bound, and passed all its tests.
    pub bound_met: Option<bool>,
    /// The oracle's longest input, if it has one. No longer word was asked.
    pub longest: Option<usize>,
    /// The oracle equals the machine unless it has more extra states than this.
    pub extra_states: Option<usize>,
    /// What the tests guarantee, as a sentence.
    pub guarantee: String,
    /// The time of it all, the oracle's included.
    pub seconds: f64,
    #[serde(skip)]
    stop: Option<Stop>,
}

impl QueryReport {
    /// Whether the machine passed its tests, and those of any bound on the states.
    pub fn passed(&self) -> bool {
        self.converged && self.bound_met != Some(false)
    }

    /// Where its machine goes. One that has not passed its tests must not replace one that may be
    /// better. An interrupted run fails if it has nowhere to keep its guess.
    pub(super) fn destination(&self, out: Option<&Path>) -> Result<Option<PathBuf>> {
        match out {
            None if self.interrupted => Err(error!("interrupted").of_kind(ErrorKind::Interrupted)),
            Some(out) if self.interrupted => Ok(Some(file::sparing(out, "interrupted"))),
            Some(out) if !self.converged => Ok(Some(file::sparing(out, "unfinished"))),
            _ => Ok(out.map(Path::to_owned)),
        }
    }
}

pub(super) struct Request<'a> {
    pub(super) settings: &'a OracleSettings,
    pub(super) alphabet: &'a Option<Symbols>,
    pub(super) options: ReadOptions<'a>,
    pub(super) out: Option<&'a Path>,
    pub(super) max_states: usize,
    pub(crate) seed: u64,
}

/// All that is read before the oracle is asked anything.
struct PriorKnowledge {
    alphabet: Alphabet,
    kind: Option<Kind>,
    known: Option<Known>,
    earlier: Option<Machine>,
}

pub(super) fn from_oracle(
    oracle: &mut impl Oracle,
    request: &Request,
    context: &Context,
) -> Result<(Machine, QueryReport)> {
    let OracleSettings { exec, program, .. } = request.settings;
    program.check_unused(exec, "an oracle")?;
    let prior = request.read(Some(oracle.inputs().clone()), "an oracle", context)?;
    let mut counted = Counted::new(oracle);
    let (machine, mut report) = request.learn(&mut counted, &prior, "oracle", context)?;
    report.queries = counted.asked();
    warn_if_spent(&report, "oracle", context);
    Ok((machine, report))
}

pub(super) fn from_function(
    ask: impl FnMut(&[&Word]) -> Result<Vec<Reply>>,
    batch: usize,
    request: &Request,
    context: &Context,
) -> Result<(Machine, QueryReport)> {
    let OracleSettings { exec, program, .. } = request.settings;
    program.check_no_program(exec, "a function")?;
    let prior = request.read(Symbols::given(request.alphabet)?, "a function", context)?;
    let inputs = prior.alphabet.clone();
    let mut function = Function::new(ask, batch, program.repeats, inputs, prior.kind)?;
    let (mut machine, mut report) = request.learn(&mut function, &prior, "oracle", context)?;
    report.queries = function.voter.asked;
    report.outvoted = function.voter.outvoted;
    warn_if_spent(&report, "oracle", context);
    if prior.kind.is_none() {
        // A function that gives only 0 and 1 means an acceptor.
        machine = machine.simplest();
    }
    Ok((machine, report))
}

/// Also returns the file of saved answers, if there is one.
pub(super) fn from_program(
    command: &str,
    request: &Request,
    context: &Context,
) -> Result<(Machine, QueryReport, Option<PathBuf>)> {
    let settings = request.settings;
    let prior = request.read(Symbols::given(request.alphabet)?, "--exec", context)?;
    let progress = context.progress("learning");
    let launch = settings.program.launch(command, settings.timeout);
    let inputs = prior.alphabet.clone();
    let mut program = Program::start(launch, inputs, prior.kind, request.out, &progress)?;
    let journal = program.journal().map(Path::to_owned);
    if let Some(journal) = journal.as_ref().filter(|_| program.resumed() > 0) {
        let note = error!(
            "going on from {} answers; those that the machine rests on will be asked again",
            program.resumed()
        );
        context.note(note.in_file(journal));
    }
    let mut learned = request.learn_and_recheck(&mut program, &prior, context);
    if let Some(old) = program.drop_stale_answers(prior.kind)? {
        let note = error!(
            "the program no longer gives these saved answers, so they are set aside, and learning \
             starts afresh"
        );
        context.note(note.in_file(old));
        learned = request.learn_and_recheck(&mut program, &prior, context);
    }
    let resumed = program.resumed();
    if let Some(journal) = journal
        .as_ref()
        .filter(|_| resumed + program.voter.asked == 0)
    {
        file::remove_stale(journal)?;
    }
    let (machine, mut report) = learned?;
    report.queries = program.voter.asked;
    report.outvoted = program.voter.outvoted;
    report.resumed = resumed;
    note_troubles(&program.voter, context);
    warn_if_spent(&report, "program", context);
    Ok((machine, report, journal))
}

impl Request<'_> {
    /// An earlier machine gives the alphabet and the kind, where no setting does.
    fn read(
        &self,
        alphabet: Option<Alphabet>,
        oracle: &str,
        context: &Context,
    ) -> Result<PriorKnowledge> {
        self.settings.bound.given()?;
        let options = ReadOptions {
            kind: self.options.kind,
            ..ReadOptions::default()
        };
        let start = self.settings.start.as_ref();
        let earlier = start.map(|it| it.machine(options, context)).transpose()?;
        let alphabet = alphabet.or_else(|| Some(earlier.as_ref()?.alphabet().clone()));
        let alphabet = alphabet.ok_or_else(|| error!("{oracle} needs --alphabet"))?;
        if let Some((start, earlier)) = start.zip(earlier.as_ref())
            && (alphabet.names().iter()).all(|name| earlier.alphabet().symbol(name).is_none())
        {
            let theirs = earlier.alphabet();
            let error = error!("its inputs are {theirs}, and none is in the alphabet {alphabet}");
            return Err(error.in_file(start.place()));
        }
        let known = self.settings.known.as_ref();
        let known = known.map(|known| self.read_known(known, &alphabet, context));
        let known = known.transpose()?;
        // Only now are those files known to be inputs, and a refusal should not wait for the work.
        self.out.map(file::check_writable).transpose()?;
        Ok(PriorKnowledge {
            alphabet,
            kind: self.options.kind.or(earlier.as_ref().map(Machine::kind)),
            known,
            earlier,
        })
    }

    fn read_known(&self, input: &Input, alphabet: &Alphabet, context: &Context) -> Result<Known> {
        let known = Known::read(input, self.options, alphabet, context)?;
        let length = known.longest();
        if let Some(longest) = self.settings.longest.filter(|&longest| length > longest) {
            let error = error!("a word here has {length} symbols, and --longest is {longest}");
            return Err(error.in_file(input.place()));
        }
        Ok(known)
    }

    fn learn_and_recheck(
        &self,
        program: &mut Program,
        prior: &PriorKnowledge,
        context: &Context,
    ) -> Result<(Machine, QueryReport)> {
        let started = Instant::now();
        // This shows most changes to the program before any work is built on its saved answers.
        program.recheck(RECHECKS_OF_SAVED)?;
        // One answer to three symbols shows an acceptor, and three a Mealy machine.
        program.settle_kind(self.settings.longest.unwrap_or(3).min(3))?;
        let (machine, mut report) = self.learn(program, prior, "program", context)?;
        let rechecked = match report.converged {
            true => program.recheck(RECHECKS_AFTER_SUCCESS),
            false if report.interrupted => Ok(()),
            false => program.recheck(RECHECKS_AFTER_FAILURE),
        };
        match rechecked {
            Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
            _ => report.seconds = started.elapsed().as_secs_f64(),
        }
        Ok((machine, report))
    }

    /// The words that the machine must get right.
    fn known_words(
        &self,
        oracle: &mut impl Oracle,
        prior: &PriorKnowledge,
        noun: &str,
        context: &Context,
    ) -> Result<Vec<Word>> {
        let mut words = match prior.known.as_ref().zip(self.settings.known.as_ref()) {
            None => Vec::new(),
            Some((Known::Bare(words), _)) => words.clone(),
            Some((Known::Answered(sample), input)) => confirmed_words(oracle, sample, noun)
                .map_err(|error| error.in_file(input.place()))?,
        };
        if let Some(earlier) = &prior.earlier {
            let progress = context.progress("learning");
            words.extend(words_of(earlier, &prior.alphabet, &progress)?);
        }
        let shortest = usize::from(oracle.kind() == Kind::Mealy);
        let lengths = shortest..=self.settings.longest.unwrap_or(usize::MAX);
        words.retain(|word| lengths.contains(&word.len()));
        Ok(words)
    }

    /// `noun` is what messages call the oracle. The caller counts the queries.
    fn learn(
        &self,
        oracle: &mut impl Testable,
        prior: &PriorKnowledge,
        noun: &str,
        context: &Context,
    ) -> Result<(Machine, QueryReport)> {
        let started = Instant::now();
        let requirements = Requirements {
            known: &self.known_words(oracle, prior, noun, context)?,
            bound: self.settings.bound.given()?,
            count_to: self.settings.count_to,
        };
        let config = LearnConfig {
            tests: self.settings.tests,
            max_states: self.max_states,
            max_queries: self.settings.max_queries,
            longest: self.settings.longest,
            seed: self.seed,
        };
        let Learned { machine, outcome } =
            learn_knowing(oracle, requirements, &config, &context.progress("learning"))?;
        let states = machine.state_count();
        let passed = outcome.as_ref().ok().copied();
        let guarantee = match &outcome {
            Ok(passed) => guarantee(passed, states, config.longest, noun),
            Err((stop, word)) => verdict(*stop, word.as_ref(), machine.alphabet(), noun),
        };
        let (stop, word) = outcome
            .err()
            .map_or((None, None), |(stop, word)| (Some(stop), word));
        let extra_states = passed.and_then(|passed| passed.extra_states);
        let wanted = requirements.bound.map(|bound| bound.extra_states(states));
        if wanted == Some(None) {
            let warning = error!("the {noun} has at least {states} states: more than --bound");
            context.warn(warning);
        }
        let report = QueryReport {
            queries: 0,
            resumed: 0,
            outvoted: 0,
            converged: passed.is_some(),
            interrupted: stop == Some(Stop::Interrupted),
            counterexample: word.as_ref().map(|word| machine.alphabet().spell(word)),
            word,
            stop,
            tests: passed.map(|passed| passed.tests),
            pumped_to: passed.and_then(|passed| passed.pumped_to),
            counter_tests: passed.map(|passed| passed.counter_tests),
            bound_tests: passed.and_then(|passed| passed.bound_tests),
            bound_met: wanted.map(|wanted| wanted.is_some() && extra_states >= wanted),
            longest: config.longest,
            extra_states,
            guarantee,
            seconds: started.elapsed().as_secs_f64(),
        };
        if passed.is_some() && wanted.flatten() > extra_states {
            let warning = error!("the tests did not reach the bound on the states");
            let limits = config.longest.map_or("", |_| " or --longest");
            let help = format!("lower it, or raise --max-queries{limits}");
            context.warn(warning.with_help(help));
        }
        Ok((machine, report))
    }
}

fn guarantee(passed: &Passed, states: usize, longest: Option<usize>, noun: &str) -> String {
    let tests = passed.tests;
    let limit = longest.map_or(String::new(), |longest| {
        format!(" of up to {longest} symbols, the longest input")
    });
    match passed.extra_states {
        Some(extra) => format!(
            "it passed {tests} tests{limit}, so it equals the {noun} \
             unless that has more than {} states",
            states + extra
        ),
        None => format!(
            "it passed {tests} random and pumped tests{limit}, which guarantee nothing; a full \
             suite needs more tests{}",
            longest.map_or("", |_| " or longer words")
        ),
    }
}

/// What is said of a machine that has not passed, and may be known to be wrong on `word`.
fn verdict(stop: Stop, word: Option<&Word>, alphabet: &Alphabet, noun: &str) -> String {
    let reason = match stop {
        Stop::Interrupted => {
            return "learning was interrupted: it is only the best guess so far".to_owned();
        }
        Stop::Budget => "the budget ran out before a machine passed the tests".to_owned(),
        Stop::Slips => format!("the {noun} keeps to it in the other tests, but slips on a cycle"),
        Stop::TooLong => "to go on, the learner would need words beyond --longest".to_owned(),
    };
    let word = word.map_or(String::new(), |word| alphabet.shown(word));
    format!("it is known to be wrong: {reason}; the two differ on {word}")
}

fn warn_if_spent(report: &QueryReport, noun: &str, context: &Context) {
    let warning = match report.stop {
        Some(Stop::Budget) => error!("the budget ran out: the {noun} may have no small machine")
            .with_help("to go on from here, raise --max-states or --max-queries"),
        Some(Stop::Slips) => {
            error!("the {noun} slips on long words, and may have no small machine")
                .with_help("to learn a larger machine that has this slip, give its word in --known")
        }
        Some(Stop::TooLong) => error!("the {noun} may have no machine that short words can show"),
        Some(Stop::Interrupted) | None => return,
    };
    context.warn(warning);
}
