//! Grids of runs, and their reports.

use serde_json::Value;

use crate::shell::Shell;

const GRID: &str = r#"
at = [2, 4]
count = 20
[[grid]]
title = "<script>Styles"
task = ["copy", "add"]
style = ["plain", "reversed"]
length = "1..2"
hidden = 8
steps = 5
[[grid]]
task = "parity"
seed = [0, 1]
"#;

fn statuses(rows: &[Value]) -> Vec<&str> {
    let mut statuses: Vec<_> = rows
        .iter()
        .map(|row| row["status"].as_str().unwrap())
        .collect();
    statuses.sort_unstable();
    statuses
}

#[test]
fn shards_share_the_cells_and_a_rerun_repeats_none() {
    let shell = Shell::new();
    shell.write("grid.toml", GRID);
    assert_eq!(
        statuses(&shell.json("sweep grid.toml --shard 1/2", 0)),
        ["ran"; 3]
    );
    assert_eq!(shell.json("report grid", 0)[0]["pending"], 2);
    let done = shell.run("sweep grid.toml --shard 0/2");
    assert_eq!(done.stdout.matches(": ran").count(), 2);
    assert!(
        done.stderr
            .contains("left out where copy is not written in the style reversed")
    );
    let rows = shell.json("sweep grid.toml", 0);
    assert_eq!(statuses(&rows), ["found"; 5]);

    // Other tests need no new training.
    shell.write("grid.toml", GRID.replace("[2, 4]", "[3]"));
    for row in shell.json("sweep grid.toml", 0) {
        let before = rows
            .iter()
            .find(|before| before["cell"] == row["cell"])
            .unwrap();
        assert_eq!(
            (&row["training"], &row["scores"][0]["length"]),
            (&before["training"], &3.into())
        );
    }

    shell.json("report grid --out page.html", 0);
    let page = String::from_utf8(shell.read("page.html")).unwrap();
    assert!(
        page.contains("&lt;script&gt;Styles")
            && !page.contains("<script")
            && !page.contains("src=")
    );
    assert!(page.contains("add, style plain †"));
    assert_eq!(
        (
            page.matches("<figure>").count(),
            page.matches("proved at every length").count()
        ),
        (6, 2)
    );
}

#[test]
fn a_report_checks_each_certificate_against_the_machine_beside_it() {
    let shell = Shell::new();
    shell.json("run parity --out o", 0);
    shell.json("convert tomita4 o/parity.dot", 0);
    shell.json("report o --out o.md", 0);
    assert!(
        String::from_utf8(shell.read("o.md"))
            .unwrap()
            .contains("rejected: it is about another machine")
    );
}

fn markdown(shell: &Shell) -> String {
    shell.json("report grid --out page.md", 0);
    String::from_utf8(shell.read("page.md")).unwrap()
}

#[test]
fn a_cell_runs_again_when_its_task_has_changed() {
    let shell = Shell::new();
    shell.write("grid.toml", "task = 'g.toml'\nat = [5]\ncount = 8");
    shell.write("g.toml", "regex = 'a*b*'");
    let record = format!(
        "grid/{}.json",
        shell.json("sweep grid.toml", 0)[0]["cell"]
            .as_str()
            .unwrap()
    );
    let status = || shell.json("sweep grid.toml", 0).remove(0)["status"].take();
    shell.write(
        "g.toml",
        "# The same language.\nalphabet = 'b,a'\nregex = 'a*a*b*'",
    );
    assert_eq!(status(), "found");
    for (regex, has_digest) in [("b*a*", true), ("a*b*", false)] {
        if !has_digest {
            let mut fields: Value = serde_json::from_slice(&shell.read(&record)).unwrap();
            fields
                .as_object_mut()
                .unwrap()
                .remove("task_digest")
                .unwrap();
            shell.write(&record, fields.to_string());
            assert_eq!(status(), "found");
        }
        assert!(markdown(&shell).contains("| g.toml | 3 | yes |"));
        shell.write("g.toml", format!("regex = '{regex}'"));
        assert!(markdown(&shell).contains("file changed | 3 | - |"));
        assert_eq!(status(), "ran");
        shell.json(
            &format!("compare {} g.toml", record.replace(".json", ".dot")),
            0,
        );
    }
}

#[test]
fn a_report_says_what_was_fitted_picked_and_hardened() {
    let shell = Shell::new();
    // Up to length 4 this is 1*, so no training on those lengths gets the longer words right.
    shell.write("late.toml", "regex = '1{0,6}'\nalphabet = '0,1'");
    shell.write(
        "grid.toml",
        "task = 'late.toml'\narch = 'gru'\nlength = '0..4'\nsteps = \
     300\nrestarts = 0\nat = [4, 20, 21]\ncount = 8\nmax-length = 30",
    );
    let row = shell.json("sweep grid.toml", 0).remove(0);
    assert!(
        row["training"]["validation_accuracy"].as_f64() < Some(1.0)
            && row["training"]["fitted"] == true,
        "{row}"
    );
    let page = markdown(&shell);
    let line = page
        .lines()
        .find(|line| line.starts_with("| late.toml, hardened | 1 of 1 |"));
    let marked: Vec<bool> = line
        .expect(&page)
        .split('|')
        .skip(6)
        .take(3)
        .map(|cell| cell.contains('‡'))
        .collect();
    assert_eq!(marked, [false, true, false], "{page}");
    assert!(!page.contains('†'));
}

#[test]
fn a_bad_sweep_file_is_refused_before_any_work() {
    let shell = Shell::new();
    for (text, expected) in [
        ("task = 'add'\nhiden = 8", "did you mean hidden?"),
        (
            "task = 'add'\nstyle = 'plan'",
            "bad.toml, line 2: invalid value 'plan'",
        ),
        ("task = 'add'\nseed = [", "line 2"),
        ("\ntask = []", "line 2: the list task is empty"),
        (
            "task = 'add'\nseed = 0\nhidden = 0x8\n[[grid]]\nshots = 1000\nlm = 't5'",
            "line 5: invalid value '1000'",
        ),
        (
            "title = 'many'\ntask = 'add'\nhidden = [\n8,\n'many']",
            "line 5: invalid value 'many'",
        ),
        (
            "task = 'add'\ntest_alpha = [0.1, 2]",
            "line 2: invalid value '2'",
        ),
        (
            "seed = 1\ntask = ['add', 'cpoy']",
            "line 2: there is no grammar",
        ),
        (
            "task = 'add'\nseed = 1\nSeed = 2",
            "line 3: seed is set twice",
        ),
        ("task = 'add'\nseed = [[1]]", "line 2: seed should hold"),
        (
            "[[grid]]\ntask = 'add'\n[[grid]]\nseed = 1",
            "line 3: a cell has no task",
        ),
        ("", "has no task"),
        ("version = 2", "format version 2"),
        ("task = 'copy'\nstyle = 'fine'", "copy is not written"),
    ] {
        shell.write("bad.toml", text);
        shell.refuses("sweep bad.toml", expected);
    }
    assert!(!shell.path("bad").exists());
}

/// Sets the accuracies of the cells in `grid`, so that the report's arithmetic can be checked.
fn set_accuracies(shell: &Shell, cells: &[Value], accuracy: impl Fn(&Value) -> f64) {
    for cell in cells {
        let path = format!("grid/{}.json", cell["cell"].as_str().unwrap());
        let mut record: Value = serde_json::from_slice(&shell.read(&path)).unwrap();
        record["scores"][1]["accuracy"] = accuracy(&cell["settings"]).into();
        shell.write(&path, record.to_string());
    }
}

#[test]
fn a_report_gives_tidy_data_tables_and_plots_for_a_paper() {
    let shell = Shell::new();
    shell.write(
        "grid.toml",
        "title = '../100% & more_'\ntask = ['copy', 'reverse']\nlength = '1..2'\nhidden = 8\n\
         steps = 2\npositions = ['rotary', 't5']\nseed = [0, 1, 2]\nat = [2, 4]\ncount = 4",
    );
    let cells = shell.json("sweep grid.toml", 0);
    let left = Vec::from_iter(cells.iter().map(|cell| cell["left"].as_u64().unwrap()));
    assert_eq!(left, Vec::from_iter((0..12).rev()));
    set_accuracies(&shell, &cells, |settings| match settings["seed"].as_str() {
        Some("0") => 0.5,
        _ => 0.75,
    });
    let report = shell.json("report grid", 0).remove(0);
    let text = |name: &str| String::from_utf8(shell.read(&format!("grid/figures/{name}"))).unwrap();
    assert_eq!(report["figures"].as_array().unwrap().len(), 8);

    let csv = text("results.csv");
    assert!(csv.starts_with("task,arch,seed,length,accuracy,hidden,train_length,positions,"));
    assert_eq!(csv.lines().count(), 1 + 12 * 2);
    assert!(
        csv.contains("\nreverse,transformer,1,4,0.75,8,1..2,t5,2,"),
        "{csv}"
    );

    // The mean is 2/3, and the sample deviation is the root of 1/48.
    let latex = text("tables.tex");
    assert_eq!(latex.matches(r"66.7\% $\pm$ 14.4").count(), 8, "{latex}");
    assert!(latex.contains(r"../100\% \& more\_") && latex.is_ascii());
    assert!(latex.contains(r"$\pm$ is the standard deviation") && !latex.contains(r"\ddag"));

    let plot = text("100-more-copy.svg");
    for words in ["\npositions t5 †\n", "\ncopy\n", "highest of 3 seeds"] {
        assert!(plot.contains(words), "{words}: {plot}");
    }
    shell.json("report grid --out one.csv", 0);
    assert_eq!(shell.read("one.csv"), csv.as_bytes());
    shell.refuses("report grid --out plot.svg", "use --figures DIR");
}
