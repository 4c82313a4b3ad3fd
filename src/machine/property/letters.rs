//! The alphabet of a property's DFA. Every input with every output would be too many, so steps that
//! none of its names tells apart share a letter.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, Look, Repetition};

use super::syntax::{Half, Pattern, Test};
use crate::error::{Result, ensure_limit};
use crate::machine::regex::character;
use crate::machine::{Machine, numbered};
use crate::word::{Alphabet, Symbol};

const MOST_LETTERS: usize = 10_000;

/// A letter is a class of inputs and a class of outputs.
pub(super) struct Letters {
    /// For each half, the class of each symbol.
    classes: [Vec<u32>; 2],
    /// For each half, one symbol of each class.
    members: [Vec<Symbol>; 2],
    /// Whether the output of a Moore machine's start has letters of its own, after all others.
    has_starts: bool,
    pub(super) alphabet: Alphabet,
}

impl Letters {
    pub(super) fn new(
        machine: &Machine,
        names: &[(Half, Vec<bool>)],
        has_starts: bool,
    ) -> Result<Self> {
        let halves = [
            (Half::Input, &machine.inputs),
            (Half::Output, &machine.outputs),
        ];
        let classes = halves.map(|(half, alphabet)| {
            let names = names.iter().filter(|(named, _)| *named == half);
            let passed = |symbol| Vec::from_iter(names.clone().map(|(_, is)| is[symbol as usize]));
            let (classes, count) = numbered(alphabet.symbols().map(passed));
            (classes, count.max(1))
        });
        let count = (classes[0].1 + usize::from(has_starts)) * classes[1].1;
        ensure_limit!(
            count <= MOST_LETTERS,
            "it tells apart {count} kinds of step, and the limit is {MOST_LETTERS}"
        );
        let members = classes.each_ref().map(|(classes, count)| {
            let mut members = vec![0; *count];
            for (symbol, &class) in (0..).zip(classes) {
                members[class as usize] = symbol;
            }
            members
        });
        Ok(Self {
            classes: classes.map(|(classes, _)| classes),
            members,
            has_starts,
            alphabet: Alphabet::new((0..count).map(|letter| format!("#{letter}")))?,
        })
    }

    pub(super) fn of(&self, [input, output]: [Symbol; 2]) -> Symbol {
        let [inputs, outputs] = &self.classes;
        inputs[input as usize] * self.members[1].len() as u32 + outputs[output as usize]
    }

    /// The letter for the output of a Moore machine's start, which follows no input.
    pub(super) fn of_start(&self, output: Symbol) -> Symbol {
        let [inputs, outputs] = self.members.each_ref().map(|members| members.len() as u32);
        u32::from(self.has_starts) * inputs * outputs + self.classes[1][output as usize]
    }

    /// The letters of the steps that pass `test`.
    fn passing(&self, test: &Test) -> Vec<Symbol> {
        let [inputs, outputs] = &self.members;
        let is_of_outputs = test.names(Half::Output) && !test.names(Half::Input);
        let start = (self.has_starts && is_of_outputs).then_some(&0);
        let inputs = inputs.iter().chain(start);
        let steps = inputs.flat_map(|&input| outputs.iter().map(move |&output| [input, output]));
        let passing = (0..).zip(steps).filter(|&(_, step)| test.passes(step));
        passing.map(|(letter, _)| letter).collect()
    }

    pub(super) fn translated(&self, pattern: &Pattern) -> Hir {
        let all = |parts: &[Pattern]| parts.iter().map(|part| self.translated(part)).collect();
        match pattern {
            Pattern::Step(test) => {
                let letters = self.passing(test).into_iter();
                let characters = letters.map(|letter| character(&self.alphabet, letter));
                let ranges = characters.map(|c| ClassUnicodeRange::new(c, c));
                Hir::class(Class::Unicode(ClassUnicode::new(ranges)))
            }
            Pattern::Sequence(parts) => Hir::concat(all(parts)),
            Pattern::Choice(parts) => Hir::alternation(all(parts)),
            Pattern::Repeat(part, min, max) => Hir::repetition(Repetition {
                min: *min,
                max: *max,
                greedy: true,
                sub: Box::new(self.translated(part)),
            }),
            Pattern::Start => Hir::look(Look::Start),
            Pattern::End => Hir::look(Look::End),
        }
    }
}
