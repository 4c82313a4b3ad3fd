//! A pushdown automaton in the textbook's notation, which pictures, DOT and JFLAP share.
//!
//! A move `a, X / YX` reads `a`, pops `X`, and pushes `X` and then `Y`. The stack starts with the
//! marker `Z`, and a word is accepted if it can end in a final state. Where acceptance depends on
//! the top of the stack, a move that reads nothing leads to one added final state.

use crate::machine::State;
use crate::pushdown::{BOTTOM, Pushdown, Rule, StackAction, Top};
use crate::word::Symbol;

/// The marker at the bottom of the stack, as in JFLAP.
pub(super) const MARKER: char = 'Z';
/// What a label has where a move reads, pops or pushes nothing.
pub(crate) const NOTHING: &str = "ε";
/// Stack symbols after `Y` are named by the letters from this one on.
const MORE_LETTERS: u32 = 'Ā' as u32;

/// A move of the textbook's automaton. An empty `pop` fits any top.
pub(crate) struct Move {
    pub(crate) from: State,
    pub(crate) to: State,
    /// The symbol that it reads, if it reads one.
    pub(crate) input: Option<Symbol>,
    pub(crate) pop: String,
    /// What it pushes, with the new top first.
    pub(crate) push: String,
}

pub(crate) struct Textbook {
    /// Each state's name, and whether it is final. The first is the start.
    pub(crate) states: Vec<(String, bool)>,
    pub(crate) moves: Vec<Move>,
}

/// The name of a stack symbol or of the bottom. It is one character, as JFLAP needs.
pub(super) fn letter(top: Top) -> String {
    let letter = match top {
        BOTTOM => MARKER,
        1..=25 => char::from(b'A' + top - 1),
        _ => char::from_u32(MORE_LETTERS + u32::from(top) - 26).expect("a Latin letter"),
    };
    letter.into()
}

impl Textbook {
    pub(crate) fn of(pushdown: &Pushdown) -> Self {
        let tops = BOTTOM..=pushdown.stack_symbol_count() as Top;
        let added = pushdown.state_count() as State;
        let (mut states, mut moves) = (Vec::new(), Vec::new());
        for from in 0..added {
            for input in pushdown.alphabet().symbols() {
                let rule = |top| pushdown.rule(from, top, input);
                let step = |Rule { to, action }, pop: String| {
                    let push = match action {
                        StackAction::Keep => pop.clone(),
                        StackAction::Pop => String::new(),
                        StackAction::Push(symbol) => letter(symbol) + &pop,
                    };
                    let input = Some(input);
                    Move {
                        from,
                        to,
                        input,
                        pop,
                        push,
                    }
                };
                if tops.clone().all(|top| rule(top) == rule(BOTTOM)) {
                    moves.extend(rule(BOTTOM).map(|rule| step(rule, String::new())));
                } else {
                    moves.extend(
                        tops.clone()
                            .filter_map(|top| Some(step(rule(top)?, letter(top)))),
                    );
                }
            }
            let accepting = tops.clone().filter(|&top| pushdown.is_accepting(from, top));
            let is_final = accepting.clone().count() == tops.len();
            states.push((format!("q{from}"), is_final));
            moves.extend(accepting.filter(|_| !is_final).map(|top| Move {
                from,
                to: added,
                input: None,
                pop: letter(top),
                push: letter(top),
            }));
        }
        let has_final = states.iter().any(|&(_, is_final)| is_final);
        if !has_final || moves.iter().any(|step| step.to == added) {
            states.push(("accept".to_owned(), true));
        }
        Self { states, moves }
    }
}
