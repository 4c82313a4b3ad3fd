//! Decimal long multiplication, on tapes that do no arithmetic.
//!
//! For each digit of `b`, from the right, the tutor multiplies every digit of `a` by it, and writes
//! the units and the tens on two work tapes. It then adds the units to the product, and the tens
//! one column further left. So it knows the multiplication table and the addition table, and
//! remembers only a carry.

use std::collections::BTreeMap;

use super::definition::Tutor;
use super::generator::Reference;
use super::problem::Problem;
use crate::error::Result;
use crate::tape::{Head, Tape, Tapes};

const DIGITS: &str = "0123456789";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Pass {
    /// Rightwards along `a`.
    Table,
    /// Leftwards, with the carry.
    AddUnits(u8),
    /// Rightwards.
    Rewind,
    /// Leftwards, with the carry.
    AddTens(u8),
}

pub(super) fn tutor() -> Result<Tutor> {
    let tapes = [
        Tape::input("a", DIGITS),
        Tape::input("b", DIGITS).head(Head::Right),
        Tape::work("units", DIGITS),
        Tape::work("tens", &DIGITS[..9]),
        Tape::output("product", DIGITS).trim("0"),
    ];
    let tutor = Tutor::from_fn("multiply", Tapes::new(tapes, "a * b")?, Pass::Table, step)?;
    // Three digits are enough to take every transition.
    Ok((tutor.trained_on(1..=3)).with_reference(Reference::Function(product)))
}

/// It has an action for just what real episodes show.
fn step(&pass: &Pass, seen: &BTreeMap<&str, &str>) -> Option<(Pass, String)> {
    let digit = |head: &str| seen.get(head)?.parse::<u8>().ok();
    let say = |pass, action: &str| Some((pass, action.to_owned()));
    match pass {
        _ if seen.is_empty() => say(Pass::Table, "a? b?"),
        Pass::Table => match (digit("a"), digit("b")) {
            (Some(a), Some(b)) => {
                let [units, tens] = [a * b % 10, a * b / 10];
                say(
                    pass,
                    &format!("a>? b? units={units}> tens={tens}> product>"),
                )
            }
            (None, Some(_)) => say(Pass::AddUnits(0), "b< units<? tens< product?"),
            (Some(_), None) => say(pass, "halt"),
            (None, None) => None,
        },
        Pass::AddUnits(carry) => match (digit("units"), digit("product")) {
            (None, None) => say(Pass::Rewind, &format!("units>? product={carry}")),
            // The product is blank only in the first row, where nothing is carried.
            (Some(units), product) if product.is_some() || carry == 0 => {
                let sum = units + product.unwrap_or(0) + carry;
                let action = format!("a< units<? product={}<?", sum % 10);
                say(Pass::AddUnits(sum / 10), &action)
            }
            _ => None,
        },
        Pass::Rewind if digit("units").is_some() => say(pass, "units>? product>"),
        Pass::Rewind => say(Pass::AddTens(0), "tens? product<?"),
        Pass::AddTens(carry) => match (digit("tens"), digit("product")) {
            (Some(tens), Some(product)) => {
                let sum = tens + product + carry;
                let action = format!("units< tens<? product={}<?", sum % 10);
                say(Pass::AddTens(sum / 10), &action)
            }
            // A product has no more digits than its operands together, so no carry is left.
            (None, None) if carry == 0 => say(Pass::Table, "a? b? tens>"),
            _ => None,
        },
    }
}

/// By columns, with all carries at the end. It shares no step with the tutor.
fn product(problem: &Problem) -> Vec<u8> {
    let (a, b) = (problem.first(), problem.second());
    let mut columns = vec![0; a.len() + b.len()];
    for (i, a) in a.iter().enumerate() {
        for (column, b) in columns[i + 1..].iter_mut().zip(b) {
            *column += u32::from(a * b);
        }
    }
    for place in (1..columns.len()).rev() {
        columns[place - 1] += columns[place] / 10;
        columns[place] %= 10;
    }
    columns.into_iter().map(|digit| digit as u8).collect()
}
