//! How many of a sample's words bear out each transition of a machine, and which new words would
//! settle those that few do.
//!
//! Symbols that the machine treats alike count as one, so a *transition* is a state and a class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::machine::{Kind, Machine, Separators, State};
use crate::pushdown::{BOTTOM, Pushdown};
use crate::random::Rng;
use crate::sample::Sample;
use crate::word::{Symbol, Word};

/// A transition that fewer distinct words take is open.
const ENOUGH_WORDS: u32 = 3;
/// Words are made for so many open transitions, the nearest first, each against so many rivals.
const MOST_CANDIDATES: usize = 200;
const MOST_RIVALS: usize = 16;

/// How many of a pushdown automaton's rules only one or two distinct accepted words take.
pub(crate) fn thin_rules(pushdown: &Pushdown, sample: &Sample) -> usize {
    let mut takers = BTreeMap::<_, u32>::new();
    for rows in sample.distinct().filter(|rows| rows[0].label == 1) {
        let mut modes = vec![(0, BOTTOM)];
        pushdown.run(&rows[0].word, |now| modes.push((now.state, now.top())));
        for rule in BTreeSet::from_iter(modes.into_iter().zip(&rows[0].word)) {
            *takers.entry(rule).or_default() += 1;
        }
    }
    let is_thin =
        |(state, top, symbol, _): &_| takers.get(&((*state, *top), symbol)) < Some(&ENOUGH_WORDS);
    pushdown.rules().filter(is_thin).count()
}

pub(crate) struct Support<'a> {
    machine: &'a Machine,
    sample: &'a Sample,
    /// The class of each symbol, and the first symbol of each class.
    class_of: Vec<u32>,
    firsts: Vec<Symbol>,
    /// For each transition, the distinct words that take it.
    takers: Vec<u32>,
    /// For each state, the distinct words that end there.
    enders: Vec<u32>,
}

impl<'a> Support<'a> {
    /// `machine` numbers its symbols as the sample does.
    pub(crate) fn new(machine: &'a Machine, sample: &'a Sample) -> Self {
        let (class_of, firsts) = machine.classes();
        let mut takers = vec![0; machine.state_count() * firsts.len()];
        let mut last_taker = vec![u32::MAX; takers.len()];
        let mut enders = vec![0; machine.state_count()];
        for (number, rows) in (0..).zip(sample.distinct()) {
            let end = rows[0].word.iter().fold(machine.start(), |state, &symbol| {
                let cell = state as usize * firsts.len() + class_of[symbol as usize] as usize;
                takers[cell] += u32::from(last_taker[cell] != number);
                last_taker[cell] = number;
                machine.next(state, symbol)
            });
            enders[end as usize] += 1;
        }
        Self {
            machine,
            sample,
            class_of,
            firsts,
            takers,
            enders,
        }
    }

    pub(crate) fn transitions(&self) -> usize {
        self.takers.len()
    }

    /// The transitions that no word takes.
    pub(crate) fn unused(&self) -> usize {
        self.takers.iter().filter(|&&words| words == 0).count()
    }

    /// The transitions that only one or two words take.
    pub(crate) fn thin(&self) -> usize {
        self.takers.iter().filter(|&words| is_thin(words)).count()
    }

    /// The share of states with a thin transition, or whose label rests on one or two words.
    pub(super) fn thin_share(&self) -> f64 {
        let has_labels = self.machine.kind() != Kind::Mealy;
        let states = self
            .takers
            .chunks(self.firsts.len().max(1))
            .zip(&self.enders);
        let thin = states
            .filter(|&(row, enders)| row.iter().any(is_thin) || has_labels && is_thin(enders));
        thin.count() as f64 / self.enders.len() as f64
    }

    /// Up to `count` words that are not in the sample. Each takes an open transition, and goes on so
    /// as to tell its target from as many likely others as it can. Those that take the most open
    /// transitions come first.
    pub(crate) fn open_words(&self, count: usize, rng: &mut Rng) -> Vec<Word> {
        let machine = self.machine;
        if self.unused() + self.thin() == 0 {
            return Vec::new();
        }
        let (access, separators) = (machine.access_words(), Separators::new(machine));
        let steps = access
            .reached()
            .iter()
            .flat_map(|&state| self.firsts.iter().map(move |&symbol| (state, symbol)));
        let open =
            steps.filter(|&(state, symbol)| self.takers[self.cell(state, symbol)] < ENOUGH_WORDS);
        let candidates = open.take(MOST_CANDIDATES).filter_map(|(state, symbol)| {
            let target = machine.next(state, symbol);
            // The likely others are where the state's other symbols lead, and this symbol elsewhere.
            let in_row = self.firsts.iter().map(|&other| machine.next(state, other));
            let in_column = access
                .reached()
                .iter()
                .map(|&other| machine.next(other, symbol));
            let rivals = in_row
                .chain([state])
                .chain(in_column)
                .filter(|&rival| rival != target);
            let rivals = BTreeSet::from_iter(rivals.take(MOST_RIVALS));
            let told_apart = |suffix: &Word| {
                let differs = |&&rival: &&State| {
                    machine.output_after(rival, suffix) != machine.output_after(target, suffix)
                };
                rivals.iter().filter(differs).count()
            };
            let suffixes = rivals
                .iter()
                .filter_map(|&rival| separators.between(target, rival, rng));
            let word = |suffix: Word| {
                (
                    told_apart(&suffix),
                    [access.word(state), vec![symbol], suffix].concat(),
                )
            };
            let words = suffixes
                .chain([Word::new()])
                .map(word)
                .filter(|(_, word)| !self.sample.has(word));
            words
                .max_by_key(|(told, word)| (*told, Reverse(word.len())))
                .map(|(_, word)| word)
        });
        let mut candidates = Vec::from_iter(candidates);
        let mut need = Vec::from_iter(
            self.takers
                .iter()
                .map(|&words| ENOUGH_WORDS.saturating_sub(words)),
        );
        let mut chosen = Vec::new();
        while chosen.len() < count {
            let settled =
                |word: &Word| self.cells(word).iter().map(|&cell| need[cell]).sum::<u32>();
            candidates.retain(|word| settled(word) > 0);
            let Some(best) = candidates
                .iter()
                .min_by_key(|word| (Reverse(settled(word)), word.len()))
            else {
                break;
            };
            self.cells(best).into_iter().for_each(|cell| need[cell] = 0);
            chosen.push(best.clone());
        }
        chosen
    }

    fn cell(&self, state: State, symbol: Symbol) -> usize {
        state as usize * self.firsts.len() + self.class_of[symbol as usize] as usize
    }

    /// The transitions that `word` takes.
    fn cells(&self, word: &[Symbol]) -> BTreeSet<usize> {
        let steps = self.machine.path(word).zip(word);
        steps
            .map(|(state, &symbol)| self.cell(state, symbol))
            .collect()
    }
}

fn is_thin(words: &u32) -> bool {
    (1..ENOUGH_WORDS).contains(words)
}
