//! A beam search among small machines, which needs no alignment.
//!
//! Every pair runs until it needs a transition that is not yet chosen. The search chooses the one
//! that most pairs wait for, in every way that might do. It keeps the partial machines with the
//! shortest description: the bits of their transitions, and of all that they have yet to write.

use rustc_hash::FxHashMap;

use super::corpus::{Corpus, Example};
use super::grouping::Partition;
use super::length::Code;
use super::table::Table;
use crate::machine::State;
use crate::transducer::{Action, Cell, Frame, Step, Write};

pub(super) const MOST_STATES: usize = 8;
/// The most symbols that one transition writes, and that one on an end mark writes.
const LONGEST_PIECE: usize = 3;
const LONGEST_AT_AN_END: usize = 8;
/// So many of the waiting pairs suggest what a transition might write.
const SUGGESTIONS: usize = 3;

/// The kinds of machine that are searched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    OnePass,
    TwoWay,
    /// One pass that may erase what it wrote, so that its answer is a stack.
    Stack,
}

/// One pair's run so far.
#[derive(Clone, Copy)]
struct Run {
    /// The transition that it waits for, or [`Self::RIGHT`] or [`Self::WRONG`].
    waits: u32,
    place: u32,
    steps: u32,
    /// How many symbols of the answer it has written.
    matched: u32,
    /// How many it has written after those, which it must erase.
    surplus: u32,
}

impl Run {
    const RIGHT: u32 = u32::MAX;
    const WRONG: u32 = u32::MAX - 1;
}

/// A transition: the number of what it writes, its move and its target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Choice(u32, Step, State);

#[derive(Clone)]
struct Node {
    /// The choice for each state and group of cells.
    table: Vec<Option<Choice>>,
    states: usize,
    runs: Vec<Run>,
    machine_bits: f64,
    /// The bits of the machine, of the wrong pairs and of what the others have yet to write.
    bits: f64,
    wrong: usize,
}

pub(super) struct Search<'a> {
    corpus: &'a Corpus,
    code: &'a Code,
    frame: Frame,
    family: Family,
    /// The group of each cell. Each end mark is a group of its own.
    groups: Vec<u32>,
    group_count: usize,
    pieces: Vec<Vec<Write>>,
    piece_numbers: FxHashMap<Vec<Write>, u32>,
    /// The best machine so far. The next search goes on from it.
    table: Vec<Option<Choice>>,
    examples: &'a [Example],
    /// The steps that the last search took.
    pub(super) steps: usize,
}

/// How far one search goes.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) width: usize,
    pub(super) wrong: usize,
    pub(super) machine_bits: f64,
    /// The steps that all runs together may take.
    pub(super) steps: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        corpus: &'a Corpus,
        code: &'a Code,
        frame: Frame,
        family: Family,
        partition: &Partition,
    ) -> Self {
        let count = partition.iter().max().map_or(0, |last| last + 1);
        let group_count = count as usize + 2;
        Self {
            groups: [&partition[..], &[count, count + 1]].concat(),
            table: vec![None; MOST_STATES * group_count],
            pieces: Vec::new(),
            piece_numbers: FxHashMap::default(),
            examples: &[],
            steps: 0,
            corpus,
            code,
            frame,
            family,
            group_count,
        }
    }

    pub(super) fn group_of(&self, cell: Cell) -> u32 {
        self.groups[cell as usize]
    }

    pub(super) fn table(&self) -> Table {
        let action = |Choice(piece, step, next)| Action {
            writes: self.pieces[piece as usize].clone(),
            step,
            next,
        };
        let row = |choices: &[Option<Choice>]| {
            Vec::from_iter(
                self.groups
                    .iter()
                    .map(|&group| choices[group as usize].map(action)),
            )
        };
        self.table.chunks(self.group_count).map(row).collect()
    }

    /// Extends the machine so far until it has run all of `examples`. Returns whether it did.
    pub(super) fn extend(&mut self, examples: &'a [Example], limits: Limits) -> bool {
        (self.examples, self.steps) = (examples, 0);
        let mut beam = vec![self.root()];
        beam.retain(|root| root.wrong <= limits.wrong);
        let mut best = None::<Node>;
        while !beam.is_empty() && self.steps < limits.steps {
            let mut children = Vec::new();
            for (parent, node) in beam.iter_mut().enumerate() {
                let Some(transition) = self.most_awaited(node) else {
                    if best.as_ref().is_none_or(|best| node.bits < best.bits) {
                        best = Some(node.clone());
                    }
                    continue;
                };
                // However well a node goes on, it will not get these bits back.
                let spent = node.machine_bits + node.wrong as f64 * self.wrong_bits();
                let most = best.as_ref().map_or(f64::MAX, |best| best.bits) - spent;
                let most = most.min(limits.machine_bits - node.machine_bits);
                let options = self.options(node, transition, most, limits.wrong - node.wrong);
                children.extend(
                    options
                        .into_iter()
                        .map(|(bits, choice)| (bits, parent, transition, choice)),
                );
            }
            children.sort_by(|a, b| a.0.total_cmp(&b.0));
            children.truncate(limits.width);
            let child =
                |(_, parent, transition, choice)| self.child(&beam[parent], transition, choice);
            beam = children.into_iter().map(child).collect();
        }
        best.map(|best| self.table = best.table).is_some()
    }

    fn root(&mut self) -> Node {
        let start = |example: &Example| Run {
            waits: self.group_of(example.cells[1]),
            place: 1,
            steps: 0,
            matched: 0,
            surplus: 0,
        };
        let targets = self.table.iter().flatten().map(|choice| choice.2 as usize);
        let mut root = Node {
            runs: self.examples.iter().map(start).collect(),
            states: 1 + targets.max().unwrap_or(0),
            table: self.table.clone(),
            machine_bits: 0.0,
            bits: 0.0,
            wrong: 0,
        };
        root.bits = (0..root.runs.len())
            .map(|at| self.run_bits(at, root.runs[at]))
            .sum();
        self.resume(&mut root);
        root
    }

    fn child(&mut self, parent: &Node, transition: usize, choice: Choice) -> Node {
        let bits = self.choice_bits(parent, transition, choice);
        let mut node = parent.clone();
        node.table[transition] = Some(choice);
        node.states = node.states.max(choice.2 as usize + 1);
        node.machine_bits += bits;
        node.bits += bits;
        self.resume(&mut node);
        node
    }

    /// Takes every run as far as the node's machine goes.
    fn resume(&mut self, node: &mut Node) {
        self.steps += node.runs.len();
        for (index, run) in node.runs.iter_mut().enumerate() {
            if node
                .table
                .get(run.waits as usize)
                .is_some_and(Option::is_some)
            {
                let after = self.advance(&node.table, node.states, index, *run);
                node.bits += self.run_bits(index, after) - self.run_bits(index, *run);
                node.wrong += usize::from(after.waits == Run::WRONG);
                *run = after;
            }
        }
    }

    fn most_awaited(&self, node: &Node) -> Option<usize> {
        let mut counts = vec![0; node.states * self.group_count];
        for run in node.runs.iter().filter(|run| run.waits < Run::WRONG) {
            counts[run.waits as usize] += 1;
        }
        (0..counts.len())
            .filter(|&at| counts[at] > 0)
            .max_by_key(|&at| counts[at])
    }

    /// The bits that name a wrong pair, beyond those of its answer.
    fn wrong_bits(&self) -> f64 {
        (self.corpus.pairs.len() as f64).log2()
    }

    fn run_bits(&self, index: usize, run: Run) -> f64 {
        let answer = &self.examples[index].answer;
        match run.waits {
            Run::RIGHT => 0.0,
            Run::WRONG => self.corpus.answer_bits(answer) + self.wrong_bits(),
            _ => self.corpus.answer_bits(&answer[run.matched as usize..]),
        }
    }

    /// A choice is cheap if other symbols have it in the same state, and the more the cheaper.
    fn choice_bits(&self, node: &Node, transition: usize, choice: Choice) -> f64 {
        let first = transition - transition % self.group_count;
        let row = &node.table[first..first + self.group_count - 2];
        let is_mark = transition >= first + row.len();
        let others = row.iter().flatten().filter(|_| !is_mark);
        let (count, alike) = (
            others.clone().count(),
            others.filter(|&&it| it == choice).count(),
        );
        let novelty = match alike {
            0 => {
                let target = if choice.2 as usize == node.states {
                    4.0
                } else {
                    1.0
                };
                self.code.writes(&self.pieces[choice.0 as usize])
                    + target
                    + (node.states as f64).log2()
            }
            _ => -(alike as f64).log2(),
        };
        (count as f64 + 1.0).log2() + novelty
    }

    /// What a transition might write, judged by the first runs that wait for it.
    fn suggestions(&mut self, node: &Node, waiting: &[usize], is_mark: bool) -> Vec<u32> {
        let mut pieces = vec![Vec::new()];
        for &index in waiting.iter().take(SUGGESTIONS) {
            let (run, example) = (node.runs[index], &self.examples[index]);
            let read = self.frame.symbols(example.cells[run.place as usize]);
            let rest = &example.answer[run.matched as usize..];
            if self.family == Family::Stack && !is_mark {
                let symbols = example.answer.iter().map(|&it| Write::Symbol(it));
                pieces.extend(
                    symbols
                        .chain([Write::Copy(0), Write::Erase])
                        .map(|it| vec![it]),
                );
                continue;
            }
            let longest = if is_mark {
                LONGEST_AT_AN_END
            } else {
                LONGEST_PIECE
            };
            for length in 1..=rest.len().min(longest) {
                pieces.extend([read, [None; 2]].map(|read| Write::copying(&rest[..length], read)));
            }
        }
        let mut numbers = Vec::from_iter(pieces.into_iter().map(|piece| {
            *self.piece_numbers.entry(piece).or_insert_with_key(|piece| {
                self.pieces.push(piece.clone());
                self.pieces.len() as u32 - 1
            })
        }));
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// Each choice for `transition` that costs less than `most_bits` and gets at most `most_wrong`
    /// more pairs wrong, with the bits that the node would then have.
    fn options(
        &mut self,
        node: &mut Node,
        transition: usize,
        most_bits: f64,
        most_wrong: usize,
    ) -> Vec<(f64, Choice)> {
        let is_waiting = |&index: &usize| node.runs[index].waits as usize == transition;
        let waiting = Vec::from_iter((0..node.runs.len()).filter(is_waiting));
        // The last group is the far end mark, and the one before it is the near one.
        let from_last = self.group_count - 1 - transition % self.group_count;
        let steps: &[Step] = match (self.family, from_last) {
            (Family::TwoWay, 0) => &[Step::Halt, Step::Back],
            (Family::TwoWay, 1) => &[Step::Halt, Step::Forward],
            (Family::TwoWay, _) => &[Step::Forward, Step::Back, Step::Halt],
            (_, 0) => &[Step::Halt],
            _ => &[Step::Forward],
        };
        let most_wrong = most_wrong.min(waiting.len() / 2);
        let mut options = Vec::new();
        for piece in self.suggestions(node, &waiting, from_last < 2) {
            let fails = |&&index: &&usize| !self.write(piece, index, &mut node.runs[index].clone());
            if waiting.iter().filter(fails).nth(most_wrong).is_some() {
                continue;
            }
            for &step in steps {
                let targets = if step == Step::Halt {
                    1
                } else {
                    MOST_STATES.min(node.states + 1)
                };
                'targets: for next in 0..targets {
                    let choice = Choice(piece, step, next as State);
                    let cost = self.choice_bits(node, transition, choice);
                    if cost >= most_bits {
                        continue;
                    }
                    let (mut bits, mut wrong) = (node.bits + cost, 0);
                    node.table[transition] = Some(choice);
                    for &index in &waiting {
                        let before = node.runs[index];
                        let after =
                            self.advance(&node.table, node.states.max(next + 1), index, before);
                        bits += self.run_bits(index, after) - self.run_bits(index, before);
                        wrong += usize::from(after.waits == Run::WRONG);
                        if wrong > most_wrong {
                            node.table[transition] = None;
                            continue 'targets;
                        }
                    }
                    node.table[transition] = None;
                    options.push((bits, choice));
                }
            }
        }
        options
    }

    /// Writes `piece` in `run`. Returns whether its answer can still come out right.
    #[inline]
    fn write(&self, piece: u32, index: usize, run: &mut Run) -> bool {
        let example = &self.examples[index];
        for write in &self.pieces[piece as usize] {
            let symbol = match *write {
                Write::Symbol(symbol) => Some(symbol),
                Write::Copy(operand) => {
                    self.frame.symbols(example.cells[run.place as usize])[operand]
                }
                Write::Erase => None,
            };
            let wanted = example.answer.get(run.matched as usize).copied();
            match symbol {
                None if run.surplus > 0 => run.surplus -= 1,
                None => run.matched = run.matched.saturating_sub(1),
                _ if symbol == wanted && run.surplus == 0 => run.matched += 1,
                _ => run.surplus += 1,
            }
        }
        run.surplus == 0 || self.family == Family::Stack
    }

    fn advance(
        &mut self,
        table: &[Option<Choice>],
        states: usize,
        index: usize,
        mut run: Run,
    ) -> Run {
        let Example { cells, answer } = &self.examples[index];
        while let Some(&Some(Choice(piece, step, next))) = table.get(run.waits as usize) {
            self.steps += 1;
            run.steps += 1;
            let is_alive =
                self.write(piece, index, &mut run) && run.steps as usize <= states * cells.len();
            let is_whole = run.surplus == 0 && run.matched as usize == answer.len();
            run.waits = match step {
                Step::Halt if is_alive && is_whole => Run::RIGHT,
                _ if step == Step::Halt || !is_alive => Run::WRONG,
                _ => {
                    run.place = if step == Step::Forward {
                        run.place + 1
                    } else {
                        run.place - 1
                    };
                    next * self.group_count as u32 + self.group_of(cells[run.place as usize])
                }
            };
        }
        run
    }
}
