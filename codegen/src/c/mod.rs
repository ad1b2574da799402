//! Prints a plan as C: the user's file with each construct replaced, and its regions as functions.

mod atomic;
mod expression;
mod outline;
mod readable;
mod statement;
mod text;
mod variable;

use crate::plan::{Plan, Side};
use crate::{Options, lower, tables};
use frontend::c::{Layout, Program};
use frontend::unit::{DeviceType, FunctionId, SymbolId, SymbolKind};
use frontend::{Span, Unit};
use std::collections::{HashMap, HashSet};

struct Printer<'a> {
    unit: &'a Unit,
    layout: &'a Layout,
    plan: &'a Plan,
    side: Side,
    options: &'a Options,
    out: String,
    function: FunctionId,
    /// The directive that generated code is printed on the line of.
    directive: Span,
    /// What names mean where they do not mean the declared variable, innermost last.
    bindings: HashMap<SymbolId, Vec<variable::Binding>>,
    /// In a generated function, the types whose run-time lengths it has in variables.
    extents: Option<HashSet<SymbolId>>,
}

/// `None` when a device has nothing in this file.
pub fn print(program: &Program, plan: &Plan, side: Side, options: &Options) -> Option<String> {
    let Program { unit, layout } = program;
    let (out, function, directive) = (String::new(), FunctionId(0), Span::default());
    let mut printer = Printer {
        unit,
        layout,
        plan,
        side,
        options,
        out,
        function,
        directive,
        bindings: HashMap::new(),
        extents: None,
    };
    let globals = printer.globals();
    let has_variables = unit.symbols.iter().any(|symbol| symbol.is_defined && symbol.declare_target.is_some());
    if side == Side::Device && plan.functions.is_empty() && plan.kernels.is_empty() && !has_variables {
        return None;
    }
    printer.preamble();
    printer.file();
    printer.out.extend(["\n", &globals]);
    Some(if options.readable { readable::tidy(&printer.out, side) } else { printer.out })
}

impl Printer<'_> {
    fn preamble(&mut self) {
        let unit = self.unit;
        self.out = tables::definitions(unit, self.plan, self.side, self.options);
        // Another file's device code must not find the unused copy of a host variable.
        let exported = self.layout.exported.iter().map(|&symbol| &unit[symbol]);
        for variable in
            exported.filter(|it| self.side == Side::Device && it.declare_target.is_none() && !self.options.readable)
        {
            self.out.push_str(&format!("#pragma redefine_extname {0} ompcc_host_only_{0}\n", variable.name));
        }
    }

    fn file(&mut self) {
        let (unit, plan) = (self.unit, self.plan);
        let bodies: HashMap<_, _> = plan.functions.iter().map(|(id, pieces)| (*id, pieces)).collect();
        let mut generated = outline::by_function(unit, plan);
        let blocks = self.layout.variant_blocks.iter();
        let dropped = blocks.filter(|(_, selector)| !lower::may_match(unit, selector, self.side, self.options));
        let functions = unit.functions.iter().enumerate().map(|(index, it)| (it.span, Some(FunctionId(index))));
        let mut items: Vec<(Span, Option<FunctionId>)> =
            functions.chain(dropped.map(|&(span, _)| (span, None))).collect();
        items.sort_by_key(|(span, _)| span.start);
        let mut at = 0;
        for (span, function) in items {
            if span.start < at {
                continue;
            }
            let is_kept = |id: &FunctionId| {
                self.side == Side::Host && !bodies.contains_key(id) && self.layout.definitions[id.0].hoisted.is_empty()
            };
            if function.as_ref().is_some_and(is_kept) {
                continue;
            }
            self.source_text(Span::new(at, span.start));
            if let Some(id) = function {
                self.definition(id, bodies.get(&id).copied(), &generated.remove(&id).unwrap_or_default());
            }
            at = span.end;
        }
        self.source_text(Span::new(at, unit.source.text.len()));
    }

    /// A function with no `body` is one that a device does not reach.
    fn definition(&mut self, id: FunctionId, body: Option<&Vec<crate::plan::Piece>>, generated: &[outline::Generated]) {
        let (function, definition) = (&self.unit[id], &self.layout.definitions[id.0]);
        (self.function, self.directive) = (id, function.span);
        for &hoisted in &definition.hoisted {
            self.mark(hoisted.start);
            self.out.push_str(&self.rewritten(hoisted));
        }
        self.mark(function.span.start);
        generated.iter().for_each(|it| self.prototype(it));
        match body {
            Some(pieces) => {
                if self.side == Side::Device && definition.is_inline_only {
                    self.out.push_str("__attribute__((__always_inline__))");
                }
                self.source_text(Span::new(function.span.start, function.body.span.start));
                self.pieces(pieces);
            }
            None => {
                self.mark(function.span.start);
                let prototype: String = definition.prototype.iter().map(|&text| self.rewritten(text)).collect();
                self.statement_text(&format!("{prototype};"));
            }
        }
        generated.iter().for_each(|it| self.generated(it));
    }

    /// The table of `declare target` variables, or a device's side of it.
    fn globals(&self) -> String {
        if self.options.devices.is_empty() {
            return String::new();
        }
        let (mut text, mut hash) = (String::new(), None);
        for (index, symbol) in
            self.unit.symbols.iter().enumerate().filter(|(_, it)| it.is_defined && it.owner.is_none())
        {
            let is_shared = |it: &frontend::unit::DeclareTarget| it.device_type == DeviceType::Any && !it.is_local;
            let Some(declared) = symbol.declare_target.filter(is_shared) else { continue };
            let name = self.access(SymbolId(index));
            let bytes = match symbol.kind {
                SymbolKind::Variable if !symbol.is_threadprivate => format!("sizeof {name}"),
                SymbolKind::Function if declared.is_indirect => "0".to_owned(),
                _ => continue,
            };
            let global =
                tables::Global { name: &symbol.name, declared, kind: symbol.kind, address: format!("&{name}"), bytes };
            let hash = hash.get_or_insert_with(|| tables::file_hash(self.unit, self.options));
            text.push_str(&tables::global(&global, hash, index, self.side));
        }
        if self.side == Side::Host { text + tables::requirements(self.unit) } else { text }
    }
}
