//! Turns rules that look at nearby cells into states.
//!
//! The new machine writes a cell's piece once it has read enough to know which rule applies there.
//! Its state says, for each cell that is still open and for the next few, which rules still may.

use super::frame::Cell;
use super::rule::{Action, Rule, Step, Test, Write};
use super::run::Transducer;
use crate::error::{Result, ensure, ensure_limit};
use crate::machine::BreadthFirst;

/// The most states × cells of the result.
const MOST_TRANSITIONS: usize = 4_000_000;

/// One place of the input.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    /// Its cell if that has been read, and the places of the rules that nothing has ruled out.
    Open(Option<Cell>, Vec<u32>),
    /// What it writes, and whether the machine then halts.
    Settled(Vec<Write>, bool),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Window {
    /// The last cells read, the latest first, as far back as a rule compares cells.
    history: Vec<Cell>,
    /// The places whose pieces are not yet written, and then those that rules look back from.
    places: Vec<Place>,
}

struct Unfolding<'a> {
    transducer: &'a Transducer,
    rules: &'a [Rule],
    /// How far the rules look back: at all, and to compare cells.
    behind: usize,
    compared: usize,
}

impl Unfolding<'_> {
    /// Reads `cell`. Returns what can now be written, and whether that includes the end mark's piece.
    fn read(&self, window: &mut Window, cell: Cell) -> (Vec<Write>, bool) {
        let all = (0..self.rules.len() as u32).collect();
        window.places.push(Place::Open(None, all));
        let head = window.places.len() as isize - 1 - self.behind as isize;
        for (index, place) in (0..).zip(&mut window.places) {
            self.narrow(place, head - index, cell, &window.history);
        }
        window.history.insert(0, cell);
        window.history.truncate(self.compared);
        let mut written = Vec::new();
        while let Some(Place::Settled(writes, halts)) = window.places.first().cloned() {
            window.places.remove(0);
            written.extend(writes);
            if halts {
                return (written, true);
            }
        }
        (written, false)
    }

    /// Rules out at `place` what cannot apply, since `cell` lies `offset` places after it.
    fn narrow(&self, place: &mut Place, offset: isize, cell: Cell, history: &[Cell]) {
        let Place::Open(under_head, alive) = place else {
            return;
        };
        if offset == 0 {
            *under_head = Some(cell);
        }
        alive.retain(|&index| {
            let rule = &self.rules[index as usize];
            let passes = rule.context.iter().all(|it| match (&it.test, *under_head) {
                (Test::Same(_), _) if offset == 0 && it.offset < 0 => {
                    it.test.passes(history[it.offset.unsigned_abs() - 1], cell)
                }
                (Test::Same(_), None) => true,
                _ => it.offset != offset || it.test.passes(cell, under_head.unwrap_or(cell)),
            });
            passes && (offset != 0 || rule.reads.contains(&cell))
        });
        let Some(under_head) = *under_head else {
            return;
        };
        let rule = |index: &u32| &self.rules[*index as usize];
        let is_sure = |index: &u32| rule(index).context.iter().all(|it| it.offset <= offset);
        let Some(sure) = alive.iter().position(is_sure) else {
            return;
        };
        alive.truncate(sure + 1);
        let action = &rule(&alive[sure]).action;
        if alive.iter().all(|index| rule(index).action == *action) {
            let symbols = self.transducer.frame.symbols(under_head);
            let fixed = action.writes.iter().filter_map(|&write| match write {
                Write::Copy(_) => write.symbol(symbols).map(Write::Symbol),
                other => Some(other),
            });
            *place = Place::Settled(fixed.collect(), action.step == Step::Halt);
        }
    }
}

impl Transducer {
    /// A transducer for the same function whose rules have no conditions.
    pub(crate) fn without_context(&self) -> Result<Self> {
        let conditions = || self.rules().flat_map(|rule| &rule.context);
        if conditions().next().is_none() {
            return Ok(self.clone());
        }
        ensure!(
            self.states.len() == 1 && self.is_one_pass(),
            "rules with conditions become states only in a machine of one state and one pass"
        );
        let reach = |sign: isize, only_same: bool| {
            let relevant = conditions().filter(|it| !only_same || matches!(it.test, Test::Same(_)));
            relevant.map(|it| sign * it.offset).fold(0, isize::max) as usize
        };
        let (frame, ahead) = (&self.frame, reach(1, false));
        let unfolding = Unfolding {
            transducer: self,
            rules: &self.states[0],
            behind: reach(-1, false),
            compared: reach(-1, true),
        };
        let mut start = Window {
            history: vec![frame.begin(); unfolding.compared],
            places: Vec::new(),
        };
        for _ in 0..unfolding.behind {
            unfolding.read(&mut start, frame.begin());
        }
        let mut search = BreadthFirst::new(start);
        let mut states = Vec::new();
        while let Some(window) = search.pop() {
            let row = (0..=frame.end()).map(|cell| {
                let is_at_end = cell == frame.end();
                if !is_at_end && !frame.can_show(cell) {
                    return None;
                }
                let (mut window, mut writes) = (window.clone(), Vec::new());
                // The end mark repeats until every place is settled.
                for _ in 0..=ahead {
                    let (written, halts) = unfolding.read(&mut window, cell);
                    writes.extend(written);
                    let is_stuck =
                        |it: &Place| matches!(it, Place::Open(Some(_), it) if it.is_empty());
                    if halts {
                        return Some(Action::in_one_pass(writes, 0, true));
                    } else if !is_at_end && !window.places.iter().any(is_stuck) {
                        return Some(Action::in_one_pass(writes, search.number(window), false));
                    } else if !is_at_end {
                        break;
                    }
                }
                None
            });
            states.push(Rule::all_of(&Vec::from_iter(row)));
            ensure_limit!(
                search.state_count() * frame.width() <= MOST_TRANSITIONS,
                "to remember what its rules look at, it would need over {MOST_TRANSITIONS} transitions"
            );
        }
        Ok(Self::new(self.symbols.clone(), *frame, states))
    }
}
