//! How a black box is reached, and how much it is asked.

use std::time::Duration;

use crate::context::Context;
use crate::error::Result;
use crate::evaluate::Truth;
use crate::job::program::{ProgramSettings, note_troubles};
use crate::job::settings::settings;
use crate::learn::active::QueryBudget;
use crate::monitor::Progress;
use crate::oracle::{BlackBox, Function, Program, Reply};
use crate::word::{Alphabet, Word};

/// How many words a program is asked again at the end, to expose one that is random.
const RECHECKS: usize = 20;
/// No word takes more than one part in this many of the symbols.
const PARTS_FOR_A_KNOWN_LIMIT: usize = 20;
/// The smaller part that one word may take if the model has not said how much it can read.
const PARTS_FOR_NO_LIMIT: usize = 1000;
const IGNORED: &str = "on a model that is no black box";

settings! {
    /// A model that can only be asked.
    pub struct BlackBoxSettings under "Black boxes" {
        /// In place of a model, a shell command that reads a word a line and answers each with a
        /// line.
        exec: Option<String> => value("CMD");
        /// Its longest input: no longer word is asked.
        longest: Option<usize> => range(1, u32::MAX);
        /// How long to wait for one answer of a program.
        timeout: Duration = Duration::from_secs(30) => value("SECONDS"), range(0.001, 1e6);
        /// How the program is run.
        program: ProgramSettings;
    }
}

impl BlackBoxSettings {
    pub(in crate::job) fn warn_if_given(&self, context: &Context) {
        context.warn_of_ignored("--longest", self.longest.is_some(), IGNORED);
        context.warn_of_ignored("--timeout", self.is_given("timeout"), IGNORED);
        context.warn_of_ignored("--reset", self.program.reset.is_some(), IGNORED);
        context.warn_of_ignored("--copies", self.program.copies > 1, IGNORED);
        context.warn_of_ignored("--repeats", self.program.repeats > 1, IGNORED);
    }

    /// `ask`, in place of a program, as a black box that answers as `truth` does.
    pub(in crate::job) fn function<F: FnMut(&[&Word]) -> Result<Vec<Reply>>>(
        &self,
        ask: F,
        batch: usize,
        alphabet: &Alphabet,
        truth: Truth,
    ) -> Result<Function<F>> {
        self.program.check_no_program(&self.exec, "a function")?;
        let kind = Some(truth.kind());
        Function::new(ask, batch, self.program.repeats, alphabet.clone(), kind)
    }

    /// Runs `test` on a program that reads the symbols of `truth`, and answers as it does.
    pub(in crate::job) fn with_program<T>(
        &self,
        command: &str,
        truth: Truth,
        progress: &Progress,
        context: &Context,
        test: impl FnOnce(&mut dyn BlackBox) -> Result<T>,
    ) -> Result<T> {
        let inputs = truth.alphabet().clone();
        let kind = Some(truth.kind());
        let launch = self.program.launch(command, self.timeout);
        let mut program = Program::start(launch, inputs, kind, None, progress)?;
        let result = test(&mut program)?;
        program.recheck(RECHECKS)?;
        note_troubles(&program.voter, context);
        Ok(result)
    }
}

settings! {
    /// How much a black box is asked in search of a counterexample.
    pub struct QuerySettings under "Black boxes" {
        /// The most words to ask.
        max_queries: usize = 50_000 => range(1, u32::MAX);
        /// The most symbols in all those words together.
        max_symbols: usize = 2_000_000 => range(1, 200_000_000);
    }
}

impl QuerySettings {
    pub(in crate::job) fn warn_if_given(&self, context: &Context) {
        for (flag, is_given) in [
            ("--max-queries", self.is_given("max_queries")),
            ("--max-symbols", self.is_given("max_symbols")),
        ] {
            context.warn_of_ignored(flag, is_given, IGNORED);
        }
    }

    /// `longest` is the model's limit, and `max_length` the user's.
    pub(in crate::job) fn budget(&self, longest: Option<usize>, max_length: usize) -> QueryBudget {
        let affordable = self.max_symbols / PARTS_FOR_A_KNOWN_LIMIT;
        let usual = (self.max_symbols / PARTS_FOR_NO_LIMIT).max(100);
        QueryBudget {
            words: self.max_queries,
            symbols: self.max_symbols,
            longest: longest.unwrap_or(usual).min(affordable).min(max_length),
        }
    }
}
