//! The suffixes that tell each state of a minimal machine from every other, from a splitting tree.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::error::{Result, ensure_limit};
use crate::machine::{AccessWords, Kind, Machine, State};
use crate::monitor::Progress;
use crate::word::{Symbol, Word};

/// The most steps of the machine that are taken to tell its states apart.
const MOST_STEPS: usize = 2_000_000_000;
/// Looking up a pair of states takes as long as this many steps.
const STEPS_PER_PAIR: usize = 10;

/// For any two states, an identifier of each begins with one same word that tells them apart.
pub(super) struct Identifiers {
    /// Each suffix, and the one above it in the tree.
    suffixes: Vec<(Word, Option<usize>)>,
    /// The lowest suffix of each state.
    lowest: Vec<usize>,
}

struct Splitter<'a> {
    machine: &'a Machine,
    sees_traces: bool,
    steps: usize,
}

impl Identifiers {
    /// If a test `sees_traces`, it shows the output after every input, and not only the last.
    pub(super) fn new(machine: &Machine, sees_traces: bool, progress: &Progress) -> Result<Self> {
        let mut splitter = Splitter {
            machine,
            sees_traces,
            steps: 0,
        };
        // The empty suffix shows the output of the state, or of the step that led to it.
        let mut suffixes = vec![(Word::new(), None)];
        let mut lowest = vec![0; machine.state_count()];
        let blocks = splitter.split(&Vec::from_iter(machine.states()), &[]);
        let mut open = Vec::from_iter(blocks.into_iter().map(|block| (block, 0)));
        while let Some((block, node)) = open.pop() {
            if let [state] = block[..] {
                lowest[state as usize] = node;
                continue;
            }
            progress.check()?;
            // One test does the work of two if the last suffix can be made longer.
            let (last, above) = &suffixes[node];
            let longer = sees_traces.then(|| splitter.best_after(last, &block));
            let (suffix, above) = match longer.flatten() {
                Some(longer) => (longer, *above),
                None => {
                    let fresh = splitter.best_after(&[], &block);
                    (fresh.expect("the states are distinct"), Some(node))
                }
            };
            let parts = splitter.split(&block, &suffix);
            open.extend(parts.into_iter().map(|part| (part, suffixes.len())));
            suffixes.push((suffix, above));
            ensure_limit!(
                splitter.steps <= MOST_STEPS,
                "telling the machine's states apart passes the limit of {MOST_STEPS} steps"
            );
        }
        Ok(Self { suffixes, lowest })
    }

    /// There is always at least one.
    pub(super) fn of(&self, state: State) -> impl Iterator<Item = &Word> {
        let lowest = Some(self.lowest[state as usize]);
        let nodes = std::iter::successors(lowest, |&node| self.suffixes[node].1);
        nodes.map(|node| &self.suffixes[node].0)
    }
}

impl Splitter<'_> {
    /// What a test shows of `suffix` from `state`, and where it ends.
    fn run(&mut self, mut state: State, suffix: &[Symbol]) -> (Word, State) {
        self.steps += suffix.len();
        let machine = self.machine;
        if !self.sees_traces {
            let output = Word::from_iter(machine.output_after(state, suffix));
            return (output, machine.walk(state, suffix));
        }
        let mut trace = Word::new();
        for &input in suffix {
            trace.push(machine.step_output(state, input));
            state = machine.next(state, input);
        }
        (trace, state)
    }

    fn split(&mut self, block: &[State], suffix: &[Symbol]) -> Vec<Vec<State>> {
        let mut shown = Vec::from_iter(block.iter().map(|&at| (self.run(at, suffix).0, at)));
        shown.sort_unstable();
        let parts = shown.chunk_by(|a, b| a.0 == b.0);
        Vec::from_iter(parts.map(|part| part.iter().map(|&(_, state)| state).collect()))
    }

    /// A word that begins with `prefix` and splits `block`, unless `prefix` merges all its states.
    fn best_after(&mut self, prefix: &[Symbol], block: &[State]) -> Option<Word> {
        let ends = Vec::from_iter(block.iter().map(|&state| self.run(state, prefix).1));
        let other = *ends.iter().find(|&&end| end != ends[0])?;
        let single_inputs = self.machine.alphabet().symbols().map(|input| vec![input]);
        let candidates = [self.separator(ends[0], other)].into_iter();
        // States that a suffix merges cannot be told apart by making it longer.
        let rated = candidates.chain(single_inputs).filter_map(|suffix| {
            let runs = FxHashSet::from_iter(ends.iter().map(|&end| self.run(end, &suffix)));
            let parts = FxHashSet::from_iter(runs.iter().map(|(shown, _)| shown)).len();
            let unmerged = if self.sees_traces { runs.len() } else { 0 };
            (parts > 1).then_some((Reverse((unmerged, parts)), suffix.len(), suffix))
        });
        let (.., best) = rated.min()?;
        Some([prefix, &best].concat())
    }

    /// A shortest word whose last output differs between two distinct states.
    fn separator(&mut self, one: State, other: State) -> Word {
        let machine = self.machine;
        let inputs = || machine.alphabet().symbols();
        let telling = |(a, b)| {
            inputs().find(|&input| machine.step_output(a, input) != machine.step_output(b, input))
        };
        let steps = |(a, b)| {
            inputs().map(move |input| (input, (machine.next(a, input), machine.next(b, input))))
        };
        if machine.kind() != Kind::Mealy && machine.state_output(one) != machine.state_output(other)
        {
            return Word::new();
        }
        let (table, goal) = AccessWords::search((one, other), steps, |at| telling(at).is_some());
        self.steps += STEPS_PER_PAIR * table.reached().len();
        let goal = goal.expect("the machine is minimal");
        table.word(goal).into_iter().chain(telling(goal)).collect()
    }
}
