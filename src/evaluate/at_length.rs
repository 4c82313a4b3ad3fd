//! One model's test at one length.

use super::accuracy::Score;
use crate::error::Result;
use crate::extract::Agreement;
use crate::machine::{Kind, Machine, Sampler};
use crate::monitor::Progress;
use crate::network::Network;
use crate::oracle::BlackBox;
use crate::random::Rng;
use crate::seq2seq::Generator;
use crate::tutor::{Controller, Problem, Split, Tutor};
use crate::word::{Alphabet, Symbol, Word};

pub(crate) struct Trial<'a> {
    /// So far. It knows the length and α.
    pub(crate) score: Score,
    /// How many inputs are to be tried.
    pub(crate) count: usize,
    /// From which problems they are drawn.
    pub(crate) split: Split,
    pub(crate) rng: Rng,
    pub(crate) progress: &'a Progress<'a>,
}

/// How many inputs to draw and answer at a time, to bound memory. A multiple of four keeps the
/// labels and near misses balanced.
fn chunk_sizes(count: usize, length: usize) -> impl Iterator<Item = usize> {
    let most = 4 * ((1 << 22) / (length + 1)).clamp(1, 64);
    (0..count)
        .step_by(most)
        .map(move |done| most.min(count - done))
}

fn report(progress: &Progress, score: &Score) -> Result<()> {
    let Score { count, length, .. } = score;
    progress.status(format_args!("{count} inputs tested at length {length}"));
    progress.check()
}

impl Trial<'_> {
    /// Exact match of the final answer, by free generation.
    pub(crate) fn on_text(&mut self, generator: &dyn Generator) -> Result<()> {
        let Self {
            score, split, rng, ..
        } = self;
        let format = generator.prompt_format();
        let length = score.length;
        let alpha = score.alpha.unwrap_or_default();
        Problem::check_length(length)?;
        score.beyond = match format.check_length(length) {
            Ok(()) => generator.beyond(length),
            Err(limit) => Some(limit.to_string()),
        };
        if score.beyond.is_some() {
            return Ok(());
        }
        for size in chunk_sizes(self.count, length) {
            report(self.progress, score)?;
            let problems =
                Vec::from_iter((0..size).map(|_| format.draw(length, alpha, *split, rng)));
            score.held_out &= !split.shares_any(&problems);
            let examples =
                Vec::from_iter(problems.iter().map(|problem| format.write(problem, rng)));
            let attempts = generator.evaluate(&examples, self.progress)?;
            for ((written, is_right), example) in attempts.into_iter().zip(examples) {
                score.add(is_right, || [example.prompt, example.target, written]);
            }
        }
        Ok(())
    }

    /// Exact match of the answer, in closed loop. The first problems are all nines.
    pub(crate) fn on_tapes(&mut self, network: &Network, tutor: &Tutor) -> Result<()> {
        let Self {
            score, split, rng, ..
        } = self;
        let length = score.length;
        Problem::check_length(length)?;
        let tape = &tutor.environment;
        let mut problems = tutor.tests(length, score.alpha.unwrap_or_default(), *split, rng);
        for size in chunk_sizes(self.count, length) {
            report(self.progress, score)?;
            let problems = problems.by_ref().take(size).collect::<Result<Vec<_>>>()?;
            score.held_out &= !split.shares_any(&problems);
            let answers = tape.play(
                Controller::Network(network),
                &problems,
                self.progress,
                |_, _| {},
            )?;
            let truths = tutor.expected(&problems, self.progress)?;
            for ((ours, truth), problem) in answers.into_iter().zip(truths).zip(&problems) {
                score.add(ours.as_ref() == Ok(&truth), || {
                    let ours = match ours {
                        Ok(digits) => tape.spell_output(&digits, " "),
                        Err(fault) => fault.to_string(),
                    };
                    [
                        tutor.spell(problem, " "),
                        tape.spell_output(&truth, " "),
                        ours,
                    ]
                });
            }
        }
        Ok(())
    }

    /// Random walks, on which the output after every symbol must be right. `truth` is in the
    /// network's symbols.
    pub(crate) fn on_walks(&mut self, network: &Network, truth: &Machine) -> Result<()> {
        let length = self.score.length;
        for size in chunk_sizes(self.count, length) {
            report(self.progress, &self.score)?;
            let mut words = truth.test_words(size, length..=length, &mut self.rng)?;
            for word in &mut words {
                word.truncate(length);
            }
            let mut states = vec![truth.start(); words.len()];
            let mut faults = vec![None; words.len()];
            network.scan_with(&words, self.progress, |index, read, runner, lane| {
                let last = &words[index][read.saturating_sub(1)..read];
                let expected = truth.output_after(states[index], last);
                let given = runner.output(lane);
                states[index] = truth.walk(states[index], last);
                if let Some(expected) = expected.filter(|&expected| expected != given) {
                    faults[index].get_or_insert((read, [expected, given]));
                }
            })?;
            for (word, fault) in words.iter().zip(faults) {
                self.score.add(fault.is_none(), || {
                    let (read, outputs) = fault.expect("it failed");
                    let name = |output| truth.outputs().name(output).to_owned();
                    let [expected, given] = outputs.map(name);
                    [truth.alphabet().spell(&word[..read]), expected, given]
                });
            }
        }
        Ok(())
    }

    /// Balanced words, near misses included.
    pub(crate) fn on_words(&mut self, network: &Network, truth: &Machine) -> Result<()> {
        let progress = self.progress;
        self.on_balanced(network.alphabet(), truth, |words| {
            let mut answers = vec![0; words.len()];
            network.scan_with(words, progress, |index, read, runner, lane| {
                if read == words[index].len() {
                    answers[index] = runner.output(lane);
                }
            })?;
            Ok(answers)
        })
    }

    /// The words that a network would get. Of a walk, every output that the model gives counts.
    pub(crate) fn on_black_box(&mut self, model: &mut dyn BlackBox, truth: &Machine) -> Result<()> {
        let length = self.score.length;
        let inputs = model.inputs().clone();
        if truth.kind() == Kind::Dfa {
            return self.on_balanced(&inputs, truth, |words| {
                model.forget();
                model.ask_in_batches(words)
            });
        }
        let truth = truth.reordered(&inputs)?;
        for size in chunk_sizes(self.count, length) {
            report(self.progress, &self.score)?;
            let mut words = truth.test_words(size, length..=length, &mut self.rng)?;
            for word in &mut words {
                word.truncate(length);
            }
            model.forget();
            if length > 0 || truth.kind() != Kind::Mealy {
                model.ask_in_batches(&words)?;
            }
            for word in &words {
                let fault = model.first_fault(&truth, word);
                self.score.add(fault.is_none(), || {
                    let (read, given) = fault.expect("it failed");
                    let expected = truth.outputs().name(truth.label(&word[..read]));
                    let given = model.outputs().name(given);
                    [inputs.spell(&word[..read]), expected.into(), given.into()]
                });
            }
        }
        Ok(())
    }

    /// `ask` labels words over `inputs`.
    fn on_balanced(
        &mut self,
        inputs: &Alphabet,
        truth: &Machine,
        mut ask: impl FnMut(&[Word]) -> Result<Vec<Symbol>>,
    ) -> Result<()> {
        let Self { score, rng, .. } = self;
        let length = score.length;
        let model_symbol = truth.alphabet().matched_with(inputs)?;
        let sampler = Sampler::new(truth, length)?;
        let mut pairs = Vec::new();
        for size in chunk_sizes(self.count, length) {
            report(self.progress, score)?;
            let mut words: Vec<Word> = sampler.balanced(size, length..=length, rng).collect();
            let labels: Vec<_> = words.iter().map(|word| truth.label(word)).collect();
            for symbol in words.iter_mut().flatten() {
                *symbol = model_symbol[*symbol as usize];
            }
            let answers = ask(&words)?;
            for ((label, answer), word) in labels.into_iter().zip(answers).zip(&words) {
                score.add(label == answer, || {
                    let input = inputs.spell(word);
                    [input, label.to_string(), answer.to_string()]
                });
                pairs.push((label, answer));
            }
        }
        let by_label = Agreement::between(pairs);
        score.accuracy_accepted = by_label.on_label(1);
        score.accuracy_rejected = by_label.on_label(0);
        Ok(())
    }
}
