use crate::shell::Shell;

#[test]
fn run_proves_every_architecture_and_verify_agrees() {
    let shell = Shell::new();
    for arch in ["sr-gru", "sr-lstm", "gru", "lstm", "rnn"] {
        assert_eq!(
            shell.json(&format!("run tomita4 --arch {arch} --out ."), 0)[0]["proof"],
            "proved",
            "{arch}"
        );
        shell.json(
            "verify tomita4.cert --model tomita4.safetensors --machine tomita4",
            0,
        );
    }
    assert_eq!(
        shell.json("verify tomita4.cert --machine tomita3", 1)[0]["reason"],
        "it is about another machine"
    );
    assert_eq!(
        shell.json("verify tomita4.cert --model model-v1.safetensors", 1)[0]["reason"],
        "it is about another network"
    );
}

#[test]
fn a_controller_that_leaves_its_tutors_protocol_is_not_proved_by_what_it_does_within_it() {
    let shell = Shell::new();
    // After five steps of training on `copy`, it moves as its tutor never does.
    shell.write("m", shell.read("untrained-controller-v1.safetensors"));
    shell.json("extract m --out m.dot", 0);
    assert_eq!(shell.json("prove m m.dot", 1)[0]["proof"], "refuted");
}

#[test]
fn a_report_does_not_call_another_model_proved() {
    let shell = Shell::new();
    shell.json("run tomita4 --out o", 0);
    let page = || {
        shell.json("report o --out page.md", 0);
        String::from_utf8(shell.read("page.md")).unwrap()
    };
    assert!(page().contains("proved at every length"));
    shell.write("o/tomita4.safetensors", shell.read("model-v1.safetensors"));
    assert!(page().contains("it is about another network"));
}

#[test]
fn an_unproved_run_fails_only_on_demand_and_leaves_no_stale_certificate() {
    let shell = Shell::new();
    shell.json("run parity --out .", 0);
    assert_eq!(
        shell.json("run parity --out . --max-regions 1", 0)[0]["proof"],
        "unknown"
    );
    assert!(!shell.path("parity.cert").exists());
    shell.json("run parity --out . --max-regions 1 --require-proof", 1);
}

#[test]
fn train_goes_on_until_there_is_a_proof_if_asked() {
    let shell = Shell::new();
    shell.write(
        "calls.toml",
        "alphabet = 'open,read,close'\nregex = '(open read* close)*'",
    );
    for seed in [0, 4] {
        shell.json(
            &format!("train calls.toml --seed {seed} --until-proved --out m"),
            0,
        );
        assert_eq!(shell.json("prove m calls.toml", 0)[0]["proof"], "proved");
    }
    shell.refuses(
        "train copy --style plain --until-proved --out m",
        "cannot be proved",
    );
}

#[test]
fn a_counterexample_shows_in_apply() {
    let shell = Shell::new();
    let found = &shell.json("prove model-v1.safetensors tomita3 --out c", 1)[0];
    assert_eq!(found["proof"], "refuted");
    let answer = |subject| {
        shell
            .pipe(
                found["counterexample"].as_str().unwrap(),
                &format!("apply {subject}"),
            )
            .stdout
    };
    assert_ne!(answer("model-v1.safetensors"), answer("tomita3"));
    assert!(!shell.path("c").exists());
}

#[test]
fn symbols_are_matched_by_name() {
    let shell = Shell::new();
    shell.write(
        "swapped.toml",
        "alphabet = [1, 0]\nregex = '(1|01|001)*0{0,2}'",
    );
    shell.json("prove model-v1.safetensors swapped.toml", 0);
    shell.refuses("prove model-v1.safetensors abab", "the alphabets differ");
}

#[test]
fn a_certificate_edited_on_disk_is_rejected() {
    let shell = Shell::new();
    let mut bytes = shell.read("certificate-v1.cert");
    let weights = 8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    bytes[weights..].fill(0);
    shell.write("forged.cert", &bytes);
    assert_eq!(shell.json("verify forged.cert", 1)[0]["proof"], "unknown");
    bytes[weights..].fill(0xff);
    shell.write("nan.cert", &bytes);
    shell.refuses("verify nan.cert", "holds NaN");
    shell.refuses(
        "verify model-v1.safetensors",
        "not a nerode-certificate file",
    );
}

#[test]
fn a_certificate_with_a_narrowed_protocol_is_rejected() {
    let shell = Shell::new();
    let (mut bytes, mark) = (shell.read("transformer-v1.cert"), br#"accepting\":true"#);
    let end = bytes
        .windows(mark.len())
        .rposition(|window| window == mark)
        .unwrap()
        + mark.len();
    bytes[end - 4..end].copy_from_slice(b"null");
    shell.write("narrow.cert", &bytes);
    let reason = "its protocol leaves out observations that the tape can give";
    assert_eq!(shell.json("verify narrow.cert", 1)[0]["reason"], reason);
    let certificate = nerode::Certificate::load(shell.path("narrow.cert")).unwrap();
    assert_eq!(certificate.verify().unwrap_err().to_string(), reason);
}

#[test]
fn a_version_2_certificate_of_ellipsoids_verifies() {
    let shell = Shell::new();
    shell.json("verify ellipsoids-v2.cert --machine tomita2", 0);
    let mut bytes = shell.read("ellipsoids-v2.cert");
    let weights = 8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    bytes[weights..].fill(0);
    shell.write("forged.cert", &bytes);
    assert_eq!(shell.json("verify forged.cert", 1)[0]["proof"], "unknown");
}
