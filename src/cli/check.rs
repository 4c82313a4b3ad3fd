use super::command::{Invocation, MACHINE, Subcommand, argument};
use super::flags;
use super::output::Output;
use crate::error::Result;
use crate::job::{self, CheckSettings, PropertyResult};
use crate::machine::{Kind, NO_OUTPUT};
use crate::wording::counted;

/// Of a longer run, only the last steps are printed.
const MOST_STEPS: usize = 40;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "check",
    about: "Decide exactly whether every run of a machine keeps to a property",
    examples: &[
        "nerode check server.dot --never 'logout (!login)* data/OK'",
        "nerode check server.dot --always '(ping/PONG | !ping)*' --never '*/\"5*\"'",
        "nerode check tomita2 --within tomita4",
    ],
    common_flags: "never always within assume-complete",
    arguments: |command| {
        let command = command.arg(argument("MACHINE", MACHINE));
        // A symbol may begin with a minus sign.
        let flags = flags::of::<CheckSettings>().into_iter().map(|flag| {
            let is_regex = ["never", "always"].contains(&flag.get_id().as_str());
            flag.allow_hyphen_values(is_regex)
        });
        command.args(flags)
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let result = job::check(call.input("MACHINE"), &call.settings()?, call.terminal)?;
    output.json(&result)?;
    for property in &result.properties {
        let verdict = match property.undecided {
            Some(_) => "cannot decide",
            None if property.holds => "holds",
            None => "fails",
        };
        let (kind, text) = (property.kind, &property.property);
        output.text(format_args!("{verdict}: {kind} {text}"))?;
        if !property.holds {
            output.text(run(property, result.kind))?;
        }
        if property.undecided.is_some() {
            output.text(doubt(property, result.kind))?;
        }
    }
    Ok(result.holds)
}

/// Why the machine says too little of the last step of an undecided property's run.
fn doubt(property: &PropertyResult, kind: Kind) -> &'static str {
    match property.outputs.last().map(String::as_str) {
        Some(NO_OUTPUT) if kind == Kind::Mealy => {
            "  the machine lacks that last transition; if it cannot happen, pass --assume-complete"
        }
        Some(NO_OUTPUT) => {
            "  the machine lacks that last transition, or its output; if missing transitions \
             cannot happen, pass --assume-complete"
        }
        _ => "  the machine leaves that last output open",
    }
}

fn run(property: &PropertyResult, kind: Kind) -> String {
    let length = property.inputs.len();
    if length == 0 {
        return "  on the empty word".to_owned();
    }
    let skipped = length.saturating_sub(MOST_STEPS);
    let inputs = &property.inputs[skipped..];
    if kind == Kind::Dfa {
        let cut = if skipped > 0 { "… " } else { "" };
        return format!("  it accepts \"{cut}{}\"", inputs.join(" "));
    }
    let mut lines = Vec::new();
    if skipped > 0 {
        lines.push(format!("  … {}, then", counted(skipped, "step")));
    }
    let steps = inputs.iter().zip(&property.outputs[skipped..]);
    lines.extend(steps.map(|(input, output)| format!("  {input} / {output}")));
    lines.join("\n")
}
