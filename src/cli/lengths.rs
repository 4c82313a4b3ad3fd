use super::command::{Invocation, Subcommand, argument};
use super::output::Output;
use super::{accuracy_table, flags};
use crate::error::Result;
use crate::job::{self, LengthsSettings};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "lengths",
    about: "Test models at each length: on balanced words, in closed loop, or by free generation",
    examples: &[
        "nerode lengths dfa_out/tomita5.safetensors --at 10,100,1000 --out lengths.svg",
        "nerode lengths --exec 'python3 examples/leaky.py' --task tomita4",
    ],
    common_flags: "at count task exec out",
    arguments: |command| {
        let models = argument("MODEL", "Checkpoints")
            .action(clap::ArgAction::Append)
            .required(false)
            .required_unless_present("exec");
        command
            .arg(models.num_args(1..))
            .args(flags::of::<LengthsSettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let result = job::lengths(call.inputs("MODEL"), &call.settings()?, call.terminal)?;
    accuracy_table::print(&result, output)?;
    Ok(true)
}
