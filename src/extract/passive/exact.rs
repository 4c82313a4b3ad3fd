//! The smallest machine that fits a sample, by a SAT solver.
//!
//! Each prefix is coloured with a state (Heule and Verwer, 2010), and states are numbered
//! breadth-first so that no machine is met twice (Ulyantsev, Zakirzyanov and Shalyto, 2015). Words
//! join the formula only when a candidate gets them wrong.

use cadical::Solver;
use rustc_hash::FxHashMap;

use crate::machine::{Kind, Machine, Row, Sample, State};
use crate::word::Symbol;

const WORDS_A_ROUND: usize = 20;
const MOST_CLAUSES: usize = 10_000_000;

pub(super) enum Search {
    Found(Box<Machine>),
    Impossible,
    OutOfBudget,
}

/// Variables of which exactly one is true.
#[derive(Clone, Copy)]
struct Choice {
    first: i32,
    count: usize,
}

impl Choice {
    fn is(self, value: usize) -> i32 {
        self.first + value as i32
    }
}

struct Formula<'a> {
    sample: &'a Sample,
    states: usize,
    solver: Solver,
    variables: i32,
    clauses: usize,
    next: Vec<Choice>,
    /// Shaped as a machine's outputs are.
    emit: Vec<Choice>,
    /// Each prefix's state, the empty one's first; and the prefix that each symbol leads to.
    colours: Vec<Choice>,
    children: FxHashMap<(usize, Symbol), usize>,
}

/// A machine of exactly `states` states. Each call of the solver may take `most_conflicts`.
pub(super) fn search(sample: &Sample, states: usize, most_conflicts: i32) -> Search {
    let (width, outputs) = (sample.inputs.len(), sample.outputs.len());
    if states * width * (states.pow(2) + outputs.pow(2) + width * states) > MOST_CLAUSES {
        return Search::OutOfBudget;
    }
    let mut formula = Formula::new(sample, states);
    while formula.clauses <= MOST_CLAUSES {
        formula
            .solver
            .set_limit("conflicts", most_conflicts)
            .expect("a limit that CaDiCaL knows");
        let machine = match formula.solver.solve() {
            Some(true) => formula.machine(),
            Some(false) => return Search::Impossible,
            None => break,
        };
        let mut wrong: Vec<&Row> = sample
            .rows
            .iter()
            .filter(|row| !row.is_met_by(&machine))
            .collect();
        if wrong.is_empty() {
            return Search::Found(Box::new(machine));
        }
        wrong.sort_by_key(|row| row.word.len());
        for row in wrong.into_iter().take(WORDS_A_ROUND) {
            formula.require(row);
        }
    }
    Search::OutOfBudget
}

impl<'a> Formula<'a> {
    fn new(sample: &'a Sample, states: usize) -> Self {
        let (next, emit, colours, children) = Default::default();
        let mut formula = Self {
            sample,
            states,
            solver: Solver::new(),
            variables: 0,
            clauses: 0,
            next,
            emit,
            colours,
            children,
        };
        let cells = states * sample.inputs.len();
        formula.next = (0..cells).map(|_| formula.choice(states)).collect();
        let emissions = if sample.kind == Kind::Mealy {
            cells
        } else {
            states
        };
        formula.emit = (0..emissions)
            .map(|_| formula.choice(sample.outputs.len()))
            .collect();
        formula.colours = vec![formula.choice(1)];
        formula.number_breadth_first();
        formula
    }

    fn clause(&mut self, literals: impl IntoIterator<Item = i32>) {
        self.clauses += 1;
        self.solver.add_clause(literals);
    }

    fn choice(&mut self, count: usize) -> Choice {
        let choice = Choice {
            first: self.variables + 1,
            count,
        };
        self.variables += count as i32;
        self.clause((0..count).map(|value| choice.is(value)));
        for one in 0..count {
            (0..one).for_each(|other| self.clause([-choice.is(one), -choice.is(other)]));
        }
        choice
    }

    /// Each state is first entered from an earlier one, by a later cell of the table than the last was.
    fn number_breadth_first(&mut self) {
        let mut last: Option<Choice> = None;
        for state in 1..self.states {
            let entry = self.choice(state * self.sample.inputs.len());
            for cell in 0..entry.count {
                self.clause([-entry.is(cell), self.next[cell].is(state)]);
                self.clause(
                    (0..=cell)
                        .map(|earlier| entry.is(earlier))
                        .chain([-self.next[cell].is(state)]),
                );
                if let Some(last) = last {
                    self.clause(
                        (0..cell.min(last.count))
                            .map(|earlier| last.is(earlier))
                            .chain([-entry.is(cell)]),
                    );
                }
            }
            last = Some(entry);
        }
    }

    fn require(&mut self, row: &Row) {
        let (width, is_mealy, mut prefix) =
            (self.sample.inputs.len(), self.sample.kind == Kind::Mealy, 0);
        let mut outputs = row.outputs();
        for &input in &row.word {
            let (from, fresh, output) = (self.colours[prefix], self.colours.len(), outputs.next());
            if self.clauses > MOST_CLAUSES {
                return;
            }
            prefix = *self.children.entry((prefix, input)).or_insert(fresh);
            if prefix != fresh {
                continue;
            }
            let to = self.choice(self.states);
            self.colours.push(to);
            for source in 0..from.count {
                let cell = source * width + input as usize;
                for target in 0..self.states {
                    self.clause([-from.is(source), -self.next[cell].is(target), to.is(target)]);
                    self.clause([-from.is(source), -to.is(target), self.next[cell].is(target)]);
                }
                if let Some(output) = output.filter(|_| is_mealy) {
                    self.clause([-from.is(source), self.emit[cell].is(output as usize)]);
                }
            }
        }
        let end = self.colours[prefix];
        for state in (0..end.count).filter(|_| !is_mealy) {
            self.clause([-end.is(state), self.emit[state].is(row.label as usize)]);
        }
    }

    fn machine(&self) -> Machine {
        let chosen = |choice: &Choice| {
            (0..choice.count)
                .position(|value| self.solver.value(choice.is(value)) == Some(true))
                .unwrap_or(0) as State
        };
        let [next, emit] =
            [&self.next, &self.emit].map(|choices| choices.iter().map(chosen).collect());
        Machine::from_table(
            self.sample.kind,
            self.sample.inputs.clone(),
            self.sample.outputs.clone(),
            next,
            emit,
        )
    }
}
