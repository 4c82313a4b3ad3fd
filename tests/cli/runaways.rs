//! Work that has no natural end stops at a stated limit.

use nerode::job::{self, ExtractSettings, Input, Settings, TrainSettings};
use nerode::{Alphabet, ErrorKind, Reply, Word};

use crate::shell::Shell;

#[test]
fn an_output_that_counts_ends_learning() {
    let shell = Shell::new();
    shell.write("script", "while read word; do echo ${#word}; done");
    let learn = "learn --exec sh\tscript --kind moore --alphabet a,b --max-states 10 --out m.dot";
    let learned = shell.json(learn, 1).remove(0);
    assert!(learned["states"] == 10 && learned["queries"].as_u64() < Some(100));
}

#[test]
fn an_output_that_counts_ends_extraction() {
    let mut asked = 0;
    let ask = |words: &[&Word]| {
        asked += words.len();
        Ok(Vec::from_iter(
            words.iter().map(|it| Reply::Output(it.len().to_string())),
        ))
    };
    let (alphabet, settings) = (
        Alphabet::new(["a", "b"]).unwrap(),
        ExtractSettings::default(),
    );
    let found =
        nerode::internal::extract_function(ask, 1000, &alphabet, None, &settings, &()).unwrap();
    assert!(!found.extraction.converged && found.counterexample.is_some());
    assert!(found.extraction.states <= 200 && asked < 10_000, "{asked}");
}

#[test]
fn a_file_that_would_be_vast_is_refused() {
    let shell = Shell::new();
    let events = Vec::from_iter((0..1500).map(|event| format!("e{event}")));
    let branch = |event| serde_json::json!({"event": event, "to": 0, "probability": 0.0006});
    let automaton = serde_json::json!({
        "format": "nerode-probabilistic-automaton", "version": 1, "alphabet": events,
        "states": [{"end": 0.1, "transitions": Vec::from_iter(events.iter().map(branch))}],
    });
    shell.write("p.json", automaton.to_string());
    shell.refuses("convert p.json p.dot", "as .json");
    shell.refuses("convert p.json p.prism", "as .json");

    let arcs = String::from_iter((0..3200).map(|at| format!("{at} {} e{at}\n", at + 1)));
    shell.write("chain.att", arcs + "3200\n");
    shell.refuses("convert chain.att chain.dot", "write .json");
    shell.json("convert chain.att chain.json", 0);
    assert!(shell.read("chain.json").len() < 1 << 20);
}

#[cfg(unix)]
#[test]
fn an_endless_line_is_refused() {
    let mut apply = Shell::new().command("apply tomita4");
    apply
        .current_dir(".")
        .stdin(std::fs::File::open("/dev/zero").unwrap());
    let said = String::from_utf8(apply.output().unwrap().stderr).unwrap();
    assert!(
        said.contains("stdin, line 1: the line passes the limit"),
        "{said}"
    );
}

#[test]
fn a_generators_first_long_input_is_refused() {
    let calls = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let counted = calls.clone();
    let generator = Input::from_generator(move |_, _| {
        counted.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        Ok(("a ".repeat(100_000), "b".to_owned()))
    });
    let mut settings = TrainSettings::default();
    settings.set("style", "plain").unwrap();
    let error = job::train(generator, &settings, &()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert_eq!(calls.load(std::sync::atomic::Ordering::Relaxed), 1);
}

#[test]
fn a_tutor_that_counts_for_ever_is_stopped_on_a_long_problem() {
    let shell = Shell::new();
    let tutor = r#"digraph { __start0 -> s; s -> inc [label="start / w=#>?"]
        inc -> inc [label="w=1 / w=0>?"]; inc -> back [label="w=0, w=_ / w=1<?"]
        back -> back [label="w=0 / w<?"]; back -> inc [label="w=# / w>?"] }"#;
    shell.write("count.dot", tutor);
    let tape = |name, holds| format!("[[tape]]\nname='{name}'\nholds='{holds}'\nsymbols='01'\n");
    let tapes = tape("a", "input") + &tape("o", "output") + &tape("w", "work");
    shell.write("count.toml", format!("tutor='count.dot'\n{tapes}marks='#'"));
    let done = shell.pipe(&"1".repeat(1000), "apply count.toml");
    assert!(
        done.stderr.contains("its limit of 82128128 steps"),
        "{}",
        done.stderr
    );
}
