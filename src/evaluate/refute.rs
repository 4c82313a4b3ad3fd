//! The search for a word on which a model differs from a context-free language.
//!
//! It tries every short word, then words of growing depth with their near misses, and then long
//! random ones. Of all the failures that it sees it keeps the shallowest, and shrinks that.

use rand::seq::IteratorRandom;

use super::classifier::{Classifier, classifier};
use super::truth::Truth;
use super::words::{Judge, traces};
use crate::error::Result;
use crate::learn::active::QueryBudget;
use crate::machine::Kind;
use crate::monitor::Progress;
use crate::network::Network;
use crate::oracle::BlackBox;
use crate::random::{Rng, stream};
use crate::task::ContextFree;
use crate::task::context_free::{LONGEST, Nester};
use crate::word::Word;

const SHORT_WORDS: usize = 4096;
/// The words that are tried at each depth and at each length.
const WORDS: usize = 32;
/// Every depth up to this one is tried, and after it each is half as great again.
const EVERY_DEPTH_TO: usize = 20;
const LONGEST_RANDOM: usize = 1024;
/// The places at which a round of shrinking tries to cut.
const CUTS: usize = 48;
/// The symbols that one of our networks is asked, and a Transformer's longest word.
const NETWORK_SYMBOLS: usize = 8_000_000;
const LONGEST_ATTENDED: usize = 1000;

/// What the search found.
#[derive(Default)]
pub(crate) struct Refutation {
    /// The shallowest word on which the model was seen to be wrong, in the language's symbols, and
    /// its depth.
    pub(crate) failure: Option<(Word, usize)>,
    /// What the model answers on that word.
    pub(crate) output: Option<String>,
    /// A length up to which the model is right on every word.
    pub(crate) right_to: Option<usize>,
    /// The greatest depth that was tested, and the longest word of such a test.
    pub(crate) tested_depth: usize,
    pub(crate) pumped_to: usize,
    /// The greatest length at which random words were tested.
    pub(crate) sampled_to: usize,
    pub(crate) queries: usize,
}

/// Searches among words of up to `longest` symbols.
pub(crate) fn refute_network(
    network: &Network,
    language: &ContextFree,
    longest: usize,
    seed: u64,
    progress: &Progress,
) -> Result<Refutation> {
    let attends = network.shape().cell.is_transformer();
    let budget = QueryBudget {
        words: usize::MAX,
        symbols: NETWORK_SYMBOLS / if attends { 10 } else { 1 },
        longest: longest.min(if attends {
            LONGEST_ATTENDED
        } else {
            usize::MAX
        }),
    };
    let mut model = classifier(network, Kind::Dfa, language.name())?;
    Search::new(&mut *model, language, budget, seed, progress).run()
}

pub(crate) fn refute_black_box(
    mut model: &mut dyn BlackBox,
    language: &ContextFree,
    budget: QueryBudget,
    seed: u64,
    progress: &Progress,
) -> Result<Refutation> {
    Search::new(&mut model, language, budget, seed, progress).run()
}

struct Search<'a> {
    model: &'a mut dyn Classifier,
    language: &'a ContextFree,
    /// What is left of it.
    budget: QueryBudget,
    rng: Rng,
    progress: &'a Progress<'a>,
    found: Refutation,
}

impl<'a> Search<'a> {
    fn new(
        model: &'a mut dyn Classifier,
        language: &'a ContextFree,
        budget: QueryBudget,
        seed: u64,
        progress: &'a Progress<'a>,
    ) -> Self {
        Self {
            model,
            language,
            budget,
            rng: stream(seed, "refute"),
            progress,
            found: Refutation::default(),
        }
    }

    fn run(mut self) -> Result<Refutation> {
        self.try_short_words()?;
        let nester = self.language.nester()?;
        // Some of the budget is kept for the long words, and for shrinking.
        let kept = self.budget.symbols / 3;
        self.budget.symbols -= kept;
        let mut depth = 1;
        while depth < self.rank().0.min(LONGEST + 1) && self.try_depth(&nester, depth)? {
            depth = match depth < EVERY_DEPTH_TO {
                true => depth + 1,
                false => (depth * 3 / 2).min(LONGEST).max(depth + 1),
            };
        }
        self.budget.symbols += kept;
        if self.found.failure.is_none() {
            self.try_long_words()?;
        }
        // The depths that were skipped may hold a shallower failure.
        let mut step = self
            .found
            .failure
            .as_ref()
            .map_or(0, |(_, depth)| depth / 4);
        while step > 0 {
            let before = self.rank().0;
            self.try_depth(&nester, before.saturating_sub(step))?;
            step /= if self.rank().0 < before { 1 } else { 2 };
        }
        self.shrink()?;
        Ok(self.found)
    }

    /// The depth and the length of the best failure so far.
    fn rank(&self) -> (usize, usize) {
        let failure = self.found.failure.as_ref();
        failure.map_or((usize::MAX, 0), |(word, depth)| (*depth, word.len()))
    }

    /// Asks those of `words` that the budget allows, and returns them.
    fn ask(&mut self, mut words: Vec<Word>) -> Result<Vec<Word>> {
        self.progress.check()?;
        let budget = &mut self.budget;
        words.retain(|word| {
            let fits = word.len() <= budget.longest.min(budget.symbols) && budget.words > 0;
            if fits {
                budget.words -= 1;
                budget.symbols -= word.len();
            }
            fits
        });
        self.found.queries += words.len();
        let truth = Truth::ContextFree(self.language);
        let traces = traces(self.model, truth, &words, self.progress)?;
        let judge = Judge::new(truth, self.model.outputs());
        for (word, trace) in words.iter().zip(traces) {
            if let Some(length) = judge.verdict(&truth.labels(word), &trace).wrong_at {
                let depth = self.language.depth(&word[..length]);
                if (depth, length) < self.rank() {
                    self.found.failure = Some((word[..length].to_vec(), depth));
                    self.found.output = Some(self.model.outputs().name(trace[length]).to_owned());
                }
            }
        }
        Ok(words)
    }

    fn try_short_words(&mut self) -> Result<()> {
        let most = SHORT_WORDS.min(self.budget.words / 4);
        let words = self.language.alphabet().words().take(most + 1);
        let words = Vec::from_iter(words.take_while(|word| word.len() <= EVERY_DEPTH_TO));
        let mut lengths = words.chunk_by(|a, b| a.len() == b.len());
        // The last length may have more words than these.
        lengths.next_back();
        for (length, words) in lengths.enumerate() {
            if self.ask(words.to_vec())?.len() < words.len() || self.found.failure.is_some() {
                break;
            }
            self.found.right_to = Some(length);
        }
        Ok(())
    }

    /// Returns whether the search can go on to greater depths.
    fn try_depth(&mut self, nester: &Nester, depth: usize) -> Result<bool> {
        (self.progress).status(format_args!("testing at depth {depth}"));
        let mut words = Vec::new();
        for index in 0..WORDS {
            self.progress.check()?;
            match nester.word(index, depth, &mut self.rng) {
                Some((word, _)) => words.push(word),
                None if words.is_empty() && index > 2 => return Ok(depth < EVERY_DEPTH_TO),
                None => {}
            }
        }
        let Some(longest) = self.ask(words)?.iter().map(Vec::len).max() else {
            return Ok(false);
        };
        self.found.tested_depth = depth.max(self.found.tested_depth);
        self.found.pumped_to = longest.max(self.found.pumped_to);
        Ok(true)
    }

    fn try_long_words(&mut self) -> Result<()> {
        let longest = LONGEST_RANDOM.min(self.budget.longest);
        let sampler = self.language.sampler(longest)?;
        for halvings in (0..8).rev() {
            let lengths = (longest >> halvings) / 2..=longest >> halvings;
            if self.found.failure.is_none() && sampler.check(&lengths).is_ok() {
                let words = (0..WORDS).map(|index| sampler.word(index, &lengths, &mut self.rng).0);
                let words = words.collect();
                let asked = self.ask(words)?.into_iter().map(|word| word.len());
                self.found.sampled_to = asked.fold(self.found.sampled_to, usize::max);
            }
        }
        Ok(())
    }

    /// Cuts ever smaller parts out of the failure: one part, or two that mirror each other, as
    /// matched brackets do.
    fn shrink(&mut self) -> Result<()> {
        let mut size = self.rank().1.next_power_of_two() / 2;
        while size > 0 {
            let Some((word, _)) = self.found.failure.clone() else {
                break;
            };
            // A cut across a change of symbol can take out an innermost pair.
            let is_change = |&place: &usize| word.get(place) != word.get(place.wrapping_sub(1));
            let changes = (0..=word.len())
                .filter(is_change)
                .sample(&mut self.rng, CUTS);
            let mut words = Vec::new();
            for start in changes
                .into_iter()
                .flat_map(|it| [it, it.saturating_sub(size / 2)])
            {
                let end = word.len().min(start + size);
                words.push([&word[..start], &word[end..]].concat());
                if end <= word.len() - end {
                    let (middle, back) =
                        (&word[end..word.len() - end], &word[word.len() - start..]);
                    words.push([&word[..start], middle, back].concat());
                }
            }
            words.sort_unstable();
            words.dedup();
            let before = self.rank();
            self.ask(words)?;
            if self.rank() == before {
                size /= 2;
            }
        }
        Ok(())
    }
}
