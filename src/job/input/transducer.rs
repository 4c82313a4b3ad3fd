//! An input that is a transducer.

use std::sync::Arc;

use super::{Identity, Input, Object};
use crate::error::Result;
use crate::format::{ReadOptions, transducer};
use crate::tape::Level;
use crate::transducer::Transducer;

impl Input {
    /// The transducer, if this is one. A pipe is not looked into.
    pub(crate) fn transducer(&self) -> Result<Option<Arc<Transducer>>> {
        let identity = self.identify(Level::default(), ReadOptions::default());
        let read = match (identity, self.text(), self.path()) {
            (Ok(Identity::Memory(Object::Transducer(own))), ..) => return Ok(Some(own.clone())),
            (Ok(Identity::Text), Some(text), _) if transducer::json::resembles(text) => {
                Transducer::from_json(text).map_err(|error| error.in_file(self.place()))
            }
            (Ok(Identity::Text), _, Some(path)) if transducer::is_in(path) => {
                Transducer::load(path)
            }
            _ => return Ok(None),
        };
        Ok(Some(Arc::new(read?)))
    }
}

impl From<Transducer> for Input {
    fn from(transducer: Transducer) -> Self {
        Self::in_memory("transducer", Object::Transducer(Arc::new(transducer)))
    }
}
