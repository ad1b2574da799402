//! One source file on its way to one output, and the steps that every language shares.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use crate::cli::{Input, Language, Mode, OpenMp, Request, Stage};
use crate::error::{AtPath, Result};
use crate::plan::{self, Compile, Output};
use crate::process::{Command, Finished};
use crate::session::{Session, digest};
use crate::toolchain::Tool;

/// The flags with which clang reads the user's C.
const C_SOURCE_FLAGS: &[Stage] =
    &[Stage::Preprocess, Stage::PreprocessC, Stage::Warning, Stage::Target, Stage::Native, Stage::Other];
/// The flags with which flang reads the user's Fortran.
pub const FORTRAN_SOURCE_FLAGS: &[Stage] = &[Stage::Preprocess, Stage::Target, Stage::Fortran, Stage::Other];

/// The flags with which clang stops at unoptimised IR, and prints it.
pub const UNOPTIMISED_IR: [&str; 6] = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"];

pub struct Job<'a> {
    pub session: &'a Session,
    pub request: &'a Request,
    pub input: Input,
    /// Never `Link`.
    pub mode: Mode,
    /// `None` for standard output, and in `Mode::Check`.
    pub output: Option<PathBuf>,
    /// The source, where it can be read only once.
    pub piped: Option<Vec<u8>>,
    /// No other file, and no link, follows.
    pub is_last: bool,
    /// What the names of this job's intermediate files start with.
    prefix: String,
}

impl<'a> Job<'a> {
    pub(crate) fn new(session: &'a Session, index: usize, compile: Compile, is_last: bool) -> Result<Self> {
        let Compile { input, mode, output } = compile;
        let request = &session.request;
        let stem = plan::stem(&input.path);
        let repeated = request.inputs().filter(|other| plan::stem(&other.path) == stem).count() > 1;
        let prefix = if repeated || stem.starts_with('-') { format!("{index}-{stem}") } else { stem };
        let output = match output {
            Output::File(path) => Some(path),
            // Even under -###, clang wants the link's inputs to exist.
            Output::Temporary if request.dry_run => {
                let object = session.scratch().join(format!("{prefix}.o"));
                Some(fs::write(&object, "").at(&object).map(|()| object)?)
            }
            Output::Temporary => Some(session.temp(&format!("{prefix}.o"))),
            Output::None => None,
        };
        let piped = if input.path == "-" {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).at("standard input")?;
            Some(bytes)
        } else {
            let is_stream = fs::metadata(&input.path).is_ok_and(|found| !found.is_file());
            is_stream.then(|| fs::read(&input.path).at(&input.path)).transpose()?
        };
        Ok(Self { session, request, input, mode, output, piped, is_last, prefix })
    }

    /// The bytes of the user's file.
    pub fn source(&self) -> Result<Vec<u8>> {
        self.piped.clone().map_or_else(|| fs::read(&self.input.path).at(&self.input.path), Ok)
    }

    /// Where to put an intermediate file, such as `host.ll`.
    pub fn temp(&self, suffix: &str) -> PathBuf {
        self.session.temp(&format!("{}.{suffix}", self.prefix))
    }

    /// The same for one that even `-save-temps` does not keep.
    pub fn scratch(&self, suffix: &str) -> PathBuf {
        self.session.scratch().join(format!("{}.{suffix}", self.prefix))
    }

    pub fn write_temp(&self, suffix: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.temp(suffix);
        fs::write(&path, contents).at(&path)?;
        Ok(path)
    }

    /// For an intermediate file that only `-save-temps` needs.
    pub fn keep_temp(&self, suffix: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        self.request.save_temps.map_or(Ok(()), |_| self.write_temp(suffix, contents).map(drop))
    }

    /// For `-E` and `--emit`.
    pub fn write_output(&self, text: &[u8]) -> Result<()> {
        match self.output.as_deref().filter(|path| *path != Path::new("-")) {
            Some(path) => fs::write(path, text).at(path),
            None => std::io::stdout().write_all(text).at("standard output"),
        }
    }

    /// Passes on what a compiler said, and what it wrote under `-o -`.
    pub fn relay(&self, finished: Finished) -> Result<()> {
        let finished = finished.succeeded()?;
        eprint!("{}", finished.stderr);
        if finished.stdout.is_empty() { Ok(()) } else { self.write_output(&finished.stdout) }
    }

    pub fn translation_options(&self) -> codegen::Options {
        let device = |family, processor: &str| codegen::Device { family, processor: processor.to_owned() };
        let mut devices: Vec<_> = self.request.archs.iter().map(|arch| device(arch.family, &arch.name)).collect();
        if devices.is_empty() && self.mode == Mode::EmitDevice {
            devices.push(device(codegen::Family::Vgpu, "vgpu"));
        }
        // Not the flags that hold paths, or the same source would give other bytes in another build folder.
        let distinguishing =
            ["-D", "-U", "-O", "-m", "-std="].map(|flag| self.request.values(flag).collect::<Vec<_>>());
        codegen::Options {
            devices,
            simd_only: self.request.openmp == OpenMp::SimdOnly,
            readable: matches!(self.mode, Mode::EmitHost | Mode::EmitDevice),
            is_for_debugger: crate::device::is_for_debugger(self.request),
            salt: digest(distinguishing),
        }
    }

    /// Adds the user's file to a command.
    pub fn with_input(&self, command: Command) -> Command {
        let command = command.args(self.input.dialect.iter().flat_map(|dialect| ["-x", dialect]));
        match &self.piped {
            Some(bytes) if self.input.dialect.is_none() && self.input.language == Language::C => {
                command.args(["-x", "c", "-"]).stdin(bytes.as_slice())
            }
            Some(bytes) => command.arg("-").stdin(bytes.as_slice()),
            None => command.arg(&self.input.path),
        }
    }

    /// Adds `-c`, `-S` or the like, and the output file.
    pub fn with_output(&self, command: Command) -> Command {
        let command = command.arg(match self.mode {
            Mode::Preprocess | Mode::EmitHost | Mode::EmitDevice => "-E",
            Mode::Check => "-fsyntax-only",
            Mode::Assembly => "-S",
            Mode::Object | Mode::Link => "-c",
        });
        command.args(self.output.iter().flat_map(|path| [Path::new("-o"), path]))
    }

    /// The same for clang, which can also be told where the object's side files go.
    pub fn with_clang_output(&self, clang: Command) -> Command {
        let command = self.with_output(clang);
        command.args(self.side_file_prefix().into_iter().flat_map(|prefix| ["-dumpdir".to_owned(), prefix]))
    }

    /// When the object is temporary, `.dwo` and `.gcno` files are named after the program instead.
    fn side_file_prefix(&self) -> Option<String> {
        let program = self.request.output.as_deref().unwrap_or(Path::new("a"));
        (self.request.mode == Mode::Link && !self.request.has("-dumpdir")).then(|| format!("{}-", program.display()))
    }

    /// The names of gcov's files are fixed in the IR, by a command that does not know the object's name.
    pub fn coverage_files(&self) -> Result<Vec<String>> {
        let counts =
            self.request.last(|flag| ["--coverage", "-coverage", "-ftest-coverage", "-fprofile-arcs"].contains(&flag));
        let Some(object) = counts.and(self.output.clone()) else { return Ok(Vec::new()) };
        let named = self
            .side_file_prefix()
            .map_or(object, |prefix| format!("{prefix}{}.o", plan::stem(&self.input.path)).into());
        let named = std::path::absolute(&named).at(&named)?;
        let flag = |kind, extension| {
            ["-Xclang".into(), format!("-coverage-{kind}-file={}", named.with_extension(extension).display())]
        };
        Ok([flag("notes", "gcno"), flag("data", "gcda")].concat())
    }

    /// The file and the target of the rule that `-MD` or `-MMD` asks for, as clang would choose them.
    pub fn dependency_rule(&self) -> Option<(PathBuf, PathBuf)> {
        self.request.last(|flag| ["-MD", "-MMD"].contains(&flag) || flag.starts_with("-Wp,-M"))?;
        let target =
            self.request.output.clone().unwrap_or_else(|| format!("{}.o", plan::stem(&self.input.path)).into());
        let given = ["-MF", "-Wp,-MD,", "-Wp,-MMD,"].into_iter().find_map(|flag| self.request.values(flag).last());
        Some((given.map_or_else(|| target.with_extension("d"), PathBuf::from), target))
    }

    /// Adds the `-M` flags, spelled out so that they do not depend on where the command's own output goes.
    pub fn with_dependencies(&self, command: Command) -> Command {
        let command = command.args(self.request.flags(&[Stage::Dependency]));
        let Some((file, target)) = self.dependency_rule().filter(|_| self.mode != Mode::Preprocess) else {
            return command;
        };
        let names_target = self.request.last(|flag| flag.starts_with("-MT") || flag.starts_with("-MQ")).is_some();
        let command = command.arg("-MF").arg(file);
        if names_target { command } else { command.arg("-MQ").arg(target) }
    }

    /// The flags that make clang read directives itself, for files that we do not rewrite.
    pub fn clang_openmp_flags(&self) -> Vec<String> {
        let version = format!("-fopenmp-version={}", self.request.openmp_version);
        match (self.request.openmp, self.input.language) {
            (OpenMp::Off, _) => Vec::new(),
            (_, Language::Other) => self.request.openmp_macro().into_iter().collect(),
            (OpenMp::On, _) => vec!["-fopenmp=libomp".into(), version],
            (OpenMp::SimdOnly, _) => vec!["-fopenmp-simd".into(), version],
        }
    }

    /// Adds what clang needs to read the user's source: their flags, and our `omp.h`.
    pub fn with_c_flags(&self, clang: Command) -> Result<Command> {
        let clang = clang.args(crate::report::colour_flag()).args(self.request.flags(C_SOURCE_FLAGS));
        if self.input.language != Language::C || self.request.openmp != OpenMp::On {
            return Ok(clang);
        }
        let headers = self.session.runtime_sources()?.join("include/public");
        Ok(clang.args(["--start-no-unused-arguments", "-isystem"]).arg(headers).arg("--end-no-unused-arguments"))
    }

    /// The command that compiles the user's file as it is.
    pub fn compile_original(&self) -> Result<Command> {
        let command = if self.input.language == Language::Fortran {
            let flang = self.session.visible_command(Tool::Flang)?.args(self.request.openmp_macro());
            let warnings =
                self.request.flags(&[Stage::Warning]).filter(|flag| ["-w", "-Werror", "-pedantic"].contains(flag));
            let flang =
                flang.args(crate::report::colour_flag()).args(self.request.flags(FORTRAN_SOURCE_FLAGS)).args(warnings);
            self.with_output(flang.arg("-I").arg(crate::fortran::header_folder(self)?))
        } else {
            let clang = self.session.visible_command(Tool::Clang)?.args(self.clang_openmp_flags());
            let clang = clang.args((self.input.language == Language::Other).then_some("-Qunused-arguments"));
            self.with_clang_output(self.with_dependencies(self.with_c_flags(clang)?))
        };
        Ok(self.with_input(command))
    }

    pub fn run_original(&self) -> Result<()> {
        self.compile_original()?.last_if(self.is_last).run()
    }

    /// `text` with what it needs of the runtime's `header`. It is kept as the intermediate file `suffix`.
    pub fn complete_c(&self, text: &str, header: &str, suffix: &str) -> Result<String> {
        let text = crate::routines::supply(self.session, header, text)?;
        self.keep_temp(suffix, &text).map(|()| text)
    }

    /// clang, set to compile generated C from standard input as if it were the user's file: that name then stands in
    /// symbols, debug information and coverage.
    pub fn generated_c(&self) -> Result<Command> {
        let stages: &[Stage] = match self.input.language {
            Language::C => &[Stage::Warning, Stage::Target, Stage::Native, Stage::Other],
            _ => &[Stage::Target, Stage::Native],
        };
        let flags = self.request.flags(stages).filter(|flag| *flag != "-pedantic-errors");
        let clang = self.session.command(Tool::Clang)?.args(crate::report::colour_flag()).args(flags);
        let clang = clang.args(["-Qunused-arguments", "-w", "-undef", "-x", "c"]);
        let clang = clang.args(self.request.assumes_finite_math().then_some("-DOMPCC_FINITE_MATH"));
        if self.piped.is_some() {
            return Ok(clang.arg("-"));
        }
        let name = std::path::absolute(&self.input.path).at(&self.input.path)?;
        let file = serde_json::json!({ "type": "file", "name": name, "external-contents": "/dev/stdin" });
        let overlay = serde_json::json!({ "version": 0, "use-external-names": false, "roots": [file] });
        let overlay_path = self.scratch("overlay");
        // Another clang may be reading it.
        if !overlay_path.exists() {
            fs::write(&overlay_path, overlay.to_string()).at(&overlay_path)?;
        }
        Ok(clang.arg("-ivfsoverlay").arg(overlay_path).arg(&self.input.path))
    }

    /// Optimises host IR, from either language, and makes the job's output of it.
    pub fn compile_ir(&self, ir: &str) -> Result<()> {
        // clang names a `.dwo` file after its input.
        let folder = self.scratch("ir");
        let path = folder.join(format!("{}.ll", plan::stem(&self.input.path)));
        self.keep_temp("host.ll", ir)?;
        fs::create_dir_all(&folder).and_then(|()| fs::write(&path, ir)).at(&path)?;
        let clang =
            self.session.visible_command(Tool::Clang)?.args(self.request.flags(&[Stage::Target, Stage::Native]));
        // As in flang. On Fortran's IR, LLVM's tracking gives wrong values to variables that a loop keeps in registers.
        let untracked = ["-Xclang", "-fexperimental-assignment-tracking=disabled"];
        let clang = clang.args(untracked.iter().filter(|_| self.input.language == Language::Fortran));
        let clang = self
            .with_clang_output(clang.args(["-Qunused-arguments", "-w", "-x", "ir"]).arg(path))
            .last_if(self.is_last);
        if !self.request.asks_llvm_for_remarks() {
            return clang.run();
        }
        let mut finished = clang.start()?.finish()?;
        finished.stderr = crate::clang_messages::with_places_first(&finished.stderr);
        self.relay(finished)
    }
}
