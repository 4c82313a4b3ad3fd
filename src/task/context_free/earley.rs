//! Earley's recogniser, with Aycock and Horspool's handling of empty rules and Leo's of right
//! recursion. It is linear on the usual deterministic grammars, and cubic on ambiguous ones.
//!
//! It is our own since training needs the label of every prefix in one pass, and tests need a
//! word's depth. A parser that gives only trees has neither.

use rustc_hash::FxHashMap;

use super::rules::{Part, Rule, Rules};
use crate::word::{Symbol, Word};

/// A rule, with a dot before one of its parts or at its end.
#[derive(Debug, Clone, Copy)]
struct Dotted {
    left: usize,
    next: Option<Part>,
    is_open: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Recogniser {
    /// Each rule's dots in a row. The first two are those of a rule that only derives the start.
    dotted: Vec<Dotted>,
    /// For each nonterminal, the first dot of each of its rules.
    firsts: Vec<Vec<usize>>,
    is_nullable: Vec<bool>,
}

/// A dotted rule, and the position at which it began.
#[derive(Clone, Copy)]
struct Item {
    dot: usize,
    origin: usize,
}

impl Item {
    fn advanced(self) -> Self {
        let dot = self.dot + 1;
        Self { dot, ..self }
    }
}

impl Recogniser {
    pub(super) fn new(rules: &Rules) -> Self {
        let count = rules.is_nullable.len();
        let top = Rule {
            left: count,
            right: vec![Part::Nonterminal(rules.start)],
        };
        let mut dotted = Vec::new();
        let mut firsts = vec![Vec::new(); count + 1];
        for rule in [&top].into_iter().chain(&rules.rules) {
            firsts[rule.left].push(dotted.len());
            dotted.extend((0..=rule.right.len()).map(|read| Dotted {
                left: rule.left,
                next: rule.right.get(read).copied(),
                is_open: rule.is_open(read),
            }));
        }
        Self {
            dotted,
            firsts,
            is_nullable: rules.is_nullable.clone(),
        }
    }

    /// For each prefix of `word`, the empty one first, 1 if it is in the language and otherwise 0.
    pub(super) fn labels(&self, word: &[Symbol]) -> Word {
        let mut chart = Chart::new(self, word.len());
        let mut labels = vec![0; word.len() + 1];
        for (position, label) in labels.iter_mut().enumerate() {
            *label = chart.close().into();
            if !chart.scan(word.get(position)) {
                break;
            }
        }
        labels
    }

    /// The most rules that are open after any symbol of `word`, as far as it can be continued to a
    /// word of the language. Of several ways to read a prefix, the shallowest counts.
    pub(super) fn depth(&self, word: &[Symbol]) -> usize {
        let mut chart = Chart::new(self, word.len());
        // For each position and nonterminal that may begin there, the rules that are open round it.
        let mut outer = FxHashMap::from_iter([((0, self.dotted[0].left), 0)]);
        let depth = |outer: &FxHashMap<_, usize>, item: &Item| {
            let dotted = self.dotted[item.dot];
            Some(outer.get(&(item.origin, dotted.left))? + usize::from(dotted.is_open))
        };
        let mut deepest = 0;
        for (position, symbol) in word.iter().enumerate() {
            chart.close();
            let mut has_changed = true;
            while std::mem::take(&mut has_changed) {
                for (awaited, item) in chart.waiting_at(position) {
                    if let Some(depth) = depth(&outer, item) {
                        let known = outer.entry((position, *awaited)).or_insert(usize::MAX);
                        has_changed |= depth < *known;
                        *known = depth.min(*known);
                    }
                }
            }
            chart.scan(Some(symbol));
            match chart.items.iter().filter_map(|it| depth(&outer, it)).min() {
                Some(depth) => deepest = depth.max(deepest),
                None => break,
            }
        }
        deepest
    }
}

struct Chart<'a> {
    grammar: &'a Recogniser,
    position: usize,
    /// The items at this position.
    items: Vec<Item>,
    /// At every position so far, the items that await a nonterminal, with that nonterminal.
    waiting: Vec<(usize, Item)>,
    /// Where each position's part of `waiting` begins, and last where the latest ends.
    bounds: Vec<usize>,
    /// For each origin and dot, one more than the last position that had such an item.
    stamps: Vec<u32>,
    /// For a position and a nonterminal, where its completion leads through tail calls alone.
    shortcuts: FxHashMap<(usize, usize), Item>,
    path: Vec<(usize, usize)>,
}

impl<'a> Chart<'a> {
    fn new(grammar: &'a Recogniser, length: usize) -> Self {
        Self {
            grammar,
            position: 0,
            items: vec![Item { dot: 0, origin: 0 }],
            waiting: Vec::with_capacity(4 * length),
            bounds: vec![0],
            stamps: vec![0; grammar.dotted.len() * (length + 1)],
            shortcuts: FxHashMap::default(),
            path: Vec::new(),
        }
    }

    fn waiting_at(&self, position: usize) -> &[(usize, Item)] {
        &self.waiting[self.bounds[position]..self.bounds[position + 1]]
    }

    fn add(&mut self, item: Item) {
        let stamp = &mut self.stamps[item.origin * self.grammar.dotted.len() + item.dot];
        if std::mem::replace(stamp, self.position as u32 + 1) != self.position as u32 + 1 {
            self.items.push(item);
        }
    }

    /// Predicts and completes at this position. Returns whether the word may end here.
    fn close(&mut self) -> bool {
        let (grammar, position) = (self.grammar, self.position);
        let mut done = 0;
        while let Some(&item) = self.items.get(done) {
            done += 1;
            let Dotted { left, next, .. } = grammar.dotted[item.dot];
            match next {
                Some(Part::Terminal(_)) => {}
                Some(Part::Nonterminal(awaited)) => {
                    self.waiting.push((awaited, item));
                    for &dot in &grammar.firsts[awaited] {
                        let origin = position;
                        self.add(Item { dot, origin });
                    }
                    if grammar.is_nullable[awaited] {
                        self.add(item.advanced());
                    }
                }
                None if item.origin == position => {}
                None => self.complete(item.origin, left),
            }
        }
        self.bounds.push(self.waiting.len());
        self.stamps[1] == position as u32 + 1
    }

    fn complete(&mut self, origin: usize, nonterminal: usize) {
        if let Some(item) = self.shortcut(origin, nonterminal) {
            return self.add(item);
        }
        for index in self.bounds[origin]..self.bounds[origin + 1] {
            let (awaited, item) = self.waiting[index];
            if awaited == nonterminal {
                self.add(item.advanced());
            }
        }
    }

    /// The last of the rules that a nonterminal finishes one after the other, while each is the
    /// only one that awaits the one before it.
    fn shortcut(&mut self, origin: usize, nonterminal: usize) -> Option<Item> {
        let mut key = (origin, nonterminal);
        let mut last = None;
        loop {
            let mut waiting = self.waiting_at(key.0).iter().filter(|it| it.0 == key.1);
            let (Some((_, only)), None) = (waiting.next(), waiting.next()) else {
                break;
            };
            let item = only.advanced();
            let Dotted { left, next, .. } = self.grammar.dotted[item.dot];
            if next.is_some() {
                break;
            }
            if let Some(&known) = self.shortcuts.get(&key) {
                last = Some(known);
                break;
            }
            self.path.push(key);
            (last, key) = (Some(item), (item.origin, left));
        }
        let item = last?;
        (self.shortcuts).extend(self.path.drain(..).map(|key| (key, item)));
        last
    }

    /// Reads the next symbol. Returns whether any item is left.
    fn scan(&mut self, symbol: Option<&Symbol>) -> bool {
        let Some(&symbol) = symbol else {
            return false;
        };
        let dotted = &self.grammar.dotted;
        (self.items).retain(|item| dotted[item.dot].next == Some(Part::Terminal(symbol)));
        self.items.iter_mut().for_each(|item| item.dot += 1);
        self.position += 1;
        !self.items.is_empty()
    }
}
