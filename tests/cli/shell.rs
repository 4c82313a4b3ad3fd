//! Running the binary in a scratch folder.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use nerode::{Checkpoint, Model};
use serde_json::Value;

pub struct Shell(tempfile::TempDir);

pub struct Done {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    /// A folder that holds a copy of each fixture.
    pub fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        let entries =
            ["tests/fixtures", "tests/pytorch"].map(|folder| std::fs::read_dir(folder).unwrap());
        for entry in entries.into_iter().flatten().map(Result::unwrap) {
            std::fs::copy(entry.path(), shell.0.path().join(entry.file_name())).unwrap();
        }
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn model(&self, name: &str) -> Arc<Model> {
        let checkpoint = Checkpoint::load(self.path(name)).unwrap();
        checkpoint.into_model().unwrap()
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nerode"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Done {
        self.pipe("", line)
    }

    pub fn pipe(&self, input: &str, line: &str) -> Done {
        let mut child = self.command(line).spawn().unwrap();
        // A command that refuses its arguments may be gone before this is written.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Done {
            status: output.status.code().unwrap(),
            stdout,
            stderr,
        }
    }

    /// The JSON lines of a command that must end with `status`.
    #[track_caller]
    pub fn json(&self, line: &str, status: i32) -> Vec<Value> {
        let done = self.run(&format!("{line} --json"));
        assert_eq!(
            done.status, status,
            "{line}: {}{}",
            done.stdout, done.stderr
        );
        done.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Asserts that the command gives one error, which says `expected`.
    #[track_caller]
    pub fn refuses(&self, line: &str, expected: &str) {
        let Done { status, stderr, .. } = self.run(line);
        assert_eq!(
            (status, stderr.matches("error:").count()),
            (2, 1),
            "{line}: {stderr}"
        );
        assert!(stderr.contains(expected), "{line}: {stderr}");
    }
}
