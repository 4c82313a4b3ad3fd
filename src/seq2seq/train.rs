//! Training one of our own networks on pairs.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::fit::{FitConfig, Seq2SeqRecord, Trainable, fit};
use super::metadata::{Metadata, tokens_in};
use super::model::ScratchModel;
use super::plan::{Seq2SeqPlan, step_work};
use super::writer::Writer;
use crate::backend::init;
use crate::backend::optimiser::Optimiser;
use crate::dataset::Labels;
use crate::error::{Result, error};
use crate::format::pairs::Pair;
use crate::monitor::Progress;
use crate::network::Positions;
use crate::random::{Rng, stream};
use crate::task::pairs::{Draw, PairSource, Rule};
use crate::task::split::{FileSplit, split_of};
use crate::task::text::TextExample;
use crate::tutor::Split;
use crate::word::Word;

const WEIGHT_DECAY: f64 = 0.1;
const SECOND_MOMENT_DECAY: f64 = 0.99;
const VALIDATION_PROBLEMS: usize = 500;
/// The draws after which a length is taken to have no input for validation.
const DRAWS_AT_A_LENGTH: usize = 100;
/// The lengths that are tried in search of one input to train on.
const MOST_LENGTHS: usize = 100;

/// Where a step's pairs come from.
enum TrainingData<'a> {
    Rows(Vec<&'a Pair>),
    Fresh { draw: Draw<'a>, is_split: bool },
}

struct Training<'a> {
    metadata: Metadata,
    config: &'a FitConfig,
    data: TrainingData<'a>,
    /// The rule that labels each prefix of an input, if training is to see those labels.
    classifier: Option<&'a Rule>,
    optimiser: Optimiser,
}

/// Trains the network that `metadata` describes, from random weights.
pub(crate) fn train(
    plan: &Seq2SeqPlan,
    metadata: &Metadata,
    progress: &Progress,
) -> Result<(ScratchModel, Seq2SeqRecord)> {
    plan.work()?;
    let config = &plan.fit;
    let (shortest, longest) = config.lengths;
    let mut validation = Vec::new();
    let data = match &plan.task.source {
        PairSource::File(pairs) => {
            let split = FileSplit::new(pairs, &(shortest..=longest))?;
            validation.extend(split.validation.into_iter().map(words));
            TrainingData::Rows(split.training)
        }
        PairSource::Rule(rule) => TrainingData::Fresh {
            draw: rule.draw(longest, config.alpha)?,
            is_split: rule.is_split(),
        },
    };
    let weights = init::weights(&metadata.shape, &mut stream(config.seed, "weights"));
    let device = config.device.open()?;
    let mut optimiser = Optimiser::new(metadata.shape, &weights, config.rate, &device)?;
    optimiser.adam.settings.weight_decay = WEIGHT_DECAY;
    optimiser.adam.settings.beta2 = SECOND_MOMENT_DECAY;
    let mut training = Training {
        metadata: metadata.clone(),
        config,
        data,
        classifier: (plan.task.source.classifier()).filter(|_| metadata.labels == Labels::Prefix),
        optimiser,
    };
    if validation.is_empty() {
        let mut rng = stream(config.seed, "validation");
        for _ in 0..VALIDATION_PROBLEMS {
            progress.check()?;
            validation.push(training.next(Split::Validation, &mut rng)?);
        }
    }
    let spelled = |(input, target): &(Word, Word)| {
        let target = metadata.outputs.spell(target);
        TextExample::new(metadata.inputs.spell(input), target, input.len())
    };
    let validation = Vec::from_iter(validation.iter().map(spelled));
    fit(training, &validation, config, progress)
}

fn words(pair: &Pair) -> (Word, Word) {
    (pair.input.clone(), pair.output.clone())
}

impl Training<'_> {
    /// A pair that is never one for tests. Where validation has none, it gets one of training's.
    fn next(&mut self, wanted: Split, rng: &mut Rng) -> Result<(Word, Word)> {
        let (draw, is_split) = match &self.data {
            TrainingData::Rows(rows) => return Ok(words(rows.choose(rng).expect("a row"))),
            TrainingData::Fresh { draw, is_split } => (draw, *is_split),
        };
        let metadata = &mut self.metadata;
        let mut fault = None;
        for wanted in std::iter::once(wanted).chain([Split::Training; MOST_LENGTHS]) {
            let length = rng.random_range(self.config.lengths.0..=self.config.lengths.1);
            for _ in 0..DRAWS_AT_A_LENGTH {
                let example = draw(length, wanted, rng)?;
                // A token so rare that the first draws did not show it has no weights.
                let (input, target) = match (
                    metadata.inputs.parse(&example.prompt),
                    metadata.outputs.parse(&example.target),
                ) {
                    (Ok(input), Ok(target)) => (input, target),
                    (Err(unknown), _) | (_, Err(unknown)) => {
                        fault = Some(unknown);
                        break;
                    }
                };
                let split = match &example.problem {
                    _ if !is_split => Split::Any,
                    Some(problem) => Split::of_problem(problem),
                    None => split_of(&metadata.inputs, &input),
                };
                match split {
                    _ if split == wanted || split == Split::Any => {}
                    // A style has already searched this length for a problem of that split.
                    _ if example.problem.is_some() => break,
                    _ => continue,
                }
                let tokens = tokens_in((input.len(), target.len()));
                let shape = &metadata.shape;
                if shape.positions == Positions::Learned && tokens > shape.places {
                    let error = error!("a pair of {tokens} tokens passes the table of positions");
                    return Err(error.with_help("raise --reach"));
                }
                if tokens > tokens_in(metadata.longest) {
                    step_work(shape, tokens, self.config)?;
                }
                metadata.seen.extend_to(input.len());
                return Ok((input, target));
            }
        }
        Err(fault.unwrap_or_else(|| error!("every input that the task gives is kept for tests")))
    }
}

impl Trainable for Training<'_> {
    type Trained = ScratchModel;
    const STEPS_BETWEEN_VALIDATIONS: usize = 250;

    fn step(&mut self, rate: f64, rng: &mut Rng) -> Result<Option<f32>> {
        let pairs = (0..self.config.batch).map(|_| self.next(Split::Training, rng));
        let pairs = pairs.collect::<Result<Vec<_>>>()?;
        self.optimiser.set_rate(rate);
        (self.optimiser).step(self.metadata.batch(&pairs, self.classifier, rng))
    }

    fn writer(model: &ScratchModel) -> &dyn Writer {
        model
    }

    fn snapshot(&self) -> Result<ScratchModel> {
        ScratchModel::new(self.metadata.clone(), self.optimiser.weights()?)
    }
}
