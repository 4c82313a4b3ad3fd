//! What to train, and how.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::backend::Device;
use crate::backend::batch::{BATCH, MOST_ACTIVATIONS};
use crate::backend::hyperparameters::Hyperparameters;
use crate::choice::{Choice, choices};
use crate::dataset::{Dataset, Labels};
use crate::error::{Result, ensure, ensure_limit};
use crate::network::{Cell, Shape};

const LONGEST_WORD: usize = 2000;
/// Unless told otherwise, validation words are up to this many times as long as training words.
const VALIDATION_STRETCH: usize = 5;
/// A second-order cell has this many bases, or an eighth of its width if that is more; but no more
/// than symbols.
const FEWEST_BASES: usize = 8;

choices! {
    /// A kind of network.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Architecture {
        /// A GRU whose state is a mixture of learned centroids.
        #[default]
        SrGru = "sr-gru",
        /// A peephole LSTM whose hidden vector, but not its cell state, is such a mixture.
        SrLstm = "sr-lstm",
        /// A plain GRU.
        Gru = "gru",
        /// A plain LSTM.
        Lstm = "lstm",
        /// An Elman network.
        Rnn = "rnn",
        /// A decoder-only Transformer.
        Transformer = "transformer",
        /// A Transformer with a window, and a mixture of centroids carried from step to step.
        SrTransformer = "sr-transformer",
        /// Elman's cell with a matrix for each symbol, which holds far larger machines than a GRU
        /// does.
        SecondOrder = "second-order",
        /// A second-order cell whose state is a mixture of learned centroids.
        SrSecondOrder = "sr-second-order",
        /// A linear recurrence with a diagonal matrix, as in minGRU and Mamba.
        Diagonal = "diagonal",
        /// The delta rule, a linear recurrence as in DeltaNet and DeltaProduct.
        Delta = "delta",
    }
}

choices! {
    /// How a network is trained.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Recipe {
        /// Ever longer words that cover the task's transitions, then noise and shrinking. Longer
        /// words pick the network, and a failed attempt is followed by another.
        #[default]
        Curriculum = "curriculum",
        /// As papers train: a fixed number of steps on random words, and the last network is kept.
        /// It has no noise, shrinking, curriculum or restarts, and sees no longer word.
        Ordinary = "ordinary",
    }
}

impl Architecture {
    pub(crate) fn cell(self) -> Cell {
        match self {
            Self::Gru | Self::SrGru => Cell::Gru,
            Self::Lstm | Self::SrLstm => Cell::Lstm,
            Self::Rnn => Cell::Tanh,
            Self::SecondOrder | Self::SrSecondOrder => Cell::SecondOrder,
            Self::Transformer | Self::SrTransformer => Cell::Attention,
            Self::Diagonal => Cell::Diagonal,
            Self::Delta => Cell::Delta,
        }
    }

    pub(super) fn hyperparameters(self) -> Hyperparameters {
        Hyperparameters::of(self.cell())
    }

    pub(crate) fn has_centroids(self) -> bool {
        matches!(
            self,
            Self::SrGru | Self::SrLstm | Self::SrTransformer | Self::SrSecondOrder
        )
    }

    /// Whether [`TrainConfig::hidden_noise`] applies. A plain Transformer has no state to harden.
    pub(crate) fn takes_noise(self) -> bool {
        self.hyperparameters().noise > 0.0 && self != Self::Transformer
    }

    /// Whether [`TrainConfig::shrink`] applies.
    pub(crate) fn shrinks(self, is_controller: bool) -> bool {
        self.hyperparameters().shrink > 0.0 && (self != Self::SrGru || is_controller)
    }

    pub(super) fn is_second_order(self) -> bool {
        self.cell() == Cell::SecondOrder
    }
}

/// Settings for [`train`](crate::train()). Start from the default and change fields.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TrainConfig {
    /// The kind of network.
    pub architecture: Architecture,
    /// How it is trained. [`Recipe::Ordinary`] ignores [`Self::hidden_noise`], [`Self::shrink`]
    /// and [`Self::restarts`].
    pub recipe: Recipe,
    /// The number of hidden units.
    pub hidden: usize,
    /// The most centroids in a state-regularized network: about the most states it can hold.
    pub centroids: usize,
    /// The layers of a linear recurrence or a Transformer. By default one; two in a Transformer
    /// with no window.
    pub layers: Option<usize>,
    /// The updates for each symbol in [`Architecture::Delta`]. By default one, which is DeltaNet;
    /// more is DeltaProduct.
    pub delta_steps: Option<usize>,
    /// Whether the eigenvalues of a linear recurrence's step reach down to −1, and not only to 0.
    pub negative_eigenvalues: bool,
    /// How many positions a Transformer attends to, its own included. By default all; two in
    /// [`Architecture::SrTransformer`].
    pub window: Option<usize>,
    /// The lengths of training words.
    pub lengths: RangeInclusive<usize>,
    /// The longest validation word. By default five times the longest training word, or with
    /// [`Recipe::Ordinary`] that word.
    pub validation_length: Option<usize>,
    /// Which labels training sees.
    pub labels: Labels,
    /// The standard deviation of the noise that hardens the hidden state during training. Not
    /// applied to a plain Transformer or a linear recurrence.
    pub hidden_noise: f32,
    /// How far each step pulls the recurrent weights towards zero; keep gates are pulled shut ten
    /// times as hard. Not applied to Transformers, second-order cells or linear recurrences, nor
    /// to an [`Architecture::SrGru`] on a grammar.
    pub shrink: f32,
    /// The highest learning rate. By default 0.01, or in a second-order cell 0.02 over the square
    /// root of the width.
    pub rate: Option<f64>,
    /// The most steps in one attempt.
    pub steps: usize,
    /// The most fresh attempts after one that fails validation.
    pub restarts: usize,
    /// After validation, sharpen the network and train on, for a few rounds, until it can be proved
    /// equal to the machine extracted from it.
    pub until_proved: bool,
    /// On one kind of CPU, the same seed gives the same weights.
    pub seed: u64,
    /// Where training runs.
    pub device: Device,
    pub(crate) unspecified: Unspecified,
}

/// The settings that the user did not give.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Unspecified {
    pub(crate) architecture: bool,
    pub(crate) hidden: bool,
    pub(crate) labels: bool,
    pub(crate) centroids: bool,
    pub(crate) steps: bool,
}

impl Default for TrainConfig {
    fn default() -> Self {
        let architecture = Architecture::default();
        Self {
            architecture,
            recipe: Recipe::default(),
            hidden: 32,
            centroids: architecture.hyperparameters().centroids,
            layers: None,
            delta_steps: None,
            negative_eigenvalues: false,
            window: None,
            lengths: 0..=20,
            validation_length: None,
            labels: Labels::default(),
            hidden_noise: 0.4,
            shrink: 0.001,
            rate: None,
            steps: architecture.hyperparameters().steps,
            restarts: 5,
            until_proved: false,
            seed: 0,
            device: Device::default(),
            unspecified: Unspecified::default(),
        }
    }
}

impl TrainConfig {
    pub(crate) fn check(&self) -> Result<()> {
        let longest = *self.lengths.end();
        ensure!(!self.lengths.is_empty(), "the range of lengths is empty");
        ensure_limit!(
            longest <= LONGEST_WORD,
            "training words have at most {LONGEST_WORD} symbols, not {longest}"
        );
        let most = VALIDATION_STRETCH * LONGEST_WORD;
        ensure!(
            (longest..=most).contains(&self.longest_validated()),
            "the validation length lies between the longest training length, {longest}, and {most}"
        );
        let cell = self.architecture.cell();
        ensure!(
            cell.trains_in_layers() || self.layers.unwrap_or(1) == 1,
            "only a Transformer or a linear recurrence is trained with several layers"
        );
        ensure!(
            self.delta_steps.is_none() || self.architecture == Architecture::Delta,
            "--delta-steps needs --arch delta"
        );
        ensure!(
            !self.negative_eigenvalues || cell.is_linear(),
            "--negative-eigenvalues needs --arch diagonal or --arch delta"
        );
        if self.recipe == Recipe::Ordinary {
            ensure!(
                self.longest_validated() == longest,
                "--recipe ordinary sees no word longer than {longest}: leave out --validation-length"
            );
            ensure!(
                !self.until_proved,
                "--recipe ordinary keeps the last network: leave out --until-proved"
            );
        }
        ensure!(
            self.rate.is_none_or(|rate| rate > 0.0 && rate <= 1.0),
            "the learning rate is above 0 and at most 1"
        );
        ensure!(
            (0.0..=10.0).contains(&self.hidden_noise),
            "hidden noise lies between 0 and 10"
        );
        ensure!(
            (0.0..=1.0).contains(&self.shrink),
            "the shrink rate lies between 0 and 1"
        );
        ensure!(self.steps > 0, "training takes at least one step");
        ensure!(
            self.centroids > 0,
            "a state-regularized network has at least one centroid"
        );
        self.device.check()
    }

    pub(super) fn longest_validated(&self) -> usize {
        let stretch = match self.recipe {
            Recipe::Curriculum => VALIDATION_STRETCH,
            Recipe::Ordinary => 1,
        };
        self.validation_length
            .unwrap_or(stretch * self.lengths.end())
    }

    /// The highest learning rate.
    pub(crate) fn peak_rate(&self) -> f64 {
        let usual = self.architecture.hyperparameters().rate;
        self.rate.unwrap_or(usual.peak(self.hidden))
    }

    /// The deviation of the hidden noise, or 0 where the recipe or the architecture has none.
    pub(super) fn applied_noise(&self) -> f32 {
        let applies = self.recipe == Recipe::Curriculum && self.architecture.takes_noise();
        if applies { self.hidden_noise } else { 0.0 }
    }

    /// The shrink rate, or 0 where the recipe or the architecture has none.
    pub(super) fn applied_shrink(&self, is_controller: bool) -> f32 {
        let applies = self.recipe == Recipe::Curriculum && self.architecture.shrinks(is_controller);
        if applies { self.shrink } else { 0.0 }
    }

    /// What tells one attempt from the next.
    pub(super) fn summary(&self) -> String {
        format!(
            "{}, {} units, {} labels",
            self.architecture.name(),
            self.hidden,
            self.labels.name()
        )
    }

    pub(crate) fn is_recurrent(&self) -> bool {
        !self.architecture.cell().is_transformer()
    }

    /// The GPU on which such networks train as a population, if they do. Only our CUDA kernels
    /// gain from that.
    pub(crate) fn population_device(&self) -> Option<Device> {
        (self.is_recurrent() && matches!(self.device, Device::Cuda(_))).then_some(self.device)
    }

    /// About how many multiplications a GPU could do at once: in a step, or at one position of a
    /// recurrence.
    pub(crate) fn work(&self) -> usize {
        let cell = self.architecture.cell();
        let positions = match cell.is_transformer() {
            true if self.architecture.has_centroids() => 1,
            true => 4 * self.lengths.end() * self.layers.unwrap_or(2),
            false => usize::from(cell.has_cuda_recurrence()),
        };
        self.hidden
            .saturating_pow(2)
            .saturating_mul(9 * BATCH * positions)
    }

    pub(super) fn shape(&self, dataset: &dyn Dataset) -> Result<Shape> {
        let cell = self.architecture.cell();
        let regularised = self.architecture.has_centroids();
        let attends = cell.is_transformer();
        let carries = self.architecture == Architecture::SrTransformer;
        ensure!(
            self.window != Some(0),
            "a window holds at least one position"
        );
        let window = self.window.unwrap_or(if carries { 2 } else { 0 });
        let shape = Shape {
            centroids: if regularised { self.centroids } else { 0 },
            peepholes: regularised && cell == Cell::Lstm,
            controller: dataset.protocol().is_some(),
            layers: self
                .layers
                .unwrap_or(if attends && window == 0 { 2 } else { 1 }),
            window,
            carries,
            delta_steps: self.delta_steps.unwrap_or((cell == Cell::Delta).into()),
            negative_eigenvalues: self.negative_eigenvalues,
            bases: if self.architecture.is_second_order() {
                (dataset.inputs().len()).min(FEWEST_BASES.max(self.hidden / 8))
            } else {
                0
            },
            ..Shape::single_layer(
                cell,
                dataset.inputs().len(),
                self.hidden,
                dataset.outputs().len(),
            )
        };
        shape.check()?;
        ensure_limit!(
            BATCH * shape.activations(*self.lengths.end()) <= MOST_ACTIVATIONS,
            "a training step of this size and length passes the limit of 4 GB"
        );
        Ok(shape)
    }
}
