//! Which of the decimal tapes a controller is for. Those are built in, so no file declares them.

use rustc_hash::FxHashMap;

use super::notation::{Command, DecimalAction, Layout, Level, Observation};
use crate::error::{Result, ensure, error};
use crate::word::{Alphabet, Symbol};

/// The observation that opens an episode of a controller with one task.
pub(crate) const START: &str = "start";
/// The opening observations of a controller with several tasks, which tell it which one to do.
pub(crate) const TASKS: [(&str, Layout); 3] = [
    ("copy", Layout::Row),
    ("reverse", Layout::Row),
    ("add", Layout::Columns),
];

/// What a controller's symbols mean on a tape. Their names say which tape that is.
#[derive(Debug, Clone)]
pub(crate) struct Decimal {
    pub(crate) level: Level,
    /// Every observation that the tape can give.
    pub(crate) inputs: Alphabet,
    /// Each task's opening observation and layout. These are the first of `inputs`.
    pub(crate) tasks: Vec<(&'static str, Layout)>,
    /// The symbol in `inputs` of each observation but the opening ones.
    pub(crate) symbols: FxHashMap<Observation, Symbol>,
    /// What stands between two numbers, if the controller is known to add or to subtract.
    pub(crate) sign: Option<Sign>,
    actions: FxHashMap<String, DecimalAction>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Plus,
    Minus,
}

impl Decimal {
    pub(crate) fn new(level: Level, tasks: Vec<(&'static str, Layout)>) -> Self {
        let mut inputs = Alphabet::new(tasks.iter().map(|(name, _)| name)).expect("distinct names");
        let mut symbols = FxHashMap::default();
        for &(_, layout) in &tasks {
            for observation in Observation::all(level, layout) {
                let symbol = inputs.intern(&observation.to_string());
                symbols.insert(observation, symbol.expect("a valid symbol"));
            }
        }
        Self {
            level,
            inputs,
            tasks,
            symbols,
            sign: None,
            actions: (DecimalAction::all(level).into_iter())
                .map(|action| (action.to_string(), action))
                .collect(),
        }
    }

    /// The tape of a controller with these symbols, which may be fewer than the tape's.
    pub(crate) fn of(inputs: &Alphabet, outputs: &Alphabet) -> Result<Self> {
        let reads = |name: &str| inputs.symbol(name).is_some();
        let level = if reads("end=F") {
            Level::Actions
        } else {
            Level::Digits
        };
        let has_columns =
            outputs.symbol("add").is_some() || inputs.names().iter().any(|name| name.contains('+'));
        let tasks: Vec<_> = if !reads(START) {
            TASKS.into_iter().filter(|(name, _)| reads(name)).collect()
        } else if has_columns {
            vec![(START, Layout::Columns)]
        } else {
            vec![(START, Layout::Row)]
        };
        ensure!(
            !tasks.is_empty(),
            "this is no controller for a tape: it does not read {START:?}"
        );
        let decimal = Self::new(level, tasks);
        ensure!(
            decimal.actions(outputs).iter().any(Option::is_some),
            "this is no controller for a tape: none of its outputs is an action"
        );
        let is_unknown = |name: &&String| decimal.inputs.symbol(name).is_none();
        match inputs.names().iter().find(is_unknown) {
            Some(name) => Err(error!("this tape gives no observation {name:?}")
                .with_help(format!("it gives {}", decimal.inputs))),
            None => Ok(decimal),
        }
    }

    /// Whether a Mealy machine with these symbols is meant for a tape, though it may have faults.
    pub(crate) fn is_meant_by(inputs: &Alphabet, outputs: &Alphabet) -> bool {
        let could_be = |level| {
            let decimal = Self::new(level, TASKS.to_vec());
            let reads = |&symbol: &Symbol| inputs.symbol(decimal.inputs.name(symbol)).is_some();
            decimal.symbols.values().any(reads)
                && decimal.actions(outputs).iter().any(Option::is_some)
        };
        Self::of(inputs, outputs).is_ok() || could_be(Level::Actions) || could_be(Level::Digits)
    }

    /// The characters that may be typed between two numbers. The first is the one that we write.
    pub(crate) fn signs(&self) -> &'static [char] {
        match self.sign {
            Some(Sign::Plus) => &['+'],
            Some(Sign::Minus) => &['-', '−'],
            None => &['+', '-', '−', '*', ','],
        }
    }

    /// The action called `name`, if it is one at this level.
    pub(super) fn action(&self, name: &str) -> Option<DecimalAction> {
        self.actions.get(&name.replace(' ', "")).copied()
    }

    /// The action that each output names.
    pub(super) fn actions(&self, outputs: &Alphabet) -> Vec<Option<DecimalAction>> {
        Vec::from_iter(outputs.names().iter().map(|name| self.action(name)))
    }

    /// The legal actions, in words, where the cursor may take only these `moves`.
    pub(crate) fn legal(&self, layout: Layout, moves: [bool; 2]) -> String {
        let is_on_number = moves == [true; 2] && self.level == Level::Actions;
        let commands = [
            (moves[0], Command::Left),
            (moves[1], Command::Right),
            (is_on_number, Command::Work(layout)),
            (true, Command::Halt),
        ];
        let legal = commands.into_iter().filter(|&(is_legal, _)| is_legal);
        let names = legal.map(|(_, command)| DecimalAction(None, command).to_string());
        let names = Vec::from_iter(names).join(", ");
        match self.level {
            Level::Actions => names,
            Level::Digits => format!("{names}, each alone or after a digit, as in 3,halt"),
        }
    }
}
