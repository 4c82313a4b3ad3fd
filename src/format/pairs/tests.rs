use rand::RngExt;

use super::Pairs;
use crate::random::stream;

fn read(text: &str) -> Vec<String> {
    let pairs = Pairs::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let spelled = |(input, output)| format!("{input} | {output}");
    pairs.iter().map(spelled).collect()
}

#[test]
fn every_layout_gives_the_same_pairs() {
    for text in [
        "12+3=15\n7+8=15",
        "# sums\n12 + 3 = 15\n\n7 + 8 = 15\n",
        "1 2 + 3 -> 1 5\n7 + 8 -> 1 5",
        "12+3 => 15\r\n7+8 => 15",
        "IN: 12+3 OUT: 15\nIN: 7+8 OUT: 15",
        "12+3\t15\n7+8\t15",
        "12+3 15\n7+8 15",
        "My sums;;\n;;\nid;Answers;Problem\n1;15;12+3\n2;15;\"7 + 8\"",
        "source,target\n\"[1, 2, '+', 3]\",15\n\"[7, '+', 8]\",15",
        "{\"prompt\": \"12+3\", \"completion\": 15}\n{\"prompt\": \"7+8\", \"completion\": \" 15\"}",
        "[\"12+3\", [1, 5]]\n[\"7+8\", [1, 5]]",
    ] {
        assert_eq!(read(text), ["1 2 + 3 | 1 5", "7 + 8 | 1 5"], "{text}");
    }
}

#[test]
fn spaces_part_tokens_only_where_they_must() {
    assert_eq!(read("12 7 3\t12\n7\t7"), ["12 7 3 | 12", "7 | 7"]);
    assert_eq!(read("a b\tba\nabc\t"), ["a b | b a", "a b c | "]);
    assert_eq!(read(&"x=1\tyes\nx=2\tno\n".repeat(4))[0], "x = 1 | yes");
    assert_eq!(read("a,b\nx,y"), ["a | b", "x | y"]);
}

#[test]
fn an_unknown_header_is_skipped_with_a_note() {
    let pairs = Pairs::parse(&format!("Eingabe;Ausgabe\n{}", "12;21\n".repeat(12))).unwrap();
    assert_eq!((pairs.len(), pairs.notes.len()), (12, 1));
}

#[test]
fn faults_name_their_line() {
    for (text, message) in [
        ("1+1=2\n1+2=3\n1+3\n", "line 3: this row lacks"),
        (
            "input,output\n1,2\n1,2,3",
            "line 3: this row has more cells",
        ),
        ("input,output\n\"1,2\n3,4", "line 2: a quote opens"),
        ("x+1=3,2\nx+2=3,1", "either `,` or `=`"),
        (
            "{\"input\": \"a\", \"output\": null}",
            "line 1: this row lacks",
        ),
        ("one\ntwo", "no column of inputs"),
        (
            "a\tb\nc\td\na\tc",
            "line 3: \"a\" has the output \"c\" here",
        ),
    ] {
        let error = Pairs::parse(text).and_then(|pairs| pairs.check_consistent());
        let error = error.unwrap_err().to_string();
        assert!(error.starts_with(message), "{text}: {error}");
    }
}

#[test]
fn random_pairs_survive_csv() {
    let mut rng = stream(0, "pairs");
    for _ in 0..200 {
        let mut word = |_| {
            let tokens = ["a", "bc", "12", ",", "=", "\"", "->", "é"];
            let length = rng.random_range(0..5);
            let drawn = (0..length).map(|_| tokens[rng.random_range(0..tokens.len())]);
            Vec::from_iter(["a", "bc"].into_iter().chain(drawn)).join(" ")
        };
        let pairs = Vec::from_iter((0..6).map(|_| [0, 1].map(&mut word)));
        let mut writer = csv::Writer::from_writer(b"input,output\n".to_vec());
        for pair in &pairs {
            writer.write_record(pair).unwrap();
        }
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        assert_eq!(
            read(&text),
            Vec::from_iter(pairs.iter().map(|pair| pair.join(" | ")))
        );
    }
}
