//! A log: sessions of events, with no labels.

mod reading;

use crate::error::{Result, ensure_limit};
use crate::word::{Alphabet, Symbol, composed};
pub(crate) use reading::LogReading;

/// Learning takes about 50 bytes for each event and session.
const MOST_EVENTS: usize = 200_000_000;

/// Sessions of events, with no labels.
///
/// ```
/// let log = nerode::Log::new([vec!["open", "read", "close"], vec!["open", "close"]])?;
/// assert_eq!((log.session_count(), log.event_count()), (2, 5));
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Log {
    pub(crate) alphabet: Alphabet,
    /// The events of every session, one session after another.
    pub(crate) events: Vec<Symbol>,
    /// Where in `events` each session ends.
    pub(crate) ends: Vec<u32>,
    pub(crate) reading: LogReading,
}

/// Logs with the same sessions are equal, however they were read.
impl PartialEq for Log {
    fn eq(&self, other: &Self) -> bool {
        (&self.alphabet, &self.events, &self.ends) == (&other.alphabet, &other.events, &other.ends)
    }
}

impl Eq for Log {}

impl Log {
    /// The limit on the kinds of event.
    pub(crate) const MOST_KINDS: usize = 50_000;

    /// A log of these sessions, each of which lists the names of its events.
    pub fn new<S: AsRef<str>>(
        sessions: impl IntoIterator<Item = impl IntoIterator<Item = S>>,
    ) -> Result<Self> {
        let mut log = Self::default();
        for session in sessions {
            for name in session {
                log.events
                    .push(log.alphabet.intern(&composed(name.as_ref()))?);
            }
            log.end_session()?;
        }
        ensure_limit!(
            log.alphabet.len() <= Self::MOST_KINDS,
            "the log passes the limit of {} kinds of event",
            Self::MOST_KINDS
        );
        log.sort_alphabet();
        Ok(log)
    }

    /// The kinds of event: first those named by numbers, in numerical order, and then the rest.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of sessions.
    pub fn session_count(&self) -> usize {
        self.ends.len()
    }

    /// The number of events in all the sessions.
    pub fn event_count(&self) -> usize {
        self.events.len()
    }

    /// The events of each session.
    pub fn sessions(&self) -> impl ExactSizeIterator<Item = &[Symbol]> + Clone {
        (0..self.ends.len()).map(|index| {
            let start = index.checked_sub(1).map_or(0, |last| self.ends[last]);
            &self.events[start as usize..self.ends[index] as usize]
        })
    }

    /// Makes a session of the events that were added since the last one.
    pub(crate) fn end_session(&mut self) -> Result<()> {
        Self::check_size(self.events.len() + self.ends.len())?;
        self.ends.push(self.events.len() as u32);
        Ok(())
    }

    pub(crate) fn check_size(events: usize) -> Result<()> {
        ensure_limit!(
            events <= MOST_EVENTS,
            "the log passes the limit of {MOST_EVENTS} events"
        );
        Ok(())
    }

    /// Renumbers the events, so that the order of a file's lines changes nothing.
    pub(crate) fn sort_alphabet(&mut self) {
        let mut names = Vec::from_iter(self.alphabet.names());
        names.sort_unstable_by_key(|name| alphabetical(name));
        let sorted = Alphabet::new(names).expect("distinct symbols");
        let symbols = self.alphabet.matched_with(&sorted).expect("the same names");
        for event in &mut self.events {
            *event = symbols[*event as usize];
        }
        self.alphabet = sorted;
    }
}

/// The key that puts numbers first, in numerical order, and then other names.
pub(crate) fn alphabetical(name: &str) -> (u64, &str) {
    (name.parse().unwrap_or(u64::MAX), name)
}
