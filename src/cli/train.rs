use super::command::{Invocation, Subcommand, task_argument};
use super::flags::{self, required};
use super::output::{Output, shown};
use super::progress::catch_interrupts;
use crate::checkpoint::Checkpoint;
use crate::choice::Choice;
use crate::error::Result;
use crate::job::{self, TrainResult, TrainSettings};
use crate::wording::{counted, percent};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "train",
    about: "Train a network and save it; Ctrl-C keeps the best so far",
    examples: &[
        "nerode train tomita4 --arch gru --out tomita4.safetensors",
        "nerode train tomita3 --out tomita3.safetensors --history steps.svg --machine-every 20",
        "nerode train reverse --markers ordered --out reverse.safetensors",
        "nerode train deletang-reverse --style plain --arch lstm --out lstm.safetensors",
    ],
    common_flags: "out length arch hidden steps history seed",
    arguments: |command| {
        let help = "A built-in name, a grammar file, a machine file, or a file of words, \
                    traces or pairs";
        let command = command.arg(task_argument(help));
        command
            .args(flags::of::<TrainSettings>())
            .mut_arg("out", required)
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    catch_interrupts()?;
    let result = job::train(call.input("TASK"), &call.settings()?, call.terminal)?;
    output.result(&result, summary(&result))?;
    let machines = result.history.machines();
    for run in machines.chunk_by(|a, b| a.machine == b.machine) {
        let states = counted(run[0].states, "state");
        output.text(format_args!("from step {}: {states}", run[0].step))?;
    }
    Ok(result.passed())
}

fn summary(result: &TrainResult) -> String {
    let report = &result.training;
    let path = shown(&result.path);
    let arch = &report.arch;
    let steps = counted(report.steps, "step");
    let seconds = report.seconds;
    let accuracy = percent(report.validation_accuracy);
    let longest = report.validation_length;
    match &result.model {
        Checkpoint::Model(_) => format!(
            "{path}: {arch} of {} units, {} labels, {} recipe to length {}, {steps} and {} in \
             {seconds:.1} s; right on {accuracy} of validation examples up to length {longest}",
            report.hidden.unwrap_or_default(),
            report.labels.unwrap_or_default(),
            report.recipe.name(),
            report.longest_trained,
            counted(report.restarts, "restart"),
        ),
        Checkpoint::Seq2Seq(model) => {
            let shortest = model.record.lengths.0;
            let (labels, problems) = match report.labels {
                Some(labels) => (
                    match labels {
                        "word" => "answers only, ".to_owned(),
                        _ => format!("{labels} labels, "),
                    },
                    format!("inputs of length {shortest} to {longest}"),
                ),
                None => (
                    String::new(),
                    format!("problems of {shortest} to {longest} digits"),
                ),
            };
            format!(
                "{path}: {arch} of {} weights, {labels}{steps} in {seconds:.1} s; right on \
                 {accuracy} of validation {problems}",
                model.parameters(),
            )
        }
    }
}
