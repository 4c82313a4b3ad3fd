use super::command::{Invocation, MACHINE, Subcommand, argument};
use super::flags::{self, required};
use super::output::{Output, shown};
use super::prove::print_scope;
use crate::error::Result;
use crate::job::{self, HardenResult, HardenSettings, Input, Verdict};
use crate::wording::counted;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "harden",
    about: "Fine-tune a network until it is proved equal to a machine",
    examples: &["nerode harden gru.safetensors tomita4 --out hardened.safetensors"],
    common_flags: "out state-dict steps",
    arguments: |command| {
        command
            .args([
                argument("MODEL", "A checkpoint"),
                argument("MACHINE", MACHINE),
            ])
            .args(flags::of::<HardenSettings>())
            .mut_arg("out", required)
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let machine = call.input("MACHINE");
    let result = job::harden(
        call.input("MODEL"),
        machine.clone(),
        &call.settings()?,
        call.terminal,
    )?;
    output.result(&result, verdict(&result, &machine))?;
    if let Some(certificate) = &result.proof.certificate {
        print_scope(certificate, output)?;
    }
    output.text(movement(&result))?;
    let is_proved = result.proof.verdict == Verdict::Proved;
    if !is_proved {
        output.text("more --steps or another --seed may help, unless the network is too small")?;
    }
    Ok(is_proved)
}

fn verdict(result: &HardenResult, machine: &Input) -> String {
    let path = shown(&result.path);
    if result.proof.verdict == Verdict::Proved {
        format!("proved: {path} equals {machine} at every length")
    } else if let Some(word) = &result.proof.word {
        let word = result.model.network().alphabet().shown(word);
        format!("refuted: {path} still differs from {machine} on {word}")
    } else {
        format!("unknown: no proof that {path} equals {machine}, and no counterexample")
    }
}

fn movement(result: &HardenResult) -> String {
    if result.steps == 0 {
        return "its weights are unchanged".to_owned();
    }
    let distance = match result.relative_distance {
        Some(share) => format!("{:.0}% of their norm", 100.0 * share),
        None => format!("{:.2}", result.distance),
    };
    format!(
        "{} in {:.1} s; the weights moved by {distance}, and none by more than {:.2}",
        counted(result.steps, "step"),
        result.seconds,
        result.largest_change
    )
}
