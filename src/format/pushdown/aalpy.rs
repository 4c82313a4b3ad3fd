//! AALpy's visibly pushdown automata in DOT, whose labels are `a / push(A)`, `b / pop(A)` or `c`.
//!
//! In such an automaton each symbol always pushes, always pops or never does either. Only a pop sees
//! the top of the stack, and a word is accepted if it ends in an accepting state with an empty stack.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use super::draft::Draft;
use super::productions::{Span, productions};
use super::textbook::letter;
use crate::error::{Result, ensure};
use crate::format::dot::read::LabelledGraph;
use crate::format::dot::{escape, unescape};
use crate::machine::{BreadthFirst, State};
use crate::pushdown::{BOTTOM, Pushdown, Rule, StackAction, Top};
use crate::word::Symbol;

const PUSH: &str = " / push(";
const POP: &str = " / pop(";

/// The kind in the comment of one of our files that has these labels.
pub(super) const KIND: &str = "visibly-pushdown";

/// Whether each state accepts, and each edge's source, target and label. State 0 is the start.
pub(super) type Graph = (Vec<bool>, Vec<(State, State, String)>);

/// A Mealy machine's outputs may look like pushes, but then no state accepts.
pub(super) fn resembles(text: &str) -> bool {
    text.contains(PUSH) && text.contains("doublecircle")
}

pub(super) fn parse(graph: &LabelledGraph) -> Result<Pushdown> {
    let mut draft = Draft::default();
    let mut moves = Vec::new();
    for (from, to, label) in &graph.edges {
        let call = |sign| label.trim_end().strip_suffix(')')?.split_once(sign);
        let mut stack_symbol = |name| draft.stack_symbol(&unescape(name));
        let (input, top, action) = match (call(PUSH), call(POP)) {
            (Some((input, name)), _) => (input, None, StackAction::Push(stack_symbol(name)?)),
            (_, Some((input, name))) => (input, Some(stack_symbol(name)?), StackAction::Pop),
            _ => (&label[..], None, StackAction::Keep),
        };
        ensure!(
            !input.trim().is_empty(),
            "the edge from {:?} to {:?} reads no symbol",
            graph.nodes[*from],
            graph.nodes[*to]
        );
        let input = draft.alphabet.intern(&unescape(input))?;
        moves.push((
            *from as State,
            top,
            input,
            Rule {
                to: *to as State,
                action,
            },
        ));
    }
    for (from, only, input, rule) in moves {
        for top in draft
            .tops()
            .filter(|&top| only.is_none_or(|only| only == top))
        {
            draft.add(from, top, input, rule)?;
        }
    }
    draft
        .accepting
        .extend(graph.accepting.iter().map(|&node| (node as State, BOTTOM)));
    draft.finish(graph.start as State)
}

/// The inputs that some accepted word has, for each state and top. `None` unless their rules are
/// known to make a visibly pushdown automaton.
fn visible_rules(pushdown: &Pushdown) -> Option<BTreeMap<(State, Top), BTreeSet<Symbol>>> {
    let mut inputs = BTreeMap::<_, BTreeSet<_>>::new();
    let mut kinds = BTreeMap::new();
    for (Span { state, top, .. }, alternatives) in productions(pushdown).ok()? {
        for production in alternatives {
            match production.input {
                None if top == BOTTOM => {}
                None => return None,
                Some(input) => {
                    let kind = discriminant(&pushdown.rule(state, top, input)?.action);
                    if *kinds.entry(input).or_insert(kind) != kind {
                        return None;
                    }
                    inputs.entry((state, top)).or_default().insert(input);
                }
            }
        }
    }
    Some(inputs)
}

/// The automaton with AALpy's labels, if it is visibly pushdown.
///
/// Our rules may all see the top of the stack, so each state that is written is one of ours with a
/// top. A push stores the old top, and a pop takes it back.
pub(super) fn graph(pushdown: &Pushdown) -> Option<Graph> {
    let inputs = visible_rules(pushdown)?;
    let rules = |(state, top)| {
        let symbols = inputs.get(&(state, top)).into_iter().flatten();
        symbols.filter_map(move |&input| Some((input, pushdown.rule(state, top, input)?)))
    };
    // For each stack symbol, the tops onto which it is pushed.
    let mut below = BTreeMap::<_, BTreeSet<_>>::new();
    for &mode in inputs.keys() {
        for (_, rule) in rules(mode) {
            if let StackAction::Push(symbol) = rule.action {
                below.entry(symbol).or_default().insert(mode.1);
            }
        }
    }

    let (mut accepting, mut edges) = (Vec::new(), Vec::new());
    let mut search = BreadthFirst::new((0, BOTTOM));
    while let Some(mode @ (state, top)) = search.pop() {
        let source = search.number(mode);
        accepting.push(top == BOTTOM && pushdown.is_accepting(state, top));
        for (input, Rule { to, action }) in rules(mode) {
            let name = pushdown.alphabet().name(input);
            // AALpy reads no entity, so one is written only where the label would be misread.
            let is_doubtful = name.contains(" /") || name.contains("->");
            let name = escape(name, if is_doubtful { "/>" } else { "" });
            let mut edge = |top, label| edges.push((source, search.number((to, top)), label));
            match action {
                StackAction::Keep => edge(top, name),
                StackAction::Push(symbol) => edge(symbol, format!("{name}{PUSH}{})", letter(top))),
                StackAction::Pop => {
                    for &old in below.get(&top).into_iter().flatten() {
                        edge(old, format!("{name}{POP}{})", letter(old)));
                    }
                }
            }
        }
    }
    Some((accepting, edges))
}
