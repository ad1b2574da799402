//! Finds and preprocesses a Fortran file, and the files and modules that it names, as flang would.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use frontend::fortran::{DefaultKinds, File, Files, Form};

use crate::error::{AtPath, Result};
use crate::job::{FORTRAN_SOURCE_FLAGS, Job};
use crate::process::Command;
use crate::toolchain::Tool;

const FIXED_FORM_EXTENSIONS: [&str; 5] = ["f", "for", "ftn", "fpp", "f77"];
const USUAL_WIDTH: usize = 72;

pub struct Finder<'a> {
    job: &'a Job<'a>,
    pub form: Form,
    /// `-I` folders, then the one that modules are written to.
    folders: Vec<PathBuf>,
    intrinsic_folders: Vec<PathBuf>,
    /// The user's files that have been read.
    opened: Mutex<BTreeSet<String>>,
}

fn extension(path: &str) -> &str {
    Path::new(path).extension().and_then(|extension| extension.to_str()).unwrap_or("")
}

pub fn module_folder<'a>(job: &Job<'a>) -> &'a str {
    job.request.values("-J").chain(job.request.values("-module-dir")).last().unwrap_or(".")
}

/// flang, set to read the user's own text with `flags`.
pub fn reading_original(job: &Job, flags: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Command> {
    let flang = job.session.command(Tool::Flang)?.args(job.request.openmp_macro()).args(flags);
    Ok(flang.arg("-I").arg(header_folder(job)?))
}

/// The user's flags, for a run whose module files must not replace the real ones.
pub fn flags_with_modules_in(job: &Job, folder: &Path) -> Result<Vec<String>> {
    fs::create_dir_all(folder).at(folder)?;
    let mut flags: Vec<&str> = job.request.flags(FORTRAN_SOURCE_FLAGS).collect();
    while let Some(place) = flags.iter().position(|flag| flag.starts_with("-J") || flag.starts_with("-module-dir")) {
        flags.drain(place..=place + usize::from(matches!(flags[place], "-J" | "-module-dir")));
    }
    let folders = [format!("-I{}", module_folder(job)), format!("-J{}", folder.display())];
    Ok(flags.into_iter().map(Into::into).chain(folders).collect())
}

/// A folder with only `omp_lib.h`. flang does not look for it where it is installed, and `-I` of that folder would
/// make the modules beside it count as the user's.
pub fn header_folder(job: &Job) -> Result<PathBuf> {
    job.session.cached("fortran-headers", (), |folder| {
        let header = job.session.toolchain.llvm.join("include/flang/omp_lib.h");
        fs::create_dir_all(folder).at(folder)?;
        std::os::unix::fs::symlink(header, folder.join("omp_lib.h")).at(folder)
    })
}

fn form(job: &Job) -> Form {
    let by_name = job.input.dialect.as_ref().is_some_and(|dialect| dialect.starts_with("f77"))
        || FIXED_FORM_EXTENSIONS.contains(&extension(&job.input.path).to_ascii_lowercase().as_str());
    let stated = job.request.last(|flag| flag == "-ffixed-form" || flag == "-ffree-form");
    let width = job.request.values("-ffixed-line-length").last().map(|value| value.trim_start_matches(['=', '-']));
    let width = width.map_or(USUAL_WIDTH, |width| width.parse().ok().filter(|&width| width > 0).unwrap_or(usize::MAX));
    if stated.map_or(by_name, |flag| flag == "-ffixed-form") { Form::Fixed { width } } else { Form::Free }
}

pub fn default_kinds(job: &Job) -> DefaultKinds {
    let kind =
        |flag| if job.request.last(|it| it.starts_with(flag)).is_some_and(|it| it.ends_with('8')) { 8 } else { 4 };
    let real = kind("-fdefault-real-");
    let double = if job.request.has("-fdefault-double-8") { 8 } else { 2 * real };
    DefaultKinds { integer: kind("-fdefault-integer-"), real, double }
}

/// flang obeys `#` lines in any file, whatever its name.
fn has_preprocessor_lines(bytes: &[u8]) -> bool {
    let is_marker = |rest: &[u8]| rest.starts_with(b"line") || rest.first().is_some_and(u8::is_ascii_digit);
    let mut lines = bytes.split(|&byte| byte == b'\n').filter_map(|line| line.trim_ascii_start().strip_prefix(b"#"));
    lines.any(|rest| !is_marker(rest.trim_ascii_start()))
}

impl<'a> Finder<'a> {
    pub fn new(job: &'a Job<'a>) -> Result<Self> {
        let folders = job.request.values("-I").chain([module_folder(job)]).map(PathBuf::from).collect();
        let flang = job.session.toolchain.tool(Tool::Flang)?;
        let installed = flang.canonicalize().unwrap_or(flang).with_file_name("../include/flang");
        let intrinsic_folders = job
            .request
            .values("-fintrinsic-modules-path")
            .map(PathBuf::from)
            .chain([installed, header_folder(job)?])
            .collect();
        Ok(Self { job, form: form(job), folders, intrinsic_folders, opened: Mutex::default() })
    }

    /// Running `flang -E` takes as long as compiling a small file, so it is left out where it can change nothing.
    pub fn needs_preprocessing(&self, bytes: &[u8]) -> bool {
        let request = self.job.request;
        let name = extension(&self.job.input.path);
        let by_name = name.starts_with('F')
            || name == "fpp"
            || self.job.input.dialect.as_ref().is_some_and(|it| it.ends_with("cpp-input"));
        let has_macros = request.last(|flag| flag == "-cpp" || flag == "-nocpp").map_or(by_name, |flag| flag == "-cpp");
        let names = request.values("-D").map(|definition| definition.split(['=', '(']).next().unwrap_or_default());
        let mut names = names.chain(["__", "_OPENMP", "/*"]).filter(|name| !name.is_empty());
        let names_macro = || names.any(|name| bytes.windows(name.len()).any(|window| window == name.as_bytes()));
        has_preprocessor_lines(bytes) || request.has("-fd-lines-as-code") || (has_macros && { names_macro }())
    }

    fn preprocessor(&self) -> Result<Command> {
        let flags = self.job.request.flags(FORTRAN_SOURCE_FLAGS).filter(|flag| !matches!(*flag, "-P" | "-dM"));
        Ok(reading_original(self.job, flags)?.args(["-E", "-o", "-"]))
    }

    pub fn main_file(&self, bytes: &[u8]) -> Result<File> {
        let path = &self.job.input.path;
        if !self.needs_preprocessing(bytes) {
            return Ok(File::new(path, bytes, false));
        }
        Ok(self.preprocessed(path, &self.job.with_input(self.preprocessor()?).read()?))
    }

    fn preprocessed(&self, path: &str, text: &[u8]) -> File {
        let lossy = String::from_utf8_lossy(text);
        let marked = lossy.lines().filter(|line| line.starts_with("#line")).filter_map(|line| line.split('"').nth(1));
        marked.for_each(|file| self.note(file.trim_start_matches("./")));
        let escapes = self.job.request.last(|flag| flag == "-fbackslash" || flag == "-fno-backslash");
        File { doubles_backslashes: escapes != Some("-fbackslash"), ..File::new(path, text, true) }
    }

    fn note(&self, path: &str) {
        if path != self.job.input.path.trim_start_matches("./") && Path::new(path).is_file() {
            self.opened.lock().expect("nothing panics with the lock").insert(path.to_owned());
        }
    }

    pub fn dependencies(&self) -> Vec<String> {
        let is_users =
            |path: &&String| self.intrinsic_folders.iter().all(|folder| !Path::new(path).starts_with(folder));
        self.opened.lock().expect("nothing panics with the lock").iter().filter(is_users).cloned().collect()
    }

    fn open<'f>(&self, name: &str, folders: impl Iterator<Item = &'f Path>) -> Option<(String, Vec<u8>)> {
        let (path, bytes) = folders
            .map(|folder| folder.join(name))
            .filter(|path| path.is_file())
            .find_map(|path| Some((path.clone(), fs::read(path).ok()?)))?;
        let path = path.display().to_string().trim_start_matches("./").to_owned();
        self.note(&path);
        Some((path, bytes))
    }
}

impl Files for Finder<'_> {
    fn include(&self, name: &str, from: &str) -> Option<File> {
        let own = [from, &self.job.input.path].map(|file| Path::new(file).parent().unwrap_or(Path::new(".")));
        let others = self.folders.iter().chain(&self.intrinsic_folders).map(PathBuf::as_path);
        let (path, bytes) = self.open(name, own.into_iter().chain(others).chain([Path::new(".")]))?;
        if !self.needs_preprocessing(&bytes) {
            return Some(File::new(path, &bytes, false));
        }
        let form = if self.form == Form::Free { "-ffree-form" } else { "-ffixed-form" };
        let text = self.preprocessor().ok()?.args(["-x", "f95-cpp-input", form, &path]).read().ok()?;
        Some(self.preprocessed(&path, &text))
    }

    fn module(&self, name: &str, intrinsic: bool) -> Option<File> {
        let suffix = self.job.request.values("-module-suffix").last().unwrap_or(".mod");
        let users =
            std::iter::once(Path::new(".")).chain(self.folders.iter().map(PathBuf::as_path)).filter(|_| !intrinsic);
        let own = || self.open(&format!("{name}.mod"), self.intrinsic_folders.iter().map(PathBuf::as_path));
        self.open(&format!("{name}{suffix}"), users).or_else(own).map(|(path, bytes)| File::new(path, &bytes, false))
    }
}
