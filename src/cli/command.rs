//! What each command consists of, and what it is given when it runs.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, ValueHint, value_parser};

use super::output::Output;
use super::progress::Terminal;
use super::{flags, help};
use crate::error::Result;
use crate::job::{Input, Settings};

pub(super) struct Subcommand {
    pub(super) name: &'static str,
    pub(super) about: &'static str,
    pub(super) examples: &'static [&'static str],
    /// The flags that most people need, between spaces. `-h` shows only these, and `--help` all.
    pub(super) common_flags: &'static str,
    /// Adds its arguments and flags.
    pub(super) arguments: fn(Command) -> Command,
    /// Returns its answer: yes or no.
    pub(super) execute: fn(Invocation, &mut Output) -> Result<bool>,
}

impl Subcommand {
    pub(super) fn describe(&self) -> Command {
        let heading = if self.examples.len() == 1 {
            "Example"
        } else {
            "Examples"
        };
        let examples = format!("{heading}:\n  {}", self.examples.join("\n  "));
        let command = Command::new(self.name)
            .about(self.about)
            .after_help(examples);
        help::arranged((self.arguments)(command), self.common_flags)
    }
}

/// A required argument that is no flag: a built-in name or a file. `name` is in upper case.
pub(super) fn argument(name: &'static str, help: &'static str) -> Arg {
    let argument = Arg::new(name).required(true).help(help);
    argument
        .value_parser(value_parser!(OsString))
        .value_hint(ValueHint::AnyPath)
}

/// The argument `TASK`, for which `--regex` may stand.
pub(super) fn task_argument(help: &'static str) -> Arg {
    argument("TASK", help)
        .required(false)
        .required_unless_present("regex")
}

pub(super) const MACHINE: &str = "A built-in name, a grammar file or a machine file";

#[derive(Clone, Copy)]
pub(super) struct Invocation<'a> {
    pub(super) matches: &'a ArgMatches,
    pub(super) terminal: &'a Terminal,
}

impl Invocation<'_> {
    pub(super) fn settings<S: Settings>(self) -> Result<S> {
        flags::read(self.matches)
    }

    pub(super) fn inputs(self, name: &str) -> Vec<Input> {
        let values = self
            .matches
            .get_many::<OsString>(name)
            .into_iter()
            .flatten();
        values.map(|value| value.as_os_str().into()).collect()
    }

    /// The argument called `name`, or an empty input if it was left out.
    pub(super) fn input(self, name: &str) -> Input {
        self.inputs(name).pop().unwrap_or_default()
    }

    pub(super) fn path(self, name: &str) -> PathBuf {
        self.matches
            .get_one::<OsString>(name)
            .expect("it is required")
            .into()
    }
}
