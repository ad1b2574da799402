//! Damaged copies of the file tests must end in a translation or in diagnostics: never a panic or a hang.
//! `MUTATION_ROUNDS` and `MUTATION_SEED` make a longer or another run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once, mpsc};
use std::time::Duration;

use codegen::{Family, Options};
use fastrand::Rng;
use frontend::fortran::{File, Files, Form};

/// A translation takes milliseconds.
const HANG: Duration = Duration::from_secs(60);

/// Stands in for the headers, which would take most of the time.
const C_PRELUDE: &str = "typedef unsigned long size_t, uintptr_t, omp_allocator_handle_t, omp_event_handle_t;
    typedef void *omp_depend_t, *omp_interop_t, *omp_lock_t; typedef struct { long key, value; } omp_alloctrait_t;
    enum { NULL, omp_default_mem_alloc };\n";

const AWKWARD: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    "::",
    ";",
    "&",
    "\\",
    "'",
    "\"",
    "!",
    "%",
    "*",
    "-",
    "=",
    ".",
    "->",
    "\n",
    "\r",
    "\t",
    "\0",
    "é",
    "0",
    "-1",
    "99999999999999999999999",
    "7h",
    "\n     +",
    "\n!$ ",
    "\n!$omp ",
    "\nc$omp&",
    "\n#pragma omp ",
    "\n# 1 \"",
    "end",
    "/*",
];

struct NoFiles;

impl Files for NoFiles {
    fn include(&self, _: &str, _: &str) -> Option<File> {
        None
    }

    fn module(&self, _: &str, _: bool) -> Option<File> {
        None
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("the setting is a number"))
}

fn corpus(is_wanted: fn(&str) -> bool) -> Vec<(PathBuf, String)> {
    let cases =
        walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../testsuite/cases")).sort_by_file_name();
    let paths = cases.into_iter().map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|extension| is_wanted(&extension.to_string_lossy())));
    let read = |path: &Path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).replace("\\\n", " ");
    let is_kept = |line: &&str| !line.starts_with("//") && (!line.starts_with('#') || line.starts_with("#pragma"));
    let programs =
        wanted.map(|path| (path.clone(), read(&path).split_inclusive('\n').filter(is_kept).collect::<String>()));
    programs.filter(|(_, text)| !text.is_empty()).collect()
}

/// Names and numbers, and every other character alone.
fn tokens(line: &str) -> Vec<&str> {
    let in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let parts = line.split_inclusive(|letter| !in_name(letter));
    let pairs = parts.map(|part| part.split_at(part.trim_end_matches(|letter| !in_name(letter)).len()));
    pairs.flat_map(<[&str; 2]>::from).filter(|token| !token.is_empty()).collect()
}

/// Most changes go to directives, and draw on the other programs' directives.
fn mutate(rng: &mut Rng, text: &str, directives: &[&str]) -> String {
    let mut lines: Vec<String> = text.split_inclusive('\n').map(Into::into).collect();
    for _ in 0..rng.usize(1..4) {
        let own: Vec<_> = (0..lines.len()).filter(|at| is_directive(&lines[*at])).collect();
        let at = rng.choice(own).filter(|_| rng.u8(..4) > 0).unwrap_or_else(|| rng.usize(..lines.len()));
        let (other, elsewhere) = (directives[rng.usize(..directives.len())], rng.usize(..lines.len()));
        let (line, nearby) = (lines[at].clone(), lines[elsewhere].clone());
        let mut words = tokens(&line);
        let place = rng.usize(..=words.len());
        let end = (place + 1).min(words.len());
        match rng.u8(..10) {
            0 => words.clear(),
            1 => words = vec![other],
            2 => words.insert(0, other),
            3 => words.insert(0, &nearby),
            4 => drop(words.splice(place..end, None)),
            5 => words.insert(place, AWKWARD[rng.usize(..AWKWARD.len())]),
            6 => drop(words.splice(place..end, rng.choice(tokens(other)))),
            7 => drop(words.splice(place..end, rng.choice(tokens(&nearby)))),
            8 => drop(words.splice(place.., ["\n"])),
            _ => words = vec![line.trim_end(), &other[other.rfind(' ').unwrap_or(0)..]],
        }
        lines[at] = words.concat();
    }
    lines.concat()
}

fn is_directive(line: &str) -> bool {
    line.contains("pragma omp") || line.to_lowercase().contains("$omp")
}

/// Reports the shortest input for each place that panics.
fn survives(corpus: Vec<(PathBuf, String)>, translate: fn(&Path, &str, &Options) -> bool) {
    static RECORDING: Once = Once::new();
    RECORDING.call_once(record_panics);
    let directives = corpus.iter().flat_map(|(_, text)| text.split_inclusive('\n')).filter(|line| is_directive(line));
    let directives: Vec<_> = directives.collect();
    let (mut rng, rounds) = (Rng::with_seed(setting("MUTATION_SEED", 1)), setting("MUTATION_ROUNDS", 1500));
    let (mut failures, mut translated) = (BTreeMap::<String, (PathBuf, String)>::new(), 0);
    for _ in 0..rounds {
        let (path, text) = &corpus[rng.usize(..corpus.len())];
        let input = Arc::new((path.clone(), mutate(&mut rng, text, &directives)));
        let both = [(Family::Nvidia, "sm_90"), (Family::Vgpu, "vgpu")]
            .map(|(family, name)| codegen::Device { family, processor: name.to_owned() });
        let devices = if rng.bool() { both.to_vec() } else { Vec::new() };
        let options =
            Options { devices, readable: rng.u8(..8) == 0, simd_only: rng.u8(..16) == 0, ..Options::default() };
        let ((sender, receiver), given) = (mpsc::channel(), input.clone());
        let work = move || sender.send(translate(&given.0, &given.1, &options));
        let thread = std::thread::Builder::new().stack_size(1 << 28).spawn(work).unwrap();
        let fault = match receiver.recv_timeout(HANG) {
            Ok(is_translated) => {
                translated += u64::from(is_translated);
                continue;
            }
            Err(mpsc::RecvTimeoutError::Timeout) => "a hang".into(),
            Err(_) => PANICS.lock().unwrap().iter().rfind(|(id, _)| *id == thread.thread().id()).unwrap().1.clone(),
        };
        let kept = failures.entry(fault).or_insert_with(|| (*input).clone());
        if input.1.len() < kept.1.len() {
            *kept = (*input).clone();
        }
    }
    for (index, (fault, (path, text))) in failures.iter().enumerate() {
        let saved = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(format!("mutant-{index}-{}", path.file_name().unwrap().display()));
        std::fs::write(&saved, text).unwrap();
        eprintln!("{fault}: {}", saved.display());
    }
    assert!(failures.is_empty());
    assert!(translated > rounds / 20, "too few mutants ({translated}) got as far as lowering");
}

static PANICS: Mutex<Vec<(std::thread::ThreadId, String)>> = Mutex::new(Vec::new());

fn record_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match std::thread::current() {
        test if test.name().is_some() => usual(panic),
        worker => {
            PANICS.lock().unwrap().push((worker.id(), panic.location().map(ToString::to_string).unwrap_or_default()))
        }
    }));
}

#[test]
fn mutated_c() {
    survives(corpus(|extension| extension == "c"), |_, text, options| {
        codegen::translate_c(format!("{C_PRELUDE}{text}").as_bytes(), options).is_ok()
    });
}

#[test]
fn mutated_fortran() {
    survives(corpus(|extension| extension.starts_with(['f', 'F'])), |path, text, options| {
        let is_fixed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("f"));
        let (file, form) = (
            File::new("mutant", text.as_bytes(), false),
            if is_fixed { Form::Fixed { width: 72 } } else { Form::Free },
        );
        let program = frontend::fortran::read(&file, form, Default::default(), &NoFiles).ok().flatten();
        program.is_some_and(|program| codegen::fortran::translate(&program, options).is_ok())
    });
}
