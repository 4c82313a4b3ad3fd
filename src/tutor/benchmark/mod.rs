//! Tutors for the eleven tasks of Delétang et al. that need a tape. That each computes its task's
//! reference function is tested, and not proved.

mod addition;
mod bits;
mod brackets;
mod bucket_sort;
mod duplicate;
mod missing_duplicate;
mod multiplication;
mod odds_first;
mod program;
mod reverse;
mod solve_equation;
mod square_root;
mod stack_manipulation;
#[cfg(test)]
mod tests;

use super::definition::Tutor;
use crate::algorithms::Algorithm;
use crate::error::Result;
use program::unfold;

pub(super) fn tutor(name: &str) -> Option<Result<Tutor>> {
    let task = Algorithm::named(name)?;
    Some(match task.name.strip_prefix("deletang-")? {
        "stack-manipulation" => unfold::<stack_manipulation::State>(task),
        "reverse" => unfold::<reverse::State>(task),
        "brackets" => unfold::<brackets::State>(task),
        "solve-equation" => unfold::<solve_equation::State>(task),
        "duplicate" => unfold::<duplicate::State>(task),
        "missing-duplicate" => unfold::<missing_duplicate::State>(task),
        "odds-first" => unfold::<odds_first::State>(task),
        "binary-addition" => unfold::<addition::State>(task),
        "binary-multiplication" => unfold::<multiplication::State>(task),
        "square-root" => unfold::<square_root::State>(task),
        "bucket-sort" => unfold::<bucket_sort::State>(task),
        _ => return None,
    })
}
