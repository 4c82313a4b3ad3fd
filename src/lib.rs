//! Train a sequence model on a symbolic task, extract its automaton, check that exactly, and prove
//! the network right at every length.
//!
//! ```
//! use nerode::{ExtractConfig, Grammar, ProveConfig, TrainConfig, extract, prove, train};
//!
//! let grammar = Grammar::builtin("tomita4")?;
//! let model = train(&grammar, &TrainConfig::default())?;
//! let machine = extract(model.network(), &ExtractConfig::default())?;
//! assert_eq!(machine.counterexample(grammar.machine())?, None);
//! assert!(prove(model.network(), &machine, &ProveConfig::default())?.is_proved());
//! # Ok::<(), nerode::Error>(())
//! ```
//!
//! Those are single steps. [`job`] has each command of `nerode` as one call, with the command's
//! settings and results, progress, and a way to stop it.
//!
//! | feature | adds |
//! | --- | --- |
//! | `train` | training, PyTorch's files and the jobs that need them, with candle |
//! | `pretrained` | T5 and Llama with their tokenizers: `prompt`, and fine-tuning |
//! | `download` | pretrained models from the Hugging Face hub, over TLS |
//! | `sat` | the exact learner, whose solver is in C++ |
//! | `cli` | the `nerode` command |
//!
//! All are on by default. Machines, formats, pictures, the other learners and the prover need none.

#![deny(unsafe_code)]
#![warn(missing_docs, unreachable_pub)]
#![cfg_attr(all(feature = "cli", not(test)), warn(unused_crate_dependencies))]
// What only the absent features use is left to the linker, which is simpler than to mark it all.
#![cfg_attr(
    not(all(feature = "cli", feature = "pretrained")),
    allow(dead_code, unused_imports)
)]

mod algorithms;
mod any_machine;
#[cfg(feature = "train")]
mod backend;
#[cfg(feature = "train")]
mod checkpoint;
mod choice;
#[cfg(feature = "cli")]
mod cli;
mod context;
mod dataset;
mod error;
mod evaluate;
mod extract;
mod format;
#[cfg(all(feature = "train", any(test, feature = "fuzz")))]
mod fuzz;
#[cfg(feature = "train")]
mod import;
pub mod job;
mod learn;
mod machine;
mod monitor;
mod network;
mod oracle;
#[cfg(feature = "train")]
mod pretrained;
mod probabilistic;
mod prove;
mod pushdown;
mod random;
mod report;
mod sample;
#[cfg(feature = "train")]
mod seq2seq;
#[cfg(feature = "train")]
mod sweep;
mod tape;
mod task;
#[cfg(feature = "train")]
mod train;
mod transducer;
mod tutor;
mod word;
mod wording;

pub use any_machine::AnyMachine;
#[cfg(feature = "train")]
pub use backend::Device;
#[cfg(feature = "train")]
pub use checkpoint::{Checkpoint, Seq2SeqModel};
pub use dataset::Labels;
pub use error::{Error, ErrorKind, Result};
pub use extract::{ExtractConfig, Extraction, Method, StatefulModel, extract};
pub use format::InputFormat;
pub use format::dot::Dialect;
pub use format::pairs::Pairs;
#[cfg(feature = "train")]
pub use import::StateDict;
pub use learn::{LearnConfig, Strategy, learn};
pub use machine::{Kind, Machine, MachineBuilder, State, Transition};
pub use monitor::{Monitor, Remark};
pub use network::Network;
pub use oracle::{Oracle, Reply};
/// The version of petgraph in which [`Machine::graph`] answers.
pub use petgraph;
pub use probabilistic::ProbabilisticAutomaton;
pub use prove::{Certificate, Proof, ProveConfig, prove};
pub use pushdown::Pushdown;
pub use report::OutputFormat;
pub use sample::{Log, Sample};
pub use tape::{Head, Tape, Tapes};
pub use task::Grammar;
#[cfg(feature = "train")]
pub use train::{Architecture, Model, Recipe, TrainConfig, train};
pub use transducer::Transducer;
pub use tutor::Tutor;
pub use word::{Alphabet, Symbol, Word};

/// For this package's binary, Python bindings, benchmarks and fuzzer. No part of the public API.
#[doc(hidden)]
pub mod internal {
    #[cfg(all(feature = "train", any(test, feature = "bench")))]
    pub use crate::backend::bench::*;
    #[cfg(feature = "cli")]
    pub use crate::cli::{main, run_command};
    pub use crate::format::words::sample_over_names;
    #[cfg(all(feature = "train", any(test, feature = "fuzz")))]
    pub use crate::fuzz::fuzz_reader;
    #[cfg(feature = "train")]
    pub use crate::job::black_box::extraction::{extract_function, extract_model};
    pub use crate::job::settings::{About, Form, Scalar, Value, Walk, change, describe};
    #[cfg(any(test, feature = "bench"))]
    pub use crate::learn::learn_with_perfect_teacher;
}
