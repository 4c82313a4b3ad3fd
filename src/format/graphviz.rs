//! The only file that names graphviz-pure: parsing DOT, laying it out, and rasterising.

use graphviz_pure::GraphvizError;
use graphviz_pure_raster::RasterFormat;

use crate::error::{Error, Result, ensure, error};

/// What we use of a DOT file, with defaults applied and subgraphs flattened.
#[derive(Debug, PartialEq)]
pub(super) struct Digraph {
    pub(super) comment: String,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Node {
    pub(super) id: String,
    pub(super) label: Option<String>,
    pub(super) double_border: bool,
    pub(super) invisible: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) label: String,
}

/// The attributes of a node that matter.
pub(super) const NODE_KEYS: [&str; 4] = ["label", "shape", "style", "peripheries"];

impl Node {
    pub(super) fn new(
        id: &str,
        [label, shape, style, peripheries]: [Option<&str>; NODE_KEYS.len()],
    ) -> Self {
        let shape = shape.unwrap_or_default().to_lowercase();
        Self {
            id: id.to_owned(),
            label: label.filter(|&label| label != r"\N").map(str::to_owned),
            double_border: shape.starts_with("double") || peripheries == Some("2"),
            invisible: matches!(shape.as_str(), "none" | "point" | "plain" | "plaintext")
                || style.is_some_and(|style| style.contains("invis")),
        }
    }
}

pub(super) fn parse(text: &str) -> Result<Digraph> {
    let graph = graphviz_pure_parser::parse_dot(text).map_err(located)?;
    let mut nodes = Vec::new();
    for node in &graph.nodes {
        ensure!(
            !node.attrs.is_html("label"),
            "the node {:?} has an HTML label",
            node.name
        );
        nodes.push(Node::new(
            &node.name,
            NODE_KEYS.map(|key| node.attrs.get(key).map(String::as_str)),
        ));
    }
    let mut edges = Vec::new();
    for edge in &graph.edges {
        let (from, to) = (edge.tail.0 as usize, edge.head.0 as usize);
        let mut label = edge.attrs.get("label").cloned().unwrap_or_default();
        if edge.attrs.is_html("label") {
            label = plain(&label)
                .ok_or_else(|| error!("an edge from {:?} has an HTML label", nodes[from].id))?;
        }
        edges.push(Edge { from, to, label });
    }
    let comment = graph
        .graph_attrs
        .get("comment")
        .cloned()
        .unwrap_or_default();
    Ok(Digraph {
        comment,
        nodes,
        edges,
    })
}

/// The Automata Wiki's `a | b<br />out` as `a,b/out`. `None` for any other markup.
fn plain(html: &str) -> Option<String> {
    let (inputs, rest) = html.split_once("<br")?;
    let (_, output) = rest
        .split_once('>')
        .filter(|(_, output)| !inputs.contains('<') && !output.contains('<'))?;
    Some(format!(
        "{}/{}",
        inputs.replace('/', "&#47;").replace('|', ","),
        output.replace('/', "&#47;")
    ))
}

pub(crate) fn svg(dot: &str) -> Result<String> {
    Ok(graphviz_pure::render_dot(dot, "dot", "svg")
        .map_err(located)?
        .into_output())
}

/// One pixel for each point of `svg`.
pub(crate) fn png(svg: &str) -> Result<Vec<u8>> {
    let picture = graphviz_pure_raster::rasterize(svg, RasterFormat::Png, true);
    Ok(picture.map_err(located)?.into_output())
}

fn located(error: GraphvizError) -> Error {
    let cause = Error::new(error.message().trim());
    match error.line() {
        Some(line) => cause.on_line(line as usize),
        None => cause,
    }
}
