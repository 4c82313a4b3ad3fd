//! Fine-tuning every weight of a T5, with no dropout.

use std::collections::HashMap;

use candle_core::{D, Tensor, Var};
use candle_nn::ops::log_softmax;
use serde::{Deserialize, Serialize};

use super::files::{Config, Files};
use super::language_model::{Stepper, failed};
use super::prompted::Prompted;
use super::t5::{self, T5, padded};
use super::text::Text;
use super::weights::Weights;
use crate::backend::Device;
use crate::backend::adam::Adam;
use crate::error::{Error, Result, ensure_limit, error};
use crate::monitor::Progress;
use crate::network::check_weights;
use crate::random::{Rng, stream};
use crate::seq2seq::{FitConfig, Seen, Seq2SeqRecord, Trainable, Writer, fit};
use crate::task::text::{PromptFormat, TextExample};
use crate::tutor::Split;

/// A bound on the tokens in a step, which keeps T5-small under about 16 GB.
const MOST_TOKENS: usize = 8192;
const VALIDATION_PROBLEMS: usize = 100;

/// All that a checkpoint needs beside its weights, so that it runs with no download.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct T5Metadata {
    lm: String,
    #[serde(rename = "notation")]
    prompt_format: PromptFormat,
    config: t5::Config,
    tokenizer: String,
    #[serde(default)]
    seen: Seen,
}

pub(crate) struct FineTunedT5 {
    metadata: T5Metadata,
    weights: Weights,
    generator: Prompted,
}

impl FineTunedT5 {
    fn new(metadata: T5Metadata, text: Text, weights: Weights) -> Self {
        let model = Box::new(T5 {
            config: metadata.config.clone(),
            weights: weights.clone(),
        });
        let generator = Prompted {
            model,
            text,
            prompt_format: metadata.prompt_format,
            preamble: String::new(),
            seen: metadata.seen.clone(),
        };
        Self {
            metadata,
            weights,
            generator,
        }
    }

    pub(crate) fn train(
        model: &str,
        prompt_format: PromptFormat,
        config: &FitConfig,
        progress: &Progress,
    ) -> Result<(Self, Seq2SeqRecord)> {
        let files = Files { model, progress };
        let Config::T5(t5) = files.config()? else {
            return Err(error!("{model} is no T5, and only T5 is fine-tuned")
                .with_help("`nerode prompt` runs it as it is"));
        };
        let sizes = t5
            .tensors()
            .into_iter()
            .map(|(_, dimensions)| dimensions.into_iter().fold(1, usize::saturating_mul));
        check_weights(sizes.fold(0, usize::saturating_add)).map_err(|error| {
            error.with_help("T5's small and base sizes can be fine-tuned, and any size prompted")
        })?;
        let (text, tokenizer) = files.text()?;
        text.check(&prompt_format)?;
        let TextExample { prompt, target, .. } = prompt_format.longest(config.lengths.1);
        let tokens = config.batch * text.encode(&format!("{prompt} {target}"))?.len();
        ensure_limit!(
            tokens <= MOST_TOKENS,
            "a step would take {tokens} tokens, and the limit is {MOST_TOKENS}: lower --batch or \
             --length"
        );
        let mut weights = files.weights(t5.tensors(), config.device)?;
        let adam = Adam::new(weights.variables().map_err(failed)?, config.rate).map_err(failed)?;
        let metadata = T5Metadata {
            lm: model.to_owned(),
            prompt_format,
            config: t5,
            tokenizer,
            seen: Seen::Problems,
        };
        let mut rng = stream(config.seed, "validation");
        let (lengths, alpha) = (config.lengths, config.alpha);
        let validation = prompt_format.examples(
            VALIDATION_PROBLEMS,
            lengths,
            alpha,
            Split::Validation,
            &mut rng,
        );
        let model = Self::new(metadata, text, weights);
        fit(
            FineTuning {
                model,
                adam,
                config,
            },
            &validation,
            config,
            progress,
        )
    }

    pub(crate) fn as_writer(&self) -> &dyn Writer {
        self.generator.as_writer()
    }

    pub(crate) fn metadata(&self) -> &T5Metadata {
        &self.metadata
    }

    pub(crate) fn parameters(&self) -> usize {
        self.weights.0.values().map(Tensor::elem_count).sum()
    }

    pub(crate) fn encode(&self, metadata: HashMap<String, String>) -> Result<Vec<u8>> {
        let tensors = self
            .weights
            .0
            .iter()
            .map(|(name, tensor)| (format!("{name}.weight"), tensor));
        safetensors::serialize(tensors, Some(metadata)).map_err(Error::new)
    }

    pub(crate) fn decode(metadata: T5Metadata, bytes: &[u8], device: Device) -> Result<Self> {
        metadata.prompt_format.check()?;
        let found = candle_core::safetensors::load_buffer(bytes, &device.open()?);
        let weights = found
            .and_then(|found| Weights::select(found, metadata.config.tensors()))
            .map_err(Error::new)?;
        let text = Text::parse(&metadata.tokenizer)?;
        Ok(Self::new(metadata, text, weights))
    }
}

impl Weights {
    /// Makes every tensor a variable.
    pub(super) fn variables(&mut self) -> candle_core::Result<Vec<Var>> {
        let vary = |tensor: &mut Tensor| {
            Var::from_tensor(tensor).inspect(|variable| *tensor = variable.as_tensor().clone())
        };
        self.0.values_mut().map(vary).collect()
    }
}

impl T5 {
    /// The mean cross-entropy of the target tokens that are marked `true`.
    pub(super) fn loss(
        &self,
        sources: &[Vec<u32>],
        targets: &[Vec<(u32, bool)>],
    ) -> candle_core::Result<Tensor> {
        let targets = padded(targets, (0, false));
        let shifted = |row: &Vec<(u32, bool)>| {
            let earlier = row[..row.len() - 1].iter().map(|&(token, _)| token);
            [self.config.decoder_start_token_id]
                .into_iter()
                .chain(earlier)
                .collect()
        };
        let logits = self
            .encode(sources)?
            .logits(&targets.iter().map(shifted).collect::<Vec<_>>())?
            .flatten_to(1)?;
        let scored = (0..)
            .zip(targets.concat())
            .filter(|(_, (_, counts))| *counts);
        let (rows, tokens): (Vec<u32>, Vec<u32>) =
            scored.map(|(row, (token, _))| (row, token)).unzip();
        let logits = logits.index_select(&Tensor::new(rows, logits.device())?, 0)?;
        candle_nn::loss::nll(
            &log_softmax(&logits, D::Minus1)?,
            &Tensor::new(tokens, logits.device())?,
        )
    }
}

struct FineTuning<'a> {
    config: &'a FitConfig,
    model: FineTunedT5,
    adam: Adam,
}

impl Trainable for FineTuning<'_> {
    type Trained = FineTunedT5;
    const STEPS_BETWEEN_VALIDATIONS: usize = 25;

    fn step(&mut self, rate: f64, rng: &mut Rng) -> Result<Option<f32>> {
        let FineTunedT5 {
            metadata,
            weights,
            generator,
        } = &self.model;
        let end = metadata.config.eos_token_id;
        let mut sources = Vec::new();
        let mut targets = Vec::new();
        let &FitConfig {
            batch,
            lengths,
            alpha,
            ..
        } = self.config;
        let format = &metadata.prompt_format;
        for example in format.examples(batch, lengths, alpha, Split::Training, rng) {
            sources.push([generator.tokens(&example.prompt)?, vec![end]].concat());
            let mut target = Vec::new();
            for (word, is_own) in format.authored(example.target.split(' ')) {
                target.extend(
                    generator
                        .text
                        .encode(word)?
                        .into_iter()
                        .map(|token| (token, is_own)),
                );
            }
            targets.push([target, vec![(end, true)]].concat());
        }
        self.adam.settings.lr = rate;
        let loss = T5 {
            config: metadata.config.clone(),
            weights: weights.clone(),
        }
        .loss(&sources, &targets);
        loss.and_then(|loss| self.adam.descend(&loss))
            .map_err(failed)
    }

    fn writer(model: &FineTunedT5) -> &dyn Writer {
        model.as_writer()
    }

    fn snapshot(&self) -> Result<FineTunedT5> {
        // On Metal, candle's `copy` shares the buffer, which training goes on to change.
        let copies = self
            .model
            .weights
            .0
            .iter()
            .map(|(name, tensor)| Ok((name.clone(), tensor.detach().force_contiguous()?)));
        let weights = Weights(copies.collect::<candle_core::Result<_>>().map_err(failed)?);
        Ok(FineTunedT5::new(
            self.model.metadata.clone(),
            self.model.generator.text.clone(),
            weights,
        ))
    }
}
