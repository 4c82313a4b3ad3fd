//! The pushdown automaton of least description length. Nothing says which symbols are brackets.

mod moves;
mod score;
mod table;
#[cfg(test)]
mod tests;

use rand::seq::SliceRandom;

use super::bits::{Bits, Weights};
use super::rounds::{Rounds, Standing};
use crate::learn::classes;
use crate::learn::code::LabelCode;
use crate::monitor::Progress;
use crate::pushdown::Pushdown;
use crate::random::Rng;
use crate::sample::{Row, Sample};
use moves::Walker;
use score::{Scored, Words};
use table::Table;

/// Tightness guides the search, but is hardly worth a state at its end.
const GOAL: Weights = Weights {
    machine: 1.0,
    labels: 1.5,
    tightness: 0.01,
};
/// The factors of a chain's first weights: for the machine, the labels and the tightness.
const HOT: [f64; 3] = [0.2, 0.15, 5.0];
const MILD: [f64; 3] = [0.5, 0.3, 3.0];
/// A stage's numbers of words are for words of up to this mean length. Of longer ones it takes fewer.
const USUAL_LENGTH: usize = 40;
/// A larger alphabet is searched by its classes, if it has any. One of more than `MOST_SYMBOLS`
/// classes is not searched.
const FEW_SYMBOLS: usize = 16;
pub(crate) const MOST_SYMBOLS: usize = 128;
/// An accepted word may be mislabelled if it takes a rule that fewer words take than one of these.
const RARE: [u32; 4] = [2, 4, 8, 16];
/// Of a stack that is only a finite memory, so many symbols on top are enough.
const REMEMBERED: usize = 4;
/// A run needs more only after so many pushes and pops.
pub(crate) const DEEP_RUN: usize = 2 * REMEMBERED + 1;
/// So many words must need more than those symbols.
const FEWEST_DEEP: usize = 3;

/// Rounds of chains on some of the words.
struct Stage {
    /// The most words of each label.
    words: usize,
    moves: usize,
    rounds: usize,
    /// It ends after so many idle rounds: with no error, and with some.
    patience: [usize; 2],
    /// Whether half of the chains start afresh.
    restarts: bool,
}

const PROBE: Stage = Stage {
    words: 64,
    moves: 1000,
    rounds: 2,
    patience: [1, 2],
    restarts: true,
};
const SEARCH: Stage = Stage {
    words: 256,
    moves: 1500,
    rounds: 24,
    patience: [2, 6],
    restarts: true,
};
const POLISH: Stage = Stage {
    words: 2048,
    moves: 1000,
    rounds: 12,
    patience: [1, 3],
    restarts: false,
};

/// An automaton, and how well it describes the whole sample.
pub(crate) struct Described {
    pub(crate) pushdown: Pushdown,
    /// The bits of the automaton and of the labels.
    pub(crate) bits: f64,
    pub(crate) errors: u32,
    /// How many more distinct words it gets right than with only the top few symbols of its stack.
    deep_words: usize,
}

impl Described {
    /// Whether several words need a deep stack. If not, they give no reason to go beyond a DFA.
    pub(crate) fn is_deep(&self) -> bool {
        self.deep_words >= FEWEST_DEEP
    }
}

/// Searches for the pushdown automaton of one sample of accepted and rejected words.
pub(crate) struct PushdownSearch<'a> {
    sample: &'a Sample,
    /// The search's symbol for each of the sample's.
    codes: Vec<u8>,
    /// Distinct words, in a random order.
    accepted: Vec<Vec<u8>>,
    rejected: Vec<Vec<u8>>,
    best: Table,
    rng: Rng,
    progress: &'a Progress<'a>,
}

impl<'a> PushdownSearch<'a> {
    /// `None` if the sample has no accepted word, or too many symbols.
    pub(crate) fn new(sample: &'a Sample, mut rng: Rng, progress: &'a Progress) -> Option<Self> {
        let is_large = sample.inputs.len() > FEW_SYMBOLS;
        let classes = is_large.then(|| classes::of_sample(sample)).flatten();
        let codes = classes.map_or_else(|| sample.inputs.symbols().collect(), |classes| classes.of);
        let width = *codes.iter().max()? as usize + 1;
        let codes = Vec::from_iter(codes.into_iter().map(|code| code as u8));
        let [rejected, accepted] = [0, 1].map(|label| {
            let has_label = |rows: &&[Row]| {
                2 * rows.iter().filter(|row| row.label == label).count() > rows.len()
            };
            let mut groups = Vec::from_iter(sample.distinct().filter(has_label));
            let (some, _) = groups.partial_shuffle(&mut rng, POLISH.words);
            let coded = |rows: &&[Row]| rows[0].word.iter().map(|&it| codes[it as usize]).collect();
            Vec::from_iter(some.iter().map(coded))
        });
        (width <= MOST_SYMBOLS && !accepted.is_empty()).then(|| Self {
            sample,
            codes,
            accepted,
            rejected,
            best: Table::blank(width),
            rng,
            progress,
        })
    }

    /// The best automaton of a short search.
    pub(crate) fn probe(&mut self) -> Described {
        self.anneal(&PROBE);
        self.describe(&self.accepted)
    }

    /// The best automaton that is found. After a stop, it is the best so far.
    pub(crate) fn finish(mut self) -> Described {
        self.anneal(&SEARCH);
        let plain = self.describe(&self.accepted);
        let cleaned = RARE
            .into_iter()
            .filter(|_| plain.errors > 0)
            .filter_map(|least| {
                let words = self.scored(&self.accepted).usual(&self.accepted, least);
                (!words.is_empty()).then(|| (self.describe(&words).bits, words))
            });
        if let Some((bits, words)) = cleaned.min_by(|a, b| a.0.total_cmp(&b.0))
            && bits < plain.bits
        {
            self.accepted = words;
            self.anneal(&SEARCH);
        }
        self.anneal(&POLISH);
        self.describe(&self.accepted)
    }

    fn anneal(&mut self, stage: &Stage) {
        let width = self.best.width;
        let first = |words: &[Vec<u8>]| {
            let mut symbols = 0;
            let within = words.iter().take(stage.words).take_while(|word| {
                symbols += word.len();
                symbols - word.len() < stage.words * USUAL_LENGTH
            });
            within.count()
        };
        let [accepted, rejected] = [&self.accepted, &self.rejected].map(|it| &it[..first(it)]);
        let words = &Words::new(accepted, rejected, width);
        let plan = |now: &Standing<Table>, number: usize| match number {
            0 | 2 if stage.restarts => (Table::blank(width), HOT, stage.moves),
            1 => (now.best.table.clone(), HOT, stage.moves),
            _ => (now.best.table.clone(), MILD, stage.moves),
        };
        let is_over = |now: &Standing<Table>| {
            let errors = now.best.bits.errors;
            self.progress.status(format_args!(
                "annealing with a stack, {errors} errors so far"
            ));
            now.idle >= stage.patience[usize::from(errors > 0)]
        };
        let rounds = Rounds {
            goal: GOAL,
            chains: 4,
            most: stage.rounds,
            least_gain: 2.0,
            progress: self.progress,
        };
        let best = rounds.run(
            &self.best,
            &mut self.rng,
            plan,
            |start, schedule, rng| schedule.anneal(Walker::new(words, start, rng)),
            is_over,
        );
        self.best = best.table;
    }

    fn scored(&self, accepted: &[Vec<u8>]) -> Scored {
        let words = Words::new(accepted, &self.rejected, self.best.width);
        let mut scored = Scored::new(self.best.clone());
        scored.score(&words, &Scored::default(), GOAL, &mut words.stack());
        scored
    }

    /// The automaton of the best table's rules that the words `accepted` take.
    fn describe(&self, accepted: &[Vec<u8>]) -> Described {
        let scored = self.scored(accepted);
        let pushdown = scored.pushdown(&self.sample.inputs, &self.codes);
        let mut counts = [[0; 2]; 2];
        for row in &self.sample.rows {
            counts[usize::from(pushdown.accepts(&row.word))][row.label as usize] += 1;
        }
        let code = LabelCode::for_states(2, self.sample.rows.len());
        let bits = Bits::new(scored.prior(), code.of(counts.iter().map(|site| &site[..])));
        let right = |accepts: &dyn Fn(&Row) -> bool| {
            let rows = self.sample.distinct().map(|rows| &rows[0]);
            rows.filter(|row| accepts(row) == (row.label == 1)).count()
        };
        let forgetful = right(&|row| pushdown.accepts_remembering(&row.word, REMEMBERED));
        Described {
            deep_words: right(&|row| pushdown.accepts(&row.word)).saturating_sub(forgetful),
            pushdown,
            bits: bits.machine + bits.labels,
            errors: counts[0][1] + counts[1][0],
        }
    }
}
