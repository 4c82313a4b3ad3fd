//! Our JSON format for pushdown automata.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::draft::Draft;
use crate::error::{Result, ensure, error};
use crate::format::json::Stamp;
use crate::machine::State;
use crate::pushdown::{Pushdown, Rule, StackAction, Top};
use crate::word::Alphabet;

const FORMAT: &str = "nerode-pushdown";
const VERSION: u32 = 1;

/// States are numbered from 0, which is the start. Stack symbols are numbered from 1, and the top
/// of an empty stack is 0.
#[derive(Serialize, Deserialize)]
struct JsonPushdown {
    alphabet: Alphabet,
    states: usize,
    stack_symbols: usize,
    rules: Vec<JsonRule>,
    accepting: Vec<JsonMode>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonRule {
    from: State,
    input: String,
    top: Top,
    to: State,
    stack: JsonAction,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum JsonAction {
    Keep,
    Pop,
    Push(Top),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonMode {
    state: State,
    top: Top,
}

pub(super) fn resembles(text: &str) -> bool {
    let stamp = format!("\"{FORMAT}\"");
    let is_stamp = |rest: &str| {
        rest.trim_start_matches([':', ' ', '\t', '\r', '\n'])
            .starts_with(&stamp)
    };
    text.trim_start().starts_with('{') && text.split("\"format\"").skip(1).any(is_stamp)
}

pub(crate) fn write(pushdown: &Pushdown) -> String {
    let rules = pushdown.rules().map(|(from, top, input, rule)| JsonRule {
        from,
        input: pushdown.alphabet().name(input).to_owned(),
        top,
        to: rule.to,
        stack: match rule.action {
            StackAction::Keep => JsonAction::Keep,
            StackAction::Pop => JsonAction::Pop,
            StackAction::Push(symbol) => JsonAction::Push(symbol),
        },
    });
    let accepting = pushdown
        .modes()
        .filter(|&(state, top)| pushdown.is_accepting(state, top));
    Stamp::new(FORMAT, VERSION).write(&JsonPushdown {
        alphabet: pushdown.alphabet().clone(),
        states: pushdown.state_count(),
        stack_symbols: pushdown.stack_symbol_count(),
        rules: rules.collect(),
        accepting: accepting
            .map(|(state, top)| JsonMode { state, top })
            .collect(),
    })
}

pub(super) fn parse(text: &str) -> Result<Pushdown> {
    let json: JsonPushdown = Stamp::new(FORMAT, VERSION).parse(text)?;
    let check = |state: State, top: Top| {
        ensure!((state as usize) < json.states, "there is no state {state}");
        ensure!(
            usize::from(top) <= json.stack_symbols,
            "there is no stack symbol {top}"
        );
        Ok((state, top))
    };
    let mut draft = Draft::default();
    draft.alphabet = json.alphabet.clone();
    for JsonRule {
        from,
        input,
        top,
        to,
        stack,
    } in &json.rules
    {
        let (from, top) = check(*from, *top)?;
        let unknown = || error!("{input:?} is not in the alphabet {}", json.alphabet);
        let input = json.alphabet.find(input).ok_or_else(unknown)?;
        let action = match *stack {
            JsonAction::Keep => StackAction::Keep,
            JsonAction::Pop => StackAction::Pop,
            JsonAction::Push(symbol) => StackAction::Push(symbol),
        };
        draft.add(from, top, input, Rule { to: *to, action })?;
    }
    let accepting = json
        .accepting
        .iter()
        .map(|mode| check(mode.state, mode.top));
    let accepting: FxHashSet<_> = accepting.collect::<Result<_>>()?;
    Pushdown::new(
        draft.alphabet,
        json.states,
        json.stack_symbols,
        |state, top, input| draft.rules.get(&(state, top, input)).copied(),
        |state, top| accepting.contains(&(state, top)),
    )
}
