//! The machines that are not finite tables, and a machine of any kind.

use std::path::PathBuf;
use std::sync::Arc;

use nerode::internal::Scalar;
use nerode::{OutputFormat, State, Symbol};
use pyo3::prelude::*;

use crate::error::Raise;
use crate::machine::{Machine, Spelled};

#[derive(Clone, FromPyObject, IntoPyObject)]
pub(crate) enum AnyMachine {
    Finite(Machine),
    Probabilistic(Automaton),
    Transducer(Transducer),
    Pushdown(Pushdown),
}

impl From<nerode::AnyMachine> for AnyMachine {
    fn from(machine: nerode::AnyMachine) -> Self {
        match machine {
            nerode::AnyMachine::Finite(it) => Self::Finite(Machine(it)),
            nerode::AnyMachine::Probabilistic(it) => Self::Probabilistic(Automaton(it)),
            nerode::AnyMachine::Transducer(it) => Self::Transducer(Transducer(it)),
            nerode::AnyMachine::Pushdown(it) => Self::Pushdown(Pushdown(it)),
        }
    }
}

impl From<AnyMachine> for nerode::AnyMachine {
    fn from(machine: AnyMachine) -> Self {
        match machine {
            AnyMachine::Finite(it) => Self::Finite(it.0),
            AnyMachine::Probabilistic(it) => Self::Probabilistic(it.0),
            AnyMachine::Transducer(it) => Self::Transducer(it.0),
            AnyMachine::Pushdown(it) => Self::Pushdown(it.0),
        }
    }
}

/// Declares a class around one of the library's machines, with the methods that all of them have
/// and then its own. PyO3 wants all the methods of a class in one block.
macro_rules! machine_class {
    ($class:ident($machine:ty) { $($methods:tt)* }) => {
        #[pyclass(frozen, eq, from_py_object, module = "nerode._native")]
        #[derive(Clone, PartialEq)]
        pub(crate) struct $class(Arc<$machine>);

        #[pymethods]
        impl $class {
            #[staticmethod]
            fn load(py: Python, path: PathBuf) -> PyResult<Self> {
                py.detach(|| <$machine>::load(path)).map(Arc::new).map(Self).or_raise()
            }

            #[staticmethod]
            fn parse(py: Python, text: &str) -> PyResult<Self> {
                py.detach(|| <$machine>::parse(text)).map(Arc::new).map(Self).or_raise()
            }

            fn to_bytes(&self, py: Python, format: &str) -> PyResult<Vec<u8>> {
                py.detach(|| self.0.to_bytes(OutputFormat::parse(format)?)).or_raise()
            }

            fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
                py.detach(|| self.0.save(path)).or_raise()
            }

            fn alphabet(&self) -> &[String] {
                self.0.alphabet().names()
            }

            fn state_count(&self) -> usize {
                self.0.state_count()
            }

            $($methods)*
        }
    };
}

machine_class!(Automaton(nerode::ProbabilisticAutomaton) {
    fn table(&self) -> Vec<(State, Symbol, State, f64)> {
        self.0.transitions().collect()
    }

    fn ends(&self) -> Vec<f64> {
        self.0.end_probabilities().collect()
    }

    fn log_probability(&self, session: Vec<String>) -> f64 {
        self.0.log_probability(&session)
    }

    fn support(&self) -> PyResult<Machine> {
        self.0.support().map(Machine::from).or_raise()
    }
});

machine_class!(Transducer(nerode::Transducer) {
    fn answer(&self, input: &str) -> PyResult<String> {
        self.0.answer(input).or_raise()
    }

    fn shape(&self) -> String {
        self.0.shape()
    }

    fn formula(&self) -> Option<&str> {
        self.0.formula()
    }

    fn listing(&self) -> Vec<String> {
        self.0.listing()
    }
});

machine_class!(Pushdown(nerode::Pushdown) {
    fn accepts(&self, word: Spelled) -> PyResult<bool> {
        Ok(self.0.accepts(&word.over(self.0.alphabet()).or_raise()?))
    }

    fn depth(&self, word: Spelled) -> PyResult<usize> {
        Ok(self.0.depth(&word.over(self.0.alphabet()).or_raise()?))
    }
});
