//! Tapes for a file of pairs that comes with no task file.

use crate::error::Result;
use crate::format::pairs::{Pair, Pairs};
use crate::tape::{Head, Tape, Tapes};
use crate::tutor::definition::Tutor;
use crate::word::Symbol;

impl Tutor {
    /// A task with no tutor. Each operand has a tape, with a head at either end.
    pub(crate) fn of_pairs(name: &str, pairs: &Pairs) -> Result<Self> {
        let (inputs, outputs) = (pairs.inputs(), pairs.outputs());
        let sign = inputs.symbols().find(|&token| is_sign(token, pairs));
        let symbols = inputs.symbols().filter(|&token| Some(token) != sign);
        let symbols = listed(symbols.map(|token| inputs.name(token)));
        let operand = |name| {
            Tape::input(name, "")
                .listing(symbols.clone())
                .also_head(&format!("{name}_end"), Head::Right)
        };
        let output =
            Tape::output("out", "").listing(listed(outputs.names().iter().map(|it| &it[..])));
        let tapes = match sign.map(|sign| inputs.name(sign)) {
            Some(sign) => {
                let output = if are_numbers(pairs) {
                    output.trim("0")
                } else {
                    output
                };
                Tapes::new([operand("a"), operand("b"), output], &format!("a {sign} b"))?
            }
            None => Tapes::new([operand("in"), output], "in")?,
        };
        Self::untaught(name, tapes)?.with_pairs(pairs)
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names = Vec::from_iter(names.map(str::to_owned));
    names.sort_unstable();
    names
}

/// Whether `token` is punctuation that parts every input in two, and is in no answer.
fn is_sign(token: Symbol, pairs: &Pairs) -> bool {
    let name = pairs.inputs().name(token);
    let parts = |pair: &Pair| {
        let parts = Vec::from_iter(pair.input.split(|&other| other == token));
        matches!(parts[..], [[_, ..], [_, ..]])
    };
    !name.contains(char::is_alphanumeric)
        && pairs.outputs().symbol(name).is_none()
        && pairs.rows.iter().all(parts)
}

/// Whether the answers have zeros, and none of them leads.
fn are_numbers(pairs: &Pairs) -> bool {
    let has_leading = |pair: &Pair, zero| pair.output.len() > 1 && pair.output[0] == zero;
    let zero = pairs.outputs().symbol("0");
    zero.is_some_and(|zero| !pairs.rows.iter().any(|pair| has_leading(pair, zero)))
}
