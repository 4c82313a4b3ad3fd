//! FLaRe's layout: a word on each line of one file, and its label on that line of another.

use std::path::Path;

use super::entry::{Answers, Entries, Entry};
use crate::error::{Error, Result, ensure, error};
use crate::format::file;
use crate::format::table::Field;

fn missing_labels() -> Error {
    error!("this file holds words alone, and their labels are in another")
        .with_help("name that one with --label-file; beside a main.tok, labels.txt is found")
}

/// `labels` is the file that the user has named.
pub(super) fn entries<'a>(
    path: &Path,
    text: &'a str,
    labels: Option<&Path>,
) -> Result<Entries<'a>> {
    let beside = path.with_file_name("labels.txt");
    let usual = (path.ends_with("main.tok") && beside.is_file()).then_some(&*beside);
    let label_file = labels.or(usual).ok_or_else(missing_labels)?;
    file::parse_lines(label_file, |labels| {
        let labels: Vec<&str> = labels.trim_end().lines().collect();
        // A blank line is the empty word, unless the labels have ended.
        let words = text
            .lines()
            .count()
            .min(labels.len())
            .max(text.trim_end().lines().count());
        ensure!(
            words == labels.len(),
            "it has {} labels, and {} has {words} words",
            labels.len(),
            path.display()
        );
        let entry = |(line, (word, label)): (usize, (&'a str, &str))| Entry {
            line,
            input: Field::Text(word.into()),
            answer: Field::Text(label.to_owned().into()),
        };
        let entries = (1..).zip(text.lines().zip(labels)).map(entry);
        Ok(Entries::new(entries.collect(), Answers::Labels))
    })
}
