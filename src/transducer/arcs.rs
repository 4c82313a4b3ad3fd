//! A transducer of one pass in the textbook's form: arcs that each read and write at most one
//! symbol, from left to right. One that is learned from the right becomes nondeterministic.

use super::frame::{Cell, Side, Written};
use super::rule::Step;
use super::run::Transducer;
use crate::error::{Result, ensure, error};
use crate::machine::{BreadthFirst, State};
use crate::word::Symbol;

#[derive(Clone, Copy)]
pub(crate) struct Arc {
    pub(crate) source: State,
    pub(crate) target: State,
    pub(crate) reads: Option<Cell>,
    pub(crate) writes: Option<Symbol>,
}

pub(crate) struct Arcs {
    pub(crate) arcs: Vec<Arc>,
    pub(crate) start: State,
    /// The only final state.
    pub(crate) end: State,
}

impl Arcs {
    /// Reverses all paths if `side` is the right.
    fn orient(&mut self, side: Side) {
        if side == Side::Right {
            for arc in &mut self.arcs {
                std::mem::swap(&mut arc.source, &mut arc.target);
            }
            std::mem::swap(&mut self.start, &mut self.end);
        }
    }

    /// Drops the zeros with which an answer begins, but for the last of an answer that has no more.
    fn trim(&mut self, zero: Symbol) {
        self.arcs.sort_by_key(|arc| arc.source);
        let mut search = BreadthFirst::new(Some((self.start, Written::Nothing)));
        let end = search.number(None);
        let mut arcs = Vec::new();
        while let Some(popped) = search.pop() {
            let Some((state, written)) = popped else {
                continue;
            };
            let source = search.number(popped);
            if state == self.end {
                let writes = (written == Written::Zeros).then_some(zero);
                arcs.push(Arc {
                    source,
                    target: end,
                    reads: None,
                    writes,
                });
            }
            let first = self.arcs.partition_point(|arc| arc.source < state);
            for arc in self.arcs[first..]
                .iter()
                .take_while(|arc| arc.source == state)
            {
                let (writes, written) = written.then(arc.writes, zero);
                let target = search.number(Some((arc.target, written)));
                arcs.push(Arc {
                    source,
                    target,
                    writes,
                    ..*arc
                });
            }
        }
        *self = Self {
            arcs,
            start: 0,
            end,
        };
    }
}

impl Transducer {
    /// Fails unless it makes one pass, writes in the direction in which it reads, and never erases.
    pub(crate) fn arcs(&self) -> Result<Arcs> {
        let frame = &self.frame;
        let fault = match () {
            _ if !self.is_one_pass() => Some("turns back"),
            _ if frame.reads_from != frame.writes_from => {
                Some("writes against the direction in which it reads")
            }
            _ => self.erases().then_some("erases what it wrote"),
        };
        if let Some(fault) = fault {
            let error =
                error!("AT&T text holds a transducer of one plain pass, and this one {fault}");
            return Err(error.with_help("write .json, or a picture"));
        }
        let plain = self.without_context()?;
        // After a halt, the rest of the input is read in the state `rest`.
        let rest = plain.states.len() as State;
        let (end, mut fresh) = (rest + 1, rest + 2..);
        let mut arcs = Vec::new();
        for state in 0..rest {
            for cell in (0..=frame.end()).filter(|&it| frame.can_show(it) || it == frame.end()) {
                let Some(action) = plain.plain_action(state, cell) else {
                    continue;
                };
                let last = match action.step {
                    Step::Halt if cell == frame.end() => end,
                    Step::Halt => rest,
                    _ if cell == frame.end() => continue,
                    _ => action.next,
                };
                let mut symbols = (action.writes.iter())
                    .filter_map(|write| write.symbol(frame.symbols(cell)))
                    .peekable();
                let (mut source, mut reads) = (state, Some(cell).filter(|_| last != end));
                loop {
                    let writes = symbols.next();
                    let between = symbols.peek().and_then(|_| fresh.next());
                    let target = between.unwrap_or(last);
                    arcs.push(Arc {
                        source,
                        target,
                        reads: reads.take(),
                        writes,
                    });
                    source = target;
                    if between.is_none() {
                        break;
                    }
                }
            }
        }
        if arcs.iter().any(|arc| arc.target == rest) {
            let cells = (0..frame.begin()).filter(|&cell| frame.can_show(cell));
            let onwards = cells.map(|cell| (rest, Some(cell))).chain([(end, None)]);
            arcs.extend(onwards.map(|(target, reads)| Arc {
                source: rest,
                target,
                reads,
                writes: None,
            }));
        }
        ensure!(
            arcs.iter().any(|arc| arc.target == end),
            "this transducer answers no input"
        );
        let mut all = Arcs {
            arcs,
            start: 0,
            end,
        };
        all.orient(frame.reads_from);
        if let Some((side, zero)) = frame.trim {
            all.orient(side);
            all.trim(zero);
            all.orient(side);
        }
        Ok(all)
    }
}
