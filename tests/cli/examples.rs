//! Learning from a file of examples alone, with no flag.

use std::collections::BTreeSet;

use nerode::Machine;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::shell::Shell;

const TICKET: &str = "[A-H]{2,4}-[1-9][0-9]*";
const SYMBOLS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";

fn some(symbols: &str, count: usize, rng: &mut Rng) -> String {
    let pick = |_| char::from(symbols.as_bytes()[rng.random_range(0..symbols.len())]);
    (0..count).map(pick).collect()
}

fn table(words: impl IntoIterator<Item = (String, bool)>) -> String {
    let row = |(word, label): (String, bool)| format!("{word}\t{}\n", u8::from(label));
    words.into_iter().map(row).collect()
}

/// `word`, perhaps with one of `symbols` put in or one left out, and whether `truth` accepts it.
fn labelled(
    mut word: String,
    is_edited: bool,
    symbols: &str,
    truth: &Machine,
    rng: &mut Rng,
) -> (String, bool) {
    if is_edited {
        let at = rng.random_range(0..word.len());
        let (put, cut) = [(1, 0), (0, 1), (1, 1)][rng.random_range(0..3)];
        word.replace_range(at..at + cut, &some(symbols, put, rng));
    }
    let parsed = truth.alphabet().parse(&word);
    let label = parsed.is_ok_and(|word| truth.accepts(&word).unwrap());
    (word, label)
}

/// Ticket numbers, and as many words that are mostly one edit away from one.
fn tickets(count: usize) -> Vec<(String, bool)> {
    let rng = &mut Rng::seed_from_u64(0);
    let truth = Machine::from_regex(TICKET, None).unwrap();
    let word = |number: usize| {
        let [letters, digits] = [rng.random_range(2..5), rng.random_range(0..6)];
        let mut word = some("ABCDEFGH", letters, rng) + "-";
        word += &(some("123456789", 1, rng) + &some("0123456789", digits, rng));
        labelled(word, number % 2 == 1, SYMBOLS, &truth, rng)
    };
    (0..count).map(word).collect()
}

fn learned(shell: &Shell, line: &str) -> Value {
    shell.json(&format!("learn {line}"), 0).remove(0)
}

fn text(shell: &Shell, name: &str) -> String {
    String::from_utf8(shell.read(name)).unwrap()
}

#[test]
fn ticket_numbers_give_their_regex_and_a_picture_with_no_sink() {
    let shell = Shell::new();
    shell.write("words.tsv", table(tickets(2000)));
    let result = learned(&shell, "words.tsv --out m.dot --no-score");
    assert_eq!(
        (&result["method"], &result["states"]),
        (&"mdl".into(), &8.into())
    );
    shell.json("convert m.dot m.regex", 0);
    assert_eq!(text(&shell, "m.regex").trim(), TICKET);
    shell.json("convert m.dot m.svg", 0);
    let picture = text(&shell, "m.svg");
    assert!(picture.contains("A–H") && picture.contains("not drawn: the rejecting sink"));
    assert!(!picture.contains("I–Z"));
}

#[test]
fn a_repeated_part_gets_no_bound_that_no_near_miss_shows() {
    let shell = Shell::new();
    let rng = &mut Rng::seed_from_u64(0);
    let regex = r"[0-9]+\.[0-9]+e[0-9]+";
    let truth = Machine::from_regex(regex, None).unwrap();
    let word = |number: usize| {
        let [whole, part, power] =
            [(); 3].map(|()| some("0123456789", rng.random_range(1..5), rng));
        let word = format!("{whole}.{part}e{power}");
        labelled(word, number % 2 == 1, "0123456789.exyz+-", &truth, rng)
    };
    shell.write("words.tsv", table((0..2000).map(word)));
    learned(&shell, "words.tsv --out m.regex --no-score");
    assert_eq!(text(&shell, "m.regex").trim(), regex);
}

#[test]
fn accepted_words_alone_give_a_dfa_that_rejects_near_misses() {
    let shell = Shell::new();
    let (accepted, rejected): (Vec<_>, Vec<_>) = tickets(1000).into_iter().partition(|word| word.1);
    shell.write(
        "accepted.txt",
        String::from_iter(accepted.iter().map(|(word, _)| format!("{word}\n"))),
    );
    shell.write("rejected.tsv", table(rejected));
    let result = learned(
        &shell,
        "accepted.txt --unlabelled --kind dfa --out m.dot --no-score",
    );
    assert_eq!(
        (&result["kind"], &result["method"]),
        (&"dfa".into(), &"mdl".into())
    );
    let graded = shell.run("grade m.dot rejected.tsv --json").stdout;
    let graded: Value = serde_json::from_str(&graded).unwrap();
    assert!(graded["accuracy"].as_f64().unwrap() > 0.97, "{graded}");

    let result = learned(&shell, "accepted.txt --unlabelled --out m.json");
    assert_eq!(
        (&result["kind"], &result["by_classes"]),
        (&"probabilistic".into(), &true.into())
    );
    shell.json("convert m.json m.regex", 0);
    assert!(text(&shell, "m.regex").contains("[A-H]"));
}

#[test]
fn a_dfa_from_accepted_words_heeds_each_flag_or_refuses_it() {
    let shell = Shell::new();
    shell.write("accepted.txt", "a b\na b a b\na b a b a b\n".repeat(20));
    let line = "accepted.txt --unlabelled --kind dfa --out m.dot";
    learned(&shell, &format!("{line} --alphabet a,b,c"));
    let machine = nerode::Machine::load(shell.path("m.dot")).unwrap();
    assert_eq!(machine.alphabet().names(), ["a", "b", "c"]);
    shell.refuses(&format!("learn {line} --alphabet a"), "not in the alphabet");

    let merged = learned(&shell, &format!("{line} --significance 0.2"));
    assert_eq!(
        (&merged["kind"], &merged["significance"]),
        (&"dfa".into(), &0.2.into())
    );
    for flags in ["--method mdl --significance 0.2", "--false-alarms 0.01"] {
        shell.refuses(
            &format!("learn {line} {flags}"),
            "for a probabilistic automaton",
        );
    }
}

#[test]
fn a_flag_counts_as_given_even_with_its_default_value() {
    let shell = Shell::new();
    shell.write("words.tsv", "a\t1\nb\t0\n");
    shell.refuses(
        "learn words.tsv --out m.dot --timeout 30",
        "are for an oracle",
    );
}

#[test]
fn merging_uses_classes_and_a_given_method_is_never_replaced() {
    let shell = Shell::new();
    shell.write("words.tsv", table(tickets(2000)));
    let result = learned(&shell, "words.tsv --method edsm --out m.dot");
    assert_eq!(result["method"], "edsm");
    assert!(result["test_accuracy"].as_f64().unwrap() > 0.9, "{result}");
    shell.write(
        "dense.tsv",
        shell.run("generate tomita4 --count 300").stdout,
    );
    for (flag, method) in [
        ("auto", "edsm"),
        ("mdl", "mdl"),
        ("beam", "beam"),
        ("rpni", "rpni"),
    ] {
        let line = format!("dense.tsv --method {flag} --out m.dot --no-score");
        assert_eq!(learned(&shell, &line)["method"], method);
        shell.json("compare m.dot tomita4", 0);
    }
}

#[test]
fn wrong_labels_are_listed_with_no_flag() {
    let shell = Shell::new();
    let clean = shell.run("generate tomita4 --count 600").stdout;
    let mut lines = Vec::from_iter(clean.lines().map(str::to_owned));
    for line in [100, 300, 500] {
        let label = lines[line - 1].pop().unwrap();
        lines[line - 1].push(if label == '0' { '1' } else { '0' });
    }
    shell.write("words.tsv", lines.join("\n"));
    let result = learned(&shell, "words.tsv --out m.dot --no-score");
    assert_eq!(result["suspect_lines"], serde_json::json!([100, 300, 500]));
    shell.json("compare m.dot tomita4", 0);
    let graded = shell.json("grade m.dot words.tsv", 1).remove(0);
    let lines = graded["mistakes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["line"].as_u64().unwrap());
    assert_eq!(BTreeSet::from_iter(lines), [100, 300, 500].into());
}

#[test]
fn random_labels_get_a_tiny_machine_and_a_warning() {
    let shell = Shell::new();
    let rng = &mut Rng::seed_from_u64(0);
    shell.write(
        "words.tsv",
        table((0..400).map(|_| (some("abcd", 20, rng), rng.random()))),
    );
    let done = shell.run("learn words.tsv --out m.dot --json");
    let result: Value = serde_json::from_str(&done.stdout).unwrap();
    assert!(result["states"].as_u64().unwrap() <= 3, "{result}");
    assert!(
        done.stderr.contains("no better than the majority label"),
        "{}",
        done.stderr
    );
}

#[test]
fn open_words_are_new_and_their_labels_close_what_was_open() {
    let shell = Shell::new();
    // No word goes on after `b`.
    let words = (0..40).map(|count| {
        (
            "a".repeat(count / 2) + &"b".repeat(count % 2),
            count % 2 == 1,
        )
    });
    let mut words = Vec::from_iter(words);
    shell.write("words.tsv", table(words.clone()));
    let before = learned(&shell, "words.tsv --out m.dot");
    assert!(before["unused_transitions"].as_u64() > Some(0));
    let open = before["open_words"].as_array().unwrap();
    assert!(!open.is_empty());
    for word in open
        .iter()
        .map(|word| word.as_str().unwrap().replace(' ', ""))
    {
        assert!(words.iter().all(|(known, _)| *known != word));
        words.push((word.clone(), word.ends_with('b')));
    }
    shell.write("words.tsv", table(words));
    let after = learned(&shell, "words.tsv --out m.dot");
    assert!(after["unused_transitions"].as_u64() < before["unused_transitions"].as_u64());
}

#[test]
fn a_network_is_graded_on_words_and_run_sets_learn_beside_it() {
    let shell = Shell::new();
    shell.write(
        "words.tsv",
        shell.run("generate tomita4 --count 500").stdout,
    );
    let run = shell.json("run words.tsv --out o", 0).remove(0);
    assert_eq!(run["learn_accuracy"], 1.0);
    for model in ["o/words.safetensors", "o/words.dot", "tomita4"] {
        let graded = shell.json(&format!("grade {model} words.tsv"), 0).remove(0);
        assert_eq!(
            (&graded["right"], &graded["accuracy"]),
            (&500.into(), &1.0.into())
        );
    }
    shell.write("other.tsv", "0101\t1\n000\t1\n0x1\t0\n");
    let graded = shell.json("grade tomita4 other.tsv", 1).remove(0);
    assert_eq!(
        (&graded["right"], &graded["mistakes"][0]["line"]),
        (&2.into(), &2.into())
    );
    shell.refuses("grade o/words.safetensors other.tsv", "line 3");
}
