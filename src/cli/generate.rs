use super::command::{Invocation, MACHINE, Subcommand, task_argument};
use super::flags;
use super::output::{Output, cell};
use crate::error::Result;
use crate::job::{GenerateSettings, Label, generate_each};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "generate",
    about: "Write examples: labelled words, balanced and with near misses; problems and their \
            answers; or a probabilistic automaton's sessions",
    examples: &["nerode generate tomita7 --count 10 --length 5..12"],
    common_flags: "count length regex seed",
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
            let joined;
            let (column, label) = match &example.label {
                Label::Member(label) => ("label", ["0", "1"][usize::from(*label)]),
                Label::Class(class) => ("label", &class[..]),
                Label::Target(target) => ("target", &target[..]),
                Label::Prefixes(labels) => {
                    joined = labels.join(" ");
                    ("labels", &joined[..])
                }
                Label::Events(events) if events.is_empty() => return output.result(&example, "ε"),
                Label::Events(_) => {
                    let cells = example.input.split('\t').map(|it| cell(it).to_string());
                    return output.result(&example, Vec::from_iter(cells).join("\t"));
                }
            };
            if !has_header {
                has_header = true;
                output.text(format_args!("input\t{column}"))?;
            }
            output.result(
                &example,
                format_args!("{}\t{}", cell(&example.input), cell(label)),
            )
        },
    )?;
    Ok(true)
}
