//! The picture of hidden space, and of one word's drift through it.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::figure::{Area, COLOURS, Drawn, FONT, Figure, LEGEND_ROW, WIDTH, label};
use crate::error::Result;
use crate::machine::State;

const PLANE_HEIGHT: u32 = 520;
const DRIFT_HEIGHT: u32 = 230;
const MARGIN: u32 = 16;
const X_LABELS: u32 = 46;
const Y_LABELS: u32 = 62;
/// More states than this are neither named nor listed.
const MOST_NAMED: usize = 32;
const LEGEND_COLUMNS: usize = 4;
/// A longer word's steps are not joined, since the lines would hide everything.
const LONGEST_JOINED: usize = 60;
const GREY: RGBColor = RGBColor(140, 140, 140);

type Position = (f64, f64);

/// The sampled hidden states that belong to one state of the machine.
pub(crate) struct Cloud {
    pub(crate) state: State,
    pub(crate) name: String,
    /// What the state gives, in a word or two; or nothing.
    pub(crate) output: String,
    pub(crate) points: Vec<Position>,
    pub(crate) centroid: Position,
}

/// Where the network is after one prefix of the word.
pub(crate) struct Stop {
    pub(crate) length: usize,
    pub(crate) state: State,
    pub(crate) position: Position,
    /// To the centroid of `state`, and to the nearest other one, in all dimensions.
    pub(crate) distances: [Option<f64>; 2],
    pub(crate) is_wrong: bool,
}

pub(crate) struct SpacePicture {
    pub(crate) clouds: Vec<Cloud>,
    /// The centroids that a state-regularized network has among its weights.
    pub(crate) learned: Vec<Position>,
    /// The word as a message shows it.
    pub(crate) word: String,
    /// Empty if there is no word.
    pub(crate) path: Vec<Stop>,
    /// The share of the variance along each axis.
    pub(crate) explained: [f64; 2],
}

/// Black is kept for marks. Beyond the palette, hues go round by the golden ratio.
fn colour(state: State) -> RGBAColor {
    match COLOURS[..COLOURS.len() - 1].get(state as usize) {
        Some(colour) => colour.to_rgba(),
        None => {
            let lightness = 0.3 + 0.12 * f64::from(state % 3);
            HSLColor((f64::from(state) * 0.618_034).fract(), 0.65, lightness).to_rgba()
        }
    }
}

impl SpacePicture {
    pub(crate) fn figure(&self) -> Result<Figure> {
        let legend_rows = self.named().len().div_ceil(LEGEND_COLUMNS) + self.notes().len();
        let legend_height = LEGEND_ROW * legend_rows as u32 + MARGIN;
        let drift_height = u32::from(!self.path.is_empty()) * DRIFT_HEIGHT;
        Figure::plotted(PLANE_HEIGHT + legend_height + drift_height, |area| {
            let (plane, rest) = area.split_vertically(PLANE_HEIGHT);
            let (legend, drift) = rest.split_vertically(legend_height);
            self.draw_plane(&plane)?;
            self.draw_legend(&legend)?;
            if !self.path.is_empty() {
                self.draw_drift(&drift)?;
            }
            Ok(())
        })
    }

    fn named(&self) -> &[Cloud] {
        if self.clouds.len() <= MOST_NAMED {
            &self.clouds
        } else {
            &[]
        }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = vec![
            "Dots: hidden states, coloured by the machine's state. Rings: each state's centroid."
                .to_owned(),
        ];
        if !self.learned.is_empty() {
            notes.push("Squares: the network's own centroids.".to_owned());
        }
        if !self.path.is_empty() {
            notes.push(format!("Outlined dots: along {}.", label(&self.word, 76)));
            notes.push("Crosses: where the network and the machine differ.".to_owned());
        }
        notes
    }

    /// Both axes have one scale, so that distances look as they are.
    fn ranges(&self) -> [Range<f64>; 2] {
        let sampled = self.clouds.iter().flat_map(|cloud| &cloud.points);
        let walked = self.path.iter().map(|stop| &stop.position);
        let all = sampled.chain(walked).chain(&self.learned);
        let bounds = |values: Vec<f64>| {
            let low = values.iter().copied().fold(0.0, f64::min);
            (low, values.into_iter().fold(0.0, f64::max))
        };
        let (xs, ys) = all.copied().unzip();
        let axes = [
            (bounds(xs), f64::from(WIDTH - 2 * MARGIN - Y_LABELS)),
            (bounds(ys), f64::from(PLANE_HEIGHT - 2 * MARGIN - X_LABELS)),
        ];
        let scales = axes.map(|((low, high), pixels)| (high - low) / pixels);
        let scale = 1.2 * scales[0].max(scales[1]).max(1e-6);
        axes.map(|((low, high), pixels)| {
            let middle = low.midpoint(high);
            middle - scale * pixels / 2.0..middle + scale * pixels / 2.0
        })
    }

    fn draw_plane(&self, area: &Area) -> Drawn {
        let [xs, ys] = self.ranges();
        let mut chart = ChartBuilder::on(area)
            .margin(MARGIN)
            .x_label_area_size(X_LABELS)
            .y_label_area_size(Y_LABELS)
            .build_cartesian_2d(xs, ys)?;
        let title = |axis: usize| {
            let share = 100.0 * self.explained[axis];
            format!("component {} ({share:.0}% of the variance)", axis + 1)
        };
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.06))
            .label_style(FONT)
            .x_desc(title(0))
            .y_desc(title(1))
            .draw()?;
        let opacity = if self.path.is_empty() { 0.5 } else { 0.25 };
        for cloud in &self.clouds {
            let style = colour(cloud.state).mix(opacity).filled();
            chart.draw_series(cloud.points.iter().map(|&at| Circle::new(at, 3, style)))?;
        }
        let square = |&at| EmptyElement::at(at) + Rectangle::new([(-4, -4), (4, 4)], BLACK);
        chart.draw_series(self.learned.iter().map(square))?;

        if self.path.len() <= LONGEST_JOINED + 1 {
            let positions = self.path.iter().map(|stop| stop.position);
            chart.draw_series(LineSeries::new(positions, BLACK.mix(0.4)))?;
        }
        chart.draw_series(self.path.iter().map(|stop| {
            EmptyElement::at(stop.position)
                + Circle::new((0, 0), 4, BLACK.filled())
                + Circle::new((0, 0), 3, colour(stop.state).filled())
        }))?;
        let wrong = self.path.iter().filter(|stop| stop.is_wrong);
        chart.draw_series(wrong.map(|stop| Cross::new(stop.position, 7, BLACK.stroke_width(2))))?;

        chart.draw_series(self.clouds.iter().map(|cloud| {
            EmptyElement::at(cloud.centroid)
                + Circle::new((0, 0), 9, WHITE.stroke_width(4))
                + Circle::new((0, 0), 9, colour(cloud.state).stroke_width(2))
        }))?;
        let above = TextStyle::from(FONT).pos(Pos::new(HPos::Center, VPos::Bottom));
        chart.draw_series(self.named().iter().map(|cloud| {
            let name = Text::new(label(&cloud.name, 12), (0, -12), above.clone());
            EmptyElement::at(cloud.centroid) + name
        }))?;
        Ok(())
    }

    fn draw_legend(&self, area: &Area) -> Drawn {
        let left = (MARGIN + Y_LABELS) as i32;
        let column_width = (WIDTH as i32 - left) / LEGEND_COLUMNS as i32;
        let mut rows = (0..).map(|row| row * LEGEND_ROW as i32 + 10);
        for (clouds, y) in self.named().chunks(LEGEND_COLUMNS).zip(&mut rows) {
            for (column, cloud) in (0..).zip(clouds) {
                let x = left + column * column_width;
                area.draw(&Circle::new((x + 5, y), 5, colour(cloud.state).filled()))?;
                let text = format!("{} {}", label(&cloud.name, 12), cloud.output);
                area.draw(&Text::new(label(&text, 20), (x + 16, y - 6), FONT))?;
            }
        }
        for (note, y) in self.notes().into_iter().zip(rows) {
            area.draw(&Text::new(note, (left, y - 6), FONT))?;
        }
        Ok(())
    }

    fn draw_drift(&self, area: &Area) -> Drawn {
        let longest = self.path.last().map_or(0, |stop| stop.length).max(1) as f64;
        let distances = self.path.iter().flat_map(|stop| stop.distances).flatten();
        let farthest = distances.fold(1e-3, f64::max);
        let mut chart = ChartBuilder::on(area)
            .margin(MARGIN)
            .x_label_area_size(X_LABELS)
            .y_label_area_size(Y_LABELS)
            .build_cartesian_2d(-0.01 * longest..1.02 * longest, 0.0..1.1 * farthest)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.06))
            .label_style(FONT)
            // With no more ticks than symbols, each falls on a whole number.
            .x_labels((longest as usize + 1).min(10))
            .y_labels(5)
            .x_label_formatter(&|length| format!("{:.0}", length.abs()))
            .x_desc(
                "symbols read (coloured: to the state's own centroid; grey: to the nearest other)",
            )
            .y_desc("distance")
            .draw()?;
        let at = |stop: &Stop, which: usize| Some((stop.length as f64, stop.distances[which]?));
        let others = self.path.iter().filter_map(|stop| at(stop, 1));
        chart.draw_series(others.map(|at| Circle::new(at, 2, GREY.mix(0.6).filled())))?;
        let stops_here = || {
            self.path
                .iter()
                .filter_map(|stop| Some((stop, at(stop, 0)?)))
        };
        chart.draw_series(
            stops_here().map(|(stop, at)| Circle::new(at, 3, colour(stop.state).filled())),
        )?;
        let wrong = stops_here().filter(|(stop, _)| stop.is_wrong);
        chart.draw_series(wrong.map(|(_, at)| Cross::new(at, 6, BLACK.stroke_width(2))))?;
        Ok(())
    }
}
