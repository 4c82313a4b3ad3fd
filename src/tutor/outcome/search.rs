//! Backtracking over the machines of one size. Every episode runs until it needs a transition that
//! is not yet chosen; a choice that makes any of them go wrong is undone.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::repertoire::{Repertoire, Writing, output_head};
use crate::machine::{Kind, Machine, NO_OUTPUT, State};
use crate::monitor::Progress;
use crate::tape::{Action, BLANK, Layout};
use crate::tutor::checking::Solved;
use crate::tutor::episode::Episode;
use crate::word::{Alphabet, Symbol};

/// The search begins with this many pairs for each observation. The rest test what it finds.
const PAIRS_PER_OBSERVATION: usize = 16;

/// Why a search found nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Miss {
    NoneExists,
    OutOfBudget,
}

#[derive(Clone)]
struct Trial<'a> {
    episode: Episode<'a>,
    pair: &'a Solved,
    /// The transitions that have brought it here.
    used: Vec<usize>,
}

/// The transitions whose choices, together, lead to a dead end.
type ConflictSet = BTreeSet<usize>;

pub(super) struct Search<'a> {
    repertoire: &'a Repertoire,
    states: usize,
    /// The number of observations.
    width: usize,
    output_head: usize,
    /// The symbol that may stand before the answer.
    trimmed: Option<u8>,
    /// An action and a target for each transition.
    table: Vec<Option<(usize, usize)>>,
    /// The episodes that wait on each transition.
    waiting: Vec<Vec<Trial<'a>>>,
    /// The pairs that have no episode until all the others are answered.
    later: Vec<&'a Solved>,
    /// The steps that all episodes together may still take.
    budget: usize,
    progress: &'a Progress<'a>,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        repertoire: &'a Repertoire,
        states: usize,
        budget: usize,
        progress: &'a Progress<'a>,
    ) -> Self {
        let environment = &repertoire.environment;
        let width = environment.inputs.len();
        let output = &environment.tapes.tapes[environment.tapes.output];
        Self {
            output_head: output_head(environment),
            trimmed: output.trim.as_ref().and_then(|it| output.cell(it).ok()),
            table: vec![None; states * width],
            waiting: vec![Vec::new(); states * width],
            later: Vec::new(),
            repertoire,
            states,
            width,
            budget,
            progress,
        }
    }

    /// A machine that answers all of `pairs`, which are in random order.
    pub(super) fn run(mut self, pairs: &'a [Solved]) -> Result<Machine, Miss> {
        let mut first = Vec::from_iter(pairs);
        if self.is_free() {
            first.sort_by_key(|(problem, _)| problem.size());
        }
        self.later = first.split_off(pairs.len().min(PAIRS_PER_OBSERVATION * self.width));
        first.sort_by_key(|(problem, _)| problem.size());
        self.table[0] = self.repertoire.opening.map(|action| (action, 0));
        let opened = first.into_iter().try_for_each(|pair| self.open(pair));
        match opened.and_then(|()| self.choose(1, true)) {
            Ok(()) => Ok(self.machine()),
            Err(_) if self.budget == 0 => Err(Miss::OutOfBudget),
            Err(_) => Err(Miss::NoneExists),
        }
    }

    fn is_free(&self) -> bool {
        self.repertoire.writing[0] == Writing::Freely
    }

    fn machine(&self) -> Machine {
        let mut outputs = Alphabet::default();
        let mut next = Vec::new();
        let mut emit = Vec::new();
        for (transition, choice) in self.table.iter().enumerate() {
            let name = choice.map_or(NO_OUTPUT, |(action, _)| &self.repertoire.names[action]);
            emit.push(outputs.intern(name).expect("a valid symbol"));
            next.push(choice.map_or(transition / self.width, |(_, target)| target) as State);
        }
        let inputs = self.repertoire.environment.inputs.clone();
        Machine::from_table(Kind::Mealy, inputs, outputs, next, emit).minimised()
    }

    /// The transition that most episodes wait on. Where only a halt shows a mistake, it is the one
    /// that the shortest problem waits on.
    fn most_urgent(&self) -> Option<usize> {
        let is_open = |&at: &usize| self.table[at].is_none() && !self.waiting[at].is_empty();
        let open = (0..self.table.len()).filter(is_open);
        if !self.is_free() {
            return open.max_by_key(|&at| self.waiting[at].len());
        }
        open.min_by_key(|&at| {
            let sizes = self.waiting[at].iter().map(|trial| trial.pair.0.size());
            (sizes.min(), Reverse(self.waiting[at].len()))
        })
    }

    /// Chooses all the transitions that are still needed. `reached` states are in use.
    fn choose(&mut self, reached: usize, has_later: bool) -> Result<(), ConflictSet> {
        let Some(transition) = self.most_urgent() else {
            if !has_later {
                return Ok(());
            }
            self.open_later()?;
            return self.choose(reached, false);
        };
        // A failure that blames no transition ends the whole search.
        if self.progress.should_stop() {
            return Err(ConflictSet::new());
        }
        let repertoire = self.repertoire;
        let sizes = Vec::from_iter(self.waiting.iter().map(Vec::len));
        let mut conflicts = ConflictSet::new();
        for action in 0..repertoire.opening.unwrap_or(repertoire.names.len()) {
            let halts = repertoire.actions[0][action].halts;
            let targets = if halts {
                1
            } else {
                self.states.min(reached + 1)
            };
            for target in 0..targets {
                self.table[transition] = Some((action, target));
                let chosen = (self.resume(transition))
                    .and_then(|()| self.choose(reached.max(target + 1), has_later));
                let Err(mut culprits) = chosen else {
                    return Ok(());
                };
                self.table[transition] = None;
                for (trials, &size) in self.waiting.iter_mut().zip(&sizes) {
                    trials.truncate(size);
                }
                // If this choice had no part in the dead end, no other choice here can avoid it.
                if !culprits.remove(&transition) {
                    return Err(culprits);
                }
                conflicts.extend(culprits);
            }
        }
        Err(conflicts)
    }

    fn open(&mut self, pair: &'a Solved) -> Result<(), ConflictSet> {
        let trial = Trial {
            episode: Episode::new(&self.repertoire.environment, &pair.0),
            used: Vec::new(),
            pair,
        };
        self.advance(trial, pair.0.task)
    }

    /// A pair that fails is tried first the next time.
    fn open_later(&mut self) -> Result<(), ConflictSet> {
        for index in 0..self.later.len() {
            let opened = self.open(self.later[index]);
            opened.inspect_err(|_| self.later[..=index].rotate_right(1))?;
        }
        Ok(())
    }

    /// Continues the episodes that waited on `transition`.
    fn resume(&mut self, transition: usize) -> Result<(), ConflictSet> {
        (0..self.waiting[transition].len())
            .try_for_each(|index| self.advance(self.waiting[transition][index].clone(), transition))
    }

    /// Runs an episode from `transition` until it ends or must wait.
    fn advance(&mut self, mut trial: Trial<'a>, mut transition: usize) -> Result<(), ConflictSet> {
        let (problem, answer) = trial.pair;
        let most_steps = (self.states + 1) * (problem.size() + answer.len() + 4);
        while let Some((action, target)) = self.table[transition] {
            self.budget = self.budget.checked_sub(1).ok_or_else(ConflictSet::new)?;
            if !trial.used.contains(&transition) {
                trial.used.push(transition);
            }
            match self.act(&mut trial, &self.repertoire.actions[problem.task][action]) {
                Some(None) => return Ok(()),
                Some(Some(seen)) if trial.episode.steps < most_steps as u64 => {
                    transition = target * self.width + seen as usize;
                }
                _ => return Err(trial.used.into_iter().collect()),
            }
        }
        self.waiting[transition].push(trial);
        Ok(())
    }

    /// The next observation, if the episode goes on. `None` if it has gone wrong.
    fn act(&self, trial: &mut Trial, action: &Action) -> Option<Option<Symbol>> {
        let Trial { episode, pair, .. } = trial;
        let (problem, answer) = pair;
        let strays = |&(head, shift): &(usize, isize)| {
            [episode.under(head), episode.beside(head, shift)] == [BLANK; 2]
        };
        let readers = &self.repertoire.readers;
        let mut moves = action.moves.iter().filter(|it| readers.contains(&it.0));
        let is_astray = match self.repertoire.in_step {
            true => moves.clone().next().is_some() && moves.all(strays),
            false => moves.any(strays),
        };
        if is_astray {
            return None;
        }
        let seen = episode.act(action).ok()?;
        let written = episode.heads[self.output_head].unsigned_abs();
        let last = |offset| Some(episode.beside(self.output_head, offset));
        // Under columns, a digit may be written for each, though the answer has fewer.
        let has_columns = episode.environment.layout(problem.task) == Some(Layout::Columns);
        let padding = (has_columns && written <= problem.len()).then_some(0);
        let is_right = match self.repertoire.writing[problem.task] {
            _ if seen.is_none() && padding.is_some() => {
                (episode.answer().strip_suffix(&answer[..]))
                    .is_some_and(|before| before.iter().all(|&digit| digit == 0))
            }
            _ if seen.is_none() => episode.answer() == *answer,
            Writing::Rightwards if written > 0 => last(-1) == answer.get(written - 1).copied(),
            Writing::Leftwards if written > 0 => {
                last(1)
                    == answer
                        .iter()
                        .nth_back(written - 1)
                        .copied()
                        .or(self.trimmed.or(padding))
            }
            _ => true,
        };
        is_right.then_some(seen)
    }
}
