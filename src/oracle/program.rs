//! Any program as an oracle. It answers each line with a line, and a line is a whole word or, after
//! a reset, one input.

use std::path::Path;
use std::time::{Duration, Instant};

use super::answers::oracle_error;
use super::child::{Child, LONGEST_LINE, Silence};
use super::lines;
use super::remembered::Remembered;
use super::source::{Response, Source};
use super::vote::Voter;
use crate::error::{Error, Result, ensure, error};
use crate::machine::Kind;
use crate::monitor::Progress;
use crate::random::fingerprint;
use crate::word::{Alphabet, Symbol, Word};

/// How long a wait for an answer goes without a look at the monitor.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// How a program is run.
#[derive(Clone, Copy)]
pub(crate) struct Launch<'a> {
    pub(crate) command: &'a str,
    /// The line that goes before each word, if the program takes a step at a time.
    pub(crate) reset: Option<&'a str>,
    pub(crate) copies: usize,
    /// The lead that an output needs in a vote, and how often in a row a copy may fail.
    pub(crate) repeats: usize,
    pub(crate) timeout: Duration,
}

pub(crate) type Program<'a> = Remembered<Copies<'a>>;

impl<'a> Program<'a> {
    /// Answers are kept beside `out`, in a file named after the command and the alphabet.
    pub(crate) fn start(
        launch: Launch<'a>,
        inputs: Alphabet,
        kind: Option<Kind>,
        out: Option<&Path>,
        progress: &'a Progress<'a>,
    ) -> Result<Self> {
        let mut identity = [launch.command, &inputs.names().join("\n")].join("\n");
        if let Some(reset) = launch.reset {
            identity += &format!("\n\n{reset}\n{}", kind.map_or("", Kind::name));
        }
        let mut voter = Copies::voter(launch, inputs, progress)?;
        voter.source.is_resumable = out.is_some();
        let mut program = Self::of(voter, usize::MAX, kind, "program");
        if let Some(out) = out {
            let mut path = out.as_os_str().to_owned();
            let hash = fingerprint(identity.bytes()) >> 32;
            path.push(format!(".{hash:08x}.queries"));
            program.resume(Path::new(&path), launch.reset.is_some())?;
        }
        Ok(program)
    }
}

/// The running copies of a program. They take the words of a batch in turn.
pub(crate) struct Copies<'a> {
    launch: Launch<'a>,
    inputs: Alphabet,
    /// Each is started when it is first needed.
    children: Vec<Child>,
    has_answered: bool,
    is_resumable: bool,
    /// Whether it answers only once its input ends, and so is started anew for each batch.
    pub(crate) is_restarted: bool,
    /// How often a copy ended or hung, and was replaced.
    pub(crate) replaced: usize,
    progress: &'a Progress<'a>,
}

impl<'a> Copies<'a> {
    pub(crate) fn voter(
        launch: Launch<'a>,
        inputs: Alphabet,
        progress: &'a Progress<'a>,
    ) -> Result<Voter<Self>> {
        if let Some(reset) = launch.reset {
            ensure!(!reset.contains(['\n', '\r']), "--reset takes one line");
            if inputs.find(reset).is_some() {
                let error = error!("{reset:?} is both an input and the reset");
                return Err(error.with_help("give --reset a line that is no input"));
            }
        }
        let copies = Self {
            launch,
            inputs: inputs.clone(),
            children: Vec::new(),
            has_answered: false,
            is_resumable: false,
            is_restarted: false,
            replaced: 0,
            progress,
        };
        Ok(Voter::new(copies, inputs, launch.repeats))
    }

    fn put(
        &mut self,
        words: &[&Word],
        kind: Option<Kind>,
        take: &mut dyn FnMut(Response) -> Result<()>,
    ) -> Result<()> {
        let copies = self.launch.copies.max(1).min(words.len());
        for copy in self.children.len()..copies {
            self.children.push(Child::start(self.launch.command, copy)?);
        }
        self.check_quiet()?;
        for copy in 0..copies {
            self.send(copy, words[copy..].iter().step_by(copies));
        }
        for (index, word) in words.iter().enumerate() {
            let copy = index % copies;
            let mut failures = 0;
            let answer = loop {
                let silence = match self.answer(copy, word)? {
                    Ok(lines) => break lines,
                    Err(silence) => silence,
                };
                failures += 1;
                if failures >= self.launch.repeats || matches!(silence, Silence::Endless) {
                    return Err(self.explain(silence, word));
                }
                self.replace(copy)?;
                self.send(copy, words[index..].iter().step_by(copies));
            };
            self.has_answered = true;
            let response = match self.launch.reset {
                Some(_) => lines::of_steps(&answer, &self.inputs, word, kind)?,
                None => lines::of_word(&answer[0], &self.inputs, word, kind)?,
            };
            take(Response { copy, ..response })?;
        }
        self.check_quiet()
    }

    fn send<'w>(&mut self, copy: usize, words: impl Iterator<Item = &'w &'w Word>) {
        let mut text = String::new();
        for word in words {
            if let Some(reset) = self.launch.reset {
                let steps = word.iter().map(|&input| self.inputs.name(input));
                text.extend([reset].into_iter().chain(steps).flat_map(|it| [it, "\n"]));
            } else {
                text.extend([&self.inputs.spell(word), "\n"]);
            }
        }
        self.children[copy].send(text);
        if self.is_restarted {
            self.children[copy].end_input();
        }
    }

    /// The old copy goes before the new one starts, since they may want the same port.
    fn replace(&mut self, copy: usize) -> Result<()> {
        self.children.remove(copy).hurry();
        let child = Child::start(self.launch.command, copy)?;
        self.children.insert(copy, child);
        self.replaced += 1;
        Ok(())
    }

    fn check_quiet(&mut self) -> Result<()> {
        let Some(line) = self.children.iter_mut().find_map(Child::surplus) else {
            return Ok(());
        };
        let line = lines::cut(line.trim());
        let error = error!("the program wrote more lines than it was asked, such as {line:?}");
        Err(oracle_error(error, "write anything but answers to stderr"))
    }

    /// The lines that answer `word`.
    fn answer(&mut self, copy: usize, word: &[Symbol]) -> Result<Result<Vec<String>, Silence>> {
        let count = self.launch.reset.map_or(1, |_| word.len() + 1);
        let mut lines = Vec::with_capacity(count);
        while lines.len() < count {
            match self.wait(copy)? {
                Ok(line) => lines.push(line),
                Err(Silence::TimedOut) if !self.has_answered && lines.is_empty() => {
                    let Some(late) = self.children[copy].last_word() else {
                        return Ok(Err(Silence::TimedOut));
                    };
                    self.is_restarted = true;
                    self.children.iter_mut().for_each(Child::end_input);
                    lines.push(late);
                }
                Err(silence) => return Ok(Err(silence)),
            }
        }
        Ok(Ok(lines))
    }

    /// The next line, unless the time is up or the monitor stops the work.
    fn wait(&mut self, copy: usize) -> Result<Result<String, Silence>> {
        let started = Instant::now();
        loop {
            self.progress.check()?;
            let left = self.launch.timeout.saturating_sub(started.elapsed());
            match self.children[copy].line(left.min(LONGEST_WAIT)) {
                Err(Silence::TimedOut) if left > LONGEST_WAIT => {}
                other => return Ok(other),
            }
        }
    }

    fn explain(&self, silence: Silence, word: &[Symbol]) -> Error {
        let word = self.inputs.shown(word);
        let resume = if self.is_resumable {
            ". Run the same command again to go on from here"
        } else {
            ""
        };
        match silence {
            Silence::Ended(how) => oracle_error(
                error!("the program ended ({how}) before it answered {word}"),
                format_args!("it must answer lines until its input ends{resume}"),
            ),
            Silence::Endless => oracle_error(
                error!(
                    "the program's answer to {word} passes the limit of {} MB with no end of line",
                    LONGEST_LINE >> 20
                ),
                "end each answer with a newline",
            ),
            Silence::TimedOut => {
                let seconds = self.launch.timeout.as_secs_f64();
                let also = self.launch.reset.map_or("", |_| "answer the reset too, ");
                oracle_error(
                    error!("the program hangs: it gave no answer to {word} in {seconds} s"),
                    format_args!(
                        "{also}flush its output after each line, or raise --timeout{resume}"
                    ),
                )
            }
        }
    }

    /// Each copy may take a while to end, so all do so at once.
    fn end(&mut self) {
        let is_hurried = self.progress.should_stop();
        std::thread::scope(|scope| {
            for child in self.children.drain(..) {
                scope.spawn(move || is_hurried.then(|| child.hurry()));
            }
        });
    }
}

impl Source for Copies<'_> {
    fn ask(
        &mut self,
        words: &[&Word],
        kind: Option<Kind>,
        take: &mut dyn FnMut(Response) -> Result<()>,
    ) -> Result<()> {
        // If the reset gets no answer, the next word's lines would be taken for this one's.
        if self.launch.reset.is_some() && !self.has_answered && words.len() > 1 {
            self.ask(&words[..1], kind, take)?;
            return self.ask(&words[1..], kind, take);
        }
        let result = self.put(words, kind, take);
        if result.is_err() || self.is_restarted {
            self.end();
        }
        result
    }
}

impl Drop for Copies<'_> {
    fn drop(&mut self) {
        self.end();
    }
}
