//! From the rows of a log, whatever its format, to sessions of numbered events.

use super::layout::EventColumns;
use super::sessions::{Session, Sessions};
use super::time::Time;
use crate::error::{ErrorKind, Result, ensure, error};
use crate::format::table::Row;
use crate::monitor::Progress;
use crate::sample::{Log, LogReading};
use crate::word::{Alphabet, Symbol, Word, composed};

/// Stands for every further unseen event, so that an endless stream takes no more memory.
const OTHER: &str = "…";
const ROWS_BETWEEN_CHECKS: usize = 1 << 14;

/// Takes a session, and the names of all the events so far.
pub(super) type Take<'a> = &'a mut dyn FnMut(Session<Symbol>, &Alphabet) -> Result<()>;

pub(super) struct Gatherer<'a> {
    /// The events of the machine that is to judge the sessions. `names` begins with them.
    pub(super) known: Option<&'a Alphabet>,
    pub(super) names: Alphabet,
    pub(super) reading: LogReading,
    pub(super) notes: Vec<String>,
    take: Take<'a>,
    progress: &'a Progress<'a>,
    rows: usize,
}

/// The rows of a log that has an event on each.
pub(super) struct EventRows<'a> {
    columns: EventColumns,
    open: Sessions<'a>,
    /// Whether each event is wanted as two: its input, and then its output.
    wants_traces: bool,
    /// Whether sessions are handed over as soon as they have paused, and not only at the end.
    is_live: bool,
    /// When paused sessions were last looked for.
    swept: Option<Time>,
    /// The events that wait in `open`.
    waiting: usize,
    /// How many rows named no session, and the line of the first.
    strays: Option<(usize, usize)>,
}

impl<'a> Gatherer<'a> {
    pub(super) fn new(known: Option<&'a Alphabet>, progress: &'a Progress, take: Take<'a>) -> Self {
        let names = known.cloned().unwrap_or_default();
        Self {
            known,
            names,
            reading: LogReading::default(),
            notes: Vec::new(),
            take,
            progress,
            rows: 0,
        }
    }

    fn symbol(&mut self, name: &str) -> Result<Symbol> {
        if let Some(symbol) = self.names.symbol(name) {
            return Ok(symbol);
        }
        let name =
            composed(name).replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}");
        let room = Log::MOST_KINDS + self.known.map_or(0, Alphabet::len);
        if self.names.len() < room || self.names.find(&name).is_some() {
            return self.names.intern(&name);
        }
        if self.known.is_some() {
            return self.names.intern(OTHER);
        }
        Err(error!("the log passes the limit of {room} kinds of event")
            .of_kind(ErrorKind::Limit)
            .with_help("an event's name should hold no time, number or other detail"))
    }

    fn count_row(&mut self) -> Result<()> {
        self.rows += 1;
        if self.rows.is_multiple_of(ROWS_BETWEEN_CHECKS) {
            self.progress
                .status(format_args!("{} rows read", self.rows));
            self.progress.check()?;
        }
        Ok(())
    }

    /// A whole session.
    pub(super) fn session<S: AsRef<str>>(
        &mut self,
        name: &str,
        line: usize,
        events: impl IntoIterator<Item = S>,
    ) -> Result<()> {
        self.count_row()?;
        let events = events.into_iter();
        let mut symbols = Word::with_capacity(events.size_hint().0);
        for event in events {
            // Nearly every event has come before, and needs no trimming.
            match self.names.symbol(event.as_ref()) {
                Some(symbol) => symbols.push(symbol),
                None if event.as_ref().trim().is_empty() => {}
                None => symbols.push(self.symbol(event.as_ref().trim())?),
            }
        }
        (self.take)(
            Session {
                name: name.to_owned(),
                line,
                events: symbols,
            },
            &self.names,
        )
    }
}

impl<'a> EventRows<'a> {
    pub(super) fn new(
        columns: EventColumns,
        open: Sessions<'a>,
        wants_traces: bool,
        is_live: bool,
    ) -> Self {
        Self {
            columns,
            open,
            wants_traces,
            is_live,
            swept: None,
            waiting: 0,
            strays: None,
        }
    }

    pub(super) fn finish(mut self, gatherer: &mut Gatherer) -> Result<()> {
        self.close(None, gatherer)?;
        gatherer.reading.time_format = self.open.clock.pattern().map(str::to_owned);
        gatherer.notes.extend(self.strays.map(|(count, line)| {
            format!("rows with no session are left out: {count} of them, the first on line {line}")
        }));
        if self.open.has_turned_ties {
            gatherer.notes.push(format!(
                "the rows are newest first, so events of equal times are read from the bottom up; \
                 --time '{}' --time COLUMN orders them by a column of numbers",
                gatherer.reading.time.join("' --time '")
            ));
        }
        Ok(())
    }

    pub(super) fn add(&mut self, row: Row, line: usize, gatherer: &mut Gatherer) -> Result<()> {
        gatherer.count_row()?;
        let session = row.text(self.columns.session);
        if session.is_empty() {
            self.strays.get_or_insert((0, line)).0 += 1;
            return Ok(());
        }
        let session = composed(&session);
        let joined = |columns: &[usize], delimiter: &str| match columns {
            [only] => row.text(*only),
            _ => Vec::from_iter(columns.iter().map(|&column| row.text(column)))
                .join(delimiter)
                .into(),
        };
        let mut time = Time::default();
        if !self.columns.time.is_empty() {
            time = self
                .open
                .clock
                .read(joined(&self.columns.time, " ").trim())?;
            self.sweep(time, gatherer)?;
        }
        if let Some(text) = self.columns.tie.map(|column| row.text(column)) {
            let tie = Time::of_number(&text, 1)
                .ok_or_else(|| error!("{text:?} is no number, and so cannot order equal times"));
            self.open.ties.insert(line, tie?);
        }
        Log::check_size(self.waiting)?;
        let EventColumns {
            event, is_exchange, ..
        } = &self.columns;
        for columns in event.chunks(if self.wants_traces { 1 } else { event.len() }) {
            let name = joined(columns, if *is_exchange { "/" } else { " " });
            let lack = if self.wants_traces {
                "input or no output"
            } else {
                "event"
            };
            ensure!(!name.trim_start().is_empty(), "this row has no {lack}");
            self.open.add(&session, time, line, gatherer.symbol(&name)?);
            self.waiting += 1;
        }
        Ok(())
    }

    fn sweep(&mut self, now: Time, gatherer: &mut Gatherer) -> Result<()> {
        let (Some(gap), clock) = (self.open.gap.filter(|_| self.is_live), &self.open.clock) else {
            return Ok(());
        };
        // The row that would show how dates are written may be days away.
        if !clock.readings.is_empty() {
            return Err(clock.ambiguous(1));
        }
        if self
            .swept
            .is_none_or(|last| clock.pause(last, clock.near(last, now)) > gap / 4.0)
        {
            self.swept = Some(now);
            self.close(Some(now), gatherer)?;
        }
        Ok(())
    }

    /// Hands over the sessions that have paused too long by `now` or, with no such time, all.
    fn close(&mut self, now: Option<Time>, gatherer: &mut Gatherer) -> Result<()> {
        self.open.close(now, |session| {
            self.waiting -= session.events.len();
            (gatherer.take)(session, &gatherer.names)
        })
    }
}
