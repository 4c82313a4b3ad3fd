//! Tensors under PyTorch's names, and the layers that all pretrained models share.

use std::collections::{BTreeMap, HashMap};

use candle_core::{DType, Result, Tensor};

use crate::backend::graph::transformer::rms_norm;

#[derive(Clone)]
pub(super) struct Weights(pub(super) BTreeMap<String, Tensor>);

/// A tensor's name, less `.weight`, and its dimensions.
pub(super) type Wanted = Vec<(String, Vec<usize>)>;

impl Weights {
    pub(super) fn select(mut found: HashMap<String, Tensor>, wanted: Wanted) -> Result<Self> {
        let mut weights = BTreeMap::new();
        for (name, dimensions) in wanted {
            let Some(tensor) = found.remove(&format!("{name}.weight")) else {
                candle_core::bail!("the tensor {name}.weight is missing");
            };
            if tensor.dims() != dimensions || dimensions.contains(&0) {
                candle_core::bail!(
                    "the tensor {name}.weight is {:?}, but the configuration says {dimensions:?}",
                    tensor.dims()
                );
            }
            weights.insert(name, tensor.to_dtype(DType::F32)?);
        }
        Ok(Self(weights))
    }

    pub(super) fn get(&self, name: &str) -> &Tensor {
        &self.0[name]
    }

    /// Lane × position × unit, in and out.
    pub(super) fn linear(&self, name: &str, values: &Tensor) -> Result<Tensor> {
        let (lanes, positions, _) = values.dims3()?;
        // With the weights on the right, the CPU would spend most of a decoding step repacking
        // them.
        self.get(name)
            .matmul(&values.flatten_to(1)?.t()?)?
            .t()?
            .reshape((lanes, positions, ()))
    }

    /// A linear layer whose output is laid out as lane × head × position × unit.
    pub(super) fn heads(&self, name: &str, values: &Tensor, size: usize) -> Result<Tensor> {
        let (lanes, positions, _) = values.dims3()?;
        self.linear(name, values)?
            .reshape((lanes, positions, (), size))?
            .transpose(1, 2)?
            .contiguous()
    }

    pub(super) fn embed(&self, name: &str, tokens: &[Vec<u32>]) -> Result<Tensor> {
        let table = self.get(name);
        let rows = table.index_select(&Tensor::new(tokens.concat(), table.device())?, 0)?;
        rows.reshape((tokens.len(), (), table.dim(1)?))
    }

    pub(super) fn normalised(&self, name: &str, values: &Tensor, floor: f64) -> Result<Tensor> {
        rms_norm(values, floor)?.broadcast_mul(self.get(name))
    }
}

/// One attention layer's keys and values so far.
#[derive(Clone, Default)]
pub(super) struct KvCache(pub(super) Option<[Tensor; 2]>);

impl KvCache {
    pub(super) fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |[keys, _]| keys.dims()[2])
    }

    /// Adds new positions, and returns all.
    pub(super) fn extend(&mut self, [keys, values]: [Tensor; 2]) -> Result<&[Tensor; 2]> {
        let all = match self.0.take() {
            Some([old_keys, old_values]) => [
                Tensor::cat(&[old_keys, keys], 2)?,
                Tensor::cat(&[old_values, values], 2)?,
            ],
            None => [keys, values],
        };
        Ok(self.0.insert(all))
    }
}

/// What is added to the score of a key that must not be seen.
pub(super) const MASKED: f32 = -1e9;

/// Query × key, for the last `new` of `all` positions.
pub(super) fn causal_mask(new: usize, all: usize, device: &candle_core::Device) -> Result<Tensor> {
    let cells = (all - new..all)
        .flat_map(|query| (0..all).map(move |key| if key > query { MASKED } else { 0.0 }));
    Tensor::from_iter(cells, device)?.reshape((new, all))
}
