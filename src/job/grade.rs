//! `grade`: a tutor, or any other controller, against a file of problems and answers.

use serde::Serialize;

use super::apply::{ApplySettings, Responder};
use super::context::Context;
use super::input::Input;
use super::settings::{ReadSettings, settings};
use crate::error::{Result, error};
use crate::monitor::Monitor;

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
    /// How many pairs there are.
    pub count: usize,
    /// On how many of them the controller gives the answer.
    pub right: usize,
    /// The symbols in the longest operand.
    pub longest: usize,
    /// The pairs on which it does not, shortest first.
    pub mistakes: Vec<Mistake>,
}

/// A problem to which a controller does not give the answer.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// Its line in the file, from 1.
    pub line: usize,
    /// The problem, with spaces between its symbols.
    pub input: String,
    /// The file's answer.
    pub expected: String,
    /// The controller's, if it halted.
    pub output: Option<String>,
    /// If it did not, what went wrong, at which step, and what was legal there.
    pub reason: Option<String>,
}

/// Runs a controller on each problem in `pairs`, and lists those whose answers it does not give.
/// That tests the controller, and proves nothing of other problems.
///
/// ```
/// let pairs = nerode::Pairs::new([("12 * 12", "144"), ("6 * 9", "42")])?;
/// let graded = nerode::job::grade("multiply", pairs, &Default::default(), &())?;
/// assert_eq!((graded.right, graded.mistakes[0].line), (1, 2));
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn grade(
    controller: impl Into<Input>,
    pairs: impl Into<Input>,
    settings: &GradeSettings,
    monitor: &dyn Monitor,
) -> Result<GradeResult> {
    let context = Context::new(monitor);
    let (input, file) = (controller.into(), pairs.into());
    let applied = ApplySettings {
        task: settings.task.clone(),
        read: settings.read.clone(),
        ..Default::default()
    };
    let responder = Responder::new(&input, &applied, monitor)?;
    let (controller, tapes, signs) = responder.on_its_tapes().ok_or_else(|| {
        error!("{input} is no controller on a tape")
            .with_help("if it is a machine for declared tapes, name their task with --task")
    })?;
    let pairs = file.pairs(&context)?;
    let solved = (tapes.read_pairs(&pairs, signs)).map_err(|error| error.in_file(file.place()))?;
    let mut misses = tapes.misses(controller, &solved, &context.progress("grading"))?;
    misses.sort_by_key(|miss| solved[miss.index].0.len());
    let mistakes = Vec::from_iter(misses.into_iter().map(|miss| Mistake {
        line: pairs.rows[miss.index].line,
        input: tapes.spell(&solved[miss.index].0, " ", signs[0]),
        expected: miss.expected,
        reason: miss.output.as_ref().err().map(|error| match error.help() {
            Some(help) => format!("{error}; {help}"),
            None => error.to_string(),
        }),
        output: miss.output.ok(),
    }));
    let lengths = solved.iter().map(|(problem, _)| problem.len());
    Ok(GradeResult {
        count: solved.len(),
        right: solved.len() - mistakes.len(),
        longest: lengths.max().unwrap_or(0),
        mistakes,
    })
}
