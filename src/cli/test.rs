use super::command::{Invocation, MACHINE, Subcommand, argument};
use super::flags;
use super::output::Output;
use super::progress::catch_interrupts;
use crate::error::Result;
use crate::job::{self, ConformanceFailure, ConformanceSettings};
use crate::wording::counted;

/// A run of one input is written out up to this length.
const LONGEST_RUN: usize = 3;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "test",
    about: "Write a machine's conformance suite, or run it on a program",
    examples: &[
        "nerode test tomita4 --bound 8 --out suite.csv",
        "nerode test learned.dot --exec 'python3 examples/oracle.py'",
    ],
    common_flags: "exec reset bound out",
    arguments: |command| {
        let machine = argument("MACHINE", MACHINE);
        command
            .arg(machine)
            .args(flags::of::<ConformanceSettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let settings: ConformanceSettings = call.settings()?;
    // A suite that is half written must be removed.
    if settings.out.is_some() {
        catch_interrupts()?;
    }
    let machine = call.input("MACHINE");
    let result = job::test(machine.clone(), &settings, call.terminal)?;
    output.json(&result)?;
    let (tests, bound) = (
        counted(result.tests, "test"),
        counted(result.bound, "state"),
    );
    let suite = format!("{tests}, which find every fault of a program of up to {bound}");
    match (&result.suite, result.passed) {
        (Some(path), _) => output.text(format_args!("{}: {suite}", path.display()))?,
        (None, None) => output.text(format_args!(
            "{machine} needs {suite}\n--out writes them, and --exec runs them"
        ))?,
        (None, Some(_)) => {}
    }
    match result.passed {
        Some(true) => output.text(format_args!(
            "the program passed {tests}, so it equals {machine} unless it has more than {bound}"
        ))?,
        Some(false) => {
            let (failed, ran) = (result.failed, counted(result.ran, "test"));
            output.text(format_args!(
                "the program differs from {machine}: it failed {failed} of the first {ran}\n"
            ))?;
            let rows = result.failures.iter().map(row).collect();
            output.table(&["state", "expected", "got", "after"], rows)?;
        }
        None => {}
    }
    Ok(result.passed != Some(false))
}

fn row(failure: &ConformanceFailure) -> Vec<String> {
    let cells = [&failure.state, &failure.expected, &failure.output];
    let word = abridged(&failure.inputs);
    cells.into_iter().cloned().chain([word]).collect()
}

/// With `bad ×10` for a run of one input.
fn abridged(inputs: &[String]) -> String {
    if inputs.is_empty() {
        return "the empty word".to_owned();
    }
    let has_spaces = inputs.iter().any(|name| name.contains(' '));
    let between = if has_spaces { ", " } else { " " };
    let runs = inputs.chunk_by(|a, b| a == b).map(|run| match run.len() {
        ..=LONGEST_RUN => run.join(between),
        length => format!("{} ×{length}", run[0]),
    });
    Vec::from_iter(runs).join(between)
}
