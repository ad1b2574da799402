//! What the user asked for.

mod flags;
pub mod help;
mod offload;
pub mod words;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use flags::Stage;
use flags::{Action, Own};

use crate::arch::Arch;
use crate::error::{Error, Result};

/// Which compiler answers where no file names the language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Persona {
    #[default]
    Clang,
    Flang,
}

/// Where the build stops. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Preprocess,
    EmitHost,
    EmitDevice,
    Check,
    Assembly,
    Object,
    #[default]
    Link,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OpenMp {
    #[default]
    On,
    SimdOnly,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Help,
    Manual,
    Completions(clap_complete::Shell),
    Doctor,
    Version,
    /// `-V`, by which libtool learns what flags a Fortran compiler takes.
    Family,
    /// `-dumpmachine`, `-print-*` and their kin, which the back end answers.
    Compiler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Fortran,
    Cxx,
    /// To be precompiled.
    Header,
    /// Assembly, LLVM IR, and whatever else clang compiles.
    Other,
    Linkable,
}

#[derive(Clone, Debug)]
pub struct Input {
    /// `-` is standard input.
    pub path: String,
    pub language: Language,
    /// The value of the `-x` in force.
    pub dialect: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Input(Input),
    Flag { stage: Stage, words: Vec<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveTemps {
    InWorkingFolder,
    BesideOutput,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub persona: Persona,
    pub question: Option<Question>,
    pub mode: Mode,
    pub output: Option<PathBuf>,
    /// Inputs and the flags for other tools, in order.
    pub arguments: Vec<Argument>,
    pub openmp: OpenMp,
    /// As in `-fopenmp-version=52`.
    pub openmp_version: u32,
    /// Sorted, without repeats.
    pub archs: Vec<Arch>,
    /// What `-Xopenmp-target` and `-foffload-options=` pass to device compiles, apart from the architecture.
    pub device_flags: Vec<String>,
    pub cuda_path: Option<PathBuf>,
    pub rocm_path: Option<PathBuf>,
    pub remarks: bool,
    pub save_temps: Option<SaveTemps>,
    pub verbose: bool,
    /// `-###`
    pub dry_run: bool,
}

/// Each version of the specification with the value of `_OPENMP`.
const VERSIONS: &[(u32, u32)] =
    &[(31, 201107), (40, 201307), (45, 201511), (50, 201811), (51, 202011), (52, 202111), (60, 202411)];

impl Request {
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Input(input) => Some(input),
            Argument::Flag { .. } => None,
        })
    }

    /// The words of the flags for these stages, in the user's order.
    pub fn flags<'a>(&'a self, stages: &'a [Stage]) -> impl Iterator<Item = &'a str> {
        let words = self.each_flag().filter(|(stage, _)| stages.contains(stage)).flat_map(|(_, words)| words);
        // flang lacks the levels that have letters.
        words.map(|word| match word.as_str() {
            "-Og" if stages.contains(&Stage::Fortran) => "-O0",
            "-Os" | "-Oz" if stages.contains(&Stage::Fortran) => "-O2",
            word => word,
        })
    }

    fn each_flag(&self) -> impl DoubleEndedIterator<Item = (Stage, &[String])> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Flag { stage, words } => Some((*stage, words.as_slice())),
            Argument::Input(_) => None,
        })
    }

    /// The last flag that `matches`.
    pub fn last(&self, matches: impl Fn(&str) -> bool) -> Option<&str> {
        self.each_flag().rev().map(|(_, words)| words[0].as_str()).find(|flag| matches(flag))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.last(|given| given == flag).is_some()
    }

    /// The values of a flag such as `-I`, whether joined to it or in the next word.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.each_flag().filter_map(move |(_, words)| match words {
            [name, value] => (name == flag).then_some(value.as_str()),
            _ => words[0].strip_prefix(flag),
        })
    }

    /// Whether LLVM is to say what its passes did, for which it must know each instruction's line.
    pub fn asks_llvm_for_remarks(&self) -> bool {
        self.flags(&[Stage::Target]).any(|flag| flag.starts_with("-Rpass"))
    }

    /// Whether debug information, if only line tables, is asked for.
    pub fn debug(&self) -> bool {
        let sets_level = |flag: &str| {
            let levels = ["gdb", "dwarf", "line-", "lldb", "full", "mlt", "modules"];
            flag.strip_prefix("-g").is_some_and(|rest| {
                rest.bytes().all(|byte| byte.is_ascii_digit()) || levels.iter().any(|level| rest.starts_with(level))
            })
        };
        self.last(sets_level).is_some_and(|flag| flag != "-g0" && flag != "-ggdb0")
    }

    /// The `-O` flag in force.
    pub fn optimisation(&self) -> &str {
        self.last(|flag| flag.starts_with("-O")).unwrap_or("-O0")
    }

    pub fn assumes_finite_math(&self) -> bool {
        let on = ["-ffast-math", "-Ofast", "-ffinite-math-only", "-fno-honor-infinities", "-ffp-model=aggressive"];
        let off = ["-fno-fast-math", "-fno-finite-math-only", "-fhonor-infinities"];
        self.last(|flag| on.contains(&flag) || off.contains(&flag)).is_some_and(|flag| on.contains(&flag))
    }

    /// `-D_OPENMP=...`, where OpenMP is on.
    pub fn openmp_macro(&self) -> Option<String> {
        let (_, date) = VERSIONS.iter().find(|(version, _)| *version == self.openmp_version)?;
        (self.openmp == OpenMp::On).then(|| format!("-D_OPENMP={date}"))
    }

    fn push_flag(&mut self, stage: Stage, words: Vec<String>) {
        self.arguments.push(Argument::Flag { stage, words });
    }
}

/// What the flags say only when taken together.
#[derive(Default)]
struct Pending {
    dialect: Option<String>,
    openmp: Option<bool>,
    simd: bool,
    targets: offload::Targets,
}

pub fn classify(persona: Persona, words: impl Iterator<Item = OsString>) -> Result<Request> {
    let mut request = Request { persona, openmp_version: 52, ..Request::default() };
    let mut pending = Pending::default();
    let mut words = words::expand(words)?.into_iter();
    while let Some(word) = words.next() {
        if word == "--" {
            // What follows are files, which must not look like flags to the tools either.
            let files = words.map(|path| if path.starts_with('-') && path != "-" { format!("./{path}") } else { path });
            words = files.collect::<Vec<_>>().into_iter();
            continue;
        } else if word == "-" || !word.starts_with('-') {
            if !word.is_empty() {
                let language = language(&word, pending.dialect.as_deref(), persona);
                request.arguments.push(Argument::Input(Input {
                    path: word,
                    language,
                    dialect: pending.dialect.clone(),
                }));
            }
            continue;
        }
        let flag = flags::read(word, &mut words)?;
        match flag.action {
            Action::Pass(stage) => request.push_flag(stage, flag.words),
            Action::Rename(stage, name) => request.push_flag(stage, vec![format!("{name}{}", flag.value)]),
            Action::Ignore => {}
            Action::Refuse(reason) => {
                return Err(Error::with_help(format!("`{}` is not supported", flag.words[0]), reason));
            }
            Action::Stop(mode) => request.mode = request.mode.min(mode),
            Action::Own(own) => apply(own, flag, &mut request, &mut pending)?,
        }
    }
    request.archs = pending.targets.resolve()?;
    request.openmp = match pending.openmp {
        Some(true) => OpenMp::On,
        None if !pending.simd || !request.archs.is_empty() => OpenMp::On,
        _ if pending.simd => OpenMp::SimdOnly,
        _ => OpenMp::Off,
    };
    if request.openmp != OpenMp::On {
        request.archs.clear();
    }
    Ok(request)
}

fn apply(own: Own, flag: flags::Given, request: &mut Request, pending: &mut Pending) -> Result<()> {
    let value = flag.value;
    match own {
        Own::Output => request.output = Some(value.into()),
        Own::Dialect => pending.dialect = (value != "none").then_some(value),
        Own::OpenMp(on) => pending.openmp = Some(on),
        Own::Simd(on) => pending.simd = on,
        Own::OpenMpVersion => {
            let known = VERSIONS.iter().map(|row| row.0).find(|version| version.to_string() == value);
            let help = "use 31, 40, 45, 50, 51, 52 or 60";
            request.openmp_version =
                known.ok_or_else(|| Error::with_help(format!("unknown OpenMP version `{value}`"), help))?;
        }
        Own::Offload(kind) => pending.targets.add(kind, &value, &mut request.device_flags)?,
        Own::CudaPath => request.cuda_path = Some(value.into()),
        Own::RocmPath => request.rocm_path = Some(value.into()),
        Own::Remarks => request.remarks = true,
        Own::SaveTemps(place) => request.save_temps = Some(place),
        Own::Verbose => request.verbose = true,
        Own::DryRun => request.dry_run = true,
        Own::DependenciesOnly => {
            request.mode = Mode::Preprocess;
            request.push_flag(Stage::Dependency, flag.words);
        }
        Own::Ask(question) => {
            request.question.get_or_insert(question);
            if question == Question::Compiler {
                request.push_flag(Stage::Other, flag.words);
            }
        }
    }
    Ok(())
}

fn language(path: &str, dialect: Option<&str>, persona: Persona) -> Language {
    match dialect {
        Some("c" | "cpp-output") => return Language::C,
        Some("f77" | "f95" | "f77-cpp-input" | "f95-cpp-input") => return Language::Fortran,
        Some("c++" | "c++-cpp-output") => return Language::Cxx,
        Some(header) if header.ends_with("-header") => return Language::Header,
        Some(_) => return Language::Other,
        None => {}
    }
    let extension = Path::new(path).extension().and_then(|extension| extension.to_str()).unwrap_or("");
    let fortran = ["f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08", "f18"];
    match extension {
        "c" | "i" => Language::C,
        "cc" | "cp" | "cpp" | "cxx" | "c++" | "C" | "CC" | "CPP" | "CXX" | "ii" | "cppm" => Language::Cxx,
        "h" | "hh" | "hpp" | "hxx" | "H" => Language::Header,
        "s" | "S" | "sx" | "asm" | "ll" | "bc" | "m" | "mm" | "cu" | "hip" | "cl" => Language::Other,
        _ if fortran.contains(&extension.to_ascii_lowercase().as_str()) => Language::Fortran,
        _ if path == "-" && persona == Persona::Flang => Language::Fortran,
        _ if path == "-" => Language::C,
        _ => Language::Linkable,
    }
}
