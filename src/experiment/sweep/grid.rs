//! A sweep file, and the cells that it describes.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::error::{Error, Result, ensure, error};
use crate::format::{check_version, file};
use crate::random::fingerprint;

const VERSION: u32 = 1;
const MOST_CELLS: usize = 100_000;
/// These say how a cell is tested. Their lists do not multiply the cells.
const TEST_KEYS: [&str; 4] = ["at", "count", "pass", "test-alpha"];

/// Flags without their dashes, and their values.
pub(crate) type Settings = BTreeMap<String, String>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cell {
    /// Made from the settings alone, so that it outlives edits to the rest of the file.
    pub(crate) name: String,
    pub(crate) settings: Settings,
    pub(crate) test: Settings,
}

/// The cells of one grid. A cell may stand in several.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Section {
    pub(crate) title: String,
    pub(crate) cells: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Grid {
    pub(crate) cells: Vec<Cell>,
    pub(crate) sections: Vec<Section>,
    /// The file, in which to find the line of a bad setting.
    pub(crate) text: String,
}

impl Grid {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        file::parse_text(path, Self::parse)
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut base = lower_case(file::toml(text)?);
        if let Some(version) = base.remove("version") {
            check_version(
                version
                    .try_into()
                    .map_err(|_| error!("the version is a whole number"))?,
                VERSION,
            )?;
        }
        let grids = match base.remove("grid") {
            None => vec![Value::Table(Table::new())],
            Some(Value::Array(grids)) => grids,
            Some(grid) => vec![grid],
        };
        let (mut all, mut places) = (
            Self {
                text: text.to_owned(),
                ..Self::default()
            },
            BTreeMap::new(),
        );
        for grid in grids {
            let Value::Table(grid) = grid else {
                return Err(error!("a grid is a table: begin it with [[grid]]"));
            };
            let mut keys = base.clone();
            keys.extend(lower_case(grid));
            let title = keys
                .remove("title")
                .map_or(Ok("Results".into()), |title| text_of("title", &title))?;
            let mut section = Section {
                title,
                cells: Vec::new(),
            };
            for cell in expand(&keys, 0)?.into_iter().map(Cell::new) {
                let cell = cell?;
                let place = *places.entry(cell.name.clone()).or_insert(all.cells.len());
                match all.cells.get(place) {
                    Some(known) => {
                        ensure!(
                            *known == cell,
                            "two grids test the cell {} in different ways",
                            cell.name
                        );
                    }
                    None => all.cells.push(cell.clone()),
                }
                ensure!(
                    all.cells.len() <= MOST_CELLS,
                    "a sweep has at most {MOST_CELLS} cells"
                );
                section.cells.push(cell.name);
            }
            all.sections.push(section);
        }
        Ok(all)
    }
}

fn lower_case(table: Table) -> Table {
    table
        .into_iter()
        .map(|(key, value)| (key.to_lowercase().replace('_', "-"), value))
        .collect()
}

fn text_of(key: &str, value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        Value::Boolean(flag) => Ok(flag.to_string()),
        _ => Err(error!(
            "{key} holds a {}, and should hold text or a number",
            value.type_str()
        )),
    }
}

/// Every way to take one item from each list. An item that is a table sets several keys at once,
/// and wins over the plain keys and the lone tables beside its list.
fn expand(keys: &Table, depth: usize) -> Result<Vec<Settings>> {
    let (mut combinations, mut keys) = (vec![Settings::new()], Vec::from_iter(keys));
    let is_bundle = |value: &Value| value.is_table() || value.get(0).is_some_and(Value::is_table);
    keys.sort_by_key(|(key, value)| (is_bundle(value), value.is_array(), *key != "task"));
    for (key, value) in keys {
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        ensure!(!items.is_empty(), "the list {key} is empty");
        let setting = |text: String| Settings::from([(key.clone(), text)]);
        let mut choices = Vec::new();
        if TEST_KEYS.contains(&key.as_str()) {
            let texts = items
                .iter()
                .map(|item| text_of(key, item))
                .collect::<Result<Vec<_>>>()?;
            choices.push(setting(texts.join(",")));
        } else {
            for item in items {
                match item {
                    Value::Table(bundle) if depth == 0 => {
                        choices.extend(expand(&lower_case(bundle.clone()), 1)?)
                    }
                    _ if key == "task" => choices.extend(
                        crate::task::Task::expand(&text_of(key, item)?)
                            .into_iter()
                            .map(setting),
                    ),
                    _ => choices.push(setting(text_of(key, item)?)),
                }
            }
        }
        ensure!(
            combinations.len() * choices.len() <= MOST_CELLS,
            "a sweep has at most {MOST_CELLS} cells"
        );
        let with = |known: &Settings, choice: &Settings| {
            known.clone().into_iter().chain(choice.clone()).collect()
        };
        combinations = combinations
            .iter()
            .flat_map(|known| choices.iter().map(move |choice| with(known, choice)))
            .collect();
    }
    Ok(combinations)
}

impl Cell {
    fn new(all: Settings) -> Result<Self> {
        let (test, settings): (Settings, Settings) = all
            .into_iter()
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
