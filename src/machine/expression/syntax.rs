//! Regular expressions that keep themselves short: with classes, counts, and shared ends taken out.

use std::rc::Rc;

use crate::word::{Alphabet, Symbol};

/// Stands for "any number of times".
const MANY: u32 = u32::MAX;
/// The most alternatives from which shared ends are factored out, since each is compared with each.
const MOST_CHOICES: usize = 32;

/// Alternatives. The empty term is the empty word.
#[derive(Clone, Default)]
pub(super) struct Expression(Vec<Term>);

/// A concatenation.
pub(super) type Term = Vec<Factor>;

/// An atom, repeated between `least` and `most` times.
#[derive(Clone)]
pub(super) struct Factor {
    atom: Rc<Atom>,
    least: u32,
    most: u32,
}

struct Atom {
    text: String,
    /// The symbols that it matches, if it matches single symbols only.
    symbols: Vec<Symbol>,
    /// The term inside, if it is a term in brackets.
    term: Term,
}

impl PartialEq for Factor {
    fn eq(&self, other: &Self) -> bool {
        (self.least, self.most) == (other.least, other.most) && self.has_atom_of(other)
    }
}

impl Factor {
    fn once(text: String, symbols: Vec<Symbol>, term: Term) -> Self {
        Self {
            atom: Rc::new(Atom {
                text,
                symbols,
                term,
            }),
            least: 1,
            most: 1,
        }
    }

    fn has_atom_of(&self, other: &Self) -> bool {
        self.atom.text == other.atom.text
    }

    fn is_class(&self) -> bool {
        (self.least, self.most) == (1, 1) && !self.atom.symbols.is_empty()
    }

    /// The factor that matches what either does, if their counts meet.
    fn or_counts(&self, least: u32, most: u32) -> Option<Self> {
        let meet = least <= self.most.saturating_add(1) && self.least <= most.saturating_add(1);
        meet.then(|| Self {
            least: self.least.min(least),
            most: self.most.max(most),
            ..self.clone()
        })
    }

    fn text(&self, gap: &str) -> String {
        let atom = &self.atom.text;
        let counted = match (self.least, self.most) {
            (1, 1) => return atom.clone(),
            (0, 1) => return format!("{atom}?"),
            (0, MANY) => return format!("{atom}*"),
            (1, MANY) => return format!("{atom}+"),
            (least, MANY) => format!("{atom}{{{least},}}"),
            (least, most) if least == most => format!("{atom}{{{least}}}"),
            (least, most) => format!("{atom}{{{least},{most}}}"),
        };
        // A short atom reads better twice than with a count.
        match self.least == self.most
            && (atom.len() + gap.len()) * (self.least as usize) < counted.len()
        {
            true => vec![&atom[..]; self.least as usize].join(gap),
            false => counted,
        }
    }
}

impl Expression {
    /// The bytes in its atoms.
    pub(super) fn size(&self) -> usize {
        self.0
            .iter()
            .flatten()
            .map(|factor| factor.atom.text.len())
            .sum()
    }

    pub(super) fn add(&mut self, term: Term) {
        self.0.push(term);
    }
}

/// Makes the expressions of one alphabet.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    alphabet: &'a Alphabet,
    /// What stands between two factors.
    gap: &'static str,
}

impl<'a> Syntax<'a> {
    pub(super) fn new(alphabet: &'a Alphabet) -> Self {
        let gap = if alphabet.ranges(&[]).is_some() {
            ""
        } else {
            " "
        };
        Self { alphabet, gap }
    }

    /// One of `symbols`: a class of characters or, with longer names, alternatives.
    pub(super) fn any_of(self, mut symbols: Vec<Symbol>) -> Factor {
        symbols.sort_unstable();
        symbols.dedup();
        let name = |&symbol: &Symbol| {
            let name = self.alphabet.name(symbol);
            name.parse()
                .map_or(name.to_owned(), |one| escaped(one, r"\.+*?()|[]{}^$"))
        };
        let text = match (&symbols[..], self.alphabet.ranges(&symbols)) {
            ([one], _) => name(one),
            (_, None) => format!("({})", Vec::from_iter(symbols.iter().map(name)).join("|")),
            (_, Some(mut ranges)) => {
                // At the end, a hyphen needs no escape.
                ranges.sort_by_key(|&[first, _]| first == '-');
                let range = |&[first, last]: &[char; 2]| match first == last {
                    true => escaped(first, r"\[]^"),
                    false => format!("{first}-{last}"),
                };
                format!("[{}]", String::from_iter(ranges.iter().map(range)))
            }
        };
        Factor::once(text, symbols, Term::new())
    }

    /// Shortens a concatenation by writing `aa*` as `a+`, `aa?` as `a{1,2}`, and `ab(ab)*` as
    /// `(ab)+`.
    pub(super) fn joined(self, factors: Term) -> Term {
        let mut term = Term::new();
        for mut factor in factors {
            let inner = factor.atom.term.len();
            if inner > 1 && factor.most == MANY && term.ends_with(&factor.atom.term) {
                term.truncate(term.len() - inner);
                factor.least += 1;
            }
            match term.last_mut().filter(|last| last.has_atom_of(&factor)) {
                Some(last) => {
                    last.least += factor.least;
                    last.most = last.most.saturating_add(factor.most);
                }
                None => term.push(factor),
            }
        }
        term
    }

    /// The expression as a part of a longer term.
    pub(super) fn term(self, expression: Expression) -> Term {
        let mut choices = self.shortened(expression.0);
        let is_optional = choices.iter().any(Term::is_empty);
        choices.retain(|term| !term.is_empty());
        match choices.len() {
            0 => Term::new(),
            1 if !is_optional => choices.remove(0),
            _ => vec![Factor {
                least: u32::from(!is_optional),
                ..self.group(choices)
            }],
        }
    }

    /// The expression any number of times, as a part of a longer term.
    pub(super) fn starred(self, expression: Expression) -> Term {
        let factor = match &self.term(expression)[..] {
            [] => return Term::new(),
            [one] if one.least <= 1 => one.clone(),
            term => self.group(vec![term.to_vec()]),
        };
        vec![Factor {
            least: 0,
            most: MANY,
            ..factor
        }]
    }

    /// The whole regex.
    pub(super) fn text(self, expression: Expression) -> String {
        let mut choices = self.shortened(expression.0);
        if choices.iter().any(Term::is_empty) {
            choices = vec![self.term(Expression(choices))];
        }
        Some(self.alternatives(&choices))
            .filter(|text| !text.is_empty())
            .unwrap_or("()".to_owned())
    }

    fn alternatives(self, choices: &[Term]) -> String {
        let text = |term: &Term| {
            Vec::from_iter(term.iter().map(|factor| factor.text(self.gap))).join(self.gap)
        };
        Vec::from_iter(choices.iter().map(text)).join("|")
    }

    fn group(self, mut choices: Vec<Term>) -> Factor {
        let text = format!("({})", self.alternatives(&choices));
        let term = if choices.len() == 1 {
            choices.remove(0)
        } else {
            Term::new()
        };
        Factor::once(text, Vec::new(), term)
    }

    /// Merges any two alternatives that can be written as one.
    fn shortened(self, choices: Vec<Term>) -> Vec<Term> {
        if choices.len() > MOST_CHOICES {
            return choices;
        }
        let mut kept: Vec<Term> = Vec::new();
        for mut term in choices {
            while let Some((place, both)) = (kept.iter().enumerate())
                .find_map(|(place, other)| Some((place, self.either(other, &term)?)))
            {
                kept.remove(place);
                term = both;
            }
            kept.push(term);
        }
        kept.sort_by_cached_key(|term| {
            term.first().map(|factor| {
                factor
                    .atom
                    .text
                    .trim_start_matches(['[', '(', '\\'])
                    .chars()
                    .next()
            })
        });
        kept
    }

    /// One term that matches what either does, unless that would only put them in brackets.
    fn either(self, one: &[Factor], other: &[Factor]) -> Option<Term> {
        match (one, other) {
            _ if one == other => return Some(one.to_vec()),
            ([only], []) | ([], [only]) => return only.or_counts(0, 0).map(|both| vec![both]),
            ([a], [b]) if a.has_atom_of(b) => {
                return a.or_counts(b.least, b.most).map(|both| vec![both]);
            }
            ([a], [b]) if a.is_class() && b.is_class() => {
                return Some(vec![
                    self.any_of([&a.atom.symbols[..], &b.atom.symbols].concat()),
                ]);
            }
            _ => {}
        }
        let shared = |pair: &(&Factor, &Factor)| pair.0 == pair.1;
        let (start, one_rest) = one.split_at(one.iter().zip(other).take_while(shared).count());
        let other_rest = &other[start.len()..];
        let end = one_rest
            .iter()
            .rev()
            .zip(other_rest.iter().rev())
            .take_while(shared)
            .count();
        if start.len() + end == 0 {
            return None;
        }
        let middles = [one_rest, other_rest].map(|rest| rest[..rest.len() - end].to_vec());
        let middle = self.term(Expression(middles.into()));
        Some(self.joined([start, &middle, &one[one.len() - end..]].concat()))
    }
}

fn escaped(character: char, special: &str) -> String {
    let escape = if special.contains(character) {
        r"\"
    } else {
        ""
    };
    format!("{escape}{character}")
}
