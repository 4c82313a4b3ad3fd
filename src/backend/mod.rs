//! Gradients and optimisers.
//!
//! A loss and its gradient come from one of three places. `graph` builds each network from
//! ordinary candle operations, on any device. `fused` and `cuda` do the same work faster, in our
//! own kernels, and are tested against it. `population` shares a GPU among many small networks.
//!
//! Throughout, `d_x` is the gradient of the loss with respect to `x`.

pub(crate) mod adam;
mod adam_update;
pub(crate) mod batch;
#[cfg(any(test, feature = "bench"))]
pub(crate) mod bench;
#[cfg(feature = "cuda")]
mod cuda;
mod device;
mod fused;
pub(crate) mod graph;
pub(crate) mod hyperparameters;
pub(crate) mod init;
pub(crate) mod optimiser;
mod population;
mod shrink;
mod step_record;
#[cfg(test)]
mod testing;

pub use device::Device;
pub(crate) use population::{Member, as_population};
pub use step_record::StepRecord;
