//! Which flags `-h` shows, and how `--help` groups those of `learn`.

use clap::{Arg, Command};

/// For each command, the flags that most people need. `-h` shows only these, and `--help` all.
const COMMON_FLAGS: &[(&str, &str)] = &[
    ("run", "out regex length arch hidden seed seeds"),
    ("learn", "out test unlabelled session exec alphabet reset"),
    ("test", "exec reset bound out"),
    ("score", "only-anomalous false-alarms session"),
    ("generate", "count length regex seed"),
    ("train", "out length arch hidden steps history seed"),
    ("extract", "out method max-states space"),
    ("prove", "out exec space"),
    ("verify", "model machine"),
    ("harden", "out state-dict steps"),
    ("compare", "out hide-loops"),
    ("check", "never always within assume-complete"),
    ("apply", "trace"),
    ("grade", "task"),
    ("lengths", "at count task exec out"),
    ("prompt", "lm shots style at out"),
    ("sweep", "out shard dry-run"),
    ("report", "out figures"),
    ("import", "alphabet out classes start-token probe"),
    ("convert", "minimise to hide-loops"),
    ("info", "unlabelled"),
];

/// The headings of `learn`, which has a separate set of flags for each thing that it learns from.
const WORDS: &str = "From labelled words or pairs";
const LOGS: &str = "From a log";
const WORDS_OR_LOGS: &str = "From any file";
const PROGRAMS: &str = "From a program or a server";

/// Hides all but the common flags of `command` from `-h`.
pub(super) fn arranged(command: Command) -> Command {
    let name = command.get_name().to_owned();
    let listed = COMMON_FLAGS.iter().find(|(command, _)| *command == name);
    let common = listed.map_or("", |(_, flags)| flags);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_lists_common_flags_that_it_has() {
        let commands = crate::cli::COMMANDS;
        assert_eq!(commands.len(), COMMON_FLAGS.len());
        for (command, (name, common)) in commands.iter().zip(COMMON_FLAGS) {
            assert_eq!(command.name, *name);
            let command = command.describe();
            let shown = command.get_arguments();
            let shown =
                shown.filter(|flag| !flag.is_positional() && !flag.is_hide_short_help_set());
            assert_eq!(shown.count(), common.split(' ').count(), "{name}");
        }
    }
}
