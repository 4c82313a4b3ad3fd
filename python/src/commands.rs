//! Each command's job, by its name.

use std::path::PathBuf;

use nerode::job::{self, Settings};
use nerode::{Monitor, Result, StateDict};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use serde_json::{Map, Value};

use crate::error::Raise;
use crate::external::Arch;
use crate::input::Input;
use crate::model::Tensor;
use crate::outcome::Outcome;
use crate::rows::Rows;
use crate::settings::{self, Given};

/// A job's arguments, other than its settings. Each command takes what it needs.
#[derive(FromPyObject)]
pub(crate) struct Request {
    pub(crate) inputs: Vec<Input>,
    /// The file or folder of `import`, `sweep` and `report`.
    path: Option<PathBuf>,
    /// The words or problems that `apply` answers.
    lines: Vec<PyBackedStr>,
    /// The weights that `import` reads, if it has no path.
    tensors: Vec<Tensor>,
    /// The user's own models, for `train` and `sweep`.
    archs: Vec<Arch>,
}

impl Request {
    /// The input at `index`, or an empty one if there are fewer.
    fn input(&self, index: usize) -> job::Input {
        self.all_inputs().nth(index).unwrap_or_default()
    }

    fn all_inputs(&self) -> impl Iterator<Item = job::Input> {
        self.inputs.iter().map(|input| input.0.clone())
    }
}

type Work = Box<dyn FnOnce(&dyn Monitor) -> Result<Vec<Outcome>> + Send>;
type Call<S> = fn(Request, &S, &dyn Monitor) -> Result<Vec<Outcome>>;

/// What is done with each command: to describe it, or to prepare the one that is wanted.
trait Visitor {
    fn command<S: Settings + Send + 'static>(&mut self, name: &str, call: Call<S>);
}

fn each_command(commands: &mut impl Visitor) {
    commands.command("run", |request, settings, monitor| {
        let runs = job::run(request.all_inputs(), settings, monitor)?;
        let mut outcomes = Vec::from_iter(runs.results.into_iter().map(Outcome::from));
        for failure in runs.failures {
            outcomes.insert(failure.place, failure.into());
        }
        Ok(outcomes)
    });
    commands.command("learn", |request, settings, monitor| {
        one(job::learn(request.input(0), settings, monitor)?)
    });
    commands.command("score", |request, settings, monitor| {
        let scores = job::score(request.input(0), request.input(1), settings, monitor)?;
        one(Rows::from_iter(scores))
    });
    commands.command("test", |request, settings, monitor| {
        let result = job::test(request.input(0), settings, monitor)?;
        one(Outcome::of(&result))
    });
    commands.command("generate", |request, settings, monitor| {
        let mut rows = Rows::default();
        job::generate_each(&request.input(0), settings, monitor, |example| {
            rows.push(&example);
            Ok(())
        })?;
        one(rows)
    });
    commands.command("train", |request, settings, monitor| {
        let task = request.input(0);
        match request.archs.first() {
            Some(arch) => one(job::train_external(task, &arch.0, settings, monitor)?),
            None => one(job::train(task, settings, monitor)?),
        }
    });
    commands.command("extract", |request, settings, monitor| {
        one(job::extract(request.input(0), settings, monitor)?)
    });
    commands.command("prove", |request, settings, monitor| {
        one(job::prove(
            request.input(0),
            request.input(1),
            settings,
            monitor,
        )?)
    });
    commands.command("verify", |request, settings, monitor| {
        one(Outcome::of(&job::verify(
            request.input(0),
            settings,
            monitor,
        )?))
    });
    commands.command("harden", |request, settings, monitor| {
        one(job::harden(
            request.input(0),
            request.input(1),
            settings,
            monitor,
        )?)
    });
    commands.command("compare", |request, settings, monitor| {
        one(job::compare(
            request.input(0),
            request.input(1),
            settings,
            monitor,
        )?)
    });
    commands.command("check", |request, settings, monitor| {
        let result = job::check(request.input(0), settings, monitor)?;
        one(Outcome::of(&result))
    });
    commands.command("apply", |request, settings, monitor| {
        let mut rows = Rows::default();
        let model = request.input(0);
        job::apply_each(&model, &request.lines, settings, monitor, |answer| {
            rows.push(&answer);
            Ok(())
        })?;
        one(rows)
    });
    commands.command("grade", |request, settings, monitor| {
        let graded = job::grade(request.input(0), request.input(1), settings, monitor)?;
        one(Outcome::of(&graded))
    });
    commands.command("lengths", |request, settings, monitor| {
        one(job::lengths(request.all_inputs(), settings, monitor)?)
    });
    commands.command("prompt", |request, settings, monitor| {
        one(job::prompt(request.input(0), settings, monitor)?)
    });
    commands.command("sweep", |request, settings, monitor| {
        let tasks = Vec::from_iter(request.all_inputs());
        let archs = Vec::from_iter(request.archs.into_iter().map(|arch| arch.0));
        let file = request.path.unwrap_or_default();
        let cells = job::sweep_external(file, &tasks, &archs, settings, monitor)?;
        Ok(cells.into_iter().map(Outcome::from).collect())
    });
    commands.command("report", |request, settings, monitor| {
        one(job::report(
            request.path.unwrap_or_default(),
            settings,
            monitor,
        )?)
    });
    commands.command("import", |request, settings, monitor| {
        if let Some(path) = request.path {
            return one(job::import(path, settings, monitor)?);
        }
        let mut tensors = StateDict::default();
        for (name, dimensions, values) in request.tensors {
            tensors.insert(&name, dimensions, values)?;
        }
        one(job::import_state_dict(tensors, settings, monitor)?)
    });
    commands.command("convert", |request, settings, monitor| {
        one(job::convert(request.input(0), settings, monitor)?)
    });
    commands.command("info", |request, settings, monitor| {
        one(Outcome::of(&job::info(
            request.input(0),
            settings,
            monitor,
        )?))
    });
}

fn one(result: impl Into<Outcome>) -> Result<Vec<Outcome>> {
    Ok(vec![result.into()])
}

/// The settings of every command, as JSON.
#[pyfunction]
pub(crate) fn describe() -> String {
    struct Descriptions(Map<String, Value>);

    impl Visitor for Descriptions {
        fn command<S: Settings>(&mut self, name: &str, _: Call<S>) {
            self.0.insert(name.to_owned(), settings::description::<S>());
        }
    }

    let mut all = Descriptions(Map::new());
    each_command(&mut all);
    Value::from(all.0).to_string()
}

/// Reads the settings at once, and leaves the job to be run on another thread.
pub(crate) fn prepare(command: &str, request: Request, given: Given) -> PyResult<Work> {
    struct Search<'a> {
        wanted: &'a str,
        arguments: Option<(Request, Given)>,
        found: Option<Result<Work>>,
    }

    impl Visitor for Search<'_> {
        fn command<S: Settings + Send + 'static>(&mut self, name: &str, call: Call<S>) {
            if let Some((request, given)) = self.arguments.take_if(|_| name == self.wanted) {
                self.found = Some(settings::read(given).map(|settings| -> Work {
                    Box::new(move |monitor| call(request, &settings, monitor))
                }));
            }
        }
    }

    let mut search = Search {
        wanted: command,
        arguments: Some((request, given)),
        found: None,
    };
    each_command(&mut search);
    let unknown = || PyValueError::new_err(format!("there is no command {command}"));
    search.found.ok_or_else(unknown)?.or_raise()
}
