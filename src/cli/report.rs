use super::command::{Invocation, Subcommand, argument};
use super::flags;
use super::output::{Output, shown};
use crate::error::Result;
use crate::job::{self, ReportSettings};
use crate::wording::counted;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "report",
    about: "Make a page of a folder's results, and tidy CSV, LaTeX tables and plots for a paper",
    examples: &["nerode report dfa_out --out tomita.html"],
    common_flags: "out figures",
    arguments: |command| {
        command
            .arg(argument("DIR", "A folder that `sweep` or `run` wrote"))
            .args(flags::of::<ReportSettings>())
            .mut_arg("out", |out| flags::by_default(out, "DIR/report.html"))
            .mut_arg("figures", |figures| {
                flags::by_default(figures, "DIR/figures, unless --out is given")
            })
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let folder = call.path("DIR");
    let mut settings: ReportSettings = call.settings()?;
    if settings.out.is_none() {
        settings.out = Some(folder.join("report.html"));
        settings.figures.get_or_insert(folder.join("figures"));
    }
    let result = job::report(folder, &settings, call.terminal)?;
    let text = format!(
        "{}: {} ({} not finished) and {}",
        shown(&result.path),
        counted(result.cells + result.pending, "cell"),
        result.pending,
        counted(result.machines, "machine")
    );
    output.result(&result, text)?;
    if settings.figures.is_some() {
        let files = counted(result.figures.len(), "file");
        output.text(format_args!(
            "{}: {files} for a paper",
            shown(&settings.figures)
        ))?;
    }
    Ok(true)
}
