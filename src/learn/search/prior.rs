//! The bits that it takes to write a machine down.
//!
//! The symbols are dealt into classes by a Chinese-restaurant code. The rows follow, breadth first.
//! A row is a copy of an earlier row, or all self-loops, with exceptions. So a transition that no
//! word takes does as the row that it copies, and that is how the machine generalises.
//! A machine with no such pattern just lists its targets.

use super::table::Table;

/// Costs are counted in halves of a bit, so that those of many rows fit in one vector.
const HALVES: f64 = 2.0;
/// The bits of a transition to a new state; of saying that a row is a copy; of an exception that
/// is a self-loop; and of any other exception, besides naming its target.
const NEW_STATE: f64 = 4.5;
const COPY: f64 = 1.0;
const SELF_LOOP: f64 = 4.0;
const EXCEPTION: f64 = 3.0;
/// The bits of an exception whose target is that of an earlier class in its row.
const REPEAT: f64 = 3.0;
/// The bits of saying that a machine's targets are only listed. They keep small machines to copies.
const LISTING: f64 = 40.0;

/// Finds the description lengths of machines over one alphabet.
pub(super) struct Prior {
    /// `log2(n!)` for each `n` below 256.
    log_factorials: Vec<f64>,
    /// The table's columns, each cut into vectors of [`ROWS`] states.
    columns: Vec<[u8; ROWS]>,
    /// The cost of each cell of a row, if it is an exception.
    exceptions: Vec<u8>,
}

/// How many earlier rows are compared with a row at once.
const ROWS: usize = 32;

impl Prior {
    pub(super) fn new() -> Self {
        let sums = (1..256).scan(0.0, |sum, n| {
            *sum += f64::from(n).log2();
            Some(*sum)
        });
        Self {
            log_factorials: [0.0].into_iter().chain(sums).collect(),
            columns: Vec::new(),
            exceptions: Vec::new(),
        }
    }

    /// The bits of the classes alone.
    #[inline(always)]
    fn of_classes(&self, table: &Table) -> f64 {
        let within = table
            .sizes
            .iter()
            .map(|&size| self.log_factorials[usize::from(size) - 1]);
        self.log_factorials[table.class_of.len()] - within.sum::<f64>()
    }

    /// `table` must be tidy.
    #[inline(always)]
    pub(super) fn bits(&mut self, table: &Table) -> f64 {
        let (states, classes) = (table.states, table.classes());
        let vectors = states.div_ceil(ROWS);
        self.columns.resize(vectors * classes, [0; ROWS]);
        self.exceptions.resize(classes, 0);
        let log_states = self.log_factorials[states] - self.log_factorials[states - 1];
        let to_any = (HALVES * (EXCEPTION + log_states)) as u8;
        let to_itself = (HALVES * SELF_LOOP) as u8;
        // A class that every state ignores is said to be so once.
        let mut idle = u128::MAX;
        for (state, row) in table.next.chunks_exact(classes).enumerate() {
            for (class, &target) in row.iter().enumerate() {
                self.columns[state / ROWS * classes + class][state % ROWS] = target;
                idle &= !(u128::from(usize::from(target) != state) << (class & 127));
            }
        }
        let to_same = (HALVES * REPEAT) as u8;
        // For each state, the last row that has it as a target.
        let mut last_rows = [u8::MAX; 256];
        let (mut halves, mut found) = (0, 1);
        for (state, row) in table.next.chunks_exact(classes).enumerate() {
            let mut from_loops = 0;
            for (class, (&target, cost)) in row.iter().zip(&mut self.exceptions).enumerate() {
                let (is_new, is_loop) = (target == found, usize::from(target) == state);
                let is_idle = idle >> (class & 127) & 1 == 1;
                found += u8::from(is_new);
                let named = std::hint::select_unpredictable(is_loop, to_itself, to_any);
                let is_repeat = std::mem::replace(&mut last_rows[usize::from(target)], state as u8)
                    == state as u8;
                let named = std::hint::select_unpredictable(is_repeat, to_same, named);
                *cost = named * u8::from(!(is_new | is_idle));
                from_loops += u32::from(*cost) * u32::from(!is_loop);
            }
            let mut least = from_loops;
            for vector in 0..state.div_ceil(ROWS) {
                let earlier = (state - vector * ROWS).min(ROWS) as u8;
                let mut costs: [u8; ROWS] = std::array::from_fn(|at| {
                    if (at as u8) < earlier {
                        (HALVES * COPY) as u8
                    } else {
                        u8::MAX
                    }
                });
                let columns = &self.columns[vector * classes..][..classes];
                for ((column, &target), &cost) in columns.iter().zip(row).zip(&self.exceptions) {
                    for (sum, &theirs) in costs.iter_mut().zip(column) {
                        *sum = sum.saturating_add(if theirs == target { 0 } else { cost });
                    }
                }
                let best = costs.into_iter().fold(u8::MAX, u8::min);
                least = if best < u8::MAX {
                    least.min(best.into())
                } else {
                    least
                };
            }
            halves += least;
        }
        let by_copies = f64::from(halves) / HALVES + NEW_STATE * (states - 1) as f64;
        let listed = listed_bits(states, classes, log_states, self.log_factorials[states - 1]);
        self.of_classes(table) + by_copies.min(listed)
    }
}

/// The bits of every target in turn, less those of the order of the states, which says nothing.
#[inline(always)]
pub(super) fn listed_bits(states: usize, classes: usize, log_states: f64, log_orders: f64) -> f64 {
    LISTING + (states * classes) as f64 * log_states - log_orders
}
