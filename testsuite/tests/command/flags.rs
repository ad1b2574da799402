//! clang's command line.

use crate::Project;

const ON_DEVICE: &str = "81 on the device\n";

#[test]
fn every_way_to_an_object_keeps_the_device_code() {
    let project = Project::new("small");
    project.write("flags", "--offload-arch=vgpu\r\n\"offload.c\" -o 'from response'");
    for script in [
        "ompcc --offload-arch=vgpu -S offload.c; ompcc offload.s",
        "ompcc --offload-arch=vgpu -S -emit-llvm offload.c; ompcc offload.ll",
        "ompcc -E offload.c -o offload.i; ompcc --offload-arch=vgpu offload.i",
        "ompcc --offload-arch=vgpu -I. -x c - < offload.c",
        "cp offload.c ./-x.c; ompcc --offload-arch=vgpu -- -x.c",
        "ompcc @flags; mv 'from response' a.out",
        "ompcc -fopenmp=libomp -fopenmp-targets=x86_64-pc-linux-gnu -O2 -flto -c offload.c; ompcc -flto offload.o",
        "ompcc --offload-arch=vgpu -O2 -g -flto=thin -fuse-ld=lld offload.c",
    ] {
        project.ok(&format!("rm -f a.out; {script}; ./a.out")).is(ON_DEVICE);
    }
}

#[test]
fn fortran_through_the_preprocessor_and_with_gfortran_flags() {
    let project = Project::new("small");
    project
        .ok("ompfc -cpp -E offload.f90 -o expanded.f90; ompfc --offload-arch=vgpu expanded.f90; ./a.out")
        .is(ON_DEVICE);
    let flags =
        "-Wall -Werror=unused -ffree-line-length-none -fallow-argument-mismatch -std=legacy -pipe -fno-strict-aliasing";
    project.ok(&format!("ompfc {flags} --offload-arch=vgpu -x f95 - < offload.f90; ./a.out")).is(ON_DEVICE);
    project.ok("echo 'n = _OPENMP' | ompfc -cpp -E -").has("202111");
    project.ok("ompfc -fno-openmp offload.f90; ./a.out").is("81 on the host\n");
    project.write("overflow.f90", "i = 2**40\nend\n");
    project.ok("ompfc -w -c overflow.f90").is("");
    project.fails("ompfc -Werror -c overflow.f90").has("overflow");
    project.fails("ompfc -fcheck=all offload.f90").has("`-fcheck=all` is not supported");
}

#[test]
fn openmp_can_be_turned_off_or_dated() {
    let project = Project::new("small");
    project.ok("ompcc plain.c; ./a.out").is("10 202111\n");
    project.ok("ompcc -fopenmp-version=45 plain.c; ./a.out").is("10 201511\n");
    project.ok("ompcc -fno-openmp -static plain.c; ./a.out; ompcc -fopenmp-simd plain.c; ./a.out").is("");
}

#[test]
fn depfiles_name_the_users_files() {
    let project = Project::new("small");
    for name in ["offload", "plain"] {
        let rule = format!("{name}.c size.h\n");
        project
            .ok(&format!("mkdir -p out; ompcc -MMD -c {name}.c -o out/x.o; cat out/x.d"))
            .is(&format!("out/x.o: {rule}"));
        project
            .ok(&format!("ompcc -MMD -MT goal -MF rule -MP {name}.c; cat rule"))
            .is(&format!("goal: {rule}size.h:\n"));
        project.ok(&format!("ompcc -Wp,-MMD,other -c {name}.c; cat other")).is(&format!("{name}.o: {rule}"));
        project.ok(&format!("ompcc -MM {name}.c")).is(&format!("{name}.o: {rule}"));
    }
}

#[test]
fn sanitizers_coverage_and_split_debug_information() {
    let project = Project::new("small");
    project.ok("ompcc --offload-arch=vgpu -g -fsanitize=address,undefined offload.c; ./a.out").is(ON_DEVICE);
    project.write(
        "past.c",
        "int main(int n, char **v) {\n int a[4] = {0};\n#pragma omp parallel\n a[n + 3] = 1;\n return *a; }",
    );
    project.fails("ompcc -g -fsanitize=address past.c; ./a.out").has("stack-buffer-overflow").has("past.c:4");
    for debug in ["", "-g"] {
        let script = format!("rm -f *.gc*; ompcc --offload-arch=vgpu --coverage {debug} -c offload.c -o counted.o");
        project
            .ok(&format!("{script}; ompcc --coverage counted.o; ./a.out; $LLVM/llvm-cov gcov counted.o"))
            .has("File 'offload.c'");
        project.ok(&format!(
            "ompcc --coverage {debug} offload.c -o whole; ./whole; ls whole-offload.gcno whole-offload.gcda"
        ));
    }
    project.ok("ompcc -g -gsplit-dwarf offload.c -o split; ls split-offload.dwo");
}

#[test]
fn questions_are_answered_as_the_back_end_does() {
    let project = Project::new("small");
    project.ok("ompcc --version").has("clang version").has(&format!("ompcc version: {}", env!("CARGO_PKG_VERSION")));
    project.ok("ompfc --version").has("flang version");
    project.ok("for q in -dumpmachine -dumpversion -print-resource-dir -print-file-name=libc.so; do diff <(ompcc $q) <($LLVM/clang $q); done");
    project.ok("ompcc --help").has("--offload-arch=<ARCH>");
    project.ok("ompcc --doctor").has("libdevice").lacks("MISSING");
    project.ok("ompcc -v").has("clang version");
    project.ok("ompcc -v offload.c").times(1, "#include <...> search starts here").has(" -lomp ");
    project
        .ok("rm a.out; ompcc -### offload.c offload.f90 -lm; test ! -e a.out")
        .has("\"-cc1\"")
        .has("\"-fc1\"")
        .has("\"-lomp\"");
    project.fails("ompcc").has("no input files");
}

#[test]
fn emit_and_save_temps_show_the_generated_code() {
    let project = Project::new("small");
    project
        .ok("ompcc --emit=host offload.c")
        .has("squares")
        .has("#include <stdio.h>")
        .lacks("fprintf")
        .lacks("#pragma omp");
    project.ok("ompcc --emit=device offload.c").has("ompcc_kernel_").lacks("printf");
    project.ok("ompcc -save-temps --offload-arch=sm_90,gfx90a offload.c -o kept; ls offload.{i,host.c,device.c,o} kept*.{ptx,hsaco}");
}

#[test]
fn assembly_and_cxx_pass_through() {
    let project = Project::new("small");
    project.write(
        "answer.S",
        "#define N 42\n.data\n.globl answer\nanswer: .long N\n.section .note.GNU-stack,\"\",@progbits\n",
    );
    let cxx = "#include <iostream>\nextern int answer;\nint main() {\n#pragma omp parallel num_threads(3)\n#pragma omp atomic\n++answer;\nstd::cout << answer; }";
    project.write("main.cpp", cxx);
    project.ok("ompcc --offload-arch=vgpu main.cpp answer.S; ./a.out").is("45");
    project.fails("ompcc --offload-arch=vgpu -x c++ offload.c").has("offloading from C++ is not supported");
}

#[test]
fn directives_hidden_in_macros_and_precompiled_headers() {
    let project = Project::new("small");
    project.write("hidden.h", "#include <omp.h>\n#define ON_DEVICE(x) _Pragma(\"omp target map(from: here)\") x\n");
    project.write("hidden.c", "int main(void) { int here; ON_DEVICE(here = omp_is_initial_device()); return here; }");
    project.ok("ompcc --offload-arch=vgpu -include hidden.h hidden.c; ./a.out").is("");
    project
        .ok("ompcc hidden.h -o hidden.pch; ompcc --offload-arch=vgpu -include-pch hidden.pch hidden.c; ./a.out")
        .is("");
    let as_cmake = "-Xclang -include-pch -Xclang hidden.pch -Xclang -include -Xclang hidden.h";
    project.ok(&format!("ompcc --offload-arch=vgpu {as_cmake} hidden.c; ./a.out")).is("");
}

#[test]
fn llvms_remarks_name_the_users_lines() {
    let project = Project::new("small");
    project.write(
        "twice.c",
        "void twice(float *a, int n) {\n#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] *= 2;\n}\n",
    );
    project.write(
        "twice.f90",
        "subroutine twice(a, n)\nreal a(n)\n!$omp parallel do\ndo i = 1, n\na(i) = 2 * a(i)\nend do\nend\n",
    );
    project.ok("ompcc -O2 -Rpass=loop-vectorize -c twice.c").has("twice.c:3:1: remark: vectorized");
    project.ok("ompfc -O2 -Rpass=loop-vectorize -c twice.f90").has("twice.f90:4:1: remark: vectorized");
}
