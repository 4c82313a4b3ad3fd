//! What `run` tells people: a row for each task, footnotes, and the totals.

use super::output::Output;
use super::{compare, learn};
use crate::choice::Choice;
use crate::dataset::Labels;
use crate::error::Result;
use crate::job::{Level, ProofReport, RunResult, Supervision, Verdict};
use crate::tutor::Environment;
use crate::wording::{counted, percent};

const TRANSITIONS_SHOWN: usize = 5;
const HEADER: [&str; 10] = [
    "task",
    "network",
    "labels",
    "steps",
    "restarts",
    "validation",
    "states",
    "fidelity",
    "machine = truth",
    "network = machine",
];

pub(super) fn print(results: &[RunResult], output: &mut Output) -> Result<()> {
    output.table(&HEADER, results.iter().map(row).collect())?;
    for result in results {
        print_footnotes(result, output)?;
    }
    if results.iter().any(only_steers) {
        output.text("At level actions the tape does the arithmetic; the network only steers.")?;
    }
    if results
        .iter()
        .any(|result| result.training.labels == Some(Labels::Lookahead.name()))
    {
        output.text(
            "Lookahead labels also tell how some longer words are labelled, which comes close to \
             giving the state away.",
        )?;
    }
    if results.iter().any(follows_a_declared_tutor) {
        output.text(
            "The truth here is the tutor. That it computes its function is not proved, and can be \
             tested with `nerode grade`.",
        )?;
    }
    let outcome = Some(Supervision::Outcome.name());
    let is_only_tested =
        |result: &RunResult| result.training.labels == outcome && result.equivalent.is_none();
    if results.iter().any(is_only_tested) {
        output.text(
            "\"proved\" says only that the network equals its machine. That this machine does the \
             task is not proved: it was learned from pairs, and tested on some.",
        )?;
    }
    let protocol = Some(Supervision::Protocol.name());
    if (results.iter()).any(|result| result.training.labels == protocol) {
        output.text(
            "Protocol labels are the tutor's actions on sequences of observations that no real \
             episode need give.",
        )?;
    }
    output.text("")?;
    print_totals(results, output)
}

fn only_steers(result: &RunResult) -> bool {
    let network = result.model.network();
    let tape = Environment::of_network(network);
    tape.is_some_and(|tape| tape.level() == Level::Actions)
}

fn follows_a_declared_tutor(result: &RunResult) -> bool {
    result.equivalent.is_some() && result.model.network().tapes().is_some()
}

fn print_totals(results: &[RunResult], output: &mut Output) -> Result<()> {
    let total = results
        .iter()
        .filter(|result| result.equivalent.is_some())
        .count();
    if total == 0 {
        return Ok(());
    }
    let equal = || {
        results
            .iter()
            .filter(|result| result.equivalent == Some(true))
    };
    output.text(format_args!(
        "Machines equal to the ground truth: {} of {total} ({} at the first try)\n\
         Networks proved right at every length: {} of {total}",
        equal().count(),
        equal()
            .filter(|result| result.training.restarts == 0)
            .count(),
        equal()
            .filter(|result| result.proof.verdict == Verdict::Proved)
            .count()
    ))
}

fn row(result: &RunResult) -> Vec<String> {
    let RunResult {
        training,
        extraction,
        proof,
        ..
    } = result;
    let validated = percent(training.validation_accuracy);
    vec![
        result.name.clone(),
        format!("{} {}", training.arch, training.hidden.unwrap_or_default()),
        training.labels.unwrap_or_default().to_owned(),
        training.steps.to_string(),
        training.restarts.to_string(),
        format!("{validated} to {}", training.validation_length),
        format!("{} → {}", extraction.raw_states, extraction.states),
        percent(extraction.fidelity),
        equality(result),
        verdict(proof),
    ]
}

/// Whether the network equals the machine.
fn verdict(proof: &ProofReport) -> String {
    let right_to = proof.right_to.map(|length| format!(", right to {length}"));
    let right_to = right_to.unwrap_or_default();
    match (&proof.word, proof.sampled_to) {
        (Some(word), _) if proof.shortest == Some(true) => {
            format!("refuted at length {}, the shortest", word.len())
        }
        (Some(word), _) => format!("refuted at length {}{right_to}", word.len()),
        (_, Some(length)) => format!("unknown; tested to {length}{right_to}"),
        _ => "proved".to_owned(),
    }
}

/// Whether the machine equals the ground truth.
fn equality(result: &RunResult) -> String {
    if let Some(comparison) = &result.comparison {
        return match &comparison.word {
            None => "yes".to_owned(),
            Some(word) => format!("no: {}", compare::place(comparison, word)),
        };
    }
    match result.data.as_ref().map_or(0, |data| data.wrong_words) {
        0 => "unknown; fits the data".to_owned(),
        wrong => format!("no: wrong on {}", counted(wrong, "word")),
    }
}

fn print_footnotes(result: &RunResult, output: &mut Output) -> Result<()> {
    let name = &result.name;
    if let Some(data) = &result.data {
        learn::print_held_out(name, &data.held_out, "", output)?;
    }
    print_wrong_transitions(result, output)?;
    if let Some(is_equivalent) = result.merging_equivalent {
        let verb = if is_equivalent {
            "gives"
        } else {
            "does not give"
        };
        output.text(format_args!(
            "{name}: state merging on the same demonstrations {verb} the tutor's machine"
        ))?;
    }
    Ok(())
}

fn print_wrong_transitions(result: &RunResult, output: &mut Output) -> Result<()> {
    let wrong = &result.wrong_transitions;
    if wrong.is_empty() {
        return Ok(());
    }
    let count = counted(wrong.len(), "transition");
    output.text(format_args!(
        "\n{}: the network is seen to get {count} wrong:",
        result.name
    ))?;
    let alphabet = result.machine.alphabet();
    for transition in wrong.iter().take(TRANSITIONS_SHOWN) {
        let after = alphabet.shown(&alphabet.parse(&transition.after)?);
        let word = alphabet.shown(&alphabet.parse(&transition.word)?);
        output.text(format_args!(
            "  \"{}\" after {after}, as {word} shows",
            transition.input
        ))?;
    }
    if wrong.len() > TRANSITIONS_SHOWN {
        output.text("  …; --json lists them all")?;
    }
    Ok(())
}
