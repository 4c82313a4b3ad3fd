//! A running program that answers each line with a line.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::error::{Error, Result, error};

const LONGEST_LINE: u64 = 1 << 24;
/// How long a program is given to end by itself, or to answer once its input has ended.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Child {
    process: std::process::Child,
    /// Threads do the writing and reading, so that a full pipe blocks neither side.
    input: Option<Sender<String>>,
    output: Receiver<String>,
}

pub(super) enum Silence {
    TimedOut,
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

impl Child {
    pub(super) fn start(command: &str) -> Result<Self> {
        let mut shell = shell(command);
        // In a group of its own, all that it starts can be stopped with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        let started = shell
            .env("PYTHONUNBUFFERED", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut process = started.map_err(|cause| error!("cannot start the program: {cause}"))?;
        let (mut stdin, stdout) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .ok_or_else(|| Error::new("the program has no pipes"))?;
        let ((input, batches), (lines, output)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(1024));
        std::thread::spawn(move || {
            batches
                .into_iter()
                .try_for_each(|batch| stdin.write_all(batch.as_bytes()))
        });
        std::thread::spawn(move || {
            let (mut reader, mut line) = (BufReader::new(stdout), Vec::new());
            while (&mut reader)
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut line)
                .is_ok_and(|read| read > 0)
                && lines
                    .send(String::from_utf8_lossy(&line).trim().to_owned())
                    .is_ok()
            {
                line.clear();
            }
        });
        Ok(Self {
            process,
            input: Some(input),
            output,
        })
    }

    /// If the program has ended, the next [`Self::line`] says so.
    pub(super) fn send(&self, lines: String) {
        self.input
            .iter()
            .for_each(|input| _ = input.send(lines.clone()));
    }

    pub(super) fn end_input(&mut self) {
        self.input = None;
    }

    /// A line that nothing has asked for, if one has come.
    pub(super) fn surplus(&self) -> Option<String> {
        self.output.try_recv().ok()
    }

    pub(super) fn line(&mut self, patience: Duration) -> Result<String, Silence> {
        self.output
            .recv_timeout(patience)
            .map_err(|cause| match cause {
                RecvTimeoutError::Timeout => Silence::TimedOut,
                RecvTimeoutError::Disconnected => Silence::Ended(
                    self.status()
                        .map_or("it closed its output".to_owned(), |status| {
                            status.to_string()
                        }),
                ),
            })
    }

    /// The line that it may have held back until its input ended.
    pub(super) fn last_word(&mut self) -> Option<String> {
        self.end_input();
        self.line(GRACE).ok()
    }

    fn status(&mut self) -> Option<std::process::ExitStatus> {
        let started = std::time::Instant::now();
        while started.elapsed() < GRACE && matches!(self.process.try_wait(), Ok(None)) {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.process.try_wait().ok().flatten()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end_input();
        if self.status().is_none() {
            // It has not been waited for, so its number is still its own.
            #[cfg(unix)]
            let _ = shell(&format!("kill -s KILL -- -{}", self.process.id()))
                .stderr(Stdio::null())
                .status();
            let _ = self.process.kill().and_then(|()| self.process.wait());
        }
    }
}
