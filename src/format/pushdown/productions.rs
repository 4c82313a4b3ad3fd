//! The context-free grammar of a pushdown automaton, by the triple construction.
//!
//! A variable is a *span*: the words that lead on from a state with some top of the stack, either
//! until that top is popped, or to acceptance without popping it. Only the spans and productions
//! that take part in some accepted word are made. The automaton is deterministic, so the grammar is
//! unambiguous.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::{Result, ensure, ensure_limit};
use crate::machine::{BreadthFirst, State};
use crate::pushdown::{BOTTOM, Pushdown, Rule, StackAction, Top};
use crate::word::Symbol;

/// A bound on the steps that find which spans have a word, and so on time.
const MOST_STEPS: usize = 50_000_000;
const MOST_PRODUCTIONS: usize = 1_000_000;

/// How a span ends: in the state that the pop leads to, or with `None` in acceptance.
type End = Option<State>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub(super) state: State,
    pub(super) top: Top,
    end: End,
}

pub(super) struct Production {
    /// The symbol with which it begins. Only the production of the empty word has none.
    pub(super) input: Option<Symbol>,
    /// The variables after that symbol, by their numbers.
    pub(super) variables: Vec<State>,
}

/// The ends of the spans that have a word, for each state and top.
struct Ends(BTreeMap<(State, Top), BTreeSet<End>>);

impl Ends {
    fn find(pushdown: &Pushdown) -> Result<Self> {
        let accepts = |(state, top)| pushdown.is_accepting(state, top).then_some(None);
        let first = |mode| (mode, accepts(mode).into_iter().collect());
        let mut ends = Self(pushdown.modes().map(first).collect());
        let (mut steps, mut has_grown) = (0, true);
        while std::mem::take(&mut has_grown) {
            for (state, top, _, rule) in pushdown.rules() {
                let found = Vec::from_iter(ends.ways(top, rule).into_iter().map(|(end, _)| end));
                steps += 1 + found.len();
                ensure_limit!(
                    steps <= MOST_STEPS,
                    "the automaton is too large to analyse: the limit is {MOST_STEPS} steps"
                );
                let known = ends.0.entry((state, top)).or_default();
                found
                    .into_iter()
                    .for_each(|end| has_grown |= known.insert(end));
            }
        }
        Ok(ends)
    }

    fn spans(&self, state: State, top: Top) -> impl Iterator<Item = Span> {
        self.0[&(state, top)]
            .iter()
            .map(move |&end| Span { state, top, end })
    }

    /// Each way in which a span under `top` goes on after `rule`: its end, and the spans in between.
    fn ways(&self, top: Top, Rule { to, action }: Rule) -> Vec<(End, [Option<Span>; 2])> {
        let last = |span: Span| (span.end, [Some(span), None]);
        match action {
            StackAction::Pop => vec![(Some(to), [None, None])],
            StackAction::Keep => self.spans(to, top).map(last).collect(),
            StackAction::Push(symbol) => {
                let after = |inner: Span| match inner.end {
                    None => vec![last(inner)],
                    Some(back) => {
                        let rest = self.spans(back, top);
                        rest.map(|rest| (rest.end, [Some(inner), Some(rest)]))
                            .collect()
                    }
                };
                self.spans(to, symbol).flat_map(after).collect()
            }
        }
    }
}

/// Each variable with its productions. The first is the start, and each other is numbered by its
/// place. Fails if the automaton accepts no word.
pub(super) fn productions(pushdown: &Pushdown) -> Result<Vec<(Span, Vec<Production>)>> {
    let ends = Ends::find(pushdown)?;
    ensure!(
        ends.0[&(0, BOTTOM)].contains(&None),
        "the automaton accepts no word"
    );
    let mut search = BreadthFirst::new(Span {
        state: 0,
        top: BOTTOM,
        end: None,
    });
    let (mut all, mut count, mut steps) = (Vec::new(), 0, 0);
    while let Some(span @ Span { state, top, end }) = search.pop() {
        let mut alternatives = Vec::new();
        if end.is_none() && pushdown.is_accepting(state, top) {
            alternatives.push(Production {
                input: None,
                variables: Vec::new(),
            });
        }
        for input in pushdown.alphabet().symbols() {
            let ways = pushdown
                .rule(state, top, input)
                .map(|rule| ends.ways(top, rule));
            let ways = ways.unwrap_or_default();
            steps += 1 + ways.len();
            for (_, spans) in ways.into_iter().filter(|way| way.0 == end) {
                let variables = spans.into_iter().flatten().map(|span| search.number(span));
                alternatives.push(Production {
                    input: Some(input),
                    variables: variables.collect(),
                });
            }
        }
        count += alternatives.len();
        ensure_limit!(
            count <= MOST_PRODUCTIONS && steps <= MOST_STEPS,
            "the automaton's grammar passes the limit of {MOST_PRODUCTIONS} rules or of {MOST_STEPS} steps"
        );
        all.push((span, alternatives));
    }
    Ok(all)
}
