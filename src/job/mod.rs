//! Whole jobs. Each command of `nerode` is one function here, and Python calls the same ones.
//!
//! A job takes its [`Input`]s, its [`Settings`] and a [`Monitor`](crate::Monitor). It writes no
//! file unless its setting `out` names one. Its result holds the machines and models that it made,
//! and serialises to the command's JSON.
//!
//! ```
//! use nerode::job::{self, LearnSettings};
//! use nerode::Sample;
//!
//! let words = Sample::parse("word,label\na,0\naa,1\naaa,0\naaaa,1")?;
//! let learned = job::learn(words, &LearnSettings::default(), &())?;
//! assert_eq!(learned.machine.state_count(), 2);
//!
//! let even = nerode::Machine::from_regex("(aa)*", None)?;
//! let compared = job::compare(learned.machine, even, &Default::default(), &())?;
//! assert!(compared.equivalent);
//! # Ok::<(), nerode::Error>(())
//! ```

#[cfg(feature = "train")]
pub(crate) mod black_box;
mod commands;
mod comparison;
#[cfg(feature = "train")]
mod hidden_space;
mod input;
mod json;
#[cfg(feature = "train")]
mod plan;
mod program;
pub(crate) mod settings;

#[cfg(feature = "train")]
pub use black_box::*;
#[cfg(feature = "train")]
pub use commands::{
    apply::*, extract::*, grade::*, harden::*, import::*, lengths::*, prompt::*, prove::*,
    report::*, run::*, sweep::*, train::*, verify::*,
};
pub use commands::{
    check::*, compare::*, convert::*, generate::*, info::*, learn::*, score::*, test::*,
};
pub(crate) use comparison::Comparison;
#[cfg(feature = "train")]
pub use hidden_space::*;
pub use input::Input;
pub use program::{BoundSettings, ProgramSettings};
#[cfg(feature = "train")]
pub use settings::{DeviceChoice, TestSettings, TrainingSettings};
pub use settings::{
    ExtractionSettings, KindChoice, LogSettings, PictureSettings, ProofSettings, RaritySettings,
    ReadSettings, Settings, StyleSettings, Symbols, TapeSettings, TaskSettings, WriteSettings,
};

#[cfg(feature = "train")]
pub use crate::evaluate::accuracy::*;
pub use crate::evaluate::held_out::HeldOut;
pub use crate::evaluate::mistakes::Mistake;
#[cfg(feature = "train")]
pub use crate::import::{InputLayer, Nonlinearity};
pub use crate::network::{Activation, Positions};
pub use crate::tape::Level;
pub use crate::task::text::{Markers, Style};
pub use crate::tutor::Supervision;
