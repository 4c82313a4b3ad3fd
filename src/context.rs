//! What lasts for one call of a job: its monitor, and what it has said and read.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::error::{Error, error};
use crate::format::file::{InputGuard, Inputs};
use crate::machine::ParsedMachine;
use crate::monitor::{Monitor, Progress, Remark};

pub(crate) struct Context<'a> {
    monitor: &'a dyn Monitor,
    said: Mutex<Vec<Remark>>,
    inputs: Option<Inputs>,
    _guard: InputGuard,
}

impl<'a> Context<'a> {
    /// Until this is dropped, no file that the job has read is replaced or removed.
    pub(crate) fn new(monitor: &'a dyn Monitor) -> Self {
        Self::with_inputs(monitor, Some(Inputs::default()))
    }

    /// For a job that rewrites what it reads.
    pub(crate) fn unguarded(monitor: &'a dyn Monitor) -> Self {
        Self::with_inputs(monitor, None)
    }

    fn with_inputs(monitor: &'a dyn Monitor, inputs: Option<Inputs>) -> Self {
        Self {
            monitor,
            said: Mutex::default(),
            _guard: InputGuard::new(inputs.clone()),
            inputs,
        }
    }

    /// Does a part of the job on whichever thread this is, under the same guard of its inputs.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = InputGuard::new(self.inputs.clone());
        work()
    }

    pub(crate) fn progress(&self, name: impl Display) -> Progress<'a> {
        Progress::new(self.monitor, name)
    }

    pub(crate) fn should_stop(&self) -> bool {
        self.monitor.should_stop()
    }

    pub(crate) fn note(&self, message: Error) {
        self.monitor.remark(&Remark::note(message));
    }

    pub(crate) fn warn(&self, message: Error) {
        self.monitor.remark(&Remark::warning(message));
    }

    /// What a reader had to guess of `file`.
    pub(crate) fn note_all(&self, notes: &[String], file: &Path) {
        for note in notes {
            self.note_once(Error::new(note).in_file(file));
        }
    }

    /// What had to be guessed or changed in reading a machine from `file`.
    pub(crate) fn note_reading(&self, reading: &ParsedMachine, file: &Path) {
        self.note_all(&reading.notes, file);
        if reading.is_nondeterministic {
            let note = error!("the acceptor is nondeterministic, and was determinised");
            self.note(note.in_file(file));
        }
    }

    /// Makes a note once, however many tasks or cells come to it.
    pub(crate) fn note_once(&self, message: Error) {
        self.once(Remark::note(message));
    }

    /// If `is_ignored`, warns once that `flag` has no effect in that `place`.
    pub(crate) fn warn_of_ignored(&self, flag: &str, is_ignored: bool, place: impl Display) {
        if is_ignored {
            self.once(Remark::warning(error!("{flag} has no effect {place}")));
        }
    }

    fn once(&self, remark: Remark) {
        let mut said = self.said.lock().unwrap_or_else(PoisonError::into_inner);
        if !said.contains(&remark) {
            self.monitor.remark(&remark);
            said.push(remark);
        }
    }
}
