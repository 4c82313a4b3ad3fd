//! From the rows of a log, whatever its format, to sessions of numbered events.

use std::borrow::Cow;

use super::layout::Layout;
use super::options::LogOptions;
use crate::error::{ErrorKind, Result, ensure, error};
use crate::format::epsilon;
use crate::format::time::{Clock, Time};
use crate::format::words::events::{Session, Sessions};
use crate::monitor::Progress;
use crate::sample::Log;
use crate::word::{Alphabet, Symbol, Word};

/// Stands for every further unseen event, so that an endless stream takes no more memory.
const OTHER: &str = "…";
const ROWS_BETWEEN_CHECKS: usize = 1 << 14;

/// Takes a session, and the names of all the events so far.
pub(super) type Take<'a> = &'a mut dyn FnMut(Session<Symbol>, &Alphabet) -> Result<()>;

pub(super) struct Gatherer<'a> {
    pub(super) options: LogOptions<'a>,
    /// The events of the machine that is to judge the sessions. `names` begins with them.
    pub(super) known: Option<&'a Alphabet>,
    pub(super) notes: Vec<String>,
    names: Alphabet,
    take: Take<'a>,
    progress: &'a Progress<'a>,
    open: Sessions<Symbol>,
    clock: Clock<'a>,
    /// On a live stream, how often paused sessions are looked for, and when that last was.
    sweeps: Option<(f64, Option<Time>)>,
    rows: usize,
    /// The events that wait in `open`.
    waiting: usize,
    /// How many rows named no session, and the line of the first.
    strays: Option<(usize, usize)>,
}

impl<'a> Gatherer<'a> {
    pub(super) fn new(
        options: LogOptions<'a>,
        known: Option<&'a Alphabet>,
        is_live: bool,
        progress: &'a Progress,
        take: Take<'a>,
    ) -> Self {
        Self {
            options,
            known,
            notes: Vec::new(),
            names: known.cloned().unwrap_or_default(),
            take,
            progress,
            open: Sessions::new(options.gap),
            clock: Clock::new(options.time_format),
            sweeps: options.gap.filter(|_| is_live).map(|gap| (gap / 4.0, None)),
            rows: 0,
            waiting: 0,
            strays: None,
        }
    }

    fn symbol(&mut self, name: &str) -> Result<Symbol> {
        if let Some(symbol) = self.names.symbol(name) {
            return Ok(symbol);
        }
        let name = name.replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}");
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
        let mut symbols = Word::new();
        for event in events {
            let event = event.as_ref().trim();
            if !event.is_empty() {
                symbols.push(self.symbol(event)?);
            }
        }
        let session = Session {
            name: name.to_owned(),
            line,
            events: symbols,
        };
        (self.take)(session, &self.names)
    }

    /// A whole session in one cell or line: a list in brackets, or events with spaces between them.
    pub(super) fn spelled(&mut self, name: &str, line: usize, text: &str) -> Result<()> {
        if self.known.is_some_and(|known| known.symbol(text).is_some()) {
            return self.session(name, line, [text]);
        }
        if epsilon::is_spelling(text) {
            return self.session(name, line, [""]);
        }
        let inside = text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        if let Some(inside) =
            inside.filter(|inside| !inside.contains(']') && !inside.ends_with(' '))
        {
            let items = inside.split(if inside.contains(',') { ',' } else { ' ' });
            return self.session(
                name,
                line,
                items.map(|item| item.trim().trim_matches(['\'', '"'])),
            );
        }
        // Only the machine's alphabet can tell that a name holds a space, or that none are written.
        if let Some(known) = self.known
            && !text
                .split_whitespace()
                .all(|part| known.symbol(part).is_some())
            && let Ok(word) = known.parse(text)
        {
            return self.session(name, line, word.iter().map(|&event| known.name(event)));
        }
        self.session(name, line, text.split_whitespace())
    }

    /// `cell` gives the row's text in a column.
    pub(super) fn row<'r>(
        &mut self,
        layout: &Layout,
        line: usize,
        cell: impl Fn(usize) -> Cow<'r, str>,
    ) -> Result<()> {
        let (session, event, is_exchange, time) = match layout {
            Layout::Sessions { name, events } => {
                return self.spelled(&name.map(&cell).unwrap_or_default(), line, &cell(*events));
            }
            Layout::Events {
                session,
                event,
                is_exchange,
                time,
            } => (cell(*session), event, *is_exchange, time),
        };
        self.count_row()?;
        if session.is_empty() {
            self.strays.get_or_insert((0, line)).0 += 1;
            return Ok(());
        }
        let joined = |columns: &[usize], joint: &str| match columns {
            [only] => cell(*only),
            _ => Vec::from_iter(columns.iter().map(|&column| cell(column)))
                .join(joint)
                .into(),
        };
        let time = match time[..] {
            [] => Time::default(),
            _ => self.clock.read(&joined(time, " "))?,
        };
        self.sweep(time)?;
        Log::check_size(self.waiting)?;
        if self.options.wants_traces {
            for &column in event {
                self.event(&session, time, line, &cell(column))?;
            }
            return Ok(());
        }
        let name = joined(event, if is_exchange { "/" } else { " " });
        self.event(&session, time, line, &name)
    }

    fn event(&mut self, session: &str, time: Time, line: usize, name: &str) -> Result<()> {
        let lack = if self.options.wants_traces {
            "input or no output"
        } else {
            "event"
        };
        ensure!(!name.trim().is_empty(), "this row has no {lack}");
        let symbol = self.symbol(name)?;
        self.open.add(session, time, line, symbol);
        self.waiting += 1;
        Ok(())
    }

    fn sweep(&mut self, now: Time) -> Result<()> {
        match &mut self.sweeps {
            Some((period, last)) if last.is_none_or(|last| now.since(last) > *period) => {
                *last = Some(now);
                self.close(Some(now))
            }
            _ => Ok(()),
        }
    }

    fn close(&mut self, now: Option<Time>) -> Result<()> {
        for session in self.open.close(now) {
            self.waiting -= session.events.len();
            (self.take)(session, &self.names)?;
        }
        Ok(())
    }

    /// The names of the events, and the notes.
    pub(super) fn finish(mut self) -> Result<(Alphabet, Vec<String>)> {
        self.close(None)?;
        self.notes.extend(self.strays.map(|(count, line)| {
            format!("rows with no session are left out: {count} of them, the first on line {line}")
        }));
        Ok((self.names, self.notes))
    }
}
