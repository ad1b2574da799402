//! What flang says about generated text, as the user should see it.

use std::path::Path;

use super::source;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::process::Finished;
use crate::report::warnings_are_errors;

/// flang cannot see that the runtime, or an edit to the IR, gives these variables their values.
const UNFOUNDED_WARNINGS: [&str; 4] =
    ["-Wundefined-function-result", "-Wused-undefined-variable", "-Wunused-variable", "-Wignore-tkr"];

/// Fails with what flang says of the original, which quotes the user's own text, if that is a syntax error or among
/// `known`. Without its `!$` lines the original may have other errors that are none.
pub fn blame_original(job: &Job, known: &str) -> Result<()> {
    let flags = source::flags_with_modules_in(job, &job.scratch("checked.modules"))?;
    let flang = source::reading_original(job, flags)?.args(["-w", "-fsyntax-only"]);
    let finished = job.with_input(flang).start()?.finish()?;
    let errors: Vec<_> = finished.stderr.lines().filter_map(|line| line.split_once(": error: ")).collect();
    let is_known = !errors.is_empty() && errors.iter().all(|(_, text)| known.contains(text));
    if is_known || finished.stderr.contains("error: Could not parse ") {
        finished.succeeded().map(drop)
    } else {
        Ok(())
    }
}

/// Shows the messages, and gives flang's output if it succeeded.
pub fn settle(job: &Job, finished: Finished, generated: &Path) -> Result<Vec<u8>> {
    let shown = tidy(&finished.stderr, &generated.display().to_string(), &job.input.path, job.request.has("-w"));
    match finished.succeeded() {
        Ok(_) if shown.lines().any(is_about_source) && warnings_are_errors(job.request) => {
            Err(Error::Tool { status: 1, messages: shown })
        }
        Ok(finished) => {
            eprint!("{shown}");
            Ok(finished.stdout)
        }
        Err(Error::Tool { status, .. }) => {
            blame_original(job, &shown).and(Err(Error::Tool { status, messages: shown }))
        }
        Err(other) => Err(other),
    }
}

/// As against a warning about the command line.
fn is_about_source(line: &str) -> bool {
    line.split_once(": warning: ")
        .is_some_and(|(place, _)| place.ends_with(|c: char| c.is_ascii_digit()) && place.contains(':'))
}

fn tidy(messages: &str, generated: &str, source: &str, is_quiet: bool) -> String {
    let named = codegen::fortran::with_user_names(&messages.replace(generated, source));
    let is_heading = |line: &str| ["error: ", "warning: ", "portability: "].iter().any(|kind| line.contains(kind));
    let mut groups: Vec<String> = Vec::new();
    for line in named.split_inclusive('\n') {
        match groups.last_mut().filter(|_| !is_heading(line)) {
            Some(group) => *group += line,
            None => groups.push(line.to_owned()),
        }
    }
    let is_wanted = |group: &String| {
        let heading = group.lines().next().unwrap_or_default();
        let is_ours = group.contains("ompcc_") || UNFOUNDED_WARNINGS.iter().any(|flag| heading.contains(flag));
        heading.contains("error: ") || !is_heading(heading) || !(is_quiet || is_ours)
    };
    groups.into_iter().filter(is_wanted).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn copies_get_their_names_back_and_warnings_about_our_text_go() {
        let said = "error: Semantic errors in /t/a.host.f90\na.f90:3:1: error: bad 'ompcc_12_x'\n  ompcc_12_x = 1\n\
                    a.f90:4:1: warning: odd\n  call ompcc_share(y)\na.f90:5:1: warning: the user's\n";
        let shown =
            "error: Semantic errors in a.f90\na.f90:3:1: error: bad 'x'\n  x = 1\na.f90:5:1: warning: the user's\n";
        assert_eq!(super::tidy(said, "/t/a.host.f90", "a.f90", false), shown);
    }
}
