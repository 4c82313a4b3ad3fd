//! The evaluator: any model's accuracy at each length.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::accuracy::Score;
use super::classifier::{cannot_test, classifier};
use super::pairs::PairTest;
use super::tally::Tally;
use super::truth::Truth;
use super::{tapes, words};
use crate::context::Context;
use crate::error::{Result, ensure, ensure_limit, error};
use crate::monitor::Progress;
use crate::network::Network;
use crate::oracle::BlackBox;
use crate::seq2seq::Writer;
use crate::task::Task;
use crate::task::context_free::LONGEST;
use crate::task::pairs::PairTask;
use crate::train::Model;
use crate::tutor::{Split, Tutor};

const USUAL_LENGTHS: [usize; 5] = [10, 30, 100, 300, 1000];
const USUAL_DEPTHS: [usize; 7] = [1, 2, 5, 10, 20, 50, 100];
const USUAL_COUNT: usize = 500;
/// A model's longest input joins the usual lengths, unless it is beyond this and so too costly.
const LONGEST_USUAL: usize = 10_000;

/// What a model is to be tested on. A sweep stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestPlan {
    /// In order. Empty for the lengths that suit the model.
    pub(crate) at: Vec<usize>,
    /// Whether `at` holds depths of nesting, and not lengths.
    #[serde(default)]
    pub(crate) by_depth: bool,
    pub(crate) count: Option<usize>,
    pub(crate) alpha: Vec<f64>,
    /// The accuracy below which a length fails.
    pub(crate) pass: f64,
    pub(crate) seed: u64,
}

impl TestPlan {
    /// The lengths or the depths to test, where a model's `usual` lengths are these. A context-free
    /// language's usual ones are moved to the nearest that have words.
    fn positions(&self, truth: Option<Truth>, mut usual: Vec<usize>) -> Result<Vec<usize>> {
        let given = Some(self.at.clone()).filter(|at| !at.is_empty());
        let Some(Truth::ContextFree(language)) = truth else {
            ensure!(
                !self.by_depth,
                "--by-depth is for a task with context-free rules"
            );
            return Ok(given.unwrap_or(usual));
        };
        let greatest = *given.as_ref().unwrap_or(&usual).last().unwrap_or(&0);
        if self.by_depth {
            ensure_limit!(
                greatest <= LONGEST,
                "words are nested at most {LONGEST} deep"
            );
            return Ok(given.unwrap_or(USUAL_DEPTHS.to_vec()));
        }
        let sampler = language.sampler(greatest)?;
        if let Some(at) = given {
            if at
                .iter()
                .all(|&length| sampler.check(&(length..=length)).is_err())
            {
                sampler.check(&(greatest..=greatest))?;
            }
            return Ok(at);
        }
        for length in &mut usual {
            *length = sampler.nearest(*length).unwrap_or(*length);
        }
        usual.dedup();
        Ok(usual)
    }
}

/// A model, with the ground truth that it is tested against.
pub(crate) struct Evaluator<'a> {
    test: Test<'a>,
    /// The lengths that it was trained on or shown, if they are known.
    pub(crate) trained: Option<(usize, usize)>,
}

enum Test<'a> {
    Words(&'a Network, Task),
    Tapes {
        network: &'a Network,
        tutor: Box<Tutor>,
        /// The problems that it was kept from, if it learned from whole problems.
        held_out: Option<Split>,
    },
    Pairs(PairTest<'a>),
}

impl<'a> Evaluator<'a> {
    /// For a model that writes its answers.
    pub(crate) fn of_writer(
        model: &'a dyn Writer,
        trained: (usize, usize),
        task: &PairTask,
        context: &Context,
    ) -> Result<Self> {
        Ok(Self {
            test: Test::Pairs(PairTest::new(model, trained, task, context)?),
            trained: Some(trained),
        })
    }

    /// For an acceptor or a controller. Without a `task`, it is tested on the one that it learned.
    pub(crate) fn of_network(model: &'a Model, task: Option<Task>) -> Result<Self> {
        let network = model.network();
        let training = model.training.as_ref();
        let test = match task.map_or_else(|| own_task(model), Ok)? {
            Task::Tutor(tutor) if network.protocol().is_some() => Test::Tapes {
                network,
                tutor,
                held_out: training.and_then(|it| Some(it.supervision.as_ref()?.test_split())),
            },
            task => {
                let truth = Truth::of(&task).ok_or_else(|| cannot_test(network, task.name()))?;
                let model = classifier(network, truth.kind(), task.name())?;
                truth.alphabet().matched_with(model.inputs())?;
                Test::Words(network, task)
            }
        };
        Ok(Self {
            test,
            trained: training.map(|training| training.lengths),
        })
    }

    /// Whether its problems are made of digits, and so have an α.
    pub(crate) fn has_digits(&self) -> bool {
        match &self.test {
            Test::Words(..) => false,
            Test::Tapes { .. } => true,
            Test::Pairs(test) => test.has_digits(),
        }
    }

    /// One score for each α and, within it, each length.
    pub(crate) fn scores(&self, tests: &TestPlan, progress: &Progress) -> Result<Vec<Score>> {
        let longest = self.trained.map_or(0, |(_, longest)| longest);
        let (usual, count) = match &self.test {
            Test::Words(..) | Test::Tapes { .. } => (USUAL_LENGTHS.to_vec(), USUAL_COUNT),
            Test::Pairs(test) => match test.file_lengths() {
                none if none.is_empty() => (lengths_around(longest), test.model.usual_count()),
                all => (all, usize::MAX),
            },
        };
        let truth = match &self.test {
            Test::Words(_, task) => Truth::of(task),
            Test::Tapes { .. } => None,
            Test::Pairs(test) => test.truth(),
        };
        let at = &tests.positions(truth, usual)?;
        let alphas = match self.has_digits() {
            true => tests.alpha.iter().copied().map(Some).collect(),
            false => vec![None],
        };
        let count = tests.count.unwrap_or(count);
        let curve = |&alpha| at.iter().map(move |&length| (length, alpha));
        let points = Vec::from_iter(alphas.iter().flat_map(curve));
        let score = |point| {
            self.score(Tally::new(
                point,
                count,
                tests.by_depth,
                tests.seed,
                progress,
            ))
        };
        let scores = points.into_par_iter().with_max_len(1).map(score);
        let mut scores = scores.collect::<Result<Vec<_>>>()?;
        for curve in scores.chunks_mut(at.len()) {
            mark_first_failure(curve, tests.pass);
        }
        Ok(scores)
    }

    fn score(&self, tally: Tally) -> Result<Score> {
        match &self.test {
            Test::Words(network, task) => {
                let truth = Truth::of(task).expect("it was checked");
                let longest = self.trained.map(|(_, longest)| longest);
                let mut model = classifier(network, truth.kind(), task.name())?;
                words::test(&mut *model, truth, longest, tally)
            }
            Test::Tapes {
                network,
                tutor,
                held_out,
            } => {
                let is_split = held_out.is_some();
                let is_new_length = self.trained.is_some_and(|(shortest, longest)| {
                    tally.length > longest || (is_split && tally.length < shortest)
                });
                let split = held_out.filter(|_| !is_new_length).unwrap_or(Split::Any);
                tapes::test(network, tutor, split, is_new_length || is_split, tally)
            }
            Test::Pairs(test) => test.test(tally),
        }
    }
}

/// The ground truth that a model's checkpoint holds.
fn own_task(model: &Model) -> Result<Task> {
    if let Some(record) = &model.training
        && let Some(grammar) = &record.grammar
    {
        return Ok(Task::ContextFree(grammar.restored(&record.task)?.into()));
    }
    if let Some(record) = &model.training
        && let Some(truth) = &record.machine
    {
        return match model.network().tapes() {
            Some(tapes) => Ok(Task::Tutor(Box::new(Tutor::stored(
                &record.task,
                tapes,
                &truth.0,
            )?))),
            None => Task::new(&record.task, &truth.0),
        };
    }
    let help = "name it with --task, or test it on a file of pairs with `nerode grade`";
    Err(error!("this model does not know its task").with_help(help))
}

/// A black box's score at each length, on the words that a network would get. It is asked on this
/// thread alone. `longest` is its longest input.
pub(crate) fn black_box_scores(
    mut model: &mut dyn BlackBox,
    truth: Truth,
    longest: Option<usize>,
    tests: &TestPlan,
    progress: &Progress,
) -> Result<Vec<Score>> {
    let mut usual = USUAL_LENGTHS.to_vec();
    usual.extend(longest.filter(|&longest| longest <= LONGEST_USUAL));
    usual.sort_unstable();
    usual.dedup();
    ensure!(
        !tests.by_depth || longest.is_none(),
        "a word of a given depth may have any length: leave out --longest or --by-depth"
    );
    let at = tests.positions(Some(truth), usual)?;
    let count = tests.count.unwrap_or(USUAL_COUNT);
    let mut scores = Vec::new();
    for length in at {
        let tally = Tally::new((length, None), count, tests.by_depth, tests.seed, progress);
        scores.push(match longest.filter(|&longest| length > longest) {
            Some(longest) => tally.beyond(format!("its longest input is {longest}")),
            None => words::test(&mut model, truth, None, tally)?,
        });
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

fn mark_first_failure(curve: &mut [Score], pass: f64) {
    let fails = |score: &&Score| score.accuracy.is_some_and(|accuracy| accuracy < pass);
    let first = curve.iter().find(fails).map(Score::position);
    for score in curve {
        match score.depth {
            Some(_) => score.first_failing_depth = first,
            None => score.first_failing_length = first,
        }
    }
}
