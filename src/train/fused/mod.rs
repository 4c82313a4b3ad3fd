//! A whole network and its loss, forward and backward, as one candle operation.

mod attention;
mod backward;
mod blocks;
mod folded;
mod pass;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, OnceLock};

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Tensor};

use super::Member;
use super::batch::Batch;
use crate::network::{Cell, Shape};
use blocks::Shards;
use pass::Workspace;

/// Who finds a loss and its gradient.
#[derive(Clone)]
pub(super) enum Fused {
    /// Our kernels, with buffers that are reused from step to step.
    Alone(Arc<Mutex<Buffers>>),
    /// A population, for all its members at once.
    Shared(Member),
}

#[derive(Default)]
pub(super) struct Buffers {
    recurrence: Workspace,
    transformer: Shards,
}

impl Default for Fused {
    fn default() -> Self {
        Self::Alone(Arc::default())
    }
}

impl Fused {
    /// As [`super::plain::loss`], for weights on the CPU.
    pub(super) fn loss(
        &self,
        shape: &Shape,
        temperature: f32,
        weights: &Tensor,
        batch: Batch,
    ) -> Result<Tensor> {
        let (shape, workspace) = (*shape, self.clone());
        weights.apply_op1(Loss {
            shape,
            temperature,
            batch,
            workspace,
            gradient: OnceLock::new(),
        })
    }
}

struct Loss {
    shape: Shape,
    temperature: f32,
    batch: Batch,
    workspace: Fused,
    /// Found during the forward call, while the activations are in cache. So a second forward call
    /// may reuse the workspace before this one's backward call.
    gradient: OnceLock<Vec<f32>>,
}

impl CustomOp1 for Loss {
    fn name(&self) -> &'static str {
        "fused-loss"
    }

    fn cpu_fwd(
        &self,
        storage: &CpuStorage,
        layout: &Layout,
    ) -> Result<(CpuStorage, candle_core::Shape)> {
        let Some((start, end)) = layout.contiguous_offsets() else {
            candle_core::bail!("the packed weights are not contiguous");
        };
        let weights = &storage.as_slice::<f32>()?[start..end];
        let (loss, gradient) = match &self.workspace {
            Fused::Shared(member) => member.gradient(self.shape, weights, self.batch.clone())?,
            Fused::Alone(buffers) => {
                let Buffers {
                    recurrence,
                    transformer,
                } = &mut *buffers.lock().expect("no pass panics");
                match self.shape.cell {
                    Cell::Attention => transformer.run(&self.shape, weights, &self.batch),
                    _ => recurrence.run(&self.shape, self.temperature, weights, &self.batch),
                }
            }
        };
        self.gradient.get_or_init(|| gradient);
        Ok((CpuStorage::F32(vec![loss]), ().into()))
    }

    fn bwd(&self, weights: &Tensor, _loss: &Tensor, scale: &Tensor) -> Result<Option<Tensor>> {
        let scale: f32 = scale.to_scalar()?;
        let gradient = self.gradient.get().expect("forward comes first");
        Tensor::from_iter(gradient.iter().map(|value| value * scale), weights.device()).map(Some)
    }
}
