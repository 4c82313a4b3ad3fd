//! What a job is given: a name, a file, text, or one of our objects.

use std::collections::HashMap;
use std::path::PathBuf;

use nerode::internal::sample_over_names;
use nerode::{InputFormat, Symbol, Word, job};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyList, PyString, PyTuple};

use crate::any_machine::AnyMachine;
use crate::error::Raise;
use crate::model::{Certificate, Model};
use crate::tutor::Tutor;

#[pyclass(frozen, from_py_object, module = "nerode._native")]
#[derive(Clone)]
pub(crate) struct Input(pub(crate) job::Input);

#[derive(FromPyObject)]
enum Source {
    Machine(AnyMachine),
    Model(Model),
    Certificate(Certificate),
    Tutor(Tutor),
    NameOrFile(String),
    File(PathBuf),
}

#[pymethods]
impl Input {
    #[new]
    fn new(source: Source) -> Self {
        Self(match source {
            Source::Machine(machine) => nerode::AnyMachine::from(machine).into(),
            Source::Model(model) => model.0.into(),
            Source::Certificate(certificate) => nerode::Certificate::clone(&certificate.0).into(),
            Source::Tutor(tutor) => nerode::Tutor::clone(&tutor.0).into(),
            Source::NameOrFile(name) => name.into(),
            Source::File(path) => path.into(),
        })
    }

    /// An empty input, for a job whose settings give a program instead.
    #[staticmethod]
    fn nothing() -> Self {
        Self(job::Input::default())
    }

    /// `draw` takes a length and a seed, and returns an input and its answer.
    #[staticmethod]
    fn of_generator(draw: Py<PyAny>) -> Self {
        Self(crate::generator::input(draw))
    }

    fn named(&self, name: &str) -> Self {
        Self(self.0.clone().named(name))
    }

    /// An input of text: CSV if it is a table, and otherwise JSON Lines.
    #[staticmethod]
    fn of_text(text: &str, is_table: bool) -> Self {
        let format = if is_table {
            InputFormat::Table
        } else {
            InputFormat::Jsonl
        };
        Self(job::Input::from_text(text, Some(format)).named("sample"))
    }

    /// The commonest sample, read without going through text: pairs of a word and a truth value.
    /// Also returns an object for each symbol. `None` if the pairs are of any other form.
    #[staticmethod]
    fn of_pairs<'py>(
        pairs: &Bound<'py, PyList>,
    ) -> PyResult<Option<(Self, Vec<Bound<'py, PyAny>>)>> {
        let mut symbols = Interner::new();
        let mut words = Vec::with_capacity(pairs.len());
        for pair in pairs {
            match symbols.pair(&pair)? {
                Some(labelled) => words.push(labelled),
                None => return Ok(None),
            }
        }
        let sample = sample_over_names(&symbols.names, words).or_raise()?;
        Ok(Some((Self(sample.into()), symbols.objects)))
    }
}

const RECENT: usize = 1024;

/// Numbers symbols by their `str`.
struct Interner<'py> {
    names: Vec<String>,
    objects: Vec<Bound<'py, PyAny>>,
    numbers: HashMap<String, Symbol>,
    /// Objects that were met lately, by address. Most samples use the same few over and over.
    recent: [Option<(Bound<'py, PyAny>, Symbol)>; RECENT],
    letters: [Option<Symbol>; 128],
}

impl<'py> Interner<'py> {
    fn new() -> Self {
        Self {
            names: Vec::new(),
            objects: Vec::new(),
            numbers: HashMap::new(),
            recent: [const { None }; _],
            letters: [None; _],
        }
    }

    fn pair(&mut self, pair: &Bound<'py, PyAny>) -> PyResult<Option<(Word, bool)>> {
        let Some(pair) = pair.cast::<PyTuple>().ok().filter(|pair| pair.len() == 2) else {
            return Ok(None);
        };
        let label = pair.get_item(1)?;
        let accepts = match label.cast::<PyBool>() {
            Ok(label) => label.is_true(),
            Err(_) if !label.is_exact_instance_of::<PyInt>() => return Ok(None),
            Err(_) => match label.extract() {
                Ok(digit @ (0u8 | 1)) => digit == 1,
                _ => return Ok(None),
            },
        };
        Ok(self.word(&pair.get_item(0)?)?.map(|word| (word, accepts)))
    }

    fn word(&mut self, word: &Bound<'py, PyAny>) -> PyResult<Option<Word>> {
        if let Ok(tuple) = word.cast::<PyTuple>() {
            let mut symbols = Word::with_capacity(tuple.len());
            for item in tuple.iter_borrowed() {
                symbols.push(self.symbol(&item)?);
            }
            return Ok(Some(symbols));
        }
        if let Ok(list) = word.cast::<PyList>() {
            return self.word(list.to_tuple().as_any());
        }
        let Ok(text) = word.cast::<PyString>() else {
            return Ok(None);
        };
        let text = text.to_str()?;
        // Any other text may have spaces between its symbols, or be a sign for the empty word.
        if !text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Ok(None);
        }
        let mut symbols = Word::with_capacity(text.len());
        for byte in text.bytes() {
            symbols.push(match self.letters[usize::from(byte)] {
                Some(symbol) => symbol,
                None => {
                    let letter = PyString::new(word.py(), &char::from(byte).to_string());
                    let symbol = self.symbol(letter.as_any())?;
                    *self.letters[usize::from(byte)].insert(symbol)
                }
            });
        }
        Ok(Some(symbols))
    }

    #[inline]
    fn symbol(&mut self, object: &Bound<'py, PyAny>) -> PyResult<Symbol> {
        // Objects are at least 16 bytes apart.
        let slot = object.as_ptr() as usize / 16 % RECENT;
        match &self.recent[slot] {
            Some((known, symbol)) if known.as_ptr() == object.as_ptr() => Ok(*symbol),
            _ => self.symbol_by_name(object, slot),
        }
    }

    #[cold]
    fn symbol_by_name(&mut self, object: &Bound<'py, PyAny>, slot: usize) -> PyResult<Symbol> {
        let name = object.str()?;
        let name = name.to_str()?;
        let symbol = self.numbers.get(name).copied().unwrap_or_else(|| {
            let symbol = self.names.len() as Symbol;
            self.names.push(name.to_owned());
            self.objects.push(object.clone());
            self.numbers.insert(name.to_owned(), symbol);
            symbol
        });
        self.recent[slot] = Some((object.clone(), symbol));
        Ok(symbol)
    }
}
