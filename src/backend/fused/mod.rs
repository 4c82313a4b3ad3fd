//! A whole network and its loss, forward and backward, in one pass of our own kernels.
//!
//! The loss and its gradient are found in one call, while the activations are in cache; candle's
//! autograd has no part in it. Most buffers are feature × word, so gates and softmax run down the
//! vector lanes. `pulp` and `gemm` pick the instructions at run time.

mod attention;
mod backward;
mod first_order;
mod folded;
mod linear;
mod linear_backward;
mod loss;
mod products;
mod second_order;
#[cfg(test)]
mod tests;
mod transformer;

use std::sync::{Arc, Mutex};

use candle_core::{Device, Result, Storage, Tensor};

use super::Member;
use super::batch::Batch;
use crate::network::{Family, Shape};
use first_order::FirstOrderWorkspace;
use linear::LinearWorkspace;
use second_order::SecondOrderWorkspace;
use transformer::TransformerWorkspace;

/// What computes a loss and its gradient.
#[derive(Clone)]
pub(super) enum Fused {
    /// Our kernels, with buffers that are reused from step to step.
    Alone(Arc<Mutex<Buffers>>),
    /// A population, for all its members at once.
    Shared(Member),
}

#[derive(Default)]
pub(super) struct Buffers {
    first_order: FirstOrderWorkspace,
    second_order: SecondOrderWorkspace,
    linear: LinearWorkspace,
    transformer: TransformerWorkspace,
    #[cfg(feature = "cuda")]
    cuda: super::cuda::CudaWorkspace,
}

impl Default for Fused {
    fn default() -> Self {
        Self::Alone(Arc::default())
    }
}

impl Fused {
    /// Whether we have kernels for such a network on this device.
    pub(super) fn applies(shape: &Shape, device: &Device) -> bool {
        let family = shape.cell.family();
        let has_kernels = match device {
            #[cfg(feature = "cuda")]
            Device::Cuda(gpu) => family == Family::Transformer || super::cuda::fits(shape, gpu),
            _ => device.is_cpu(),
        };
        has_kernels
            && match family {
                Family::FirstOrder(_) | Family::SecondOrder => {
                    shape.layers == 1 && shape.head.is_empty()
                }
                Family::Linear(_) => true,
                Family::Transformer => !shape.carries && shape.hints == 0,
            }
    }

    /// [`super::graph::loss`] and its gradient.
    ///
    /// A member of a population has its weights on the CPU.
    pub(super) fn run(
        &self,
        shape: &Shape,
        temperature: f32,
        weights: &Tensor,
        batch: Batch,
    ) -> Result<(Tensor, Tensor)> {
        let (storage, layout) = weights.storage_and_layout();
        let Some((start, end)) = layout.contiguous_offsets() else {
            candle_core::bail!("the packed weights are not contiguous");
        };
        let (loss, gradient) = match (self, &*storage) {
            (Self::Shared(member), Storage::Cpu(storage)) => {
                member.gradient(*shape, &storage.as_slice()?[start..end], batch)?
            }
            (Self::Alone(buffers), Storage::Cpu(storage)) => {
                let buffers = &mut buffers.lock().expect("no pass panics");
                let weights = &storage.as_slice()?[start..end];
                match shape.cell.family() {
                    Family::FirstOrder(_) => {
                        buffers.first_order.run(shape, temperature, weights, &batch)
                    }
                    Family::SecondOrder => {
                        buffers
                            .second_order
                            .run(shape, temperature, weights, &batch)
                    }
                    Family::Linear(_) => buffers.linear.run(shape, weights, &batch),
                    Family::Transformer => buffers.transformer.run(shape, weights, &batch),
                }
            }
            #[cfg(feature = "cuda")]
            (Self::Alone(buffers), Storage::Cuda(storage)) => {
                let cuda = &mut buffers.lock().expect("no pass panics").cuda;
                return cuda.run(shape, temperature, (storage, layout), &batch);
            }
            _ => candle_core::bail!("there is no kernel for weights on this device"),
        };
        Ok((
            Tensor::new(loss, &Device::Cpu)?,
            Tensor::from_vec(gradient, end - start, &Device::Cpu)?,
        ))
    }
}
