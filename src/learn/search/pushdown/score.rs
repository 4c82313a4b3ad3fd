//! The description length of a sample under a table.
//!
//! It has the parts that a DFA's has. Here tightness is how well the modes predict the symbols of the
//! accepted words. That shows brackets long before the labels do.

use super::table::{Cell, KEEP, MODES, POP, STATES, TOPS, Table, mode};
use crate::learn::code::LabelCode;
use crate::learn::search::bits::{Bits, Weights};
use crate::machine::State;
use crate::pushdown::{BOTTOM, Pushdown, Rule, StackAction, Top};
use crate::word::{Alphabet, Symbol};

/// A candidate is first run on so many words of each label, and then on four times as many.
const FIRST_WORDS: usize = 16;
/// It is given up if those cost so many bits more than before, in labels and in tightness, plus
/// their share of `TOTAL_SLACK`, which counts after weighting.
const LABEL_SLACK: f64 = 4.0;
const TIGHTNESS_SLACK: f64 = 10.0;
const TOTAL_SLACK: f64 = 16.0;

/// The bits of a state or a stack symbol; of a missing rule; of a rule that its state and symbol
/// have under another top; of one that its symbol has in the state before; and of a new rule,
/// besides its target and its action.
const NAME: f64 = 3.0;
const MISSING: f64 = 0.3;
const AS_OTHER_TOP: f64 = 0.7;
const AS_OTHER_STATE: f64 = 2.0;
const NEW_RULE: f64 = 2.0;

/// The words of a search, and the codes in which they are written.
pub(super) struct Words<'a> {
    pub(super) accepted: &'a [Vec<u8>],
    pub(super) rejected: &'a [Vec<u8>],
    longest: usize,
    labels: LabelCode,
    symbols: LabelCode,
}

impl<'a> Words<'a> {
    pub(super) fn new(accepted: &'a [Vec<u8>], rejected: &'a [Vec<u8>], width: usize) -> Self {
        let steps = accepted.iter().map(|word| word.len() + 1).sum();
        Self {
            accepted,
            rejected,
            longest: accepted
                .iter()
                .chain(rejected)
                .map(Vec::len)
                .max()
                .unwrap_or(0),
            labels: LabelCode::for_states(2, accepted.len() + rejected.len()),
            symbols: LabelCode::new(width + 1, steps, 1.0),
        }
    }

    /// Room for the stack of any of them.
    pub(super) fn stack(&self) -> Vec<u8> {
        vec![0; self.longest + 2]
    }
}

/// A table, and what its runs have shown.
#[derive(Default)]
pub(super) struct Scored {
    pub(super) table: Table,
    /// How often the accepted words take each cell.
    pub(super) taken: Vec<u32>,
    /// For each mode, the rejected and the accepted words that end there.
    pub(super) ends: Vec<[u32; 2]>,
    /// A bit for each mode that an accepted word passes.
    pub(super) modes: u128,
    /// The bits of the labels and of the accepted words, after each batch of words.
    early: Vec<[f64; 2]>,
}

impl Scored {
    pub(super) fn new(table: Table) -> Self {
        Self {
            table,
            ..Self::default()
        }
    }

    /// Runs the words, unless the first of them do far worse than under `current`.
    pub(super) fn score(
        &mut self,
        words: &Words,
        current: &Self,
        weights: Weights,
        stack: &mut [u8],
    ) -> Option<Bits> {
        let width = self.table.width;
        self.taken.resize(MODES * width, 0);
        self.ends.resize(MODES, [0; 2]);
        for mode in self.used_modes() {
            self.taken[mode * width..][..width].fill(0);
            self.ends[mode] = [0; 2];
        }
        let mut is_used = [false; MODES];
        self.early.clear();
        let all = words.accepted.len().max(words.rejected.len());
        let mut done = 0;
        loop {
            let count = (4 * done).max(FIRST_WORDS).min(all);
            let taken = &mut self.taken;
            for word in words.accepted.iter().take(count).skip(done) {
                let end = self.table.run(word, stack, |mode, cell| {
                    is_used[mode] = true;
                    taken[cell] += 1;
                    true
                });
                let end = end.expect("no cell is refused");
                is_used[end] = true;
                self.ends[end][1] += 1;
            }
            done = count;
            let mut stuck = 0;
            self.ends.iter_mut().for_each(|ends| ends[0] = 0);
            for word in words.rejected.iter().take(count) {
                match self.table.run(word, stack, |_, cell| taken[cell] > 0) {
                    Some(end) if self.ends[end][1] > 0 => self.ends[end][0] += 1,
                    _ => stuck += 1,
                }
            }
            let bit = |modes: u128, &is_used: &bool| modes << 1 | u128::from(is_used);
            self.modes = is_used.iter().rfold(0, bit);
            let stuck = [stuck, 0];
            let sites = self.used_modes().map(|mode| &self.ends[mode][..]);
            let labels = words.labels.of(sites.chain([&stuck[..]]));
            let of_mode = |mode: usize| {
                let row = &self.taken[mode * width..][..width];
                words
                    .symbols
                    .of_site(row.iter().copied().chain([self.ends[mode][1]]))
            };
            let symbols: f64 = self.used_modes().map(|mode| of_mode(mode).bits).sum();
            if let Some(before) = current.early.get(self.early.len()) {
                let loss = weights.labels * (labels.bits - before[0] - LABEL_SLACK)
                    + weights.tightness * (symbols - before[1] - TIGHTNESS_SLACK);
                if loss > TOTAL_SLACK * done as f64 / all as f64 {
                    return None;
                }
            }
            self.early.push([labels.bits, symbols]);
            if done == all {
                let mut bits = Bits::new(self.prior(), labels);
                bits.saving.bits = -symbols;
                return Some(bits);
            }
        }
    }

    /// Those of the scored `words` that take no cell and end in no mode that fewer than `least` do.
    pub(super) fn usual(&self, words: &[Vec<u8>], least: u32) -> Vec<Vec<u8>> {
        let is_usual = |word: &&Vec<u8>| {
            let stack = &mut vec![0; word.len() + 2];
            let end = self
                .table
                .run(word, stack, |_, cell| self.taken[cell] >= least);
            end.is_some_and(|end| self.ends[end][1] >= least)
        };
        words.iter().filter(is_usual).cloned().collect()
    }

    /// The automaton of the cells that the accepted words take. `codes` has the table's symbol for
    /// each of `alphabet`.
    pub(super) fn pushdown(&self, alphabet: &Alphabet, codes: &[u8]) -> Pushdown {
        let members =
            |set: u32| Vec::from_iter((0..STATES as u8).filter(|bit| set >> bit & 1 == 1));
        let [states, tops] = self.used().map(members);
        let number =
            |among: &[u8], member: u8| among.partition_point(|&other| other < member) as u8;
        let mode = |state: State, top: Top| mode(states[state as usize], tops[usize::from(top)]);
        let rule = |state, top, symbol: Symbol| {
            let index = mode(state, top) * self.table.width + usize::from(codes[symbol as usize]);
            let cell = Some(self.table.cells[index]).filter(|_| self.taken[index] > 0)?;
            let action = match cell.pushed() {
                Some(pushed) => StackAction::Push(number(&tops, pushed)),
                None if cell.action() == POP && top != BOTTOM => StackAction::Pop,
                None => StackAction::Keep,
            };
            let to = number(&states, cell.to()).into();
            Some(Rule { to, action })
        };
        let is_accepting = |state, top| {
            let [rejected, accepted] = self.ends[mode(state, top)];
            accepted > rejected
        };
        Pushdown::new(
            alphabet.clone(),
            states.len(),
            tops.len() - 1,
            rule,
            is_accepting,
        )
        .expect("a taken cell leads to a mode that is in use")
    }

    pub(super) fn used_modes(&self) -> impl Iterator<Item = usize> + use<> {
        let rest = |&modes: &u128| Some(modes & modes.wrapping_sub(1));
        let sets = std::iter::successors(Some(self.modes), rest).take_while(|&modes| modes != 0);
        sets.map(|modes| modes.trailing_zeros() as usize)
    }

    /// A bit for each state, and a bit for each top, that an accepted word passes.
    pub(super) fn used(&self) -> [u32; 2] {
        self.used_modes().fold([0, 0], |[states, tops], mode| {
            [states | 1 << (mode / TOPS), tops | 1 << (mode % TOPS)]
        })
    }

    /// The bits of the rules that the accepted words take.
    pub(super) fn prior(&self) -> f64 {
        let width = self.table.width;
        let [states, tops] = self.used().map(|set| f64::from(set.count_ones()));
        let (of_state, of_top) = (states.log2(), (tops - 1.0).max(1.0).log2());
        let mut bits = NAME * (states + tops - 2.0);
        for symbol in 0..width {
            let mut last: Option<(usize, Cell)> = None;
            for mode in self.used_modes() {
                let (state, index) = (mode / TOPS, mode * width + symbol);
                if self.taken[index] == 0 {
                    bits += MISSING;
                    continue;
                }
                let cell = self.table.cells[index];
                bits += match last.replace((state, cell)) {
                    Some(same) if same == (state, cell) => AS_OTHER_TOP,
                    Some((_, same)) if same == cell => AS_OTHER_STATE,
                    _ => {
                        let is_loop = usize::from(cell.to()) == state;
                        let action = match cell.action() {
                            KEEP => 1.0,
                            POP => 2.0,
                            _ => 2.0 + of_top,
                        };
                        NEW_RULE + action + if is_loop { 0.0 } else { 1.0 + of_state }
                    }
                };
            }
        }
        bits
    }
}
