//! Fine-tuning a network until it can be proved equal to a machine.
//!
//! Noise on the hidden state makes the machine's states attractors, and shrinking the weights makes
//! boxes round them close. Together they are the *pressure*. It rises while the network stays right
//! on fresh words and falls when it does not, and the first network that is proved is kept, so that
//! the weights move no further than they must.

use super::replay::ReplayBuffer;
use crate::backend::Device;
use crate::backend::batch::{BATCH, Batch, MOST_ACTIVATIONS, Noise};
use crate::backend::hyperparameters::Hyperparameters;
use crate::backend::optimiser::Optimiser;
use crate::dataset::{Dataset, Labels};
use crate::error::{Result, ensure, ensure_limit, error};
use crate::machine::{Kind, Machine};
use crate::monitor::Progress;
use crate::network::Network;
use crate::prove::{Proof, ProveConfig, prove_with};
use crate::random::{Rng, stream};
use crate::task::{RegularDataset, usual_lengths};
use crate::word::Word;

/// The rate at [`USUAL_WIDTH`] or below. Beyond, it falls with the square root of the width.
const RATE: f64 = 0.01;
const USUAL_WIDTH: f64 = 32.0;
/// The noise and the shrink rate at a pressure of 1.
const NOISE: f32 = 0.4;
const SHRINK: f32 = 0.001;
/// Noise grows no further from this pressure on.
const NOISIEST: f32 = 1.5;
/// What a passed review adds to a pressure below 1, and to a higher one; and what a failed one
/// leaves of it.
const QUICK_RISE: f32 = 0.25;
const SLOW_RISE: f32 = 0.05;
const FALL: f32 = 0.9;
const STEPS_BETWEEN_REVIEWS: usize = 25;
const REVIEWED: usize = 4 * BATCH;
/// Once a state is seen to leak, one batch in so many has words that are this many times as long.
const LONG_BATCH_EVERY: usize = 4;
const STRETCH: usize = 5;
/// A search that fails uses all its budget, and a hardened network needs few regions.
const QUICK_REGIONS: usize = 200;

pub(crate) struct HardenConfig {
    /// The most steps.
    pub(crate) steps: usize,
    pub(crate) proof: ProveConfig,
}

pub(crate) struct Hardened {
    pub(crate) network: Network,
    pub(crate) steps: usize,
    pub(crate) proof: Proof,
}

/// Fails unless [`harden`] can work on this kind of network.
fn check(network: &Network) -> Result<()> {
    if network.shape().cell.is_transformer() {
        let error = error!("a Transformer has no recurrent state to harden");
        return Err(error.with_help("`nerode prove` can prove one with a --window as it is"));
    }
    if network.shape().language_model.is_some() {
        let error = error!("a language model cannot be hardened, since it predicts no labels");
        return Err(
            error.with_help("`nerode prove` can still look for a word on which it is wrong")
        );
    }
    ensure!(
        network.shape().is_provable(),
        "the prover cannot follow a network of this kind, so no hardening would bring a proof"
    );
    let is_confined = |protocol: &Machine| *protocol != Machine::universal(protocol.alphabet());
    if network.protocol().is_some_and(is_confined) {
        let error = error!("a controller on a tape cannot be hardened against a machine");
        return Err(error.with_help("train it again with --until-proved"));
    }
    Ok(())
}

/// The minimal machine in the network's symbols, if any weights could make the network equal to it.
fn target(network: &Network, machine: &Machine) -> Result<Machine> {
    ensure!(
        (machine.kind() == Kind::Mealy) == (network.kind() == Kind::Mealy),
        "this is a {}, and the network acts as a {}",
        machine.kind(),
        network.kind()
    );
    let target = machine
        .reordered(network.alphabet())?
        .with_outputs(network.outputs())?
        .minimised();
    let given = target
        .transitions()
        .map(|(state, input, _)| target.step_output(state, input));
    for output in given.chain(target.output_after(target.start(), &[])) {
        ensure!(
            (output as usize) < network.outputs().len(),
            "the machine gives \"{}\", and the network only {}",
            target.outputs().name(output),
            network.outputs()
        );
    }
    Ok(target)
}

/// Returns the first network that is proved. If none is within the budget, it returns the last one
/// that passed a review, with the verdict of a full search.
pub(crate) fn harden(
    network: &Network,
    machine: &Machine,
    config: &HardenConfig,
    progress: &Progress,
) -> Result<Hardened> {
    check(network)?;
    let target = target(network, machine)?;
    let lengths = usual_lengths(&target);
    let longest = *lengths.end();
    let dataset = RegularDataset::new(&target, lengths, STRETCH * longest, Labels::Prefix)?;
    let mut tuning = FineTuning::new(network, &dataset, config.proof.seed)?;
    let quick = ProveConfig {
        max_regions: QUICK_REGIONS
            .max(4 * target.state_count())
            .max(2 * network.shape().centroids)
            .min(config.proof.max_regions),
        max_length: 0,
        ..config.proof
    };
    let mut passed = None;
    let mut next_proof = 0;
    loop {
        let steps = tuning.steps;
        if tuning.review(progress)? {
            if steps >= next_proof {
                // Searches grow rarer, so that they take a bounded share of the time.
                next_proof = steps + steps / 16;
                match prove_with(&tuning.network, machine, &quick, progress)? {
                    proof @ Proof::Proved(_) => {
                        return Ok(Hardened {
                            network: tuning.network,
                            steps,
                            proof,
                        });
                    }
                    Proof::Refuted(word) => tuning.learn_from(word),
                    Proof::Unknown { .. } => {}
                }
            }
            passed = Some(tuning.network.clone());
        }
        if steps == config.steps {
            break;
        }
        for _ in 0..STEPS_BETWEEN_REVIEWS.min(config.steps - steps) {
            tuning.step(progress)?;
        }
    }
    let network = passed.unwrap_or(tuning.network);
    Ok(Hardened {
        proof: prove_with(&network, machine, &config.proof, progress)?,
        steps: tuning.steps,
        network,
    })
}

struct FineTuning<'a> {
    network: Network,
    optimiser: Optimiser,
    replay: ReplayBuffer<'a>,
    longest: usize,
    /// Whether it has been wrong on a word that is longer than that.
    has_leaked: bool,
    noise: Noise,
    rng: Rng,
    pressure: f32,
    steps: usize,
}

impl<'a> FineTuning<'a> {
    fn new(network: &Network, dataset: &'a dyn Dataset, seed: u64) -> Result<Self> {
        let shape = *network.shape();
        let longest = *dataset.lengths().end();
        let per_lane = 7 * shape.layers * shape.hidden + shape.centroids + shape.symbols;
        ensure_limit!(
            BATCH * per_lane * STRETCH * longest <= MOST_ACTIVATIONS,
            "a training step of this network, on words for this machine, passes the limit of 4 GB"
        );
        let rate = RATE * (USUAL_WIDTH / shape.hidden as f64).sqrt().min(1.0);
        let optimiser = Optimiser::new(shape, network.weights(), rate, &Device::Cpu.open()?)?;
        let mut rng = stream(seed, "hardening");
        Ok(Self {
            network: network.clone(),
            has_leaked: false,
            optimiser,
            replay: ReplayBuffer::new(dataset),
            longest,
            noise: Noise::new(shape.hidden, BATCH, &mut rng),
            rng,
            pressure: 0.0,
            steps: 0,
        })
    }

    /// Tests the network on fresh words, and sets the pressure by that. Returns whether it passed.
    fn review(&mut self, progress: &Progress) -> Result<bool> {
        let rng = &mut self.rng;
        let missed = self
            .replay
            .test(&self.network, REVIEWED, self.longest, rng, progress)?;
        if missed > 0.0 {
            self.pressure *= FALL;
        } else if self.pressure < 1.0 {
            self.pressure += QUICK_RISE;
        } else {
            self.pressure += SLOW_RISE;
        }
        let share = Hyperparameters::of(self.network.shape().cell).shrink;
        self.optimiser.shrink_by(share * SHRINK * self.pressure)?;
        Ok(missed == 0.0)
    }

    fn learn_from(&mut self, counterexample: Word) {
        self.has_leaked |= counterexample.len() > self.longest;
        if counterexample.len() <= STRETCH * self.longest {
            self.replay.add(counterexample);
        }
    }

    fn step(&mut self, progress: &Progress) -> Result<()> {
        progress.check()?;
        self.steps += 1;
        let is_long = self.has_leaked && self.steps.is_multiple_of(LONG_BATCH_EVERY);
        let longest = self.longest * if is_long { STRETCH } else { 1 };
        let examples = self.replay.batch(longest, &mut self.rng)?;
        let deviation = NOISE * self.pressure.min(NOISIEST);
        let noise = self.noise.draw(deviation, &examples, &mut self.rng);
        match self.optimiser.step(Batch::new(&examples, noise))? {
            Some(loss) => progress.status(format_args!("step {}, loss {loss:.4}", self.steps)),
            None => progress.skipped(self.steps),
        }
        // An imported network takes only the changes that its PyTorch module can hold.
        self.network = self.network.with_weights(self.optimiser.weights()?)?;
        self.optimiser.set_weights(self.network.weights())
    }
}
