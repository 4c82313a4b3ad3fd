//! What a controller's symbols mean on its tapes.

use std::sync::Arc;

use super::action::Action;
use super::decimal::{Decimal, START};
use super::notation::{Command, DecimalAction, Layout, Level, Observation};
use super::tapes::{BLANK, Tape, Tapes};
use crate::error::{Result, ensure, error};
use crate::word::{Alphabet, Symbol};

/// The head of the decimal tapes that writes the answer. The operands' come before it.
const ANSWER: usize = 2;

/// Tapes, and the observations that a controller on them knows.
#[derive(Debug, Clone)]
pub(crate) struct Environment {
    pub(crate) tapes: Arc<Tapes>,
    /// The observations. The first are those that open an episode, one for each task.
    pub(crate) inputs: Alphabet,
    /// `None` for tapes that a task declares.
    pub(crate) decimal: Option<Decimal>,
    views: Vec<View>,
}

/// The observation for each combination of cells under some heads.
#[derive(Debug, Clone)]
struct View {
    heads: Vec<usize>,
    /// For each head, how many symbols and marks its tape has.
    sizes: Vec<usize>,
    /// In the order of [`Tapes::combinations`]. `None` for one that the controller does not know.
    symbols: Vec<Option<Symbol>>,
}

impl View {
    fn new(
        tapes: &Tapes,
        heads: Vec<usize>,
        symbol: impl Fn(&[u8]) -> Option<Symbol>,
    ) -> Result<Self> {
        let combinations = tapes.combinations(&heads)?;
        let size = |&head: &usize| tapes.under(head).names().count();
        Ok(Self {
            sizes: heads.iter().map(size).collect(),
            symbols: combinations.iter().map(|cells| symbol(cells)).collect(),
            heads,
        })
    }
}

impl Environment {
    /// `inputs` has `start`, and then observations under their usual names.
    pub(crate) fn declared(tapes: Arc<Tapes>, inputs: Alphabet) -> Result<Self> {
        ensure!(
            inputs.symbol(START) == Some(0),
            "a controller's first observation is {START:?}"
        );
        let mut views = Vec::<View>::new();
        for name in &inputs.names()[1..] {
            let (heads, cells) = tapes.observation(name)?;
            let usual = tapes.observation_name(&heads, &cells);
            ensure!(
                *name == usual,
                "the observation {name:?} is spelled {usual:?}"
            );
            if views.iter().all(|view| view.heads != heads) {
                let symbol = |cells: &[u8]| inputs.symbol(&tapes.observation_name(&heads, cells));
                views.push(View::new(&tapes, heads.clone(), symbol)?);
            }
        }
        Ok(Self {
            tapes,
            inputs,
            decimal: None,
            views,
        })
    }

    /// The decimal tapes of a controller with these symbols, which may be fewer than the tapes'.
    pub(crate) fn of(inputs: &Alphabet, outputs: &Alphabet) -> Result<Self> {
        Decimal::of(inputs, outputs).map(Self::from)
    }

    /// How many tasks it has. A problem says which of them it is for.
    pub(crate) fn task_count(&self) -> usize {
        self.decimal.as_ref().map_or(1, |own| own.tasks.len())
    }

    /// How a task's problems lie on the decimal tapes. `None` on any others.
    pub(crate) fn layout(&self, task: usize) -> Option<Layout> {
        Some(self.decimal.as_ref()?.tasks[task].1)
    }

    /// On declared tapes, as at level `digits`, the controller does all the work.
    pub(crate) fn level(&self) -> Level {
        self.decimal.as_ref().map_or(Level::Digits, |own| own.level)
    }

    /// What the action called `name` does in an episode of `task`.
    pub(crate) fn action(&self, task: usize, name: &str) -> Result<Action> {
        let mut action = match &self.decimal {
            None => self.tapes.action(name)?,
            Some(decimal) => {
                let action = decimal.action(name);
                let action = action.ok_or_else(|| error!("{name:?} is no action"))?;
                on_tapes(action, decimal.tasks[task].1)
            }
        };
        action.view = (self.views.iter()).position(|view| view.heads == action.reads);
        Ok(action)
    }

    /// For each task, the action that each output names, if it is one.
    pub(crate) fn actions(&self, outputs: &Alphabet) -> Vec<Vec<Option<Action>>> {
        let of_task = |task| {
            let names = outputs.names().iter();
            names.map(|name| self.action(task, name).ok()).collect()
        };
        (0..self.task_count()).map(of_task).collect()
    }

    /// How many sets of heads its observations show.
    pub(crate) fn view_count(&self) -> usize {
        self.views.len()
    }

    /// The observation after `action`, given the cell under each head, if the controller knows it.
    #[inline]
    pub(crate) fn observe(&self, action: &Action, cell: impl Fn(usize) -> u8) -> Option<Symbol> {
        let view = &self.views[action.view?];
        let mut index = 0;
        for (&head, &size) in view.heads.iter().zip(&view.sizes) {
            index = index * (size + 1) + usize::from(cell(head)).min(size);
        }
        view.symbols[index]
    }

    /// Every known observation that can follow an action which reads `heads`.
    pub(super) fn observations(&self, heads: &[usize]) -> impl Iterator<Item = Symbol> {
        let views = self.views.iter().filter(move |view| view.heads == heads);
        views.flat_map(|view| view.symbols.iter().flatten().copied())
    }
}

/// The heads that together are the cursor.
fn cursor_heads(layout: Layout) -> Vec<usize> {
    match layout {
        Layout::Row => vec![0],
        Layout::Columns => vec![0, 1],
    }
}

/// On columns, `3,lmov` is `a< b< answer=3<`; on a row, `3,rmov` is `a>? answer=3>`.
fn on_tapes(DecimalAction(digit, command): DecimalAction, layout: Layout) -> Action {
    let mut action = Action::default();
    match command {
        Command::Left | Command::Right => {
            let shift = if command == Command::Left { -1 } else { 1 };
            action.reads = cursor_heads(layout);
            action.moves = action.reads.iter().map(|&head| (head, shift)).collect();
        }
        Command::Halt => action.halts = true,
        Command::Work(layout) => action.work = Some(layout),
    }
    if let Some(digit) = digit {
        action.writes.push((ANSWER, digit));
        action.moves.push((ANSWER, layout.onwards()));
    }
    action
}

/// The decimal tapes are two input tapes, whose heads move as one, and an output tape.
impl From<Decimal> for Environment {
    fn from(decimal: Decimal) -> Self {
        const DIGITS: &str = "0123456789";
        let [a, b] = ["a", "b"].map(|name| Tape::input(name, DIGITS));
        let tapes = Tapes::new([a, b, Tape::output("answer", DIGITS)], "a + b");
        let tapes = tapes.expect("a valid declaration");
        let digit = |cell: u8| (cell != BLANK).then_some(cell);
        let symbol = |cells: &[u8]| {
            let is_off = cells.iter().all(|&cell| cell == BLANK);
            let observation = match (decimal.level, cells) {
                (_, []) => Observation::Done,
                (Level::Actions, _) => Observation::Left(is_off),
                _ if is_off => Observation::End,
                (_, &[a]) => Observation::Digit(a),
                _ => Observation::Column(digit(cells[0]), digit(cells[1])),
            };
            decimal.symbols.get(&observation).copied()
        };
        let heads = [Layout::Row, Layout::Columns].map(cursor_heads);
        let views = heads.into_iter().chain([Vec::new()]);
        let views = views.map(|heads| View::new(&tapes, heads, symbol).expect("a small view"));
        Self {
            views: views.collect(),
            tapes: Arc::new(tapes),
            inputs: decimal.inputs.clone(),
            decimal: Some(decimal),
        }
    }
}
