//! What is settled before a model is trained: its tokens, its shape and its cost.

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::fit::FitConfig;
use super::metadata::{Design, MOST_TOKENS, Metadata, longest_in, places_for, tokens_in};
use super::seen::Seen;
use crate::backend::Device;
use crate::backend::batch::MOST_ACTIVATIONS;
use crate::error::{Result, ensure_limit, error};
use crate::format::pairs::Pairs;
use crate::monitor::Progress;
use crate::network::Shape;
use crate::network::transformer::HEADS;
use crate::random::{fingerprint, stream};
use crate::task::pairs::{PairSource, PairTask, Rule};
use crate::task::split::{FileSplit, digest};
use crate::task::text::PromptFormat;
use crate::tutor::Split;

/// The pairs that are drawn to find the longest, and those that must also show every token.
const DRAWS_FOR_LENGTHS: usize = 200;
const DRAWS_FOR_TOKENS: usize = 4000;
/// A checkpoint's header holds a digest of each pair, and has room for so many.
const MOST_PAIRS: usize = 5_000_000;

pub(crate) struct Seq2SeqPlan {
    pub(crate) task: PairTask,
    pub(crate) fit: FitConfig,
    pub(crate) weights: InitialWeights,
    /// A digest of the file's pairs, or of a rule's first ones. A style, being fixed, has none.
    pub(crate) digest: Option<u64>,
}

pub(crate) enum InitialWeights {
    Fresh(Box<Metadata>),
    /// A T5's name on the hub or its folder, and the style that it is to learn.
    Pretrained(String, PromptFormat),
}

/// Which pretrained model to show examples, in place of training, and which examples.
pub(crate) struct Prompting {
    pub(crate) lm: String,
    pub(crate) prompt_format: PromptFormat,
    pub(crate) shots: usize,
    pub(crate) lengths: (usize, usize),
    pub(crate) seed: u64,
    pub(crate) device: Device,
}

impl Seq2SeqPlan {
    pub(crate) fn fine_tuning(lm: &str, format: PromptFormat, fit: FitConfig) -> Result<Self> {
        fit.check(None)?;
        Ok(Self {
            task: PairTask::in_style(format),
            fit,
            weights: InitialWeights::Pretrained(lm.to_owned(), format),
            digest: None,
        })
    }

    /// A table of positions will cover inputs of length `reach`, if targets grow as inputs do.
    pub(crate) fn from_scratch(
        task: PairTask,
        design: Design,
        reach: usize,
        fit: FitConfig,
        progress: &Progress,
    ) -> Result<Self> {
        fit.check(Some(reach))?;
        let (shortest, longest) = fit.lengths;
        let longest_of = |pairs: &Pairs, lengths: std::ops::RangeInclusive<usize>| {
            let rows = pairs.rows.iter();
            let rows = rows.filter(|pair| lengths.contains(&pair.input.len()));
            rows.fold((0, 0), |(input, target), pair| {
                (pair.input.len().max(input), pair.output.len().max(target))
            })
        };
        let tokens_of = |pairs: &Pairs| [pairs.inputs.clone(), pairs.outputs.clone()];
        let scaled =
            |sizes, length: usize| (tokens_in(sizes) * reach.max(1)).div_ceil(length.max(1));
        let (tokens, sizes, places, seen, digest) = match &task.source {
            PairSource::Rule(Rule::Style(format)) => {
                let places = places_for(design.positions, format, reach);
                let tokens = [format.vocabulary(), format.vocabulary()];
                (
                    tokens,
                    longest_in(format, longest),
                    places,
                    Seen::Problems,
                    None,
                )
            }
            PairSource::Rule(rule) => {
                let pairs = first_pairs(rule, &design, &fit, progress)?;
                let tokens = rule.tokens().unwrap_or_else(|| tokens_of(&pairs));
                let sizes = longest_of(&pairs, 0..=usize::MAX);
                let seen = match rule.is_split() {
                    true => Seen::SplitUpTo(0),
                    false => Seen::UpTo(0),
                };
                (
                    tokens,
                    sizes,
                    scaled(sizes, longest),
                    seen,
                    Some(digest_of(&pairs)),
                )
            }
            PairSource::File(pairs) => {
                let sizes = longest_of(pairs, shortest..=longest);
                let seen = seen_in(pairs, &fit)?;
                (
                    tokens_of(pairs),
                    sizes,
                    scaled(sizes, sizes.0),
                    seen,
                    Some(digest_of(pairs)),
                )
            }
        };
        let prompt_format = task.source.prompt_format().copied();
        let [inputs, outputs] = tokens;
        let metadata = Metadata {
            task: task.name.clone(),
            address: task.address.clone(),
            shape: design.shape(
                prompt_format.as_ref(),
                [inputs.len(), outputs.len()],
                places,
            )?,
            prompt_format,
            inputs,
            outputs,
            blanks: design.blanks,
            labels: design.labels,
            longest: sizes,
            seen,
        };
        Ok(Self {
            task,
            fit,
            weights: InitialWeights::Fresh(Box::new(metadata)),
            digest,
        })
    }

    /// The multiplications in a step. Refuses a step that is too large for its device.
    pub(crate) fn work(&self) -> Result<usize> {
        match &self.weights {
            InitialWeights::Fresh(metadata) => {
                step_work(&metadata.shape, tokens_in(metadata.longest), &self.fit)
            }
            InitialWeights::Pretrained(..) => Ok(usize::MAX),
        }
    }
}

/// The multiplications in a step on sequences of so many tokens. Refuses one that is too large.
pub(super) fn step_work(shape: &Shape, tokens: usize, config: &FitConfig) -> Result<usize> {
    // In ordinary candle operations, every head's scores are kept at each stage, with their
    // gradients.
    let stages = if config.device == Device::Metal {
        12
    } else {
        0
    };
    let scores = stages * shape.layers * HEADS * tokens;
    let per_token = 16 * shape.hidden * (shape.layers + 1) + shape.classes + scores;
    ensure_limit!(
        tokens <= MOST_TOKENS
            && config.batch * tokens * per_token + 20 * shape.size() <= MOST_ACTIVATIONS,
        "a training step of this size and length passes the limit of 4 GB"
    );
    Ok(3 * config.batch * tokens * shape.size())
}

fn seen_in(pairs: &Pairs, fit: &FitConfig) -> Result<Seen> {
    ensure_limit!(
        pairs.len() <= MOST_PAIRS,
        "a model is trained on at most {MOST_PAIRS} pairs, not {}",
        pairs.len()
    );
    let split = FileSplit::new(pairs, &(fit.lengths.0..=fit.lengths.1))?;
    let rows = split.training.iter().chain(&split.validation);
    let mut digests = Vec::from_iter(rows.map(|pair| digest(&pairs.inputs, &pair.input)));
    digests.sort_unstable();
    digests.dedup();
    Ok(Seen::Digests(digests))
}

/// A rule's first pairs. No seed changes them, so all of a task's models have the same tokens.
fn first_pairs(
    rule: &Rule,
    design: &Design,
    fit: &FitConfig,
    progress: &Progress,
) -> Result<Pairs> {
    let (shortest, longest) = fit.lengths;
    let draw = rule.draw(longest, fit.alpha)?;
    let mut rng = stream(0, "tokens");
    let count = rule
        .tokens()
        .map_or(DRAWS_FOR_TOKENS, |_| DRAWS_FOR_LENGTHS);
    let smallest = design.shape(None, [1, 1], 1)?;
    let mut most_bytes = 0;
    let pairs = (0..count).map(|index| {
        progress.check()?;
        let length = match index % 4 {
            0 => longest,
            _ => rng.random_range(shortest..=longest),
        };
        let example = draw(length, Split::Any, &mut rng)?;
        let (input, answer) = (example.prompt, example.target);
        // A pair that is too long to train on is refused before thousands more are drawn.
        if input.len() + answer.len() > most_bytes {
            most_bytes = input.len() + answer.len();
            let alone = Pairs::new([(&input, &answer)]);
            for pair in alone.iter().flat_map(|pairs| &pairs.rows) {
                let tokens = tokens_in((pair.input.len(), pair.output.len()));
                step_work(&smallest, tokens, fit)?;
            }
        }
        Ok((input, answer))
    });
    let drawn = pairs.collect::<Result<Vec<_>>>()?;
    let mut answers = FxHashMap::default();
    for (input, answer) in &drawn {
        let first = *answers.entry(input).or_insert(answer);
        if first != answer {
            let error = error!("the input {input:?} has the answers {first:?} and {answer:?}");
            return Err(error.with_help("an answer must follow from its input alone"));
        }
    }
    Pairs::new(drawn)
}

/// The order of the rows does not matter, as it does not to training.
fn digest_of(pairs: &Pairs) -> u64 {
    let digest = |(input, output): (String, String)| {
        fingerprint(input.bytes().chain([0]).chain(output.bytes()))
    };
    pairs.iter().map(digest).fold(0, u64::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::Cell;

    #[test]
    fn the_limit_on_memory_counts_attention_where_it_is_kept() {
        let shape = Shape {
            layers: 2,
            ..Shape::single_layer(Cell::Attention, 14, 64, 14)
        };
        let fits = |device| {
            let fit = FitConfig {
                lengths: (1, 400),
                alpha: 0.1,
                steps: 1,
                batch: 32,
                rate: 0.001,
                all_steps: false,
                seed: 0,
                device,
            };
            step_work(&shape, 802, &fit).is_ok()
        };
        assert_eq!([Device::Cpu, Device::Metal].map(fits), [true, false]);
    }
}
