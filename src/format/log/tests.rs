//! Logs as people save them.

use proptest::prelude::*;

use super::*;

fn read_with(text: &str, options: LogOptions) -> Result<(String, Vec<String>)> {
    let (log, notes) = read(
        Text::stream(text.as_bytes(), false)?,
        options,
        &Progress::silent(),
    )?;
    let sessions = log.sessions().map(|events| log.alphabet().spell(events));
    Ok((Vec::from_iter(sessions).join("; "), notes))
}

fn shown(text: &str) -> String {
    read_with(text, LogOptions::default()).unwrap().0
}

#[test]
fn the_usual_ways_to_save_a_log_all_give_the_same_sessions() {
    for text in [
        "open read close\n\nopen close\n",
        "\u{feff}open,read,close\r\nopen,close",
        "# from today\nopen\tread\tclose\nopen\tclose\n",
        "sep=,\n\"open\",\"read\",\"close\"\nopen,close,\n,,\n",
        "\"j1\",\"open read close\",\nj2,open close,\n",
        "My jobs\nj1\topen read close\nj2\topen close\n",
        " \nopen read close\nopen close\n",
        "2 3\n3 open read close\n2 open close\n",
        "['open', 'read', 'close']\n['open', 'close']\n",
        "[\"open\", \"read\", \"close\"]\n[\"open\", \"close\"]\n",
        "{\"id\": 1, \"calls\": [\"open\", \"read\", \"close\"]}\n\
         {\"id\": 2, \"calls\": \"open close\"}",
        "id,events\n1,open read close\n2,open close\n",
        "block;calls\n1;\"[open,read,close]\"\n2;\"[open,close]\"\nx;\"[]\"",
        "session,event\na,open\nb,open\na,read\nb,close\na,close\n",
        "Export\n\nCase ID;Timestamp;Activity\r\na;10;close\r\n;;\r\nb;3;open\r\na;2;open\r\n\
         a;9;read\r\nb;3;close\r\n",
        "Case ID,Activity,Complete Timestamp\na,close,3\na,open,1\na,read,2\nb,open,4\nb,close,5",
        "date,time,session,what\n2024-01-02,00:00:00,a,close\n2024-01-01,9:00:00,a,open\n\
         2024-01-01,10:00:00,a,read\n2024-01-01,11:00:00,b,open\n2024-01-01,12:00:00,b,close\n",
        "{\"msg\": \"started\"}\n{\"trace\": {\"id\": 7}, \"msg\": \"open\"}\n\
         {\"trace\": {\"id\": 8}, \"msg\": \"open\"}\n{\"trace\": {\"id\": 7}, \"msg\": \"read\"}\n\
         {\"trace\": {\"id\": 7}, \"msg\": \"close\"}\n\
         {\"msg\": \"close\", \"trace\": {\"id\": 8}}",
        "[\n {\"events\": \"open read close\"},\n {\"events\": \"open close\"}\n]",
    ] {
        let sessions = shown(text);
        assert_eq!(
            sessions.trim_end_matches("; "),
            "open read close; open close",
            "{text:?}"
        );
    }
    assert_eq!(shown("abb\nε\nba"), "a b b; ; b a");
    assert_eq!(
        shown("SYN(V,V) ACK\nSYN(V,V) RST"),
        "SYN(V,V) ACK; SYN(V,V) RST"
    );
    assert_eq!(shown("case,input,output\n1,a,x\n1,b,y"), "a/x b/y");
}

#[test]
fn faults_name_their_cause_and_their_line() {
    let user = LogOptions {
        session: Some("user"),
        ..LogOptions::default()
    };
    let usual = LogOptions::default();
    for (text, options, expected) in [
        (
            "who,event\n1,a\n",
            user,
            "no column is called \"user\"; the columns are who, event",
        ),
        (
            "{\"who\": 1, \"event\": \"a\"}",
            user,
            "no column is called \"user\"",
        ),
        ("who,event\n1,a\n", usual, "no column says which session"),
        (
            "user,a,b\n1,x,y\n",
            user,
            "no column is known to hold the events",
        ),
        (
            "case,time,event\n1,5,a\n\n1,soon,b\n",
            usual,
            "line 4: \"soon\" is no time",
        ),
        (
            "case,time,event\n1,01/02/2024,a\n1,02/01/2024,b\n",
            usual,
            "\"01/02/2024\" may be written as %d/%m/%Y or as %m/%d/%Y",
        ),
        (
            "case,time,event\n1,,a\n",
            usual,
            "line 2: this event has no time",
        ),
        (
            "case,event\r\n1,a\r\n1,\r\n",
            usual,
            "line 3: this row has no event",
        ),
        (
            "case,event\n1,a,b\n",
            usual,
            "line 2: this row has more cells",
        ),
        (
            "case,event,note\n1,a,\"x\n1,b,y\n",
            usual,
            "line 2: a quote opens",
        ),
        ("[\"a\"]\n[\"b\"\n", usual, "line 2: this is not valid JSON"),
        (
            "2024-01-01 10:00:00 up a\n2024-01-01 10:00:01 up b\n",
            usual,
            "each line has a time",
        ),
    ] {
        let error = read_with(text, options).unwrap_err().to_string();
        assert!(error.contains(expected), "{text:?}: {error}");
    }
}

#[test]
fn what_may_be_labels_gets_a_note() {
    for text in ["a b 1\nb b 0\n", "word,label\na b,1\nb b,0\n"] {
        let (_, notes) = read_with(text, LogOptions::default()).unwrap();
        assert!(notes[0].contains("label"), "{notes:?}");
    }
}

#[test]
fn a_pause_parts_two_sessions() {
    let options = LogOptions {
        gap: Some(60.0),
        ..LogOptions::default()
    };
    let text = "case,time,event\n1,200,c\n1,0,a\n1,60,b\n2,5,d\n";
    assert_eq!(read_with(text, options).unwrap().0, "a b; c; d");
}

proptest! {
    #![proptest_config(crate::machine::testing::seeded(64))]

    /// Both readers of events must give what the sessions would, each on a row of its own.
    #[test]
    fn shuffled_events_make_the_same_traces(
        (traces, order) in prop::collection::vec(prop::collection::vec((0..3, 0..3), 2..5), 1..6)
            .prop_flat_map(|traces| {
                let order = Vec::from_iter(0..traces.iter().map(Vec::len).sum::<usize>());
                (Just(traces), Just(order).prop_shuffle())
            })
    ) {
        let mut rows = Vec::new();
        let mut whole = "input,output\n".to_owned();
        for (case, steps) in traces.iter().enumerate() {
            let inputs = Vec::from_iter(steps.iter().map(|step| format!("in{}", step.0)));
            let outputs = Vec::from_iter(steps.iter().map(|step| format!("reply{}", step.1)));
            whole += &format!("{},{}\n", inputs.join(" "), outputs.join(" "));
            let timed = inputs.iter().zip(&outputs).zip(8..);
            for ((input, output), time) in timed {
                rows.push(format!("{time},{case},{input},{output}\n"));
            }
        }
        let shuffled = String::from_iter(order.iter().map(|&row| rows[row].as_str()));
        let text = format!("time,session,input,output\n{shuffled}");
        let source = Text::stream(text.as_bytes(), false).unwrap();
        let streamed = read_traces(source, LogOptions::default(), &Progress::silent()).unwrap().0;
        let as_table = |text: &str| Sample::parse(text).unwrap();
        let (whole, table) = (as_table(&whole), as_table(&text));
        let lineless = |mut sample: Sample| {
            sample.rows.iter_mut().for_each(|row| row.line = 0);
            sample
        };
        prop_assert_eq!(lineless(streamed), lineless(whole.clone()));
        prop_assert_eq!(lineless(table), lineless(whole));
    }
}
