//! The description length of a transducer: the bits that it takes to write its rules down.

use super::grouping::{self, Partition};
use crate::transducer::{Cell, Class, Condition, Test, Transducer, Write};

/// The bits that say that another rule follows, and where its conditions end.
pub(super) const RULE_BITS: f64 = 2.0;

#[derive(Clone)]
pub(super) struct Code {
    /// The bits that name one symbol of an answer.
    pub(super) symbol_bits: f64,
    /// The classes that can be named, and need not be listed.
    pub(super) classes: Vec<Class>,
}

/// Whether `class` is made of whole groups.
fn is_union(class: &Class, groups: &Partition) -> bool {
    let mut touched = Vec::from_iter(class.iter().map(|&cell| groups.get(cell as usize)));
    touched.sort_unstable();
    touched.dedup();
    groups
        .iter()
        .filter(|&group| touched.contains(&Some(group)))
        .count()
        == class.len()
}

impl Code {
    /// The bits of a test that two cells are the same, or differ.
    pub(super) const SAME: f64 = 3.0;

    pub(super) fn writes(&self, writes: &[Write]) -> f64 {
        let each = |write: &Write| match write {
            Write::Symbol(_) => 2.0 + self.symbol_bits,
            Write::Copy(_) => 1.5,
            Write::Erase => 5.0,
        };
        1.0 + writes.iter().map(each).sum::<f64>()
    }

    /// The bits that name one of the known classes, or its complement.
    pub(super) fn named(&self) -> f64 {
        2.0 + (self.classes.len() as f64 + 1.0).log2()
    }

    /// The bits that list `count` cells out of `all`, or the others if they are fewer.
    pub(super) fn listed(count: usize, all: usize) -> f64 {
        let fewer = count.min(all.saturating_sub(count));
        let choices = (0..fewer).map(|it| ((all - it) as f64 / (it + 1) as f64).log2());
        1.0 + 2.0 * (fewer as f64 + 1.0).log2() + choices.sum::<f64>()
    }

    /// The bits for `class`, out of `all` cells.
    pub(super) fn class(&self, class: &[Cell], all: usize) -> f64 {
        let is_named = |known: &Class| {
            let is_apart = || known.iter().all(|cell| class.binary_search(cell).is_err());
            known == class || known.len() + class.len() == all && is_apart()
        };
        let listed = Self::listed(class.len(), all);
        match self.classes.iter().any(is_named) {
            true => listed.min(self.named()),
            false => listed,
        }
    }

    /// The bits that say at which offset a condition looks. Near ones are cheaper.
    pub(super) fn offset(offset: isize) -> f64 {
        1.0 + 2.5 * offset.abs() as f64
    }

    pub(super) fn condition(&self, condition: &Condition, all: usize) -> f64 {
        let test = match &condition.test {
            Test::In(class) => self.class(class, all),
            Test::Same(_) => Self::SAME,
        };
        Self::offset(condition.offset) + test
    }

    pub(super) fn transducer(&self, transducer: &Transducer) -> f64 {
        let frame = &transducer.frame;
        let step = if transducer.is_one_pass() { 0.0 } else { 1.0 };
        let target = (transducer.state_count() as f64).log2();
        let columns = frame.operands.map(|_| grouping::of_columns(frame));
        let reads_bits = |reads: &Class, open| match &columns {
            Some(groups) if is_union(reads, groups) => Self::listed(reads.len(), open).min(8.0),
            Some(_) => Self::listed(reads.len(), open),
            None => self.class(reads, open),
        };
        let mut bits =
            f64::from(u8::from(frame.trim.is_some()) + u8::from(frame.operands.is_some()));
        for rules in &transducer.states {
            // A rule with no conditions leaves fewer cells for the later rules to choose from.
            let mut open = frame.width();
            for rule in rules {
                let conditions = rule.context.iter();
                bits += conditions
                    .map(|it| self.condition(it, frame.width()))
                    .sum::<f64>();
                bits += RULE_BITS + reads_bits(&rule.reads, open);
                bits += self.writes(&rule.action.writes) + step + target;
                if rule.context.is_empty() {
                    open -= rule.reads.len();
                }
            }
        }
        bits
    }
}
