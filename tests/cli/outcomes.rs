use crate::shell::Shell;

/// Each number from 1 to 255 in binary, with three times that.
fn triples() -> String {
    let rows = (1..256).map(|n| format!("{n:b},{:b}\n", 3 * n));
    format!("input,output\n{}", String::from_iter(rows))
}

#[test]
fn a_file_of_pairs_is_enough_for_a_proved_controller() {
    let shell = Shell::new();
    let rows = (1..4096).map(|n| format!("{n:b},{:b}\n", n + 1));
    shell.write(
        "next.csv",
        format!("input,output\n{}", String::from_iter(rows)),
    );
    let run = &shell.json(
        "run next.csv --supervision outcome --require-proof --out .",
        0,
    )[0];
    assert!(run["equivalent"].is_null() && run["labels"] == "outcome");
    assert!(run["test_words"].as_u64() > Some(100) && run["test_accuracy"] == 1.0);
    let done = shell.pipe(&"1".repeat(300), "apply next.safetensors");
    assert_eq!(done.stdout.trim(), format!("1{}", "0".repeat(300)));
    shell.refuses("lengths next.safetensors", "does not know its task");
}

#[test]
fn a_controller_that_is_not_the_tutor_is_judged_by_its_answers() {
    let shell = Shell::new();
    let run = &shell.json("run deletang-duplicate --supervision outcome --out .", 0)[0];
    assert!(run["equivalent"].is_null() && run["proof"] == "proved");
    assert!(run["test_words"] == 500 && run["wrong_words"] == 0);
    let test = "lengths deletang-duplicate.safetensors --at 500 --count 8";
    assert_eq!(shell.json(test, 0)[0]["accuracy"], 1.0);

    let run = &shell.json(
        "run deletang-odds-first --supervision outcome --length 1..2",
        1,
    )[0];
    assert!(run["wrong_words"].as_u64() > Some(0));
}

#[test]
fn a_machine_that_its_task_cannot_run_gets_tapes_of_its_own() {
    let shell = Shell::new();
    let done = shell.run("run deletang-binary-addition --supervision outcome --out .");
    assert_eq!(done.status, 0, "{}{}", done.stdout, done.stderr);
    assert!(done.stdout.contains("does the task is not proved"));
    assert!(done.stderr.contains("arithmetic"), "{}", done.stderr);
    let sum = shell.pipe(
        "1111111111111111+1000",
        "apply deletang-binary-addition.safetensors",
    );
    assert_eq!(sum.stdout, "00000000000000001\n");
}

#[test]
fn pairs_that_cannot_be_learned_are_refused() {
    let shell = Shell::new();
    shell.write("both.csv", triples() + "1,0\n");
    shell.refuses("run both.csv --supervision outcome", "line 257");
    shell.write("triples.csv", triples());
    shell.refuses(
        "run triples.csv --supervision outcome --length 20..30",
        "no pair is left",
    );
    shell.write("broken.dot", "digraph { a -> ");
    let [with, without] = [" --supervision outcome", ""]
        .map(|flags| shell.run(&format!("run broken.dot{flags}")).stderr);
    assert_eq!(with, without);
}

#[test]
fn train_and_sweep_take_a_file_of_pairs_and_see_it_change() {
    let shell = Shell::new();
    let write = |answer: fn(String) -> String| {
        let rows = (1..200).map(|n| format!("{n:b} -> {}\n", answer(format!("{n:b}"))));
        shell.write("bits.txt", String::from_iter(rows));
    };
    write(|bits| bits.chars().rev().collect());
    shell.json("train bits.txt --supervision outcome --out m", 0);
    assert_eq!(shell.pipe("1101000", "apply m").stdout, "0001011\n");

    shell.write("s.toml", "task = \"bits.txt\"\nsupervision = \"outcome\"");
    let status = || shell.json("sweep s.toml --out s", 0)[0]["status"].clone();
    assert_eq!([status(), status()], ["ran", "found"]);
    write(|bits| bits);
    assert_eq!(status(), "ran");
}
