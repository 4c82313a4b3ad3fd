//! `--device`, and the help that every command gives.

use crate::shell::Shell;

#[cfg(not(any(feature = "cuda", feature = "metal")))]
#[test]
fn every_command_that_can_use_a_gpu_refuses_a_missing_one() {
    let shell = Shell::new();
    shell.write("grid.toml", "task = 'parity'");
    for line in [
        "run parity",
        "train copy --style plain --out m",
        "apply model-v1.safetensors",
        "lengths model-v1.safetensors",
        "prompt copy --lm .",
        "sweep grid.toml",
    ] {
        shell.refuses(&format!("{line} --device cuda:1"), "--features cuda");
    }
    assert!(
        shell
            .run("run tomita1 --device auto")
            .stderr
            .contains("device: cpu, since")
    );
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let shell = Shell::new();
    let (help, script) = (
        shell.run("--help").stdout,
        shell.run("completions fish").stdout,
    );
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(commands.len() > 15, "{help}");
    for command in commands {
        let help = shell.run(&format!("{command} --help")).stdout;
        assert!(
            help.split_once("\nExample")
                .is_some_and(|(_, example)| example.contains(&format!("nerode {command} "))),
            "{help}"
        );
        assert!(script.contains(&format!("-a \"{command}\"")), "{command}");
    }
}
