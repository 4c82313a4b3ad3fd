//! How an input is laid out for a transducer's head, and how what it writes becomes the answer.

use serde::{Deserialize, Serialize};

use crate::word::{Symbol, Word};

/// What a head sees at one place: a symbol, a column of two operands, or an end mark.
pub(crate) type Cell = u32;

/// One end of a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// Reverses `items` if this is the right side. That turns a word into the order in which it is
    /// met from this side, and also turns it back.
    pub(crate) fn orient<T>(self, items: &mut [T]) {
        if self == Self::Right {
            items.reverse();
        }
    }
}

/// What has been written so far of an answer whose leading zeros are dropped as they come. One
/// that ends in `Zeros` still needs a zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Written {
    Nothing,
    Zeros,
    More,
}

impl Written {
    /// What is really written for `symbol`, and what has then been written.
    pub(crate) fn then(self, symbol: Option<Symbol>, zero: Symbol) -> (Option<Symbol>, Self) {
        match symbol {
            None => (None, self),
            Some(symbol) if symbol == zero && self != Self::More => (None, Self::Zeros),
            _ => (symbol, Self::More),
        }
    }
}

/// Two operands, which are read a column at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Operands {
    /// The symbol between them.
    pub(crate) sign: Symbol,
    /// Whether the second is a single symbol, which stands in every column.
    pub(crate) repeats: bool,
}

impl Operands {
    /// There is a cell for each two symbols, so operands may have only so many.
    pub(crate) const MOST_SYMBOLS: u32 = 100;
}

/// The layout of an input and of its answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Frame {
    /// The number of input symbols.
    pub(crate) inputs: u32,
    pub(crate) operands: Option<Operands>,
    /// Where the head starts. Operands are aligned at this side.
    pub(crate) reads_from: Side,
    /// The side of the answer that is written first.
    pub(crate) writes_from: Side,
    /// A symbol that is dropped from one side of the answer, unless it is all that is left.
    pub(crate) trim: Option<(Side, Symbol)>,
}

impl Frame {
    /// The mark behind the head's first cell. All lower cells are symbols or columns.
    pub(crate) fn begin(&self) -> Cell {
        match self.operands {
            Some(_) => (self.inputs + 1).pow(2),
            None => self.inputs,
        }
    }

    /// The mark at the far end of the input.
    pub(crate) fn end(&self) -> Cell {
        self.begin() + 1
    }

    /// The number of different cells, end marks included.
    pub(crate) fn width(&self) -> usize {
        self.end() as usize + 1
    }

    /// The cell for a column. `None` stands for an operand that has ended.
    pub(crate) fn column(&self, symbols: [Option<Symbol>; 2]) -> Cell {
        let [a, b] = symbols.map(|symbol| symbol.unwrap_or(self.inputs));
        a * (self.inputs + 1) + b
    }

    /// The symbol of each operand in `cell`. An input that is read whole is the first operand.
    pub(crate) fn symbols(&self, cell: Cell) -> [Option<Symbol>; 2] {
        let radix = self.inputs + 1;
        let both = match self.operands {
            Some(_) if cell >= self.begin() => [self.inputs; 2],
            Some(_) => [cell / radix, cell % radix],
            None => [cell, self.inputs],
        };
        both.map(|symbol| (symbol < self.inputs).then_some(symbol))
    }

    /// Whether some input has `cell` between its end marks.
    pub(crate) fn can_show(&self, cell: Cell) -> bool {
        let [a, b] = self.symbols(cell);
        match self.operands {
            Some(Operands { sign, .. }) if [a, b].contains(&Some(sign)) => false,
            Some(Operands { repeats: true, .. }) => a.and(b).is_some(),
            _ => a.or(b).is_some(),
        }
    }

    /// The cells of `input` in reading order, between the end marks. `None` if it does not have
    /// the operands that this frame needs.
    pub(crate) fn cells(&self, input: &[Symbol]) -> Option<Vec<Cell>> {
        let mut cells = Vec::with_capacity(input.len() + 2);
        cells.push(self.begin());
        if let Some(Operands { sign, repeats }) = self.operands {
            let mut parts = input.split(|&symbol| symbol == sign);
            let (a, b) = (parts.next()?, parts.next()?);
            if a.is_empty() || b.is_empty() || parts.next().is_some() || repeats && b.len() > 1 {
                return None;
            }
            let nth = |operand: &[Symbol], place: usize| match self.reads_from {
                Side::Left => operand.get(place).copied(),
                Side::Right => operand.iter().nth_back(place).copied(),
            };
            let column = |at| self.column([nth(a, at), nth(b, if repeats { 0 } else { at })]);
            cells.extend((0..a.len().max(b.len())).map(column));
        } else {
            cells.extend(input);
            self.reads_from.orient(&mut cells[1..]);
        }
        cells.push(self.end());
        Some(cells)
    }

    /// The input that has these cells.
    pub(crate) fn input(&self, cells: &[Cell]) -> Word {
        let [mut a, mut b] = [0, 1].map(|operand| {
            let symbols = cells.iter().filter_map(|&cell| self.symbols(cell)[operand]);
            let mut word = Word::from_iter(symbols);
            self.reads_from.orient(&mut word);
            word
        });
        if let Some(Operands { sign, repeats }) = self.operands {
            b.truncate(if repeats { 1 } else { b.len() });
            a.push(sign);
        }
        a.extend(b);
        a
    }

    /// Turns the symbols that were written, in that order, into the answer.
    pub(crate) fn finish(&self, written: &mut Word) {
        self.writes_from.orient(written);
        if let Some((side, zero)) = self.trim {
            side.orient(written);
            let zeros = written.iter().take_while(|&&symbol| symbol == zero).count();
            written.drain(..zeros.min(written.len().saturating_sub(1)));
            side.orient(written);
        }
    }
}
