//! Task files: TOML that declares tapes, and names a tutor and perhaps a file of pairs.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::definition::Tutor;
use crate::error::{Error, Result, ensure, error};
use crate::format::pairs::Pairs;
use crate::format::{check_version, file};
use crate::machine::Machine;
use crate::tape::{START, Tape, Tapes};

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskFile {
    version: Option<u32>,
    name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    tutor: Option<PathBuf>,
    pairs: Option<PathBuf>,
    length: Option<Spanned<toml::Value>>,
    problem: Option<String>,
    tape: Vec<Spanned<Tape>>,
}

impl TaskFile {
    fn parse(text: &str) -> Result<(Self, Tapes, Option<RangeInclusive<usize>>)> {
        let at = |error: Error, offset| error.on_line(file::line_at(text, offset));
        let task: Self = file::toml(text)?;
        check_version(task.version.unwrap_or(1), VERSION)?;
        for tape in &task.tape {
            (tape.get_ref().check()).map_err(|error| at(error, tape.span().start))?;
        }
        let tapes = task.tape.iter().map(|tape| tape.get_ref().clone());
        let tapes = Tapes::new(tapes, task.problem.as_deref().unwrap_or_default())?;
        let lengths = task.length.as_ref().map(|length| {
            let error = error!("expected the shortest and longest operand, such as \"1..5\"");
            (length.get_ref().as_str().and_then(lengths))
                .ok_or_else(|| at(error, length.span().start))
        });
        Ok((task, tapes, lengths.transpose()?))
    }
}

fn lengths(text: &str) -> Option<RangeInclusive<usize>> {
    let (shortest, longest) = text.split_once("..").unwrap_or((text, text));
    let lengths = shortest.trim().parse().ok()?..=longest.trim().parse().ok()?;
    (*lengths.start() > 0 && !lengths.is_empty()).then_some(lengths)
}

impl Tapes {
    /// The tapes that the text of a task file declares. No file that it names is read.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(TaskFile::parse(text)?.1)
    }
}

impl Tutor {
    /// Whether this TOML file is a task's, and not a grammar's.
    pub(crate) fn is_in(path: &Path) -> bool {
        let is_key = |line: &str| {
            let key = line.trim_start_matches(['[', ' ', '\t']);
            let key = key.split([']', ' ', '\t', '=']).next();
            matches!(key, Some("tape" | "tapes" | "tutor"))
        };
        file::parse_text(path, |text| Ok(text.lines().any(is_key))).unwrap_or(false)
    }

    /// Whether `machine` seems to be written for declared tapes.
    pub(crate) fn lacks_its_task_file(machine: &Machine) -> bool {
        let inputs = machine.alphabet();
        let is_observation = |name: &String| name == START || name.contains('=');
        inputs.symbol(START).is_some()
            && inputs.names().iter().all(is_observation)
            && (machine.outputs().names().iter()).any(|name| name.contains("halt"))
    }

    /// Reads a task file, and the files that it names, whose paths start from its own folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (task, tapes, lengths) = file::parse_text(path, TaskFile::parse)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = task.name.as_deref().unwrap_or(&stem);
        let beside = |other: PathBuf| path.with_file_name("").join(other);
        let named = [&task.tutor, &task.pairs].into_iter().flatten().cloned();
        let files = named.map(beside).chain([path.to_owned()]);
        let files = files.filter_map(|file| file.canonicalize().ok()).collect();
        // Its patterns are checked first, so that a fault in one is not laid to the tutor's file.
        let mut tutor = Self::untaught(name, tapes).map_err(|error| error.in_file(path))?;
        if let Some(file) = task.tutor.map(beside) {
            let taught = tutor.with_machine(&Machine::load(&file)?);
            tutor = taught.map_err(|error| error.in_file(&file))?;
        }
        if let Some(file) = task.pairs.map(beside) {
            let listed = tutor.with_pairs(&Pairs::load(&file)?);
            tutor = listed.map_err(|error| error.in_file(&file))?;
        } else if !tutor.is_given() {
            let error = error!("the task names neither a tutor nor pairs").in_file(path);
            return Err(error.with_help("add, say, tutor = \"machine.dot\" above the tapes"));
        }
        tutor.files = files;
        Ok(match lengths {
            Some(lengths) => tutor.trained_on(lengths),
            None => tutor,
        })
    }

    /// Writes a task file and, beside it, the tutor's machine under the same name with `.dot`. Pairs
    /// are not written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        #[derive(Serialize)]
        struct SavedTask<'a> {
            version: u32,
            name: &'a str,
            tutor: &'a str,
            length: String,
            problem: &'a str,
            tape: &'a [Tape],
        }
        let path = path.as_ref();
        ensure!(
            file::extension(path) == "toml",
            "the name of a task file ends in .toml"
        );
        let tapes = self.tapes().ok_or_else(|| {
            error!("a tutor on the decimal tapes needs no task file: save its machine")
        })?;
        let machine = path.with_extension("dot");
        let written = SavedTask {
            version: VERSION,
            name: &self.name,
            tutor: &machine.file_name().unwrap_or_default().to_string_lossy(),
            length: format!("{}..{}", self.lengths.start(), self.lengths.end()),
            problem: &tapes.problem,
            tape: &tapes.tapes,
        };
        let text = toml::to_string(&written).map_err(Error::new)?;
        self.machine.save(&machine)?;
        file::write(path, text)
    }
}
