//! The plots of one grid.

use super::groups::{Group, Spread, by_task, label, model_keys, varies};
use crate::error::Result;
use crate::evaluate::accuracy::Score;
use crate::report::page::Plot;
use crate::report::plot::{Chart, Curve, INTERVAL, Mark, panels};

/// The most tasks that share a plot.
const MOST_TASKS: usize = 8;

/// A plot for each task or, where each task has one line, for several tasks.
pub(crate) fn plots(groups: &[Group]) -> Result<Vec<Plot>> {
    let mut parts = Vec::from_iter(by_task(groups));
    if parts.len() == groups.len() {
        parts = groups.chunks(MOST_TASKS).collect();
    }
    // A line keeps its colour from plot to plot, whether or not it has a †.
    let mut unmarked: Vec<String> = Vec::new();
    for part in &parts {
        for group in *part {
            let name = group.unmarked_name(|key| differs(part, key));
            if !unmarked.contains(&name) {
                unmarked.push(name);
            }
        }
    }
    let plots = parts.iter().map(|part| plot(part, &unmarked));
    overview(groups).into_iter().chain(plots).collect()
}

/// One figure with a panel for each task, if there are several tasks and several kinds of model.
fn overview(groups: &[Group]) -> Option<Result<Plot>> {
    let keys = model_keys(groups);
    let tasks = Vec::from_iter(by_task(groups));
    if tasks.len() < 2 || keys.is_empty() {
        return None;
    }
    let curve = |group: &Group| Curve {
        name: group.unmarked_name(|key| keys.contains(key)),
        marks: marks(group),
    };
    let curves = Vec::from_iter(
        tasks
            .iter()
            .map(|task| Vec::from_iter(task.iter().map(curve))),
    );
    let band = band(groups);
    let chart = |(task, curves): (&&'_ [Group], _)| Chart {
        curves,
        band: &band,
        ..shaded(task)
    };
    let mut charts = Vec::from_iter(
        tasks
            .iter()
            .zip(curves.iter().map(Vec::as_slice))
            .map(chart),
    );
    for (chart, task) in charts.iter_mut().zip(&tasks) {
        chart.title = task[0].task();
    }
    let subject = "all".to_owned();
    Some(panels(charts).map(|figure| Plot { subject, figure }))
}

/// An empty chart, on which the lengths that trained or picked these models are shaded.
fn shaded<'a>(groups: &[Group]) -> Chart<'a> {
    let records = groups.iter().flat_map(|group| &group.records);
    Chart {
        trained: records.map(|record| record.lengths).collect(),
        validated: groups.iter().filter_map(Group::validated).max(),
        ..Chart::default()
    }
}

/// What the bands round these groups' curves show.
fn band(groups: &[Group]) -> String {
    let seeds = || groups.iter().map(|group| group.records.len());
    match (seeds().min(), seeds().max()) {
        (_, Some(1)) => INTERVAL.to_owned(),
        (Some(1), _) => format!("lowest to highest seed; with one seed, its {INTERVAL}"),
        (Some(least), Some(most)) if least == most => {
            format!("lowest to highest of {most} seeds; the line is their mean")
        }
        _ => "lowest to highest seed; the line is their mean".to_owned(),
    }
}

fn differs(groups: &[Group], key: &str) -> bool {
    groups.len() == 1 || varies(groups.iter().map(|group| &group.shown), key)
}

fn plot(groups: &[Group], unmarked: &[String]) -> Result<Plot> {
    let is_shown = |key: &str| differs(groups, key);
    let reach = |group: &Group| group.trained_to().span();
    let is_even = groups.iter().all(|group| reach(group) == reach(&groups[0]));
    let curve = |group: &Group| Curve {
        name: match is_even {
            true => group.name(is_shown),
            false => format!("{}, trained to {}", group.name(is_shown), reach(group)),
        },
        marks: marks(group),
    };
    let pen = |group: &Group| {
        let name = group.unmarked_name(is_shown);
        unmarked.iter().position(|known| *known == name)
    };
    let title = label(&groups[0].shown, |key| !is_shown(key));
    let chart = Chart {
        title: &title,
        curves: &Vec::from_iter(groups.iter().map(curve)),
        pens: groups.iter().filter_map(pen).collect(),
        band: &band(groups),
        footnote: (groups.iter().any(Group::is_unfitted))
            .then_some("† some model did not fit its training lengths"),
        ..shaded(groups)
    };
    let is_one_task = groups.iter().all(|group| group.task() == groups[0].task());
    Ok(Plot {
        subject: if is_one_task { groups[0].task() } else { "" }.to_owned(),
        figure: chart.figure()?,
    })
}

fn marks(group: &Group) -> Vec<Mark> {
    let mark = |length| {
        let scores = group.scores(length, group.first_alpha());
        let mut seeds = Vec::from_iter(scores.filter_map(Score::mark));
        if group.records.len() == 1 {
            return seeds.pop();
        }
        let spread = Spread::of(seeds.iter().map(|seed| seed.accuracy))?;
        Some(Mark {
            length,
            is_depth: seeds[0].is_depth,
            accuracy: spread.mean,
            range: spread.range,
            majority: Spread::of(seeds.iter().filter_map(|seed| seed.majority)).map(|it| it.mean),
        })
    };
    group.lengths().into_iter().filter_map(mark).collect()
}
