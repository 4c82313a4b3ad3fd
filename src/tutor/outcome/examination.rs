//! Many controllers do one task, so one that was found with no tutor is judged by its answers.

use crate::error::Result;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::network::Network;
use crate::random::stream;
use crate::tape::Environment;
use crate::tutor::closed_loop::Controller;
use crate::tutor::definition::Tutor;
use crate::tutor::split::Split;

const FRESH_PROBLEMS: usize = 500;
/// They are longer than any in training, by up to this factor.
const STRETCH: usize = 5;

/// How a controller did on one problem.
pub(crate) struct Mark {
    pub(crate) is_right: bool,
    /// Whether the search was kept from the problem.
    pub(crate) is_held_out: bool,
    pub(crate) answer: Vec<u8>,
}

impl Tutor {
    /// Examines the machine that was extracted from `network`, on that network's tapes.
    pub(crate) fn examine_network(
        &self,
        network: &Network,
        machine: &Machine,
        longest: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<Vec<Mark>> {
        let tapes = Environment::of_network(network);
        let tapes = tapes.as_ref().unwrap_or(&self.environment);
        self.examine_on(tapes, machine, longest, seed, progress)
    }

    /// Runs `controller` on the task's pairs or, if it has none, on fresh problems that are longer
    /// than `longest`, the training length. Its `tapes` need not be the task's.
    pub(super) fn examine_on(
        &self,
        tapes: &Environment,
        controller: &Machine,
        longest: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<Vec<Mark>> {
        let (mut problems, mut answers): (Vec<_>, Vec<_>) = self.pairs.iter().cloned().unzip();
        if problems.is_empty() {
            let mut rng = stream(seed, "examination");
            let draw = |_| self.random(longest + 1..=STRETCH * longest, 0.1, Split::Any, &mut rng);
            problems = (0..FRESH_PROBLEMS).map(draw).collect::<Result<_>>()?;
            answers = self.expected(&problems, progress)?;
        }
        // A problem with a symbol that the tapes lack gets no answer.
        let parsed = |problem| tapes.parse(&self.spell(problem, " ")).ok();
        let parsed = Vec::from_iter(problems.iter().map(parsed));
        let playable = Vec::from_iter(parsed.iter().flatten().cloned());
        let played = tapes.answers(Controller::Machine(controller), &playable, progress)?;
        let mut played = played.into_iter();
        let mut marks = Vec::new();
        for ((problem, answer), parsed) in problems.iter().zip(answers).zip(parsed) {
            let given =
                parsed.and_then(|it| Some(tapes.spell_answer(&it, &played.next()?.ok()?, " ")));
            marks.push(Mark {
                is_right: given == Some(self.environment.spell_answer(problem, &answer, " ")),
                is_held_out: problem.len() > longest || !Split::is_for_learning(problem),
                answer,
            });
        }
        Ok(marks)
    }
}
