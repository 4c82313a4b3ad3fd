//! A sample: words with their labels, or traces with their outputs.

mod log;

use rand::seq::SliceRandom;

use crate::error::{Result, ensure, error};
use crate::machine::{Kind, Machine};
use crate::random::Rng;
use crate::word::{Alphabet, Symbol, Word};
pub use log::Log;
pub(crate) use log::{LogReading, alphabetical};

/// With fewer distinct words, none is held out.
const FEWEST_TO_SPLIT: usize = 20;

/// Words with their labels or classes, or traces with their outputs.
///
/// ```
/// use nerode::{Alphabet, Sample};
///
/// let sample = Sample::new(Alphabet::new(["a", "b"])?, [(vec![0, 1], true), (vec![1], false)])?;
/// assert_eq!(sample, Sample::parse("ab,1\nb,0")?);
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sample {
    /// [`Kind::Mealy`] for traces, [`Kind::Moore`] for words with classes, and otherwise
    /// [`Kind::Dfa`].
    pub(crate) kind: Kind,
    pub(crate) inputs: Alphabet,
    pub(crate) outputs: Alphabet,
    /// In the order of their words, so that the order of a file's lines changes nothing.
    pub(crate) rows: Vec<Row>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Row {
    pub(crate) word: Word,
    /// A word's label, or a trace's last output.
    pub(crate) label: Symbol,
    /// A trace's other outputs.
    pub(crate) earlier: Box<[Symbol]>,
    pub(crate) line: usize,
}

impl Row {
    /// How many symbols the two words begin with alike.
    pub(crate) fn shared_with(&self, other: &Self) -> usize {
        self.word
            .iter()
            .zip(&other.word)
            .take_while(|(a, b)| a == b)
            .count()
    }

    /// `machine` numbers its symbols as the sample does.
    pub(crate) fn is_met_by(&self, machine: &Machine) -> bool {
        match machine.kind() {
            Kind::Mealy => machine.trace(&self.word).eq(self.outputs()),
            _ => machine.label(&self.word) == self.label,
        }
    }

    pub(crate) fn outputs(&self) -> impl Iterator<Item = Symbol> {
        self.earlier.iter().copied().chain([self.label])
    }
}

/// Sorts as `sort_unstable` does, in a fraction of its time. Most rows differ within the first few
/// symbols, which are packed into a number, so that few comparisons have to follow a pointer.
pub(crate) fn sort_rows(rows: &mut Vec<Row>) {
    let largest = rows
        .iter()
        .map(|row| row.word.iter().copied().fold(0, Symbol::max))
        .max();
    // 0 stands for the end of a word.
    let bits = (u64::from(largest.unwrap_or(0)) + 1).ilog2() + 1;
    let key = |row: &Row| {
        let symbols = row.word.iter().take((u64::BITS / bits) as usize).zip(1..);
        let placed = symbols.map(|(&symbol, count)| (u64::from(symbol) + 1) << (64 - count * bits));
        placed.sum::<u64>()
    };
    let mut order = Vec::from_iter(rows.iter().map(key).zip(0..rows.len()));
    order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| rows[a.1].cmp(&rows[b.1])));
    *rows = Vec::from_iter(
        order
            .iter()
            .map(|&(_, index)| std::mem::take(&mut rows[index])),
    );
}

impl Sample {
    /// Words, each with whether it is in the language.
    pub fn new(alphabet: Alphabet, words: impl IntoIterator<Item = (Word, bool)>) -> Result<Self> {
        let rows = (1..).zip(words).map(|(line, (word, accepts))| Row {
            word,
            label: accepts.into(),
            earlier: Box::default(),
            line,
        });
        Self::of_rows(Kind::Dfa, alphabet, Alphabet::binary(), rows.collect())
    }

    /// Words, each with its class, for a Moore machine.
    pub fn of_classes(
        alphabet: Alphabet,
        classes: Alphabet,
        words: impl IntoIterator<Item = (Word, Symbol)>,
    ) -> Result<Self> {
        let rows = (1..).zip(words).map(|(line, (word, label))| Row {
            word,
            label,
            earlier: Box::default(),
            line,
        });
        Self::of_rows(Kind::Moore, alphabet, classes, rows.collect())
    }

    /// Words, each with an output for each of its symbols, for a Mealy machine.
    pub fn of_traces(
        alphabet: Alphabet,
        outputs: Alphabet,
        traces: impl IntoIterator<Item = (Word, Word)>,
    ) -> Result<Self> {
        let mut rows = Vec::new();
        for (line, (word, mut earlier)) in (1..).zip(traces) {
            if word.len() != earlier.len() {
                let error = error!("there are {} inputs, but not as many outputs", word.len());
                return Err(error.on_line(line));
            }
            // The empty trace says nothing.
            if let Some(label) = earlier.pop() {
                rows.push(Row {
                    word,
                    label,
                    earlier: earlier.into(),
                    line,
                });
            }
        }
        Self::of_rows(Kind::Mealy, alphabet, outputs, rows)
    }

    fn of_rows(
        kind: Kind,
        inputs: Alphabet,
        outputs: Alphabet,
        mut rows: Vec<Row>,
    ) -> Result<Self> {
        ensure!(!rows.is_empty(), "the sample has no word");
        for row in &rows {
            let checked = inputs.check(&row.word).and(outputs.check(&row.earlier));
            checked
                .and(outputs.check(&[row.label]))
                .map_err(|error| error.on_line(row.line))?;
        }
        sort_rows(&mut rows);
        Ok(Self {
            kind,
            inputs,
            outputs,
            rows,
        })
    }

    /// The kind of machine that it gives.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The symbols of its words.
    pub fn alphabet(&self) -> &Alphabet {
        &self.inputs
    }

    /// Its labels `0` and `1`, its classes, or the outputs of its traces.
    pub fn outputs(&self) -> &Alphabet {
        &self.outputs
    }

    /// Each word, in the alphabet's order, with its one label or class, or with all its outputs.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[Symbol], Vec<Symbol>)> {
        self.rows
            .iter()
            .map(|row| (&row.word[..], row.outputs().collect()))
    }

    /// These rows, renumbered in the symbols of `alphabet`.
    pub(crate) fn over(&self, alphabet: &Alphabet) -> Result<Self> {
        let mut rows = self.rows.clone();
        let symbols = Vec::from_iter(self.inputs.names().iter().map(|name| alphabet.symbol(name)));
        for row in &mut rows {
            for symbol in &mut row.word {
                let name = self.inputs.name(*symbol);
                let unknown =
                    || error!("{name:?} is not in the alphabet {alphabet}").on_line(row.line);
                *symbol = symbols[*symbol as usize].ok_or_else(unknown)?;
            }
        }
        Self::of_rows(self.kind, alphabet.clone(), self.outputs.clone(), rows)
    }

    /// The rows of each distinct word.
    pub(crate) fn distinct(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.word == b.word)
    }

    /// How many symbols of each row come after those that it shares with the row before.
    pub(crate) fn tails(&self) -> impl Iterator<Item = usize> {
        let later = self
            .rows
            .array_windows()
            .map(|[a, b]| b.word.len() - a.shared_with(b));
        self.rows
            .first()
            .map(|row| row.word.len())
            .into_iter()
            .chain(later)
    }

    /// The share of rows that any machine must get wrong, since their word has other labels too.
    pub(crate) fn outvoted_share(&self) -> f64 {
        let outvoted = self.distinct().map(|rows| {
            let alike = rows.chunk_by(|a, b| a.label == b.label).map(<[Row]>::len);
            rows.len() - alike.max().unwrap_or(0)
        });
        outvoted.sum::<usize>() as f64 / self.rows.len() as f64
    }

    pub(crate) fn with_rows(&self, mut rows: Vec<Row>) -> Self {
        sort_rows(&mut rows);
        Self {
            kind: self.kind,
            inputs: self.inputs.clone(),
            outputs: self.outputs.clone(),
            rows,
        }
    }

    pub(crate) fn has(&self, word: &[Symbol]) -> bool {
        self.rows
            .binary_search_by(|row| row.word[..].cmp(word))
            .is_ok()
    }

    /// The rows whose words `other` lacks. Symbols are matched by name.
    pub(crate) fn without(&self, other: &Self) -> Self {
        let names = self.inputs.names().iter();
        let theirs: Vec<_> = names.map(|name| other.inputs.symbol(name)).collect();
        let is_new = |row: &&Row| {
            let word: Option<Word> = row
                .word
                .iter()
                .map(|&symbol| theirs[symbol as usize])
                .collect();
            word.is_none_or(|word| !other.has(&word))
        };
        self.with_rows(self.rows.iter().filter(is_new).cloned().collect())
    }

    /// How many rows have each label.
    pub(crate) fn balance(&self) -> Vec<usize> {
        let mut counts = vec![0; self.outputs.len()];
        for row in &self.rows {
            counts[row.label as usize] += 1;
        }
        counts
    }

    pub(crate) fn lengths(&self) -> (usize, usize) {
        let lengths = || self.rows.iter().map(|row| row.word.len());
        (lengths().min().unwrap_or(0), lengths().max().unwrap_or(0))
    }

    /// Fails on the first line of the file that contradicts an earlier one.
    pub(crate) fn check_consistent(&self) -> Result<()> {
        let conflicts = self.rows.array_windows().filter_map(|[a, b]| {
            let place = match self.kind {
                Kind::Mealy => a
                    .outputs()
                    .zip(b.outputs())
                    .take(a.shared_with(b))
                    .position(|(a, b)| a != b)?,
                _ => (a.word == b.word && a.label != b.label).then_some(0)?,
            };
            Some(if a.line < b.line {
                (a, b, place)
            } else {
                (b, a, place)
            })
        });
        let Some((first, second, place)) = conflicts.min_by_key(|(_, second, _)| second.line)
        else {
            return Ok(());
        };
        let [there, here] =
            [first, second].map(|row| self.outputs.name(row.outputs().nth(place).unwrap_or(0)));
        let line = first.line;
        let error = if self.kind == Kind::Mealy {
            let word = self.inputs.shown(&second.word[..=place]);
            error!("{word} ends in the output {here} here and {there} on line {line}").with_help(
                "a Mealy machine gives one output for one sequence of inputs: fix one of them",
            )
        } else {
            let word = self.inputs.shown(&second.word);
            error!("{word} is labelled {here} here and {there} on line {line}").with_help(
                "fix one of them, or pass --noise to `nerode learn` to learn from conflicting \
                 labels",
            )
        };
        Err(error.on_line(second.line))
    }

    pub(crate) fn check_both_labels(&self) -> Result<()> {
        let Some(only) = self
            .balance()
            .iter()
            .position(|&count| count == self.rows.len())
            .filter(|_| self.kind != Kind::Mealy)
        else {
            return Ok(());
        };
        if self.kind == Kind::Moore {
            let class = self.outputs.name(only as Symbol);
            let error = error!(
                "every word has one label, {class}. That is not enough: a machine of one state \
                 fits them"
            );
            return Err(error.with_help("add words of the other classes"));
        }
        let (verb, others) = [("rejects", "in"), ("accepts", "outside")][only];
        let error = error!(
            "every word has one label, {only}. That is not enough: the machine that {verb} all \
             words fits them, and nothing speaks against it"
        );
        Err(error.with_help(format!("add words that are {others} the language")))
    }

    /// What is left to learn from, and what is held out: a tenth of the distinct words of each
    /// label, or up to a fifth where that is under 50. `None` if that would be too few to tell.
    pub(crate) fn split(&self, rng: &mut Rng) -> Option<(Self, Self)> {
        let mut groups: Vec<&[Row]> = self.distinct().collect();
        let all = groups.len();
        let mut parts = [Vec::new(), Vec::new()];
        let held = (all / 10).max((all / 5).min(50));
        groups.shuffle(rng);
        groups.sort_by_key(|rows| rows[0].label);
        for (index, rows) in groups.into_iter().enumerate() {
            parts[usize::from((index + 1) * held / all > index * held / all)]
                .extend_from_slice(rows);
        }
        let [rest, held] = parts.map(|rows| self.with_rows(rows));
        (all >= FEWEST_TO_SPLIT).then_some((rest, held))
    }

    /// `machine` with its symbols numbered as here. Those that it lacks lead to a sink.
    pub(crate) fn matched(&self, machine: &Machine) -> Result<Machine> {
        ensure!(
            (machine.kind() == Kind::Mealy) == (self.kind == Kind::Mealy),
            "a {} cannot be tested on {}",
            machine.kind(),
            self.noun()
        );
        let inputs = self.inputs.union(machine.alphabet());
        machine.extended(&inputs)?.with_outputs(&self.outputs)
    }

    /// Whether `machine`, which numbers its symbols as the sample does, is right on every row.
    pub(crate) fn is_met_by(&self, machine: &Machine) -> bool {
        self.rows.iter().all(|row| row.is_met_by(machine))
    }

    /// Whether `machine` is right on each row. Symbols are matched by name.
    pub(crate) fn verdicts(&self, machine: &Machine) -> Result<Vec<bool>> {
        let machine = self.matched(machine)?;
        Ok(self
            .rows
            .iter()
            .map(|row| row.is_met_by(&machine))
            .collect())
    }

    pub(crate) fn noun(&self) -> &'static str {
        if self.kind == Kind::Mealy {
            "traces"
        } else {
            "words"
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn rows_are_sorted_as_they_compare(
            shared in 0..70usize,
            scale in prop::sample::select(vec![1, 1000, Symbol::MAX / 2]),
            ends in prop::collection::vec(prop::collection::vec(0..3u32, 0..4), 0..40),
        ) {
            let row = |(line, end): (usize, &Word)| {
                let symbols = std::iter::repeat_n(&0, shared * (line % 2)).chain(end);
                let word = symbols.map(|symbol| symbol * scale).collect();
                Row { word, line, ..Row::default() }
            };
            let mut ours = Vec::from_iter(ends.iter().enumerate().map(row));
            let mut expected = ours.clone();
            sort_rows(&mut ours);
            expected.sort_unstable();
            prop_assert_eq!(ours, expected);
        }
    }
}
