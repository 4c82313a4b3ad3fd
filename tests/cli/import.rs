//! `tests/write_pytorch_fixtures.py` had PyTorch write these weights and answers.

use serde_json::Value;

use crate::shell::Shell;

/// Every word of one to `longest` of `symbols`, one on each line.
pub fn words(symbols: &[&str], longest: usize) -> String {
    let (mut words, mut level) = (String::new(), vec![String::new()]);
    for _ in 0..longest {
        level = level
            .iter()
            .flat_map(|word| symbols.iter().map(move |symbol| word.clone() + symbol))
            .collect();
        words += &(level.join("\n") + "\n");
    }
    words
}

#[test]
fn imported_networks_answer_as_pytorch_did() {
    let (shell, words) = (Shell::new(), words(&["a", "b", "c"], 4));
    let answers: Value = serde_json::from_slice(&shell.read("answers.json")).unwrap();
    for (file, flags) in [
        ("gru.pt", "a,b,c"),
        ("gru-stacked.safetensors", "a,b,c"),
        ("lstm-padded.pt", ",a,b,c"),
        ("lstm-nested.pt", "a,b,c"),
        ("tanh-double.safetensors", "a,b,c --nonlinearity tanh"),
        ("relu-flat.pt", "a,b,c --nonlinearity relu"),
    ] {
        shell.json(&format!("import {file} --out model --alphabet {flags}"), 0);
        assert_eq!(
            shell.pipe(&words, "apply model").stdout.replace('\n', ""),
            answers[file],
            "{file}"
        );
    }
}

/// The command that imports one of the networks in `kinds.json`, without the settings in `omitted`.
fn import_kind(kinds: &Value, name: &str, omitted: &[&str]) -> String {
    let mut command = format!("import {name}.safetensors --out model");
    for (key, value) in kinds[name]["settings"].as_object().unwrap() {
        let values = value
            .as_array()
            .map_or(std::slice::from_ref(value), |all| all);
        for value in values.iter().filter(|_| !omitted.contains(&&**key)) {
            command += &match value {
                Value::Bool(_) => format!(" --{key}"),
                Value::String(text) => format!(" --{key} {text}"),
                number => format!(" --{key} {number}"),
            };
        }
    }
    command
}

#[test]
fn cells_deep_heads_classes_and_language_models_answer_as_pytorch_did() {
    let (shell, words) = (Shell::new(), words(&["a", "b", "c"], 4));
    let kinds: Value = serde_json::from_slice(&shell.read("kinds.json")).unwrap();
    for (name, kind) in kinds.as_object().unwrap() {
        let imported = shell.run(&import_kind(&kinds, name, &[]));
        assert_eq!((imported.status, &*imported.stderr), (0, ""), "{name}");
        let answers = shell.pipe(&words, "apply model").stdout.replace('\n', "");
        assert_eq!(answers, kind["answers"], "{name}");
    }
}

#[test]
fn what_the_weights_do_not_show_is_asked_for() {
    let shell = Shell::new();
    let kinds: Value = serde_json::from_slice(&shell.read("kinds.json")).unwrap();
    let import = |name, omitted: &[&str]| import_kind(&kinds, name, omitted);
    for (name, omitted, added, expected) in [
        ("deep-classes", "activation", "", "pass --activation"),
        (
            "deep-classes",
            "classes",
            "--classes x,y",
            "tells 3 classes",
        ),
        ("deep-classes", "", "--head head.3,head", "is not the head"),
        ("deep-classes", "", "--end-token 0", "--language-model"),
        ("rnn-cell", "unused", "", "--unused"),
        ("rnn-cell", "", "--activation relu", "or 2, not 3"),
        ("gru-cell", "", "--activation relu", "--pre-activation"),
        ("gru-cell", "", "--c0 h0", "only an LSTM"),
        ("gru-cell", "", "--h0 out.bias", "1 × 5 numbers"),
        ("gru-cell", "", "--start-token 3", "indices below 3"),
        ("lstm-model", "start-token", "", "--start-token"),
        ("lstm-model", "end-token", "--end-token 5", "end token is 5"),
        ("lstm-model", "threshold", "--threshold 1", "below 1"),
        ("lstm-model", "threshold", "--threshold NaN", "below 1"),
        ("gru-model", "classes", "", "predicts \"c\""),
    ] {
        let command = format!("{} {added}", import(name, &[omitted]));
        shell.refuses(command.trim(), expected);
    }
    let as_classifier = ["language-model", "threshold", "end-token"];
    for (name, omitted, expected) in [
        ("lstm-cells", &["h0", "c0"][..], "taken for the first cell"),
        ("lstm-model", &as_classifier, "pass --language-model"),
    ] {
        let warned = shell.run(&import(name, omitted));
        assert_eq!(warned.status, 0, "{name}");
        assert!(warned.stderr.contains(expected), "{}", warned.stderr);
    }
}

#[test]
fn what_the_shapes_leave_open_is_asked_for_or_owned_up_to() {
    let (shell, words) = (Shell::new(), words(&["a", "b"], 4));
    let answers: Value = serde_json::from_slice(&shell.read("ambiguous.json")).unwrap();
    for (file, flags, is_guessed) in [
        ("square-linear", "--input-layer linear", false),
        ("wide-linear", "--input-layer linear", false),
        ("square-embedding", "--input-layer embedding", true),
        ("lookup-unembed", "--head unembed", false),
        ("embed-unembed", "--head unembed", true),
    ] {
        let import = format!("import {file}.safetensors --alphabet a,b --out model");
        let check = || {
            assert_eq!(
                shell.pipe(&words, "apply model").stdout.replace('\n', ""),
                answers[file],
                "{file}"
            )
        };
        let unasked = shell.run(&import);
        assert_eq!(unasked.status, if is_guessed { 0 } else { 2 }, "{file}");
        assert!(
            unasked.stderr.contains(flags.split(' ').next().unwrap()),
            "{file}: {}",
            unasked.stderr
        );
        is_guessed.then(check);
        let told = shell.run(&format!("{import} {flags}"));
        assert_eq!((told.status, &*told.stderr), (0, ""), "{file}");
        check();
    }
}

#[test]
fn probes_catch_a_wrong_import_before_it_is_written() {
    let shell = Shell::new();
    let answers: Value = serde_json::from_slice(&shell.read("answers.json")).unwrap();
    let words = [
        "a", "b", "c", "aa", "ab", "ac", "ba", "bb", "bc", "ca", "cb", "cc",
    ];
    let probes = words
        .iter()
        .zip(answers["gru.pt"].as_str().unwrap().chars());
    let probes: String = probes
        .map(|(word, answer)| format!(" --probe {word}={answer}"))
        .collect();
    shell.refuses(
        &format!("import gru.pt --out model --alphabet c,a,b{probes}"),
        "the imported network answers",
    );
    assert!(!shell.path("model").exists());
    assert_eq!(
        shell.json(
            &format!("import gru.pt --out model --alphabet a,b,c{probes}"),
            0
        )[0]["probes"],
        12
    );
}

#[test]
fn what_cannot_be_run_or_read_is_refused_by_name() {
    let shell = Shell::new();
    shell.write("cut.pt", &shell.read("gru.pt")[..1500]);
    for (file, expected) in [
        ("whole.pt", "whole pickled model"),
        ("bidirectional.pt", "is bidirectional"),
        ("bidirectional.pt", "nerode prove --exec"),
        ("extra.pt", "nerode.from_torch"),
        ("nan.pt", "out.bias holds NaN"),
        ("extra.pt", "norm.weight"),
        ("relu-flat.pt", "--nonlinearity"),
        (
            "lstm-padded.pt",
            "reads 4 symbols, and the alphabet gives 3",
        ),
        ("deque.pt", "save the weights alone"),
        ("protocol-4.pt", "save the weights alone"),
        ("cut.pt", "cannot read this PyTorch file"),
        ("answers.json", "neither a safetensors file nor"),
    ] {
        shell.refuses(
            &format!("import {file} --alphabet a,b,c --out model"),
            expected,
        );
    }
    shell.refuses(
        "extract gru-stacked.safetensors --out a.dot",
        "nerode import",
    );
}

#[test]
fn version_2_checkpoints_open_whole() {
    let (shell, words) = (Shell::new(), words(&["a", "b", "c"], 4));
    let kinds: Value = serde_json::from_slice(&shell.read("kinds.json")).unwrap();
    for name in ["gru-model", "lstm-model"] {
        let file = format!("{name}-v2.safetensors");
        let answers = shell.pipe(&words, &format!("apply {file}")).stdout;
        assert_eq!(answers.replace('\n', ""), kinds[name]["answers"]);
        let model = shell.model(&file);
        let tensors = model.network().module_state_dict().unwrap();
        tensors.save(shell.path("back")).unwrap();
        let import = import_kind(&kinds, name, &[]);
        shell.json(&import.replace(&format!("{name}.safetensors"), "back"), 0);
        assert_eq!(shell.pipe(&words, "apply model").stdout, answers);
    }
}
