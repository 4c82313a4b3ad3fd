//! Our kernels for CUDA: a whole network and its loss, forward and backward, and Adam.
//!
//! Each file in `kernels` has a Rust file of its name here, which lays out memory and launches.
//!
//! A recurrence in candle's operations is thousands of small launches; here a whole population
//! takes three. A Transformer uses cuBLAS, with the rest fused.

mod adam;
mod attention;
#[allow(unsafe_code)]
mod context;
mod gradient_job;
#[allow(unsafe_code)]
mod matrix;
#[allow(unsafe_code)]
mod memory;
mod network;
mod recurrence;
mod rows;
#[allow(unsafe_code)]
mod stream;
#[cfg(test)]
mod tests;
mod transformer;

use candle_core::cuda::CudaStorageSlice;
use candle_core::op::BackpropOp;
use candle_core::{CudaDevice, CudaStorage, Layout, Result, Storage, Tensor};

pub(crate) use adam::CudaMoments;
pub(crate) use context::{kernels, open};
pub(crate) use recurrence::{CudaRecurrent, fits};

use super::batch::Batch;
use crate::network::{Cell, Shape};
use gradient_job::GradientJob;
use memory::Pointer;
use transformer::CudaTransformer;

/// Buffers for a network whose weights live on the GPU. They are reused from step to step.
#[derive(Default)]
pub(crate) struct CudaWorkspace {
    recurrence: Option<CudaRecurrent>,
    transformer: Option<CudaTransformer>,
}

impl CudaWorkspace {
    /// The loss, and its gradient in the order of `weights`.
    pub(crate) fn run(
        &mut self,
        shape: &Shape,
        temperature: f32,
        (weights, layout): (&CudaStorage, &Layout),
        batch: &Batch,
    ) -> Result<(Tensor, Tensor)> {
        let device = &weights.device;
        let loss = zeros(device, 1)?;
        let gradient = zeros(device, shape.size())?;
        let job = GradientJob {
            shape,
            temperature,
            batch,
            weights: Pointer::to_storage(weights)? + layout.start_offset(),
            gradient: Pointer::to_storage(&gradient)?,
            loss: Pointer::to_storage(&loss)?,
        };
        if shape.cell == Cell::Attention {
            get_or_make(&mut self.transformer, || CudaTransformer::new(device))?.run(job)?;
        } else {
            get_or_make(&mut self.recurrence, || CudaRecurrent::new(device))?.run(job)?;
        }
        let tensor = |storage, size: &[usize]| {
            Tensor::from_storage(Storage::Cuda(storage), size, BackpropOp::none(), false)
        };
        Ok((tensor(loss, &[]), tensor(gradient, &[shape.size()])))
    }
}

fn zeros(device: &CudaDevice, count: usize) -> Result<CudaStorage> {
    Ok(CudaStorage {
        slice: CudaStorageSlice::F32(device.alloc_zeros(count)?),
        device: device.clone(),
    })
}

/// The value in `slot`, which is made first if the slot is empty. Making it may fail.
fn get_or_make<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    match slot {
        Some(value) => Ok(value),
        None => Ok(slot.insert(make()?)),
    }
}
