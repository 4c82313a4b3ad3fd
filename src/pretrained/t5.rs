//! T5 and flan-T5, with a backward pass, a padding mask and a cache.
//!
//! candle-transformers has a T5, but with no backward pass and no padding mask, and its decoder's
//! position buckets differ from the reference.

use candle_core::{D, Result, Tensor};
use candle_nn::ops::softmax;
use serde::{Deserialize, Serialize};

use super::language_model::{Begun, LanguageModel, Stepper};
use super::weights::{KvCache, MASKED, Wanted, Weights, causal_mask};
use crate::network::transformer::positions::t5_bucket;

/// The fields of `config.json` that matter, with the reference's defaults.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Config {
    vocab_size: usize,
    d_model: usize,
    d_kv: u16,
    d_ff: usize,
    num_heads: u16,
    num_layers: u8,
    num_decoder_layers: Option<u8>,
    relative_attention_num_buckets: u16,
    relative_attention_max_distance: u16,
    layer_norm_epsilon: f64,
    feed_forward_proj: FeedForward,
    tie_word_embeddings: bool,
    /// Later versions of `transformers` say with this that the head has weights of its own.
    scale_decoder_outputs: bool,
    pub(super) eos_token_id: u32,
    pub(super) decoder_start_token_id: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum FeedForward {
    Relu,
    GatedGelu,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            vocab_size: 32128,
            d_model: 512,
            d_kv: 64,
            d_ff: 2048,
            num_heads: 8,
            num_layers: 6,
            num_decoder_layers: None,
            relative_attention_num_buckets: 32,
            relative_attention_max_distance: 128,
            layer_norm_epsilon: 1e-6,
            feed_forward_proj: FeedForward::Relu,
            tie_word_embeddings: true,
            scale_decoder_outputs: true,
            eos_token_id: 1,
            decoder_start_token_id: 0,
        }
    }
}

impl Config {
    fn is_tied(&self) -> bool {
        self.tie_word_embeddings && self.scale_decoder_outputs
    }

    fn decoder_layers(&self) -> u8 {
        self.num_decoder_layers.unwrap_or(self.num_layers)
    }

    pub(super) fn tensors(&self) -> Wanted {
        let width = self.d_model;
        let heads = usize::from(self.num_heads);
        let inner = heads * usize::from(self.d_kv);
        let mut wanted = vec![("shared".to_owned(), vec![self.vocab_size, width])];
        if !self.is_tied() {
            wanted.push(("lm_head".to_owned(), vec![self.vocab_size, width]));
        }
        let stacks = [
            ("encoder", self.num_layers, &["SelfAttention"][..]),
            (
                "decoder",
                self.decoder_layers(),
                &["SelfAttention", "EncDecAttention"],
            ),
        ];
        for (stack, layers, attentions) in stacks {
            wanted.push((format!("{stack}.final_layer_norm"), vec![width]));
            wanted.push((
                buckets(stack),
                vec![self.relative_attention_num_buckets.into(), heads],
            ));
            for block in 0..layers {
                let mut add = |part: usize, name: &str, dimensions: &[usize]| {
                    wanted.push((
                        format!("{stack}.block.{block}.layer.{part}.{name}"),
                        dimensions.to_vec(),
                    ))
                };
                for (part, kind) in attentions.iter().enumerate() {
                    add(part, "layer_norm", &[width]);
                    add(part, &format!("{kind}.o"), &[width, inner]);
                    for name in ["q", "k", "v"] {
                        add(part, &format!("{kind}.{name}"), &[inner, width]);
                    }
                }
                add(attentions.len(), "layer_norm", &[width]);
                add(attentions.len(), "DenseReluDense.wo", &[width, self.d_ff]);
                for name in if self.feed_forward_proj == FeedForward::Relu {
                    &["wi"][..]
                } else {
                    &["wi_0", "wi_1"]
                } {
                    add(
                        attentions.len(),
                        &format!("DenseReluDense.{name}"),
                        &[self.d_ff, width],
                    );
                }
            }
        }
        wanted
    }
}

fn buckets(stack: &str) -> String {
    format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias")
}

#[derive(Clone)]
pub(super) struct T5 {
    pub(super) config: Config,
    pub(super) weights: Weights,
}

/// A batch of sources, encoded, and what the decoder has read since.
pub(super) struct T5Stepper<'a> {
    model: &'a T5,
    padding: Tensor,
    /// For each block, the keys and values of the sources and those of the decoder's own positions.
    blocks: Vec<([Tensor; 2], KvCache)>,
    read: usize,
}

/// Rows of one length. What fills them is masked, or comes after all that counts.
pub(super) fn padded<T: Copy>(rows: &[Vec<T>], filler: T) -> Vec<Vec<T>> {
    let longest = rows.iter().map(Vec::len).max().unwrap_or(0);
    rows.iter()
        .map(|row| {
            row.iter()
                .copied()
                .chain(std::iter::repeat(filler))
                .take(longest)
                .collect()
        })
        .collect()
}

impl T5 {
    pub(super) fn encode(&self, sources: &[Vec<u32>]) -> Result<T5Stepper<'_>> {
        let mut stream = self.weights.embed("shared", &padded(sources, 0))?;
        let (lanes, count, _) = stream.dims3()?;
        let seen: Vec<_> = sources
            .iter()
            .map(|source| vec![0.0; source.len()])
            .collect();
        let padding = Tensor::from_vec(
            padded(&seen, MASKED).concat(),
            (lanes, 1, 1, count),
            stream.device(),
        )?;
        let biases = self
            .biases("encoder", count, count)?
            .broadcast_add(&padding)?;
        for block in 0..self.config.num_layers {
            let name = format!("encoder.block.{block}.layer");
            stream = self.attend_to_self(&name, &stream, &mut KvCache::default(), &biases)?;
            stream = self.feed_forward(&format!("{name}.1"), &stream)?;
        }
        let encoded = self.normalised("encoder.final_layer_norm", &stream)?;
        let block = |block| {
            Ok((
                self.keys_and_values(
                    &format!("decoder.block.{block}.layer.1.EncDecAttention"),
                    &encoded,
                )?,
                KvCache::default(),
            ))
        };
        let blocks = (0..self.config.decoder_layers())
            .map(block)
            .collect::<Result<_>>()?;
        Ok(T5Stepper {
            model: self,
            padding,
            blocks,
            read: 0,
        })
    }

    fn normalised(&self, name: &str, values: &Tensor) -> Result<Tensor> {
        self.weights
            .normalised(name, values, self.config.layer_norm_epsilon)
    }

    /// Head × query × key, for the last `new` of `all` positions.
    fn biases(&self, stack: &str, new: usize, all: usize) -> Result<Tensor> {
        let table = self.weights.get(&buckets(stack));
        let count = table.dim(0)?;
        let farthest = self.config.relative_attention_max_distance.into();
        let bucket = |query: usize, key: usize| match stack {
            "encoder" => {
                usize::from(key > query) * (count / 2)
                    + t5_bucket(query.abs_diff(key), count / 2, farthest)
            }
            _ => t5_bucket(query.saturating_sub(key), count, farthest),
        };
        let rows =
            (all - new..all).flat_map(|query| (0..all).map(move |key| bucket(query, key) as u32));
        table
            .t()?
            .contiguous()?
            .index_select(&Tensor::from_iter(rows, table.device())?, 1)?
            .reshape(((), new, all))
    }

    fn keys_and_values(&self, name: &str, values: &Tensor) -> Result<[Tensor; 2]> {
        let heads = |part| {
            self.weights
                .heads(&format!("{name}.{part}"), values, self.config.d_kv.into())
        };
        Ok([heads("k")?, heads("v")?])
    }

    /// T5 does not scale its scores.
    fn attend(
        &self,
        name: &str,
        normal: &Tensor,
        [keys, values]: &[Tensor; 2],
        biases: &Tensor,
    ) -> Result<Tensor> {
        let queries = self
            .weights
            .heads(&format!("{name}.q"), normal, self.config.d_kv.into())?;
        let weights = softmax(
            &queries.matmul(&keys.t()?)?.broadcast_add(biases)?,
            D::Minus1,
        )?;
        self.weights.linear(
            &format!("{name}.o"),
            &weights.matmul(values)?.transpose(1, 2)?.flatten_from(2)?,
        )
    }

    fn attend_to_self(
        &self,
        block: &str,
        stream: &Tensor,
        cache: &mut KvCache,
        biases: &Tensor,
    ) -> Result<Tensor> {
        let normal = self.normalised(&format!("{block}.0.layer_norm"), stream)?;
        let name = format!("{block}.0.SelfAttention");
        stream
            + self.attend(
                &name,
                &normal,
                cache.extend(self.keys_and_values(&name, &normal)?)?,
                biases,
            )?
    }

    fn feed_forward(&self, name: &str, stream: &Tensor) -> Result<Tensor> {
        let linear = |part, values| {
            self.weights
                .linear(&format!("{name}.DenseReluDense.{part}"), values)
        };
        let normal = self.normalised(&format!("{name}.layer_norm"), stream)?;
        let wide = match self.config.feed_forward_proj {
            FeedForward::Relu => linear("wi", &normal)?.relu()?,
            FeedForward::GatedGelu => {
                (linear("wi_0", &normal)?.gelu()? * linear("wi_1", &normal)?)?
            }
        };
        stream + linear("wo", &wide)?
    }
}

impl Stepper for T5Stepper<'_> {
    fn logits(&mut self, tokens: &[Vec<u32>]) -> Result<Tensor> {
        let model = self.model;
        let mut stream = model.weights.embed("shared", tokens)?;
        let new = stream.dim(1)?;
        self.read += new;
        let biases = model
            .biases("decoder", new, self.read)?
            .broadcast_add(&causal_mask(new, self.read, stream.device())?)?;
        for (block, (sources, cache)) in self.blocks.iter_mut().enumerate() {
            let name = format!("decoder.block.{block}.layer");
            stream = model.attend_to_self(&name, &stream, cache, &biases)?;
            let normal = model.normalised(&format!("{name}.1.layer_norm"), &stream)?;
            stream = (stream
                + model.attend(
                    &format!("{name}.1.EncDecAttention"),
                    &normal,
                    sources,
                    &self.padding,
                )?)?;
            stream = model.feed_forward(&format!("{name}.2"), &stream)?;
        }
        let features = model.normalised("decoder.final_layer_norm", &stream)?;
        if model.config.is_tied() {
            model.weights.linear(
                "shared",
                &(features / (model.config.d_model as f64).sqrt())?,
            )
        } else {
            model.weights.linear("lm_head", &features)
        }
    }
}

impl LanguageModel for T5 {
    fn begin(&self, prompts: &[Vec<u32>]) -> Result<Begun<'_>> {
        let sources: Vec<_> = prompts
            .iter()
            .map(|prompt| [prompt, &[self.config.eos_token_id][..]].concat())
            .collect();
        Ok((
            Box::new(self.encode(&sources)?),
            vec![vec![self.config.decoder_start_token_id]; prompts.len()],
        ))
    }

    fn is_end(&self, token: u32) -> bool {
        token == self.config.eos_token_id
    }

    fn most_tokens(&self) -> usize {
        usize::MAX
    }
}
