use std::path::Path;

use super::command::{Invocation, Subcommand, argument};
use super::flags;
use super::output::{Output, cell, tell};
use crate::error::Result;
use crate::job::{ScoreSettings, SessionScore, score_each};
use crate::wording::counted;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "score",
    about: "Say how likely each session of a log is, whether it is anomalous, and why",
    examples: &[
        "nerode score normal.json today.csv --only-anomalous",
        "echo login read logout | nerode score normal.json",
    ],
    common_flags: "only-anomalous false-alarms session",
    arguments: |command| {
        let machine = "A probabilistic automaton, as `nerode learn --unlabelled` writes one";
        let log = "A session on each line, or an event on each row of a table or of JSON Lines; - \
                   is stdin";
        command
            .arg(argument("MACHINE", machine))
            .arg(argument("FILE", log).required(false).default_value("-"))
            .args(flags::of::<ScoreSettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let is_stream = !Path::is_file(&call.path("FILE"));
    let mut has_header = false;
    let print = |score: SessionScore| {
        if !std::mem::replace(&mut has_header, true) {
            output.text("session\tlog_probability\tanomalous\treason")?;
        }
        let name = match &score.session {
            Some(name) => name.replace(char::is_control, " "),
            None => format!("line {}", score.line),
        };
        let verdict = if score.anomalous { "yes\t" } else { "no" };
        let [name, reason] = [&name, score.reason.as_deref().unwrap_or_default()].map(cell);
        let probability = score.log_probability;
        output.result(
            &score,
            format_args!("{name}\t{probability:.2}\t{verdict}{reason}"),
        )?;
        if is_stream {
            output.flush()?;
        }
        Ok(())
    };
    let [machine, log] = ["MACHINE", "FILE"].map(|name| call.input(name));
    let (sessions, anomalous) =
        score_each(&machine, &log, &call.settings()?, call.terminal, print)?;
    output.flush()?;
    tell(
        "note",
        format_args!("{anomalous} anomalous of {}", counted(sessions, "session")),
        None,
    );
    Ok(anomalous == 0)
}
