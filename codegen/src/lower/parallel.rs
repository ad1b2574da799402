//! `parallel` and `teams`.

use super::reduction::Among;
use super::{Forking, Lowerer, TeamState, condition, runtime, runtime::*, size, when};
use crate::plan::*;
use frontend::Effects;
use frontend::directive::{ClauseKind, Item, Leaf};
use frontend::region::{Private, RegionId, Role};

impl Lowerer<'_> {
    /// The block with its copies, and their reduction.
    fn team_body(&mut self, id: RegionId, among: Among, wanted: impl Fn(&Private) -> bool) -> Vec<Stmt> {
        let copies = self.copies(id, wanted);
        let body = self.rebinding(copies.symbols(), |this| this.cancellable(id, |this| this.block(id)));
        let mut body = self.with_task_reductions(id, &copies, body);
        body.splice(..0, self.strict_check(id));
        if let Some(thread) = self.context.thread.filter(|_| self.unit[id].is_cancellable && !self.is_device()) {
            body.push(call!("ompcc_cancel_barrier", thread, self.site(id, runtime::IDENT_BARRIER_LOOP)));
        }
        body.extend(self.reduce(&copies, among));
        copies.wrap(body)
    }

    pub(super) fn parallel(&mut self, id: RegionId) -> Vec<Stmt> {
        let (region, mut out) = (&self.unit[id], Vec::new());
        self.context.constructs.push("parallel");
        self.context.doacross = None;
        if self.is_device() && self.context.kernel.as_ref().is_some_and(|shape| shape.parallel == Some(id)) {
            let thread = self.thread(&mut out);
            self.context.forking = Forking::Inline;
            return self.team_body(id, Among::Grid(thread), |_| true);
        }
        if self.context.forking == Forking::Inline {
            let (outer, inner) = (self.thread(&mut out), self.storage(&mut out, "self", runtime::THREAD));
            let keeps_state = region.effects.observes_threads();
            self.context.thread = Some(inner);
            out.push(call!("ompcc_serial_begin", inner, outer, keeps_state));
            out.extend(self.team_body(id, Among::Itself, |_| true));
            out.push(call!("ompcc_serial_end", inner, keeps_state));
            return out;
        }
        // On the host, thread counts that were chosen for a GPU and that nobody can see are dropped.
        let is_free = !self.is_device()
            && !is_strict(region)
            && self.context.kernel.is_some()
            && self.may_ignore_counts(id, Side::Host);
        let threads = if is_free { condition(region).select(0, 1) } else { self.threads_wanted(id, self.side) };
        let threads = self.bind(&mut out, "threads", threads);
        let (forking, outer_state) = (self.context.forking, std::mem::replace(&mut self.team_state, TeamState::None));
        let is_bytes = |item: &&Item| !self.is_fortran() || self.deep_broadcast(Temp(0), &0.into(), item).is_none();
        let (plain, deep): (Vec<&Item>, Vec<&Item>) = region.items(ClauseKind::Copyin).partition(is_bytes);
        let plain: Vec<_> = plain.into_iter().map(|item| (item, self.primary_copy(item, &mut out))).collect();
        self.context.forking = if self.is_device() { Forking::Inline } else { Forking::Runtime };
        let outlined = self.outline(id, self.captures(id), true, |this| this.parallel_body(id, &plain, &deep));
        self.plan.outlined[outlined.0].temps = plain.iter().map(|&(_, primary)| primary).collect();
        let state = std::mem::replace(&mut self.team_state, outer_state);
        let (function, captures) = (Expr::Region(outlined), Expr::Captures(outlined));
        out.push(Stmt::Outline(outlined));
        let fork = match (self.side, forking) {
            (Side::Device, Forking::Team) => {
                call!("ompcc_team_parallel", self.thread(&mut out), function, captures, threads)
            }
            (Side::Device, _) => call!("ompcc_parallel", function, captures, threads),
            (Side::Host, _) => {
                let may_have_orphans = self.may_have_orphans(id);
                let flags = match if may_have_orphans { TeamState::Counters } else { state } {
                    TeamState::None => 0.into(),
                    TeamState::Slots => TEAM_STATE,
                    TeamState::Counters => {
                        TEAM_STATE + SLOTS_CLEARED + Expr::from(self.has_own_barriers(id)).select(OWN_BARRIERS, 0)
                    }
                };
                let is_small = self.is_too_small_to_fork(id, is_free).unwrap_or(0.into());
                let flags = flags + is_small * TOO_SMALL + Expr::from(may_have_orphans).select(FOR_ORPHANS, 0);
                call!("ompcc_parallel", self.site(id, 0), function, captures, threads, self.proc_bind(id), flags)
            }
        };
        out.push(fork);
        out
    }

    /// 0 leaves it to the runtime. AMD's lanes cannot wait for each other, so there `safesync` gets one thread.
    pub(super) fn threads_wanted(&self, id: RegionId, side: Side) -> Expr {
        let region = &self.unit[id];
        let is_in_lockstep =
            side == Side::Device && self.options.devices.iter().any(|it| it.family == crate::Family::Amd);
        let may_be_many = condition(region).and(!(is_in_lockstep && region.has(ClauseKind::Safesync)));
        may_be_many.select(size(region, ClauseKind::NumThreads), 1)
    }

    /// `num_threads(strict: n)`: a smaller team is an error.
    fn strict_check(&mut self, id: RegionId) -> Option<Stmt> {
        let (region, thread) = (&self.unit[id], self.context.thread?);
        let is_first = ask!("ompcc_thread_number", thread).equals(0);
        let is_short = ask!("ompcc_thread_count", thread).less(size(region, ClauseKind::NumThreads));
        is_strict(region).then(|| {
            when(
                is_first.and(is_short),
                self.complaint(id, "the team has fewer threads than `num_threads(strict: ...)` asks for"),
            )
        })
    }

    /// Where the other threads read a `copyin` variable. A scalar is set aside, so that no one need wait for them.
    fn primary_copy(&mut self, item: &Item, out: &mut Vec<Stmt>) -> Temp {
        let mut address = Expr::Address(item.clone());
        if self.unit.type_of(item.symbol).is_scalar() {
            let kept = self.storage(out, "kept", runtime::SCRATCH);
            out.push(call!("ompcc_copy", kept, address, Expr::Bytes(item.clone())));
            address = kept.into();
        }
        self.variable(out, "primary", address)
    }

    /// Of the `copyin` variables, `plain` ones come with the address of the primary thread's copy.
    fn parallel_body(&mut self, id: RegionId, plain: &[(&Item, Temp)], deep: &[&Item]) -> Vec<Stmt> {
        let (mut out, unit) = (Vec::new(), self.unit);
        let thread = self.thread(&mut out);
        let is_primary = ask!("ompcc_thread_number", thread).equals(0);
        out.extend(self.broadcast(thread, is_primary, deep.iter().copied()));
        for &(item, primary) in plain {
            out.push(call!("ompcc_copy_in", Expr::Address(item.clone()), primary, Expr::Bytes(item.clone())));
        }
        if plain.iter().any(|(item, _)| !unit.type_of(item.symbol).is_scalar()) {
            out.push(self.barrier(id, thread, runtime::IDENT_BARRIER_LOOP));
        }
        out.extend(self.team_body(id, Among::Threads(thread, THEN_JOIN), copied_inside(unit)));
        out
    }

    /// Whether a callee may share out work among the team, which it cannot from inside a loop that is shared out.
    /// After a `cancel`, threads would lose count of each other.
    fn may_have_orphans(&self, id: RegionId) -> bool {
        let is_one_loop = self.only_region(id, Side::Host).is_some_and(|inner| self.unit[inner].levels().threads);
        self.unit[id].effects.intersects(Effects::UNKNOWN | Effects::ORPHANED)
            && !is_one_loop
            && !self.unit[id].is_cancellable
    }

    /// Only libomp's barrier runs tasks and notices cancellation.
    fn has_own_barriers(&self, id: RegionId) -> bool {
        !self.unit[id].effects.intersects(Effects::UNKNOWN | Effects::TASKS | Effects::CANCELS)
    }

    /// As `omp_proc_bind_t` numbers them.
    fn proc_bind(&self, id: RegionId) -> i64 {
        match self.unit[id].clause(ClauseKind::ProcBind).map(|clause| clause.words[0].as_str()) {
            None => 0,
            Some("close") => 3,
            Some("spread") => 4,
            Some(_) => 2,
        }
    }

    pub(super) fn teams(&mut self, id: RegionId) -> Vec<Stmt> {
        let (region, mut out, unit) = (&self.unit[id], Vec::new(), self.unit);
        self.context.constructs.push("teams");
        if self.is_device() {
            if self.context.kernel.as_ref().is_none_or(|shape| shape.teams != Some(id)) {
                return self.unsupported(region.at, "on a device, `teams` that is not all of its `target`");
            }
            let thread = self.thread(&mut out);
            return self.grid_body(id, Among::Grid(thread));
        }
        // The outermost level that has work to divide gets the threads, unless the program could tell.
        let is_tight = self.only_region(id, Side::Host).is_some_and(|inner| self.is_parallel_chain(inner));
        let is_counted = region.effects.contains(Effects::STATES_THREADS) && !self.has_only_plain_loops(id);
        let is_asked = region.effects.contains(Effects::USES_CONTROLS);
        let has_threads = region.effects.contains(Effects::PARALLEL);
        let is_spread = !is_tight && !is_counted && !is_asked && (!has_threads || self.distributes(id));
        let is_free = self.may_ignore_counts(id, Side::Host) && !is_counted;
        let [teams, limit] = match region.parent.is_some_and(|parent| unit[parent].leaf == Leaf::Target) {
            _ if is_free => [condition(region).select(0, 1), 0.into()],
            true => [AS_LAUNCHED, AS_LAUNCHED],
            false => {
                [condition(region).select(size(region, ClauseKind::NumTeams), 1), size(region, ClauseKind::ThreadLimit)]
            }
        };
        let teams = if is_free && region.parent.is_some() { 0.into() } else { teams };
        self.context.forking = if is_spread { Forking::Inline } else { Forking::Runtime };
        let among = if is_spread { Among::Strangers } else { Among::Itself };
        let outlined = self.outline(id, self.captures(id), true, |this| this.team_body(id, among, copied_inside(unit)));
        let flags =
            Expr::from(is_spread).select(SPREAD, 0) + Expr::from(region.effects.needs_own_team()).select(OBSERVED, 0);
        out.push(Stmt::Outline(outlined));
        out.push(call!(
            "ompcc_teams",
            self.site(id, 0),
            Expr::Region(outlined),
            Expr::Captures(outlined),
            teams,
            limit,
            flags
        ));
        out
    }

    /// In SPMD mode with a `parallel`, that one does the reductions of the regions around it.
    fn grid_body(&mut self, id: RegionId, among: Among) -> Vec<Stmt> {
        let is_fused = self.context.kernel.as_ref().is_some_and(|shape| shape.parallel.is_some());
        self.team_body(id, among, |private| !(is_fused && private.reduction().is_some()))
    }

    /// The region that holds the reductions of a `loop` that teams divide.
    pub(super) fn teams_loop(&mut self, id: RegionId) -> Vec<Stmt> {
        if self.is_device() {
            self.grid_body(id, Among::Strangers)
        } else {
            self.team_body(id, Among::Strangers, |_| true)
        }
    }

    fn is_parallel_chain(&self, id: RegionId) -> bool {
        match self.unit[id].leaf {
            Leaf::Loop => self.only_region(id, Side::Host).is_some_and(|inner| self.is_parallel_chain(inner)),
            leaf => leaf == Leaf::Parallel,
        }
    }

    fn distributes(&self, id: RegionId) -> bool {
        let divides = |child: RegionId| {
            let region = &self.unit[child];
            region.levels().teams && !region.levels().threads
                || region.leaf != Leaf::Parallel && self.distributes(child)
        };
        self.unit[id].children().into_iter().any(divides)
    }

    fn has_only_plain_loops(&self, id: RegionId) -> bool {
        self.unit[id].children().into_iter().all(|child| match self.unit[child].leaf {
            Leaf::Parallel => self.may_ignore_counts(child, Side::Host),
            _ => self.has_only_plain_loops(child),
        })
    }
}

fn is_strict(region: &frontend::region::Region) -> bool {
    region.clause(ClauseKind::NumThreads).is_some_and(|clause| clause.says("strict"))
}

/// What an outlined region still has to copy: a value passed in a word is a copy already.
pub(super) fn copied_inside(unit: &frontend::Unit) -> impl Fn(&Private) -> bool {
    |private| {
        private.role != Role::First || !unit.type_of(private.item.symbol).fits_word() || private.allocate.is_some()
    }
}
