//! A context-free language: its rules, and what they say of a word.

use serde::{Deserialize, Serialize};

use super::counts::NormalForm;
use super::earley::Recogniser;
use super::rules::{Part, Rules};
use crate::error::Result;
use crate::word::{Alphabet, Symbol, Word};

/// A named context-free language.
#[derive(Debug, Clone)]
pub(crate) struct ContextFree {
    name: String,
    text: String,
    pub(super) rules: Rules,
    pub(super) normal_form: NormalForm,
    recogniser: Recogniser,
}

/// A context-free language as a checkpoint holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredGrammar {
    alphabet: Alphabet,
    rules: String,
}

impl StoredGrammar {
    pub(crate) fn restored(&self, name: &str) -> Result<ContextFree> {
        ContextFree::parse(name, &self.rules, 1, Some(self.alphabet.clone()))
    }
}

impl ContextFree {
    /// Reads rules in NLTK's notation, which begin on `first_line` of their file.
    pub(crate) fn parse(
        name: &str,
        text: &str,
        first_line: usize,
        alphabet: Option<Alphabet>,
    ) -> Result<Self> {
        let rules = Rules::parse(text, first_line, alphabet)?;
        Ok(Self {
            name: name.to_owned(),
            text: text.to_owned(),
            normal_form: NormalForm::new(&rules),
            recogniser: Recogniser::new(&rules),
            rules,
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn alphabet(&self) -> &Alphabet {
        &self.rules.terminals
    }

    pub(crate) fn stored(&self) -> StoredGrammar {
        StoredGrammar {
            alphabet: self.alphabet().clone(),
            rules: self.text.clone(),
        }
    }

    /// Its alphabet and its rules as lines of text, which no comment or spacing changes.
    pub(crate) fn declaration(&self) -> impl Iterator<Item = String> {
        let rules = self.rules.rules.iter().map(|rule| {
            let parts = rule.right.iter().map(|part| match part {
                Part::Terminal(terminal) => format!(" '{terminal}"),
                Part::Nonterminal(nonterminal) => format!(" {nonterminal}"),
            });
            format!("{}:{}", rule.left, String::from_iter(parts))
        });
        let names = self.alphabet().names().iter().cloned();
        names.chain([self.rules.start.to_string()]).chain(rules)
    }

    pub(crate) fn accepts(&self, word: &[Symbol]) -> bool {
        self.labels(word)[word.len()] == 1
    }

    /// For each prefix of `word`, the empty one first, 1 if it is in the language and otherwise 0.
    pub(crate) fn labels(&self, word: &[Symbol]) -> Word {
        self.recogniser.labels(word)
    }

    /// How deeply `word` is nested: the most rules that are begun and unfinished after any of its
    /// symbols. A rule of which only one last nonterminal is left counts as finished. Symbols after
    /// the first that no word of the language could have are not read.
    pub(crate) fn depth(&self, word: &[Symbol]) -> usize {
        self.recogniser.depth(word)
    }
}
