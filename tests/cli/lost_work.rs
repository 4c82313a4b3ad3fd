//! No output replaces something better, and no saved answer is lost.

use nerode::job::{self, RunSettings};

use crate::shell::Shell;

#[test]
fn a_run_spares_the_files_of_a_tutor_that_was_loaded_before() {
    let shell = Shell::new();
    let tutor = nerode::Tutor::load(shell.path("task-v1.toml")).unwrap();
    let path = shell.path(&format!("{}.toml", tutor.name()));
    tutor.save(&path).unwrap();
    let mut settings = RunSettings::default();
    settings.out = Some(shell.path("."));
    let runs = job::run([nerode::Tutor::load(path).unwrap()], &settings, &());
    let error = runs.map(drop).unwrap_err();
    assert!(error.to_string().contains("which is an input"), "{error}");
}

#[cfg(unix)]
#[test]
fn standard_input_is_an_input() {
    let shell = Shell::new();
    let log = "a b\n".repeat(50);
    shell.write("log.json", &log);
    let mut learn = shell.command("learn - --unlabelled --out log.json");
    learn.stdin(std::fs::File::open(shell.path("log.json")).unwrap());
    assert_eq!(learn.output().unwrap().status.code(), Some(2));
    assert_eq!(shell.read("log.json"), log.as_bytes());
}

#[test]
fn convert_replaces_its_input_only_with_all_of_it() {
    let shell = Shell::new();
    shell.write("weighted.att", "0 1 a 0.5\n1\n");
    for (file, flag) in [
        ("dfa-v1.dot", " --to svg"),
        ("dfa-v1.dot", " --to regex"),
        ("probabilistic-v1.json", " --to dot"),
        ("weighted.att", ""),
    ] {
        let before = shell.read(file);
        shell.refuses(&format!("convert {file} {file}{flag}"), "which is an input");
        assert_eq!(shell.read(file), before);
    }
    shell.json("convert dfa-v1.dot dfa-v1.dot --to json", 0);
    shell.json("convert probabilistic-v1.prism probabilistic-v1.prism", 0);
}

#[test]
fn a_users_symbol_table_is_kept() {
    let shell = Shell::new();
    let table = "<eps> 0\n1 7\n0 8\nmine 9\n";
    shell.write("m.att.syms", table);
    shell.json("convert tomita4 m.att", 0);
    shell.json("compare m.att tomita4", 0);
    shell.refuses("convert dyck-1-depth-2 m.att", "would replace this file");
    assert_eq!(shell.read("m.att.syms"), table.as_bytes());
    shell.json("compare m.att tomita4", 0);
    for machine in ["tomita4", "dyck-1-depth-2"] {
        shell.json(&format!("convert {machine} own.att"), 0);
        shell.json(&format!("compare own.att {machine}"), 0);
    }
}

#[test]
fn a_machine_that_is_known_to_be_wrong_goes_beside_an_earlier_one() {
    let shell = Shell::new();
    shell.json("convert tomita7 m.dot", 0);
    let apply = format!("{}\tapply\ttomita7", env!("CARGO_BIN_EXE_nerode"));
    for line in [
        format!("learn --exec {apply} --alphabet 0,1 --max-queries 10 --out m.dot"),
        "extract model-v1.safetensors --method lstar --max-states 2 --out m.dot".to_owned(),
    ] {
        assert_eq!(shell.json(&line, 1)[0]["machine"], "m.unfinished.dot");
        shell.json("compare m.dot tomita7", 0);
    }
}

#[cfg(unix)]
#[test]
fn one_odd_reply_loses_no_saved_answer() {
    use std::os::unix::fs::PermissionsExt;

    let shell = Shell::new();
    let script = r#"n=0; while read step; do
        n=$((n + 1)); [ $n -gt 300 ] && [ $step = a ] && [ $last = reset ] && [ ! -e odd ] && {
            : > odd; step=odd; }
        echo $step; last=$step
    done"#;
    shell.write("script", script);
    let learn = "learn --exec sh\tscript --reset reset --alphabet a,b --tests 200 --out m.dot";
    shell.refuses(learn, "contradicts itself");
    let files = shell
        .path(".")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path());
    let saved = Vec::from_iter(files.filter(|it| it.extension() == Some("queries".as_ref())));
    assert_eq!(
        saved[0].metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    assert!(shell.json(learn, 0)[0]["resumed"].as_u64() > Some(10));
}
