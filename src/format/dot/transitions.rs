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
    /// It may list several, with commas or on separate lines.
    Listed,
    /// The same in another tool's file, where an input may hold a slash.
    Foreign,
    /// The same, but a [`SPACED_SLASH`] comes before every output.
    Spaced,
}

impl Syntax {
    /// That of another tool's file with these labels.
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

/// Whether `label` works on a stack, as AALpy's `a / push(A)` and a textbook's `a, Z / AZ` do. The
/// second form could also be two inputs of a Mealy machine.
pub(super) fn is_of_pushdown(label: &str) -> bool {
    lines(label).into_iter().any(|line| {
        let mut parts = ["/", "->", "→", ";"]
            .iter()
            .filter_map(|sign| line.split_once(sign));
        parts.any(|(read, written)| {
            let is_call = |name| written.trim_start().starts_with(name);
            is_call("push(") || is_call("pop(") || items(read).len() == 2
        })
    })
}
