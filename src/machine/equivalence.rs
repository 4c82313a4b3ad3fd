//! Exact equivalence, by Hopcroft and Karp's method.

use petgraph::unionfind::UnionFind;

use super::{Kind, Machine, SearchTree, State};
use crate::error::{Result, ensure};
use crate::word::{Symbol, Word};

impl Machine {
    /// A shortest word on which the two machines differ, or `None` if they are equivalent.
    ///
    /// Symbols are matched by name, and the word is over `self`'s alphabet. The alphabets must hold
    /// the same symbols, and a Mealy machine compares only with another. Time is nearly linear in
    /// the sum of the machines' sizes.
    ///
    /// ```
    /// use nerode::Grammar;
    /// let one = Grammar::builtin("tomita3")?;
    /// let other = Grammar::builtin("tomita3-anywhere")?;
    /// let word = one.machine().counterexample(other.machine())?.unwrap();
    /// assert_eq!(one.machine().alphabet().spell(&word), "1 0 0 1 1 0");
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn counterexample(&self, other: &Self) -> Result<Option<Word>> {
        Ok(self.counterexamples(other, 1)?.pop())
    }

    /// Up to `most` words on which the two machines differ, from one search.
    pub(crate) fn counterexamples(&self, other: &Self, most: usize) -> Result<Vec<Word>> {
        let is_mealy = self.kind == Kind::Mealy;
        ensure!(
            is_mealy == (other.kind == Kind::Mealy),
            "a {} cannot be compared with a {}",
            self.kind,
            other.kind
        );
        let their_input = self.inputs.matched_with(&other.inputs)?;
        let names = self.outputs.names().iter();
        let their_output: Vec<_> = names.map(|name| other.outputs.symbol(name)).collect();
        let differ = |ours: Symbol, theirs: Symbol| their_output[ours as usize] != Some(theirs);
        if !is_mealy && differ(self.label(&[]), other.label(&[])) {
            return Ok(vec![Word::new()]);
        }

        // The other machine's states are numbered after ours, so that one union-find holds both.
        let offset = self.states as State;
        let mut assumed_equal = UnionFind::new(self.states + other.states);
        assumed_equal.union(self.start, offset + other.start);
        let mut pairs = SearchTree::new((self.start, other.start));
        let mut parent = 0;
        let mut found = Vec::new();
        while let Some(&(ours, theirs)) = pairs.get(parent) {
            for (input, &their_input) in (0..).zip(&their_input) {
                if differ(
                    self.step_output(ours, input),
                    other.step_output(theirs, their_input),
                ) {
                    found.push(pairs.word(parent, Some(input)));
                    if found.len() == most {
                        return Ok(found);
                    }
                    continue;
                }
                let ours = self.next(ours, input);
                let theirs = other.next(theirs, their_input);
                if assumed_equal.union(ours, offset + theirs) {
                    pairs.add(parent, input, (ours, theirs));
                }
            }
            parent += 1;
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::{any_machine, seeded};
    use crate::word::Alphabet;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn finds_a_shortest_difference(one in any_machine(4), edge: usize, target: usize) {
            let mut other = one.clone();
            other.next[edge % one.next.len()] = (target % one.states) as State;
            let differs =
                |w: &Word| one.output_after(one.start, w) != other.output_after(other.start, w);
            let shortest = one
                .inputs
                .words()
                .take_while(|w| w.len() <= 7)
                .find(differs);
            let found = one.counterexample(&other).unwrap();
            prop_assert_eq!(found.as_ref().map(Vec::len), shortest.map(|w| w.len()));
            prop_assert!(found.iter().all(differs));
        }
    }

    #[test]
    fn symbols_are_matched_by_name() {
        let over =
            |names| Machine::from_regex("ab*", Some(&Alphabet::new(names).unwrap())).unwrap();
        let machine = over(["a", "b"].as_slice());
        assert_eq!(machine.counterexample(&over(&["b", "a"])).unwrap(), None);
        assert!(machine.counterexample(&over(&["a", "b", "c"])).is_err());
    }
}
