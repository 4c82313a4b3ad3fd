//! Holes: the rules that an input like those of the pairs can need, and that no pair supports.

use std::collections::BTreeMap;

use super::corpus::{Corpus, Pair, occurs_once};
use crate::transducer::{Cell, Frame, Side, Stuck, Transducer};
use crate::word::{Symbol, Word};

/// Each missing rule is sought from so many of the places where pairs are in its state.
const PLACES_FOR_A_STATE: usize = 40;
/// Fewer pairs may share a property by chance.
const FEWEST_PAIRS: usize = 16;

type Property<'a> = Box<dyn Fn(&[Symbol]) -> bool + 'a>;

/// What all the pairs' inputs have in common, of a few properties. An input that lacks one of them
/// is no part of the task.
fn domain<'a>(corpus: &'a Corpus, frame: &'a Frame, pairs: &[&Pair]) -> Vec<Property<'a>> {
    let mut properties: Vec<Property> = vec![Box::new(|input| !input.is_empty())];
    if pairs.len() >= FEWEST_PAIRS {
        let sign = frame.operands.map(|operands| operands.sign);
        let operands = move |input: &[Symbol]| {
            Vec::from_iter(input.split(|&it| Some(it) == sign).map(<[_]>::to_vec))
        };
        let is_padded = |it: &Word| it.len() > 1 && corpus.symbols.name(it[0]) == "0";
        properties.push(Box::new(move |it| !operands(it).iter().any(is_padded)));
        properties.push(Box::new(move |it| {
            operands(it)
                .array_windows()
                .all(|[a, b]| a.len() == b.len())
        }));
        properties.push(Box::new(|input| descends(corpus, frame, input)));
        for symbol in corpus.separators() {
            properties.push(Box::new(move |input| occurs_once(symbol, input)));
        }
    }
    properties.retain(|holds| pairs.iter().all(|(input, _)| holds(input)));
    properties
}

/// Whether `input` is two numbers, of which the first is not the smaller. The head starts at their
/// low digits.
fn descends(corpus: &Corpus, frame: &Frame, input: &[Symbol]) -> bool {
    let digit = |symbol: Option<Symbol>| symbol.map_or("0", |it| corpus.symbols.name(it));
    let mut cells = frame.operands.and(frame.cells(input)).unwrap_or_default();
    Side::Right.orient(&mut cells);
    let mut columns = cells.iter().map(|&cell| frame.symbols(cell).map(digit));
    !cells.is_empty() && columns.find(|[a, b]| a != b).is_none_or(|[a, b]| a > b)
}

/// For each hole, the shortest input found that falls into it. `pairs` are those that `transducer`
/// answers rightly. Their inputs are changed at one place, and may also be cut off there.
pub(super) fn find(corpus: &Corpus, transducer: &Transducer, pairs: &[&Pair]) -> Vec<Word> {
    if transducer.formula.is_some() {
        return Vec::new();
    }
    let frame = &transducer.frame;
    let domain = domain(corpus, frame, pairs);
    let mut pairs = pairs.to_vec();
    // Inputs of a few symbols are quick to change, and give holes that are easy to read.
    pairs.sort_by_key(|(input, _)| input.len().abs_diff(6));
    let mut places = vec![Vec::<(&Word, usize)>::new(); transducer.state_count()];
    for (input, _) in pairs {
        let _ = transducer.watch(input, |visit| {
            let in_state = &mut places[visit.state as usize];
            if in_state.len() < PLACES_FOR_A_STATE
                && in_state.iter().filter(|it| it.0 == input).count() < 3
            {
                in_state.push((input, visit.place));
            }
        });
    }
    let mut holes = BTreeMap::<Stuck, Word>::new();
    let mut probe = |parts: &[&[Cell]]| {
        let input = frame.input(&parts.concat());
        match transducer.run(&input) {
            Ok(_) | Err(Stuck::Operands) => {}
            Err(_) if !domain.iter().all(|holds| holds(&input)) => {}
            Err(hole) => {
                let known = holes.entry(hole).or_insert_with(|| input.clone());
                if input.len() < known.len() {
                    *known = input;
                }
            }
        }
    };
    for (state, places) in (0..).zip(places) {
        let lacks =
            |&cell: &Cell| frame.can_show(cell) && transducer.rules_for(state, cell).is_empty();
        let missing = Vec::from_iter((0..frame.begin()).filter(lacks));
        for (input, place) in places {
            let cells = frame.cells(input).unwrap_or_default();
            let (before, after) = (&cells[..place], &cells[place + 1..]);
            for parts in [[before, &[]], [&[], after], [before, after]] {
                probe(&parts);
            }
            for &cell in &missing {
                for rest in [&[], after, &cells[place..]] {
                    probe(&[before, &[cell], rest]);
                }
            }
        }
    }
    let mut inputs = Vec::from_iter(holes.into_values());
    inputs.sort_by_key(Vec::len);
    inputs
}
