//! A pushdown automaton's table, and its runs.

use rustc_hash::FxHashMap;

use crate::error::{Result, ensure, ensure_limit};
use crate::machine::{Kind, MOST_TRANSITIONS, Machine, State};
use crate::sample::{Row, Sample};
use crate::word::{Alphabet, Symbol};

/// How many configurations stand for an automaton where a DFA is wanted.
const SHALLOW: usize = 1000;

/// What lies on top of the stack: a stack symbol, counted from 1, or [`BOTTOM`].
pub(crate) type Top = u8;
/// The top of an empty stack. It is never pushed or popped.
pub(crate) const BOTTOM: Top = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum StackAction {
    Keep,
    Pop,
    Push(Top),
}

/// What is done in one state, with one top, on one symbol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Rule {
    pub(crate) to: State,
    pub(crate) action: StackAction,
}

/// A finite automaton with a stack.
///
/// At each step it reads one symbol. Its state, that symbol and the top of the stack choose a
/// *rule*, which gives the next state, and pushes one symbol, pops one or keeps the stack. With no
/// rule, the word is rejected. At the end of a word, the state and the top say whether it is
/// accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pushdown {
    alphabet: Alphabet,
    /// The stack symbols, and the bottom.
    tops: usize,
    /// By state, then top, then symbol. State 0 is the start.
    rules: Vec<Option<Rule>>,
    /// By state, then top.
    accepting: Vec<bool>,
}

/// Where a run is: its state and its stack, whose top is last.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Configuration {
    pub(crate) state: State,
    pub(crate) stack: Vec<Top>,
}

impl Configuration {
    pub(crate) fn top(&self) -> Top {
        self.stack.last().copied().unwrap_or(BOTTOM)
    }

    pub(crate) fn follow(&mut self, rule: Rule) {
        self.state = rule.to;
        match rule.action {
            StackAction::Keep => {}
            StackAction::Pop => drop(self.stack.pop()),
            StackAction::Push(symbol) => self.stack.push(symbol),
        }
    }
}

impl Pushdown {
    /// An automaton that starts in state 0. Fails if a rule leads to no state, pushes no stack
    /// symbol or pops the bottom.
    pub(crate) fn new(
        alphabet: Alphabet,
        states: usize,
        stack_symbols: usize,
        rule: impl Fn(State, Top, Symbol) -> Option<Rule>,
        is_accepting: impl Fn(State, Top) -> bool,
    ) -> Result<Self> {
        ensure!(states > 0, "the automaton has no state");
        let tops = stack_symbols.saturating_add(1);
        let size = states
            .saturating_mul(tops)
            .saturating_mul(alphabet.len().max(1));
        ensure_limit!(
            stack_symbols <= usize::from(Top::MAX) && size <= MOST_TRANSITIONS,
            "a pushdown automaton has at most {} stack symbols and {MOST_TRANSITIONS} rules",
            Top::MAX
        );
        let (mut rules, mut accepting) = (Vec::with_capacity(size), Vec::new());
        for state in 0..states as State {
            for top in 0..=stack_symbols as Top {
                accepting.push(is_accepting(state, top));
                for found in alphabet.symbols().map(|symbol| rule(state, top, symbol)) {
                    if let Some(Rule { to, action }) = found {
                        ensure!((to as usize) < states, "a rule leads to no state");
                        match action {
                            StackAction::Keep => {}
                            StackAction::Pop => {
                                ensure!(top != BOTTOM, "a rule pops the empty stack");
                            }
                            StackAction::Push(symbol) => {
                                let is_known = (1..tops).contains(&symbol.into());
                                ensure!(is_known, "a rule pushes no stack symbol");
                            }
                        }
                    }
                    rules.push(found);
                }
            }
        }
        Ok(Self {
            alphabet,
            tops,
            rules,
            accepting,
        })
    }

    /// The symbols that it reads.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.accepting.len() / self.tops
    }

    /// The number of different symbols that the stack can hold.
    pub fn stack_symbol_count(&self) -> usize {
        self.tops - 1
    }

    /// Whether it accepts `word`. A symbol outside the alphabet has no rule.
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        let end = self.run(word, |_| {});
        end.is_some_and(|end| self.is_accepting(end.state, end.top()))
    }

    /// Whether it accepts each word of `sample`. Symbols are matched by name.
    pub(crate) fn answers(&self, sample: &Sample) -> Result<Vec<bool>> {
        ensure!(
            sample.kind == Kind::Dfa,
            "a pushdown automaton is tested on accepted and rejected words"
        );
        let symbol_of = |name: &String| self.alphabet.symbol(name).unwrap_or(Symbol::MAX);
        let symbols = Vec::from_iter(sample.inputs.names().iter().map(symbol_of));
        let renamed = |row: &Row| Vec::from_iter(row.word.iter().map(|&it| symbols[it as usize]));
        Ok(sample
            .rows
            .iter()
            .map(|row| self.accepts(&renamed(row)))
            .collect())
    }

    /// Whether it would accept `word` if its stack kept only its top `depth` symbols.
    pub(crate) fn accepts_remembering(&self, word: &[Symbol], depth: usize) -> bool {
        let end = word
            .iter()
            .try_fold(Configuration::default(), |mut now, &symbol| {
                now.follow(self.rule(now.state, now.top(), symbol)?);
                now.stack.drain(..now.stack.len().saturating_sub(depth));
                Some(now)
            });
        end.is_some_and(|end| self.is_accepting(end.state, end.top()))
    }

    /// The minimal DFA of the accepted words whose runs keep to the first `SHALLOW` configurations,
    /// breadth first.
    pub(crate) fn shallow_dfa(&self) -> Machine {
        let (mut found, mut next) = (vec![Configuration::default()], Vec::new());
        let mut numbers = FxHashMap::from_iter([(found[0].clone(), 0)]);
        let mut accepting = Vec::new();
        while let Some(now) = found.get(accepting.len()).cloned() {
            accepting.push(self.is_accepting(now.state, now.top()).into());
            for symbol in self.alphabet.symbols() {
                next.push(self.rule(now.state, now.top(), symbol).and_then(|rule| {
                    let mut target = now.clone();
                    target.follow(rule);
                    if found.len() < SHALLOW && !numbers.contains_key(&target) {
                        numbers.insert(target.clone(), found.len() as State);
                        found.push(target.clone());
                    }
                    numbers.get(&target).copied()
                }));
            }
        }
        next.resize(next.len() + self.alphabet.len(), None);
        accepting.push(0);
        let next = next
            .iter()
            .map(|to| to.unwrap_or(found.len() as State))
            .collect();
        let alphabet = self.alphabet.clone();
        Machine::from_table(Kind::Dfa, alphabet, Alphabet::binary(), next, accepting).minimised()
    }

    /// The most symbols that the stack holds while it reads `word`, as far as it has rules.
    pub fn depth(&self, word: &[Symbol]) -> usize {
        let mut depth = 0;
        self.run(word, |now| depth = now.stack.len().max(depth));
        depth
    }

    /// Where `word` leads, unless a rule is missing. `watch` sees the configuration after each step.
    pub(crate) fn run(
        &self,
        word: &[Symbol],
        mut watch: impl FnMut(&Configuration),
    ) -> Option<Configuration> {
        let mut now = Configuration::default();
        for &symbol in word {
            now.follow(self.rule(now.state, now.top(), symbol)?);
            watch(&now);
        }
        Some(now)
    }

    pub(crate) fn rule(&self, state: State, top: Top, symbol: Symbol) -> Option<Rule> {
        let width = self.alphabet.len();
        let row = &self.rules[self.row(state, top) * width..][..width];
        *row.get(symbol as usize)?
    }

    pub(crate) fn is_accepting(&self, state: State, top: Top) -> bool {
        self.accepting[self.row(state, top)]
    }

    /// Every state with every top.
    pub(crate) fn modes(&self) -> impl Iterator<Item = (State, Top)> + use<> {
        let last = self.stack_symbol_count() as Top;
        (0..self.state_count() as State)
            .flat_map(move |state| (0..=last).map(move |top| (state, top)))
    }

    /// Every rule, after the state, the top and the symbol that choose it.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (State, Top, Symbol, Rule)> {
        self.modes().flat_map(move |(state, top)| {
            let symbols = self.alphabet.symbols();
            symbols.filter_map(move |symbol| {
                Some((state, top, symbol, self.rule(state, top, symbol)?))
            })
        })
    }

    fn row(&self, state: State, top: Top) -> usize {
        state as usize * self.tops + usize::from(top)
    }
}
