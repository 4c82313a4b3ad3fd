//! Any number of recurrent networks, of any shapes, in three launches.

use std::sync::{Arc, Weak};

use candle_core::cuda::WrapErr;
use candle_core::cuda::cudarc::driver::{CudaSlice, sys::CUdevice_attribute};
use candle_core::{CudaDevice, Result};
use rustc_hash::FxHashMap;

use super::gradient_job::GradientJob;
use super::memory::Pointer;
use super::network::{GROUP, KernelNetwork, activations, shared_bytes, tiles};
use super::stream::{LaunchGrid, Stream, WARP};
use crate::backend::batch::Noise;
use crate::backend::hyperparameters::Hyperparameters;
use crate::backend::population::member::{GradientRequest, LossAndGradient};
use crate::network::Shape;

/// The most warps in a block of `recurrence`. This and the next must match the kernels.
const MOST_WARPS: usize = 16;
/// The warps in a block of `recurrence_gradient`.
const TILE_WARPS: usize = 8;
/// Networks share a launch while their activations are fewer than this: 1 GB of them.
const SHARED_ACTIVATIONS: usize = 1 << 28;

fn max_shared_bytes(device: &CudaDevice) -> Result<usize> {
    let attribute = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
    Ok(device.cuda_stream().context().attribute(attribute).w()? as usize)
}

/// Whether these kernels have the network's equations, and its vectors fit in a block's shared
/// memory.
pub(crate) fn fits(shape: &Shape, device: &CudaDevice) -> bool {
    let has_kernel = shape.cell.has_cuda_recurrence() && shape.hints == 0;
    has_kernel && max_shared_bytes(device).is_ok_and(|most| shared_bytes(shape) <= most)
}

pub(crate) struct CudaRecurrent {
    stream: Stream,
    /// The pools of noise that are on the GPU, by their addresses on the host. The weak pointer
    /// keeps another pool from taking that address.
    pools: FxHashMap<usize, (Weak<[f32]>, CudaSlice<f32>)>,
}

impl CudaRecurrent {
    pub(crate) fn new(device: &CudaDevice) -> Result<Self> {
        let mut stream = Stream::new(device)?;
        stream.allow_shared_memory("recurrence", max_shared_bytes(device)?)?;
        Ok(Self {
            stream,
            pools: FxHashMap::default(),
        })
    }

    /// Answers for networks whose weights live on the host. [`fits`] must hold for each.
    pub(crate) fn answers(
        &mut self,
        requests: &[&GradientRequest],
    ) -> Result<Vec<LossAndGradient>> {
        if requests.is_empty() {
            return Ok(Vec::new());
        }
        let memory = &mut self.stream.memory;
        memory.recycle();
        let weights: Vec<_> = requests
            .iter()
            .map(|request| &request.weights[..])
            .collect();
        // Each loss is followed by its gradient.
        let total = weights.iter().map(|weights| 1 + weights.len()).sum();
        let results = memory.take(total)?;
        let mut jobs = Vec::with_capacity(requests.len());
        let mut loss = results;
        for (request, weights) in requests.iter().zip(memory.upload_all(&weights)?) {
            jobs.push(GradientJob {
                shape: &request.shape,
                temperature: Hyperparameters::of(request.shape.cell).temperature,
                batch: &request.batch,
                weights,
                gradient: loss + 1,
                loss,
            });
            loss = loss + 1 + request.weights.len();
        }
        self.launch(&jobs)?;
        let mut unread = self.stream.memory.download(results, total)?;
        let answer = |weights: &&[f32]| {
            let (own, rest) = unread.split_at(1 + weights.len());
            unread = rest;
            (own[0], own[1..].to_vec())
        };
        Ok(weights.iter().map(answer).collect())
    }

    pub(super) fn run(&mut self, job: GradientJob) -> Result<()> {
        self.stream.memory.recycle();
        self.launch(&[job])
    }

    fn launch(&mut self, jobs: &[GradientJob]) -> Result<()> {
        let sizes: Vec<_> = jobs.iter().map(activations).collect();
        let room = sizes.iter().sum::<usize>().min(SHARED_ACTIVATIONS);
        let room = sizes.iter().copied().fold(room, usize::max);
        let buffer = self.stream.memory.take(room)?;
        let mut networks = self.networks(jobs)?;
        // Each launch begins with a network whose activations begin the buffer.
        let mut firsts = vec![0];
        let mut filled = 0;
        for (index, (network, size)) in networks.iter_mut().zip(sizes).enumerate() {
            if filled + size > room {
                firsts.push(index);
                filled = 0;
            }
            network.activations = buffer + filled;
            filled += size;
        }
        firsts.push(jobs.len());
        let spans = || firsts.windows(2).map(|pair| pair[0]..pair[1]);
        let parts: Vec<_> = spans().map(|span| &networks[span]).collect();
        for (span, networks) in spans().zip(self.stream.memory.upload_all(&parts)?) {
            self.launch_together(&jobs[span], networks)?;
        }
        Ok(())
    }

    /// Sends the batches to the GPU.
    fn networks(&mut self, jobs: &[GradientJob]) -> Result<Vec<KernelNetwork>> {
        let mut parts: Vec<&[u32]> = Vec::with_capacity(3 * jobs.len());
        for GradientJob { batch, .. } in jobs {
            let offsets = batch.noise.as_ref().map_or(&[][..], |noise| &noise.offsets);
            parts.extend([&batch.symbols[..], &batch.targets, offsets]);
        }
        let parts = self.stream.memory.upload_all(&parts)?;
        let weights = jobs.iter().map(|job| job.shape.size()).sum();
        let mut transposed = self.stream.memory.take(weights)?;
        let mut networks = Vec::with_capacity(jobs.len());
        for (job, &[symbols, targets, offsets]) in jobs.iter().zip(parts.as_chunks().0) {
            let mut network = KernelNetwork::new(job);
            network.transposed = transposed;
            network.symbols = symbols;
            network.targets = targets;
            if let Some(noise) = &job.batch.noise {
                network.noise = self.pool(noise)?;
                network.noise_offsets = offsets;
            }
            networks.push(network);
            transposed = transposed + job.shape.size();
        }
        Ok(networks)
    }

    fn pool(&mut self, noise: &Noise) -> Result<Pointer> {
        let address = noise.pool.as_ptr().addr();
        if !self.pools.contains_key(&address) {
            self.pools.retain(|_, (pool, _)| pool.strong_count() > 0);
            let copy = self.stream.device.clone_htod(&*noise.pool)?;
            self.pools
                .insert(address, (Arc::downgrade(&noise.pool), copy));
        }
        Ok(Pointer::to(&self.pools[&address].1))
    }

    fn launch_together(&mut self, jobs: &[GradientJob], networks: Pointer) -> Result<()> {
        let most = |of: fn(&GradientJob) -> usize| jobs.iter().map(of).fold(1, usize::max);
        let by_tile = LaunchGrid::new((most(|job| tiles(job.shape)), jobs.len()), TILE_WARPS);
        let by_group = LaunchGrid {
            blocks: (most(|job| job.batch.lanes / GROUP), jobs.len()),
            warps: most(|job| job.shape.hidden.div_ceil(WARP)).min(MOST_WARPS),
            shared_bytes: most(|job| shared_bytes(job.shape)),
        };
        self.stream
            .launch("transpose_weights", by_tile, &[&networks])?;
        self.stream.launch("recurrence", by_group, &[&networks])?;
        self.stream
            .launch("recurrence_gradient", by_tile, &[&networks])
    }
}
