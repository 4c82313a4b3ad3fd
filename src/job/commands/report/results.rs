//! What a folder of results holds, arranged for a page.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::checkpoint::Checkpoint;
use crate::context::Context;
use crate::error::{Error, Result, ensure, error};
use crate::format::file;
use crate::job::commands::verify;
use crate::job::input::{Identity, Input};
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::prove::Certificate;
use crate::report::page::{Drawing, Page, PageSection, Table, TableEntry, TableRow, WrongAnswer};
use crate::sweep::grid::Section;
use crate::sweep::groups::{Group, groups, hardening, label, varies};
use crate::sweep::identity;
use crate::sweep::overview;
use crate::sweep::plots::plots;
use crate::sweep::record::{Record, Stored, SweepIndex};
use crate::sweep::tables::tables;
use crate::sweep::tidy;
use crate::task::Task;

pub(crate) fn page_of(folder: &Path, context: &Context) -> Result<Page> {
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let paths: BTreeSet<PathBuf> =
        entries.map_err(|cause| Error::io("cannot read it", &cause).in_file(folder))?;
    let of_kind = |extension| {
        paths
            .iter()
            .filter(move |path| file::extension(path) == extension)
    };
    let progress = context.progress("reading results");
    let mut records = BTreeMap::new();
    let mut outdated = BTreeMap::new();
    for path in of_kind("json") {
        progress.check()?;
        let Some(mut record) = Record::load(path)?.filter(|record| record.tests.is_some()) else {
            continue;
        };
        // A damaged checkpoint is named beside its machine, and must not cost the whole page.
        let _ = record.complete_from(&path.with_extension("safetensors"));
        let has_changed =
            task_file(&record).is_some_and(|task| identity::has_changed(&record, path, &task));
        let group = if has_changed {
            &mut outdated
        } else {
            &mut records
        };
        group.insert(record.cell.clone(), record);
    }
    let is_old = |record: &&Record| record.machine.is_some() && record.has_old_scores();
    if let Some(record) = records.values().find(is_old) {
        let warning = error!(
            "{} was scored by an earlier release, in which accuracy on a task with classes asked \
             for every prefix",
            record.cell
        );
        context.warn(warning.with_help("run the sweep again: it tests the saved models anew"));
    }
    let mut sections =
        SweepIndex::load(&SweepIndex::path(folder))?.map_or(Vec::new(), |index| index.sections);
    let listed: BTreeSet<String> = sections
        .iter()
        .flat_map(|section| section.cells.clone())
        .collect();
    let cells: Vec<_> = records
        .keys()
        .filter(|cell| !listed.contains(*cell))
        .cloned()
        .collect();
    if !cells.is_empty() {
        sections.push(Section {
            title: "Cells of other sweep files".into(),
            cells,
        });
    }

    let mut machines = of_kind("dot")
        .map(|path| drawing(path, &mut records, &outdated, &progress))
        .collect::<Result<Vec<_>>>()?;
    machines.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
    let (drawings, verdicts): (Vec<_>, Vec<_>) = machines.into_iter().unzip();
    ensure!(
        sections.len() + drawings.len() > 0,
        "{} holds no results of `nerode sweep` or `nerode run`",
        folder.display()
    );
    let page_sections = sections
        .iter()
        .map(|section| page_section(section, &records))
        .collect::<Result<_>>()?;
    let pending = listed
        .iter()
        .filter(|cell| !records.contains_key(*cell))
        .count();
    let mut seen = BTreeSet::new();
    let in_order = sections.iter().flat_map(|section| &section.cells);
    let in_order = in_order.filter(|&cell| seen.insert(cell));
    let rows = tidy::rows(&Vec::from_iter(
        in_order.filter_map(|cell| records.get(cell)),
    ));
    Ok(Page {
        title: folder
            .file_name()
            .unwrap_or(folder.as_os_str())
            .display()
            .to_string(),
        cells: records.len(),
        pending,
        sections: page_sections,
        machines: (!verdicts.is_empty()).then(|| table_of_machines(verdicts)),
        drawings,
        rows,
    })
}

/// The tables and plots of the cells in `section` that have scores.
fn page_section(section: &Section, records: &BTreeMap<String, Record>) -> Result<PageSection> {
    let records: Vec<&Record> = section
        .cells
        .iter()
        .filter_map(|cell| records.get(cell))
        .filter(|record| !record.scores.is_empty())
        .collect();
    let groups = groups(&records);
    let all = || records.iter().map(|record| &record.settings);
    let shared = all()
        .next()
        .map(|first| label(first, |key| !varies(all(), key)));
    Ok(PageSection {
        title: section.title.clone(),
        shared: shared.unwrap_or_default(),
        tables: (overview::table(&groups).into_iter().chain(tables(&groups))).collect(),
        plots: plots(&groups)?,
        examples: groups.iter().filter_map(wrong_answer).collect(),
    })
}

fn wrong_answer(group: &Group) -> Option<WrongAnswer> {
    let score = group.records[0]
        .scores
        .iter()
        .find(|score| score.is_first_failure())?;
    let failure = score.failures.first()?.clone();
    Some(WrongAnswer {
        label: group.name(|_| true),
        length: score.length,
        input: failure.input,
        expected: failure.expected,
        output: failure.output,
    })
}

fn table_of_machines(rows: Vec<TableRow>) -> Table {
    let header = ["states", "machine = truth", "network = machine"];
    let mut notes = vec!["Each certificate was checked again when this table was made.".into()];
    let mut entries = rows.iter().flat_map(|row| &row.entries);
    if entries.any(|entry| entry.text == "-") {
        notes.push("A dash means that the ground truth is not at hand.".into());
    }
    Table {
        caption: "Machines and proofs".into(),
        subject: "machine".into(),
        header: header.map(String::from).into(),
        rows,
        notes,
    }
}

/// The ground truth in the file that a cell names, if that is within reach.
fn task_file(record: &Record) -> Option<Task> {
    let input = Input::from(record.settings.get("task")?.as_str());
    let identity = input.identify(Default::default(), Default::default());
    if matches!(identity, Ok(Identity::BuiltIn(_))) {
        return None;
    }
    let task = input.task(Default::default(), None, &Context::unguarded(&()));
    task.ok()
        .filter(|task| task.machine().is_some() || task.context_free().is_some())
}

/// The certificate beside a machine is checked again here, against it and its model, so that the
/// page repeats no stale claim. A record whose proof fails that check loses it.
fn drawing(
    path: &Path,
    records: &mut BTreeMap<String, Record>,
    outdated: &BTreeMap<String, Record>,
    progress: &Progress,
) -> Result<(Drawing, TableRow)> {
    progress.status(format_args!("{}", path.display()));
    let machine = Machine::load(path)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let record = records.get(&*name);
    let verdict = record.and_then(|record| record.machine.as_ref());
    let certificate = path.with_extension("cert");
    let check = || {
        let model = path.with_extension("safetensors");
        let load = || Checkpoint::load(&model)?.into_model();
        let model = model.exists().then(load).transpose()?;
        verify::check(
            &Certificate::load(&certificate)?,
            model.as_deref(),
            Some(&machine),
            progress,
        )
    };
    let checked = certificate.exists().then(check);
    let is_proved = matches!(checked, Some(Ok(())));
    let proof = match checked {
        Some(Ok(())) => "proved at every length".to_owned(),
        Some(Err(reason)) => format!("the certificate is rejected: {reason}"),
        None if verdict.is_some_and(|verdict| verdict.proof == "refuted") => "refuted".to_owned(),
        None => "not proved".to_owned(),
    };
    progress.check()?;
    let title = |record: &Record| {
        let is_shown = |key: &str| ["task", "name", "arch", "level", "seed"].contains(&key);
        label(&record.settings, is_shown) + hardening(record)
    };
    let name = match (record, outdated.get(&*name)) {
        (Some(record), _) => title(record),
        (_, Some(record)) => format!("{}, from before its task's file changed", title(record)),
        _ => name.to_string(),
    };
    let equivalent = match verdict.and_then(|verdict| verdict.equivalent) {
        Some(true) => "yes",
        Some(false) => "no",
        None => "-",
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let summary = records.get_mut(&*stem).and_then(|it| it.machine.as_mut());
    if let Some(summary) = summary.filter(|summary| summary.proof == "proved" && !is_proved) {
        summary.proof = "unknown".into();
    }
    let entries = [machine.state_count().to_string(), equivalent.into(), proof];
    let row = TableRow {
        label: name.clone(),
        entries: entries.map(TableEntry::text).into(),
    };
    let picture = machine.svg().ok();
    Ok((Drawing { name, picture }, row))
}
