//! How a large machine is drawn: by springs, with straight edges whose colours stand for their
//! labels.

use html_escape::encode_safe;

use super::diagram::{FONT, Line};
use super::marks::Mark;
use super::panel::{Bundle, Panel};
use super::{edge_label, layout};
use crate::format::dot::{Dot, START, escape, node_id};
use crate::machine::{Kind, Machine, NO_OUTPUT, State};
use crate::wording::shortened;

/// Okabe and Ito's colours, less the one that marks a change.
const EDGE_COLOURS: [&str; 6] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#000000",
];
const FILLS: [&str; 8] = [
    "#cfe3f5", "#fbe3b0", "#c2ebd9", "#f0d0e2", "#f7f2b0", "#dcd4f2", "#f6cbb8", "#dddddd",
];
const GREY: &str = "#606060";
/// With more edges for each state than this, colours would only blur.
const MOST_COLOURED_EDGES: usize = 8;
const LONGEST_NAME: usize = 16;

pub(super) fn draw(panels: &[Panel], dot: &mut Dot) {
    for (key, value) in [
        ("layout", "neato"),
        ("overlap", "false"),
        ("sep", "+12"),
        ("mode", "sgd"),
        ("pack", "40"),
        ("outputorder", "edgesfirst"),
        ("pad", "0.2"),
    ] {
        dot.setting(key, value);
    }
    let mut legend = Vec::new();
    for (index, panel) in panels.iter().enumerate() {
        legend.extend(SpringPanel::new(panel).draw(&"_".repeat(index), dot));
        legend.extend(panel.notes().iter().map(Line::html));
    }
    layout::caption(legend, dot);
}

struct SpringPanel<'a> {
    panel: &'a Panel<'a>,
    /// The edges between the states that are drawn.
    edges: Vec<Bundle>,
    /// Whether each state is drawn.
    kept: Vec<bool>,
}

impl<'a> SpringPanel<'a> {
    fn new(panel: &'a Panel<'a>) -> Self {
        let machine = panel.machine;
        // Nearly every state has an edge to a sink, and those would hide the rest.
        let mut kept = match machine.kind() {
            Kind::Dfa => machine.live_states(),
            _ => machine
                .states()
                .map(|state| !is_sink(machine, state))
                .collect(),
        };
        kept[machine.start() as usize] = true;
        let mut edges = panel.bundles();
        for edge in &edges {
            if panel.marks.on_edge(edge.source, &edge.inputs).is_some() {
                kept[edge.source as usize] = true;
                kept[edge.target as usize] = true;
            }
        }
        for state in machine.states() {
            kept[state as usize] |= panel.marks.on_state(state).is_some();
        }
        edges.retain(|edge| kept[edge.source as usize] && kept[edge.target as usize]);
        Self { panel, edges, kept }
    }

    /// Returns the lines of the legend, as HTML.
    fn draw(&self, prefix: &str, dot: &mut Dot) -> Vec<String> {
        let machine = self.panel.machine;
        let id = |state| format!("{prefix}{}", node_id(state));
        let start = format!("{prefix}{START}");
        let title = match self.panel.title {
            "" => "start".to_owned(),
            title => escape(title, ""),
        };
        // Like a state, it covers the edges that pass it.
        let attributes = [
            ("label", &*title),
            ("shape", "plain"),
            ("style", "filled"),
            ("fillcolor", "white"),
            FONT,
        ];
        dot.node(&start, &attributes);
        let classes = machine.outputs().names();
        let is_filled = machine.kind() == Kind::Moore && classes.len() <= FILLS.len();
        for state in machine.states().filter(|&state| self.kept[state as usize]) {
            self.draw_state(state, &id(state), is_filled, dot);
        }
        dot.edge(&start, &id(machine.start()), &[("penwidth", "2")]);

        let edges_per_state = self.edges.len().div_ceil(machine.state_count());
        let inputs = machine.alphabet().names();
        let is_coloured =
            inputs.len() <= EDGE_COLOURS.len() && edges_per_state <= MOST_COLOURED_EDGES;
        // The more edges there are, the more transparent each is.
        let grey = format!(
            "{GREY}{:02x}",
            (900 / edges_per_state.max(1)).clamp(24, 200)
        );
        for edge in &self.edges {
            let mark = self.panel.marks.on_edge(edge.source, &edge.inputs);
            let colours: Vec<_> = edge
                .inputs
                .iter()
                .filter_map(|&input| EDGE_COLOURS.get(input as usize))
                .copied()
                .collect();
            let (colour, width) = if let Some(mark) = mark {
                let width = if mark == Mark::Change { "5" } else { "2" };
                (mark.colour().to_owned(), width)
            } else if is_coloured {
                (colours.join(":"), "1")
            } else {
                (grey.clone(), "1")
            };
            let attributes = [
                ("color", &*colour),
                ("penwidth", width),
                ("arrowsize", "0.6"),
                ("tooltip", &escape(&self.label(edge), "")),
            ];
            dot.edge(&id(edge.source), &id(edge.target), &attributes);
        }

        let left_out = self.kept.iter().filter(|kept| !**kept).count();
        let size = format!("{} states, {} symbols", machine.state_count(), inputs.len());
        let mut legend = vec![match left_out {
            0 => size,
            1 => format!("{size}; the dead state is left out"),
            _ => format!("{size}; {left_out} dead states are left out"),
        }];
        if is_coloured {
            legend.push(legend_line("→", inputs, &EDGE_COLOURS));
        }
        if is_filled {
            legend.push(legend_line("●", classes, &FILLS));
        }
        legend
    }

    fn draw_state(&self, state: State, id: &str, is_filled: bool, dot: &mut Dot) {
        let machine = self.panel.machine;
        let name = escape(&shortened(&machine.state_name(state), LONGEST_NAME), "");
        let (label, shape, fill) = match machine.kind() {
            Kind::Dfa if machine.state_output(state) == 1 => (name, "doublecircle", FILLS[0]),
            Kind::Dfa | Kind::Mealy => (name, "circle", "white"),
            Kind::Moore => {
                let output = machine.state_output(state);
                let class = escape(&shortened(machine.outputs().name(output), LONGEST_NAME), "");
                let fill = if is_filled {
                    FILLS[output as usize]
                } else {
                    "white"
                };
                (format!(r"{name}\n{class}"), "circle", fill)
            }
        };
        let mark = self.panel.marks.on_state(state);
        let attributes = [
            ("label", &*label),
            ("color", mark.map_or("black", Mark::colour)),
            ("penwidth", if mark.is_some() { "3" } else { "1" }),
            ("shape", shape),
            ("style", "filled"),
            ("fillcolor", fill),
            ("fontsize", "10"),
            ("margin", "0"),
            ("width", "0.3"),
            FONT,
        ];
        dot.node(id, &attributes);
    }

    fn label(&self, edge: &Bundle) -> String {
        let lines = edge_label::lines(self.panel, edge, false);
        Vec::from_iter(lines.iter().map(Line::to_string)).join(" ")
    }
}

/// Whether `state` is the sink to which a Moore or Mealy machine's missing transitions go.
fn is_sink(machine: &Machine, state: State) -> bool {
    machine.alphabet().symbols().all(|input| {
        machine.next(state, input) == state
            && machine.outputs().name(machine.step_output(state, input)) == NO_OUTPUT
    })
}

/// Each name after a sign in its colour.
fn legend_line(sign: &str, names: &[String], colours: &[&str]) -> String {
    let entry = |(name, colour): (&String, &&str)| {
        let name = shortened(name, LONGEST_NAME);
        format!(
            r#"<font color="{colour}" point-size="24">{sign}</font> {}"#,
            encode_safe(&name)
        )
    };
    names
        .iter()
        .zip(colours)
        .map(entry)
        .collect::<Vec<_>>()
        .join("    ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::testing::random_machine;
    use crate::random::stream;
    use crate::word::Alphabet;

    #[test]
    fn every_live_state_and_edge_of_a_large_machine_is_drawn() {
        let svg = Machine::from_regex("(ab){50}", None)
            .unwrap()
            .svg()
            .unwrap();
        let count = |class: &str| svg.matches(&format!("class=\"{class}\"")).count();
        // The start has a node and an edge of its own.
        assert_eq!((count("node"), count("edge")), (102, 101));
        assert!(svg.contains("102 states, 2 symbols; the dead state is left out"));
    }

    #[test]
    fn symbols_stay_text_in_the_key_and_the_tooltips() {
        let names = Alphabet::new(["<script>", r#"\N"&lt;"#, "</font>'"]).unwrap();
        for kind in [Kind::Moore, Kind::Mealy] {
            let machine =
                random_machine(kind, names.clone(), names.clone(), 70, &mut stream(0, ""));
            let svg = machine.svg().unwrap();
            let options = roxmltree::ParsingOptions {
                allow_dtd: true,
                ..Default::default()
            };
            let picture = roxmltree::Document::parse_with_options(&svg, options).unwrap();
            assert!(
                !picture
                    .descendants()
                    .any(|node| node.has_tag_name("script"))
            );
            let texts: Vec<_> = picture
                .descendants()
                .filter_map(|node| node.text())
                .map(str::trim)
                .collect();
            for name in names.names() {
                assert!(texts.contains(&name.as_str()), "{name}");
            }
        }
    }
}
