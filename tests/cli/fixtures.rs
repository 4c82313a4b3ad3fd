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
    let model = nerode::Model::load(shell.path("model-v1.safetensors")).unwrap();
    model.save(shell.path("again")).unwrap();
    assert!(model.is_validated());
    assert_eq!(nerode::Model::load(shell.path("again")).unwrap(), model);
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
