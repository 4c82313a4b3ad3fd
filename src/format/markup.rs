//! Diagrams for documents: Mermaid and TikZ. Parallel transitions share an arrow.

use petgraph::visit::EdgeRef;

use super::ring;
use crate::machine::{Kind, Machine, State};

fn accepts(machine: &Machine, state: State) -> bool {
    machine.kind() == Kind::Dfa && machine.state_output(state) == 1
}

fn node_text(machine: &Machine, state: State) -> String {
    match machine.kind() {
        Kind::Moore => format!(
            "{} / {}",
            machine.state_name(state),
            machine.outputs().name(machine.state_output(state))
        ),
        _ => machine.state_name(state).into_owned(),
    }
}

/// The source, target and label of each arrow.
fn arrows(machine: &Machine) -> Vec<(State, State, String)> {
    let (graph, _) = machine.graph();
    let arrows = graph.edge_references().map(|edge| {
        let from = edge.source().index() as State;
        let to = edge.target().index() as State;
        let labels = edge.weight().iter().map(|&input| {
            match (machine.kind(), machine.alphabet().name(input)) {
                (Kind::Mealy, name) => format!(
                    "{name}/{}",
                    machine.outputs().name(machine.step_output(from, input))
                ),
                (_, name) => name.to_owned(),
            }
        });
        (from, to, labels.collect::<Vec<_>>().join(", "))
    });
    arrows.collect()
}

/// Mermaid reads labels as Markdown and HTML, so punctuation is written as character codes.
fn escape_mermaid(text: &str) -> String {
    let character = |c: char| {
        if !c.is_ascii() || c.is_ascii_alphanumeric() || " ,/".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    text.chars().map(character).collect()
}

pub(crate) fn mermaid(machine: &Machine) -> String {
    let nodes = machine.states().map(|state| {
        let (open, close) = if accepts(machine, state) {
            ("(((", ")))")
        } else {
            ("((", "))")
        };
        format!(
            "  s{state}{open}\"{}\"{close}\n",
            escape_mermaid(&node_text(machine, state))
        )
    });
    let arrows = arrows(machine)
        .into_iter()
        .map(|(from, to, label)| format!("  s{from} -->|\"{}\"| s{to}\n", escape_mermaid(&label)));
    let body: String = nodes.chain(arrows).collect();
    format!(
        "flowchart LR\n  start[\" \"] --> s{}\n  style start fill:none,stroke:none\n{body}",
        machine.start()
    )
}

/// Characters that pdfLaTeX has only in formulas, each before its command there.
const MATHEMATICS: &str = "α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta \
    θ theta ι iota κ kappa λ lambda μ mu ν nu ξ xi π pi ρ rho σ sigma ς varsigma τ tau υ upsilon \
    φ varphi ϕ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma \
    Υ Upsilon Φ Phi Ψ Psi Ω Omega ∅ emptyset ≥ geq ≤ leq ≠ neq ≈ approx ≡ equiv ± pm × times \
    ÷ div · cdot ∘ circ ¬ neg ∧ wedge ∨ vee ⊕ oplus ∩ cap ∪ cup ∈ in ∉ notin ⊂ subset ⊆ subseteq \
    ∀ forall ∃ exists ⊤ top ⊥ bot ⊢ vdash ⊣ dashv ∞ infty → rightarrow ← leftarrow ↑ uparrow \
    ↓ downarrow ↔ leftrightarrow ⇒ Rightarrow ⟨ langle ⟩ rangle † dagger ‡ ddagger … ldots";

/// Text that LaTeX sets as it is, with no package and in any engine.
pub(crate) fn escape_tex(text: &str) -> String {
    let character = |c| match c {
        '\\' => r"\textbackslash{}".to_owned(),
        '^' | '~' | '"' | '`' => format!(r"\texttt{{\char{}}}", u32::from(c)),
        '<' | '>' | '|' => format!("${c}$"),
        '−' => "$-$".to_owned(),
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        ' '..='~' | '–' | '—' | '‘' | '’' | '“' | '”' => c.to_string(),
        'À'..='ÿ' if !"Ð×Þð÷þ".contains(c) => c.to_string(),
        _ => match MATHEMATICS.split_once(c) {
            Some((_, rest)) => {
                let command = rest.split_whitespace().next().unwrap_or_default();
                format!("$\\{command}$")
            }
            // An engine that reads Unicode gets the character, and pdfLaTeX its number.
            None => format!(
                r"\ifdefined\Umathcode {c}\else[U+{:04X}]\fi{{}}",
                u32::from(c)
            ),
        },
    };
    text.chars().map(character).collect()
}

pub(crate) fn tikz(machine: &Machine) -> String {
    let count = machine.state_count();
    let outward = |state| ring::angle(state, count).to_degrees();
    let nodes = machine.states().map(|state| {
        let [x, y] = ring::position(state, count).map(|unit| 3.0 * unit);
        let initial = if state == machine.start() {
            ", initial, initial where=below"
        } else {
            ""
        };
        let accepting = if accepts(machine, state) {
            ", accepting"
        } else {
            ""
        };
        format!(
            "  \\node[state{initial}{accepting}] (s{state}) at ({x:.2}, {y:.2}) {{{}}};\n",
            escape_tex(&node_text(machine, state))
        )
    });
    let arrows = arrows(machine).into_iter().map(|(from, to, label)| {
        let form = if from == to {
            format!(
                "out={:.0}, in={:.0}, loop",
                outward(from) + 20.0,
                outward(from) - 20.0
            )
        } else {
            "bend left=15".to_owned()
        };
        format!(
            "  \\path (s{from}) edge[{form}] node {{{}}} (s{to});\n",
            escape_tex(&label)
        )
    });
    let body: String = nodes.chain(arrows).collect();
    format!(
        "% Needs \\usetikzlibrary{{automata}}.\n\
         \\begin{{tikzpicture}}[->, >=stealth, auto, initial text=]\n\
         {body}\
         \\end{{tikzpicture}}\n"
    )
}
