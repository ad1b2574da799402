use super::{File, Files, Form, Program, read};
use crate::region::Role;
use expect_test::{Expect, expect};
use std::fmt::Write;

/// Files by name, included ones and modules alike.
struct Named<'a>(&'a [(&'a str, &'a str)]);

impl Files for Named<'_> {
    fn include(&self, name: &str, _from: &str) -> Option<File> {
        self.0.iter().find(|file| file.0 == name).map(|(path, text)| File::new(*path, text.as_bytes(), false))
    }

    fn module(&self, name: &str, _intrinsic: bool) -> Option<File> {
        self.include(&format!("{name}.mod"), "")
    }
}

const FIXED: Form = Form::Fixed { width: 72 };

fn program(text: &str, form: Form, others: &[(&str, &str)]) -> Result<Option<Program>, String> {
    let message = |error: &crate::Diagnostic| format!("{}: {}\n", error.at.line, error.message);
    read(&File::new("a", text.as_bytes(), false), form, Default::default(), &Named(others))
        .map_err(|all| all.iter().map(message).collect())
}

/// The text that later passes see.
fn check_text(text: &str, form: Form, expected: Expect) {
    expected.assert_eq(program(text, form, &[]).unwrap().unwrap().unit.source.text.trim_start());
}

/// Each region with the variables that it names and makes private, or the errors.
fn check(text: &str, others: &[(&str, &str)], expected: Expect) {
    let unit = match program(text, Form::Free, others) {
        Ok(found) => found.expect("the file needs rewriting").unit,
        Err(errors) => return expected.assert_eq(&errors),
    };
    let mut out = String::new();
    for region in &unit.regions {
        write!(out, "{}:", region.leaf.name()).unwrap();
        for reference in &region.references {
            let role = region.private(reference.symbol).map(|private| &private.role);
            let role = role.map_or("", |role| if *role == Role::Private { " private" } else { " copied" });
            write!(out, " {} ({:?}{role})", unit[reference.symbol].name, reference.access).unwrap();
        }
        out.push('\n');
    }
    expected.assert_eq(&out);
}

#[test]
fn fixed_form_loses_blanks_columns_and_shared_loop_ends() {
    let numbered = format!("{:72}SEQ00010", "*$OMP PARALLEL DO PRI");
    let text = format!(
        "{numbered}\nC note\nc$omp+VATE(T)\n      DO10J=1,9\n\tDO 10 I = 1,\n\t1 9 ! note\nC$    T = 4Ha !b\n   10 IF (I.GT.1) CALL F('a  b')\r\n      END\n"
    );
    check_text(
        &text,
        FIXED,
        expect![[r#"
        !$omp PARALLELDOPRIVATE(T)
        DO J=1,9
        DO I=1,9
        T=4Ha !b
        10 IF(I.GT.1) CALL F('a  b')
        end do
        end do
        END
    "#]],
    );
}

#[test]
fn free_form_joins_tokens_strings_and_conditional_lines() {
    let text = "\u{feff}x = 1; y = 'a!&\n  ! note\n  &b'\n!$ z = &\n!$& 2\n!$omp par&\n!$omp&allel &  ! note\n!$omp private(x)\n!$ompx other\n!$omp endparallel\nend";
    check_text(
        text,
        Form::Free,
        expect![[r#"
        x = 1
        y = 'a!b'
        z = 2
        !$omp parallel  private(x)
        !$omp endparallel
        end
    "#]],
    );
}

#[test]
fn a_file_without_openmp_is_left_alone() {
    assert!(program("use missing\nprint *, '!$omp parallel'\nend\n", Form::Free, &[]).unwrap().is_none());
}

#[test]
fn keywords_components_and_construct_entities_are_no_uses() {
    let text = "type t; real :: a; end type\ntype(t) :: s\nreal :: if(3), lock\n!$omp parallel\nif(1) = s%a + f(x=lock) + sum([(k, k=1,n)])\n\
                write (unit=6, fmt=*) (if(j), j=1,3), kind(q)\n!$omp end parallel\nend\n";
    check(
        text,
        &[],
        expect![[r#"
        parallel: if (Write) s (Read) lock (Address) n (Read) j (Write private)
    "#]],
    );
}

#[test]
fn a_module_carries_its_directives_under_renames() {
    let module = "module m\ninteger(4)::a\ninteger(4)::b\ncharacter(*,1),parameter,private::ompcc_fact_v1_0=\"threadprivate(a)\"\nend\n";
    check(
        "use m, b => a, c => b\n!$omp task\nb = c + a\n!$omp end task\nend\n",
        &[("m.mod", module)],
        expect![[r#"
        task: a (Write) b (Read) a (Read copied)
    "#]],
    );
    check(
        "use m\nend\n",
        &[("m.mod", &module.replace("v1", "v9"))],
        expect![[r#"
        4: module `m` was built by another version of ompcc: build it again
    "#]],
    );
    check(
        "use m\na = 1\nend\n",
        &[("m.mod", "module m\nreal(4)::a\n!$omp threadprivate(a)\nend\n")],
        expect![[r#"
        2: `a` was made threadprivate by `flang -fopenmp`, whose copies differ from ours
    "#]],
    );
}

#[test]
fn mistakes_are_reported_at_their_lines() {
    check(
        "!$omp parallel\nif (x > 0) then\n!$omp end parallel\nend if\nend\n",
        &[],
        expect![[r#"
        3: this directive belongs to no open construct
        1: this construct has no `end parallel` directive
    "#]],
    );
    check(
        "!$omp parallel do\ndo i = 1, 9\nif (i > 2) exit\ngoto 5\nend do\n5 continue\nend\n",
        &[],
        expect![[r#"
        3: this branches out of an OpenMP region
        4: this branches out of an OpenMP region
    "#]],
    );
    check(
        "!$omp do\ndo while (x > 0)\nend do\n!$omp do collapse(2)\ndo i = 1, 2\nend do\nend\n",
        &[],
        expect![[r#"
        2: this loop is not in canonical form
        4: this directive needs 2 nested `do` loops
    "#]],
    );
    check(
        "!$omp atomic\nx = x * 2 + 1\nend\n",
        &[],
        expect![[r#"
        2: this is not a form that this `atomic` directive takes
    "#]],
    );
    check(
        "!$omp parallel &\nx = 1\ninclude 'a'\nend\n",
        &[("a", "include 'a'\ninclude 'a'\n")],
        expect![[r#"
        1: this directive ends in `&`, but no line continues it
        1: includes nest more than 64 deep
        2: includes nest more than 64 deep
    "#]],
    );
}
