use super::command::{Invocation, Subcommand, argument};
use super::flags;
use super::output::Output;
use crate::error::Result;
use crate::job::{self, GradeSettings};
use crate::wording::counted;

const MISTAKES_SHOWN: usize = 10;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "grade",
    about: "Test a tutor, or a network on its tapes, against a file of problems and answers",
    examples: &["nerode grade multiply products.csv"],
    arguments: |command| {
        let help = "A task file, a built-in tutor, a machine file or a checkpoint";
        command
            .arg(argument("CONTROLLER", help))
            .arg(argument("PAIRS", "A file of problems and their answers"))
            .args(flags::of::<GradeSettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let [controller, pairs] = ["CONTROLLER", "PAIRS"].map(|name| call.input(name));
    let result = job::grade(controller, pairs, &call.settings()?, call.terminal)?;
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
    let summary = format!(
        "right on {} of {}, tested up to length {}",
        result.right,
        counted(result.count, "problem"),
        result.longest
    );
    output.result(&result, summary)?;
    Ok(result.mistakes.is_empty())
}
