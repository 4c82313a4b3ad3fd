//! AdamW with a clipped gradient: one pass over the weights on the CPU, candle's elsewhere.

use std::cell::RefCell;

use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, InplaceOp2, Layout, Result, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};

const LARGEST_GRADIENT_NORM: f32 = 1.0;

pub(super) struct Adam {
    pub(super) settings: ParamsAdamW,
    weights: Vec<Var>,
    moments: Moments,
}

enum Moments {
    /// The first and second moments of each tensor, and the steps taken.
    Cpu(Vec<RefCell<[Vec<f32>; 2]>>, i32),
    Device(AdamW),
}

impl Adam {
    pub(super) fn new(weights: Vec<Var>, rate: f64) -> Result<Self> {
        let settings = ParamsAdamW {
            lr: rate,
            weight_decay: 0.0,
            ..ParamsAdamW::default()
        };
        let zeros = |weights: &Var| RefCell::new([(); 2].map(|()| vec![0.0; weights.elem_count()]));
        let moments = match weights.iter().all(|weights| weights.device().is_cpu()) {
            true => Moments::Cpu(weights.iter().map(zeros).collect(), 0),
            false => Moments::Device(AdamW::new(weights.clone(), settings.clone())?),
        };
        Ok(Self {
            settings,
            weights,
            moments,
        })
    }

    /// candle's AdamW would silently skip a tensor that gets no gradient; this fails.
    pub(super) fn descend(&mut self, loss: &Tensor) -> Result<()> {
        let mut store: GradStore = loss.backward()?;
        let missing = || candle_core::Error::msg("a weight gets no gradient");
        let gradients = self
            .weights
            .iter()
            .map(|weights| store.get(weights).ok_or_else(missing)?.contiguous());
        let gradients: Vec<Tensor> = gradients.collect::<Result<_>>()?;
        let squares = gradients
            .iter()
            .map(|gradient| gradient.sqr()?.sum_all()?.to_scalar::<f32>());
        let norm = squares.sum::<Result<f32>>()?.sqrt();
        // A gradient that overflowed would turn every weight into NaN.
        if !norm.is_finite() {
            return Ok(());
        }
        let clip = (LARGEST_GRADIENT_NORM / norm).min(1.0);
        match &mut self.moments {
            Moments::Cpu(moments, steps) => {
                *steps += 1;
                for ((weights, gradient), moments) in
                    self.weights.iter().zip(&gradients).zip(&*moments)
                {
                    weights.inplace_op2(
                        gradient,
                        &Update {
                            settings: &self.settings,
                            steps: *steps,
                            clip,
                            moments,
                        },
                    )?;
                }
                Ok(())
            }
            Moments::Device(adam) => {
                for (weights, gradient) in self.weights.iter().zip(gradients) {
                    store.insert(weights, (gradient * f64::from(clip))?);
                }
                adam.set_params(self.settings.clone());
                adam.step(&store)
            }
        }
    }
}

struct Update<'a> {
    settings: &'a ParamsAdamW,
    steps: i32,
    clip: f32,
    moments: &'a RefCell<[Vec<f32>; 2]>,
}

impl InplaceOp2 for Update<'_> {
    fn name(&self) -> &'static str {
        "adamw"
    }

    fn cpu_fwd(
        &self,
        weights: &mut CpuStorage,
        own: &Layout,
        gradient: &CpuStorage,
        theirs: &Layout,
    ) -> Result<()> {
        let CpuStorage::F32(weights) = weights else {
            candle_core::bail!("the weights are not f32")
        };
        let (weights, gradient) = (
            &mut weights[own.start_offset()..],
            &gradient.as_slice::<f32>()?[theirs.start_offset()..],
        );
        let &ParamsAdamW {
            lr,
            beta1,
            beta2,
            eps,
            weight_decay,
        } = self.settings;
        let [first, second] = [beta1, beta2].map(|beta| {
            [beta, 1.0 - beta, (1.0 - beta.powi(self.steps)).recip()].map(|x| x as f32)
        });
        let [rate, floor, kept] = [lr, eps, 1.0 - lr * weight_decay].map(|x| x as f32);
        let [means, squares] = &mut *self.moments.borrow_mut();
        for (((weight, gradient), mean), square) in
            weights.iter_mut().zip(gradient).zip(means).zip(squares)
        {
            let gradient = gradient * self.clip;
            *mean = *mean * first[0] + gradient * first[1];
            *square = *square * second[0] + gradient * gradient * second[1];
            *weight =
                *weight * kept - *mean * first[2] / ((*square * second[2]).sqrt() + floor) * rate;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    #[test]
    fn the_cpu_pass_matches_candles_adamw() {
        let [ours, theirs] = [false, true].map(|on_device| {
            let weights = Var::new(&[0.5f32, -2.0, 0.1], &Device::Cpu).unwrap();
            let mut adam = Adam::new(vec![weights.clone()], 0.2).unwrap();
            adam.settings.weight_decay = 0.1;
            if on_device {
                adam.moments = Moments::Device(AdamW::new_lr(vec![weights.clone()], 1.0).unwrap());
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
}
