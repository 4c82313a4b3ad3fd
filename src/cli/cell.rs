//! A sweep's cell, read as the flags that other commands take.

use clap::Parser;
use clap::error::{ContextKind, ErrorKind};

use super::flags::{
    DeviceFlag, ExtractFlags, Plan, ProveFlags, RegexFlags, SeedFlag, TapeFlags, TestFlags,
    TrainFlags,
};
use crate::error::{Error, Result, error};
use crate::experiment::lengths::Tests;
use crate::experiment::run::RunConfig;
use crate::experiment::sweep::Work;
use crate::experiment::sweep::grid::{Cell, Settings};
use crate::task::Task;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct CellFlags {
    #[arg(long)]
    task: Option<String>,
    /// With `lm`: prompt it, and train nothing.
    #[arg(long, requires = "lm")]
    shots: Option<u8>,
    #[command(flatten)]
    regex: RegexFlags,
    #[command(flatten)]
    train: TrainFlags,
    #[command(flatten)]
    tape: TapeFlags,
    #[command(flatten)]
    extract: ExtractFlags,
    #[command(flatten)]
    prove: ProveFlags,
    #[command(flatten)]
    seed: SeedFlag,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct TestOnly {
    #[command(flatten)]
    test: TestFlags,
}

fn parse<T: Parser>(settings: &Settings, text: &str) -> Result<T> {
    let arguments = settings.iter().filter_map(|(key, value)| {
        match (key.trim_start_matches("test-"), value.as_str()) {
            (_, "false") => None,
            (key, "true") => Some(format!("--{key}")),
            (key, value) => Some(format!("--{key}={value}")),
        }
    });
    T::try_parse_from(arguments).map_err(|cause| {
        let key = |kind| {
            cause
                .get(kind)
                .map(|flag| flag.to_string().trim_start_matches('-').to_owned())
        };
        let error = match (
            cause.kind(),
            key(ContextKind::InvalidArg),
            key(ContextKind::SuggestedArg),
        ) {
            (ErrorKind::UnknownArgument, Some(key), near) => error!("{key} is no key of a sweep")
                .with_help(near.map_or(
                    "the keys are the flags of `nerode train`, such as arch and hidden".to_owned(),
                    |near| format!("did you mean {near}?"),
                )),
            _ => {
                let message = cause.to_string();
                let words = message
                    .split("\n\n")
                    .next()
                    .unwrap_or_default()
                    .split_whitespace()
                    .skip(1);
                Error::new(words.collect::<Vec<_>>().join(" "))
            }
        };
        let culprit = key(ContextKind::InvalidValue).or(key(ContextKind::InvalidArg));
        on_line_of(
            culprit
                .as_deref()
                .and_then(|culprit| culprit.split(' ').next()),
            text,
            error,
        )
    })
}

/// Names the first line of `text` on which `culprit` stands as a word.
fn on_line_of(culprit: Option<&str>, text: &str, error: Error) -> Error {
    let has_it = |line: &str| {
        line.split(|c| " \t=,'\"[]{}".contains(c))
            .any(|word| Some(word) == culprit)
    };
    let line = text
        .lines()
        .position(|line| !line.starts_with('#') && has_it(line));
    line.into_iter()
        .fold(error, |error, index| error.on_line(index + 1))
}

/// A cell whose every setting makes sense by itself.
pub(super) struct Parsed {
    flags: CellFlags,
    task: Task,
    pub(super) tests: Tests,
}

impl Parsed {
    /// `device` counts where the cell names none.
    pub(super) fn new(cell: &Cell, text: &str, device: DeviceFlag) -> Result<Self> {
        let mut flags: CellFlags = parse(&cell.settings, text)?;
        flags.train.device = flags.train.device.or(device)?;
        let task = flags.regex.task(flags.task.as_deref(), flags.tape.level)?;
        // All seeds of training meet the same test problems.
        Ok(Self {
            flags,
            task,
            tests: parse::<TestOnly>(&cell.test, text)?.test.tests(0)?,
        })
    }

    /// Fails if the settings do not go together.
    pub(super) fn work(&self) -> Result<Work> {
        let (
            CellFlags {
                shots,
                train,
                tape,
                extract,
                prove,
                seed,
                ..
            },
            task,
        ) = (&self.flags, &self.task);
        if let (Some(shots), Some(lm)) = (shots, &train.lm) {
            let flags = (&train.length, &train.style, &train.device);
            return super::prompt::prompting(task, lm.clone(), *shots, flags, seed.seed)
                .map(Work::Prompt);
        }
        Ok(match train.plan(task, tape, seed.seed)? {
            Plan::Solver(origin, regimen) => Work::Solver(origin, regimen),
            Plan::Network(train, teaching) => Work::Automaton(
                task.clone(),
                RunConfig {
                    train,
                    extract: extract.config(seed.seed)?,
                    prove: prove.config(seed.seed),
                    teaching,
                },
            ),
        })
    }
}
