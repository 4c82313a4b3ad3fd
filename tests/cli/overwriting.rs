//! No command loses a file that its user had.

use crate::shell::Shell;

#[test]
fn no_command_replaces_one_of_its_inputs() {
    let shell = Shell::new();
    shell.json("convert tomita4 mine.dot", 0);
    shell.write(
        "words.json",
        "{\"word\": \"ab\", \"label\": 1}\n{\"word\": \"a\", \"label\": 0}\n",
    );
    let model = "model-v1.safetensors";
    for (line, input) in [
        ("run mine.dot --out .", "mine.dot"),
        ("train mine.dot --out ./mine.dot", "mine.dot"),
        ("learn words.json --out words.json", "words.json"),
        (&format!("prove {model} tomita4 --out {model}"), model),
        (
            &format!("prove {model} mine.dot --out mine.dot"),
            "mine.dot",
        ),
    ] {
        let before = shell.read(input);
        shell.refuses(line, "which is an input");
        assert!(shell.read(input) == before, "{line}");
    }
    shell.json("convert mine.dot mine.dot --minimise", 0);
    shell.json("compare mine.dot tomita4", 0);
}

#[test]
fn a_dash_is_not_taken_for_the_name_of_a_file() {
    let shell = Shell::new();
    for line in [
        "train parity --out -",
        "run parity --out -",
        "prove model-v1.safetensors tomita4 --out -",
    ] {
        shell.refuses(line, "standard output");
    }
    assert!(!shell.path("-").exists());
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let shell = Shell::new();
    shell.json("convert tomita1 store/real.dot", 0);
    let real = shell.path("store/real.dot");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
    for (target, link) in [
        ("real.dot", "store/near.dot"),
        ("store/near.dot", "far.dot"),
        ("store/new.dot", "dangling.dot"),
        ("loop.dot", "loop.dot"),
    ] {
        symlink(target, shell.path(link)).unwrap();
    }
    for (link, target) in [
        ("far.dot", "store/real.dot"),
        ("dangling.dot", "store/new.dot"),
    ] {
        shell.json(&format!("convert tomita4 {link}"), 0);
        assert!(shell.path(link).is_symlink());
        shell.json(&format!("compare {target} tomita4"), 0);
    }
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    shell.refuses("train store/real.dot --out far.dot", "which is an input");
    shell.refuses("convert tomita4 loop.dot", "form a loop");
}

#[cfg(unix)]
#[test]
fn an_interrupted_training_leaves_an_earlier_checkpoint_alone() {
    let shell = Shell::new();
    let before = shell.read("model-v1.safetensors");
    shell.write("history.csv", "all of it");
    let line = "train copy --style plain --all-steps --steps 10000000 --out model-v1.safetensors \
                --history history.csv";
    // A signal that comes before the handler is set ends the program, and leaves nothing.
    for delay in (0..).map(|doublings| 100 << doublings) {
        let mut child = shell.command(line).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(delay));
        let mut kill = std::process::Command::new("sh");
        kill.args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap();
        if let Some(status) = child.wait().unwrap().code() {
            assert_eq!(status, 130);
            break;
        }
    }
    assert!(shell.read("model-v1.safetensors") == before);
    shell.json("info model-v1.interrupted.safetensors", 0);
    assert_eq!(shell.read("history.csv"), b"all of it");
    assert!(shell.path("history.interrupted.csv").exists());
}
