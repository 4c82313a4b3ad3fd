//! The tutors that come with nerode.

use super::problem::Problem;
use super::tutor::{ALL, Tutor};
use super::unfold::unfold_machine;
use super::{benchmark, multiply};
use crate::error::{Result, ensure, error};
use crate::format::{InputFormat, parse_machine};
use crate::machine::{Kind, Machine, NO_OUTPUT, State};
use crate::tape::{Decimal, Layout, Level, Observation, START, TASKS, Tapes};
use crate::word::Alphabet;

const SUBTRACT: &str = include_str!("../../tutors/subtract.dot");

impl Tutor {
    pub(crate) const NAMES: [&str; 6] = ["add", "copy", "reverse", "subtract", ALL, "multiply"];

    /// `add` at `level`, `tutor:add` at level `actions`, or `tutor:add:digits`; and so on.
    pub(crate) fn builtin(argument: &str, level: Level) -> Option<Result<Self>> {
        let argument = argument.to_lowercase();
        if let Some(tutor) = declared(argument.strip_prefix("tutor:").unwrap_or(&argument)) {
            let error = error!("{argument} declares its own tapes, which do no arithmetic");
            return Some(match level {
                Level::Digits => tutor,
                Level::Actions => Err(error.with_help("leave out --level")),
            });
        }
        let (name, level) = match argument.split(':').collect::<Vec<_>>()[..] {
            [name] if Self::NAMES.contains(&name) => (name, level),
            ["tutor", name] | ["tutor", name, "actions"] => (name, Level::Actions),
            ["tutor", name, "digits"] => (name, Level::Digits),
            ["tutor", ..] => ("", level),
            _ => return None,
        };
        let unknown = || {
            error!("there is no such tutor as {argument:?} at this level").with_help(
                "add, copy, reverse and multitask have levels actions and digits, as in \
                 tutor:add:digits; subtract has digits only",
            )
        };
        Some(
            machine(name, level)
                .ok_or_else(unknown)
                .and_then(|machine| Self::new(name, &machine)),
        )
    }

    /// Fails if this tutor has a built-in one's name, but acts otherwise. What is known of a task
    /// by its name, such as its right answers, is then not true of it.
    pub(crate) fn check_name(&self) -> Result<()> {
        let Some(Ok(namesake)) = Self::builtin(&self.name, self.environment.level()) else {
            return Ok(());
        };
        ensure!(
            namesake.is_like(self),
            "this tutor is called {}, but does not act as the built-in one does",
            self.name
        );
        Ok(())
    }

    fn is_like(&self, other: &Self) -> bool {
        self.tapes() == other.tapes() && matches!(self.difference(&other.machine), Ok(None))
    }

    /// The tutor that a model's file holds. A built-in one gets its generator back.
    pub(crate) fn stored(name: &str, tapes: &Tapes, machine: &Machine) -> Result<Self> {
        let stored = Self::unfolded(name, tapes.clone(), unfold_machine(tapes, machine)?)?;
        let namesake = declared(name).transpose()?;
        Ok(namesake
            .filter(|own| own.is_like(&stored))
            .unwrap_or(stored))
    }

    /// The right answer to a built-in task, worked out with no tutor and no tape.
    pub(crate) fn solution(&self, problem: &Problem) -> Option<Vec<u8>> {
        match self.tapes() {
            Some(_) => self.reference_answer(problem)?.ok(),
            None => solution(&self.name, problem),
        }
    }
}

/// The built-in tutors that declare their tapes.
fn declared(name: &str) -> Option<Result<Tutor>> {
    match name {
        "multiply" => Some(multiply::tutor()),
        _ => benchmark::tutor(name),
    }
}

/// The action and next state of a task's tutor. Each has at most two states.
fn rule(task: &str, state: State, observation: Option<Observation>) -> Option<(String, State)> {
    let say = |action: &str, next| Some((action.to_owned(), next));
    match (task, state, observation) {
        ("add", 0, None)
        | ("add", 0, Some(Observation::Done))
        | ("reverse", 1, Some(Observation::Done)) => say("lmov", state),
        (_, 0, None) | ("copy", 0, Some(Observation::Done)) => say("rmov", 0),
        ("add", carry, Some(Observation::Column(a, b))) => {
            let sum = State::from(a.unwrap_or(0) + b.unwrap_or(0)) + carry;
            say(&format!("{},lmov", sum % 10), sum / 10)
        }
        ("add", 1, Some(Observation::End)) => say("1,halt", 0),
        ("add", 0, Some(Observation::Left(false))) => say("add", 0),
        ("copy", 0, Some(Observation::Digit(digit))) => say(&format!("{digit},rmov"), 0),
        ("reverse", 0, Some(Observation::Digit(_) | Observation::Left(false))) => say("rmov", 0),
        ("reverse", 0, Some(Observation::End | Observation::Left(true))) => say("lmov", 1),
        ("reverse", 1, Some(Observation::Digit(digit))) => say(&format!("{digit},lmov"), 1),
        ("copy", 0, Some(Observation::Left(false)))
        | ("reverse", 1, Some(Observation::Left(false))) => say("cpy", state),
        (_, _, Some(Observation::End | Observation::Left(true))) => say("halt", 0),
        _ => None,
    }
}

fn machine(name: &str, level: Level) -> Option<Machine> {
    if (name, level) == ("subtract", Level::Digits) {
        return Some(
            parse_machine(SUBTRACT, InputFormat::Dot, None)
                .expect("a valid tutor")
                .machine,
        );
    }
    let tasks: Vec<(&str, Layout)> = TASKS
        .into_iter()
        .filter(|(task, _)| name == ALL || name == *task)
        .collect();
    let decimal = Decimal::new(
        level,
        if name == ALL {
            tasks.clone()
        } else {
            vec![(START, tasks.first()?.1)]
        },
    );
    let mut meanings = vec![None; decimal.inputs.len()];
    for (&observation, &symbol) in &decimal.symbols {
        meanings[symbol as usize] = Some(observation);
    }

    // Each task has two states of the table, and every task opens from the first state of all.
    let mut outputs = Alphabet::default();
    let mut next = Vec::new();
    let mut emit = Vec::new();
    for row in 0..2 * tasks.len() {
        for (input, &observation) in meanings.iter().enumerate() {
            let task = if observation.is_none() && row == 0 {
                input
            } else {
                row / 2
            };
            let opens_elsewhere = observation.is_none() && row > 0;
            let step =
                rule(tasks[task].0, row as State % 2, observation).filter(|_| !opens_elsewhere);
            let (action, target) = step.unwrap_or((NO_OUTPUT.to_owned(), row as State % 2));
            next.push(2 * task as State + target);
            emit.push(outputs.intern(&action).expect("a valid symbol"));
        }
    }
    Some(Machine::from_table(Kind::Mealy, decimal.inputs, outputs, next, emit).minimised())
}

/// For a task on the decimal tapes.
pub(super) fn solution(task: &str, problem: &Problem) -> Option<Vec<u8>> {
    let backwards = problem.first().iter().rev().copied();
    match task {
        "copy" => Some(problem.first().to_vec()),
        "reverse" => Some(backwards.collect()),
        "add" => {
            let mut sum = vec![0; problem.len() + 1];
            for number in &problem.operands {
                for (total, digit) in sum.iter_mut().rev().zip(number.iter().rev()) {
                    *total += digit;
                }
            }
            for place in (1..sum.len()).rev() {
                sum[place - 1] += sum[place] / 10;
                sum[place] %= 10;
            }
            Some(sum.split_off(usize::from(sum[0] == 0)))
        }
        _ => None,
    }
}
