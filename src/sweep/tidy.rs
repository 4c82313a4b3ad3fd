//! A sweep's results as one table, with a row for each score.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::record::Record;
use crate::evaluate::accuracy::Score;

/// Settings whose names a measured column has, and the columns that they get.
const RENAMED: [(&str, &str); 5] = [
    ("length", "train_length"),
    ("alpha", "train_alpha"),
    ("steps", "max_steps"),
    ("restarts", "max_restarts"),
    ("validation-length", "max_validation_length"),
];
/// Settings that every row has, with their defaults filled in.
const FILLED_IN: [&str; 4] = ["task", "arch", "seed", "recipe"];

/// All rows have the same fields. A setting that a cell does not name is null.
pub(crate) fn rows(records: &[&Record]) -> Vec<Value> {
    let keys = records.iter().flat_map(|record| record.settings.keys());
    let keys = BTreeSet::from_iter(keys.filter(|key| !FILLED_IN.contains(&key.as_str())));
    let mut rows = Vec::new();
    for record in records {
        rows.extend(record.scores.iter().map(|score| row(record, score, &keys)));
    }
    rows
}

fn row(record: &Record, score: &Score, keys: &BTreeSet<&String>) -> Value {
    let mut fields = Map::new();
    let mut add = |object: Value| {
        let Value::Object(object) = object else {
            return;
        };
        fields.extend(object.into_iter().filter(|(_, value)| !value.is_array()));
    };
    add(json!({
        "task": record.task(),
        "arch": record.architecture(),
        "seed": record.settings.get("seed").map_or(0.into(), |seed| typed(seed)),
        "length": score.length,
        "accuracy": score.accuracy,
    }));
    for &key in keys {
        let renamed = RENAMED.iter().find(|(name, _)| name == key);
        let column = renamed.map_or_else(|| key.replace('-', "_"), |&(_, column)| column.into());
        add(json!({ column: record.settings.get(key).map(|value| typed(value)) }));
    }
    add(json!(score));
    let training = record.training.as_ref();
    let machine = record.machine.as_ref();
    add(json!({
        "recipe": record.recipe(),
        "shortest_trained": record.lengths_seen().map(|lengths| lengths.0),
        "longest_trained": record.lengths_seen().map(|lengths| lengths.1),
        "validation_length": training.and_then(|training| training.validation_length),
        "fitted": training.map(|training| training.fitted),
        "hardened": training.map(|training| training.hardened),
        "steps": training.map(|training| training.steps),
        "restarts": training.map(|training| training.restarts),
        "seconds": training.map(|training| training.seconds),
        "states": machine.map(|machine| machine.states),
        "equivalent": machine.and_then(|machine| machine.equivalent),
        "proof": machine.map(|machine| &machine.proof),
        "proved": record.is_proved(),
        "fails_at": record.fails_at(),
        "cell": record.cell,
    }));
    fields.into()
}

/// A record keeps each setting as text, but a number should be plotted as one.
fn typed(text: &str) -> Value {
    match text.parse() {
        Ok(value @ (Value::Number(_) | Value::Bool(_))) => value,
        _ => text.into(),
    }
}
