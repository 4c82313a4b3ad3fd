//! Text in DOT labels, where some characters mean something to Graphviz and some to us.

/// Makes `text` plain text. Graphviz draws `&#47;` as `/`, so the characters in `reserved`, which
/// would split the label, are written that way. AALpy reads no such entity, so none is written
/// without need.
pub(crate) fn escape(text: &str, reserved: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        match c {
            '\\' => escaped.push_str(r"\\"),
            '&' if !may_open_entity(&text[at + 1..]) => escaped.push(c),
            _ if matches!(c, '&' | '"' | '\n' | '\r') || reserved.contains(c) => {
                escaped.push_str(&format!("&#{};", u32::from(c)));
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Whether `rest`, after an ampersand, could be taken for the rest of an entity.
fn may_open_entity(rest: &str) -> bool {
    let after_name = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    rest.starts_with('#') || after_name.starts_with(';')
}

/// The text that Graphviz would draw for one line of a label.
pub(crate) fn unescape(label: &str) -> String {
    let mut text = String::new();
    let mut characters = label.trim().chars();
    while let Some(c) = characters.next() {
        text.push(if c == '\\' {
            characters.next().unwrap_or(c)
        } else {
            c
        });
    }
    html_escape::decode_html_entities(&text).into_owned()
}

/// The lines of a label: people write one transition on each.
pub(super) fn lines(label: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut characters = label.char_indices();
    while let Some((end, c)) = characters.next() {
        let escaped = if c == '\\' { characters.next() } else { None };
        let resume = match (c, escaped) {
            ('\n', _) => end + 1,
            (_, Some((at, 'n' | 'l' | 'r'))) => at + 1,
            _ => continue,
        };
        lines.push(&label[start..end]);
        start = resume;
    }
    lines.push(&label[start..]);
    lines.retain(|line| !line.trim().is_empty());
    lines
}

/// The items of `0, 1`. Commas inside brackets, as in `SYN(V,V,0)`, do not separate.
pub(super) fn items(line: &str) -> Vec<&str> {
    let pieces: Vec<&str> = line.split(',').map(str::trim).collect();
    if pieces.iter().all(|piece| piece.chars().count() == 1) {
        return pieces;
    }
    let mut depth = 0usize;
    let items: Vec<&str> = line
        .split(|c| {
            depth = match c {
                '(' | '[' | '{' => depth + 1,
                ')' | ']' | '}' => depth.saturating_sub(1),
                _ => depth,
            };
            c == ',' && depth == 0
        })
        .collect();
    if items.iter().any(|item| item.trim().is_empty()) {
        vec![line]
    } else {
        items
    }
}
