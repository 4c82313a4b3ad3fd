//! A trained model of pairs, and its greedy generation.

use rayon::prelude::*;

use super::metadata::{PairMetadata, positions};
use crate::error::{Result, error};
use crate::monitor::Progress;
use crate::network::transformer::decoder::{Activations, Decoder, Input, Sequence, advance};
use crate::network::{Cell, Network, Runner, largest, storage};
use crate::seq2seq::scratch::MOST_TOKENS;
use crate::word::{Alphabet, Symbol, Word};

/// A batch holds up to this many problems, and a Transformer's about this many tokens.
const BATCH_PROBLEMS: usize = 64;
const BATCH_TOKENS: usize = 1 << 12;
const MOST_RECURRENT_TOKENS: usize = 1 << 24;

pub(crate) struct PairModel {
    pub(crate) metadata: PairMetadata,
    pub(crate) weights: Vec<f32>,
    /// The same weights, unless they are a Transformer's.
    recurrent: Option<Network>,
}

/// What a model makes of each place of an answer.
#[derive(Debug, Clone, Default)]
pub(crate) struct Written {
    /// The likeliest token other than the end.
    pub(crate) tokens: Word,
    /// Whether the end is likelier still.
    pub(crate) ends: Vec<bool>,
}

impl Written {
    /// What comes before the first end; `None` if there is no end.
    pub(crate) fn answer(&self) -> Option<&[Symbol]> {
        let end = self.ends.iter().position(|&is_end| is_end)?;
        Some(&self.tokens[..end])
    }

    /// The share of the places of `answer` that are right, as Delétang et al. score it. Unless
    /// `scores_end`, the answer's length is taken as known.
    pub(crate) fn share_right(&self, answer: &[Symbol], scores_end: bool) -> f64 {
        let scores_end = scores_end || answer.is_empty();
        let places = self.tokens.iter().zip(&self.ends).zip(answer);
        let right = places.filter(|&((ours, &ends), truth)| ours == truth && !(scores_end && ends));
        let has_end = scores_end && self.ends.get(answer.len()) == Some(&true);
        let count = answer.len() + usize::from(scores_end);
        (right.count() + usize::from(has_end)) as f64 / count as f64
    }

    fn push(&mut self, logits: &[f32]) {
        let (end, tokens) = logits.split_last().expect("the end is a class");
        let token = largest(tokens.iter().copied());
        self.tokens.push(token as Symbol);
        self.ends.push(*end > tokens[token]);
    }
}

struct Question<'a> {
    input: &'a [Symbol],
    /// The most places to write.
    places: usize,
    stops_at_end: bool,
}

impl Question<'_> {
    fn is_answered(&self, written: &Written) -> bool {
        written.tokens.len() == self.places
            || (self.stops_at_end && written.ends.last() == Some(&true))
    }
}

impl PairModel {
    pub(super) fn new(metadata: PairMetadata, weights: Vec<f32>) -> Result<Self> {
        let shape = metadata.shape;
        shape.check_finite(&weights)?;
        let numbers = |count: usize| Alphabet::new((0..count).map(|number| number.to_string()));
        let network = || {
            let [rows, classes] = [shape.symbols, shape.classes].map(numbers);
            Network::new(shape, rows?, classes?, 1.0, weights.clone())
        };
        Ok(Self {
            recurrent: (shape.cell != Cell::Attention).then(network).transpose()?,
            metadata,
            weights,
        })
    }

    pub(crate) fn decode(metadata: PairMetadata, bytes: &[u8]) -> Result<Self> {
        metadata.check()?;
        let weights = storage::decode_tensors(&metadata.shape, bytes)?;
        Self::new(metadata, weights)
    }

    fn most_positions(&self) -> usize {
        match self.metadata.shape.places {
            _ if self.recurrent.is_some() => MOST_RECURRENT_TOKENS,
            0 => MOST_TOKENS,
            places => places.min(MOST_TOKENS),
        }
    }

    /// Why the model cannot represent an input and an answer of so many tokens, if it cannot.
    pub(crate) fn beyond(&self, input: usize, answer: usize) -> Option<String> {
        let most = self.most_positions();
        (positions(input, answer) > most)
            .then(|| format!("it has positions for {most} tokens, the answer's included"))
    }

    /// Reads an input that the model can take.
    pub(crate) fn parse(&self, text: &str) -> Result<Word> {
        let inputs = &self.metadata.inputs;
        let bare = || inputs.parse(text.trim_end().trim_end_matches('='));
        let input = inputs
            .parse(text)
            .or_else(|error| bare().map_err(|_| error))?;
        match self.beyond(input.len(), 0) {
            Some(reason) => Err(error!(
                "the model cannot represent {} tokens: {reason}",
                input.len()
            )),
            None => Ok(input),
        }
    }

    /// `answer` as a user who typed `line` would write it: with no spaces, if the line has none
    /// between letters or digits and none are needed.
    pub(crate) fn spell_like(&self, answer: &[Symbol], line: &str) -> String {
        let outputs = &self.metadata.outputs;
        let words = line.split_whitespace();
        let parts_two = |(left, right): (&str, &str)| {
            left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric)
        };
        let needs_spaces = words.clone().zip(words.skip(1)).any(parts_two)
            || outputs.names().iter().any(|name| name.chars().count() > 1);
        let text = outputs.spell(answer);
        if needs_spaces {
            text
        } else {
            text.replace(' ', "")
        }
    }

    /// Writes until the end, or until the answer is twice as long as training would suggest.
    pub(crate) fn answer(&self, inputs: &[Word], progress: &Progress) -> Result<Vec<Written>> {
        let (longest_input, longest_answer) = self.metadata.longest;
        let questions = inputs.iter().map(|input| {
            let times = input.len().div_ceil(longest_input.max(1)).max(1);
            let usual = longest_answer.saturating_add(4).saturating_mul(2 * times);
            Question {
                input,
                places: usual.min(self.most_positions() - input.len() - 1),
                stops_at_end: true,
            }
        });
        self.write(&Vec::from_iter(questions), progress)
    }

    /// For each input, writes the places of an answer of this length and one more. The model is
    /// causal, so the length tells it nothing. No pair may be [`Self::beyond`] it.
    pub(crate) fn attempt<'a>(
        &self,
        pairs: impl Iterator<Item = (&'a [Symbol], usize)>,
        progress: &Progress,
    ) -> Result<Vec<Written>> {
        let questions = pairs.map(|(input, length)| Question {
            input,
            places: length + 1,
            stops_at_end: false,
        });
        self.write(&Vec::from_iter(questions), progress)
    }

    fn write(&self, questions: &[Question], progress: &Progress) -> Result<Vec<Written>> {
        let tokens = |question: &Question| question.input.len() + question.places;
        let size = match self.recurrent {
            Some(_) => BATCH_PROBLEMS,
            None => BATCH_TOKENS / questions.iter().map(tokens).max().unwrap_or(1),
        };
        let batches: Result<Vec<_>> = questions
            .par_chunks(size.clamp(1, BATCH_PROBLEMS))
            .map(|batch| match &self.recurrent {
                Some(network) => self.with_recurrence(network, batch, progress),
                None => self.with_attention(batch, progress),
            })
            .collect();
        Ok(batches?.concat())
    }

    fn with_recurrence(
        &self,
        network: &Network,
        questions: &[Question],
        progress: &Progress,
    ) -> Result<Vec<Written>> {
        let mut runner = Runner::new(network, questions.len());
        let mut written = vec![Written::default(); questions.len()];
        let prompts = questions.iter().map(|own| self.metadata.prompt(own.input));
        let prompts = Vec::from_iter(prompts);
        let mut symbols = vec![0; questions.len()];
        let mut running = Vec::from_iter(0..questions.len());
        let mut read = 0;
        while !running.is_empty() {
            progress.check()?;
            for &lane in &running {
                symbols[lane] = match written[lane].tokens.last() {
                    Some(&token) => self.metadata.after(token),
                    None => prompts[lane][read],
                };
            }
            runner.step(&symbols);
            read += 1;
            for &lane in running.iter().filter(|&&lane| read >= prompts[lane].len()) {
                written[lane].push(&Vec::from_iter(runner.logits(lane)));
            }
            running.retain(|&lane| !questions[lane].is_answered(&written[lane]));
        }
        Ok(written)
    }

    fn with_attention(&self, questions: &[Question], progress: &Progress) -> Result<Vec<Written>> {
        let metadata = &self.metadata;
        let shape = &metadata.shape;
        let decoder = Decoder {
            shape,
            weights: &self.weights,
        };
        let feed = |sequence: &mut Sequence, rows: &[Symbol], wanted| {
            let places = rows.iter().zip(sequence.read as u32..);
            sequence.unread.extend(places.map(|(&row, place)| Input {
                row,
                action_row: None,
                place,
            }));
            sequence.wanted = wanted;
        };
        let mut sequences = Vec::from_iter(questions.iter().map(|_| Sequence::default()));
        for (sequence, question) in sequences.iter_mut().zip(questions) {
            // Blanks do not wait for what is written, so one pass takes many.
            let is_at_once = metadata.blanks && !question.stops_at_end;
            let wanted = if is_at_once {
                question.places.min(BATCH_TOKENS)
            } else {
                1
            };
            let mut rows = vec![shape.symbols as Symbol];
            rows.extend(metadata.prompt(question.input));
            rows.extend(std::iter::repeat_n(metadata.after(0), wanted - 1));
            feed(sequence, &rows, wanted);
        }
        let mut written = vec![Written::default(); questions.len()];
        let mut kept = Activations::default();
        while sequences.iter().any(|sequence| sequence.wanted > 0) {
            progress.check()?;
            decoder.forward(&mut sequences, &mut kept);
            let mut logits = kept.logits.chunks(shape.classes);
            for (sequence, written) in sequences.iter().zip(&mut written) {
                for logits in logits.by_ref().take(sequence.wanted) {
                    written.push(logits);
                }
            }
            advance(&mut sequences);
            for (lane, written) in written.iter().enumerate() {
                if !questions[lane].is_answered(written)
                    && let Some(&token) = written.tokens.last()
                {
                    feed(&mut sequences[lane], &[metadata.after(token)], 1);
                }
            }
        }
        Ok(written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_is_scored_only_where_lengths_vary() {
        let written = Written {
            tokens: vec![1, 0, 1, 1],
            ends: vec![false, false, true, true],
        };
        assert_eq!(written.answer(), Some(&[1, 0][..]));
        assert_eq!(written.share_right(&[1, 1, 1], false), 2.0 / 3.0);
        assert_eq!(written.share_right(&[1, 1, 1], true), 2.0 / 4.0);
        assert_eq!(written.share_right(&[1, 0], true), 1.0);
        assert_eq!(written.share_right(&[], false), 0.0);
    }
}
