//! The plan's statements.

use super::printer::Printer;
use crate::plan::{Count, Expr, Hints, Stmt, Temp, TempKind, Unroll};
use frontend::Span;
use frontend::unit::{SymbolId, within};

impl Printer<'_> {
    pub fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(temp, value) => {
                self.declare_temp(*temp);
                value.iter().for_each(|value| self.set(*temp, value));
            }
            Stmt::Set(temp, value) => self.set(*temp, value),
            Stmt::Call(routine, arguments) => self.runtime_call(routine, arguments),
            Stmt::CallAt(at, routine, arguments) => self.placed_at(*at, |this| this.runtime_call(routine, arguments)),
            Stmt::If(condition, chosen, otherwise) => self.branch(condition, chosen, otherwise),
            Stmt::While(condition, body) => self.between("do", "end do", |this| {
                let condition = this.condition(condition);
                this.line(format!("if (.not. ({condition})) exit"));
                this.statements(body);
            }),
            Stmt::Count(count) => {
                self.placed_at(count.at.unwrap_or(Span::new(self.at, self.at)), |this| this.count(count))
            }
            Stmt::Block(body) => self.statements(body),
            Stmt::Iteration { of, body } => self.iteration(*of, body),
            Stmt::Escapable(number, body) => {
                let label = self.label();
                self.escapes.push((*number, label, self.cleanups.len()));
                self.statements(body);
                self.escapes.pop();
                self.line(format!("{label} continue"));
            }
            Stmt::Escape(number) => self.escape(*number),
            Stmt::User(pieces) => self.pieces(pieces),
            Stmt::Privatize(instances, body) => self.privatize(instances, body),
            Stmt::CopyOut(symbol) => self.copy_out(*symbol),
            Stmt::CombineOut(symbol, operator) => self.combine_out(*symbol, *operator),
            Stmt::Assign(symbol, value) => self.assign(*symbol, value),
            Stmt::Atomic { atomic, order, .. } => self.placed_at(atomic.target, |this| this.atomic(atomic, *order)),
            Stmt::Outline(id) => self.outline(*id),
            Stmt::Run(id) => self.runtime_call("ompcc_run_region", &[Expr::Region(*id), Expr::Captures(*id)]),
            Stmt::Snapshot { outlined, task } => self.snapshot(*outlined, task),
            Stmt::Relocate { .. } => unreachable!("a Fortran `allocate` directive makes no region of this kind"),
        }
    }

    pub fn placed_at(&mut self, span: Span, body: impl FnOnce(&mut Self)) {
        let outside = std::mem::replace(&mut self.at, span.start);
        body(self);
        self.at = outside;
    }

    pub fn temp(&self, temp: Temp) -> String {
        format!("{}_", self.plan.temps[temp.0].name)
    }

    pub fn declare_temp(&mut self, temp: Temp) {
        let name = self.temp(temp);
        match self.plan.temps[temp.0].kind {
            TempKind::Storage { bytes, .. } => self.declare_storage(&name, bytes),
            _ => self.declare_integer(&name),
        }
    }

    fn set(&mut self, temp: Temp, value: &Expr) {
        let value = self.value(value);
        self.line(format!("{} = {value}", self.temp(temp)));
    }

    fn runtime_call(&mut self, routine: &str, arguments: &[Expr]) {
        let arguments: Vec<String> = arguments.iter().map(|argument| self.value(argument)).collect();
        self.call(routine, &arguments.iter().map(String::as_str).collect::<Vec<_>>());
    }

    fn branch(&mut self, condition: &Expr, chosen: &[Stmt], otherwise: &[Stmt]) {
        if let Expr::Integer(value) = condition {
            return self.statements(if *value != 0 { chosen } else { otherwise });
        }
        // flang parses an `if`'s condition five times over.
        let condition = match condition {
            Expr::Call(..) => format!("{} /= 0", self.settled("answer", condition)),
            _ => self.condition(condition),
        };
        self.when(Some(&condition), |this| {
            this.statements(chosen);
            if !otherwise.is_empty() {
                this.otherwise();
                this.statements(otherwise);
            }
        });
    }

    fn escape(&mut self, number: usize) {
        let &(_, label, outside) =
            self.escapes.iter().rfind(|it| it.0 == number).expect("an escape is inside its block");
        for index in (outside..self.cleanups.len()).rev() {
            self.line(self.cleanups[index].clone());
        }
        self.line(format!("goto {label}"));
    }

    fn iteration(&mut self, of: Span, body: &[Stmt]) {
        let cycles = within(&self.program.cycles, of, |entry| entry.0);
        let is_own = |body: &Span| self.program.line_at(of.start).span.end == body.start;
        let Some(own) = cycles.iter().map(|entry| entry.1).find(is_own) else { return self.statements(body) };
        let label = self.label();
        self.cycles.push((own, label));
        self.statements(body);
        self.cycles.pop();
        self.line(format!("{label} continue"));
    }

    fn count(&mut self, count: &Count) {
        let counter = self.temp(count.counter);
        self.declare_integer(&counter);
        let [from, to] =
            [("from", &count.from), ("to", &count.to)].map(|(purpose, value)| self.settled(purpose, value));
        if let (Some((variable, step)), Expr::Integer(1)) = (&count.advance, &count.stride) {
            return self.user_loop(count, *variable, step, [&from, &to]);
        }
        // A `do` with a step would divide to count its trips, which is slow on a GPU.
        let stride = self.settled("stride", &count.stride);
        self.line(format!("{counter} = {from}"));
        self.between(format!("do while ({counter} < {to})"), "end do", |this| {
            this.statements(&count.body);
            if let Some((variable, step)) = &count.advance {
                this.assign(*variable, &(Expr::Value(*variable) + step));
            }
            this.line(format!("{counter} = {counter} + {stride}"));
            if let Some(Unroll::Count(times)) = count.hints.unroll {
                this.line(format!("call ompcc_unroll({times}_8)"));
            }
        });
    }

    /// A `do` on the user's own variable, which flang optimises as it would the user's loop.
    fn user_loop(&mut self, count: &Count, variable: SymbolId, step: &Expr, [from, to]: [&str; 2]) {
        let (name, step) = (self.name(variable), self.settled("step", step));
        let start = self.out.slot(self.at);
        self.hints(count.hints);
        let progress = match step.as_str() {
            "1_8" => format!("({to} - {from} - 1)"),
            _ => format!("({to} - {from} - 1) * {step}, {step}"),
        };
        self.between(format!("do {name} = {name}, {name} + {progress}"), "end do", |this| {
            this.named_temps.remove(&count.counter.0);
            this.statements(&count.body);
            if this.named_temps.contains(&count.counter.0) {
                let counter = this.temp(count.counter);
                this.out.fill(start, format!("{counter} = {from}"));
                this.line(format!("{counter} = {counter} + 1"));
            }
        });
    }

    fn hints(&mut self, hints: Hints) {
        let width = hints.width.filter(|_| hints.vectorize).map(|width| format!("vector vectorlength({width})"));
        let unroll = hints.unroll.map(|unroll| match unroll {
            Unroll::Count(1) => "nounroll".to_owned(),
            Unroll::Count(times) => format!("unroll {times}"),
            Unroll::Enable | Unroll::Full => "unroll".to_owned(),
        });
        let vectorize =
            hints.vectorize.then(|| if hints.is_independent { "ivdep" } else { "vector always" }.to_owned());
        for hint in [vectorize, width, unroll].into_iter().flatten() {
            self.line(format!("!dir$ {hint}"));
        }
    }

    fn assign(&mut self, symbol: SymbolId, value: &Expr) {
        let (name, value) = (self.name(symbol), self.value(value));
        let is_integer = self.unit.types[self.unit.types.held(self.unit[symbol].ty)].is_arithmetic();
        let converted = if is_integer { value } else { format!("ompcc_reinterpret({value}, {name})") };
        self.line(format!("{name} = {converted}"));
    }
}
