//! The models that label words: a network, a controller that judges words, and a black box.

use crate::dataset::UNLABELLED;
use crate::error::{Error, Result, error};
use crate::machine::Kind;
use crate::monitor::Progress;
use crate::network::Network;
use crate::oracle::BlackBox;
use crate::tutor::{Controller, Environment};
use crate::word::{Alphabet, Symbol, Word};

/// A model that labels words.
pub(super) trait Classifier {
    fn inputs(&self) -> &Alphabet;

    fn outputs(&self) -> &Alphabet;

    /// The output after each prefix of each word, the empty one first, or [`UNLABELLED`] where the
    /// model does not show it. All that makes up the word's answer is shown.
    fn traces(&mut self, words: &[Word], progress: &Progress) -> Result<Vec<Word>>;
}

impl Classifier for &Network {
    fn inputs(&self) -> &Alphabet {
        self.alphabet()
    }

    fn outputs(&self) -> &Alphabet {
        Network::outputs(self)
    }

    fn traces(&mut self, words: &[Word], progress: &Progress) -> Result<Vec<Word>> {
        let mut traces = Vec::from_iter(words.iter().map(|it| Word::with_capacity(it.len() + 1)));
        self.scan_with(words, progress, |index, _, runner, lane| {
            traces[index].push(runner.output(lane));
        })?;
        Ok(traces)
    }
}

impl Classifier for &mut dyn BlackBox {
    fn inputs(&self) -> &Alphabet {
        (**self).inputs()
    }

    fn outputs(&self) -> &Alphabet {
        (**self).outputs()
    }

    fn traces(&mut self, words: &[Word], progress: &Progress) -> Result<Vec<Word>> {
        let is_mealy = self.kind() == Kind::Mealy;
        let asked = words.iter().filter(|word| !(is_mealy && word.is_empty()));
        self.forget();
        self.ask_in_batches(&Vec::from_iter(asked.cloned()))?;
        let mut traces = Vec::new();
        for word in words {
            let known = self.known_along(word).into_iter();
            let mut trace = Word::from_iter(known.map(|output| output.unwrap_or(UNLABELLED)));
            trace.resize(word.len() + 1, UNLABELLED);
            // A Mealy machine that gives only its last output is asked for the others.
            for read in (1..word.len()).filter(|_| is_mealy) {
                if trace[read] == UNLABELLED {
                    progress.check()?;
                    trace[read] = self.ask(&[word[..read].to_vec()])?[0];
                }
            }
            traces.push(trace);
        }
        Ok(traces)
    }
}

/// A controller that reads a word from its tape, and answers 1 or 0.
struct OnTapes<'a> {
    network: &'a Network,
    tapes: Environment,
    inputs: Alphabet,
    /// `0`, `1`, and what stands for any other end of an episode.
    outputs: Alphabet,
}

impl Classifier for OnTapes<'_> {
    fn inputs(&self) -> &Alphabet {
        &self.inputs
    }

    fn outputs(&self) -> &Alphabet {
        &self.outputs
    }

    fn traces(&mut self, words: &[Word], progress: &Progress) -> Result<Vec<Word>> {
        let controller = Controller::Network(self.network);
        let verdicts = self.tapes.verdicts(controller, words, progress)?;
        let trace = |(word, verdict): (&Word, Option<bool>)| {
            let mut trace = vec![UNLABELLED; word.len()];
            trace.push(verdict.map_or(2, Symbol::from));
            trace
        };
        Ok(words.iter().zip(verdicts).map(trace).collect())
    }
}

/// `network` as a model that answers as a machine of this `kind` does. `task` is for the error.
pub(super) fn classifier<'a>(
    network: &'a Network,
    kind: Kind,
    task: &str,
) -> Result<Box<dyn Classifier + 'a>> {
    if network.kind() == kind {
        return Ok(Box::new(network));
    }
    let tapes = Environment::of_network(network).filter(|_| kind == Kind::Dfa);
    match tapes.and_then(|tapes| Some((tapes.judged_alphabet()?, tapes))) {
        Some((inputs, tapes)) => Ok(Box::new(OnTapes {
            network,
            tapes,
            inputs,
            outputs: Alphabet::new(["0", "1", "?"])?,
        })),
        None => Err(cannot_test(network, task)),
    }
}

pub(super) fn cannot_test(network: &Network, task: &str) -> Error {
    let kind = network.kind();
    error!("this network acts as a {kind}, so it cannot be tested on {task}")
}
