//! Samples and pairs that come from no file, or from one that needs no options.

use std::path::Path;

use super::read::{parse, read, read_pairs};
use crate::error::{Result, error};
use crate::format::pairs::Pairs;
use crate::format::spelling::sorted;
use crate::format::{ReadOptions, file};
use crate::sample::Sample;
use crate::word::{Word, composed};

impl Sample {
    /// Reads labelled words or traces: a table, JSON Lines, Abbadingo or FLaRe.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(read(path.as_ref(), ReadOptions::default(), None)?.sample)
    }

    /// Reads labelled words or traces from text in memory. Its format is told from its content.
    ///
    /// ```
    /// let traces = nerode::Sample::parse("input,output\ncoin push,ok open\npush,shut")?;
    /// assert_eq!(traces.kind(), nerode::Kind::Mealy);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        Ok(parse(&file::with_line_feeds(text), ReadOptions::default(), None)?.sample)
    }
}

impl Pairs {
    /// Reads CSV, TSV, JSON Lines, or lines such as `12+3=15` and `a b c -> c b a`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_lines(path.as_ref(), |text| read_pairs(path.as_ref(), text, None))
    }

    /// Reads pairs from text in memory, in any form that [`Pairs::load`] takes.
    pub fn parse(text: &str) -> Result<Self> {
        read_pairs(Path::new(""), &file::with_line_feeds(text), None)
    }
}

/// Labelled words whose symbols are indices into `names`, which may repeat. The alphabet is ordered
/// as a file's would be, so that both give one machine.
pub fn sample_over_names(names: &[String], mut words: Vec<(Word, bool)>) -> Result<Sample> {
    let names = Vec::from_iter(names.iter().map(|name| composed(name)));
    let alphabet = sorted(names.iter().map(|name| &**name).collect())?;
    let symbols: Option<Word> = names.iter().map(|name| alphabet.find(name)).collect();
    let symbols = symbols.ok_or_else(|| error!("a symbol is missing from its own alphabet"))?;
    for symbol in words.iter_mut().flat_map(|(word, _)| word) {
        *symbol = symbols[*symbol as usize];
    }
    Sample::new(alphabet, words)
}
