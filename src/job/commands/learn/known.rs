//! What the user knows before a machine is learned: words that matter, and an earlier machine.

use crate::context::Context;
use crate::error::{Result, error};
use crate::format::{ReadOptions, file, words};
use crate::job::input::Input;
use crate::learn::active::Suite;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::sample::Sample;
use crate::word::{Alphabet, Word};

pub(super) enum Known {
    /// Words whose answers are left to the oracle.
    Bare(Vec<Word>),
    Answered(Sample),
}

impl Known {
    /// `input` is a word, or a file of words with or without their answers.
    pub(super) fn read(
        input: &Input,
        options: ReadOptions,
        alphabet: &Alphabet,
        context: &Context,
    ) -> Result<Self> {
        let answered = || {
            let sample = input.sample(options, Some(alphabet), context)?;
            Ok(Self::Answered(sample.into_owned()))
        };
        let is_plain = options.labels.is_none() && options.format.is_none();
        let Some(path) = input.path().filter(|_| is_plain) else {
            return answered();
        };
        if !path.exists() {
            let neither = |cause| error!("--known {input} is no file, and no word: {cause}");
            let word = word(&path.to_string_lossy(), alphabet).map_err(neither)?;
            return Ok(Self::Bare(vec![word]));
        }
        let bare = file::parse_lines(path, |text| bare_words(text, alphabet));
        // Over 0 and 1, the line `0 1` is a word and its label. FLaRe keeps its labels apart.
        let is_label = |name: &String| words::label(name).is_some();
        let may_have_labels =
            alphabet.names().iter().any(is_label) || file::extension(path) == "tok";
        match bare {
            Ok(None) => answered(),
            Ok(Some(words)) if may_have_labels => answered().or(Ok(Self::Bare(words))),
            Ok(Some(words)) => Ok(Self::Bare(words)),
            Err(error) => answered().map_err(|theirs| if may_have_labels { theirs } else { error }),
        }
    }

    pub(super) fn longest(&self) -> usize {
        match self {
            Self::Bare(words) => words.iter().map(Vec::len).fold(0, usize::max),
            Self::Answered(sample) => sample.lengths().1,
        }
    }
}

/// Commas may stand between the symbols, as they do in `--alphabet`.
fn word(text: &str, alphabet: &Alphabet) -> Result<Word> {
    let with_spaces = || alphabet.parse(&text.replace(',', " "));
    alphabet.parse(text).or_else(|_| with_spaces())
}

/// A word a line, unless the file is a table or its first line is no word.
fn bare_words(text: &str, alphabet: &Alphabet) -> Result<Option<Vec<Word>>> {
    let first = text.trim().lines().next().unwrap_or_default();
    if first.contains('\t') || alphabet.parse(first).is_err() {
        return Ok(None);
    }
    let parse = |(number, line)| alphabet.parse(line).map_err(|error| error.on_line(number));
    let words: Result<_> = (1..).zip(text.lines()).map(parse).collect();
    words.map(Some)
}

/// The words that tell the states of `earlier` apart, as far as `alphabet` has their symbols. A
/// learner that is right on them has every state of `earlier` that is still there.
pub(super) fn words_of(
    earlier: &Machine,
    alphabet: &Alphabet,
    progress: &Progress,
) -> Result<Vec<Word>> {
    let renamed = |word: Word| {
        let names = word.iter().map(|&input| earlier.alphabet().name(input));
        names.map(|name| alphabet.symbol(name)).collect()
    };
    let suite = Suite::new(earlier, false, progress)?;
    Ok(suite.state_tests().filter_map(renamed).collect())
}
