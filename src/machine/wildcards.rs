//! Symbols that a user names, with `*` for any text.

use crate::word::Alphabet;

impl Alphabet {
    /// For each symbol, whether `pattern` names it. A pattern that is a symbol names only that.
    pub(crate) fn named_by(&self, pattern: &str) -> Vec<bool> {
        let exact = self.find(pattern);
        let is_named = |symbol| match exact {
            Some(exact) => symbol == exact,
            None => matches(pattern, self.name(symbol)),
        };
        self.symbols().map(is_named).collect()
    }

    /// What to try in place of `pattern`, which names no symbol. `side` is `input` or `output`.
    pub(crate) fn advice(&self, pattern: &str, side: &str) -> String {
        let part = pattern.trim_matches('*');
        let is_any = |test: &dyn Fn(&String) -> bool| self.names().iter().any(test);
        let likeness = |name: &str| strsim::jaro(&name.to_lowercase(), &part.to_lowercase());
        let names = self.names().iter();
        let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        if is_any(&|name| name.starts_with(part)) {
            format!("did you mean \"{part}*\", in quotes, for every {side} that begins so?")
        } else if let Some(name) = nearest.filter(|name| likeness(name) > 0.9) {
            format!("did you mean {name}?")
        } else if is_any(&|name| name.contains(part)) {
            format!("did you mean \"*{part}*\", in quotes, for every {side} that holds this?")
        } else if let Some(name) = nearest.filter(|name| likeness(name) > 0.7) {
            format!("did you mean {name}?")
        } else {
            format!("the {side}s are {self}")
        }
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((prefix, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, suffix) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(prefix);
    let inner = inner.and_then(|inner| inner.strip_suffix(suffix));
    let after = |text: &'_ str| {
        let mut parts = middle.split('*');
        let rest = parts.try_fold(text, |text, part| Some(text.split_once(part)?.1));
        rest.is_some()
    };
    inner.is_some_and(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_is_any_text_unless_the_pattern_is_a_symbol() {
        let names = Alphabet::new(["aba", "ab", "a*", "é+b"]).unwrap();
        for (pattern, expected) in [
            ("*", [true, true, true, true]),
            ("a*", [false, false, true, false]),
            ("ab*ba", [false; 4]),
            ("*b", [false, true, false, true]),
            ("*a*a*", [true, false, false, false]),
            ("é+*", [false, false, false, true]),
        ] {
            assert_eq!(names.named_by(pattern), expected, "{pattern}");
        }
    }
}
