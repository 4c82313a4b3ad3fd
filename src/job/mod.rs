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

mod anomalies;
#[cfg(feature = "train")]
mod apply;
#[cfg(feature = "train")]
mod black_box;
mod check;
mod compare;
mod comparison;
mod conformance;
mod context;
mod convert;
mod differences;
mod drawn_sessions;
#[cfg(feature = "train")]
mod extract;
#[cfg(feature = "train")]
mod faults;
mod generate;
#[cfg(feature = "train")]
mod grade;
#[cfg(feature = "train")]
mod harden;
mod held_out;
#[cfg(feature = "train")]
mod hidden_space;
#[cfg(feature = "train")]
mod history;
#[cfg(feature = "train")]
mod import;
mod info;
mod input;
mod json;
mod known;
mod learn;
mod learn_actively;
mod learn_from_log;
mod learn_passively;
#[cfg(feature = "train")]
mod lengths;
mod log_facts;
mod log_input;
#[cfg(feature = "train")]
mod outcomes;
mod pair_input;
#[cfg(feature = "train")]
mod pair_plan;
#[cfg(feature = "train")]
mod pair_test;
#[cfg(feature = "train")]
mod pipeline;
mod program;
#[cfg(feature = "train")]
mod prompt;
#[cfg(feature = "train")]
mod prove;
#[cfg(feature = "train")]
mod report;
#[cfg(feature = "train")]
mod run;
#[cfg(feature = "train")]
mod run_result;
#[cfg(feature = "train")]
mod score;
pub(crate) mod settings;
#[cfg(feature = "train")]
pub(crate) mod sweep;
#[cfg(feature = "train")]
mod testing;
#[cfg(feature = "train")]
mod train;
#[cfg(feature = "train")]
mod trial;
#[cfg(feature = "train")]
mod verify;

pub(crate) use anomalies::score_each;
pub use anomalies::{OddCount, ScoreSettings, SessionScore, UnexpectedEvent, score};
pub use check::{CheckResult, CheckSettings, PropertyKind, PropertyResult, check};
pub use compare::{CompareResult, CompareSettings, Difference, compare};
pub(crate) use comparison::Comparison;
pub use conformance::{
    ConformanceFailure, ConformanceResult, ConformanceSettings, test, test_function,
};
pub use convert::{ConvertResult, ConvertSettings, convert};
pub use differences::{Change, ChangeKind, DistinctDifference};
pub use generate::{Example, GenerateSettings, Label, generate, generate_each};
pub use held_out::HeldOut;
pub use info::{Facts, InfoSettings, info};
pub use input::Input;
pub use learn::{
    Evidence, LearnResult, LearnSettings, learn, learn_from_function, learn_from_oracle,
};
pub use learn_actively::{OracleSettings, QueryReport};
pub use learn_from_log::{LogReport, UnlabelledSettings};
pub use learn_passively::{FitReport, SampleSettings};
pub use program::{BoundSettings, ProgramSettings};
pub use settings::{
    ExtractionSettings, PictureSettings, ProofSettings, ReadSettings, Settings, StyleSettings,
    Symbols, TapeSettings, TaskSettings, WriteSettings,
};
pub use settings::{LogSettings, RaritySettings};

#[cfg(feature = "train")]
pub use crate::import::{InputLayer, Nonlinearity};
pub use crate::network::{Activation, Positions};
pub use crate::tape::Level;
pub use crate::task::tape::Supervision;
pub use crate::task::text::{Markers, Style};
#[cfg(feature = "train")]
pub(crate) use apply::Responder;
#[cfg(feature = "train")]
pub use apply::{Answer, ApplySettings, Step, apply, apply_each};
#[cfg(feature = "train")]
pub use black_box::*;
#[cfg(feature = "train")]
pub use extract::{ExtractResult, ExtractSettings, ExtractionReport, extract};
#[cfg(feature = "train")]
pub use grade::{GradeResult, GradeSettings, Mistake, grade};
#[cfg(feature = "train")]
pub use harden::*;
#[cfg(feature = "train")]
pub use hidden_space::*;
#[cfg(feature = "train")]
pub use history::*;
#[cfg(feature = "train")]
pub use import::{ImportResult, ImportSettings, import, import_state_dict};
#[cfg(feature = "train")]
pub use lengths::{LengthsResult, LengthsSettings, ModelScores, lengths};
#[cfg(feature = "train")]
pub use prompt::{PromptSettings, prompt};
#[cfg(feature = "train")]
pub use prove::{ProofReport, ProveResult, ProveSettings, Verdict, prove};
#[cfg(feature = "train")]
pub use report::{ReportResult, ReportSettings, report};
#[cfg(feature = "train")]
pub use run::{RunSettings, run};
#[cfg(feature = "train")]
pub use run_result::{DataScore, FailedRun, RunPaths, RunResult, Runs, WrongTransition};
#[cfg(feature = "train")]
pub use score::{Failure, Score};
#[cfg(feature = "train")]
pub(crate) use score::{by_alpha, title};
#[cfg(feature = "train")]
pub use settings::{DeviceChoice, TestSettings, TrainingSettings};
#[cfg(feature = "train")]
pub(crate) use sweep::sweep_each;
#[cfg(feature = "train")]
pub use sweep::{CellResult, CellStatus, Shard, SweepSettings, sweep, sweep_with};
#[cfg(feature = "train")]
pub use train::{TrainResult, TrainSettings, TrainingReport, train};
#[cfg(feature = "train")]
pub use verify::{VerifyResult, VerifySettings, verify};
