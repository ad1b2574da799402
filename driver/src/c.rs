//! A C file: preprocess, translate, compile.

use std::io::{PipeWriter, Write};

use codegen::Translation;

use crate::clang_messages::Verdict;
use crate::cli::{Mode, OpenMp};
use crate::error::{Error, Result};
use crate::job::{Job, UNOPTIMISED_IR};
use crate::process::{Command, Running};
use crate::toolchain::Tool;
use crate::{assembly, device, report, section};

/// Many times what clang's check takes.
const CHECK_SECONDS: u64 = 1;
const CHECKED_BYTES_PER_SECOND: u64 = 500_000;

/// These warnings would be wrong about names that only clauses use or set.
const WITHOUT_DIRECTIVES: &str = "-DOMPCC_WITHOUT_DIRECTIVES -Wno-unused -Wno-unused-parameter -Wno-unused-but-set-parameter -Wno-uninitialized -Wno-unknown-pragmas";

pub fn compile(job: &Job) -> Result<()> {
    if job.request.openmp == OpenMp::Off {
        return job.run_original();
    }
    if job.mode == Mode::Preprocess {
        let clang = job.session.visible_command(Tool::Clang)?;
        return job.with_output(job.with_dependencies(reading_source(job, clang)?)).run();
    }

    // Where the file seems to have no directive, clang may as well compile it while we make sure.
    let emits = matches!(job.mode, Mode::EmitHost | Mode::EmitDevice);
    let seems_plain = !emits && !job.source().is_ok_and(|text| seems_to_have_directives(&text));
    let original = seems_plain.then(|| job.compile_original()?.start()).transpose()?;
    let mut backend = (!seems_plain && !emits).then(|| Backend::start(job)).transpose()?;
    let preprocessed = preprocess(job, !seems_plain)?;
    let options = job.translation_options();
    let translated = report::translate(&job.input.path, || codegen::translate_c(&preprocessed, &options));
    if let Some(original) = original {
        if translated.as_ref().is_ok_and(|translation| translation.host.is_none()) {
            if job.is_last {
                job.session.unload_tools();
            }
            return job.relay(original.finish()?);
        }
        backend = Some(Backend::start(job)?);
        drop(original);
        // Its depfile, and its answer to `-v`, went with it.
        if job.request.verbose || job.dependency_rule().is_some() {
            preprocess(job, true)?;
        }
    }
    match translated {
        Ok(translation) if translation.host.is_none() && !emits => {
            drop(backend);
            job.run_original()
        }
        Ok(translation) => build_while_checking(job, &translation, backend, preprocessed.len()),
        Err(diagnostics) => {
            Verdict::of(&start_check(job, Directives::Skipped)?.finish()?.stderr).require_valid_syntax()?;
            report::diagnostics(job.request, &diagnostics)
        }
    }
}

fn build_while_checking(job: &Job, translation: &Translation, backend: Option<Backend>, bytes: usize) -> Result<()> {
    let building = start_build(job, translation, backend);
    let check = start_check(job, Directives::Read)?;
    // clang 22 never finishes some directives that it rejects.
    check.limit_processor_time(CHECK_SECONDS + bytes as u64 / CHECKED_BYTES_PER_SECOND);
    let built = building.and_then(|running| running.map_or(Ok(()), |running| finish_build(job, running)));
    let mut checked = check.finish()?;
    if checked.status.code().is_none() {
        checked = start_check(job, Directives::Skipped)?.finish()?;
    }
    Verdict::of(&checked.stderr).settle(built)
}

/// C++ goes to clang for host OpenMP.
pub fn compile_cxx(job: &Job) -> Result<()> {
    let offloads =
        |directive: &[u8]| directive.split(|byte| !byte.is_ascii_alphanumeric()).any(|word| word == b"target");
    if !job.request.archs.is_empty()
        && job.mode != Mode::Preprocess
        && directives(&preprocess(job, false)?).any(offloads)
    {
        let help = "clang would give it a mapping table of its own; move the target regions to C or Fortran, \
                    or compile this file without --offload-arch to run them on the host";
        return Err(Error::with_help(format!("{}: offloading from C++ is not supported", job.input.path), help));
    }
    job.run_original()
}

/// The text after `#pragma omp`.
pub fn directive(line: &[u8]) -> Option<&[u8]> {
    [b"#".as_slice(), b"pragma", b"omp"].iter().try_fold(line, |rest, word| rest.trim_ascii_start().strip_prefix(*word))
}

fn directives(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n').filter_map(directive)
}

/// Macros for directives have names such as `OMP_FOR` and `PRAGMA_OMP`, and start their lines.
fn seems_to_have_directives(source: &[u8]) -> bool {
    source.split(|byte| *byte == b'\n').any(|line| {
        let mut words = line.trim_ascii_start().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
        let first = words.next().unwrap_or_default();
        directive(line).is_some() || first == b"_Pragma" || first.split(|byte| *byte == b'_').any(|part| part == b"OMP")
    })
}

fn reading_source(job: &Job, clang: Command) -> Result<Command> {
    Ok(job.with_input(job.with_c_flags(clang.args(job.request.openmp_macro()))?))
}

/// `is_main_reader` is false while clang compiles the original, which then writes the depfile and answers `-v`.
fn preprocess(job: &Job, is_main_reader: bool) -> Result<Vec<u8>> {
    let is_preprocessed = job.input.dialect.as_deref().map_or(job.input.path.ends_with(".i"), |x| x == "cpp-output");
    if is_preprocessed {
        return job.source();
    }
    let clang = match is_main_reader {
        true => job.with_dependencies(job.session.visible_command(Tool::Clang)?),
        false => job.session.command(Tool::Clang)?,
    };
    let clang = reading_source(job, clang)?.args(["-E", "-w", "-Qunused-arguments"]);
    let finished = clang.start()?.finish()?.succeeded()?;
    if is_main_reader {
        eprint!("{}", finished.stderr);
    }
    job.keep_temp("i", &finished.stdout)?;
    Ok(finished.stdout)
}

#[derive(Clone, Copy)]
enum Directives {
    Read,
    Skipped,
}

/// The user's warnings and plain C errors come from clang's reading of the original, so they look as they always do.
fn start_check(job: &Job, directives: Directives) -> Result<Running> {
    let clang = job.with_c_flags(job.session.command(Tool::Clang)?)?.args(Verdict::FLAGS);
    let clang = match directives {
        Directives::Read => clang.args(job.clang_openmp_flags()),
        Directives::Skipped => clang.args(job.request.openmp_macro()).args(WITHOUT_DIRECTIVES.split(' ')),
    };
    job.with_input(clang).last_if(job.is_last && !goes_through_ir(job)).start()
}

/// clang, waiting for the generated C.
struct Backend(Running, PipeWriter);

/// Debug information is corrected there. And clang would place remarks by counting the lines of the generated text.
fn goes_through_ir(job: &Job) -> bool {
    (job.request.debug() || job.request.asks_llvm_for_remarks()) && job.mode != Mode::Check
}

impl Backend {
    fn start(job: &Job) -> Result<Self> {
        let clang = match goes_through_ir(job) {
            true => job.generated_c()?.args(job.coverage_files()?).args(UNOPTIMISED_IR),
            false => job.with_clang_output(job.generated_c()?),
        };
        let guard = job.session.runtime_sources()?.join("include/ompcc_unfinished.h");
        clang.arg("-include").arg(guard).start_early().map(|(running, input)| Self(running, input))
    }

    fn give(mut self, text: &str) -> Running {
        // If clang has gone, its status says why.
        let _ = self.1.write_all([text, "\nstruct ompcc_last_line { char byte; };\n"].concat().as_bytes());
        self.0
    }
}

/// `None` if there is nothing more to do. Only `--emit` has no `backend`.
fn start_build(job: &Job, translation: &Translation, backend: Option<Backend>) -> Result<Option<Running>> {
    report::diagnostics(job.request, &translation.warnings)?;
    report::remarks(job.request, &translation.remarks);
    let device = translation.device.as_deref();
    let emitted = match (&translation.host, backend) {
        (Some(host), Some(backend)) => return Ok(Some(backend.give(&host_text(job, host, device)?))),
        _ if job.mode == Mode::EmitDevice => job.write_output(device.unwrap_or_default().as_bytes()),
        (Some(host), None) => job.write_output(host.as_bytes()),
        (None, _) => job.write_output(&job.source()?),
    };
    emitted.map(|()| None)
}

fn host_text(job: &Job, host: &str, device: Option<&str>) -> Result<String> {
    if job.request.has("-fcoverage-mapping") {
        let reason = "-fcoverage-mapping counts the lines of the generated code; --coverage counts yours";
        eprintln!("{}: warning: {reason}", job.input.path);
    }
    let mut text = host.to_owned();
    if job.mode != Mode::Check && !job.request.archs.is_empty() {
        let payloads = device.map(|device| device::compile_c(job, device)).transpose()?;
        let payloads = payloads.unwrap_or_else(|| section::without_code(&job.request.archs));
        text += &assembly::in_c(&section::assembly(&payloads));
    }
    job.complete_c(&text, "ompcc_host.h", "host.c")
}

fn finish_build(job: &Job, backend: Running) -> Result<()> {
    let finished = backend.finish()?;
    if !goes_through_ir(job) {
        return job.relay(finished);
    }
    let ir = String::from_utf8_lossy(&finished.succeeded()?.stdout).into_owned();
    job.compile_ir(&if job.request.debug() { device::correct_debug_info(job, ir)? } else { ir })
}
