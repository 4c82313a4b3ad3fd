//! Random transducers and inputs, for tests.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::frame::{Frame, Operands, Side};
use super::rule::{Action, Class, Condition, Rule, Step, Test, Write};
use super::run::Transducer;
use crate::random::Rng;
use crate::word::{Alphabet, Word};

/// Over the inputs `0`, `1`, `2` and `+`. It has one pass, a two-way head, erasures or conditions.
pub(crate) fn random_transducer(rng: &mut Rng) -> Transducer {
    let kind = rng.random_range(0..4);
    let [turns, erases, looks] = [1, 2, 3].map(|number| kind == number);
    let side = |rng: &mut Rng| Side::BOTH[rng.random_range(0..2)];
    let repeats = rng.random();
    let frame = Frame {
        inputs: 4,
        operands: (kind == 0 && rng.random()).then_some(Operands { sign: 3, repeats }),
        reads_from: side(rng),
        writes_from: side(rng),
        trim: (!erases && rng.random()).then(|| (side(rng), 0)),
    };
    let count = if looks { 1 } else { rng.random_range(1..4) };
    let action = |rng: &mut Rng, cell| {
        let last = if erases { Write::Erase } else { Write::Copy(1) };
        let writes = [Write::Symbol(0), Write::Symbol(4), Write::Copy(0), last];
        let step = match () {
            _ if cell == frame.begin() || !turns && cell != frame.end() => Step::Forward,
            _ if turns && rng.random_ratio(1, 3) => Step::Back,
            _ if cell == frame.end() => Step::Halt,
            _ => Step::Forward,
        };
        Action {
            writes: (0..rng.random_range(0..3))
                .filter_map(|_| writes.choose(rng).copied())
                .collect(),
            next: if step == Step::Halt {
                0
            } else {
                rng.random_range(0..count)
            },
            step,
        }
    };
    let state = |rng: &mut Rng| {
        let row = (0..=frame.end()).map(|cell| Some(action(rng, cell)));
        Rule::all_of(&Vec::from_iter(row))
    };
    let mut states = Vec::from_iter((0..count).map(|_| state(rng)));
    for _ in 0..if looks { 3 } else { 0 } {
        let cell = *[0, 1, 2, frame.end()].choose(rng).expect("some cells");
        let condition = |rng: &mut Rng| Condition {
            offset: *[-2, -1, 1, 2].choose(rng).expect("some offsets"),
            test: match rng.random_ratio(1, 3) {
                true => Test::Same(rng.random()),
                false => Test::In(Class::from_iter((0..=frame.end()).filter(|_| rng.random()))),
            },
        };
        let rule = Rule {
            reads: vec![cell],
            context: (0..rng.random_range(1..3))
                .map(|_| condition(rng))
                .collect(),
            action: action(rng, cell),
        };
        states[0].insert(0, rule);
    }
    let symbols = Alphabet::new(["0", "1", "2", "+", "x"]).expect("distinct symbols");
    Transducer::new(symbols, frame, states)
}

/// An input that is not empty, with the operands that `transducer` reads.
pub(crate) fn random_input(transducer: &Transducer, rng: &mut Rng) -> Word {
    let mut digits =
        |most| Word::from_iter((0..rng.random_range(1..=most)).map(|_| rng.random_range(0..3)));
    match transducer.frame.operands {
        Some(it) => [
            digits(6),
            vec![it.sign],
            digits(if it.repeats { 1 } else { 6 }),
        ]
        .concat(),
        None => digits(8),
    }
}
