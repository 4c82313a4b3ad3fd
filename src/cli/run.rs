use clap::ArgAction;

use super::command::{Invocation, Subcommand, task_argument};
use super::output::{Output, shown, tell_error};
use super::progress::catch_interrupts;
use super::{flags, run_table};
use crate::error::Result;
use crate::job::{self, RunSettings, Runs};

const USUAL_FOLDER: &str = "dfa_out";

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "run",
    about: "Train a network on each task, extract its machine, check it, prove it and draw it",
    examples: &[
        "nerode run tomita",
        "nerode run flare",
        "nerode run add",
        "nerode run --regex '(ab|ba)*' --name swaps --out swaps",
    ],
    common_flags: "out regex length arch hidden seed seeds",
    arguments: |command| {
        let tasks = task_argument(
            "Built-in names, grammar files, machine files, or files of words or traces; or a \
             suite: tomita, flare, deletang, deletang-all, groups, groups-all or context-free",
        );
        command
            .arg(tasks.action(ArgAction::Append).num_args(1..))
            .args(flags::of::<RunSettings>())
            .mut_arg("out", |out| flags::by_default(out, USUAL_FOLDER))
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let mut settings: RunSettings = call.settings()?;
    settings.out.get_or_insert(USUAL_FOLDER.into());
    catch_interrupts()?;
    let Runs {
        results,
        mut errors,
        ..
    } = job::run(call.inputs("TASK"), &settings, call.terminal)?;
    for result in &results {
        output.json(result)?;
    }
    if !results.is_empty() {
        run_table::print(&results, output)?;
        output.text(format_args!("Files: {}", shown(&settings.out)))?;
    }
    output.flush()?;
    let Some(last) = errors.pop() else {
        return Ok(results.iter().all(|result| result.passed));
    };
    errors.iter().for_each(tell_error);
    Err(last)
}
