//! Training on pairs.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::metadata::{PairMetadata, positions};
use super::model::PairModel;
use super::plan::PairPlan;
use crate::backend::batch::Batch;
use crate::backend::optimiser::Optimiser;
use crate::dataset::Labels;
use crate::error::{Result, error};
use crate::format::pairs::Pair;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::random::{Rng, stream};
use crate::seq2seq::fit::{Course, FitConfig, Seq2SeqRecord, follow};
use crate::seq2seq::scratch::{fresh_optimiser, step_work};
use crate::task::pairs::{Draw, FileSplit, Source, split_of};
use crate::tutor::Split;
use crate::word::Word;

const VALIDATION_PROBLEMS: usize = 500;
/// The draws after which a length is taken to have no input for validation.
const DRAWS_AT_A_LENGTH: usize = 100;
/// The lengths that are tried in search of one input to train on.
const MOST_LENGTHS: usize = 100;

/// Where a step's pairs come from.
enum Supply<'a> {
    Rows(Vec<&'a Pair>),
    Fresh { draw: Draw<'a>, is_split: bool },
}

struct PairCourse<'a> {
    metadata: PairMetadata,
    fit: &'a FitConfig,
    supply: Supply<'a>,
    /// The machine that labels each prefix of an input, if training is to see those labels.
    prefixes: Option<&'a Machine>,
    validation: Vec<(Word, Word)>,
    optimiser: Optimiser,
}

pub(crate) fn train(plan: &PairPlan, progress: &Progress) -> Result<(PairModel, Seq2SeqRecord)> {
    plan.work()?;
    let fit = &plan.fit;
    let (shortest, longest) = fit.lengths;
    let mut validation = Vec::new();
    let supply = match &plan.task.source {
        Source::File(pairs) => {
            let split = FileSplit::new(pairs, &(shortest..=longest))?;
            validation.extend(split.validation.into_iter().map(words));
            Supply::Rows(split.training)
        }
        Source::Rule(rule) => Supply::Fresh {
            draw: rule.draw(longest, fit.alpha)?,
            is_split: rule.is_split(),
        },
    };
    let mut course = PairCourse {
        metadata: plan.metadata.clone(),
        fit,
        supply,
        prefixes: (plan.task.source.classifier())
            .filter(|_| plan.metadata.labels == Labels::Prefix),
        validation,
        optimiser: fresh_optimiser(plan.metadata.shape, fit)?,
    };
    if course.validation.is_empty() {
        let mut rng = stream(fit.seed, "validation");
        for _ in 0..VALIDATION_PROBLEMS {
            progress.check()?;
            let pair = course.next(Split::Validation, &mut rng)?;
            course.validation.push(pair);
        }
    }
    follow(course, fit, progress)
}

fn words(pair: &Pair) -> (Word, Word) {
    (pair.input.clone(), pair.output.clone())
}

impl PairCourse<'_> {
    /// A pair that is never one for tests. Where validation has none, it gets one of training's.
    fn next(&mut self, wanted: Split, rng: &mut Rng) -> Result<(Word, Word)> {
        let (draw, is_split) = match &self.supply {
            Supply::Rows(rows) => return Ok(words(rows.choose(rng).expect("a row to train on"))),
            Supply::Fresh { draw, is_split } => (draw, *is_split),
        };
        let metadata = &mut self.metadata;
        let mut fault = error!("every input that the task gives is one that is kept for tests");
        for wanted in std::iter::once(wanted).chain([Split::Training; MOST_LENGTHS]) {
            let length = rng.random_range(self.fit.lengths.0..=self.fit.lengths.1);
            for _ in 0..DRAWS_AT_A_LENGTH {
                let (input, answer) = draw(length, rng)?;
                // A token so rare that the first draws did not show it has no weights.
                let (input, answer) = match (
                    metadata.inputs.parse(&input),
                    metadata.outputs.parse(&answer),
                ) {
                    (Ok(input), Ok(answer)) => (input, answer),
                    (Err(unknown), _) | (_, Err(unknown)) => {
                        fault = unknown;
                        break;
                    }
                };
                if is_split && ![wanted, Split::Any].contains(&split_of(&metadata.inputs, &input)) {
                    continue;
                }
                let tokens = positions(input.len(), answer.len());
                if metadata.shape.positions.has_table() && tokens > metadata.shape.places {
                    let error = error!("a pair of {tokens} tokens passes the table of positions");
                    return Err(error.with_help("raise --reach"));
                }
                if tokens > positions(metadata.longest.0, metadata.longest.1) {
                    step_work(&metadata.shape, tokens, self.fit)?;
                }
                metadata.seen.extend_to(input.len());
                return Ok((input, answer));
            }
        }
        Err(fault)
    }
}

impl Course for PairCourse<'_> {
    type Trained = PairModel;
    const STEPS_BETWEEN_VALIDATIONS: usize = 250;

    fn step(&mut self, rate: f64, rng: &mut Rng) -> Result<Option<f32>> {
        let mut examples = Vec::new();
        for _ in 0..self.fit.batch {
            let (input, answer) = self.next(Split::Training, rng)?;
            let mut example = self.metadata.example(&input, &answer);
            if let Some(machine) = self.prefixes {
                example.targets[0] = machine.label(&[]);
                for (target, label) in example.targets[1..].iter_mut().zip(machine.trace(&input)) {
                    *target = label;
                }
            }
            examples.push(example);
        }
        let mut batch = Batch::new(&examples, None);
        if self.metadata.shape.positions.has_table() {
            let places = examples
                .iter()
                .map(|own| (0..own.targets.len() as u32).collect());
            batch = batch.with_places(&Vec::from_iter(places));
        }
        self.optimiser.set_rate(rate);
        self.optimiser.step(batch)
    }

    fn snapshot(&self) -> Result<PairModel> {
        PairModel::new(self.metadata.clone(), self.optimiser.weights()?)
    }

    fn validate(&self, model: &PairModel, progress: &Progress) -> Result<f64> {
        let pairs = self.validation.iter();
        let questions = pairs
            .clone()
            .map(|(input, answer)| (&input[..], answer.len()));
        let attempts = model.attempt(questions, progress)?;
        let right = attempts.iter().zip(pairs);
        let right = right.filter(|(written, (_, answer))| written.answer() == Some(answer));
        Ok(right.count() as f64 / self.validation.len() as f64)
    }
}
