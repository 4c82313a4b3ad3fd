//! `sweep`: grids of runs. Each cell keeps its own files, so many processes can share a folder.

mod cell;
mod external;
mod plan;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use crate::sweep::result::{CellResult, CellStatus};

use crate::backend::as_population;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result, ensure, error};
use crate::job::commands::train::ExternalArch;
use crate::job::input::Input;
use crate::job::settings::{DeviceChoice, Form, Scalar, settings};
use crate::monitor::Monitor;
use crate::sweep::grid::{Grid, GridCell};
use crate::sweep::record::{Stored, SweepIndex};
use crate::sweep::workers::each_on_a_worker;
use crate::wording::counted;
use cell::PlannedCell;
use plan::{CellSettings, Work};

settings! {
    /// Settings for [`sweep`].
    pub struct SweepSettings {
        /// The folder for the results.
        out: Option<PathBuf> => value("DIR");
        /// Run only every Nth cell. I may count from 0 or from 1.
        shard: Shard => value("I/N");
        /// List the cells, and run nothing.
        dry_run: bool;
        /// auto, cpu, cuda, cuda:N or metal, for cells that name none [default: auto].
        device: DeviceChoice => heading("General");
    }
}

/// The part of a sweep that one process runs. The default is all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Part `index` of `count`. Part 0 is part `count`, so either may be used to count from.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        ensure!(
            count > 0 && index <= count,
            "expected I/N with I at most N, as in 2/8"
        );
        Ok(Self { index, count })
    }

    fn of<T>(self, all: Vec<T>) -> Vec<T> {
        let first = self.index.checked_sub(1).unwrap_or(self.count - 1);
        all.into_iter().skip(first).step_by(self.count).collect()
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl Scalar for Shard {
    fn form() -> Form {
        Form::Text
    }

    fn parse(text: &str) -> Result<Self> {
        let parts = text.split_once('/');
        let (index, count) = parts.ok_or_else(|| error!("expected I/N, as in 2/8"))?;
        Self::new(usize::parse(index)?, usize::parse(count)?)
    }

    fn show(&self) -> Option<String> {
        Some(format!("{}/{}", self.index, self.count))
    }
}

/// Runs the grid of tasks, styles, models and seeds in a sweep file, and returns its cells in the
/// order in which they ended. With the same `out`, it goes on where it stopped. With none, its
/// files are temporary.
pub fn sweep(
    file: impl AsRef<Path>,
    settings: &SweepSettings,
    monitor: &dyn Monitor,
) -> Result<Vec<CellResult>> {
    sweep_with(file, &[], settings, monitor)
}

/// Runs a [`sweep`] that has tasks in memory, such as generators. The file's key `task` calls
/// each by the name that [`Input::named`] gave it.
pub fn sweep_with(
    file: impl AsRef<Path>,
    tasks: &[Input],
    settings: &SweepSettings,
    monitor: &dyn Monitor,
) -> Result<Vec<CellResult>> {
    sweep_external(file, tasks, &[], settings, monitor)
}

/// Runs a [`sweep`] whose key `task` may name one of `tasks`, and whose key `arch` one of `archs`.
pub fn sweep_external(
    file: impl AsRef<Path>,
    tasks: &[Input],
    archs: &[ExternalArch],
    settings: &SweepSettings,
    monitor: &dyn Monitor,
) -> Result<Vec<CellResult>> {
    let mut cells = Vec::new();
    sweep_each(file.as_ref(), tasks, archs, settings, monitor, |cell| {
        cells.push(cell);
        Ok(())
    })?;
    Ok(cells)
}

/// Runs a sweep, and hands `take` each cell as it ends.
pub(crate) fn sweep_each(
    file: &Path,
    tasks: &[Input],
    archs: &[ExternalArch],
    settings: &SweepSettings,
    monitor: &dyn Monitor,
    mut take: impl FnMut(CellResult) -> Result<()>,
) -> Result<()> {
    let context = Context::unguarded(monitor);
    let Grid {
        cells,
        mut sections,
    } = Grid::load(file)?;
    let planned = plan(cells, tasks, archs, settings.device, &context)
        .map_err(|error| error.in_file(file))?;
    let names: HashSet<_> = planned.iter().map(|planned| &planned.cell.name).collect();
    for section in &mut sections {
        section.cells.retain(|cell| names.contains(cell));
    }
    let mut planned = settings.shard.of(planned);
    let result = |planned: &PlannedCell, status, record| CellResult {
        cell: planned.cell.name.clone(),
        settings: planned.cell.settings.clone(),
        status,
        left: 0,
        record,
    };
    if settings.dry_run {
        return planned
            .iter()
            .try_for_each(|cell| take(result(cell, CellStatus::Planned, None)));
    }

    let temporary;
    let folder = match &settings.out {
        Some(folder) => folder,
        None => {
            temporary =
                tempfile::tempdir().map_err(|cause| Error::io("cannot make a folder", &cause))?;
            temporary.path()
        }
    };
    SweepIndex { sections }.save(&SweepIndex::path(folder))?;
    let run = |cell: &PlannedCell, member| match cell.complete(folder, member, &context) {
        Ok((status, record)) => result(cell, status, record),
        Err(error) => result(cell, CellStatus::Failed(error), None),
    };
    let count = planned.len();
    let mut left = count;
    let progress = context.progress("sweep");
    let show = |left| progress.status(format_args!("{left} of {} left", counted(count, "cell")));
    show(left);
    let mut take = |cell: CellResult| match cell.status {
        CellStatus::Failed(error) if error.kind() == ErrorKind::Interrupted => Err(error),
        _ => {
            left -= 1;
            show(left);
            take(CellResult { left, ..cell })
        }
    };
    let shared_device = |cell: &PlannedCell| match &cell.work {
        Work::Network(_, pipeline) => pipeline.train.population_device(),
        _ => None,
    };
    while let Some(device) = planned.iter().find_map(shared_device) {
        let members = planned.extract_if(.., |cell| shared_device(cell) == Some(device));
        let members: Vec<_> = members.collect();
        for cell in as_population(&members, device, |cell, member| run(cell, Some(member)))? {
            take(cell)?;
        }
    }
    each_on_a_worker(&planned, |cell| run(cell, None), take)
}

/// The cells that can be run. Those whose settings do not go together are left out, with a note.
fn plan(
    cells: Vec<GridCell>,
    tasks: &[Input],
    archs: &[ExternalArch],
    device: DeviceChoice,
    context: &Context,
) -> Result<Vec<PlannedCell>> {
    let mut planned = Vec::new();
    let mut reasons = Vec::new();
    let progress = context.progress("reading the sweep");
    for cell in cells {
        progress.check()?;
        let settings = CellSettings::new(&cell, tasks, archs, device)?;
        let work = settings.work(context)?;
        let tests = settings.tests;
        match work {
            Ok(work) => planned.push(PlannedCell { cell, work, tests }),
            Err(reason) if reasons.contains(&reason) => {}
            Err(reason) => reasons.push(reason),
        }
    }
    if planned.is_empty() {
        return Err(reasons.pop().unwrap_or_else(|| error!("there is no cell")));
    }
    for reason in reasons {
        context.note(error!("cells are left out where {reason}"));
    }
    Ok(planned)
}
