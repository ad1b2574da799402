//! Mistakes, interruptions and untidy files.

use crate::Project;

const SUM: &str = "int sum(int n) {\n  int total = 0;\n#pragma omp parallel for reduction(+: total)\n  for (int i = 0; i < n; i++) {\n    BODY\n    total += i;\n  }\n  return total;\n}\n";

#[test]
fn warnings_and_c_errors_look_like_clangs_and_come_once() {
    let project = Project::new("small");
    for (body, flags) in [
        ("int unused;", "-Wall"),
        ("int unused;", "-Wall -Werror"),
        ("undeclared(i);", "-std=c99"),
        ("undeclared(i);", "-Wno-error=implicit-function-declaration"),
        ("total += missing;", ""),
        ("total += (i;", ""),
        ("\n#include \"absent.h\"", ""),
    ] {
        project.write("sum.c", SUM.replace("BODY", body));
        let [theirs, ours] = ["$LLVM/clang -fopenmp", "ompcc"].map(|cc| project.sh(&format!("{cc} {flags} -c sum.c")));
        assert_eq!((&ours.stderr, ours.ending), (&theirs.stderr, theirs.ending), "{body} {flags}");
        assert_eq!(project.path("sum.o").exists(), theirs.succeeded());
    }
}

#[test]
fn clauses_that_clang_never_finishes_reading() {
    let project = Project::new("small");
    let with =
        |directive: &str| format!("#include <omp.h>\nvoid f(int n) {{\n#pragma omp {directive}\n  n /= 0;\n}}\n");
    project.write("recent.c", with("task transparent"));
    project.ok("ompcc -c recent.c").times(1, "division by zero").lacks("error");
    project.write("misplaced.c", with("parallel transparent"));
    project.fails("ompcc -c misplaced.c").has("misplaced.c:3: error");
}

#[test]
fn a_failed_build_leaves_nothing_and_spares_its_input() {
    let project = Project::new("small");
    project.write("bad.c", SUM.replace("BODY", "").replace("reduction", "reducton"));
    project.write("undefined.c", "void nowhere(void); int main(void) { nowhere(); }");
    project.ok("mkdir tmp; touch bad.o");
    project.fails("TMPDIR=tmp ompcc -c bad.c plain.c").has("bad.c:3: error:").has("^^^^^^^^");
    project.fails("TMPDIR=tmp ompcc undefined.c").has("nowhere");
    project.fails("TMPDIR=tmp ompcc absent.c").has("absent.c");
    project.fails("TMPDIR=tmp ompcc -c offload.c -o missing/offload.o").has("missing/offload.o");
    project.fails("ompcc plain.c -o plain.c").has("would overwrite");
    project.fails("ompcc plain.o -o ./plain.o").has("would overwrite");
    project.fails("ompcc -o plain.c plain").has("no such file or directory: 'plain'");
    project.ok("rmdir tmp; test -s plain.c; test -e plain.o; test ! -e bad.o; test ! -e a.out");
}

#[test]
fn an_interrupted_build_leaves_no_file_or_process() {
    let project = Project::new("small");
    project.write("slow-ld", "#!/bin/sh\necho partial > a.out\necho $$ > linker\nexec sleep 600\n");
    let script = "chmod +x slow-ld; mkdir tmp
        TMPDIR=tmp ompcc --ld-path=$PWD/slow-ld offload.c &
        until test -s linker; do sleep 0.05; done
        kill $!; wait $! || echo status $?
        rmdir tmp; test ! -e a.out; test ! -e /proc/$(cat linker)";
    project.ok(script).has("status 143");
}

#[test]
fn a_killed_build_leaves_no_object_without_its_code() {
    let project = Project::new("small");
    project.write("sum.c", "#include \"stall.h\"\n".to_owned() + &SUM.replace("BODY", ""));
    // Opening the pipe returns once the preprocessor reads it, and by then the back end waits for its input.
    project.ok("mkfifo stall.h; mkdir tmp
        TMPDIR=tmp ompcc -c sum.c & driver=$!
        exec 3> stall.h; tools=$(cat /proc/$driver/task/*/children)
        kill -KILL $driver; exec 3>&-
        for tool in $tools; do while grep -qs '^State:.[RSD]' /proc/$tool/status; do sleep 0.05; done; done
        test -n \"$tools\"; test ! -e sum.o");
}

#[test]
fn parallel_builds_with_an_empty_cache_give_the_same_bytes() {
    let project = Project::new("small");
    let build = "ompcc -g -O1 -fdebug-compilation-dir=. --offload-arch=vgpu,sm_80,gfx90a";
    project.ok(&format!(
        "export OMPCC_CACHE=$PWD/cache
        for copy in 1 2; do mkdir $copy; ({build} offload.c -o $copy/c; {build} offload.f90 -o $copy/fortran) & done
        wait; cmp 1/c 2/c; cmp 1/fortran 2/fortran; ! grep -l /ompcc- 1/*"
    ));
}

#[test]
fn works_without_a_cache_and_says_how_to_get_a_missing_tool() {
    let project = Project::new("small");
    project.ok("OMPCC_CACHE=/proc/none ompcc --offload-arch=vgpu offload.c; ./a.out").is("81 on the device\n");
    project.fails("OMPCC_LLVM=$PWD ompcc plain.c").has("does not hold clang").has("apt-get install clang-");
    project.ok("OMPCC_LLVM=$LLVM ompcc plain.c; OMPCC_LLVM=$LLVM/.. ompcc plain.c");
    project
        .ok("OMPCC_CUDA=$PWD OMPCC_ROCM=$PWD ompcc --doctor")
        .times(3, "MISSING")
        .has("pip install")
        .has("rocm-device-libs");
}

#[test]
fn files_as_people_save_them() {
    let project = Project::new("small");
    project
        .fails("tr '\\n' '\\r' < offload.f90 > old.f90; ompfc -c old.f90")
        .has("old.f90: its lines end with carriage returns");
    project.ok("mkdir 'odd dir é'");
    for (name, comment) in [("offload.c", "// caf"), ("offload.f90", "! caf")] {
        let clean = project.read(name).replace("parallel for map", "parallel for \\\n map");
        let untidy = clean.replace("\n  ", "\n\t").replace('\n', "\r\n");
        let bytes = ["\u{feff}".as_bytes(), comment.as_bytes(), b"\xe9\r\n", untidy.trim_end().as_bytes()].concat();
        project.write(&format!("odd dir é/it's \"$x\\;{name}"), bytes);
        project
            .ok(&format!("ompcc -g -I. --offload-arch=vgpu odd*/*{name} -o 'a b'; './a b'"))
            .is("81 on the device\n");
    }
}

#[test]
fn a_fortran_error_is_shown_in_the_users_text() {
    let project = Project::new("small");
    project.write("typo.f90", "real a(9)\n!$omp parallel do\ndo i = 1, 9\na(i) = = i\nend do\nend\n");
    project.fails("ompfc -c typo.f90").has("typo.f90:4:8: error").has("do i = 1, 9").lacks("ompcc_");
    project.write("open.f90", "real a(9)\n!$omp parallel do\ndo i = 1, 9\na(i) = i\nend\n");
    project.fails("ompfc -c open.f90").has("expected 'END DO'").lacks("must follow");
    project.write("bound.f90", "implicit none\ninteger i\n!$omp parallel do\ndo i = 1, m\nend do\nend\n");
    project.fails("ompfc -c bound.f90").has("bound.f90:4:11: error: No explicit type").lacks("ompcc_");
}
