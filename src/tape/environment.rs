//! What a controller's symbols mean on its tapes.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::action::{Action, START};
use super::decimal::{self, Arity, Decimal, Level, TASKS};
use super::tapes::Tapes;
use crate::error::{Result, ensure, error};
use crate::word::{Alphabet, Symbol};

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

/// The observations of one set of heads.
#[derive(Debug, Clone)]
struct View {
    heads: Vec<usize>,
    /// For each head, how many symbols and marks its tape has.
    sizes: Vec<usize>,
    /// For each of [`Tapes::combinations`]. `None` for one that the controller does not know.
    symbols: Vec<Option<Symbol>>,
    /// Each of `symbols` once, with the first cells that give it.
    observations: Vec<(Symbol, Vec<u8>)>,
}

impl View {
    fn new(
        tapes: &Tapes,
        heads: Vec<usize>,
        mut symbol: impl FnMut(&[u8]) -> Option<Symbol>,
    ) -> Result<Self> {
        let combinations = tapes.combinations(&heads)?;
        let symbols = Vec::from_iter(combinations.iter().map(|cells| symbol(cells)));
        let mut seen = FxHashSet::default();
        let observations = (symbols.iter().zip(combinations))
            .filter_map(|(symbol, cells)| Some((symbol.filter(|&it| seen.insert(it))?, cells)));
        let size = |&head: &usize| tapes.under(head).names().count();
        Ok(Self {
            sizes: heads.iter().map(size).collect(),
            observations: observations.collect(),
            symbols,
            heads,
        })
    }
}

impl From<Decimal> for Environment {
    fn from(decimal: Decimal) -> Self {
        let tapes = decimal::tapes();
        let openings = decimal.tasks.iter().map(|(name, _)| name);
        let mut inputs = Alphabet::new(openings).expect("distinct names");
        let mut symbol = |cells: &[u8]| inputs.intern(&decimal.level.observation_name(cells)).ok();
        let view = |heads| View::new(&tapes, heads, &mut symbol).expect("a small view");
        Self {
            views: decimal.reads().map(view).collect(),
            tapes: Arc::new(tapes),
            inputs,
            decimal: Some(decimal),
        }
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
        let decimal = Decimal::implied_by(inputs, outputs);
        ensure!(
            !decimal.tasks.is_empty(),
            "this is no controller for a tape: it does not read {START:?}"
        );
        let environment = Self::from(decimal);
        ensure!(
            environment.takes_any(outputs),
            "this is no controller for a tape: none of its outputs is an action"
        );
        let is_unknown = |name: &&String| environment.inputs.symbol(name).is_none();
        match inputs.names().iter().find(is_unknown) {
            Some(name) => Err(error!("this tape gives no observation {name:?}")
                .with_help(format!("it gives {}", environment.inputs))),
            None => Ok(environment),
        }
    }

    /// Whether a Mealy machine with these symbols is meant for the decimal tapes, though it may have
    /// faults.
    pub(crate) fn is_meant_by(inputs: &Alphabet, outputs: &Alphabet) -> bool {
        let could_be = |level| {
            let environment = Self::from(Decimal::new(level, TASKS.to_vec()));
            let later = &environment.inputs.names()[TASKS.len()..];
            later.iter().any(|name| inputs.symbol(name).is_some()) && environment.takes_any(outputs)
        };
        Self::of(inputs, outputs).is_ok() || could_be(Level::Actions) || could_be(Level::Digits)
    }

    fn takes_any(&self, outputs: &Alphabet) -> bool {
        self.actions(outputs).iter().flatten().any(Option::is_some)
    }

    /// The tapes, if the task declares them. A controller on them is stored with them, and may act
    /// only within its protocol.
    pub(crate) fn declared_tapes(&self) -> Option<&Arc<Tapes>> {
        self.decimal.is_none().then_some(&self.tapes)
    }

    /// How many tasks it has. A problem says which of them it is for.
    pub(crate) fn task_count(&self) -> usize {
        self.decimal.as_ref().map_or(1, |it| it.tasks.len())
    }

    /// How many numbers a task has on the decimal tapes. `None` on any others.
    pub(crate) fn arity(&self, task: usize) -> Option<Arity> {
        Some(self.decimal.as_ref()?.tasks[task].1)
    }

    /// On declared tapes, as at level `digits`, the controller does all the work.
    pub(crate) fn level(&self) -> Level {
        self.decimal.as_ref().map_or(Level::Digits, |it| it.level)
    }

    /// For each task, the action that each output names, if it is one.
    pub(crate) fn actions(&self, outputs: &Alphabet) -> Vec<Vec<Option<Action>>> {
        let action = |task, name: &str| {
            let mut action = match &self.decimal {
                Some(decimal) => decimal.action(task, name)?,
                None => self.tapes.action(name).ok()?,
            };
            action.view = (self.views.iter()).position(|view| view.heads == action.reads);
            Some(action)
        };
        let of_task = |task| Vec::from_iter(outputs.names().iter().map(|name| action(task, name)));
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

    /// Every known observation that can follow an action with this view, and cells that give it.
    pub(super) fn observations(&self, view: usize) -> &[(Symbol, Vec<u8>)] {
        &self.views[view].observations
    }

    /// Cells that give `observation`, one for each head that it shows. An opening one has none.
    pub(crate) fn cells(&self, observation: Symbol) -> &[u8] {
        let mut all = self.views.iter().flat_map(|view| &view.observations);
        let found = all.find(|(symbol, _)| *symbol == observation);
        found.map_or(&[], |(_, cells)| cells)
    }
}
