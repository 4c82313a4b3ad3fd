use crate::shell::Shell;

#[test]
fn controllers_equal_their_tutors_are_proved_and_work_on_long_inputs() {
    let shell = Shell::new();
    for level in ["digits", "actions"] {
        for run in shell.json(
            &format!("run add copy reverse --level {level} --require-proof --out ."),
            0,
        ) {
            let task = run["task"].as_str().unwrap();
            shell.json(&format!("compare {task}.dot tutor:{task}:{level}"), 0);
            shell.json(
                &format!("verify {task}.cert --machine tutor:{task}:{level}"),
                0,
            );
            assert!(shell.path(&format!("{task}.tutor.svg")).exists());
            let score = &shell.json(
                &format!("lengths {task}.safetensors --at 2000 --count 8 --alpha 0.9"),
                0,
            )[0];
            assert_eq!(score["accuracy"], 1.0, "{task} at level {level}");
        }
        assert_eq!(
            shell
                .pipe("786 + 467\n9 9+1\r\n0+0", "apply add.safetensors")
                .stdout,
            "1253\n1 0 0\n0\n"
        );
        assert_eq!(
            shell.pipe("0120", "apply reverse.safetensors").stdout,
            "0210\n"
        );
    }
}

#[test]
fn every_method_extracts_a_controller() {
    let shell = Shell::new();
    for method in ["cluster", "merge", "lstar", "lstar --black-box"] {
        assert_eq!(
            shell.json(
                &format!("extract controller-v1.safetensors --out m.json --method {method}"),
                0
            )[0]["states"],
            2
        );
        shell.json("compare m.json reverse", 0);
    }
}

#[test]
fn a_controller_is_refuted_against_another_tutor() {
    let shell = Shell::new();
    assert_eq!(
        shell.json("prove controller-v1.safetensors copy", 1)[0]["counterexample"],
        "start 0"
    );
    // It is right only on all nines and on all zeros, which read the same backwards.
    assert_eq!(
        shell.json(
            "lengths controller-v1.safetensors --task copy --at 30 --count 100",
            0
        )[0]["accuracy"],
        0.02
    );
}

#[test]
fn a_stored_controller_is_tested_on_the_problems_that_it_was_kept_from() {
    let shell = Shell::new();
    let tested = |version| {
        let line = format!("lengths controller-v{version}.safetensors --task copy --at 3");
        let score = shell.json(&format!("{line} --count 20"), 0).remove(0);
        assert_eq!(score["held_out"], true);
        [0, 1, 2].map(|index| score["failures"][index]["input"].clone())
    };
    // The first release gave these.
    assert_eq!(tested(1), ["5 5 0", "0 7 7", "7 8 0"]);
    // These are kept for tests by the hash of their text.
    assert_eq!(tested(4), ["2 8 8", "2 8 0", "5 2 8"]);
}

#[test]
fn one_network_does_all_three_tasks() {
    let shell = Shell::new();
    shell.json("run multitask --require-proof --out .", 0);
    assert_eq!(
        shell
            .pipe(
                "add 95 + 7\ncopy 93\nReverse 93\n",
                "apply multitask.safetensors"
            )
            .stdout,
        "102\n93\n39\n"
    );
}

#[test]
fn a_users_tutor_is_a_mealy_file() {
    let shell = Shell::new();
    let digits: String = (0..10)
        .map(|d| format!("q -> q [label=\"{d}/{}, rmov\"]\n", 9 - d))
        .collect();
    let tutor = |end: &str| {
        format!("digraph {{ __start0 -> q; q -> q [label=\"start/rmov\"]\n{digits}{end} }}")
    };
    shell.write("nines.dot", tutor("q -> q [label=\"end/halt\"]"));
    shell.json("run nines.dot --require-proof", 0);
    assert_eq!(
        shell.pipe("1809", "apply dfa_out/nines.safetensors").stdout,
        "8190\n"
    );
    shell.write("gap.dot", tutor(""));
    shell.refuses(
        "run gap.dot",
        "gap.dot: in state \"q\" the tape can show \"end\", and the tutor has no action",
    );
    shell.write("runaway.dot", tutor("q -> q [label=\"end/rmov\"]"));
    shell.refuses("run runaway.dot", "action \"rmov\" is not legal");
    let done = shell.pipe("1\n", "apply runaway.dot");
    assert_eq!((done.status, &*done.stdout), (1, "?\n"));
}

#[test]
fn outcomes_alone_give_the_controllers() {
    assert_eq!(
        Shell::new()
            .json(
                "run add copy reverse --supervision outcome --require-proof",
                0
            )
            .len(),
        3
    );
}

#[test]
fn few_demonstrations_are_all_that_the_learner_gets() {
    let shell = Shell::new();
    let run = &shell.json("run copy --demos 1 --max-regions 10", 1)[0];
    assert!(
        run["validation_accuracy"] == 1.0
            && run["merging_equivalent"] == false
            && run["problem"].is_string()
    );
    assert_eq!(
        shell.json("run copy --demos 4 --ask", 0)[0]["merging_equivalent"],
        true
    );
}

#[test]
fn a_difference_comes_with_a_problem_and_a_picture() {
    let shell = Shell::new();
    assert_eq!(
        shell.json("compare subtract add --out diff.svg", 1)[0]["problem"],
        "0 + 1"
    );
    assert!(
        String::from_utf8(shell.read("diff.svg"))
            .unwrap()
            .contains("fill=\"#d55e00\">differs: 0+1 / 9,lmov<")
    );
    shell.json("convert tutor:add:digits add.svg", 0);
    let picture = String::from_utf8(shell.read("add.svg")).unwrap();
    for label in [
        "a + b ≤ 9 / (a + b) mod 10,lmov",
        "a + b ≥ 9 / (a + b + 1) mod 10,lmov",
    ] {
        assert!(picture.contains(label), "{label}");
    }
}

#[test]
fn a_trace_shows_each_action_and_the_cursor() {
    let lines = Shell::new().pipe("95 + 7", "apply add --trace").stdout;
    let expected = " ·  9+_  5+7 [·]  start/lmov\n ·  9+_ [5+7] ·   5+7/2,lmov\n · [9+_] 5+7  ·   \
     9+_/0,lmov\n[·] 9+_  5+7  ·   end/1,halt\n102\n";
    assert_eq!(lines, expected);
}

#[test]
fn generated_sums_are_right() {
    for example in Shell::new().json("generate add --count 50 --length 1..30", 0) {
        let text = |key: &str| example[key].as_str().unwrap().replace(' ', "");
        let sum: u128 = text("input")
            .split('+')
            .map(|number| number.parse::<u128>().unwrap())
            .sum();
        assert_eq!(sum.to_string(), text("target"));
    }
}

#[test]
fn bad_problems_name_their_line() {
    let shell = Shell::new();
    for (line, cause) in [
        ("12 + x", "'x' is not a digit"),
        ("12 - 3", "'-' is not a digit"),
        ("12 +", "an operand is missing"),
        ("", "no number"),
    ] {
        let done = shell.pipe(&format!("1+1\n{line}\n"), "apply add");
        assert_eq!((done.status, &*done.stdout), (2, "2\n"));
        assert!(
            done.stderr.starts_with("error: stdin, line 2: ") && done.stderr.contains(cause),
            "{}",
            done.stderr
        );
    }
    shell.refuses("run add --length 0..5", "lengths start at 1");
    shell.refuses("run tomita1 --demos 5", "for tapes");
    shell.refuses("convert tutor:mul a.dot", "no such tutor");
}

#[test]
fn validation_and_tests_can_be_kept_to_the_training_lengths() {
    let shell = Shell::new();
    let trained = shell.json("train copy --length 2..4 --validation-length 4 --out m", 0);
    assert_eq!(trained[0]["validation_length"], 4);
    let scores = shell.json("lengths m --at 1..5 --count 50", 0);
    let held_out: Vec<_> = scores.iter().map(|score| &score["held_out"]).collect();
    // There are too few problems of two digits to spare any.
    assert_eq!(held_out, [true, false, true, true, true]);

    shell.refuses(
        "run copy --validation-length 4",
        "longest training length, 5",
    );
    for flags in ["--demos 9", "--style plain"] {
        shell.refuses(
            &format!("train copy {flags} --validation-length 9 --out m"),
            "--validation-length",
        );
    }
}

#[test]
fn a_difference_below_zero_has_no_answer() {
    let shell = Shell::new();
    for (problem, answer, status) in [
        ("15 - 20", "?\n", 1),
        ("20 - 015", "5\n", 0),
        ("7 - 7", "0\n", 0),
    ] {
        let done = shell.pipe(problem, "apply subtract");
        assert_eq!((&*done.stdout, done.status), (answer, status));
    }
    for example in shell.json("generate subtract --count 50", 0) {
        let text = |field: &str| example[field].as_str().unwrap().replace(' ', "");
        let problem = text("input");
        let (a, b) = problem.split_once('-').unwrap();
        let [a, b, answer] = [a, b, &text("target")].map(|it| it.parse::<i64>().unwrap());
        assert_eq!(a - b, answer);
    }
}
