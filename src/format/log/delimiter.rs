//! What stands between the events of a session that is written in one line or cell.

use rustc_hash::FxHashSet;

use super::time::is_time;
use crate::error::{Result, ensure, error};
use crate::format::epsilon;
use crate::format::guess::best;
use crate::format::spelling::{SPACE_NOTE, characters, hardly_recur};
use crate::format::table::counts::{self, without_attributes};
use crate::format::table::names::label;
use crate::word::{Alphabet, SPACE};

const MARKS: [&str; 3] = ["\t", ",", ";"];

#[derive(Clone, PartialEq)]
pub(super) enum Delimiter {
    Mark(String),
    Spaces,
    /// Each character is an event.
    Nothing,
    /// As in PAutomaC's and Abbadingo's files: spaces, with so many numbers first. The last of
    /// those is the session's length.
    Counted {
        numbers: usize,
        has_attributes: bool,
    },
    /// Only the events of an automaton tell, line by line, so that how a line is read does not
    /// depend on when it arrives.
    Known,
}

/// Whether `line` is a number with a decimal comma, or with commas between its thousands.
fn is_numeral(line: &str) -> bool {
    let digits = |group: &str| group.bytes().take_while(u8::is_ascii_digit).count();
    !line.contains(|c: char| c.is_alphabetic() || c == ' ')
        && (line.matches(',').count() < 2
            || line.split(',').skip(1).all(|group| digits(group) == 3))
}

/// An event without the quotes that a spreadsheet may put round it.
pub(super) fn unquoted(event: &str) -> &str {
    let inside = event.trim().strip_prefix('"');
    inside
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(event)
}

fn spaced(text: &str) -> Vec<&str> {
    let mut parts = Vec::with_capacity((text.len() / 2).min(1024));
    match text.is_ascii() {
        true => parts.extend(text.split_ascii_whitespace()),
        false => parts.extend(text.split_whitespace()),
    }
    parts
}

impl Delimiter {
    /// The one delimiter that fits these lines. A mark that is part of an event, as in `SYN(V,V) ACK`,
    /// or of a word, as in `1,234.50`, parts nothing.
    pub(super) fn of(lines: &[&str], notes: &mut Vec<String>) -> Result<Self> {
        let texts = || lines.iter().copied();
        let has = |mark: &str| texts().filter(|line| line.contains(mark)).count();
        let are_words = !lines.is_empty()
            && (texts().all(|line| is_time(line, None))
                || hardly_recur(texts(), &[' ', ',', ';'], 2));
        let is_inside = |mark: &str| {
            let has_other = |line: &str| line.contains(' ') && !line.contains(mark);
            are_words
                || mark == "," && texts().all(is_numeral)
                || texts().any(|line| has_other(line) || line.contains(['(', '[']))
        };
        let parts = |mark: &&str| has(mark) > 0 && (*mark == "\t" || !is_inside(mark));
        let weighed = |mark| ((mark == "\t", 2 * has(mark) > lines.len()), mark);
        let mark = best(MARKS.into_iter().filter(parts).map(weighed), |_, _| true);
        let mark = mark.map_err(|[a, b]| {
            error!("either `{a}` or `{b}` may part the events of a session")
                .with_help(format!("pass --separator='{a}' or --separator='{b}'"))
        })?;
        let is_list = |line: &str| line.starts_with('[') && line.contains(['\'', '"', ',']);
        let delimiter = match mark {
            Some(mark) => Self::Mark(mark.to_owned()),
            None if texts().any(is_list) || has(" ") > 0 && !are_words => Self::Spaces,
            None => Self::Nothing,
        };
        if delimiter == Self::Nothing && texts().any(|line| line.len() > 1) {
            let unspaced = "the lines have no spaces, so each character is read as an event";
            notes.push(if has(" ") > 0 { SPACE_NOTE } else { unspaced }.to_owned());
        }
        let labels: Option<FxHashSet<bool>> = texts()
            .map(|line| label(delimiter.events(line, None).ok()?.last()?))
            .collect();
        if delimiter != Self::Nothing && labels.is_some_and(|labels| labels.len() == 2) {
            let note = "each line ends in what may be a label, and that is read as an event; if \
                        it is a label, leave out --unlabelled";
            notes.push(note.to_owned());
        }
        Ok(delimiter)
    }

    /// The delimiter of a file whose first line holds counts, if most of the others give their lengths.
    pub(super) fn counted(lines: &[&str]) -> Option<Self> {
        let (first, rest) = lines.split_first()?;
        let (_, _, has_attributes) = counts::header(first)?;
        let fitting = |delimiter: &Self| {
            rest.iter()
                .filter(|line| delimiter.events(line, None).is_ok())
                .count()
        };
        let delimiters = [2, 1].map(|numbers| Self::Counted {
            numbers,
            has_attributes,
        });
        let delimiter = delimiters.into_iter().max_by_key(fitting)?;
        (rest.len() > 1 && 10 * fitting(&delimiter) >= 9 * rest.len()).then_some(delimiter)
    }

    /// The events in `text`. `known` are those of the automaton that is to judge them.
    pub(super) fn events<'a>(
        &self,
        text: &'a str,
        known: Option<&'a Alphabet>,
    ) -> Result<Vec<&'a str>> {
        let is_known = |name: &str| known.is_some_and(|known| known.symbol(name).is_some());
        let names = known.map_or(&[][..], Alphabet::names);
        let inside = text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        let list = inside
            .filter(|inside| !inside.contains(']') && !inside.ends_with(' ') && !is_known("["));
        let parts =
            |mark: &&str| text.contains(mark) && !names.iter().any(|name| name.contains(mark));
        Ok(match (self, list) {
            (
                &Self::Counted {
                    numbers,
                    has_attributes,
                },
                _,
            ) => {
                let mut parts = spaced(text);
                let length = parts
                    .get(numbers - 1)
                    .and_then(|part| without_attributes(part).parse().ok());
                ensure!(
                    length == Some(parts.len().wrapping_sub(numbers)),
                    "this line does not give its length, as the others do"
                );
                parts.drain(..numbers);
                parts
                    .into_iter()
                    .map(|part| {
                        if has_attributes {
                            without_attributes(part)
                        } else {
                            part
                        }
                    })
                    .collect()
            }
            _ if is_known(text) => vec![text],
            _ if epsilon::is_spelling(text) => Vec::new(),
            (Self::Mark(mark), _) => text.split(mark.as_str()).map(unquoted).collect(),
            (Self::Nothing, _)
                if known.is_none()
                    || is_known(SPACE) && text.split(' ').any(|part| part.len() > 1) =>
            {
                text.matches(|_| true)
                    .map(|part| if part.trim().is_empty() { SPACE } else { part })
                    .collect()
            }
            (Self::Nothing, _) => characters(text).collect(),
            (_, Some(inside)) => {
                let items = inside.split(if inside.contains(',') { ',' } else { ' ' });
                items
                    .map(|item| item.trim().trim_matches(['\'', '"']))
                    .collect()
            }
            (Self::Known, _)
                if let parts = spaced(text)
                    && parts.iter().all(|part| is_known(part))
                    && !text.contains('\t') =>
            {
                parts
            }
            (Self::Known, _) if let Some(mark) = MARKS.into_iter().find(parts) => {
                text.split(mark).map(unquoted).collect()
            }
            // Only the alphabet can tell that a name holds a space, or that none are written.
            _ if let Some((known, Ok(word))) = known.map(|known| (known, known.parse(text))) => {
                word.iter().map(|&event| known.name(event)).collect()
            }
            _ => spaced(text),
        })
    }
}
