//! A Transformer or a recurrent network of our own, trained from scratch to write its answers.

use super::decode::{Decoded, Question, decode};
use super::metadata::{MOST_TOKENS, Metadata, longest_in, places_for, tokens_in};
use super::seen::Seen;
use super::writer::{Attempt, Writer};
use crate::error::Result;
use crate::monitor::Progress;
use crate::network::{Network, storage};
use crate::task::pairs::parse_tokens;
use crate::task::text::{PromptFormat, TextExample};
use crate::word::{Alphabet, Word};

const MOST_RECURRENT_TOKENS: usize = 1 << 24;

pub(crate) struct ScratchModel {
    pub(crate) metadata: Metadata,
    pub(crate) weights: Vec<f32>,
    /// The weights as a network that can be run, unless they are a Transformer's.
    recurrent: Option<Network>,
}

impl ScratchModel {
    pub(super) fn new(metadata: Metadata, weights: Vec<f32>) -> Result<Self> {
        let shape = metadata.shape;
        shape.check_finite(&weights)?;
        let numbers = |count: usize| Alphabet::new((0..count).map(|number| number.to_string()));
        let network = || {
            let [rows, classes] = [shape.symbols, shape.classes].map(numbers);
            Network::new(shape, rows?, classes?, 1.0, weights.clone())
        };
        Ok(Self {
            recurrent: (!shape.cell.is_transformer()).then(network).transpose()?,
            metadata,
            weights,
        })
    }

    /// Reads the weights in a checkpoint's `bytes`.
    pub(crate) fn read(metadata: Metadata, bytes: &[u8]) -> Result<Self> {
        metadata.check()?;
        let weights = storage::decode_tensors(&metadata.shape, bytes)?;
        Self::new(metadata, weights)
    }

    fn most_tokens(&self) -> usize {
        match self.metadata.shape.places {
            _ if self.recurrent.is_some() => MOST_RECURRENT_TOKENS,
            places if places == 0 || self.metadata.prompt_format.is_some() => MOST_TOKENS,
            places => places.min(MOST_TOKENS),
        }
    }

    /// Answers inputs whose targets are not known. It writes until the end mark, or until the
    /// answer is twice as long as training would suggest.
    pub(crate) fn answer(&self, inputs: Vec<Word>, progress: &Progress) -> Result<Vec<Attempt>> {
        let (longest_input, longest_target) = self.metadata.longest;
        let question = |input: Word| {
            let times = input.len().div_ceil(longest_input.max(1)).max(1);
            let usual = longest_target.saturating_add(4).saturating_mul(2 * times);
            Question {
                fewest: 0,
                most: usual.min(self.most_tokens() - input.len() - 1),
                input,
            }
        };
        let decoded = self.decode(&Vec::from_iter(inputs.into_iter().map(question)), progress)?;
        Ok(decoded.iter().map(|it| self.spelled(it)).collect())
    }

    fn decode(&self, questions: &[Question], progress: &Progress) -> Result<Vec<Decoded>> {
        let recurrent = self.recurrent.as_ref();
        decode(
            &self.metadata,
            &self.weights,
            recurrent,
            questions,
            progress,
        )
    }

    /// What was written, not yet judged.
    fn spelled(&self, decoded: &Decoded) -> Attempt {
        let answer = decoded.answer();
        let written = (self.metadata.outputs).spell(answer.unwrap_or(&decoded.tokens));
        Attempt {
            answer: answer.map(|_| written.clone()),
            written,
            ..Attempt::default()
        }
    }

    /// An example's input, and the length of its target. The model is causal, so that length
    /// tells it nothing. Fails on an input with a token that the model does not know.
    fn question(&self, example: &TextExample) -> Result<Question> {
        let metadata = &self.metadata;
        let target = parse_tokens(&metadata.outputs, &example.target);
        let places = 1 + target.map_or(example.target.len(), |target| target.len());
        let is_free = metadata.prompt_format.is_some() && !metadata.blanks;
        Ok(Question {
            input: parse_tokens(&metadata.inputs, &example.prompt)?,
            fewest: if is_free { 0 } else { places },
            most: if is_free { example.allowance() } else { places },
        })
    }

    fn judge(&self, decoded: &Decoded, example: &TextExample, scores_end: bool) -> Attempt {
        let mut attempt = self.spelled(decoded);
        if let Some(format) = &self.metadata.prompt_format {
            return Attempt::in_style(format, attempt.written, example);
        }
        if let Ok(target) = parse_tokens(&self.metadata.outputs, &example.target) {
            attempt.is_right = decoded.answer() == Some(&target);
            attempt.token_share = decoded.share_right(&target, scores_end);
        }
        if attempt.answer.is_none() {
            attempt.written += " …";
        }
        attempt
    }
}

impl Writer for ScratchModel {
    fn prompt_format(&self) -> Option<&PromptFormat> {
        self.metadata.prompt_format.as_ref()
    }

    fn own_tokens(&self) -> Option<[&Alphabet; 2]> {
        let tokens = [&self.metadata.inputs, &self.metadata.outputs];
        self.prompt_format().is_none().then_some(tokens)
    }

    fn seen(&self) -> &Seen {
        &self.metadata.seen
    }

    fn usual_count(&self) -> usize {
        500
    }

    fn why_too_long(&self, length: usize, examples: &[TextExample]) -> Option<String> {
        let most = self.most_tokens();
        let shape = &self.metadata.shape;
        let needed = match self.prompt_format() {
            Some(format) => {
                if let Some(reason) = format.beyond(length) {
                    return Some(reason);
                }
                if places_for(shape.positions, format, length) > shape.places {
                    let reach = format.reach?;
                    return Some(format!("its table of positions covers {reach} digits"));
                }
                tokens_in(longest_in(format, length))
            }
            None => {
                let questions = examples.iter().filter_map(|it| self.question(it).ok());
                let sizes = questions.map(|it| tokens_in((it.input.len(), it.most - 1)));
                sizes.fold(tokens_in((length, 0)), usize::max)
            }
        };
        (needed > most)
            .then(|| format!("it has positions for {most} tokens, the answer's included"))
    }

    fn attempt(
        &self,
        examples: &[TextExample],
        scores_end: bool,
        progress: &Progress,
    ) -> Result<Vec<Attempt>> {
        let mut questions = Vec::new();
        let ask = |example| self.question(example).map(|it| questions.push(it));
        let asked = Vec::from_iter(examples.iter().map(ask));
        let mut decoded = self.decode(&questions, progress)?.into_iter();
        let attempt = |(asked, example)| match asked {
            Ok(()) => self.judge(&decoded.next().unwrap_or_default(), example, scores_end),
            Err(unknown) => Attempt {
                written: format!("none: {unknown}"),
                ..Attempt::default()
            },
        };
        Ok(asked.into_iter().zip(examples).map(attempt).collect())
    }
}
