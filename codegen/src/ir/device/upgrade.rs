//! What objects from earlier releases need of the device link.

use crate::ir::module::Module;

/// A little less than 2^64 / length.
const WIDE_RECIPROCAL: &str =
    "define internal i64 @ompcc_wide_reciprocal(i64 %length) alwaysinline nounwind memory(none) {
start:
  %is_many = icmp sgt i64 %length, 1
  %count = select i1 %is_many, i64 %length, i64 1
  %divisor = sitofp i64 %count to double
  %inverse = fdiv double 1.0, %divisor
  %scaled = fmul double %inverse, 0x43EFFFFFFFFFFFF8
  %result = fptoui double %scaled to i64
  ret i64 %result
}
";

/// Some call `ompcc_reciprocal` for 64 bits, where it now gives 32.
pub fn adapt_calls(module: &mut Module) {
    const OLD_CALL: &str = "i64 @ompcc_reciprocal(";
    let mut is_needed = false;
    for line in
        module.functions.iter_mut().flat_map(|function| function.lines_mut()).filter(|line| line.contains(OLD_CALL))
    {
        (*line, is_needed) = (line.replace(OLD_CALL, "i64 @ompcc_wide_reciprocal("), true);
    }
    if is_needed {
        module.append(WIDE_RECIPROCAL);
    }
}
