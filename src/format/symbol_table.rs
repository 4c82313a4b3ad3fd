//! OpenFst's symbol tables: a name and its number on each line. Number 0 reads nothing.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::file;
use crate::error::{Result, error};
use crate::machine::{EMPTY_OUTPUT, Kind, Machine};

pub(super) const EMPTY: &str = "<eps>";
/// OpenFst ends a field at any space, so one within a symbol is written as HFST writes it.
const SPACE: &str = "@_SPACE_@";

/// How an input is written in AT&T text and in its table.
pub(super) fn input_label(name: &str) -> String {
    name.replace(' ', SPACE)
}

/// How an output is written in AT&T text and in its table.
pub(super) fn output_label(name: &str) -> String {
    input_label(if name == EMPTY_OUTPUT { EMPTY } else { name })
}

/// The symbol that `label` stands for.
pub(super) fn symbol(label: &str) -> Cow<'_, str> {
    match label {
        _ if label != SPACE && label.contains(SPACE) => label.replace(SPACE, " ").into(),
        _ => label.into(),
    }
}

#[derive(Clone)]
pub(crate) struct SymbolTable {
    path: PathBuf,
    names: FxHashMap<u64, String>,
    numbers: FxHashMap<String, u64>,
    /// Whether it lies beside the file that is read, whose labels nerode then wrote as names.
    is_beside: bool,
}

/// Where the table of the AT&T file `machine` is written, and looked for.
pub(crate) fn beside(machine: &Path) -> PathBuf {
    machine.with_added_extension("syms")
}

impl SymbolTable {
    pub(super) fn load(path: &Path) -> Result<Self> {
        file::parse_lines(path, |text| Self::parse(text, path))
    }

    /// Records that this table is for the labels of the file `machine`.
    pub(super) fn serving(self, machine: &Path) -> Self {
        let usual = beside(machine).canonicalize().ok();
        Self {
            is_beside: usual.is_some() && usual == self.path.canonicalize().ok(),
            ..self
        }
    }

    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self> {
        let mut names = FxHashMap::default();
        let mut numbers = FxHashMap::default();
        for (line, row) in (1..)
            .zip(text.lines())
            .filter(|(_, row)| !row.trim().is_empty())
        {
            let entry = row.trim().rsplit_once(char::is_whitespace);
            let (name, number) = entry
                .and_then(|(name, number)| Some((name.trim(), number.parse::<u64>().ok()?)))
                .ok_or_else(|| error!("expected a symbol and its number").on_line(line))?;
            let repeats_number = names.insert(number, name.to_owned()).is_some();
            let repeats_name = numbers.insert(name.to_owned(), number).is_some();
            if repeats_number || repeats_name {
                return Err(
                    error!("{name:?} or its number, {number}, is listed twice").on_line(line)
                );
            }
        }
        Ok(Self {
            path: path.to_owned(),
            names,
            numbers,
            is_beside: false,
        })
    }

    /// How many symbols it has, besides the empty label.
    pub(super) fn symbol_count(&self) -> usize {
        self.names.keys().filter(|&&number| number > 0).count()
    }

    /// Whether `labels` are numbers, and not names. Fails if they could be either, with different
    /// meanings. A label 0 that is also a name shows that they are names.
    fn are_numbers<'a>(&self, labels: impl Iterator<Item = &'a str> + Clone) -> Result<bool> {
        let as_number = |label: &str| label.parse::<u64>().ok();
        if labels.clone().any(|label| as_number(label).is_none()) {
            return Ok(false);
        }
        if labels
            .clone()
            .any(|label| !self.numbers.contains_key(label))
        {
            return Ok(true);
        }
        let name = |label| {
            self.names
                .get(&as_number(label).filter(|&number| number > 0)?)
        };
        let named: Option<Vec<_>> = labels.map(|label| Some((label, name(label)?))).collect();
        let clash = named
            .into_iter()
            .flatten()
            .find(|(label, name)| label != name);
        let Some((label, name)) = clash.filter(|_| !self.is_beside) else {
            return Ok(false);
        };
        let error = error!(
            "in the symbol table {}, the label {label} is both a symbol and the number of the \
             symbol {name:?}",
            self.path.display()
        );
        Err(error.with_help(
            "have fstprint write names, by giving it the table as --isymbols and --osymbols; a \
             file of names needs no --symbols",
        ))
    }

    /// Replaces each of `labels`, given with its line, by its name, and number 0 by `<eps>`. The
    /// labels may be names or numbers.
    pub(super) fn resolve<'a>(&'a self, labels: Vec<(Option<usize>, &mut &'a str)>) -> Result<()> {
        let are_numbers = self.are_numbers(labels.iter().map(|(_, label)| &***label))?;
        for (line, label) in labels {
            let number = if are_numbers {
                label.parse().ok()
            } else {
                self.numbers.get(*label).copied()
            };
            *label = match number.map(|number| (number, self.names.get(&number))) {
                Some((0, _)) => EMPTY,
                Some((_, Some(name))) => name,
                _ => {
                    let error = error!("the symbol table {} lacks {label:?}", self.path.display());
                    return Err(match line {
                        Some(line) => error.on_line(line),
                        None => error,
                    });
                }
            };
        }
        Ok(())
    }
}

/// Every label that `machine` has in AT&T text, but the empty one.
fn labels(machine: &Machine) -> Vec<String> {
    let inputs = machine.alphabet().names().iter();
    let given = machine.table().filter(|_| machine.kind() == Kind::Mealy);
    let given = BTreeSet::from_iter(given.map(|transition| transition.output));
    let outputs = given
        .into_iter()
        .map(|output| machine.outputs().name(output));
    let all = (inputs.map(|name| input_label(name))).chain(outputs.map(output_label));
    let mut seen = FxHashSet::from_iter([EMPTY.to_owned()]);
    all.filter(|label| seen.insert(label.clone())).collect()
}

/// One table for the inputs and any outputs. A symbol that is a number has that number, and no
/// other symbol has, so a label means the same whether `fstprint` writes names or numbers.
fn text(labels: &[String]) -> String {
    let own_number = |label: &String| {
        let number = label.parse::<i32>().ok();
        number.filter(|number| *number > 0 && number.to_string() == *label)
    };
    let taken = FxHashSet::from_iter(labels.iter().filter_map(own_number));
    let mut free = (1..).filter(|number| !taken.contains(number));
    let rows = labels.iter().filter_map(|label| {
        let number = own_number(label).or_else(|| free.next())?;
        Some(format!("{label}\t{number}\n"))
    });
    format!("{EMPTY}\t0\n{}", String::from_iter(rows))
}

/// Writes the table beside the AT&T file `path`, which is about to get `machine`.
pub(crate) fn write_beside(path: &Path, machine: &Machine) -> Result<()> {
    write_labels_beside(path, &labels(machine))
}

/// Writes a table of `labels` beside the AT&T file `path`. A table that is there stays if it
/// serves. It is replaced only if it holds just the symbols of the file that goes.
pub(crate) fn write_labels_beside(path: &Path, labels: &[String]) -> Result<()> {
    let table = beside(path);
    if table.exists() {
        let text_of = |bytes: &[u8]| Ok(String::from_utf8_lossy(bytes).into_owned());
        let old = file::parse_own_bytes(&table, text_of)?;
        let numbers = SymbolTable::parse(&old, &table).map(|old| old.numbers);
        let numbers = numbers.unwrap_or_default();
        let is_listed = |label: &String| numbers.get(label).is_some_and(|&number| number > 0);
        if numbers.get(EMPTY) == Some(&0) && labels.iter().all(is_listed) {
            return Ok(());
        }
        let arcs = file::parse_own_bytes(path, text_of).unwrap_or_default();
        let used = FxHashSet::from_iter(arcs.lines().flat_map(|arc| arc.split('\t').skip(2)));
        let is_used = |name: &String| name == EMPTY || used.contains(&name[..]);
        if numbers.is_empty() || !numbers.keys().all(is_used) {
            let error =
                error!("the output's symbol table would replace this file, which is another");
            return Err(error
                .in_file(table)
                .with_help("move it away, or choose another name"));
        }
    }
    file::write(&table, text(labels))
}
