//! Many recurrent networks, whose gradients one GPU finds together.
//!
//! Each network keeps its own schedule, weights and optimiser on its own thread, and asks the
//! population for each gradient. Members do not wait for each other: a free server takes whatever
//! has been asked, so an answer must not depend on what is asked beside it.

pub(super) mod member;
mod queue;

pub(crate) use member::Member;

use candle_core::Var;

use super::hyperparameters::Hyperparameters;
use super::{Device, graph};
use crate::error::Result;
use member::{GradientRequest, LossAndGradient};

/// Each member is a thread, so more jobs than this take turns.
const MAX_MEMBERS: usize = 256;

/// Does all the jobs side by side, each with a place in a population on `device`.
pub(crate) fn as_population<J: Sync, T: Send>(
    jobs: &[J],
    device: Device,
    work: impl Fn(&J, Member) -> T + Sync,
) -> Result<Vec<T>> {
    let work = &work;
    let mut results = Vec::new();
    for jobs in jobs.chunks(MAX_MEMBERS) {
        // There are several servers, so that one copies while another's kernels run. Each keeps a
        // core busy as it waits.
        let count = (rayon::current_num_threads() / 4).clamp(1, 4);
        let servers = (0..count.min(jobs.len())).map(|_| server(device));
        let servers = servers.collect::<Result<_>>()?;
        std::thread::scope(|scope| {
            let threads: Vec<_> = jobs
                .iter()
                .zip(queue::members(jobs.len(), servers, scope))
                .map(|(job, member)| scope.spawn(move || work(job, member)))
                .collect();
            for thread in threads {
                results.push(
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                );
            }
        });
    }
    Ok(results)
}

/// Answers with our CUDA kernels where they apply, and otherwise with candle's operations.
fn server(device: Device) -> Result<queue::Server> {
    let device = device.open()?;
    #[cfg(feature = "cuda")]
    if let candle_core::Device::Cuda(gpu) = device.clone() {
        let mut kernels =
            super::cuda::CudaRecurrent::new(&gpu).map_err(super::optimiser::failed)?;
        return Ok(Box::new(move |requests: &[GradientRequest]| {
            let has_kernel = |request: &&GradientRequest| super::cuda::fits(&request.shape, &gpu);
            let fused: Vec<_> = requests.iter().filter(has_kernel).collect();
            let mut answers = kernels.answers(&fused)?.into_iter();
            let answer = |request| match has_kernel(&request).then(|| answers.next()).flatten() {
                Some(answer) => Ok(answer),
                None => by_candle(request, &device),
            };
            requests.iter().map(answer).collect()
        }));
    }
    Ok(Box::new(move |requests: &[GradientRequest]| {
        let answer = |request| by_candle(request, &device);
        requests.iter().map(answer).collect()
    }))
}

fn by_candle(
    request: &GradientRequest,
    device: &candle_core::Device,
) -> candle_core::Result<LossAndGradient> {
    let shape = &request.shape;
    let weights = Var::new(&request.weights[..], device)?;
    let temperature = Hyperparameters::of(shape.cell).temperature;
    let loss = graph::loss(shape, temperature, &weights, &request.batch)?;
    let gradients = loss.backward()?;
    let gradient = gradients.get(&weights);
    let gradient = gradient.expect("the loss depends on the weights");
    Ok((loss.to_scalar()?, gradient.to_vec1()?))
}
