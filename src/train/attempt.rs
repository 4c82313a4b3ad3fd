//! One network's training, from random weights to perfect validation, a stall or the end of its
//! budget.

use std::sync::Arc;

use super::centroids::{Grouping, centroids};
use super::config::{Recipe, TrainConfig};
use super::ordinary::{self, Batches};
use super::recorder::Recorder;
use super::replay::{ReplayBuffer, verdicts};
use super::schedule::{Phase, Schedule};
use crate::backend::batch::{BATCH, Batch, Noise};
use crate::backend::hyperparameters::{Hyperparameters, Placement};
use crate::backend::optimiser::Optimiser;
use crate::backend::{Device, Member, init};
use crate::dataset::{Dataset, Example};
use crate::error::{ErrorKind, Result};
use crate::extract::{centroid_machine, sketch};
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::network::{Network, Shape};
use crate::random::{Rng, stream};
use crate::task::ExtraLabels;

/// The share of the running loss that each step replaces.
const SMOOTHING: f32 = 0.1;
/// A length is learned at this share of missed words or, with a fixed dataset, at this loss.
const LEARNED: f32 = 0.05;
const CONVERGED_LOSS: f32 = 0.02;
/// How often placing the centroids is put off, for the network to unlearn its sketch's faults.
const DEFERRALS: usize = 4;
/// With a centroid on each state, a network runs at this τ, so that one has all the weight.
const SHARP: f32 = 1.0 / 1024.0;
/// What τ is divided by, in search of a proof.
const SHARPENINGS: [f32; 3] = [1.0, 4.0, 16.0];

/// A further test of a network whose validation is perfect.
pub(super) type Accept<'a> = dyn FnMut(&Network) -> Result<bool> + 'a;

/// A network, and how it did on the validation words.
#[derive(Debug, Clone)]
pub(super) struct Candidate {
    pub(super) network: Network,
    /// The share of words on which every label is right.
    pub(super) accuracy: f64,
    /// Whether that is all of them, no fault was found on further training words, and it has any
    /// centroids that were asked for.
    pub(super) is_valid: bool,
    pub(super) is_accepted: bool,
    /// The greatest length that it was trained on.
    pub(super) reached: usize,
}

impl Candidate {
    /// A network that has its centroids outranks any that has not.
    pub(super) fn rank(&self) -> impl PartialOrd {
        (
            self.network.shape().centroids > 0,
            self.accuracy,
            self.is_valid,
            self.is_accepted,
        )
    }
}

/// What an attempt is given.
pub(super) struct AttemptConfig<'a> {
    pub(super) dataset: &'a dyn Dataset,
    pub(super) validation: &'a [Example],
    pub(super) config: &'a TrainConfig,
    pub(super) hints: Option<Arc<ExtraLabels>>,
    pub(super) number: usize,
    /// It ends after this many steps without progress.
    pub(super) patience: Option<usize>,
    /// The last must give the kind of network that was asked for, however it ends.
    pub(super) is_last: bool,
}

/// Makes an optimiser from a shape, weights and a rate, on the device that the attempt has opened.
type NewOptimiser = Box<dyn Fn(Shape, &[f32], f64) -> Result<Optimiser>>;

pub(super) struct Attempt<'a> {
    setup: AttemptConfig<'a>,
    name: String,
    goal: Shape,
    hyperparameters: Hyperparameters,
    shrink: f32,
    new_optimiser: NewOptimiser,
    rng: Rng,
    noise: Noise,
    replay: ReplayBuffer<'a>,
    /// The ordinary recipe's batches, which take the place of `replay`'s.
    ordinary: Option<Batches<'a>>,
    recorder: &'a mut Recorder,
    optimiser: Optimiser,
    /// The network as it was before its centroids were placed.
    plain: Option<Optimiser>,
    deferrals: usize,
    loss: f32,
    pub(super) schedule: Schedule,
    pub(super) best: Option<Candidate>,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(
        setup: AttemptConfig<'a>,
        member: Option<Member>,
        recorder: &'a mut Recorder,
    ) -> Result<Self> {
        let AttemptConfig {
            dataset, config, ..
        } = setup;
        let goal = Shape {
            hints: setup.hints.as_deref().map_or(0, ExtraLabels::count),
            ..config.shape(dataset)?
        };
        // A member's weights stay on the CPU, wherever its population runs.
        let device = if member.is_some() {
            Device::Cpu
        } else {
            config.device
        };
        let device = device.open()?;
        let new_optimiser: NewOptimiser = Box::new(move |shape, weights, rate| {
            Ok(Optimiser::new(shape, weights, rate, &device)?.in_population(member.clone()))
        });
        let is_ordinary = config.recipe == Recipe::Ordinary;
        // The ordinary recipe trains through random centroids from the first step.
        let first = Shape {
            centroids: if is_ordinary { goal.centroids } else { 0 },
            ..goal
        };
        let shrink = config.applied_shrink(goal.controller);
        let schedule = Schedule::new(config, dataset.lengths(), shrink > 0.0, setup.patience);
        let mut rng = stream(config.seed, &format!("attempt {}", setup.number));
        let weights = init::weights(&first, &mut rng);
        let mut optimiser = new_optimiser(first, &weights, schedule.rate())?;
        let hyperparameters = config.architecture.hyperparameters();
        if !is_ordinary {
            optimiser.adam.settings.weight_decay = hyperparameters.weight_decay;
            optimiser.adam.settings.beta2 = hyperparameters.second_moment_decay;
        }
        Ok(Self {
            noise: Noise::new(goal.hidden, BATCH, &mut rng),
            name: format!("attempt {} ({})", setup.number + 1, config.summary()),
            replay: ReplayBuffer::new(dataset),
            ordinary: is_ordinary.then(|| ordinary::batches(dataset, config.seed)),
            deferrals: 0,
            loss: 1.0,
            best: None,
            plain: None,
            setup,
            goal,
            hyperparameters,
            shrink,
            new_optimiser,
            rng,
            recorder,
            optimiser,
            schedule,
        })
    }

    /// Trains until validation is perfect, the budget is spent or `progress` says to stop. In every
    /// case, there is a best network afterwards.
    pub(super) fn run(&mut self, progress: &Progress) -> Result<()> {
        while !self.schedule.is_spent() && !progress.should_stop() {
            self.step(progress)?;
            self.record(progress)?;
            match self.advance(progress) {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(error) if error.kind() == ErrorKind::Interrupted => break,
                Err(error) => return Err(error),
            }
        }
        self.validate(self.network()?, &Progress::silent())?;
        Ok(())
    }

    /// Moves on through the schedule after a step, and returns whether training is done.
    fn advance(&mut self, progress: &Progress) -> Result<bool> {
        let is_due = self.schedule.is_due_for_a_check();
        if self.schedule.is_overdue() && self.lacks_centroids() {
            self.regularise(None, progress)?;
        } else if is_due && self.schedule.phase == Phase::Learn {
            self.follow_curriculum(progress)?;
        } else if is_due && self.has_converged(progress)? {
            if !self.lacks_centroids() || self.place_centroids(progress)? {
                return Ok(true);
            }
        } else if self.schedule.has_misplaced()
            && let Some(plain) = self.plain.take()
        {
            // The centroids have merged two states, which gradients seldom undo.
            self.optimiser = plain;
            self.schedule.begin(Phase::Harden);
        }
        self.schedule
            .end_if_stalled(self.setup.is_last && self.lacks_centroids());
        Ok(false)
    }

    fn step(&mut self, progress: &Progress) -> Result<()> {
        let schedule = &mut self.schedule;
        let rng = &mut self.rng;
        let examples = match self.ordinary.as_mut().and_then(Iterator::next) {
            Some(examples) => examples?,
            None => self.replay.batch(schedule.longest, rng)?,
        };
        let noise = self.noise.draw(
            schedule.noise() * self.setup.config.applied_noise(),
            &examples,
            rng,
        );
        self.optimiser.set_rate(schedule.rate());
        schedule.count_step();
        let batch = Batch::new(&examples, noise).with_hints(self.setup.hints.as_ref(), &examples);
        let loss = self.optimiser.step(batch)?;
        let phase = schedule.phase.name();
        self.recorder
            .add_step(self.setup.number + 1, phase, schedule.longest, loss);
        match loss {
            Some(loss) => self.loss += SMOOTHING * (loss - self.loss),
            None => progress.skipped(schedule.steps),
        }
        progress.status(format_args!(
            "{}, {schedule}, loss {:.4}",
            self.name, self.loss
        ));
        Ok(())
    }

    /// Takes the measurements that were asked for, and that training itself has no use for.
    fn record(&mut self, progress: &Progress) -> Result<()> {
        if self.recorder.is_accuracy_due() {
            let accuracy = self.accuracy(&self.network()?);
            self.recorder.set_validation_accuracy(accuracy);
        }
        if self.recorder.is_machine_due() {
            self.record_machine(progress)?;
        }
        Ok(())
    }

    pub(super) fn record_machine(&mut self, progress: &Progress) -> Result<()> {
        if self.recorder.machine_every.is_none() || self.schedule.steps == 0 {
            return Ok(());
        }
        let network = self.network()?;
        self.recorder.add_machine(&network, progress)
    }

    /// The share of `count` fresh words that `network` misses, where any word can be labelled.
    fn missed(
        &mut self,
        network: &Network,
        count: usize,
        progress: &Progress,
    ) -> Result<Option<f32>> {
        let mut missed = None;
        if self.setup.dataset.transition_count().is_some() {
            let longest = self.schedule.longest;
            missed = Some(
                self.replay
                    .test(network, count, longest, &mut self.rng, progress)?,
            );
        }
        if let Some(missed) = missed {
            self.recorder.set_accuracy(1.0 - f64::from(missed));
        }
        self.schedule.record(self.loss, missed.unwrap_or(1.0));
        Ok(missed)
    }

    fn follow_curriculum(&mut self, progress: &Progress) -> Result<()> {
        let missed = self.missed(&self.network()?, 2 * BATCH, progress)?;
        if missed.unwrap_or(self.loss) < LEARNED {
            self.schedule.lengthen();
        }
        if self.schedule.phase == Phase::Harden {
            self.optimiser.shrink_by(self.shrink)?;
        }
        Ok(())
    }

    fn places_on_states(&self) -> bool {
        self.hyperparameters.placement == Placement::States
    }

    fn lacks_centroids(&self) -> bool {
        self.goal.centroids > 0 && self.optimiser.shape.centroids == 0
    }

    fn has_converged(&mut self, progress: &Progress) -> Result<bool> {
        let network = self.network()?;
        let count = self
            .setup
            .dataset
            .transition_count()
            .unwrap_or(0)
            .max(4 * BATCH);
        Ok(match self.missed(&network, count, progress)? {
            Some(missed) if missed > 0.0 => false,
            // Only its centroids will make it right on longer words, so it is not validated yet.
            Some(_) if self.places_on_states() && self.lacks_centroids() => true,
            _ => {
                let is_loss_telling = self.goal.hints == 0 && !self.places_on_states();
                self.validate(network, progress)?
                    && (self.loss < CONVERGED_LOSS || !is_loss_telling)
            }
        })
    }

    /// Returns whether the network needs no more training.
    fn place_centroids(&mut self, progress: &Progress) -> Result<bool> {
        if !self.places_on_states() {
            self.regularise(None, progress)?;
            return Ok(false);
        }
        let plain = self.network()?;
        let mut is_flawless = false;
        let sketch = sketch(&plain, self.goal.centroids, progress, |guess| {
            let probe = self.replay.probe(&plain, guess, &mut self.rng, progress)?;
            is_flawless = probe.rate == 0.0;
            Ok((probe.rate, probe.words))
        })?;
        if !is_flawless && self.deferrals < DEFERRALS {
            self.deferrals += 1;
            return Ok(false);
        }
        self.deferrals = 0;
        self.regularise(Some(&sketch), progress)?;
        self.has_converged(progress)
    }

    fn regularise(&mut self, sketch: Option<&Machine>, progress: &Progress) -> Result<()> {
        // Grouping by response may not tell all states apart, so retries alternate the groupings.
        let by_turns = [Grouping::Response, Grouping::Position][self.schedule.placings % 2];
        let (grouping, count) = match sketch {
            Some(sketch) => (Grouping::State(sketch), sketch.state_count()),
            None if self.places_on_states() => (by_turns, 2 * self.goal.hidden),
            None => (by_turns, self.goal.centroids),
        };
        self.schedule.placings += 1;
        self.schedule.begin(Phase::Regularise);
        let words = (4 * BATCH).max(8 * sketch.map_or(0, Machine::state_count));
        let examples = self
            .setup
            .dataset
            .batch(words, self.schedule.longest, &mut self.rng)?;
        let centroids = centroids(
            &self.network()?,
            &examples,
            count.min(self.goal.centroids),
            grouping,
            progress,
        )?;
        let shape = Shape {
            centroids: centroids.len() / self.goal.hidden,
            ..self.goal
        };
        let weights = [self.optimiser.weights()?, centroids].concat();
        let mut regularised = (self.new_optimiser)(shape, &weights, self.schedule.rate())?;
        regularised.shrink_by(self.shrink)?;
        self.plain = Some(std::mem::replace(&mut self.optimiser, regularised));
        Ok(())
    }

    fn network(&self) -> Result<Network> {
        let dataset = self.setup.dataset;
        let (shape, weights) = self
            .optimiser
            .shape
            .without_hints(&self.optimiser.weights()?);
        let is_sharp = self.places_on_states() && self.schedule.phase == Phase::Regularise;
        let temperature = if is_sharp {
            SHARP
        } else {
            self.hyperparameters.temperature
        };
        Network::new(
            shape,
            dataset.inputs().clone(),
            dataset.outputs().clone(),
            temperature,
            weights,
        )?
        .with_tapes(dataset.tapes())
        .with_protocol(dataset.protocol())
    }

    /// Keeps `network` if it is the best so far, and returns whether it is valid.
    fn validate(&mut self, network: Network, progress: &Progress) -> Result<bool> {
        let accuracy = self.accuracy(&network);
        self.recorder.set_validation_accuracy(accuracy);
        let mut is_valid = accuracy == 1.0;
        if is_valid
            && self.setup.dataset.transition_count().is_some()
            && let Some(machine) = centroid_machine(&network)?
        {
            is_valid = !self
                .replay
                .probe(&network, &machine, &mut self.rng, progress)?
                .is_network_wrong;
        }
        let candidate = Candidate {
            network,
            accuracy,
            is_valid: is_valid && !self.lacks_centroids(),
            is_accepted: false,
            reached: self.schedule.reached,
        };
        if self
            .best
            .as_ref()
            .is_none_or(|best| candidate.rank() >= best.rank())
        {
            self.best = Some(candidate);
        }
        Ok(is_valid)
    }

    fn accuracy(&self, network: &Network) -> f64 {
        let right = verdicts(network, self.setup.validation);
        right.iter().filter(|&&right| right).count() as f64 / right.len() as f64
    }

    /// Lowers τ until a valid network also satisfies `accept`, and trains on between `rounds` of
    /// that.
    pub(super) fn satisfy(
        &mut self,
        accept: &mut Accept,
        rounds: usize,
        progress: &Progress,
    ) -> Result<()> {
        // The ordinary recipe lets no proof pick the network.
        if !self.goal.is_provable() || self.ordinary.is_some() {
            return Ok(());
        }
        let sharpenings = if self.goal.centroids > 0 {
            &SHARPENINGS[..]
        } else {
            &SHARPENINGS[..1]
        };
        for round in 1..=rounds {
            let Some(best) = self.best.as_ref().filter(|best| best.is_valid) else {
                break;
            };
            progress.status(format_args!(
                "{}, step {}, proving",
                self.name, self.schedule.steps
            ));
            for &sharpening in sharpenings {
                let network = best
                    .network
                    .with_temperature(best.network.temperature() / sharpening);
                let is_valid = sharpening == 1.0 || self.accuracy(&network) == 1.0;
                // An interrupted search fails, and the network must still be kept.
                let mut is_accepted = || match accept(&network) {
                    Err(_) if progress.should_stop() => Ok(false),
                    verdict => verdict,
                };
                if is_valid && !progress.should_stop() && is_accepted()? {
                    self.best = Some(Candidate {
                        network,
                        is_accepted: true,
                        ..*best
                    });
                    return Ok(());
                }
            }
            if round == rounds || self.schedule.is_spent() || progress.should_stop() {
                break;
            }
            self.schedule.begin(self.schedule.phase);
            self.run(progress)?;
        }
        Ok(())
    }
}
