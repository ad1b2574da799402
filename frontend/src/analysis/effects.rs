//! What running a piece of code may do that a shortcut in lowering could disturb.

use super::references::{header_spans, text_spans};
use crate::directive::{ClauseKind, Leaf};
use crate::region::{Code, Region, RegionId};
use crate::unit::{Access, FunctionId, Symbol, SymbolKind, within};
use crate::{Span, Unit};
use petgraph::graph::{DiGraph, NodeIndex};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u16 {
        /// Calls code that we cannot see.
        const UNKNOWN = 1;
        /// Asks for its thread number or its team's size.
        const ASKS_THREAD = 1 << 1;
        /// Asks for its team number or the number of teams.
        const ASKS_TEAM = 1 << 2;
        /// Reads or sets another of the runtime's control variables.
        const USES_CONTROLS = 1 << 3;
        const PARALLEL = 1 << 4;
        /// A `parallel` may be reached through a call, outside any `parallel` written here.
        const HIDDEN_PARALLEL = 1 << 5;
        /// A callee has a construct that binds to the caller's team.
        const ORPHANED = 1 << 6;
        /// Has a construct that binds to the team around it.
        const USES_TEAM = 1 << 7;
        const TASKS = 1 << 8;
        /// Could tell whether it runs as a task of its own.
        const TASK_IDENTITY = 1 << 9;
        const CANCELS = 1 << 10;
        const THREADPRIVATE = 1 << 11;
        /// Takes a lock, or orders memory between threads.
        const SYNCHRONIZES = 1 << 12;
        /// Has an inner `parallel` that states `num_threads`.
        const STATES_THREADS = 1 << 13;
    }
}

impl Effects {
    /// Whether the code could tell how many threads and teams there are, or which it is on.
    pub fn observes_threads(self) -> bool {
        self.intersects(Self::UNKNOWN | Self::ASKS_THREAD | Self::ASKS_TEAM | Self::USES_CONTROLS | Self::ORPHANED)
    }

    /// Whether the code calls the threading library in a way that depends on which team it is in.
    pub fn needs_own_team(self) -> bool {
        self.observes_threads() || self.intersects(Self::TASKS | Self::CANCELS)
    }

    fn of_callee(self) -> Self {
        let mut seen = self;
        seen.set(Self::HIDDEN_PARALLEL, self.intersects(Self::PARALLEL | Self::HIDDEN_PARALLEL));
        seen.set(Self::ORPHANED, self.intersects(Self::USES_TEAM | Self::ORPHANED));
        seen
    }
}

const OPAQUE: Effects = Effects::UNKNOWN.union(Effects::HIDDEN_PARALLEL);

fn of_routine(name: &str) -> Effects {
    match name {
        "omp_get_thread_num" | "omp_get_num_threads" => Effects::ASKS_THREAD,
        "omp_get_team_num" | "omp_get_num_teams" => Effects::ASKS_TEAM,
        "omp_get_wtime"
        | "omp_get_wtick"
        | "omp_is_initial_device"
        | "omp_get_device_num"
        | "omp_get_num_devices"
        | "omp_get_initial_device"
        | "omp_get_num_procs" => Effects::empty(),
        _ if name.contains("nest_lock") => Effects::SYNCHRONIZES | Effects::TASK_IDENTITY,
        _ if name.contains("_lock") => Effects::SYNCHRONIZES,
        _ if name.ends_with("_async") => Effects::TASKS | Effects::TASK_IDENTITY,
        _ => Effects::USES_CONTROLS | Effects::TASK_IDENTITY,
    }
}

fn of_function(unit: &Unit, symbol: &Symbol) -> Effects {
    let own = match symbol.definition {
        Some(function) => unit[function].effects.of_callee(),
        None if symbol.name.starts_with("omp_") || symbol.name.starts_with("ompc_") => of_routine(&symbol.name),
        None if symbol.is_library => Effects::empty(),
        None => OPAQUE,
    };
    symbol.variants.iter().fold(own, |all, variant| match unit[variant.function].definition {
        Some(function) => all | unit[function].effects.of_callee(),
        None => all | OPAQUE,
    })
}

impl Unit {
    /// A function that is only named counts as called: a library may call it back.
    pub fn effects_of_text(&self, span: Span) -> Effects {
        let mut effects = Effects::empty();
        effects.set(OPAQUE, !within(&self.indirect_calls, span, |&call| call).is_empty());
        for found in self.uses_in(span) {
            effects |= match &self[found.symbol] {
                function if function.kind == SymbolKind::Function => of_function(self, function),
                _ if found.access == Access::Call => OPAQUE,
                variable if variable.is_threadprivate => Effects::THREADPRIVATE,
                _ => Effects::empty(),
            };
        }
        effects
    }
}

fn of_code(unit: &mut Unit, code: &Code) -> Effects {
    let text: Effects = text_spans(unit, code).into_iter().map(|span| unit.effects_of_text(span)).collect();
    code.regions.iter().fold(text, |all, &region| all | of_region(unit, region))
}

/// Stores the body's effects, and returns the construct's.
fn of_region(unit: &mut Unit, id: RegionId) -> Effects {
    let codes: Vec<Code> = unit[id].body.codes().into_iter().cloned().collect();
    let mut effects: Effects = codes.iter().map(|code| of_code(unit, code)).collect();
    effects |= header_spans(&unit[id]).into_iter().map(|span| unit.effects_of_text(span)).collect();
    for (operator, _) in unit[id].privates.iter().filter_map(|private| private.reduction()) {
        if let crate::region::Operator::Declared(index) = operator {
            effects |= unit.effects_of_text(unit.reductions[index].combiner) - Effects::HIDDEN_PARALLEL;
        }
    }
    unit[id].effects = effects;
    let region = &unit[id];
    if matches!(region.leaf, Leaf::Parallel | Leaf::Target) {
        effects -= Effects::HIDDEN_PARALLEL | Effects::USES_TEAM;
    }
    effects | of_leaf(region) | unit.effects_of_text(region.at)
}

fn of_leaf(region: &Region) -> Effects {
    use {ClauseKind::*, Leaf::*};
    let mut effects = match region.leaf {
        Parallel if region.has(NumThreads) => Effects::PARALLEL | Effects::STATES_THREADS,
        Parallel | Teams => Effects::PARALLEL,
        Target | Taskgroup | Taskgraph | TargetData => Effects::TASK_IDENTITY,
        Task => Effects::TASKS,
        Taskloop => Effects::TASKS | Effects::TASK_IDENTITY,
        Cancel | CancellationPoint => Effects::CANCELS | Effects::TASK_IDENTITY | Effects::USES_TEAM,
        Critical | Atomic | Flush => Effects::SYNCHRONIZES,
        Distribute | For | Sections | Single | Workshare | Scope | Masked | Master | Barrier | Leaf::Ordered => {
            Effects::USES_TEAM
        }
        _ if region.levels().threads => Effects::USES_TEAM,
        _ => Effects::empty(),
    };
    if [Depend, Detach, Transparent, InReduction, TaskReduction].into_iter().any(|kind| region.has(kind))
        || region.is_task() && region.has(Reduction)
    {
        effects |= Effects::TASK_IDENTITY | Effects::TASKS;
    }
    if region.has(Nowait) && matches!(region.leaf, Target | TargetEnterData | TargetExitData | TargetUpdate) {
        effects |= Effects::TASK_IDENTITY | Effects::TASKS;
    }
    effects
}

/// Callees first; the functions of a cycle are gone over until nothing changes.
pub(super) fn compute(unit: &mut Unit) {
    let mut calls = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = unit.functions.iter().map(|_| calls.add_node(())).collect();
    for (function, &caller) in unit.functions.iter().zip(&nodes) {
        for named in unit.uses_in(function.body.span).iter().map(|found| &unit[found.symbol]) {
            let variants = named.variants.iter().map(|variant| unit[variant.function].definition);
            for callee in variants.chain([named.definition]).flatten() {
                calls.add_edge(caller, nodes[callee.0], ());
            }
        }
    }
    for cycle in petgraph::algo::tarjan_scc(&calls) {
        let is_recursive = cycle.len() > 1 || calls.contains_edge(cycle[0], cycle[0]);
        let mut is_changing = true;
        while std::mem::take(&mut is_changing) {
            for function in cycle.iter().map(|node| FunctionId(node.index())) {
                let effects = of_code(unit, &unit[function].body.clone());
                is_changing |= is_recursive && effects != unit[function].effects;
                (unit[function].effects, unit[function].is_recursive) = (effects, is_recursive);
            }
        }
    }
}
