//! Tasks that declare their tapes.

use std::collections::{BTreeMap, HashMap};

use nerode::{ErrorKind, Head, Tape, Tapes, Tutor};
use num_bigint::BigUint;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::shell::Shell;

const BITS: &str = "[[tape]]\nname = \"a\"\nholds = \"input\"\nsymbols = \"01\"\n\
                    [[tape]]\nname = \"out\"\nholds = \"output\"\nsymbols = \"01\"\n";

/// A folder that also holds the examples in `tutors`.
fn with_examples() -> Shell {
    let shell = Shell::new();
    for entry in std::fs::read_dir("tutors").unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        shell.write(&name, std::fs::read(entry.path()).unwrap());
    }
    shell
}

/// Writes `t.toml`, whose tutor has one state and these labels on its edges.
fn write_task(shell: &Shell, tapes: &str, labels: &[&str]) {
    let edge = |label| format!("q -> q [label=\"{label}\"]\n");
    let edges = String::from_iter(labels.iter().map(edge));
    shell.write("t.dot", format!("digraph {{ __start0 -> q\n{edges}}}"));
    shell.write("t.toml", format!("tutor = \"t.dot\"\n{tapes}"));
}

#[test]
fn the_examples_are_learned_proved_and_right_on_long_problems() {
    let shell = with_examples();
    let line = "run binary-addition.toml times-seven.toml --require-proof --out out";
    for run in shell.json(line, 0) {
        let task = run["task"].as_str().unwrap();
        assert_eq!(run["labels"], "protocol");
        shell.json(&format!("compare out/{task}.dot {task}.toml"), 0);
        shell.json(&format!("verify out/{task}.cert --machine {task}.toml"), 0);
        let line = format!("lengths out/{task}.safetensors --at 500 --count 8");
        assert_eq!(shell.json(&line, 0)[0]["accuracy"], 1.0);
    }
    let [a, b] = [3u8, 7].map(|base| BigUint::from(base).pow(400));
    for (task, problem, answer) in [
        (
            "binary-addition",
            format!("{a:b} + {b:b}"),
            format!("{:b}\n", &a + &b),
        ),
        ("times-seven", a.to_string(), format!("{}\n", &a * 7u8)),
    ] {
        for controller in [
            format!("{task}.toml"),
            format!("out/{task}.safetensors"),
            format!("out/{task}.dot --task {task}.toml"),
        ] {
            let done = shell.pipe(&problem, &format!("apply {controller}"));
            assert_eq!(done.stdout, answer, "{controller}: {}", done.stderr);
        }
    }
}

#[test]
fn every_method_extracts_the_tutors_machine() {
    let shell = Shell::new();
    for method in ["cluster", "merge", "lstar"] {
        let line = format!("extract tapes-v3.safetensors --method {method} --out m.dot");
        shell.json(&line, 0);
        shell.json("compare m.dot task-v1.toml", 0);
    }
}

#[test]
fn a_tutor_without_its_task_file_gets_a_warning() {
    let shell = Shell::new();
    for (file, is_warned) in [("task-v1.dot", true), ("mealy-v1.dot", false)] {
        let done = shell.run(&format!("generate {file}"));
        assert_eq!(done.stderr.contains("looks like a tutor"), is_warned);
    }
}

#[test]
fn the_tutor_multiplies_300_digits() {
    let nines = "9".repeat(300);
    let other = BigUint::from(7u8).pow(354).to_string();
    let mut problems = String::new();
    let mut answers = String::new();
    for (a, b) in [(&*nines, &*nines), (&other, &nines), ("0", &other)] {
        let product = a.parse::<BigUint>().unwrap() * b.parse::<BigUint>().unwrap();
        problems += &format!("{a} * {b}\n");
        answers += &format!("{product}\n");
    }
    let shell = Shell::new();
    assert_eq!(shell.pipe(&problems, "apply multiply").stdout, answers);
    let done = shell.pipe("123 × 456\n1 2*1 2", "apply multiply");
    assert_eq!(done.stdout, "56088\n1 4 4\n");
}

#[test]
fn a_network_is_proved_to_multiply() {
    let shell = Shell::new();
    shell.json("run multiply --require-proof", 0);
    let nines = BigUint::from(10u8).pow(40) - 1u8;
    let problems = format!("123 * 456\n{nines} * {nines}\n{nines} * 0");
    let done = shell.pipe(&problems, "apply dfa_out/multiply.safetensors");
    assert_eq!(done.stdout, format!("56088\n{}\n0\n", nines.pow(2)));
}

#[test]
fn grade_lists_the_pairs_that_a_controller_gets_wrong() {
    let shell = Shell::new();
    shell.write("p.csv", "problem,answer\n11+1,100\n101+1,111\n1+1,11\n");
    for controller in ["task-v1.toml", "tapes-v3.safetensors"] {
        let graded = &shell.json(&format!("grade {controller} p.csv"), 1)[0];
        assert_eq!([&graded["count"], &graded["right"]], [3, 1]);
        let shortest = &graded["mistakes"][0];
        assert_eq!(shortest["line"], 4);
        assert_eq!([&shortest["output"], &shortest["expected"]], ["1 0", "1 1"]);
    }
    shell.refuses(
        "run task-v1.toml --pairs p.csv",
        "fails on 101 + 1: it answers \"1 1 0\", and not \"1 1 1\"",
    );
    shell.write("sums.txt", "95 + 7 = 102\n0 + 0 = 0\n");
    shell.json("grade add sums.txt", 0);
    shell.refuses("grade task-v1.toml sums.txt", "sums.txt, line 1: \"9\"");
    // For an acceptor the file must hold labelled words, and these lines give no one such reading.
    shell.refuses("grade tomita1 sums.txt", "sums.txt: either");
}

#[test]
fn symbols_may_be_words() {
    let shell = Shell::new();
    let tapes = BITS.replace("\"01\"", "[\"yes\", \"no\"]");
    let labels = [
        "start / stay",
        "a=yes / a> out=no>",
        "a=no / a> out=yes>",
        "a=_ / halt",
    ];
    write_task(&shell, &tapes, &labels);
    assert_eq!(shell.pipe("yes no", "apply t.toml").stdout, "no yes\n");
    shell.write("p.csv", "input,output\nyes,no\nno,yes\n");
    shell.json("grade t.toml p.csv", 0);
}

#[test]
fn an_illegal_action_names_its_step_and_what_is_legal() {
    let shell = Shell::new();
    for (action, cause, legal) in [
        ("out=2>", "\"2\" is no symbol of the tape out", "are 0 1 _"),
        ("b>", "no tape or head is called \"b\"", "heads are a, out"),
    ] {
        write_task(&shell, BITS, &["start / stay", &format!("a=1 / {action}")]);
        for part in ["t.dot: at step 2, in state \"q\", on \"a=1\"", cause, legal] {
            shell.refuses("run t.toml", part);
        }
    }
    write_task(&shell, BITS, &["start / rmov", "0 / 0,rmov", "end / rmov"]);
    shell.write("p.csv", "input,output\n00,00\n");
    let reason = shell.json("grade t.dot p.csv", 1)[0]["mistakes"][0]["reason"].to_string();
    assert!(
        reason.contains("at step 4") && reason.contains("are lmov, halt"),
        "{reason}"
    );
}

#[test]
fn a_tutor_that_never_halts_is_refused() {
    let shell = Shell::new();
    for (action, cause) in [("stay", "is in a loop"), ("a>", "past the limit")] {
        let labels = ["start / stay", &format!("a=0, a=1, a=_ / {action}")];
        write_task(&shell, BITS, &labels);
        shell.refuses("run t.toml", cause);
        let done = shell.pipe("101", "apply t.toml");
        assert_eq!((done.status, &*done.stdout), (1, "?\n"));
    }
    // It counts upwards for ever, in a few cells, and so never repeats itself.
    let step = |&is_carrying: &bool, seen: &BTreeMap<&str, &str>| {
        let (is_carrying, action) = match (is_carrying, seen.get("a").copied()) {
            (true, Some("1")) => (true, "a=0>"),
            (true, _) => (false, "a=1<"),
            (false, Some("_")) => (true, "a>"),
            (false, _) => (false, "a<"),
        };
        Some((is_carrying, action.to_owned()))
    };
    let counter = Tutor::from_fn("counter", Tapes::parse(BITS).unwrap(), false, step);
    let error = counter.unwrap().answer("0").unwrap_err().to_string();
    assert!(error.contains("has not halted within its limit"), "{error}");
}

#[test]
fn a_function_with_endless_states_is_refused() {
    let step = |count: &u64, _: &BTreeMap<&str, &str>| Some((count + 1, "a>".to_owned()));
    let error = Tutor::from_fn("count", Tapes::parse(BITS).unwrap(), 0, step).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("too many states to unfold"));
}

#[test]
fn bad_tasks_and_problems_name_their_cause() {
    let shell = Shell::new();
    let labels = ["start / stay", "a=0, a=1 / a>", "a=_ / halt"];
    for (old, new, cause) in [
        ("\"output\"", "\"work\"", "one tape must hold the output"),
        ("\"out\"", "\"a\"", "two tapes or heads are called a"),
        (
            "\"01\"",
            "\"010\"",
            "line 2: on the tape a, the alphabet lists",
        ),
        ("\"01\"", "\"02\"", "\"1\" is no symbol of the tape a"),
        ("holds", "hold", "line 4"),
        ("[[tape]]", "version = 2\n[[tape]]", "version"),
        ("[[tape]]", "problem = \"x\"\n[[tape]]", "each input tape"),
        ("[[tape]]", "length = \"5..1\"\n[[tape]]", "line 2"),
        ("\"01\"", "\"01\"\npattern = \"(\"", "pattern of the tape a"),
    ] {
        write_task(&shell, &BITS.replacen(old, new, 1), &labels);
        shell.refuses("run t.toml", cause);
    }
    write_task(&shell, BITS, &labels[..2]);
    shell.refuses("run t.toml", "there is no action for \"a=_\"");
    for (line, cause) in [
        ("12 * 3x", "\"x\" is no symbol of the tape b"),
        ("12 + 3", "\"+\" is no symbol of the tape a"),
        ("12 *", "the operand b is missing"),
    ] {
        let done = shell.pipe(line, "apply multiply");
        assert_eq!(done.status, 2);
        assert!(done.stderr.contains(cause), "{}", done.stderr);
    }
}

#[test]
fn a_transition_that_no_episode_takes_is_taught_by_protocol_words_alone() {
    let shell = Shell::new();
    let tapes = BITS.replacen("\"01\"", "\"01\"\npattern = \"0+\"", 1);
    let labels = [
        "start / stay",
        "a=0 / a> out=1>",
        "a=1 / a> out=0>",
        "a=_ / halt",
    ];
    write_task(&shell, &tapes, &labels);
    let run = &shell.json("run t.toml --require-proof --out out", 0)[0];
    assert_eq!(run["labels"], "protocol");
    let done = shell.pipe("0110", "apply out/t.safetensors");
    assert_eq!(done.stdout, "1001\n");
    let done = shell.run("run t.toml --supervision episodes --json");
    let run: serde_json::Value = serde_json::from_str(&done.stdout).unwrap();
    assert!(
        run["equivalent"] == false && run["fidelity"] == 1.0,
        "{run}"
    );
    assert!(done.stderr.contains("not seen to take 1 of the tutor's 4"));
}

/// What a random tutor does under one head: the symbol that it writes, and its move.
type Clause = (Option<&'static str>, i64);
/// For a state and the symbols under `a` and `z`: the next state, or none to halt, and the clauses.
type Rules = HashMap<(u8, [&'static str; 2]), (Option<u8>, [Clause; 2])>;

/// A plain interpreter for one tape with two heads. `None` if it has not soon halted.
fn interpreted(rules: &Rules, operand: &[&'static str]) -> Option<String> {
    let mut cells = BTreeMap::from_iter((0..).zip(operand.iter().copied()));
    let mut heads = [0, operand.len() as i64 - 1];
    let mut state = 0;
    for _ in 0..200 {
        let seen = heads.map(|place| *cells.get(&place).unwrap_or(&"_"));
        let (next, clauses) = rules[&(state, seen)];
        for (head, (written, shift)) in heads.iter_mut().zip(clauses) {
            cells.extend(written.map(|symbol| (*head, symbol)));
            *head += shift;
        }
        let Some(next) = next else {
            let symbols = cells.into_values().filter(|&symbol| symbol != "_");
            return Some(Vec::from_iter(symbols).join(" "));
        };
        state = next;
    }
    None
}

#[test]
fn random_tutors_act_as_a_plain_interpreter_does_and_survive_saving() {
    const CELLS: [&str; 3] = ["0", "1", "_"];
    let shell = Shell::new();
    let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0);
    let mut halted = 0;
    for _ in 0..100 {
        let mut rules = Rules::new();
        for number in 0..27 {
            let next = rng.random_ratio(9, 10).then(|| rng.random_range(0..3));
            let clauses = [(); 2].map(|()| {
                let written = CELLS.get(rng.random_range(0..5)).copied();
                (written, rng.random_range(-1..=1))
            });
            let seen = [CELLS[number % 3], CELLS[number / 3 % 3]];
            rules.insert((number as u8 / 9, seen), (next, clauses));
        }
        let step = |&state: &u8, seen: &BTreeMap<&str, &str>| {
            if seen.is_empty() {
                return Some((0, "stay".to_owned()));
            }
            let cell = |head| CELLS.into_iter().find(|&cell| cell == seen[head]).unwrap();
            let (next, clauses) = rules[&(state, ["a", "z"].map(cell))];
            let mut action = next.map_or("halt", |_| "").to_owned();
            for (head, (written, shift)) in ["a", "z"].into_iter().zip(clauses) {
                let written = written.map_or(String::new(), |symbol| format!("={symbol}"));
                action += &format!(" {head}{written}{}", ["<", "", ">"][(shift + 1) as usize]);
            }
            Some((next.unwrap_or(0), action))
        };
        let tape = Tape::input("a", "01").also_head("z", Head::Right);
        let tapes = Tapes::new([tape.also_output()], "").unwrap();
        let tutor = Tutor::from_fn("random", tapes, 0, step).unwrap();
        tutor.save(shell.path("saved.toml")).unwrap();
        let saved = Tutor::load(shell.path("saved.toml")).unwrap();
        for length in 1..8 {
            let operand =
                Vec::from_iter((0..length).map(|_| *CELLS[..2].choose(&mut rng).unwrap()));
            if let Some(expected) = interpreted(&rules, &operand) {
                assert_eq!(tutor.answer(&operand.concat()).unwrap(), expected);
                assert_eq!(saved.answer(&operand.concat()).unwrap(), expected);
                halted += 1;
            }
        }
    }
    assert!(halted > 300, "{halted}");
}
