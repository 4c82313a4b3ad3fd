//! Lines with bands and markers, drawn so that none hides another.

use plotters::prelude::*;

use super::figure::{Area, COLOURS, Drawn};

type Pixel = (i32, i32);

/// Points that are no further apart than this would hide each other.
const NEAR: i32 = 2;
const DASH: f64 = 9.0;
/// Between markers that would coincide.
const SPACING: i32 = 8;
/// The most room that they take together.
const WIDEST: i32 = 48;

/// A colour and a shape of marker. The shapes tell lines apart in grey too.
#[derive(Clone, Copy)]
pub(super) struct Pen(pub(super) usize);

impl Pen {
    fn colour(self) -> RGBColor {
        COLOURS[self.0 % COLOURS.len()]
    }

    pub(super) fn band(self) -> ShapeStyle {
        self.colour().mix(0.16).filled()
    }

    pub(super) fn stroke(self, area: &Area, from: Pixel, to: Pixel) -> Drawn {
        area.draw(&PathElement::new([from, to], self.colour().stroke_width(2)))
    }

    /// Five shapes and seven colours repeat only after 35 lines.
    pub(super) fn marker(self, area: &Area, (x, y): Pixel) -> Drawn {
        let style = self.colour().filled();
        let corners: &[Pixel] = match self.0 % 5 {
            0 => return area.draw(&Circle::new((x, y), 4, style)),
            1 => &[(-3, -3), (3, -3), (3, 3), (-3, 3)],
            2 => &[(0, -5), (5, 4), (-5, 4)],
            3 => &[(0, -5), (5, 0), (0, 5), (-5, 0)],
            _ => &[(0, 5), (5, -4), (-5, -4)],
        };
        let corners = corners.iter().map(|(right, down)| (x + right, y + down));
        area.draw(&Polygon::new(Vec::from_iter(corners), style))
    }
}

pub(super) struct Line {
    pub(super) pen: Pen,
    pub(super) points: Vec<Pixel>,
    /// The edges of its band, below and above each point.
    pub(super) low: Vec<Pixel>,
    pub(super) high: Vec<Pixel>,
}

impl Line {
    /// Whether it runs through all of `points`, with or without a marker there.
    fn passes(&self, points: &[Pixel]) -> bool {
        points.iter().all(|&(x, y)| {
            self.points.windows(2).any(|pair| {
                let ((left, first), (right, last)) = (pair[0], pair[1]);
                let height = first + (last - first) * (x - left) / (right - left).max(1);
                (left..=right).contains(&x) && (height - y).abs() <= NEAR
            })
        })
    }

    fn has_marker_at(&self, (x, y): Pixel) -> bool {
        let is_near = |point: &Pixel| (point.0 - x).abs() <= NEAR && (point.1 - y).abs() <= NEAR;
        self.points.iter().any(is_near)
    }
}

/// Where lines coincide they take turns, a dash each, and their markers stand side by side.
pub(super) fn draw_lines(area: &Area, lines: &[Line]) -> Drawn {
    for line in lines {
        let outline = line.low.iter().chain(line.high.iter().rev());
        let mut outline = Vec::from_iter(outline.copied());
        if let [(x, low), (_, high)] = outline[..] {
            outline = vec![(x - 6, low), (x + 6, low), (x + 6, high), (x - 6, high)];
        }
        area.draw(&Polygon::new(outline, line.pen.band()))?;
    }
    // This line's place among those that `is_there`, and their number.
    let turn = |index: usize, is_there: &dyn Fn(&Line) -> bool| {
        let count = |lines: &[Line]| lines.iter().filter(|line| is_there(line)).count();
        let before = count(&lines[..index]);
        (before, before + 1 + count(&lines[index + 1..]))
    };
    for (index, line) in lines.iter().enumerate() {
        for pair in line.points.windows(2) {
            let (place, count) = turn(index, &|other| other.passes(pair));
            for (from, to) in dashes(pair[0], pair[1], place, count) {
                line.pen.stroke(area, from, to)?;
            }
        }
    }
    for (index, line) in lines.iter().enumerate() {
        for &(x, y) in &line.points {
            let (place, count) = turn(index, &|other| other.has_marker_at((x, y)));
            let (place, count) = (place as i32, count as i32);
            let spacing = SPACING.min(WIDEST / count).max(1);
            let offset = (2 * place + 1 - count) * spacing / 2;
            line.pen.marker(area, (x + offset, y))?;
        }
    }
    Ok(())
}

/// The parts of a segment that fall to the line in `place`, of `count` that share it.
fn dashes(from: Pixel, to: Pixel, place: usize, count: usize) -> Vec<(Pixel, Pixel)> {
    if count == 1 {
        return vec![(from, to)];
    }
    let (across, down) = (f64::from(to.0 - from.0), f64::from(to.1 - from.1));
    let rounds = (across.hypot(down) / DASH / count as f64).round().max(1.0);
    let parts = rounds as usize * count;
    let point = |part: usize| {
        let along = |span: f64| (span * part as f64 / parts as f64).round() as i32;
        (from.0 + along(across), from.1 + along(down))
    };
    let dashes = (place..parts).step_by(count);
    dashes.map(|part| (point(part), point(part + 1))).collect()
}

#[cfg(test)]
mod tests {
    use super::super::figure::Figure;
    use super::*;

    #[test]
    fn equal_lines_share_their_length_and_hide_nothing() {
        let line = |pen| {
            let points = vec![(0, 50), (270, 50)];
            Line {
                pen: Pen(pen),
                low: points.clone(),
                high: points.clone(),
                points,
            }
        };
        let figure = Figure::plotted(100, |area| draw_lines(area, &[0, 1, 2].map(line)));
        let svg = figure.unwrap().svg();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let strokes = document
            .descendants()
            .filter(|node| node.has_tag_name("polyline"));
        let mut strokes = Vec::from_iter(strokes.map(|node| node.attribute("points").unwrap()));
        strokes.sort_unstable();
        strokes.dedup();
        assert_eq!(strokes.len(), 30);
        for colour in ["#0072B2", "#D55E00", "#009E73"] {
            assert_eq!(svg.matches(&format!("stroke=\"{colour}\"")).count(), 10);
        }
    }
}
