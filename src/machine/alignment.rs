//! Which state of one machine stands for which of another, so that few changes explain all their
//! differences. This is a heuristic: it decides how differences are grouped, never which there are.

use rustc_hash::FxHashSet;

use super::State;
use super::minimise::Predecessors;
use super::product::Product;
use crate::error::Result;
use crate::monitor::Progress;
use crate::word::{Symbol, Word};

/// The discount on a difference for each step that it is further away.
const DISCOUNT: f32 = 0.8;
const ROUNDS: usize = 12;

/// A choice of pairs whose two states are counterparts.
pub(super) struct Alignment<'a> {
    product: &'a Product,
    is_aligned: Vec<bool>,
    /// For the other pairs, the next step towards a difference, by way of no aligned pair.
    leads: Vec<Option<Lead>>,
}

#[derive(Clone, Copy)]
enum Lead {
    /// The outputs differ here.
    Arrived,
    Via(Symbol),
}

impl<'a> Alignment<'a> {
    /// Aligns the states in two ways, and keeps the better: taking pairs in the order in which they
    /// are met, or the most alike first. The first way goes wrong where a changed transition is the
    /// shortest way to its target.
    pub(super) fn best(product: &'a Product, progress: &Progress) -> Result<Self> {
        let predecessors = Predecessors::new(&product.machine);
        let mut order = Vec::from_iter(product.numbers());
        let by_depth = Self::new(product, &order, &predecessors);
        let distances = distances(product, progress)?;
        // The two start states are always counterparts.
        order[1..].sort_by(|&a, &b| distances[a as usize].total_cmp(&distances[b as usize]));
        let by_likeness = Self::new(product, &order, &predecessors);
        let is_better = by_likeness.change_count() < by_depth.change_count();
        Ok(if is_better { by_likeness } else { by_depth })
    }

    fn new(product: &'a Product, order: &[State], predecessors: &Predecessors) -> Self {
        let is_aligned = counterparts(product, order);
        Self {
            product,
            leads: leads(product, &is_aligned, predecessors),
            is_aligned,
        }
    }

    pub(super) fn is_aligned(&self, pair: State) -> bool {
        self.is_aligned[pair as usize]
    }

    /// The aligned pairs, nearest to the start first.
    pub(super) fn pairs(&self) -> impl Iterator<Item = State> {
        self.product.numbers().filter(|&pair| self.is_aligned(pair))
    }

    /// The inputs that lead from an aligned pair to states that are no counterparts, and show it.
    pub(super) fn departures(&self, pair: State) -> impl Iterator<Item = Symbol> {
        let targets = (0..).zip(self.product.targets(pair));
        targets
            .filter(|&(_, target)| self.leads[target as usize].is_some())
            .map(|(input, _)| input)
    }

    /// A shortest word that takes this departure, and shows it before any aligned pair.
    pub(super) fn witness(&self, mut pair: State, mut input: Symbol) -> Word {
        let mut word = Word::new();
        loop {
            word.push(input);
            pair = self.product.machine.next(pair, input);
            match self.leads[pair as usize] {
                Some(Lead::Via(next)) => input = next,
                _ => break,
            }
        }
        word.extend(self.product.disagreements(pair).next().flatten());
        word
    }

    fn change_count(&self) -> usize {
        let at = |pair| self.product.disagreements(pair).count() + self.departures(pair).count();
        self.pairs().map(at).sum()
    }
}

/// For each pair, the discounted chance that random inputs meet different outputs.
fn distances(product: &Product, progress: &Progress) -> Result<Vec<f32>> {
    let machine = &product.machine;
    let width = machine.inputs.len().max(1) as f32;
    let slots = machine.emissions(0).len().max(1) as f32;
    let immediate = |pair| product.disagreements(pair).count() as f32 / slots;
    let immediate = Vec::from_iter(product.numbers().map(immediate));
    let mut distances = vec![0.0; product.pairs.len() + 1];
    for _ in 0..ROUNDS {
        progress.check()?;
        for pair in product.numbers().rev() {
            let later = product.targets(pair).map(|next| distances[next as usize]);
            distances[pair as usize] =
                immediate[pair as usize] + DISCOUNT * later.sum::<f32>() / width;
        }
    }
    Ok(distances)
}

/// Takes each pair in `order` of which neither state has a counterpart yet.
fn counterparts(product: &Product, order: &[State]) -> Vec<bool> {
    let mut is_aligned = vec![false; product.pairs.len() + 1];
    let mut taken = <[FxHashSet<State>; 2]>::default();
    let mut entries = vec![0; is_aligned.len()];
    for &pair in order {
        let [ours, theirs] = product.pairs[pair as usize];
        if !taken[0].contains(&ours) && !taken[1].contains(&theirs) {
            taken[0].insert(ours);
            taken[1].insert(theirs);
            is_aligned[pair as usize] = true;
            for target in product.targets(pair) {
                entries[target as usize] += 1;
            }
        }
    }
    // A change may make two states alike, so that one state stands for both. A state that is left
    // over shares a counterpart if it differs from it in fewer ways than there are ways into it.
    for &pair in order {
        let [ours, theirs] = product.pairs[pair as usize];
        let is_left_over = !taken[0].contains(&ours) || !taken[1].contains(&theirs);
        let strays = |&target: &State| target != pair && !is_aligned[target as usize];
        let changes =
            || product.disagreements(pair).count() + product.targets(pair).filter(strays).count();
        if is_left_over && changes() < entries[pair as usize] {
            taken[0].insert(ours);
            taken[1].insert(theirs);
            is_aligned[pair as usize] = true;
        }
    }
    is_aligned
}

/// Searches backwards from the pairs that disagree, through those that are not aligned.
fn leads(product: &Product, is_aligned: &[bool], predecessors: &Predecessors) -> Vec<Option<Lead>> {
    let inputs = &product.machine.inputs;
    let mut leads = vec![None; is_aligned.len()];
    let disagrees =
        |&pair: &State| !is_aligned[pair as usize] && product.disagreements(pair).next().is_some();
    let mut found = Vec::from_iter(product.numbers().filter(disagrees));
    for &pair in &found {
        leads[pair as usize] = Some(Lead::Arrived);
    }
    let mut explored = 0;
    while let Some(&pair) = found.get(explored) {
        for input in inputs.symbols() {
            for &source in predecessors.of(pair as usize * inputs.len() + input as usize) {
                if !is_aligned[source as usize] && leads[source as usize].is_none() {
                    leads[source as usize] = Some(Lead::Via(input));
                    found.push(source);
                }
            }
        }
        explored += 1;
    }
    leads
}
