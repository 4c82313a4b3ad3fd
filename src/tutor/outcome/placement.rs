//! Puts a transducer's controller on tapes: a task's, or its own.

use std::collections::BTreeMap;

use super::controller::{Phase, TapeAction, TransducerController};
use crate::error::{Result, error};
use crate::tape::{Arity, BLANK, Environment, Head, Tape, Tapes};
use crate::transducer::{Side, Transducer};
use crate::tutor::definition::Tutor;
use crate::tutor::unfold::tabulate;
use crate::word::Alphabet;

fn head_at(side: Side) -> Head {
    match side {
        Side::Left => Head::Left,
        Side::Right => Head::Right,
    }
}

/// Tapes for `transducer`: one for its input or for each operand, and one for its answer.
pub(super) fn tapes_for(transducer: &Transducer) -> Result<Tapes> {
    let frame = &transducer.frame;
    let sign = frame.operands.map(|it| transducer.symbols.name(it.sign));
    let mut symbols = transducer.alphabet().names().to_vec();
    symbols.retain(|name| Some(&name[..]) != sign);
    let input = |name| {
        Tape::input(name, "")
            .listing(symbols.clone())
            .head(head_at(frame.reads_from))
    };
    let output = Tape::output("out", "").listing(transducer.symbols.names().to_vec());
    match sign {
        Some(sign) => Tapes::new([input("a"), input("b"), output], &format!("a {sign} b")),
        None => Tapes::new([input("in"), output], "in"),
    }
}

/// The tutor that acts as `transducer` does on `tapes`, with one head on each operand and one on the
/// output. Whether the tapes suit it is for the caller to test.
pub(super) fn on_declared_tapes(
    name: &str,
    tapes: &Tapes,
    transducer: &Transducer,
) -> Result<Tutor> {
    let heads_at = |side| {
        let on = |&tape: &usize| {
            (tapes.heads.iter()).position(|it| it.tape == tape && it.start == head_at(side))
        };
        let heads = tapes.operands.iter().take(2).map(on);
        Some((side, heads.collect::<Option<Vec<_>>>()?))
    };
    let start = transducer.frame.reads_from;
    let (heads_start, inputs) = (heads_at(start).or_else(|| heads_at(start.other())))
        .ok_or_else(|| error!("the heads start on different sides"))?;
    let output = tapes.heads.iter().position(|it| it.tape == tapes.output);
    let output = output.expect("every tape has a head");
    let controller = TransducerController {
        tapes_trim: tapes.under(output).trim.is_some(),
        transducer,
        heads_start,
    };
    let arrow = |side| match side {
        Some(Side::Left) => "<",
        Some(Side::Right) => ">",
        None => "",
    };
    let spell = |next: Phase, action: TapeAction| {
        let is_trimming = next == Phase::Trimming;
        let marks = [!is_trimming, is_trimming]
            .map(|is_read| if is_read && !action.halts { "?" } else { "" });
        let mut text = String::new();
        for (&head, side) in inputs.iter().zip(action.input_moves) {
            text += &format!("{}{}{} ", tapes.heads[head].name, arrow(side), marks[0]);
        }
        text += &tapes.heads[output].name;
        if let Some(symbol) = action.write {
            let tape = tapes.under(output);
            let name = symbol.map(|symbol| transducer.symbols.name(symbol));
            let cell = name.map_or(tape.cells().last(), |name| {
                Some(tape.names().position(|it| it == name)? as u8)
            });
            text += &format!("={}", tape.name_of(cell?));
        }
        let halt = if action.halts { " halt" } else { "" };
        Some((
            next,
            format!("{text}{}{}{halt}", arrow(action.output_move), marks[1]),
        ))
    };
    // `Some(None)` is the blank, and `None` a symbol that the transducer does not know.
    let under = |head: usize, seen: &BTreeMap<&str, &str>, known: &Alphabet| {
        let tape = tapes.under(head);
        let cell = tape.cell(seen.get(&tapes.heads[head].name[..])?).ok()?;
        (tape.names().nth(cell.into())).map_or(Some(None), |name| known.symbol(name).map(Some))
    };
    Tutor::from_fn(name, tapes.clone(), controller.first(), |&phase, seen| {
        if seen.is_empty() {
            return spell(phase, TapeAction::default());
        }
        let operand = |index| {
            inputs
                .get(index)
                .map_or(Some(None), |&head| under(head, seen, transducer.alphabet()))
        };
        let symbols = match phase {
            Phase::Trimming => [under(output, seen, &transducer.symbols)?, None],
            _ => [operand(0)?, operand(1)?],
        };
        let (next, action) = controller.step(phase, symbols)?;
        spell(next, action)
    })
}

/// The tutor that acts as `transducer` does on the decimal tapes, if their few actions allow it.
/// Whether the tapes suit it is for the caller to test.
pub(super) fn on_decimal_tapes(
    name: &str,
    environment: &Environment,
    arity: Arity,
    transducer: &Transducer,
) -> Result<Tutor> {
    let has_columns = arity == Arity::Two;
    let controller = TransducerController {
        heads_start: if has_columns { Side::Right } else { Side::Left },
        tapes_trim: has_columns,
        transducer,
    };
    let command = |side| if side == Side::Left { "lmov" } else { "rmov" };
    let known = |cell: Option<&u8>| match cell {
        None | Some(&BLANK) => Some(None),
        Some(digit) => transducer.alphabet().symbol(&digit.to_string()).map(Some),
    };
    let step = |phase, input| {
        let cells = environment.cells(input);
        if cells.is_empty() {
            let onto_first = command(controller.heads_start.other()).to_owned();
            return (phase == controller.first()).then_some((phase, onto_first));
        }
        let seen = [known(cells.first())?, known(cells.get(1))?];
        let (next, action) = controller.step(phase, seen)?;
        let (next, last) = match action.halts {
            true => (controller.first(), "halt"),
            false => (next, command(action.input_moves[0]?)),
        };
        Some(match action.write {
            Some(symbol) => (next, format!("{},{last}", transducer.symbols.name(symbol?))),
            None => (next, last.to_owned()),
        })
    };
    Tutor::new(
        name,
        &tabulate(&environment.inputs, controller.first(), step)?,
    )
}
