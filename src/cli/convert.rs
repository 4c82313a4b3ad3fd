use super::command::{Invocation, MACHINE, Subcommand, argument};
use super::flags;
use super::output::{Output, shown};
use crate::error::Result;
use crate::job::{self, ConvertSettings};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "convert",
    about: "Write a machine in another format, or draw it",
    examples: &[
        "nerode convert tomita7 tomita7.png",
        "nerode convert tomita4 - --to regex",
    ],
    common_flags: "minimise to hide-loops",
    arguments: |command| {
        let command = command.arg(argument("MACHINE", MACHINE));
        command
            .args(flags::of::<ConvertSettings>())
            .mut_arg("out", |out| {
                let help = out
                    .get_help()
                    .map(|help| format!("{help}; or - for stdout"));
                out.long(None).required(true).help(help.unwrap_or_default())
            })
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let mut settings: ConvertSettings = call.settings()?;
    settings.out.take_if(|out| out.as_os_str() == "-");
    let result = job::convert(call.input("MACHINE"), &settings, call.terminal)?;
    output.json(&result)?;
    match &result.bytes {
        Some(bytes) => output.bytes(bytes)?,
        None => {
            let summary = result.converted.summary();
            output.text(format_args!("{}: {summary}", shown(&result.path)))?;
        }
    }
    Ok(true)
}
