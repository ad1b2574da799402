//! The plan's statements.

use super::Printer;
use crate::plan::{Count, Expr, Hints, Stmt, Temp, TempKind, Unroll};
use frontend::types::Type;

impl Printer<'_> {
    pub(super) fn block(&mut self, head: &str, body: &[Stmt]) {
        self.statement_text(&format!("{head}{{"));
        self.statements(body);
        self.statement_text("}");
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn temp_declarator(&self, temp: Temp) -> String {
        let temp = &self.plan.temps[temp.0];
        match temp.kind {
            TempKind::Integer => format!("long {}", temp.name),
            TempKind::Pointer => format!("void *{}", temp.name),
            TempKind::Storage { c_type, .. } => format!("struct {c_type} {}", temp.name),
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(temp, None) => self.statement_text(&format!("{};", self.temp_declarator(*temp))),
            Stmt::Let(temp, Some(value)) => {
                self.statement_text(&format!("{} = {};", self.temp_declarator(*temp), self.bare(value)))
            }
            Stmt::Set(temp, value) => {
                self.statement_text(&format!("{} = {};", self.plan.temps[temp.0].name, self.bare(value)))
            }
            Stmt::Call(name, arguments) => self.statement_text(&(self.call(name, arguments) + ";")),
            Stmt::CallAt(at, name, arguments) => {
                self.mark(at.start);
                self.statement_text(&(self.call(name, arguments) + ";"));
            }
            Stmt::If(Expr::Integer(1), then, _) => self.statements(then),
            Stmt::Block(then) => self.block("", then),
            Stmt::If(condition, then, otherwise) => {
                self.block(&format!("if ({}) ", self.bare(condition)), then);
                if !otherwise.is_empty() {
                    self.block("else ", otherwise);
                }
            }
            Stmt::While(condition, body) => self.block(&format!("while ({}) ", self.bare(condition)), body),
            Stmt::Count(count) => self.count(count),
            Stmt::Iteration { of, body } => self.iteration(*of, body),
            Stmt::Escapable(label, body) => {
                self.block("", body);
                self.statement_text(&format!("ompcc_end_{label}:;"));
            }
            Stmt::Escape(label) => self.statement_text(&format!("goto ompcc_end_{label};")),
            Stmt::User(pieces) => {
                self.pieces(pieces);
                self.mark_tail(self.last_line(pieces));
            }
            Stmt::Privatize(instances, body) => self.privatize(instances, body),
            Stmt::Relocate { symbol, storage } => self.relocate(*symbol, storage),
            Stmt::CombineOut(..) => unreachable!("only in Fortran"),
            Stmt::CopyOut(symbol) => self.copy_out(*symbol),
            Stmt::Assign(symbol, value) => {
                self.statement_text(&format!(
                    "{} = ({}){};",
                    self.access(*symbol),
                    self.declarator(*symbol, ""),
                    self.expression(value)
                ));
            }
            Stmt::Atomic { atomic, order, .. } => self.atomic(atomic, *order),
            Stmt::Outline(id) => self.gather(*id),
            Stmt::Run(id) => self
                .statement_text(&(self.call(&self.plan.outlined[id.0].name, &[Expr::Null, Expr::Captures(*id)]) + ";")),
            Stmt::Snapshot { outlined, task } => {
                for (index, bytes) in self.snapshots(*outlined) {
                    self.statement_text(&format!("ompcc_task_keep({}, {index}, {bytes});", self.bare(task)));
                }
            }
        }
    }

    /// The step to the next iteration belongs to the loop's own line, as it does without the directive.
    fn iteration(&mut self, of: frontend::Span, body: &[Stmt]) {
        let may_continue = self.unit.source[of].contains("continue");

        self.statement_text(if may_continue { "do {" } else { "{" });
        for statement in body {
            match statement {
                Stmt::User(pieces) => self.pieces(pieces),
                other => self.statement(other),
            }
        }

        self.mark(of.start);
        self.statement_text(if may_continue { "} while (0);" } else { "}" });
    }

    fn count(&mut self, count: &Count) {
        let counter = &self.plan.temps[count.counter.0].name;
        let mut next = match &count.stride {
            Expr::Integer(1) => format!("{counter}++"),
            stride => format!("{counter} += {}", self.expression(stride)),
        };
        if let Some((symbol, by)) = &count.advance {
            let (variable, ty, by) = (self.access(*symbol), self.declarator(*symbol, ""), self.expression(by));
            next += &match self.unit.type_of(*symbol) {
                Type::Pointer(_) | Type::Unknown => format!(", {variable} = ({ty})((char *){variable} + {by})"),
                _ => format!(", {variable} += ({ty}){by}"),
            };
        }
        if let Some(at) = count.at {
            self.mark(at.start);
        }
        let (from, to) = (self.bare(&count.from), self.expression(&count.to));
        let head = match count.is_narrow {
            true => format!(
                "for (unsigned {counter}_32 = {from}; {counter}_32 < (unsigned){to}; {counter}_32++) {{ long {counter} = {counter}_32;"
            ),
            false => format!("for (long {counter} = {from}; {counter} < {to}; {next}) {{"),
        };
        self.statement_text(&(pragmas(count.hints) + &head));
        self.statements(&count.body);
        self.statement_text("}");
        if let Some(at) = count.at {
            self.mark_tail(at.end - 1);
        }
    }
}

fn pragmas(hints: Hints) -> String {
    let mut words = Vec::new();
    if hints.vectorize {
        words.push(format!("vectorize({})", if hints.is_independent { "assume_safety" } else { "enable" }));
        words.extend(hints.width.map(|width| format!("vectorize_width({width})")));
    }
    words.extend(hints.unroll.map(|unroll| match unroll {
        Unroll::Enable => "unroll(enable)".to_owned(),
        Unroll::Full => "unroll(full)".to_owned(),
        // That would keep the vectoriser from interleaving, whereas a count applies to the loops that it leaves.
        Unroll::Count(1) if !hints.vectorize => "unroll(disable)".to_owned(),
        Unroll::Count(count) => format!("unroll_count({count})"),
    }));
    if words.is_empty() { String::new() } else { format!("_Pragma(\"clang loop {}\") ", words.join(" ")) }
}
