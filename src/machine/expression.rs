//! A regular expression for a DFA's language, by eliminating its states.

mod syntax;

use std::collections::{BTreeMap, BTreeSet};

use super::Machine;
use crate::error::{Result, ensure_limit};
use syntax::{Expression, Syntax, Term};

/// An expression can be exponentially longer than its machine is large.
const MOST_BYTES: usize = 1_000_000;
/// A bound on the bytes of all the expressions that are formed on the way, and so on time.
const MOST_WORK: usize = 100 * MOST_BYTES;
const MOST_STATES: usize = 5000;
/// The most states for which two orders of elimination are tried, to keep the shorter regex.
const FEW_STATES: usize = 100;

/// A generalised NFA, whose edges are labelled with expressions. It has the states of a DFA, and
/// after them a new initial state and a new final one.
struct Gnfa<'a> {
    initial: usize,
    accepting: usize,
    outgoing: Vec<BTreeMap<usize, Expression>>,
    incoming: Vec<BTreeSet<usize>>,
    syntax: Syntax<'a>,
    /// The bytes on all edges. Every edge ends up in the result, so all count towards its limit.
    size: usize,
    /// The bytes that have been formed so far.
    work: usize,
}

impl<'a> Gnfa<'a> {
    fn new(dfa: &'a Machine) -> Self {
        let mut gnfa = Self {
            initial: dfa.states,
            accepting: dfa.states + 1,
            outgoing: vec![BTreeMap::new(); dfa.states + 2],
            incoming: vec![BTreeSet::new(); dfa.states + 2],
            syntax: Syntax::new(&dfa.inputs),
            size: 0,
            work: 0,
        };
        let live = dfa.live_states();
        let mut bundles = BTreeMap::<_, Vec<_>>::new();
        for (from, input, to) in dfa.transitions().filter(|&(.., to)| live[to as usize]) {
            bundles.entry((from, to)).or_default().push(input);
        }
        for ((from, to), inputs) in bundles {
            gnfa.add_edge(from as usize, to as usize, vec![gnfa.syntax.any_of(inputs)]);
        }
        for state in dfa.states().filter(|&state| dfa.state_output(state) == 1) {
            gnfa.add_edge(state as usize, gnfa.accepting, Term::new());
        }
        gnfa.add_edge(gnfa.initial, dfa.start as usize, Term::new());
        let edges = gnfa.outgoing.iter().flat_map(BTreeMap::values);
        gnfa.size = edges.map(Expression::size).sum();
        gnfa
    }

    fn add_edge(&mut self, from: usize, to: usize, term: Term) {
        self.outgoing[from].entry(to).or_default().add(term);
        self.incoming[to].insert(from);
    }

    fn paths_through(&self, state: usize) -> usize {
        self.incoming[state].len() * self.outgoing[state].len()
    }

    /// Replaces each path through `state` by an edge that goes round it.
    fn eliminate(&mut self, state: usize) -> Result<()> {
        let syntax = self.syntax;
        let mut exits = std::mem::take(&mut self.outgoing[state]);
        self.size -= exits.values().map(Expression::size).sum::<usize>();
        let cycle = syntax.starred(exits.remove(&state).unwrap_or_default());
        let exits = Vec::from_iter(exits.into_iter().map(|(to, exit)| (to, syntax.term(exit))));
        for &(to, _) in &exits {
            self.incoming[to].remove(&state);
        }
        for from in std::mem::take(&mut self.incoming[state]) {
            let Some(entry) = self.outgoing[from].remove(&state) else {
                continue;
            };
            self.size -= entry.size();
            let entry = syntax.term(entry);
            for &(to, ref exit) in &exits {
                let edge = self.outgoing[from].entry(to).or_default();
                self.size -= edge.size();
                edge.add(syntax.joined([&entry[..], &cycle, exit].concat()));
                self.incoming[to].insert(from);
                self.size += edge.size();
                self.work += edge.size();
                ensure_limit!(
                    self.size <= MOST_BYTES && self.work <= MOST_WORK,
                    "the regex of this language passes the limit of {MOST_BYTES} characters"
                );
            }
        }
        Ok(())
    }

    /// Eliminates all the DFA's states, each time the one that makes the fewest new edges.
    fn regex(mut self, is_last_first: bool) -> Result<String> {
        let mut left = Vec::from_iter(0..self.initial);
        if is_last_first {
            left.reverse();
        }
        while let Some(place) = (0..left.len()).min_by_key(|&place| self.paths_through(left[place]))
        {
            self.eliminate(left.remove(place))?;
        }
        let whole = self.outgoing[self.initial].remove(&self.accepting);
        Ok(whole.map_or(r"[^\s\S]".to_owned(), |whole| self.syntax.text(whole)))
    }
}

impl Machine {
    /// A regex for this DFA, in the syntax of [`Machine::from_regex`] and over its own alphabet.
    pub(crate) fn to_regex(&self) -> Result<String> {
        self.require_dfa()?;
        let dfa = self.minimised();
        ensure_limit!(
            dfa.states <= MOST_STATES,
            "a regex is written for at most {MOST_STATES} states"
        );
        let regex = Gnfa::new(&dfa).regex(true)?;
        let other = (dfa.states <= FEW_STATES).then(|| Gnfa::new(&dfa).regex(false).ok());
        Ok(other
            .flatten()
            .filter(|other| other.len() < regex.len())
            .unwrap_or(regex))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::Kind;
    use crate::machine::testing::{random_machine, seeded};
    use crate::random::stream;
    use crate::word::Alphabet;

    static AWKWARD_NAMES: [&[&str]; 7] = [
        &["0", "1"],
        &["*", "|"],
        &["go", "\\"],
        &["f(x)", "f"],
        &["a", "b", "c", "-"],
        &["^", "]", "[", "-", "\\"],
        &["&", "~", "#", "{", ":"],
    ];

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn the_regex_gives_the_language_back(
            seed: u64,
            states in 1..7usize,
            names in prop::sample::select(&AWKWARD_NAMES[..]),
        ) {
            let alphabet = Alphabet::new(names).unwrap();
            let machine = random_machine(
                Kind::Dfa,
                alphabet.clone(),
                Alphabet::binary(),
                states,
                &mut stream(seed, ""),
            );
            let regex = machine.to_regex().unwrap();
            let again = Machine::from_regex(&regex, Some(&alphabet)).unwrap();
            prop_assert_eq!(again.counterexample(&machine).unwrap(), None, "{}", regex);
        }
    }

    #[test]
    fn a_regex_past_the_limit_is_refused() {
        let bits = Alphabet::binary;
        let machine = random_machine(Kind::Dfa, bits(), bits(), 1000, &mut stream(0, ""));
        assert!(
            machine
                .to_regex()
                .unwrap_err()
                .to_string()
                .contains("passes the limit")
        );
    }

    #[test]
    fn simple_languages_get_simple_regexes() {
        for regex in [
            "1*",
            "(10)*",
            "(ab)+",
            "a+b?",
            "[A-H]{2,4}-[1-9][0-9]*",
            "[0-9]{4}-(0[1-9]|1[0-2])",
            r"[+-]?(0|[1-9][0-9]*)(\.[0-9]+)?",
            "[A-Z_a-z][0-9A-Z_a-z]*",
        ] {
            assert_eq!(
                Machine::from_regex(regex, None)
                    .unwrap()
                    .to_regex()
                    .unwrap(),
                regex
            );
        }
    }
}
