//! Labelled words of a context-free language, by length and by depth, with near misses.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::counts::Counts;
use super::language::ContextFree;
use super::rules::{Part, Rule};
use crate::error::{Error, Result, ensure_limit, error};
use crate::random::Rng;
use crate::word::Word;

/// The longest word that is drawn by its length, and the deepest that is drawn by its depth.
pub(crate) const LONGEST: usize = 10_000;
const USUAL_LENGTH: usize = 30;
/// Some words have no neighbour outside the language, so the search for one must end.
const TRIES: usize = 30;
/// Of so many words, half are accepted, one is random, and the rest are near misses.
const PERIOD: usize = 8;
/// A word of a given depth is filled in with parts of up to this many symbols, where it can be.
const FILLING: usize = 4;

pub(crate) struct WordSampler<'a> {
    language: &'a ContextFree,
    counts: Counts<'a>,
    /// The lengths at which the language has a word, ascending.
    lengths: Vec<usize>,
}

impl ContextFree {
    /// For words of up to `longest` symbols.
    pub(crate) fn sampler(&self, longest: usize) -> Result<WordSampler<'_>> {
        ensure_limit!(
            longest <= LONGEST,
            "a context-free language's words are drawn up to length {LONGEST}, not {longest}"
        );
        let counts = Counts::new(&self.normal_form, longest + USUAL_LENGTH)?;
        let empty = self.rules.is_nullable[self.rules.start].then_some(0);
        let lengths = counts.lengths(self.rules.start).iter().copied();
        Ok(WordSampler {
            language: self,
            lengths: empty.into_iter().chain(lengths).collect(),
            counts,
        })
    }

    /// The training lengths, where the user gives none.
    pub(crate) fn usual_lengths(&self) -> RangeInclusive<usize> {
        0..=USUAL_LENGTH
    }

    /// For words of a given depth.
    pub(crate) fn nester(&self) -> Result<Nester<'_>> {
        let rules = &self.rules.rules;
        let mut steps = vec![Vec::new(); self.rules.is_nullable.len()];
        for rule in rules {
            for (place, part) in rule.right.iter().enumerate() {
                if let Part::Nonterminal(inner) = *part {
                    steps[rule.left].push(Step { rule, place, inner });
                }
            }
        }
        // Only a nonterminal from which an open rule can be reached again and again has any depth.
        loop {
            let mut is_deep = vec![false; steps.len()];
            let leads_on = |step: &Step, is_deep: &[bool]| {
                is_deep[step.inner] || (step.is_open() && !steps[step.inner].is_empty())
            };
            while let Some(new) = (0..steps.len())
                .find(|&it| !is_deep[it] && steps[it].iter().any(|step| leads_on(step, &is_deep)))
            {
                is_deep[new] = true;
            }
            let before: usize = steps.iter().map(Vec::len).sum();
            for of_nonterminal in &mut steps {
                of_nonterminal.retain(|step| is_deep[step.inner]);
            }
            if steps.iter().map(Vec::len).sum::<usize>() == before {
                break;
            }
        }
        let size: usize = rules.iter().map(|rule| rule.right.len()).sum();
        let sampler = self.sampler(size.min(200))?;
        Ok(Nester { sampler, steps })
    }
}

impl WordSampler<'_> {
    /// The lengths within `range` at which the language has a word.
    pub(crate) fn lengths(&self, range: &RangeInclusive<usize>) -> &[usize] {
        let all = &self.lengths[..self.lengths.partition_point(|it| it <= range.end())];
        &all[all.partition_point(|it| it < range.start())..]
    }

    /// The length with a word that is nearest to `length`; of two, the shorter.
    pub(crate) fn nearest(&self, length: usize) -> Option<usize> {
        (self.lengths.iter().copied()).min_by_key(|possible| possible.abs_diff(length))
    }

    /// Fails unless the language has a word within `range`.
    pub(crate) fn check(&self, range: &RangeInclusive<usize>) -> Result<()> {
        match self.lengths(range) {
            [] => Err(self.has_none(range)),
            _ => Ok(()),
        }
    }

    fn has_none(&self, range: &RangeInclusive<usize>) -> Error {
        let (name, &shortest, &longest) = (self.language.name(), range.start(), range.end());
        let error = match shortest == longest {
            true => error!("{name} has no word of length {longest}"),
            false => error!("{name} has no word of length {shortest} to {longest}"),
        };
        match self.nearest(longest) {
            Some(nearest) => error.with_help(format_args!("it has words of length {nearest}")),
            None => error.with_help("its words are all longer"),
        }
    }

    /// Word number `index` of a balanced set, and its label. The labels alternate, and three in
    /// four of the rejected words are near misses. `range` must pass [`Self::check`].
    pub(crate) fn word(
        &self,
        index: usize,
        range: &RangeInclusive<usize>,
        rng: &mut Rng,
    ) -> (Word, bool) {
        let length = *self
            .lengths(range)
            .choose(rng)
            .expect("a length with a word");
        let mut word = Word::with_capacity(length + 1);
        (self.counts).draw(self.language.rules.start, length, &mut word, rng);
        self.varied(word, index, range, rng)
    }

    /// An accepted `word` itself, or a rejected one within `range`, as `index` says.
    fn varied(
        &self,
        word: Word,
        index: usize,
        range: &RangeInclusive<usize>,
        rng: &mut Rng,
    ) -> (Word, bool) {
        let symbols = self.language.alphabet().symbols();
        let tries = if index.is_multiple_of(2) { 0 } else { TRIES };
        for attempt in 0..tries {
            let mut other = word.clone();
            let mut symbol = || rng.random_range(symbols.clone());
            let new = symbol();
            // A word that is far from any rejected one gives way to a random word too.
            if index % PERIOD == PERIOD - 1 || attempt >= TRIES / 2 {
                other.fill_with(symbol);
            }
            let [place, partner] = [0; 2].map(|_| rng.random_range(0..word.len().max(1)));
            match rng.random_range(0..4) {
                0 if !word.is_empty() => other[place] = new,
                1 if !word.is_empty() => other.swap(place, partner),
                2 if !word.is_empty() => drop(other.remove(place)),
                _ => other.insert(rng.random_range(0..=word.len()), new),
            }
            if range.contains(&other.len()) && !self.language.accepts(&other) {
                return (other, false);
            }
        }
        (word, true)
    }
}

/// A way down from a rule's left side to the nonterminal at one `place` of its right.
#[derive(Clone, Copy)]
struct Step<'a> {
    rule: &'a Rule,
    place: usize,
    inner: usize,
}

impl Step<'_> {
    fn is_open(&self) -> bool {
        self.rule.is_open(self.place)
    }
}

/// Draws words by their depth, by pumping the rules that nest.
pub(crate) struct Nester<'a> {
    sampler: WordSampler<'a>,
    /// For each nonterminal, the steps after which nesting can go on without end.
    steps: Vec<Vec<Step<'a>>>,
}

impl Nester<'_> {
    /// Word number `index` of a balanced set, and its label: an accepted word of this depth, or a
    /// near miss of one. `None` if no word of that depth is found.
    pub(crate) fn word(&self, index: usize, depth: usize, rng: &mut Rng) -> Option<(Word, bool)> {
        let mut levels = depth;
        let mut shallow = 0;
        for _ in 0..4 * TRIES {
            let is_bare = rng.random_ratio(1, 4);
            let word = self.nested(levels, is_bare, rng)?;
            let found = self.sampler.language.depth(&word);
            if found == depth {
                // A random word would have no depth to speak of.
                return Some(self.sampler.varied(word, index % 2, &(0..=usize::MAX), rng));
            }
            if 2 * found >= levels {
                // What fills the innermost level adds a little depth, or a reading takes a little.
                (levels, shallow) = ((levels + depth).saturating_sub(found), 0);
            } else if shallow < TRIES {
                // Some of a grammar's nests, or in an ambiguous one all, have a flat reading.
                shallow += 1;
            } else {
                break;
            }
        }
        None
    }

    /// A word with so many open rules round one point. If `is_bare`, it has little else.
    fn nested(&self, mut levels: usize, is_bare: bool, rng: &mut Rng) -> Option<Word> {
        let mut inner = self.sampler.language.rules.start;
        let mut word = Word::new();
        let mut after = Vec::new();
        while levels > 0 && !self.steps[inner].is_empty() {
            // The better of two choices keeps a word's length in proportion to its depth.
            let choices =
                (0..if is_bare { 8 } else { 2 }).filter_map(|_| self.steps[inner].choose(rng));
            let step = choices.max_by_key(|step| step.is_open())?;
            self.fill(&step.rule.right[..step.place], is_bare, &mut word, rng)?;
            after.push(&step.rule.right[step.place + 1..]);
            levels -= usize::from(step.is_open());
            inner = step.inner;
        }
        self.fill(&[Part::Nonterminal(inner)], is_bare, &mut word, rng)?;
        for parts in after.into_iter().rev() {
            self.fill(parts, is_bare, &mut word, rng)?;
        }
        Some(word)
    }

    /// Appends a short word for each of `parts`: if `is_bare`, a shortest one.
    fn fill(&self, parts: &[Part], is_bare: bool, word: &mut Word, rng: &mut Rng) -> Option<()> {
        let WordSampler {
            language, counts, ..
        } = &self.sampler;
        for part in parts {
            match *part {
                Part::Terminal(terminal) => word.push(terminal),
                Part::Nonterminal(nonterminal) => {
                    let is_shortest = is_bare || rng.random();
                    let all = counts.lengths(nonterminal);
                    if language.rules.is_nullable[nonterminal] && (is_shortest || all.is_empty()) {
                        continue;
                    }
                    let most = all.first()? + if is_shortest { 0 } else { FILLING };
                    let length = all[..all.partition_point(|&it| it <= most)].choose(rng)?;
                    counts.draw(nonterminal, *length, word, rng);
                }
            }
        }
        Some(())
    }
}
