//! Rows in JSON: a value on each line, values one after another, or one list of objects.

use std::borrow::Cow;
use std::io::Read;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use rustc_hash::FxHashSet;
use serde_json::{Deserializer, Map, Value};

use crate::error::{Result, ensure_limit};
use crate::format::json::located;
use crate::format::text::{Text, checked, line_ends, unreadable};

const MOST_DOCUMENT_BYTES: u64 = 1 << 30;

/// Whether `text` is JSON, perhaps below a title or a comment. Words may be made of brackets, so a
/// bracket alone does not tell.
pub(crate) fn resembles(text: &str) -> bool {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        let object = r#"\{\s*["'][^"'\n]*["']\s*:"#;
        let list = r#"\[\s*(?:\{\s*"|"|\[[^\n]*,[^\n]*[\],]\n)"#;
        let comments = r"(?:(?://|#|```)[^\n]*\n\s*)*";
        Regex::new(&format!(
            r"^\s*(?:{comments}{list}|(?:[^\n]*\n){{0,20}}{object})"
        ))
        .expect("a valid regex")
    });
    let head = text.trim_start();
    let line_starts = head.lines().take(21).map(str::trim_start);
    // Most files have no bracket at the start of a line, and need not wait for the regex.
    line_starts
        .into_iter()
        .any(|line| line.starts_with(['{', '[']))
        && OPENING.is_match(&format!("{}\n", &head[..head.floor_char_boundary(1 << 16)]))
}

/// Makes JSON of what Python and JavaScript write: `NaN` and `Infinity` become `null`, and lines
/// of comment become blank.
fn standard(text: &str) -> Cow<'_, str> {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)"(?:[^"\\\n]|\\.)*"|NaN|-?Infinity|^ *(?://|#|```).*"#)
            .expect("a valid regex")
    });
    let (mut mended, mut copied) = (String::new(), 0);
    for part in PARTS
        .find_iter(text)
        .filter(|part| !text[part.range()].starts_with('"'))
    {
        mended += &text[copied..part.start()];
        mended += if text[part.range()].starts_with(['N', 'I', '-']) {
            "null"
        } else {
            ""
        };
        copied = part.end();
    }
    if copied == 0 {
        text.into()
    } else {
        (mended + &text[copied..]).into()
    }
}

/// Hands over each value in `text`, whose first line has the number `line`. Returns whether `take`
/// wants more.
fn each_in(
    text: &str,
    mut line: usize,
    take: &mut impl FnMut(Value, usize) -> Result<bool>,
) -> Result<bool> {
    let text = standard(text);
    let mut rest = &*text;
    // The brackets of a list of rows are skipped as white space is, so that each row has a line.
    let inside = rest.trim_start().strip_prefix('[');
    let is_list = inside.is_some_and(|rest| {
        rest.trim_start().starts_with('{')
            || rest.starts_with('\n') && rest.trim_start().starts_with('[')
    });
    if is_list {
        line += line_ends(&rest.as_bytes()[..rest.len() - rest.trim_start().len()]);
        rest = inside.unwrap_or(rest);
    }
    loop {
        let start =
            rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || is_list && c == ']');
        line += line_ends(&rest.as_bytes()[..rest.len() - start.len()]);
        let mut values = Deserializer::from_str(start).into_iter::<Value>();
        let value = match values.next() {
            None => return Ok(true),
            Some(Ok(value)) => value,
            Some(Err(cause)) => {
                let within = cause.line().saturating_sub(1);
                return Err(located(cause).on_line(line + within));
            }
        };
        if !take(value, line)? {
            return Ok(false);
        }
        rest = &start[values.byte_offset()..];
        line += line_ends(&start.as_bytes()[..values.byte_offset()]);
    }
}

/// Hands over each value with its line, for as long as `take` returns `true`.
pub(super) fn each_value(
    text: Text,
    mut take: impl FnMut(Value, usize) -> Result<bool>,
) -> Result<()> {
    let mut lines = text.opening.lines().map(standard);
    let first = lines
        .find(|line| !line.trim().is_empty())
        .unwrap_or_default();
    let is_row = |value: Value| !value.get(0).is_some_and(Value::is_object);
    if serde_json::from_str(&first).is_ok_and(is_row) {
        return text.each_line(|text, line| match serde_json::from_str(text) {
            Ok(value) => take(value, line),
            Err(_) => each_in(text, line, &mut take),
        });
    }
    let mut document = Vec::new();
    let mut reader = text.bytes.take(MOST_DOCUMENT_BYTES);
    reader
        .read_to_end(&mut document)
        .map_err(|cause| unreadable(&cause))?;
    ensure_limit!(
        reader.limit() > 0,
        "JSON passes the limit of 1 GiB, unless each value is on a line of its own"
    );
    each_in(checked(&document)?, 1, &mut take).map(drop)
}

/// The keys of these objects, in order. That of a field within a field has a dot between the two.
pub(super) fn keys(values: &[Value]) -> Vec<String> {
    fn add(fields: &Map<String, Value>, prefix: &str, keys: &mut Vec<String>) {
        for (key, value) in fields {
            match value {
                Value::Object(inner) => add(inner, &format!("{prefix}{key}."), keys),
                _ => keys.push(format!("{prefix}{key}")),
            }
        }
    }
    let (mut keys, mut seen) = (Vec::new(), FxHashSet::default());
    for fields in values.iter().filter_map(Value::as_object) {
        add(fields, "", &mut keys);
    }
    keys.retain(|key| seen.insert(key.clone()));
    keys
}

/// The field of `object` that [`keys`] calls `key`.
pub(super) fn field<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    let within = |(at, _)| field(object.get(&key[..at])?, &key[at + 1..]);
    object
        .get(key)
        .or_else(|| key.match_indices('.').find_map(within))
}
