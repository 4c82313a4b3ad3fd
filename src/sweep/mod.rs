//! Sweeps as data: the file that describes a grid, the records of its cells, and their tables and
//! plots. `job::sweep` runs the cells.

pub(crate) mod grid;
pub(crate) mod groups;
pub(crate) mod identity;
pub(crate) mod overview;
mod parser;
pub(crate) mod plots;
pub(crate) mod record;
pub(crate) mod result;
pub(crate) mod tables;
pub(crate) mod tidy;
pub(crate) mod workers;
