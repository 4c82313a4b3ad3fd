//! All the attempts at one task, and the choice among their networks.

use std::sync::Arc;

use super::attempt::{Accept, Attempt, AttemptConfig, Candidate};
use super::config::{Recipe, TrainConfig};
use super::model::{Model, TrainingRecord};
use super::ordinary;
use super::provable::quick_proof;
use super::recorder::Recorder;
use crate::backend::Member;
use crate::dataset::{Dataset, Example, Labels};
use crate::error::{Result, ensure};
use crate::format::json::Embedded;
use crate::monitor::Progress;
use crate::random::{Rng, stream};
use crate::task::{ExtraLabels, Task};
use crate::tutor::{Demonstrations, Supervision, TapeSupervision, Transitions};
use crate::wording::percent;

/// How many networks of one attempt, each trained further than the last, are offered for proof.
const ROUNDS: usize = 4;
/// Over a larger alphabet, a first-order network is offered for proof only once.
const FEW_SYMBOLS: usize = 4;

/// A task, made ready to be learned in a given way.
pub(crate) struct Trainer<'a> {
    task: &'a Task,
    config: &'a TrainConfig,
    supervision: Option<TapeSupervision>,
    pub(crate) dataset: Box<dyn Dataset + 'a>,
    /// On a tape, a copy of `dataset` with its concrete type.
    demonstrations: Option<Demonstrations>,
}

impl<'a> Trainer<'a> {
    pub(crate) fn new(
        task: &'a Task,
        config: &'a TrainConfig,
        supervision: &TapeSupervision,
        progress: &Progress,
    ) -> Result<Self> {
        config.check()?;
        ensure!(
            !matches!(task, Task::Tutor(_)) || config.labels == Labels::default(),
            "--labels is for grammars; on a tape, see --supervision"
        );
        let lengths = config.lengths.clone();
        let validated = config.longest_validated();
        let mut demonstrations = None;
        let dataset: Box<dyn Dataset> = match task {
            Task::Tutor(tutor) => {
                let seed = config.seed;
                let shown =
                    Demonstrations::new(tutor, supervision, lengths, validated, seed, progress);
                Box::new(demonstrations.insert(shown?).clone())
            }
            _ => {
                let is_random = config.recipe == Recipe::Ordinary;
                task.dataset(lengths, validated, config.labels, is_random, config.seed)?
            }
        };
        let supervision = matches!(task, Task::Tutor(_)).then(|| supervision.clone());
        Ok(Self {
            task,
            config,
            supervision,
            dataset,
            demonstrations,
        })
    }

    /// The batches of the ordinary recipe, for a model that is trained elsewhere.
    pub(crate) fn ordinary_batches(&self) -> impl Iterator<Item = Result<Vec<Example>>> {
        ordinary::batches(&*self.dataset, self.config.seed)
    }

    /// The validation examples, and the greatest length among them.
    pub(crate) fn validation(&self) -> Result<(Vec<Example>, usize)> {
        self.dataset.validation(&mut self.validation_stream())
    }

    fn validation_stream(&self) -> Rng {
        stream(self.config.seed, "validation")
    }

    pub(crate) fn train_alone(
        &self,
        recorder: &mut Recorder,
        progress: &Progress,
    ) -> Result<Model> {
        self.train_recorded(None, recorder, progress, &mut |network| {
            let proof = || quick_proof(network, &Default::default(), &Default::default(), progress);
            Ok(!self.config.until_proved || proof()?.1.is_proved())
        })
    }

    /// With `member`, a population finds the gradients. If it is stopped, it returns the best
    /// network so far, so that the caller can keep that; the caller must ask `progress` to know.
    pub(crate) fn train(
        &self,
        member: Option<Member>,
        progress: &Progress,
        accept: &mut Accept,
    ) -> Result<Model> {
        self.train_recorded(member, &mut Recorder::default(), progress, accept)
    }

    /// On declared tapes, the dataset that teaches every transition of the tutor.
    fn transitions(&self, progress: &Progress) -> Result<Option<Transitions<'_>>> {
        let (Recipe::Curriculum, Some(episodes), Some(supervision)) =
            (self.config.recipe, &self.demonstrations, &self.supervision)
        else {
            return Ok(None);
        };
        let mut rng = stream(self.config.seed, "transitions");
        Transitions::new(episodes, supervision.kind, &mut rng, progress)
    }

    fn train_recorded(
        &self,
        member: Option<Member>,
        recorder: &mut Recorder,
        progress: &Progress,
        accept: &mut Accept,
    ) -> Result<Model> {
        let config = self.config;
        let transitions = self.transitions(progress)?;
        let dataset: &dyn Dataset = match &transitions {
            Some(transitions) => transitions,
            None => &*self.dataset,
        };
        let (validation, validation_length) = dataset.validation(&mut self.validation_stream())?;
        let (mut configs, most_restarts) = match (config.recipe, &transitions) {
            (Recipe::Ordinary, _) => (vec![config.settled()], 0),
            (Recipe::Curriculum, Some(transitions)) => (
                config.attempts_on_tapes(transitions.state_count()),
                config.restarts,
            ),
            (Recipe::Curriculum, None) => (config.attempts(self.task), config.restarts),
        };
        // A later attempt that would pass a limit must not cost what the earlier ones found.
        let fitting = configs
            .iter()
            .take_while(|config| config.shape(dataset).is_ok());
        configs.truncate(fitting.count().max(1));
        let config_of = |number: usize| &configs[number.min(configs.len() - 1)];
        let mut best: Option<(Candidate, &TrainConfig)> = None;
        let mut steps = 0;
        let mut restarts = 0;
        loop {
            let current = config_of(restarts);
            let next = (restarts < most_restarts).then(|| config_of(restarts + 1));
            let changes_cell = next.is_some_and(|next| next.architecture != current.architecture);
            let hints = self
                .task
                .regular()
                .map(|machine| ExtraLabels::new(machine, current.labels));
            let setup = AttemptConfig {
                dataset,
                validation: &validation,
                config: current,
                hints: hints.transpose()?.flatten().map(Arc::new),
                number: restarts,
                patience: current.patience(next, self.task.regular()),
                is_last: next.is_none(),
            };
            let mut attempt = Attempt::new(setup, member.clone(), recorder)?;
            attempt.run(progress)?;
            // Over many symbols, a few searches for a proof take longer than the next attempt will.
            let is_hurried = changes_cell && dataset.inputs().len() > FEW_SYMBOLS;
            attempt.satisfy(accept, if is_hurried { 1 } else { ROUNDS }, progress)?;
            attempt.record_machine(progress)?;
            steps += attempt.schedule.steps;
            let candidate = attempt.best.expect("an attempt ends with validation");
            let accuracy = candidate.accuracy;
            // Only another cell is likely to bring the proof that a valid network lacks.
            let is_done = candidate.is_valid && (candidate.is_accepted || !changes_cell);
            // In a tie the earlier network is kept, since it had no more supervision than this one.
            if best
                .as_ref()
                .is_none_or(|(best, _)| candidate.rank() > best.rank())
            {
                best = Some((candidate, current));
            }
            let Some(next) = next.filter(|_| !is_done && !progress.should_stop()) else {
                break;
            };
            restarts += 1;
            let failure = if accuracy < 1.0 {
                format!("validation stayed at {}", percent(accuracy))
            } else {
                "the network passed validation, but not the tests or the proof that follow".into()
            };
            let summary = next.summary();
            progress.note(format_args!("{failure}; restart {restarts}: {summary}"));
        }
        let (best, kept) = best.expect("there was an attempt");
        let mut supervision = self.supervision.clone();
        if let Some(supervision) = &mut supervision
            && supervision.kind == Supervision::Demonstrations
            && transitions.as_ref().is_some_and(Transitions::has_words)
        {
            supervision.kind = Supervision::Protocol;
        }
        let (shortest, requested) = config.lengths.clone().into_inner();
        let stopped_short = best.reached < requested.min(*dataset.lengths().end());
        let longest = if stopped_short {
            best.reached.max(shortest)
        } else {
            requested
        };
        // A controller that search found may have tapes of its own, on which the tutor cannot run.
        let is_on_its_tapes =
            !matches!(self.task, Task::Tutor(tutor) if tutor.tapes() != dataset.tapes());
        let training = TrainingRecord {
            task: self.task.name().to_owned(),
            machine: (self.task.machine().cloned().map(Embedded)).filter(|_| is_on_its_tapes),
            grammar: self.task.context_free().map(|language| language.stored()),
            supervision,
            recipe: config.recipe,
            lengths: (shortest, longest),
            requested_length: stopped_short.then_some(requested),
            labels: kept.labels,
            hidden_noise: kept.applied_noise(),
            shrink: kept.applied_shrink(best.network.shape().controller),
            seed: config.seed,
            steps,
            restarts,
            validation_accuracy: best.accuracy,
            validation_length,
        };
        Ok(Model {
            network: best.network,
            training: Some(training),
        })
    }
}
