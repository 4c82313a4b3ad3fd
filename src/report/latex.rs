//! A page's tables, for a paper.

use super::page::{Page, PageSection, Table};
use crate::format::markup::escape_tex;

const PREAMBLE: &str = "% Needs \\usepackage{booktabs,graphicx}.\n";

impl Page {
    pub(crate) fn latex(&self) -> String {
        let mut text = PREAMBLE.to_owned();
        for section in &self.sections {
            for table in &section.tables {
                text += &float(&caption(section, table), table);
            }
        }
        if let Some(table) = &self.machines {
            text += &float(&table.caption, table);
        }
        text
    }
}

fn caption(section: &PageSection, table: &Table) -> String {
    let mut caption = format!("{}. {}", section.title, table.caption);
    if !section.shared.is_empty() {
        caption += &format!(" ({})", section.shared);
    }
    caption
}

fn float(caption: &str, table: &Table) -> String {
    // The braces keep a `[` or `*` that begins a row from being read as part of the `\\` before it.
    let line = |first: &str, rest: Vec<&str>| {
        let rest: String = rest
            .iter()
            .map(|text| format!(" & {}", escape_tex(text)))
            .collect();
        format!("    {{{}}}{rest} \\\\\n", escape_tex(first))
    };
    let header = line(
        &table.subject,
        table.header.iter().map(|name| &**name).collect(),
    );
    let rows = table.rows.iter().map(|row| {
        line(
            &row.label,
            row.entries.iter().map(|entry| &*entry.text).collect(),
        )
    });
    format!(
        "\n\\begin{{table}}\n  \\centering\n  \\caption{{{}.}}\n  \
         \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n  \
         \\begin{{tabular}}{{l{}}}\n    \\toprule\n{header}    \\midrule\n{}    \\bottomrule\n  \
         \\end{{tabular}}}}\n  \\par\\smallskip{{\\footnotesize\\raggedright {}\\par}}\n\
         \\end{{table}}\n",
        escape_tex(caption),
        "r".repeat(table.header.len()),
        rows.collect::<String>(),
        escape_tex(&table.notes.join(" "))
    )
}
