//! Larger machines, machines with outputs, and the settings that `run` finds for them.

use serde_json::json;

use crate::shell::Shell;

const TURNSTILE: &str = "digraph { __start0 -> locked; locked -> open [label=\"start/click\"]; \
 locked -> locked [label=\"push/alarm\"]; open -> open [label=\"start/refund\"]; open -> locked \
  [label=\"push/turn\"] }";

#[test]
fn run_moves_up_to_what_a_language_needs_and_counts_each_attempt() {
    let shell = Shell::new();
    let done = shell.run("run flare-modular-arithmetic --require-proof --out . --json");
    let run: serde_json::Value = serde_json::from_str(&done.stdout).unwrap();
    assert_eq!(done.status, 0, "{run}");
    assert_eq!(
        [&run["arch"], &run["states"]],
        [&json!("sr-second-order"), &json!(25)]
    );
    assert_eq!(run["restarts"], done.stderr.matches("; restart").count());
    assert!(
        done.stderr
            .contains("restart 1: sr-second-order, 64 units, prefix labels")
    );
    let info = &shell.json("info flare-modular-arithmetic.safetensors", 0)[0];
    assert!(
        ["labels", "hidden", "steps"]
            .iter()
            .all(|key| info[key] == run[key])
    );
    shell.json(
        "verify flare-modular-arithmetic.cert --machine flare-modular-arithmetic",
        0,
    );
}

#[test]
fn a_task_out_of_reach_keeps_its_flags_and_names_wrong_transitions() {
    let shell = Shell::new();
    let flags = "--arch sr-second-order --hidden 4 --centroids 3 --labels prefix --restarts 1";
    let run = &shell.json(&format!("run s4 {flags} --max-length 100 --out ."), 1)[0];
    assert_eq!(
        ["hidden", "centroids", "labels", "restarts"].map(|key| &run[key]),
        [json!(4), json!(3), json!("prefix"), json!(1)].each_ref()
    );
    assert!(run["steps"].as_u64() < Some(20_000), "{run}");
    let wrong = run["wrong_transitions"].as_array().unwrap();
    assert!(!wrong.is_empty());
    for wrong in wrong.iter().take(3) {
        let [after, input, word] =
            ["after", "input", "word"].map(|key| wrong[key].as_str().unwrap());
        assert!(word.starts_with(format!("{after} {input}").trim()));
        assert_ne!(
            shell.pipe(word, "apply s4").stdout,
            shell.pipe(word, "apply s4.safetensors").stdout
        );
    }
}

#[test]
fn every_kind_of_label_teaches_every_kind_of_cell() {
    let shell = Shell::new();
    for (arch, labels) in [
        ("sr-second-order", "word"),
        ("sr-second-order", "next"),
        ("second-order", "lookahead"),
        ("sr-gru", "next"),
        ("gru", "lookahead"),
    ] {
        let run = &shell.json(
            &format!("run tomita4 --arch {arch} --labels {labels} --max-length 100"),
            0,
        )[0];
        assert_eq!([&run["arch"], &run["labels"]], [arch, labels]);
    }
    shell.refuses(
        "train s3 --labels next --out m",
        "this task is a Moore machine",
    );
}

#[test]
fn moore_and_mealy_machines_are_tasks_in_every_command() {
    let shell = Shell::new();
    shell.write("gate.dot", TURNSTILE);
    shell.json("convert s3 products.json", 0);
    for (file, name, word, answer) in [
        ("gate.dot", "gate", "push start push", "alarm click turn\n"),
        ("products.json", "products", "213 231", "321\n"),
    ] {
        for arch in ["sr-gru", "sr-second-order"] {
            shell.json(
                &format!("run {file} --arch {arch} --require-proof --out out"),
                0,
            );
            let model = format!("out/{name}.safetensors");
            assert_eq!(shell.pipe(word, &format!("apply {model}")).stdout, answer);
            assert_eq!(
                shell.json(&format!("lengths {model} --at 0,300 --count 20"), 0)[1]["accuracy"],
                1.0
            );
            shell.json(&format!("prove {model} {file}"), 0);
            for method in ["cluster", "merge", "lstar", "lstar --black-box"] {
                shell.json(
                    &format!("extract {model} --method {method} --out found.dot"),
                    0,
                );
                shell.json(&format!("compare found.dot {file}"), 0);
            }
        }
        shell.write(
            "words.tsv",
            shell.run(&format!("generate {file} --count 600")).stdout,
        );
        shell.json("learn words.tsv --out learned.dot", 0);
        shell.json(&format!("compare learned.dot {file}"), 0);
    }
    shell.write(
        "grid.toml",
        "task = ['gate.dot', 's3']\nat = [40]\ncount = 8",
    );
    assert!(
        shell
            .json("sweep grid.toml", 0)
            .iter()
            .all(|cell| cell["machine"]["proof"] == "proved")
    );
    shell.json("report grid", 0);
}

#[test]
fn a_file_of_words_in_many_classes_is_a_task() {
    let shell = Shell::new();
    shell.write(
        "ring.tsv",
        shell
            .run("generate deletang-cycle-navigation --count 3000 --length 0..12")
            .stdout,
    );
    shell.json("run ring.tsv --max-length 100 --out .", 0);
    shell.json("compare ring.dot deletang-cycle-navigation", 0);
}

#[test]
fn a_wrong_class_is_found_and_said() {
    let shell = Shell::new();
    shell.json("run s3 --arch sr-second-order --out .", 0);
    let drawn = String::from_utf8(shell.read("s3.dot")).unwrap();
    shell.write("other.dot", drawn.replace("|321", "|123"));
    let done = shell.run("prove s3.safetensors other.dot");
    assert!(
        done.stdout.contains("the network gives \"321\""),
        "{}",
        done.stdout
    );
    shell.refuses(
        "lengths s3.safetensors --task parity",
        "acts as a Moore machine",
    );
}

#[test]
fn a_moore_machine_is_compared_with_a_mealy_machine_after_each_symbol() {
    let shell = Shell::new();
    let mealy = |last| {
        format!("digraph {{ __start0 -> a; a -> b [label=\"t/on\"]; b -> a [label=\"t/{last}\"] }}")
    };
    shell.write(
        "moore.dot",
        "digraph { __start0 -> a; a [label=\"a|off\"]; b [label=\"b|on\"]; a \
     -> b [label=t]; b -> a [label=t] }",
    );
    shell.write("same.dot", mealy("off"));
    shell.write("other.dot", mealy("on"));
    shell.json("compare moore.dot same.dot", 0);
    assert_eq!(
        shell.json("compare other.dot moore.dot", 1)[0]["counterexample"],
        "t t"
    );
}

#[test]
fn training_words_are_as_long_as_the_deepest_transition_needs() {
    let shell = Shell::new();
    shell.json("train --regex a{30} --steps 1 --restarts 0 --out m", 1);
    assert_eq!(shell.json("info m", 0)[0]["requested_length"], 62);
}

#[test]
fn a_flag_that_has_no_effect_gets_a_warning() {
    let shell = Shell::new();
    for (line, flag) in [
        ("extract model-v1.safetensors --out m.dot", "--max-states 2"),
        (
            "run parity --steps 5 --restarts 0 --max-length 9",
            "--max-states 2",
        ),
        (
            "train parity --arch gru --steps 1 --restarts 0 --out m",
            "--centroids 5",
        ),
        (
            "train parity --steps 1 --restarts 0 --out m",
            "--shrink 0.1",
        ),
        ("generate parity", "--alpha 0.5"),
        ("lengths model-v1.safetensors --at 3", "--alpha 0.5"),
        (
            "train copy --style plain --steps 1 --out m",
            "--hidden-noise NaN",
        ),
        ("info add", "--alphabet a,b"),
    ] {
        let (plain, flagged) = (shell.run(line), shell.run(&format!("{line} {flag}")));
        let warning = format!("{} has no effect", flag.split(' ').next().unwrap());
        assert!(
            flagged.stderr.contains(&warning),
            "{line}: {}",
            flagged.stderr
        );
        assert!(
            !plain.stderr.contains("no effect") && plain.status == flagged.status,
            "{line}"
        );
    }
}
