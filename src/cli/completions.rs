use clap::CommandFactory;
use clap_complete::Shell;

use super::output::Output;
use crate::error::Result;

/// Write a script by which a shell completes nerode's commands and flags
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nerode completions bash > nerode.bash")]
pub(super) struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut super::Arguments::command(),
            "nerode",
            &mut script,
        );
        output.json(&serde_json::json!({ "script": String::from_utf8_lossy(&script) }))?;
        output.bytes(&script).map(|()| true)
    }
}
