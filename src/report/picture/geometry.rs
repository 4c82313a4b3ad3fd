//! Whether a laid-out picture has text that something else touches.

use serde::Deserialize;

use crate::error::{Error, Result};

type Point = [f64; 2];

/// How far letters reach above and below their baseline, as a share of the font's size.
const ASCENT: f64 = 0.75;
const DESCENT: f64 = 0.2;
/// A curve is followed in this many straight pieces.
const PIECES: usize = 16;

/// What we use of Graphviz's JSON. The graph, its nodes and its edges all have this form.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Object {
    #[serde(rename = "objects")]
    nodes: Vec<Object>,
    edges: Vec<Object>,
    #[serde(rename = "_draw_")]
    shape: Vec<Operation>,
    #[serde(rename = "_hdraw_")]
    head: Vec<Operation>,
    #[serde(rename = "_tdraw_")]
    tail: Vec<Operation>,
    #[serde(rename = "_ldraw_")]
    label: Vec<Operation>,
}

#[derive(Deserialize)]
#[serde(tag = "op")]
enum Operation {
    #[serde(rename = "F")]
    Font { size: f64 },
    #[serde(rename = "T")]
    Text { pt: Point, align: char, width: f64 },
    #[serde(rename = "e", alias = "E")]
    Ellipse { rect: [f64; 4] },
    #[serde(rename = "p", alias = "P")]
    Polygon { points: Vec<Point> },
    #[serde(rename = "b", alias = "B")]
    Curves { points: Vec<Point> },
    #[serde(other)]
    Other,
}

/// An upright rectangle.
#[derive(Clone, Copy)]
struct Area {
    least: Point,
    most: Point,
}

impl Area {
    /// The smallest rectangle that holds these points. With no point, it meets nothing.
    fn around<'a>(points: impl IntoIterator<Item = &'a Point>) -> Self {
        let (mut least, mut most) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        for point in points {
            for axis in 0..2 {
                least[axis] = least[axis].min(point[axis]);
                most[axis] = most[axis].max(point[axis]);
            }
        }
        Self { least, most }
    }

    fn meets(self, other: Self) -> bool {
        (0..2)
            .all(|axis| self.least[axis] < other.most[axis] && other.least[axis] < self.most[axis])
    }

    /// Whether the straight line between two points passes through it.
    fn is_cut_by(self, from: Point, to: Point) -> bool {
        let is_left =
            |x: f64, y: f64| (to[0] - from[0]) * (y - from[1]) > (to[1] - from[1]) * (x - from[0]);
        let ([left, bottom], [right, top]) = (self.least, self.most);
        self.meets(Self::around(&[from, to]))
            && (is_left(left, bottom) != is_left(right, top)
                || is_left(left, top) != is_left(right, bottom))
    }

    /// Whether it lies within the closed `outline`, given that it does not cross it.
    fn is_inside(self, outline: &[Point]) -> bool {
        let [x, y] = self.least;
        let is_crossed = |piece: &&[Point]| {
            let ([x0, y0], [x1, y1]) = (piece[0], piece[1]);
            (y0 > y) != (y1 > y) && x < x0 + (y - y0) / (y1 - y0) * (x1 - x0)
        };
        outline.windows(2).filter(is_crossed).count() % 2 == 1
    }
}

/// What is drawn for one node or edge.
struct Figure {
    is_node: bool,
    texts: Vec<Area>,
    strokes: Vec<Vec<Point>>,
    /// The rectangle that holds all the strokes.
    bounds: Area,
}

impl Figure {
    fn new(object: &Object, is_node: bool) -> Self {
        let operations = object.shape.iter().chain(&object.head).chain(&object.tail);
        let strokes = Vec::from_iter(operations.map(stroke));
        Self {
            is_node,
            texts: texts(&object.label),
            bounds: Area::around(strokes.iter().flatten()),
            strokes,
        }
    }

    fn is_drawn_over(&self, text: Area) -> bool {
        text.meets(self.bounds)
            && self.strokes.iter().any(|stroke| {
                let mut pieces = stroke.windows(2);
                pieces.any(|piece| text.is_cut_by(piece[0], piece[1]))
                    || (self.is_node && text.is_inside(stroke))
            })
    }
}

fn texts(label: &[Operation]) -> Vec<Area> {
    let mut areas = Vec::new();
    let mut font_size = 0.0;
    for operation in label {
        match *operation {
            Operation::Font { size } => font_size = size,
            Operation::Text { pt, align, width } => {
                let left = match align {
                    'l' => pt[0],
                    'r' => pt[0] - width,
                    _ => pt[0] - width / 2.0,
                };
                areas.push(Area {
                    least: [left, pt[1] - DESCENT * font_size],
                    most: [left + width, pt[1] + ASCENT * font_size],
                });
            }
            _ => {}
        }
    }
    areas
}

/// Points along what `operation` draws.
fn stroke(operation: &Operation) -> Vec<Point> {
    let shares = |count: usize| (0..=count).map(move |step| step as f64 / count as f64);
    match operation {
        &Operation::Ellipse {
            rect: [x, y, across, up],
        } => {
            let angles = shares(2 * PIECES).map(|share| share * std::f64::consts::TAU);
            angles
                .map(|angle| [x + across * angle.cos(), y + up * angle.sin()])
                .collect()
        }
        Operation::Polygon { points } => points.iter().chain(points.first()).copied().collect(),
        Operation::Curves { points } => {
            let curves = points.windows(4).step_by(3);
            curves
                .flat_map(|curve| shares(PIECES).map(|t| on_bezier(curve, t)))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn on_bezier(controls: &[Point], t: f64) -> Point {
    let s = 1.0 - t;
    let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
    [0, 1].map(|axis| {
        controls
            .iter()
            .zip(weights)
            .map(|(at, w)| at[axis] * w)
            .sum()
    })
}

/// How many labels in Graphviz's `json` touch another label, another node, or any edge.
pub(super) fn overlaps(json: &str) -> Result<usize> {
    let graph: Object = serde_json::from_str(json).map_err(Error::new)?;
    let nodes = graph.nodes.iter().map(|node| Figure::new(node, true));
    let edges = graph.edges.iter().map(|edge| Figure::new(edge, false));
    let figures = Vec::from_iter(nodes.chain(edges));
    let touches = |text: Area, owner: &Figure, other: &Figure| {
        if std::ptr::eq(owner, other) {
            return !owner.is_node && owner.is_drawn_over(text);
        }
        other.texts.iter().any(|&theirs| text.meets(theirs)) || other.is_drawn_over(text)
    };
    let is_touched = |owner: &&Figure| {
        let mut texts = owner.texts.iter();
        texts.any(|&text| figures.iter().any(|other| touches(text, owner, other)))
    };
    Ok(figures.iter().filter(is_touched).count())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::graphviz::Layout;

    #[test]
    fn text_is_touched_by_text_by_an_edge_and_by_a_node() {
        for (third, expected) in [
            (r#"c [pos="100,30" shape=plain]"#, 0),
            (r#"c [pos="100,3" shape=plain]"#, 1),
            (
                r#"c [pos="100,90" shape=plain]; d [pos="103,95" shape=plain]"#,
                2,
            ),
            (
                r#"c [pos="100,90" shape=plain]; d [pos="100,90" label=""]"#,
                1,
            ),
        ] {
            let dot = format!(
                r#"digraph {{ layout=nop2; splines=line; a [pos="0,0"]; b [pos="200,0"]; a -> b;
                {third} }}"#
            );
            let json = Layout::new(&dot).unwrap().json().unwrap();
            assert_eq!(overlaps(&json), Ok(expected), "{third}");
        }
    }
}
