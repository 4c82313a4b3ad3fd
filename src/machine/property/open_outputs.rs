//! Outputs that a machine leaves open: a circuit's row of bits with a `-` for either, or none.

use crate::machine::{Machine, NO_OUTPUT};
use crate::word::{Alphabet, Symbol};

/// A row with more open bits is taken to be wholly unknown, and so is any after this many outputs.
const MOST_OPEN_BITS: usize = 10;
const MOST_OUTPUTS: usize = 100_000;

impl Machine {
    /// Whether its symbols are rows of bits, as those of a KISS2 file are.
    pub(super) fn has_bits(&self) -> bool {
        are_bits(&self.inputs, &self.outputs)
    }
}

fn are_bits(inputs: &Alphabet, outputs: &Alphabet) -> bool {
    let are_rows = |symbols: &Alphabet, bits: &str| {
        let mut names = symbols.names().iter().filter(|name| *name != NO_OUTPUT);
        names.all(|name| name.chars().all(|bit| bits.contains(bit)))
    };
    are_rows(inputs, "01") && are_rows(outputs, "01-")
}

/// Whether the row of bits `pattern` allows all that `row` does.
pub(super) fn covers(pattern: &str, row: &str) -> bool {
    let mut bits = pattern.chars().zip(row.chars());
    row != NO_OUTPUT
        && pattern.len() == row.len()
        && bits.all(|(allowed, bit)| allowed == '-' || allowed == bit)
}

/// For each output, the others that it may turn out to be, which are added to `outputs`. `None` if
/// it may be anything at all.
pub(super) fn possible_outputs(
    inputs: &Alphabet,
    outputs: &mut Alphabet,
) -> Vec<Option<Vec<Symbol>>> {
    let has_bits = are_bits(inputs, outputs);
    let mut possible = Vec::new();
    while let Some(name) = outputs.names().get(possible.len()).cloned() {
        let open = if has_bits {
            name.matches('-').count()
        } else {
            0
        };
        possible.push(match open {
            0 => (name != NO_OUTPUT).then(Vec::new),
            _ if open > MOST_OPEN_BITS || outputs.len() > MOST_OUTPUTS => None,
            _ => {
                let number = |bits| {
                    outputs
                        .intern(&filled(&name, bits))
                        .expect("a valid symbol")
                };
                Some((0..1 << open).map(number).collect())
            }
        });
    }
    possible
}

/// `row`, with the next lowest of `bits` in each open place.
fn filled(row: &str, bits: u32) -> String {
    let mut bits = (0..).map(|place| char::from(b'0' + (bits >> place & 1) as u8));
    let fill = |bit| if bit == '-' { bits.next() } else { Some(bit) };
    row.chars().filter_map(fill).collect()
}
