//! The GPU's kernels, beside the CPU's. These need a GPU, or `.ci/emulate-cuda`.

use candle_core::{Tensor, Var};

use crate::backend::adam::Adam;
use crate::backend::batch::Batch;
use crate::backend::fused::Fused;
use crate::backend::hyperparameters::Hyperparameters;
use crate::backend::population::member::{GradientRequest, LossAndGradient};
use crate::backend::testing::{assert_alike, batch, read};
use crate::backend::{Device, as_population};
use crate::network::testing::{decoder_shapes, random_weights, trainable_shapes};
use crate::network::{Part, Positions, Shape};

const GPU: Device = Device::Cuda(0);

/// The words in a batch, the longest one's length, and the noise.
type Size = (usize, usize, f32);

fn temperature(shape: &Shape) -> f32 {
    Hyperparameters::of(shape.cell).temperature
}

/// The recurrent networks that have kernels here.
fn shapes() -> Vec<Shape> {
    let all = trainable_shapes().into_iter();
    all.filter(|shape| shape.cell.first_order().is_some())
        .collect()
}

/// Random weights. A wide network's are tamed, so that rounding cannot change its gradient much.
fn weights(shape: &Shape) -> Vec<f32> {
    let mut weights = random_weights(*shape, 1);
    if shape.hidden < 32 {
        return weights;
    }
    let scale = (7.0 / shape.hidden as f32).sqrt();
    for (part, _) in shape.parts() {
        for weight in &mut weights[shape.range(part)] {
            *weight = match part {
                Part::InputWeight(_) | Part::Embedding | Part::Places | Part::Start => *weight,
                Part::Centroids => 2.0 * scale * *weight,
                // Among millions of sums, one would lie so near ReLU's corner that the two devices
                // put it on different sides. These keep every sum away from it.
                Part::ExpandBias(_) => weight.signum(),
                Part::Expand(_) => 0.1 * scale * *weight,
                _ => scale * *weight,
            };
        }
    }
    weights
}

fn answer(
    fused: &Fused,
    device: &candle_core::Device,
    shape: &Shape,
    temperature: f32,
    batch: Batch,
) -> LossAndGradient {
    let weights = Var::new(weights(shape), device).unwrap();
    read(fused.run(shape, temperature, &weights, batch))
}

fn on_cpu(fused: &Fused, (shape, size): &(Shape, Size)) -> LossAndGradient {
    answer(
        fused,
        &candle_core::Device::Cpu,
        shape,
        temperature(shape),
        batch(shape, *size),
    )
}

/// One workspace serves all cases, so that each meets what the others left in its buffers.
fn assert_like_the_cpu(shapes: impl IntoIterator<Item = Shape>, sizes: &[Size]) {
    let fused = Fused::default();
    let gpu = GPU.open().unwrap();
    for shape in shapes {
        assert!(Fused::applies(&shape, &gpu), "{shape:?}");
        for &size in sizes {
            let on = |device| answer(&fused, device, &shape, 0.5, batch(&shape, size));
            let ours = on(&gpu);
            assert!(ours == on(&gpu), "{shape:?} differs from run to run");
            assert_alike(&shape, ours, on(&candle_core::Device::Cpu));
        }
    }
}

/// Nothing is a multiple of a warp, and all is more than one.
fn widened(shape: Shape, hidden: usize) -> Shape {
    Shape {
        hidden,
        symbols: 41,
        classes: 37,
        centroids: shape.centroids * 9,
        ..shape
    }
}

#[test]
fn recurrent_networks_match_the_cpu() {
    let sizes = [(64, 3, 0.3), (5, 3, 0.0), (40, 3, 0.1), (128, 70, 0.0)];
    assert_like_the_cpu(shapes(), &sizes);
}

#[test]
fn wide_recurrent_networks_match_the_cpu() {
    // The second has more units than a block has threads, and needs over 48 kB of shared memory.
    for hidden in [70, 600] {
        let wide = shapes().into_iter().map(|shape| widened(shape, hidden));
        assert_like_the_cpu(wide, &[(20, 9, 0.1)]);
    }
}

#[test]
fn transformers_match_the_cpu() {
    // The last has three runs of queries.
    assert_like_the_cpu(
        decoder_shapes(),
        &[(64, 3, 0.0), (5, 3, 0.0), (40, 70, 0.0), (4, 530, 0.0)],
    );
}

#[test]
fn wide_transformers_and_long_windows_match_the_cpu() {
    let shapes = decoder_shapes().into_iter().map(|shape| Shape {
        window: 45,
        ..widened(
            shape,
            if shape.positions == Positions::Rotary {
                136
            } else {
                132
            },
        )
    });
    assert_like_the_cpu(shapes, &[(5, 300, 0.0)]);
}

#[test]
fn a_batch_without_labels_has_no_loss_and_no_gradient() {
    for shape in [shapes()[4], decoder_shapes()[0]] {
        let mut unlabelled = batch(&shape, (5, 3, 0.0));
        unlabelled.targets.fill(crate::dataset::UNLABELLED);
        let found = answer(
            &Fused::default(),
            &GPU.open().unwrap(),
            &shape,
            1.0,
            unlabelled,
        );
        assert_eq!(found, (0.0, vec![0.0; shape.size()]));
    }
}

#[test]
fn a_member_gets_the_same_bits_in_any_company() {
    let variants = |shape| [(shape, (20, 3, 0.3)), (widened(shape, 70), (64, 12, 0.0))];
    let jobs: Vec<_> = shapes().into_iter().flat_map(variants).collect();
    let steps = |job: &_, member| {
        let member = Fused::Shared(member);
        Vec::from_iter((0..5).map(|_| on_cpu(&member, job)))
    };
    let alone = Fused::default();
    let gpu = GPU.open().unwrap();
    for ((shape, size), steps) in jobs.iter().zip(as_population(&jobs, GPU, steps).unwrap()) {
        let alone = answer(&alone, &gpu, shape, temperature(shape), batch(shape, *size));
        assert!(steps.iter().all(|step| *step == alone), "{shape:?}");
    }
}

#[test]
fn networks_with_too_many_activations_for_one_launch_take_turns() {
    let shape = widened(shapes()[4], 70);
    let request = |size| GradientRequest {
        shape,
        weights: weights(&shape),
        batch: batch(&shape, size),
    };
    let requests = [(512, 400, 0.1), (512, 500, 0.0), (20, 3, 0.2)].map(request);
    let gpu = GPU.open().unwrap();
    let mut kernels = super::CudaRecurrent::new(gpu.as_cuda_device().unwrap()).unwrap();
    let together = kernels.answers(&requests.each_ref()).unwrap();
    for (request, together) in requests.iter().zip(together) {
        assert!(kernels.answers(&[request]).unwrap() == [together]);
    }
}

#[test]
fn a_member_too_large_for_the_kernels_is_answered_by_candle() {
    let small = shapes()[2];
    let large = Shape {
        classes: 16_000,
        ..small
    };
    assert!(!Fused::applies(&large, &GPU.open().unwrap()));
    let jobs = [small, large, small].map(|shape| (shape, (5, 3, 0.1)));
    let answers = as_population(&jobs, GPU, |job, member| {
        on_cpu(&Fused::Shared(member), job)
    });
    for (job, answer) in jobs.iter().zip(answers.unwrap()) {
        assert_alike(&job.0, answer, on_cpu(&Fused::default(), job));
    }
}

#[test]
fn adam_matches_the_cpu() {
    let [ours, theirs] = [GPU, Device::Cpu].map(|device| {
        let device = device.open().unwrap();
        let tensors = [3, 50_001].map(|count| {
            let values = (0..count).map(|index| (index as f32).cos());
            Var::new(Vec::from_iter(values), &device).unwrap()
        });
        let mut adam = Adam::new(tensors.to_vec(), 0.01).unwrap();
        adam.settings.weight_decay = 0.1;
        // The first steps are clipped and the last are not, so the norm matters.
        for scale in [1.0, 0.1, 0.01, 0.001, 0.0001] {
            let on_host = |tensor: &Var| tensor.to_device(&candle_core::Device::Cpu).unwrap();
            let all = Tensor::cat(&tensors.each_ref().map(on_host), 0).unwrap();
            let loss = (all.sqr().unwrap().sum_all().unwrap() * scale).unwrap();
            adam.descend(&loss).unwrap();
        }
        tensors
            .map(|tensor| tensor.to_vec1::<f32>().unwrap())
            .concat()
    });
    assert!(ours[0] < 0.96);
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!((ours - theirs).abs() < 1e-5, "{ours} and {theirs}");
    }
}

#[test]
fn a_gpu_that_is_not_there_is_an_error() {
    for number in [99, 1 << 32] {
        let error = Device::Cuda(number).check().unwrap_err().to_string();
        assert!(error.contains("no GPU of that number"), "{error}");
    }
}
