//! Accuracy by length, as a table with the first failures below it.

use super::output::Output;
use crate::error::Result;
use crate::job::{LengthsResult, ModelScores, Score, by_alpha, title};
use crate::report::Export;
use crate::wording::{percent, shortened};

/// The most characters of a failing example that the terminal gets.
const SHOWN: usize = 200;
const TOKENS: &str = "tokens right";
const HEADER: [&str; 14] = [
    "model",
    "recipe",
    "trained to",
    "α",
    "depth",
    "length",
    "inputs",
    "accuracy",
    "95% interval",
    "majority",
    "every prefix",
    TOKENS,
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

fn row(model: &ModelScores, score: &Score) -> [Option<String>; HEADER.len()] {
    let interval = score.ci_low.zip(score.ci_high);
    [
        Some(model.model.clone()),
        model.recipe.clone(),
        model.trained.map(|(_, longest)| longest.to_string()),
        score.alpha.map(|alpha| alpha.to_string()),
        score.depth.map(|depth| depth.to_string()),
        Some(score.length.to_string()),
        Some(score.count.to_string()),
        Some(score.accuracy.map_or("beyond".to_owned(), percent)),
        interval.map(|(low, high)| format!("{} to {}", percent(low), percent(high))),
        score.majority_accuracy.map(percent),
        score.prefix_accuracy.map(percent),
        score.token_accuracy.map(percent),
        score.accuracy_accepted.map(percent),
        score.accuracy_rejected.map(percent),
    ]
}

/// Columns that would be empty, or would only repeat the accuracy, are left out.
fn print_table(models: &[ModelScores], output: &mut Output) -> Result<()> {
    let mut rows = Vec::new();
    for model in models {
        rows.extend(model.scores.iter().map(|score| row(model, score)));
    }
    let mut scores = models.iter().flat_map(|model| &model.scores);
    let has_tokens = scores.any(|score| score.token_accuracy != score.accuracy);
    let is_used = |&column: &usize| {
        rows.iter().any(|row| row[column].is_some()) && (has_tokens || HEADER[column] != TOKENS)
    };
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
        let is_first_failure = |score: &&Score| score.is_first_failure();
        if let Some(failing) = curve.iter().find(is_first_failure) {
            print_first_failure(&name, curve, failing, output)?;
        } else if curve.iter().any(|score| score.beyond.is_none()) {
            output.text(format_args!(
                "\n{name} passes at every {} tested",
                curve[0].axis()
            ))?;
        }
    }
    let beyond = scores
        .iter()
        .find_map(|score| Some((score.axis(), score.position(), score.beyond.as_ref()?)));
    if let Some((axis, position, reason)) = beyond {
        output.text(format_args!(
            "{model} has no score at {axis} {position}: {reason}"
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
    let axis = failing.axis();
    let passes = |score: &&Score| score.accuracy.is_some() && score.position() < failing.position();
    let before = match curve.iter().filter(passes).map(Score::position).max() {
        Some(length) => format!("and passes at {length}, the {axis} tested before it"),
        None => match failing.depth {
            Some(_) => "the least that was tested".to_owned(),
            None => "the shortest that was tested".to_owned(),
        },
    };
    output.text(format_args!(
        "\n{name} fails at {axis} {}, {before}:",
        failing.position()
    ))?;
    for failure in &failing.failures {
        output.text(format_args!(
            "  input     {}",
            shortened(&failure.input, SHOWN)
        ))?;
        output.text(format_args!(
            "  expected  {}",
            shortened(&failure.expected, SHOWN)
        ))?;
        output.text(format_args!(
            "  output    {}",
            shortened(&failure.output, SHOWN)
        ))?;
    }
    Ok(())
}
