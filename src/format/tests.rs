use proptest::prelude::*;

use super::*;
use crate::machine::testing::{random_machine, seeded};
use crate::random::stream;

fn awkward_alphabet() -> impl Strategy<Value = Alphabet> {
    let name = r#"[a1"<>|/\\,:&;#{}()ελN-]{1,4}( b)?|&amp;|\\n|a:1|\[0-9\]|GET /x|a, b/c"#;
    prop::collection::btree_set(name, 1..4).prop_map(|names| Alphabet::new(names).unwrap())
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_format_round_trips(
        kind in prop::sample::select(vec![Kind::Dfa, Kind::Moore, Kind::Mealy]),
        inputs in awkward_alphabet(),
        outputs in awkward_alphabet(),
        states in 1..5usize,
        seed: u64,
    ) {
        let outputs = if kind == Kind::Dfa { Alphabet::binary() } else { outputs };
        let machine = random_machine(kind, inputs, outputs, states, &mut stream(seed, ""));
        let dialects = <dot::Dialect as crate::choice::Choice>::all();
        let dots = dialects.map(|dialect| (InputFormat::Dot, dot::write(&machine, dialect)));
        let mut texts = Vec::from_iter(dots);
        texts.push((InputFormat::Json, json::write(&machine)));
        texts.push((InputFormat::Jflap, jflap::write(&machine)));
        if kind != Kind::Moore {
            texts.push((InputFormat::Att, att::write(&machine).unwrap()));
        }
        for (format, text) in texts {
            let read = parse_machine(&text, format, None).unwrap().machine;
            prop_assert_eq!((read.kind(), read.state_count()), (kind, states));
            prop_assert_eq!(read.alphabet(), machine.alphabet());
            prop_assert_eq!(read.counterexample(&machine).unwrap(), None);
            prop_assert!(format != InputFormat::Json || read == machine);
        }
    }
}

fn reading(text: &str) -> Result<ParsedMachine> {
    parse_machine(text, InputFormat::guess(Path::new(""), text), None)
}

fn as_att(text: &str, table: Option<&str>) -> Result<ParsedMachine> {
    let table = table.map(|table| SymbolTable::parse(table, Path::new("t.syms")).unwrap());
    att::parse(text, None, &table.map(|table| [table.clone(), table]))
}

/// `note` is part of the notes, or empty if there must be none.
#[track_caller]
fn assert_language(found: Result<ParsedMachine>, regex: &str, note: &str) {
    let ParsedMachine { machine, notes, .. } =
        found.unwrap_or_else(|error| panic!("{regex}: {error}"));
    let expected = Machine::from_regex(regex, Some(machine.alphabet())).unwrap();
    assert_eq!(machine.counterexample(&expected).unwrap(), None, "{regex}");
    let notes = notes.join("; ");
    assert!(
        notes.contains(note) && notes.is_empty() == note.is_empty(),
        "{regex}: {notes}"
    );
}

#[track_caller]
fn assert_answer(found: Result<ParsedMachine>, word: &str, answer: &str) {
    let machine = found.unwrap().machine;
    assert_eq!(
        machine.answer(&machine.alphabet().parse(word).unwrap()),
        answer
    );
}

#[test]
fn weights_and_empty_labels_mean_what_they_do_to_openfst() {
    for (text, regex, note) in [
        ("0 1 a a\n0 2 b b\n1\n2 Infinity", "a", ""),
        ("0 1 a a\n0 1 b b Infinity\n1", "a", ""),
        (
            "0 1 a 2\n1 1 b 3\n1",
            "ab*",
            "read as an acceptor's weights",
        ),
        ("0 1 1\n1 1 2 3\n1", "12*", "weights are ignored"),
        ("0 1 a 0.5\n1 1 b 3\n1 2", "ab*", "weights are ignored"),
        (
            "0 1 97 97\n1 2 0 0\n2 3 98 98\n3",
            "97 98",
            "0 reads nothing",
        ),
        ("0 1 1\n1 2 0\n2", "10", "0 is read as a symbol"),
        ("0 1 0\n0 0 1\n1 1 0\n1 0 1\n1", "[01]*0", ""),
        ("0 1 a\n1 2 ɛ\n2 3 @0@\n3", "a", ""),
        ("0 1 α\n1 2 ε\n2", "αε", ""),
    ] {
        assert_language(as_att(text, None), regex, note);
    }
    assert_answer(as_att("0 0 a 2\n0 0 b 3\n0", None), "a b", "2 3");
}

#[test]
fn a_symbol_table_settles_names_numbers_and_the_empty_label() {
    let table = Some("- 0\n0 1\n1 2\nε 3\n");
    assert_language(as_att("0 1 2\n1 2 0\n2 3 1\n3 4 3\n4", table), "10ε", "");
    assert_language(as_att("0 1 1\n1 2 -\n2 3 0\n3 4 ε\n4", table), "10ε", "");
    let error = as_att("0 1 1\n1 2 7\n2", table).map(drop).unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 2: the symbol table t.syms lacks \"7\""
    );
}

#[test]
fn other_tools_dot_means_what_it_does_to_them() {
    let fst = |arcs: &str| {
        format!("digraph FST {{ 1 [label=\"1/2\", shape=doublecircle] 0 [style=bold] {arcs} }}")
    };
    assert_language(
        reading(&fst(r#"0 -> 1 [label="a/0.5"] 1 -> 0 [label="<eps>"]"#)),
        "a+",
        "weights",
    );
    assert_language(reading(&fst(r#"0 -> 1 [label="a:a"]"#)), "a", "weights");
    assert_answer(
        reading(&fst(r#"0 -> 1 [label="a:x/1"] 1 -> 1 [label="b:y"]"#)),
        "ab",
        "x y",
    );

    let fringe = |class: u8| {
        format!(
            "digraph DFA {{ 0 [label=root shape=box]; I -> 0; 0 [label=\"0 #9 fin: 0:3 , \
            {class}:1 , \n path: 1:4 , \"]; 0 -> 1 [label=\"a \"]; 1 [label=\"1 #6 fin: {class}:4 \
            , \n path: 0:9 , \"]; 1 -> 0 [label=\"a \"] }}"
        )
    };
    assert_language(reading(&fringe(1)), "a(aa)*", "FlexFringe");
    assert_answer(reading(&fringe(2)), "a", "2");

    let mona = |stay: &str, go: &str| {
        reading(&format!(
            "digraph MONA_DFA {{ 2 [shape=doublecircle]; init [shape=plaintext]; init -> 1; 1 -> 1 \
             [label=\"{stay}\"]; 1 -> 2 [label=\"{go}\"]; 2 -> 2 [label=true] }}"
        ))
    };
    assert_language(mona("~a", "a"), "~a* a .*", "formulas");
    assert_language(
        mona("~a & ~b | a & b", "~(a & b) & (b | a)"),
        "(~a&~b|a&b)* (a&~b|~a&b) .*",
        "formulas",
    );

    let plain = |label: &str| {
        reading(&format!(
            "digraph {{ 0 [style=bold] 2 [peripheries=2] 0 -> 1 [label=a] 1 -> 2 \
             [label=\"{label}\"] }}"
        ))
    };
    for label in ["ɛ", "ε", "𝜀", "<epsilon>", "@0@"] {
        assert_language(plain(label), "a", "the bold node");
    }
    for label in ["!a", "a & b", "[0-9]"] {
        assert!(plain(label).unwrap().notes[1].contains("is read as one symbol"));
    }
}

#[test]
fn a_range_in_jflap_is_each_of_its_characters() {
    let text = "<structure><type>fa</type>\
        <state id='0'><initial/></state><state id='1'><final/></state>\
        <transition><from>0</from><to>1</to><read>[5-8]</read></transition></structure>";
    assert_language(reading(text), "5|6|7|8", "");
}

#[test]
fn automata_libs_fields_give_its_dfa_or_nfa() {
    let text = |rows: &str| {
        format!(
            r#"{{"states": [0, 1], "input_symbols": ["a", "b"], "transitions": {rows},
            "initial_state": 0, "final_states": [1]}}"#
        )
    };
    assert_language(
        reading(&text(r#"{"0": {"a": 1}, "1": {"b": 0}}"#)),
        "a(ba)*",
        "",
    );
    assert_language(
        reading(&text(r#"{"0": {"a": [0, 1]}, "1": {"": [0], "b": [1]}}"#)),
        "a[ab]*",
        "",
    );
}

#[test]
fn kiss2_rows_stand_for_every_input_that_they_match() {
    let text = "# a latch\n.i 2\n.o 2\n.r off\n1- * on 1-\n11 on on -1\n0- on off 00 # reset\n0- \
        off off 01\n.e\n";
    assert_answer(reading(text), "01 11 11 00", "01 1- 11 00");
    assert_eq!(reading(text).unwrap().states, 2);
}

#[test]
fn what_cannot_be_read_is_refused_for_its_own_reason() {
    let names = |separator| {
        (0..1100)
            .map(|node| node.to_string())
            .collect::<Vec<_>>()
            .join(separator)
    };
    let spaced = names(" ");
    let listed = names(",");
    for (text, expected) in [
        (
            ".i 1\n.o 1\n- a a 0\n1 a b 0\n".to_owned(),
            "line 4: this row contradicts",
        ),
        (".i 1\n.o 1\n.p 2\n0 a a 0\n".to_owned(), ".p counts 2 rows"),
        (
            ".i 2\n.o 1\n0 a a 0\n".to_owned(),
            "line 3: expected as many input bits",
        ),
        (
            format!(".i 40\n.o 1\n{} a a 0\n", "-".repeat(40)),
            "the limit is 16",
        ),
        (
            r#"{"transitions": []}"#.to_owned(),
            "no machine that nerode knows",
        ),
        (
            r#"digraph MONA_DFA { i -> 1; 1 -> 1 [label="0 1\nX,1"] }"#.to_owned(),
            "bit tracks",
        ),
        (
            r#"digraph MONA_DFA { i -> 1; 1 -> 1 [label="a & (b"] }"#.to_owned(),
            "is no formula",
        ),
        (
            format!("digraph {{\n{{{spaced}}} -> {{{spaced}}} }}"),
            "line 2: edges between groups",
        ),
        (
            format!("digraph {{ {listed} -> {listed} }}"),
            "edges between groups",
        ),
        (
            format!("digraph {{ subgraph s {{{spaced}}} subgraph s {{}} -> subgraph s {{}} }}"),
            "edges between groups",
        ),
    ] {
        let error = reading(&text).map(drop).unwrap_err().to_string();
        assert!(error.contains(expected), "{expected}: {error}");
    }
    let fan =
        format!("digraph {{ {{{spaced}}} {{{spaced}}} i -> a; a -> {{{spaced}}} [label=x] }}");
    assert_eq!(reading(&fan).unwrap().states, 1101);
}

#[test]
fn an_empty_reply_and_a_missing_transition_stay_apart_in_every_format() {
    let text = r#"digraph { __start0 -> p; p -> q [label="a/"]; q -> p [label="b/x"] }"#;
    let machine = reading(text).unwrap().machine;
    let texts = [
        dot::write(&machine, Default::default()),
        json::write(&machine),
        jflap::write(&machine),
        att::write(&machine).unwrap(),
    ];
    for text in texts {
        assert_answer(reading(&text), "a b b", "ε x ∅");
    }
    assert_answer(reading(&text.replace("a/", "a/∅")), "a b b", "ε x ∅");
    let json = include_str!("../../tests/fixtures/mealy-v2.json");
    assert_answer(reading(json), "login logout logout", "OK ε ∅");
    assert_eq!(reading(json).unwrap().machine.state_count(), 3);
    let dot = include_str!("../../tests/fixtures/mealy-v2.dot");
    assert_answer(reading(dot), "3,4 GET /x", "a/b, c/d ε");
}

#[test]
fn a_large_table_is_written_without_its_sink_and_read_back_whole() {
    let arcs = String::from_iter((0..400).map(|at| format!("{at} {} e{at}\n", at + 1)));
    let chain = reading(&(arcs + "400\n")).unwrap().machine;
    for machine in [chain.minimised(), chain] {
        let text = json::write(&machine);
        assert_eq!(text.matches("\"input\"").count(), 400);
        assert_eq!(reading(&text).unwrap().machine, machine);
    }
}

#[test]
fn labels_mean_what_their_authors_meant() {
    let dot = |edges: &str| reading(&format!("digraph {{ __start0 -> p; {edges} }}"));
    let paths = r#"p -> p [label="GET /a/b / 200, PUT /a / 4/5"]"#;
    assert_answer(dot(paths), "GET /a/b PUT /a", "200 4/5");
    let others = r#"p -> q [label="a/1"] p -> p [label="b/2"] q -> q [label="Other/3"]"#;
    assert_answer(dot(others), "b a b a", "2 1 3 3");
    assert_language(dot("q [peripheries=2] q -> p [label=a dir=back]"), "a", "");
    assert_language(
        dot("q [peripheries=2] p -> q [label=a dir=both]"),
        "a(aa)*",
        "",
    );
    assert_language(as_att("0 1 a\n1 2 <EPS>\n2", None), "a", "");
    let jflap = "<structure><type>fa</type>\
        <state id='0'><initial/></state><state id='1'><final/></state>\
        <transition><from>0</from><to>0</to><read>a</read></transition>\
        <transition><from>0</from><to>1</to><read>ε</read></transition></structure>";
    assert_language(reading(jflap), "a*", "");
    for (edges, expected) in [
        (r#"p -> p [label="GET /cart/200"]"#, "either slash"),
        (
            r#"q [peripheries=2] p -> p [label="[ / push([)"] p -> q [label=x]"#,
            "pushdown",
        ),
        (
            r#"q [peripheries=2] p -> q [label="a, Z -> AZ"]"#,
            "pushdown",
        ),
    ] {
        let error = dot(edges).map(drop).unwrap_err().to_string();
        assert!(error.contains(expected), "{edges}: {error}");
    }
}

#[test]
fn other_tools_get_symbols_that_they_can_read() {
    let symbols = Alphabet::new(["GET /x", "a&b", "3,4"]).unwrap();
    let machine = Machine::dfa(symbols, vec![0; 3], vec![0]);
    let text = dot::write(&machine, Default::default());
    assert!(
        !text.contains("&#") && text.contains("label=\"GET /x\""),
        "{text}"
    );
    // It accepts nothing, so it has no final state by which to tell the format.
    let text = att::write(&machine).unwrap();
    assert!(!text.contains(' '), "{text}");
    assert_eq!(
        reading(&text).unwrap().machine.counterexample(&machine),
        Ok(None)
    );
}

#[test]
fn a_label_that_is_one_symbol_and_the_number_of_another_is_refused() {
    let error = as_att("0 0 1 1\n0", Some("<eps> 0\n0 1\n1 2\n")).map(drop);
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("both a symbol and the number")
    );
}
