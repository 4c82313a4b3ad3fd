//! AdamW with a clipped gradient.
//!
//! On the CPU and on CUDA it is one pass over the weights. Other devices use candle's.

use std::cell::RefCell;

use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, Device, InplaceOp2, Layout, Result, Storage, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};

use super::adam_update::AdamUpdate;
use crate::network::matrix::dot;

const LARGEST_GRADIENT_NORM: f32 = 1.0;

pub(crate) struct Adam {
    pub(crate) settings: ParamsAdamW,
    weights: Vec<Var>,
    moments: Moments,
    steps: i32,
}

enum Moments {
    /// The first and second moments of each tensor.
    Cpu(Vec<RefCell<[Vec<f32>; 2]>>),
    #[cfg(feature = "cuda")]
    Cuda(Box<super::cuda::CudaMoments>),
    Candle(AdamW),
}

impl Adam {
    /// All `weights` are on one device.
    pub(crate) fn new(weights: Vec<Var>, rate: f64) -> Result<Self> {
        let settings = ParamsAdamW {
            lr: rate,
            weight_decay: 0.0,
            ..ParamsAdamW::default()
        };
        let zeros = |weights: &Var| {
            let count = weights.elem_count();
            RefCell::new([vec![0.0; count], vec![0.0; count]])
        };
        let moments = match weights[0].device() {
            Device::Cpu => Moments::Cpu(weights.iter().map(zeros).collect()),
            #[cfg(feature = "cuda")]
            Device::Cuda(gpu) => {
                Moments::Cuda(Box::new(super::cuda::CudaMoments::new(&weights, gpu)?))
            }
            _ => Moments::Candle(AdamW::new(weights.clone(), settings.clone())?),
        };
        Ok(Self {
            settings,
            weights,
            moments,
            steps: 0,
        })
    }

    /// Returns the loss, or `None` if the step is skipped because the gradient is not finite.
    ///
    /// candle's AdamW would silently skip a tensor that gets no gradient; this fails.
    pub(crate) fn descend(&mut self, loss: &Tensor) -> Result<Option<f32>> {
        let store = loss.backward()?;
        let missing = || candle_core::Error::msg("a weight gets no gradient");
        let gradients = self
            .weights
            .iter()
            .map(|weights| store.get(weights).ok_or_else(missing)?.contiguous());
        self.follow(loss, gradients.collect::<Result<_>>()?)
    }

    /// Takes a step along `gradients`, a contiguous one for each tensor. Returns the loss, or `None`
    /// if the step is skipped because they are not finite.
    pub(crate) fn follow(&mut self, loss: &Tensor, gradients: Vec<Tensor>) -> Result<Option<f32>> {
        let norm = self.sum_of_squares(&gradients)?.sqrt();
        // A gradient that overflowed would turn every weight into NaN.
        if !norm.is_finite() {
            return Ok(None);
        }
        // The loss is read while a GPU is idle, so that the next batch is drawn as the update runs.
        let loss = loss.to_scalar()?;
        self.steps += 1;
        let clip = (LARGEST_GRADIENT_NORM / norm).min(1.0);
        let update = AdamUpdate::new(&self.settings, self.steps, clip);
        match &mut self.moments {
            Moments::Cpu(moments) => {
                for ((weights, gradient), moments) in
                    self.weights.iter().zip(&gradients).zip(&*moments)
                {
                    weights.inplace_op2(gradient, &CpuUpdate { update, moments })?;
                }
            }
            #[cfg(feature = "cuda")]
            Moments::Cuda(moments) => moments.update(update, &self.weights, &gradients)?,
            Moments::Candle(adam) => {
                let mut store = GradStore::default();
                for (weights, gradient) in self.weights.iter().zip(gradients) {
                    store.insert(weights, (gradient * f64::from(clip))?);
                }
                adam.set_params(self.settings.clone());
                adam.step(&store)?;
            }
        }
        Ok(Some(loss))
    }

    fn sum_of_squares(&mut self, gradients: &[Tensor]) -> Result<f32> {
        #[cfg(feature = "cuda")]
        if let Moments::Cuda(moments) = &mut self.moments {
            return moments.sum_of_squares(gradients);
        }
        if gradients[0].device().is_cpu() {
            let squares = gradients.iter().map(|gradient| {
                let (storage, layout) = gradient.storage_and_layout();
                let Storage::Cpu(storage) = &*storage else {
                    candle_core::bail!("the weights are on several devices")
                };
                let all = &storage.as_slice::<f32>()?[layout.start_offset()..];
                let values = &all[..gradient.elem_count()];
                Ok(dot(values, values))
            });
            return squares.sum();
        }
        let squares = gradients.iter().map(|gradient| gradient.sqr()?.sum_all());
        // They are read together, since each reading waits for a GPU.
        let squares = Tensor::stack(&squares.collect::<Result<Vec<_>>>()?, 0)?;
        Ok(squares.to_vec1::<f32>()?.into_iter().sum())
    }
}

/// The update of one tensor, as an operation that candle runs in place.
struct CpuUpdate<'a> {
    update: AdamUpdate,
    moments: &'a RefCell<[Vec<f32>; 2]>,
}

impl InplaceOp2 for CpuUpdate<'_> {
    fn name(&self) -> &'static str {
        "adamw"
    }

    fn cpu_fwd(
        &self,
        weights: &mut CpuStorage,
        weights_layout: &Layout,
        gradient: &CpuStorage,
        gradient_layout: &Layout,
    ) -> Result<()> {
        let CpuStorage::F32(weights) = weights else {
            candle_core::bail!("the weights are not f32")
        };
        let weights = &mut weights[weights_layout.start_offset()..];
        let gradient = &gradient.as_slice::<f32>()?[gradient_layout.start_offset()..];
        let AdamUpdate {
            clip,
            first,
            second,
            rate,
            epsilon,
            kept,
        } = self.update;
        let [means, squares] = &mut *self.moments.borrow_mut();
        let all = weights.iter_mut().zip(gradient).zip(means).zip(squares);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (((weight, gradient), mean), square) in all {
                    let gradient = gradient * clip;
                    *mean = *mean * first.beta + gradient * first.one_minus_beta;
                    *square = *square * second.beta + gradient * gradient * second.one_minus_beta;
                    let deviation = (*square * second.bias_correction).sqrt() + epsilon;
                    *weight = *weight * kept - *mean * first.bias_correction / deviation * rate;
                }
            },
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cpu_pass_matches_candles_adamw() {
        let [ours, theirs] = [false, true].map(|on_device| {
            let weights = Var::new(&[0.5f32, -2.0, 0.1], &Device::Cpu).unwrap();
            let mut adam = Adam::new(vec![weights.clone()], 0.2).unwrap();
            adam.settings.weight_decay = 0.1;
            if on_device {
                adam.moments = Moments::Candle(AdamW::new_lr(vec![weights.clone()], 1.0).unwrap());
            }
            for _ in 0..20 {
                adam.descend(&weights.sqr().unwrap().sum_all().unwrap())
                    .unwrap();
            }
            weights.to_vec1::<f32>().unwrap()
        });
        assert_eq!(ours, theirs);
        assert!(ours[1].abs() < 1.0);
    }

    #[test]
    fn a_gradient_that_is_not_finite_leaves_no_trace() {
        let [disturbed, calm] = [true, false].map(|is_disturbed| {
            let weights = Var::new(&[0.5f32, -2.0], &Device::Cpu).unwrap();
            let mut adam = Adam::new(vec![weights.clone()], 0.2).unwrap();
            if is_disturbed {
                let undefined = weights.sqrt().unwrap().sum_all().unwrap();
                assert_eq!(adam.descend(&undefined).unwrap(), None);
            }
            let loss = weights.sqr().unwrap().sum_all().unwrap();
            assert_eq!(adam.descend(&loss).unwrap(), Some(4.25));
            weights.to_vec1::<f32>().unwrap()
        });
        assert_eq!(disturbed, calm);
    }
}
