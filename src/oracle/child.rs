//! A running program that answers each line with a line.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

pub(super) const LONGEST_LINE: usize = 1 << 24;
/// How many reads of its output may wait to be looked at. Each has at most 8 kB.
const WAITING_READS: usize = 64;
/// How long a program is given to end by itself, or to answer once its input has ended.
const GRACE: Duration = Duration::from_secs(2);
/// How long a program is given to end if it has hung, or the user is waiting.
const SHORT_GRACE: Duration = Duration::from_millis(50);
/// Ends its process group, unless it reads a line. A server gets a moment to clean up.
#[cfg(unix)]
const GUARD: &str = "read line || { trap '' TERM; kill -s TERM 0; sleep 0.2; kill -s KILL 0; }";

pub(super) struct Child {
    process: std::process::Child,
    guard: Option<std::process::Child>,
    /// Threads do the writing and reading, so that a full pipe blocks neither side.
    input: Option<Sender<String>>,
    output: Receiver<Vec<u8>>,
    /// What has come and not been taken: whole lines, and the beginning of one more.
    lines: VecDeque<String>,
    unfinished: Vec<u8>,
    grace: Duration,
}

pub(super) enum Silence {
    TimedOut,
    Endless,
    /// How it ended.
    Ended(String),
}

fn shell(command: &str) -> Command {
    let [program, flag] = if cfg!(windows) {
        ["cmd", "/C"]
    } else {
        ["sh", "-c"]
    };
    let mut shell = Command::new(program);
    shell.args([flag, command]);
    shell
}

/// Puts `program`, and all that it starts, in a process group of their own, with a guard that kills
/// the group if its input ends without a line. So the program goes however this process ends.
#[cfg(unix)]
fn guard(program: &mut Command) -> std::io::Result<Option<std::process::Child>> {
    use std::os::unix::process::CommandExt;

    let guard = shell(GUARD)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    program.process_group(guard.id().cast_signed());
    Ok(Some(guard))
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> std::io::Result<Option<std::process::Child>> {
    Ok(None)
}

impl Child {
    /// `copy` is its number among the copies that run at once.
    pub(super) fn start(command: &str, copy: usize) -> Result<Self> {
        let mut shell = shell(command);
        let failed = |cause| Error::io("cannot start the program", &cause);
        let guard = guard(&mut shell).map_err(failed)?;
        let started = shell
            .env("PYTHONUNBUFFERED", "1")
            .env("NERODE_COPY", copy.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut process = started.map_err(failed)?;
        let (mut stdin, stdout) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .ok_or_else(|| Error::new("the program has no pipes"))?;
        let (input, batches) = mpsc::channel::<String>();
        let (reads, output) = mpsc::sync_channel(WAITING_READS);
        std::thread::spawn(move || {
            batches
                .into_iter()
                .try_for_each(|batch| stdin.write_all(batch.as_bytes()))
        });
        std::thread::spawn(move || {
            let mut reader = BufReader::new(stdout);
            while let Ok(bytes @ [_, ..]) = reader.fill_buf()
                && reads.send(bytes.to_vec()).is_ok()
            {
                let count = bytes.len();
                reader.consume(count);
            }
        });
        Ok(Self {
            process,
            guard,
            input: Some(input),
            output,
            lines: VecDeque::new(),
            unfinished: Vec::new(),
            grace: GRACE,
        })
    }

    /// If the program has ended, the next [`Self::line`] says so.
    pub(super) fn send(&self, lines: String) {
        if let Some(input) = &self.input {
            _ = input.send(lines);
        }
    }

    pub(super) fn end_input(&mut self) {
        self.input = None;
    }

    /// A line that nothing has asked for, if one has come.
    pub(super) fn surplus(&mut self) -> Option<String> {
        self.next_line(Duration::ZERO).ok()
    }

    pub(super) fn line(&mut self, timeout: Duration) -> Result<String, Silence> {
        self.next_line(timeout).map_err(|cause| match cause {
            _ if self.unfinished.len() > LONGEST_LINE => Silence::Endless,
            RecvTimeoutError::Timeout => Silence::TimedOut,
            RecvTimeoutError::Disconnected => Silence::Ended(
                self.status()
                    .map_or("it closed its output".to_owned(), |status| {
                        status.to_string()
                    }),
            ),
        })
    }

    fn next_line(&mut self, timeout: Duration) -> Result<String, RecvTimeoutError> {
        let deadline = Instant::now() + timeout;
        while self.lines.is_empty() && self.unfinished.len() <= LONGEST_LINE {
            let bytes = match self
                .output
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                // The last line needs no end.
                Err(RecvTimeoutError::Disconnected) if !self.unfinished.is_empty() => vec![b'\n'],
                read => read?,
            };
            for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
                self.unfinished.extend(piece);
                if piece.ends_with(b"\n") {
                    let line = String::from_utf8_lossy(&self.unfinished);
                    let line = line.trim_end_matches(['\r', '\n']);
                    self.lines.push_back(line.to_owned());
                    self.unfinished.clear();
                }
            }
        }
        self.lines.pop_front().ok_or(RecvTimeoutError::Timeout)
    }

    /// The line that it may have held back until its input ended.
    pub(super) fn last_word(&mut self) -> Option<String> {
        self.end_input();
        self.line(GRACE).ok()
    }

    /// Ends it, with no long wait for it to do so by itself.
    pub(super) fn hurry(mut self) {
        self.grace = SHORT_GRACE;
    }

    fn status(&mut self) -> Option<std::process::ExitStatus> {
        let started = Instant::now();
        while started.elapsed() < self.grace && matches!(self.process.try_wait(), Ok(None)) {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.process.try_wait().ok().flatten()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end_input();
        let has_ended = self.status().is_some();
        if let Some(guard) = &mut self.guard {
            // What a program leaves running when it ends by itself is its own affair.
            if let Some(mut order) = guard.stdin.take().filter(|_| has_ended) {
                let _ = order.write_all(b"\n");
            }
            let _ = guard.wait();
        }
        if !has_ended {
            let _ = self.process.kill().and_then(|()| self.process.wait());
        }
    }
}
