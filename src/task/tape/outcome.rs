//! A controller from problems and their answers alone. The tutor's actions are never looked at.
//!
//! Backtracking over machines of 1, 2, 3… states. Every episode runs until it needs a transition
//! that is not yet chosen; a choice that makes any of them go wrong is undone.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::episode::Episode as Tape;
use super::problem::Problem;
use super::split::Split;
use super::supervision::TapeSupervision;
use super::tutor::Tutor;
use crate::error::{ErrorKind, Result, error};
use crate::machine::{Kind, Machine, NO_OUTPUT, State};
use crate::monitor::Progress;
use crate::random::Rng;
use crate::tape::{Action, Environment, Layout, START};
use crate::word::Alphabet;

const PAIRS: usize = 5000;
const MOST_STATES: usize = 4;
/// The choices that may be tried for each number of states.
const BUDGET: usize = 300_000;
const CHOICES_BETWEEN_REPORTS: usize = 1000;

pub(super) fn find_controller(
    tutor: &Tutor,
    supervision: &TapeSupervision,
    lengths: &RangeInclusive<usize>,
    rng: &mut Rng,
    progress: &Progress,
) -> Result<Tutor> {
    tutor.check_name()?;
    let Tutor {
        name, environment, ..
    } = tutor;
    let unsupported =
        || error!("outcome supervision needs one task with known answers: add, copy or reverse");
    let Some(&[(START, layout)]) = environment.decimal.as_ref().map(|own| &own.tasks[..]) else {
        return Err(unsupported());
    };
    let mut pairs = Vec::new();
    for _ in 0..supervision.demos.unwrap_or(PAIRS) {
        let problem = tutor.random(lengths.clone(), supervision.alpha, Split::Training, rng)?;
        let mut answer = tutor.solution(&problem).ok_or_else(unsupported)?;
        if layout == Layout::Columns {
            answer.reverse();
        }
        pairs.push((problem, answer));
    }
    let search = |states| Search::new(environment, &pairs, states, progress).run();
    let machine = (1..=MOST_STATES).find_map(search);
    // A search that is stopped ends as one that has spent its budget does.
    progress.check()?;
    let machine = machine.ok_or_else(|| {
        error!("no controller of up to {MOST_STATES} states was found within the budget")
            .of_kind(ErrorKind::Budget)
    })?;
    Tutor::new(name, &machine).map_err(|gap| {
        error!(
            "{} pairs leave the controller unfinished: {gap}",
            pairs.len()
        )
        .with_help("give more with --demos")
    })
}

#[derive(Clone)]
struct Episode<'a> {
    tape: Tape<'a>,
    /// The answer, in the order in which the tape writes it.
    wanted: &'a [u8],
    /// The transitions that have brought it here.
    used: Vec<usize>,
}

/// The transitions whose choices, together, lead to a dead end.
type ConflictSet = BTreeSet<usize>;

struct Search<'a> {
    environment: &'a Environment,
    actions: Vec<(String, Action)>,
    states: usize,
    table: Vec<Option<(usize, usize)>>,
    /// The episodes that wait on each transition.
    waiting: Vec<Vec<Episode<'a>>>,
    budget: usize,
    progress: &'a Progress<'a>,
}

impl<'a> Search<'a> {
    fn new(
        environment: &'a Environment,
        pairs: &'a [(Problem, Vec<u8>)],
        states: usize,
        progress: &'a Progress<'a>,
    ) -> Self {
        let mut waiting = vec![Vec::new(); states * environment.inputs.len()];
        let open = |(problem, wanted): &'a (Problem, Vec<u8>)| Episode {
            tape: Tape::new(environment, problem),
            wanted,
            used: Vec::new(),
        };
        waiting[0] = pairs.iter().map(open).collect();
        let names = environment
            .decimal
            .iter()
            .flat_map(|own| own.action_names());
        let action = |name: String| environment.action(0, &name).ok().map(|it| (name, it));
        Self {
            environment,
            actions: names.filter_map(action).collect(),
            states,
            table: vec![None; waiting.len()],
            waiting,
            budget: BUDGET,
            progress,
        }
    }

    fn run(mut self) -> Option<Machine> {
        self.choose(1).ok()?;
        let mut outputs = Alphabet::default();
        let mut next = Vec::new();
        let mut emit = Vec::new();
        for (transition, choice) in self.table.iter().enumerate() {
            let name = choice.map_or(NO_OUTPUT, |(action, _)| &self.actions[action].0);
            emit.push(outputs.intern(name).ok()?);
            let source = transition / self.environment.inputs.len();
            next.push(choice.map_or(source, |(_, target)| target) as State);
        }
        Some(
            Machine::from_table(
                Kind::Mealy,
                self.environment.inputs.clone(),
                outputs,
                next,
                emit,
            )
            .minimised(),
        )
    }

    /// Chooses the transition that most episodes wait on, then the rest. `reached` states are in
    /// use.
    fn choose(&mut self, reached: usize) -> Result<(), ConflictSet> {
        let open = (0..self.table.len())
            .filter(|&at| self.table[at].is_none() && !self.waiting[at].is_empty());
        let Some(transition) = open.max_by_key(|&at| self.waiting[at].len()) else {
            return Ok(());
        };
        let mut conflicts = ConflictSet::new();
        for index in 0..self.actions.len() {
            for target in 0..self.states.min(reached + 1) {
                self.spend()?;
                self.table[transition] = Some((index, target));
                let sizes: Vec<usize> = self.waiting.iter().map(Vec::len).collect();
                let Err(mut culprits) = self.follow(transition, reached.max(target + 1)) else {
                    return Ok(());
                };
                self.table[transition] = None;
                for (episodes, size) in self.waiting.iter_mut().zip(sizes) {
                    episodes.truncate(size);
                }
                // If this choice had no part in the dead end, no other choice here can avoid it.
                if !culprits.remove(&transition) {
                    return Err(culprits);
                }
                conflicts.append(&mut culprits);
            }
        }
        Err(conflicts)
    }

    /// Counts one choice. The failure blames no transition, so it ends the whole search.
    fn spend(&mut self) -> Result<(), ConflictSet> {
        if self.budget == 0 || self.progress.should_stop() {
            return Err(ConflictSet::new());
        }
        if self.budget.is_multiple_of(CHOICES_BETWEEN_REPORTS) {
            self.progress.status(format_args!(
                "searching among controllers of {} states, {} choices left",
                self.states, self.budget
            ));
        }
        self.budget -= 1;
        Ok(())
    }

    /// Goes on from the choice that has just been made for `transition`.
    fn follow(&mut self, transition: usize, reached: usize) -> Result<(), ConflictSet> {
        self.advance(transition)?;
        self.choose(reached)
    }

    /// Continues the episodes that waited on `first`.
    fn advance(&mut self, first: usize) -> Result<(), ConflictSet> {
        for index in 0..self.waiting[first].len() {
            let mut episode = self.waiting[first][index].clone();
            let mut transition = first;
            loop {
                let Some((action, target)) = self.table[transition] else {
                    self.waiting[transition].push(episode);
                    break;
                };
                episode.used.push(transition);
                let acted = episode.tape.act(&self.actions[action].1);
                let mut written = episode.tape.output();
                if self.environment.layout(0) == Some(Layout::Columns) {
                    written.reverse();
                }
                match acted {
                    Ok(None) if written == episode.wanted => break,
                    Ok(Some(observation)) if episode.wanted.starts_with(&written) => {
                        transition = target * self.environment.inputs.len() + observation as usize;
                    }
                    _ => return Err(episode.used.into_iter().collect()),
                }
            }
        }
        Ok(())
    }
}
