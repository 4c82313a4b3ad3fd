//! A transducer of one pass as AT&T text.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::error::{Result, error};
use crate::format::epsilon;
use crate::format::symbol_table::{EMPTY, input_label};
use crate::transducer::Transducer;

/// The text, and every label in it but the empty one. A column of two operands is one label.
pub(crate) fn write(transducer: &Transducer) -> Result<(String, Vec<String>)> {
    let mut names = transducer.symbols.names().iter();
    if let Some(name) = names.find(|name| epsilon::is_reserved(name)) {
        return Err(error!("in AT&T text, the symbol {name} would read nothing"));
    }
    let mut all = transducer.arcs()?;
    // The first line's state is the start.
    all.arcs
        .sort_by_key(|arc| (arc.source != all.start, arc.source));
    let (mut text, mut labels) = (String::new(), BTreeSet::new());
    for arc in &all.arcs {
        let reads = arc
            .reads
            .map(|cell| input_label(&transducer.cell_name(cell)));
        let writes = arc
            .writes
            .map(|it| input_label(transducer.symbols.name(it)));
        let [input, output] = [&reads, &writes].map(|it| it.as_deref().unwrap_or(EMPTY));
        let _ = writeln!(text, "{}\t{}\t{input}\t{output}", arc.source, arc.target);
        labels.extend(reads.into_iter().chain(writes));
    }
    let _ = writeln!(text, "{}", all.end);
    Ok((text, labels.into_iter().collect()))
}
