//! Many controllers do one task, so one that was found with no tutor is judged by its answers.

use crate::error::Result;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::random::stream;
use crate::tutor::checking::Solved;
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
    /// Runs `controller` on the task's pairs or, if it has none, on fresh problems that are longer
    /// than `longest`, the training length.
    pub(crate) fn examine(
        &self,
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
        let controller = Controller::Machine(controller);
        let played = (self.environment).play(controller, &problems, progress, |_, _| {})?;
        let mark = |((problem, answer), played): (Solved, Result<Vec<u8>, _>)| Mark {
            is_right: played.is_ok_and(|given| given == answer),
            is_held_out: problem.len() > longest || !Split::is_for_learning(&problem),
            answer,
        };
        Ok(problems
            .into_iter()
            .zip(answers)
            .zip(played)
            .map(mark)
            .collect())
    }
}
