//! One table and one plot of several calls of `lengths`. Black boxes need a call each, since they
//! are asked on the caller's thread.

use std::path::PathBuf;

use nerode::Error;
use nerode::job::LengthsResult;
use pyo3::prelude::*;

use crate::error::Raise;
use crate::outcome::Outcome;

/// The outcome of `lengths` for one model, its name, and any training lengths and recipe that only
/// Python knows of.
type Part = (Py<Outcome>, String, Option<((usize, usize), String)>);

/// Fails now if [`join_lengths`] could not write these files, after the work is done.
#[pyfunction]
pub(crate) fn check_lengths_files(out: Vec<PathBuf>) -> PyResult<()> {
    LengthsResult::check(&out).or_raise()
}

#[pyfunction]
pub(crate) fn join_lengths(py: Python, parts: Vec<Part>, out: Vec<PathBuf>) -> PyResult<Outcome> {
    let join = || {
        let results = parts.iter().filter_map(|(outcome, name, training)| {
            let mut result = LengthsResult::clone(outcome.get().lengths.as_ref()?);
            for model in &mut result.models {
                model.model.clone_from(name);
                if let Some((lengths, recipe)) = training {
                    (model.trained, model.recipe) = (Some(*lengths), Some(recipe.clone()));
                }
            }
            Some(result)
        });
        let all = results.reduce(|mut all, result| {
            all.models.extend(result.models);
            all
        });
        let all = all.ok_or_else(|| Error::new("name a model to test"))?;
        out.iter().try_for_each(|path| all.save(path))?;
        Ok(all.into())
    };
    py.detach(join).or_raise()
}
