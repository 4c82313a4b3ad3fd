//! Python's lists in the cells of a table, as pandas saves them: `['a', 'b']`, `(0, 1)` or `[0 1]`.

use super::row::Field;

/// Makes lists of a column, if every cell of it is one.
pub(crate) fn unpack<'a, 'b: 'a>(column: impl Iterator<Item = &'a mut Field<'b>>) {
    let mut lists = Vec::new();
    let mut is_certain = false;
    for field in column.filter(|field| !field.is_blank()) {
        let Some((text, items)) = field.text().and_then(|text| Some((text, items(text)?))) else {
            return;
        };
        // `[]` and `(1)` could be words whose symbols are brackets, so they prove nothing.
        is_certain |= items.len() > 1 || text.contains(['\'', '"']);
        lists.push((field, items));
    }
    if is_certain {
        for (field, items) in lists {
            *field = Field::Symbols(items);
        }
    }
}

/// The items of `text`, if it is a list or a tuple.
fn items(text: &str) -> Option<Vec<String>> {
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    let mut rest: &str = [('[', ']'), ('(', ')')].into_iter().find_map(inside)?;
    // With a space before it, the bracket is a symbol.
    if rest.ends_with(' ') {
        return None;
    }
    let mut items = Vec::new();
    while !rest.is_empty() {
        let (item, after) = item(rest.trim_start())?;
        items.push(item);
        rest = if after.is_empty() {
            after
        } else {
            after.strip_prefix([',', ' '])?
        };
    }
    Some(items)
}

/// A quoted string, a number or a truth value, and what follows it.
fn item(text: &str) -> Option<(String, &str)> {
    let Some(quote) = text.chars().next().filter(|c| "'\"".contains(*c)) else {
        let (item, rest) = text.split_at(text.find([',', ' ']).unwrap_or(text.len()));
        let is_literal = item.parse::<f64>().is_ok() || ["True", "False"].contains(&item);
        return is_literal.then(|| (item.to_owned(), rest));
    };
    let mut item = String::new();
    let mut characters = text[1..].chars();
    loop {
        match characters.next()? {
            c if c == quote => return Some((item, characters.as_str())),
            '\\' => item.push(characters.next().filter(|c| "\\'\"".contains(*c))?),
            c => item.push(c),
        }
    }
}
