//! Our JSON format for probabilistic automata. It alone keeps the counts, the thresholds and how
//! the log was read.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Result, error};
use crate::format::json::Stamp;
use crate::machine::State;
use crate::probabilistic::{Branch, Detector, ProbabilisticAutomaton, Row};
use crate::sample::LogReading;
use crate::word::Alphabet;

const FORMAT: &str = "nerode-probabilistic-automaton";
/// Version 2 adds `log`.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct JsonAutomaton {
    alphabet: Alphabet,
    #[serde(skip_serializing_if = "Option::is_none")]
    log: Option<LogReading>,
    /// The start comes first.
    states: Vec<JsonState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detector: Option<Detector>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonState {
    #[serde(skip_serializing_if = "Option::is_none")]
    visits: Option<u64>,
    #[serde(default)]
    end: f64,
    #[serde(default)]
    transitions: Vec<JsonTransition>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonTransition {
    event: String,
    to: State,
    probability: f64,
}

pub(super) fn resembles(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains(&format!("\"{FORMAT}\""))
}

pub(crate) fn write(automaton: &ProbabilisticAutomaton) -> String {
    let transition = |branch: &Branch| JsonTransition {
        event: automaton.events.name(branch.event).to_owned(),
        to: branch.target,
        probability: branch.probability,
    };
    let states = automaton.rows.iter().map(|row| JsonState {
        visits: row.visits,
        end: row.end,
        transitions: row.branches.iter().map(transition).collect(),
    });
    let log = Some(automaton.reading.clone()).filter(|log| *log != LogReading::default());
    Stamp::new(FORMAT, VERSION).write(&JsonAutomaton {
        alphabet: automaton.events.clone(),
        log,
        states: states.collect(),
        detector: automaton.detector.as_deref().cloned(),
    })
}

pub(super) fn parse(text: &str) -> Result<ProbabilisticAutomaton> {
    let JsonAutomaton {
        alphabet,
        log,
        states,
        detector,
    } = Stamp::new(FORMAT, VERSION).parse(text)?;
    let branch = |JsonTransition {
                      event,
                      to,
                      probability,
                  }: &JsonTransition| {
        let unknown = || error!("{event:?} is not in the alphabet {alphabet}");
        Ok(Branch {
            event: alphabet.find(event).ok_or_else(unknown)?,
            target: *to,
            probability: *probability,
        })
    };
    let row = |state: &JsonState| {
        Ok(Row {
            visits: state.visits,
            end: state.end,
            branches: state
                .transitions
                .iter()
                .map(branch)
                .collect::<Result<_>>()?,
        })
    };
    let rows = states.iter().map(row).collect::<Result<_>>()?;
    if let Some(detector) = &detector {
        detector.check(alphabet.len())?;
    }
    let mut automaton = ProbabilisticAutomaton::checked(alphabet, rows, 0)?;
    automaton.detector = detector.map(Arc::new);
    automaton.reading = log.unwrap_or_default();
    Ok(automaton)
}
