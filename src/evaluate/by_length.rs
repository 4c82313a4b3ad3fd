//! A model's accuracy at each length.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::accuracy::Score;
use super::at_length::Trial;
use super::pairs::{PairTest, task_of};
use crate::checkpoint::{Checkpoint, Writer};
use crate::context::Context;
use crate::error::{Result, ensure, error};
use crate::job::Input;
use crate::machine::{Kind, Machine};
use crate::monitor::Progress;
use crate::network::Network;
use crate::oracle::BlackBox;
use crate::random::{Rng, stream};
use crate::seq2seq::Generator;
use crate::seq2seq::pairs::PairModel;
use crate::task::pairs::PairTask;
use crate::task::{Grammar, Task};
use crate::train::Model;
use crate::tutor::{Environment, Split, Tutor};

const USUAL_LENGTHS: [usize; 5] = [10, 30, 100, 300, 1000];
const USUAL_COUNT: usize = 500;
/// A model's longest input joins the usual lengths, unless it is beyond this and so too costly.
const LONGEST_USUAL: usize = 10_000;

/// What a model is to be tested on. A sweep stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestPlan {
    /// In order. Empty for the lengths that suit the model.
    pub(crate) at: Vec<usize>,
    pub(crate) count: Option<usize>,
    pub(crate) alpha: Vec<f64>,
    /// The accuracy below which a length fails.
    pub(crate) pass: f64,
    pub(crate) seed: u64,
}

pub(crate) struct ModelUnderTest<'a> {
    model: Tested<'a>,
    /// The lengths that it was trained on or shown, if they are known.
    pub(crate) trained: Option<(usize, usize)>,
    /// Whether it learned from whole problems, and never from those kept for tests.
    knows_split: bool,
}

enum Tested<'a> {
    Acceptor(&'a Network, Box<Grammar>),
    Transducer(&'a Network, Box<Machine>),
    Controller(&'a Network, Box<Tutor>),
    Generator(&'a dyn Generator),
    Pairs(PairTest<'a>),
}

impl<'a> ModelUnderTest<'a> {
    pub(crate) fn generator(generator: &'a dyn Generator, trained: (usize, usize)) -> Self {
        Self {
            model: Tested::Generator(generator),
            trained: Some(trained),
            knows_split: true,
        }
    }

    pub(crate) fn on_pairs(
        model: &'a PairModel,
        trained: (usize, usize),
        task: &PairTask,
        context: &Context,
    ) -> Result<Self> {
        Ok(Self {
            model: Tested::Pairs(PairTest::new(model, task, context)?),
            trained: Some(trained),
            knows_split: true,
        })
    }

    /// `task` is the ground truth, where that is not what the model was trained on.
    pub(crate) fn new(
        checkpoint: &'a Checkpoint,
        task: Option<&Input>,
        context: &Context,
    ) -> Result<Self> {
        let model = match checkpoint {
            Checkpoint::Model(model) => model,
            Checkpoint::Seq2Seq(model) => {
                let trained = model.record.lengths;
                return match model.writer() {
                    Writer::Pairs(model) => {
                        Self::on_pairs(model, trained, &task_of(model, task, context)?, context)
                    }
                    Writer::Styled(generator) => {
                        ensure!(
                            task.is_none(),
                            "a model that writes in a style is tested on its own task: leave out \
                             --task"
                        );
                        Ok(Self::generator(generator, trained))
                    }
                };
            }
        };
        let Some(task) = task else {
            return Self::on_own_task(model);
        };
        let network = model.network();
        let tape = Environment::of_network(network);
        let level = tape.map(|tape| tape.level()).unwrap_or_default();
        Self::on_task(model, task.task(level, None, context)?)
    }

    pub(crate) fn on_own_task(model: &'a Model) -> Result<Self> {
        if let Some(record) = &model.training
            && let Some(truth) = &record.machine
        {
            let task = match model.network().tapes() {
                Some(tapes) => Task::Tutor(Box::new(Tutor::stored(&record.task, tapes, &truth.0)?)),
                None => Task::new(&record.task, &truth.0)?,
            };
            return Self::on_task(model, task);
        }
        Err(error!("this model does not know its task").with_help("name it with --task"))
    }

    fn on_task(model: &'a Model, task: Task) -> Result<Self> {
        let network = model.network();
        let training = model.training.as_ref();
        let model = match (task, network.protocol()) {
            (Task::Grammar(grammar), None) if network.kind() == Kind::Dfa => {
                Tested::Acceptor(network, grammar)
            }
            (Task::Transducer(transducer), _) if network.kind() == transducer.machine.kind() => {
                let truth = transducer.machine.reordered(network.alphabet())?;
                Tested::Transducer(network, Box::new(truth.with_outputs(network.outputs())?))
            }
            (Task::Tutor(tutor), Some(_)) => Tested::Controller(network, tutor),
            (task, _) => {
                return Err(error!(
                    "this network acts as a {}, so it cannot be tested on {}",
                    network.kind(),
                    task.name()
                ));
            }
        };
        Ok(Self {
            model,
            trained: training.map(|training| training.lengths),
            knows_split: training.is_some_and(|training| training.supervision.is_some()),
        })
    }

    /// One score for each α and, within it, each length. Only problems of digits have an α.
    pub(crate) fn scores(&self, tests: &TestPlan, progress: &Progress) -> Result<Vec<Score>> {
        let longest = self.trained.map_or(0, |(_, longest)| longest);
        let (usual, count) = match &self.model {
            Tested::Generator(generator) => (lengths_around(longest), generator.usual_count()),
            Tested::Pairs(test) => (test.lengths()).map_or_else(
                || (lengths_around(longest), USUAL_COUNT),
                |all| (all, usize::MAX),
            ),
            _ => (USUAL_LENGTHS.to_vec(), USUAL_COUNT),
        };
        let at = if tests.at.is_empty() {
            &usual
        } else {
            &tests.at
        };
        let alphas = match &self.model {
            Tested::Pairs(test) if !test.has_digits() => vec![None],
            Tested::Acceptor(..) | Tested::Transducer(..) => vec![None],
            _ => tests.alpha.iter().copied().map(Some).collect(),
        };
        let count = tests.count.unwrap_or(count);
        let blank = |&alpha| at.iter().map(move |&length| Score::new(length, alpha));
        let blanks: Vec<Score> = alphas.iter().flat_map(blank).collect();
        let mut scores = blanks
            .into_par_iter()
            .with_max_len(1)
            .map(|blank| self.score(blank, count, tests.seed, progress))
            .collect::<Result<Vec<_>>>()?;
        for curve in scores.chunks_mut(at.len()) {
            mark_first_failure(curve, tests.pass);
        }
        Ok(scores)
    }

    fn score(
        &self,
        mut score: Score,
        count: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<Score> {
        let rng = rng_at(score.length, seed);
        // A shorter word may be the beginning of a training word; a shorter problem is another
        // problem.
        let is_new_length = self.trained.is_some_and(|(shortest, longest)| {
            score.length > longest || (self.knows_split && score.length < shortest)
        });
        let split = if self.knows_split && !is_new_length {
            Split::Test
        } else {
            Split::Any
        };
        score.held_out = is_new_length || split == Split::Test;
        let mut trial = Trial {
            score,
            count,
            split,
            rng,
            progress,
        };
        match &self.model {
            Tested::Acceptor(network, truth) => trial.on_words(network, truth.machine())?,
            Tested::Transducer(network, truth) => trial.on_walks(network, truth)?,
            Tested::Controller(network, tutor) => trial.on_tapes(network, tutor)?,
            Tested::Generator(generator) => trial.on_text(*generator)?,
            Tested::Pairs(test) => test.run(&mut trial.score, count, &mut trial.rng, progress)?,
        }
        Ok(trial.score)
    }
}

/// One score for each length. `longest` is the model's longest input.
pub(crate) fn black_box_scores(
    model: &mut dyn BlackBox,
    truth: &Machine,
    longest: Option<usize>,
    tests: &TestPlan,
    progress: &Progress,
) -> Result<Vec<Score>> {
    let mut at = tests.at.clone();
    if at.is_empty() {
        at.extend(USUAL_LENGTHS);
        at.extend(longest.filter(|&longest| longest <= LONGEST_USUAL));
        at.sort_unstable();
        at.dedup();
    }
    let mut scores = Vec::new();
    for length in at {
        let mut trial = Trial {
            score: Score::new(length, None),
            count: tests.count.unwrap_or(USUAL_COUNT),
            split: Split::Any,
            rng: rng_at(length, tests.seed),
            progress,
        };
        match longest.filter(|&longest| length > longest) {
            Some(longest) => trial.score.beyond = Some(format!("its longest input is {longest}")),
            None => trial.on_black_box(model, truth)?,
        }
        scores.push(trial.score);
    }
    mark_first_failure(&mut scores, tests.pass);
    Ok(scores)
}

fn lengths_around(longest: usize) -> Vec<usize> {
    let mut lengths = vec![longest.div_ceil(2), longest + 1, longest + 2];
    lengths.extend((1..=4).map(|times| times * longest));
    lengths.sort_unstable();
    lengths.dedup();
    lengths
}

fn rng_at(length: usize, seed: u64) -> Rng {
    stream(seed, &format!("test at {length}"))
}

fn mark_first_failure(curve: &mut [Score], pass: f64) {
    let fails = |score: &&Score| score.accuracy.is_some_and(|accuracy| accuracy < pass);
    let first = curve.iter().find(fails).map(|score| score.length);
    for score in curve {
        score.first_failing_length = first;
    }
}
