use super::command::{Invocation, Subcommand, argument};
use super::flags;
use super::output::{Output, shown, tell_error};
use crate::error::{Result, ensure};
use crate::job::{CellResult, CellStatus, SweepSettings, by_alpha, sweep_each};
use crate::wording::{counted, percent};

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "sweep",
    about: "Run a grid of tasks, styles, models and seeds. Run it again, and it goes on where it \
            stopped",
    examples: &["nerode sweep sweeps/quick.toml --out quick && nerode report quick"],
    common_flags: "out shard dry-run",
    arguments: |command| {
        let help = "A TOML file whose keys are flags, and whose lists multiply";
        command
            .arg(argument("FILE", help))
            .args(flags::of::<SweepSettings>())
            .mut_arg("out", |out| {
                flags::by_default(out, "FILE without its extension")
            })
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let file = call.path("FILE");
    let mut settings: SweepSettings = call.settings()?;
    settings.out.get_or_insert(file.with_extension(""));
    let mut failed = 0;
    sweep_each(&file, &[], &[], &settings, call.terminal, |cell| {
        call.terminal.suspend(|| {
            if let CellStatus::Failed(error) = &cell.status {
                failed += 1;
                tell_error(&error.clone().in_file(&cell.cell));
            }
            output.result(&cell, line(&cell))?;
            output.flush()
        })
    })?;
    ensure!(failed == 0, "{} failed", counted(failed, "cell"));
    if !settings.dry_run {
        let folder = shown(&settings.out);
        output.text(format_args!(
            "\nFor a page of the results: nerode report {folder}"
        ))?;
    }
    Ok(true)
}

fn line(cell: &CellResult) -> String {
    let name = match cell.status {
        CellStatus::Planned => cell.cell.clone(),
        _ => format!("[{} left] {}", cell.left, cell.cell),
    };
    let status = cell.status.name();
    match cell.status {
        CellStatus::Planned => format!("{name} {:?}", cell.settings),
        CellStatus::Busy | CellStatus::Failed(_) => format!("{name}: {status}"),
        CellStatus::Ran | CellStatus::Found => {
            let curve = by_alpha(cell.scores()).next().unwrap_or_default();
            let scores = curve.iter().filter_map(|score| {
                Some(format!(
                    "{} at {}",
                    percent(score.accuracy?),
                    score.position()
                ))
            });
            let fit = if cell.is_fitted() == Some(false) {
                ", but did not fit"
            } else {
                ""
            };
            format!(
                "{name}: {status}{fit}; {}",
                Vec::from_iter(scores).join(", ")
            )
        }
    }
}
