//! Running the iterations that a thread has been given.

use super::privatize::Copies;
use super::space::{Dimension, Space};
use super::{Lowerer, count, when};
use crate::plan::*;
use frontend::directive::{Clause, ClauseKind, Leaf};
use frontend::region::{Nest, RegionId};

/// The loops that `ordered(n)` names: for each its variable, first value, step, trips and counter.
#[derive(Clone)]
pub(super) struct Doacross(Vec<(super::space::Progression, Temp)>);

impl Doacross {
    pub fn new(space: &Space) -> Self {
        Self(space.progressions.iter().cloned().zip(space.dimensions.iter().map(|it| it.counter)).collect())
    }

    pub fn total(&self) -> Expr {
        self.0.iter().fold(1.into(), |product: Expr, (progression, _)| product * &progression.trips)
    }

    /// The position in the whole nest that a `source` or `sink` names; negative if there is none.
    pub fn position(&self, clause: &Clause) -> Expr {
        if clause.values.is_empty() {
            let here = self.0.iter().fold(0.into(), |outer: Expr, (it, counter)| outer * &it.trips + *counter);
            return here - clause.says("sink");
        }
        self.0.iter().zip(&clause.values).fold(0.into(), |outer: Expr, ((it, _), value)| {
            let value = Expr::Bound { variable: it.variable, value: value.span, rounding: 0 };
            ask!("ompcc_position", outer, value, &it.first, &it.step, &it.trips)
        })
    }
}

impl Lowerer<'_> {
    /// One iteration of the collapsed dimensions, whose number is `position`.
    pub(super) fn iteration(&mut self, nest: &Nest, space: &Space, copies: &Copies, position: &Expr) -> Vec<Stmt> {
        let innermost = nest.loops[nest.loops.len() - 1].span;
        let mut body = vec![Stmt::Iteration { of: innermost, body: self.code(&nest.body) }];
        // Code between the loops may run once for each iteration, and that keeps the nest perfect.
        for (before, after) in nest.intervening.iter().rev() {
            let is_blank = |code: &frontend::region::Code| self.unit.source[code.span].trim().is_empty();
            if !(is_blank(before) && is_blank(after)) {
                let (mut pieces, after) = (self.pieces(before), self.pieces(after));
                pieces.push(Piece::Nested(body));
                body = vec![Stmt::User([pieces, after].concat())];
            }
        }
        let linear = copies.linear.iter().map(|linear| linear.assign(position));
        linear.chain(space.run_all(&space.dimensions[space.collapse..], body)).collect()
    }

    /// Sets the counters and variables of `dimensions` from `flat`, their position together.
    fn locate(&mut self, space: &Space, dimensions: usize, mut flat: Expr, out: &mut Vec<Stmt>) {
        for (depth, dimension) in space.dimensions[..dimensions].iter().enumerate().rev() {
            let outer = if depth == 0 {
                0.into()
            } else {
                self.bind(out, "row", ask!("ompcc_quotient", &flat, &dimension.trips))
            };
            out.push(Stmt::Let(dimension.counter, Some(flat - outer.clone() * &dimension.trips)));
            out.push(self.narrowed(space.enter(dimension, dimension.counter.into())));
            flat = outer;
        }
    }

    /// A position within a GPU's grid as a counter for each collapsed dimension, outermost first.
    fn digits(&mut self, space: &Space, mut flat: Expr, out: &mut Vec<Stmt>) -> Vec<Expr> {
        let mut digits = Vec::new();
        for dimension in space.collapsed()[1..].iter().rev() {
            let row = self.bind(out, "row", ask!("ompcc_row_of", &flat, &dimension.trips));
            digits.push(self.bind(out, "digit", flat - row.clone() * &dimension.trips));
            flat = row;
        }
        digits.into_iter().chain([flat]).rev().collect()
    }

    /// Every `stride`th iteration of a rectangular space, as neighbouring GPU threads want them. A thread divides
    /// only at the start, and then moves its counters on as an odometer does.
    pub(super) fn strided(
        &mut self,
        id: RegionId,
        space: &Space,
        position: Temp,
        [from, to, stride]: [Expr; 3],
        body: Vec<Stmt>,
        out: &mut Vec<Stmt>,
    ) {
        let (mut each, mut advance) = (Vec::new(), Vec::new());
        if space.collapse == 1 {
            self.locate(space, 1, position.into(), &mut each);
        } else {
            let is_narrow = space.progressions.iter().all(|it| self.is_narrow(it.variable));
            let [starts, steps] = [&from, &stride].map(|flat| self.digits(space, flat.clone(), out));
            let mut carry = Expr::Integer(0);
            for (depth, Dimension { counter, trips, .. }) in space.collapsed().iter().enumerate().rev() {
                out.push(Stmt::Let(*counter, Some(starts[depth].clone())));
                let (by, mut next) = (steps[depth].clone() + carry, Expr::from(*counter));
                carry = 0.into();
                if depth == 0 {
                    next = next + by;
                } else {
                    carry = self.bind(&mut advance, "carry", ask!("ompcc_carries", &next, &by, trips, is_narrow));
                    next = ask!("ompcc_next_digit", next, by, trips, is_narrow);
                }
                advance.push(Stmt::Set(*counter, next));
            }
            each.extend(space.collapsed().iter().map(|it| self.narrowed(space.enter(it, it.counter.into()))));
        }
        each.extend([body, advance].concat());
        let unroll = space.dimensions[space.collapse - 1].hints.unroll;
        let hints = Hints { unroll: unroll.or(Some(Unroll::Count(self.strided_unrolling(id)))), ..Hints::default() };
        out.push(Count { at: Some(space.progressions[0].at), stride, hints, ..count(position, from, to, each) }.into());
    }

    /// The position of the iteration in which it is evaluated, for `contiguous` with the same `row_start`.
    pub(super) fn position_in_row(space: &Space, row_start: Option<Temp>) -> Expr {
        row_start.map_or(0.into(), Expr::from) + space.dimensions[space.collapse - 1].counter
    }

    /// Declares the position at which the current row starts, if the space has rows.
    pub(super) fn row_start(&mut self, space: &Space, out: &mut Vec<Stmt>) -> Option<Temp> {
        (space.collapse > 1).then(|| self.variable(out, "row_start", 0.into()))
    }

    /// The iterations from `from` to before `to`, row by row, so that the inner loop is a plain one.
    pub(super) fn contiguous(
        &mut self,
        space: &Space,
        row_start: Option<Temp>,
        from: Expr,
        to: Expr,
        body: Vec<Stmt>,
    ) -> Vec<Stmt> {
        let (innermost, outer) = (&space.dimensions[space.collapse - 1], &space.dimensions[..space.collapse - 1]);
        let Some(row_start) = row_start else { return space.run(innermost, from, to, body) };
        let (mut out, mut row) = (Vec::new(), Vec::new());
        let end = self.bind(&mut row, "row_to", ask!("ompcc_least", to.clone() - row_start, &innermost.trips));
        let pass_row = Stmt::Set(row_start, Expr::from(row_start) + &innermost.trips);
        if !space.is_rectangular() {
            let (begin, done) =
                (self.bind(&mut row, "row_from", ask!("ompcc_greatest", from - row_start, 0)), self.label());
            row.extend([when(begin.clone().less(&end), space.run(innermost, begin, end, body)), pass_row]);
            let stop = when(to.less(Expr::from(row_start) + 1), vec![Stmt::Escape(done)]);
            let rows = space.run_all(outer, [innermost.setup.clone(), row, vec![stop]].concat());
            return vec![Stmt::Set(row_start, 0.into()), Stmt::Escapable(done, rows)];
        }
        let first_row = self.bind(&mut out, "row", ask!("ompcc_quotient", &from, &innermost.trips));
        out.push(Stmt::Set(row_start, first_row.clone() * &innermost.trips));
        let begin = self.variable(&mut out, "row_from", from - row_start);
        row.extend(
            space.run(innermost, begin.into(), end, body).into_iter().chain([pass_row, Stmt::Set(begin, 0.into())]),
        );
        self.locate(space, outer.len(), first_row, &mut out);
        let next_row = outer.iter().fold(Vec::new(), |carry: Vec<Stmt>, dimension| {
            let mut step = vec![Stmt::Set(dimension.counter, Expr::from(dimension.counter) + 1)];
            if !carry.is_empty() {
                let wrap = [vec![Stmt::Set(dimension.counter, 0.into())], carry].concat();
                step.push(when(Expr::from(dimension.counter).equals(&dimension.trips), wrap));
            }
            step.push(space.enter(dimension, dimension.counter.into()));
            step
        });
        out.push(Stmt::While(Expr::from(row_start).less(to), [row, next_row].concat()));
        out
    }

    /// The hints of a `simd` leaf.
    pub(super) fn simd_hints(&self, id: RegionId, nest: &Nest) -> Hints {
        let (unit, region) = (self.unit, &self.unit[id]);
        let constant = |kind| region.value(kind).and_then(|value| value.constant);
        let condition = region.clauses(ClauseKind::If).find(|clause| clause.leaf.is_none_or(|leaf| leaf == Leaf::Simd));
        let condition = condition.map_or(Some(1), |clause| clause.values[0].constant);
        // Lanes share whatever lives in memory, so only variables that live in registers are private to them.
        let is_in_register = |symbol| unit.type_of(symbol).is_scalar() && !unit[symbol].escapes;
        let mut locals = unit.uses_in(region.span).iter().map(|found| found.symbol).filter(|&symbol| {
            let variable = &unit[symbol];
            variable.kind == frontend::unit::SymbolKind::Variable && region.span.contains(variable.declared)
        });
        let mut outer_reductions = unit.ancestors(id).filter(|outer| outer.at == region.at).flat_map(|it| &it.privates);
        let is_independent = condition.is_some()
            && !region.has(ClauseKind::Safelen)
            && nest.body.regions.is_empty()
            && locals.all(is_in_register)
            && region.privates.iter().all(|it| it.item.steps.is_empty() && is_in_register(it.item.symbol))
            && outer_reductions.all(|it| it.item.steps.is_empty() && is_in_register(it.item.symbol))
            && !self.unit.effects_of_text(nest.body.span).contains(frontend::Effects::SYNCHRONIZES);
        let width = constant(ClauseKind::Simdlen).or(constant(ClauseKind::Safelen));
        let width = width.filter(|&width| width > 0).map(|width| 1 << width.min(64).ilog2());
        Hints { vectorize: condition != Some(0), is_independent, width, unroll: None }
    }
}
