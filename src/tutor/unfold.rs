//! A tutor's function, unfolded into its machine.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::fmt::Debug;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::error::{Error, ErrorKind, Result, ensure, ensure_limit, error};
use crate::machine::{BreadthFirst, Kind, MOST_TRANSITIONS, Machine, NO_OUTPUT, State};
use crate::tape::{Action, START, Tapes};
use crate::word::{Alphabet, Symbol};
use crate::wording::shortened;

const MOST_STATES: usize = 10_000;
/// The most states × observations that a function is asked about.
const MOST_CALLS: usize = 2_000_000;

/// The symbol under each head that is read, by the head's name. It is empty at the start.
type Seen<'a> = BTreeMap<&'a str, &'a str>;

/// The minimal machine that acts as `step` does, under the usual names of observations and actions.
/// Where there is no action, and after `halt`, it goes to a sink that has none.
pub(super) fn unfold<S: Clone + Eq + Hash + Debug>(
    tapes: &Tapes,
    start: S,
    mut step: impl FnMut(&S, &BTreeMap<&str, &str>) -> Option<(S, String)>,
) -> Result<Machine> {
    let mut inputs = Alphabet::new([START])?;
    let mut outputs = Alphabet::new([NO_OUTPUT])?;
    let mut actions = FxHashMap::<String, (Symbol, Action)>::default();
    // A state is the function's, with the heads that it is about to read.
    let mut search = BreadthFirst::new(Some((start, Vec::new())));
    let sink = search.number(None);
    let mut rows = Vec::<Vec<(Symbol, Symbol, State)>>::new();
    let mut depths = vec![1; search.state_count()];
    let mut calls = 0;
    while let Some(popped) = search.pop() {
        let depth = depths[rows.len()];
        let mut row = Vec::new();
        let Some((state, heads)) = popped else {
            rows.push(row);
            continue;
        };
        let in_state = |cause: Error| within(cause, format_args!("in state {state:?}"));
        for cells in tapes.combinations(&heads).map_err(in_state)? {
            calls += 1;
            let Some((next, text)) = step(&state, &seen(tapes, &heads, &cells)) else {
                continue;
            };
            let name = match cells[..] {
                [] => START.to_owned(),
                _ => tapes.observation_name(&heads, &cells),
            };
            let (output, action) = match actions.entry(text) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let text = new.key();
                    let action = tapes.action(text).map_err(|cause| {
                        let place = format!("at step {depth}, in state {state:?}, on {name:?}");
                        within(
                            cause,
                            format_args!("{place}, the action {text:?} is not legal"),
                        )
                    })?;
                    new.insert((outputs.intern(&tapes.action_name(&action))?, action))
                }
            };
            let target = (!action.halts).then(|| (next, action.reads.clone()));
            row.push((inputs.intern(&name)?, *output, search.number(target)));
        }
        rows.push(row);
        depths.resize(search.state_count(), depth + 1);
        if search.state_count() > MOST_STATES || calls > MOST_CALLS {
            return Err(too_many(&state));
        }
    }
    let width = inputs.len();
    ensure_limit!(
        rows.len() * width <= MOST_TRANSITIONS,
        "{} states × {width} observations passes the limit of {MOST_TRANSITIONS} transitions",
        rows.len()
    );
    let mut next = vec![sink; rows.len() * width];
    let mut emit = vec![0; next.len()];
    for (state, row) in rows.into_iter().enumerate() {
        for (input, output, target) in row {
            next[state * width + input as usize] = target;
            emit[state * width + input as usize] = output;
        }
    }
    Ok(Machine::from_table(Kind::Mealy, inputs, outputs, next, emit).minimised())
}

/// The minimal machine that acts as `step` does on every one of `inputs`, as a tutor on the decimal
/// tapes is written. Where there is no action, it stays in its state.
pub(super) fn tabulate<S: Copy + Eq + Hash>(
    inputs: &Alphabet,
    start: S,
    step: impl Fn(S, Symbol) -> Option<(S, String)>,
) -> Result<Machine> {
    let mut search = BreadthFirst::new(start);
    let (mut outputs, mut next, mut emit) = (Alphabet::default(), Vec::new(), Vec::new());
    while let Some(state) = search.pop() {
        for input in inputs.symbols() {
            let (target, action) = step(state, input).unwrap_or((state, NO_OUTPUT.to_owned()));
            next.push(search.number(target));
            emit.push(outputs.intern(&action)?);
        }
    }
    Ok(Machine::from_table(Kind::Mealy, inputs.clone(), outputs, next, emit).minimised())
}

fn seen<'a>(tapes: &'a Tapes, heads: &[usize], cells: &[u8]) -> Seen<'a> {
    let entry = |(&head, &cell): (&usize, &u8)| {
        (&tapes.heads[head].name[..], tapes.under(head).name_of(cell))
    };
    heads.iter().zip(cells).map(entry).collect()
}

fn too_many(state: &impl Debug) -> Error {
    let state = shortened(&format!("{state:?}"), 60);
    error!(
        "the tutor has too many states to unfold: the limit is {MOST_STATES} states, and \
         {MOST_CALLS} pairs of a state and an observation"
    )
    .of_kind(ErrorKind::Limit)
    .with_help(format!(
        "one of its states is {state}. What grows with the problem, such as a count, belongs on a \
         work tape"
    ))
}

/// `cause`, with its kind and its help, after the words `place`.
pub(super) fn within(cause: Error, place: impl std::fmt::Display) -> Error {
    let error = error!("{place}: {cause}").of_kind(cause.kind());
    match cause.help() {
        Some(help) => error.with_help(help),
        None => error,
    }
}

/// The tutor that acts as `machine` does, whose symbols may be spelled in any way.
pub(super) fn unfold_machine(tapes: &Tapes, machine: &Machine) -> Result<Machine> {
    ensure!(
        machine.kind() == Kind::Mealy,
        "this is a {}, and a tutor is a Mealy machine",
        machine.kind()
    );
    let mut symbols = FxHashMap::<Seen, Vec<Symbol>>::default();
    for (input, name) in (0..).zip(machine.alphabet().names()) {
        let (heads, cells) = match &name[..] {
            START => Default::default(),
            _ => (tapes.observation(name))
                .map_err(|cause| within(cause, format_args!("in the observation {name:?}")))?,
        };
        let spellings = symbols.entry(seen(tapes, &heads, &cells)).or_default();
        spellings.push(input);
    }
    let none = machine.outputs().symbol(NO_OUTPUT);
    let named = |state| NamedState(state, machine.state_name(state));
    let mut is_used = vec![false; machine.state_count() * machine.alphabet().len()];
    let mut is_reached = vec![false; machine.state_count()];
    let index =
        |state: State, input: Symbol| state as usize * machine.alphabet().len() + input as usize;
    let acts = |state, input| Some(machine.step_output(state, input)) != none;
    let unfolded = unfold(
        tapes,
        named(machine.start()),
        |&NamedState(state, _), seen| {
            is_reached[state as usize] = true;
            let &input = symbols
                .get(seen)?
                .iter()
                .find(|&&input| acts(state, input))?;
            is_used[index(state, input)] = true;
            let action = machine.outputs().name(machine.step_output(state, input));
            Some((named(machine.next(state, input)), action.to_owned()))
        },
    )?;
    // An edge on other heads than those that are read is nearly always a slip of the pen.
    let is_idle = |&(state, input, _): &(State, Symbol, State)| {
        is_reached[state as usize] && acts(state, input) && !is_used[index(state, input)]
    };
    match machine.transitions().find(is_idle) {
        None => Ok(unfolded),
        Some((state, input, _)) => Err(error!(
            "in state {:?} the tapes never show {:?}",
            machine.state_name(state),
            machine.alphabet().name(input)
        )
        .with_help(
            "the first observation is start. Each other lists the heads that the action before it \
             marked with ? or, if it marked none, those of every input and work tape",
        )),
    }
}

/// A machine's state, which messages call by its name.
#[derive(Clone, PartialEq, Eq, Hash)]
struct NamedState<'a>(State, std::borrow::Cow<'a, str>);

impl Debug for NamedState<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.1.fmt(f)
    }
}
