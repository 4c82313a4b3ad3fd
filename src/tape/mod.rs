//! What a controller can observe on its tapes and do to them. Nothing here knows a task's answers,
//! so a proof may rely on it.
//!
//! A task declares its [`Tapes`], and an [`Environment`] says what a controller's symbols mean on
//! them. The decimal tapes are one such declaration, with a notation of their own.

mod action;
mod decimal;
mod environment;
mod protocol;
mod tapes;

pub(crate) use action::{Action, START};
pub use decimal::Level;
pub(crate) use decimal::{Arity, Decimal, TASKS, column_names};
pub(crate) use environment::Environment;
pub(crate) use protocol::{protocol, protocols};
pub(crate) use tapes::BLANK;
pub use tapes::{Head, Tape, Tapes};
