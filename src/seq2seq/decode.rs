//! Greedy decoding, in batches, by a Transformer or a recurrent network.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::metadata::{Metadata, Places};
use crate::error::Result;
use crate::monitor::Progress;
use crate::network::transformer::decoder::{Activations, Decoder, Input, Sequence, advance};
use crate::network::{Network, Runner, largest};
use crate::word::{Symbol, Word};

const BATCH_PROBLEMS: usize = 64;
/// About the most tokens that a Transformer reads in one pass, and that it keeps for a batch.
const PASS_TOKENS: usize = 1 << 12;
const BATCH_TOKENS: usize = 1 << 15;

/// An input, and how much to write for it.
pub(super) struct Question {
    pub(super) input: Word,
    /// So many places are written even after the end mark, so that each can be scored.
    pub(super) fewest: usize,
    pub(super) most: usize,
}

/// What a model makes of each place of a target.
#[derive(Debug, Clone, Default)]
pub(super) struct Decoded {
    /// The likeliest token other than the end mark.
    pub(super) tokens: Word,
    /// Whether the end mark is likelier still.
    ends: Vec<bool>,
}

impl Decoded {
    /// What comes before the first end mark; `None` if there is none.
    pub(super) fn answer(&self) -> Option<&[Symbol]> {
        let end = self.ends.iter().position(|&is_end| is_end)?;
        Some(&self.tokens[..end])
    }

    /// The share of the places of `answer` that are right, as Delétang et al. score it. Unless
    /// `scores_end`, the answer's length is taken as known.
    pub(super) fn share_right(&self, answer: &[Symbol], scores_end: bool) -> f64 {
        let scores_end = scores_end || answer.is_empty();
        let places = self.tokens.iter().zip(&self.ends).zip(answer);
        let right = places.filter(|&((ours, &ends), truth)| ours == truth && !(scores_end && ends));
        let has_end = scores_end && self.ends.get(answer.len()) == Some(&true);
        let count = answer.len() + usize::from(scores_end);
        (right.count() + usize::from(has_end)) as f64 / count as f64
    }
}

/// One question while it is being answered.
struct Lane<'a> {
    metadata: &'a Metadata,
    question: &'a Question,
    /// What the network must read before it writes again. Empty once the answer is complete.
    unread: VecDeque<Symbol>,
    decoded: Decoded,
    has_ended: bool,
    /// In a style, the text so far, in which the runtime looks for a call.
    text: String,
}

impl<'a> Lane<'a> {
    fn new(metadata: &'a Metadata, question: &'a Question) -> Self {
        Self {
            metadata,
            question,
            unread: metadata.prompt(&question.input).into(),
            decoded: Decoded::default(),
            has_ended: false,
            text: String::new(),
        }
    }

    /// Writes the likeliest token and, if that completes a call, the runtime's reply.
    fn write(&mut self, logits: &[f32]) {
        let (end, tokens) = logits.split_last().expect("the end mark is a class");
        let token = largest(tokens.iter().copied());
        self.unread.clear();
        self.push(token as Symbol, *end > tokens[token]);
        let outputs = &self.metadata.outputs;
        if let Some(format) = &self.metadata.prompt_format {
            self.text.extend([" ", outputs.name(token as Symbol)]);
            if let Some(reply) = format.reply(&self.text) {
                self.text.extend([" ", &reply]);
                for token in reply.split(' ').filter_map(|name| outputs.symbol(name)) {
                    self.push(token, false);
                }
            }
        }
        let count = self.decoded.tokens.len();
        if count >= self.question.most || (self.has_ended && count >= self.question.fewest) {
            self.unread.clear();
        }
    }

    fn push(&mut self, token: Symbol, is_end: bool) {
        self.decoded.tokens.push(token);
        self.decoded.ends.push(is_end);
        self.has_ended |= is_end;
        self.unread.push_back(self.metadata.after(token));
    }
}

/// Answers each question. `recurrent` holds the weights, unless they are a Transformer's.
pub(super) fn decode(
    metadata: &Metadata,
    weights: &[f32],
    recurrent: Option<&Network>,
    questions: &[Question],
    progress: &Progress,
) -> Result<Vec<Decoded>> {
    let fitting = |question: &Question| {
        let read = question.input.len() + 1;
        let in_a_pass = PASS_TOKENS / (read + first_places(metadata, question));
        in_a_pass.min(BATCH_TOKENS / (read + question.most))
    };
    let size = match recurrent {
        Some(_) => BATCH_PROBLEMS,
        None => questions.iter().map(fitting).min().unwrap_or(1),
    };
    let decode_batch = |batch: &[Question]| {
        let mut lanes = Vec::from_iter(batch.iter().map(|it| Lane::new(metadata, it)));
        match recurrent {
            Some(network) => with_recurrence(network, &mut lanes, progress)?,
            None => with_attention(metadata, weights, &mut lanes, progress)?,
        }
        Ok(Vec::from_iter(lanes.into_iter().map(|lane| lane.decoded)))
    };
    let batches = questions.par_chunks(size.clamp(1, BATCH_PROBLEMS));
    Ok(batches
        .map(decode_batch)
        .collect::<Result<Vec<_>>>()?
        .concat())
}

fn with_recurrence(network: &Network, lanes: &mut [Lane], progress: &Progress) -> Result<()> {
    let mut runner = Runner::new(network, lanes.len());
    let mut symbols = vec![0; lanes.len()];
    let mut running = Vec::from_iter(0..lanes.len());
    while !running.is_empty() {
        progress.check()?;
        for &index in &running {
            symbols[index] = lanes[index].unread.pop_front().expect("it is running");
        }
        runner.step(&symbols);
        running.retain(|&index| {
            let lane = &mut lanes[index];
            if lane.unread.is_empty() {
                lane.write(&Vec::from_iter(runner.logits(index)));
            }
            !lane.unread.is_empty()
        });
    }
    Ok(())
}

/// The places that a Transformer's first pass writes. Blanks do not wait for what is written.
fn first_places(metadata: &Metadata, question: &Question) -> usize {
    match metadata.blanks {
        true => question.fewest.clamp(1, PASS_TOKENS),
        false => 1,
    }
}

fn with_attention(
    metadata: &Metadata,
    weights: &[f32],
    lanes: &mut [Lane],
    progress: &Progress,
) -> Result<()> {
    let shape = &metadata.shape;
    let decoder = Decoder { shape, weights };
    let feed = |sequence: &mut Sequence, lane: &mut Lane, places: &Places, wanted: usize| {
        let rows = lane.unread.drain(..).zip(sequence.read..);
        sequence.unread.extend(rows.map(|(row, index)| Input {
            row,
            action_row: None,
            place: places.at(index),
        }));
        // Writing ends where the table of positions does.
        let is_past = |input: &Input| input.place as usize >= shape.places;
        if shape.positions.has_table() && sequence.unread.iter().any(is_past) {
            sequence.unread.clear();
        }
        sequence.wanted = wanted.min(sequence.unread.len());
    };
    let mut sequences = Vec::from_iter(lanes.iter().map(|_| Sequence::default()));
    let mut all_places = Vec::new();
    for (sequence, lane) in sequences.iter_mut().zip(&mut *lanes) {
        let places = metadata.places(&lane.question.input, |spare| spare / 2);
        let wanted = first_places(metadata, lane.question);
        lane.unread.push_front(shape.symbols as Symbol);
        (lane.unread).extend(std::iter::repeat_n(metadata.blank(), wanted - 1));
        feed(sequence, lane, &places, wanted);
        all_places.push(places);
    }
    let mut kept = Activations::default();
    while sequences.iter().any(|sequence| sequence.wanted > 0) {
        progress.check()?;
        decoder.forward(&mut sequences, &mut kept);
        let mut logits = kept.logits.chunks(shape.classes);
        for (sequence, lane) in sequences.iter().zip(&mut *lanes) {
            (logits.by_ref().take(sequence.wanted)).for_each(|logits| lane.write(logits));
        }
        advance(&mut sequences);
        for ((sequence, lane), places) in sequences.iter_mut().zip(&mut *lanes).zip(&all_places) {
            feed(sequence, lane, places, 1);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_is_scored_only_where_lengths_vary() {
        let decoded = Decoded {
            tokens: vec![1, 0, 1, 1],
            ends: vec![false, false, true, true],
        };
        assert_eq!(decoded.answer(), Some(&[1, 0][..]));
        assert_eq!(decoded.share_right(&[1, 1, 1], false), 2.0 / 3.0);
        assert_eq!(decoded.share_right(&[1, 1, 1], true), 2.0 / 4.0);
        assert_eq!(decoded.share_right(&[1, 0], true), 1.0);
        assert_eq!(decoded.share_right(&[], false), 0.0);
    }
}
