use serde_json::Value;

use super::command::{Invocation, Subcommand, argument};
use super::flags;
use super::output::Output;
use crate::error::Result;
use crate::job::{self, InfoSettings};

/// The most items of a list that the terminal gets.
const SHOWN: usize = 24;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "info",
    about: "Say what a file holds, as nerode reads it",
    examples: &["nerode info dfa_out/tomita3.dot"],
    common_flags: "unlabelled",
    arguments: |command| {
        let help =
            "A machine, words, a log, a grammar, a checkpoint or a certificate; or a built-in name";
        command
            .arg(argument("FILE", help))
            .args(flags::of::<InfoSettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let facts = job::info(call.input("FILE"), &call.settings()?, call.terminal)?;
    output.json(&facts)?;
    for (key, value) in facts.0.iter().filter(|(_, value)| !value.is_null()) {
        output.text(format_args!("{:20} {}", key.replace('_', " "), text(value)))?;
    }
    Ok(true)
}

fn text(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            let shown: Vec<_> = items.iter().take(SHOWN).map(text).collect();
            shown.join("  ") + if items.len() > SHOWN { "  …" } else { "" }
        }
        Value::Bool(true) => "yes".to_owned(),
        Value::Bool(false) => "no".to_owned(),
        Value::String(text) => text.replace('\n', &format!("\n{:21}", "")),
        other => other.to_string(),
    }
}
