//! Files of every format version must open in every later release. Never rewrite a fixture.

use crate::shell::Shell;

#[test]
fn version_1_machines_and_grammars_open() {
    let shell = Shell::new();
    for format in ["dot", "json"] {
        shell.json(&format!("compare dfa-v1.{format} tomita4"), 0);
        assert_eq!(
            shell
                .pipe("\ncoin\n", &format!("apply moore-v1.{format}"))
                .stdout,
            "shut\nopen\n"
        );
        assert_eq!(
            shell
                .pipe("coin push push", &format!("apply mealy-v1.{format}"))
                .stdout,
            "unlock turn alarm\n"
        );
    }
    assert_eq!(
        shell
            .pipe("open read close\nopen\n", "apply grammar-v1.toml")
            .stdout,
        "1\n0\n"
    );
}

#[test]
fn a_version_1_model_opens_whole() {
    let shell = Shell::new();
    assert_eq!(
        shell.json("lengths model-v1.safetensors --at 100", 0)[0]["accuracy"],
        1.0
    );
    let model = shell.model("model-v1.safetensors");
    model.save(shell.path("again")).unwrap();
    assert!(model.is_validated());
    assert_eq!(shell.model("again"), model);
}

#[test]
fn a_version_1_certificate_verifies() {
    Shell::new().json(
        "verify certificate-v1.cert --model model-v1.safetensors --machine tomita4",
        0,
    );
}

#[test]
fn version_1_controllers_and_transformers_open() {
    let shell = Shell::new();
    for name in ["controller", "transformer"] {
        assert_eq!(
            shell
                .pipe("1234", &format!("apply {name}-v1.safetensors"))
                .stdout,
            "4321\n"
        );
        shell.json(
            &format!("verify {name}-v1.cert --model {name}-v1.safetensors --machine reverse"),
            0,
        );
    }
}

#[test]
fn a_version_1_second_order_network_and_its_certificate_open() {
    let shell = Shell::new();
    assert_eq!(
        shell
            .pipe("213 231", "apply second-order-v1.safetensors")
            .stdout,
        "321\n"
    );
    shell.json(
        "verify second-order-v1.cert --model second-order-v1.safetensors --machine s3",
        0,
    );
}

#[test]
fn a_version_1_task_and_its_version_3_controller_open() {
    let shell = Shell::new();
    for file in ["task-v1.toml", "tapes-v3.safetensors"] {
        let done = shell.pipe("1011 + 110", &format!("apply {file}"));
        assert_eq!(done.stdout, "10001\n");
    }
    shell.json(
        "verify tapes-v3.cert --model tapes-v3.safetensors --machine task-v1.toml",
        0,
    );
}

#[test]
fn version_1_solvers_open() {
    let shell = Shell::new();
    for (name, problem, answer) in [("solver", "786+467", "1253\n"), ("tuned", "7", "7\n")] {
        assert_eq!(
            shell
                .pipe(problem, &format!("apply {name}-v1.safetensors"))
                .stdout,
            answer
        );
    }
}

#[test]
fn a_version_1_sweep_is_found_done_and_reported() {
    let shell = Shell::new();
    std::fs::create_dir(shell.path("done")).unwrap();
    shell.write("done/sweep.json", shell.read("sweep-v1.json"));
    shell.write(
        "done/copy-plain-f9e23d259d.json",
        shell.read("cell-v1.json"),
    );
    shell.json("report done --out page.md", 0);
    assert!(
        String::from_utf8(shell.read("page.md"))
            .unwrap()
            .contains("| copy | 1 of 1 |")
    );
    assert_eq!(
        shell.json("sweep sweep-v1.toml --out done", 0)[0]["status"],
        "found"
    );
}

#[cfg(unix)]
#[test]
fn a_version_1_journal_is_resumed_whole() {
    let shell = Shell::new();
    shell.write("m.dot.b8782e01.queries", shell.read("queries-v1.jsonl"));
    shell.write(
        "script",
        format!("{} apply parity", env!("CARGO_BIN_EXE_nerode")),
    );
    let learned = shell.json(
        "learn --exec .\t./script --alphabet 0,1 --tests 20 --out m.dot",
        0,
    );
    assert_eq!(
        (&learned[0]["states"], &learned[0]["resumed"]),
        (&2.into(), &18.into())
    );
}
