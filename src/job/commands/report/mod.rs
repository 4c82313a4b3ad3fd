//! `report`: a folder's results as a page, as tables and as plots.

mod results;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::context::Context;
use crate::error::{Result, error};
use crate::format::{csv_text, file};
use crate::job::json;
use crate::job::settings::settings;
use crate::monitor::Monitor;
use crate::report::check_distinct;
use crate::report::page::Page;
use results::page_of;

settings! {
    /// Settings for [`report`].
    pub struct ReportSettings {
        /// The file to write: the page as .html, its tables as .md or .tex, or every score as .csv.
        out: Option<PathBuf> => value("FILE");
        /// A folder for what a paper needs: results.csv, tables.tex, and each plot as .svg and
        /// .png.
        figures: Option<PathBuf> => value("DIR");
    }
}

/// What [`report`] made.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ReportResult {
    /// The page: HTML, unless the extension of `out` names another format.
    #[serde(skip)]
    pub page: String,
    /// Every score as tidy CSV. It is empty for a folder that has none.
    #[serde(skip)]
    pub csv: String,
    /// The rows of that CSV, each an object.
    #[serde(skip)]
    pub rows: Vec<serde_json::Value>,
    /// The file that was written.
    #[serde(rename = "report", serialize_with = "json::path")]
    pub path: Option<PathBuf>,
    /// The files that were written in the folder `figures`.
    pub figures: Vec<String>,
    /// The cells that are finished.
    pub cells: usize,
    /// Those that are not.
    pub pending: usize,
    /// The machines on the page.
    pub machines: usize,
}

/// Makes one self-contained page of the tables, plots, machines and proofs in a folder that
/// [`sweep`](super::sweep()) or [`run`](super::run()) wrote. Certificates are checked again.
pub fn report(
    folder: impl AsRef<Path>,
    settings: &ReportSettings,
    monitor: &dyn Monitor,
) -> Result<ReportResult> {
    let context = Context::new(monitor);
    let path = settings.out.as_deref().unwrap_or(Path::new("report.html"));
    let render: fn(&Page) -> Result<String> = match &*file::extension(path) {
        "html" | "htm" => Page::html,
        "md" => Page::markdown,
        "tex" => |page| Ok(page.latex()),
        "csv" => csv,
        _ => {
            return Err(error!("a report is .html or .md, .tex or .csv")
                .in_file(path)
                .with_help("for each plot as a file, use --figures DIR"));
        }
    };
    let page = page_of(folder.as_ref(), &context)?;
    let text = render(&page)?;
    let figures = match &settings.figures {
        Some(figures) => write_figures(&page, figures, settings.out.as_deref(), &context)?,
        None => Vec::new(),
    };
    if let Some(path) = &settings.out {
        file::write(path, &text)?;
    }
    Ok(ReportResult {
        page: text,
        path: settings.out.clone(),
        figures,
        cells: page.cells,
        pending: page.pending,
        machines: page.drawings.len(),
        csv: csv(&page).unwrap_or_default(),
        rows: page.rows,
    })
}

fn csv(page: &Page) -> Result<String> {
    if page.rows.is_empty() {
        return Err(error!("{} holds no scores", page.title)
            .with_help("`nerode sweep` makes them; for one model, use `nerode lengths --out`"));
    }
    Ok(String::from_utf8_lossy(&csv_text::write(&page.rows)?).into_owned())
}

fn write_figures(
    page: &Page,
    folder: &Path,
    out: Option<&Path>,
    context: &Context,
) -> Result<Vec<String>> {
    let progress = context.progress("writing figures");
    let mut written = Vec::new();
    let mut write = |name: &str, bytes: Vec<u8>| {
        let path = folder.join(name);
        progress.check()?;
        progress.status(format_args!("{name}"));
        check_distinct(&path, out)?;
        written.push(path.to_string_lossy().into_owned());
        file::write(&path, bytes)
    };
    if !page.rows.is_empty() {
        write("results.csv", csv(page)?.into())?;
    }
    write("tables.tex", page.latex().into())?;
    let mut taken = HashSet::new();
    for section in &page.sections {
        for plot in &section.plots {
            let stem = file_stem(&format!("{} {}", section.title, plot.subject));
            let numbered = (2..).map(|number| format!("{stem}-{number}"));
            let mut stems = [stem.clone()].into_iter().chain(numbered);
            let stem = stems.find(|stem| taken.insert(stem.clone()));
            let stem = stem.expect("the numbers do not end");
            write(&format!("{stem}.svg"), plot.figure.svg().into())?;
            write(&format!("{stem}.png"), plot.figure.png()?)?;
        }
    }
    Ok(written)
}

/// The words of `title`, joined so that any file system and LaTeX take them.
fn file_stem(title: &str) -> String {
    let title = title.to_lowercase();
    let words = title.split(|c: char| !c.is_ascii_alphanumeric());
    let mut stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    stem.truncate(80);
    if stem.is_empty() { "plot".into() } else { stem }
}
