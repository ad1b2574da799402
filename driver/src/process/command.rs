//! Starting a tool.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use rustix::process::Pid;
use rustix::stdio;

use super::running::{Process, Running};
use super::{Servers, file_holding, unfinished};
use crate::error::{AtPath, Result};

/// Past this many bytes of arguments, a tool gets them in a response file.
const LONGEST_COMMAND_LINE: usize = 100_000;

enum Input {
    Bytes(Vec<u8>),
    Pipe(PipeReader),
}

/// A tool and its arguments. `Session::command` makes one.
#[must_use]
pub struct Command {
    inner: std::process::Command,
    scratch: PathBuf,
    input: Option<Input>,
    shown: bool,
    skips_driver: bool,
    is_last: bool,
    /// `None` for a tool that a build runs too seldom for a server.
    servers: Option<Arc<Servers>>,
}

impl Command {
    pub fn new(program: &Path, scratch: &Path, shown: bool, servers: Option<Arc<Servers>>) -> Self {
        let (inner, scratch) = (std::process::Command::new(program), scratch.to_owned());
        Self { inner, scratch, input: None, shown, skips_driver: false, is_last: false, servers }
    }

    /// A hint that no other run of this tool will start.
    pub fn last_if(self, is_last: bool) -> Self {
        Self { is_last, ..self }
    }

    /// For flang.
    pub fn skipping_driver(self, skips_driver: bool) -> Self {
        Self { skips_driver, ..self }
    }

    pub fn arg(mut self, word: impl AsRef<OsStr>) -> Self {
        self.inner.arg(word);
        self
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.inner.args(words);
        self
    }

    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(Input::Bytes(bytes.into()));
        self
    }

    /// flang's driver starts its front end as a second process, which no server could spare us. So ask it for that
    /// command. Where it has more to do or to say, it is left to do so.
    fn without_flang_driver(self) -> Result<Self> {
        let sibling = || Self::new(self.inner.get_program().as_ref(), &self.scratch, false, self.servers.clone());
        let asked = sibling().arg("-###").args(self.inner.get_args()).spawn_as_given(true)?.finish()?;
        let steps: Vec<_> = asked.stderr.lines().filter(|line| line.starts_with(" \"")).map(shlex::split).collect();
        let is_quiet = asked.status.success() && !asked.stderr.contains("warning: ");
        Ok(match &steps[..] {
            [Some(words)] if is_quiet && words.get(1).is_some_and(|word| word == "-fc1") => {
                Self { inner: sibling().inner, ..self }.args(&words[1..])
            }
            _ => self,
        })
    }

    /// Runs with the user's standard output and error.
    pub fn run(self) -> Result<()> {
        self.spawn(false)?.finish()?.succeeded().map(drop)
    }

    /// Gives standard output. Standard error is in the error on failure, and otherwise dropped.
    pub fn read(self) -> Result<Vec<u8>> {
        Ok(self.start()?.finish()?.succeeded()?.stdout)
    }

    /// Starts the tool with both outputs captured.
    pub fn start(self) -> Result<Running> {
        self.spawn(true)
    }

    /// The same, with its input still to be written. The tool sets itself up meanwhile.
    pub fn start_early(self) -> Result<(Running, PipeWriter)> {
        let (reader, writer) = io::pipe().at("a pipe")?;
        // So that writing seldom waits. The system may refuse.
        let _ = rustix::pipe::fcntl_setpipe_size(&writer, 1 << 20);
        Ok((Self { input: Some(Input::Pipe(reader)), ..self }.start()?, writer))
    }

    fn spawn(self, is_captured: bool) -> Result<Running> {
        if self.skips_driver { self.without_flang_driver()? } else { self }.spawn_as_given(is_captured)
    }

    fn spawn_as_given(mut self, is_captured: bool) -> Result<Running> {
        let tool = self.inner.get_program().to_string_lossy().into_owned();
        let words = || self.inner.get_args().map(OsStr::to_string_lossy);
        if self.shown {
            // Not in clang's own form, which build systems read to find the linker's command.
            let quoted: Vec<_> = words().map(|word| shlex::try_quote(&word).unwrap_or_default().into_owned()).collect();
            eprintln!("ompcc: {tool} {}", quoted.join(" "));
        }
        if words().map(|word| word.len()).sum::<usize>() > LONGEST_COMMAND_LINE {
            let (mut file, path) =
                tempfile::NamedTempFile::new_in(&self.scratch).at(&self.scratch)?.keep().at(&self.scratch)?;
            file.write_all(crate::cli::words::join(words()).as_bytes()).at(&path)?;
            self.inner = std::process::Command::new(&tool);
            self.inner.arg(format!("@{}", path.display()));
        }
        let output = || is_captured.then(|| file_holding(b"")).transpose().at(&tool);
        let input = self.input.take().map(|input| match input {
            Input::Bytes(bytes) => file_holding(&bytes),
            Input::Pipe(reader) => Ok(OwnedFd::from(reader).into()),
        });
        let (input, outputs) = (input.transpose().at(&tool)?, [output()?, output()?]);
        let child = self.launch([&input, &outputs[0], &outputs[1]].map(Option::as_ref)).at(&tool)?;
        Ok(Running::new(child, outputs, tool))
    }

    /// The standard streams that are not given are the user's.
    fn launch(&mut self, given: [Option<&File>; 3]) -> io::Result<Process> {
        if let Some(servers) = self.servers.as_ref().filter(|_| !self.is_last) {
            servers.preload(self.inner.get_program().as_ref(), &self.scratch);
        }
        let own = [stdio::stdin(), stdio::stdout(), stdio::stderr()];
        let streams = [0, 1, 2].map(|index| given[index].map_or(own[index], File::as_fd));
        let _no_signal_meanwhile = unfinished();
        if let Some(copy) = self.servers.as_ref().and_then(|servers| servers.launch(&self.inner, streams, self.is_last))
        {
            return Ok(copy);
        }
        let [input, output, error] = streams.map(|stream| stream.try_clone_to_owned().map(Stdio::from));
        let child = self.inner.env("TMPDIR", &self.scratch).stdin(input?).stdout(output?).stderr(error?).spawn()?;
        Ok(Process { id: Pid::from_child(&child), report: None })
    }
}
