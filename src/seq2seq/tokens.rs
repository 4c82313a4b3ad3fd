//! Examples as tokens for our Transformer, and each token's row in a table of positions.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::backend::batch::Batch;
use crate::dataset::{Example, UNLABELLED};
use crate::network::{Positions, Shape};
use crate::random::Rng;
use crate::task::text::{Operation, PromptFormat, TextExample};
use crate::word::{Alphabet, Symbol, Word};

/// Ends a prompt.
pub(super) const EQUALS: &str = "=";
/// Ends what the model writes.
pub(super) const END: &str = "<end>";
/// Coupled rows beyond a problem's digits: the first mark's, the signs', and a last carry's.
const COUPLED_EXTRA: usize = 3;

/// The tokens that a model reads for the longest problem of this length, its first mark included.
pub(super) fn tokens_at(prompt_format: &PromptFormat, length: usize) -> usize {
    let TextExample { prompt, target, .. } = prompt_format.longest(length);
    2 + prompt.split(' ').count() + target.split(' ').count()
}

/// The rows of a table that holds every problem of this length.
pub(super) fn places_at(
    positions: Positions,
    prompt_format: &PromptFormat,
    length: usize,
) -> usize {
    match positions {
        Positions::Learned => tokens_at(prompt_format, length),
        Positions::Coupled => length + COUPLED_EXTRA,
        _ => 0,
    }
}

/// All that a checkpoint needs beside its weights.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TransformerMetadata {
    #[serde(rename = "notation")]
    pub(crate) prompt_format: PromptFormat,
    pub(crate) vocabulary: Alphabet,
    pub(crate) shape: Shape,
}

impl TransformerMetadata {
    pub(super) fn symbol(&self, token: &str) -> Symbol {
        self.vocabulary
            .symbol(token)
            .expect("the vocabulary was checked against the prompt format")
    }

    pub(super) fn prompt(&self, prompt: &str) -> Word {
        prompt
            .split(' ')
            .chain([EQUALS])
            .map(|token| self.symbol(token))
            .collect()
    }

    /// The place of the first mark, of each token of the prompt, and without end of those after it.
    ///
    /// Coupled places start at a random row in training, and in the middle of the table otherwise.
    pub(super) fn places(
        &self,
        prompt: &str,
        length: usize,
        rng: Option<&mut Rng>,
    ) -> impl Iterator<Item = u32> + use<> {
        let mut places = vec![0];
        if self.shape.positions == Positions::Coupled {
            let spare = (self.shape.places - length - COUPLED_EXTRA) as u32;
            let sign = 1 + rng.map_or(spare / 2, |rng| rng.random_range(0..=spare));
            // A digit has the place of the one in the answer that it decides.
            for _operand in prompt.split('+') {
                let first = places.len();
                places.extend((sign + 1..).take(length));
                if self.prompt_format.operation != Operation::Copy {
                    places[first..].reverse();
                }
                places.push(sign);
            }
        }
        let next = places[places.len() - 1] + 1;
        places.into_iter().chain(next..)
    }

    /// With coupled positions, problems whose places do not meet share a sequence. Otherwise rows
    /// far apart in the table would never compete for attention, and could come to look alike.
    pub(super) fn batch(&self, texts: &[TextExample], rng: &mut Rng) -> Batch {
        let mut examples: Vec<Example> = Vec::new();
        let mut places: Vec<Vec<u32>> = Vec::new();
        for text in texts {
            let example = self.example(text);
            let own: Vec<u32> = self
                .places(&text.prompt, text.length, Some(rng))
                .take(example.targets.len())
                .collect();
            let is_apart = |taken: &Vec<u32>| {
                taken.iter().all(|&other| {
                    other == 0 || own[1..].iter().all(|place| place.abs_diff(other) > 1)
                })
            };
            let shares = self.shape.positions == Positions::Coupled;
            match examples
                .last_mut()
                .zip(places.last_mut())
                .filter(|(_, taken)| shares && is_apart(taken))
            {
                Some((earlier, taken)) => {
                    earlier
                        .inputs
                        .extend([self.symbol(END)].into_iter().chain(example.inputs));
                    earlier.targets.extend(example.targets);
                    taken.extend(own);
                }
                None => {
                    examples.push(example);
                    places.push(own);
                }
            }
        }
        Batch::new(&examples, None).with_places(&places)
    }

    /// No loss is taken on the prompt, nor on what the runtime writes.
    fn example(&self, text: &TextExample) -> Example {
        let mut inputs = self.prompt(&text.prompt);
        let mut targets = vec![UNLABELLED; inputs.len()];
        for (token, is_own) in self.prompt_format.authored(&text.target) {
            let symbol = self.symbol(token);
            inputs.push(symbol);
            targets.push(if is_own { symbol } else { UNLABELLED });
        }
        targets.push(self.symbol(END));
        Example { inputs, targets }
    }
}
