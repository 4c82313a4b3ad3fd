//! Actions and observations on declared tapes, and their names.
//!
//! An action has a clause for some heads, `NAME[=SYMBOL][<|>][?]`: write, move, and be read next.
//! An observation has `NAME=SYMBOL` for each head that is read.

use super::tapes::Tapes;
use crate::error::{Result, ensure, ensure_limit, error};

/// The observation that opens an episode of a controller with one task.
pub(crate) const START: &str = "start";
/// The most combinations of symbols under the heads that one action reads.
const MOST_OBSERVATIONS: usize = 10_000;

/// What one step does to the tapes.
#[derive(Debug, Clone, Default)]
pub(crate) struct Action {
    /// Heads, each with the cell that it writes. All write before any moves.
    pub(crate) writes: Vec<(usize, u8)>,
    /// Heads, each with −1 or 1.
    pub(crate) moves: Vec<(usize, isize)>,
    /// The heads that are read next, in order.
    pub(crate) reads: Vec<usize>,
    pub(crate) halts: bool,
    /// The move of the decimal cursor, whose heads are among `moves`: −1, 0 or 1.
    pub(crate) cursor_move: isize,
    /// At level `actions`: whether the tapes are to copy a digit or to add a column.
    pub(crate) computes: bool,
    /// Where its environment keeps the observations that may follow, if it has any of them.
    pub(super) view: Option<usize>,
}

impl Action {
    /// Whether it may be taken where the decimal cursor is `off` the number: −1 on its left, 1 on
    /// its right, and 0 on it or on declared tapes. Episodes and protocols both go by this.
    #[inline]
    pub(crate) fn is_legal(&self, off: isize) -> bool {
        off == 0 || (self.cursor_move != off && !self.computes)
    }
}

fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let clauses = text.split(|c: char| c.is_whitespace() || c == ',');
    clauses.filter(|clause| !clause.is_empty())
}

impl Tapes {
    fn head_called(&self, name: &str) -> Result<usize> {
        let head = self.heads.iter().position(|head| head.name == name);
        head.ok_or_else(|| {
            let names = Vec::from_iter(self.heads.iter().map(|head| &head.name[..]));
            error!("no tape or head is called {name:?}").with_help(format!(
                "the heads are {}. An action is halt, stay, or for each head its name, then \
                 =SYMBOL to write, < or > to move, and ? to be read next",
                names.join(", ")
            ))
        })
    }

    pub(crate) fn action(&self, text: &str) -> Result<Action> {
        ensure!(clauses(text).next().is_some(), "the action is empty");
        let mut action = Action::default();
        let mut named = Vec::new();
        for clause in clauses(text) {
            action.halts |= clause == "halt";
            if ["halt", "stay"].contains(&clause) {
                continue;
            }
            let unread = clause.strip_suffix('?').unwrap_or(clause);
            let unmoved = unread.strip_suffix(['<', '>']).unwrap_or(unread);
            let written = unmoved.split_once('=');
            let head = self.head_called(written.map_or(unmoved, |(name, _)| name))?;
            let name = &self.heads[head].name;
            ensure!(!named.contains(&head), "it names {name} twice");
            named.push(head);
            if let Some((_, symbol)) = written {
                action.writes.push((head, self.under(head).cell(symbol)?));
            }
            if unmoved != unread {
                let shift = if unread.ends_with('<') { -1 } else { 1 };
                action.moves.push((head, shift));
            }
            action.reads.extend((unread != clause).then_some(head));
        }
        action.writes.sort_unstable();
        action.reads.sort_unstable();
        if action.halts {
            action.reads.clear();
        } else if action.reads.is_empty() {
            action.reads = self.usual_reads();
        }
        Ok(action)
    }

    /// The one name that all spellings of `action` share.
    pub(crate) fn action_name(&self, action: &Action) -> String {
        let is_usual = action.reads == self.usual_reads();
        let mut clauses = Vec::new();
        for (head, placed) in self.heads.iter().enumerate() {
            let mut clause = placed.name.clone();
            if let Some(&(_, cell)) = action.writes.iter().find(|write| write.0 == head) {
                clause = self.clause(head, cell);
            }
            if let Some(&(_, shift)) = action.moves.iter().find(|shift| shift.0 == head) {
                clause.push(if shift < 0 { '<' } else { '>' });
            }
            if !is_usual && action.reads.contains(&head) {
                clause.push('?');
            }
            clauses.extend((clause != placed.name).then_some(clause));
        }
        if action.halts {
            clauses.push("halt".to_owned());
        } else if clauses.is_empty() {
            clauses.push("stay".to_owned());
        }
        clauses.join(" ")
    }

    fn clause(&self, head: usize, cell: u8) -> String {
        let symbol = self.under(head).name_of(cell);
        format!("{}={symbol}", self.heads[head].name)
    }

    /// The heads that an observation shows, in order, and the cell under each.
    pub(crate) fn observation(&self, text: &str) -> Result<(Vec<usize>, Vec<u8>)> {
        let mut seen = Vec::new();
        for clause in clauses(text) {
            let (name, symbol) = clause.split_once('=').ok_or_else(|| {
                let example = self.clause(0, 0);
                error!("{clause:?} names no tape").with_help(format!(
                    "an observation is start, or NAME=SYMBOL for each head that is read, as in \
                     {example}"
                ))
            })?;
            let head = self.head_called(name)?;
            seen.push((head, self.under(head).cell(symbol)?));
        }
        seen.sort_unstable();
        let (heads, cells): (Vec<_>, _) = seen.into_iter().unzip();
        ensure!(heads.is_sorted_by(|a, b| a < b), "it names a head twice");
        Ok((heads, cells))
    }

    pub(crate) fn observation_name(&self, heads: &[usize], cells: &[u8]) -> String {
        let clauses = heads.iter().zip(cells);
        Vec::from_iter(clauses.map(|(&head, &cell)| self.clause(head, cell))).join(" ")
    }

    /// Every combination of cells under `heads`, the last head's changing fastest.
    pub(crate) fn combinations(&self, heads: &[usize]) -> Result<Vec<Vec<u8>>> {
        let mut combinations = vec![Vec::new()];
        for &head in heads {
            let cells = self.under(head).cells();
            ensure_limit!(
                combinations.len() * cells.clone().count() <= MOST_OBSERVATIONS,
                "the heads that it reads can show more than {MOST_OBSERVATIONS} observations; \
                 mark with ? only those that the next step needs"
            );
            let longer =
                |before: Vec<u8>| cells.clone().map(move |it| [&before[..], &[it]].concat());
            combinations = combinations.into_iter().flat_map(longer).collect();
        }
        Ok(combinations)
    }
}
