//! Tasks and their dependences. A device runs each task at once, which satisfies every dependence.

use super::parallel::copied_inside;
use super::space::Space;
use super::{Lowerer, condition, count, is_nowait, is_surely, runtime, runtime::*, size, truth_of, when};
use crate::plan::*;
use frontend::Effects;
use frontend::directive::{Clause, ClauseKind, Iteration};
use frontend::region::{Nest, Private, ReductionKind, RegionId, Role};

impl Lowerer<'_> {
    pub(super) fn task(&mut self, id: RegionId) -> Vec<Stmt> {
        let unit = self.unit;
        if self.is_device() {
            return match unit[id].clause(ClauseKind::Detach) {
                Some(detach) => self.unsupported(detach.span, "`detach` on a device"),
                None => {
                    let body = self.privatized_block(id, |_| true);
                    self.as_device_task(id, body)
                }
            };
        }
        let mut out = Vec::new();
        // Merged into its parent, its children are the parent's, and so are ordered with its siblings.
        if unit[id].clause(ClauseKind::Transparent).is_some_and(|clause| !clause.says("omp_not_impex")) {
            if unit[id].has(ClauseKind::Detach) || unit[id].has(ClauseKind::Final) {
                return self.unsupported(unit[id].at, "`transparent` with `detach` or `final`");
            }
            self.wait_for_dependences(id, &mut out);
            return [out, self.privatized_block(id, |_| true)].concat();
        }
        let settings = self.task_settings(id, &mut out);
        // libomp does not hear of a plain call, so the body itself says that it is final.
        let is_final = (unit[id].has(ClauseKind::Final) && self.is_plain_task(id))
            .then(|| self.variable(&mut out, "makes_final", settings[1].clone()));
        let outlined = self.outline(id, self.captures(id), false, |this| {
            let (body, mut start) = (this.privatized_block(id, copied_inside(unit)), Vec::new());
            let Some(is_final) = is_final else { return body };
            let has_begun = this.bind(&mut start, "final_begun", ask!("ompcc_final_begin", is_final));
            [start, vec![Stmt::Block(body), call!("ompcc_final_end", has_begun)]].concat()
        });
        self.plan.outlined[outlined.0].temps.extend(is_final);
        out.extend(self.spawn(id, outlined, settings));
        out
    }

    /// Gives `body` a task's own control variables, if it could tell.
    pub(super) fn as_device_task(&mut self, id: RegionId, body: Vec<Stmt>) -> Vec<Stmt> {
        let (region, mut out) = (&self.unit[id], Vec::new());
        if !region.effects.intersects(Effects::UNKNOWN | Effects::USES_CONTROLS) {
            return body;
        }
        let is_final = truth_of(region, ClauseKind::Final);
        let outer = self.bind(&mut out, "outer_state", ask!("ompcc_task_begin", is_final));
        [out, body, vec![call!("ompcc_task_end", outer)]].concat()
    }

    /// The values of `if`, `final` and `priority`.
    fn task_settings(&mut self, id: RegionId, out: &mut Vec<Stmt>) -> [Expr; 3] {
        let region = &self.unit[id];
        let is_final = truth_of(region, ClauseKind::Final);
        let settings = [
            ("may_defer", condition(region)),
            ("is_final", is_final),
            ("priority", size(region, ClauseKind::Priority)),
        ];
        settings.map(|(name, value)| self.bind(out, name, value))
    }

    /// Runs the task at once where a shortcut allows, and otherwise hands it to libomp.
    fn spawn(&mut self, id: RegionId, outlined: OutlinedId, [may_defer, is_final, priority]: [Expr; 3]) -> Vec<Stmt> {
        let (region, mut out, mut make) = (&self.unit[id], vec![Stmt::Outline(outlined)], Vec::new());
        let (is_recursive, is_plain) = (self.unit[region.function].is_recursive, self.is_plain_task(id));
        let (site, dependences) = (self.site(id, 0), self.dependences(id, &mut out));
        let (function, captures) = (Expr::Region(outlined), Expr::Captures(outlined));
        let task = self.new_task(id, outlined, [is_final, priority], &mut make);
        let mut is_deferred = may_defer.clone();
        if !is_plain && !region.has(ClauseKind::Detach) && !region.has(ClauseKind::Depend) {
            is_deferred = is_deferred.and(ask!("ompcc_team_is_busy", is_recursive).equals(0));
        }
        make.push(call!("ompcc_task_submit", &site, task, &dependences, is_deferred));
        if self.may_be_brief(id) {
            make = vec![when(ask!("ompcc_run_if_brief", site, &function, &captures, dependences).equals(0), make)];
        }
        if !is_plain {
            out.extend(make);
        } else if is_recursive {
            let mut plain = Vec::new();
            let outer = self.bind(&mut plain, "outer_frame", ask!("ompcc_plain_begin"));
            plain.extend([Stmt::Run(outlined), call!("ompcc_plain_end", outer)]);
            out.push(Stmt::If(ask!("ompcc_runs_as_call", may_defer, true), plain, make));
        } else {
            out.push(when(ask!("ompcc_run_if_busy", function, captures, may_defer).equals(0), make));
        }
        out
    }

    /// libomp's record of the task, with its copies and its event.
    fn new_task(
        &mut self,
        id: RegionId,
        outlined: OutlinedId,
        [is_final, priority]: [Expr; 2],
        out: &mut Vec<Stmt>,
    ) -> Expr {
        let region = &self.unit[id];
        let (site, event) = (self.site(id, 0), region.items(ClauseKind::Detach).next());
        let [function, captures, words, kept] =
            [Expr::Region, Expr::Captures, Expr::CaptureCount, Expr::SnapshotBytes].map(|of| of(outlined));
        let (has_event, is_timed) = (event.is_some(), self.may_be_brief(id) || region.has(ClauseKind::Depend));
        let task =
            locate!("ompcc_task_new", &site, function, captures, words, kept, is_final, priority, has_event, is_timed);
        let task = self.bind(out, "new_task", task);
        out.push(Stmt::Snapshot { outlined, task: task.clone() });
        if let Some(event) = event {
            out.push(Stmt::Assign(event.symbol, ask!("ompcc_task_event", &site, &task)));
            if self.is_passed_by_value(outlined, event.symbol) {
                let index = Expr::CaptureIndex(outlined, event.symbol);
                out.push(call!("ompcc_task_set", &task, index, Expr::Value(event.symbol)));
            }
        }
        task
    }

    /// Whether the task only computes, so that it may run at once when its like have proved brief. A `taskloop` knows
    /// its tasks' sizes, and those of a recursion differ too much.
    fn may_be_brief(&self, id: RegionId) -> bool {
        let region = &self.unit[id];
        let is_ordinary = region.nest().is_none() && !self.unit[region.function].is_recursive;
        let is_telling = [ClauseKind::Detach, ClauseKind::Final].into_iter().any(|kind| region.has(kind));
        is_ordinary && region.effects.is_empty() && !is_telling && !self.options.is_for_debugger
    }

    /// Whether a plain call can stand for the task: nothing that it runs could tell the difference.
    fn is_plain_task(&self, id: RegionId) -> bool {
        use ClauseKind::*;
        let region = &self.unit[id];
        let telling = Effects::UNKNOWN | Effects::TASK_IDENTITY | Effects::USES_CONTROLS | Effects::PARALLEL;
        let is_final_loop = region.has(Final) && region.nest().is_some();
        !region.effects.intersects(telling) && !region.has(Depend) && !region.has(Detach) && !is_final_loop
    }

    pub(super) fn taskloop(&mut self, id: RegionId, nest: &Nest, space: &Space, mut out: Vec<Stmt>) -> Vec<Stmt> {
        let (unit, region) = (self.unit, &self.unit[id]);
        if let Some(private) =
            region.privates.iter().find(|it| matches!(it.role, Role::Last { is_conditional: true, .. }))
        {
            return self.unsupported(private.item.span, "conditional `lastprivate` on `taskloop`");
        }
        let variables = nest.loops.iter().map(|it| Instance::new(it.variable, Initial::Nothing)).collect();
        let (mut counting, total) = (Vec::new(), self.variable(&mut out, "iterations", 0.into()));
        let counted = self.total(space, &mut counting);
        counting.push(Stmt::Set(total, counted));
        out.push(if space.is_rectangular() { Stmt::Block(counting) } else { Stmt::Privatize(variables, counting) });
        // A task of a firstprivate and lastprivate variable has a snapshot, so the way back is an address.
        let is_both = |private: &&Private| matches!(private.role, Role::Last { is_first: true, .. });
        let mut copy_back = Vec::new();
        for Private { item, .. } in region.privates.iter().filter(is_both) {
            let original = self.bind(&mut out, "original", Expr::Address(item.clone()));
            copy_back.push(call!("ompcc_copy", original, Expr::Address(item.clone()), Expr::Bytes(item.clone())));
        }
        let mut temps: Vec<Temp> =
            out.iter().filter_map(|it| if let Stmt::Let(temp, _) = it { Some(*temp) } else { None }).collect();
        let settings = self.task_settings(id, &mut out);
        let chunks = self.storage(&mut out, "part", runtime::CHUNKS);
        let is_strict = region.clause(ClauseKind::Grainsize).is_some_and(|clause| clause.says("strict"));
        let (grain, tasks) = (size(region, ClauseKind::Grainsize), size(region, ClauseKind::NumTasks));
        let mut body = vec![call!("ompcc_taskloop_begin", chunks, total, grain, tasks, is_strict, self.least_task(id))];
        let each = self.taken(chunks, &mut |this, range| {
            temps.extend(
                [&range.0, &range.1]
                    .into_iter()
                    .filter_map(|it| if let Expr::Temp(temp) = it { Some(*temp) } else { None }),
            );
            let outlined = this.outline(id, this.captures(id), false, |this| {
                let mut copies = this.copies(id, copied_inside(unit));
                copies.copy_out.extend(copy_back.clone());
                let mut body = Vec::new();
                let row_start = this.row_start(space, &mut body);
                body.extend(this.rebinding(copies.symbols(), |this| {
                    this.cancellable(id, |this| {
                        this.chunk(id, nest, space, &mut copies, (range, &total.into()), row_start)
                    })
                }));
                copies.wrap(body)
            });
            this.plan.outlined[outlined.0].temps = temps.clone();
            this.spawn(id, outlined, settings.clone())
        });
        body.extend([
            Stmt::While(ask!("ompcc_taskloop_next", chunks), each),
            call!("ompcc_work_end", Expr::Null, WORK_TASKLOOP),
        ]);
        out.extend(if is_surely(region, ClauseKind::Nogroup) {
            body
        } else {
            self.grouped(id, ReductionKind::Plain, body)
        });
        out
    }

    /// Also `taskgraph`, which may run its block every time and keep no record to replay.
    pub(super) fn taskgroup(&mut self, id: RegionId) -> Vec<Stmt> {
        let body = self.block(id);
        if is_surely(&self.unit[id], ClauseKind::Nogroup) {
            body
        } else {
            self.grouped(id, ReductionKind::TaskGroup, body)
        }
    }

    /// Waits here for what the region's `depend` clauses name.
    pub(super) fn wait_for_dependences(&mut self, id: RegionId, out: &mut Vec<Stmt>) {
        if let dependences @ Expr::Temp(_) = self.dependences(id, out) {
            out.push(call!("ompcc_wait_for", self.site(id, 0), dependences));
        }
    }

    /// A task group with the region's reductions of this kind.
    fn grouped(&mut self, id: RegionId, wanted: ReductionKind, body: Vec<Stmt>) -> Vec<Stmt> {
        let (mut out, mut targets) = (Vec::new(), Vec::new());
        for private in &self.unit[id].privates {
            if let Some((operator, kind)) = private.reduction().filter(|&(_, kind)| kind == wanted) {
                let reduced = self.reduced(id, &private.item, operator, kind, &mut out);
                targets.push((reduced.original.clone(), reduced));
            }
        }
        out.extend(self.in_task_group(id, &targets, body));
        out
    }

    /// `taskwait` and `taskyield`.
    pub(super) fn taskwait(&mut self, id: RegionId) -> Vec<Stmt> {
        let (region, mut out) = (&self.unit[id], Vec::new());
        if self.is_device() {
            return out;
        }
        let (site, dependences) = (self.site(id, 0), self.dependences(id, &mut out));
        out.push(match dependences {
            _ if region.leaf == frontend::directive::Leaf::Taskyield => call!("ompcc_taskyield", site),
            Expr::Null => call!("ompcc_taskwait", site),
            _ if is_nowait(region) => {
                let empty = locate!("ompcc_task_new", &site, Expr::Null, Expr::Null, 0, 0, 0, 0, 0, true);
                call!("ompcc_task_submit", site, empty, dependences, 1)
            }
            _ => call!("ompcc_wait_for", site, dependences),
        });
        out
    }

    pub(super) fn depobj(&mut self, id: RegionId) -> Vec<Stmt> {
        let (region, mut out) = (&self.unit[id], Vec::new());
        let Some(object) = region.items(ClauseKind::Operand).next().filter(|_| !self.is_device()) else { return out };
        let (object, dependences) = (Expr::Address(object.clone()), self.dependences(id, &mut out));
        out.push(match region.clause(ClauseKind::Update) {
            Some(update) => call!("ompcc_depobj_update", object, dependence_kind(update)),
            None if region.has(ClauseKind::Destroy) => call!("ompcc_depobj_destroy", object),
            None => call!("ompcc_depobj_set", object, dependences),
        });
        out
    }

    /// The list of the region's `depend` clauses, or null. The routine that is given it uses it up.
    pub(super) fn dependences(&mut self, id: RegionId, out: &mut Vec<Stmt>) -> Expr {
        if !self.unit[id].has(ClauseKind::Depend) {
            return Expr::Null;
        }
        let list = self.storage(out, "depend_list", runtime::DEPENDENCES);
        out.push(call!("ompcc_dependences_begin", list));
        for clause in self.unit[id].clauses(ClauseKind::Depend) {
            let add = clause.items.iter().cloned().map(|item| match clause.says("depobj") {
                true => call!("ompcc_depend_on_object", list, Expr::Address(item)),
                false => {
                    // Only the address counts, and a Fortran section may have gaps.
                    let bytes = if self.is_fortran() { 1.into() } else { Expr::Bytes(item.clone()) };
                    call!("ompcc_depend", list, Expr::Address(item), bytes, dependence_kind(clause))
                }
            });
            let all = clause.says("omp_all_memory").then(|| call!("ompcc_depend", list, Expr::Null, 0, DEPEND_ALL));
            let lvalues = clause
                .values
                .iter()
                .map(|it| call!("ompcc_depend", list, Expr::UserAddress(it.span), 1, dependence_kind(clause)));
            out.extend(self.iterated(&clause.iterators, add.chain(all).chain(lvalues).collect()));
        }
        list.into()
    }

    /// `body` for each value of a clause's iterators.
    pub(super) fn iterated(&mut self, iterators: &[Iteration], body: Vec<Stmt>) -> Vec<Stmt> {
        let is_inclusive = self.is_fortran();
        iterators.iter().rev().fold(body, |inner, iterator| {
            let mut out = Vec::new();
            let first = self.bind(&mut out, "first", iterator.begin.into());
            let step = self.bind(
                &mut out,
                "step",
                iterator.step.map_or(1.into(), Expr::from) * self.step_bytes(iterator.symbol),
            );
            let trips =
                self.bind(&mut out, "values", ask!("ompcc_trips", &first, iterator.end, &step, is_inclusive, false));
            let index = self.temp("index", TempKind::Integer);
            let each = [vec![Stmt::Assign(iterator.symbol, first + step * index)], inner].concat();
            let each = vec![Stmt::Privatize(vec![Instance::new(iterator.symbol, Initial::Nothing)], each)];
            out.push(count(index, 0.into(), trips, each).into());
            vec![Stmt::Block(out)]
        })
    }
}

fn dependence_kind(clause: &Clause) -> Expr {
    match clause.words.first().map(String::as_str) {
        Some("in") => DEPEND_IN,
        Some("mutexinoutset") => DEPEND_MUTEX,
        Some("inoutset") => DEPEND_SET,
        _ => DEPEND_OUT,
    }
}
