use super::command::{Invocation, Subcommand, argument};
use super::flags;
use super::output::Output;
use super::prove::grounds;
use crate::error::Result;
use crate::job::{self, VerifySettings};
use crate::wording::counted;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "verify",
    about: "Recheck a saved proof, with no search",
    examples: &["nerode verify dfa_out/tomita4.cert --machine tomita4"],
    common_flags: "model machine",
    arguments: |command| {
        let certificate = argument("CERT", "A certificate from `prove` or `run`");
        command.arg(certificate).args(flags::of::<VerifySettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let result = job::verify(call.input("CERT"), &call.settings()?, call.terminal)?;
    let text = match &result.reason {
        Some(reason) => format!("the certificate is rejected: {reason}"),
        None => format!(
            "proved: the certificate's network equals its machine of {} at every length ({})",
            counted(result.states, "state"),
            grounds(&result.certificate)
        ),
    };
    output.result(&result, text)?;
    Ok(result.reason.is_none())
}
