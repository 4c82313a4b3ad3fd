//! The tasks that rearrange a string.

use super::choices::{BITS, Choices, Tokens};

pub(super) fn bits(length: usize, choices: &mut dyn Choices) -> Tokens {
    choices.several(&BITS, length)
}

pub(super) fn reverse(input: &[&'static str]) -> Option<Tokens> {
    Some(input.iter().rev().copied().collect())
}

pub(super) fn duplicate(input: &[&'static str]) -> Option<Tokens> {
    Some(input.repeat(2))
}

/// The first, third, fifth… bit, and then the rest.
pub(super) fn odds_first(input: &[&'static str]) -> Option<Tokens> {
    let from = |first| input.iter().skip(first).step_by(2).copied();
    Some(from(0).chain(from(1)).collect())
}

pub(super) fn sort(input: &[&'static str]) -> Option<Tokens> {
    let mut sorted = input.to_vec();
    sorted.sort_unstable();
    Some(sorted)
}

/// At least one bit, bottom first, and then at least one action if there is room for it.
pub(super) fn stack_and_actions(length: usize, choices: &mut dyn Choices) -> Tokens {
    let height = 1 + choices.below((length - 1).max(1));
    let mut input = choices.several(&BITS, height);
    input.extend(choices.several(&["pop", "push0", "push1"], length - height));
    input
}

/// Top first.
pub(super) fn final_stack(input: &[&'static str]) -> Option<Tokens> {
    let height = input.iter().take_while(|bit| BITS.contains(bit)).count();
    let mut stack = input[..height].to_vec();
    for &action in &input[height..] {
        match action.strip_prefix("push") {
            Some(bit) => stack.push(bit),
            None if action == "pop" => stack.truncate(stack.len().saturating_sub(1)),
            None => return None,
        }
    }
    reverse(&stack)
}

/// A string twice, with `x` in place of one bit. `pad` fills an odd length.
pub(super) fn copies_with_gap(length: usize, choices: &mut dyn Choices) -> Tokens {
    let mut input = choices.several(&BITS, length / 2).repeat(2);
    let gap = choices.below(input.len());
    input[gap] = "x";
    input.resize(length, "pad");
    input
}

pub(super) fn hidden_bit(input: &[&'static str]) -> Option<Tokens> {
    let copies = input.strip_suffix(&["pad"]).unwrap_or(input);
    if copies.len() % 2 == 1 || copies.contains(&"pad") {
        return None;
    }
    let gap = copies.iter().position(|&token| token == "x")?;
    let bit = copies[(gap + copies.len() / 2) % copies.len()];
    let mut filled = copies.to_vec();
    filled[gap] = bit;
    let (first, second) = filled.split_at(filled.len() / 2);
    (first == second && !filled.contains(&"x")).then(|| vec![bit])
}
