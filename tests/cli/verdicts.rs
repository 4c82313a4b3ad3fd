//! Nothing is said to hold, to be equivalent or to be proved unless it is.

use serde_json::Value;

use crate::shell::Shell;

#[track_caller]
fn one(shell: &Shell, line: &str, status: i32) -> Value {
    shell.json(line, status).remove(0)
}

/// It says nothing to `logout`, and stays logged in.
const SILENT_SERVER: &str = r#"while read step; do case $step in
    reset) said=DENIED; echo ready;; login) said=OK; echo OK;; logout) echo;; data) echo $said;;
esac; done"#;

#[test]
fn a_server_that_ignores_logout_in_silence_fails() {
    let shell = Shell::new();
    shell.write("server", SILENT_SERVER);
    let server = "--exec sh\tserver --reset reset";
    let learn = format!("learn {server} --alphabet login,logout,data --tests 50 --out m.dot");
    shell.json(&learn, 0);
    let property = "--never logout(!login)*data/OK";
    for file in ["m.dot", "m.json", "m.jff", "m.att"] {
        shell.json(&format!("convert m.dot {file}"), 0);
        let found = one(&shell, &format!("check {file} {property}"), 1);
        assert_eq!(found["counterexample"], "login logout data");
    }
    // An earlier release wrote an empty reply as it wrote a missing transition.
    let text = String::from_utf8(shell.read("m.dot")).unwrap();
    shell.write("old.dot", text.replace('ε', "∅"));
    assert_eq!(
        one(&shell, &format!("check old.dot {property}"), 1)["undecided"],
        "logout"
    );
    shell.json(&format!("test old.dot {server} --count-to 3"), 0);
}

#[test]
fn a_missing_transition_leaves_a_property_undecided() {
    let shell = Shell::new();
    let edges = r#"a -> b [label="x/1"] b -> a [label="y/2"]"#;
    shell.write("m.dot", format!("digraph {{ __start0 -> a; {edges} }}"));
    let done = shell.run("check m.dot --never x\tx");
    assert!(
        done.stdout
            .starts_with("cannot decide: never x\tx\n  y / ∅\n")
    );
    assert_eq!(done.status, 1);
    shell.json("check m.dot --never x\tx --assume-complete", 0);
    assert_eq!(
        one(&shell, "check m.dot --never y\tx", 1)["counterexample"],
        "x y x"
    );

    shell.write(
        "m.kiss2",
        ".i 1\n.o 2\n0 a b 00\n1 a a 11\n0 b a 1-\n1 b b 00\n",
    );
    let found = one(&shell, "check m.kiss2 --never 0\t0/11 --assume-complete", 1);
    assert_eq!(found["undecided"], "0 0");

    let states = r#"a [label="a|UNSAFE"] b [label="b|SAFE"] a -> b -> b [label=x]"#;
    shell.write("m.dot", format!("digraph {{ __start0 -> a; {states} }}"));
    assert_eq!(
        one(&shell, "check m.dot --never */UNSAFE", 1)["counterexample"],
        ""
    );
}

#[test]
fn a_task_is_compared_with_its_tapes() {
    let shell = Shell::new();
    let task = String::from_utf8(shell.read("task-v1.toml")).unwrap();
    assert!(task.contains("\"right\""));
    shell.write("left.toml", task.replacen("\"right\"", "\"left\"", 1));
    shell.write("same.toml", task);
    shell.json("compare same.toml task-v1.toml", 0);
    let found = one(&shell, "compare left.toml task-v1.toml", 1);
    assert!(
        found["reason"]
            .as_str()
            .unwrap()
            .contains("starts at the left")
    );
    shell.json("prove tapes-v3.safetensors same.toml", 0);
    shell.refuses(
        "prove tapes-v3.safetensors left.toml",
        "not for this task's tapes",
    );
    shell.json("verify tapes-v3.cert --machine same.toml", 0);
    shell.json("verify tapes-v3.cert --machine left.toml", 1);
}

#[test]
fn automata_are_compared_with_their_numbers() {
    let shell = Shell::new();
    for (name, [b, c]) in [("b", [99, 1]), ("c", [1, 99])] {
        shell.write("log.txt", "a b\n".repeat(b) + &"a c\n".repeat(c));
        shell.json(&format!("learn log.txt --unlabelled --out {name}.json"), 0);
    }
    assert_eq!(
        one(&shell, "compare b.json c.json", 1)["counterexample"],
        "a"
    );
    shell.json("convert b.json b.dot", 0);
    shell.json("compare b.json b.dot", 0);

    shell.write("one.att", "0 1 a 0.5\n1\n");
    shell.write("other.att", "0 1 a 1.5\n1\n");
    shell.write("plain.att", "0 1 a\n1\n");
    shell.json("compare one.att one.att", 0);
    shell.refuses("compare one.att other.att", "same weight");
    shell.refuses("compare plain.att other.att", "same weight");
}

#[test]
fn a_symbol_that_is_a_number_keeps_it_in_openfsts_table() {
    let shell = Shell::new();
    shell.write("zeros.toml", "alphabet = ['0', '1']\nregex = '0*'");
    shell.json("convert zeros.toml m.att", 0);
    assert_eq!(shell.read("m.att.syms"), b"<eps>\t0\n0\t2\n1\t1\n");
    // This is what fstprint writes after fstconnect.
    shell.write("back.att", "0\t0\t2\t2\n0\n");
    shell.json("compare back.att zeros.toml --symbols m.att.syms", 0);
}

/// A word's class is its count of `a` modulo `$(cat modulus)`. While the file `dies` is there, the
/// 41st answer is an error message.
const COUNTER: &str = r#"n=0; m=$(cat modulus); while read word; do
    n=$((n + 1)); [ $n = 41 ] && [ -e dies ] && { echo connection lost; exit 1; }
    count=0; for symbol in $word; do [ $symbol = a ] && count=$((count + 1)); done
    echo class$((count % m))
done"#;

#[test]
fn a_resumed_run_finds_the_machine_of_the_program_as_it_is_now() {
    let learn = "learn --exec sh\tscript --kind moore --alphabet a,b --tests 200 --out m.dot";
    for modulus in [3, 4] {
        let shell = Shell::new();
        shell.write("script", COUNTER);
        shell.write("modulus", "3");
        shell.write("dies", "");
        shell.refuses(learn, "the program ended");
        std::fs::remove_file(shell.path("dies")).unwrap();
        shell.write("modulus", modulus.to_string());
        let learned = one(&shell, learn, 0);
        assert_eq!(learned["states"], modulus);
        assert_eq!(learned["resumed"], if modulus == 3 { 40 } else { 0 });
    }
}

#[test]
fn no_guarantee_rests_on_a_saved_answer() {
    // It accepts nothing, and dies late. Once it is mended, it accepts one word.
    let script = r#"n=0; while read word; do
        n=$((n + 1)); [ $n = 150 ] && [ ! -e word ] && exit 1
        [ -e word ] && [ "$word" = "$(cat word)" ] && echo 1 || echo 0
    done"#;
    let learn = "learn --exec sh\tscript --alphabet a,b --tests 0 --bound 8 --out m.dot";
    for word in ["a b", "b a a b", "b b a b a"] {
        let shell = Shell::new();
        shell.write("script", script);
        shell.refuses(learn, "the program ended");
        shell.write("word", word);
        shell.json(learn, 0);
        assert_eq!(shell.pipe(word, "apply m.dot").stdout, "1\n");
    }
}

#[test]
fn a_failed_proof_leaves_no_certificate_of_another() {
    let shell = Shell::new();
    let prove = |machine| format!("prove model-v1.safetensors {machine} --out p.cert");
    shell.json(&prove("tomita4"), 0);
    shell.json(&prove("tomita7"), 1);
    assert!(!shell.path("p.cert").exists());
    shell.write("p.cert", "my notes");
    shell.json(&prove("tomita7"), 1);
    assert_eq!(shell.read("p.cert"), b"my notes");
}

#[test]
fn a_long_session_is_drawn_whole_or_not_at_all() {
    let shell = Shell::new();
    let state = |end: f64, to| {
        let transition = serde_json::json!({"event": "a", "to": to, "probability": 1.0 - end});
        serde_json::json!({"end": end, "transitions": [transition]})
    };
    for (name, states) in [
        ("rare", vec![state(2e-6, 0)]),
        ("trap", vec![state(1e-9, 1), state(0.0, 1)]),
    ] {
        let automaton = serde_json::json!({
            "format": "nerode-probabilistic-automaton", "version": 1,
            "alphabet": ["a"], "states": states,
        });
        shell.write(&format!("{name}.json"), automaton.to_string());
    }
    let sessions = shell.run("generate rare.json --count 3").stdout;
    assert!(
        sessions
            .lines()
            .any(|line| line.split(' ').count() > 100_000)
    );
    shell.refuses("generate trap.json", "had not ended");
}

#[test]
fn no_cell_begins_as_a_formula_and_each_reads_back() {
    let shell = Shell::new();
    let has_formula = |text: &str| {
        text.split(['\t', '\n'])
            .any(|it| it.starts_with(['=', '@']))
    };
    let edges = r#"a -> b -> a [label="=SUM(1)/@x"] a -> a [label="b/y"] b -> b [label="b/=z"]"#;
    shell.write("m.dot", format!("digraph {{ __start0 -> a; {edges} }}"));
    let examples = shell.run("generate m.dot --count 200").stdout;
    assert!(!has_formula(&examples), "{examples}");
    shell.write("traces.tsv", examples);
    shell.json("learn traces.tsv --out back.dot", 0);
    shell.json("compare back.dot m.dot", 0);

    let rows = (0..50).map(|case| format!("={case},=open\n={case},@a b\n"));
    shell.write(
        "log.csv",
        format!("session,event\n{}", String::from_iter(rows)),
    );
    shell.json("learn log.csv --unlabelled --out p.json", 0);
    assert!(!has_formula(&shell.run("score p.json log.csv").stdout));
    let sessions = shell.run("generate p.json").stdout;
    assert!(!has_formula(&sessions), "{sessions}");
    shell.write("drawn.txt", sessions);
    shell.json("score p.json drawn.txt", 0);
}

#[test]
fn an_automaton_converts_to_the_dfa_of_its_sessions() {
    let shell = Shell::new();
    for (file, flag) in [("s.jff", ""), ("s.dot", " --kind dfa")] {
        let line = format!("convert probabilistic-v1.json {file}{flag}");
        assert_eq!(one(&shell, &line, 0)["kind"], "dfa");
        shell.json(&format!("compare {file} probabilistic-v1.json"), 0);
    }
}

#[test]
fn a_run_whose_network_is_refuted_says_no() {
    let shell = Shell::new();
    let found = one(&shell, "run tomita7 --arch gru --steps 100 --restarts 0", 1);
    assert!(
        found["equivalent"] == true && found["proof"] == "refuted",
        "{found}"
    );
}
