use super::command::{Invocation, MACHINE, Subcommand, task_argument};
use super::flags;
use super::output::Output;
use crate::error::Result;
use crate::job::{GenerateSettings, Label, generate_each};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "generate",
    about: "Write examples: labelled words, balanced and with near misses; problems and their \
            answers; or a probabilistic automaton's sessions",
    examples: &["nerode generate tomita7 --count 10 --length 5..12"],
    arguments: |command| {
        command
            .arg(task_argument(MACHINE))
            .args(flags::of::<GenerateSettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let mut has_header = false;
    generate_each(
        &call.input("TASK"),
        &call.settings()?,
        call.terminal,
        |example| {
            let (column, label): (_, &dyn std::fmt::Display) = match &example.label {
                Label::Member(label) => ("label", label),
                Label::Class(class) => ("label", class),
                Label::Target(target) => ("target", target),
                Label::Events(events) => {
                    let line = if events.is_empty() {
                        "ε"
                    } else {
                        &example.input
                    };
                    return output.result(&example, line);
                }
            };
            if !has_header {
                has_header = true;
                output.text(format_args!("input\t{column}"))?;
            }
            output.result(&example, format_args!("{}\t{label}", example.input))
        },
    )?;
    Ok(true)
}
