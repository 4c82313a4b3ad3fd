//! Accuracy by length: one meaning for every model, and the table of models by task.

use nerode::job::{LengthsSettings, Score, lengths_of_function};
use nerode::{Machine, Reply, Word};
use serde_json::Value;

use crate::shell::Shell;

fn share(row: &Value, field: &str) -> f64 {
    row[field].as_f64().expect(field)
}

fn text(shell: &Shell, name: &str) -> String {
    String::from_utf8(shell.read(name)).unwrap()
}

#[cfg(unix)]
#[test]
fn a_network_scores_the_same_as_a_checkpoint_and_as_a_program() {
    let shell = Shell::new();
    let flags = "--arch gru --recipe ordinary --length 1..8 --steps 40 --out m.safetensors";
    shell.json(&format!("train s3 {flags}"), 1);
    let program = format!("{} apply m.safetensors", env!("CARGO_BIN_EXE_nerode"));
    shell.write("script", program);
    let rows = shell.json(
        "lengths m.safetensors --exec .\t./script --task s3 --at 30 --count 200",
        0,
    );
    let [ours, theirs] = &rows[..] else {
        panic!("{rows:?}");
    };
    for field in [
        "accuracy",
        "token_accuracy",
        "majority_accuracy",
        "failures",
    ] {
        assert_eq!(ours[field], theirs[field], "{field}");
    }
    assert!(share(ours, "prefix_accuracy") < share(ours, "accuracy"));
    assert!(share(ours, "accuracy") < 1.0 && theirs["prefix_accuracy"].is_null());
    assert!(share(ours, "shortest_failure") < 30.0 && theirs["shortest_failure"] == 30);
    assert!(ours["recipe"] == "ordinary" && theirs["recipe"].is_null());
}

/// The score at length 9 of a function that has the outputs of `machine`, but for a wrong one after
/// three symbols.
fn score_with_a_slip(task: &str, machine: &Machine, shows_all: bool) -> Score {
    let reply = |word: &&Word| {
        let name = |output| machine.outputs().names()[output as usize].clone();
        let mut outputs = Vec::from_iter(machine.run(word).unwrap().into_iter().map(name));
        if let Some(third) = outputs.get_mut(2) {
            *third = "slip".to_owned();
        }
        match shows_all {
            true => Reply::Trace(outputs),
            false => Reply::Output(outputs.pop().unwrap()),
        }
    };
    let mut settings = LengthsSettings::default();
    settings.task = Some(task.into());
    settings.test.at = vec![9];
    let ask = |words: &[&Word]| Ok(words.iter().map(reply).collect());
    let mut result = lengths_of_function(ask, 64, machine.alphabet(), &settings, &()).unwrap();
    result.models.remove(0).scores.remove(0)
}

#[test]
fn the_whole_answer_is_a_last_label_or_all_of_a_mealy_machines_outputs() {
    for shows_all in [false, true] {
        let score = |path| score_with_a_slip(path, &Machine::load(path).unwrap(), shows_all);
        let moore = score("tests/fixtures/moore-v1.json");
        assert_eq!([moore.accuracy, moore.token_accuracy], [Some(1.0); 2]);
        assert_eq!(moore.prefix_accuracy, shows_all.then_some(0.0));
        let mealy = score("tests/fixtures/mealy-v1.json");
        assert_eq!(
            (mealy.accuracy, mealy.shortest_failure),
            (Some(0.0), Some(3))
        );
        assert!((mealy.token_accuracy.unwrap() - 8.0 / 9.0).abs() < 1e-9);
    }
}

#[test]
fn no_constant_answer_beats_chance_by_much_on_a_built_in_task() {
    let shell = Shell::new();
    let tasks = "['tomita', 'flare', 'deletang-all', 'groups', 'groups-all', 'parity', 'copy', \
                 'reverse', 'add', 'multiply']";
    let model = "style = 'plain'\narch = 'rnn'\nhidden = 4\nlength = '3..4'\nsteps = 1";
    shell.write(
        "s.toml",
        format!("task = {tasks}\n{model}\nat = [20, 21]\ncount = 400"),
    );
    let cells = shell.json("sweep s.toml --out s", 0);
    assert_eq!(cells.len(), 42);
    for cell in &cells {
        let task = cell["settings"]["task"].as_str().unwrap();
        let has = |parts: &[&str]| parts.iter().any(|part| task.contains(part));
        let answers = match task {
            _ if has(&["tomita", "flare", "parity", "even-pairs", "missing"]) => 2.0,
            _ if has(&["navigation", "arithmetic", "brackets", "equation"]) => 5.0,
            _ => 6.0,
        };
        let scores = cell["scores"].as_array().unwrap().iter();
        let has_one_answer = |score: &&Value| {
            score["accuracy_accepted"].is_null() != score["accuracy_rejected"].is_null()
        };
        let open = Vec::from_iter(scores.filter(|score| !has_one_answer(score)));
        assert!(!open.is_empty(), "{task}");
        for score in open {
            let majority = share(score, "majority_accuracy");
            assert!(majority < 1.0 / answers + 0.12, "{task}: {score}");
        }
    }
}

#[test]
fn every_kind_of_model_is_tested_on_the_same_well_formed_expressions() {
    let shell = Shell::new();
    let flags = "deletang-modular-arithmetic --arch gru --length 1..5 --steps 1";
    shell.json(&format!("train {flags} --recipe ordinary --out a"), 1);
    shell.json(&format!("train {flags} --style plain --out b"), 1);
    let rows = shell.json("lengths a b --at 40", 0);
    assert_eq!(rows[0]["majority_accuracy"], rows[1]["majority_accuracy"]);
    assert!(share(&rows[0], "majority_accuracy") < 0.3);
    for failure in rows
        .iter()
        .flat_map(|row| row["failures"].as_array().unwrap())
    {
        let tokens = Vec::from_iter(failure["input"].as_str().unwrap().split(' '));
        assert_eq!(tokens.len(), 39);
        let is_in_place =
            |(place, token): (usize, &&str)| token.parse::<u8>().is_ok() == (place % 2 == 0);
        assert!(tokens.iter().enumerate().all(is_in_place), "{failure}");
    }
}

#[test]
fn a_style_has_the_same_tokens_and_held_out_problems_in_any_network() {
    let shell = Shell::new();
    let [transformer, lstm] = ["transformer", "lstm"].map(|arch| {
        let flags = "--style plain --length 1..3 --hidden 8 --steps 1";
        shell.json(&format!("train add {flags} --arch {arch} --out m"), 1);
        let bytes = shell.read("m");
        let header = String::from_utf8_lossy(&bytes);
        let (_, tokens) = header.split_once("inputs").unwrap();
        let row = shell.json("lengths m --at 3 --count 50", 0).remove(0);
        assert!(row["held_out"] == true && row["token_accuracy"].is_number());
        let failures = row["failures"].as_array().unwrap().iter();
        let problems = Vec::from_iter(failures.map(|failure| failure["input"].clone()));
        (tokens.split_once("shape").unwrap().0.to_owned(), problems)
    });
    assert_eq!(transformer, lstm);
    assert_eq!(lstm.1.len(), 3);
    shell.write("sums.txt", "12+3=15\n100+100=200\n");
    let rows = shell.json("lengths m --task sums.txt", 0);
    assert_eq!([&rows[0]["length"], &rows[1]["length"]], [2, 3]);
}

#[test]
fn a_recurrent_network_writes_calls_and_the_runtime_answers_them() {
    let shell = Shell::new();
    let flags = "--style calls --arch lstm --length 1..1 --hidden 48 --steps 1500 --batch 16";
    shell.json(&format!("train add {flags} --out m"), 0);
    let trace = shell.pipe("8+7", "apply m --trace").stdout;
    assert!(
        trace.contains("call add ( 8 , 7 , 0 ) return 1 , 5 ;"),
        "{trace}"
    );
}

#[test]
fn a_curriculum_that_stops_short_shows_the_length_that_it_reached() {
    let shell = Shell::new();
    let keys = "task = 's5'\narch = 'rnn'\nhidden = 4\nlength = '0..40'\nsteps = 60\nrestarts = 0";
    shell.write("s.toml", format!("{keys}\nat = [4, 40]\ncount = 20"));
    let cell = shell.json("sweep s.toml --out s", 0).remove(0);
    let model = format!("s/{}.safetensors", cell["cell"].as_str().unwrap());
    let info = shell.json(&format!("info {model}"), 0).remove(0);
    assert_eq!([&info["lengths"][1], &info["requested_length"]], [4, 40]);
    let row = shell.json(&format!("lengths {model} --at 5"), 0).remove(0);
    assert!(row["longest_trained"] == 4 && row["held_out"] == true);
    shell.json("report s --out page.md", 0);
    assert!(text(&shell, "page.md").contains("| 0 of 1 | 60 | curriculum | 4 |"));
    shell.json("report s --out rows.csv", 0);
    assert!(text(&shell, "rows.csv").contains(",curriculum,0,4,"));
}

#[test]
fn a_report_lays_out_models_by_task_with_proofs_and_failures() {
    let shell = Shell::new();
    // No training word of `late` is long enough to be rejected for its length.
    shell.write("late.toml", "regex = '1{0,12}'\nalphabet = '0,1'");
    shell.write(
        "grid.toml",
        "title = 'T'\ntask = ['parity', 'late.toml']\nlength = '0..6'\nvalidation-length = 6\n\
         at = [6, 10]\ncount = 40\nseed = [0, 1]\n\
         model = [{ arch = 'sr-gru' }, { arch = 'gru', recipe = 'ordinary', steps = 1 }]",
    );
    for cell in shell.json("sweep grid.toml", 0) {
        let dot = shell.path(&format!("grid/{}.dot", cell["cell"].as_str().unwrap()));
        let is_fitted = cell["training"]["fitted"] == true;
        assert_eq!(is_fitted, cell["recipe"] == "curriculum", "{cell}");
        assert_eq!([dot.exists(), cell["machine"].is_object()], [is_fitted; 2]);
    }
    let rows = || {
        shell.json("report grid --out page.md --figures figures", 0);
        let page = text(&shell, "page.md");
        let table = page
            .lines()
            .skip_while(|line| !line.contains("Models by task"));
        Vec::from_iter(table.take(5).map(str::to_owned))
    };
    let table = rows();
    assert_eq!(
        table[0],
        "| Models by task | recipe | parity at 10 | late.toml at 10 |"
    );
    assert_eq!(
        table[2],
        "| arch sr-gru | curriculum | 100% ± 0.0; proved (2 of 2) | 100% ± 0.0; fails at 13 (2 of 2) |"
    );
    assert!(table[3].contains("| ordinary |") && table[3].contains(" †; fails at "));
    assert_eq!(table[4], "| majority |  | 50% | 50% |");
    let figure = text(&shell, "figures/t-all.svg");
    for words in [
        "\nparity\n",
        "\nlate.toml\n",
        "\narch sr-gru\n",
        "\nmajority: ",
    ] {
        assert_eq!(figure.matches(words).count(), 1, "{words}");
    }

    // A proof counts only while its certificate can be checked.
    for entry in std::fs::read_dir(shell.path("grid")).unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| extension == "cert")
        {
            std::fs::remove_file(path).unwrap();
        }
    }
    assert!(!rows()[2].contains("proved"));
}

#[test]
fn generate_labels_each_prefix_as_the_machine_does() {
    let shell = Shell::new();
    let task = "deletang-modular-arithmetic";
    let rows = shell.json(
        &format!("generate {task} --labels prefix --length 9 --count 5"),
        0,
    );
    assert_eq!(rows.len(), 5);
    for row in rows {
        let tokens = Vec::from_iter(row["input"].as_str().unwrap().split(' '));
        let prefixes = String::from_iter((1..=9).map(|read| tokens[..read].join(" ") + "\n"));
        let answers = shell.pipe(&prefixes, &format!("apply {task}")).stdout;
        assert_eq!(row["labels"], Value::from_iter(answers.lines()));
        assert_ne!(row["labels"][8], "∅");
    }
    let table = shell.run("generate parity --labels prefix --length 3 --count 1");
    assert!(table.stdout.starts_with("input\tlabels\n"));
    shell.refuses("generate add --labels prefix", "for a grammar or a machine");
    shell.refuses("generate parity --labels lookahead", "prefix or word");
}

#[test]
fn a_cell_that_an_earlier_release_scored_is_tested_again() {
    let shell = Shell::new();
    shell.write("s.toml", "task = 'parity'\nat = [5]\ncount = 8");
    let cell = shell.json("sweep s.toml", 0).remove(0);
    let path = format!("s/{}.json", cell["cell"].as_str().unwrap());
    let record = text(&shell, &path).replace("\"majority_accuracy\"", "\"unknown\"");
    shell.write(&path, record.replace("\"version\": 2", "\"version\": 1"));
    assert!(
        shell
            .run("report s --out page.md")
            .stderr
            .contains("earlier release")
    );
    let again = shell.json("sweep s.toml", 0).remove(0);
    assert_eq!(again["status"], "ran");
    assert_eq!(
        [&again["training"], &again["scores"]],
        [&cell["training"], &cell["scores"]]
    );
}

#[test]
fn a_version_1_model_is_still_tested_on_problems_that_it_never_saw() {
    let shell = Shell::new();
    let rows = shell.json("lengths solver-v1.safetensors --at 1,3 --count 200", 0);
    assert_eq!([&rows[0]["held_out"], &rows[1]["held_out"]], [false, true]);
    assert!(share(&rows[1], "accuracy") > 0.98);
    let model = nerode::Checkpoint::load(shell.path("solver-v1.safetensors")).unwrap();
    model.save(shell.path("again")).unwrap();
    let again = shell.json("lengths again --at 1,3 --count 200", 0);
    assert_eq!(again[1]["majority_accuracy"], rows[1]["majority_accuracy"]);
    assert_eq!(shell.pipe("786+467", "apply again").stdout, "1253\n");
}

#[test]
fn a_version_3_model_in_a_style_and_a_version_2_cell_open() {
    let shell = Shell::new();
    assert_eq!(
        shell.pipe("123", "apply solver-v3.safetensors").stdout,
        "321\n"
    );
    std::fs::create_dir(shell.path("done")).unwrap();
    shell.write("done/cell.json", shell.read("cell-v2.json"));
    shell.json("report done --out page.md", 0);
    assert!(text(&shell, "page.md").contains("| parity | 1 of 1 | 200 | ordinary | 8 |"));
}

#[test]
fn a_version_2_grammar_gives_balanced_words_by_length_and_by_depth() {
    let shell = Shell::new();
    let deepest = |word: &str| {
        let step = |depth: &mut i32, c| {
            *depth += i32::from(c == '(') - i32::from(c == ')');
            Some(*depth)
        };
        word.chars().scan(0, step).max().unwrap()
    };
    let rows = shell.json("generate grammar-v2.toml --length 3 --count 40", 0);
    for (index, row) in rows.iter().enumerate() {
        let is_member = ["x + x", "x * x", "( x )"].contains(&row["input"].as_str().unwrap());
        assert_eq!([row["label"] == 1, is_member], [index % 2 == 0; 2], "{row}");
    }
    let rows = shell.json("generate dyck-1 --depth 40 --labels prefix --count 6", 0);
    for row in rows.iter().step_by(2) {
        assert_eq!(deepest(row["input"].as_str().unwrap()), 40);
        assert_eq!(row["labels"].as_array().unwrap().last().unwrap(), "1");
    }
}

#[test]
fn faults_in_a_context_free_task_are_named() {
    let shell = Shell::new();
    shell.write(
        "undefined.toml",
        "rules = \"\"\"\nS -> 'a' S\nS -> b\n\"\"\"",
    );
    shell.write("endless.toml", "\nrules = \"S -> 'a' S\"");
    for (line, expected) in [
        (
            "generate undefined.toml",
            "undefined.toml, line 3: the nonterminal b has no rule",
        ),
        ("generate endless.toml", "line 2: the grammar has no words"),
        ("generate dyck-2 --length 7", "no word of length 7"),
        (
            "train anb2n --length 1..2 --out m",
            "no word of length 1 to 2",
        ),
        ("train anbn --labels next --out m", "prefix or word"),
        ("generate dyck-1 --length 20000", "up to length 10000"),
        ("generate parity --depth 2", "context-free rules"),
        (
            "lengths model-v1.safetensors --by-depth",
            "context-free rules",
        ),
        ("convert dyck-1 m.dot", "a finite machine is needed"),
    ] {
        shell.refuses(line, expected);
    }
}

#[test]
fn models_of_a_context_free_task_are_tested_by_length_and_by_depth() {
    let shell = Shell::new();
    shell.write("g.toml", "rules = \"S -> 'a' S 'b' | 'a' 'b'\"");
    let flags = "--length 2..10 --hidden 16";
    let trained = shell.json(&format!("train g.toml {flags} --steps 1000 --out a"), 0);
    assert_eq!(
        [&trained[0]["arch"], &trained[0]["recipe"]],
        ["lstm", "ordinary"]
    );
    shell.json(
        &format!("train g.toml {flags} --positions none --steps 1 --out b"),
        1,
    );
    std::fs::remove_file(shell.path("g.toml")).unwrap();
    let rows = shell.json("lengths a b --at 7,10 --count 40", 0);
    assert_eq!(rows[0]["beyond"], "the language has no word of that length");
    assert_eq!(
        [&rows[1]["accuracy"], &rows[3]["majority_accuracy"]],
        [1.0, 0.5]
    );
    shell.refuses("lengths a --at 7", "no word of length 7");
    let rows = shell.json("lengths a --by-depth --at 3,2000 --count 40 --out p.svg", 0);
    assert_eq!([&rows[0]["depth"], &rows[0]["length"]], [3, 7]);
    assert_eq!(rows[0]["first_failing_depth"], 2000);
    assert!(text(&shell, "p.svg").contains("\ndepth\n"));

    let refuted = shell.json("prove a anbn", 1).remove(0);
    assert_eq!(refuted["proof"], "refuted");
    let word = refuted["counterexample"].as_str().unwrap();
    assert_eq!(shell.pipe(word, "apply a").stdout.trim(), refuted["output"]);
    assert_ne!(refuted["output"], refuted["expected"]);

    let keys = "task = 'anbn'\nlength = '2..10'\nhidden = 16\nsteps = 1000\nby-depth = true";
    shell.write("s.toml", format!("{keys}\nat = [2, 4]\ncount = 8"));
    let cell = shell.json("sweep s.toml", 0).remove(0);
    assert_eq!(cell["refuted_at"], word.split(' ').count());
    shell.json("report s --out page.md", 0);
    assert!(text(&shell, "page.md").contains("| Accuracy by depth |"));
}

#[test]
fn the_search_finds_the_depth_at_which_a_counter_overflows() {
    let alphabet = nerode::Alphabet::new([")", "("]).unwrap();
    let prove = |most: i32| {
        let accepts = |word: &&Word| {
            let step = |depth: i32, &opens: &u32| {
                Some(depth + 2 * opens as i32 - 1).filter(|depth| (0..=most).contains(depth))
            };
            Reply::Accepts(word.iter().try_fold(0, step) == Some(0))
        };
        let ask = |words: &[&Word]| Ok(words.iter().map(accepts).collect());
        nerode::job::prove_function(ask, 64, &alphabet, "dyck-1", &Default::default(), &()).unwrap()
    };
    let refuted = prove(127);
    assert_eq!(refuted.depth, Some(128));
    assert_eq!(refuted.proof.word, Some([[1; 128], [0; 128]].concat()));
    let unknown = prove(i32::MAX);
    assert!(unknown.proof.word.is_none() && unknown.tested_depth > Some(500));
}
