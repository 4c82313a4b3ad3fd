use super::command::{Invocation, MACHINE, Subcommand, argument};
use super::flags;
use super::output::Output;
use crate::error::Result;
use crate::job::{self, Input, ProofReport, ProveResult, ProveSettings, Verdict};
use crate::machine::{Kind, Machine};
use crate::prove::Certificate;
use crate::word::Symbol;
use crate::wording::counted;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "prove",
    about: "Prove that a network equals a machine at every length, or find a word on which it \
            does not",
    examples: &[
        "nerode prove dfa_out/tomita4.safetensors tomita4 --out tomita4.cert",
        "nerode prove --exec 'python3 examples/leaky.py' tomita4",
    ],
    common_flags: "out exec space",
    arguments: |command| {
        let arguments = [
            argument("MODEL", "A checkpoint; left out with --exec"),
            argument("MACHINE", MACHINE),
        ];
        command
            .override_usage(
                "nerode prove [OPTIONS] <MODEL> <MACHINE>\n       \
                 nerode prove [OPTIONS] --exec <CMD> <MACHINE>",
            )
            .args(arguments.map(|arg| arg.required(false).required_unless_present("exec")))
            .args(flags::of::<ProveSettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    // With `--exec` the only argument is the machine, though it stands where the model would.
    let mut inputs = [call.inputs("MODEL"), call.inputs("MACHINE")].concat();
    let machine = inputs.pop().unwrap_or_default();
    let model = inputs.pop().unwrap_or_default();
    let result = job::prove(model, machine.clone(), &call.settings()?, call.terminal)?;
    output.json(&result)?;
    let proof = &result.proof;
    if let Some(certificate) = &proof.certificate {
        let grounds = grounds(certificate);
        output.text(format_args!(
            "proved: the network equals {machine} at every length ({grounds})"
        ))?;
        print_scope(certificate, output)?;
    } else if let Some(word) = &proof.word {
        output.text(format_args!(
            "refuted: {}",
            refutation(&result, word, &machine)
        ))?;
        print_shortness(proof, word.len(), output)?;
        if let Some(depth) = result.depth {
            output.text(format_args!(
                "the least depth at which it was seen to fail is {depth}"
            ))?;
        }
    } else {
        print_unknown(&result, output)?;
    }
    if let Some(longest) = result.longest {
        output.text(format_args!(
            "its longest input is {longest}, so no longer word was asked"
        ))?;
    }
    Ok(proof.verdict == Verdict::Proved)
}

/// Says what a proof about an imported network leaves out.
pub(super) fn print_scope(certificate: &Certificate, output: &mut Output) -> Result<()> {
    if certificate.network().module().is_err() {
        return Ok(());
    }
    output.text(
        "this is about the imported weights, run in f32; the module's own forward was not run, and \
         `nerode.from_torch` in Python tests that",
    )
}

fn print_shortness(proof: &ProofReport, length: usize, output: &mut Output) -> Result<()> {
    match (proof.shortest, proof.right_to) {
        (Some(true), _) => output.text(format_args!(
            "it first fails at length {length}: it is right on every shorter word"
        )),
        (_, Some(right_to)) => output.text(format_args!(
            "it first fails at a length from {} to {length}: a shorter word may exist",
            right_to + 1
        )),
        _ => output.text("a shorter word may exist"),
    }
}

fn print_unknown(result: &ProveResult, output: &mut Output) -> Result<()> {
    let proof = &result.proof;
    let finding = match result.queries {
        Some(queries) => format!("no counterexample in {}", counted(queries, "word")),
        None => "no proof and no counterexample".to_owned(),
    };
    output.text(format_args!(
        "unknown: {finding}; tested on samples up to length {} and on pumped cycles up to length \
         {}",
        proof.sampled_to.unwrap_or_default(),
        proof.pumped_to.unwrap_or_default()
    ))?;
    if let Some(length) = proof.right_to {
        output.text(format_args!(
            "it is right on every word up to length {length}"
        ))?;
    }
    if let Some(depth) = result.tested_depth {
        return output.text(format_args!(
            "it was tested up to depth {depth}; against context-free rules it can be refuted, but \
             never proved"
        ));
    }
    match &result.model {
        None => output.text("a black box can be refuted, but never proved"),
        Some(model) if model.training.is_some() && model.network().shape().is_provable() => {
            output.text("a network from `nerode train` is more often proved with --until-proved")
        }
        Some(_) => Ok(()),
    }
}

fn refutation(result: &ProveResult, word: &[Symbol], machine: &Input) -> String {
    let network = result.model.as_ref().map(|model| model.network());
    let noun = network.map_or("program", |_| "network");
    let answer = result.output.as_deref().unwrap_or_default();
    let expected = result.expected.as_deref().unwrap_or_default();
    let word = result.machine.alphabet().shown(word);
    // Against context-free rules, even a controller is asked only whether it accepts.
    let has_rules = result.tested_depth.is_some();
    let is_acceptor = result.machine.kind() == Kind::Dfa
        && ["0", "1"].contains(&answer)
        && (has_rules || network.is_none_or(|network| network.kind() == Kind::Dfa));
    if !has_rules && network.is_some_and(|network| network.protocol().is_some()) {
        format!(
            "after the observations {word} the network's action is \"{answer}\", and that of \
             {machine} is not"
        )
    } else if !is_acceptor {
        format!("on {word} the {noun} gives \"{answer}\", and {machine} gives \"{expected}\"")
    } else if answer == "1" {
        format!("the {noun} accepts {word}, and {machine} rejects it")
    } else {
        format!("the {noun} rejects {word}, and {machine} accepts it")
    }
}

/// What a proof covers and rests on, in a few words.
pub(super) fn grounds(certificate: &Certificate) -> String {
    let is_confined = |protocol: &Machine| *protocol != Machine::universal(protocol.alphabet());
    let scope = if certificate.network().protocol().is_some_and(is_confined) {
        "within the tape's protocol; "
    } else {
        ""
    };
    match certificate.region_count() {
        0 => format!("{scope}every reachable window"),
        regions => format!("{scope}{}", counted(regions, "region")),
    }
}
