//! The command line, used as a user would. One binary, so that it is linked once.

mod bad_input;
mod commands;
mod fixtures;
mod import;
mod layers;
mod methods;
mod proofs;
mod shell;
mod styles;
mod sweeps;
mod tapes;
mod transformers;
