//! The only file that names graphviz-pure: parsing DOT, laying it out, and rasterising.

use graphviz_pure::{Graph, GraphvizError, LayoutEngine, OutputFormat};
use graphviz_pure_parser::{Lexer, TokenKind};
use graphviz_pure_raster::RasterFormat;
use rustc_hash::FxHashMap;

use crate::error::{Error, ErrorKind, Result, ensure, error};

/// Edges between groups, as in `{a b} -> {c d}`, take far more memory than their text does.
const MOST_IMPLIED_EDGES: usize = 1_000_000;

/// What we use of a DOT file, with defaults applied and subgraphs flattened.
#[derive(Debug, PartialEq)]
pub(super) struct Digraph {
    pub(super) name: String,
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
    pub(super) bold: bool,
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
            bold: style.is_some_and(|style| style.contains("bold")),
            invisible: matches!(shape.as_str(), "none" | "point" | "plain" | "plaintext")
                || style.is_some_and(|style| style.contains("invis")),
        }
    }
}

/// Fails if groups of nodes stand for too many edges. This reads only the tokens, so that it can
/// run before the parser makes the edges; it may count too many, but never too few.
fn check_implied_edges(text: &str) -> Result<()> {
    #[derive(Default)]
    struct Scope {
        name: Option<String>,
        /// The nodes named in it.
        nodes: usize,
        /// The nodes before the last arrow, and those since.
        tails: usize,
        heads: usize,
    }
    let mut lexer = Lexer::new(text);
    let mut scope = Scope::default();
    let mut outer = Vec::new();
    let mut subgraph_sizes = FxHashMap::<String, usize>::default();
    let mut implied = 0usize;
    let mut last = TokenKind::Semi;
    // The name of a subgraph whose brace has not opened yet.
    let mut name = None;
    let mut is_in_list = false;
    loop {
        let token = lexer.next_token().map_err(located)?;
        let mut added = 0;
        match &token.kind {
            TokenKind::Eof => return Ok(()),
            TokenKind::LBracket | TokenKind::RBracket => {
                is_in_list = token.kind == TokenKind::LBracket
            }
            _ if is_in_list => {}
            TokenKind::Arrow | TokenKind::DashDash => {
                scope.tails = std::mem::take(&mut scope.heads)
            }
            TokenKind::Ident(text) | TokenKind::Quoted(text) | TokenKind::Html(text)
                if last == TokenKind::Subgraph =>
            {
                name = Some(text.clone());
            }
            _ if matches!(last, TokenKind::Colon | TokenKind::Plus | TokenKind::Equals) => {}
            TokenKind::RBrace => {
                let inner = std::mem::replace(&mut scope, outer.pop().unwrap_or_default());
                // A subgraph that is opened again has all its earlier nodes.
                added = inner.name.map_or(inner.nodes, |name| {
                    let size = subgraph_sizes.entry(name).or_default();
                    *size = size.saturating_add(inner.nodes);
                    *size
                });
            }
            kind => {
                let continues_statement = matches!(
                    last,
                    TokenKind::Arrow | TokenKind::DashDash | TokenKind::Comma | TokenKind::Subgraph
                ) || name.is_some()
                    || matches!(kind, TokenKind::Comma | TokenKind::Colon | TokenKind::Plus);
                if !continues_statement {
                    scope.tails = 0;
                    scope.heads = 0;
                }
                match kind {
                    TokenKind::LBrace => {
                        let inner = Scope {
                            name: name.take(),
                            ..Scope::default()
                        };
                        outer.push(std::mem::replace(&mut scope, inner));
                    }
                    TokenKind::Ident(_) | TokenKind::Quoted(_) | TokenKind::Html(_) => added = 1,
                    _ => {}
                }
            }
        }
        scope.nodes = scope.nodes.saturating_add(added);
        scope.heads = scope.heads.saturating_add(added);
        implied = implied.saturating_add(scope.tails.saturating_mul(added).saturating_sub(1));
        if implied > MOST_IMPLIED_EDGES {
            let error =
                error!("edges between groups of nodes pass the limit of {MOST_IMPLIED_EDGES}");
            return Err(error.of_kind(ErrorKind::Limit).on_line(token.line));
        }
        last = token.kind;
    }
}

pub(super) fn parse(text: &str) -> Result<Digraph> {
    check_implied_edges(text)?;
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
        let from = edge.tail.0 as usize;
        let to = edge.head.0 as usize;
        let mut label = edge.attrs.get("label").cloned().unwrap_or_default();
        if edge.attrs.is_html("label") {
            label = wiki_label(&label)
                .ok_or_else(|| error!("an edge from {:?} has an HTML label", nodes[from].id))?;
        }
        let ends = match edge.attrs.get("dir").map(String::as_str) {
            Some("back") => &[(to, from)][..],
            Some("both") => &[(from, to), (to, from)],
            _ => &[(from, to)],
        };
        edges.extend(ends.iter().map(|&(from, to)| Edge {
            from,
            to,
            label: label.clone(),
        }));
    }
    let comment = graph
        .graph_attrs
        .get("comment")
        .cloned()
        .unwrap_or_default();
    // Graphviz gives a graph without a name one that begins with `%`.
    let name = if graph.name.starts_with('%') {
        String::new()
    } else {
        graph.name
    };
    Ok(Digraph {
        name,
        comment,
        nodes,
        edges,
    })
}

/// The Automata Wiki's `a | b<br />out` as `a,b/out`. `None` for any other markup.
fn wiki_label(html: &str) -> Option<String> {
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

/// A graph in which everything has its place.
pub(crate) struct Layout(Graph);

impl Layout {
    /// Lays a graph out with the engine that it names, or else with `dot`.
    pub(crate) fn new(dot: &str) -> Result<Self> {
        let mut graph = graphviz_pure::parse_dot(dot)
            .map_err(located)?
            .into_output();
        let done = graphviz_pure::layout_graph(&mut graph, LayoutEngine::Dot);
        let () = done.map_err(located)?.into_output();
        Ok(Self(graph))
    }

    pub(crate) fn svg(&self) -> Result<String> {
        self.rendered(OutputFormat::Svg)
    }

    /// Every shape and text that is drawn, with its place and size.
    pub(crate) fn json(&self) -> Result<String> {
        self.rendered(OutputFormat::Json)
    }

    fn rendered(&self, format: OutputFormat) -> Result<String> {
        let text = graphviz_pure::render_graph(&self.0, format);
        Ok(text.map_err(located)?.into_output())
    }
}

/// Rasterises `svg`, at one pixel for each point.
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
