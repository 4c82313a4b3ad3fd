//! A whole session in one line or cell.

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
/// With fewer lines, anything may happen to differ in all of them.
const FEWEST_NAMES: usize = 4;

/// What stands between the events of a session.
#[derive(Clone, PartialEq)]
pub(super) enum Joint {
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

impl Joint {
    /// The one joint that fits these lines. A mark that is part of an event, as in `SYN(V,V) ACK`,
    /// or of a word, as in `1,234.50`, parts nothing.
    pub(super) fn of(lines: &[&str], notes: &mut Vec<String>) -> Result<Self> {
        let texts = || lines.iter().copied();
        let parts = |mark: &&str| {
            let is_inside = |line: &str| {
                line.contains(' ') && !line.contains(mark) || line.contains(['(', '['])
            };
            let are_words = || {
                *mark == "," && texts().all(is_numeral)
                    || hardly_recur(texts(), &[' ', ',', ';'], 2)
            };
            texts().any(|line| line.contains(mark))
                && (*mark == "\t" || !texts().any(is_inside) && !are_words())
        };
        let readings = MARKS.into_iter().filter(parts).map(|mark| {
            (
                (
                    mark == "\t",
                    texts().filter(|line| line.contains(mark)).count() * 2 / lines.len(),
                ),
                mark,
            )
        });
        let mark = best(readings, |_, _| true).map_err(|[first, second]| {
            error!("either `{first}` or `{second}` may part the events of a session").with_help(
                format_args!("pass --separator='{first}' or --separator='{second}'"),
            )
        })?;
        let is_list = |line: &str| line.starts_with('[') && line.contains(['\'', '"', ',']);
        let has_spaces = texts().any(|line| line.contains(' '));
        let (joint, note) = match mark {
            Some(mark) => (Self::Mark(mark.to_owned()), None),
            None if texts().any(is_list) => (Self::Spaces, None),
            None if !has_spaces => (
                Self::Nothing,
                Some("the lines have no spaces, so each character is read as an event")
                    .filter(|_| texts().any(|line| line.len() > 1)),
            ),
            None if hardly_recur(texts(), &[' '], 2) => (Self::Nothing, Some(SPACE_NOTE)),
            None => (Self::Spaces, None),
        };
        notes.extend(note.map(str::to_owned));
        let labels: Option<FxHashSet<bool>> = texts()
            .map(|line| label(joint.events(line, None).ok()?.last()?))
            .collect();
        if joint != Self::Nothing && labels.is_some_and(|labels| labels.len() == 2) {
            let note = "each line ends in what may be a label, and that is read as an event; if it is a label, leave out --unlabelled";
            notes.push(note.to_owned());
        }
        Ok(joint)
    }

    /// The joint of a file whose first line holds counts, if most of the others give their lengths.
    pub(super) fn counted(lines: &[&str]) -> Option<Self> {
        let (first, rest) = lines.split_first()?;
        let (_, _, has_attributes) = counts::header(first)?;
        let fitting = |joint: &Self| {
            rest.iter()
                .filter(|line| joint.events(line, None).is_ok())
                .count()
        };
        let joints = [2, 1].map(|numbers| Self::Counted {
            numbers,
            has_attributes,
        });
        let joint = joints.into_iter().max_by_key(fitting)?;
        (rest.len() > 1 && 10 * fitting(&joint) >= 9 * rest.len()).then_some(joint)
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
                let mut parts = Vec::from_iter(text.split_whitespace());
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
            (Self::Mark(mark), _) => text.split(mark.as_str()).collect(),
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
            (Self::Known, _) if text.split_whitespace().all(is_known) && !text.contains('\t') => {
                text.split_whitespace().collect()
            }
            (Self::Known, _) if let Some(mark) = MARKS.into_iter().find(parts) => {
                text.split(mark).collect()
            }
            // Only the alphabet can tell that a name holds a space, or that none are written.
            _ if let Some((known, Ok(word))) = known.map(|known| (known, known.parse(text))) => {
                word.iter().map(|&event| known.name(event)).collect()
            }
            _ => text.split_whitespace().collect(),
        })
    }
}

/// The mark after the name with which each of these lines opens, if they have names. A name is no
/// event, and comes once, where the events after it recur.
pub(super) fn name_mark(lines: &[&str], known: Option<&Alphabet>) -> Result<Option<&'static str>> {
    for mark in ["\t", ",", ";", ": ", " "] {
        let Some(rows) = lines
            .iter()
            .map(|line| line.split_once(mark))
            .collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let names = FxHashSet::from_iter(rows.iter().map(|(name, _)| name.trim()));
        let rests = || rows.iter().map(|(_, rest)| rest.trim());
        let events = Vec::from_iter(rests().flat_map(|rest| rest.split([' ', '\t', ',', ';'])));
        let kinds = FxHashSet::from_iter(events.iter().copied());
        let is_name = |name: &&str| {
            !name.contains([' ', '(', '['])
                && known.is_none_or(|known| known.symbol(name).is_none())
        };
        if names.len() < 2
            || !names.is_disjoint(&kinds)
            || !names.iter().all(is_name)
            || hardly_recur(rests(), &[' ', ',', ';'], 2)
        {
            continue;
        }
        let has_digit = |text: &&str| text.contains(|c: char| c.is_ascii_digit());
        let has_two_joints = mark != " "
            && !rests().any(|rest| rest.contains(mark))
            && rests().any(|rest| rest.contains(' '));
        let is_sure = has_two_joints
            || rows.len() >= FEWEST_NAMES
                && known.is_none()
                && events.len() > 2 * kinds.len().max(rows.len() / 2);
        if names.len() == rows.len() && is_sure {
            return Ok(Some(mark));
        }
        let is_even = rests()
            .map(|rest| rest.matches(mark).count())
            .collect::<FxHashSet<_>>()
            .len()
            == 1;
        if names.len() < rows.len()
            && rows.len() >= FEWEST_NAMES
            && is_even
            && mark != " "
            && names.iter().all(has_digit)
            && (has_two_joints || !kinds.iter().all(has_digit))
        {
            let error = error!(
                "either each line is a session, or its first cell names a session that has several lines"
            );
            return Err(error.with_help(format_args!("pass --separator='{mark}' for the first; for the second, put a header such as session{mark}event above the rows")));
        }
    }
    Ok(None)
}

/// Fails if each line has a time and something more, as a line that is one event does.
pub(super) fn check_untimed(lines: &[&str]) -> Result<()> {
    let is_timed = |line: &&str| {
        let parts = || {
            line.split([' ', '\t', ',', ';'])
                .filter(|part| !part.is_empty())
        };
        let has_time = parts()
            .take(4)
            .any(|part| part.contains(['-', ':']) && is_time(part));
        has_time && parts().count() > 1 && !is_time(line)
    };
    if !lines.is_empty() && lines.iter().all(is_timed) {
        let help = "make a table of it, under a header such as session,time,event; if each line is a word, pass --separator none";
        return Err(
            error!("each line has a time, so it is an event and not a session").with_help(help),
        );
    }
    Ok(())
}
