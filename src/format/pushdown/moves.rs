//! From the moves of a textbook's pushdown automaton, as a file gives them, to our rules.
//!
//! Each move must read a symbol, but for the two usual ones that handle the bottom of the stack: one
//! that pushes a marker before the word, and any into a state that has no move of its own.

use rustc_hash::FxHashSet;

use super::draft::Draft;
use super::textbook::MARKER;
use crate::error::{Error, Result, ensure, error};
use crate::machine::State;
use crate::pushdown::{BOTTOM, Pushdown, Rule, StackAction, Top};

/// One of a file's transitions. Each character of `pop` and `push` is a stack symbol.
pub(super) struct Move<'a> {
    /// Where the file has it, for messages.
    pub(super) place: usize,
    pub(super) from: State,
    pub(super) to: State,
    /// Empty if it reads no symbol.
    pub(super) input: &'a str,
    pub(super) pop: &'a str,
    pub(super) push: &'a str,
}

/// A file's automaton, which accepts by final state.
pub(super) struct Moves<'a> {
    pub(super) start: State,
    pub(super) is_final: Vec<bool>,
    pub(super) moves: Vec<Move<'a>>,
}

impl Moves<'_> {
    /// Takes out a start state whose only move reads nothing, and leaves a marker on top of the
    /// stack. Returns the marker that then stands for the bottom.
    fn skip_opening(&mut self) -> Option<char> {
        let start = self.start;
        let touches = |step: &&Move| step.from == start || step.to == start;
        let [opening] = Vec::from_iter(self.moves.iter().filter(touches))[..] else {
            return None;
        };
        let is_opening = opening.to != start
            && opening.input.is_empty()
            && opening
                .pop
                .chars()
                .eq([MARKER].into_iter().take(opening.pop.len()));
        let kept = opening.pop.is_empty().then_some(MARKER);
        let marker = opening
            .push
            .chars()
            .next()
            .or(kept)
            .filter(|_| is_opening)?;
        self.start = opening.to;
        self.moves.retain(|step| step.from != start);
        Some(marker)
    }

    /// Turns the moves into rules. `locate` adds the place of a move to an error about it.
    pub(super) fn into_pushdown(
        mut self,
        locate: impl Fn(usize, Error) -> Error,
    ) -> Result<Pushdown> {
        let first = self.start;
        let marker = self.skip_opening().unwrap_or(MARKER).to_string();
        let Self {
            mut start,
            is_final,
            moves,
        } = self;

        let mut draft = Draft::default();
        let letters = moves
            .iter()
            .flat_map(|step| step.pop.chars().chain(step.push.chars()));
        let mut letters = Vec::from_iter(FxHashSet::from_iter(letters.map(String::from)));
        letters.sort_unstable();
        for letter in letters.iter().filter(|&letter| *letter != marker) {
            draft.stack_symbol(letter)?;
        }
        let sources = FxHashSet::from_iter(moves.iter().map(|step| step.from));
        for step in &moves {
            let ends_run = !sources.contains(&step.to);
            let is_final = is_final[step.to as usize];
            add(step, &marker, ends_run, is_final, &mut draft)
                .map_err(|error| locate(step.place, error))?;
        }
        for (state, _) in (0..).zip(&is_final).filter(|(_, is_final)| **is_final) {
            draft.accepting.extend(draft.tops().map(|top| (state, top)));
        }
        // A final state before the opening move accepts the empty word, and no other.
        if is_final[first as usize] && !draft.accepting.contains(&(start, BOTTOM)) {
            for input in draft.alphabet.symbols() {
                if let Some(&rule) = draft.rules.get(&(start, BOTTOM, input)) {
                    draft.add(first, BOTTOM, input, rule)?;
                }
            }
            start = first;
        }
        draft.finish(start)
    }
}

/// Adds the rules that `step` stands for. If it `ends_run`, its target has no move.
fn add(step: &Move, marker: &str, ends_run: bool, is_final: bool, draft: &mut Draft) -> Result<()> {
    let &Move {
        from,
        to,
        input,
        pop,
        push,
        ..
    } = step;
    ensure!(
        pop.chars().count() <= 1,
        "a move pops {pop:?}, and may pop only one symbol"
    );
    let tops: Vec<Top> = match pop {
        "" => draft.tops().collect(),
        _ if pop == marker => vec![BOTTOM],
        _ => vec![draft.stack_symbol(pop)?],
    };
    if input.is_empty() {
        if !ends_run {
            let error = error!("a move reads no symbol, so this is no real-time automaton");
            return Err(error.with_help(
                "such a move may only push a marker at the start, or enter a state that has no move",
            ));
        }
        let modes = tops.iter().map(|&top| (from, top));
        draft.accepting.extend(modes.filter(|_| is_final));
        return Ok(());
    }
    let action = match push.strip_suffix(pop) {
        // No later move sees what this one does to the stack.
        _ if ends_run => StackAction::Keep,
        Some("") => StackAction::Keep,
        Some(symbol) if symbol == marker => {
            return Err(error!(
                "a move pushes {marker}, which marks the bottom of the stack"
            ));
        }
        Some(symbol) if symbol.chars().count() == 1 => {
            StackAction::Push(draft.stack_symbol(symbol)?)
        }
        None if push.is_empty() && pop == marker => {
            return Err(error!(
                "a move takes off {marker}, which marks the bottom of the stack"
            ));
        }
        None if push.is_empty() => StackAction::Pop,
        _ => {
            let error = error!("a move replaces {pop:?} on the stack by {push:?}");
            return Err(error.with_help("a move may push one symbol, pop one, or keep the stack"));
        }
    };
    let input = draft.alphabet.intern(input)?;
    tops.into_iter()
        .try_for_each(|top| draft.add(from, top, input, Rule { to, action }))
}
