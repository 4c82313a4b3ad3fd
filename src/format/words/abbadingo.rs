//! The Abbadingo format: the counts of words and symbols, and then a label, a length and the
//! symbols on each line.

use rustc_hash::FxHashSet;

use super::entry::{Answers, Entries, Entry};
use crate::error::{ErrorKind, Result, ensure, error};
use crate::format::spelling::MOST_SYMBOLS;
use crate::format::table::Field;
use crate::format::table::counts::{header, without_attributes};

/// The label of a word that has none.
const UNLABELLED: &str = "-1";

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// The label, the stated length and the symbols.
fn row(line: &str) -> Option<(&str, usize, &str)> {
    let (label, rest) = line.split_once(char::is_whitespace)?;
    let (length, symbols) = rest
        .trim_start()
        .split_once(char::is_whitespace)
        .unwrap_or((rest.trim_start(), ""));
    let [label, length] = [label, length].map(without_attributes);
    let is_class = label
        .parse::<u16>()
        .is_ok_and(|class| class.to_string() == label);
    (is_class || label == UNLABELLED).then_some((label, length.parse().ok()?, symbols))
}

/// Whether `text` opens with a header, and most lines after it state their own lengths, which those
/// of a table of words do not.
pub(in crate::format) fn resembles(text: &str) -> bool {
    let mut opening = lines(text)
        .map(|(_, line)| line)
        .take(50)
        .skip_while(|line| header(line).is_none() && row(line).is_none());
    let Some((1.., symbols, _)) = opening.next().and_then(header) else {
        return false;
    };
    let rest: Vec<&str> = opening.collect();
    let stated = rest
        .iter()
        .filter_map(|line| row(line))
        .filter(|(_, length, symbols)| symbols.split_whitespace().count() == *length);
    let lengths: Vec<usize> = stated.map(|(_, length, _)| length).collect();
    (symbols > 1 || lengths.iter().any(|&length| length > 0)) && 2 * lengths.len() >= rest.len()
}

/// FlexFringe writes a step of a trace as `input/output`, and gives every trace one label.
fn are_traces<'a>(rows: impl Iterator<Item = (&'a str, usize, &'a str)> + Clone) -> bool {
    let labels: FxHashSet<&str> = rows.clone().map(|(label, ..)| label).collect();
    let mut steps = rows
        .flat_map(|(.., symbols)| symbols.split_whitespace())
        .peekable();
    let is_pair = |step: &str| {
        step.split_once('/')
            .is_some_and(|(input, output)| !input.is_empty() && !output.is_empty())
    };
    labels.len() == 1 && steps.peek().is_some() && steps.all(is_pair)
}

/// Reads the lines after the header.
struct BodyReader<'a> {
    /// The number of symbols that the header states.
    most_symbols: u64,
    are_traces: bool,
    has_attributes: bool,
    /// The input symbols that were met so far.
    names: FxHashSet<&'a str>,
}

impl<'a> BodyReader<'a> {
    fn entry(&mut self, line: usize, text: &'a str) -> Result<Entry<'a>> {
        let (label, length, word) = row(text).ok_or_else(|| {
            error!("expected a label (1, 0, a higher class or -1), a length and the symbols")
        })?;
        let steps = word
            .split_whitespace()
            .map(|step| match step.split_once('/') {
                Some(parts) if self.are_traces => parts,
                _ => (step, ""),
            });
        let bare = |input| {
            if self.has_attributes {
                without_attributes(input)
            } else {
                input
            }
        };
        let (inputs, outputs): (Vec<_>, Vec<_>) =
            steps.map(|(input, output)| (bare(input), output)).unzip();
        self.names.extend(&inputs);
        let found = inputs.len();
        ensure!(
            found == length,
            "the length is given as {length}, but {found} symbols follow"
        );
        ensure!(
            self.names.len() as u64 <= self.most_symbols,
            "the header counts {} symbols, but this word brings them to {}",
            self.most_symbols,
            self.names.len()
        );
        let listed =
            |names: Vec<&str>| Field::Symbols(names.into_iter().map(str::to_owned).collect());
        // A lone symbol must not be taken for a word without spaces.
        let is_plain = found != 1 && !self.are_traces && !self.has_attributes;
        let input = if is_plain {
            Field::Text(word.into())
        } else {
            listed(inputs)
        };
        let answer = match label {
            _ if self.are_traces => listed(outputs),
            UNLABELLED => Field::Missing,
            _ => Field::Text(label.into()),
        };
        Ok(Entry {
            line,
            input,
            answer,
        })
    }
}

pub(super) fn entries(text: &str) -> Result<Entries<'_>> {
    let mut lines =
        lines(text).skip_while(|(_, line)| header(line).is_none() && row(line).is_none());
    let (first, line) = lines.next().unwrap_or((1, ""));
    let (words, symbols, has_attributes) = header(line).ok_or_else(|| {
        error!("expected the number of words and the number of symbols").on_line(first)
    })?;
    let mut reader = BodyReader {
        most_symbols: symbols,
        has_attributes,
        are_traces: are_traces(lines.clone().filter_map(|(_, line)| row(line))),
        names: FxHashSet::default(),
    };
    let mut entries = Vec::new();
    for (line, text) in lines {
        entries.push(
            reader
                .entry(line, text)
                .map_err(|error| error.on_line(line))?,
        );
    }
    let found = entries.len();
    if found as u64 != words {
        return Err(error!("the header counts {words} words, but {found} follow").on_line(first));
    }
    if symbols > MOST_SYMBOLS as u64 {
        let error = error!("the header counts {symbols} symbols, and the limit is {MOST_SYMBOLS}");
        return Err(error.of_kind(ErrorKind::Limit).on_line(first));
    }
    let answers = if reader.are_traces {
        Answers::Outputs
    } else {
        Answers::Labels
    };
    Ok(Entries::new(entries, answers))
}
