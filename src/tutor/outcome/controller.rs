//! A transducer as a controller, which takes one step on tapes for each symbol that it writes.

use crate::machine::State;
use crate::transducer::{Cell, Side, Step, Transducer, Write, Written};
use crate::word::Symbol;

/// A controller's state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    /// The heads walk to the end of the input at which the transducer starts.
    Seeking,
    Running {
        state: State,
        /// How many of the rule's writes are done.
        done: usize,
        /// Whether the last move was back, so that a blank is the near end of the input.
        has_turned: bool,
        written: Written,
    },
    /// The output head walks back over the zeros that it wrote last, and erases them.
    Trimming,
}

const FIRST: Phase = Phase::Running {
    state: 0,
    done: 0,
    has_turned: false,
    written: Written::Nothing,
};

/// One action on tapes. A move is named by the side towards which it goes.
#[derive(Default)]
pub(super) struct TapeAction {
    /// What the output head writes. `Some(None)` is the blank.
    pub(super) write: Option<Option<Symbol>>,
    pub(super) output_move: Option<Side>,
    /// The move of each operand's head.
    pub(super) input_moves: [Option<Side>; 2],
    pub(super) halts: bool,
}

pub(super) struct TransducerController<'a> {
    /// Its rules have no conditions.
    pub(super) transducer: &'a Transducer,
    /// The side of the operands on which the heads start.
    pub(super) heads_start: Side,
    /// Whether the tapes themselves drop zeros from the left of an answer.
    pub(super) tapes_trim: bool,
}

impl TransducerController<'_> {
    pub(super) fn first(&self) -> Phase {
        match self.heads_start == self.transducer.frame.reads_from {
            true => FIRST,
            false => Phase::Seeking,
        }
    }

    /// The next phase and the action. `seen` has the symbol under each operand's head or, while
    /// trimming, that under the output head. `None` where the transducer has no rule.
    pub(super) fn step(
        &self,
        phase: Phase,
        seen: [Option<Symbol>; 2],
    ) -> Option<(Phase, TapeAction)> {
        let frame = &self.transducer.frame;
        let mut action = TapeAction::default();
        let next = match phase {
            Phase::Seeking if seen == [None; 2] => {
                action.input_moves = [Some(self.heads_start); 2];
                FIRST
            }
            Phase::Seeking => {
                action.input_moves = seen.map(|symbol| symbol.and(Some(frame.reads_from)));
                phase
            }
            Phase::Trimming => {
                let zero = frame.trim.map(|(_, zero)| zero);
                action.write = match seen[0] {
                    // An answer of zeros alone keeps one.
                    None => Some(zero),
                    symbol => (symbol == zero).then_some(None),
                };
                action.halts = seen[0] != zero;
                action.output_move = (!action.halts).then_some(frame.writes_from);
                phase
            }
            Phase::Running { .. } => return self.run(phase, seen),
        };
        Some((next, action))
    }

    fn cell(&self, seen: [Option<Symbol>; 2], has_turned: bool) -> Cell {
        let frame = &self.transducer.frame;
        let mark = if has_turned {
            frame.begin()
        } else {
            frame.end()
        };
        match (frame.operands, seen) {
            (None, [symbol, _]) => symbol.unwrap_or(mark),
            (Some(operands), [None, second]) if operands.repeats || second.is_none() => mark,
            _ => frame.column(seen),
        }
    }

    /// Does one write of the rule that applies. With the last, the heads move.
    fn run(&self, phase: Phase, seen: [Option<Symbol>; 2]) -> Option<(Phase, TapeAction)> {
        let Phase::Running {
            state,
            done,
            has_turned,
            written,
        } = phase
        else {
            return None;
        };
        let (transducer, frame) = (self.transducer, &self.transducer.frame);
        let cell = self.cell(seen, has_turned);
        let rule = transducer.plain_action(state, cell)?;
        let halts = rule.step == Step::Halt;
        let trim = frame
            .trim
            .filter(|&(side, _)| side == Side::Right || !self.tapes_trim);
        let leading_zero = trim
            .filter(|&(side, _)| side == frame.writes_from)
            .map(|it| it.1);
        let (onwards, back) = (Some(frame.writes_from.other()), Some(frame.writes_from));

        // An erasure leaves its symbol under the head, for the next write or the halt to replace.
        let (mut writes, mut after) = (Vec::new(), written);
        for &write in &rule.writes {
            let mut symbol = write.symbol(frame.symbols(cell));
            if let Some(zero) = leading_zero {
                (symbol, after) = after.then(symbol, zero);
            }
            writes.extend(symbol.map(|symbol| (Some(Some(symbol)), onwards)));
            writes.extend((write == Write::Erase).then_some((Some(None), back)));
        }
        let trims_last = halts && trim.is_some() && leading_zero.is_none();
        if halts {
            writes.extend((after == Written::Zeros).then_some((Some(leading_zero), onwards)));
            writes.extend(transducer.erases().then_some((Some(None), None)));
            writes.extend(trims_last.then_some((None, back)));
        }

        let (write, output_move) = writes.get(done).copied().unwrap_or_default();
        let mut action = TapeAction {
            write,
            output_move,
            ..TapeAction::default()
        };
        if done + 1 < writes.len() {
            let done = done + 1;
            return Some((
                Phase::Running {
                    state,
                    done,
                    has_turned,
                    written,
                },
                action,
            ));
        }
        if halts {
            action.halts = !trims_last;
            return Some((Phase::Trimming, action));
        }
        let has_turned = rule.step == Step::Back;
        let towards = if has_turned {
            frame.reads_from
        } else {
            frame.reads_from.other()
        };
        let repeats = frame.operands.is_some_and(|operands| operands.repeats);
        action.input_moves = [Some(towards), Some(towards).filter(|_| !repeats)];
        let (state, written) = (rule.next, after);
        Some((
            Phase::Running {
                state,
                done: 0,
                has_turned,
                written,
            },
            action,
        ))
    }
}
