//! Two machines compared exactly: under the tape's protocol if either is a tutor.

use crate::error::Result;
use crate::machine::{Kind, Machine};
use crate::task::tape::Tutor;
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
    /// `name` is that of the second machine's task, if it has one.
    pub(crate) fn new(first: &Machine, second: &Machine, name: &str) -> Result<Self> {
        // A DFA is left out: two languages that differ in the empty word are not equal.
        if let (Kind::Moore, Kind::Mealy) | (Kind::Mealy, Kind::Moore) =
            (first.kind(), second.kind())
        {
            return Self::new(&first.as_mealy(), &second.as_mealy(), name);
        }
        let as_tutor = |tutor, other| Some((Tutor::new(name, tutor).ok()?, other));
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
