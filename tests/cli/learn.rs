//! Learning from files of words and from programs.

use crate::shell::Shell;

/// Every binary word of up to `longest` symbols, labelled by whether it lacks `000`.
fn tomita4(longest: u32) -> Vec<(String, bool)> {
    let words = (1..2u32 << longest).map(|number| format!("{number:b}")[1..].to_owned());
    words
        .map(|word| (word.clone(), !word.contains("000")))
        .collect()
}

fn table(rows: impl IntoIterator<Item = (String, bool)>) -> String {
    rows.into_iter()
        .fold("word,label\n".to_owned(), |text, (word, label)| {
            text + &format!("{word},{}\n", u8::from(label))
        })
}

#[test]
fn each_method_finds_the_machine_whatever_the_order_of_the_rows() {
    let shell = Shell::new();
    shell.write("one.csv", table(tomita4(7)));
    shell.write("other.csv", table(tomita4(7).into_iter().rev()));
    for method in ["edsm", "rpni", "sat"] {
        let [one, other] = ["one", "other"].map(|name| {
            shell
                .json(
                    &format!("learn {name}.csv --method {method} --out {name}.dot"),
                    0,
                )
                .remove(0)
        });
        assert_eq!(
            (&one["better_than_majority"], &one["test_accuracy"]),
            (&true.into(), &other["test_accuracy"])
        );
        assert_eq!(shell.read("one.dot"), shell.read("other.dot"));
        shell.json("compare one.dot tomita4", 0);
    }
}

#[test]
fn merging_tolerates_noise_only_when_asked_to_and_its_lines_are_listed() {
    let shell = Shell::new();
    let flipped = tomita4(10)
        .into_iter()
        .enumerate()
        .map(|(index, (word, label))| (word, label ^ (index % 100 == 7)));
    shell.write("noisy.csv", table(flipped) + "1,0\n");
    shell.refuses(
        "learn noisy.csv --method edsm --out m.dot",
        "noisy.csv, line 2049: \"1\" is labelled 0 here and 1 on line 4",
    );
    for flags in ["--method edsm --noise 0.01", "--noise 0.01", "--seed 0"] {
        let line = format!("learn noisy.csv {flags} --out m.dot");
        let learned = shell.json(&line, 0).remove(0);
        let lines: Vec<usize> = (9..2049).step_by(100).chain([2049]).collect();
        assert_eq!(
            (&learned["states"], &learned["suspect_lines"]),
            (&4.into(), &lines.into())
        );
    }
}

#[test]
fn words_in_many_classes_give_a_moore_machine() {
    let shell = Shell::new();
    let names = ["north", "east", "south", "west"];
    let rows = |wrong_every: usize| -> String {
        let row = |(index, (word, _)): (usize, (String, bool))| {
            let turns = word.matches('1').count() + usize::from(index % wrong_every == 77);
            format!("{word},{}\n", names[turns % 4])
        };
        tomita4(9).into_iter().enumerate().map(row).collect()
    };
    shell.write("clean.csv", rows(1));
    shell.write("noisy.csv", rows(100));
    for (flags, suspects) in [
        ("clean.csv --method edsm", 0),
        ("clean.csv --method rpni", 0),
        ("clean.csv --method sat", 0),
        ("noisy.csv --method edsm --noise 0.01", 10),
        ("noisy.csv", 10),
    ] {
        let learned = shell
            .json(&format!("learn {flags} --out m.dot"), 0)
            .remove(0);
        assert_eq!(
            (&learned["kind"], &learned["states"]),
            (&"moore".into(), &4.into()),
            "{flags}"
        );
        assert_eq!(learned["suspect_lines"].as_array().unwrap().len(), suspects);
        assert_eq!(learned["better_than_majority"], true);
        assert_eq!(
            shell.pipe("\n1011011101\n", "apply m.dot").stdout,
            "north\nwest\n"
        );
    }
}

#[test]
fn junk_is_called_junk_and_one_label_is_refused() {
    let shell = Shell::new();
    let scrambled = tomita4(9)
        .into_iter()
        .zip(0u64..)
        .map(|((word, _), index)| (word, (index * index * index) % 1009 % 2 == 0));
    shell.write("junk.csv", table(scrambled));
    let done = shell.run("learn junk.csv --out m.dot");
    assert!(
        done.status == 0 && done.stderr.contains("no better than the majority label"),
        "{}",
        done.stderr
    );
    shell.refuses(
        "learn junk.csv --method edsm --max-states 20 --out m.dot",
        "no machine of up to 20 states",
    );
    shell.write("yes.csv", table(tomita4(2)));
    for command in ["learn yes.csv --out m.dot", "run yes.csv"] {
        shell.refuses(command, "every word has one label");
    }
}

#[test]
fn a_test_file_is_scored_without_the_words_that_were_learned_from() {
    let shell = Shell::new();
    shell.write("short.csv", table(tomita4(6)));
    shell.write("long.csv", table(tomita4(8)));
    let learned = shell
        .json("learn short.csv --test long.csv --out m.dot", 0)
        .remove(0);
    assert_eq!(
        (&learned["test_words"], &learned["test_accuracy"]),
        (&384.into(), &1.0.into())
    );
}

#[test]
fn words_and_traces_take_the_merging_route_and_the_neural_one() {
    let shell = Shell::new();
    shell.write("words.csv", table(tomita4(9)));
    let run = shell.json("run words.csv --out o", 0).remove(0);
    assert!(
        run["equivalent"].is_null() && run["test_accuracy"] == 1.0 && run["proof"] == "proved",
        "{run}"
    );
    shell.json("compare o/words.dot tomita4", 0);
    shell.refuses("lengths o/words.safetensors", "does not know its task");

    let inputs: Vec<_> = tomita4(7)[1..]
        .iter()
        .map(|(word, _)| word.replace('0', "coin ").replace('1', "push "))
        .collect();
    let outputs = shell.pipe(&inputs.join("\n"), "apply mealy-v1.dot").stdout;
    let rows: String = inputs
        .iter()
        .zip(outputs.lines())
        .map(|(input, output)| format!("{input}\t{output}\n"))
        .collect();
    shell.write("traces.tsv", format!("input\toutput\n{rows}"));
    shell.json("learn traces.tsv --out merged.dot", 0);
    shell.json("run traces.tsv --out o", 0);
    for machine in ["merged.dot", "o/traces.dot"] {
        shell.json(&format!("compare {machine} mealy-v1.dot"), 0);
    }
    assert_eq!(
        shell
            .pipe("coin push push", "apply o/traces.safetensors")
            .stdout,
        "unlock turn alarm\n"
    );
}

#[test]
fn a_refuted_network_is_told_how_far_it_is_right() {
    let shell = Shell::new();
    let prove = "prove model-v1.safetensors odd.toml --max-length 8 --space space.csv";
    for (zeros, right_to, is_shortest) in [(5, 4, true), (40, 8, false)] {
        let regex = format!("(1|01|001)*(0|00)? | 0{{{zeros}}}");
        shell.write(
            "odd.toml",
            format!("name = 'odd'\nalphabet = ['0', '1']\nregex = '{regex}'"),
        );
        let result = &shell.json(prove, 1)[0];
        let points = String::from_utf8(shell.read("space.csv")).unwrap();
        let path = points.lines().filter(|row| row.starts_with("path,"));
        assert_eq!(path.count(), zeros + 1);
        assert_eq!(result["counterexample"], vec!["0"; zeros].join(" "));
        assert!(result["right_to"] == right_to && result["shortest"] == is_shortest);
    }
}

#[cfg(unix)]
mod programs {

    use super::*;

    /// A shell script, in which `$nerode` is the binary.
    fn with_program(script: &str) -> Shell {
        let shell = Shell::new();
        shell.write(
            "script",
            format!("nerode='{}'\n{script}\n", env!("CARGO_BIN_EXE_nerode")),
        );
        shell
    }

    const LEARN: &str = "learn --exec .\t./script --out m.dot";

    #[test]
    fn every_kind_of_program_is_learned() {
        for (machine, flags) in [
            ("tomita3", "0,1"),
            ("mealy-v1.dot", "coin,push"),
            ("moore-v1.dot", "coin,push --kind moore"),
        ] {
            let shell = with_program(&format!("$nerode apply {machine}"));
            let learned = shell
                .json(&format!("{LEARN} --tests 3000 --alphabet {flags}"), 0)
                .remove(0);
            assert!(learned["extra_states"].as_u64().unwrap() >= 3, "{learned}");
            shell.json(&format!("compare m.dot {machine}"), 0);
        }
    }

    #[test]
    fn a_program_that_answers_only_at_the_end_of_its_input_is_started_for_each_batch() {
        let shell = with_program("cat > batch; $nerode apply tomita4 < batch");
        let done = shell.run(&format!("{LEARN} --alphabet 0,1 --tests 100 --timeout 1"));
        assert!(
            done.stdout.contains("4 states") && done.stderr.contains("started anew"),
            "{}",
            done.stderr
        );
    }

    #[test]
    fn a_rerun_goes_on_from_the_saved_answers() {
        let shell = with_program(
            r#"n=0; while read word; do
                n=$((n + 1)); [ $n -gt 50 ] && [ ! -e mended ] && exit 3
                case "$word" in *"0 0 0"*) echo 0;; *) echo 1;; esac
            done"#,
        );
        let command = format!("{LEARN} --alphabet 0,1 --tests 500");
        shell.refuses(
            &command,
            "the program ended (exit status: 3) before it answered",
        );
        shell.write("mended", "");
        // The last line of a dying program is not saved.
        assert_eq!(shell.json(&command, 0)[0]["resumed"], 49);
        shell.json("compare m.dot tomita4", 0);
        // Once it is done, nothing is left to go stale.
        assert_eq!(shell.json(&command, 0)[0]["resumed"], 0);
    }

    #[test]
    fn a_program_and_all_that_it_started_go_when_the_learner_is_stopped() {
        use std::io::{BufRead, BufReader, Read};

        for signal in ["INT", "TERM", "KILL"] {
            let shell = with_program("(sleep 60; echo survived >&2) & echo started >&2; wait");
            let mut learner = shell
                .command(&format!("{LEARN} --alphabet 0,1"))
                .spawn()
                .unwrap();
            let (mut stderr, mut said) = (
                BufReader::new(learner.stderr.take().unwrap()),
                String::new(),
            );
            stderr.read_line(&mut said).unwrap();
            let kill = format!("kill -s {signal} {}", learner.id());
            std::process::Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap();
            learner.wait().unwrap();
            // The pipe ends only when all who hold it have gone.
            stderr.read_to_string(&mut said).unwrap();
            assert!(
                said.starts_with("started") && !said.contains("survived"),
                "{signal}: {said}"
            );
        }
    }

    #[test]
    fn known_words_are_met_or_their_line_is_named() {
        let shell = with_program(
            r#"while read word; do [ "$word" = "1 0 0 1 1 1 0 1 0 0 0 1 1 0 1 1 1 0" ] && echo 1 || echo 0; done"#,
        );
        shell.write("known.csv", "100111010001101110,1\n");
        assert_eq!(
            shell.json(&format!("{LEARN} --alphabet 0,1 --tests 200"), 0)[0]["states"],
            1
        );
        assert_eq!(
            shell.json(
                &format!("{LEARN} --alphabet 0,1 --tests 200 --known known.csv"),
                0
            )[0]["states"],
            20
        );
        shell.write("known.csv", "0,0\n11,1\n");
        shell.refuses(
            &format!("{LEARN} --alphabet 0,1 --known known.csv"),
            "known.csv, line 2: \"1 1\" has 1 here, but the program answers 0",
        );
    }

    /// Tomita 4, but for words that hold `001` six times over.
    const SLIPS: &str = r#"while read word; do case "$word" in
        *"0 0 0"* | *"0 0 1 0 0 1 0 0 1 0 0 1 0 0 1 0 0 1"*) echo 0;; *) echo 1;;
    esac; done"#;

    #[test]
    fn a_slip_on_a_cycle_is_learned_or_else_named() {
        let shell = with_program(SLIPS);
        let learn = format!("{LEARN} --alphabet 0,1 --tests 4000");
        let small = shell.json(&format!("{learn} --max-states 8"), 1).remove(0);
        assert_eq!(small["counterexample"], ["0 0 1"; 6].join(" "));
        shell.json("compare m.dot tomita4", 0);
        let said = shell.run(&format!("{learn} --max-states 8")).stdout;
        assert!(said.contains("the two differ on \"0 0 1 0 0 1"), "{said}");

        let whole = shell.json(&learn, 0).remove(0);
        assert!(whole["counterexample"].is_null() && whole["tests"].as_u64() <= Some(4000));
        assert_eq!(shell.pipe(&"001".repeat(6), "apply m.dot").stdout, "0\n");
    }

    #[test]
    fn a_program_is_refuted_or_unknown_and_never_proved() {
        let shell = with_program(SLIPS);
        let prove = "prove --exec .\t./script tomita4 --max-queries 3000";
        let refuted = shell.json(prove, 1).remove(0);
        assert_eq!(refuted["counterexample"], ["0 0 1"; 6].join(" "));
        assert!(refuted["proof"] == "refuted" && refuted["shortest"] == false);
        assert!(refuted["output"] == "0" && refuted["expected"] == "1");

        let unknown = shell.json(&format!("{prove} --longest 17"), 1).remove(0);
        assert!(unknown["proof"] == "unknown" && unknown["longest"] == 17);
        assert!(unknown["pumped_to"] == 17 && unknown["right_to"].as_u64() >= Some(8));

        let other = shell.run("prove --exec .\t./script tomita1").stdout;
        let expected =
            "the program accepts \"0\", and tomita1 rejects it\nit first fails at length 1";
        assert!(other.contains(expected), "{other}");
    }

    #[test]
    fn every_kind_of_program_is_held_against_its_machine() {
        for machine in ["tomita3", "mealy-v1.dot", "moore-v1.dot"] {
            let shell = with_program(&format!("$nerode apply {machine}"));
            let prove = format!("prove --exec .\t./script {machine} --max-queries 500");
            assert_eq!(shell.json(&prove, 1)[0]["proof"], "unknown");
            let lengths = format!("lengths --exec .\t./script --task {machine} --at 0,7 --count 9");
            for score in shell.json(&lengths, 0) {
                assert!(score["accuracy"] == 1.0 && score["count"] == 9, "{score}");
            }
        }
    }

    #[test]
    fn a_program_is_scored_at_each_length_up_to_its_longest_input() {
        let shell = with_program(
            r#"while read word; do
                [ ${#word} -gt 80 ] && exit 3; [ ${#word} -gt 40 ] && word=
                case "$word" in *"0 0 0"*) echo 0;; *) echo 1;; esac
            done"#,
        );
        let lengths = "lengths --exec .\t./script --task tomita4 --count 40 --longest 40";
        let scores = shell.json(lengths, 0);
        let column = |name| serde_json::Value::from_iter(scores.iter().map(|s| s[name].clone()));
        assert_eq!(column("length").to_string(), "[10,30,40,100,300,1000]");
        assert_eq!(
            column("accuracy").to_string(),
            "[1.0,0.5,0.5,null,null,null]"
        );
        assert_eq!(scores[0]["first_failing_length"], 30);
        assert_eq!(scores[3]["beyond"], "its longest input is 40");
    }

    #[test]
    fn a_black_box_that_cannot_be_tested_gets_a_clear_error() {
        let shell = with_program("n=0; while read word; do n=$((n + 1)); echo $((n % 2)); done");
        for (command, expected) in [
            ("prove --exec .\t./script tomita4", "contradicts itself"),
            ("prove --exec true", "name the machine"),
            ("prove --exec true model tomita4", "not both"),
            ("prove --exec true tomita4", "the program ended"),
            ("prove --exec true tomita4 --longest 0", "expected 1 to"),
            ("prove --exec true tomita4 --space s.svg", "no hidden state"),
            ("lengths --exec true", "does not know its task"),
            ("lengths --exec true --task add", "is a tape"),
        ] {
            shell.refuses(command, expected);
        }
    }

    #[test]
    fn a_program_that_misbehaves_gets_a_clear_error() {
        for (script, expected) in [
            ("sleep 600", "the program hangs"),
            ("exit 0", "the program ended"),
            ("exec cat /dev/zero", "with no end of line"),
            ("while read word; do echo maybe; done", "answered \"maybe\""),
            (
                "n=0; while read word; do n=$((n + 1)); echo $((n * n / 7 % 2)); done",
                "contradicts itself",
            ),
            (
                "n=0; while read word; do n=$((n + 1)); for s in $word; do printf 'x%s ' $n; \
                 done; echo; done",
                "contradicts itself",
            ),
        ] {
            with_program(script).refuses(
                &format!("{LEARN} --alphabet 0,1 --timeout 2 --max-states 30"),
                expected,
            );
        }
    }
}

mod functions {
    use nerode::job::{self, Evidence, LearnSettings, ProveResult, ProveSettings, Settings};
    use nerode::{Alphabet, Reply, Result, StatefulModel, Symbol, Word};

    /// In the other order than Tomita 4's own, so that 1 is the symbol `0`.
    fn alphabet() -> Alphabet {
        Alphabet::new(["1", "0"]).unwrap()
    }

    /// Tomita 4 by a sum that leaks, into which each `00` drips. It first overflows after `(001)¹⁴`
    /// or so, which random words hardly ever hold.
    struct Leaky(Alphabet);

    /// The zeros at the end, and the sum.
    type Tank = (u32, f32);

    fn drip((zeros, sum): Tank, input: Symbol) -> Tank {
        match (zeros, input) {
            (3, _) | (2, 1) => (3, 0.0),
            (_, 1) if sum > 1.0 => (3, 0.0),
            (1, 1) => (2, 0.95 * sum + 0.18),
            (_, 1) => (1, 0.95 * sum),
            _ => (0, 0.95 * sum),
        }
    }

    fn leaky(word: &[Symbol]) -> bool {
        word.iter().copied().fold((0, 0.0), drip).0 < 3
    }

    impl StatefulModel for Leaky {
        type State = Tank;

        fn inputs(&self) -> &Alphabet {
            &self.0
        }

        fn start(&self) -> Result<Tank> {
            Ok((0, 0.0))
        }

        fn step(&self, batch: &[(&Tank, Symbol)]) -> Result<Vec<Tank>> {
            Ok(batch.iter().map(|&(&tank, a)| drip(tank, a)).collect())
        }

        fn output(&self, tank: &Tank) -> Result<Symbol> {
            Ok(Symbol::from(tank.0 < 3))
        }

        fn features(&self, tank: &Tank) -> Result<Vec<f32>> {
            Ok(vec![tank.0 as f32 / 3.0])
        }
    }

    fn asking(accepts: impl Fn(&[Symbol]) -> bool) -> impl FnMut(&[&Word]) -> Result<Vec<Reply>> {
        move |words| Ok(words.iter().map(|w| Reply::Accepts(accepts(w))).collect())
    }

    fn prove(ask: impl FnMut(&[&Word]) -> Result<Vec<Reply>>, flags: &[[&str; 2]]) -> ProveResult {
        let mut settings = ProveSettings::default();
        for [key, value] in flags {
            settings.set(key, value).unwrap();
        }
        job::prove_function(ask, 100, &alphabet(), "tomita4", &settings, &()).unwrap()
    }

    fn lacks_000(word: &[Symbol]) -> bool {
        !word.windows(3).any(|piece| piece == [1, 1, 1])
    }

    #[test]
    fn a_drift_is_found_and_shortened_to_the_fastest_one() {
        let fastest = (0..).map(|length| Vec::from_iter((0..length).map(|n| u32::from(n % 3 < 2))));
        let fastest = fastest.take(200).find(|word| !leaky(word)).unwrap();
        let result = prove(asking(leaky), &[["max_queries", "10000"]]);
        let word = result.proof.word.unwrap();
        assert!(lacks_000(&word) && !leaky(&word) && word.len() <= fastest.len());
        assert_eq!(result.counterexample, Some(alphabet().spell(&word)));
    }

    #[test]
    fn the_budget_is_kept_and_every_word_up_to_right_to_was_asked() {
        for [queries, symbols, longest] in [[1, 1, 1], [900, 99_000, 70], [9000, 8000, 500]] {
            let mut asked = std::collections::HashSet::new();
            let ask = |words: &[&Word]| {
                assert!(words.len() <= 100 && words.iter().all(|&word| asked.insert(word.clone())));
                asking(lacks_000)(words)
            };
            let limits = [queries, symbols, longest].map(|limit: usize| limit.to_string());
            let keys = ["max_queries", "max_symbols", "longest"];
            let result = prove(ask, &[0, 1, 2].map(|at| [keys[at], &limits[at]]));
            assert!(result.queries == Some(asked.len()) && asked.len() <= queries);
            assert!(asked.iter().map(Vec::len).sum::<usize>() <= symbols);
            assert!(asked.iter().all(|word| word.len() <= longest));
            let right_to = result.proof.right_to.unwrap();
            let short = asked.iter().filter(|word| word.len() <= right_to);
            assert_eq!(short.count(), (2 << right_to) - 1);
        }
    }

    #[test]
    fn a_word_is_called_shortest_only_if_all_shorter_ones_were_asked() {
        for (length, is_shortest) in [(0, true), (5, true), (11, true), (14, false)] {
            let accepts = |word: &[Symbol]| lacks_000(word) != (word.len() >= length);
            let proof = prove(asking(accepts), &[["max_queries", "4000"]]).proof;
            assert_eq!(proof.word.unwrap().len(), length);
            assert_eq!(proof.shortest, Some(is_shortest));
            assert_eq!(proof.right_to == length.checked_sub(1), is_shortest);
        }
    }

    #[test]
    fn a_trace_shows_a_fault_at_any_prefix() {
        let trace = |word: &&Word| {
            let output = |end| u8::from(lacks_000(&word[..end]) != (end == 777)).to_string();
            Reply::Trace((word.len().min(1)..=word.len()).map(output).collect())
        };
        let flags = [["longest", "900"], ["max_symbols", "40000"]];
        let result = prove(|words| Ok(words.iter().map(trace).collect()), &flags);
        assert_eq!(result.proof.word.unwrap().len(), 777);
    }

    #[test]
    fn a_model_that_drifts_gives_its_small_machine_and_a_word() {
        let found = nerode::extract(&Leaky(alphabet()), &Default::default()).unwrap();
        let word = found.counterexample.unwrap();
        assert!(!found.converged && found.machine.accepts(&word).unwrap() != leaky(&word));
        let settings = Default::default();
        for result in [
            nerode::internal::extract_model(&Leaky(alphabet()), &settings, &()),
            nerode::internal::extract_function(
                asking(leaky),
                100,
                &alphabet(),
                None,
                &settings,
                &(),
            ),
        ] {
            let result = result.unwrap();
            assert!(!result.extraction.converged && result.machine == found.machine);
        }
        let tomita4 = job::compare(found.machine, "tomita4", &Default::default(), &());
        assert!(tomita4.unwrap().equivalent);
    }

    #[test]
    fn learning_and_extraction_ask_nothing_beyond_the_longest_input() {
        // Counting to nine takes words of more than ten symbols.
        for (longest, period, converges) in [(30, 5, true), (10, 9, false)] {
            let ask = |words: &[&Word]| {
                assert!(words.iter().all(|word| word.len() <= longest));
                asking(|word| word.len() % period == period - 1)(words)
            };
            let mut settings = LearnSettings::default();
            settings.set("alphabet", "1,0").unwrap();
            settings.set("tests", "2000").unwrap();
            settings.oracle.longest = Some(longest);
            let learned = job::learn_from_function(ask, 100, &settings, &()).unwrap();
            let Evidence::Queries(report) = learned.evidence else {
                panic!("it was learned by asking");
            };
            assert_eq!([report.converged, report.word.is_none()], [converges; 2]);
            let limit = Some(longest);
            let found = nerode::internal::extract_function(
                ask,
                9,
                &alphabet(),
                limit,
                &Default::default(),
                &(),
            );
            assert_eq!(found.unwrap().extraction.converged, converges);
        }
    }

    #[test]
    fn a_function_with_classes_gives_a_moore_machine() {
        let class = |word: &&Word| Reply::Output((word.iter().sum::<u32>() % 12).to_string());
        let ask = |words: &[&Word]| Ok(words.iter().map(class).collect());
        let found = nerode::internal::extract_function(
            ask,
            100,
            &alphabet(),
            None,
            &Default::default(),
            &(),
        );
        let machine = found.unwrap().machine;
        assert_eq!(machine.state_count(), 12);
        assert_eq!(machine.outputs().names()[9..], ["9", "10", "11"]);
    }
}
