//! What is settled before a model of pairs is trained: its tokens, its shape and its cost.

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::metadata::{Design, PairMetadata, positions};
use super::seen::Seen;
use crate::error::{Result, ensure_limit, error};
use crate::format::pairs::Pairs;
use crate::monitor::Progress;
use crate::random::{fingerprint, stream};
use crate::seq2seq::fit::FitConfig;
use crate::seq2seq::scratch::step_work;
use crate::task::pairs::{FileSplit, PairTask, Rule, Source, digest};

/// The pairs that are drawn to find the longest, and those that must also show every token.
const DRAWS_FOR_LENGTHS: usize = 200;
const DRAWS_FOR_TOKENS: usize = 4000;
/// A checkpoint's header holds a digest of each, and has room for so many.
const MOST_PAIRS: usize = 5_000_000;

pub(crate) struct PairPlan {
    pub(crate) task: PairTask,
    pub(crate) fit: FitConfig,
    pub(super) metadata: PairMetadata,
    /// Of the file's pairs, or of the first that are drawn. It changes when the task does.
    pub(crate) digest: u64,
}

impl PairPlan {
    /// A table of positions covers inputs of length `reach`, if answers grow as inputs do.
    pub(crate) fn new(
        task: PairTask,
        design: Design,
        reach: usize,
        fit: FitConfig,
        progress: &Progress,
    ) -> Result<Self> {
        fit.check(Some(reach))?;
        let (shortest, longest) = fit.lengths;
        let drawn;
        let (pairs, seen, tokens) = match &task.source {
            Source::File(pairs) => (&**pairs, seen_in(pairs, &fit)?, None),
            Source::Rule(rule) => {
                drawn = first_pairs(rule, &design, &fit, progress)?;
                let seen = if rule.is_split() {
                    Seen::SplitUpTo(0)
                } else {
                    Seen::UpTo(0)
                };
                (&drawn, seen, rule.tokens())
            }
        };
        let is_file = matches!(task.source, Source::File(_));
        let sizes = pairs
            .rows
            .iter()
            .map(|pair| (pair.input.len(), pair.output.len()));
        let sizes = sizes.filter(|(input, _)| !is_file || (shortest..=longest).contains(input));
        let (input, answer) = sizes.fold((0, 0), |most, size| {
            (size.0.max(most.0), size.1.max(most.1))
        });
        let [inputs, outputs] =
            tokens.unwrap_or_else(|| [pairs.inputs.clone(), pairs.outputs.clone()]);
        let trained = if is_file { input } else { longest };
        let places = (positions(input, answer) * reach.max(1)).div_ceil(trained.max(1));
        let metadata = PairMetadata {
            task: task.name.clone(),
            address: task.address.clone(),
            shape: design.shape(inputs.len(), outputs.len(), places)?,
            inputs,
            outputs,
            blanks: design.blanks,
            labels: design.labels,
            longest: (input, answer),
            seen,
        };
        let digest = digest_of(pairs);
        Ok(Self {
            task,
            fit,
            metadata,
            digest,
        })
    }

    /// Refuses what could not be trained, and returns the work in a step: its multiplications.
    pub(crate) fn work(&self) -> Result<usize> {
        let (input, answer) = self.metadata.longest;
        step_work(&self.metadata.shape, positions(input, answer), &self.fit)
    }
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

/// The same under every seed, so that all of a task's models have the same tokens.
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
    let smallest = design.shape(1, 1, 1)?;
    let mut most_bytes = 0;
    let pairs = (0..count).map(|index| {
        progress.check()?;
        let length = match index % 4 {
            0 => longest,
            _ => rng.random_range(shortest..=longest),
        };
        let (input, answer) = draw(length, &mut rng)?;
        // A pair that is too long to train on is refused before thousands more are drawn.
        if input.len() + answer.len() > most_bytes {
            most_bytes = input.len() + answer.len();
            let alone = Pairs::new([(&input, &answer)]);
            for pair in alone.iter().flat_map(|pairs| &pairs.rows) {
                step_work(
                    &smallest,
                    positions(pair.input.len(), pair.output.len()),
                    fit,
                )?;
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
