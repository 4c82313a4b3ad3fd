//! A sweep file, and the cells that it describes.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::parser;
use super::parser::{Content, Item, Keys};
use crate::error::{Error, Result, ensure_limit, error};
use crate::format::{check_version, file};
use crate::random::fingerprint;
use crate::task::Task;

const VERSION: u32 = 1;
const MOST_CELLS: usize = 100_000;
/// These say how a cell is tested. Their lists do not multiply the cells.
const TEST_KEYS: [&str; 5] = ["at", "by-depth", "count", "pass", "test-alpha"];

/// Flags without their dashes, and their values.
pub(crate) type Settings = BTreeMap<String, String>;

/// Settings with the line on which each value stands.
type Located = BTreeMap<String, (String, usize)>;

#[derive(Debug, Clone)]
pub(crate) struct GridCell {
    /// Made from the settings alone, so that it outlives edits to the rest of the file.
    pub(crate) name: String,
    pub(crate) settings: Settings,
    pub(crate) test: Settings,
    lines: BTreeMap<String, usize>,
}

/// The cells of one grid. A cell may stand in several.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Section {
    pub(crate) title: String,
    pub(crate) cells: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Grid {
    pub(crate) cells: Vec<GridCell>,
    pub(crate) sections: Vec<Section>,
}

impl Grid {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        file::parse_text(path, Self::parse)
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut base = parser::parse(text)?;
        if let Some(item) = base.remove("version") {
            let version = item.text("version")?.parse();
            let version = version.map_err(|_| item.fault("the version is a whole number"))?;
            check_version(version, VERSION).map_err(|error| error.on_line(item.line))?;
        }
        let mut all = Self::default();
        let mut places = BTreeMap::new();
        let Some(grids) = base.remove("grid") else {
            all.add(base, &mut places)?;
            return Ok(all);
        };
        for grid in grids.items() {
            let Content::Table(table) = &grid.content else {
                return Err(grid.fault("a grid is a table: begin it with [[grid]]"));
            };
            let keys = base.clone().into_iter().chain(table.clone()).collect();
            all.add(keys, &mut places)
                .map_err(|error| error.or_on_line(grid.line))?;
        }
        Ok(all)
    }

    /// Adds a section. `places` holds the index of each cell so far, by name.
    fn add(&mut self, mut keys: Keys, places: &mut BTreeMap<String, usize>) -> Result<()> {
        let title = keys.remove("title");
        let title = title
            .as_ref()
            .map_or(Ok("Results"), |title| title.text("title"))?;
        let mut cells = Vec::new();
        for settings in expand(&keys, 0)? {
            let cell = GridCell::new(settings)?;
            cells.push(cell.name.clone());
            let place = *places.entry(cell.name.clone()).or_insert(self.cells.len());
            match self.cells.get(place) {
                Some(known) if (&known.settings, &known.test) != (&cell.settings, &cell.test) => {
                    return Err(error!(
                        "two grids test the cell {} in different ways",
                        cell.name
                    ));
                }
                Some(_) => {}
                None => self.cells.push(cell),
            }
            check_count(self.cells.len())?;
        }
        self.sections.push(Section {
            title: title.to_owned(),
            cells,
        });
        Ok(())
    }
}

fn check_count(cells: usize) -> Result<()> {
    ensure_limit!(
        cells <= MOST_CELLS,
        "a sweep has at most {MOST_CELLS} cells"
    );
    Ok(())
}

/// Every way to take one item from each list. An item that is a table sets several keys at once,
/// and wins over the plain keys and the lone tables beside its list.
fn expand(keys: &Keys, depth: usize) -> Result<Vec<Located>> {
    let mut combinations = vec![Located::new()];
    let mut keys = Vec::from_iter(keys);
    keys.sort_by_key(|(key, value)| {
        let is_bundle = value
            .items()
            .first()
            .is_some_and(|item| matches!(item.content, Content::Table(_)));
        (
            is_bundle,
            matches!(value.content, Content::List(_)),
            *key != "task",
        )
    });
    for (key, value) in keys {
        let choices = choices(key, value, depth)?;
        check_count(combinations.len() * choices.len())
            .map_err(|error| error.on_line(value.line))?;
        let with = |known: &Located, choice: &Located| {
            known.clone().into_iter().chain(choice.clone()).collect()
        };
        combinations = combinations
            .iter()
            .flat_map(|known| choices.iter().map(move |choice| with(known, choice)))
            .collect();
    }
    Ok(combinations)
}

fn choices(key: &str, value: &Item, depth: usize) -> Result<Vec<Located>> {
    let setting = |text, line| Located::from([(key.to_owned(), (text, line))]);
    if value.items().is_empty() {
        return Err(value.fault(format_args!("the list {key} is empty")));
    }
    if TEST_KEYS.contains(&key) {
        let texts = value.items().iter().map(|item| item.text(key));
        return Ok(vec![setting(
            texts.collect::<Result<Vec<_>>>()?.join(","),
            value.line,
        )]);
    }
    let mut choices = Vec::new();
    for item in value.items() {
        match &item.content {
            Content::Table(bundle) if depth == 0 => choices.extend(expand(bundle, 1)?),
            _ if key == "task" => {
                let tasks = Task::expand(item.text(key)?).into_iter();
                choices.extend(tasks.map(|task| setting(task, item.line)));
            }
            _ => choices.push(setting(item.text(key)?.to_owned(), item.line)),
        }
        check_count(choices.len()).map_err(|error| error.on_line(item.line))?;
    }
    Ok(choices)
}

impl GridCell {
    /// Names the line that sets `key`, if one does.
    pub(crate) fn blame(&self, key: &str, error: Error) -> Error {
        match self.lines.get(key) {
            Some(&line) => error.or_on_line(line),
            None => error,
        }
    }

    fn new(all: Located) -> Result<Self> {
        let lines = all
            .iter()
            .map(|(key, &(_, line))| (key.clone(), line))
            .collect();
        let (test, settings): (Settings, Settings) = all
            .into_iter()
            .map(|(key, (text, _))| (key, text))
            .partition(|(key, _)| TEST_KEYS.contains(&key.as_str()));
        if !settings.contains_key("task") && !settings.contains_key("regex") {
            return Err(Error::new("a cell has no task")
                .with_help("add a line such as task = [\"copy\", \"add\"]"));
        }
        let shown = ["task", "name", "style", "markers", "arch", "positions"]
            .iter()
            .filter_map(|&key| settings.get(key));
        let plain = |text: &String| {
            text.chars()
                .filter(char::is_ascii_alphanumeric)
                .take(24)
                .collect::<String>()
                + "-"
        };
        let everything = settings
            .iter()
            .flat_map(|(key, value)| key.bytes().chain([0]).chain(value.bytes()).chain([0]));
        let name = format!(
            "{}{:010x}",
            shown.map(plain).collect::<String>(),
            fingerprint(everything) >> 24
        );
        Ok(Self {
            name,
            settings,
            test,
            lines,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_multiply_bundles_override_and_shared_cells_stand_once() {
        let grid = Grid::parse(
            "task = 'add'\nHidden = 8\nat = [1, 2]\n\
             [[grid]]\nseed = [0, 1]\nmodel = [{ layers = 1 }, { hidden = 16, layers = [2, 3] }]\n\
             [[grid]]\ntitle = 'Again'\nlayers = 1\nseed = [1, 2]",
        )
        .unwrap();
        assert_eq!(grid.cells.len(), 7);
        assert_eq!(
            grid.cells
                .iter()
                .filter(|cell| cell.settings["hidden"] == "16")
                .count(),
            4
        );
        assert!(grid.sections[0].cells.contains(&grid.sections[1].cells[0]));
        assert_eq!(grid.cells[0].test["at"], "1,2");
    }
}
