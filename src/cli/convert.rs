use std::path::PathBuf;

use serde_json::json;

use super::output::{Output, counted, remark};
use crate::error::Result;
use crate::format::Source;
use crate::machine::Machine;
use crate::report::{Target, check_drawable};
use crate::task::Task;

/// Write a machine in another format, or draw it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nerode convert tomita7 tomita7.png")]
pub(super) struct Convert {
    /// A built-in name, a grammar file or a machine file
    machine: String,
    /// The file to write: .dot, .json, .svg, .png or .pdf
    out: PathBuf,
    /// Minimise and renumber the states
    #[arg(long, alias = "minimize")]
    minimise: bool,
    /// The format to read, whatever the extension
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    from: Option<Source>,
    /// The format to write, whatever the extension
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Target>,
}

impl Convert {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let target = self.to.map_or_else(|| Target::of(&self.out), Ok)?;
        let mut machine = Task::find_machine(&self.machine, self.from)?;
        if self.minimise {
            machine = machine.minimised();
        }
        let path = write(&machine, target, self.out)?;
        let (path, kind, states) = (
            path.to_string_lossy(),
            machine.kind(),
            machine.state_count(),
        );
        output.result(
            || json!({ "machine": path, "kind": kind, "states": states }),
            format_args!("{path}: {kind}, {}", counted(states, "state")),
        )?;
        Ok(true)
    }
}

/// Returns the path written. A machine that is too large for a picture gets DOT and a note instead.
pub(super) fn write(machine: &Machine, mut target: Target, mut path: PathBuf) -> Result<PathBuf> {
    if let Some(Err(reason)) = target.is_picture().then(|| check_drawable(machine)) {
        remark("note", &reason.in_file(&path));
        path.as_mut_os_string().push(".dot");
        target = Target::Dot;
    }
    target.write(machine, &path).map(|()| path)
}
