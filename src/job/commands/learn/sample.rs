//! A machine learned from a sample, and its score on words held out.

use std::borrow::Cow;
use std::path::Path;
use std::time::Instant;

use serde::Serialize;

use crate::choice::Choice;
use crate::context::Context;
use crate::error::{Error, Result, ensure, error};
use crate::evaluate::held_out::HeldOut;
use crate::format::ReadOptions;
use crate::format::log::LogOptions;
use crate::job::input::Input;
use crate::job::settings::settings;
use crate::learn::{Fitted, PassiveConfig, Stack, Strategy, Support, thin_rules};
use crate::machine::Kind;
use crate::random::stream;
use crate::sample::Sample;
use crate::word::Alphabet;

/// How many words are offered for labelling.
const OPEN_WORDS: usize = 5;

settings! {
    /// How a machine is learned from a sample.
    pub struct SampleSettings under "From data" {
        /// How to learn.
        method: Strategy;
        /// The share of labels that state merging takes to be wrong; auto and mdl need not be told.
        noise: f64 => value("RATE");
        /// Score the machine on these words [default: on words held out of the data, before a
        /// refit on all].
        test: Option<Input> => value("FILE");
        /// Do not score the machine, and so save a second fit on all but some held-out words.
        no_score: bool;
        /// With sat, the most conflicts in one call of the solver.
        max_conflicts: usize = PassiveConfig::default().max_conflicts as usize => range(1, i32::MAX);
    }
}

impl SampleSettings {
    pub(super) fn check_unused(&self) -> Result<()> {
        ensure!(
            self.method == Strategy::Auto && self.noise == 0.0 && self.test.is_none(),
            "--method, --noise and --test are for data, and cannot be used with an oracle"
        );
        Ok(())
    }
}

/// How a machine fits the sample that it was learned from.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FitReport {
    /// The rows in the sample.
    pub words: usize,
    /// The method that found the machine: `edsm`, `mdl`, `beam`, `rpni` or `sat`.
    pub method: &'static str,
    /// Whether the search was stopped, so that this is only the best machine so far.
    pub interrupted: bool,
    /// The machine's transitions, where symbols that it treats alike count as one; or a pushdown
    /// automaton's rules.
    pub transitions: usize,
    /// Those that only one or two of the words take.
    pub thin_transitions: usize,
    /// Those that no word takes.
    pub unused_transitions: usize,
    /// A few new words whose labels would settle the most of both, with spaces between symbols.
    pub open_words: Vec<String>,
    /// After an exact search, the fewest states that a machine which fits might have.
    pub at_least: Option<usize>,
    /// The rows on which the machine is wrong, in order: lines of a file, or counted from 1.
    pub suspect_lines: Vec<usize>,
    /// The time of the fit on all the words.
    pub seconds: f64,
    /// Without the setting `test`, this is the score of a second machine, learned from the rest.
    #[serde(flatten)]
    pub held_out: HeldOut,
}

/// What the rows of the data are.
#[derive(Clone, Copy)]
pub(super) enum Rows<'a> {
    /// Words with their labels, or whole traces.
    Labelled,
    /// The steps of traces, as a log whose columns the user has named.
    Traces(LogOptions<'a>),
    /// A log's sessions, all of which are accepted.
    Accepted(LogOptions<'a>),
}

pub(super) struct Request<'a> {
    pub(super) settings: &'a SampleSettings,
    pub(super) options: ReadOptions<'a>,
    pub(super) rows: Rows<'a>,
    pub(super) method: Strategy,
    pub(super) stack: Stack,
    pub(super) alphabet: Option<Alphabet>,
    pub(super) max_states: usize,
    pub(crate) seed: u64,
    /// Whether a search that is stopped gives its best machine, and not an error.
    pub(super) keeps_best_so_far: bool,
}

impl Request<'_> {
    fn sample<'i>(
        &self,
        data: &'i Input,
        options: ReadOptions,
        context: &Context,
    ) -> Result<Cow<'i, Sample>> {
        let logged = match self.rows {
            Rows::Labelled => return data.sample(options, self.alphabet.as_ref(), context),
            Rows::Traces(columns) => data.logged_traces(columns, context)?,
            Rows::Accepted(columns) => {
                let log = data.log(columns, context)?;
                let words = log.sessions().map(|session| (session.to_vec(), true));
                let sample = Sample::new(log.alphabet().clone(), words);
                sample.map_err(|error| error.in_file(data.place()))?
            }
        };
        let sample = match &self.alphabet {
            Some(alphabet) => logged.over(alphabet),
            None => Ok(logged),
        };
        let sample = sample.map_err(|error| error.in_file(data.place()));
        sample.map(Cow::Owned)
    }

    pub(super) fn read<'i>(&self, data: &'i Input, context: &Context) -> Result<Cow<'i, Sample>> {
        let sample = self.sample(data, self.options, context)?;
        ensure!(
            self.options.kind.is_none_or(|kind| kind == sample.kind),
            "{data} holds {}, which give a {}",
            sample.noun(),
            sample.kind
        );
        Ok(sample)
    }

    /// `place` names the sample in errors.
    pub(super) fn learn(
        &self,
        sample: &Sample,
        place: &Path,
        context: &Context,
    ) -> Result<(Fitted, FitReport)> {
        let in_sample = |error: Error| error.in_file(place);
        let config = PassiveConfig {
            strategy: self.method,
            noise: self.settings.noise,
            max_states: self.max_states,
            max_conflicts: self.settings.max_conflicts as i32,
            seed: self.seed,
            has_beam: true,
            stack: self.stack,
        };
        config.check(sample).map_err(in_sample)?;
        if !matches!(self.rows, Rows::Accepted(_)) {
            sample.check_both_labels().map_err(in_sample)?;
        }
        let test = self.settings.test.as_ref();
        let test = test
            .map(|test| self.unseen(test, sample, context))
            .transpose()?;

        let is_held_out = test.is_none() && !self.settings.no_score;
        let fit_all = || {
            let started = Instant::now();
            let fitted = config.fit(sample, &context.progress("learning"));
            (fitted, started.elapsed().as_secs_f64())
        };
        let fit_part = |has_beam| {
            if !is_held_out {
                return None;
            }
            let (rest, held) = sample.split(&mut stream(self.seed, "held out"))?;
            let progress = context.progress("learning for the held-out score");
            let fitted = PassiveConfig { has_beam, ..config }
                .fit(&rest, &progress)
                .ok()?;
            Some(score(&fitted, &held))
        };
        let ((fitted, seconds), mut trial) = rayon::join(fit_all, || fit_part(false));
        // The trial gets the long beam search only if that is what found the machine.
        let by_beam = fitted
            .as_ref()
            .is_ok_and(|fitted| fitted.method == Strategy::Beam);
        if by_beam && config.strategy == Strategy::Auto {
            trial = fit_part(true);
        }
        let interrupted = context.should_stop();
        if !self.keeps_best_so_far {
            context.progress("learning").check()?;
        }
        let fitted = fitted.map_err(in_sample)?;
        let held_out = test
            .map(|test| score(&fitted, &test))
            .or(trial.filter(|_| !interrupted));

        if let Some(least) = fitted
            .at_least
            .filter(|&least| least != fitted.machine.state_count())
        {
            let warning = error!(
                "the exact search gave up at {least} states, so this is the machine that edsm found"
            );
            context.warn(warning.with_help("raise --max-conflicts"));
        }
        let ([transitions, thin_transitions, unused_transitions], open_words) = match &fitted
            .pushdown
        {
            Some(pushdown) => (
                [pushdown.rules().count(), thin_rules(pushdown, sample), 0],
                Vec::new(),
            ),
            None => {
                let support = Support::new(&fitted.machine, sample);
                let words = support.open_words(OPEN_WORDS, &mut stream(self.seed, "open words"));
                (
                    [support.transitions(), support.thin(), support.unused()],
                    words,
                )
            }
        };
        let report = FitReport {
            words: sample.rows.len(),
            at_least: fitted.at_least,
            method: fitted.method.name(),
            interrupted,
            transitions,
            thin_transitions,
            unused_transitions,
            open_words: open_words
                .iter()
                .map(|word| sample.inputs.spell(word))
                .collect(),
            suspect_lines: suspect_lines(sample, &fitted)?,
            seconds,
            held_out: held_out.transpose().map_err(in_sample)?.unwrap_or(HeldOut {
                is_waived: self.settings.no_score || interrupted,
                ..HeldOut::default()
            }),
        };
        Ok((fitted, report))
    }

    /// The words of `test` that are not in `seen`.
    fn unseen(&self, test: &Input, seen: &Sample, context: &Context) -> Result<Sample> {
        // `--label-file` belongs to the data.
        let options = ReadOptions {
            labels: None,
            ..self.options
        };
        let words = self.sample(test, options, context)?;
        ensure!(
            (words.kind == Kind::Mealy) == (seen.kind == Kind::Mealy),
            "{test} holds {}, not {}",
            words.noun(),
            seen.noun()
        );
        let unseen = words.without(seen);
        if unseen.rows.is_empty() {
            let warning =
                error!("all its words were learned from, so the score says nothing of new ones");
            context.warn(warning.in_file(test.place()));
            return Ok(words.into_owned());
        }
        let known = words.rows.len() - unseen.rows.len();
        if known > 0 {
            let note =
                error!("{known} of its words were learned from, and are left out of the score");
            context.note(note.in_file(test.place()));
        }
        Ok(unseen)
    }
}

fn score(fitted: &Fitted, test: &Sample) -> Result<HeldOut> {
    Ok(HeldOut::of_rows(test, fitted.verdicts(test)?))
}

fn suspect_lines(sample: &Sample, fitted: &Fitted) -> Result<Vec<usize>> {
    let verdicts = sample.rows.iter().zip(fitted.verdicts(sample)?);
    let wrong = verdicts.filter(|(_, is_right)| !is_right);
    let mut lines: Vec<usize> = wrong.map(|(row, _)| row.line).collect();
    lines.sort_unstable();
    Ok(lines)
}
