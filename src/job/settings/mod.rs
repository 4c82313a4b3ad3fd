//! The groups of settings that several jobs share, with their defaults and rules.

#[cfg(feature = "train")]
mod device;
mod logs;
mod reading;
mod search;
#[cfg(feature = "train")]
mod seq2seq;
mod symbols;
mod table;
mod task;
#[cfg(feature = "train")]
mod testing;
#[cfg(feature = "train")]
mod training;
mod value;
mod writing;

#[cfg(feature = "train")]
pub use device::DeviceChoice;
pub use logs::LogSettings;
pub use reading::{KindChoice, ReadSettings};
pub use search::{ExtractionSettings, ProofSettings};
#[cfg(feature = "train")]
pub use seq2seq::Seq2SeqSettings;
pub use symbols::Symbols;
pub use table::{About, Settings, Walk, change, describe};
pub(crate) use table::{check_ranges, settings};
pub(crate) use task::lengths_for;
pub use task::{StyleSettings, TapeSettings, TaskSettings};
#[cfg(feature = "train")]
pub use testing::TestSettings;
#[cfg(feature = "train")]
pub use training::TrainingSettings;
pub(crate) use value::LONGEST_WORD;
pub use value::{Form, Scalar, Value};
pub use writing::{PictureSettings, RaritySettings, WriteSettings};
