//! Derivations counted by length, from which words of any length are drawn.
//!
//! The rules are first put in Chomsky's normal form, since empty rules and cycles of unit rules
//! would give a word endlessly many derivations.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::rules::{Part, Rules};
use crate::error::{Result, ensure_limit};
use crate::random::Rng;
use crate::word::{Symbol, Word};

/// The most terms in all the sums of a table, which take some seconds.
const MOST_TERMS: usize = 1_000_000_000;

/// The rules of one nonterminal in Chomsky's normal form.
#[derive(Debug, Clone, Default)]
struct Alternatives {
    terminals: Vec<Symbol>,
    pairs: Vec<[usize; 2]>,
}

/// A grammar's own nonterminals come first, and derive all that they did but the empty word.
#[derive(Debug, Clone)]
pub(super) struct NormalForm(Vec<Alternatives>);

impl NormalForm {
    pub(super) fn new(rules: &Rules) -> Self {
        let nonterminals = rules.is_nullable.len();
        let mut direct = vec![Alternatives::default(); nonterminals + rules.terminals.len()];
        for terminal in rules.terminals.symbols() {
            direct[nonterminals + terminal as usize]
                .terminals
                .push(terminal);
        }
        let mut is_nullable = rules.is_nullable.clone();
        is_nullable.resize(direct.len(), false);
        // For each nonterminal, those that it can become with nothing beside them.
        let mut units: Vec<Vec<usize>> = vec![Vec::new(); direct.len()];
        for rule in &rules.rules {
            let mut parts = rule.right.iter().rev().map(|part| match *part {
                Part::Terminal(terminal) => nonterminals + terminal as usize,
                Part::Nonterminal(nonterminal) => nonterminal,
            });
            let Some(mut rest) = parts.next() else {
                continue;
            };
            for first in parts {
                let alone = [(first, rest), (rest, first)].into_iter();
                let alone = alone.filter(|&(_, other)| is_nullable[other]);
                units.push(alone.map(|(part, _)| part).collect());
                is_nullable.push(is_nullable[first] && is_nullable[rest]);
                direct.push(Alternatives {
                    terminals: Vec::new(),
                    pairs: vec![[first, rest]],
                });
                rest = direct.len() - 1;
            }
            units[rule.left].push(rest);
        }
        let closed = |nonterminal: usize| {
            let mut reached = BTreeSet::from([nonterminal]);
            let mut unvisited = vec![nonterminal];
            while let Some(next) = unvisited.pop() {
                unvisited.extend(units[next].iter().filter(|&&it| reached.insert(it)));
            }
            let all = || reached.iter().map(|&it: &usize| &direct[it]);
            Alternatives {
                terminals: all().flat_map(|it| it.terminals.clone()).collect(),
                pairs: all().flat_map(|it| it.pairs.clone()).collect(),
            }
        };
        Self((0..direct.len()).map(closed).collect())
    }
}

/// For each nonterminal and length, the logarithm of the number of derivations.
pub(super) struct Counts<'a> {
    rules: &'a NormalForm,
    logs: Vec<Vec<f64>>,
    /// For each nonterminal, the lengths above 0 at which it has a word, ascending.
    lengths: Vec<Vec<usize>>,
}

impl<'a> Counts<'a> {
    pub(super) fn new(rules: &'a NormalForm, longest: usize) -> Result<Self> {
        let mut counts = Self {
            rules,
            logs: vec![vec![f64::NEG_INFINITY; longest + 1]; rules.0.len()],
            lengths: vec![Vec::new(); rules.0.len()],
        };
        let is_long = |&part: &usize| !rules.0[part].pairs.is_empty();
        let pairs = rules.0.iter().flat_map(|it| &it.pairs);
        let terms = |pair: &[usize; 2]| {
            if pair.iter().all(is_long) {
                longest / 2
            } else {
                1
            }
        };
        ensure_limit!(
            pairs.map(terms).sum::<usize>().saturating_mul(longest) <= MOST_TERMS,
            "counting this grammar's words up to length {longest} passes the limit of \
             {MOST_TERMS} steps"
        );
        let mut terms = Vec::new();
        for length in 1..=longest {
            for (nonterminal, alternatives) in rules.0.iter().enumerate() {
                terms.clear();
                if length == 1 {
                    terms.resize(alternatives.terminals.len(), 0.0);
                }
                terms.extend(counts.splits(nonterminal, length).map(|(.., log)| log));
                let most = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
                if most.is_finite() {
                    let sum: f64 = terms.iter().map(|log| (log - most).exp()).sum();
                    counts.logs[nonterminal][length] = most + sum.ln();
                    counts.lengths[nonterminal].push(length);
                }
            }
        }
        Ok(counts)
    }

    pub(super) fn lengths(&self, nonterminal: usize) -> &[usize] {
        &self.lengths[nonterminal]
    }

    /// Each way to derive `length` symbols from a pair: the pair, the length of its first part, and
    /// the logarithm of the count. Uneven splits come first, since they have most of the words.
    fn splits(&self, left: usize, length: usize) -> impl Iterator<Item = ([usize; 2], usize, f64)> {
        self.rules.0[left].pairs.iter().flat_map(move |&pair| {
            let below = |part: usize| {
                let all = &self.lengths[part];
                &all[..all.partition_point(|&shorter| shorter < length)]
            };
            let side = usize::from(self.lengths[pair[1]].len() < self.lengths[pair[0]].len());
            let known = below(pair[side]);
            (0..known.len()).filter_map(move |turn| {
                let part = known[[turn / 2, known.len() - 1 - turn / 2][turn % 2]];
                let first = [part, length - part][side];
                let log = self.logs[pair[0]][first] + self.logs[pair[1]][length - first];
                log.is_finite().then_some((pair, first, log))
            })
        })
    }

    /// Appends a word of `nonterminal` with one of its lengths. All derivations are equally likely.
    pub(super) fn draw(&self, nonterminal: usize, length: usize, word: &mut Word, rng: &mut Rng) {
        let mut pending = vec![(nonterminal, length)];
        while let Some((left, length)) = pending.pop() {
            if length <= 1 {
                word.extend(
                    self.rules.0[left]
                        .terminals
                        .choose(rng)
                        .filter(|_| length == 1),
                );
                continue;
            }
            let mut remaining: f64 = rng.random();
            // If rounding leaves some probability over, the last split is chosen.
            let mut chosen = None;
            for (pair, first, log) in self.splits(left, length) {
                chosen = Some([(pair[1], length - first), (pair[0], first)]);
                remaining -= (log - self.logs[left][length]).exp();
                if remaining < 0.0 {
                    break;
                }
            }
            pending.extend(chosen.expect("it has a word of this length"));
        }
    }
}
