//! A whole network and its loss, forward and backward, as one candle operation.

mod attention;
mod backward;
mod blocks;
mod folded;
mod pass;

use std::sync::{Arc, Mutex, OnceLock};

use candle_core::{CpuStorage, CustomOp1, Layout, Result, Tensor};

use super::batch::Batch;
use crate::network::{Cell, Shape};
use blocks::Shards;
use pass::Workspace;

/// Buffers that are reused from step to step.
#[derive(Default, Clone)]
pub(super) struct Fused(Arc<Mutex<(Workspace, Shards)>>);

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
        let (recurrence, shards) = &mut *self.workspace.0.lock().expect("no pass panics");
        let (loss, gradient) = match self.shape.cell {
            Cell::Attention => shards.run(&self.shape, weights, &self.batch),
            _ => recurrence.run(&self.shape, self.temperature, weights, &self.batch),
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

#[cfg(test)]
mod tests {
    use candle_core::{Device, Var};
    use rand::RngExt;

    use super::super::batch::Noise;
    use super::super::plain;
    use super::*;
    use crate::network::testing::{
        decoder_shapes, random_network, random_weights, trainable_shapes, transformer_shapes,
    };
    use crate::random::stream;
    use crate::task::{Example, UNLABELLED};

    fn examples(shape: &Shape, count: usize) -> Vec<Example> {
        let mut rng = stream(count as u64, "examples");
        let mut example = |length| {
            let mut draw = |count, below| {
                (0..count)
                    .map(|_| rng.random_range(0..below as u32))
                    .collect::<Vec<_>>()
            };
            let (inputs, mut targets) =
                (draw(length, shape.symbols), draw(length + 1, shape.classes));
            targets[length / 2] = UNLABELLED;
            Example { inputs, targets }
        };
        // One is long enough for a second run of queries, and some begin as prompts do.
        let mut examples: Vec<_> = (0..count)
            .map(|index| {
                example(if index == 3 && count == 5 {
                    70
                } else {
                    index % 9
                })
            })
            .collect();
        examples
            .iter_mut()
            .step_by(2)
            .for_each(|example| example.targets[..example.inputs.len() / 2].fill(UNLABELLED));
        examples
    }

    fn batch(shape: &Shape, count: usize, deviation: f32) -> Batch {
        let (examples, mut rng) = (examples(shape, count), stream(0, "noise"));
        let noise = Noise::new(shape.hidden, count, &mut rng).draw(deviation, &examples, &mut rng);
        let places = examples.iter().map(|example| {
            (0..example.targets.len() as u32)
                .map(|position| position % 7)
                .collect()
        });
        Batch::new(&examples, noise).placed(&places.collect::<Vec<_>>())
    }

    #[test]
    fn loss_and_every_gradient_match_plain_candle() {
        let fused = Fused::default();
        for shape in [trainable_shapes(), decoder_shapes()].concat() {
            for (count, deviation) in [(64, 0.3), (5, 0.0), (40, 0.1)] {
                let weights = Var::new(random_weights(shape, 1), &Device::Cpu).unwrap();
                let ours = fused
                    .loss(&shape, 0.5, &weights, batch(&shape, count, deviation))
                    .unwrap();
                // Another forward call must not disturb the gradient of the first.
                fused
                    .loss(&shape, 0.5, &weights, batch(&shape, 17, 0.2))
                    .unwrap();
                let oracle =
                    plain::loss(&shape, 0.5, &weights, &batch(&shape, count, deviation)).unwrap();
                let [(ours, our_gradient), (oracle, gradient)] = [ours, oracle].map(|loss| {
                    let gradients = (&loss * 3.0).unwrap().backward().unwrap();
                    let gradient: Vec<f32> = gradients.get(&weights).unwrap().to_vec1().unwrap();
                    (loss.to_scalar::<f32>().unwrap(), gradient)
                });
                assert!(
                    (ours - oracle).abs() < 1e-5,
                    "{shape:?}: {ours} and {oracle}"
                );
                for (part, _) in shape.parts() {
                    let largest = shape
                        .range(part)
                        .map(|i| gradient[i].abs())
                        .fold(0.0, f32::max);
                    assert!(largest > 1e-5, "{part} of {shape:?} gets no gradient");
                    for i in shape.range(part) {
                        let error = (our_gradient[i] - gradient[i]).abs();
                        assert!(
                            error < 1e-3 * largest,
                            "{part} of {shape:?} is off by {error}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn every_part_of_a_transformer_gets_a_gradient() {
        for shape in transformer_shapes() {
            let weights = Var::new(random_network(shape, 1).weights(), &Device::Cpu).unwrap();
            let gradients = plain::loss(&shape, 0.5, &weights, &batch(&shape, 20, 0.1))
                .unwrap()
                .backward()
                .unwrap();
            let gradient: Vec<f32> = gradients.get(&weights).unwrap().to_vec1().unwrap();
            for (part, _) in shape.parts() {
                assert!(
                    shape.range(part).any(|i| gradient[i].abs() > 1e-6),
                    "{part} of {shape:?} gets no gradient"
                );
            }
        }
    }

    #[test]
    fn inference_gives_the_outputs_that_were_trained() {
        for shape in [trainable_shapes(), transformer_shapes()].concat() {
            let shape = Shape {
                classes: 9,
                ..shape
            };
            let (network, words) = (random_network(shape, 2), examples(&shape, 64));
            // A controller is trained on the actions that it will see itself take.
            let mut examples = words.clone();
            network.scan(&words, |index, read, runner, lane| {
                examples[index].targets[read] = if read == 0 {
                    UNLABELLED
                } else {
                    runner.output(lane)
                };
            });
            let weights = Tensor::new(network.weights(), &Device::Cpu).unwrap();
            let logits = plain::logits(
                &shape,
                network.temperature(),
                &weights,
                &Batch::new(&examples, None),
            );
            let outputs: Vec<Vec<u32>> = logits.unwrap().argmax(2).unwrap().to_vec2().unwrap();
            network.scan(&examples, |index, read, runner, lane| {
                assert_eq!(runner.output(lane), outputs[read][index], "{shape:?}");
            });
        }
    }
}
