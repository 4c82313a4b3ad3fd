//! From the text of a file to its examples, whatever its format.

use std::path::Path;

use super::entry::Entries;
use super::sample::{self, Examples, Words};
use super::{abbadingo, columns, flare};
use crate::error::{Result, error};
use crate::format::log::{self, LogOptions};
use crate::format::pairs::Pairs;
use crate::format::table::{Purpose, Table};
use crate::format::text::Text;
use crate::format::{InputFormat, ReadOptions, file};
use crate::monitor::Progress;
use crate::word::Alphabet;

/// The entries in the `text` of the file `path`, and whether its rows may be events.
fn entries<'a>(
    path: &Path,
    text: &'a str,
    options: &ReadOptions,
    purpose: Purpose,
) -> Result<(Entries<'a>, bool)> {
    let entries = match options.format_of(path, text) {
        InputFormat::Table | InputFormat::Jsonl => {
            let table = Table::open(
                Text::in_memory(text),
                &file::extension(path),
                options,
                purpose,
            )?;
            let table = table.ok_or_else(|| columns::no_columns(options, purpose))?;
            return columns::entries(table, options, purpose);
        }
        InputFormat::Abbadingo => abbadingo::entries(text)?,
        InputFormat::Flare => flare::entries(path, text, options.labels)?,
        InputFormat::Xes => return Err(columns::is_a_log()),
        _ => {
            return Err(error!(
                "this is a machine, and inputs with their labels or outputs are needed"
            ));
        }
    };
    Ok((entries, false))
}

/// What the `text` of the file `path` holds. It is words, or an error, unless it `may_be_pairs`.
pub(crate) fn examples(
    path: &Path,
    text: &str,
    options: ReadOptions,
    alphabet: Option<&Alphabet>,
    may_be_pairs: bool,
) -> Result<Examples> {
    let (entries, may_be_events) = entries(path, text, &options, Purpose::Examples)?;
    if may_be_events && columns::are_steps(&entries.entries) {
        let columns = LogOptions {
            format: options.format,
            separator: options.separator,
            ..LogOptions::default()
        };
        let (sample, notes) =
            log::read_traces(Text::in_memory(text), columns, &Progress::silent())?;
        let sample = alphabet
            .map(|alphabet| sample.over(alphabet))
            .unwrap_or(Ok(sample))?;
        return Ok(Examples::Words(Words { sample, notes }));
    }
    sample::examples(
        entries,
        &options,
        alphabet,
        may_be_pairs && options.kind.is_none(),
    )
}

fn words(
    path: &Path,
    text: &str,
    options: ReadOptions,
    alphabet: Option<&Alphabet>,
) -> Result<Words> {
    match examples(path, text, options, alphabet, false)? {
        Examples::Words(words) => Ok(words),
        Examples::Pairs(_) => unreachable!("pairs were not allowed"),
    }
}

pub(crate) fn read(
    path: &Path,
    options: ReadOptions,
    alphabet: Option<&Alphabet>,
) -> Result<Words> {
    file::parse_lines(path, |text| words(path, text, options, alphabet))
}

/// Every line of `text` ends in LF alone.
pub(crate) fn parse(
    text: &str,
    options: ReadOptions,
    alphabet: Option<&Alphabet>,
) -> Result<Words> {
    words(Path::new(""), text, options, alphabet)
}

/// The `text` of the file `path` as pairs, even if it could be labelled words or traces.
pub(crate) fn read_pairs(path: &Path, text: &str, format: Option<InputFormat>) -> Result<Pairs> {
    let mut options = ReadOptions {
        format,
        ..ReadOptions::default()
    };
    match options.format_of(path, text) {
        InputFormat::Abbadingo | InputFormat::Flare => {
            return Ok(Pairs::of_sample(&words(path, text, options, None)?.sample));
        }
        // Rows of numbers may look like arcs.
        InputFormat::Att => options.format = Some(InputFormat::Table),
        _ => {}
    }
    let (entries, _) = entries(path, text, &options, Purpose::Pairs)?;
    Pairs::of_entries(entries.entries, entries.notes)
}
