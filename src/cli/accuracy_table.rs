//! Accuracy by length, as a table with the first failures below it.

use super::output::Output;
use crate::error::Result;
use crate::job::{LengthsResult, ModelScores, Score, by_alpha, title};
use crate::wording::percent;

/// The most characters of a failing example that the terminal gets.
const SHOWN: usize = 200;
const HEADER: [&str; 9] = [
    "model",
    "α",
    "length",
    "inputs",
    "accuracy",
    "95% interval",
    "tokens right",
    "in the language",
    "outside it",
];

pub(super) fn print(result: &LengthsResult, output: &mut Output) -> Result<()> {
    for row in result.rows() {
        output.json(&row)?;
    }
    print_table(&result.models, output)?;
    for model in &result.models {
        print_failures(model, output)?;
    }
    Ok(())
}

fn row(model: &str, score: &Score) -> [Option<String>; HEADER.len()] {
    let interval = score.ci_low.zip(score.ci_high);
    [
        Some(model.to_owned()),
        score.alpha.map(|alpha| alpha.to_string()),
        Some(score.length.to_string()),
        Some(score.count.to_string()),
        Some(score.accuracy.map_or("beyond".to_owned(), percent)),
        interval.map(|(low, high)| format!("{} to {}", percent(low), percent(high))),
        score.token_accuracy.map(percent),
        score.accuracy_accepted.map(percent),
        score.accuracy_rejected.map(percent),
    ]
}

/// Columns that would be empty are left out.
fn print_table(models: &[ModelScores], output: &mut Output) -> Result<()> {
    let mut rows = Vec::new();
    for ModelScores { model, scores, .. } in models {
        rows.extend(scores.iter().map(|score| row(model, score)));
    }
    let is_used = |&column: &usize| rows.iter().any(|row| row[column].is_some());
    let used = || (0..HEADER.len()).filter(is_used);
    let header: Vec<_> = used().map(|column| HEADER[column]).collect();
    let cells = rows.iter().map(|row| {
        used()
            .map(|column| row[column].clone().unwrap_or("-".into()))
            .collect()
    });
    output.table(&header, cells.collect())
}

fn print_failures(scored: &ModelScores, output: &mut Output) -> Result<()> {
    let ModelScores { model, scores, .. } = scored;
    for curve in by_alpha(scores) {
        let name = title(model, curve, scores);
        let is_first_failure = |score: &&Score| Some(score.length) == score.first_failing_length;
        if let Some(failing) = curve.iter().find(is_first_failure) {
            print_first_failure(&name, curve, failing, output)?;
        } else if curve.iter().any(|score| score.beyond.is_none()) {
            output.text(format_args!("\n{name} passes at every length tested"))?;
        }
    }
    let beyond = scores
        .iter()
        .find_map(|score| Some((score.length, score.beyond.as_ref()?)));
    if let Some((length, reason)) = beyond {
        output.text(format_args!(
            "{model} cannot represent length {length}: {reason}"
        ))?;
    }
    Ok(())
}

fn print_first_failure(
    name: &str,
    curve: &[Score],
    failing: &Score,
    output: &mut Output,
) -> Result<()> {
    let passes = |score: &&Score| score.accuracy.is_some() && score.length < failing.length;
    let before = match curve.iter().filter(passes).map(|score| score.length).max() {
        Some(length) => format!("and passes at {length}, the length tested before it"),
        None => "the shortest that was tested".to_owned(),
    };
    output.text(format_args!(
        "\n{name} fails at length {}, {before}:",
        failing.length
    ))?;
    for failure in &failing.failures {
        output.text(format_args!("  input     {}", cut(&failure.input)))?;
        output.text(format_args!("  expected  {}", cut(&failure.expected)))?;
        output.text(format_args!("  output    {}", cut(&failure.output)))?;
    }
    Ok(())
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{} …", &text[..end]),
        None => text.to_owned(),
    }
}
