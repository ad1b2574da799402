//! Loop constructs: who gets which iterations.

use super::iteration::Doacross;
use super::privatize::Copies;
use super::reduction::Among;
use super::space::Space;
use super::{Lowerer, is_nowait, runtime, runtime::*, size, when};
use crate::plan::*;
use frontend::Effects;
use frontend::directive::{ClauseKind, Leaf};
use frontend::region::{Levels, Nest, ReductionKind, RegionId};

/// A range of positions in the iteration space.
type Range = (Expr, Expr);

impl Lowerer<'_> {
    pub(super) fn loop_construct(&mut self, id: RegionId, nest: &Nest) -> Vec<Stmt> {
        let mut levels = nest.levels;
        if self.options.simd_only {
            levels = Levels { simd: levels.simd, ..Levels::default() };
        }
        levels.tasks &= !self.is_device();
        let traits = [(levels.threads, "for"), (levels.simd, "simd")];
        self.context.constructs.extend(traits.into_iter().filter_map(|(is_there, name)| is_there.then_some(name)));
        let mut out = Vec::new();
        let mut space = self.space(nest, &mut out);
        if levels.simd && !self.is_device() {
            space.dimensions[nest.collapse - 1].hints = self.simd_hints(id, nest);
        }
        if levels.tasks {
            return self.taskloop(id, nest, &space, out);
        }
        let thread = (levels.teams || levels.threads).then(|| self.thread(&mut out));
        let mut copies = self.copies(id, |_| true);
        let mut body = Vec::new();
        if let Some(thread) = thread.filter(|_| levels.threads && copies.reads_originals) {
            body.push(self.barrier(id, thread, runtime::IDENT_BARRIER_LOOP));
        }
        let total = self.total(&space, &mut body);
        let work = self.rebinding(copies.symbols(), |this| {
            this.cancellable(id, |this| match thread {
                _ if copies.reductions.iter().any(|reduced| reduced.kind == ReductionKind::Inscan) => {
                    this.scan(id, nest, &space, &mut copies, thread.filter(|_| levels.threads), total)
                }
                Some(thread) => this.divided(id, nest, &space, &mut copies, thread, total),
                None => this.sequential(nest, &space, &mut copies, total),
            })
        });
        body.extend(self.with_task_reductions(id, &copies, work));
        let team = thread.filter(|_| levels.threads);
        let is_shared_by_teams = levels.teams && copies.reductions.iter().any(|it| it.kind != ReductionKind::Lanes);
        let barrier = match team {
            Some(thread) => self.finish_sharing(id, thread, &copies, runtime::IDENT_BARRIER_LOOP, &mut body),
            None => {
                body.extend(self.keep_latest(Expr::Null, &copies));
                body.extend(self.reduce(&copies, if is_shared_by_teams { Among::Strangers } else { Among::Itself }));
                None
            }
        };
        let is_device_taskloop = nest.levels.tasks && self.is_device();
        out.extend(if is_device_taskloop { self.as_device_task(id, copies.wrap(body)) } else { copies.wrap(body) });
        out.extend(barrier);
        out
    }

    fn sequential(&mut self, nest: &Nest, space: &Space, copies: &mut Copies, total: Expr) -> Vec<Stmt> {
        let mut out = Vec::new();
        let row_start = self.row_start(space, &mut out);
        let position = Self::position_in_row(space, row_start);
        copies.stamp_with(position.clone() + 1);
        let body = self.iteration(nest, space, copies, &position);
        out.extend(self.contiguous(space, row_start, 0.into(), total.clone(), body));
        // A transformed loop leaves its variable as the loop would have, even with no iteration.
        let has_ended = if nest.levels.simd { Expr::Integer(0).less(total) } else { 1.into() };
        out.extend(last_values(space, copies, has_ended));
        out
    }

    /// The iterations in `range`, and then the copy out if the last was among them.
    pub(super) fn chunk(
        &mut self,
        id: RegionId,
        nest: &Nest,
        space: &Space,
        copies: &mut Copies,
        (range, total): (Range, &Expr),
        row_start: Option<Temp>,
    ) -> Vec<Stmt> {
        let position = Self::position_in_row(space, row_start);
        copies.stamp_with(position.clone() + 1);
        let mut body = self.iteration(nest, space, copies, &position);
        let is_ordered = self.unit[id].clause(ClauseKind::Ordered).is_some_and(|clause| clause.values.is_empty());
        if let Some(thread) = self.context.thread.filter(|_| is_ordered && !self.is_device()) {
            body.push(call!("ompcc_ordered_step", thread, self.site(id, runtime::IDENT_WORK_LOOP)));
        }
        let mut out = self.contiguous(space, row_start, range.0, range.1.clone(), body);
        out.extend(last_values(space, copies, range.1.equals(total)));
        out
    }

    fn divided(
        &mut self,
        id: RegionId,
        nest: &Nest,
        space: &Space,
        copies: &mut Copies,
        thread: Temp,
        total: Expr,
    ) -> Vec<Stmt> {
        let (region, mut out) = (&self.unit[id], Vec::new());
        let is_grid_wide =
            self.is_device() && self.context.kernel.as_ref().is_some_and(|it| it.thread_teams == Some(id));
        let Levels { teams, threads, .. } = nest.levels;
        if self.is_device() && space.is_rectangular() && (is_grid_wide || self.may_stride(id)) {
            let (mut from, mut stride) = (Expr::Integer(0), Expr::Integer(1));
            if teams {
                (from, stride) = (ask!("ompcc_team_number", thread), ask!("ompcc_team_count", thread));
            }
            if threads || is_grid_wide {
                let count = ask!("ompcc_thread_count", thread);
                (from, stride) = (from * &count + ask!("ompcc_thread_number", thread), stride * count);
            }
            let (from, stride) = (self.bind(&mut out, "from", from), self.bind(&mut out, "stride", stride));
            let position = self.temp("at", TempKind::Integer);
            copies.stamp_with(Expr::from(position) + 1);
            let mut body = self.iteration(nest, space, copies, &position.into());
            body.extend(last_values(space, copies, (Expr::from(position) + 1).equals(&total)));
            self.strided(id, space, position, [from, total, stride], body, &mut out);
            return out;
        }
        let is_doacross = region.clause(ClauseKind::Ordered).is_some_and(|clause| !clause.values.is_empty());
        let doacross = (is_doacross && !self.is_device()).then(|| Doacross::new(space));
        if let Some(doacross) = &doacross {
            out.push(call!("ompcc_doacross_begin", thread, self.site(id, 0), doacross.total()));
        }
        self.context.doacross = doacross;
        let row_start = self.row_start(space, &mut out);
        let is_in_order = !copies.conditional.is_empty() || is_doacross;
        let mut run = |this: &mut Self, range| this.chunk(id, nest, space, copies, (range, &total), row_start);
        let mut in_team = |this: &mut Self, range| match threads {
            true => this.among_threads(id, thread, range, is_in_order, &mut run),
            false => run(this, range),
        };
        let whole = (0.into(), total.clone());
        out.extend(match teams {
            true => self.statically(
                id,
                thread,
                WORK_DISTRIBUTE,
                whole,
                size(region, ClauseKind::DistSchedule),
                &mut in_team,
            ),
            false => in_team(self, whole),
        });
        if self.context.doacross.is_some() {
            out.push(call!("ompcc_doacross_end", thread, self.site(id, 0)));
        }
        out
    }

    /// Whether a GPU's threads may take neighbouring iterations: no schedule is stated, or none can be noticed.
    fn may_stride(&self, id: RegionId) -> bool {
        let region = &self.unit[id];
        let is_static = region.clause(ClauseKind::Schedule).is_some_and(|clause| clause.says("static"));
        let around = self.unit.ancestors(id).take_while(|outer| outer.leaf != Leaf::Target);
        let counts_copies = self.counts_copies(&Vec::from_iter(around.chain([region])));
        // Other compilers give each team one block, and programs that can tell count on it.
        let is_stated = is_static || region.has(ClauseKind::DistSchedule) || counts_copies && !region.levels().threads;
        let is_alone = region.parent.is_some_and(|parent| self.only_region(parent, self.side) == Some(id));
        let is_unnoticed = is_alone && !region.effects.observes_threads() && !counts_copies;
        !region.has(ClauseKind::Ordered) && (!is_stated || is_unnoticed)
    }

    /// Deals out `range` by arithmetic alone, in chunks of `chunk` or else one block each.
    pub(super) fn statically(
        &mut self,
        id: RegionId,
        thread: Temp,
        work: Expr,
        range: Range,
        chunk: Expr,
        body: &mut dyn FnMut(&mut Self, Range) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let mut out = Vec::new();
        let is_one_block = matches!(chunk, Expr::Integer(0));
        if is_one_block && !self.is_device() && !self.is_hurried(id) {
            let mut each = Vec::new();
            let from = self.bind(&mut each, "from", ask!("ompcc_block_from", thread));
            let to = self.bind(&mut each, "to", ask!("ompcc_block_to", thread));
            each.extend(body(self, (from, to)));
            let has_block = ask!("ompcc_take_block", thread, &work, range.0, range.1);
            return vec![when(has_block, each), call!("ompcc_work_end", thread, work)];
        }
        let chunks = self.storage(&mut out, "part", runtime::CHUNKS);
        out.push(call!("ompcc_static_begin", thread, chunks, &work, range.0, range.1, chunk));
        let (next, each) = (ask!("ompcc_static_next", thread, chunks, &work), self.taken(chunks, body));
        out.push(if is_one_block { when(next, each) } else { Stmt::While(next, each) });
        out.push(call!("ompcc_static_end", thread, work));
        out
    }

    pub(super) fn taken(&mut self, chunks: Temp, body: &mut dyn FnMut(&mut Self, Range) -> Vec<Stmt>) -> Vec<Stmt> {
        let mut out = Vec::new();
        let from = self.bind(&mut out, "from", ask!("ompcc_chunk_from", chunks));
        let to = self.bind(&mut out, "to", ask!("ompcc_chunk_to", chunks));
        out.extend(body(self, (from, to)));
        out
    }

    fn among_threads(
        &mut self,
        id: RegionId,
        thread: Temp,
        range: Range,
        is_in_order: bool,
        body: &mut dyn FnMut(&mut Self, Range) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let region = &self.unit[id];
        let (schedule, chunk) = (region.clause(ClauseKind::Schedule), size(region, ClauseKind::Schedule));
        let says = |word| schedule.is_some_and(|clause| clause.says(word));
        let is_ordered = region.clause(ClauseKind::Ordered).is_some_and(|clause| clause.values.is_empty());
        if self.is_device() && region.has(ClauseKind::Ordered) {
            // Lanes in lockstep cannot wait for each other, so one thread keeps the order.
            let mut out = Vec::new();
            let to = self.bind(&mut out, "to", range.1);
            let is_first = ask!("ompcc_thread_number", thread).equals(0).and(range.0.clone().less(&to));
            out.push(when(is_first, body(self, (range.0, to))));
            return out;
        }
        let is_dynamic = says("dynamic") || says("guided") || says("runtime");
        // Two such loops must give each thread the same iterations.
        let is_reproducible = region.clause(ClauseKind::Order).is_some_and(|clause| !clause.says("unconstrained"));
        if self.is_device() || is_reproducible || !is_dynamic && !is_ordered {
            let chunk = if is_dynamic { ask!("ompcc_greatest", chunk, 1) } else { chunk };
            return self.statically(id, thread, WORK_LOOP, range, chunk, body);
        }
        let kind = match chunk {
            _ if says("dynamic") => DYNAMIC,
            _ if says("guided") => GUIDED,
            _ if says("runtime") => RUNTIME,
            Expr::Integer(0) => STATIC,
            _ => STATIC_CHUNKED,
        };
        let kind = match () {
            _ if is_ordered => kind + ORDERED,
            _ if is_in_order || says("monotonic") => kind + MONOTONIC,
            _ if says("runtime") && !says("nonmonotonic") => kind,
            _ => kind + NONMONOTONIC,
        };
        let is_repeated = region.levels().teams && region.has(ClauseKind::DistSchedule);
        // An `ordered` region in a callee asks libomp for its turn.
        let is_order_hidden = says("runtime") || region.effects.intersects(Effects::UNKNOWN | Effects::ORPHANED);
        let ownership = if is_ordered && is_order_hidden || region.is_cancellable {
            NEEDS_LIBOMP
        } else {
            self.team_state = super::TeamState::Counters;
            if is_repeated || is_ordered || is_nowait(region) { MAY_OVERLAP } else { THEN_BARRIER }
        };
        let mut out = Vec::new();
        let (chunks, site) = (self.storage(&mut out, "part", runtime::CHUNKS), self.site(id, runtime::IDENT_WORK_LOOP));
        out.push(call!("ompcc_dynamic_begin", thread, &site, chunks, kind, range.0, range.1, chunk, ownership));
        let (each, is_short) = (self.taken(chunks, body), says("dynamic") && self.is_short(id));
        out.push(Stmt::While(ask!("ompcc_dynamic_next", thread, site, chunks, is_short), each));
        out
    }

    /// Whether the end of the team's region comes next, and with it a barrier.
    pub(super) fn ends_its_team(&self, id: RegionId) -> bool {
        let parent = self.unit[id].parent.filter(|&parent| self.unit[parent].leaf == Leaf::Parallel);
        // That barrier comes after the team's private variables are gone, which tasks may still share.
        let has_tasks = self.unit[id].effects.intersects(Effects::TASKS | Effects::UNKNOWN);
        parent.is_some_and(|parent| {
            let may_be_shared =
                has_tasks && !self.unit[parent].privates.is_empty() && self.unit[parent].at != self.unit[id].at;
            self.only_region(parent, self.side) == Some(id) && !may_be_shared
        })
    }
}

/// If `is_last`, gives the loops' variables their values after the nest and copies out.
pub(super) fn last_values(space: &Space, copies: &Copies, is_last: Expr) -> Option<Stmt> {
    let ended = space.progressions.iter().map(|progression| progression.assign(progression.trips.clone()));
    (!copies.copy_out.is_empty()).then(|| when(is_last, ended.chain(copies.copy_out.iter().cloned()).collect()))
}
