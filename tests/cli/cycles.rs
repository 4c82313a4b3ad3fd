//! No file imports itself through any chain of others. A name that a `mod.rs` only passes on counts as its own file's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use nerode::petgraph::algo::tarjan_scc;
use nerode::petgraph::graphmap::DiGraphMap;

use crate::layers::sources;

type Module = Vec<String>;

#[derive(Default)]
struct File {
    /// The paths that it uses, as they are written.
    used: Vec<Module>,
    /// The paths that it passes on with `pub use`.
    passed_on: Vec<Module>,
}

/// The paths in a tree such as `a::{b, c::{self, d}}`.
fn paths(tree: &str) -> Vec<Module> {
    let (mut found, mut path, mut depths) = (Vec::new(), Module::new(), Vec::new());
    for piece in format!("{tree},").split_inclusive(['{', '}', ',']) {
        let (names, mark) = piece.split_at(piece.len() - 1);
        let names = names
            .split("::")
            .filter_map(|name| name.split_whitespace().next());
        let before = path.len();
        path.extend(names.map(str::to_owned));
        if mark == "{" {
            depths.push(before);
            continue;
        }
        if path.len() > before {
            found.push(
                path.iter()
                    .filter(|name| *name != "self")
                    .cloned()
                    .collect(),
            );
        }
        path.truncate(if mark == "}" {
            depths.pop().unwrap_or(0)
        } else {
            before
        });
    }
    found
}

fn is_visibility(text: &str) -> bool {
    ["pub", "pub(crate)", "pub(super)"].contains(&text) || text.starts_with("pub(in ")
}

fn read(path: &Path) -> File {
    let text = std::fs::read_to_string(path).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    // The path in `pub(in crate::a)` is no import.
    let code = code.replace("pub(in crate::", "pub(in ");
    let lines = code
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let mut file = File::default();
    for statement in lines.collect::<Vec<_>>().join("\n").split(';') {
        let last_line = |text: &'_ str| text.rsplit('\n').next().unwrap().trim().to_owned();
        match statement.split_once("use ").map(|(a, b)| (last_line(a), b)) {
            Some((before, tree)) if before.is_empty() => file.used.extend(paths(tree)),
            Some((before, tree)) if is_visibility(&before) => file.passed_on.extend(paths(tree)),
            _ => {
                let words = statement.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
                file.used
                    .extend(words.filter(|word| word.contains("::")).flat_map(paths));
            }
        }
    }
    file
}

/// The file that defines what `path` names in `from`. `None` if that is outside the crate.
fn defining(files: &BTreeMap<Module, File>, from: &Module, path: &[String]) -> Option<Module> {
    let mut module = from.clone();
    for (index, name) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            _ if files.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            _ => {
                let passed_on = &files[&module].passed_on;
                let origin = passed_on.iter().find(|path| path.last() == Some(name));
                let origin = origin.and_then(|path| defining(files, &module, path));
                return Some(origin.unwrap_or(module));
            }
        }
    }
    Some(module)
}

#[test]
fn imports_form_no_cycle() {
    let mut files = BTreeMap::new();
    for path in sources(Path::new("src")) {
        if path.extension().unwrap() == "rs" && !path.ends_with("tests.rs") {
            let stem = path.with_extension("");
            let names = stem
                .iter()
                .skip(1)
                .map(|name| name.to_str().unwrap().to_owned());
            let module: Module = names
                .filter(|name| name != "mod" && name != "lib")
                .collect();
            files.insert(module, read(&path));
        }
    }
    let mut imports = BTreeSet::new();
    for (module, file) in &files {
        let targets = file
            .used
            .iter()
            .filter_map(|path| defining(&files, module, path));
        imports.extend(targets.map(|target| (module.join("::"), target.join("::"))));
    }
    assert!(imports.len() > 500);
    let graph = DiGraphMap::<_, ()>::from_edges(imports.iter().map(|(from, to)| (from, to)));
    let mut cycles = tarjan_scc(&graph);
    cycles.retain(|files| files.len() > 1);
    let within = |files: &Vec<&String>| {
        let is_inner = |(from, to): &&(String, String)| {
            from != to && files.contains(&from) && files.contains(&to)
        };
        Vec::from_iter(imports.iter().filter(is_inner))
    };
    let cycles = Vec::from_iter(cycles.iter().map(within));
    assert!(cycles.is_empty(), "{cycles:?}");
}
