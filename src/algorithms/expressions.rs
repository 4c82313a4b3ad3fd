//! Arithmetic modulo 5. An expression is `d`, `-d`, `(d)`, `(-d)` or `(E op E)`, where `d` is a
//! digit and each `E` an expression.

use super::choices::{Choices, Tokens};

pub(super) const DIGITS: [&str; 5] = ["0", "1", "2", "3", "4"];

pub(super) fn expression(length: usize, choices: &mut dyn Choices) -> Tokens {
    with_operators(&["+", "-", "*"], length, choices)
}

fn with_operators(operators: &[&'static str], length: usize, choices: &mut dyn Choices) -> Tokens {
    match length {
        1 => vec![choices.one_of(&DIGITS)],
        2 => vec!["-", choices.one_of(&DIGITS)],
        3 => vec!["(", choices.one_of(&DIGITS), ")"],
        4 => vec!["(", "-", choices.one_of(&DIGITS), ")"],
        _ => {
            let left = 1 + choices.below(length - 4);
            let mut tokens = vec!["("];
            tokens.extend(with_operators(operators, left, choices));
            tokens.push(choices.one_of(operators));
            tokens.extend(with_operators(operators, length - 3 - left, choices));
            tokens.push(")");
            tokens
        }
    }
}

/// An expression of `+` and `-` with `x` in place of one digit, then `=` and its value.
pub(super) fn equation(length: usize, choices: &mut dyn Choices) -> Tokens {
    let mut tokens = with_operators(&["+", "-"], length - 2, choices);
    let right_side = DIGITS[value(&tokens).expect("a well-formed expression")];
    let digits = Vec::from_iter((0..tokens.len()).filter(|&at| DIGITS.contains(&tokens[at])));
    tokens[digits[choices.below(digits.len())]] = "x";
    tokens.extend(["=", right_side]);
    tokens
}

pub(super) fn evaluate(input: &[&'static str]) -> Option<Tokens> {
    Some(vec![DIGITS[value(input)?]])
}

pub(super) fn solve(input: &[&'static str]) -> Option<Tokens> {
    let [left_side @ .., "=", right_side] = input else {
        return None;
    };
    let unknown = left_side.iter().position(|&token| token == "x")?;
    let solves = |digit: &&'static str| {
        let mut filled = left_side.to_vec();
        filled[unknown] = digit;
        value(&filled).is_some_and(|value| DIGITS[value] == *right_side)
    };
    Some(vec![DIGITS.into_iter().find(solves)?])
}

#[derive(Clone, Copy)]
enum Item {
    Token(&'static str),
    /// A digit, with its minus sign if it has one.
    Digit(usize),
    Bracket(usize),
}

/// Shifts and reduces, so that deep brackets cannot overflow the call stack.
fn value(tokens: &[&'static str]) -> Option<usize> {
    use Item::{Bracket, Digit, Token};
    let mut stack = Vec::new();
    for &token in tokens {
        let digit = DIGITS.iter().position(|&digit| digit == token);
        let (taken, item) = match (&stack[..], digit) {
            ([Token("-")] | [.., Token(_), Token("-")], Some(digit)) => (1, Digit((5 - digit) % 5)),
            (_, Some(digit)) => (0, Digit(digit)),
            _ if token != ")" => (0, Token(token)),
            (&[.., Token("("), Digit(digit)], _) => (2, Bracket(digit)),
            (&[.., Token("("), left, Token(operator), right], _) => (
                4,
                Bracket(operate(left.value()?, operator, right.value()?)?),
            ),
            _ => return None,
        };
        stack.truncate(stack.len() - taken);
        stack.push(item);
    }
    match stack[..] {
        [item] => item.value(),
        _ => None,
    }
}

impl Item {
    fn value(self) -> Option<usize> {
        match self {
            Self::Digit(value) | Self::Bracket(value) => Some(value),
            Self::Token(_) => None,
        }
    }
}

fn operate(left: usize, operator: &str, right: usize) -> Option<usize> {
    match operator {
        "+" => Some((left + right) % 5),
        "-" => Some((left + 5 - right) % 5),
        "*" => Some(left * right % 5),
        _ => None,
    }
}
