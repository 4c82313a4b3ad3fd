//! A probabilistic automaton learned from a log, and its perplexity on sessions held out.

use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use super::sample::SampleSettings;
use crate::choice::Choice;
use crate::context::Context;
use crate::error::{Result, ensure, error};
use crate::format::log::LogOptions;
use crate::job::input::Input;
use crate::job::settings::settings;
use crate::learn::{Folds, MergeTest, Merging, Strategy, classes, ngram_perplexities};
use crate::probabilistic::{MOST_FALSE_ALARMS, ProbabilisticAutomaton, USUAL_FALSE_ALARMS};
use crate::sample::Log;
use crate::word::{Symbol, Word};

/// What is tried, unless the user chooses. The first serves where nothing can be held out.
const CANDIDATES: [(MergeTest, f64); 4] = [
    (MergeTest::Likelihood, 0.1),
    (MergeTest::Alergia, 0.05),
    (MergeTest::Likelihood, 0.001),
    (MergeTest::Alergia, 0.5),
];
/// With more events, only the first two are tried. The significance then matters little to the
/// likelihood score, and ALERGIA at a high one keeps thousands of states apart, slowly.
const MOST_EVENTS_FOR_ALL: usize = 50_000;

settings! {
    /// How a probabilistic automaton is learned from a log.
    pub struct UnlabelledSettings under "Logs" {
        /// The data is a log of normal sessions, with no labels: learn a probabilistic automaton.
        unlabelled: bool => alias("unlabeled");
        /// The higher, the less it takes to keep two states apart [default: chosen, as the method
        /// is, on held-out sessions].
        significance: Option<f64> => value("LEVEL"), range(1e-12, 1);
        /// The share of normal sessions that `score` may call anomalous.
        false_alarms: f64 = USUAL_FALSE_ALARMS => value("RATE"), range(1e-6, MOST_FALSE_ALARMS);
    }
}

impl UnlabelledSettings {
    /// `reason` ends the sentence that refuses them.
    pub(super) fn check_unused(&self, reason: &str) -> Result<()> {
        ensure!(
            self.significance.is_none() && !self.is_given("false_alarms"),
            "--significance and --false-alarms {reason}"
        );
        Ok(())
    }
}

/// How a probabilistic automaton was learned, and how well it predicts sessions that it has not
/// seen.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LogReport {
    /// The sessions in the log.
    pub sessions: usize,
    /// The events in all of them.
    pub events: usize,
    /// `alergia` or `likelihood`.
    pub method: &'static str,
    /// That of the method's test.
    pub significance: f64,
    /// Whether events that occur alike were merged as one class.
    pub by_classes: bool,
    /// How many methods and significances were tried on held-out sessions; 0 if none was.
    pub candidates: usize,
    /// The sessions that the perplexities rest on.
    pub test_sessions: usize,
    /// `e` to the mean surprise of each event and end: about how many choices there seem to be at
    /// each step. Without the setting `test`, it is that of the best candidate, on the held-out
    /// sessions that chose it.
    pub perplexity: Option<f64>,
    /// The perplexities of n-grams of 1 to 4 events, with Witten and Bell's smoothing.
    pub ngram_perplexities: Vec<f64>,
    /// The time to learn, to choose and to set the thresholds.
    pub seconds: f64,
}

pub(super) struct Request<'a> {
    pub(super) settings: &'a UnlabelledSettings,
    pub(super) sample: &'a SampleSettings,
    pub(super) options: LogOptions<'a>,
    pub(super) max_states: usize,
    pub(super) seed: u64,
}

impl Request<'_> {
    pub(super) fn candidates(&self, events: usize) -> Result<Vec<Merging>> {
        ensure!(
            self.sample.noise == 0.0,
            "--noise is for labels, and a log has none"
        );
        let (method, test) = (self.sample.method, self.sample.method.merge_test());
        if test.is_none() && method != Strategy::Auto {
            let error = error!("{} needs labels", method.name());
            return Err(error.with_help("a log's methods are alergia and likelihood"));
        }
        let count = if events > MOST_EVENTS_FOR_ALL {
            2
        } else {
            CANDIDATES.len()
        };
        let allowed = CANDIDATES[..count]
            .iter()
            .filter(|(tried, _)| test.is_none_or(|test| test == *tried));
        let mut candidates = Vec::from_iter(allowed.map(|&(test, significance)| Merging {
            test,
            significance: self.settings.significance.unwrap_or(significance),
            max_states: self.max_states,
            by_classes: false,
        }));
        candidates.sort_by_key(|merging| merging.test == MergeTest::Alergia);
        candidates.dedup();
        Ok(candidates)
    }

    pub(super) fn learn(
        &self,
        log: &Log,
        context: &Context,
    ) -> Result<(ProbabilisticAutomaton, LogReport)> {
        let mut candidates = self.candidates(log.event_count())?;
        let test = self
            .sample
            .test
            .as_ref()
            .map(|test| self.test_sessions(test, log, context));
        let test = test.transpose()?;
        let started = Instant::now();
        let progress = context.progress("learning");
        let events = log.alphabet();
        let mut sorted = Vec::from_iter(log.sessions());
        sorted.sort_unstable();
        if classes::of_sessions(&sorted, events.len()).is_some() {
            let by_classes = |&merging| Merging {
                by_classes: true,
                ..merging
            };
            candidates.extend(Vec::from_iter(candidates.iter().map(by_classes)));
        }

        let is_scored = !self.sample.no_score;
        let folds =
            Folds::new(&sorted, events, self.seed).filter(|_| is_scored || candidates.len() > 1);
        let trial = folds
            .as_ref()
            .map(|folds| folds.best(&candidates, &progress))
            .transpose()?;
        let merging = trial.as_ref().map_or(candidates[0], |trial| trial.merging);
        let fit = || merging.fit(&sorted, events, &progress);
        let mut report = LogReport {
            sessions: log.session_count(),
            events: log.event_count(),
            method: match merging.test {
                MergeTest::Alergia => Strategy::Alergia.name(),
                MergeTest::Likelihood => Strategy::Likelihood.name(),
            },
            significance: merging.significance,
            by_classes: merging.by_classes,
            candidates: trial.as_ref().map_or(0, |_| candidates.len()),
            test_sessions: 0,
            perplexity: None,
            ngram_perplexities: Vec::new(),
            seconds: 0.0,
        };
        let mut automaton = if let Some((folds, trial)) = folds.zip(trial).filter(|_| is_scored) {
            let false_alarms = self.settings.false_alarms;
            let fit_and_score = || {
                if test.is_none() {
                    report.test_sessions = folds.held_out();
                    report.perplexity = Some(trial.perplexity);
                    report.ngram_perplexities = folds.ngrams(&progress)?.into();
                }
                fit()
            };
            let calibrate = || folds.detector(&trial, false_alarms, &progress);
            let (mut automaton, detector) = folds.both(fit_and_score, calibrate)?;
            automaton.detector = Some(Arc::new(detector));
            automaton
        } else {
            fit()?
        };
        automaton.reading = log.reading.clone();
        report.seconds = started.elapsed().as_secs_f64();
        if let Some(test) = test {
            let test = Vec::from_iter(test.iter().map(Vec::as_slice));
            report.test_sessions = test.len();
            report.perplexity = Some(automaton.perplexity(&test));
            report.ngram_perplexities =
                ngram_perplexities(&sorted, &test, events.len(), &progress)?.into();
        }
        if automaton.state_count() >= merging.most_states(events.len()) {
            context.note(error!(
                "the automaton reached the limit of {} states, and the rest were merged into those",
                automaton.state_count()
            ));
        }
        Ok((automaton, report))
    }

    /// Every event that `log` lacks has the one number past its alphabet.
    fn test_sessions(&self, test: &Input, log: &Log, context: &Context) -> Result<Vec<Word>> {
        let unseen = log.alphabet().len() as Symbol;
        let mut sessions = Vec::new();
        let options = LogOptions {
            earlier: Some(&log.reading),
            ..self.options
        };
        test.each_session(options, log.alphabet(), context, |session, _| {
            sessions.push(Word::from_iter(
                session.events.into_iter().map(|event| event.min(unseen)),
            ));
            Ok(())
        })?;
        ensure!(!sessions.is_empty(), "{test} has no session");
        Ok(sessions)
    }
}

/// Fails on a log that says nothing, and warns of one that seems to have been misread.
pub(super) fn check(log: &Log, data: &Input, context: &Context) -> Result<()> {
    /// With fewer kinds of event, or more events of each kind, nothing is amiss.
    const MANY_KINDS: usize = 100;
    const EVENTS_OF_A_KIND: usize = 5;
    let (kinds, events) = (log.alphabet().len(), log.event_count());
    if events == 0 {
        return Err(error!("the log has no event").in_file(data.place()));
    }
    let help = "name the columns with --session and --event; an event's name should hold no time, \
                number or other detail";
    let doubt = if kinds >= MANY_KINDS && events < EVENTS_OF_A_KIND * kinds {
        error!("its {events} events are of {kinds} kinds, so few repeat").with_help(help)
    } else if log.session_count() == 1 {
        error!("it has one session, so none can be held out").with_help("--gap parts it at pauses")
    } else if log.sessions().all(|session| session.len() == 1) {
        error!("each session has just one event").with_help(help)
    } else {
        return Ok(());
    };
    context.warn(doubt.in_file(data.place()));
    Ok(())
}
