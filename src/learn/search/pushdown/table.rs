//! A pushdown automaton as the search holds it: a byte for each rule, and none missing.
//!
//! A *mode* is a state with a top of the stack. The table never rejects. What rejects a word is that
//! it takes a rule which no accepted word takes, so no move has to find the rejections.

pub(super) const STATES: usize = 16;
/// The bottom, and the stack symbols.
pub(super) const TOPS: usize = 8;
pub(super) const MODES: usize = STATES * TOPS;

/// The actions. Any other is the stack symbol that is pushed.
pub(super) const KEEP: u8 = 0;
pub(super) const POP: u8 = TOPS as u8;

/// The next state in the high four bits, and the action in the low four.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Cell(u8);

impl Cell {
    pub(super) fn new(to: u8, action: u8) -> Self {
        Self(to << 4 | action)
    }

    pub(super) fn to(self) -> u8 {
        self.0 >> 4
    }

    pub(super) fn action(self) -> u8 {
        self.0 & 15
    }

    pub(super) fn pushed(self) -> Option<u8> {
        Some(self.action()).filter(|&action| action != KEEP && action != POP)
    }
}

pub(super) fn mode(state: u8, top: u8) -> usize {
    usize::from(state) * TOPS + usize::from(top)
}

#[derive(Default, PartialEq)]
pub(super) struct Table {
    /// The number of symbols.
    pub(super) width: usize,
    /// By mode, then symbol.
    pub(super) cells: Vec<Cell>,
}

impl Clone for Table {
    fn clone(&self) -> Self {
        Self {
            width: self.width,
            cells: self.cells.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.width = source.width;
        self.cells.clone_from(&source.cells);
    }
}

impl Table {
    /// One state, which keeps the stack empty.
    pub(super) fn blank(width: usize) -> Self {
        Self {
            width,
            cells: vec![Cell::default(); MODES * width],
        }
    }

    pub(super) fn cell(&mut self, state: u8, top: u8, symbol: u8) -> &mut Cell {
        &mut self.cells[mode(state, top) * self.width + usize::from(symbol)]
    }

    /// The mode in which `word` ends, unless `takes` refuses a mode and a cell on the way. To pop an
    /// empty stack is to keep it. `stack` begins with the bottom, and is longer than the word by two.
    #[inline(always)]
    pub(super) fn run(
        &self,
        word: &[u8],
        stack: &mut [u8],
        mut takes: impl FnMut(usize, usize) -> bool,
    ) -> Option<usize> {
        let (mut now, mut depth) = (0, 0_usize);
        for &symbol in word {
            let index = now * self.width + usize::from(symbol);
            if !takes(now, index) {
                return None;
            }
            let cell = self.cells[index];
            let pushed = cell.action() % POP;
            stack[depth + 1] = pushed;
            depth = (depth + usize::from(pushed != 0)).saturating_sub((cell.action() / POP).into());
            now = mode(cell.to(), stack[depth]);
        }
        Some(now)
    }
}
