//! The flat DOT that tools write for large machines, read far faster than Graphviz reads it.
//! Graphviz takes 8 kB and 50 µs for each state. Property tests hold this reader to its results.
//!
//! It knows only `node [..]`, `from -> to [..]` and `key = value`, with plain or simply quoted
//! names. Anything else, faults included, is left to the full parser.

use rustc_hash::FxHashMap;

use crate::format::graphviz::{Digraph, Edge, NODE_KEYS, Node};

const KEYWORDS: [&str; 6] = ["node", "edge", "graph", "digraph", "subgraph", "strict"];

struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    /// Skips white space, and then `token` if that comes next.
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n']);
        let Some(rest) = self.rest.strip_prefix(token) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn name(&mut self) -> Option<&'a str> {
        if self.eat("\"") {
            let (name, rest) = self.rest.split_once('"')?;
            self.rest = rest;
            return (!name.contains(|c: char| c == '\\' || c.is_control())).then_some(name);
        }
        let end = self
            .rest
            .bytes()
            .position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
        let (name, rest) = self.rest.split_at(end);
        // Graphviz would split `1a` into a number and a name.
        let is_whole = !name.bytes().next()?.is_ascii_digit()
            || name.bytes().all(|byte| byte.is_ascii_digit());
        self.rest = rest;
        let is_keyword = KEYWORDS
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(name));
        (is_whole && !is_keyword).then_some(name)
    }

    /// Hands `set` each key and value of a list in brackets, if one follows.
    fn attributes(&mut self, mut set: impl FnMut(&'a str, &'a str)) -> Option<()> {
        let has_list = self.eat("[");
        while has_list && !self.eat("]") {
            // A `key` merges edges and a `dir` turns them, so such a graph is left to Graphviz.
            let key = self.name().filter(|key| !["key", "dir"].contains(key))?;
            if !self.eat("=") {
                return None;
            }
            set(key, self.name()?);
            self.eat(",");
        }
        Some(())
    }
}

/// `None` if `text` is not flat DOT.
pub(crate) fn parse(text: &str) -> Option<Digraph> {
    let mut scanner = Scanner { rest: text };
    if !scanner.eat("digraph ") {
        return None;
    }
    let mut title = "";
    if !scanner.eat("{") {
        title = scanner.name()?;
        if title.starts_with('%') || !scanner.eat("{") {
            return None;
        }
    }
    let mut numbers = FxHashMap::default();
    let mut nodes = Vec::new();
    let mut edges = Vec::new();
    let mut comment = "";
    while !scanner.eat("}") {
        let name = scanner.name()?;
        let mut number = |name| {
            *numbers.entry(name).or_insert_with(|| {
                nodes.push((name, [None; NODE_KEYS.len()]));
                nodes.len() - 1
            })
        };
        if scanner.eat("=") {
            let value = scanner.name()?;
            if name == "comment" {
                comment = value;
            }
        } else if scanner.eat("->") {
            let from = number(name);
            let to = number(scanner.name()?);
            let mut label = "";
            scanner.attributes(|key, value| {
                if key == "label" {
                    label = value;
                }
            })?;
            edges.push(Edge {
                from,
                to,
                label: label.to_owned(),
            });
        } else {
            let node = number(name);
            let (_, values) = &mut nodes[node];
            scanner.attributes(|key, value| {
                if let Some(slot) = NODE_KEYS.iter().position(|known| *known == key) {
                    values[slot] = Some(value);
                }
            })?;
        }
        scanner.eat(";");
    }
    // Graphviz renames a node whose name begins with `%`.
    if nodes.iter().any(|(name, _)| name.starts_with('%')) {
        return None;
    }
    let nodes = nodes
        .into_iter()
        .map(|(name, values)| Node::new(name, values))
        .collect();
    let is_at_end = scanner.eat("") && scanner.rest.is_empty();
    is_at_end.then(|| Digraph {
        name: title.to_owned(),
        comment: comment.to_owned(),
        nodes,
        edges,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::seeded;

    const NAME: &str = r#"(a|b|s1|01|1|"a"|"x y"|""|"é&amp;")"#;

    const NOISE: &str =
        r#"(\.5|1a|Node|->|--|:n|\+|#|//|;|,|\[\]|\{|\}|"\\""|<b>|é|"%a"| | | | | | ){0,1}"#;

    fn graph(noise: &str) -> impl Strategy<Value = String> + use<> {
        let key = "(label|shape|style|peripheries|color)";
        let value = format!("({NAME}|2|none|invis|bold|doublecircle)");
        let list = format!(r"( ?\[({key} ?= ?{value}(, | )){{0,3}}\])?");
        let statement =
            format!("({NAME}( ?-> ?{NAME})?{list}|(comment|label)={NAME})(;| |\n){noise}");
        prop::string::string_regex(&format!(r"digraph (g )?\{{({statement}){{0,6}}\}}\n?")).unwrap()
    }

    #[test]
    fn a_name_that_graphviz_keeps_for_itself_is_left_to_it() {
        let text =
            r#"digraph { __start0 -> "%a"; "%a" -> "%b" [label=0]; "%b" -> "%a" [label=0] }"#;
        assert_eq!(parse(text), None);
        let reading = crate::format::dot::read::parse(text, None, &None).unwrap();
        assert_eq!((reading.states, reading.is_partial), (2, false));
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn flat_graphs_are_read_as_graphviz_reads_them(text in graph("")) {
            prop_assert_eq!(
                parse(&text),
                Some(crate::format::graphviz::parse(&text).unwrap()),
                "{}",
                text
            );
        }

        #[test]
        fn what_is_not_flat_is_never_misread(text in graph(NOISE)) {
            crate::format::check_flat_dot(&text);
        }
    }
}
