//! Combining private copies.

use super::privatize::Copies;
use super::{Lowerer, TeamState, runtime, runtime::*, when};
use crate::plan::*;
use frontend::directive::Item;
use frontend::region::{Operator, ReductionKind, RegionId};
use frontend::types::Type;

/// The device runtime has a counter for each.
const MOST_ACROSS_TEAMS: usize = 256;

/// One item of a reduction clause.
#[derive(Clone)]
pub(super) struct Reduced {
    region: RegionId,
    item: Item,
    operator: Operator,
    pub kind: ReductionKind,
    pub original: Expr,
    /// The private copy's address, where its name is in force.
    pub partial: Expr,
    pub size: Expr,
    pub count: Expr,
}

impl Reduced {
    pub fn bytes(&self) -> Expr {
        self.size.clone() * &self.count
    }
}

/// Whose copies meet in the original.
#[derive(Clone)]
pub(super) enum Among {
    /// Only this thread's.
    Itself,
    /// The threads of a team, who then do what one of the `THEN_` constants says.
    Threads(Temp, Expr),
    /// Others that arrive at any time.
    Strangers,
    /// All threads of all teams, at a kernel's end.
    Grid(Temp),
}

impl Lowerer<'_> {
    pub(super) fn reduced(
        &mut self,
        region: RegionId,
        item: &Item,
        operator: Operator,
        kind: ReductionKind,
        out: &mut Vec<Stmt>,
    ) -> Reduced {
        let original = self.bind(out, "original", Expr::Address(item.clone()));
        let size = self.bind(out, "size", Expr::ElementBytes(item.clone()));
        let is_one = !item.is_section() && !self.unit.types.is_array(item.ty(self.unit));
        let count = if is_one { 1.into() } else { ask!("ompcc_quotient", Expr::Bytes(item.clone()), &size) };
        let count = self.bind(out, "count", count);
        Reduced {
            region,
            item: item.clone(),
            operator,
            kind,
            original,
            partial: Expr::Address(item.clone()),
            size,
            count,
        }
    }

    pub(super) fn helper(&mut self, reduced: &Reduced, kind: HelperKind) -> Expr {
        let verb = if kind == HelperKind::Initialize { "initialize" } else { "combine" };
        let construct = format!("{verb}_{}", self.unit[reduced.item.symbol].name);
        let name = self.function_name(reduced.region, &construct, reduced.item.span);
        let Reduced { operator, item, region, .. } = reduced.clone();
        self.plan.helpers.push(Helper { name, kind, operator, item, region });
        Expr::Helper(self.plan.helpers.len() - 1)
    }

    /// Where the private names are in force. On a device, `THEN_WAIT` leaves the barrier to the caller.
    pub(super) fn reduce(&mut self, copies: &Copies, among: Among) -> Vec<Stmt> {
        let mut out = copies.folds.clone();
        let (lanes, others): (Vec<&Reduced>, Vec<&Reduced>) = (copies.reductions.iter())
            .filter(|reduced| reduced.kind != ReductionKind::Inscan)
            .partition(|reduced| reduced.kind == ReductionKind::Lanes || matches!(among, Among::Itself));
        for reduced in lanes {
            out.push(self.combine(reduced));
        }
        match among {
            _ if others.is_empty() => {}
            Among::Itself => {}
            Among::Strangers => {
                for reduced in others {
                    let (lock, combine) = (locate!("ompcc_lock_for", &reduced.original), self.combine(reduced));
                    out.extend(self.locked(lock, vec![combine]));
                }
            }
            Among::Threads(thread, _) if self.is_device() => {
                for reduced @ Reduced { original, partial, size, count, .. } in others {
                    let combine = self.helper(reduced, HelperKind::Combine);
                    out.push(call!("ompcc_reduce_in_team", thread, original, partial, size, count, combine));
                }
            }
            Among::Threads(thread, then) => {
                let mut list = Expr::Null;
                for reduced @ Reduced { original, partial, size, count, .. } in &others {
                    let (node, combine) =
                        (self.storage(&mut out, "item", runtime::PARTIAL), self.team_combiner(reduced));
                    out.push(call!("ompcc_offer", node, list, original, partial, size, count, combine));
                    list = node.into();
                }
                let fits_slot =
                    |it: &&Reduced| it.item.steps.is_empty() && self.unit.type_of(it.item.symbol).fits_word();
                let is_joined =
                    matches!((&then, THEN_JOIN), (Expr::Named(then, _), Expr::Named(join, _)) if *then == join);
                let needs =
                    if is_joined && others.iter().all(fits_slot) { TeamState::Slots } else { TeamState::Counters };
                self.team_state = self.team_state.max(needs);
                out.push(call!("ompcc_reduce", thread, self.site(others[0].region, IDENT_BARRIER_LOOP), list, then));
            }
            Among::Grid(thread) => {
                if let Some(extra) = others.get(MOST_ACROSS_TEAMS) {
                    let message = format!("a kernel can reduce at most {MOST_ACROSS_TEAMS} items; use an array");
                    self.errors.push(self.unit.diagnostic(frontend::Problem::Limit, extra.item.span, message));
                }
                let mut offset = Expr::Integer(0);
                for (index, reduced @ Reduced { original, partial, size, count, .. }) in others.into_iter().enumerate()
                {
                    let (combine, exact, index) =
                        (self.helper(reduced, HelperKind::Combine), self.exactness(reduced), index as i64);
                    out.push(call!(
                        "ompcc_reduce_across_teams",
                        thread,
                        original,
                        partial,
                        size,
                        count,
                        combine,
                        exact,
                        index,
                        &offset
                    ));
                    offset = offset + ask!("ompcc_padded", reduced.bytes());
                }
            }
        }
        out
    }

    fn team_combiner(&mut self, reduced: &Reduced) -> Expr {
        let is_single = matches!(reduced.count, Expr::Integer(1));
        match (reduced.operator, self.unit.types[reduced.item.ty(self.unit)]) {
            (
                Operator::Add,
                ty @ (Type::Real { bytes: bytes @ (4 | 8) } | Type::Integer { bytes: bytes @ (4 | 8), .. }),
            ) if is_single => {
                locate!("ompcc_scalar_sum", matches!(ty, Type::Real { .. }), bytes == 8)
            }
            _ => self.helper(reduced, HelperKind::CombineEach { is_single }),
        }
    }

    fn combine(&mut self, reduced: &Reduced) -> Stmt {
        let (Reduced { original, partial, size, count, .. }, combine) =
            (reduced, self.helper(reduced, HelperKind::Combine));
        call!("ompcc_combine", original, partial, size, count, combine)
    }

    fn exactness(&self, reduced: &Reduced) -> Expr {
        let types = &self.unit.types;
        let Type::Integer { signed, bytes: 4 | 8 } = types[types.element(reduced.item.ty(self.unit))] else {
            return INEXACT;
        };
        match (reduced.operator, signed) {
            (Operator::Add, _) => EXACT_ADD,
            (Operator::BitAnd, _) => EXACT_AND,
            (Operator::BitOr, _) => EXACT_OR,
            (Operator::BitXor, _) => EXACT_XOR,
            (Operator::Min, true) => EXACT_MIN,
            (Operator::Max, true) => EXACT_MAX,
            (Operator::Min, false) => EXACT_UNSIGNED_MIN,
            (Operator::Max, false) => EXACT_UNSIGNED_MAX,
            _ => INEXACT,
        }
    }

    /// Runs `body` while holding the lock at `word`.
    pub(super) fn locked(&mut self, word: Expr, body: Vec<Stmt>) -> Vec<Stmt> {
        let mut out = Vec::new();
        let word = self.bind(&mut out, "held", word);
        let held = vec![call!("ompcc_lock", &word), Stmt::Block(body), call!("ompcc_unlock", &word)];
        if !self.is_device() {
            return [out, held].concat();
        }
        let turns = self.variable(&mut out, "waiting", ask!("ompcc_turns"));
        let turn = vec![when(ask!("ompcc_my_turn", turns), held), Stmt::Set(turns, ask!("ompcc_next_turn", turns))];
        out.push(Stmt::While(turns.into(), turn));
        out
    }

    /// Puts `body` in a task group, in which tasks take part in reductions into `targets`.
    pub(super) fn in_task_group(&mut self, id: RegionId, targets: &[(Expr, Reduced)], body: Vec<Stmt>) -> Vec<Stmt> {
        if self.is_device() {
            return body;
        }
        let (mut out, mut list) = (Vec::new(), Expr::Null);
        for (target, reduced @ Reduced { original, size, count, .. }) in targets {
            let node = self.storage(&mut out, "item", runtime::TASK_ITEM);
            let [combine, initialize] =
                [HelperKind::Combine, HelperKind::Initialize].map(|kind| self.helper(reduced, kind));
            out.push(call!("ompcc_offer_to_tasks", node, list, target, original, size, count, combine, initialize));
            list = node.into();
        }
        let site = self.site(id, 0);
        out.extend([
            call!("ompcc_taskgroup_begin", &site, list),
            Stmt::Block(body),
            call!("ompcc_taskgroup_end", site),
        ]);
        out
    }

    /// For `reduction(task, ...)`: each thread's tasks reduce into that thread's copy.
    pub(super) fn with_task_reductions(&mut self, id: RegionId, copies: &Copies, body: Vec<Stmt>) -> Vec<Stmt> {
        let with_tasks = copies.reductions.iter().filter(|reduced| reduced.kind == ReductionKind::WithTasks);
        let targets: Vec<_> = with_tasks.map(|reduced| (reduced.partial.clone(), reduced.clone())).collect();
        if targets.is_empty() { body } else { self.in_task_group(id, &targets, body) }
    }
}
