//! Does a tutor compute its function? That is tested on problems, and never proved.

use super::closed_loop::{Controller, EPISODES_AT_ONCE, Played};
use super::definition::Tutor;
use super::problem::Problem;
use crate::error::{Result, error};
use crate::format::pairs::Pairs;
use crate::monitor::Progress;
use crate::tape::Environment;
use crate::word::uncut;

/// A problem on which a controller is wrong.
pub(crate) struct Miss {
    /// Its place among those that were tried.
    pub(crate) index: usize,
    pub(crate) expected: String,
    /// The controller's answer, or why it has none.
    pub(crate) output: Result<String>,
}

/// A problem with its right answer.
pub(crate) type Solved = (Problem, Vec<u8>);

impl Environment {
    /// The problem and the answer of each pair. An error names its line.
    pub(crate) fn read_pairs(&self, pairs: &Pairs) -> Result<Vec<Solved>> {
        let read = pairs.rows.iter().map(|pair| {
            let problem = read_tokens(&pairs.input(pair), |text| self.parse(text));
            let answer = read_tokens(&pairs.output(pair), |text| self.parse_answer(text));
            let both = problem.and_then(|problem| Ok((problem, answer?)));
            both.map_err(|error| error.on_line(pair.line))
        });
        read.collect()
    }

    /// The pairs on which `controller` fails, or gives another answer.
    pub(crate) fn misses(
        &self,
        controller: Controller,
        pairs: &[Solved],
        progress: &Progress,
    ) -> Result<Vec<Miss>> {
        let problems = Vec::from_iter(pairs.iter().map(|(problem, _)| problem.clone()));
        let played = self.answers(controller, &problems, progress)?;
        let miss = |(index, (played, (problem, answer))): (usize, (Played, &Solved))| {
            let spelled = |answer: &[u8]| self.spell_answer(problem, answer, " ");
            let output = played.map(|it| spelled(&it));
            let expected = spelled(answer);
            (output.as_ref() != Ok(&expected)).then_some(Miss {
                index,
                expected,
                output,
            })
        };
        let tried = played.into_iter().zip(pairs).enumerate();
        Ok(tried.filter_map(miss).collect())
    }
}

/// A file with no spaces is cut into characters, which may together spell a longer symbol.
fn read_tokens<T>(tokens: &[&str], read: impl Fn(&str) -> Result<T>) -> Result<T> {
    let spelled = tokens.join(" ");
    read(&spelled).or_else(|error| read(&uncut(&spelled)).map_err(|_| error))
}

impl Tutor {
    /// Gives the task its problems: training sees these and no others, and the tutor is tested on
    /// their answers first. The training lengths become theirs.
    pub fn with_pairs(mut self, pairs: &Pairs) -> Result<Self> {
        pairs.check_consistent()?;
        self.pairs = self.environment.read_pairs(pairs)?;
        let problems = self.pairs.iter().map(|(problem, _)| problem);
        let lengths = problems.clone().map(Problem::len);
        self.lengths = lengths.clone().min().unwrap_or(1)..=lengths.max().unwrap_or(1);
        self.generator.list(problems.cloned().collect());
        Ok(self)
    }

    /// All that defines the task besides its machine, as lines of text.
    pub(crate) fn declaration(&self) -> impl Iterator<Item = String> {
        let tapes = serde_json::json!([*self.environment.tapes, self.lengths]);
        let pairs = self.pairs.iter().flat_map(|(problem, answer)| {
            let answer = self.environment.spell_output(answer, " ");
            [self.spell(problem, " "), answer]
        });
        pairs.chain([tapes.to_string()])
    }

    /// Fails unless the tutor is right on all of the task's pairs.
    pub(super) fn test(&self, progress: &Progress) -> Result<()> {
        self.check_given()?;
        let tutor = Controller::Machine(&self.machine);
        // A few at a time, so that a tutor which never halts is not run on them all.
        for pairs in self.pairs.chunks(EPISODES_AT_ONCE) {
            let misses = self.environment.misses(tutor, pairs, progress)?;
            let Some(miss) = misses.into_iter().next() else {
                continue;
            };
            let cause = match miss.output {
                Ok(output) => error!("it answers {output:?}, and not {:?}", miss.expected)
                    .with_help("`nerode grade` lists every pair that it gets wrong"),
                Err(cause) => cause,
            };
            return Err(self.failure(&pairs[miss.index].0, cause));
        }
        Ok(())
    }
}
