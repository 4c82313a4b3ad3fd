//! Which inputs are for training, which for validation and which for tests. No seed changes that.

use std::ops::RangeInclusive;

use crate::error::{Result, error};
use crate::format::pairs::{Pair, Pairs};
use crate::tutor::{self, Split};
use crate::word::{Alphabet, Symbol};

const FEWEST_INPUTS: usize = 10;
const MOST_VALIDATION: usize = 500;

/// A hash of the tokens' names, so that it does not depend on their numbers.
pub(crate) fn digest(tokens: &Alphabet, input: &[Symbol]) -> u32 {
    let bytes = |&token: &Symbol| tokens.name(token).bytes().chain([0]);
    tutor::digest(input.iter().flat_map(bytes))
}

/// The split of an input that was drawn.
pub(crate) fn split_of(tokens: &Alphabet, input: &[Symbol]) -> Split {
    let alike = tokens.len().saturating_pow(input.len() as u32);
    Split::of_digest(digest(tokens, input), alike)
}

/// The rows of a file that training may see. The rest are for tests.
pub(crate) struct FileSplit<'a> {
    pub(crate) training: Vec<&'a Pair>,
    pub(crate) validation: Vec<&'a Pair>,
}

impl<'a> FileSplit<'a> {
    /// Of the distinct inputs of these lengths, a tenth is kept for tests and a twentieth for
    /// validation. The order of the rows does not matter.
    pub(crate) fn new(pairs: &'a Pairs, lengths: &RangeInclusive<usize>) -> Result<Self> {
        let is_within = |pair: &&Pair| lengths.contains(&pair.input.len());
        let mut rows = Vec::from_iter(pairs.rows.iter().filter(is_within));
        rows.sort_by_cached_key(|&pair| (digest(&pairs.inputs, &pair.input), &pair.input));
        let inputs = Vec::from_iter(rows.chunk_by(|a, b| a.input == b.input));
        if inputs.len() < FEWEST_INPUTS {
            let error = error!(
                "training needs at least {FEWEST_INPUTS} different inputs, and there are {} of {} \
                 to {} tokens",
                inputs.len(),
                lengths.start(),
                lengths.end()
            );
            return Err(error.with_help("a model that has no tutor usually needs thousands"));
        }
        let seen = &inputs[inputs.len() / 10..];
        let (validation, training) = seen.split_at((inputs.len() / 20).clamp(1, MOST_VALIDATION));
        Ok(Self {
            training: training.concat(),
            validation: validation.iter().map(|repeats| repeats[0]).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_is_in_the_split_of_its_text() {
        let tokens = Alphabet::new("0 1 2 3 4 5 6 7 8 9 +".split(' ')).unwrap();
        for number in 10..500 {
            let text = format!("{number}+7");
            let problem = tutor::Problem::parse(0, crate::tape::Arity::Two, &text, &['+']);
            let of_text = split_of(&tokens, &tokens.parse(&text).unwrap());
            assert_eq!(Split::of_problem(&problem.unwrap()), of_text);
        }
    }

    #[test]
    fn no_input_is_in_two_splits_and_order_does_not_matter() {
        let rows = Vec::from_iter((0..600).map(|row| ((row % 200).to_string(), "a")));
        let forwards = Pairs::new(rows.clone()).unwrap();
        let backwards = Pairs::new(rows.into_iter().rev()).unwrap();
        let [first, second] = [&forwards, &backwards].map(|pairs| {
            let split = FileSplit::new(pairs, &(0..=3)).unwrap();
            let inputs =
                |rows: Vec<&Pair>| Vec::from_iter(rows.iter().map(|row| row.input.clone()));
            (inputs(split.training), inputs(split.validation))
        });
        assert_eq!(first, second);
        let (training, validation) = first;
        assert_eq!((training.len(), validation.len()), (3 * 170, 10));
        assert!(!validation.iter().any(|input| training.contains(input)));
    }
}
