//! Two machines compared exactly: under the tape's protocol if either is a tutor.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::input::{Identity, Input};
use crate::error::Result;
use crate::machine::{Kind, Machine};
use crate::tape::{Head, Level, Tapes};
use crate::task::Task;
use crate::tutor::Tutor;
use crate::word::Word;

#[derive(Debug, Clone)]
pub(crate) struct Comparison {
    /// Both over the union of their alphabets.
    pub(crate) machines: [Machine; 2],
    pub(crate) under_protocol: bool,
    /// The words that matter, if it is under a protocol.
    pub(crate) protocol: Option<Machine>,
    /// A word on whose last symbol they differ.
    pub(crate) word: Option<Word>,
    /// For controllers, a problem on which a real tape gives that word.
    pub(crate) problem: Option<String>,
}

impl Comparison {
    pub(crate) fn new(first: &Machine, second: &Machine) -> Result<Self> {
        // A DFA is left out: two languages that differ in the empty word are not equal.
        if let (Kind::Moore, Kind::Mealy) | (Kind::Mealy, Kind::Moore) =
            (first.kind(), second.kind())
        {
            return Self::new(&first.as_mealy(), &second.as_mealy());
        }
        let as_tutor = |tutor, other| Some((Tutor::new("", tutor).ok()?, other));
        let Some((tutor, other)) = as_tutor(second, first).or_else(|| as_tutor(first, second))
        else {
            let inputs = first.alphabet().union(second.alphabet());
            let machines = [first.extended(&inputs)?, second.extended(&inputs)?];
            let word = machines[0].counterexample(&machines[1])?;
            return Ok(Self {
                machines,
                under_protocol: false,
                protocol: None,
                word,
                problem: None,
            });
        };
        let difference = tutor.difference(other)?;
        let problem = difference.as_ref().and_then(|found| found.problem.as_ref());
        let inputs = tutor.machine.alphabet();
        Ok(Self {
            machines: [first.widened(inputs)?, second.widened(inputs)?],
            under_protocol: true,
            protocol: Some(tutor.protocol.clone()),
            problem: problem.map(|problem| tutor.spell(problem, " ")),
            word: difference.map(|found| found.observations),
        })
    }
}

impl Input {
    /// The tapes of the task that this is, if it declares any. Its machine means nothing on others.
    pub(super) fn declared_tapes(&self) -> Option<Arc<Tapes>> {
        match self.identify(Level::default(), Default::default()).ok()? {
            Identity::BuiltIn(Task::Tutor(tutor)) | Identity::Tutor(tutor) => {
                tutor.tapes().cloned()
            }
            _ => None,
        }
    }
}

/// Why one controller could give different answers on the two sets of tapes, if both are known.
/// `names` are what the sentence calls their owners.
pub(super) fn tapes_difference(
    tapes: [Option<&Arc<Tapes>>; 2],
    names: [&str; 2],
) -> Option<String> {
    let facts = [facts(tapes[0]?), facts(tapes[1]?)];
    [(0, 1), (1, 0)].into_iter().find_map(|(has, lacks)| {
        let fact = facts[has].difference(&facts[lacks]).next()?;
        Some(format!(
            "in {}, {fact}, but not in {}",
            names[has], names[lacks]
        ))
    })
}

/// All that decides an episode besides its controller and its operands, as sentences.
fn facts(tapes: &Tapes) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for head in &tapes.heads {
        let place = match head.start {
            _ if !tapes.operands.contains(&head.tape) => "is on",
            Head::Left => "starts at the left of",
            Head::Right => "starts at the right of",
        };
        let tape = &tapes.tapes[head.tape].name;
        facts.insert(format!("the head {} {place} the tape {tape}", head.name));
    }
    for (number, &tape) in (1..).zip(&tapes.operands) {
        let tape = &tapes.tapes[tape];
        let fact = |symbol| {
            format!(
                "operand {number}, on the tape {}, may hold {symbol}",
                tape.name
            )
        };
        facts.extend(tape.symbols().iter().map(fact));
    }
    let output = &tapes.tapes[tapes.output];
    facts.insert(format!("the answer is on the tape {}", output.name));
    let trim = output.trim.iter();
    facts.extend(trim.map(|symbol| format!("the answer drops each leading {symbol}")));
    facts
}
