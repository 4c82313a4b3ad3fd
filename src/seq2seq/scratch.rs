//! Our Transformer, trained from scratch on written problems.

pub(crate) use super::tokens::TransformerMetadata;

use super::fit::{FitConfig, Seq2SeqConfig, Seq2SeqRecord, Trainable, fit};
use super::tokens::{END, EQUALS, places_at, tokens_at};
use crate::backend::batch::MOST_ACTIVATIONS;
use crate::backend::optimiser::Optimiser;
use crate::backend::{Device, init};
use crate::error::{Result, ensure, ensure_limit};
use crate::monitor::Progress;
use crate::network::transformer::HEADS;
use crate::network::{Cell, Positions, Shape, storage};
use crate::random::{Rng, stream};
use crate::task::text::{Markers, Operation, PromptFormat, Style, TextExample};
use crate::word::Alphabet;

pub(super) const MOST_TOKENS: usize = 32_768;
const WEIGHT_DECAY: f64 = 0.1;
const SECOND_MOMENT_DECAY: f64 = 0.99;

/// The Transformer to build.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TransformerConfig {
    pub(crate) positions: Positions,
    pub(crate) hidden: usize,
    pub(crate) layers: usize,
    /// Zero for all positions.
    pub(crate) window: usize,
}

pub(crate) struct ScratchTransformer {
    pub(crate) metadata: TransformerMetadata,
    pub(crate) weights: Vec<f32>,
}

impl TransformerConfig {
    fn describe(&self, prompt_format: &PromptFormat) -> Result<TransformerMetadata> {
        prompt_format.check()?;
        let aligned_style = if prompt_format.operation == Operation::Add {
            Style::Reversed
        } else {
            Style::Plain
        };
        let is_aligned =
            prompt_format.markers == Markers::None && prompt_format.style == aligned_style;
        ensure!(
            is_aligned || self.positions != Positions::Coupled,
            "coupled positions are for reversed addition and for plain copy and reverse, without \
             markers"
        );
        let mut vocabulary = Alphabet::default();
        for token in prompt_format
            .vocabulary()
            .iter()
            .map(String::as_str)
            .chain([EQUALS, END])
        {
            vocabulary.intern(token)?;
        }
        let shape = Shape {
            layers: self.layers,
            window: self.window,
            positions: self.positions,
            places: places_at(
                self.positions,
                prompt_format,
                prompt_format.reach.unwrap_or(1),
            ),
            ..Shape::single_layer(
                Cell::Attention,
                vocabulary.len(),
                self.hidden,
                vocabulary.len(),
            )
        };
        shape.check()?;
        Ok(TransformerMetadata {
            prompt_format: *prompt_format,
            vocabulary,
            shape,
        })
    }

    /// Refuses what could not be trained, and returns the work in a step: its multiplications.
    pub(crate) fn check(&self, config: &Seq2SeqConfig) -> Result<usize> {
        config.check()?;
        let shape = self.describe(&config.prompt_format)?.shape;
        let tokens = tokens_at(&config.prompt_format, config.fit.lengths.1);
        step_work(&shape, tokens, &config.fit)
    }
}

/// The multiplications in a step on sequences of so many tokens. Refuses one that is too large.
pub(super) fn step_work(shape: &Shape, tokens: usize, config: &FitConfig) -> Result<usize> {
    // In ordinary candle operations, every head's scores are kept at each stage, with their
    // gradients.
    let stages = if config.device == Device::Metal {
        12
    } else {
        0
    };
    let scores = stages * shape.layers * HEADS * tokens;
    let per_token = 16 * shape.hidden * (shape.layers + 1) + shape.classes + scores;
    ensure_limit!(
        tokens <= MOST_TOKENS
            && config.batch * tokens * per_token + 20 * shape.size() <= MOST_ACTIVATIONS,
        "a training step of this size and length passes the limit of 4 GB"
    );
    Ok(3 * config.batch * tokens * shape.size())
}

pub(super) fn fresh_optimiser(shape: Shape, config: &FitConfig) -> Result<Optimiser> {
    let weights = init::weights(&shape, &mut stream(config.seed, "weights"));
    let mut optimiser = Optimiser::new(shape, &weights, config.rate, &config.device.open()?)?;
    let settings = &mut optimiser.adam.settings;
    settings.weight_decay = WEIGHT_DECAY;
    settings.beta2 = SECOND_MOMENT_DECAY;
    Ok(optimiser)
}

impl ScratchTransformer {
    pub(crate) fn decode(metadata: TransformerMetadata, bytes: &[u8]) -> Result<Self> {
        let Shape {
            positions,
            hidden,
            layers,
            window,
            ..
        } = metadata.shape;
        let expected = TransformerConfig {
            positions,
            hidden,
            layers,
            window,
        }
        .describe(&metadata.prompt_format)?;
        let has_tokens = expected
            .vocabulary
            .matched_with(&metadata.vocabulary)
            .is_ok();
        ensure!(
            metadata.prompt_format.reach.is_some()
                && has_tokens
                && expected.shape == metadata.shape,
            "the model's shape and vocabulary do not suit its style"
        );
        Ok(Self {
            weights: storage::decode_tensors(&metadata.shape, bytes)?,
            metadata,
        })
    }
}

struct InTraining {
    metadata: TransformerMetadata,
    optimiser: Optimiser,
}

pub(crate) fn train(
    transformer: &TransformerConfig,
    config: &Seq2SeqConfig,
    progress: &Progress,
) -> Result<(ScratchTransformer, Seq2SeqRecord)> {
    transformer.check(config)?;
    let metadata = transformer.describe(&config.prompt_format)?;
    let optimiser = fresh_optimiser(metadata.shape, &config.fit)?;
    fit(
        InTraining {
            metadata,
            optimiser,
        },
        config,
        progress,
    )
}

impl Trainable for InTraining {
    type Trained = ScratchTransformer;
    const VALIDATION_PROBLEMS: usize = 500;
    const STEPS_BETWEEN_VALIDATIONS: usize = 250;

    fn step(&mut self, examples: &[TextExample], rate: f64, rng: &mut Rng) -> Result<Option<f32>> {
        self.optimiser.set_rate(rate);
        self.optimiser.step(self.metadata.batch(examples, rng))
    }

    fn snapshot(&self) -> Result<ScratchTransformer> {
        let weights = self.optimiser.weights()?;
        self.metadata.shape.check_finite(&weights)?;
        Ok(ScratchTransformer {
            metadata: self.metadata.clone(),
            weights,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_memory_counts_attention_where_it_is_kept() {
        let transformer = TransformerConfig {
            positions: Positions::Rotary,
            hidden: 64,
            layers: 2,
            window: 0,
        };
        let prompt_format = PromptFormat {
            operation: Operation::Copy,
            style: Style::Plain,
            markers: Markers::None,
            reach: Some(400),
        };
        let fits = |device| {
            let fit = FitConfig {
                lengths: (1, 400),
                alpha: 0.1,
                steps: 1,
                batch: 32,
                rate: 0.001,
                all_steps: false,
                seed: 0,
                device,
            };
            transformer
                .check(&Seq2SeqConfig { prompt_format, fit })
                .map(drop)
                .map_err(|error| error.to_string().contains("4 GB"))
        };
        assert_eq!([Device::Cpu, Device::Metal].map(fits), [Ok(()), Err(true)]);
    }
}
