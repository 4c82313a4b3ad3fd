//! Functions learned from pairs.

use crate::shell::Shell;

/// Words of one to nine letters, the same on every call.
fn words(count: u64) -> impl Iterator<Item = String> {
    (1..=count).map(|number| {
        let hash = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let letter = |place: u64| char::from(b'a' + (hash >> (6 * place + 8) & 7) as u8);
        (0..=number % 9).map(letter).collect()
    })
}

fn table(count: u64, function: impl Fn(&str) -> String) -> String {
    let row = |word: String| format!("{word}\t{}\n", function(&word));
    words(count).map(row).collect()
}

fn reversed(word: &str) -> String {
    word.chars().rev().collect()
}

fn sums(count: u64) -> String {
    let row = |it: u64| {
        let a = it * it * 7919 % 10_007 / 10_u64.pow(it as u32 % 4);
        let b = it * 104_729 % 9973 / 10_u64.pow(it as u32 / 4 % 4);
        format!("{a}+{b}\t{}\n", a + b)
    };
    (1..=count).map(row).collect()
}

#[test]
fn a_function_is_learned_applied_graded_and_drawn() {
    let shell = Shell::new();
    shell.write("pairs.tsv", table(100, |word| word.replace("ab", "x")));
    let learned = &shell.json("learn pairs.tsv --out f.json", 0)[0];
    assert!(learned["kind"] == "transducer" && learned["holes"] == 0);
    assert!(learned["arithmetic"] == false && learned["pairs"] == 100);

    let done = shell.pipe("cabaabbh\na b c\n", "apply f.json");
    assert_eq!((done.status, &done.stdout[..]), (0, "cxaxbh\nx c\n"));
    shell.write("test.tsv", "abab\txx\nabc\tabc\nzab\tzx\n");
    let graded = &shell.json("grade f.json test.tsv", 1)[0];
    assert!(graded["right"] == 1 && graded["mistakes"][0]["output"] == "x c");
    assert!(
        graded["mistakes"][1]["reason"]
            .as_str()
            .unwrap()
            .contains("\"z\"")
    );

    assert_eq!(shell.json("info f.json", 0)[0]["rules"], learned["rules"]);
    shell.json("convert f.json f.svg", 0);
    assert!(
        String::from_utf8(shell.read("f.svg"))
            .unwrap()
            .contains("copy")
    );
    shell.json("convert f.json f.att", 0);
    assert!(
        String::from_utf8(shell.read("f.att.syms"))
            .unwrap()
            .contains("\nx\t")
    );
    shell.json("convert f.json f.dot", 0);
    assert!(shell.read("f.dot").starts_with(b"digraph"));
    shell.refuses("convert f.json f.jff", "use .json, .att");
}

#[test]
fn an_unknown_symbol_is_an_error_and_is_never_dropped() {
    let shell = Shell::new();
    shell.write("pairs.tsv", table(40, reversed));
    shell.json("learn pairs.tsv --out f.json", 0);
    let done = shell.pipe("abc\naZc\n", "apply f.json");
    assert_eq!((done.status, &done.stdout[..]), (2, "cba\n"));
    assert!(done.stderr.contains("line 2") && done.stderr.contains("\"Z\""));
    assert_eq!(shell.pipe("abc def", "apply f.json").status, 2);
    shell.refuses("convert f.json f.att", "one plain pass");
    assert!(!shell.path("f.att").exists() && !shell.path("f.att.syms").exists());
}

#[test]
fn pairs_are_told_from_traces_and_classes_under_any_header() {
    let shell = Shell::new();
    let kind = |text: String| {
        shell.write("data.tsv", text);
        shell.json("learn data.tsv --out f.json", 0)[0]["kind"].clone()
    };
    for header in ["", "input\toutput\n", "word\tlabel\n", "problem\tanswer\n"] {
        assert_eq!(kind(header.to_owned() + &table(60, reversed)), "transducer");
        let doubled = table(30, |word| word.repeat(2)).repeat(10);
        assert_eq!(kind(header.to_owned() + &doubled), "transducer");
    }
    assert_eq!(
        kind(format!("input\toutput\n{}", table(60, str::to_uppercase))),
        "mealy"
    );
    assert_eq!(kind(table(200, |word| word[..1].to_uppercase())), "moore");
    let piped = shell.pipe(&table(60, reversed), "learn /dev/stdin --out f.json");
    assert!(piped.stdout.contains("transducer"), "{}", piped.stderr);
}

#[test]
fn wrong_pairs_are_listed_by_their_lines() {
    let shell = Shell::new();
    let rows = format!(
        "input\ttarget\nabc\tabc\n{}abc\tcba\nfeed\tdef\n",
        table(60, reversed)
    );
    shell.write("pairs.tsv", rows);
    let learned = &shell.json("learn pairs.tsv --out f.json", 0)[0];
    assert_eq!(learned["suspect_lines"], serde_json::json!([2, 64]));
}

#[test]
fn arithmetic_is_declared_and_holes_say_no() {
    let shell = Shell::new();
    shell.write("few.tsv", sums(20));
    let done = shell.run("learn few.tsv --out f.json");
    assert!(
        done.status == 0 && done.stdout.contains("t = a + b + c"),
        "{}",
        done.stdout
    );
    assert_eq!(
        shell
            .pipe("99999999999999999999+1", "apply f.json")
            .stdout
            .trim(),
        format!("1{:020}", 0)
    );

    shell.write("more.tsv", sums(700));
    let learned = &shell.json("learn more.tsv --out f.json --no-arithmetic", 1)[0];
    assert!(learned["arithmetic"] == false && learned["holes"].as_u64() > Some(0));
    let done = shell.pipe(learned["open_inputs"][0].as_str().unwrap(), "apply f.json");
    assert_eq!((done.status, &done.stdout[..]), (1, "?\n"));
    assert!(done.stderr.contains("has no rule for"), "{}", done.stderr);
}

#[test]
fn a_function_that_no_finite_machine_computes_gets_no_file() {
    let shell = Shell::new();
    shell.write(
        "halves.tsv",
        table(150, |word| word[..word.len().div_ceil(2)].to_owned()),
    );
    shell.refuses("learn halves.tsv --out f.json", "none found");
    assert!(!shell.path("f.json").exists());
}

#[test]
fn stored_transducers_still_answer() {
    let shell = Shell::new();
    for (file, input, answer) in [
        (
            "transducer-v1.json",
            "city\nboy\nchurch\n",
            "cities\nboys\nchurches\n",
        ),
        ("transducer-columns-v1.json", "100-11\n", "1\n"),
    ] {
        assert_eq!(shell.pipe(input, &format!("apply {file}")).stdout, answer);
    }
}

#[test]
fn a_damaged_transducer_is_refused() {
    let shell = Shell::new();
    let text = String::from_utf8(shell.read("transducer-v1.json")).unwrap();
    for (old, new, expected) in [
        ("\"next\": 0", "\"next\": 7", "no such state"),
        (
            "\"offset\": -1",
            "\"offset\": -99",
            "an offset lies between",
        ),
        ("\"version\": 1", "\"version\": 2", "upgrade nerode"),
        ("\"end\"", "\"middle\"", "line"),
    ] {
        shell.write("bad.json", text.replace(old, new));
        shell.refuses("info bad.json", expected);
    }
}

#[test]
fn the_kind_makes_pairs_of_what_would_be_traces() {
    let shell = Shell::new();
    let rows = table(100, |word| word.replace('a', "b"));
    shell.write("pairs.tsv", format!("input\toutput\n{rows}"));
    let learn = "learn pairs.tsv --out f.json";
    assert_eq!(shell.json(learn, 0)[0]["kind"], "mealy");
    let forced = format!("{learn} --kind transducer");
    assert_eq!(shell.json(&forced, 0)[0]["kind"], "transducer");
    assert_eq!(shell.pipe("cab\n", "apply f.json").stdout, "cbb\n");
    shell.refuses(&format!("{forced} --method rpni"), "cannot be used with");
}
