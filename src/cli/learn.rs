use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::{Value, json};

use super::flags::{self, ReadFlags, SeedFlag, WriteFlags};
use super::learn_program::ProgramFlags;
use super::output::{Output, counted, merged, percent, remark};
use crate::error::{Result, ensure, error};
use crate::experiment::held_out::HeldOut;
use crate::extract::{Fitted, LearnConfig, PassiveConfig, Strategy};
use crate::machine::Sample;
use crate::random::stream;
use crate::word::Alphabet;

/// The most suspect lines that the terminal gets.
const SHOWN: usize = 30;

/// Learn a machine from labelled words, from traces, or by asking a program
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nerode learn words.csv --out learned.svg\n  nerode learn --exec 'python3 examples/oracle.py' --alphabet 0,1 --out learned.dot"
)]
pub(super) struct Learn {
    /// Words and their labels, or traces in the columns input and output: a table, JSON Lines or Abbadingo
    #[arg(required_unless_present = "exec", conflicts_with = "exec")]
    data: Option<PathBuf>,
    /// The machine to write, in any format that `convert` writes
    #[arg(long, value_name = "FILE")]
    pub(super) out: PathBuf,
    /// The symbols: a comma-separated list, or @FILE with one a line [default: those in DATA]
    #[arg(long, value_name = "A", allow_hyphen_values = true)]
    alphabet: Option<String>,
    /// Give up at this many states
    #[arg(long, value_name = "N", default_value_t = LearnConfig::default().max_states)]
    pub(super) max_states: usize,
    /// How to learn
    #[arg(
        long,
        value_enum,
        default_value_t,
        ignore_case = true,
        conflicts_with = "exec",
        help_heading = "From data"
    )]
    method: Strategy,
    /// The share of labels that may be wrong; the suspect lines are listed
    #[arg(
        long,
        value_name = "RATE",
        default_value_t = 0.0,
        conflicts_with = "exec",
        help_heading = "From data"
    )]
    noise: f64,
    /// Score the machine on these words [default: on words held out of DATA, before a refit on all]
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "exec",
        help_heading = "From data"
    )]
    test: Option<PathBuf>,
    /// With sat, the most conflicts in one call of the solver
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(i32).range(1..), help_heading = "From data")]
    max_conflicts: i32,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    pub(super) read: ReadFlags,
    #[command(flatten)]
    pub(super) write: WriteFlags,
    #[command(flatten)]
    pub(super) seed: SeedFlag,
}

impl Learn {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let alphabet = self.alphabet.as_deref().map(flags::alphabet).transpose()?;
        self.write.check(&self.out)?;
        match &self.data {
            Some(path) => self.on_data(path, alphabet.as_ref(), output),
            None => self
                .program
                .execute(&self, alphabet.unwrap_or_default(), output),
        }
    }

    fn on_data(
        &self,
        path: &Path,
        alphabet: Option<&Alphabet>,
        output: &mut Output,
    ) -> Result<bool> {
        let sample = self.read.sample(path, alphabet)?;
        ensure!(
            self.read.kind.is_none_or(|kind| kind == sample.kind),
            "{} holds {}, which give a {}",
            path.display(),
            sample.noun(),
            sample.kind
        );
        let config = PassiveConfig {
            strategy: self.method,
            noise: self.noise,
            max_states: self.max_states,
            max_conflicts: self.max_conflicts,
        };
        config.check(&sample).map_err(|error| error.in_file(path))?;
        let test = self
            .test
            .as_ref()
            .map(|test| self.test_sample(test, &sample, alphabet))
            .transpose()?;

        let on_all = || {
            let started = Instant::now();
            config
                .fit(&sample)
                .map(|fitted| (fitted, started.elapsed().as_secs_f64()))
        };
        let on_part = || {
            let (rest, held) = test
                .is_none()
                .then(|| sample.split(&mut stream(self.seed.seed, "held out")))??;
            Some((config.fit(&rest), held))
        };
        let (fitted, trial) = rayon::join(on_all, on_part);
        let (Fitted { machine, at_least }, seconds) =
            fitted.map_err(|error| error.in_file(path))?;
        let score = match (&test, trial) {
            (Some(test), _) => Some(HeldOut::new(&machine, test)?),
            (None, Some((Ok(trial), held))) => Some(HeldOut::new(&trial.machine, &held)?),
            _ => None,
        };
        let written = self.write.write(&machine, &self.out)?;

        let wrong = sample
            .rows
            .iter()
            .zip(sample.verdicts(&machine)?)
            .filter(|(_, is_right)| !is_right);
        let mut suspects: Vec<usize> = wrong.map(|(row, _)| row.line).collect();
        suspects.sort_unstable();
        let (states, rows) = (machine.state_count(), sample.rows.len());
        let own = json!({
            "machine": written.to_string_lossy(),
            "kind": machine.kind(),
            "states": states,
            "words": rows,
            "at_least": at_least,
            "suspect_lines": suspects,
            "seconds": seconds,
        });
        output.json(&merged([own, held_out_fields(score)]))?;
        output.text(format_args!(
            "{}: {}, {}, right on {} of {rows} {}",
            written.display(),
            machine.kind(),
            counted(states, "state"),
            rows - suspects.len(),
            sample.noun()
        ))?;
        match at_least {
            Some(least) if least == states => output.text("no smaller machine fits them")?,
            Some(least) => remark("warning", &error!("the exact search gave up at {least} states, so this is the machine that edsm found").with_help("raise --max-conflicts")),
            None => {}
        }
        if !suspects.is_empty() {
            let shown: Vec<_> = suspects.iter().take(SHOWN).map(usize::to_string).collect();
            output.text(format_args!(
                "suspect lines: {}{}",
                shown.join(", "),
                if suspects.len() > SHOWN {
                    ", … (--json gives all)"
                } else {
                    ""
                }
            ))?;
        }
        let when = if test.is_some() {
            ""
        } else {
            ", before the refit on all"
        };
        report_held_out(&written.to_string_lossy(), score, when, output).map(|()| true)
    }

    /// Without the words that were learned from.
    fn test_sample(
        &self,
        path: &Path,
        seen: &Sample,
        alphabet: Option<&Alphabet>,
    ) -> Result<Sample> {
        let mut test = self.read.sample(path, alphabet)?;
        ensure!(
            test.kind == seen.kind,
            "{} holds {}, not {}",
            path.display(),
            test.noun(),
            seen.noun()
        );
        let (all, theirs): (_, Vec<_>) = (
            test.rows.len(),
            test.inputs
                .names()
                .iter()
                .map(|name| seen.inputs.symbol(name))
                .collect(),
        );
        let is_seen = |word: Vec<_>| {
            seen.rows
                .binary_search_by(|row| row.word.cmp(&word))
                .is_ok()
        };
        let is_new = |row: &crate::machine::Row| {
            !row.word
                .iter()
                .map(|&symbol| theirs[symbol as usize])
                .collect::<Option<_>>()
                .is_some_and(is_seen)
        };
        if !test.rows.iter().any(is_new) {
            remark(
                "warning",
                &error!("all its words were learned from, so the score says nothing of new ones")
                    .in_file(path),
            );
            return Ok(test);
        }
        test.rows.retain(is_new);
        if test.rows.len() < all {
            remark(
                "note",
                &error!(
                    "{} of its words were learned from, and are left out of the score",
                    all - test.rows.len()
                )
                .in_file(path),
            );
        }
        Ok(test)
    }
}

pub(super) fn held_out_fields(score: Option<HeldOut>) -> Value {
    score.map_or(json!({ "test_words": 0, "test_accuracy": null, "majority_accuracy": null, "better_than_majority": null }), |score| json!(score))
}

pub(super) fn report_held_out(
    name: &str,
    score: Option<HeldOut>,
    when: &str,
    output: &mut Output,
) -> Result<()> {
    let Some(score) = score else {
        remark("warning", &error!("{name}: the machine was not tested on held-out words, and may only have memorised these").with_help("add more words, or pass --test to `nerode learn`"));
        return Ok(());
    };
    let [ours, majority] = [score.test_accuracy, score.majority_accuracy].map(percent);
    output.text(format_args!(
        "{name}: {ours} right on {} held-out words{when}; the majority label gets {majority}",
        score.test_words
    ))?;
    output.flush()?;
    if !score.better_than_majority {
        let warning = error!(
            "{name}: on held-out words the machine is no better than the majority label, as far as they show"
        );
        remark("warning", &warning.with_help("there may be too few words, wrong labels (see `nerode learn --noise`), or no small machine"));
    }
    Ok(())
}
