//! Whether what a model is to learn is a set of pairs. A file of two columns may also hold
//! labelled words or traces.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Identity, Input, Object};
use crate::algorithms::Algorithm;
use crate::context::Context;
use crate::error::{Error, Result, error};
use crate::format::pairs::{Pair, Pairs};
use crate::format::{Contents, ReadOptions, file};
use crate::machine::Kind;
use crate::sample::Sample;
use crate::task::Task;
use crate::task::pairs::{PairGenerator, PairSource, PairTask, Rule, StoredTask};
use crate::tutor::{Level, Tutor};
use crate::word::{Alphabet, Word};

/// Where more than one row in so many has a token of its own, the vocabulary is simply large.
const ROWS_FOR_A_STRAY: usize = 50;

impl Input {
    /// A task that is given by a function. That takes a length and a seed, and returns an input of
    /// that length with its answer, each written as in a file of [`Pairs`]. The same arguments must
    /// give the same pair.
    ///
    /// ```
    /// use nerode::job::Input;
    ///
    /// let doubling = Input::from_generator(|length, seed| {
    ///     let digits = format!("{seed:020}");
    ///     let input = String::from_iter(digits.chars().rev().cycle().take(length));
    ///     Ok((input.clone(), input.repeat(2)))
    /// });
    /// assert_eq!(doubling.named("doubling").to_string(), "doubling");
    /// ```
    pub fn from_generator(
        generator: impl Fn(usize, u64) -> Result<(String, String)> + Send + Sync + 'static,
    ) -> Self {
        let generator = PairGenerator(Arc::new(generator));
        Self::in_memory("generator", Object::Generator(generator))
    }

    /// A generator, or pairs. If `is_plain`, also any file of examples, and a task that has a
    /// reference function.
    pub(crate) fn pair_task(&self, is_plain: bool, context: &Context) -> Result<Option<PairTask>> {
        let name = self.to_string();
        let stored = self.stored_task();
        if let Some(algorithm) = Algorithm::named(&name).filter(|_| is_plain && stored.is_some()) {
            let source = PairSource::Rule(Rule::Algorithm(algorithm));
            return Ok(Some(PairTask::new(algorithm.name.into(), source, stored)));
        }
        // Unfolding a tutor only to find that it is one would double the time that it takes.
        let is_no_text = |path: &Path| !path.exists() || file::extension(path) == "toml";
        if self.path().is_some_and(is_no_text) {
            return Ok(None);
        }
        let pairs = match self.identify(Level::default(), ReadOptions::default())? {
            Identity::Memory(Object::Generator(generator)) => {
                let source = PairSource::Rule(Rule::Generator(generator.clone()));
                return Ok(Some(PairTask::new(name, source, None)));
            }
            Identity::Memory(Object::Pairs(pairs)) => Some(pairs.clone()),
            Identity::Memory(Object::Sample(sample)) if is_plain => Some(as_pairs(sample)),
            Identity::Text => self.pairs_in_text(is_plain)?,
            _ => None,
        };
        let Some(pairs) = pairs else {
            return Ok(None);
        };
        context.note_all(&pairs.notes, self.place());
        let consistent = pairs.check_consistent();
        consistent.map_err(|error| error.in_file(self.place()))?;
        if let Some(warning) = stray_token(&pairs) {
            context.note_once(warning.in_file(self.place()));
        }
        let stem = self.path().and_then(|path| path.file_stem());
        let name = stem.map_or(name, |stem| stem.to_string_lossy().into_owned());
        Ok(Some(PairTask::new(name, PairSource::File(pairs), stored)))
    }

    fn stored_task(&self) -> Option<StoredTask> {
        let path = self.path()?;
        let is_pipe = path.exists() && !path.is_file();
        (!is_pipe).then(|| StoredTask::Name(path.to_string_lossy().into_owned()))
    }

    /// `task`, which this input gave, with its labels or answers and no other teaching.
    pub(crate) fn plainly(&self, task: Task) -> Result<PairTask> {
        let name = task.name().to_owned();
        let source = match task {
            Task::Tutor(tutor) if !tutor.pairs.is_empty() => PairSource::File(listed(&tutor)?),
            Task::Tutor(tutor) => PairSource::Rule(Rule::Tutor(tutor)),
            Task::Data(data) => PairSource::File(as_pairs(&data.sample)),
            _ => return PairTask::of_words(&task),
        };
        Ok(PairTask::new(name, source, self.stored_task()))
    }

    fn pairs_in_text(&self, is_plain: bool) -> Result<Option<Arc<Pairs>>> {
        // A pipe can be read only once.
        if self.path().is_some_and(|path| !path.is_file()) {
            return is_plain.then(|| self.read_pairs()).transpose();
        }
        match self.contents(ReadOptions::default(), None) {
            Ok((_, Contents::Machine(_))) => Ok(None),
            Ok((_, Contents::Pairs(pairs))) => Ok(Some(pairs.into())),
            // Rows with no label are left out of a sample, and are a fault among pairs.
            Ok((_, Contents::Words(words))) if is_plain && words.sample.kind == Kind::Dfa => {
                Ok(Some(
                    self.read_pairs()
                        .unwrap_or_else(|_| as_pairs(&words.sample)),
                ))
            }
            _ if is_plain => self.read_pairs().map(Some),
            // Any fault is met again when the text is read as a task, with its alphabet.
            _ => Ok(None),
        }
    }
}

/// A note of a row whose token no other has, if such rows are rare: a total, say, or `n/a`.
fn stray_token(pairs: &Pairs) -> Option<Error> {
    let in_column = |tokens: &Alphabet, side: fn(&Pair) -> &Word| {
        let mut rows: Vec<Option<(usize, bool)>> = vec![None; tokens.len()];
        for pair in &pairs.rows {
            for &token in side(pair) {
                let (line, is_alone) = rows[token as usize].get_or_insert((pair.line, true));
                *is_alone &= *line == pair.line;
            }
        }
        let firsts = rows.into_iter().zip(tokens.names());
        let alone = firsts.filter_map(|(row, name)| Some((row.filter(|row| row.1)?.0, name)));
        let alone = BTreeMap::from_iter(alone);
        let (&line, name) = alone.first_key_value()?;
        let note = error!("no other row has the token {name:?} in that column");
        (alone.len() <= pairs.len() / ROWS_FOR_A_STRAY).then(|| note.on_line(line))
    };
    let note = in_column(&pairs.inputs, |pair| &pair.input)
        .or_else(|| in_column(&pairs.outputs, |pair| &pair.output))?;
    Some(note.with_help("remove the row if it is no pair of the task"))
}

/// The pairs that a task file names, in the tokens of its tapes.
fn listed(tutor: &Tutor) -> Result<Arc<Pairs>> {
    let spelled = tutor.pairs.iter().map(|(problem, answer)| {
        let answer = tutor.environment.spell_answer(problem, answer, " ");
        (tutor.spell(problem, " "), answer)
    });
    Pairs::new(spelled).map(Arc::new)
}

fn as_pairs(sample: &Sample) -> Arc<Pairs> {
    Arc::new(Pairs::of_sample(sample))
}
