//! An input that is a log, or a probabilistic automaton.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Identity, Input, Object};
use crate::any_machine::AnyMachine;
use crate::context::Context;
use crate::error::{Result, error};
use crate::format::ReadOptions;
use crate::format::log::{self, LogOptions, Session};
use crate::format::text::Text;
use crate::probabilistic::ProbabilisticAutomaton;
use crate::sample::{Log, Sample};
use crate::tape::Level;
use crate::word::{Alphabet, Symbol};

impl Input {
    fn object(&self) -> Option<&Object> {
        match self.identify(Level::default(), ReadOptions::default()) {
            Ok(Identity::Memory(object)) => Some(object),
            _ => None,
        }
    }

    pub(crate) fn is_log_in_memory(&self) -> bool {
        matches!(self.object(), Some(Object::Log(_)))
    }

    pub(crate) fn automaton(&self) -> Result<Arc<ProbabilisticAutomaton>> {
        let identity = self.identify(Level::default(), ReadOptions::default())?;
        let read = match (identity, self.text(), self.path()) {
            (Identity::Memory(Object::Machine(AnyMachine::Probabilistic(automaton))), ..) => {
                return Ok(automaton.clone());
            }
            (Identity::BuiltIn(_), ..) => Err(error!("{self} is not a probabilistic automaton")),
            (_, Some(text), _) => ProbabilisticAutomaton::parse(text),
            (.., Some(path)) => ProbabilisticAutomaton::load(path),
            _ => Err(self.is_not("a probabilistic automaton")),
        };
        read.map(Arc::new)
    }

    /// Has `read` make something of the log's text, and passes on its notes.
    fn read_log<T>(
        &self,
        may_be_live: bool,
        context: &Context,
        read: impl FnOnce(Text) -> Result<(T, Vec<String>)>,
    ) -> Result<T> {
        let source = match (self.text(), self.path()) {
            (Some(text), _) => Text::stream(text.as_bytes(), false),
            (_, Some(path)) => log::open(path, may_be_live),
            _ => return Err(self.is_not("a log")),
        };
        let place = if self.place() == "-" {
            "stdin".as_ref()
        } else {
            self.place()
        };
        let (made, notes) = source
            .and_then(read)
            .map_err(|error| error.in_file(place))?;
        context.note_all(&notes, place);
        Ok(made)
    }

    pub(crate) fn log(&self, options: LogOptions, context: &Context) -> Result<Cow<'_, Log>> {
        if let Some(Object::Log(log)) = self.object() {
            return Ok(Cow::Borrowed(log));
        }
        let progress = context.progress(self);
        let log = self.read_log(false, context, |source| {
            log::read(source, options, &progress)
        })?;
        Ok(Cow::Owned(log))
    }

    /// The traces in a log of inputs and outputs.
    pub(crate) fn logged_traces(&self, options: LogOptions, context: &Context) -> Result<Sample> {
        let progress = context.progress(self);
        self.read_log(false, context, |source| {
            log::read_traces(source, options, &progress)
        })
    }

    /// Hands over each session as soon as it is whole, with the names of the events so far. Those
    /// begin with the `known` ones.
    pub(crate) fn each_session(
        &self,
        options: LogOptions,
        known: &Alphabet,
        context: &Context,
        mut take: impl FnMut(Session<Symbol>, &Alphabet) -> Result<()>,
    ) -> Result<()> {
        let progress = context.progress(self);
        let Some(Object::Log(log)) = self.object() else {
            let read =
                |source: Text| log::each_session(source, options, Some(known), &progress, take);
            return self.read_log(true, context, read).map(drop);
        };
        let names = known.union(log.alphabet());
        let events = log.alphabet().names().iter();
        let symbols = Vec::from_iter(events.filter_map(|name| names.symbol(name)));
        for (line, events) in (1..).zip(log.sessions()) {
            progress.check()?;
            let session = Session {
                name: String::new(),
                line,
                events: events
                    .iter()
                    .map(|&event| symbols[event as usize])
                    .collect(),
            };
            take(session, &names)?;
        }
        Ok(())
    }
}

impl From<Log> for Input {
    fn from(log: Log) -> Self {
        Self::in_memory("log", Object::Log(Arc::new(log)))
    }
}
