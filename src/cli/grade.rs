use super::command::{Invocation, Subcommand, argument};
use super::flags;
use super::output::Output;
use crate::error::Result;
use crate::job::{self, GradeSettings};
use crate::wording::{counted, percent};

const MISTAKES_SHOWN: usize = 10;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "grade",
    about: "Score a machine, a network or a tutor on a file of labelled words, or of problems and answers",
    examples: &[
        "nerode grade learned.dot words.tsv",
        "nerode grade multiply products.csv",
    ],
    common_flags: "task",
    arguments: |command| {
        let help = "A machine file, a checkpoint, a grammar, a task file or a built-in name";
        command
            .arg(argument("MODEL", help))
            .arg(argument(
                "DATA",
                "Labelled words or traces; for a controller or a transducer, problems and their answers",
            ))
            .args(flags::of::<GradeSettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let [model, data] = ["MODEL", "DATA"].map(|name| call.input(name));
    let result = job::grade(model, data, &call.settings()?, call.terminal)?;
    for mistake in result.mistakes.iter().take(MISTAKES_SHOWN) {
        let outcome = match &mistake.output {
            Some(answer) => format!("it answers {answer:?}, and not {:?}", mistake.expected),
            None => mistake.reason.clone().unwrap_or_default(),
        };
        let (line, input) = (mistake.line, &mistake.input);
        output.text(format_args!("line {line}, {input}: {outcome}"))?;
    }
    if result.mistakes.len() > MISTAKES_SHOWN {
        output.text("…; --json lists them all")?;
    }
    let summary = match result.majority_accuracy {
        None => format!(
            "right on {} of {}, tested up to length {}",
            result.right,
            counted(result.count, "problem"),
            result.longest
        ),
        Some(majority) => format!(
            "right on {} of {} ({}), tested up to length {}; the majority label gets {}",
            result.right,
            counted(result.count, "word"),
            percent(result.accuracy),
            result.longest,
            percent(majority)
        ),
    };
    output.result(&result, summary)?;
    Ok(result.mistakes.is_empty())
}
