//! One harness for every way of extracting; hardening; and the pictures of networks.

use std::collections::BTreeMap;

use nerode::job::{self, PointKind};
use nerode::{Grammar, Machine};

use crate::shell::Shell;

const METHODS: [&str; 4] = ["cluster", "merge", "lstar", "lstar --black-box"];

#[test]
fn every_method_recovers_the_grammar_from_every_kind_of_network() {
    let shell = Shell::new();
    for (grammar, arch) in [
        ("tomita7", "sr-gru"),
        ("tomita2", "sr-lstm"),
        ("tomita3", "gru"),
        ("dyck-1-depth-2", "lstm"),
        ("third-last", "rnn"),
    ] {
        shell.json(&format!("train {grammar} --arch {arch} --out model"), 0);
        for method in METHODS {
            let found = &shell.json(
                &format!("extract model --out found.dot --method {method}"),
                0,
            )[0];
            assert!(
                found["converged"] == true && found["fidelity"] == 1.0,
                "{arch}, {method}: {found}"
            );
            shell.json(&format!("compare found.dot {grammar}"), 0);
        }
    }
}

#[test]
fn a_network_with_no_small_machine_gets_the_best_one_and_a_warning() {
    let shell = Shell::new();
    shell.json(
        "import tanh-double.safetensors --alphabet a,b,c --nonlinearity tanh --out model",
        0,
    );
    // This network rejects nearly all long words, so `fidelity` says little. On these, chance gets
    // 0.5.
    let words = crate::import::words(&["a", "b", "c"], 6);
    let answers = |subject: &str| shell.pipe(&words, &format!("apply {subject}")).stdout;
    let agreement = |machine: &str| {
        let (theirs, ours) = (answers("model"), answers(machine));
        let on_label = |label| {
            let asked = || {
                theirs
                    .lines()
                    .zip(ours.lines())
                    .filter(|pair| pair.0 == label)
            };
            asked().filter(|pair| pair.1 == label).count() as f64 / asked().count() as f64
        };
        on_label("0").midpoint(on_label("1"))
    };
    for (number, method) in METHODS.into_iter().enumerate() {
        let done = shell.run(&format!(
            "extract model --out found-{number}.dot --max-states 12 --json --method {method}"
        ));
        let found: serde_json::Value = serde_json::from_str(&done.stdout).unwrap();
        assert!(
            done.stderr.contains("only the best one found"),
            "{method}: {found}"
        );
        let least = shell.json(
            &format!("extract model --out least-{number}.dot --max-states 1 --method {method}"),
            1,
        );
        let scores = ["least", "found"].map(|name| agreement(&format!("{name}-{number}.dot")));
        // L* keeps to the one state, which is right on just one label.
        if method.starts_with("lstar") {
            assert_eq!((&least[0]["states"], scores[0]), (&1.into(), 0.5));
        } else {
            assert!(0.5 < scores[0], "{method}: {scores:?}");
        }
        assert!(scores[0] < scores[1], "{method}: {scores:?}");
        assert!(found["states"].as_u64().unwrap() <= 16, "{method}: {found}");
    }
}

#[test]
fn the_least_budget_still_gives_a_machine() {
    let shell = Shell::new();
    for model in ["model", "controller", "transformer"] {
        for method in METHODS {
            let line = format!(
                "extract {model}-v1.safetensors --max-states 1 --out m.json --method {method}"
            );
            let done = shell.run(&format!("{line} --json"));
            let found: serde_json::Value = serde_json::from_str(&done.stdout).unwrap();
            assert!(found["states"].as_u64() >= Some(1), "{line}");
            assert_eq!(
                done.status,
                i32::from(found["converged"] == false),
                "{line}"
            );
        }
    }
}

const ORDINARY: &str = "--labels prefix --hidden-noise 0 --shrink 0";

fn table(shell: &Shell, name: &str) -> Vec<BTreeMap<String, String>> {
    let mut reader = csv::Reader::from_path(shell.path(name)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

fn text(shell: &Shell, name: &str) -> String {
    String::from_utf8(shell.read(name)).unwrap()
}

/// All the numbers in a checkpoint, by the names of their tensors.
fn tensors(shell: &Shell, name: &str) -> BTreeMap<String, Vec<f32>> {
    let bytes = shell.read(name);
    let numbers =
        |data: &[u8]| Vec::from_iter(data.as_chunks().0.iter().copied().map(f32::from_le_bytes));
    let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    file.iter()
        .map(|(name, tensor)| (name.to_owned(), numbers(tensor.data())))
        .collect()
}

#[test]
fn ordinary_networks_are_hardened_until_they_are_proved() {
    let shell = Shell::new();
    for (grammar, arch) in [("tomita3", "gru"), ("tomita4", "lstm"), ("tomita7", "rnn")] {
        shell.json(
            &format!("train {grammar} --arch {arch} {ORDINARY} --out old"),
            0,
        );
        let result = &shell.json(&format!("harden old {grammar} --out new"), 0)[0];
        assert!(
            result["proof"] == "proved" && result["steps"] != 0,
            "{result}"
        );
        shell.json(&format!("prove new {grammar}"), 0);

        let [old, new] = ["old", "new"].map(|name| tensors(&shell, name));
        let mut squares = 0.0;
        assert!(old.keys().eq(new.keys()));
        for (old, new) in old.values().zip(new.values()) {
            assert_eq!(old.len(), new.len());
            squares += old
                .iter()
                .zip(new)
                .map(|(a, b)| f64::from(a - b).powi(2))
                .sum::<f64>();
        }
        assert!((result["distance"].as_f64().unwrap() - squares.sqrt()).abs() < 1e-6);

        let again = &shell.json(&format!("harden new {grammar} --out same"), 0)[0];
        assert!(again["steps"] == 0 && again["distance"] == 0.0, "{again}");
    }
}

#[test]
fn an_imported_network_is_hardened_into_weights_that_its_module_takes() {
    let shell = Shell::new();
    shell.write("ends.toml", "regex = '(a|b|c)*a'");
    for (file, flags) in [
        ("gru-stacked.safetensors", "--alphabet a,b,c"),
        ("relu-flat.pt", "--alphabet a,b,c --nonlinearity relu"),
    ] {
        shell.json(&format!("import {file} {flags} --out old"), 0);
        shell.json(
            "harden old ends.toml --out new --state-dict weights.safetensors",
            0,
        );
        shell.json(
            &format!("import weights.safetensors {flags} --out again"),
            0,
        );
        assert_eq!(tensors(&shell, "new"), tensors(&shell, "again"), "{file}");
        shell.json("prove again ends.toml", 0);
    }
}

#[test]
fn hardening_says_no_without_a_proof_and_refuses_what_it_cannot_do() {
    let shell = Shell::new();
    shell.json("train tomita1 --arch gru --out old", 0);
    let result = &shell.json("harden old tomita5 --steps 3 --out new", 1)[0];
    assert!(
        result["proof"] == "refuted" && result["steps"] == 3,
        "{result}"
    );
    shell.json("prove new tomita5", 1);
    shell.refuses(
        "harden old tomita1 --out new --state-dict w",
        "no record of a PyTorch module",
    );
    shell.refuses("harden old tomita1 --out old", "is an input");
    shell.refuses(
        "harden old mealy-v1.json --out new",
        "this is a Mealy machine",
    );
    shell.refuses(
        "harden transformer-v1.safetensors tomita1 --out new",
        "no recurrent state",
    );
    shell.refuses(
        "harden controller-v1.safetensors tomita1 --out new",
        "on a tape",
    );
    shell.refuses(
        "harden solver-v1.safetensors tomita1 --out new",
        "has no automaton",
    );
}

#[test]
fn hidden_space_is_drawn_and_exported() {
    let shell = Shell::new();
    shell.json("train tomita4 --out model", 0);
    shell.json(
        "extract model --out m.dot --space s.svg --space s.png --space s.csv",
        0,
    );
    assert!(shell.read("s.png").starts_with(b"\x89PNG"));
    assert_eq!(text(&shell, "s.svg").matches(" accepts").count(), 3);
    let rows = table(&shell, "s.csv");
    let of_kind = |kind| rows.iter().filter(move |row| row["kind"] == kind);
    assert_eq!(of_kind("centroid").count(), 4);
    let words = String::from_iter(of_kind("sample").map(|row| format!("{}\n", row["word"])));
    let answers = shell.pipe(&words, "apply model").stdout;
    assert!(
        answers
            .lines()
            .eq(of_kind("sample").map(|row| &row["output"]))
    );
    for centroid in of_kind("centroid") {
        for column in ["x", "h31"] {
            let number = |row: &BTreeMap<String, String>| row[column].parse::<f64>().unwrap();
            let own = of_kind("sample").filter(|row| row["state"] == centroid["state"]);
            let values = Vec::from_iter(own.map(number));
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            assert!((mean - number(centroid)).abs() < 1e-4);
        }
    }
    shell.refuses("extract model --out m.dot --space s.pdf", "names no format");
    shell.refuses("extract model --out m.svg --space m.svg", "two results");
    for other in ["transformer", "controller", "second-order"] {
        shell.json(
            &format!("extract {other}-v1.safetensors --out m.dot --space s.svg"),
            0,
        );
    }
}

#[test]
fn a_word_is_followed_through_hidden_space() {
    let shell = Shell::new();
    shell.json("train tomita4 --out model", 0);
    let model = shell.model("model");
    let network = model.network();
    // This machine accepts every word, so the network differs from it after three zeros.
    let dot = r#"digraph {
        __start0 -> a; a [label="<b>", shape=doublecircle]; a -> a [label="0"]; a -> a [label="1"]
    }"#;
    shell.write("all.dot", dot);
    let all = Machine::load(shell.path("all.dot")).unwrap();
    let word = [vec![1; 5000], vec![0; 3]].concat();
    let space = job::hidden_space(network, &all, Some(&word), &()).unwrap();
    let path = || {
        space
            .points()
            .iter()
            .filter(|point| point.kind == PointKind::Path)
    };
    assert!(path().count() < 1000);
    let wrong = path().filter(|point| point.is_wrong);
    assert_eq!(
        Vec::from_iter(wrong.map(|point| point.length)),
        [Some(5003)]
    );
    let svg = space.svg().unwrap();
    assert!(svg.contains("symbols read") && !svg.contains("<b>"));
    roxmltree::Document::parse(&svg).unwrap();

    assert!(job::hidden_space(network, &all, Some(&[2]), &()).is_err());
    let other = Grammar::builtin("dyck-1-depth-2").unwrap();
    assert!(job::hidden_space(network, other.machine(), None, &()).is_err());
}

#[test]
fn a_history_has_every_step_and_changes_nothing() {
    let shell = Shell::new();
    let plain = &shell.json("train tomita3 --out plain", 0)[0];
    let flags = "--history h.csv --history h.svg --history h.png --machine-every 40";
    let watched = &shell.json(&format!("train tomita3 --out watched {flags}"), 0)[0];
    assert!(shell.read("plain") == shell.read("watched"));
    assert!(plain.get("machines").is_none());

    let rows = table(&shell, "h.csv");
    assert_eq!(watched["steps"], rows.len());
    let number = |step: usize, column: &str| rows[step - 1][column].parse::<f64>().unwrap();
    assert!(number(rows.len(), "loss") < number(1, "loss") / 10.0);
    assert!(number(25, "validation_accuracy") < number(rows.len(), "validation_accuracy"));
    assert!(number(5, "accuracy") < 1.0);
    let machines = watched["machines"].as_array().unwrap();
    assert_eq!(machines.len(), rows.len().div_ceil(40));
    assert_eq!(machines[0]["states"].as_f64(), Some(number(40, "states")));
    assert_eq!(machines[machines.len() - 1]["states"], 5);
    let svg = text(&shell, "h.svg");
    assert!(svg.contains("5 states") && svg.contains(">s4<"));
    roxmltree::Document::parse(&svg).unwrap();

    shell.refuses("train tomita3 --out m --history h.txt", "names no format");
    shell.refuses("train tomita3 --out m --machine-every 0", "expected 1 to");
    let written = "train reverse --markers ordered --steps 3 --length 1..2 --out m";
    shell.refuses(&format!("{written} --machine-every 1"), "has no machine");
    shell.json(&format!("{written} --history w.csv --history w.svg"), 1);
    let rows = table(&shell, "w.csv");
    assert!(rows.len() == 3 && !rows[2]["validation_accuracy"].is_empty());
}
