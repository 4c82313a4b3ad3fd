//! How training went, step by step.

use std::path::Path;

use serde_json::{Value, json};

pub use crate::backend::StepRecord;
use crate::error::Result;
use crate::report::{Export, Figure, learning_curve, short};
pub use crate::train::MachineAtStep;

/// The loss and the accuracy by step, and any machines that were extracted on the way.
///
/// ```
/// use nerode::job::{self, TrainSettings};
///
/// let mut settings = TrainSettings::default();
/// settings.machine_every = Some(100);
/// let history = job::train("tomita4", &settings, &())?.history;
/// assert_eq!(history.steps()[0].step, 1);
/// assert_eq!(history.machines().last().map(|last| last.states), Some(4));
/// assert!(history.svg()?.starts_with("<svg"));
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Clone)]
pub struct History {
    pub(crate) steps: Vec<StepRecord>,
    pub(crate) machines: Vec<MachineAtStep>,
}

impl History {
    /// Every step, in order.
    pub fn steps(&self) -> &[StepRecord] {
        &self.steps
    }

    /// With the setting `machine_every`, the machine at those steps and at the end of each attempt.
    pub fn machines(&self) -> &[MachineAtStep] {
        &self.machines
    }

    /// A plot of the loss and the accuracy, with the machines side by side below it.
    pub fn svg(&self) -> Result<String> {
        Ok(self.figure()?.svg())
    }

    /// A row for each step.
    pub fn csv(&self) -> Result<String> {
        self.table()
    }

    /// A row for each step, with the columns of [`Self::csv`].
    pub fn rows(&self) -> Vec<Value> {
        Export::rows(self)
    }

    /// Writes `.svg`, `.png` or `.csv`, as the extension says.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.export(path.as_ref())
    }
}

impl Export for History {
    fn figure(&self) -> Result<Figure> {
        learning_curve::figure(&self.steps, &self.machines)
    }

    fn rows(&self) -> Vec<Value> {
        let mut machines = self.machines.iter().peekable();
        let row = |record: &StepRecord| {
            let mut row = json!(record);
            let machine = machines.next_if(|machine| machine.step == record.step);
            row["loss"] = record.loss.map(short).into();
            row["states"] = machine.map(|machine| machine.states).into();
            row
        };
        self.steps.iter().map(row).collect()
    }
}

impl std::fmt::Debug for History {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let steps = self.steps.len();
        write!(f, "{steps} steps and {} machines", self.machines.len())
    }
}
