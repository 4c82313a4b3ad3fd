use super::accuracy_table;
use super::command::{Invocation, Subcommand, argument};
use super::flags::{self, required};
use super::output::Output;
use crate::error::Result;
use crate::job::{self, PromptSettings};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "prompt",
    about: "Show a pretrained model a few examples, and test it at each length",
    examples: &["nerode prompt copy --lm google/flan-t5-base --markers ordered --at 5,10,20"],
    common_flags: "lm shots style at out",
    arguments: |command| {
        let command = command.arg(argument("TASK", "copy, reverse or add"));
        command
            .args(flags::of::<PromptSettings>())
            .mut_arg("lm", required)
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let result = job::prompt(call.input("TASK"), &call.settings()?, call.terminal)?;
    accuracy_table::print(&result, output)?;
    Ok(true)
}
