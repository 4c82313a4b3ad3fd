//! Pushdown automata, learned from words and extracted from a model's answers.

use nerode::job::ExtractSettings;
use nerode::{Alphabet, Reply, Word};

use crate::shell::Shell;

/// Each `aⁱbʲ` of these lengths, labelled by whether `j` is twice `i`; and each again with `ba` after.
fn twice_as_many(lengths: impl Iterator<Item = usize>) -> String {
    let rows = lengths.flat_map(|length| {
        (0..=length).map(move |count| {
            let word = "a".repeat(count) + &"b".repeat(length - count);
            format!("{word}\t{}\n{word}ba\t0\n", u8::from(3 * count == length))
                .repeat(if 3 * count == length { 10 } else { 1 })
        })
    });
    rows.collect()
}

#[test]
fn words_that_need_a_stack_give_a_pushdown_automaton_that_every_command_takes() {
    let shell = Shell::new();
    shell.write("words.tsv", twice_as_many(1..=30));
    shell.write("long.tsv", twice_as_many(299..=301));
    let learned = &shell.json("learn words.tsv --out m.dot --test long.tsv", 0)[0];
    assert_eq!(learned["kind"], "pushdown");
    assert_eq!(learned["test_accuracy"], 1.0);
    for file in ["m.json", "m.jff"] {
        assert_eq!(
            shell.json(&format!("convert m.dot {file}"), 0)[0]["kind"],
            "pushdown"
        );
        assert_eq!(
            shell.json(&format!("grade {file} long.tsv"), 0)[0]["accuracy"],
            1.0
        );
    }
    assert_eq!(shell.json("info m.json", 0)[0]["stack_symbols"], 1);
    let answers = shell.pipe("aabbbb\naabbb\n", "apply m.json --json").stdout;
    let accepted = Vec::from_iter(answers.lines().map(|line| line.contains(r#""output":"1""#)));
    assert_eq!(accepted, [true, false]);
    let text = String::from_utf8(shell.read("m.jff")).unwrap();
    let piped = shell.pipe(&text, "grade /dev/stdin long.tsv");
    assert_eq!(piped.status, 0, "{}", piped.stderr);
    shell.refuses("convert m.json m.att", "cannot be written as att");
    for file in ["m.json", "m.dot", "m.jff"] {
        shell.refuses(&format!("compare {file} tomita1"), "pushdown automaton");
    }
}

#[test]
fn the_kind_or_the_format_decides_by_hand() {
    let shell = Shell::new();
    shell.write("words.tsv", twice_as_many(1..=15));
    for flags in [
        "--out m.dot --kind dfa",
        "--out m.att",
        "--out m.dot --method edsm",
    ] {
        let line = format!("learn words.tsv --no-score {flags}");
        assert_eq!(shell.json(&line, 0)[0]["kind"], "dfa");
    }
    let line = "learn words.tsv --no-score --out m.dot --max-states 1";
    assert_eq!(shell.json(line, 0)[0]["states"], 1);
    shell.refuses(&format!("{line} --kind pushdown"), "raise --max-states");
    shell.write("even.tsv", shell.run("generate parity --count 100").stdout);
    let learn = "learn even.tsv --no-score --out m.json";
    assert_eq!(shell.json(learn, 0)[0]["kind"], "dfa");
    assert_eq!(
        shell.json(&format!("{learn} --kind pushdown"), 0)[0]["kind"],
        "pushdown"
    );
    shell.refuses(
        &format!("{learn} --kind pushdown --method rpni"),
        "only --method mdl",
    );
    shell.refuses(
        "learn even.tsv --kind pushdown --out m.regex",
        "cannot be written",
    );
}

#[test]
fn extraction_says_to_which_depth_a_model_follows_its_pushdown_automaton() {
    // It matches two kinds of bracket, but rejects whatever is nested more than 12 deep.
    let accepts = |word: &&Word| {
        let mut open = Vec::new();
        let fits = word.iter().all(|&symbol| match symbol % 2 {
            0 => {
                open.push(symbol);
                open.len() <= 12
            }
            _ => open.pop() == Some(symbol - 1),
        });
        Reply::Accepts(fits && open.is_empty())
    };
    let ask = |words: &[&Word]| Ok(words.iter().map(accepts).collect());
    let alphabet = Alphabet::new(["(", ")", "[", "]"]).unwrap();
    let mut settings = ExtractSettings::default();
    settings.extraction.max_states = 30;
    let found =
        nerode::internal::extract_function(ask, 1000, &alphabet, None, &settings, &()).unwrap();
    let nerode::AnyMachine::Pushdown(pushdown) = found.extracted else {
        panic!("it found a {}", found.kind);
    };
    assert_eq!(
        (pushdown.state_count(), pushdown.stack_symbol_count()),
        (1, 2)
    );
    assert!((10..=12).contains(&found.follows_to_depth.unwrap()));
    let word = alphabet.parse(&found.counterexample.unwrap()).unwrap();
    assert!(pushdown.accepts(&word) && pushdown.depth(&word) > 12);
    assert!(found.follows_to_length.unwrap() < word.len());
}

#[test]
fn words_that_are_nested_tags_are_no_html_page() {
    let shell = Shell::new();
    for mark in ['\t', ','] {
        shell.write(
            "tags",
            format!("<a><b></b></a>{mark}1\n<a></b>{mark}0\n<b></b>{mark}1\n"),
        );
        assert_eq!(shell.json("info tags", 0)[0]["words"], 3);
    }
}

#[test]
fn run_proves_a_controller_with_a_stack_and_only_tests_it_against_the_grammar() {
    let shell = Shell::new();
    let run = &shell.json("run dyck-2 --require-proof --out o", 0)[0];
    assert_eq!(run["labels"], "learned pushdown");
    assert_eq!(run["wrong_words"], 0);
    assert!(run["equivalent"].is_null());
    let open = "( [ ".repeat(5000);
    let words = format!(
        "{open}{}\n{open}{}\n",
        "] ) ".repeat(5000),
        ") ] ".repeat(5000)
    );
    assert_eq!(
        shell.pipe(&words, "apply o/dyck-2.safetensors").stdout,
        "1\n0\n"
    );
    for row in shell.json("lengths o/dyck-2.safetensors --at 0,40 --count 50", 0) {
        assert_eq!(row["accuracy"], 1.0);
    }
    let tested = &shell.json("prove o/dyck-2.safetensors dyck-2 --max-length 100", 1)[0];
    assert_eq!(tested["proof"], "unknown");
    assert!(tested["tested_depth"].as_u64() > Some(5));

    // No deterministic automaton accepts palindromes, so the network equals a wrong machine.
    let run = &shell.json("run palindromes --out o", 1)[0];
    assert!(run["wrong_words"].as_u64() > Some(0));
    let done = shell.run("lengths o/palindromes.safetensors --at 41 --json");
    let row: serde_json::Value = serde_json::from_str(&done.stdout).unwrap();
    assert!(row["accuracy"].as_f64().unwrap() < 0.9);
    let tested = &shell.json("prove o/palindromes.safetensors palindromes", 1)[0];
    assert_eq!(tested["proof"], "refuted");
}
