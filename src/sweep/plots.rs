//! The plots of one grid.

use super::groups::{Group, Spread, label, varies};
use crate::error::Result;
use crate::evaluate::accuracy::Score;
use crate::report::page::Plot;
use crate::report::plot::{Chart, Curve, INTERVAL, Mark};

/// The most tasks that share a plot.
const MOST_TASKS: usize = 8;

/// A plot for each task or, where each task has one line, for several tasks.
pub(crate) fn plots(groups: &[Group]) -> Result<Vec<Plot>> {
    let mut parts = Vec::from_iter(groups.chunk_by(|a, b| a.task() == b.task()));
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
    parts.iter().map(|part| plot(part, &unmarked)).collect()
}

fn differs(groups: &[Group], key: &str) -> bool {
    groups.len() == 1 || varies(groups.iter().map(|group| &group.shown), key)
}

fn plot(groups: &[Group], unmarked: &[String]) -> Result<Plot> {
    let is_shown = |key: &str| differs(groups, key);
    let curve = |group: &Group| Curve {
        name: group.name(is_shown),
        marks: marks(group),
    };
    let pen = |group: &Group| {
        let name = group.unmarked_name(is_shown);
        unmarked.iter().position(|known| *known == name)
    };
    let title = label(&groups[0].shown, |key| !is_shown(key));
    let seeds = || groups.iter().map(|group| group.records.len());
    let band = match (seeds().min(), seeds().max()) {
        (_, Some(1)) => INTERVAL.to_owned(),
        (Some(1), _) => format!("lowest to highest seed; with one seed, its {INTERVAL}"),
        (Some(least), Some(most)) if least == most => {
            format!("lowest to highest of {most} seeds; the line is their mean")
        }
        _ => "lowest to highest seed; the line is their mean".to_owned(),
    };
    let chart = Chart {
        title: &title,
        curves: &Vec::from_iter(groups.iter().map(curve)),
        pens: groups.iter().filter_map(pen).collect(),
        band: &band,
        footnote: (groups.iter().any(Group::is_unfitted))
            .then_some("† some model did not fit its training lengths"),
        trained: groups
            .iter()
            .map(|group| group.records[0].lengths)
            .collect(),
        validated: groups.iter().filter_map(Group::validated).max(),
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
            accuracy: spread.mean,
            range: spread.range,
        })
    };
    group.lengths().into_iter().filter_map(mark).collect()
}
