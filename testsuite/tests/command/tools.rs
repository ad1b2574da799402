//! How clang and flang are started, and what their objects get of the runtime.

use crate::Project;

#[test]
fn a_build_loads_each_compiler_once_and_the_linker_sees_only_the_users_preloads() {
    let project = Project::new("small");
    let note = "#include <stdio.h>\n#include <stdlib.h>\nextern char *program_invocation_short_name;\n\
        __attribute__((constructor)) static void note(void) { FILE *log = fopen(getenv(\"LOG\"), \"a\");\n\
        fprintf(log, \"%s\\n\", program_invocation_short_name); fclose(log); }";
    project.write("note.c", note);
    project.write("noting-ld", "#!/bin/sh\necho \"preloaded: $LD_PRELOAD\" >> $LOG\nexec ld \"$@\"\n");
    let build = "ompcc --ld-path=$PWD/noting-ld --offload-arch=vgpu offload.f90";
    project.ok(&format!("$LLVM/clang -shared -fPIC note.c -o note.so; chmod +x noting-ld; LOG=/dev/null {build}"));
    let said = project.ok(&format!("LOG=log LD_PRELOAD=./note.so {build}; cat log; ./a.out"));
    said.times(1, "clang\n").times(1, "flang\n").times(2, "preloaded: ./note.so\n").has("81 on the device");
}

#[test]
fn a_compiler_that_ignores_preloading_is_started_for_each_step() {
    let project = Project::new("small");
    let wrapper = "#include <stdlib.h>\n#include <unistd.h>\n\
        int main(int, char **words) { unsetenv(\"LD_PRELOAD\"); execv(words[0] = CLANG, words); return 1; }";
    project.write("wrapper.c", wrapper);
    project.ok("mkdir -p llvm/bin; ln -s $LLVM/../lib llvm/lib; ln -s $LLVM/ld.lld llvm/bin
        $LLVM/clang -std=gnu23 -static -DCLANG=\\\"$LLVM/clang\\\" wrapper.c -o llvm/bin/clang");
    let build = "OMPCC_CACHE=$PWD/cache OMPCC_LLVM=$PWD/llvm ompcc --offload-arch=vgpu offload.c";
    project.ok(&format!("{build}; ./a.out")).is("81 on the device\n");
}

#[test]
fn the_stack_unwinds_through_the_routines_and_they_stay_private() {
    let project = Project::new("small");
    let source = "#include <execinfo.h>\nint main(void) {\n#pragma omp parallel\n#pragma omp masked\n\
        { void *frames[50]; backtrace_symbols_fd(frames, backtrace(frames, 50), 1); }\n}\n";
    project.write("trace.c", source);
    for flags in ["-O0", "-O2 -fPIC", "-O2 -no-pie -fno-pic -fuse-ld=lld -Wl,--gc-sections"] {
        project.ok(&format!("ompcc {flags} -rdynamic trace.c; ./a.out")).has("(main+");
    }
    project
        .ok("ompcc -S -fno-addrsig trace.c; cc -c trace.s; nm trace.o")
        .has("t ompcc_fork_team")
        .lacks("T ompcc_")
        .lacks("steal");
}

/// The fork server stands in for this function. If flang stopped calling it, builds would only get slower.
#[test]
fn flang_asks_mlir_to_check_each_pass_by_the_name_that_we_know() {
    let project = Project::new("small");
    project.ok("nm -D --undefined-only \"$LLVM/flang\"").has("_ZN4mlir11PassManager14enableVerifierEb");
}
