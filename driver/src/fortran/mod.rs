//! A Fortran file, in every mode from `-E` to `-c`.

mod compile;
mod messages;
mod source;

use codegen::fortran::Translation;

use crate::cli::{Mode, OpenMp, Stage};
use crate::error::{AtPath, Result};
use crate::job::Job;
use crate::report;
use crate::toolchain::Tool;
use source::Finder;
pub use source::header_folder;

pub fn compile(job: &Job) -> Result<()> {
    let lists_only = job.request.last(|flag| flag == "-M" || flag == "-MM").is_some();
    let lists = lists_only || job.dependency_rule().is_some();
    let rewrites = job.request.openmp != OpenMp::Off && job.mode != Mode::Preprocess;
    if job.request.dry_run || !(rewrites || lists) {
        return job.run_original();
    }

    job.session.preload(Tool::Flang)?;
    // Where the file seems to have no directive, flang may as well compile it while we read it.
    let (bytes, finder) = (job.source()?, Finder::new(job)?);
    let emits = matches!(job.mode, Mode::EmitHost | Mode::EmitDevice);
    let seems_plain = rewrites && !emits && finder.needs_preprocessing(&bytes) && !bytes.contains(&b'$');
    let original = seems_plain.then(|| job.compile_original()?.start()).transpose()?;
    let file = finder.main_file(&bytes)?;
    let (options, kinds) = (job.translation_options(), source::default_kinds(job));
    let translated =
        report::translate(&job.input.path, || match frontend::fortran::read(&file, finder.form, kinds, &finder) {
            Ok(Some(program)) if rewrites => codegen::fortran::translate(&program, &options).map(Some),
            Err(diagnostics) if rewrites => Err(diagnostics),
            _ => Ok(None),
        });
    let original = original.map(|running| running.finish()).transpose()?;
    match (translated, original) {
        (Ok(_), _) if lists_only => {}
        (Ok(None), _) if job.mode == Mode::EmitHost => job.write_output(&bytes)?,
        (Ok(None), _) if job.mode == Mode::EmitDevice => job.write_output(b"")?,
        (Ok(None), Some(finished)) => {
            let finished = finished.succeeded()?;
            eprint!("{}", finished.stderr);
            finished.stdout.first().map_or(Ok(()), |_| job.write_output(&finished.stdout))?;
        }
        (Ok(None), None) => job.run_original()?,
        (Ok(Some(translation)), _) => build(job, &translation)?,
        (Err(diagnostics), _) => {
            messages::blame_original(job, "")?;
            return report::diagnostics(job.request, &diagnostics);
        }
    }
    if lists { write_rule(job, &finder.dependencies(), lists_only) } else { Ok(()) }
}

fn build(job: &Job, translation: &Translation) -> Result<()> {
    report::diagnostics(job.request, &translation.warnings)?;
    report::remarks(job.request, &translation.remarks);
    match job.mode {
        Mode::EmitHost => job.write_output(&translation.host.fortran),
        Mode::EmitDevice => job.write_output(translation.device.as_ref().map_or(&[], |device| &device.fortran)),
        _ => compile::translation(job, translation),
    }
}

/// flang writes no dependency files, so this is the rule that clang would write.
fn write_rule(job: &Job, dependencies: &[String], lists_only: bool) -> Result<()> {
    let quoted = |path: &str| path.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
    let request = job.request;
    let mut targets: Vec<String> =
        request.values("-MT").map(Into::into).chain(request.values("-MQ").map(quoted)).collect();
    let rule = job.dependency_rule();
    if targets.is_empty() {
        let object = format!("{}.o", crate::plan::stem(&job.input.path));
        targets.push(quoted(&rule.as_ref().map_or(object, |(_, target)| target.display().to_string())));
    }
    let all = std::iter::once(&job.input.path).chain(dependencies).map(|path| quoted(path));
    let mut text = format!("{}: {}\n", targets.join(" "), all.collect::<Vec<_>>().join(" \\\n  "));
    if request.flags(&[Stage::Dependency]).any(|flag| flag == "-MP") {
        text.extend(dependencies.iter().map(|path| format!("{}:\n", quoted(path))));
    }
    match rule.map(|(file, _)| file).or(request.values("-MF").last().filter(|_| lists_only).map(Into::into)) {
        Some(file) => std::fs::write(&file, text).at(&file),
        None => job.write_output(text.as_bytes()),
    }
}
