//! An input that is a pushdown automaton.

use std::sync::Arc;

use super::{Identity, Input, Object};
use crate::error::Result;
use crate::format::{InputFormat, ReadOptions, pushdown};
use crate::pushdown::Pushdown;
use crate::tape::Level;

impl Input {
    /// The format of the pushdown automaton, if this is one. A pipe is not looked into.
    pub(crate) fn pushdown_format(&self) -> Option<InputFormat> {
        match self
            .identify(Level::default(), ReadOptions::default())
            .ok()?
        {
            Identity::Memory(Object::Pushdown(_)) => Some(InputFormat::Json),
            Identity::Text => match self.text() {
                Some(text) => pushdown::format_of(text),
                None => pushdown::format_in(self.path()?),
            },
            _ => None,
        }
    }

    /// The pushdown automaton, if this is one.
    pub(crate) fn pushdown(&self) -> Result<Option<Arc<Pushdown>>> {
        if self.pushdown_format().is_none() {
            return Ok(None);
        }
        let identity = self.identify(Level::default(), ReadOptions::default())?;
        let read = match (identity, self.text()) {
            (Identity::Memory(Object::Pushdown(own)), _) => return Ok(Some(own.clone())),
            (_, Some(text)) => Pushdown::parse(text).map_err(|error| error.in_file(self.place())),
            (_, None) => Pushdown::load(self.place()),
        };
        Ok(Some(Arc::new(read?)))
    }
}

impl From<Pushdown> for Input {
    fn from(pushdown: Pushdown) -> Self {
        Self::in_memory("pushdown automaton", Object::Pushdown(Arc::new(pushdown)))
    }
}
