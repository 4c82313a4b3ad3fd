//! `grade`: a machine, a network or a tutor against a file of labelled words, or of problems and
//! their answers.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;

use crate::any_machine::AnyMachine;
use crate::context::Context;
use crate::error::Result;
use crate::evaluate::mistakes::{Mistake, of_transducer};
use crate::format::ReadOptions;
use crate::job::commands::apply::{ApplySettings, Responder};
use crate::job::input::Input;
use crate::job::settings::{ReadSettings, settings};
use crate::machine::Kind;
use crate::monitor::Monitor;
use crate::sample::{Row, Sample};
use crate::transducer::Transducer;

/// How many words a network answers between two chances to stop.
const WORDS_AT_ONCE: usize = 4096;

settings! {
    /// Settings for [`grade`].
    pub struct GradeSettings {
        /// For a machine, the task on whose tapes it runs.
        task: Option<Input>;
        /// How a machine's file is read.
        read: ReadSettings;
    }
}

/// What [`grade`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct GradeResult {
    /// How many words or pairs there are.
    pub count: usize,
    /// On how many of them the model gives the answer.
    pub right: usize,
    /// That share.
    pub accuracy: f64,
    /// For labelled words, the share of the commonest label.
    pub majority_accuracy: Option<f64>,
    /// The symbols in the longest word or operand.
    pub longest: usize,
    /// The words or pairs on which it does not, shortest first.
    pub mistakes: Vec<Mistake>,
}

/// Runs a machine or a network on each labelled word in `data`, or a controller or a transducer on
/// each problem, and lists those whose answers it does not give. That tests the model, and proves nothing of others.
///
/// ```
/// let pairs = nerode::Pairs::new([("12 * 12", "144"), ("6 * 9", "42")])?;
/// let graded = nerode::job::grade("multiply", pairs, &Default::default(), &())?;
/// assert_eq!((graded.right, graded.mistakes[0].line), (1, 2));
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn grade(
    model: impl Into<Input>,
    data: impl Into<Input>,
    settings: &GradeSettings,
    monitor: &dyn Monitor,
) -> Result<GradeResult> {
    let context = Context::new(monitor);
    let (input, file) = (model.into(), data.into());
    let mut applied = ApplySettings {
        task: settings.task.clone(),
        read: settings.read.clone(),
        ..Default::default()
    };
    // The labels are those of the data, and not of the model.
    applied.read.label_file = None;
    let responder = Responder::new(&input, &applied, monitor)?;
    if let Some(AnyMachine::Transducer(transducer)) = responder.machine() {
        return on_pairs(transducer, &file, &context);
    }
    let Some((controller, tapes)) = responder.on_its_tapes() else {
        return on_words(&responder, &file, settings.read.options()?, &context);
    };
    let pairs = file.pairs(&context)?;
    let solved = (tapes.read_pairs(&pairs)).map_err(|error| error.in_file(file.place()))?;
    let mut misses = tapes.misses(controller, &solved, &context.progress("grading"))?;
    misses.sort_by_key(|miss| solved[miss.index].0.len());
    let mistakes = Vec::from_iter(misses.into_iter().map(|miss| Mistake {
        line: pairs.rows[miss.index].line,
        input: tapes.spell(&solved[miss.index].0, " "),
        expected: miss.expected,
        reason: miss.output.as_ref().err().map(|error| match error.help() {
            Some(help) => format!("{error}; {help}"),
            None => error.to_string(),
        }),
        output: miss.output.ok(),
    }));
    let lengths = solved.iter().map(|(problem, _)| problem.len());
    Ok(GradeResult::new(
        solved.len(),
        lengths.max().unwrap_or(0),
        mistakes,
    ))
}

impl GradeResult {
    fn new(count: usize, longest: usize, mistakes: Vec<Mistake>) -> Self {
        let right = count - mistakes.len();
        let accuracy = right as f64 / count.max(1) as f64;
        Self {
            count,
            right,
            accuracy,
            majority_accuracy: None,
            longest,
            mistakes,
        }
    }
}

fn on_pairs(transducer: &Transducer, file: &Input, context: &Context) -> Result<GradeResult> {
    let pairs = file.pairs(context)?;
    let mistakes = of_transducer(transducer, &pairs, &context.progress("grading"))?;
    let longest = pairs.rows.iter().map(|pair| pair.input.len()).max();
    Ok(GradeResult::new(
        pairs.rows.len(),
        longest.unwrap_or(0),
        mistakes,
    ))
}

fn on_words(
    responder: &Responder,
    file: &Input,
    options: ReadOptions,
    context: &Context,
) -> Result<GradeResult> {
    let of_words = ReadOptions {
        labels: options.labels,
        separator: options.separator,
        ..Default::default()
    };
    let sample = match responder.machine() {
        Some(machine) => words_for(machine, file, of_words, context)?,
        None => file.sample(of_words, None, context)?,
    };
    let answers: Result<Vec<_>> = match responder.machine() {
        Some(AnyMachine::Finite(machine)) => sample.matched(machine).map(|machine| {
            let rows = sample.rows.iter();
            rows.map(|row| Some(machine.answer(&row.word))).collect()
        }),
        Some(AnyMachine::Pushdown(pushdown)) => pushdown.answers(&sample).map(|answers| {
            let label = |accepts| Some(u8::from(accepts).to_string());
            answers.into_iter().map(label).collect()
        }),
        _ => network_answers(responder, &sample, context),
    };
    let answers = answers.map_err(|error| error.in_file(file.place()))?;
    let expected = |row: &Row| sample.outputs.spell(&Vec::from_iter(row.outputs()));
    let mut wrong = Vec::from_iter(
        sample
            .rows
            .iter()
            .zip(answers)
            .filter(|(row, answer)| *answer != Some(expected(row))),
    );
    wrong.sort_by_key(|(row, _)| (row.word.len(), row.line));
    let mistakes = wrong.into_iter().map(|(row, output)| Mistake {
        line: row.line,
        input: sample.inputs.spell(&row.word),
        expected: expected(row),
        reason: output.is_none().then(|| "it gives no answer".to_owned()),
        output,
    });
    let count = sample.rows.len();
    let majority = sample.balance().into_iter().max().unwrap_or(0);
    Ok(GradeResult {
        majority_accuracy: Some(majority as f64 / count as f64),
        ..GradeResult::new(count, sample.lengths().1, mistakes.collect())
    })
}

/// The machine settles what a few words might leave in doubt: their symbols, and whether their labels
/// are classes. They may still have symbols that it lacks.
fn words_for<'a>(
    machine: &AnyMachine,
    file: &'a Input,
    options: ReadOptions,
    context: &Context,
) -> Result<Cow<'a, Sample>> {
    let own_kind = match machine {
        AnyMachine::Finite(machine) => machine.kind(),
        _ => Kind::Dfa,
    };
    let kind = Some(own_kind).filter(|&kind| kind == Kind::Moore);
    let options = ReadOptions { kind, ..options };
    // A pipe can be read only once.
    let can_retry = file.path().is_none_or(Path::is_file);
    let within = can_retry.then(|| file.sample(options, Some(machine.alphabet()), context).ok());
    let sample = within
        .flatten()
        .map_or_else(|| file.sample(options, None, context), Ok);
    sample.map_err(|error| match own_kind {
        Kind::Mealy => {
            error.with_help("if the machine is for declared tapes, name their task with --task")
        }
        Kind::Dfa | Kind::Moore => error,
    })
}

fn network_answers(
    responder: &Responder,
    sample: &Sample,
    context: &Context,
) -> Result<Vec<Option<String>>> {
    let progress = context.progress("grading");
    let mut outputs = Vec::with_capacity(sample.rows.len());
    for rows in sample.rows.chunks(WORDS_AT_ONCE) {
        progress.check()?;
        let lines = Vec::from_iter(rows.iter().map(|row| sample.inputs.spell(&row.word)));
        let mut answers = Vec::new();
        let answered = responder.answer(&lines, &mut answers);
        answered.map_err(|error| error.on_line(rows[answers.len()].line))?;
        outputs.extend(answers.into_iter().map(|answer| answer.output));
    }
    Ok(outputs)
}
