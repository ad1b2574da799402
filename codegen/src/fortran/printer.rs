//! The printer's state, and the small steps that every part of it takes.

use super::companion::{Companion, Routine};
use super::ir::Edits;
use super::output::{Output, Slot};
use super::variables::Variable;
use super::{Printed, linkage};
use crate::plan::{OutlinedId, Plan, Side};
use crate::{Options, tables};
use frontend::fortran::entity::{Entity, EntityId, ScopeId};
use frontend::fortran::{Program, SUPPORT_MODULE};
use frontend::unit::SymbolId;
use frontend::{Diagnostic, Problem, Span, Unit};
use std::collections::{BTreeSet, HashMap};

/// The highest label that Fortran has. Ours count down from it.
const LAST_LABEL: u32 = 99_999;

pub struct Printer<'a> {
    pub program: &'a Program,
    pub unit: &'a Unit,
    pub plan: &'a Plan,
    pub side: Side,
    pub options: &'a Options,
    pub out: Output,
    /// The place in the user's text that generated lines stand for.
    pub at: usize,
    pub companion: Companion,
    pub edits: Edits,
    pub errors: Vec<Diagnostic>,
    pub procedure: Procedure,
    /// The outermost construct being printed.
    pub root: Option<Span>,
    /// The instances of each variable, innermost last.
    pub instances: HashMap<SymbolId, Vec<Variable>>,
    /// The blocks that hold temporaries: the root's, and one for each outlined function.
    frames: Vec<Frame>,
    routines: BTreeSet<Routine>,
    /// Statements that undo the aliases in force, outermost first.
    pub cleanups: Vec<String>,
    /// Each `Escapable`'s number, label, and how many cleanups were due outside it.
    pub escapes: Vec<(usize, u32, usize)>,
    /// The label that ends the body of each loop with a `cycle`.
    pub cycles: Vec<(Span, u32)>,
    /// The temporary that holds each outlined function's captures, and the variable of each word that has one.
    pub captures: HashMap<usize, (String, Vec<Option<SymbolId>>)>,
    /// For each, the names of its words, and whether they are pointers.
    pub parameters: HashMap<usize, Vec<(String, bool)>>,
    pub printed_helpers: BTreeSet<usize>,
    /// The temporaries whose values have been asked for.
    pub named_temps: BTreeSet<usize>,
    /// The code may be in a pure procedure or a `do concurrent`.
    pub is_pure: bool,
    names: usize,
}

/// What is added to the procedure being printed.
#[derive(Default)]
pub struct Procedure {
    pub uses: Option<Slot>,
    pub declarations: Option<Slot>,
    pub imported: HashMap<EntityId, String>,
    /// A call that says whether a device has the procedure.
    pub marker: Option<&'static str>,
    labels_taken: u32,
}

struct Frame {
    slot: Slot,
    integers: BTreeSet<String>,
    others: BTreeSet<String>,
}

pub fn print(program: &Program, plan: &Plan, side: Side, options: &Options) -> Result<Printed, Vec<Diagnostic>> {
    let unit = &program.unit;
    let (edits, table) = linkage::edits(program, side, options);
    let mut printer = Printer {
        program,
        unit,
        plan,
        side,
        options,
        out: Output::default(),
        at: 0,
        companion: Companion::default(),
        edits,
        errors: Vec::new(),
        procedure: Procedure::default(),
        root: None,
        instances: HashMap::new(),
        frames: Vec::new(),
        routines: BTreeSet::new(),
        cleanups: Vec::new(),
        escapes: Vec::new(),
        cycles: Vec::new(),
        captures: HashMap::new(),
        parameters: HashMap::new(),
        printed_helpers: BTreeSet::new(),
        named_temps: BTreeSet::new(),
        is_pure: false,
        names: 0,
    };
    printer.edits.functions = printer.function_table();
    let mut definitions = tables::definitions(unit, plan, side, options) + &table;
    printer.file();
    if side == Side::Device {
        definitions += &printer.kernel_entries();
    } else if !options.devices.is_empty() {
        definitions += tables::requirements(unit);
        if !plan.kernels.is_empty() || linkage::has_device_procedures(unit) {
            definitions += "OMPCC_PRINT_FOR_KERNELS\n";
        }
    }
    printer.edits.synchronising = printer.companion.impure_symbols();
    if !printer.errors.is_empty() {
        return Err(printer.errors);
    }
    let c = (!printer.companion.is_empty() || !definitions.is_empty()).then(|| printer.companion.text(&definitions));
    Ok(Printed { fortran: printer.out.render(&unit.source, !options.readable), c, edits: printer.edits })
}

impl<'a> Printer<'a> {
    pub fn line(&mut self, text: impl Into<String>) {
        self.out.line(self.at, text.into());
    }

    /// Prints `opening`, the body further in, and `closing`, the last where the first was.
    pub fn between<T>(&mut self, opening: impl Into<String>, closing: &str, body: impl FnOnce(&mut Self) -> T) -> T {
        let at = self.at;
        self.line(opening);
        self.out.depth += 1;
        let result = body(self);
        self.out.depth -= 1;
        self.at = at;
        self.line(closing);
        result
    }

    pub fn when(&mut self, condition: Option<&str>, body: impl FnOnce(&mut Self)) {
        match condition {
            Some(condition) => self.between(format!("if ({condition}) then"), "end if", body),
            None => body(self),
        }
    }

    pub fn otherwise(&mut self) {
        self.out.depth -= 1;
        self.line("else");
        self.out.depth += 1;
    }

    /// A block that holds the temporaries declared in `body`; the outermost also holds what generated code calls.
    pub fn frame(&mut self, body: impl FnOnce(&mut Self)) {
        self.between("block", "end block", |this| {
            let is_outermost = this.frames.is_empty();
            if is_outermost {
                this.line(format!("use {SUPPORT_MODULE}"));
            }
            let slot = this.out.slot(this.at);
            this.frames.push(Frame { slot, integers: BTreeSet::new(), others: BTreeSet::new() });
            body(this);
            let integers = Vec::from_iter(this.frames.pop().into_iter().flat_map(|frame| frame.integers));
            if !integers.is_empty() {
                this.out.fill(slot, format!("integer(8) :: {}", integers.join(", ")));
            }
            if is_outermost && !this.routines.is_empty() {
                let interfaces: Vec<_> = std::mem::take(&mut this.routines).iter().map(Routine::interface).collect();
                this.out.fill(slot, format!("interface; {}; end interface", interfaces.join("; ")));
            }
        });
    }

    pub fn declare_integer(&mut self, name: &str) {
        self.frames.last_mut().expect("temporaries are in a frame").integers.insert(name.to_owned());
    }

    pub fn declare(&mut self, declaration: String) {
        let frame = self.frames.last_mut().expect("temporaries are in a frame");
        if frame.others.insert(declaration.clone()) {
            self.out.fill(frame.slot, declaration);
        }
    }

    /// 16-aligned.
    pub fn declare_storage(&mut self, name: &str, bytes: usize) {
        self.declare(format!("integer(16) :: {name}({})", bytes.div_ceil(16)));
    }

    pub fn number(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    /// A new temporary of our own. The plan's end in `_`, so the two never meet.
    pub fn integer(&mut self, purpose: &str) -> String {
        let name = format!("ompcc_{purpose}_{}", self.number());
        self.declare_integer(&name);
        name
    }

    pub fn bind(&mut self, purpose: &str, value: impl std::fmt::Display) -> String {
        let name = self.integer(purpose);
        self.line(format!("{name} = {value}"));
        name
    }

    /// `value` where `condition` holds, else 0.
    pub fn bind_if(&mut self, purpose: &str, condition: Option<&str>, value: impl std::fmt::Display) -> String {
        let Some(condition) = condition else { return self.bind(purpose, value) };
        let name = self.bind(purpose, 0);
        self.line(format!("if ({condition}) {name} = {value}"));
        name
    }

    pub fn label(&mut self) -> u32 {
        loop {
            let label = LAST_LABEL.saturating_sub(self.procedure.labels_taken);
            self.procedure.labels_taken += 1;
            if label == 0 || !self.program.labels.contains(&label) {
                return label;
            }
        }
    }

    fn invocation(&mut self, routine: Routine, arguments: &[&str]) -> String {
        let text = format!("{}({})", routine.name, arguments.join(", "));
        self.routines.insert(routine);
        text
    }

    /// The value of a C routine.
    pub fn ask(&mut self, function: &str, arguments: &[&str]) -> String {
        let routine = self.companion.routine(function, arguments.len(), true, self.is_pure);
        self.invocation(routine, arguments)
    }

    pub fn call_text(&mut self, function: &str, arguments: &[&str]) -> String {
        let routine = self.companion.routine(function, arguments.len(), false, self.is_pure);
        format!("call {}", self.invocation(routine, arguments))
    }

    pub fn call(&mut self, function: &str, arguments: &[&str]) {
        let text = self.call_text(function, arguments);
        self.line(text);
    }

    /// The value of a C expression.
    pub fn constant(&mut self, kind: &str, expression: String) -> String {
        let routine = self.companion.constant(kind, expression);
        self.invocation(routine, &[])
    }

    pub fn string(&mut self, text: &str) -> String {
        self.constant("text", tables::c_string(text))
    }

    pub fn entity(&self, symbol: SymbolId) -> &'a Entity {
        &self.program.scopes[self.program.entity(symbol)]
    }

    pub fn scope(&self) -> ScopeId {
        self.program.line_at(self.at).scope
    }

    pub fn unsupported(&mut self, at: Span, feature: impl std::fmt::Display) {
        let error = self.unit.diagnostic(Problem::Unsupported, at, format!("{feature} is not supported"));
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// For a fault that has no better place than the directive being printed.
    pub fn unsupported_here(&mut self, feature: impl std::fmt::Display) {
        self.unsupported(self.program.line_at(self.at).span, feature);
    }

    pub fn outlined_number(id: OutlinedId) -> String {
        format!("{}_8", id.0)
    }
}
