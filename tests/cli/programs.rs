//! `test`, and `learn` on programs that count, take a step at a time, or are flaky.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::shell::Shell;

/// It takes a step at a time, and locks after `$1` bad logins in a row. `FAULT` may change `$said`.
const LOGIN: &str = r#"n=0; while read step; do
    n=$((n + 1))
    case $step/$in in
        reset/*) in=0; bad=0; said=ready;;
        logout/1) in=0; said='200 Bye';;
        */1) said='200 OK';;
        login/0) [ $bad -ge $1 ] && said='423 Locked' || { in=1; bad=0; said='200 Welcome'; };;
        bad/0) bad=$((bad + 1)); said='401 No';;
        *) said=;;
    esac
    FAULT
    echo "$said"
done"#;

const LEARN: &str = "learn --alphabet login,bad,logout --out m.dot";

fn with_login(fault: &str) -> Shell {
    let shell = Shell::new();
    shell.write("script", LOGIN.replace("FAULT", fault));
    for tries in [2, 3, 10, 999] {
        shell.write(&format!("{tries}.dot"), login_machine(tries));
    }
    shell
}

/// With no lock, if there are 999 tries.
fn login_machine(tries: usize) -> String {
    let last = tries % 999;
    let mut dot = "digraph { __start0 -> s0; in -> s0 [label=\"logout/200 Bye\"];".to_owned();
    let mut edge = |from: &str, to: &str, label| {
        dot += &format!("{from} -> {to} [label=\"{label}\"];\n");
    };
    edge("in", "in", "login/200 OK");
    edge("in", "in", "bad/200 OK");
    for bad in 0..=last {
        let own = format!("s{bad}");
        edge(&own, &format!("s{}", last.min(bad + 1)), "bad/401 No");
        edge(&own, &own, "logout/∅");
        if bad == tries {
            edge(&own, &own, "login/423 Locked");
        } else {
            edge(&own, "in", "login/200 Welcome");
        }
    }
    dot + "}"
}

/// The flags that run the script with so many tries.
fn server(tries: usize) -> String {
    format!("--exec sh\tscript\t{tries} --reset reset")
}

#[track_caller]
fn one(shell: &Shell, line: String, status: i32) -> Value {
    shell.json(&line, status).remove(0)
}

#[test]
fn a_lockout_after_ten_bad_logins_is_learned() {
    let shell = with_login("");
    one(&shell, format!("{LEARN} {} --tests 300", server(10)), 0);
    shell.json("compare m.dot 10.dot", 0);
}

#[test]
fn a_counter_beyond_count_to_needs_a_known_word_or_an_earlier_machine() {
    let shell = with_login("");
    let learn = format!("{LEARN} {} --tests 10", server(10));
    assert_eq!(one(&shell, learn.clone(), 0)["states"], 2);
    shell.write(
        "words.txt",
        format!("login\n\n{}login\n", "bad ".repeat(10)),
    );
    let word = format!("--known {}login", "bad,".repeat(10));
    for help in [&word, "--known words.txt", "--start 10.dot"] {
        one(&shell, format!("{learn} {help}"), 0);
        shell.json("compare m.dot 10.dot", 0);
    }
    // An earlier machine gives the alphabet, and what is no longer true of it does no harm.
    let again = format!("learn {} --tests 10 --start 10.dot --out m.dot", server(3));
    one(&shell, again, 0);
    shell.json("compare m.dot 3.dot", 0);

    shell.write("words.txt", "login\nbad logni\n");
    shell.refuses(&format!("{learn} --known words.txt"), "words.txt, line 2");
    shell.refuses(&format!("{learn} --known gone.csv"), "no file, and no word");
    shell.refuses(
        &format!("{learn} --start tomita4"),
        "none is in the alphabet",
    );
}

#[test]
fn a_bound_is_announced_and_then_met_or_not() {
    let shell = with_login("");
    let learn = format!("{LEARN} {} --tests 0", server(3));
    let done = shell.run(&format!("{learn} --bound 6 --json"));
    let learned: Value = serde_json::from_str(&done.stdout).unwrap();
    let announced = format!("a bound of 6 needs {} tests", learned["bound_tests"]);
    assert!(done.stderr.contains(&announced), "{}", done.stderr);
    assert!(learned["bound_met"] == true && learned["extra_states"] == 1);
    shell.json("compare m.dot 3.dot", 0);

    let cut = one(&shell, format!("{learn} --bound 60 --max-queries 500"), 1);
    assert!(cut["converged"] == true && cut["bound_met"] == false);
    let low = one(&shell, format!("{learn} --bound 4 --start 3.dot"), 1);
    assert!(low["states"] == 5 && low["bound_met"] == false);
}

#[test]
fn copies_share_the_words_and_change_nothing_else() {
    let shell = with_login("[ $n = 1 ] && : > copy$NERODE_COPY");
    let learn = format!("{LEARN} {} --tests 50", server(2));
    let alone = one(&shell, learn.clone(), 0);
    assert!(!shell.path("copy1").exists());
    let three = one(&shell, format!("{learn} --copies 3"), 0);
    assert!(shell.path("copy2").exists() && three["queries"] == alone["queries"]);
    shell.json("compare m.dot 2.dot", 0);
}

#[test]
fn a_vote_outlasts_glitches_and_crashes() {
    let shell = with_login("[ $((n % 97)) = 0 ] && said=timeout; [ $n = 3000 ] && exit 9");
    let learn = format!("{LEARN} {} --tests 100 --count-to 5", server(2));
    shell.refuses(&learn, "--repeats");
    let learned = one(&shell, format!("{learn} --repeats 2"), 0);
    assert!(learned["outvoted"].as_u64() > Some(0));
    shell.json("compare m.dot 2.dot", 0);
    let test = format!("test 2.dot {} --count-to 30 --repeats 2", server(2));
    let done = shell.run(&test);
    assert!(done.status == 0 && done.stderr.contains("was started anew"));
}

#[test]
fn ctrl_c_keeps_the_best_guess_and_the_answers() {
    let shell = with_login("[ $n = 3000 ] && [ ! -e go ] && { echo stuck >&2; sleep 60; }");
    let learn = format!("{LEARN} {} --tests 600", server(2));
    for kept in ["m.dot", "m.interrupted.dot"] {
        let mut child = shell.command(&learn).spawn().unwrap();
        let mut remarks = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(remarks.any(|line| line.unwrap() == "stuck"));
        let mut kill = std::process::Command::new("sh");
        kill.args(["-c", &format!("kill -INT {}", child.id())]);
        kill.status().unwrap();
        let done = child.wait_with_output().unwrap();
        assert_eq!(done.status.code(), Some(130));
        assert!(String::from_utf8_lossy(&done.stdout).contains("best guess so far"));
        shell.json(&format!("compare {kept} 2.dot"), 0);
    }
    shell.write("go", "");
    assert!(one(&shell, learn, 0)["resumed"].as_u64() > Some(0));
}

#[test]
fn a_version_2_journal_is_resumed_whole() {
    let shell = with_login("");
    let journal = shell.read("queries-v2.jsonl");
    let answers = journal.iter().filter(|&&byte| byte == b'\n').count() - 1;
    shell.write("m.dot.ee0b024f.queries", journal);
    let learned = one(&shell, format!("{LEARN} {} --tests 4", server(999)), 0);
    assert!(learned["states"] == 2 && learned["resumed"] == answers);
}

#[test]
fn a_saved_machine_is_held_against_a_program() {
    let shell = with_login("");
    let same = one(&shell, format!("test 3.dot {} --count-to 9", server(3)), 0);
    assert!(same["passed"] == true && same["ran"] == same["tests"] && same["bound"] == 6);

    let stricter = one(&shell, format!("test 3.dot {}", server(2)), 1);
    let failure = json!({
        "inputs": ["bad", "bad", "login"],
        "word": "bad bad login",
        "state": "s2",
        "expected": "200 Welcome",
        "output": "423 Locked",
    });
    assert_eq!(stricter["failures"], json!([failure]));

    // Forty more states are far beyond the bound.
    let test = format!("test 999.dot {}", server(40));
    one(&shell, format!("{test} --count-to 0"), 0);
    let done = shell.run(&test);
    assert!(done.status == 1 && done.stdout.contains("bad ×40 login"));
}

#[test]
fn every_kind_of_machine_passes_its_own_suite_and_reads_it_back() {
    let shell = with_login("");
    let apply = format!("{}\tapply", env!("CARGO_BIN_EXE_nerode"));
    for machine in ["tomita3", "mealy-v1.dot", "moore-v1.dot"] {
        one(
            &shell,
            format!("test {machine} --exec {apply}\t{machine}"),
            0,
        );
    }
    for machine in ["tomita3", "moore-v1.dot", "3.dot"] {
        for suite in ["suite.csv", "suite.tsv", "suite.jsonl"] {
            let written = one(
                &shell,
                format!("test {machine} --count-to 9 --out {suite}"),
                0,
            );
            let lines = String::from_utf8(shell.read(suite))
                .unwrap()
                .lines()
                .count();
            let header = usize::from(suite != "suite.jsonl");
            assert_eq!(written["tests"], lines - header);
            shell.json(&format!("learn {suite} --no-score --out back.dot"), 0);
            shell.json(&format!("compare back.dot {machine}"), 0);
        }
    }
}

#[test]
fn a_suite_that_cannot_be_made_or_run_gets_a_clear_error() {
    let shell = with_login("");
    for (flags, expected) in [
        ("--bound 4", "has 5 states"),
        ("--bound 9 --extra-states 1", "not both"),
        ("--bound 30 --out s.csv", "--max-queries is 2000000"),
        ("--bound 900", "needs more than"),
        ("--longest 3", "--longest is 3"),
        ("--out s.dot", "written as .jsonl"),
        ("--copies 2", "which --exec names"),
        ("--exec true", "the program ended"),
        ("--exec cat --reset login", "both an input and the reset"),
        ("--exec sh\tscript\t3", "not one output for each input"),
    ] {
        shell.refuses(&format!("test 3.dot {flags}"), expected);
    }
    assert!(!shell.path("s.csv").exists());
}
