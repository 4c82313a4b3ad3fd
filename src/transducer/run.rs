//! A transducer, and how it answers an input.

use super::frame::{Cell, Frame};
use super::rule::{Action, Rule, Step, Write};
use crate::machine::State;
use crate::word::{Alphabet, Symbol, Word};

/// A finite machine that turns a string into another.
///
/// Its head moves over the input, in one direction or in both. In each state the first rule that
/// applies says what to write, where to move and which state comes next.
///
/// ```
/// let pairs = nerode::Pairs::new(["stop", "on", "posts", "not"].map(|word| {
///     (word, String::from_iter(word.chars().rev()))
/// }))?;
/// let learned = nerode::job::learn(pairs, &Default::default(), &())?.learned;
/// let nerode::AnyMachine::Transducer(reverse) = learned else { panic!("pairs give one") };
/// assert_eq!(reverse.answer("spoons")?, "snoops");
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Transducer {
    /// The symbols of the inputs, and then those that only answers have.
    pub(crate) symbols: Alphabet,
    pub(super) inputs: Alphabet,
    pub(crate) frame: Frame,
    /// The rules of each state. State 0 is the start.
    pub(crate) states: Vec<Vec<Rule>>,
    /// The arithmetic from which the rules were made, if they were.
    pub(crate) formula: Option<String>,
    /// For each state and cell, the places of the rules that read it.
    index: Vec<Vec<u32>>,
}

/// Why a transducer gives no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Stuck {
    /// The input does not have the operands that it reads.
    Operands,
    /// No rule applies in this state to this cell.
    Hole(State, Cell),
    /// The head leaves the input, or never halts.
    Astray,
}

/// One step of a run.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub(crate) state: State,
    /// The head's place among the cells.
    pub(crate) place: usize,
    pub(crate) cell: Cell,
    /// The place of the rule among those of its state.
    pub(crate) rule: usize,
}

impl Transducer {
    pub(crate) fn new(symbols: Alphabet, frame: Frame, states: Vec<Vec<Rule>>) -> Self {
        let mut index = vec![Vec::new(); states.len() * frame.width()];
        for (rules, row) in states.iter().zip(index.chunks_mut(frame.width())) {
            for (place, rule) in (0..).zip(rules) {
                (rule.reads.iter()).for_each(|&cell| row[cell as usize].push(place));
            }
        }
        Self {
            inputs: Alphabet::new(&symbols.names()[..frame.inputs as usize])
                .expect("distinct symbols"),
            symbols,
            frame,
            states,
            formula: None,
            index,
        }
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The number of rules in all states.
    pub fn rule_count(&self) -> usize {
        self.rules().count()
    }

    /// The arithmetic from which the rules were made. `None` if they were learned one by one.
    pub fn formula(&self) -> Option<&str> {
        self.formula.as_deref()
    }

    /// Whether the head never turns back.
    pub fn is_one_pass(&self) -> bool {
        self.rules().all(|rule| rule.action.step != Step::Back)
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.states.iter().flatten()
    }

    /// The places of the rules of `state` that read `cell`, in order.
    pub(crate) fn rules_for(&self, state: State, cell: Cell) -> &[u32] {
        &self.index[state as usize * self.frame.width() + cell as usize]
    }

    /// The action of `state` on `cell`, in a machine whose rules have no conditions.
    pub(crate) fn plain_action(&self, state: State, cell: Cell) -> Option<&Action> {
        let &rule = self.rules_for(state, cell).first()?;
        Some(&self.states[state as usize][rule as usize].action)
    }

    pub(crate) fn erases(&self) -> bool {
        self.rules()
            .any(|rule| rule.action.writes.contains(&Write::Erase))
    }

    pub(crate) fn run(&self, input: &[Symbol]) -> Result<Word, Stuck> {
        self.watch(input, |_| {})
    }

    /// Answers `input`, and tells `visit` of each step.
    pub(crate) fn watch(
        &self,
        input: &[Symbol],
        mut visit: impl FnMut(Visit),
    ) -> Result<Word, Stuck> {
        let cells = self.frame.cells(input).ok_or(Stuck::Operands)?;
        let mut written = Word::with_capacity(cells.len());
        let (mut state, mut place) = (0, 1);
        // With more steps it would be in the same state at the same place twice.
        for _ in 0..self.states.len() * cells.len() {
            let cell = *cells.get(place).ok_or(Stuck::Astray)?;
            let rules = &self.states[state as usize];
            let applies = |&at: &usize| rules[at].context.iter().all(|it| it.holds(&cells, place));
            let mut places = self.rules_for(state, cell).iter().map(|&at| at as usize);
            let rule = places.find(applies).ok_or(Stuck::Hole(state, cell))?;
            visit(Visit {
                state,
                place,
                cell,
                rule,
            });
            let action = &rules[rule].action;
            for &write in &action.writes {
                match write {
                    Write::Symbol(symbol) => written.push(symbol),
                    Write::Copy(_) => written.extend(write.symbol(self.frame.symbols(cell))),
                    Write::Erase => drop(written.pop()),
                }
            }
            state = action.next;
            place = match action.step {
                Step::Forward => place + 1,
                Step::Back => place.wrapping_sub(1),
                Step::Halt => {
                    self.frame.finish(&mut written);
                    return Ok(written);
                }
            };
        }
        Err(Stuck::Astray)
    }
}
