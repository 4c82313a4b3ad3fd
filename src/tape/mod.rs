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
