//! A pushdown automaton as a tutor, whose stack is a work tape.

use std::collections::BTreeMap;

use super::closed_loop::Controller;
use super::definition::Tutor;
use super::generator::cells;
use crate::error::Result;
use crate::machine::{Machine, State};
use crate::monitor::Progress;
use crate::pushdown::{BOTTOM, Pushdown, StackAction, Top};
use crate::tape::{Environment, Tape, Tapes};
use crate::word::{Alphabet, Word};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    /// The stack's head is on the top, or on a blank if the stack is empty.
    Reading(State),
    /// The head has moved above the top. An action writes before it moves, so a push takes two.
    Pushing(State, Top),
}

/// A tape for a word of these symbols, one for a stack of `tops` symbols, and one for the answer.
fn stack_tapes(symbols: &[String], tops: usize) -> Result<Tapes> {
    let word = Tape::input("word", "").listing(symbols.to_vec());
    let stack = Tape::work("stack", "").listing((1..=tops).map(|top| top.to_string()).collect());
    Tapes::new([word, stack, Tape::output("answer", "01")], "word")
}

impl Tutor {
    /// The tutor that reads a word, and answers 1 if `automaton` accepts it, and otherwise 0.
    pub(crate) fn of_pushdown(name: &str, automaton: &Pushdown) -> Result<Self> {
        let tops = automaton.stack_symbol_count().max(1);
        let tapes = stack_tapes(automaton.alphabet().names(), tops)?;
        let word = tapes.tapes[0].clone();
        let step = |&stage: &Stage, seen: &BTreeMap<&str, &str>| {
            let state = match stage {
                _ if seen.is_empty() => return Some((stage, "stay".to_owned())),
                Stage::Reading(state) => state,
                Stage::Pushing(state, top) => {
                    return Some((Stage::Reading(state), format!("word> stack={top}")));
                }
            };
            let answer = |accepts| Some((stage, format!("answer={} halt", u8::from(accepts))));
            let top = seen["stack"].parse().unwrap_or(BOTTOM);
            // An automaton with no stack symbol has a tape with one, which it never writes.
            if usize::from(top) > automaton.stack_symbol_count() {
                return None;
            }
            let mut symbols = automaton.alphabet().symbols();
            let Some(symbol) = symbols.find(|&it| word.name_of(it as u8) == seen["word"]) else {
                return answer(automaton.is_accepting(state, top));
            };
            let Some(rule) = automaton.rule(state, top, symbol) else {
                return answer(false);
            };
            let (next, action) = match rule.action {
                StackAction::Keep => (Stage::Reading(rule.to), "word>"),
                StackAction::Pop => (Stage::Reading(rule.to), "word> stack<"),
                StackAction::Push(top) => (Stage::Pushing(rule.to, top), "stack>?"),
            };
            Some((next, action.to_owned()))
        };
        Self::from_fn(name, tapes, Stage::Reading(0), step)
    }

    /// For each word and its label, whether `controller` answers with that label on the tapes of
    /// [`Self::of_pushdown`].
    pub(crate) fn judges_rightly(
        &self,
        controller: &Machine,
        words: &[(Word, bool)],
        progress: &Progress,
    ) -> Result<Vec<bool>> {
        let (words, labels): (Vec<_>, Vec<_>) = words.iter().cloned().unzip();
        let controller = Controller::Machine(controller);
        let verdicts = self.environment.verdicts(controller, &words, progress)?;
        let is_right = |(verdict, label)| verdict == Some(label);
        Ok(verdicts.into_iter().zip(labels).map(is_right).collect())
    }
}

impl Environment {
    /// The symbols of the words that these tapes judge, if they are a pushdown automaton's. On those
    /// tapes the empty word is a problem like any other.
    pub(crate) fn judged_alphabet(&self) -> Option<Alphabet> {
        let [word, stack, _] = &self.tapes.tapes[..] else {
            return None;
        };
        let expected = stack_tapes(word.symbols(), stack.symbols().len()).ok()?;
        (*self.tapes == expected).then(|| Alphabet::new(word.symbols()).ok())?
    }

    /// Whether `controller` accepts each word of [`Self::judged_alphabet`], or `None` where it does
    /// not answer with one 0 or 1.
    pub(crate) fn verdicts(
        &self,
        controller: Controller,
        words: &[Word],
        progress: &Progress,
    ) -> Result<Vec<Option<bool>>> {
        let problem = |word: &Word| self.problem(0, vec![cells(word.clone())]);
        let problems = Vec::from_iter(words.iter().map(problem));
        let verdict = |answer: Result<Vec<u8>>| match answer.as_deref() {
            Ok(&[label]) => Some(label == 1),
            _ => None,
        };
        let answers = self.answers(controller, &problems, progress)?;
        Ok(answers.into_iter().map(verdict).collect())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::pushdown::Rule;
    use crate::random::stream;

    #[test]
    fn the_tutor_of_a_random_automaton_gives_its_answers() {
        let alphabet = Alphabet::new(["<", "_", "ab"]).unwrap();
        for seed in 0..30 {
            let tops = seed as Top % 4;
            let rng = |key: [u32; 3]| stream(seed, &format!("{key:?}"));
            let rule = |state, top: Top, symbol| {
                let mut rng = rng([state, top.into(), symbol]);
                let action = match rng.random_range(0..8) {
                    0 => return None,
                    1..=3 if tops > 0 => StackAction::Push(rng.random_range(1..=tops)),
                    4..=6 if top != BOTTOM => StackAction::Pop,
                    _ => StackAction::Keep,
                };
                let to = rng.random_range(0..3);
                Some(Rule { to, action })
            };
            let is_accepting = |state, top: Top| rng([state, top.into(), 3]).random();
            let automaton = Pushdown::new(alphabet.clone(), 3, tops.into(), rule, is_accepting);
            let automaton = automaton.unwrap();
            let tutor = Tutor::of_pushdown("random", &automaton).unwrap();
            // Every other word gets the wrong label.
            let is_true = (0..1000).map(|index| index % 2 == 0);
            let labelled = |(word, is_true): (Word, bool)| {
                let label = automaton.accepts(&word) == is_true;
                (word, label)
            };
            let words = Vec::from_iter(alphabet.words().zip(is_true.clone()).map(labelled));
            let verdicts = tutor.judges_rightly(&tutor.machine, &words, &Progress::silent());
            assert_eq!(verdicts.unwrap(), Vec::from_iter(is_true), "{seed}");
            assert_eq!(tutor.environment.judged_alphabet().unwrap(), alphabet);
            let label = u8::from(automaton.accepts(&[])).to_string();
            for empty in ["", " ε "] {
                assert_eq!(tutor.answer(empty).unwrap(), label);
            }
        }
    }
}
