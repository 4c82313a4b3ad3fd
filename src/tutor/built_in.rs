//! The tutors that come with nerode.

use super::definition::Tutor;
use super::operation::Operation;
use super::problem::Problem;
use super::unfold::unfold_machine;
use super::{benchmark, multiply};
use crate::choice::Choice;
use crate::error::{Result, error};
use crate::format::{InputFormat, parse_machine};
use crate::machine::{Kind, Machine, NO_OUTPUT, State};
use crate::tape::{Decimal, Layout, Level, Observation, START, TASKS, Tapes};
use crate::word::Alphabet;

/// The task that is copy, reverse and add, told apart by the first observation.
const ALL: &str = "multitask";
const SUBTRACT: &str = include_str!("../../tutors/subtract.dot");

impl Tutor {
    pub(crate) const NAMES: [&str; 6] = ["add", "copy", "reverse", "subtract", ALL, "multiply"];

    /// The tutor called `argument` at `level`. A name such as `tutor:add:actions` has its own level.
    pub(crate) fn builtin(argument: &str, level: Level) -> Option<Result<Self>> {
        let argument = argument.to_lowercase();
        let unknown = || {
            error!("there is no such tutor as {argument:?} at this level").with_help(
                "add, copy, reverse and multitask have levels actions and digits, as in \
                 tutor:add:actions; subtract has digits only",
            )
        };
        let (name, level) = match argument.split(':').collect::<Vec<_>>()[..] {
            [name] => (name, level),
            ["tutor", name, "actions"] => (name, Level::Actions),
            ["tutor", name, "digits"] => (name, Level::Digits),
            ["tutor", ..] => return Some(Err(unknown())),
            _ => return None,
        };
        if let Some(tutor) = declared(name) {
            let error = error!("{name} declares its own tapes, which do no arithmetic");
            return Some(match level {
                Level::Digits => tutor,
                Level::Actions => Err(error.with_help("leave out --level")),
            });
        }
        if name == argument && !Self::NAMES.contains(&name) {
            return None;
        }
        let tutor = machine(name, level).ok_or_else(unknown);
        Some(tutor.and_then(|machine| Self::new(name, &machine)))
    }

    /// The operation whose built-in tutor this one equals, whatever it is called.
    pub(crate) fn operation(&self) -> Option<Operation> {
        let level = self.environment.decimal.as_ref()?.level;
        Operation::all().find(|operation| {
            let own = machine(operation.name(), level).expect("each operation has a tutor");
            matches!(self.difference(&own), Ok(None))
        })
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

    /// The right answers to a built-in task, worked out with no tutor and no tape.
    pub(crate) fn solutions(&self, problems: &[Problem]) -> Option<Vec<Vec<u8>>> {
        let operation = self.operation();
        let solve = |problem| match operation {
            Some(operation) => Some(operation.solve(problem)),
            None => self.reference_answer(problem)?.ok(),
        };
        problems.iter().map(solve).collect()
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
