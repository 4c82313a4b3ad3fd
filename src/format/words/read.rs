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

/// The entries in the `text` of the file `path`.
fn entries<'a>(
    path: &Path,
    text: &'a str,
    options: &ReadOptions,
    purpose: Purpose,
) -> Result<Entries<'a>> {
    match options.format_of(path, text) {
        InputFormat::Table | InputFormat::Jsonl => {
            let (text, extension) = (Text::in_memory(text), file::extension(path));
            let table = Table::open(text, &extension, options, purpose)?;
            let table = table.ok_or_else(|| columns::no_columns(options, purpose))?;
            columns::entries(table, options, purpose)
        }
        InputFormat::Abbadingo => abbadingo::entries(text),
        InputFormat::Flare => flare::entries(path, text, options.labels),
        InputFormat::Xes => Err(columns::is_a_log()),
        _ => Err(error!("this is a machine, and words or pairs are needed")),
    }
}

/// What the `text` of the file `path` holds. It is words, or an error, unless it `may_be_pairs`.
pub(crate) fn examples(
    path: &Path,
    text: &str,
    options: ReadOptions,
    alphabet: Option<&Alphabet>,
    may_be_pairs: bool,
) -> Result<Examples> {
    let entries = entries(path, text, &options, Purpose::Examples)?;
    let Some([input, output]) = &entries.steps else {
        let may_be_pairs = may_be_pairs && options.kind.is_none();
        return sample::examples(entries, &options, alphabet, may_be_pairs);
    };
    let columns = LogOptions {
        format: options.format,
        separator: options.separator,
        input: Some(input),
        output: Some(output),
        ..LogOptions::default()
    };
    let text = Text::in_memory(text);
    let (mut sample, notes) = log::read_traces(text, columns, &Progress::silent())?;
    if let Some(alphabet) = alphabet {
        sample = sample.over(alphabet)?;
    }
    Ok(Examples::Words(Words { sample, notes }))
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
    let entries = entries(path, text, &options, Purpose::Pairs)?;
    Pairs::of_entries(entries.entries, entries.notes)
}
