//! What the task is, and how it is shown to a model.

use std::ops::RangeInclusive;

use super::symbols::Symbols;
use super::table::settings;
use super::value::LONGEST_WORD;
use crate::context::Context;
use crate::error::{Result, ensure, ensure_limit, error};
use crate::job::input::Input;
use crate::machine::Machine;
use crate::task::text::{Markers, Operation, PromptFormat, Style};
use crate::task::{Task, usual_lengths};
use crate::tutor::{Level, Supervision, TapeSupervision, Tutor};

settings! {
    /// A language that is given by a regex, and the symbols of a task.
    pub struct TaskSettings under "Task" {
        /// The language of this regex, in place of a task.
        regex: Option<String> => value("RE");
        /// The symbols of a regex or a file of words: a comma-separated list, or @FILE with one a
        /// line [default: those it has].
        alphabet: Option<Symbols>;
        /// What to call the regex's language [default: regex].
        name: Option<String>;
        /// For a task on a tape, a file of problems and answers. Training sees no other problems,
        /// and the tutor must be right on these.
        pairs: Option<Input> => value("FILE"), heading("Tapes");
    }
}

impl TaskSettings {
    /// The task that `input` gives or, where that is nothing, the regex's language.
    pub(crate) fn task(&self, input: &Input, level: Level, context: &Context) -> Result<Task> {
        let alphabet = Symbols::given(&self.alphabet)?;
        if let Some(regex) = &self.regex {
            ensure!(input.is_nothing(), "give a task or --regex, not both");
            ensure!(self.pairs.is_none(), "--pairs is for a task on a tape");
            let machine = Machine::from_regex(regex, alphabet.as_ref())?;
            return Task::new(self.name.as_deref().unwrap_or("regex"), &machine);
        }
        ensure!(!input.is_nothing(), "name a task, or give --regex");
        ensure!(self.name.is_none(), "--name is for --regex");
        let task = input.task(level, alphabet.as_ref(), context)?;
        ensure!(
            alphabet.is_none() || matches!(task, Task::Data(_)),
            "--alphabet is for --regex and for files of words; {input} has its own"
        );
        let is_declared = matches!(&task, Task::Tutor(tutor) if tutor.tapes().is_some());
        let is_ignored = is_declared && level == Level::Actions;
        context.warn_of_ignored("--level", is_ignored, "on tapes that a task declares");
        if task.regular().is_some_and(Tutor::lacks_its_task_file) {
            let warning =
                error!("{input} looks like a tutor, but is taken as a machine with no tapes");
            context.warn(warning.with_help("give the task file that declares its tapes instead"));
        }
        match (task, &self.pairs) {
            (task, None) => Ok(task),
            (Task::Tutor(tutor), Some(pairs)) => {
                let listed = tutor.with_pairs(&*pairs.pairs(context)?);
                let listed = listed.map_err(|error| error.in_file(pairs.place()))?;
                Ok(Task::Tutor(Box::new(listed)))
            }
            _ => Err(error!(
                "--pairs is for a task on a tape, and {input} is none"
            )),
        }
    }
}

/// The lengths of examples: those that were `given`, or else the task's own.
pub(crate) fn lengths_for(
    task: &Task,
    given: &Option<RangeInclusive<usize>>,
) -> Result<RangeInclusive<usize>> {
    let lengths = given.clone().unwrap_or_else(|| match task {
        Task::Grammar(grammar) => usual_lengths(grammar.machine()),
        Task::Transducer(transducer) => usual_lengths(&transducer.machine),
        Task::ContextFree(language) => language.usual_lengths(),
        Task::Tutor(tutor) => tutor.lengths.clone(),
        Task::Data(data) => data.sample.lengths().0..=data.sample.lengths().1,
    });
    ensure!(!lengths.is_empty(), "the shorter length comes first");
    ensure_limit!(
        *lengths.end() <= LONGEST_WORD as usize || matches!(task, Task::Data(_)),
        "the task's length passes the limit of {LONGEST_WORD} symbols"
    );
    Ok(lengths)
}

settings! {
    /// How problems are written.
    pub struct StyleSettings under "Task" {
        /// How copy, reverse and add are written; plain is for any task [default: tutor; plain with
        /// --markers, --positions, --blanks or --lm].
        style: Option<Style>;
        /// Names before the digits [default: none].
        markers: Option<Markers>;
    }
}

impl StyleSettings {
    /// The style that was given, or that markers imply.
    pub(crate) fn style(&self) -> Option<Style> {
        let has_markers = self.markers.unwrap_or_default() != Markers::None;
        self.style.or(has_markers.then_some(Style::Plain))
    }

    /// Fails unless `task` can be written in `style`, with these markers.
    pub(crate) fn prompt_format(&self, task: &Task, style: Style) -> Result<PromptFormat> {
        let format = PromptFormat {
            operation: Operation::of(task)?,
            style,
            markers: self.markers.unwrap_or_default(),
            reach: None,
        };
        format.check()?;
        Ok(format)
    }
}

settings! {
    /// What a tape does, and what a controller is told.
    pub struct TapeSettings under "Tapes" {
        /// How much of the work the tape does.
        level: Level;
        /// Learn from just this many problems [default: fresh ones at every step].
        demos: Option<usize>;
        /// Let the learner choose those problems.
        ask: bool;
        /// What training is told about a problem.
        supervision: Supervision;
        /// The chance that a digit repeats the last; 0.1 is uniform.
        alpha: f64 = TapeSupervision::default().alpha => range(0, 1);
    }
}

impl TapeSettings {
    pub(crate) fn for_task(&self, task: &Task) -> Result<TapeSupervision> {
        ensure!(!self.ask || self.demos.is_some(), "--ask needs --demos");
        ensure!(
            !self.ask || self.supervision == Supervision::Demonstrations,
            "--ask chooses demonstrations, so leave out --supervision"
        );
        let supervision = TapeSupervision {
            alpha: self.alpha,
            demos: self.demos,
            ask: self.ask,
            kind: self.supervision,
            ..TapeSupervision::default()
        };
        let is_for_tape = self.demos.is_some()
            || self.supervision != Supervision::Demonstrations
            || self.is_given("alpha");
        ensure!(
            matches!(task, Task::Tutor(_)) || !is_for_tape,
            "{} is no tape, and --demos, --supervision and --alpha are for tapes",
            task.name()
        );
        Ok(supervision)
    }
}
