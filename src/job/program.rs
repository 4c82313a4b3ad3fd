//! How a program is run, in every job that asks one.

use std::time::Duration;

use super::settings::settings;
use crate::context::Context;
use crate::error::{Result, ensure, error};
use crate::learn::active::Bound;
use crate::oracle::{Copies, Launch, Voter};
use crate::wording::counted;

settings! {
    /// How a program is run, if it takes a step at a time, or is slow or flaky.
    pub struct ProgramSettings under "Running a program" {
        /// Send the program one input a line, and this line before each word. It answers every
        /// line.
        reset: Option<String> => value("LINE");
        /// Run this many copies of the program at once. Each has its number in NERODE_COPY.
        copies: usize = 1 => range(1, 256);
        /// Ask each word until one answer leads by this many votes, and restart a program that
        /// fails.
        repeats: usize = 1 => range(1, 1000);
    }
}

impl ProgramSettings {
    pub(super) fn launch<'a>(&'a self, command: &'a str, timeout: Duration) -> Launch<'a> {
        Launch {
            command,
            reset: self.reset.as_deref(),
            copies: self.copies,
            repeats: self.repeats,
            timeout,
        }
    }

    /// Fails if a program is named or set up, where `other` is asked in its place.
    pub(super) fn check_no_program(&self, exec: &Option<String>, other: &str) -> Result<()> {
        ensure!(exec.is_none(), "give {other} or --exec, not both");
        ensure!(
            self.reset.is_none() && self.copies == 1,
            "--reset and --copies are for a program, which --exec names"
        );
        Ok(())
    }

    /// Fails if a program is named or set up, or a vote is asked for.
    pub(super) fn check_unused(&self, exec: &Option<String>, other: &str) -> Result<()> {
        ensure!(
            self.repeats == 1,
            "--repeats is for a program or a function"
        );
        self.check_no_program(exec, other)
    }
}

settings! {
    /// The most states that a program is taken to have.
    pub struct BoundSettings under "Bound on the states" {
        /// Find every fault of a program that has at most this many states.
        bound: Option<usize> => range(1, 100_000);
        /// Find every fault of a program that has at most this many more states than the machine.
        extra_states: Option<usize> => range(0, 100_000);
    }
}

impl BoundSettings {
    pub(super) fn given(&self) -> Result<Option<Bound>> {
        ensure!(
            self.bound.is_none() || self.extra_states.is_none(),
            "give --bound or --extra-states, not both"
        );
        let states = self.bound.map(Bound::States);
        Ok(states.or(self.extra_states.map(Bound::Extra)))
    }
}

/// Tells of what went wrong with a program, and was put right.
pub(super) fn note_troubles(voter: &Voter<Copies>, context: &Context) {
    if voter.source.is_restarted {
        let note = error!(
            "the program answers only when its input ends, so it was started anew for each batch"
        );
        context.note(note.with_help("flush its output after each line"));
    }
    if voter.source.replaced > 0 {
        let times = counted(voter.source.replaced, "time");
        let note = error!("the program ended or hung {times}, and was started anew");
        context.note(note);
    }
    if voter.outvoted > 0 {
        let (outvoted, asked) = (voter.outvoted, voter.asked);
        let note = error!("the program is flaky: {outvoted} of its {asked} answers lost a vote");
        context.note(note);
    }
}
