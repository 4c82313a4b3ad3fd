//! What to train, and how.

use std::ops::RangeInclusive;

use super::device::DeviceChoice;
use super::table::settings;
use super::task::lengths_for;
use super::value::LONGEST_WORD;
use crate::choice::Choice;
use crate::context::Context;
use crate::dataset::Labels;
use crate::error::{Result, ensure};
use crate::machine::Kind;
use crate::task::Task;
use crate::train::{Architecture, Recipe, TrainConfig, Unspecified};
use crate::tutor::TapeSupervision;

settings! {
    /// The model and its training. What is left unset, training chooses, and may raise if it
    /// stalls.
    pub struct TrainingSettings under "Model" {
        /// Symbols in a word, or digits in the longer operand, both ends included [default: 0..20,
        /// or longer if the machine needs it; on a tape the task's own, or 1..5].
        length: Option<RangeInclusive<usize>> => heading("Task"), range(0, LONGEST_WORD);
        /// Which labels training sees [default: prefix, then lookahead if that stalls; word for a
        /// file, and with --style plain].
        labels: Option<Labels> => heading("Task");
        /// The kind of network [default: sr-gru, then sr-second-order if that stalls; transformer
        /// in a style; lstm for context-free rules].
        arch: Option<Architecture>;
        /// Hidden units [default: 32, or 64 in a second-order cell, then more if that stalls; 64
        /// in a style].
        hidden: Option<usize>;
        /// The most centroids in a state-regularized network: about the most states it can hold
        /// [default: 20; 2048 in sr-second-order].
        centroids: Option<usize>;
        /// The layers of a Transformer or a linear recurrence [default: 1; 2 in a Transformer that
        /// has no window and no coupled positions].
        layers: Option<usize>;
        /// The positions that a Transformer attends to, its own included [default: all; 2 in
        /// sr-transformer].
        window: Option<usize>;
        /// The delta rule's updates for each symbol: 1 is DeltaNet, and more is DeltaProduct
        /// [default: 1].
        delta_steps: Option<usize> => range(1, 16);
        /// In diagonal and delta, let a step's eigenvalues reach down to -1, and not only to 0.
        negative_eigenvalues: bool;
        /// How a network is trained [default: curriculum; ordinary for context-free rules].
        recipe: Option<Recipe> => heading("Training");
        /// The most steps in one attempt [default: 4000; 20000 in a second-order cell or a style;
        /// 300 with --lm].
        steps: Option<usize> => heading("Training");
        /// The most fresh attempts after one that fails validation. A model in a style has one
        /// attempt.
        restarts: usize = TrainConfig::default().restarts => heading("Training");
        /// The longest word in validation, which picks the network [default: 5 times the training
        /// length; in a style, that length].
        validation_length: Option<usize> => heading("Training"), range(0, LONGEST_WORD);
        /// The deviation of the noise that hardens the hidden state; 0 for none.
        hidden_noise: f32 = TrainConfig::default().hidden_noise
            => heading("Training"), value("SIGMA");
        /// The pull towards sparse weights and closed keep gates, except in Transformers,
        /// second-order cells and sr-gru on a grammar; 0 for none.
        shrink: f32 = TrainConfig::default().shrink => heading("Training"), value("RATE");
        /// The highest learning rate [default: what suits the network; in a style 0.128 / hidden
        /// units, or 0.64 / units in a recurrent network, at most 0.01; 0.0005 with --lm].
        rate: Option<f64> => heading("Training");
        /// auto, cpu, cuda, cuda:N or metal [default: auto].
        device: DeviceChoice => heading("General");
    }
}

impl TrainingSettings {
    /// What trains an acceptor or a controller. Fails if the settings do not go together.
    pub(crate) fn config(
        &self,
        task: &Task,
        supervision: &TapeSupervision,
        seed: u64,
        context: &Context,
    ) -> Result<TrainConfig> {
        let mut default = TrainConfig::default();
        // Centroids and noise make a finite machine, which a context-free language has not.
        let is_context_free = task.context_free().is_some();
        if is_context_free {
            (default.architecture, default.recipe) = (Architecture::Lstm, Recipe::Ordinary);
        }
        let is_data = matches!(task, Task::Data(_));
        let labels = if is_data {
            Labels::Word
        } else {
            default.labels
        };
        let labels = self.labels.unwrap_or(labels);
        ensure!(
            !is_data || (self.length.is_none() && labels == Labels::Word),
            "a file of words has its own lengths and labels: leave out --length and --labels"
        );
        ensure!(
            self.validation_length.is_none() || !(is_data || supervision.is_fixed()),
            "validation is on the examples given: leave out --validation-length"
        );
        let mut config = TrainConfig {
            architecture: self.arch.unwrap_or(default.architecture),
            hidden: self.hidden.unwrap_or(default.hidden),
            centroids: self.centroids.unwrap_or(default.centroids),
            layers: self.layers,
            window: self.window,
            delta_steps: self.delta_steps,
            negative_eigenvalues: self.negative_eigenvalues,
            lengths: lengths_for(task, &self.length)?,
            validation_length: self.validation_length,
            labels,
            hidden_noise: self.hidden_noise,
            shrink: self.shrink,
            steps: self.steps.unwrap_or(default.steps),
            restarts: self.restarts,
            recipe: self.recipe.unwrap_or(default.recipe),
            rate: self.rate,
            seed,
            unspecified: Unspecified {
                architecture: self.arch.is_none() && !is_context_free,
                hidden: self.hidden.is_none(),
                labels: self.labels.is_none(),
                centroids: self.centroids.is_none(),
                steps: self.steps.is_none(),
            },
            ..default
        };
        config.check()?;
        match config.recipe {
            Recipe::Ordinary => self.warn_of_curriculum("in the ordinary recipe", context),
            Recipe::Curriculum => {}
        }
        self.warn_of_ignored(config.architecture, task, context);
        config.device = self.device.for_work(config.work(), context)?;
        Ok(config)
    }

    /// Whether noise was asked for. To turn off what has no effect anyway is no mistake.
    fn asks_for_noise(&self) -> bool {
        self.is_given("hidden_noise") && self.hidden_noise != 0.0
    }

    fn asks_for_shrinking(&self) -> bool {
        self.is_given("shrink") && self.shrink != 0.0
    }

    /// Warns of the settings that only the curriculum has, in a `place` where there is none.
    pub(crate) fn warn_of_curriculum(&self, place: &str, context: &Context) {
        context.warn_of_ignored("--hidden-noise", self.asks_for_noise(), place);
        context.warn_of_ignored("--shrink", self.asks_for_shrinking(), place);
        let has_restarts = self.is_given("restarts") && self.restarts > 0;
        context.warn_of_ignored("--restarts", has_restarts, place);
    }

    fn warn_of_ignored(&self, arch: Architecture, task: &Task, context: &Context) {
        let place = &format!("on {} in this task", arch.name());
        let has_centroids = self.centroids.is_some();
        context.warn_of_ignored("--centroids", has_centroids && !arch.has_centroids(), place);
        context.warn_of_ignored(
            "--hidden-noise",
            self.asks_for_noise() && !arch.takes_noise(),
            place,
        );
        let shrinks = arch.shrinks(task.kind() == Kind::Mealy);
        context.warn_of_ignored("--shrink", self.asks_for_shrinking() && !shrinks, place);
    }
}
