//! Files of words, pairs and logs as people save them. Each is read rightly, or refused with advice
//! that works on it.

use nerode::{Log, Pairs, Sample};
use serde_json::{Value, json};

use crate::shell::Shell;

/// A folder that also holds the files of `tests/tables`.
fn shell() -> Shell {
    let shell = Shell::new();
    for entry in std::fs::read_dir("tests/tables").unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        shell.write(name, std::fs::read(&path).unwrap());
    }
    shell
}

/// The values of these facts of `info`.
#[track_caller]
fn facts(shell: &Shell, arguments: &str, names: &[&str]) -> Value {
    let facts = shell.json(&format!("info {arguments}"), 0).remove(0);
    names.iter().map(|name| facts[name].clone()).collect()
}

/// The one order of events that all the sessions of a log have.
#[track_caller]
fn order(shell: &Shell, arguments: &str) -> String {
    let arguments = format!("{arguments} --unlabelled");
    assert_eq!(
        facts(shell, &arguments, &["distinct"]),
        json!([1]),
        "{arguments}"
    );
    shell.json(
        &format!("learn {arguments} --method alergia --out order.json"),
        0,
    );
    let automaton: Value = serde_json::from_slice(&shell.read("order.json")).unwrap();
    let (mut state, mut events) = (0, Vec::new());
    while let [step] = &automaton["states"][state]["transitions"]
        .as_array()
        .unwrap()[..]
    {
        assert!(events.len() < 9, "{automaton}");
        events.push(step["event"].as_str().unwrap());
        state = step["to"].as_u64().unwrap() as usize;
    }
    events.join(" ")
}

/// A log of twenty sessions, each with the events `a`, `b` and so on at these times.
fn timed(header: &str, times: &[&str]) -> String {
    let rows =
        |case| (times.iter().zip('a'..)).map(move |(at, event)| format!("{case},{event},{at}\n"));
    format!(
        "case,event,{header}\n{}",
        String::from_iter((0..20).flat_map(rows))
    )
}

fn sessions(text: &str) -> Vec<String> {
    let log = Log::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let spelled = log.sessions().map(|events| log.alphabet().spell(events));
    spelled.collect()
}

/// The two uses of `flag` between which the command's advice offers a choice.
#[track_caller]
fn advice(shell: &Shell, line: &str, flag: &str) -> Vec<String> {
    let done = shell.run(line);
    assert_eq!(done.status, 2, "{line}: {}", done.stdout);
    let quoted = |part: &str| {
        let values = part
            .split(flag)
            .skip(1)
            .map(|rest| rest.split('\'').nth(1).unwrap());
        Vec::from_iter(values.map(|value| format!("{flag}={value}"))).join(" ")
    };
    let help = done.stderr.split_once("help:").unwrap().1;
    let mut choices = Vec::from_iter(help.split(" or ").map(quoted));
    choices.retain(|flags| !flags.is_empty());
    assert_eq!(choices.len(), 2, "{line}: {help}");
    choices
}

#[test]
fn logs_give_their_sessions() {
    let shell = shell();
    let commented = [
        &b"// exported today\n"[..],
        &shell.read("not-a-number.jsonl"),
    ]
    .concat();
    shell.write("commented.txt", commented);
    for (file, counts) in [
        ("patients.xes", [3, 9, 3]),
        ("name-comma-events.txt", [8, 39, 4]),
        ("abbadingo-header.dat", [4, 13, 3]),
        ("event-id.csv", [4, 12, 3]),
        ("not-a-number.jsonl", [3, 6, 2]),
        ("commented.txt", [3, 6, 2]),
    ] {
        let found = facts(
            &shell,
            &format!("{file} --unlabelled"),
            &["sessions", "events", "symbols"],
        );
        assert_eq!(found, json!(counts), "{file}");
    }
    shell.json("learn name-comma-events.txt --unlabelled --out m.json", 0);
    let scores = shell.pipe("job_9,3 14 8 20\n", "score m.json --json");
    assert!(
        scores.status == 0 && scores.stdout.contains("\"job_9\""),
        "{}",
        scores.stdout
    );
}

#[test]
fn events_are_put_in_the_order_of_their_times() {
    let shell = shell();
    for (arguments, expected) in [
        (
            "two-digit-year.csv --time-format %d/%m/%y",
            "order ship bill",
        ),
        ("date-column-ignored.csv", "order ship bill"),
        ("ties.csv", "login pay receipt"),
        ("plain-dates.csv", "order ship"),
    ] {
        assert_eq!(order(&shell, arguments), expected);
    }
    for (header, times, expected) in [
        ("time", ["27.01.2024 09:15", "03.01.2024 09:15"], "b a"),
        ("time", ["02/01/2024", "13/01/2023"], "b a"),
        ("time", ["02/01/2024", "01/13/2024"], "b a"),
        ("time", ["01/02/2024 10:00", "01/02/2024 09:00"], "b a"),
        ("time", ["23:59:50", "00:00:10"], "a b"),
        ("time", ["Dec 31 23:59:50", "Jan  1 00:00:10"], "a b"),
        (
            "time",
            ["2024-10-27T02:50+02:00", "2024-10-27T02:10+01:00"],
            "a b",
        ),
        (
            "order_time,order_date",
            ["08:00,2024-03-05", "16:00,2024-03-04"],
            "b a",
        ),
        ("day,time", ["5 Mar 2024,08:00", "4 Mar 2024,16:00"], "b a"),
    ] {
        assert_eq!(sessions(&timed(header, &times))[0], expected, "{times:?}");
    }
    shell.write("t.csv", timed("time,step", &["7,2", "7,10", "7,1", "6,99"]));
    assert_eq!(order(&shell, "t.csv --time time --time step"), "d c a b");
}

#[test]
fn a_pause_is_measured_in_seconds() {
    let shell = Shell::new();
    for (times, sessions) in [
        (["20240301120059", "20240301120100"], 20),
        (["20240301120000", "20240301120200"], 40),
        (["Feb 28 23:59:50", "Mar  1 00:00:10"], 20),
        (["23:59:50", "00:00:10"], 20),
    ] {
        shell.write("t.csv", timed("time", &times));
        let found = facts(&shell, "t.csv --gap 60", &["sessions"]);
        assert_eq!(found, json!([sessions]), "{times:?}");
    }
}

#[test]
fn times_that_may_have_come_round_again_are_not_sorted() {
    let shell = Shell::new();
    for times in [
        ["2024-10-27 01:30", "2024-10-27 02:50", "2024-10-27 02:10"],
        ["2024-11-03 00:30", "2024-11-03 01:50", "2024-11-03 01:10"],
        ["16:00:00", "08:30:00", "11:00:00"],
        ["Jun  1 10:00:00", "Sep  1 10:00:00", "Feb  1 10:00:00"],
    ] {
        shell.write("t.csv", timed("time", &times));
        shell.refuses("info t.csv --unlabelled", "--time none");
        assert_eq!(order(&shell, "t.csv --time none"), "a b c");
    }
    let late = ["2024-10-20 01:30", "2024-10-20 02:50", "2024-10-20 02:10"];
    assert_eq!(sessions(&timed("time", &late))[0], "a c b");
}

#[test]
fn each_flag_that_an_ambiguous_file_is_given_reads_it_in_its_own_way() {
    let shell = shell();
    shell.write("marks.txt", "a,b;c\na,b,b;c\n");
    shell.write("cells.txt", "x+1=3,2\nx+2=3,7\n");
    shell.write("ends.txt", "0 1 1\n1 1 0 0\n1 0\n");
    shell.write("events.csv", "case,activity,action\n1,a,x\n1,b,x\n2,a,y\n");
    shell.write("cases.csv", "case,session,event\n1,1,a\n1,2,b\n2,3,a\n");
    shell.write(
        "dates.csv",
        timed(
            "due_date,paid_date,time",
            &["2024-01-01,2024-01-09,10:00", "2024-01-02,2024-01-08,10:00"],
        ),
    );
    for (arguments, flag) in [
        ("two-digit-year.csv --unlabelled", "--time-format"),
        ("marks.txt --unlabelled", "--separator"),
        ("events.csv --unlabelled", "--event"),
        ("cases.csv --unlabelled", "--session"),
        ("dates.csv --unlabelled", "--time"),
        ("cells.txt", "--separator"),
        ("ends.txt", "--separator"),
    ] {
        let flags = advice(&shell, &format!("info {arguments}"), flag);
        let read = |flag: &String| match flag.starts_with("--time") {
            true => order(&shell, &arguments.replace("--unlabelled", flag)).into(),
            false => shell.json(&format!("info {arguments} {flag}"), 0).remove(0),
        };
        assert_ne!(read(&flags[0]), read(&flags[1]), "{arguments}");
    }
}

#[test]
fn other_advice_works_too() {
    let shell = shell();
    let text = |name| String::from_utf8(shell.read(name)).unwrap();
    let three = text("three-columns.tsv");
    let rows = "1,in\n1,out\n2,in\n2,out\n";
    // A file, its flags, the advice, and then what to put above it or which flag to add.
    for (file, flags, said, header, flag, kind) in [
        (
            &three[..],
            "",
            "one column input and one output",
            "input\toutput\ttags\n",
            "",
            "pairs",
        ),
        (
            "0 1 1\n1 1 0 0\n",
            "",
            "`word label`",
            "word label\n",
            "",
            "words",
        ),
        (
            "x+1=3,2\nx+2=3,7\n",
            "",
            "`input=output`",
            "input=output\n",
            "",
            "pairs",
        ),
        (
            rows,
            " --unlabelled",
            "`session,event`",
            "session,event\n",
            "",
            "sessions",
        ),
        (
            rows,
            " --unlabelled",
            "--separator=','",
            "",
            " --separator=,",
            "sessions",
        ),
        (
            "10:00 a\n10:01 b\n",
            " --unlabelled",
            "--separator none",
            "",
            " --separator none",
            "sessions",
        ),
        (
            "session,event\n1,a\n1,b\n",
            "",
            "--unlabelled",
            "",
            " --unlabelled",
            "sessions",
        ),
        (
            &text("patients.xes"),
            "",
            "--unlabelled",
            "",
            " --unlabelled",
            "sessions",
        ),
        (
            "open close\nopen read close\n",
            "",
            "--unlabelled",
            "",
            " --unlabelled",
            "sessions",
        ),
        (
            "who,event\n1,a\n",
            " --unlabelled",
            "--session",
            "",
            " --session who",
            "sessions",
        ),
        (
            "word,label\na,1\nb,0\nc,-1\n",
            "",
            "--kind moore",
            "",
            " --kind moore",
            "words",
        ),
        (
            "word,label\na,1\nb,0\nc,NA\n",
            "",
            "--kind moore",
            "",
            " --kind moore",
            "words",
        ),
        (
            "a b,1\ngo,0\n",
            "",
            "--alphabet",
            "",
            " --alphabet a,b,go",
            "words",
        ),
    ] {
        shell.write("f", file);
        shell.refuses(&format!("info f{flags}"), said);
        shell.write("f", format!("{header}{file}"));
        assert_eq!(
            facts(&shell, &format!("f{flags}{flag}"), &["kind"]),
            json!([kind]),
            "{file}"
        );
    }
    let learn = "learn spelling-to-sounds.tsv --out m.dot";
    assert_eq!(shell.json(learn, 0)[0]["kind"], "transducer");
    shell.json(
        "train spelling-to-sounds.tsv --hidden 8 --steps 1 --out m",
        1,
    );
    assert!(!shell.run(learn).stderr.contains("mealy"));
    shell.write("f", "ab\tx y\nb\ty\nba\ty z\n");
    for kind in ["moore", "mealy"] {
        shell.refuses("learn f --out m.dot", &format!("--kind {kind}"));
        shell.json(
            &format!("learn f --out m.dot --kind {kind} --method rpni"),
            0,
        );
    }
    // `train` has no flag that says how a file is read, and so names none.
    shell.write("f", "x+1=3,2\nx+2=3,7\n");
    let said = shell.run("train f --out m").stderr;
    assert!(said.contains("header") && !said.contains("--"), "{said}");
}

#[test]
fn no_pair_is_dropped_and_a_space_may_be_a_symbol() {
    let shell = shell();
    for (file, pairs) in [
        ("one-spaced-input.tsv", 25),
        ("pairs-taken-for-title.tsv", 25),
        ("spelling-to-sounds.tsv", 15),
    ] {
        assert_eq!(facts(&shell, file, &["pairs"]), json!([pairs]), "{file}");
    }
    let letters = json!([["a", "e", "i", "l", "m", "n", "o", "␣"]]);
    assert_eq!(
        facts(&shell, "one-spaced-input.tsv", &["alphabet"]),
        letters
    );
    let few = Pairs::parse("abc\tx\nbca\ty\ncab\tz\nab ca\tw").unwrap_err();
    assert!(few.to_string().starts_with("line 4: "), "{few}");
    let mended = Pairs::parse("abc\tx\nbca\ty\ncab\tz\nab␣ca\tw").unwrap();
    assert_eq!(mended.inputs().len(), 4);
    for first in ["qx\t_ k s", "a,b_0\t_,0", "# a\t_,0"] {
        let rest = String::from_iter((1..30).map(|n| format!("a,b_{n}\t_,{n}\n")));
        let text = format!("{first}\n{rest}");
        assert_eq!(Pairs::parse(&text).unwrap().len(), 30, "{first}");
    }
}

#[test]
fn codes_are_words_of_characters_with_labels_or_without() {
    let codes: [fn(u32) -> String; 6] = [
        |n| format!("AB-{n}"),
        |n| format!("{}-{:02}-{:02}", 1990 + n, n % 12 + 1, n % 28 + 1),
        |n| format!("+1 {} {}", 200 + 7 * n, 1000 + 37 * n),
        |n| format!("{},{:03}.50", n + 1, 7 * n),
        |n| format!("{n},5"),
        |n| format!("{}{n}@x.org", ["ann", "ann lee", "\"ann\""][n as usize % 3]),
    ];
    for code in codes {
        let spelled = code(1).replace(' ', "␣");
        let spelled = Vec::from_iter(spelled.matches(|_| true)).join(" ");
        let lines = String::from_iter((0..60).map(|n| code(n) + "\n"));
        assert_eq!(sessions(&lines)[1], spelled);
        for header in ["", "word\tlabel\n", "code\tvalid\n"] {
            let rows = String::from_iter((0..60).map(|n| format!("{}\t{}\n", code(n), n % 2)));
            let sample = Sample::parse(&format!("{header}{rows}")).unwrap();
            let word = sample.alphabet().parse(&code(1)).unwrap();
            assert_eq!(sample.alphabet().spell(&word), spelled);
            assert_eq!(sample.iter().len(), 60, "{header}{spelled}");
            assert!(sample.iter().any(|row| row == (&word[..], vec![1])));
        }
    }
}

#[test]
fn thousands_of_outputs_are_pairs_unless_they_are_called_labels() {
    let shell = Shell::new();
    let rows = String::from_iter((0..6000).map(|n| format!("{n},{}\n", n % 2000)));
    for (header, kind) in [
        ("", "pairs"),
        ("input,output\n", "pairs"),
        ("word,label\n", "words"),
    ] {
        shell.write("f.csv", format!("{header}{rows}"));
        assert_eq!(facts(&shell, "f.csv", &["kind"]), json!([kind]), "{header}");
    }
}

#[test]
fn any_character_is_a_symbol_on_a_tape() {
    let shell = Shell::new();
    let symbols = ['a', ',', '_', '<', '?'];
    let word = |n: usize| {
        String::from_iter((0..1 + n % 4).map(|at| symbols[n / 5_usize.pow(at as u32) % 5]))
    };
    let words = std::collections::BTreeSet::from_iter((0..600).map(word));
    let row = |word: &String| format!("{word}\t{}\n", String::from_iter(word.chars().rev()));
    shell.write("p.tsv", String::from_iter(words.iter().map(row)));
    shell.json("train p.tsv --supervision outcome --out m.safetensors", 0);
    assert_eq!(
        shell.pipe("a,_<??", "apply m.safetensors").stdout,
        "??<_,a\n"
    );

    let tape =
        |name, holds| format!("[[tape]]\nname = '{name}'\nholds = '{holds}'\nsymbols = 'a_,'\n");
    shell.write(
        "t.toml",
        format!(
            "tutor = 't.dot'\n{}{}",
            tape("t", "input"),
            tape("o", "output")
        ),
    );
    let labels = [
        "start / stay",
        "t=a / t> o=%2C>",
        "t=%2C / t> o=%5F>",
        "t=%5F / t> o=a>",
        "t=_ / halt",
    ];
    let edges = labels
        .map(|label| format!("q -> q [label=\"{label}\"]\n"))
        .concat();
    shell.write("t.dot", format!("digraph {{\n__start0 -> q\n{edges}}}"));
    assert_eq!(shell.pipe("a,_", "apply t.toml").stdout, ",_a\n");
}

#[test]
fn markup_json_and_binary_files_are_not_lines_of_words() {
    let shell = Shell::new();
    for (text, cause) in [
        (
            &b"<html><body>\n<p>a 1</p>\n</body></html>\n"[..],
            "XML or HTML",
        ),
        (
            b"<?xml version=\"1.0\"?>\n<rows><row a=\"1\"/></rows>\n",
            "XML or HTML",
        ),
        (
            b"my log\n{\"session\": 1, \"event\": \"a\"}\n",
            "not valid JSON",
        ),
        (b"{'session': 1, 'event': 'a'}\n", "not valid JSON"),
        (b"a\0 \0b\0\n\0a\0 \0c\0\n\0", "binary"),
        (b"a b\n\xff\xfe\xfd\n", "line 2: this is not UTF-8"),
    ] {
        shell.write("f.txt", text);
        shell.refuses("info f.txt --unlabelled", cause);
        assert_eq!(shell.run("info f.txt").status, 2);
    }
    assert_eq!(
        sessions("<s> a </s>\n<s> b </s>"),
        ["<s> a </s>", "<s> b </s>"]
    );
    assert_eq!(Sample::parse("{},1\n{{},0").unwrap().alphabet().len(), 2);
}

#[test]
fn a_pipe_is_decoded_as_a_file_is() {
    let shell = Shell::new();
    let text = "\u{feff}session;event\r1;été\r\n1;b\r";
    shell.write(
        "f",
        Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes)),
    );
    shell.json("learn f --unlabelled --out m.json", 0);
    assert_eq!(
        facts(&shell, "m.json", &["alphabet"]),
        json!([["b", "été"]])
    );
    let mut command = shell.command("score m.json --json");
    let piped = command.stdin(std::fs::File::open(shell.path("f")).unwrap());
    let piped: Value = serde_json::from_slice(&piped.output().unwrap().stdout).unwrap();
    assert_eq!(piped["events"], 2);
    assert_eq!(piped, shell.json("score m.json f", 0)[0]);
}

#[test]
fn xes_gives_each_traces_events_and_nothing_else() {
    let shell = Shell::new();
    let text = r#"<?xml version="1.0"?>
<log xmlns="http://www.xes-standard.org/">
  <global scope="event"><string key="life" value="done"/></global>
  <string key="concept:name" value="the log"/>
  <trace>
    <event><string key="concept:name" value="R&amp;D"/><string key="life" value="start"/></event>
    <event>
      <string key="concept:name" value="b"><string key="concept:name" value="inner"/></string>
    </event>
    <string key="concept:name" value="first"/>
  </trace>
  <trace/>
</log>"#;
    assert_eq!(sessions(text), ["R&D b", ""]);
    shell.write("l.xes", text);
    shell.json(
        "learn l.xes --unlabelled --event concept:name --event life --out m.json",
        0,
    );
    assert_eq!(
        facts(&shell, "m.json", &["alphabet"]),
        json!([["R&D start", "b done"]])
    );
    // Thresholds that rest on two sessions mean nothing, so only the reading is checked.
    let scores = shell.run("score m.json l.xes --json").stdout;
    assert!(!scores.contains("never seen"), "{scores}");
    let scores = Vec::from_iter(scores.lines().map(|line| line.parse::<Value>().unwrap()));
    assert_eq!(
        json!([scores[0]["session"], scores[1]["line"]]),
        json!(["first", 12])
    );
    shell.refuses("info l.xes --event who", "line 6: this event has no who");
    shell.write("cut.xes", &text[..text.len() - 6]);
    shell.refuses("info cut.xes --unlabelled", "cut short");
}

#[test]
fn score_reads_a_log_as_learn_read_its_own() {
    let shell = shell();
    shell.json("learn event-id.csv --unlabelled --out m.json", 0);
    assert_eq!(shell.json("score m.json event-id.csv", 0).len(), 4);
    // Two sessions a user, on days that could be months, with a decoy for the events.
    let rows = |user| format!("{user},x,in,01/02/2024\n{user},y,out,02/01/2024\n");
    let log = format!(
        "who,event,step,at\n{}",
        String::from_iter((0..30).map(rows))
    );
    shell.write("log.csv", &log);
    let flags = "--session who --event step --time at --time-format %m/%d/%Y";
    shell.json(
        &format!("learn log.csv --unlabelled {flags} --out m.json"),
        0,
    );
    for automaton in ["m.json", "probabilistic-v2.json"] {
        assert_eq!(
            shell.json(&format!("score {automaton} log.csv"), 0).len(),
            30
        );
        shell.json(
            &format!("score {automaton} log.csv --time-format %d/%m/%Y"),
            1,
        );
        assert_eq!(
            shell.pipe("in out\n", &format!("score {automaton}")).status,
            0
        );
    }
    shell.json(
        &format!("learn log.csv --unlabelled {flags} --gap 60 --out m.json"),
        0,
    );
    assert_eq!(shell.json("score m.json log.csv", 0).len(), 60);
}

#[test]
fn an_accent_is_one_event_however_it_is_written() {
    let shell = shell();
    let composed = "ouvrir régler fermer\n";
    shell.write("normal.txt", composed.repeat(50));
    shell.json("learn normal.txt --unlabelled --out m.json", 0);
    shell.json("score m.json decomposed-accents.txt", 0);
    // An earlier release stored the names as the log had them.
    let stored = String::from_utf8(shell.read("m.json")).unwrap();
    shell.write("old.json", stored.replace('é', "e\u{301}"));
    for log in ["decomposed-accents.txt", "normal.txt"] {
        shell.json(&format!("score old.json {log}"), 0);
    }
    assert_eq!(
        Sample::parse("é,1\ne\u{301}é,0")
            .unwrap()
            .alphabet()
            .names(),
        ["é"]
    );
    assert_eq!(
        Pairs::parse("é\te\u{301}").unwrap().outputs().names(),
        ["é"]
    );
}

#[test]
fn spaces_are_symbols_in_a_long_file_too_but_never_in_sums() {
    let phone = |n| format!("{} {}\t{}\n", 200 + n % 797, 1000 + n % 8999, n % 2);
    let phones = Sample::parse(&String::from_iter((0..40_000).map(phone))).unwrap();
    assert_eq!(phones.alphabet().len(), 11);
    let shell = Shell::new();
    let sum = |n| format!("{n} + {},{}\n", 7 * n, 8 * n);
    shell.write("sums.csv", String::from_iter((100..400).map(sum)));
    let tokens = facts(&shell, "sums.csv", &["alphabet"]);
    assert_eq!(tokens[0].as_array().unwrap().len(), 11, "{tokens}");
    let made = Pairs::new((100..400).map(|n| (format!("{n} {}", n + 300), "x"))).unwrap();
    assert_eq!(made.inputs().len(), 600);
}
