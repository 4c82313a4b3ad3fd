//! Which flags `-h` shows, and how `--help` groups those of `learn`.

use clap::{Arg, Command};

/// The headings of `learn`, which has a separate set of flags for each thing that it learns from.
const WORDS: &str = "From labelled words or pairs";
const LOGS: &str = "From a log";
const WORDS_OR_LOGS: &str = "From any file";
const PROGRAMS: &str = "From a program or a server";

/// Hides all but the `common` flags of `command` from `-h`.
pub(super) fn arranged(command: Command, common: &str) -> Command {
    let name = command.get_name().to_owned();
    command.mut_args(|flag| {
        let is_common = flag
            .get_long()
            .is_none_or(|long| common.split(' ').any(|each| each == long));
        let flag = flag.hide_short_help(!is_common);
        match heading_in_learn(&flag).filter(|_| name == "learn") {
            Some(heading) => flag.help_heading(heading),
            None => flag,
        }
    })
}

/// The heading of a flag in `learn`, if that is not the one which it has in other commands.
fn heading_in_learn(flag: &Arg) -> Option<&'static str> {
    match (flag.get_long()?, flag.get_help_heading()?) {
        ("method" | "test" | "no-score", _) => Some(WORDS_OR_LOGS),
        ("hide-rare", _) | (_, "Logs") => Some(LOGS),
        (_, "From data" | "From pairs") => Some(WORDS),
        (_, "From a program" | "Bound on the states" | "Running a program") => Some(PROGRAMS),
        _ => None,
    }
}
