//! What to train, and how.

use super::device::DeviceChoice;
use super::table::settings;
use super::task::{StyleSettings, TapeSettings};
use super::value::LONGEST_WORD;
use crate::checkpoint::{InitialWeights, Seq2SeqPlan};
use crate::choice::Choice;
use crate::context::Context;
use crate::dataset::Labels;
use crate::error::{Result, ensure, error};
use crate::machine::Kind;
use crate::network::Positions;
use crate::seq2seq::{FitConfig, Seq2SeqConfig, TransformerConfig};
use crate::task::Task;
use crate::task::text::{Markers, Operation, PromptFormat, Style};
use crate::train::{Architecture, TrainConfig, Unspecified};
use crate::tutor::{Level, TapeSupervision};

settings! {
    /// The model and its training. What is left unset, training chooses, and may raise if it
    /// stalls.
    pub struct TrainingSettings under "Model" {
        /// The lengths and the style of the examples.
        examples: StyleSettings;
        /// Which labels training sees [default: prefix, then lookahead if that stalls; word for a
        /// file, and with --style plain].
        labels: Option<Labels> => heading("Task");
        /// The kind of network [default: sr-gru, then sr-second-order if that stalls; transformer
        /// in a style].
        arch: Option<Architecture>;
        /// Hidden units [default: 32, or 64 in a second-order cell, then more if that stalls; 64
        /// in a style].
        hidden: Option<usize>;
        /// The most centroids in a state-regularized network: about the most states it can hold
        /// [default: 20; 2048 in sr-second-order].
        centroids: Option<usize>;
        /// A Transformer's blocks [default: 1 with a window or coupled positions, otherwise 2].
        layers: Option<usize>;
        /// The positions that a Transformer attends to, its own included [default: all; 2 in
        /// sr-transformer].
        window: Option<usize>;
        /// How a Transformer that writes its answers is told where a token is [default: rotary].
        positions: Option<Positions>;
        /// In the style plain, the model reads a blank in place of each token that it has written.
        blanks: bool;
        /// In a style, the greatest length that marker names and a table of positions cover
        /// [default: 40, or 4 times the training length if more].
        reach: Option<usize> => range(0, LONGEST_WORD);
        /// Fine-tune this T5: a name on the Hugging Face hub, or a folder.
        lm: Option<String> => value("NAME_OR_DIR");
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
        /// In a style, the problems in a step [default: 32; 16 with --lm].
        batch: Option<usize> => heading("Training");
        /// In a style, the highest learning rate [default: 0.128 / hidden units, or 0.64 / units in
        /// a recurrent network, at most 0.01; 0.0005 with --lm].
        rate: Option<f64> => heading("Training");
        /// In a style, take all the steps even once the training lengths are fitted, as coupled
        /// positions do.
        all_steps: bool => heading("Training");
        /// auto, cpu, cuda, cuda:N or metal [default: auto].
        device: DeviceChoice => heading("General");
    }
}

/// What the settings come to, for one task.
pub(crate) enum Plan {
    /// An acceptor or a controller.
    Network(TrainConfig, TapeSupervision),
    Seq2Seq(Seq2SeqPlan),
}

impl TrainingSettings {
    /// Fails if the settings do not go together, or ask for a model of pairs.
    pub(crate) fn plan(
        &self,
        task: &Task,
        tape: &TapeSettings,
        seed: u64,
        context: &Context,
    ) -> Result<Plan> {
        let supervision = tape.for_task(task)?;
        if self.is_plain() && (self.blanks || Operation::of(task).is_err()) {
            let error = error!("a model that writes its answers has no automaton to extract");
            return Err(error.with_help("use `nerode train` and `nerode lengths`"));
        }
        let implied = self.implied_style(task);
        if let Some(format) = self.examples.prompt_format(task, implied)? {
            self.check_for_style(tape, context)?;
            return self.seq2seq(task, format, tape.alpha, seed, context);
        }
        let is_tuned = self.reach.is_some() || self.batch.is_some() || self.rate.is_some();
        ensure!(
            implied.is_none() && !is_tuned && !self.all_steps && !self.blanks,
            "--positions, --blanks, --lm, --reach, --batch, --rate and --all-steps need a --style \
             other than tutor"
        );
        let config = self.network(task, &supervision, seed, context)?;
        Ok(Plan::Network(config, supervision))
    }

    /// Whether the settings ask for what only copy, reverse and add have.
    pub(crate) fn is_styled(&self) -> bool {
        let style = self.examples.style;
        self.lm.is_some()
            || self.examples.markers.unwrap_or_default() != Markers::None
            || style.is_some_and(|style| style != Style::Plain)
    }

    /// Whether they ask for a model of our own that writes the answer alone.
    pub(crate) fn is_plain(&self) -> bool {
        !self.is_styled()
            && (self.examples.style.is_some() || self.positions.is_some() || self.blanks)
    }

    /// Whether they leave it open that the model writes its answers.
    pub(crate) fn may_write(&self) -> bool {
        self.examples.style != Some(Style::Tutor)
            && !self.arch.is_some_and(Architecture::has_centroids)
    }

    fn is_coupled(&self) -> bool {
        self.positions == Some(Positions::Coupled)
    }

    fn implied_style(&self, task: &Task) -> Option<Style> {
        if self.is_coupled() && matches!(Operation::of(task), Ok(Operation::Add)) {
            return Some(Style::Reversed);
        }
        (self.positions.is_some() || self.lm.is_some()).then_some(Style::Plain)
    }

    /// A pretrained model has its own architecture.
    pub(crate) fn check_for_pretrained(&self) -> Result<()> {
        let sizes = [self.hidden, self.layers, self.window, self.reach];
        let is_shaped = sizes.iter().any(Option::is_some) || self.positions.is_some();
        ensure!(
            self.lm.is_none() || !(is_shaped || self.arch.is_some()),
            "--lm cannot be used with --arch, --hidden, --layers, --window, --positions or --reach"
        );
        Ok(())
    }

    fn check_for_style(&self, tape: &TapeSettings, context: &Context) -> Result<()> {
        self.check_for_pretrained()?;
        ensure!(
            self.arch
                .is_none_or(|arch| arch == Architecture::Transformer),
            "only --arch transformer writes in this style; lstm, gru and rnn write in plain"
        );
        ensure!(
            self.labels.is_none() && !self.blanks,
            "--labels and --blanks are not for a model that writes in this style"
        );
        self.check_for_writing(tape, context)
    }

    /// What holds for every model that writes its answers.
    pub(crate) fn check_for_writing(&self, tape: &TapeSettings, context: &Context) -> Result<()> {
        let is_for_tape = tape.level != Level::default()
            || tape.demos.is_some()
            || tape.ask
            || tape.supervision != Default::default();
        ensure!(
            self.validation_length.is_none() && !is_for_tape,
            "--level, --demos, --ask, --supervision and --validation-length are not for a model \
             that writes in a style"
        );
        ensure!(
            self.window != Some(0),
            "a window holds at least one position"
        );
        let default = Self::default();
        for (flag, is_given) in [
            ("--centroids", self.centroids.is_some()),
            ("--hidden-noise", self.hidden_noise != default.hidden_noise),
            ("--shrink", self.shrink != default.shrink),
            // To ask for one attempt, which is what it gets, is no mistake.
            (
                "--restarts",
                ![0, default.restarts].contains(&self.restarts),
            ),
        ] {
            context.warn_of_ignored(flag, is_given, "on a model that writes in a style");
        }
        Ok(())
    }

    fn seq2seq(
        &self,
        task: &Task,
        mut prompt_format: PromptFormat,
        alpha: f64,
        seed: u64,
        context: &Context,
    ) -> Result<Plan> {
        let lengths = self.examples.lengths(task)?.into_inner();
        let transformer = TransformerConfig {
            positions: self.positions.unwrap_or(Positions::Rotary),
            hidden: self.hidden.unwrap_or(64),
            layers: self.layers.unwrap_or(if self.is_coupled() { 1 } else { 2 }),
            window: self.window.unwrap_or(0),
        };
        let (weights, steps, batch, rate) = match &self.lm {
            Some(name) => (InitialWeights::Pretrained(name.clone()), 300, 16, 0.0005),
            None => {
                let usual = (4 * lengths.1).clamp(40, prompt_format.most_digits());
                prompt_format.reach = Some(self.reach.unwrap_or(usual));
                let rate = (0.128 / transformer.hidden as f64).min(0.01);
                (InitialWeights::Fresh(transformer), 20_000, 32, rate)
            }
        };
        let fit = self.fit(lengths, alpha, seed, (steps, batch, rate));
        let mut config = Seq2SeqConfig { prompt_format, fit };
        config.check()?;
        let work = match self.lm {
            Some(_) => usize::MAX,
            None => transformer.check(&config)?,
        };
        config.fit.device = self.device.for_work(work, context)?;
        Ok(Plan::Seq2Seq(Seq2SeqPlan::Styled(weights, config)))
    }

    /// The last argument holds the defaults.
    pub(crate) fn fit(
        &self,
        lengths: (usize, usize),
        alpha: f64,
        seed: u64,
        (steps, batch, rate): (usize, usize, f64),
    ) -> FitConfig {
        FitConfig {
            lengths,
            alpha,
            steps: self.steps.unwrap_or(steps),
            batch: self.batch.unwrap_or(batch),
            rate: self.rate.unwrap_or(rate),
            all_steps: self.all_steps || self.is_coupled(),
            seed,
            device: Default::default(),
        }
    }

    fn network(
        &self,
        task: &Task,
        supervision: &TapeSupervision,
        seed: u64,
        context: &Context,
    ) -> Result<TrainConfig> {
        let default = TrainConfig::default();
        let is_data = matches!(task, Task::Data(_));
        let labels = if is_data {
            Labels::Word
        } else {
            default.labels
        };
        let labels = self.labels.unwrap_or(labels);
        ensure!(
            !is_data || (self.examples.length.is_none() && labels == Labels::Word),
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
            lengths: self.examples.lengths(task)?,
            validation_length: self.validation_length,
            labels,
            hidden_noise: self.hidden_noise,
            shrink: self.shrink,
            steps: self.steps.unwrap_or(default.steps),
            restarts: self.restarts,
            seed,
            unspecified: Unspecified {
                architecture: self.arch.is_none(),
                hidden: self.hidden.is_none(),
                labels: self.labels.is_none(),
                centroids: self.centroids.is_none(),
                steps: self.steps.is_none(),
            },
            ..default
        };
        config.check()?;
        self.warn_of_ignored(config.architecture, task, context);
        config.device = self.device.for_work(config.work(), context)?;
        Ok(config)
    }

    fn warn_of_ignored(&self, arch: Architecture, task: &Task, context: &Context) {
        let default = Self::default();
        // To turn off what has no effect anyway is no mistake.
        let has_noise = ![0.0, default.hidden_noise].contains(&self.hidden_noise);
        let has_shrink = ![0.0, default.shrink].contains(&self.shrink);
        for (flag, is_ignored) in [
            (
                "--centroids",
                self.centroids.is_some() && !arch.has_centroids(),
            ),
            (
                "--hidden-noise",
                has_noise && arch == Architecture::Transformer,
            ),
            (
                "--shrink",
                has_shrink && !arch.shrinks(task.kind() == Kind::Mealy),
            ),
        ] {
            let place = format_args!("on {} in this task", arch.name());
            context.warn_of_ignored(flag, is_ignored, place);
        }
    }
}
