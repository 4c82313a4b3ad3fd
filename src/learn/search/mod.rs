//! The machine of least description length, by simulated annealing.
//!
//! State merging needs words that share their ends. This needs none: it changes a whole machine at
//! random, runs every word, and keeps what makes the sample shorter to write down. A description
//! has three parts: the machine (`prior`), the labels given the machine (`learn::code`) and, for a
//! DFA, the words given their labels (`tightness`).

mod bits;
mod chain;
mod lanes;
mod metropolis;
mod moves;
mod prior;
pub(crate) mod pushdown;
mod rounds;
mod sites;
mod stages;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod tightness;
mod words;

use std::cmp::Reverse;

use rand::seq::{IndexedRandom, SliceRandom};

use super::classes;
use super::code::LabelCode;
use crate::error::{Result, ensure_limit};
use crate::machine::{Kind, Machine, NO_OUTPUT, State, numbered};
use crate::monitor::Progress;
use crate::random::Rng;
use crate::sample::{Row, Sample};
use crate::word::{Alphabet, Symbol};
use bits::{Bits, Weights};
use lanes::PADDING;
use metropolis::Found;
use prior::{Prior, listed_bits};
use sites::Sites;
use stages::{MOST_ROUNDS, Stages};
use table::{MOST_STATES, Table};
use tightness::{Tightness, has_near_misses};
use words::Example;

/// Labels count for more than their bits, so that a rare but true transition is kept. Tightness
/// counts for less, since real words are not spread evenly.
const GOAL: Weights = Weights {
    machine: 1.0,
    labels: 1.5,
    tightness: 0.5,
};
/// Near misses mark the edge of a language themselves. There tightness gets no states of its own:
/// it would bound each repeated part at the most that the sample happens to show.
const LOOSE: Weights = Weights {
    tightness: 0.02,
    ..GOAL
};
/// With the number of states fixed, tightness counts again, but is not worth a wrong label.
const TIDYING: Weights = Weights {
    labels: 6.0,
    tightness: 0.3,
    ..GOAL
};
/// A symbol or an output fits in a byte, with one value left for padding.
const MOST_CODES: usize = PADDING as usize;
/// Of a larger sample, so many words are searched on, or words of so many symbols in all.
const MOST_WORDS: usize = 1 << 17;
const MOST_SYMBOLS: usize = 1 << 22;
/// A table that is too large for byte shuffles is mended for only so many rounds. One that is nearly
/// right needs no more, and one that is not would shed a few bits in every round.
const SLOW_ROUNDS: usize = 3;
/// More classes than this are a slow start.
const MOST_FIRST_CLASSES: usize = 16;

/// How well a machine describes a sample.
pub(super) struct Description {
    bits: Bits,
    /// Whether the machine is small enough for its tightness to be known.
    is_small: bool,
}

impl Description {
    /// The bits of the machine and of the labels.
    pub(super) fn bits(&self) -> f64 {
        self.bits.machine + self.bits.labels
    }

    pub(super) fn errors(&self) -> u32 {
        self.bits.errors
    }

    /// How many bits shorter this is.
    pub(super) fn saves_over(&self, other: &Self) -> f64 {
        let has_tightness = self.is_small && other.is_small;
        let weights = Weights {
            labels: 1.0,
            ..GOAL
        }
        .times(1.0, 1.0, f64::from(has_tightness));
        weights.of(other.bits) - weights.of(self.bits)
    }
}

/// Searches for the machines of one sample, and measures them.
pub(super) struct Annealer<'a> {
    sample: &'a Sample,
    most_states: usize,
    /// The search's symbol for each of the sample's that occurs. The rarest may share the last.
    codes: Vec<Option<u8>>,
    /// For each of the search's symbols, the commonest that it stands for.
    originals: Vec<Symbol>,
    /// How often each label or output occurs.
    balance: Vec<u32>,
    code: LabelCode,
}

impl<'a> Annealer<'a> {
    pub(super) fn new(sample: &'a Sample, most_states: usize) -> Self {
        let mut counts = vec![0_usize; sample.inputs.len()];
        let mut balance = vec![0; sample.outputs.len()];
        for row in &sample.rows {
            row.word
                .iter()
                .for_each(|&symbol| counts[symbol as usize] += 1);
            row.outputs()
                .for_each(|output| balance[output as usize] += 1);
        }
        let mut originals = Vec::from_iter(
            sample
                .inputs
                .symbols()
                .filter(|&symbol| counts[symbol as usize] > 0),
        );
        originals.sort_by_key(|&symbol| Reverse(counts[symbol as usize]));
        let mut codes = vec![None; counts.len()];
        for (code, &symbol) in originals.iter().enumerate() {
            codes[symbol as usize] = Some(code.min(MOST_CODES - 1) as u8);
        }
        originals.truncate(MOST_CODES);
        let labels = balance.iter().sum::<u32>() as usize;
        Self {
            sample,
            most_states: most_states.min(MOST_STATES),
            codes,
            originals,
            code: LabelCode::for_states(balance.len(), labels),
            balance,
        }
    }

    /// Whether it can search this sample.
    pub(super) fn applies(&self) -> bool {
        self.balance.len() <= MOST_CODES && !self.originals.is_empty()
    }

    /// The labels of all words, or the outputs of all traces.
    pub(super) fn label_count(&self) -> usize {
        self.balance.iter().sum::<u32>() as usize
    }

    /// The bits of the labels with no machine to help.
    pub(super) fn bits_alone(&self) -> f64 {
        self.code.of([&self.balance[..]].into_iter()).bits
    }

    /// `machine` numbers its symbols as the sample does.
    pub(super) fn describe(&self, machine: &Machine) -> Description {
        let small = Table::of_machine(machine, &self.originals).filter(|_| self.applies());
        let Some(table) = small else {
            let (classes, firsts) = machine.classes();
            let sites = self.sites(
                machine.start(),
                machine.state_count(),
                firsts.len(),
                |state, symbol| {
                    (
                        classes[symbol as usize] as usize,
                        machine.next(state, symbol),
                    )
                },
            );
            let states = machine.state_count();
            let log_orders = (1..states).map(|count| (count as f64).log2()).sum();
            let listed = listed_bits(states, firsts.len(), (states as f64).log2(), log_orders);
            return Description {
                bits: Bits::new(listed, self.code.of(sites.iter())),
                is_small: false,
            };
        };
        let mut tidy = Table::default();
        tidy.tidy_from(&table);
        let sites = self.sites_of(&tidy);
        let mut bits = Bits::new(Prior::new().bits(&tidy), self.code.of(sites.iter()));
        if self.sample.kind == Kind::Dfa {
            let words = self
                .sample
                .rows
                .iter()
                .map(|row| (row.word.len(), row.label as usize));
            bits.saving = Tightness::new(words).saving(&tidy, sites.dense(2).chunks(2));
        }
        Description {
            bits,
            is_small: true,
        }
    }

    /// The best machine that is found, from nothing and from `known`. After a stop, it is the best
    /// so far.
    pub(super) fn search(
        &self,
        known: Option<&Machine>,
        rng: &mut Rng,
        progress: &Progress,
    ) -> Result<Machine> {
        let outputs = self.balance.len();
        ensure_limit!(
            outputs <= MOST_CODES,
            "there are {outputs} different outputs, and mdl takes at most {MOST_CODES}"
        );
        let examples = self.examples(rng);
        let blanks = self.blanks(&examples);
        let known = known.and_then(|machine| Table::of_machine(machine, &self.originals));
        let start = known.as_ref().unwrap_or(&blanks[0]);
        let stages = |goal| self.stages(&examples, goal, progress);
        let tight = stages(GOAL).run(start, &blanks, rng);
        if self.sample.kind != Kind::Dfa || !has_near_misses(&examples) {
            return Ok(self.machine(&tight));
        }
        // The states that only tightness asked for go, and then it tidies the rest.
        let loose = stages(LOOSE).run(&tight.table, &blanks, rng);
        let (errors, loose, tight) = (
            loose.bits.errors,
            self.machine(&loose),
            self.machine(&tight),
        );
        let table = Table::of_machine(&loose, &self.originals);
        let Some(table) = table.filter(|table| table.states < tight.state_count()) else {
            return Ok(tight);
        };
        let mut tidying = stages(TIDYING);
        tidying.most_states = table.states;
        let tidied = tidying.run(&table, &[], rng);
        Ok(if tidied.bits.errors <= errors {
            self.machine(&tidied)
        } else {
            loose
        })
    }

    /// What fresh chains start from: one state and one class; one state and the classes that the
    /// words show; and the machine of the pairs of those classes in accepted words.
    fn blanks(&self, examples: &[Example]) -> Vec<Table> {
        let mut blanks = vec![Table::one_state(vec![0; self.originals.len().max(1)])];
        let Some(classes) = classes::of_sample(self.sample) else {
            return blanks;
        };
        let (class_of, count) = numbered(
            self.originals
                .iter()
                .map(|&symbol| classes.of[symbol as usize]),
        );
        if count <= MOST_FIRST_CLASSES {
            blanks.push(Table::one_state(
                class_of.into_iter().map(|class| class as u8).collect(),
            ));
            if self.sample.kind == Kind::Dfa && count + 2 <= self.most_states {
                let accepted = examples.iter().filter(|example| example.outputs == [1]);
                blanks.push(blanks[1].of_pairs(accepted.map(|example| &example.word[..])));
            }
        }
        blanks
    }

    /// The best machine that is found near `machine`, unless that is too large.
    pub(super) fn mend(
        &self,
        machine: &Machine,
        rng: &mut Rng,
        progress: &Progress,
    ) -> Option<Machine> {
        let table = Table::of_machine(machine, &self.originals).filter(|_| self.applies())?;
        let examples = self.examples(rng);
        let goal = Weights {
            tightness: 0.0,
            ..GOAL
        };
        let mut stages = self.stages(&examples, goal, progress);
        if table.next.len() > usize::from(PADDING) {
            stages.most_rounds = SLOW_ROUNDS;
        }
        Some(self.machine(&stages.run(&table, &[], rng)))
    }

    /// The usual search for the machine of `examples` that is best by `goal`.
    fn stages<'s>(
        &self,
        examples: &'s [Example],
        goal: Weights,
        progress: &'s Progress,
    ) -> Stages<'s> {
        Stages {
            examples,
            output_count: self.balance.len(),
            are_traces: self.sample.kind == Kind::Mealy,
            goal: goal.times(1.0, 1.0, f64::from(self.sample.kind == Kind::Dfa)),
            arch: pulp::Arch::new(),
            most_states: self.most_states,
            most_rounds: MOST_ROUNDS,
            progress,
        }
    }

    /// The rows that are searched on, in a random order.
    fn examples(&self, rng: &mut Rng) -> Vec<Example> {
        let mut rows: Vec<&Row> = self.sample.rows.sample(rng, MOST_WORDS).collect();
        rows.shuffle(rng);
        let mut symbols = 0;
        let within = rows.into_iter().take_while(|row| {
            symbols += row.word.len();
            symbols - row.word.len() < MOST_SYMBOLS
        });
        let example = |row: &Row| Example {
            word: row
                .word
                .iter()
                .map(|&symbol| self.code_of(symbol))
                .collect(),
            outputs: row.outputs().map(|output| output as u8).collect(),
        };
        within.map(example).collect()
    }

    fn code_of(&self, symbol: Symbol) -> u8 {
        self.codes[symbol as usize].expect("the symbol is in a word")
    }

    /// The labels of all the rows at each state, or their outputs at each state and class. `step`
    /// gives a symbol's class and target.
    fn sites(
        &self,
        start: State,
        states: usize,
        classes: usize,
        step: impl Fn(State, Symbol) -> (usize, State),
    ) -> Sites {
        let are_traces = self.sample.kind == Kind::Mealy;
        let mut sites = Sites::new(if are_traces { states * classes } else { states });
        for row in &self.sample.rows {
            let mut outputs = row.outputs();
            let end = row.word.iter().fold(start, |state, &symbol| {
                let (class, target) = step(state, symbol);
                if are_traces {
                    sites.add(
                        state as usize * classes + class,
                        outputs.next().unwrap_or(0),
                    );
                }
                target
            });
            if !are_traces {
                sites.add(end as usize, row.label);
            }
        }
        sites
    }

    fn sites_of(&self, table: &Table) -> Sites {
        self.sites(0, table.states, table.classes(), |state, symbol| {
            let code = self.code_of(symbol);
            (
                table.class_of[usize::from(code)].into(),
                table.step(state as u8, code).into(),
            )
        })
    }

    /// The minimal machine, with the commonest output at each site. Where none is known, and on
    /// symbols that no word has, it does as a merged machine would.
    fn machine(&self, Found { table, bits }: &Found<Table>) -> Machine {
        let Sample { kind, inputs, .. } = self.sample;
        let sites = self.sites_of(table);
        let mut outputs: Alphabet = self.sample.outputs.clone();
        let mut nothing = || outputs.intern(NO_OUTPUT).expect("a valid symbol");
        let sink = table.states as State;
        let cells = (0..=sink).flat_map(|state| self.codes.iter().map(move |code| (state, code)));
        let cells = cells.map(|(state, code)| {
            (
                state,
                code.filter(|_| state < sink)
                    .map(|code| table.cell(state as u8, code)),
            )
        });
        let (next, emit) = if *kind == Kind::Mealy {
            let step = |(state, cell): (State, Option<usize>)| {
                let known =
                    cell.and_then(|cell| Some((table.next[cell].into(), sites.commonest(cell)?)));
                known.unwrap_or_else(|| (state, nothing()))
            };
            cells.map(step).unzip()
        } else {
            let next = Vec::from_iter(
                cells.map(|(_, cell)| cell.map_or(sink, |cell| table.next[cell].into())),
            );
            let has_sink = next[..table.states * inputs.len()].contains(&sink);
            let label = |state: usize| match sites.commonest(state) {
                Some(label) => label,
                None if *kind == Kind::Dfa => {
                    Symbol::from(bits.saving.other_label) * Symbol::from(state < table.states)
                }
                None if state < table.states || has_sink => nothing(),
                None => 0,
            };
            (next, (0..=table.states).map(label).collect())
        };
        Machine::from_table(*kind, inputs.clone(), outputs, next, emit).minimised()
    }
}
