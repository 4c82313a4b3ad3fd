//! What `info` says of a log, and of a probabilistic automaton.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::probabilistic::ProbabilisticAutomaton;
use crate::sample::Log;

pub(crate) fn of_automaton(automaton: &ProbabilisticAutomaton) -> Value {
    let detector = automaton.detector.as_deref();
    json!({
        "kind": ProbabilisticAutomaton::KIND,
        "states": automaton.state_count(),
        "transitions": automaton.transitions().count(),
        "symbols": automaton.alphabet().len(),
        "alphabet": automaton.alphabet(),
        "false_alarms": detector.map(|own| own.level(own.false_alarms).rate),
        "threshold_sessions": detector.map(|own| own.sessions),
    })
}

pub(crate) fn of_log(log: &Log) -> Value {
    let lengths = || log.sessions().map(<[_]>::len);
    json!({
        "kind": "sessions",
        "sessions": log.session_count(),
        "distinct": FxHashSet::from_iter(log.sessions()).len(),
        "events": log.event_count(),
        "shortest": lengths().min(),
        "longest": lengths().max(),
        "symbols": log.alphabet().len(),
        "alphabet": log.alphabet(),
    })
}
