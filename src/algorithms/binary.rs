//! Arithmetic on binary numbers of any length.

use super::choices::{BITS, Choices, Tokens};

/// Two numbers, low bit first, with `sign` between them.
pub(super) fn operands(sign: &'static str, length: usize, choices: &mut dyn Choices) -> Tokens {
    let left = 1 + choices.below(length - 2);
    let mut input = choices.number(left);
    input.push(sign);
    input.extend(choices.number(length - 1 - left));
    input
}

pub(super) fn sum(input: &[&'static str]) -> Option<Tokens> {
    let (left, right) = read_operands(input)?;
    let mut columns = vec![0; input.len()];
    for place in ones(left).chain(ones(right)) {
        columns[place] += 1;
    }
    Some(carried(&columns))
}

pub(super) fn product(input: &[&'static str]) -> Option<Tokens> {
    let (left, right) = read_operands(input)?;
    let mut columns = vec![0; input.len()];
    for shift in ones(left) {
        for place in ones(right) {
            columns[shift + place] += 1;
        }
    }
    Some(carried(&columns))
}

fn read_operands<'a>(input: &'a [&'a str]) -> Option<(&'a [&'a str], &'a [&'a str])> {
    match Vec::from_iter(input.split(|token| !BITS.contains(token)))[..] {
        [left, right] if !left.is_empty() && !right.is_empty() => Some((left, right)),
        _ => None,
    }
}

fn ones(bits: &[&str]) -> impl Iterator<Item = usize> {
    (0..bits.len()).filter(|&place| bits[place] == "1")
}

/// The number whose columns hold these counts: low bit first, with no zeros above its highest 1.
fn carried(columns: &[usize]) -> Tokens {
    let mut bits = Vec::new();
    let mut carry = 0;
    for count in columns {
        bits.push(BITS[(count + carry) % 2]);
        carry = (count + carry) / 2;
    }
    bits.truncate(ones(&bits).last().unwrap_or(0) + 1);
    bits
}

/// High bit first, rounded down, and with half as many bits as the input, rounded up.
pub(super) fn square_root(input: &[&'static str]) -> Option<Tokens> {
    let width = input.len().next_multiple_of(2);
    let mut remainder = vec![false; width - input.len()];
    remainder.extend(input.iter().map(|&bit| bit == "1"));
    let mut root = Vec::new();
    for end in (2..=width).step_by(2) {
        // To append a 1 to the root r adds 4r + 1 to its square.
        let trial = [&vec![false; root.len()][..], &root, &[false, true]].concat();
        let fits = remainder[..end] >= trial[..];
        if fits {
            subtract(&mut remainder[..end], &trial);
        }
        root.push(fits);
    }
    Some(root.iter().map(|&bit| BITS[usize::from(bit)]).collect())
}

/// Both have one length, and the high bit first.
fn subtract(from: &mut [bool], amount: &[bool]) {
    let mut borrow = false;
    for (bit, &taken) in from.iter_mut().zip(amount).rev() {
        let difference = i8::from(*bit) - i8::from(taken) - i8::from(borrow);
        *bit = difference % 2 != 0;
        borrow = difference < 0;
    }
}
