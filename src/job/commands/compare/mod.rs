//! `compare`: are two machines equivalent?

mod differences;
mod numbers;

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use crate::any_machine::AnyMachine;
use crate::context::Context;
use crate::error::{Result, error};
use crate::format::Parsed;
use crate::format::file;
use crate::job::comparison::{Comparison, tapes_difference};
use crate::job::input::Input;
use crate::job::settings::{PictureSettings, ReadSettings, settings};
use crate::machine::{Edits, Kind, Machine, ParsedMachine, Side};
use crate::monitor::Monitor;
use crate::probabilistic::ProbabilisticAutomaton;
use crate::report::OutputFormat;
use crate::word::Alphabet;
pub use differences::{Change, ChangeKind, DistinctDifference};

const WORDS_A_SIDE: usize = 5;

settings! {
    /// Settings for [`compare`].
    pub struct CompareSettings {
        /// Draw the two together, with the differences marked: .svg, .png or .pdf.
        out: Option<PathBuf> => value("FILE");
        /// What the picture leaves out.
        picture: PictureSettings;
        /// How the two files are read.
        read: ReadSettings;
    }
}

/// Where two machines differ. Every field is `None` if they do not.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// A shortest word on which they differ, with spaces between its symbols.
    pub counterexample: Option<String>,
    /// What each of them answers to it.
    pub outputs: Option<[String; 2]>,
    /// For controllers, a problem on which a real tape gives that word.
    pub problem: Option<String>,
}

impl Difference {
    pub(super) fn of(comparison: &Comparison) -> Self {
        let machines = comparison.machines.each_ref();
        let word = comparison.word.as_ref();
        Self {
            counterexample: word.map(|word| machines[0].alphabet().spell(word)),
            outputs: word.map(|word| machines.map(|machine| machine.answer(word))),
            problem: comparison.problem.clone(),
        }
    }
}

/// What [`compare`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CompareResult {
    /// Whether they agree on every word or, if one is a tutor, on all that its tape can show.
    pub equivalent: bool,
    /// If their tables agree and they do not, why: their tapes or their probabilities differ.
    pub reason: Option<String>,
    /// Where they do not.
    #[serde(flatten)]
    pub difference: Difference,
    /// The union of the two alphabets. A symbol that a machine lacks leads to a sink in it.
    pub alphabet: Alphabet,
    /// Whether either lacks a symbol of the other.
    pub alphabets_differ: bool,
    /// Of two DFAs, the shortest few words that only the first accepts.
    pub only_first: Vec<String>,
    /// Of two DFAs, the shortest few words that only the second accepts.
    pub only_second: Vec<String>,
    /// Every distinct difference, shortest first.
    pub differences: Vec<DistinctDifference>,
    /// The changes that make them, in the order of their shortest differences.
    pub changes: Vec<Change>,
    /// False if a limit cut those two lists short.
    pub differences_complete: bool,
    #[serde(skip)]
    edits: Edits,
    #[serde(skip)]
    hidden: Vec<String>,
    #[serde(skip)]
    pub(crate) names: [String; 2],
    #[serde(skip)]
    pub(crate) comparison: Comparison,
    #[serde(skip)]
    pub(crate) sides: Option<[Side; 2]>,
    /// The symbols that each machine lacks.
    #[serde(skip)]
    pub(crate) lacked: [Alphabet; 2],
    /// Whether just one is a Mealy machine, so that the empty word was left out.
    #[serde(skip)]
    pub(crate) skips_empty_word: bool,
}

impl CompareResult {
    /// Both machines in one picture, with the differences marked. Large ones give an error.
    pub fn svg(&self) -> Result<String> {
        let svg = self.draw(OutputFormat::Svg)?;
        Ok(String::from_utf8_lossy(&svg).into_owned())
    }

    fn draw(&self, format: OutputFormat) -> Result<Vec<u8>> {
        let titles = self.names.each_ref().map(String::as_str);
        self.comparison
            .draw_edits(&self.edits, titles, &self.hidden, format)
    }
}

/// Decides exactly whether two machines are equivalent, and lists their differences.
///
/// ```
/// let result = nerode::job::compare("tomita3", "tomita3-anywhere", &Default::default(), &())?;
/// assert!(!result.equivalent && result.difference.counterexample.is_some());
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn compare(
    first: impl Into<Input>,
    second: impl Into<Input>,
    settings: &CompareSettings,
    monitor: &dyn Monitor,
) -> Result<CompareResult> {
    let context = Context::new(monitor);
    let inputs = [first.into(), second.into()];
    let options = settings.read.options()?;
    let read = |side: usize| context.guarded(|| inputs[side].parsed(options));
    let (first, second) = rayon::join(|| read(0), || read(1));
    let parsed = [first?, second?];
    // Two probabilistic automata are compared whole, and not only as the DFAs of their sessions.
    let automata = match &parsed {
        [
            Parsed::Other(AnyMachine::Probabilistic(first), _),
            Parsed::Other(AnyMachine::Probabilistic(second), _),
        ] if options.kind.is_none() => Some([first.clone(), second.clone()]),
        _ => None,
    };
    let finite = |input: &Input, parsed: Parsed| match automata {
        Some(_) => parsed.finite(),
        None => input.finite(parsed, &context),
    };
    let [first, second] = parsed;
    let readings = [finite(&inputs[0], first)?, finite(&inputs[1], second)?];
    let [first, second] = readings.each_ref().map(|reading| &reading.machine);

    let comparison = Comparison::new(first, second)?;
    let mut difference = Difference::of(&comparison);
    let names = inputs.each_ref().map(Input::to_string);
    let reason = match comparison.word {
        Some(_) => None,
        None => beyond_tables(&inputs, &readings, automata, &mut difference)?,
    };
    let [ours, theirs] = &comparison.machines;
    let alphabet = ours.alphabet().clone();
    let are_acceptors = ours.kind() == Kind::Dfa && theirs.kind() == Kind::Dfa;
    let sides = (are_acceptors && comparison.word.is_some())
        .then(|| ours.shortest_differences(theirs, WORDS_A_SIDE));
    let only_in = |side: usize| {
        let words = sides.iter().flat_map(|sides| &sides[side].words);
        words.map(|word| alphabet.spell(word)).collect()
    };
    let lacked = [lacked(first, &alphabet)?, lacked(second, &alphabet)?];
    let edits = comparison.edits(&context.progress("comparing"))?;
    settings.picture.warn_of_unknown(&[ours, theirs], &context);
    let result = CompareResult {
        differences: comparison.differences(&edits),
        changes: comparison.changes(&edits),
        differences_complete: edits.is_complete,
        edits,
        hidden: settings.picture.hide_loops.clone(),
        equivalent: comparison.word.is_none() && reason.is_none(),
        reason,
        difference,
        alphabets_differ: lacked.iter().any(|symbols| !symbols.is_empty()),
        only_first: only_in(0),
        only_second: only_in(1),
        alphabet,
        names,
        comparison,
        sides,
        lacked,
        skips_empty_word: (first.kind() == Kind::Mealy) != (second.kind() == Kind::Mealy),
    };
    if let Some(path) = &settings.out {
        file::write(path, result.draw(OutputFormat::of(path)?)?)?;
    }
    Ok(result)
}

/// What sets two inputs apart whose tables are equivalent. If a word shows it, that goes in
/// `difference`.
fn beyond_tables(
    inputs: &[Input; 2],
    readings: &[ParsedMachine; 2],
    automata: Option<[Arc<ProbabilisticAutomaton>; 2]>,
    difference: &mut Difference,
) -> Result<Option<String>> {
    let [first, second] = inputs.each_ref().map(Input::to_string);
    if let Some(automata) = automata {
        let found = numbers::disagreement([&automata[0], &automata[1]]);
        return Ok(found.map(|found| {
            let [ours, theirs] = found.probabilities;
            let event = found
                .event
                .map_or("the end".to_owned(), |it| format!("{it:?}"));
            let after = found.after.join(" ");
            let place = match &after[..] {
                "" => "at the start".to_owned(),
                after => format!("after {after:?}"),
            };
            difference.counterexample = Some(after);
            difference.outputs = Some([ours, theirs].map(|share| format!("{event}: {share}")));
            format!(
                "{place}, {event} has the probability {ours} in {first} and {theirs} in {second}"
            )
        }));
    }
    if readings[0].weights != readings[1].weights {
        let error = error!(
            "{first} and {second} agree without their weights, but nerode cannot tell whether they \
             give each word the same weight"
        );
        return Err(error.with_help("to leave the weights out, convert the files first"));
    }
    let tapes = inputs.each_ref().map(Input::declared_tapes);
    Ok(tapes_difference(
        tapes.each_ref().map(Option::as_ref),
        [&first, &second],
    ))
}

fn lacked(machine: &Machine, all: &Alphabet) -> Result<Alphabet> {
    let is_lacked = |name: &&String| machine.alphabet().symbol(name).is_none();
    Alphabet::new(all.names().iter().filter(is_lacked))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::seeded;

    /// For each of two states and the inputs `a` and `b`, a target and an output, or no transition.
    type Table = Vec<Option<(usize, &'static str)>>;

    fn any_table() -> impl Strategy<Value = Table> {
        let step = (0..2usize, prop::sample::select(vec!["", "x"]));
        prop::collection::vec(prop::option::weighted(0.7, step), 4)
    }

    fn file(table: &Table) -> Input {
        let transitions = table.iter().enumerate().filter_map(|(cell, step)| {
            let (to, output) = (*step)?;
            let (from, input) = ((cell / 2).to_string(), ["a", "b"][cell % 2]);
            Some(serde_json::json!({
                "from": from, "input": input, "to": to.to_string(), "output": output,
            }))
        });
        let machine = serde_json::json!({
            "format": "nerode-machine", "version": 1, "kind": "mealy", "alphabet": ["a", "b"],
            "start": "0", "states": [{"name": "0"}, {"name": "1"}],
            "transitions": Vec::from_iter(transitions),
        });
        Input::from_text(&machine.to_string(), None)
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn partial_machines_are_equivalent_only_if_they_know_and_say_the_same(
            one in any_table(),
            change in any_table(),
            cell in 0..4usize,
        ) {
            let mut other = one.clone();
            other[cell] = change[cell];
            let last_output = |table: &Table, word: &[u32]| {
                let step = |(state, _): (usize, _), &input: &u32| table[2 * state + input as usize];
                word.iter().try_fold((0, ""), step).map(|(_, output)| output)
            };
            let mut words = Alphabet::binary().words().take(127);
            let shortest = words.find(|word| last_output(&one, word) != last_output(&other, word));
            let found = compare(file(&one), file(&other), &Default::default(), &()).unwrap();
            prop_assert_eq!(found.equivalent, shortest.is_none());
            let word = found.difference.counterexample;
            prop_assert_eq!(word.map(|it| it.split(' ').count()), shortest.map(|it| it.len()));
        }
    }
}
