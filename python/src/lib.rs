//! The native part of the Python package. It converts objects and calls [`nerode::job`]; the
//! functions that users see are in `python/nerode`.

mod any_machine;
mod asking;
mod batches;
mod commands;
mod error;
mod external;
mod generator;
mod hidden_space;
mod input;
mod job;
mod lengths;
mod machine;
mod model;
mod oracle;
mod outcome;
mod rows;
mod settings;
mod stateful;
mod tutor;
mod watcher;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::any_machine::{Automaton, Pushdown, Transducer};
    #[pymodule_export]
    use super::asking::ask_function;
    #[pymodule_export]
    use super::batches::BatchStream;
    #[pymodule_export]
    use super::commands::describe;
    #[pymodule_export]
    use super::hidden_space::hidden_space;
    #[pymodule_export]
    use super::input::Input;
    #[pymodule_export]
    use super::job::Job;
    #[pymodule_export]
    use super::lengths::{check_lengths_files, join_lengths};
    #[pymodule_export]
    use super::machine::Machine;
    #[pymodule_export]
    use super::model::{Certificate, Model};
    #[pymodule_export]
    use super::outcome::Outcome;
    #[pymodule_export]
    use super::tutor::Tutor;
    #[pymodule_export]
    use super::watcher::Watcher;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The cores that this process may use.
    #[pyfunction]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// Runs the `nerode` command, and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| nerode::internal::run_command(arguments))
    }
}
