//! The command line: flags into settings, and results into text. One file per command.

mod accuracy_table;
mod apply;
mod check;
mod command;
mod compare;
mod convert;
mod extract;
mod flags;
mod generate;
mod grade;
mod harden;
mod help;
mod import;
mod info;
mod learn;
mod lengths;
mod output;
mod progress;
mod prompt;
mod prove;
mod report;
mod run;
mod run_table;
mod score;
mod sweep;
mod test;
mod train;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use crate::error::{Error, Result};
use command::{Invocation, Subcommand};
use output::{Output, tell_error};
use progress::Terminal;

const COMMANDS: &[Subcommand] = &[
    run::COMMAND,
    learn::COMMAND,
    test::COMMAND,
    score::COMMAND,
    generate::COMMAND,
    train::COMMAND,
    extract::COMMAND,
    prove::COMMAND,
    verify::COMMAND,
    harden::COMMAND,
    compare::COMMAND,
    check::COMMAND,
    apply::COMMAND,
    grade::COMMAND,
    lengths::COMMAND,
    prompt::COMMAND,
    sweep::COMMAND,
    report::COMMAND,
    import::COMMAND,
    convert::COMMAND,
    info::COMMAND,
];

fn nerode() -> Command {
    let general = |name| {
        Arg::new(name)
            .long(name)
            .global(true)
            .help_heading("General")
    };
    let json = general("json")
        .action(ArgAction::SetTrue)
        .help("Write one JSON object per line");
    let threads = general("threads")
        .value_name("N")
        .value_parser(value_parser!(u16).range(1..=1024))
        .help("Use at most this many threads [default: one per core]");
    let shell = Arg::new("shell").required(true).ignore_case(true);
    let completions = Command::new("completions")
        .about("Write a script by which a shell completes nerode's commands and flags")
        .after_help("Example:\n  nerode completions bash > nerode.bash")
        .arg(shell.value_parser(value_parser!(Shell)));
    Command::new("nerode")
        .bin_name("nerode")
        .version(env!("CARGO_PKG_VERSION"))
        .about(
            "Train a network on a symbolic task, extract its automaton, check it, and prove the \
             network right",
        )
        .after_help("Example:\n  nerode run tomita\n\nExit status: 0 yes, 1 no, 2 error.")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args([json, threads])
        .subcommands(COMMANDS.iter().map(Subcommand::describe))
        .subcommand(completions)
}

/// Runs the command line.
pub fn main() -> ExitCode {
    run_command(std::env::args_os().collect()).into()
}

/// Runs one command, once in a process, and returns its exit status. `arguments` begin with the
/// program's name.
pub fn run_command(arguments: Vec<OsString>) -> u8 {
    let answer = execute(&nerode().get_matches_from(arguments));
    if let Err(error) = &answer {
        tell_error(error);
    }
    match answer {
        Ok(true) => 0,
        _ if progress::interrupted() => 130,
        Ok(false) => 1,
        Err(_) => 2,
    }
}

/// Returns the command's answer: yes or no.
fn execute(matches: &ArgMatches) -> Result<bool> {
    let (name, matches) = matches.subcommand().expect("a command is required");
    let threads = match matches.get_one::<u16>("threads") {
        Some(&threads) => threads.into(),
        None => std::thread::available_parallelism().map_or(1, usize::from),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build_global().map_err(Error::new)?;

    let mut output = Output::new(matches.get_flag("json"));
    let answer = match COMMANDS.iter().find(|command| command.name == name) {
        Some(command) => {
            let terminal = &Terminal::default();
            (command.execute)(Invocation { matches, terminal }, &mut output)
        }
        None => completions(matches, &mut output),
    };
    output.flush()?;
    answer
}

fn completions(matches: &ArgMatches, output: &mut Output) -> Result<bool> {
    let shell: Shell = *matches.get_one("shell").expect("it is required");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut nerode(), "nerode", &mut script);
    output.json(&serde_json::json!({ "script": String::from_utf8_lossy(&script) }))?;
    output.bytes(&script)?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_command_lists_common_flags_that_it_has() {
        for command in super::COMMANDS {
            let described = command.describe();
            let flags = described.get_arguments().filter(|it| !it.is_positional());
            let shown = flags.filter(|flag| !flag.is_hide_short_help_set()).count();
            let common = command.common_flags.split(' ').count();
            assert_eq!(shown, common, "{}", command.name);
        }
    }
}
