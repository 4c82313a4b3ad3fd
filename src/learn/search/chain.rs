//! One run of simulated annealing among finite machines.

use super::bits::{Bits, Weights};
use super::lanes::{Bytes, LANES, Lanes, Lookup, PADDING, WithLanes};
use super::metropolis::{Found, Schedule, Walk};
use super::moves::{self, MOST_NEW_STATES, Move, Mover, Place, below};
use super::prior::Prior;
use super::table::{MOST_STATES, Table};
use super::tally::Tally;
use super::tightness::Tightness;
use super::words::{Example, Words};
use crate::learn::code::LabelCode;
use crate::random::Rng;

/// At each step, so many words are run to find some that are wrong.
const WORDS_TRIED: usize = 64;
/// One move in so many is followed at once by another.
const ONE_MORE_IN: usize = 4;
/// A move is given up if the labels of its first blocks cost `LABEL_SLACK` bits more than before,
/// plus their share of `TOTAL_SLACK`, which counts after weighting.
const LABEL_SLACK: f64 = 5.0;
const TOTAL_SLACK: f64 = 16.0;

/// What the chains of a search share.
pub(super) struct Problem<'a> {
    pub(super) words: Words<'a>,
    pub(super) code: LabelCode,
    pub(super) most_states: usize,
}

/// Anneals from `start`, and gives the best machine that it met.
pub(super) struct Chain<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) start: Table,
    pub(super) schedule: Schedule<'a>,
    pub(super) rng: Rng,
}

/// A machine, and what is known of it so far.
#[derive(Default)]
struct Scored {
    table: Table,
    bits: Bits,
    tally: Tally,
    /// The bits of the labels after 1, 4, 16 and so on of the blocks.
    early: Vec<f64>,
}

/// What scoring needs, kept from move to move.
struct Scorer<'a> {
    problem: &'a Problem<'a>,
    prior: Prior,
    tightness: Option<Tightness>,
    /// The class of each symbol of the words: under the current machine, and under a candidate that
    /// has other classes.
    classes: [Vec<Bytes>; 2],
    class_lookup: Lookup,
}

impl Scorer<'_> {
    /// Scores `candidate`, unless its first blocks show that its labels are far worse than those of
    /// `current`. Most moves break many words, and so end after one block.
    #[inline(always)]
    fn score<L: Lanes>(
        &mut self,
        lanes: L,
        candidate: &mut Scored,
        current: &Scored,
        weights: Weights,
    ) -> bool {
        let Problem { words, code, .. } = self.problem;
        let Scored {
            table,
            tally,
            early,
            ..
        } = candidate;
        let has_new_classes = table.class_of != current.table.class_of;
        if has_new_classes {
            self.class_lookup.fill(&table.class_of, 1);
        }
        let classes = &mut self.classes[usize::from(has_new_classes)];
        tally.begin(table, words);
        early.clear();
        let mut done = 0;
        let labels = loop {
            let blocks = done..(4 * done).clamp(1, words.blocks.len());
            done = blocks.end;
            if has_new_classes {
                let steps =
                    words.blocks[blocks.start].steps.start..words.blocks[done - 1].steps.end;
                for (classes, &symbols) in
                    classes[steps.clone()].iter_mut().zip(&words.symbols[steps])
                {
                    *classes = classes_of(lanes, &self.class_lookup, symbols);
                }
            }
            tally.add(lanes, words, blocks, classes);
            let labels = code.of(tally.sites());
            let share = done as f64 / words.blocks.len() as f64;
            let slack = LABEL_SLACK + share * TOTAL_SLACK / weights.labels;
            if current
                .early
                .get(early.len())
                .is_some_and(|before| labels.bits - before > slack)
            {
                return false;
            }
            early.push(labels.bits);
            if done == words.blocks.len() {
                break labels;
            }
        };
        candidate.bits = Bits::new(self.prior.bits(table), labels);
        if let Some(tightness) = &mut self.tightness {
            candidate.bits.saving = tightness.saving(table, tally.sites());
        }
        true
    }
}

impl WithLanes for Chain<'_> {
    type Output = Found<Table>;

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) -> Found<Table> {
        let (problem @ Problem { words, .. }, schedule) = (self.problem, self.schedule);
        let lengths = words
            .examples
            .iter()
            .map(|example| (example.word.len(), example.outputs[0].into()));
        schedule.anneal(Walker {
            lanes,
            scorer: Scorer {
                problem,
                prior: Prior::new(),
                tightness: (schedule.goal.tightness > 0.0).then(|| Tightness::new(lengths)),
                classes: [words.symbols.clone(), words.symbols.clone()],
                class_lookup: Lookup::default(),
            },
            mix: moves::mix(),
            draft: std::mem::take(&mut self.start),
            chain: self,
            current: Scored::default(),
            candidate: Scored::default(),
            wrong: Vec::new(),
        })
    }
}

struct Walker<'a, L> {
    chain: Chain<'a>,
    lanes: L,
    scorer: Scorer<'a>,
    mix: Vec<Move>,
    /// The candidate before it is tidied.
    draft: Table,
    current: Scored,
    candidate: Scored,
    /// Some words that the current machine got wrong at the last pause.
    wrong: Vec<&'a [u8]>,
}

impl<L: Lanes> Walk for Walker<'_, L> {
    type Table = Table;

    #[inline(always)]
    fn rng(&mut self) -> &mut Rng {
        &mut self.chain.rng
    }

    fn pause(&mut self) {
        self.wrong = self.chain.wrong_words(&self.current);
    }

    #[inline(always)]
    fn propose(&mut self) {
        self.draft.clone_from(&self.current.table);
        self.chain.change(&mut self.draft, &self.mix, &self.wrong);
    }

    #[inline(always)]
    fn score(&mut self, weights: Weights) -> Option<Bits> {
        self.candidate.table.tidy_from(&self.draft);
        let (new, old) = (&self.candidate.table, &self.current.table);
        // The machine to start from is taken, whatever its size.
        let is_too_large = old.states > 0 && new.states > self.chain.problem.most_states;
        let is_same = new.class_of == old.class_of && new.next == old.next;
        let is_scored = !is_too_large
            && !is_same
            && (self.scorer).score(self.lanes, &mut self.candidate, &self.current, weights);
        is_scored.then_some(self.candidate.bits)
    }

    #[inline(always)]
    fn accept(&mut self) {
        if self.candidate.table.class_of != self.current.table.class_of {
            self.scorer.classes.swap(0, 1);
        }
        std::mem::swap(&mut self.current, &mut self.candidate);
    }

    fn current(&self) -> Table {
        self.current.table.clone()
    }
}

/// A word along which moves are made, and how far along it the last one was.
struct Guide<'a> {
    word: &'a [u8],
    passed: usize,
}

impl<'a> Chain<'a> {
    /// Among a few words drawn at random, those that `current` gets wrong. A trace is cut after its
    /// first wrong output.
    fn wrong_words(&mut self, current: &Scored) -> Vec<&'a [u8]> {
        let (words, Scored { table, tally, .. }) = (&self.problem.words, current);
        let mut wrong = Vec::new();
        for _ in 0..if current.bits.errors > 0 {
            WORDS_TRIED
        } else {
            0
        } {
            let Example { word, outputs } =
                &words.examples[below(&mut self.rng, words.examples.len())];
            let mut state = 0;
            let slip = word.iter().enumerate().position(|(at, &symbol)| {
                let cell = table.cell(state, symbol);
                state = table.next[cell];
                words.are_traces && tally.is_outvoted(cell, outputs[at])
            });
            if let Some(at) = slip {
                wrong.push(&word[..=at]);
            } else if !words.are_traces
                && tally.is_outvoted(usize::from(state) * table.classes(), outputs[0])
            {
                wrong.push(word);
            }
        }
        wrong
    }

    /// Makes a move, and now and then more, further along the same word.
    #[inline(always)]
    fn change(&mut self, draft: &mut Table, mix: &[Move], wrong: &[&'a [u8]]) {
        let mut guide = self.guide(wrong);
        let mut kind = mix[below(&mut self.rng, mix.len())];
        while draft.states + MOST_NEW_STATES <= MOST_STATES {
            let place = self.place(&mut guide, draft);
            Mover {
                table: draft,
                rng: &mut self.rng,
            }
            .make(kind, place);
            kind = match kind {
                // A copy is of no use until it differs.
                Move::CloneRegion => Move::Redirect,
                _ if below(&mut self.rng, ONE_MORE_IN) > 0 => break,
                _ => mix[below(&mut self.rng, mix.len())],
            };
        }
    }

    /// A word that the machine gets wrong, any word, or none.
    #[inline(always)]
    fn guide(&mut self, wrong: &[&'a [u8]]) -> Guide<'a> {
        let examples = self.problem.words.examples;
        let word = match below(&mut self.rng, 3) {
            0 if !wrong.is_empty() => wrong[below(&mut self.rng, wrong.len())],
            0 | 1 => &examples[below(&mut self.rng, examples.len())].word,
            _ => &[],
        };
        Guide { word, passed: 0 }
    }

    /// A transition that the guide takes further on or, if it has ended, any transition.
    #[inline(always)]
    fn place(&mut self, guide: &mut Guide, draft: &Table) -> Place {
        let rng = &mut self.rng;
        let at = guide.passed + below(rng, guide.word.len() - guide.passed);
        if let (before, [symbol, rest @ ..]) = guide.word.split_at(at) {
            guide.passed = at + 1;
            return Place {
                state: before
                    .iter()
                    .fold(draft.start, |state, &symbol| draft.step(state, symbol)),
                symbol: *symbol,
                following: *rest.first().unwrap_or(symbol),
            };
        }
        let mut any_symbol = || {
            // Each class is as likely as any other, whatever its size.
            let class = below(rng, draft.classes()) as u8;
            let from = below(rng, draft.class_of.len());
            let mut round = (from..draft.class_of.len()).chain(0..from);
            round
                .find(|&symbol| draft.class_of[symbol] == class)
                .unwrap_or(from) as u8
        };
        Place {
            symbol: any_symbol(),
            following: any_symbol(),
            state: below(rng, draft.states) as u8,
        }
    }
}

/// The class of each symbol. Padding stays as it is.
#[inline(always)]
fn classes_of<L: Lanes>(lanes: L, lookup: &Lookup, symbols: Bytes) -> Bytes {
    let mut classes = lanes.store(lookup.get(lanes, lanes.load(symbols)));
    for lane in 0..LANES {
        classes[lane] |= if symbols[lane] == PADDING { PADDING } else { 0 };
    }
    classes
}
