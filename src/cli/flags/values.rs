//! Values that several flags take.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::error::{Error, Result, ensure, error};
use crate::format::file;
use crate::word::Alphabet;

/// The longest word that may be asked for.
const LONGEST_WORD: usize = 10_000_000;

pub(in crate::cli) fn alphabet_file(argument: &str) -> Option<&str> {
    argument
        .strip_prefix('@')
        .filter(|path| !path.is_empty() && !path.starts_with(','))
}

/// Reads the value of `--alphabet`.
pub(in crate::cli) fn alphabet(argument: &str) -> Result<Alphabet> {
    let Some(path) = alphabet_file(argument) else {
        return Alphabet::new(argument.split(','));
    };
    file::parse_text(Path::new(path), |text| {
        let mut alphabet = Alphabet::default();
        for (line, name) in (1..)
            .zip(text.lines().flat_map(|line| line.split('\r')))
            .filter(|(_, name)| !name.trim().is_empty())
        {
            alphabet.push(name).map_err(|error| error.on_line(line))?;
        }
        ensure!(!alphabet.is_empty(), "the file lists no symbol");
        Ok(alphabet)
    })
}

pub(super) fn probability(text: &str) -> Result<f64> {
    let number = text
        .parse()
        .ok()
        .filter(|number| (0.0..=1.0).contains(number));
    number.ok_or_else(|| Error::new("expected a number from 0 to 1"))
}

pub(super) fn length(text: &str) -> Result<usize> {
    let length = text
        .trim()
        .parse()
        .map_err(|_| error!("{text:?} is not a length"))?;
    ensure!(
        length <= LONGEST_WORD,
        "the longest allowed is {LONGEST_WORD}"
    );
    Ok(length)
}

pub(super) fn lengths(text: &str) -> Result<RangeInclusive<usize>> {
    let (shortest, longest) = text.split_once("..").unwrap_or((text, text));
    let range = length(shortest)?..=length(longest.trim_start_matches('='))?;
    ensure!(!range.is_empty(), "the shorter length comes first");
    Ok(range)
}
