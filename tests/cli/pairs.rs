//! Models that learn from inputs and answers alone: of a file, a grammar or a built-in task.

use serde_json::Value;

use crate::shell::Shell;

const SMALL: &str = "--arch gru --hidden 24 --steps 500";

/// Every word of up to eight bits, with its first and its last.
fn ends(separator: &str) -> String {
    let words = (2..512).map(|number| format!("{number:b}")[1..].to_owned());
    let row = |word: String| {
        let (first, last) = (&word[..1], &word[word.len() - 1..]);
        format!("{word}{separator}{first}-{last}\n")
    };
    words.map(row).collect()
}

fn total(rows: &[Value], field: &str) -> u64 {
    rows.iter().map(|row| row[field].as_u64().unwrap()).sum()
}

#[test]
fn a_file_is_learned_and_tested_on_the_pairs_that_training_never_saw() {
    let shell = Shell::new();
    shell.write("ends.txt", ends(" -> "));
    assert_eq!(shell.json("info ends.txt", 0)[0]["pairs"], 510);
    let trained = shell.json(&format!("train ends.txt {SMALL} --out m.safetensors"), 0);
    assert_eq!(
        [&trained[0]["arch"], &trained[0]["labels"]],
        ["gru", "word"]
    );
    let rows = shell.json("lengths m.safetensors --out t.csv", 0);
    assert_eq!((total(&rows, "count"), total(&rows, "right")), (51, 51));
    assert!(rows.iter().all(|row| row["held_out"] == true));
    let answers = shell.pipe("0110101\n1 0 0\n", "apply m.safetensors");
    assert_eq!(answers.stdout, "0-1\n1 - 0\n");
    let unknown = shell.pipe("01\n012\n", "apply m.safetensors");
    assert!(unknown.status == 2 && unknown.stderr.contains("line 2: \"2\" is not in"));

    // One answer is wrong in one token of three, and one input has a token that is new.
    shell.write(
        "other.csv",
        "input,output\n000000001,0-1\n100000001,1-0\n12,1-2\n",
    );
    let rows = shell.json("lengths m.safetensors --task other.csv", 0);
    assert_eq!([&rows[0]["accuracy"], &rows[1]["accuracy"]], [0.0, 0.5]);
    assert!((rows[1]["token_accuracy"].as_f64().unwrap() - 5.0 / 6.0).abs() < 1e-9);
    shell.write("seen.csv", "input,output\n");
    shell.refuses("lengths m.safetensors --task seen.csv", "seen.csv");
    shell.refuses("extract m.safetensors --out m.dot", "has no automaton");
}

#[test]
fn a_files_longer_pairs_are_left_for_tests() {
    let shell = Shell::new();
    shell.write("ends.tsv", ends("\t"));
    shell.json(
        "train ends.tsv --style plain --length 1..7 --steps 1 --out m.safetensors",
        1,
    );
    let rows = shell.json("lengths m.safetensors --at 8,9", 0);
    assert_eq!([&rows[0]["count"], &rows[1]["count"]], [256, 0]);
    assert_eq!(
        rows[1]["beyond"],
        "the file has no new input of that length"
    );
}

#[test]
fn a_grammar_takes_every_position_scheme() {
    let shell = Shell::new();
    let train = |flags: &str, status| {
        let line = format!("train parity --length 0..4 --hidden 16 {flags} --out m.safetensors");
        shell.json(&line, status).remove(0)
    };
    for scheme in ["sinusoidal", "none", "t5", "deberta", "learned"] {
        let trained = train(&format!("--style plain --positions {scheme} --steps 1"), 1);
        assert_eq!(trained["labels"], "word");
    }
    assert!(shell.json("lengths m.safetensors --at 500", 0)[0]["beyond"].is_string());
    assert_eq!(
        train("--positions rotary --steps 600", 0)["labels"],
        "prefix"
    );
    let rows = shell.json("lengths m.safetensors --at 4,30 --count 100", 0);
    assert_eq!(
        [&rows[0]["accuracy_accepted"], &rows[0]["accuracy_rejected"]],
        [1.0; 2]
    );
    assert_eq!([&rows[0]["held_out"], &rows[1]["held_out"]], [false, true]);
    assert_eq!(
        shell.pipe("1 0 1 1\n", "apply m.safetensors").stdout,
        shell.pipe("1 0 1 1\n", "apply parity").stdout
    );
}

#[test]
fn the_sweep_of_deletangs_tasks_runs_and_scores_tokens() {
    let shell = Shell::new();
    let text = std::fs::read_to_string("sweeps/deletang-plain.toml").unwrap();
    let (tasks, _) = text.split_once("length =").unwrap();
    let rest = "length = '1..6'\narch = ['lstm', 'transformer']\nhidden = 8\nsteps = 1\n\
                at = [9]\ncount = 8";
    shell.write("s.toml", format!("{tasks}{rest}"));
    let cells = shell.json("sweep s.toml --out s", 0);
    assert_eq!(cells.len(), 30);
    for score in cells.iter().map(|cell| &cell["scores"][0]) {
        assert_eq!(score["count"], 8);
        assert!(score["token_accuracy"].as_f64().unwrap() >= score["accuracy"].as_f64().unwrap());
    }
    shell.json("report s --out page.md", 0);
}

#[test]
fn a_task_on_tapes_is_learned_from_its_answers_alone() {
    let shell = Shell::new();
    for file in ["binary-addition.toml", "binary-addition.dot"] {
        shell.write(file, std::fs::read(format!("tutors/{file}")).unwrap());
    }
    for (task, radix, sign) in [("multiply", 10, '*'), ("binary-addition.toml", 2, '+')] {
        let flags = "--style plain --length 1..3 --hidden 8 --steps 1 --out m.safetensors";
        shell.json(&format!("train {task} {flags}"), 1);
        let row = shell.json("lengths m.safetensors --at 6 --count 5", 0);
        let number = |text: &str| u64::from_str_radix(&text.replace(' ', ""), radix).unwrap();
        let failure = &row[0]["failures"][0];
        let (a, b) = failure["input"].as_str().unwrap().split_once(sign).unwrap();
        let (a, b) = (number(a), number(b));
        assert_eq!(
            number(failure["expected"].as_str().unwrap()),
            if sign == '*' { a * b } else { a + b }
        );
    }
}

#[test]
fn a_task_file_with_pairs_and_no_tutor_is_learned_from_those() {
    let shell = Shell::new();
    let task = std::fs::read_to_string("tutors/times-seven.toml").unwrap();
    let tapes = &task[task.find("[[tape]]").unwrap()..];
    shell.write("seven.toml", format!("pairs = 'seven.txt'\n{tapes}"));
    let rows = (100..300).map(|number| format!("{number} -> {}\n", 7 * number));
    shell.write("seven.txt", String::from_iter(rows));
    shell.write("s.toml", "task = 'seven.toml'\nstyle = 'plain'\nsteps = 1");
    let cell = shell.json("sweep s.toml --out s", 0).remove(0);
    assert_eq!(total(cell["scores"].as_array().unwrap(), "count"), 20);
    assert_eq!(shell.json("report s --out page.md", 0)[0]["cells"], 1);
}

#[test]
fn a_sweep_runs_again_only_when_the_pairs_change() {
    let shell = Shell::new();
    shell.write("s.toml", "task = 'ends.txt'\narch = 'rnn'\nsteps = 1");
    let status = |text: String| {
        shell.write("ends.txt", text);
        let cell = shell.json("sweep s.toml --out s", 0).remove(0);
        assert_eq!(total(cell["scores"].as_array().unwrap(), "count"), 51);
        cell["status"].clone()
    };
    assert_eq!(status(ends(" -> ")), "ran");
    assert_eq!(status(ends(" => ")), "found");
    assert_eq!(status(ends(" -> ").replace("0-1", "0+1")), "ran");
}

#[test]
fn faults_in_a_file_or_in_the_settings_are_named() {
    let shell = Shell::new();
    shell.write("ends.txt", ends(" -> "));
    shell.write("twice.txt", ends(" -> ") + "0 -> 1-1");
    shell.write("few.txt", "1+1=2\n5+5=10");
    for (flags, expected) in [
        ("twice.txt", "twice.txt, line 511: \"0\" has the output"),
        ("few.txt --style plain", "at least 10 different inputs"),
        ("ends.txt --style fine", "only in the style plain"),
        ("ends.txt --labels prefix", "cannot have --labels prefix"),
        ("ends.txt --until-proved", "cannot be proved"),
        ("parity --positions coupled", "coupled positions are for"),
        (
            "parity --positions t5 --arch lstm",
            "are for --arch transformer",
        ),
        ("parity --style plain --arch sr-gru", "writes no answers"),
        (
            "deletang-duplicate --style plain --length 20000",
            "limit of 4 GB",
        ),
    ] {
        shell.refuses(&format!("train {flags} --out m.safetensors"), expected);
    }
    shell.write("turned.csv", "input,output\n1 2,2 1\n1 3,3 1\n");
    shell.refuses("train turned.csv --out m", "train with --style plain");
    shell.write("total.txt", ends(" -> ") + "Total -> 510");
    let noted = shell.run("train total.txt --hidden 8 --steps 1 --out m");
    assert!(
        noted
            .stderr
            .contains("line 511: no other row has the token")
    );
}

#[test]
fn a_version_2_model_of_pairs_opens() {
    let shell = Shell::new();
    shell.write("ends.txt", ends(" -> "));
    assert_eq!(
        shell.pipe("1010", "apply pairs-v2.safetensors").stdout,
        "1-0\n"
    );
    assert_eq!(
        total(&shell.json("lengths pairs-v2.safetensors", 0), "right"),
        51
    );
}
