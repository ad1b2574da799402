//! What all the steps of one command share.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cache;
use crate::cli::{Persona, Request, SaveTemps, Stage};
use crate::error::Result;
use crate::process::{self, Command, Servers};
use crate::toolchain::{Tool, Toolchain};

pub struct Session {
    pub request: Request,
    pub toolchain: Toolchain,
    scratch: PathBuf,
    servers: Arc<Servers>,
}

/// A short name for a value, the same in every run.
pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl Session {
    pub fn new(request: Request) -> Result<Self> {
        let toolchain = Toolchain::find(&request)?;
        Ok(Self {
            request,
            toolchain,
            scratch: process::temporary_folder(&std::env::temp_dir())?,
            servers: Arc::default(),
        })
    }

    /// Has clang or flang load while we do something else.
    pub fn preload(&self, tool: Tool) -> Result<()> {
        self.toolchain.tool(tool).map(|program| self.servers.preload(&program, &self.scratch))
    }

    /// Ends the servers while we would only be waiting. Tools at work go on.
    pub fn unload_tools(&self) {
        self.servers.end();
    }

    pub fn command(&self, tool: Tool) -> Result<Command> {
        self.command_shown_if(tool, self.request.verbose)
    }

    fn command_shown_if(&self, tool: Tool, is_shown: bool) -> Result<Command> {
        let servers = matches!(tool, Tool::Clang | Tool::Flang).then(|| self.servers.clone());
        let skips_driver = tool == Tool::Flang && !self.request.verbose && !self.request.dry_run;
        Ok(Command::new(&self.toolchain.tool(tool)?, &self.scratch, is_shown, servers).skipping_driver(skips_driver))
    }

    /// clang or flang, for a step that the user thinks of as the compile or the link: it obeys `-v` and `-###`.
    pub fn visible_command(&self, tool: Tool) -> Result<Command> {
        let command = self.command_shown_if(tool, false)?;
        Ok(command.args(self.request.verbose.then_some("-v")).args(self.request.dry_run.then_some("-###")))
    }

    /// A folder that goes when the command ends, even under `-save-temps`.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Where to put the intermediate file `name`, which `-save-temps` keeps.
    pub fn temp(&self, name: &str) -> PathBuf {
        match (self.request.save_temps, &self.request.output) {
            (None, _) => self.scratch.join(name),
            (Some(SaveTemps::BesideOutput), Some(output)) => output.with_file_name(name),
            (Some(_), _) => Path::new(".").join(name),
        }
    }

    /// The folder that holds gpu-runtime's `include` and `device`.
    pub fn runtime_sources(&self) -> Result<PathBuf> {
        cache::entry(&format!("sources-{}", cache::SOURCES.digest), &self.scratch, |to| cache::SOURCES.unpack(to))
    }

    /// The folder that holds `libompcc.a`.
    pub fn runtime_library(&self) -> Result<PathBuf> {
        cache::entry(&format!("library-{}", cache::LIBRARY.digest), &self.scratch, |to| cache::LIBRARY.unpack(to))
    }

    /// A file that `make` writes to the path it is given, once for each `key`, LLVM and version of the runtime sources.
    pub fn cached(&self, name: &str, key: impl Hash, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let clang = self.toolchain.tool(Tool::Clang)?;
        let installed = clang.metadata().and_then(|found| found.modified()).ok();
        cache::entry(&format!("{}-{name}", digest((cache::SOURCES.digest, clang, installed, key))), &self.scratch, make)
    }

    fn own_compiler(&self) -> Tool {
        if self.request.persona == Persona::Flang { Tool::Flang } else { Tool::Clang }
    }

    /// The back end's version comes first, since build systems take the first number that they see.
    pub fn print_version(&self) -> Result<()> {
        let theirs = self.command(self.own_compiler())?.arg("--version").read()?;
        println!("ompcc on {}ompcc version: {}", String::from_utf8_lossy(&theirs), env!("CARGO_PKG_VERSION"));
        Ok(())
    }

    pub fn ask_compiler(&self) -> Result<()> {
        self.visible_command(self.own_compiler())?.args(self.request.flags(&[Stage::Target, Stage::Other])).run()
    }
}
