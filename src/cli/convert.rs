use std::path::PathBuf;

use serde_json::json;

use super::flags::{ReadFlags, WriteFlags};
use super::output::{Output, counted};
use crate::error::Result;

/// Write a machine in another format, or draw it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nerode convert tomita7 tomita7.png\n  nerode convert tomita4 - --to regex"
)]
pub(super) struct Convert {
    /// A built-in name, a grammar file or a machine file
    machine: String,
    /// The file to write: .dot, .json, .jff, .att, .mmd, .tex, .regex, .svg, .png or .pdf; or - for stdout
    out: PathBuf,
    /// Minimise and renumber the states
    #[arg(long, alias = "minimize")]
    minimise: bool,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Convert {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let mut machine = self.read.machine(&self.machine)?;
        if self.minimise {
            machine = machine.minimised();
        }
        let (kind, states) = (machine.kind(), machine.state_count());
        if self.out.as_os_str() == "-" {
            let bytes = self.write.render(&machine)?;
            output.json(&json!({ "machine": null, "kind": kind, "states": states, "text": str::from_utf8(&bytes).ok() }))?;
            return output.bytes(&bytes).map(|()| true);
        }
        let path = self.write.write(&machine, &self.out)?;
        output.result(
            || json!({ "machine": path.to_string_lossy(), "kind": kind, "states": states }),
            format_args!("{}: {kind}, {}", path.display(), counted(states, "state")),
        )?;
        Ok(true)
    }
}
