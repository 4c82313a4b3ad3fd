//! Comparing, checking and drawing the machines of protocols.

use serde_json::{Value, json};

use crate::shell::Shell;

/// A server, and a later version with another error code and a logout that does nothing.
fn servers() -> Shell {
    let shell = Shell::new();
    let old = r#"digraph { __start0 -> out
        out -> in [label="login/OK"]; out -> out [label="data/E530"]
        out -> out [label="logout/E530"]
        in -> in [label="login/E503"]; in -> in [label="data/OK"]
        in -> out [label="logout/BYE"] }"#;
    shell.write("old.dot", old);
    let new = old.replace("E503", "E500").replace("in -> out", "in -> in");
    shell.write("new.dot", new);
    shell
}

fn text(shell: &Shell, name: &str) -> String {
    String::from_utf8(shell.read(name)).unwrap()
}

#[test]
fn a_changed_output_hides_no_changed_target() {
    let shell = servers();
    let found = shell
        .json("compare old.dot new.dot --out d.svg", 1)
        .remove(0);
    assert_eq!(found["counterexample"], "login login");
    assert_eq!(
        found["differences"],
        json!([
            {"word": "login login", "outputs": ["E503", "E500"], "change": 0},
            {"word": "login logout login", "outputs": ["OK", "E500"], "change": 1},
            {"word": "login logout data", "outputs": ["E530", "OK"], "change": 1},
            {"word": "login logout logout", "outputs": ["E530", "BYE"], "change": 1},
        ])
    );
    assert_eq!(
        found["changes"][1],
        json!({"kind": "target", "states": ["in", "in"], "after": "login", "input": "logout",
            "values": ["out", "in"]})
    );
    let picture = text(&shell, "d.svg");
    for marked in ["#d55e00\">differs: login", "logout / BYE", "#8e44ad\">data"] {
        assert!(picture.contains(marked), "{marked}: {picture}");
    }
    let printed = shell.run("compare old.dot new.dot").stdout;
    assert!(
        printed.contains("\"login logout data\": E530 → OK"),
        "{printed}"
    );
    let same = shell.json("compare old.dot old.dot", 0).remove(0);
    assert_eq!(
        (&same["differences"], &same["differences_complete"]),
        (&json!([]), &json!(true))
    );
}

#[test]
fn controllers_differ_only_within_the_protocol() {
    let shell = Shell::new();
    shell.json("convert tutor:copy:digits copy.json", 0);
    let mut machine: Value = serde_json::from_slice(&shell.read("copy.json")).unwrap();
    let steps = machine["transitions"].as_array_mut().unwrap();
    for step in steps.iter_mut().filter(|step| step["input"] == "7") {
        step["output"] = json!("1,rmov");
    }
    shell.write("wrong.json", machine.to_string());
    let found = shell
        .json("compare wrong.json tutor:copy:digits", 1)
        .remove(0);
    assert_eq!(
        found["differences"],
        json!([{"word": "start 7", "outputs": ["1,rmov", "7,rmov"], "change": 0}])
    );
}

#[test]
fn huge_machines_get_one_difference() {
    let shell = Shell::new();
    let arcs: String = (0..260_000)
        .map(|at| format!("{at} {} a\n", at + 1))
        .collect();
    shell.write("long.att", arcs + "1\n");
    shell.write("short.att", "0 0 a\n0\n");
    let found = shell.json("compare long.att short.att", 1).remove(0);
    assert_eq!(
        found["differences"],
        json!([{"word": "", "outputs": ["0", "1"], "change": null}])
    );
    assert_eq!(found["differences_complete"], false);
}

#[test]
fn check_gives_a_shortest_violation_of_each_property() {
    let shell = servers();
    let flags = "--never logout(!login)*data/OK --always (data/!BYE|!data)*";
    shell.json(&format!("check old.dot {flags} --within old.dot"), 0);
    let found = shell.json(&format!("check new.dot {flags} --within old.dot"), 1);
    let properties = &found[0]["properties"];
    assert_eq!(properties[0]["counterexample"], "login logout data");
    assert_eq!(properties[0]["outputs"], json!(["OK", "BYE", "OK"]));
    assert_eq!(properties[1]["holds"], true);
    assert_eq!(properties[2]["counterexample"], "login login");
    assert_eq!(found[0]["counterexample"], "login login");
}

#[test]
fn inclusion_is_one_way() {
    let shell = Shell::new();
    shell.json("check tomita1 --within tomita7 --always 0*1*0*1*", 0);
    assert_eq!(
        shell.json("check tomita7 --within tomita1", 1)[0]["counterexample"],
        "0"
    );
    assert_eq!(
        shell.json("check tomita7 --always 1*", 1)[0]["counterexample"],
        "0"
    );
}

#[test]
fn a_property_does_not_pass_by_mistake() {
    let shell = servers();
    shell.refuses("check old.dot", "no property");
    shell.refuses("check old.dot --never logot", "did you mean logout?");
    shell.refuses("check old.dot --never data/OK|BYE", "that is an output");
    shell.refuses("check old.dot --always .*logout", "any machine");
    shell.refuses("check old.dot --within tomita1", "cannot be within a DFA");
    shell.refuses("check old.dot --never */E500", "no output \"E500\"");
    for (flags, warning) in [
        ("--never */E500 --allow-unknown", "no output"),
        (
            "--never (logout/OK)data",
            "no transition of the machine is logout/OK",
        ),
    ] {
        let done = shell.run(&format!("check old.dot {flags}"));
        assert!(
            done.status == 0 && done.stderr.contains(warning),
            "{}",
            done.stderr
        );
    }
    shell.json("check new.dot --never */E500 --allow-unknown", 1);
}

#[test]
fn hidden_loops_are_named_and_a_changed_one_stays() {
    let shell = servers();
    shell.json("convert old.dot m.svg --hide-loops E5*", 0);
    let picture = text(&shell, "m.svg");
    assert!(picture.contains("hidden: 3 loops with the output E530, E503"));
    assert!(picture.contains("data / OK") && !picture.contains("/ E5"));
    assert_eq!(
        shell
            .run("convert old.dot - --to svg --hide-loops E5*")
            .stdout,
        picture
    );
    shell.json("compare old.dot new.dot --out d.svg --hide-loops E5*", 1);
    assert!(text(&shell, "d.svg").contains("differs: login / E503"));
    for (line, warning) in [
        ("m.svg --hide-loops E5", "\"E5*\""),
        ("m.dot --hide-loops *", "no effect"),
    ] {
        let warned = shell.run(&format!("convert old.dot {line}")).stderr;
        assert!(warned.contains(warning), "{warned}");
    }
}
