use crate::shell::Shell;

#[test]
fn each_fault_gets_one_clear_message() {
    let shell = Shell::new();
    shell.write(
        "cut.safetensors",
        &shell.read("model-v1.safetensors")[..3000],
    );
    shell.write("empty.dot", "");
    shell.write("deep.dot", format!("digraph {}", "{".repeat(100_000)));
    shell.write("latin.dot", b"digraph {\n caf\xe9 }");
    shell.write("late.json", r#"{"format": "nerode-machine", "version": 3}"#);
    shell.write("broken.json", "{\n\"format\": ,\n}");
    for (line, expected) in [
        ("run tomtia4", "did you mean tomita4?"),
        ("run --regex (ab", "unclosed group"),
        ("run --regex [ab]*a[ab]{25}", "limit of 100000 states"),
        (
            "run --regex abc --alphabet a,b",
            "'c' is not in the alphabet {a, b}",
        ),
        ("run --regex a --name ../a", "cannot be the name of a file"),
        ("run tomita tomita1", "two tasks are called"),
        ("run tomita --hidden 0", "hidden units"),
        ("train flare --out m", "flare is a suite of tasks"),
        ("run mealy-v1.dot --demos 5", "mealy-v1 is no tape"),
        ("run missing.toml", "missing.toml: cannot read it"),
        ("run tomita1 --out empty.dot", "its folder is a file"),
        (
            "generate tomita1 --length 9..3",
            "shorter length comes first",
        ),
        (
            "extract cut.safetensors --out a.dot",
            "cut.safetensors: this is not a whole safetensors file",
        ),
        ("convert tomita1 a.bmp", "names no format"),
        ("convert empty.dot a.json", "empty.dot: the file is empty"),
        ("convert deep.dot a.json", "deep.dot, line 1"),
        (
            "convert latin.dot a.json",
            "latin.dot, line 2: this is not UTF-8",
        ),
        ("convert late.json a.dot", "format version 3"),
        ("convert broken.json a.dot", "broken.json, line 2"),
        (
            "compare tomita1 mealy-v1.dot",
            "a DFA cannot be compared with a Mealy machine",
        ),
    ] {
        shell.refuses(line, expected);
    }
}

#[cfg(not(feature = "cuda"))]
#[test]
fn a_missing_device_is_no_silent_fall_back() {
    Shell::new().refuses("run tomita --device cuda:1", "--features cuda");
}

#[test]
fn a_stray_symbol_names_its_line_after_the_earlier_answers() {
    let done = Shell::new().pipe("11\n12\n", "apply tomita1");
    assert_eq!((done.status, &*done.stdout), (2, "1\n"));
    assert_eq!(
        done.stderr,
        "error: stdin, line 2: \"2\" is not in the alphabet {0, 1}\n"
    );
}

#[test]
fn lines_that_end_in_cr_are_not_read_as_one_word() {
    assert!(
        Shell::new()
            .pipe("11\r10\r", "apply tomita1")
            .stderr
            .contains("line 1: a line ends in CR alone")
    );
}

#[test]
fn a_failure_leaves_earlier_output_whole() {
    let shell = Shell::new();
    shell.write("old.dot", "earlier");
    shell.write(
        "cut.safetensors",
        &shell.read("model-v1.safetensors")[..100],
    );
    shell.refuses(
        "extract cut.safetensors --out old.dot",
        "not a whole safetensors file",
    );
    assert_eq!(shell.read("old.dot"), b"earlier");
}

#[test]
fn a_machine_too_large_to_draw_gets_dot_and_a_note() {
    let shell = Shell::new();
    shell.write("big.toml", "regex = 'a{600}'");
    assert!(
        shell
            .run("convert big.toml big.svg")
            .stderr
            .starts_with("note: big.svg: this machine of 602 states")
    );
    shell.json("compare big.svg.dot big.toml", 0);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let shell = Shell::new();
    let mut child = shell
        .command("generate tomita4 --count 100000000")
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &*output.stderr),
        (Some(141), &b""[..])
    );
}
