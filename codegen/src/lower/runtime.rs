//! The structures and constants of the runtime's headers. A test holds them against the C.

use crate::plan::{Expr, TempKind};

macro_rules! structures {
    ($($name:ident $c_type:literal $bytes:literal;)*) => {
        $(pub const $name: TempKind = TempKind::Storage { c_type: $c_type, bytes: $bytes };)*
        #[cfg(test)]
        const STRUCTURES: &[(&str, usize)] = &[$(($c_type, $bytes)),*];
    };
}

macro_rules! constants {
    ($($name:ident $value:expr;)*) => {
        $(pub const $name: Expr = Expr::Named(concat!("OMPCC_", stringify!($name)), $value);)*
        #[cfg(test)]
        const CONSTANTS: &[Expr] = &[$($name),*];
    };
}

structures! {
    THREAD "ompcc_thread" 128;
    CHUNKS "ompcc_chunks" 96;
    PARTIAL "ompcc_partial" 64;
    TASK_ITEM "ompcc_task_item" 64;
    SCRATCH "ompcc_scratch" 1024;
    SCAN "ompcc_scan" 96;
    TRANSFER "ompcc_transfer" 704;
    DEPENDENCES "ompcc_dependences" 224;
}

constants! {
    MAP_TO 1;
    MAP_FROM 2;
    MAP_ALWAYS 4;
    MAP_DELETE 8;
    MAP_PRESENT 16;
    MAP_IMPLICIT 32;
    MAP_PRIVATE 64;
    MAP_RESULT 128;
    MAP_POINTEE 256;
    LAUNCH 0;
    ENTER_DATA 1;
    EXIT_DATA 2;
    UPDATE 3;
    DEFAULT_DEVICE -0x7fff_ffff;
    AS_LAUNCHED -1;
    TEAM_STATE 1;
    OWN_BARRIERS 2;
    SLOTS_CLEARED 4;
    TOO_SMALL 8;
    FOR_ORPHANS 16;
    SPREAD 1;
    OBSERVED 2;
    STATIC 34;
    STATIC_CHUNKED 33;
    DYNAMIC 35;
    GUIDED 36;
    RUNTIME 37;
    ORDERED 32;
    MONOTONIC 1 << 29;
    NONMONOTONIC 1 << 30;
    NEEDS_LIBOMP 0;
    THEN_BARRIER 1;
    MAY_OVERLAP 2;
    THEN_GO_ON 0;
    THEN_WAIT 1;
    THEN_JOIN 2;
    WORK_LOOP 10;
    WORK_SECTIONS 2;
    WORK_DISTRIBUTE 6;
    WORK_TASKLOOP 7;
    WORK_SCOPE 8;
    DEPEND_IN 1;
    DEPEND_OUT 3;
    DEPEND_MUTEX 4;
    DEPEND_SET 8;
    DEPEND_ALL 128;
    INEXACT 0;
    EXACT_ADD 1;
    EXACT_AND 2;
    EXACT_OR 3;
    EXACT_XOR 4;
    EXACT_MIN 5;
    EXACT_MAX 6;
    EXACT_UNSIGNED_MIN 7;
    EXACT_UNSIGNED_MAX 8;
}

// libomp's `ident_t::flags`, from which it tells tools what kind of barrier or work they see.
pub const IDENT_KMPC: u32 = 0x02;
pub const IDENT_BARRIER_EXPLICIT: u32 = 0x20;
pub const IDENT_BARRIER_LOOP: u32 = 0x40;
pub const IDENT_BARRIER_SECTIONS: u32 = 0xc0;
pub const IDENT_BARRIER_SINGLE: u32 = 0x140;
pub const IDENT_WORK_LOOP: u32 = 0x200;

#[cfg(test)]
mod tests {
    use super::*;
    use std::fmt::Write;

    #[test]
    fn the_headers_agree() {
        let mut text = String::from("#include \"ompcc_host.h\"\n");
        for (c_type, bytes) in STRUCTURES {
            writeln!(text, "_Static_assert(sizeof({c_type}) <= {bytes}, \"{c_type}\");").unwrap();
        }
        for constant in CONSTANTS.iter().filter(|it| !format!("{it:?}").contains("EXACT")) {
            let Expr::Named(name, value) = constant else { unreachable!() };
            writeln!(text, "_Static_assert({name} == {value}, \"{name}\");").unwrap();
        }
        let include = concat!("-I", env!("CARGO_MANIFEST_DIR"), "/../gpu-runtime/include");
        let checked = duct::cmd!("clang-22", "-fsyntax-only", include, "-xc", "-").stdin_bytes(text).run();
        assert!(checked.is_ok(), "{checked:?}");
    }
}
