//! One self-contained page of results, in HTML; or its tables alone, in Markdown.

use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde::{Serialize, Serializer};

use super::figure::Figure;
use crate::error::{Error, Result};

#[derive(Serialize)]
pub(crate) struct Page {
    pub(crate) title: String,
    /// How many cells of the sweep have results, and how many have none yet.
    pub(crate) cells: usize,
    pub(crate) pending: usize,
    pub(crate) sections: Vec<PageSection>,
    /// What is known of each extracted machine.
    pub(crate) machines: Option<Table>,
    pub(crate) drawings: Vec<Drawing>,
    /// Every score, as tidy data.
    #[serde(skip)]
    pub(crate) rows: Vec<serde_json::Value>,
}

/// The results of one grid of a sweep.
#[derive(Serialize)]
pub(crate) struct PageSection {
    pub(crate) title: String,
    /// The settings that all its rows have.
    pub(crate) shared: String,
    pub(crate) tables: Vec<Table>,
    pub(crate) plots: Vec<Plot>,
    pub(crate) examples: Vec<WrongAnswer>,
}

#[derive(Serialize)]
pub(crate) struct Table {
    pub(crate) caption: String,
    /// What its rows are.
    pub(crate) subject: String,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<TableRow>,
    /// What its figures and marks mean.
    pub(crate) notes: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct TableRow {
    pub(crate) label: String,
    pub(crate) entries: Vec<TableEntry>,
}

#[derive(Serialize)]
pub(crate) struct TableEntry {
    pub(crate) text: String,
    /// Shown when the pointer rests on it.
    pub(crate) note: String,
    /// From 0 to 1, for its shade.
    pub(crate) share: Option<f64>,
}

impl TableEntry {
    pub(crate) fn text(text: String) -> Self {
        Self {
            text,
            note: String::new(),
            share: None,
        }
    }
}

pub(crate) struct Plot {
    /// Its task, if it has just one.
    pub(crate) subject: String,
    pub(crate) figure: Figure,
}

impl Serialize for Plot {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.figure.svg().serialize(to)
    }
}

/// A word that a model gets wrong, as an example.
#[derive(Serialize)]
pub(crate) struct WrongAnswer {
    pub(crate) label: String,
    pub(crate) length: usize,
    pub(crate) input: String,
    pub(crate) expected: String,
    pub(crate) output: String,
}

/// An extracted machine.
#[derive(Serialize)]
pub(crate) struct Drawing {
    pub(crate) name: String,
    /// SVG that we have just drawn, and in which all text is escaped. Never a file's contents.
    pub(crate) picture: Option<String>,
}

impl Page {
    pub(crate) fn html(&self) -> Result<String> {
        self.render("page.html", include_str!("page.html"))
    }

    pub(crate) fn markdown(&self) -> Result<String> {
        self.render("page.md", include_str!("page.md.jinja"))
    }

    /// A `name` that ends in `.html` turns escaping on.
    fn render(&self, name: &str, template: &str) -> Result<String> {
        let mut engine = Environment::new();
        engine.add_filter("inline", |svg: &str| {
            Value::from_safe_string(svg[svg.find("<svg").unwrap_or(0)..].to_owned())
        });
        engine.add_filter("literal", |text: &str| {
            let escape = |c: char| match c {
                '\n' | '\r' => " ".to_owned(),
                _ if r"\`*_[]<>|&!#~".contains(c) => format!("\\{c}"),
                _ => c.to_string(),
            };
            text.chars().map(escape).collect::<String>()
        });
        engine
            .render_named_str(name, template, Serde(self))
            .map_err(Error::new)
    }
}
