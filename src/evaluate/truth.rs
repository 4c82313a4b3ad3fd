//! The ground truth of a task whose words have labels, and the words on which it tests a model.

use std::sync::{Arc, LazyLock};

use super::tally::Tally;
use crate::dataset::UNLABELLED;
use crate::error::Result;
use crate::machine::{Kind, Machine, RandomWords};
use crate::task::ContextFree;
use crate::task::context_free::{Nester, WordSampler};
use crate::word::{Alphabet, Symbol, Word};

/// The draws in a row after which a depth is taken to have no word.
const MISSES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum Truth<'a> {
    Machine(&'a Machine),
    ContextFree(&'a ContextFree),
}

/// A ground truth that has been read, and has no task to belong to.
pub(crate) enum OwnedTruth {
    Machine(Box<Machine>),
    ContextFree(Arc<ContextFree>),
}

impl OwnedTruth {
    pub(crate) fn as_truth(&self) -> Truth<'_> {
        match self {
            Self::Machine(machine) => Truth::Machine(machine),
            Self::ContextFree(language) => Truth::ContextFree(language),
        }
    }
}

impl<'a> Truth<'a> {
    /// `None` for a tutor, and for data.
    pub(crate) fn of(task: &'a crate::task::Task) -> Option<Self> {
        let language = task.context_free().map(|it| Self::ContextFree(it));
        language.or(task.regular().map(Self::Machine))
    }

    pub(crate) fn alphabet(self) -> &'a Alphabet {
        match self {
            Self::Machine(machine) => machine.alphabet(),
            Self::ContextFree(language) => language.alphabet(),
        }
    }

    pub(super) fn outputs(self) -> &'a Alphabet {
        static BINARY: LazyLock<Alphabet> = LazyLock::new(Alphabet::binary);
        match self {
            Self::Machine(machine) => machine.outputs(),
            Self::ContextFree(_) => &BINARY,
        }
    }

    /// The kind of machine that answers as it does.
    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::Machine(machine) => machine.kind(),
            Self::ContextFree(_) => Kind::Dfa,
        }
    }

    /// The label of each prefix of `word`, the empty one first. A Mealy machine has none for that.
    pub(super) fn labels(self, word: &[Symbol]) -> Word {
        match self {
            Self::Machine(machine) => {
                let first = machine.output_after(machine.start(), &[]);
                let first = std::iter::once(first.unwrap_or(UNLABELLED));
                first.chain(machine.trace(word)).collect()
            }
            Self::ContextFree(language) => language.labels(word),
        }
    }

    /// The whole answer among a word's `labels`: the last, or all of a Mealy machine's.
    pub(super) fn answer(self, labels: &[Symbol]) -> &[Symbol] {
        match self.kind() {
            Kind::Mealy => &labels[1..],
            Kind::Dfa | Kind::Moore => &labels[labels.len() - 1..],
        }
    }

    /// What draws the words of a test at one length or depth.
    pub(super) fn words(self, tally: &Tally) -> Result<TestWords<'a>> {
        Ok(match self {
            Self::Machine(machine) => TestWords::Random(RandomWords::new(machine, tally.length)?),
            Self::ContextFree(language) if tally.is_by_depth() => {
                TestWords::ByDepth(language.nester()?)
            }
            Self::ContextFree(language) => TestWords::ByLength(language.sampler(tally.length)?),
        })
    }
}

pub(super) enum TestWords<'a> {
    Random(RandomWords<'a>),
    ByLength(WordSampler<'a>),
    ByDepth(Nester<'a>),
}

impl TestWords<'_> {
    /// The next `count` words. There are none if the language has none of that length or depth.
    pub(super) fn draw(&self, count: usize, tally: &mut Tally) -> Result<Vec<Word>> {
        let (size, rng) = (tally.length, &mut tally.rng);
        let lengths = size..=size;
        let mut words = Vec::new();
        while words.len() < count {
            tally.progress.check()?;
            let index = words.len();
            let drawn = match self {
                Self::Random(random) => return Ok(random.draw(count, lengths, rng)),
                Self::ByLength(sampler) => (!sampler.lengths(&lengths).is_empty())
                    .then(|| sampler.word(index, &lengths, rng)),
                Self::ByDepth(nester) => (0..MISSES).find_map(|_| nester.word(index, size, rng)),
            };
            let Some((word, _)) = drawn else {
                break;
            };
            words.push(word);
        }
        Ok(words)
    }
}
