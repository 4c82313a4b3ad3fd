//! `score`: how likely each session of a log is, whether it is anomalous, and why.

use std::sync::Arc;

use serde::Serialize;

use crate::context::Context;
use crate::error::{Result, error};
use crate::format::InputFormat;
use crate::format::log::{LogOptions, Session};
use crate::job::input::Input;
use crate::job::settings::{LogSettings, check_ranges, settings};
use crate::learn::calibrated_on_itself;
use crate::monitor::Monitor;
use crate::probabilistic::{self, Judge, MOST_FALSE_ALARMS, USUAL_FALSE_ALARMS, Verdict};
use crate::word::{Alphabet, Symbol};
use crate::wording::counted;

settings! {
    /// Settings for [`score`].
    pub struct ScoreSettings {
        /// The share of normal sessions that may be called anomalous [default: as when the
        /// automaton was learned].
        false_alarms: Option<f64> => value("RATE"), range(1e-6, MOST_FALSE_ALARMS);
        /// Give only the anomalous sessions.
        only_anomalous: bool;
        /// Which column holds what.
        log: LogSettings;
        /// The log's format, if its text does not tell: table, jsonl or xes.
        from: Option<InputFormat> => value("FORMAT"), heading("Logs");
        /// What parts the cells of a row, or the events of a line: a mark, tab, space or none.
        separator: Option<String> => value("MARK"), heading("Logs");
    }
}

/// What an automaton makes of one session.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SessionScore {
    /// Its name, if the log gives it one.
    pub session: Option<String>,
    /// The line of its first event; in a [`Log`](crate::Log), its number, counted from 1.
    pub line: usize,
    /// How many events it has.
    pub events: usize,
    /// The natural logarithm of its probability.
    pub log_probability: f64,
    /// Whether it has an unexpected event or an odd count.
    pub anomalous: bool,
    /// Those, in words.
    pub reason: Option<String>,
    /// Where its order went astray.
    pub unexpected: Option<UnexpectedEvent>,
    /// What it has too much or too little of.
    pub odd_count: Option<OddCount>,
}

/// The step at which a session went astray.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UnexpectedEvent {
    /// Counted from 1.
    pub position: usize,
    /// `None` is the end of the session.
    pub event: Option<String>,
    /// Whether the automaton has this event nowhere.
    pub unseen: bool,
    /// What was likeliest there. `None` is the end.
    pub expected: Vec<Option<String>>,
}

/// A count that few normal sessions have.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OddCount {
    /// What was counted. `None` is all the events.
    pub event: Option<String>,
    /// How often it occurs.
    pub count: u32,
    /// The nearest count that is usual.
    pub expected: u32,
    /// The event whose count this one usually follows, if that is what is odd.
    pub beside: Option<String>,
    /// How often that occurs.
    pub beside_count: Option<u32>,
}

fn quoted(event: &Option<String>) -> String {
    event
        .as_ref()
        .map_or("the end".to_owned(), |name| format!("{name:?}"))
}

impl UnexpectedEvent {
    fn reason(&self) -> String {
        let Self {
            position, event, ..
        } = self;
        let expected = Vec::from_iter(self.expected.iter().map(quoted)).join(" or ");
        let found = match event {
            Some(name) if self.unseen => {
                return format!("event {position}, {name:?}, was never seen");
            }
            Some(name) => format!("event {position} is {name:?}"),
            None => format!("it ends after {}", counted(position - 1, "event")),
        };
        if expected.is_empty() {
            return format!("{found}, which is rare");
        }
        format!("{found}, where {expected} is usual")
    }
}

impl OddCount {
    fn reason(&self) -> String {
        let count = self.count as usize;
        let mut found = match &self.event {
            Some(name) => format!("{name:?} occurs {}", counted(count, "time")),
            None => format!("it has {}", counted(count, "event")),
        };
        if let Some((beside, count)) = self.beside.as_ref().zip(self.beside_count) {
            found += &format!(" to {count} of {beside:?}");
        }
        if self.expected == self.count {
            return format!("{found}, which is rare");
        }
        format!("{found}, where {} is usual", self.expected)
    }
}

impl SessionScore {
    fn new(session: Session<Symbol>, names: &Alphabet, verdict: Verdict) -> Self {
        let name = |event: Symbol| names.name(event).to_owned();
        let unexpected = verdict.unexpected.map(|found| UnexpectedEvent {
            position: found.position + 1,
            event: session.events.get(found.position).copied().map(name),
            unseen: found.is_unseen,
            expected: found.expected.iter().map(|event| event.map(name)).collect(),
        });
        let odd_count = verdict
            .odd_count
            .map(|odd: probabilistic::OddCount| OddCount {
                event: odd.event.map(name),
                count: odd.count,
                expected: odd.expected,
                beside: odd.beside.map(|(event, _)| name(event)),
                beside_count: odd.beside.map(|(_, count)| count),
            });
        let reasons = unexpected.iter().map(UnexpectedEvent::reason);
        let reasons = Vec::from_iter(reasons.chain(odd_count.iter().map(OddCount::reason)));
        Self {
            session: Some(session.name).filter(|name| !name.is_empty()),
            line: session.line,
            events: session.events.len(),
            log_probability: verdict.log_probability,
            anomalous: !reasons.is_empty(),
            reason: (!reasons.is_empty()).then(|| reasons.join("; ")),
            unexpected,
            odd_count,
        }
    }
}

/// Scores each session of a log with a probabilistic automaton. The path `-` is standard input.
/// The log is read as the automaton's own was, where the settings do not say otherwise.
///
/// ```
/// use nerode::{Log, job};
///
/// let normal = Log::new((0..100).map(|_| ["open", "read", "close"]))?;
/// let automaton = job::learn(normal, &Default::default(), &())?.automaton.unwrap();
/// let today = Log::parse("open read close\nopen read")?;
/// let scores = job::score(automaton, today, &Default::default(), &())?;
/// assert!(!scores[0].anomalous && scores[1].anomalous);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn score(
    automaton: impl Into<Input>,
    log: impl Into<Input>,
    settings: &ScoreSettings,
    monitor: &dyn Monitor,
) -> Result<Vec<SessionScore>> {
    let mut scores = Vec::new();
    score_each(&automaton.into(), &log.into(), settings, monitor, |score| {
        scores.push(score);
        Ok(())
    })?;
    Ok(scores)
}

/// Scores a log, and hands over each session as soon as it is whole. Returns how many there
/// were, and how many of them were anomalous.
pub(crate) fn score_each(
    automaton: &Input,
    log: &Input,
    settings: &ScoreSettings,
    monitor: &dyn Monitor,
    mut take: impl FnMut(SessionScore) -> Result<()>,
) -> Result<(usize, usize)> {
    check_ranges(settings)?;
    let context = Context::new(monitor);
    let options = settings.log.options(settings.from)?;
    let place = automaton.place();
    let automaton = automaton.automaton()?;
    let options = LogOptions {
        separator: settings.separator.as_deref(),
        earlier: Some(&automaton.reading),
        ..options
    };
    let detector = match automaton.detector.clone() {
        Some(detector) => detector,
        None => {
            let note = error!(
                "it holds no thresholds, so they are set on sessions that it draws, and counts are \
                 not judged"
            );
            let help = "`nerode learn` keeps thresholds and counts in a .json file";
            context.note(note.with_help(help).in_file(place));
            let progress = context.progress("setting thresholds");
            Arc::new(calibrated_on_itself(
                &automaton,
                USUAL_FALSE_ALARMS,
                &progress,
            )?)
        }
    };
    let rate = settings.false_alarms.unwrap_or(detector.false_alarms);
    let level = detector.level(rate);
    if level.rate > rate {
        let note = error!(
            "its thresholds rest on {}, which can promise {:.2}% false alarms, and not {:.2}%",
            counted(detector.sessions, "session"),
            level.rate * 100.0,
            rate * 100.0
        );
        context.note(note.in_file(place));
    }
    let mut judge = Judge::new(&automaton, &detector.counts);
    let (mut sessions, mut anomalous) = (0, 0);
    log.each_session(options, automaton.alphabet(), &context, |session, names| {
        let verdict = judge.verdict(&session.events, level.thresholds);
        let score = SessionScore::new(session, names, verdict);
        sessions += 1;
        anomalous += usize::from(score.anomalous);
        if score.anomalous || !settings.only_anomalous {
            take(score)?;
        }
        Ok(())
    })?;
    Ok((sessions, anomalous))
}
