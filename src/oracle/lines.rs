//! What the lines that a program writes mean, a word at a time or a step at a time.

use super::answers::oracle_error;
use super::source::{Response, digit};
use crate::error::{Result, error};
use crate::format::words::{label, one_each};
use crate::machine::{EMPTY_OUTPUT, Kind, NO_OUTPUT};
use crate::word::{Alphabet, Symbol};
use crate::wording::shortened;

/// The one line that answers a whole word.
pub(super) fn of_word(
    line: &str,
    inputs: &Alphabet,
    word: &[Symbol],
    kind: Option<Kind>,
) -> Result<Response> {
    let answer = line.trim();
    let kind = kind.unwrap_or_else(|| {
        if label(answer).is_none() && trace(line, word.len()).is_some() {
            Kind::Mealy
        } else {
            Kind::Dfa
        }
    });
    let (names, expected) = match kind {
        Kind::Dfa => (label(answer).map(|yes| vec![digit(yes)]), "1 or 0"),
        Kind::Moore => (
            (!answer.is_empty()).then(|| vec![output(answer)]),
            "an output",
        ),
        Kind::Mealy => (trace(line, word.len()), "one output for each input"),
    };
    let Some(names) = names else {
        let (answer, word) = (cut(answer), inputs.shown(word));
        return Err(oracle_error(
            error!("the program answered {answer:?} to {word}, and not {expected}"),
            "answer 1 or 0; or one output for each input, with tabs between them if they hold \
             spaces; or, with --kind moore, any one output",
        ));
    };
    Ok(Response {
        kind,
        names,
        is_trace: kind == Kind::Mealy,
        copy: 0,
    })
}

/// The line that [`of_word`] reads as `response`.
pub(super) fn as_line(response: &Response) -> String {
    if !response.names.iter().any(|name| name.contains([' ', '\t'])) {
        return response.names.join(" ");
    }
    let names = response.names.iter().map(|name| name.replace('\t', " "));
    Vec::from_iter(names).join("\t")
}

/// The `count` outputs in `line`. Between tabs, they may hold spaces.
fn trace(line: &str, count: usize) -> Option<Vec<String>> {
    let between_tabs = |text: &str| {
        let parts = text.split('\t');
        (parts.clone().count() == count).then(|| parts.map(output).collect())
    };
    between_tabs(line)
        .or_else(|| between_tabs(line.trim()))
        .or_else(|| Some(one_each(line, count)?.into_iter().map(output).collect()))
}

/// The lines that answer the reset, and then each input of `word`.
pub(super) fn of_steps(
    lines: &[String],
    inputs: &Alphabet,
    word: &[Symbol],
    kind: Option<Kind>,
) -> Result<Response> {
    let are_labels = || lines.iter().all(|line| label(line).is_some());
    let kind = kind.unwrap_or_else(|| if are_labels() { Kind::Dfa } else { Kind::Mealy });
    let name = |(read, line): (usize, &String)| {
        if kind != Kind::Dfa {
            return Ok(output(line));
        }
        label(line).map(digit).ok_or_else(|| {
            let (answer, word) = (cut(line.trim()), inputs.shown(&word[..read]));
            oracle_error(
                error!("the program answered {answer:?} after {word}, and not 1 or 0"),
                "an acceptor answers the reset and each input with 1 or 0; for other outputs, \
                 pass --kind mealy",
            )
        })
    };
    let outputs = lines.iter().enumerate();
    let outputs = outputs.skip(usize::from(kind == Kind::Mealy));
    Ok(Response {
        kind,
        names: outputs.map(name).collect::<Result<_>>()?,
        is_trace: true,
        copy: 0,
    })
}

/// A server often says nothing, and a symbol cannot be blank. Whatever a program says, it has the
/// transition, so no reply is the mark of a missing one.
fn output(text: &str) -> String {
    match &Vec::from_iter(text.split_whitespace())[..] {
        [] | [NO_OUTPUT] => EMPTY_OUTPUT.to_owned(),
        parts => parts.join(" "),
    }
}

/// As much of a line as a message shows.
pub(super) fn cut(line: &str) -> String {
    shortened(line, 80)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tabs_keep_spaces_within_outputs() {
        for (line, count, expected) in [
            ("200 OK\t404 Not Found", 2, "200 OK|404 Not Found"),
            ("200 OK\tbye\t", 2, "200 OK|bye"),
            ("200 OK", 1, "200 OK"),
            ("\tok\t", 3, "ε|ok|ε"),
            ("a b\tc", 3, "a|b|c"),
            ("xyz", 3, "x|y|z"),
        ] {
            assert_eq!(trace(line, count).unwrap().join("|"), expected);
        }
        assert_eq!(trace("200 OK bye", 2), None);
    }
}
