use clap::{Arg, ArgAction};

use super::command::{Invocation, Subcommand, task_argument};
use super::output::{Output, shown, tell_error};
use super::progress::catch_interrupts;
use super::{flags, run_table};
use crate::error::Result;
use crate::job::{self, RunSettings, Runs};

/// A model that writes in a style has no automaton, so `run` takes these only to say that.
const FOR_STYLES: [&str; 8] = [
    "style",
    "markers",
    "positions",
    "reach",
    "lm",
    "batch",
    "rate",
    "all_steps",
];

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "run",
    about: "Train a network on each task, extract its machine, check it, prove it and draw it",
    examples: &[
        "nerode run tomita",
        "nerode run flare",
        "nerode run add",
        "nerode run --regex '(ab|ba)*' --name swaps --out swaps",
    ],
    arguments: |command| {
        let tasks = task_argument(
            "Built-in names, grammar files, machine files, or files of words or traces; or a \
             suite: tomita, flare, deletang, deletang-all, groups or groups-all",
        );
        command
            .arg(tasks.action(ArgAction::Append).num_args(1..))
            .args(
                flags::of::<RunSettings>()
                    .into_iter()
                    .map(hide_if_for_styles),
            )
            .mut_arg("out", |out| out.default_value("dfa_out"))
    },
    execute,
};

fn hide_if_for_styles(flag: Arg) -> Arg {
    let is_hidden = FOR_STYLES.contains(&flag.get_id().as_str());
    flag.hide(is_hidden)
}

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let settings: RunSettings = call.settings()?;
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
