//! What a controller can observe on its tapes and do to them. Nothing here knows a task's answers,
//! so a proof may rely on it.
//!
//! A task declares its [`Tapes`], and an [`Environment`] says what a controller's symbols mean on
//! them. The decimal tapes are one such declaration, with a notation of their own.

mod action;
mod decimal;
mod decimal_protocol;
mod environment;
mod notation;
mod protocol;
mod tapes;

pub(crate) use action::Action;
pub(crate) use decimal::{Decimal, START, Sign, TASKS};
pub(crate) use decimal_protocol::decimal_protocol;
pub(crate) use environment::Environment;
pub use notation::Level;
pub(crate) use notation::{Layout, Observation};
pub(crate) use protocol::protocol;
pub(crate) use tapes::BLANK;
pub use tapes::{Head, Tape, Tapes};

/// The name of every column that the decimal tapes can show, such as `7+_`.
pub(crate) fn column_names() -> impl Iterator<Item = String> {
    let all = Observation::all(Level::Digits, Layout::Columns).into_iter();
    all.filter(|&it| it != Observation::End)
        .map(|it| it.to_string())
}

/// For each set of tapes on which a network with these symbols may be run, the protocol that
/// `machine` needs there. `tapes` are those that the network declares.
pub(crate) fn protocols(
    machine: &crate::machine::Machine,
    tapes: Option<&std::sync::Arc<Tapes>>,
    inputs: &crate::word::Alphabet,
    outputs: &crate::word::Alphabet,
) -> crate::error::Result<Vec<crate::machine::Machine>> {
    if let Some(tapes) = tapes {
        let environment = Environment::declared(tapes.clone(), inputs.clone())?;
        return Ok(vec![protocol(&machine.reordered(inputs)?, &environment)]);
    }
    let mut tapes = match Decimal::of(inputs, outputs) {
        Ok(decimal) if decimal.level == Level::Actions && decimal.tasks[0].0 == START => {
            [Layout::Row, Layout::Columns]
                .map(|layout| Decimal::new(Level::Actions, vec![(START, layout)]))
                .to_vec()
        }
        decimal => Vec::from_iter(decimal),
    };
    tapes.retain(|decimal| decimal.inputs.len() == inputs.len());
    let needed =
        |decimal: &Decimal| Ok(decimal_protocol(&machine.reordered(&decimal.inputs)?, decimal).0);
    tapes.iter().map(needed).collect()
}
