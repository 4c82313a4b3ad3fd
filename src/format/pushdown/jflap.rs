//! JFLAP's pushdown automata, which accept by final state.

use html_escape::encode_double_quoted_attribute as escape;
use rustc_hash::FxHashMap;

use super::moves::{Move, Moves};
use super::textbook::Textbook;
use crate::error::{Result, error};
use crate::format::jflap::{at, child, document, id, state_element, structure, text_of};
use crate::pushdown::Pushdown;

pub(super) fn resembles(text: &str) -> bool {
    text.trim_start().starts_with('<') && text.contains("<type>pda</type>")
}

pub(crate) fn write(pushdown: &Pushdown) -> String {
    let Textbook { states, moves } = Textbook::of(pushdown);
    let mut body = String::new();
    for (state, (name, is_final)) in (0..).zip(&states) {
        let initial = if state == 0 { "<initial/>" } else { "" };
        let marks = initial.to_owned() + if *is_final { "<final/>" } else { "" };
        body += &state_element(state, states.len(), name, &marks);
    }
    for step in moves {
        let input = step
            .input
            .map_or("", |input| pushdown.alphabet().name(input));
        body += &format!(
            "\t\t<transition><from>{}</from><to>{}</to><read>{}</read><pop>{}</pop><push>{}</push>\
             </transition>\n",
            step.from,
            step.to,
            escape(input),
            step.pop,
            step.push
        );
    }
    structure("pda", &body)
}

pub(super) fn parse(text: &str) -> Result<Pushdown> {
    let document = document(text)?;
    let named = |name| {
        document
            .descendants()
            .filter(move |node| node.has_tag_name(name))
    };
    let (mut numbers, mut starts, mut is_final) = (FxHashMap::default(), Vec::new(), Vec::new());
    for (number, state) in (0..).zip(named("state")) {
        if numbers.insert(id(state), number).is_some() {
            return Err(at(state, error!("two states have the id {:?}", id(state))));
        }
        starts.extend(child(state, "initial").map(|_| number));
        is_final.push(child(state, "final").is_some());
    }
    let [start] = starts[..] else {
        return Err(error!(
            "a pushdown automaton needs exactly one initial state"
        ));
    };
    if !is_final.contains(&true) {
        let error = error!("no state is final, and acceptance by an empty stack is not read");
        return Err(
            error.with_help("add a move that reads nothing, pops Z, and enters a final state")
        );
    }
    let nodes = Vec::from_iter(named("transition"));
    let mut moves = Vec::new();
    for (place, &node) in nodes.iter().enumerate() {
        let end = |name| {
            let id = child(node, name).map_or("", id);
            let missing =
                || error!("a transition goes {name} the state {id:?}, which does not exist");
            numbers.get(id).copied().ok_or_else(|| at(node, missing()))
        };
        let [input, pop, push] = ["read", "pop", "push"].map(|name| text_of(node, name));
        moves.push(Move {
            place,
            from: end("from")?,
            to: end("to")?,
            input,
            pop,
            push,
        });
    }
    let automaton = Moves {
        start,
        is_final,
        moves,
    };
    automaton.into_pushdown(|place, error| at(nodes[place], error))
}
