//! Markov chains in PRISM's language. What is read is a flat model: one variable, a command for
//! each of its values, and labels that name the events.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Result, ensure, error};
use crate::format::check_version;
use crate::machine::State;
use crate::probabilistic::{MarkovChain, Meaning};

const VERSION: u32 = 1;
/// Keeps the label of an event apart from PRISM's keywords.
const PREFIX: &str = "event_";

pub(super) fn resembles(text: &str) -> bool {
    let mut code = text
        .lines()
        .map(|line| line.split("//").next().unwrap_or(line).trim());
    code.find(|line| !line.is_empty()) == Some("dtmc") && text.contains("module")
}

pub(crate) fn write(chain: &MarkovChain) -> String {
    let last = chain.meanings.len() - 1;
    let mut text = format!(
        "// nerode {VERSION}\ndtmc\n\nmodule sessions\n  s : [0..{last}] init {};\n",
        chain.start
    );
    for (state, successors) in chain.successors.iter().enumerate() {
        let updates = successors
            .iter()
            .map(|(target, share)| format!("{share:?}:(s'={target})"));
        text += &format!(
            "  [] s={state} -> {};\n",
            Vec::from_iter(updates).join(" + ")
        );
    }
    text += "endmodule\n\n";
    let mut events = BTreeMap::<&str, Vec<String>>::new();
    for (state, meaning) in chain.meanings.iter().enumerate() {
        match meaning {
            Meaning::Start => {}
            Meaning::End => text += &format!("label \"end\" = s={state};\n"),
            Meaning::Event(name) => events.entry(name).or_default().push(format!("s={state}")),
        }
    }
    let mut taken = FxHashSet::default();
    for (number, (name, states)) in events.into_iter().enumerate() {
        let mut label = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        while !taken.insert(label.clone()) {
            label += &format!("_{number}");
        }
        text += &format!("label \"{PREFIX}{label}\" = {};", states.join(" | "));
        if label != name {
            text += &format!(" // {}", serde_json::Value::from(name));
        }
        text += "\n";
    }
    text
}

#[derive(Default)]
struct Model {
    variable: String,
    /// The state for each value of the variable.
    states: FxHashMap<u64, State>,
    start: Option<State>,
    meanings: Vec<Meaning>,
    successors: Vec<Vec<(State, f64)>>,
}

impl Model {
    fn state(&mut self, value: &str) -> Option<State> {
        let fresh = self.meanings.len() as State;
        let state = *self.states.entry(value.parse().ok()?).or_insert(fresh);
        if state == fresh {
            self.meanings.push(Meaning::Start);
            self.successors.push(Vec::new());
        }
        Some(state)
    }

    /// The state in `s=3` or, with the `sign` `'=`, in `(s'=3)`.
    fn named(&mut self, text: &str, sign: &str) -> Option<State> {
        let text = text.trim_matches(['(', ')']);
        self.state(text.strip_prefix(&self.variable)?.strip_prefix(sign)?)
    }

    /// Takes a statement with no white space. `None` if it is not one of a flat model.
    fn statement(&mut self, code: &str, comment: &str) -> Option<()> {
        if let Some(label) = code.strip_prefix("label\"") {
            let (label, states) = label.split_once("\"=")?;
            let plain = || label.strip_prefix(PREFIX).unwrap_or(label).to_owned();
            let meaning = match label {
                "end" => Meaning::End,
                _ => Meaning::Event(serde_json::from_str(comment).unwrap_or_else(|_| plain())),
            };
            for state in states.split('|') {
                let state = self.named(state, "=")?;
                let old = std::mem::replace(&mut self.meanings[state as usize], meaning.clone());
                (old == Meaning::Start).then_some(())?;
            }
        } else if let Some(command) = code.strip_prefix('[') {
            let (guard, updates) = command.split_once(']')?.1.split_once("->")?;
            let source = self.named(guard, "=")? as usize;
            self.successors[source].is_empty().then_some(())?;
            for update in updates.split(")+") {
                let (share, target) = update.split_once(':').unwrap_or(("1", update));
                let successor = (self.named(target, "'=")?, share.parse().ok()?);
                self.successors[source].push(successor);
            }
        } else {
            let (variable, rest) = code.split_once(":[").filter(|_| self.start.is_none())?;
            let (range, start) = rest.split_once(']')?;
            self.variable = variable.to_owned();
            self.start = Some(
                self.state(
                    start
                        .strip_prefix("init")
                        .unwrap_or(range.split_once("..")?.0),
                )?,
            );
        }
        Some(())
    }
}

pub(super) fn parse(text: &str) -> Result<MarkovChain> {
    let stamp = text
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("// nerode "));
    if let Some(version) = stamp.and_then(|version| version.trim().parse().ok()) {
        check_version(version, VERSION)?;
    }
    ensure!(
        resembles(text),
        "of PRISM's models, only a dtmc can be read"
    );
    let mut model = Model::default();
    let mut statement = String::new();
    for (number, line) in (1..).zip(text.lines()) {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let first = code.split_whitespace().next();
        if matches!(first, Some("dtmc" | "module" | "endmodule")) && !code.contains(';') {
            continue;
        }
        for part in code.split_inclusive(';') {
            statement.extend(part.split_whitespace());
            if let Some(code) = statement.strip_suffix(';') {
                model.statement(code, comment).ok_or_else(|| {
                    error!("this is not part of a flat model")
                        .on_line(number)
                        .with_help(
                            "nerode reads one variable, one command for each of its values, with \
                         numbers for probabilities, and at most one label for each value",
                        )
                })?;
                statement.clear();
            }
        }
    }
    ensure!(statement.is_empty(), "the last statement has no semicolon");
    Ok(MarkovChain {
        start: model
            .start
            .ok_or_else(|| error!("the model declares no variable"))?,
        meanings: model.meanings,
        successors: model.successors,
    })
}
