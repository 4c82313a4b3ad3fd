//! A log with a session on each line.

use super::gather::Gatherer;
use super::source::Source;
use crate::error::{Result, error};
use crate::format::words::label;
use crate::format::{epsilon, time};
use crate::word::Alphabet;

/// What stands between a line's events.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    Mark(char),
    Spaces,
    Nothing,
}

impl Joint {
    /// A mark that is part of an event, as in `SYN(V,V) ACK`, does not part events.
    fn of(lines: &[&str], known: Option<&Alphabet>) -> Self {
        let names = known.map_or(&[][..], Alphabet::names);
        let parts = |&mark: &char| {
            let is_inside = |line: &&str| {
                line.contains(' ') && !line.contains(mark) || line.contains(['(', '['])
            };
            lines.iter().any(|line| line.contains(mark))
                && match known {
                    _ if mark == '\t' => true,
                    Some(_) => {
                        !lines[0].starts_with('[') && !names.iter().any(|name| name.contains(mark))
                    }
                    None => !lines.iter().any(is_inside),
                }
        };
        match ['\t', ',', ';'].into_iter().find(parts) {
            Some(mark) => Self::Mark(mark),
            None if known.is_some() || lines.iter().any(|line| line.contains([' ', '['])) => {
                Self::Spaces
            }
            None => Self::Nothing,
        }
    }

    fn split(self, line: &str) -> Vec<&str> {
        match self {
            Self::Mark(mark) => line.split(mark).map(str::trim).collect(),
            Self::Spaces => line.split_whitespace().collect(),
            Self::Nothing => line.matches(|_| true).collect(),
        }
    }
}

/// In PAutomaC's and Abbadingo's files, two numbers come first. Each other line gives its length,
/// in Abbadingo's after a label. Returns how many such numbers a line has.
fn counted(lines: &[&str]) -> Option<usize> {
    let (first, rest) = lines.split_first()?;
    let sizes: Vec<usize> = first
        .split(' ')
        .map(|part| part.parse().ok())
        .collect::<Option<_>>()?;
    let fits = |&numbers: &usize| {
        rest.iter().all(|line| {
            let parts = Joint::Spaces.split(line);
            parts.len() >= numbers && parts[numbers - 1].parse() == Ok(parts.len() - numbers)
        })
    };
    [1, 2]
        .into_iter()
        .find(fits)
        .filter(|_| sizes.len() == 2 && rest.len() > 1)
}

/// Whether every line ends in a label, and both labels occur.
fn may_have_labels(lines: &[&str], joint: Joint) -> bool {
    let last = |line: &&str| label(joint.split(line).last()?);
    let labels: Option<Vec<bool>> = lines.iter().map(last).collect();
    joint != Joint::Nothing
        && labels.is_some_and(|labels| labels.contains(&true) && labels.contains(&false))
}

fn is_comment(line: &str) -> bool {
    line.starts_with("# ")
}

pub(super) fn read(source: Source, gatherer: &mut Gatherer) -> Result<()> {
    let opening = source.opening.clone();
    let lines = opening.lines().map(str::trim);
    let lines = Vec::from_iter(lines.filter(|line| !line.is_empty() && !is_comment(line)));
    let is_timed = |line: &&str| line.split([' ', '\t', ',', ';']).take(4).any(time::is_time);
    if !lines.is_empty() && lines.iter().all(is_timed) {
        let help = "make a table of it, under a header such as session,time,event";
        return Err(
            error!("each line has a time, so it is an event and not a session").with_help(help),
        );
    }
    if let Some(numbers) = counted(&lines) {
        let note = "the first line is read as a header, and each other as a length and a session";
        gatherer.notes.push(note.to_owned());
        gatherer
            .notes
            .extend((numbers == 2).then(|| "the labels are not read".to_owned()));
        let mut is_header = true;
        return source.each_line(|text, line| {
            if std::mem::take(&mut is_header) {
                return Ok(());
            }
            gatherer.session("", line, text.split_whitespace().skip(numbers))
        });
    }
    let usual = Joint::of(&lines, None);
    if gatherer.known.is_none()
        && usual == Joint::Nothing
        && lines.iter().any(|line| line.len() > 1)
    {
        let note = "the lines have no spaces, so each character is read as an event";
        gatherer.notes.push(note.to_owned());
    }
    if gatherer.known.is_none() && may_have_labels(&lines, usual) {
        let note = "each line ends in what may be a label, and that is read as an event; if it is \
                    a label, leave out --unlabelled";
        gatherer.notes.push(note.to_owned());
    }
    source.each_line(|text, line| {
        // With a machine at hand, a line's reading does not depend on when it arrives.
        let joint = gatherer
            .known
            .map_or(usual, |known| Joint::of(&[text], Some(known)));
        match joint {
            _ if is_comment(text)
                && gatherer
                    .known
                    .is_none_or(|known| known.symbol("#").is_none()) =>
            {
                Ok(())
            }
            Joint::Spaces => gatherer.spelled("", line, text),
            _ if epsilon::is_spelling(text) => gatherer.spelled("", line, text),
            _ => gatherer.session("", line, joint.split(text)),
        }
    })
}
