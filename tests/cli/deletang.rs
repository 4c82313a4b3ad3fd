use crate::shell::Shell;

#[test]
fn tutors_answer_problems_as_they_are_typed() {
    let shell = Shell::new();
    for (task, problem, answer) in [
        ("stack-manipulation", "0 1 1 pop push0", "0 1 0"),
        ("reverse", "001", "100"),
        ("brackets", "((1+2)*(-4))", "3"),
        ("solve-equation", "(1-(x+2))=0", "4"),
        ("duplicate", "011", "011011"),
        ("missing-duplicate", "0110x1", "1"),
        ("odds-first", "01101", "01110"),
        ("binary-addition", "011+11", "1001"),
        ("binary-multiplication", "011*11", "01001"),
        ("square-root", "110010", "111"),
        ("bucket-sort", "40312", "01234"),
    ] {
        let done = shell.pipe(problem, &format!("apply deletang-{task}"));
        assert_eq!(done.stdout.trim(), answer, "{task}: {}", done.stderr);
    }
    let done = shell.pipe("(1+)", "apply deletang-brackets");
    assert_eq!((done.status, &*done.stdout), (1, "?\n"));
    shell.refuses(
        "run deletang-squareroot",
        "did you mean deletang-square-root?",
    );
}

#[test]
fn a_network_is_proved_equal_to_its_tutor_and_exact_at_500() {
    let shell = Shell::new();
    for task in ["deletang-brackets", "deletang-square-root"] {
        let flags = "--arch sr-second-order --validation-length 40 --require-proof --out .";
        let run = &shell.json(&format!("run {task} {flags}"), 0)[0];
        assert!(run["equivalent"] == true && run["labels"] == "protocol");
        assert_eq!(run["fidelity"], 1.0);
        let test = format!("lengths {task}.safetensors --at 500 --count 4");
        assert_eq!(shell.json(&test, 0)[0]["accuracy"], 1.0, "{task}");
    }
}

#[test]
fn the_sweep_file_has_the_whole_suite() {
    let shell = Shell::new();
    shell.write("all.toml", include_str!("../../sweeps/deletang.toml"));
    shell.write("suite.toml", "task = \"deletang-all\"");
    let [swept, suite] = ["all", "suite"].map(|name| {
        let cells = shell.json(&format!("sweep {name}.toml --dry-run"), 0);
        Vec::from_iter(cells.iter().map(|cell| cell["settings"]["task"].clone()))
    });
    assert_eq!(suite.len(), 15);
    assert_eq!(swept, suite);
}
