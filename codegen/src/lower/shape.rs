//! How a loop counts. All shapes do the same; they differ in how fast LLVM's code is, and how long LLVM takes over it.

use super::Lowerer;
use super::space::{Dimension, Drive, Driven, Space};
use crate::plan::*;

use frontend::region::Loop;
use frontend::types::Type;
use frontend::unit::SymbolKind;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Shape {
    /// The user's variable is an induction variable of its own type.
    #[default]
    Plain,
    /// The same, with a 32-bit variable that starts at a constant. Knowing so spares the body the variable's sign.
    FromConstant {
        /// LLVM would join a start of `from + 1` with the step, and forget that the variable cannot overflow.
        hides_start: bool,
    },
    /// As a `simd` loop it counts in 32 bits. With C's 32-bit subscripts that compiles in a third less time.
    Lanes,
}

impl Lowerer<'_> {
    pub(super) fn shape_of(&self, this: &Loop) -> Shape {
        let unit = self.unit;
        let has_constant_start = unit.uses_in(this.lower).iter().all(|it| unit[it.symbol].kind != SymbolKind::Variable);
        if unit.type_of(this.variable) != (Type::Integer { signed: true, bytes: 4 }) {
            Shape::Plain
        } else if has_constant_start {
            Shape::FromConstant { hides_start: !self.is_device() && unit.source[this.lower].trim() != "0" }
        } else if self.is_fortran() {
            Shape::Plain
        } else {
            Shape::Lanes
        }
    }
}

impl Space {
    /// A loop over part of one dimension. `to` is not below `from`.
    pub fn run(&self, dimension: &Dimension, from: Expr, to: Expr, body: Vec<Stmt>) -> Vec<Stmt> {
        let mut count = Count { hints: dimension.hints, ..super::count(dimension.counter, from.clone(), to, body) };
        let Drive { driven: Driven::Progression(progression), direction, .. } = &dimension.drives else {
            count.body.insert(0, self.enter(dimension, dimension.counter.into()));
            return vec![count.into()];
        };
        let progression = &self.progressions[*progression];
        let (variable, value) = (progression.variable, |counter| progression.value(dimension.drives.index(counter)));
        let mut start = value(from.clone());
        count.at = Some(progression.at);
        let mut fact = None;
        match progression.shape {
            Shape::Lanes if dimension.hints.vectorize => {
                count.body.insert(0, Stmt::Assign(variable, value(dimension.counter.into())));
                // LLVM would unroll the loop for the last few iterations, taking it for one that may run them all.
                count.hints.unroll.get_or_insert(Unroll::Count(1));
                return vec![Count { is_narrow: true, ..count }.into()];
            }
            Shape::FromConstant { hides_start } if !matches!(from, Expr::Integer(_)) => {
                let rises = matches!(progression.step, Expr::Integer(1..)) && *direction > 0;
                fact = (rises && dimension.setup.is_empty())
                    .then(|| call!("ompcc_assume_from", Expr::Value(variable), &progression.first));
                if hides_start {
                    start = ask!("ompcc_opaque", start);
                }
            }
            _ => {}
        }
        count.advance = Some((variable, progression.step.clone() * *direction));
        [Stmt::Assign(variable, start)].into_iter().chain(fact).chain([count.into()]).collect()
    }
}
