//! What clang says of the user's original C, less its views on OpenMP, where ours count.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Warning,
    /// A warning that flags or clang's defaults make an error.
    Promoted,
    Syntax,
    /// May only follow from a directive that clang lacks.
    Error,
}

#[derive(Debug)]
pub struct Verdict {
    /// Each with its include stack, source excerpt and notes.
    messages: Vec<(Kind, String)>,
}

impl Verdict {
    /// What the command needs for `of` to read its messages.
    pub const FLAGS: [&str; 8] = [
        "-fsyntax-only",
        "-fdiagnostics-show-category=name",
        "-fdiagnostics-show-option",
        "-fmessage-length=0",
        "-fno-crash-diagnostics",
        "-Wno-openmp",
        "-Wno-source-uses-openmp",
        "-Qunused-arguments",
    ];

    pub fn of(stderr: &str) -> Self {
        let mut messages = Vec::new();
        let mut include_stack = String::new();
        let (mut keeping, mut sources) = (false, HashMap::new());
        let mut lines = stderr.lines().peekable();
        while let Some(line) = lines.next() {
            let plain = without_colour(line);
            if plain.starts_with("In file included from ") {
                include_stack += &format!("{line}\n");
                continue;
            }
            if let Some(kind) = kind(&plain) {
                let excerpt = lines.peek().map(|next| without_colour(next)).unwrap_or_default();
                keeping = !plain.contains("OpenMP")
                    && ![&plain, &excerpt].iter().any(|text| text.contains("pragma omp"))
                    && !continues_directive(&plain, &mut sources);
                messages.extend(keeping.then(|| (kind, String::new())));
            } else if plain.ends_with(" generated.") || plain.starts_with("PLEASE submit") {
                keeping = false;
            }
            let stack = std::mem::take(&mut include_stack);
            if let Some((_, text)) = messages.last_mut().filter(|_| keeping) {
                *text += &format!("{stack}{}\n", without_category(line, &plain));
            }
        }
        Self { messages }
    }

    fn has(&self, kind: Kind) -> bool {
        self.messages.iter().any(|message| message.0 == kind)
    }

    fn print(&self, shown: impl Fn(Kind) -> bool) {
        let (mut warnings, mut errors) = (0, 0);
        for (kind, text) in self.messages.iter().filter(|message| shown(message.0)) {
            eprint!("{text}");
            *(if *kind == Kind::Warning { &mut warnings } else { &mut errors }) += 1;
        }
        let counts = [(warnings, "warning"), (errors, "error")].into_iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(n, noun)| format!("{n} {noun}{}", if n == 1 { "" } else { "s" })).collect();
        if !counts.is_empty() {
            eprintln!("{} generated.", counts.join(" and "));
        }
    }

    fn fail(&self) -> Result<()> {
        self.print(|_| true);
        Err(Error::Reported(1))
    }

    /// When our own reading fails on text that is not C, clang has the better message.
    pub fn require_valid_syntax(&self) -> Result<()> {
        if self.has(Kind::Syntax) { self.fail() } else { Ok(()) }
    }

    /// Shows the user's warnings. Errors count only where the generated code failed too, and then replace that
    /// code's messages.
    pub fn settle(&self, built: Result<()>) -> Result<()> {
        let has_error = self.messages.iter().any(|message| message.0 != Kind::Warning);
        if has_error && matches!(built, Err(Error::Tool { .. })) {
            return self.fail();
        }
        self.print(|kind| matches!(kind, Kind::Warning | Kind::Promoted));
        if self.has(Kind::Promoted) { built.and(Err(Error::Reported(1))) } else { built }
    }
}

/// `None` for notes and excerpts, which belong to the message before them.
fn kind(line: &str) -> Option<Kind> {
    let is_excerpt = line.starts_with(' ') || line.split_once(" | ").is_some_and(|(n, _)| n.parse::<u32>().is_ok());
    let severity = line.split(": ").find(|part| ["warning", "error", "fatal error", "note"].contains(part));
    let tags = line.rsplit_once(" [").map_or("", |(_, tags)| tags);
    match severity.filter(|_| !is_excerpt)? {
        "note" => None,
        "warning" => Some(Kind::Warning),
        _ if tags.starts_with("-W") => Some(Kind::Promoted),
        _ if tags.starts_with("Parse Issue") => Some(Kind::Syntax),
        _ => Some(Kind::Error),
    }
}

/// Whether a message is about a later line of a directive. `sources` has those lines for each file read so far.
fn continues_directive(message: &str, sources: &mut HashMap<String, HashSet<usize>>) -> bool {
    let mut place = message.split(": ").next().unwrap_or_default().rsplitn(3, ':').skip(1);
    let (Some(Ok(line)), Some(file)) = (place.next().map(str::parse), place.next()) else { return false };
    let read = || {
        // A pipe has been read already, and opening it again would wait for ever.
        let bytes = Some(Path::new(file)).filter(|path| path.is_file()).and_then(|path| std::fs::read(path).ok());
        let mut is_inside = false;
        let is_continued = |(_, text): &(usize, &[u8])| {
            is_inside = (is_inside || crate::c::directive(text).is_some()) && text.trim_ascii_end().ends_with(b"\\");
            is_inside
        };
        (2..)
            .zip(bytes.unwrap_or_default().split(|byte| *byte == b'\n'))
            .filter(is_continued)
            .map(|(next, _)| next)
            .collect()
    };
    sources.entry(file.to_owned()).or_insert_with(read).contains(&line)
}

fn without_colour(line: &str) -> String {
    let mut parts = line.split('\x1b');
    let first = parts.next().unwrap_or_default();
    std::iter::once(first).chain(parts.map(|part| part.split_once('m').map_or(part, |(_, text)| text))).collect()
}

/// `[-Wunused,Semantic Issue]` becomes `[-Wunused]`, and `[Parse Issue]` goes.
fn without_category(line: &str, plain: &str) -> String {
    let tags = plain.strip_suffix(']').and_then(|text| text.rsplit_once(" [")).map_or("", |(_, tags)| tags);
    match tags.rsplit_once(',') {
        _ if !tags.ends_with(" Issue") && !tags.ends_with("Directive") && !tags.ends_with("Deprecations") => {
            line.to_owned()
        }
        Some((_, category)) => line.replace(&format!(",{category}]"), "]"),
        None => line.replace(&format!(" [{tags}]"), ""),
    }
}

/// About IR, clang writes `remark: a.c:3:1: text`. Editors look for the form that it has for source.
pub fn with_places_first(messages: &str) -> String {
    let reorder = |line: &str| match line.strip_prefix("remark: ").and_then(|rest| rest.split_once(": ")) {
        Some((place, text)) => format!("{place}: remark: {text}"),
        None => line.to_owned(),
    };
    messages.split_inclusive('\n').map(reorder).collect()
}
