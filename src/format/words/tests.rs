use super::*;
use crate::error::Result;
use crate::format::ReadOptions;
use crate::machine::Kind;
use crate::sample::{Row, Sample};

fn read(text: &str) -> Result<Sample> {
    Sample::parse(text)
}

fn shown(text: &str) -> String {
    let sample = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let row = |row: &Row| {
        format!(
            "{}={}",
            sample.inputs.spell(&row.word),
            sample.outputs.spell(&row.outputs().collect::<Vec<_>>())
        )
    };
    sample.rows.iter().map(row).collect::<Vec<_>>().join("; ")
}

#[test]
fn the_usual_ways_to_save_words_all_give_the_same_sample() {
    for text in [
        "word,label\n,1\n0011,1\n10,0\n",
        "My words\r\n\r\n Label ; Input ;;\r\nTRUE;\"\"\r\n;;\r\nfalse;1 0\r\nTrue;0 0 1 1\r\n",
        "sep=,\r,word,note,label\r0,ε,\"a,\nb\",+\r1,=\"0011\",,+\r2,10,,-\r3,111,,\r",
        "10\tFALSE\n0011\tTRUE\n\tTRUE\n",
        "1,0011\n-1,10\n1,\n",
        "0011;1,0\n10;0.000e+00\n;1.0",
        "bits|ok\n# none yet\n0011|yes\n10|no\nλ|yes",
        "0 0 1 1  1\n1 0  0\n1\n",
        "+ 0011\n- 10\n+\n",
        "0011, 1\n10, 0\n, 1",
        "+ 0 0 1 1\n- 1 0\n+\n",
        "word,label\n\"['0', '0', '1', '1']\",1\n\"('1', '0')\",0\n[],1\n",
        "word\tlabel\n[0 0 1 1]\t1\n[1, 0]\t0\n[]\t1\n",
        "0011,1\n10,0\nɛ,1\n",
        "word\tlabel\n[0, 0, 1, 1]\t1\n[1, 0]\t0\n[]\t1\n```\n",
        "4 2\n1 0 \n1 4 0 0 1 1\n\n0 2 1 0\n-1 1 1\n",
        concat!(
            r#"{"input": "0 0 1 1", "label": 1} {"label": false, "word": [1, 0]} "#,
            r#"{"Word": "", "label": "1"}"#
        ),
        concat!(
            r#"[{"input": "0011", "output": "1"}, {"input": "10", "output": "0"}, "#,
            r#"{"input": "", "output": "1"}]"#
        ),
        "{\"word\": \"0011\", \"label\": 1}\n[\"10\", 0]\n[\"\", 1]",
        "[\"0011\", true]\n[[\"1\", \"0\"], 0]\n[[], 1]",
    ] {
        assert_eq!(shown(text), "=1; 0 0 1 1=1; 1 0=0", "{text:?}");
    }
}

#[test]
fn symbols_may_be_long_or_outside_ascii() {
    assert_eq!(shown("open close,1\nreset,0\n"), "open close=1; reset=0");
    assert_eq!(shown("éЖ\t1\nε\t0\nεé\t0"), "é Ж=1; ε=0; ε é=0");
    assert_eq!(shown("2 12\n1 1 11\n0 2 1 1"), "1 1=0; 11=1");
    assert_eq!(
        shown("input,output\nab,xy\na,x\nb b,beep y\n,\n"),
        "a=x; a b=x y; b b=beep y"
    );
}

#[test]
fn more_labels_than_in_and_out_are_classes() {
    for text in [
        "word,label\n#a,2\na,0\nab,1\nb,2\nbb,2\n",
        "bb\t2\nb\t2\n#a\t2\nab\t1\na\t0\n",
        "w;state\nb b;2.0\n# a note\nb;2.0\n# a;2.0\na b;1.0\na;0.0\n",
        "2,bb\n2,b\n2,#a\n1,ab\n0,a\n",
        "input\ttarget\n#a\t2\na\t0\nab\t1\nb\t2\nbb\t2\n",
        "5 3\n2 2 # a\n0 1 a\n1 2 a b\n2 1 b\n2 2 b b\n",
        r##"["#a", 2] ["a", 0] ["ab", 1] ["b", 2] ["bb", 2]"##,
    ] {
        assert_eq!(shown(text), "# a=2; a=0; a b=1; b=2; b b=2", "{text:?}");
        assert_eq!(read(text).unwrap().kind, Kind::Moore, "{text:?}");
    }
    assert_eq!(
        shown("0 1\todd\n1 1\teven\n1 0\todd\n"),
        "0 1=odd; 1 0=odd; 1 1=even"
    );
}

#[test]
fn slips_gaps_and_scores_are_no_classes_unless_the_user_says_so() {
    let words = "a,1\nb,0\n".repeat(30);
    for rest in [
        "ab,2",
        "ab,maybe\nba,maybe",
        &"ab,NA\n".repeat(9),
        &"ab,0.7\n".repeat(9),
    ] {
        let text = format!("word,label\n{words}{rest}");
        let error = read(&text).unwrap_err().to_string();
        assert!(
            error.contains("line 62: ") && error.contains("is no label"),
            "{error}"
        );
        let moore = ReadOptions {
            kind: Some(Kind::Moore),
            ..ReadOptions::default()
        };
        let told = parse(&text, moore, None).unwrap();
        assert_eq!(told.sample.outputs.len(), 3);
    }
}

#[test]
fn faults_name_their_line_and_cause() {
    for (text, expected) in [
        (
            "word,label\n\n\nab,maybe\n",
            "line 4: \"maybe\" is no label",
        ),
        ("ab,1O\nba,0\nb,1", "line 1: \"1O\" is no label"),
        ("word,label\na,b,1\n", "line 2: this row has more cells"),
        (
            "word,label\na,1\n\"b,0\nc,1\n",
            "line 3: a quote opens here",
        ),
        ("a b,1\ngo,0", "line 2: other words have spaces"),
        (
            "a,1\nb,0\nc,-1",
            "line 3: the label is -1 here and 0 on line 2",
        ),
        ("input,output\na b,x\n", "line 2: there are 2 inputs"),
        (
            "3 2\n1 1 0\n0 1 1\n",
            "line 1: the header counts 3 words, but 2 follow",
        ),
        ("2 1\n1 1 0\n0 1 1\n", "line 3: the header counts 1 symbols"),
        (
            "3 2\n1 1 0\n0 2 1\n1 2 1 1",
            "line 3: the length is given as 2",
        ),
        (
            "{\"word\": \"a\", \"label\": 1}\n\n{\"word\": }",
            "line 3: this is not valid JSON: expected value",
        ),
        ("0 1 1\n1 1 0 0\n", "either `last-space` or `first-space`"),
        ("ab\nba\n", "no column of labels"),
        (
            "word,label\n,1\n,0\n",
            "column of words is missing or empty",
        ),
        ("label\n1\n0\n", "column of words is missing or empty"),
        (
            "id,label\n7,1\n8,0\n",
            "column of words is missing or empty",
        ),
        (
            "case,input,output\n1,a,x\n1,b,\n",
            "line 3: this row has no input or no output",
        ),
        ("input\n0 1\n1 1 0\n", "no column of labels"),
        (
            "a b.,1\nab,0\nba,0\nabb,1",
            "line 2: other words have spaces",
        ),
        ("word,label\n", "no word with a label"),
    ] {
        let error = read(text).map(drop).unwrap_err().to_string();
        assert!(error.contains(expected), "{text:?}: {error}");
    }
}

#[test]
fn the_usual_ways_to_save_traces_all_give_the_same_sample() {
    for text in [
        "input,output\ngo stop,on off\ngo go stop,on beep off\n",
        "Session ID,input,output\n1,go,on\n2,go,on\n2,go,beep\n1,stop,off\n2,stop,off\n",
        "inputs,run,target\ngo,1,on\ngo,2,on\ngo,2,beep\nstop,1,off\nstop,2,off\n",
        "case,input,output\n1,go stop,on off\n1,go go stop,on beep off\n",
        "input;output\n['go', 'stop'];['on', 'off']\n['go', 'go', 'stop'];['on', 'beep', 'off']\n",
        "2 2\n1 2 go/on stop/off\n1 3 go/on go/beep stop/off\n",
    ] {
        assert_eq!(
            shown(text),
            "go go stop=on beep off; go stop=on off",
            "{text:?}"
        );
    }
}

#[test]
fn brackets_and_quotes_may_be_symbols() {
    assert_eq!(shown("[],1\n[1],0\n"), "[ 1 ]=0; [ ]=1");
    assert_eq!(shown("[ 1 0 ],1\n[ 1 ],0\n"), "[ 1 0 ]=1; [ 1 ]=0");
    assert_eq!(
        shown("input\tlabel\n\" a\t1\n\"\t0\n\" a \"\t0\n"),
        "\"=0; \" a=1; \" a \"=0"
    );
}

#[test]
fn a_guess_is_owned_up_to() {
    for (text, expected) in [
        (
            "a 1 b 1\nb 0 a 0\n",
            "the last symbol on each line is taken for its label",
        ),
        (
            "who,input,output\n1,a,x\n1,a,x\n",
            "each row is read as a trace of one step",
        ),
    ] {
        assert!(
            parse(text, ReadOptions::default(), None).unwrap().notes[0].contains(expected),
            "{text:?}"
        );
    }
}

#[test]
fn conflicts_name_both_lines() {
    let conflict = |text| {
        read(text)
            .unwrap()
            .check_consistent()
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        conflict("ab,1\nb,0\nab,1\nab,0"),
        "line 4: \"a b\" is labelled 0 here and 1 on line 1"
    );
    assert_eq!(
        conflict("input,output\nabb,xyx\naba,xxx"),
        "line 3: \"a b\" ends in the output x here and y on line 2"
    );
}

#[test]
fn a_stray_row_is_pointed_out() {
    let text = format!("word,label\n(s),-\n{}", "01,1\n".repeat(20));
    assert!(
        parse(&text, ReadOptions::default(), None).unwrap().notes[0].contains("is only on line 2")
    );
}
