//! A tutor: a Mealy machine that does a task on tapes.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::closed_loop::{ClosedLoop, Controller, EPISODES_AT_ONCE, Step};
use super::episode::linear_steps;
use super::generator::{Generator, Reference};
use super::problem::Problem;
use super::split::Split;
use super::unfold::{unfold, unfold_machine, within};
use crate::dataset::{Example, UNLABELLED};
use crate::error::{Error, Result, ensure, error};
use crate::machine::{Kind, Machine, NO_OUTPUT};
use crate::monitor::Progress;
use crate::random::{Rng, stream};
use crate::tape::{Environment, START, Tapes, protocol};
use crate::word::Word;
use crate::wording::shortened;

const USUAL_LENGTHS: RangeInclusive<usize> = 1..=5;
/// A demonstration stops after this many steps, unless a few passes over its problem take more.
const LONGEST_DEMONSTRATION: u64 = 2000;

/// A task on tapes, with a controller that is taken to be right. A network learns to act as it does.
///
/// ```
/// use nerode::{Head, Tape, Tapes, Tutor};
///
/// let tapes = [Tape::input("a", "01").head(Head::Right), Tape::output("next", "01")];
/// let tutor = Tutor::from_fn("increment", Tapes::new(tapes, "a")?, 1, |&carry, seen| {
///     let (carry, action) = match (seen.get("a").copied(), carry) {
///         (None, _) => (1, "stay"),
///         (Some("_"), 0) => (0, "halt"),
///         (Some("_"), _) => (0, "next=1 halt"),
///         (Some("0"), 0) => (0, "a< next=0<"),
///         (Some("1"), 1) => (1, "a< next=0<"),
///         _ => (0, "a< next=1<"),
///     };
///     Some((carry, action.to_owned()))
/// })?;
/// assert_eq!(tutor.answer("1011")?, "1 1 0 0");
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Tutor {
    pub(crate) name: String,
    pub(crate) machine: Machine,
    pub(crate) environment: Environment,
    pub(crate) protocol: Machine,
    /// The training lengths, where the user gives none.
    pub(crate) lengths: RangeInclusive<usize>,
    /// Problems with their answers, which the user has given.
    pub(crate) pairs: Vec<(Problem, Vec<u8>)>,
    pub(super) generator: Generator,
    /// The files that it was read from, which no job on it may replace.
    pub(crate) files: Vec<PathBuf>,
}

impl Tutor {
    /// A tutor on the decimal tapes. Its symbols say which.
    pub(crate) fn new(name: &str, machine: &Machine) -> Result<Self> {
        ensure!(
            machine.kind() == Kind::Mealy,
            "this is a {}, and a task is a DFA or a tutor's Mealy machine",
            machine.kind()
        );
        let environment = Environment::of(machine.alphabet(), machine.outputs())?;
        let machine = machine.widened(&environment.inputs)?;
        let (protocol, first_illegal) = protocol(&machine, &environment);
        if let (Some(illegal), Some(decimal)) = (first_illegal, &environment.decimal) {
            let action = machine.step_output(illegal.state, illegal.input);
            let name = machine.state_name(illegal.state);
            let input = environment.inputs.name(illegal.input);
            let error = match machine.outputs().name(action) {
                NO_OUTPUT => error!(
                    "in state {name:?} the tape can show {input:?}, and the tutor has no \
                     action for it"
                ),
                action => error!(
                    "in state {name:?}, on {input:?}, the tutor's action {action:?} is not legal"
                ),
            };
            return Err(error.with_help(format!(
                "that can be step {} of an episode; the legal actions there are {}",
                illegal.step,
                decimal.legal(illegal.task, illegal.off)
            )));
        }
        let environment = environment.with_sign_of(&machine);
        Self::assembled(name, machine, environment, &protocol)
    }

    fn assembled(
        name: &str,
        machine: Machine,
        environment: Environment,
        protocol: &Machine,
    ) -> Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            // Minimising forgets what the tutor's moves do not show, such as its carry.
            protocol: protocol.minimised(),
            lengths: USUAL_LENGTHS,
            pairs: Vec::new(),
            generator: Generator::of(&environment.tapes)?,
            files: Vec::new(),
            machine,
            environment,
        })
    }

    /// `machine` is what unfolding gave.
    pub(super) fn unfolded(name: &str, tapes: Tapes, machine: Machine) -> Result<Self> {
        let environment = Environment::declared(Arc::new(tapes), machine.alphabet().clone())?;
        let (protocol, _) = protocol(&machine, &environment);
        Self::assembled(name, machine, environment, &protocol)
    }

    /// A task that has tapes, and no tutor yet.
    pub(super) fn untaught(name: &str, tapes: Tapes) -> Result<Self> {
        let idle = unfold(&tapes, (), |(), _| None)?;
        Self::unfolded(name, tapes, idle)
    }

    /// Unfolds `step` into a machine, by calling it on every state and observation that `start` can
    /// lead to. No job calls it again.
    ///
    /// `step` gets a state, and the symbol under each head that the last action read, by the head's
    /// name. That map is empty at the first step. It returns the next state and an action, such as
    /// `"a< sum=1<"`, or `None` for what cannot happen on a well-formed problem.
    pub fn from_fn<S: Clone + Eq + Hash + Debug>(
        name: &str,
        tapes: Tapes,
        start: S,
        step: impl FnMut(&S, &BTreeMap<&str, &str>) -> Option<(S, String)>,
    ) -> Result<Self> {
        let machine = unfold(&tapes, start, step)?;
        Self::unfolded(name, tapes, machine)?.started()
    }

    /// The tutor that acts as a Mealy machine does, whose inputs are observations, such as
    /// `a=1 b=0`, and whose outputs are actions.
    pub fn from_machine(name: &str, tapes: Tapes, machine: &Machine) -> Result<Self> {
        let machine = unfold_machine(&tapes, machine)?;
        Self::unfolded(name, tapes, machine)?.started()
    }

    fn started(self) -> Result<Self> {
        if self.is_given() {
            return Ok(self);
        }
        let error = error!("the tutor has no action for {START:?}, the first observation");
        Err(error.with_help("no head is read until an action has been taken; `stay` is enough"))
    }

    /// This task, with `machine` in place of its tutor.
    pub(crate) fn with_machine(&self, machine: &Machine) -> Result<Self> {
        let other = match self.tapes() {
            Some(tapes) => Self::from_machine(&self.name, Tapes::clone(tapes), machine)?,
            None => Self::new(&self.name, machine)?,
        };
        Ok(Self {
            lengths: self.lengths.clone(),
            pairs: self.pairs.clone(),
            generator: self.generator.clone(),
            files: self.files.clone(),
            ..other
        })
    }

    /// Sets the lengths of training problems, where a job's settings give none. They are 1 to 5 at
    /// first.
    #[must_use]
    pub fn trained_on(mut self, lengths: RangeInclusive<usize>) -> Self {
        self.lengths = lengths;
        self
    }

    pub(super) fn with_reference(mut self, reference: Reference) -> Self {
        self.generator.reference = Some(reference);
        self
    }

    /// The task's name, after which its result files are called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// On declared tapes it is minimal, and has a sink in which it halts.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// `None` on the decimal tapes.
    pub(crate) fn tapes(&self) -> Option<&Arc<Tapes>> {
        self.environment.declared_tapes()
    }

    /// Whether there is a controller. A task file may give only tapes and pairs.
    pub(crate) fn is_given(&self) -> bool {
        self.protocol.label(&[0]) == 1
    }

    pub(crate) fn parse(&self, line: &str) -> Result<Problem> {
        self.environment.parse(line)
    }

    /// A problem as text, with `gap` between symbols.
    pub(crate) fn spell(&self, problem: &Problem, gap: &str) -> String {
        self.environment.spell(problem, gap)
    }

    pub(crate) fn random(
        &self,
        lengths: RangeInclusive<usize>,
        alpha: f64,
        split: Split,
        rng: &mut Rng,
    ) -> Result<Problem> {
        (self.generator).random(&self.environment, lengths, alpha, split, rng)
    }

    /// The hardest problems that `split` has, such as all nines, then random ones without end.
    pub(crate) fn tests(
        &self,
        length: usize,
        alpha: f64,
        split: Split,
        rng: &mut Rng,
    ) -> impl Iterator<Item = Result<Problem>> {
        let hardest = self
            .generator
            .hardest(&self.environment, length)
            .into_iter();
        let random = move || self.random(length..=length, alpha, split, rng);
        (hardest.filter(move |problem| split.has(problem)).map(Ok))
            .chain(std::iter::repeat_with(random))
    }

    /// Hands `take` random problems and their answers, as text.
    pub(crate) fn generate_each(
        &self,
        count: usize,
        lengths: RangeInclusive<usize>,
        alpha: f64,
        seed: u64,
        mut take: impl FnMut(String, String) -> Result<()>,
    ) -> Result<()> {
        Problem::check_length(*lengths.start())?;
        let mut rng = stream(seed, "generate");
        let closed_loop = self.closed_loop()?;
        for _ in 0..count {
            let mut problem = [self.random(lengths.clone(), alpha, Split::Any, &mut rng)?];
            if self.environment.is_below_zero(&problem[0]) {
                problem[0].operands.reverse();
            }
            let answers = self.play_on(&closed_loop, &problem, &Progress::silent(), |_, _| {})?;
            let answer = self.environment.spell_answer(&problem[0], &answers[0], " ");
            take(self.spell(&problem[0], " "), answer)?;
        }
        Ok(())
    }

    /// The answer to a problem, with spaces between its symbols. An error says at which step the
    /// tutor failed.
    pub fn answer(&self, problem: &str) -> Result<String> {
        let problem = [self.parse(problem)?];
        let answers = self.answers(&problem, &Progress::silent())?;
        Ok(self.environment.spell_answer(&problem[0], &answers[0], " "))
    }

    pub(crate) fn answers(
        &self,
        problems: &[Problem],
        progress: &Progress,
    ) -> Result<Vec<Vec<u8>>> {
        self.play_on(&self.closed_loop()?, problems, progress, |_, _| {})
    }

    /// The right answers: the reference function's if there is one, and otherwise the tutor's.
    pub(crate) fn expected(
        &self,
        problems: &[Problem],
        progress: &Progress,
    ) -> Result<Vec<Vec<u8>>> {
        let Some(reference) = self.generator.reference else {
            return self.answers(problems, progress);
        };
        let solve = |problem| {
            let malformed = || error!("{} is no problem of {}", self.shown(problem), self.name);
            let answer = reference.solve(problem).ok_or_else(malformed)?;
            Ok(self.environment.trimmed(answer))
        };
        problems.iter().map(solve).collect()
    }

    pub(crate) fn check_given(&self) -> Result<()> {
        ensure!(
            self.is_given(),
            "the task {} names no tutor, so it needs --supervision outcome",
            self.name
        );
        Ok(())
    }

    fn closed_loop(&self) -> Result<ClosedLoop<'_>> {
        self.check_given()?;
        ClosedLoop::new(&self.environment, Controller::Machine(&self.machine))
    }

    /// The episodes of problems that the tutor must answer.
    pub(super) fn demonstrate(&self, problems: &[Problem]) -> Result<Vec<Example>> {
        let mut examples = vec![unread(); problems.len()];
        let watch = |index: usize, step: Step| note(&mut examples[index], &step);
        self.play_on(&self.closed_loop()?, problems, &Progress::silent(), watch)?;
        Ok(examples)
    }

    /// The episodes of any problems. One that fails is given as far as the tutor acts.
    pub(super) fn episodes(&self, problems: &[Problem]) -> Result<Vec<Example>> {
        let mut examples = vec![unread(); problems.len()];
        let none = self.machine.outputs().symbol(NO_OUTPUT);
        let mut watch = |index: usize, step: Step| {
            if Some(step.action) != none {
                note(&mut examples[index], &step);
            }
        };
        (self.closed_loop()?).play(problems, &Progress::silent(), &mut watch)?;
        Ok(examples)
    }

    /// Fails soon after the first problem that has no answer, as others may take as long to fail.
    fn play_on(
        &self,
        closed_loop: &ClosedLoop,
        problems: &[Problem],
        progress: &Progress,
        mut watch: impl FnMut(usize, Step),
    ) -> Result<Vec<Vec<u8>>> {
        let mut answers = Vec::with_capacity(problems.len());
        for batch in problems.chunks(EPISODES_AT_ONCE) {
            let done = answers.len();
            let played = closed_loop.play(batch, progress, &mut |index, step| {
                watch(done + index, step)
            })?;
            for (problem, played) in batch.iter().zip(played) {
                answers.push(played.map_err(|cause| self.failure(problem, cause))?);
            }
        }
        Ok(answers)
    }

    /// The error for a problem on which the tutor fails.
    pub(super) fn failure(&self, problem: &Problem, cause: Error) -> Error {
        let problem = self.shown(problem);
        within(
            cause,
            format_args!("the tutor {} fails on {problem}", self.name),
        )
    }

    /// A problem as a message shows it: cut short if it is long.
    fn shown(&self, problem: &Problem) -> String {
        shortened(&self.spell(problem, ""), 60)
    }
}

/// Adds a step to the demonstration of its episode.
#[inline]
fn note(example: &mut Example, step: &Step) {
    let steps = step.episode.steps;
    if steps < LONGEST_DEMONSTRATION || steps < linear_steps(step.episode.problem) {
        example.inputs.push(step.observation);
        example.targets.push(step.action);
    }
}

/// A demonstration of no steps.
pub(super) fn unread() -> Example {
    Example {
        inputs: Word::new(),
        targets: vec![UNLABELLED],
    }
}
