//! A controller wired to its tapes, and run in closed loop.

use std::cmp::Reverse;

use super::episode::{Episode, Failure};
use super::problem::Problem;
use crate::error::{Error, Result, ensure, error};
use crate::machine::{Machine, NO_OUTPUT, State};
use crate::monitor::Progress;
use crate::network::{Network, Runner};
use crate::tape::{Action, Environment};
use crate::word::{Alphabet, Symbol};

pub(super) const EPISODES_AT_ONCE: usize = 64;
const STEPS_BETWEEN_CHECKS: u64 = 256;
/// A network is taken to have no more states than this for each of its units or centroids.
const STATES_PER_UNIT: usize = 16;

#[derive(Clone, Copy)]
pub(crate) enum Controller<'a> {
    Machine(&'a Machine),
    Network(&'a Network),
}

/// One step of an episode, in the controller's symbols.
pub(crate) struct Step<'a> {
    pub(crate) observation: Symbol,
    pub(crate) action: Symbol,
    /// As it was before the action.
    pub(crate) episode: &'a Episode<'a>,
}

/// An episode's answer, or why it gave none and at which step.
pub(super) type Played = Result<Vec<u8>>;

impl Environment {
    /// The tapes of a network, if it is a controller.
    pub(crate) fn of_network(network: &Network) -> Option<Self> {
        let inputs = network.alphabet();
        match network.tapes() {
            Some(tapes) => Self::declared(tapes.clone(), inputs.clone()).ok(),
            None => Self::of(inputs, network.outputs()).ok(),
        }
    }

    /// Each problem's answer, or why `controller` gives none.
    pub(crate) fn answers(
        &self,
        controller: Controller,
        problems: &[Problem],
        progress: &Progress,
    ) -> Result<Vec<Played>> {
        self.play(controller, problems, progress, |_, _| {})
    }

    /// Each problem's answer. `watch` sees every move, with its problem's index.
    pub(crate) fn play(
        &self,
        controller: Controller,
        problems: &[Problem],
        progress: &Progress,
        mut watch: impl FnMut(usize, Step),
    ) -> Result<Vec<Played>> {
        let (inputs, _) = controller.alphabets();
        if let Controller::Network(network) = controller {
            ensure!(
                network.tapes() == self.declared_tapes(),
                "the network was trained on other tapes than this task's"
            );
        }
        // A controller on declared tapes knows only the observations that it acts on.
        let narrowed = self.declared_tapes().filter(|_| *inputs != self.inputs);
        let narrowed = narrowed.map(|tapes| Self::declared(tapes.clone(), inputs.clone()));
        let narrowed = narrowed.transpose()?;
        let closed_loop = ClosedLoop::new(narrowed.as_ref().unwrap_or(self), controller)?;
        closed_loop.play(problems, progress, &mut watch)
    }
}

/// A controller's symbols, matched with those of its environment.
pub(super) struct ClosedLoop<'a> {
    environment: &'a Environment,
    controller: Controller<'a>,
    /// For each observation of the environment.
    their_symbol: Vec<Symbol>,
    /// For each task, and each of the controller's outputs.
    actions: Vec<Vec<Option<Action>>>,
    /// A network on declared tapes acts only within this, as its tutor does.
    protocol: Option<&'a Machine>,
    /// An episode whose tapes are the same more often than this is in a loop.
    most_returns: usize,
}

/// An episode, and what is needed to go on with it.
struct Lane<'a> {
    /// The problem's place among all.
    index: usize,
    episode: Episode<'a>,
    /// In the controller's symbols.
    observation: Symbol,
    /// The state of the protocol.
    stage: State,
    /// The episode as it was at a power of two steps, and how often it has been so since.
    earlier: Option<(Episode<'a>, usize)>,
    end: Option<Played>,
}

impl<'a> ClosedLoop<'a> {
    pub(super) fn new(environment: &'a Environment, controller: Controller<'a>) -> Result<Self> {
        let (inputs, outputs) = controller.alphabets();
        let (protocol, states) = match controller {
            Controller::Machine(machine) => (None, machine.state_count()),
            Controller::Network(network) => (
                network.tapes().and(network.protocol()),
                STATES_PER_UNIT * network.shape().hidden.max(network.shape().centroids),
            ),
        };
        Ok(Self {
            their_symbol: environment.inputs.matched_with(inputs)?,
            actions: environment.actions(outputs),
            // On the same tapes, a step depends on the state and on which heads are read.
            most_returns: states * (environment.view_count() + 1),
            environment,
            controller,
            protocol,
        })
    }

    pub(super) fn play(
        &self,
        problems: &[Problem],
        progress: &Progress,
        watch: &mut impl FnMut(usize, Step),
    ) -> Result<Vec<Played>> {
        let mut answers = Vec::with_capacity(problems.len());
        for batch in problems.chunks(EPISODES_AT_ONCE) {
            let open = |(index, problem)| self.open(index, problem);
            let mut lanes = Vec::from_iter((answers.len()..).zip(batch).map(open));
            match self.controller {
                Controller::Machine(machine) => {
                    for lane in &mut lanes {
                        self.run_machine(machine, lane, progress, watch)?;
                    }
                }
                Controller::Network(network) => {
                    self.run_network(network, &mut lanes, progress, watch)?;
                }
            }
            answers.extend(lanes.into_iter().filter_map(|lane| lane.end));
        }
        Ok(answers)
    }

    fn open(&self, index: usize, problem: &'a Problem) -> Lane<'a> {
        Lane {
            index,
            episode: Episode::new(self.environment, problem),
            observation: self.their_symbol[problem.task],
            stage: self.protocol.map_or(0, Machine::start),
            earlier: None,
            end: None,
        }
    }

    fn run_machine(
        &self,
        machine: &Machine,
        lane: &mut Lane<'a>,
        progress: &Progress,
        watch: &mut impl FnMut(usize, Step),
    ) -> Result<()> {
        let mut state = machine.start();
        while lane.end.is_none() {
            if (lane.episode.steps + 1).is_multiple_of(STEPS_BETWEEN_CHECKS) {
                progress.check()?;
            }
            let action = machine.step_output(state, lane.observation);
            state = machine.next(state, lane.observation);
            self.take(lane, action, watch);
        }
        Ok(())
    }

    /// The longest problems get the first lanes, so that the network can stop running the others
    /// as their episodes end.
    fn run_network(
        &self,
        network: &Network,
        lanes: &mut [Lane<'a>],
        progress: &Progress,
        watch: &mut impl FnMut(usize, Step),
    ) -> Result<()> {
        lanes.sort_by_key(|lane| Reverse(lane.episode.problem.size()));
        let mut runner = Runner::new(network, lanes.len());
        let mut observations = Vec::new();
        while let Some(last) = lanes.iter().rposition(|lane| lane.end.is_none()) {
            if lanes[last]
                .episode
                .steps
                .is_multiple_of(STEPS_BETWEEN_CHECKS)
            {
                progress.check()?;
            }
            observations.clear();
            observations.extend(lanes[..=last].iter().map(|lane| lane.observation));
            runner.step(&observations);
            for (number, lane) in lanes[..=last].iter_mut().enumerate() {
                if lane.end.is_none() {
                    self.take(lane, runner.output(number), watch);
                }
            }
        }
        lanes.sort_by_key(|lane| lane.index);
        Ok(())
    }

    /// Carries out the controller's answer to the lane's observation.
    #[inline]
    fn take(&self, lane: &mut Lane<'a>, action: Symbol, watch: &mut impl FnMut(usize, Step)) {
        let step = lane.episode.steps + 1;
        let observation = lane.observation;
        if let Some(protocol) = self.protocol {
            lane.stage = protocol.next(lane.stage, observation);
            if protocol.state_output(lane.stage) == 0 {
                let seen = self.controller.alphabets().0.name(observation);
                lane.end = Some(Err(no_action(step, seen)));
                return;
            }
        }
        let episode = &lane.episode;
        let seen = Step {
            observation,
            action,
            episode,
        };
        watch(lane.index, seen);
        let meant = self.actions[episode.problem.task][action as usize].as_ref();
        let acted = meant.ok_or(Failure::Illegal);
        match acted.and_then(|meant| lane.episode.act(meant)) {
            Ok(Some(_)) if lane.returns() > self.most_returns => {
                lane.end = Some(Err(self.explain(Failure::Loop, step, lane, action)));
            }
            Ok(Some(next)) => lane.observation = self.their_symbol[next as usize],
            Ok(None) => lane.end = Some(Ok(lane.episode.answer())),
            Err(failure) => lane.end = Some(Err(self.explain(failure, step, lane, action))),
        }
    }

    #[cold]
    fn explain(&self, failure: Failure, step: u64, lane: &Lane, action: Symbol) -> Error {
        let (inputs, outputs) = self.controller.alphabets();
        let episode = &lane.episode;
        let task = episode.problem.task;
        let (seen, name) = (inputs.name(lane.observation), outputs.name(action));
        match failure {
            Failure::Illegal if name == NO_OUTPUT => no_action(step, seen),
            Failure::NoAction => {
                let taken = self.actions[task][action as usize].as_ref();
                let heads = taken.map_or(&[][..], |taken| &taken.reads);
                let cells = Vec::from_iter(heads.iter().map(|&head| episode.under(head)));
                let seen = self.environment.tapes.observation_name(heads, &cells);
                no_action(step + 1, &seen)
            }
            Failure::Illegal => {
                let error = error!("at step {step}, on {seen:?}, the action {name:?} is not legal");
                match &self.environment.decimal {
                    Some(decimal) => {
                        let legal = decimal.legal(task, episode.off);
                        error.with_help(format!("the legal actions there are {legal}"))
                    }
                    None => error,
                }
            }
            Failure::TooLong => error!("it has not halted within its limit of {} steps", step - 1),
            Failure::Runaway => error!(
                "it does not halt: by step {step}, the action {name:?} has taken a head past the \
                 limit of its tape"
            ),
            Failure::Loop => error!(
                "it never halts: by step {step} it is in a loop, which has the action {name:?}"
            ),
        }
    }
}

fn no_action(step: u64, observation: &str) -> Error {
    error!("at step {step} there is no action for {observation:?}")
        .with_help("either the problem is malformed, or the tutor lacks a transition")
}

impl Lane<'_> {
    /// How often the tapes have come back to what they were at the last power of two steps. This
    /// is Brent's way to find a cycle.
    #[inline]
    fn returns(&mut self) -> usize {
        let steps = self.episode.steps;
        if steps >= STEPS_BETWEEN_CHECKS && steps.is_power_of_two() {
            self.earlier = Some((self.episode.clone(), 0));
        } else if let Some((earlier, returns)) = &mut self.earlier
            && self.episode.is_as(earlier)
        {
            *returns += 1;
            return *returns;
        }
        0
    }
}

impl<'a> Controller<'a> {
    /// Its inputs and outputs.
    pub(crate) fn alphabets(self) -> (&'a Alphabet, &'a Alphabet) {
        match self {
            Self::Machine(machine) => (machine.alphabet(), machine.outputs()),
            Self::Network(network) => (network.alphabet(), network.outputs()),
        }
    }
}
