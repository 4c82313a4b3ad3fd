//! Learning from logs that have no labels, and scoring sessions.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::shell::Shell;

/// A folder with the shop, 3,000 sessions of it in `normal.txt`, and what they teach in `m.json`.
fn shop() -> (Shell, Value) {
    let shell = Shell::new();
    shell.write("shop.json", include_str!("../../examples/shop.json"));
    shell.write("today.csv", include_str!("../../examples/today.csv"));
    shell.write(
        "normal.txt",
        shell.run("generate shop.json --count 3000").stdout,
    );
    let learned = shell
        .json("learn normal.txt --unlabelled --out m.json", 0)
        .remove(0);
    (shell, learned)
}

fn numbers(rows: &[Value], field: &str) -> Vec<f64> {
    rows.iter()
        .map(|row| row[field].as_f64().unwrap())
        .collect()
}

#[test]
fn each_method_finds_the_states_and_beats_ngrams() {
    let (shell, learned) = shop();
    assert_eq!(
        (&learned["kind"], &learned["sessions"]),
        (&json!("probabilistic"), &json!(3000))
    );
    for ngram in learned["ngram_perplexities"].as_array().unwrap() {
        assert!(learned["perplexity"].as_f64() < ngram.as_f64(), "{learned}");
    }
    shell.json("compare m.json shop.json --kind dfa", 0);
    for method in ["alergia", "likelihood"] {
        let line = format!("learn normal.txt --method {method} --out own.json");
        let own = shell.json(&line, 0).remove(0);
        assert_eq!(
            (&own["method"], &own["states"]),
            (&json!(method), &json!(5))
        );
    }
}

#[test]
fn the_order_of_the_lines_and_the_threads_change_nothing() {
    let (shell, _) = shop();
    let text = String::from_utf8(shell.read("normal.txt")).unwrap();
    shell.write("turned.txt", Vec::from_iter(text.lines().rev()).join("\n"));
    shell.json(
        "learn turned.txt --unlabelled --threads 1 --out turned.json",
        0,
    );
    assert!(shell.read("m.json") == shell.read("turned.json"));
}

#[test]
fn a_score_names_the_event_that_was_unexpected() {
    let (shell, _) = shop();
    let scores = shell.json("score m.json today.csv --session user", 1);
    let found = Vec::from_iter(scores.iter().map(|score| {
        let unexpected = &score["unexpected"];
        json!([
            score["session"],
            score["anomalous"],
            unexpected["position"],
            unexpected["event"]
        ])
    }));
    let expected = json!([
        ["ann", false, null, null],
        ["bob", true, 3, "pay"],
        ["cy", true, 2, "export"],
        ["dee", true, 4, null]
    ]);
    assert_eq!(json!(found), expected);
    assert_eq!(scores[2]["unexpected"]["unseen"], true);
    let exact = (0.9_f64 * 0.3 * 0.4 * 0.195).ln();
    assert!((numbers(&scores, "log_probability")[0] - exact).abs() < 0.15);
    assert_eq!(
        shell
            .json("score m.json today.csv --session user --only-anomalous", 1)
            .len(),
        3
    );
}

#[test]
fn a_score_names_the_count_that_is_odd_where_each_step_is_likely() {
    let (shell, _) = shop();
    shell.write("long.txt", format!("{}login logout", "denied ".repeat(12)));
    let score = shell.json("score m.json long.txt", 1).remove(0);
    assert_eq!(score["unexpected"], Value::Null);
    assert_eq!(
        (&score["odd_count"]["event"], &score["odd_count"]["count"]),
        (&json!("denied"), &json!(12))
    );
}

#[test]
fn fresh_normal_sessions_raise_about_the_alarms_that_were_asked_for() {
    let (shell, _) = shop();
    shell.write(
        "fresh.txt",
        shell
            .run("generate shop.json --count 10000 --seed 1")
            .stdout,
    );
    for (rate, expected) in [(0.01, 40..150), (0.1, 600..1200)] {
        let line = format!("score m.json fresh.txt --only-anomalous --false-alarms {rate}");
        let alarms = shell.json(&line, 1).len();
        assert!(expected.contains(&alarms), "{alarms} at {rate}");
    }
    let done = shell.run("score m.json fresh.txt --false-alarms 0.00001");
    assert!(
        done.stderr.contains("rest on 3000 sessions"),
        "{}",
        done.stderr
    );
}

#[test]
fn a_stream_is_answered_before_it_ends() {
    let (shell, _) = shop();
    let rows = "session,time,event\na,0,login\nb,1,login\na,2,logout\nc,100,login\n";
    for (flags, input, answers) in [
        ("", "login logout\n", &[false][..]),
        (" --gap 10", rows, &[false, true]),
    ] {
        let mut child = shell
            .command(&format!("score m.json --json{flags}"))
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        for &anomalous in answers {
            let score: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
            assert_eq!(score["anomalous"], anomalous);
        }
        drop(stdin);
        assert_eq!(
            child.wait().unwrap().code(),
            Some(answers.contains(&true).into())
        );
    }
}

#[test]
fn interleaved_inputs_and_outputs_give_a_mealy_machine() {
    let shell = Shell::new();
    // A lamp that `press` toggles. Every word of four inputs is a session; the last row is first.
    let mut rows = Vec::new();
    for session in 0..16 {
        let mut is_on = false;
        for time in 0..4 {
            let presses = session >> time & 1 == 1;
            is_on ^= presses;
            let [input, output] = [
                if presses { "press" } else { "look" },
                if is_on { "on" } else { "off" },
            ];
            rows.push((time, session, input, output));
        }
    }
    rows.sort_by(|a, b| b.cmp(a));
    let table = String::from_iter(rows.iter().map(|(t, s, i, o)| format!("{t},{s},{i},{o}\n")));
    let objects = rows.iter().map(|(t, s, i, o)| {
        format!(
            "{}\n",
            json!({"time": t, "session": s, "input": i, "output": o})
        )
    });
    shell.write("usual.csv", format!("time,session,input,output\n{table}"));
    shell.write("own.csv", format!("at,who,sent,got\n{table}"));
    shell.write("usual.jsonl", String::from_iter(objects));
    let own = "own.csv --session who --time at --input-column sent --output-column got";
    for data in [
        "usual.csv",
        "usual.jsonl",
        "usual.jsonl --session session",
        own,
    ] {
        shell.json(&format!("learn {data} --out m.dot"), 0);
        assert_eq!(shell.json("info m.dot", 0)[0]["states"], 2, "{data}");
        let answer = shell.pipe("look press look press", "apply m.dot").stdout;
        assert!(answer.contains("off on on off"), "{data}: {answer}");
    }
}

#[test]
fn version_1_automata_open_and_agree() {
    let shell = Shell::new();
    shell.write(
        "few.txt",
        "login logout\ndenied login view add pay receipt logout\n",
    );
    let [json, dot, prism] = ["json", "dot", "prism"].map(|extension| {
        let file = format!("probabilistic-v1.{extension}");
        let facts = shell.json(&format!("info {file}"), 0).remove(0);
        assert_eq!(
            (&facts["kind"], &facts["states"]),
            (&json!("probabilistic"), &json!(5))
        );
        numbers(
            &shell.json(&format!("score {file} few.txt"), 0),
            "log_probability",
        )
    });
    assert_eq!(dot, prism);
    assert!(json.iter().zip(dot).all(|(a, b)| (a - b).abs() < 0.02));
    let text = String::from_utf8(shell.read("probabilistic-v1.json")).unwrap();
    shell.write(
        "later.json",
        text.replace("\"version\": 1", "\"version\": 3"),
    );
    shell.refuses("info later.json", "version 3");
}

#[test]
fn a_picture_hides_what_is_rare() {
    let (shell, _) = shop();
    let [all, common] = ["", " --hide-rare 0.05"].map(|flag| {
        shell
            .run(&format!("convert m.json - --to svg{flag}"))
            .stdout
    });
    assert!(all.contains("refund") && all.contains("grey"));
    assert!(!common.contains("refund") && common.contains("1 rarer transition"));
}

#[test]
fn each_fault_names_its_cause() {
    let (shell, _) = shop();
    shell.write("late.csv", "session,time,event\na,1,login\na,soon,logout\n");
    shell.write("empty.txt", "");
    shell.write("two.csv", "session,event\n1,in\n2,in\n1,out\n2,out\n");
    for (line, cause) in [
        (
            "learn today.csv --unlabelled --session who",
            "no column is called \"who\"; the columns are time, user, event",
        ),
        ("learn today.csv --unlabelled", "name it with --session"),
        ("learn today.csv --session user", "--unlabelled"),
        (
            "learn late.csv --unlabelled",
            "late.csv, line 3: \"soon\" is no time",
        ),
        ("learn normal.txt", "--unlabelled"),
        ("learn two.csv", "--unlabelled"),
        ("learn empty.txt --unlabelled", "the log has no event"),
        (
            "learn normal.txt --unlabelled --method rpni",
            "rpni needs labels",
        ),
    ] {
        shell.refuses(&format!("{line} --out x.json"), cause);
    }
    shell.refuses(
        "score dfa-v1.json normal.txt",
        "not a probabilistic automaton",
    );
    shell.refuses(
        "convert tomita4 m.prism",
        "a finite machine cannot be written as prism",
    );
    shell.refuses(
        "learn m.json --unlabelled --out x.json",
        "this is a machine",
    );

    shell.write("either.txt", "0 1 1\n1 1 0\n0 0 1\n1 0 0\n");
    for flag in ["", " --unlabelled"] {
        let said = shell
            .run(&format!("learn either.txt --out x.json{flag}"))
            .stderr;
        assert!(
            said.contains("label") && said.contains("--unlabelled"),
            "{said}"
        );
    }
}
