//! The tutors that come with nerode.

use serde::{Deserialize, Serialize};

use super::definition::Tutor;
use super::unfold::{tabulate, unfold_machine};
use super::{benchmark, multiply};
use crate::choice::{Choice, choices};
use crate::error::{Result, error};
use crate::format::{InputFormat, parse_machine};
use crate::machine::Machine;
use crate::tape::{Arity, BLANK, Decimal, Environment, Level, START, TASKS, Tapes};

choices! {
    /// The decimal tasks that have a tutor at both levels, and styles.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    pub(crate) enum Operation {
        Copy = "copy",
        Reverse = "reverse",
        Add = "add",
    }
}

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
        let acts_as = |operation: &Operation| {
            machine(operation.name(), level).is_some_and(|machine| self.is_equal_to(&machine))
        };
        Operation::all().find(acts_as)
    }

    /// The tutor that a model's file holds. A built-in one gets its generator back.
    pub(crate) fn stored(name: &str, tapes: &Tapes, machine: &Machine) -> Result<Self> {
        let stored = Self::unfolded(name, tapes.clone(), unfold_machine(tapes, machine)?)?;
        let namesake = declared(name).transpose()?;
        let is_it = |it: &Self| it.tapes() == stored.tapes() && it.is_equal_to(&stored.machine);
        Ok(namesake.filter(is_it).unwrap_or(stored))
    }
}

/// The built-in tutors that declare their tapes.
fn declared(name: &str) -> Option<Result<Tutor>> {
    match name {
        "multiply" => Some(multiply::tutor()),
        _ => benchmark::tutor(name),
    }
}

impl Operation {
    pub(crate) fn arity(self) -> Arity {
        match self {
            Self::Copy | Self::Reverse => Arity::One,
            Self::Add => Arity::Two,
        }
    }

    /// The tutor's next state and action on the observation `seen`, which shows `cells`. The state
    /// is the carry, or 1 on the way back.
    fn step(self, state: u8, seen: &str, cells: &[u8]) -> Option<(u8, String)> {
        use Operation::{Add, Copy, Reverse};
        let (next, action) = match (self, state, seen, cells) {
            (Add, 0, START | "ok", _) | (Reverse, 1, "ok", _) => (state, "lmov"),
            (_, 0, START, _) | (Copy, 0, "ok", _) => (0, "rmov"),
            (Add, 1, "end", _) => (0, "1,halt"),
            (Reverse, 0, "end" | "end=T", _) => (1, "lmov"),
            (_, _, "end" | "end=T", _) => (0, "halt"),
            (Reverse, 0, _, [_]) => (0, "rmov"),
            (Add, _, "end=F", _) => (state, "add"),
            (_, _, "end=F", _) => (state, "cpy"),
            (Copy, _, _, [digit]) => return Some((0, format!("{digit},rmov"))),
            (Reverse, _, _, [digit]) => return Some((1, format!("{digit},lmov"))),
            (Add, carry, _, [_, _]) => {
                let sum = cells.iter().filter(|&&cell| cell != BLANK).sum::<u8>() + carry;
                return Some((sum / 10, format!("{},lmov", sum % 10)));
            }
            _ => return None,
        };
        Some((next, action.to_owned()))
    }
}

/// The machine of the decimal tutor called `name`.
fn machine(name: &str, level: Level) -> Option<Machine> {
    let (first, tasks) = match (name, level) {
        ("subtract", Level::Digits) => {
            let parsed = parse_machine(SUBTRACT, InputFormat::Dot, None);
            return Some(parsed.expect("a valid tutor").machine);
        }
        (ALL, _) => (Operation::Copy, TASKS.to_vec()),
        _ => Operation::named(name).map(|it| (it, vec![(START, it.arity())]))?,
    };
    let environment = Environment::from(Decimal::new(level, tasks));
    let step = |(operation, state), input| {
        let seen = environment.inputs.name(input);
        // Every task opens from the first state of all.
        let opened = Operation::named(seen).filter(|_| (operation, state) == (first, 0));
        let (operation, seen) = opened.map_or((operation, seen), |it| (it, START));
        let (next, action) = operation.step(state, seen, environment.cells(input))?;
        Some(((operation, next), action))
    };
    Some(tabulate(&environment.inputs, (first, 0), step).expect("valid symbols"))
}
