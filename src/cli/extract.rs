use super::command::{Invocation, Subcommand, argument};
use super::flags::{self, required};
use super::output::{Output, shown};
use crate::error::Result;
use crate::extract::FIDELITY_LENGTHS;
use crate::job::{self, ExtractSettings};
use crate::wording::{counted, percent};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "extract",
    about: "Extract the machine that a network has learned",
    examples: &[
        "nerode extract tomita4.safetensors --out tomita4.dot",
        "nerode extract tomita4.safetensors --out tomita4.dot --space hidden.svg",
    ],
    common_flags: "out method max-states space",
    arguments: |command| {
        let command = command.arg(argument("MODEL", "A checkpoint"));
        command
            .args(flags::of::<ExtractSettings>())
            .mut_arg("out", required)
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let result = job::extract(call.input("MODEL"), &call.settings()?, call.terminal)?;
    let found = &result.extraction;
    let path = shown(&result.path);
    let text = match result.follows_to_length.zip(result.follows_to_depth) {
        Some((length, depth)) => format!(
            "{path}: {}; the network follows it on every test word up to length {length} and depth {depth}",
            result.extracted.summary()
        ),
        None => format!(
            "{path}: {} ({} before minimising); agrees with the network on {} of fresh words of up \
             to {} symbols",
            counted(found.states, "state"),
            found.raw_states,
            percent(found.fidelity),
            FIDELITY_LENGTHS.end(),
        ),
    };
    output.result(&result, text)?;
    if let Some(word) = &result.counterexample {
        let alphabet = result.machine.alphabet();
        let word = alphabet.shown(&alphabet.parse(word)?);
        output.text(format_args!("it differs from the network on {word}"))?;
    }
    Ok(found.converged || result.follows_to_length.is_some())
}
