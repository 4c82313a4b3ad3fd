//! A module may import only those before it, so extraction and proof cannot see the ground truth.

use std::path::{Path, PathBuf};

const LAYERS: [&str; 36] = [
    "error",
    "monitor",
    "choice",
    "wording",
    "word",
    "random",
    "machine",
    "sample",
    "probabilistic",
    "pushdown",
    "transducer",
    "any_machine",
    "tape",
    "format",
    "context",
    "oracle",
    "learn",
    "network",
    "prove",
    "extract",
    "dataset",
    "algorithms",
    "tutor",
    "task",
    "backend",
    "seq2seq",
    "pretrained",
    "train",
    "checkpoint",
    "import",
    "report",
    "evaluate",
    "sweep",
    "job",
    "cli",
    "fuzz",
];

pub(crate) fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn first_name(path: &str) -> &str {
    path.split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .unwrap()
}

#[test]
fn modules_import_only_earlier_ones() {
    let mut imports = 0;
    for path in sources(Path::new("src")) {
        let module = Path::new(path.iter().nth(1).unwrap())
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap();
        if matches!(module, "lib" | "main") {
            continue;
        }
        let allowed = &LAYERS[..=LAYERS.iter().position(|layer| *layer == module).unwrap()];
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        for line in code {
            assert!(
                matches!(module, "backend" | "pretrained" | "import") || !line.contains("candle_"),
                "{path:?} names candle"
            );
            for name in line.split("crate::").skip(1).map(first_name) {
                assert!(allowed.contains(&name), "{path:?} imports {name}");
                imports += 1;
            }
            // From a module's own `mod.rs`, `super` is the crate too.
            for name in line.split("super::").skip(1).map(first_name) {
                assert!(
                    allowed.contains(&name) || !LAYERS.contains(&name),
                    "{path:?} imports {name}"
                );
            }
        }
    }
    assert!(imports > 100);
}
