//! Groups of flags, each defined once.

mod device;
mod job;
mod reading;
mod search;
mod task;
mod testing;
mod training;
mod values;

pub(super) use device::{DeviceFlag, PopulationFlag};
pub(super) use job::JobFlags;
pub(super) use reading::{ReadFlags, WriteFlags, note_all};
pub(super) use search::{ExtractFlags, ProveFlags};
pub(super) use task::{AlphaFlag, LengthFlag, RegexFlags, StyleFlags, TapeFlags};
pub(super) use testing::TestFlags;
pub(super) use training::{Plan, TrainFlags};
pub(super) use values::{alphabet, alphabet_file};

#[derive(clap::Args)]
pub(super) struct SeedFlag {
    /// The same seed gives the same result
    #[arg(long, default_value_t = 0, value_name = "N", help_heading = "General")]
    pub(super) seed: u64,
}
