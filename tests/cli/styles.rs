//! Models that write their answers: trained from scratch, fine-tuned and prompted.

use crate::shell::Shell;

pub fn reference(name: &str) -> String {
    format!("{}/tests/reference/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn coupled_positions_generalise_until_their_table_ends() {
    let shell = Shell::new();
    shell.json(
        "train reverse --positions coupled --reach 20 --length 1..8 --steps 1200 --out \
         m.safetensors",
        0,
    );
    let rows = shell.json(
        "lengths m.safetensors --at 2,4,15,21 --alpha 0.1,0.9 --count 100 --out t.csv --out p.svg",
        0,
    );
    assert_eq!(rows.len(), 8);
    assert!(rows[2]["accuracy"].as_f64().unwrap() > 0.95);
    assert_eq!([&rows[0]["held_out"], &rows[1]["held_out"]], [false, true]);
    assert!(rows[3]["accuracy"].is_null());
    assert_eq!(rows[3]["beyond"], "its table of positions covers 20 digits");
    let table = String::from_utf8(shell.read("t.csv")).unwrap();
    assert!(
        table.starts_with("model,length,alpha,accuracy,count,") && table.lines().count() == 9,
        "{table}"
    );
    assert!(
        String::from_utf8(shell.read("p.svg"))
            .unwrap()
            .contains("α = 0.9")
    );
    assert_eq!(
        shell.pipe("9331507\n1 2\n", "apply m.safetensors").stdout,
        "7051339\n2 1\n"
    );
    let too_long = shell.pipe(&"1".repeat(21), "apply m.safetensors");
    assert!(
        too_long.status == 2
            && too_long
                .stderr
                .contains("line 1: the model cannot represent 21 digits")
    );
    shell.refuses("extract m.safetensors --out m.dot", "has no automaton");
}

#[test]
fn a_model_that_has_not_fitted_says_so_and_shows_its_failures() {
    let shell = Shell::new();
    let trained = shell.json(
        "train add --style calls --markers random --positions learned \
     --steps 2 --length 1..2 --out m.safetensors",
        1,
    );
    assert_eq!(trained[0]["fitted"], false);
    let done = shell.run("lengths m.safetensors --at 2,41,100000 --count 8");
    assert!(
        done.stderr.contains("says nothing about longer ones"),
        "{}",
        done.stderr
    );
    for expected in [
        "fails at length 2, the shortest that was tested",
        "expected  call convert (",
        "marker names cover 40 digits",
    ] {
        assert!(done.stdout.contains(expected), "{}", done.stdout);
    }
}

#[test]
fn a_model_learns_to_write_calls_and_the_runtime_answers_them() {
    let shell = Shell::new();
    shell.json(
        "train add --style calls --length 1..1 --hidden 32 --steps 750 --batch 16 --out \
     m.safetensors",
        0,
    );
    let trace = shell.pipe("8+7", "apply m.safetensors --trace").stdout;
    assert!(
        trace.contains("call add ( 8 , 7 , 0 ) return 1 , 5 ;") && trace.ends_with("\n15\n"),
        "{trace}"
    );
}

#[test]
fn the_weights_do_not_depend_on_the_number_of_threads() {
    let shell = Shell::new();
    for threads in [1, 3] {
        shell.json(
            &format!(
                "train add --style fine --length 2..3 --steps 3 --hidden 16 --threads \
         {threads} --out {threads}.safetensors"
            ),
            1,
        );
    }
    assert!(shell.read("1.safetensors") == shell.read("3.safetensors"));
}

#[test]
fn settings_that_do_not_go_together_are_refused() {
    let shell = Shell::new();
    for (flags, expected) in [
        (
            "copy --style scratchpad",
            "copy is not written in the style scratchpad",
        ),
        (
            "add --style reversed --markers ordered",
            "markers go with plain",
        ),
        (
            "add --style plain --positions coupled",
            "coupled positions are for reversed addition",
        ),
        (
            "add --style fine --blanks",
            "--blanks is for the style plain",
        ),
        (
            "add --style fine --recipe curriculum",
            "only --recipe ordinary",
        ),
        (
            "add --style tutor --positions rotary",
            "need a --style other than tutor",
        ),
        ("parity --style fine", "only copy, reverse and add"),
        ("add --style plain --reach 3", "--reach is less"),
        ("add --style fine --length 900", "limit of 4 GB"),
        (
            "add --arch transformer --hidden 4096 --layers 2 --length 1",
            "at most 250000000 weights",
        ),
    ] {
        shell.refuses(&format!("train {flags} --out m.safetensors"), expected);
    }
}

#[test]
fn a_file_is_not_taken_for_the_built_in_task_of_its_name() {
    let shell = Shell::new();
    shell.write("add.csv", "word,label\nab,1\na,0\n");
    shell.refuses(
        "train ./add.csv --style fine --out m",
        "acts as none of them",
    );
    shell.json("convert subtract add.dot", 0);
    shell.refuses("train add.dot --style fine --out m", "acts as none of them");
    shell.json("convert add sums.dot", 0);
    assert_eq!(
        shell
            .json("generate sums.dot --style fine --count 3", 0)
            .len(),
        3
    );
}

#[test]
fn steps_whose_gradient_is_not_finite_are_reported_once() {
    let shell = Shell::new();
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        shell.write(
            name,
            std::fs::read(reference(&format!("t5/{name}"))).unwrap(),
        );
    }
    let mut weights = shell.read("model.safetensors");
    let last = weights.last_chunk_mut().unwrap();
    *last = f32::NAN.to_le_bytes();
    shell.write("model.safetensors", weights);
    let told = shell
        .run("train copy --lm . --length 1..1 --steps 3 --out m.safetensors")
        .stderr;
    assert!(
        told.contains("the gradient of step 1 is not finite"),
        "{told}"
    );
    assert_eq!(told.matches("is not finite").count(), 1, "{told}");
}

#[test]
fn a_t5_is_fine_tuned_into_a_checkpoint_that_stands_alone() {
    let shell = Shell::new();
    let command = format!(
        "train copy --lm {} --length 1..1 --steps 800 --rate 0.005 --out m.safetensors",
        reference("flan")
    );
    assert_eq!(shell.json(&command, 0)[0]["arch"], "t5");
    assert_eq!(shell.pipe("7\n2\n", "apply m.safetensors").stdout, "7\n2\n");
    shell.refuses(
        &format!("train copy --lm {} --out m.safetensors", reference("llama")),
        "only T5 is fine-tuned",
    );
    // Its checkpoint could not be opened again.
    shell.write(
        "config.json",
        r#"{"model_type": "t5", "d_model": 1024, "d_ff": 4096, "num_layers": 24}"#,
    );
    shell.refuses(
        "train copy --lm . --out m.safetensors",
        "at most 250000000 weights",
    );
}

#[test]
fn both_kinds_of_pretrained_model_are_prompted_within_their_positions() {
    let shell = Shell::new();
    for (name, is_limited) in [("t5", false), ("llama", true)] {
        let rows = shell.json(
            &format!(
                "prompt add --lm {} --style scratchpad --shots 1 --length 1..2 --at 1,12 --count 2",
                reference(name)
            ),
            0,
        );
        assert_eq!(
            (&rows[0]["count"], &rows[0]["accuracy"]),
            (&2.into(), &0.0.into())
        );
        assert_eq!(
            rows[1]["beyond"]
                .as_str()
                .is_some_and(|why| why.contains("at most 400 tokens")),
            is_limited
        );
    }
}
