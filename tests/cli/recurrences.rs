//! Linear recurrences, and the ordinary recipe.

use serde_json::Value;

use crate::shell::Shell;

const ORDINARY: &str = "--recipe ordinary --length 0..24 --steps 1000";

fn accuracy(shell: &Shell, model: &str, length: usize) -> f64 {
    let scores = shell.run(&format!("lengths {model} --at {length} --count 200 --json"));
    let score: Value = serde_json::from_str(&scores.stdout).expect(&scores.stderr);
    score["accuracy"].as_f64().unwrap()
}

/// What a checkpoint's header says of its training.
fn training(shell: &Shell, model: &str) -> Value {
    let (_, header) = safetensors::SafeTensors::read_metadata(&shell.read(model)).unwrap();
    let header: Value =
        serde_json::from_str(&header.metadata().as_ref().unwrap()["nerode"]).unwrap();
    header["training"].clone()
}

#[test]
fn parity_needs_negative_eigenvalues() {
    let shell = Shell::new();
    for arch in ["diagonal", "delta"] {
        let line = format!("train parity --arch {arch} {ORDINARY}");
        shell.json(&format!("{line} --negative-eigenvalues --out with"), 0);
        assert!(accuracy(&shell, "with", 64) > 0.99, "{arch}");
        shell.json(&format!("{line} --out without"), 1);
        assert!(accuracy(&shell, "without", 64) < 0.65, "{arch}");
    }
}

#[test]
fn one_layer_needs_two_delta_steps_for_s3() {
    let shell = Shell::new();
    let line = format!("train s3-all --arch delta --negative-eigenvalues {ORDINARY}");
    shell.json(&format!("{line} --delta-steps 2 --out two"), 0);
    assert!(accuracy(&shell, "two", 64) > 0.99);
    shell.json(&format!("{line} --out one"), 1);
    assert!(accuracy(&shell, "one", 64) < 0.5);
}

#[test]
fn run_finds_the_machine_of_a_linear_recurrence_and_never_proves_it() {
    let shell = Shell::new();
    for arch in ["diagonal --layers 2", "delta"] {
        let line = format!("run parity --arch {arch} --negative-eigenvalues --max-length 2000");
        let done = shell.run(&format!("{line} --json"));
        let result: Value = serde_json::from_str(&done.stdout).expect(&done.stderr);
        assert_eq!(result["equivalent"], true, "{result}");
        assert!(result["proof"] == "refuted" || result["proof"] == "unknown");
    }
}

#[test]
fn version_4_linear_recurrences_open() {
    let shell = Shell::new();
    let apply = |word, model| shell.pipe(word, &format!("apply {model}")).stdout;
    assert_eq!(apply("1011\n11\n", "diagonal-v4.safetensors"), "0\n1\n");
    assert_eq!(apply("213 231", "delta-v4.safetensors"), "321\n");
    // The network slips on long words, so extraction does not converge.
    shell.json("extract delta-v4.safetensors --out s3.dot", 1);
    shell.json("compare s3.dot s3", 0);
}

#[test]
fn a_refutation_of_a_linear_recurrence_replays() {
    let shell = Shell::new();
    let proof = &shell.json("prove delta-v4.safetensors s3", 1)[0];
    assert_eq!(proof["proof"], "refuted");
    let word = proof["counterexample"].as_str().unwrap();
    let answer = |of| shell.pipe(word, &format!("apply {of}")).stdout;
    assert_ne!(answer("delta-v4.safetensors"), answer("s3"));
}

#[test]
fn the_ordinary_recipe_takes_all_its_steps_once_and_sees_no_longer_word() {
    let shell = Shell::new();
    for arch in ["gru", "sr-gru", "sr-second-order", "transformer", "delta"] {
        let line = format!("train s4 --arch {arch} --recipe ordinary --length 0..12 --steps 7");
        shell.json(&format!("{line} --out m"), 1);
        let training = training(&shell, "m");
        let expected = serde_json::json!({
            "recipe": "ordinary", "lengths": [0, 12], "validation_length": 12,
            "steps": 7, "restarts": 0, "hidden_noise": 0.0, "shrink": 0.0,
        });
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&training[key], value, "{key} of {arch}");
        }
    }
}

#[test]
fn a_curriculum_that_stalls_records_the_length_that_it_reached() {
    let shell = Shell::new();
    let line = "train s3-all --arch diagonal --length 0..40 --steps 100 --restarts 0";
    shell.json(&format!("{line} --out m"), 1);
    let training = training(&shell, "m");
    assert_eq!(training["lengths"], serde_json::json!([0, 4]));
    assert_eq!(training["requested_length"], 40);
}

#[test]
fn settings_that_do_not_go_together_are_refused() {
    let shell = Shell::new();
    for (flags, expected) in [
        ("--arch gru --negative-eigenvalues", "needs --arch diagonal"),
        ("--arch diagonal --delta-steps 2", "needs --arch delta"),
        ("--arch delta --hidden 20", "multiple"),
        ("--arch gru --layers 2", "several layers"),
        (
            "--recipe ordinary --until-proved",
            "leave out --until-proved",
        ),
        (
            "--recipe ordinary --validation-length 99",
            "leave out --validation-length",
        ),
    ] {
        shell.refuses(&format!("train parity {flags} --out m"), expected);
    }
}
