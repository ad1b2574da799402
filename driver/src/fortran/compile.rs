//! Generated Fortran and its C companion, to IR and then to the job's output.

use std::fs;
use std::path::{Path, PathBuf};

use codegen::fortran::{Printed, Translation, ir};

use super::{messages, source};
use crate::cli::Mode;
use crate::error::{AtPath, Error, Result};
use crate::job::{FORTRAN_SOURCE_FLAGS, Job};
use crate::process::{Command, Running};
use crate::toolchain::Tool;
use crate::{assembly, device, report, section};

/// flang has no flag that skips LLVM's passes, and at `-O0` it leaves out what it knows of aliasing.
const UNOPTIMISED_IR: [&str; 6] =
    ["-S", "-emit-llvm", "-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"];
/// Flags that were about the user's text, or about what follows the IR.
const NOT_FOR_GENERATED: [&str; 8] =
    ["-cpp", "-ffixed-", "-flto", "-emit-llvm", "-fd-lines", "-P", "-gsplit-dwarf", "-R"];

/// flang and clang at work on one side.
struct Side<'a> {
    printed: &'a Printed,
    generated: PathBuf,
    flang: Running,
    clang: Option<Running>,
}

pub fn translation(job: &Job, translation: &Translation) -> Result<()> {
    if job.mode == Mode::Check {
        let (flang, generated) = flang(job, &translation.host, "host")?;
        let flang = flang.args(job.request.flags(FORTRAN_SOURCE_FLAGS).filter(is_for_generated)).arg("-fsyntax-only");
        return messages::settle(job, flang.start()?.finish()?, &generated).map(drop);
    }
    job.session.preload(Tool::Clang)?;
    let host = start_host(job, &translation.host, translation.device.is_none())?;
    let device = translation.device.as_ref().map(|device| start_device(job, device)).transpose()?;
    let mut host = finish(job, host, job.request.debug())?;
    if job.request.debug() {
        host = device::correct_debug_info(job, host)?;
    }
    if !job.request.archs.is_empty() {
        let payloads =
            device.map(|side| device::compile_ir(job, &finish(job, side, job.request.debug())?)).transpose()?;
        host += &assembly::in_ir(&section::assembly(
            &payloads.unwrap_or_else(|| section::without_code(&job.request.archs)),
        ));
    }
    job.compile_ir(&host)
}

fn is_for_generated(flag: &&str) -> bool {
    !NOT_FOR_GENERATED.iter().any(|prefix| flag.starts_with(prefix))
}

/// The folder that holds the compiled `ompcc_support.f90`.
fn support_modules(job: &Job) -> Result<PathBuf> {
    job.session.cached("fortran-modules", (), |folder| {
        fs::create_dir_all(folder).at(folder)?;
        let source = job.session.runtime_sources()?.join("include/fortran/ompcc_support.f90");
        job.session.command(Tool::Flang)?.args(["-fsyntax-only", "-w", "-J"]).arg(folder).arg(source).read().map(drop)
    })
}

fn flang(job: &Job, printed: &Printed, side: &str) -> Result<(Command, PathBuf)> {
    let generated = job.write_temp(&format!("{side}.f90"), &printed.fortran)?;
    let flang = job.session.command(Tool::Flang)?.arg("-I").arg(support_modules(job)?).arg(&generated);
    Ok((flang, generated))
}

fn start_host<'a>(job: &Job, printed: &'a Printed, is_only_side: bool) -> Result<Side<'a>> {
    let (flang, generated) = flang(job, printed, "host")?;
    let flags: Vec<&str> = job.request.flags(FORTRAN_SOURCE_FLAGS).filter(is_for_generated).collect();
    // flang knows only some of the ways to ask for debug information.
    let debug =
        (job.request.debug() && !flags.iter().any(|flag| flag.starts_with("-g") && *flag != "-g0")).then_some("-g");
    // A pattern that no pass matches still has flang note each line.
    let lines = job.request.asks_llvm_for_remarks().then_some("-Rpass=^$");
    let flang = flang
        .args(flags)
        .args(debug)
        .args(lines)
        .args(job.request.has("-w").then_some("-w"))
        .args(["-nocpp", "-o", "-"])
        .args(UNOPTIMISED_IR);
    let flang = flang.last_if(job.is_last && is_only_side).start()?;
    let clang = |c: &String| {
        start_clang(job.generated_c()?.stdin(job.complete_c(c, "ompcc_fortran_host.h", "host.c")?).arg("-g0"))
    };
    Ok(Side { printed, generated, flang, clang: printed.c.as_ref().map(clang).transpose()? })
}

/// Its module files go to a folder of their own, so that they do not race with the host's.
fn start_device<'a>(job: &Job, printed: &'a Printed) -> Result<Side<'a>> {
    let (flang, generated) = flang(job, printed, "device")?;
    let flags = source::flags_with_modules_in(job, &job.scratch("device.modules"))?;
    let flang =
        flang.args(flags.iter().map(String::as_str).filter(|flag| is_for_generated(flag) && !flag.starts_with("-g")));
    let flang = flang.args(["-nocpp", "-w", "-g", "-o", "-"]).args(UNOPTIMISED_IR).last_if(job.is_last).start()?;
    let clang = |c: &String| start_clang(device::clang(job, c, "ompcc_fortran_device.h")?);
    Ok(Side { printed, generated, flang, clang: printed.c.as_ref().map(clang).transpose()? })
}

fn start_clang(clang: Command) -> Result<Running> {
    clang.arg("-fno-lto").args(crate::job::UNOPTIMISED_IR).start()
}

fn finish(job: &Job, side: Side, is_debugged: bool) -> Result<String> {
    let fortran = messages::settle(job, side.flang.finish()?, &side.generated)?;
    let c = side.clang.map(|clang| Ok::<_, Error>(clang.finish()?.succeeded()?.stdout)).transpose()?;
    let (fortran, c) = (String::from_utf8_lossy(&fortran), c.as_deref().map(String::from_utf8_lossy));
    let paths = paths(job, &side.generated);
    let edit = || ir::apply(&fortran, c.as_deref(), &side.printed.edits, &paths, is_debugged);
    report::translate(&job.input.path, edit)
        .or_else(|errors| report::diagnostics(job.request, &errors).and(Err(Error::Reported(1))))
}

fn paths(job: &Job, generated: &Path) -> ir::Paths {
    let maps = ["-fdebug-prefix-map=", "-ffile-prefix-map="].into_iter().flat_map(|flag| job.request.values(flag));
    let folder = std::env::current_dir().unwrap_or_default().display().to_string();
    // Device code always has lines, for our own messages. Without `-g` they must not say where it was built.
    let hidden = (!job.request.debug()).then_some((folder.as_str(), "."));
    let maps = maps.filter_map(|map| map.split_once('=')).chain(hidden);
    let prefix_maps = maps.map(|(old, new)| (old.to_owned(), new.to_owned())).collect();
    let generated = generated.file_name().unwrap_or_default().display().to_string();
    ir::Paths { generated, source: job.input.path.clone(), folder, prefix_maps }
}
