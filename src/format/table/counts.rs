//! The line of counts with which the files of Abbadingo, PAutomaC and FlexFringe open.

/// FlexFringe may put attributes after a colon, on any count, label or symbol.
pub(crate) fn without_attributes(part: &str) -> &str {
    part.split_once(':').map_or(part, |(bare, _)| bare)
}

/// The counts of words and of symbols, and whether the symbols have attributes.
pub(crate) fn header(line: &str) -> Option<(u64, u64, bool)> {
    let (words, symbols) = line.split_once(char::is_whitespace)?;
    let count = |part: &str| without_attributes(part).trim().parse().ok();
    let is_one_part = !symbols.trim().contains(char::is_whitespace);
    Some((count(words)?, count(symbols)?, symbols.contains(':'))).filter(|_| is_one_part)
}
