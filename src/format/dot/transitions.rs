//! The transitions that the label of an edge stands for.

use super::label::{items, lines, unescape};
use crate::error::{Result, error};
use crate::machine::Kind;

/// A slash with a space on either side, as LearnLib writes it.
const SPACED_SLASH: &str = " / ";

/// An input, with its output in a Mealy machine.
pub(super) type Transition = (String, Option<String>);

/// How the labels of one file are cut up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// A label is one transition, whose input ends at the first slash.
    Single,
    /// A label may list several transitions, with commas or on separate lines.
    Listed,
    /// A label from another tool, which may list several transitions, and whose inputs may hold a
    /// slash.
    Foreign,
    /// A label from another tool, in which a [`SPACED_SLASH`] comes before every output.
    Spaced,
}

impl Syntax {
    /// Finds how the labels of another tool's file are cut up.
    pub(super) fn of<'a>(labels: impl Iterator<Item = &'a str>) -> Self {
        let is_spaced = |line: &str| line.contains(SPACED_SLASH) || line.ends_with(" /");
        match labels.flat_map(lines).all(is_spaced) {
            true => Self::Spaced,
            false => Self::Foreign,
        }
    }

    /// The inputs and the output of `text`, if it has both.
    fn split(self, text: &str) -> Option<(&str, &str)> {
        match self {
            Self::Spaced => {
                (text.split_once(SPACED_SLASH)).or_else(|| Some((text.strip_suffix(" /")?, "")))
            }
            _ => text.split_once('/'),
        }
    }

    pub(super) fn transitions(self, label: &str, kind: Kind) -> Result<Vec<Transition>> {
        let split = |text| match self.split(text).filter(|_| kind == Kind::Mealy) {
            Some((inputs, output)) => (inputs, Some(output)),
            None => (text, None),
        };
        if self == Self::Single {
            let (input, output) = split(label);
            return Ok(vec![(unescape(input), output.map(unescape))]);
        }
        let mut found = Vec::new();
        for line in lines(label) {
            let listed = items(line);
            // A line is either `a/x, b/y`, a list of transitions, or `a, b/x`, with one output.
            let each_has_output = listed.iter().all(|item| self.split(item).is_some());
            for part in if each_has_output { listed } else { vec![line] } {
                let (inputs, output) = split(part);
                let is_like_path = |rest: &str| !rest.starts_with(' ') && rest.contains('/');
                if self == Self::Foreign
                    && inputs.ends_with(' ')
                    && output.is_some_and(is_like_path)
                {
                    let error =
                        error!("in the label {part:?}, the input could end at either slash");
                    return Err(error.with_help(
                        "on every edge, put spaces round the slash before the output, as in \
                         \"GET /cart / 200\"",
                    ));
                }
                let inputs = items(inputs).into_iter();
                found.extend(inputs.map(|input| (unescape(input), output.map(unescape))));
            }
        }
        Ok(found)
    }
}

/// What each line of `label` reads and what it does, if it has both.
fn halves(label: &str) -> impl Iterator<Item = Option<(&str, &str)>> {
    let signs = ["/", "->", "→", ";"];
    let split = move |line| signs.iter().find_map(|sign| str::split_once(line, sign));
    lines(label).into_iter().map(split)
}

/// Whether `label` pushes or pops, as AALpy's `a / push(A)` does.
pub(super) fn calls_stack(label: &str) -> bool {
    let is_call = |text: &str| ["push(", "pop("].iter().any(|call| text.starts_with(call));
    (halves(label).flatten()).any(|(_, done)| is_call(done.trim_start()))
}

/// Whether `label` reads an input and the top of a stack, as a textbook's `a, Z / AZ` does.
pub(super) fn reads_stack(label: &str) -> bool {
    let reads_two = |line: Option<(&str, _)>| line.is_some_and(|(read, _)| items(read).len() == 2);
    !lines(label).is_empty() && halves(label).all(reads_two)
}
