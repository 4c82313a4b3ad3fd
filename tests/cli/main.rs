//! The command line, used as a user would. One binary, so that it is linked once.

mod bad_input;
mod commands;
mod cycles;
mod declared_tapes;
mod deletang;
mod devices;
mod downloads;
mod examples;
mod exchange;
mod fixtures;
mod import;
mod kills;
mod languages;
mod layers;
mod learn;
mod logs;
mod lost_work;
mod methods;
mod modules;
mod outcomes;
mod overwriting;
mod pairs;
#[cfg(unix)]
mod programs;
mod proofs;
mod protocols;
mod runaways;
mod shell;
mod styles;
mod sweeps;
mod tables;
mod tapes;
mod transformers;
mod verdicts;
