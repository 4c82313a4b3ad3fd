use rand::RngExt;

use super::layout::Style;
use super::*;
use crate::machine::Kind;
use crate::machine::testing::random_machine;
use crate::random::stream;
use crate::word::Alphabet;

/// Long symbols, and most transitions are loops.
fn protocol_machine(states: u32, seed: u64) -> Machine {
    let inputs = [
        "ConnectWithWill",
        "ACK+PSH(V,V,1)",
        "Subscribe",
        "quit",
        "UNLISTEN",
    ];
    let outputs = [
        "c1_ConnectionClosed__c2_Empty",
        "TIMEOUT",
        "503 Bad sequence of commands",
    ];
    let mut rng = stream(seed, "");
    let cells = (0..states).flat_map(|state| (0..5).map(move |input| (state, input)));
    let (next, emit) = cells
        .map(|(state, input)| {
            let target = match input {
                0 => (state + 1) % states,
                _ if rng.random_ratio(2, 5) => rng.random_range(0..states),
                _ => state,
            };
            (target, rng.random_range(0..3u32))
        })
        .unzip();
    let (inputs, outputs) = (Alphabet::new(inputs), Alphabet::new(outputs));
    Machine::from_table(Kind::Mealy, inputs.unwrap(), outputs.unwrap(), next, emit)
}

fn overlaps(machine: &Machine) -> usize {
    let picture = Picture::of_machines(&[Panel::plain(machine)], None).unwrap();
    picture.overlaps().unwrap()
}

#[test]
fn long_labels_touch_nothing_though_they_would_beside_their_edges() {
    let mut beside = 0;
    for seed in 0..12 {
        let machine = protocol_machine(3 + seed as u32, seed);
        assert_eq!(overlaps(&machine), 0, "{seed}");
        let diagram = labelled::diagram(&Panel::plain(&machine));
        let picture = Style::Beside.picture(&[diagram], Dot::default()).unwrap();
        beside += picture.overlaps().unwrap();
    }
    assert!(beside > 0);
}

#[test]
fn short_labels_touch_nothing() {
    let symbols = || Alphabet::new(["a", "b", "c"]).unwrap();
    for seed in 0..15 {
        let kind = [Kind::Dfa, Kind::Moore, Kind::Mealy][seed % 3];
        let mut rng = stream(seed as u64, "");
        let machine = random_machine(kind, symbols(), Alphabet::binary(), 1 + seed, &mut rng);
        assert_eq!(overlaps(&machine), 0, "{seed}");
    }
}

#[test]
fn a_textbook_machine_is_drawn_as_in_a_textbook() {
    for regex in [
        "(10)*",
        "0*1*0*1*",
        "(1|01|001)*0?0?",
        "(00|11|(01|10)(00|11)*(01|10))*",
    ] {
        let machine = Machine::from_regex(regex, None).unwrap();
        let diagram = labelled::diagram(&Panel::plain(&machine));
        let picture = Style::Beside.picture(&[diagram], Dot::default()).unwrap();
        assert_eq!(picture.overlaps(), Ok(0), "{regex}");
    }
}

#[test]
fn a_title_may_hold_a_control_character() {
    let machine = Machine::from_regex("a", None).unwrap();
    let panel = Panel {
        title: "a\u{1}b",
        ..Panel::plain(&machine)
    };
    let picture = Picture::of_machines(&[panel], None).unwrap();
    assert!(picture.layout.svg().unwrap().contains(">a b<"));
}

#[test]
fn symbols_stay_text() {
    let symbols = Alphabet::new(["<script>", r#"\N"&lt;"#]).unwrap();
    let svg = Machine::dfa(symbols, vec![0, 0], vec![1]).svg().unwrap();
    assert!(
        svg.contains(r">&lt;script&gt;, \N&quot;&amp;lt;</text>"),
        "{svg}"
    );
}

#[test]
fn symbols_stay_text_in_boxes() {
    let names = [
        "<b>a rather long name</b>",
        r#"\N\E"&lt;\\ and so on"#,
        "]]>\u{ffff}",
    ];
    let symbols = || Alphabet::new(names).unwrap();
    let machine = random_machine(Kind::Mealy, symbols(), symbols(), 9, &mut stream(0, ""));
    let svg = machine.svg().unwrap().replace("&#160;", " ");
    assert!(svg.contains("in a state") && !svg.contains("<b>"), "{svg}");
    assert!(svg.contains(r"\N\E&quot;&amp;lt;\\ and so on"), "{svg}");
}

#[test]
fn a_large_machine_is_refused() {
    let error = Machine::from_regex("a{500}", None)
        .unwrap()
        .svg()
        .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("502 states is too large to draw")
    );
}
