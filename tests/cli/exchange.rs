//! Machines from other tools, and for them.

use serde_json::json;

use crate::shell::Shell;

#[test]
fn convert_keeps_names_and_states_until_asked_to_minimise() {
    let shell = Shell::new();
    shell.write(
        "m.dot",
        "digraph { __start0 -> 7; 7 [shape=doublecircle]; 3 \
     [shape=doublecircle]; 7 -> 3 -> 7 [label=a] }",
    );
    for format in ["jff", "att", "json"] {
        shell.json(&format!("convert m.dot m.{format}"), 0);
        let back = shell.run(&format!("convert m.{format} -")).stdout;
        assert!(
            back.contains("label=\"7\"") && back.contains("label=\"3\""),
            "{back}"
        );
    }
    assert_eq!(
        shell.json("convert m.dot small.att --minimise", 0)[0]["states"],
        1
    );
    assert_eq!(shell.run("convert m.dot - --to regex").stdout, "a*\n");
}

#[test]
fn info_says_what_was_read() {
    let shell = Shell::new();
    shell.write("nfa.jff", include_str!("../seeds/machine.jff"));
    shell.write("modern", include_str!("../seeds/modern.jflap"));
    shell.write("arcs.txt", "0 1 a a\n1 1 é é\n1\n");
    shell.write("words", "3 2\n1 0\n0 2 1 0\n1 0\n");
    for (file, expected) in [
        (
            "nfa.jff",
            json!({ "format": "jflap", "kind": "nfa", "states": 2, "minimal": 2 }),
        ),
        (
            "modern",
            json!({
                "format": "jflap", "kind": "dfa", "states": 2, "minimal": 3, "alphabet": ["a", "b"]
            }),
        ),
        (
            "arcs.txt",
            json!({ "format": "att", "kind": "dfa", "states": 2, "minimal": 3, "partial": true }),
        ),
        (
            "arcs.txt --kind mealy",
            json!({ "kind": "mealy", "outputs": ["a", "é"] }),
        ),
        (
            "words",
            json!({
                "format": "abbadingo", "words": 3, "distinct": 2, "positive": 2, "symbols": 2
            }),
        ),
        ("tomita3", json!({ "kind": "dfa", "states": 5 })),
        (
            "model-v1.safetensors",
            json!({ "kind": "model", "task": "tomita4" }),
        ),
        (
            "certificate-v1.cert",
            json!({ "kind": "certificate", "states": 4 }),
        ),
    ] {
        let facts = shell.json(&format!("info {file}"), 0).remove(0);
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&facts[key], value, "{key} of {file}"));
    }
}

#[test]
fn att_text_comes_with_the_symbol_table_that_openfst_needs() {
    let shell = Shell::new();
    shell.json("convert parity p.att", 0);
    assert_eq!(shell.read("p.att.syms"), b"<eps>\t0\n0\t2\n1\t1\n");
    shell.json("compare p.att parity", 0);
    // What fstprint makes of it after fstcompile.
    let numbered = "0\t0\t2\t2\n0\t1\t1\t1\n0\n1\t1\t2\t2\n1\t0\t1\t1\n";
    shell.write("back.att", numbered);
    shell.json("compare back.att parity", 1);
    shell.json("compare back.att parity --symbols p.att.syms", 0);
    shell.write("p.att", numbered);
    shell.json("compare p.att parity", 0);
}

#[test]
fn words_may_have_their_labels_in_another_file() {
    let shell = Shell::new();
    shell.write("main.tok", "0 1 1\n\n1 1 0 0\n");
    shell.write("answers", "0\n1\n1\n");
    shell.refuses("learn main.tok --out m.dot", "--label-file");
    let named = shell
        .json("info main.tok --label-file answers", 0)
        .remove(0);
    assert_eq!(
        [&named["positive"], &named["shortest"], &named["longest"]],
        [2, 0, 4]
    );
    shell.write("labels.txt", shell.read("answers"));
    assert_eq!(shell.json("info main.tok", 0)[0], named);
    shell.write("labels.txt", "0\n1\n");
    shell.refuses(
        "info main.tok",
        "labels.txt: it has 2 labels, and main.tok has 3 words",
    );
}

#[test]
fn a_file_that_is_not_text_is_named_as_what_it_is() {
    let shell = Shell::new();
    shell.write("m.fst", b"\xd6\xfd\xb2\x7e\x06\0\0\0vector");
    for (line, expected) in [
        (
            "compare model-v1.safetensors tomita4",
            "this is a checkpoint",
        ),
        ("convert certificate-v1.cert m.dot", "this is a certificate"),
        ("run gru-stacked.safetensors", "this is a safetensors file"),
        ("info gru.pt", "this is a PyTorch file"),
        ("info m.fst", "fstprint"),
    ] {
        shell.refuses(line, expected);
    }
}

#[test]
fn compare_joins_alphabets_and_lists_each_side() {
    let shell = Shell::new();
    for (name, regex) in [("one", "a*"), ("two", "a?|b"), ("wide", "a*|b[^\\s\\S]")] {
        shell.write(
            &format!("{name}.toml"),
            format!(
                "regex = '{regex}'\nalphabet = '{}'",
                if name == "one" { "a" } else { "b,a" }
            ),
        );
    }
    let compared = shell
        .json("compare one.toml two.toml --out diff.svg", 1)
        .remove(0);
    assert_eq!(
        (&compared["counterexample"], &compared["only_second"]),
        (&json!("b"), &json!(["b"]))
    );
    assert_eq!(compared["only_first"][0], "a a");
    assert!(
        String::from_utf8(shell.read("diff.svg"))
            .unwrap()
            .contains("#d55e00")
    );
    let same = shell.run("compare one.toml wide.toml");
    assert!(
        same.status == 0
            && same
                .stdout
                .contains("union of the two alphabets: one.toml lacks {b}"),
        "{}",
        same.stdout
    );
}

#[test]
fn symbols_stay_text_in_documents() {
    let shell = Shell::new();
    shell.write("m.att", "0\t0\t\"]<b>\\end{x}|%\n0\n");
    assert!(
        shell
            .run("convert m.att - --to mermaid")
            .stdout
            .contains("-->|\"#34;#93;#60;b#62;#92;end#123;x#125;#124;#37;\"|")
    );
    assert!(
        shell
            .run("convert m.att - --to tikz")
            .stdout
            .contains(r"]$<$b$>$\textbackslash{}end\{x\}$|$\%}")
    );
}

#[test]
fn hostile_and_foreign_files_are_refused_by_name() {
    let shell = Shell::new();
    let laughs = "<?xml version='1.0'?><!DOCTYPE s [<!ENTITY a 'ha'><!ENTITY b \
     '&a;&a;&a;'>]><structure>&b;</structure>";
    let blowup: String = (0..40)
        .map(|state| format!("{state} {0} a\n{state} {0} b\n", state + 1))
        .collect();
    for (name, text, expected) in [
        ("bomb.jff", laughs.to_owned(), "has a DTD"),
        (
            "deep.jff",
            "<a>".repeat(200_000),
            "nested more than 100 deep",
        ),
        (
            "quoted.jff",
            "<a b='/>'>".repeat(200_000),
            "nested more than 100 deep",
        ),
        (
            "closed.jff",
            "<a><!--</a>-->".repeat(200_000),
            "nested more than 100 deep",
        ),
        (
            "deep.dot",
            format!("digraph {}", "{".repeat(200_000)),
            "deep.dot",
        ),
        (
            "pda.jff",
            "<structure><type>pda</type></structure>".to_owned(),
            "pushdown",
        ),
        (
            "lost.jff",
            "<structure><type>fa</type>\n<transition><from>9</from></transition></structure>"
                .to_owned(),
            "line 2: a transition goes from",
        ),
        (
            "two.att",
            "0 0 a x\n0 0 a y\n0\n".to_owned(),
            "nondeterministic",
        ),
        (
            "bad.att",
            "0 1 a\nfinal\n".to_owned(),
            "line 2: expected an arc",
        ),
        (
            "blowup.att",
            format!("0 0 b\n0 0 a\n{}40\n", blowup.replacen("0 1 b\n", "", 1)),
            "passes the limit",
        ),
        ("empty.csv", " \n".to_owned(), "the file is empty"),
    ] {
        shell.write(name, text);
        shell.refuses(&format!("info {name}"), expected);
    }
}
