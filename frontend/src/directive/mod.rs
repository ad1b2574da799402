//! Directives of both languages: what they are, and the one parser that reads them.

mod clause;
mod item;
mod parser;
mod selector;
pub mod table;

pub use parser::{leaves_of, parse, takes_block};
pub use table::{Association, ClauseKind, Leaf};

use crate::types::TypeId;
use crate::unit::SymbolId;
use crate::{Span, Unit};

/// What the parser asks of a language's reader, which answers for the place of the directive.
pub trait Scope {
    fn unit(&mut self) -> &mut Unit;
    fn unit_ref(&self) -> &Unit;
    fn lookup(&mut self, name: Span) -> Option<SymbolId>;
    /// The variables of a common block.
    fn common_block(&mut self, _name: Span) -> Option<Vec<SymbolId>> {
        None
    }
    /// What a reduction identifier was called before a Fortran `use` renamed it.
    fn original_name(&self, _identifier: &str) -> Option<String> {
        None
    }
    /// Adds the uses in an expression, or in a combiner's statement, to the unit.
    fn record_uses(&mut self, text: Span);
    fn constant(&mut self, expression: Span) -> Option<i64>;
    /// Also records the uses in it.
    fn named_type(&mut self, type_name: Span) -> TypeId;
    fn default_integer_bytes(&self) -> u8 {
        4
    }
    fn open_scope(&mut self);
    fn close_scope(&mut self);
    /// Declares an iterator, a mapper's variable, or `omp_in` and its kin.
    fn declare(&mut self, name: &str, at: Span, ty: TypeId) -> SymbolId;
}

#[derive(Clone, Debug)]
pub struct Directive {
    pub span: Span,
    /// Outermost first.
    pub leaves: Vec<Leaf>,
    /// `begin declare target` and its kin.
    pub is_begin: bool,
    pub is_end: bool,
    /// Of a `critical` section, a reduction, a mapper, or the construct to cancel.
    pub name: Option<String>,
    pub clauses: Vec<Clause>,
    /// The types of `declare reduction` or `declare mapper`.
    pub types: Vec<(Span, TypeId)>,
    /// The variables that those two directives declare.
    pub variables: Vec<SymbolId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub span: Span,
    pub constant: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub span: Span,
    /// The one leaf of a combined construct that it is for, if it says.
    pub leaf: Option<Leaf>,
    /// Modifiers, keywords and the reduction identifier, which comes last.
    pub words: Vec<String>,
    pub values: Vec<Value>,
    /// Modifiers that take an expression: `allocator`, `align`, `step`.
    pub settings: Vec<(String, Value)>,
    pub mapper: Option<String>,
    pub iterators: Vec<Iteration>,
    pub items: Vec<Item>,
    pub selector: Option<Selector>,
    /// A metadirective's alternative, or what `apply` applies.
    pub variant: Option<Box<Directive>>,
}

/// One variable of an `iterator` modifier. `end` is excluded in C and included in Fortran.
#[derive(Clone, Debug)]
pub struct Iteration {
    pub symbol: SymbolId,
    pub type_name: Option<Span>,
    pub begin: Value,
    pub end: Value,
    pub step: Option<Value>,
}

/// A variable, or the part of it that `steps` lead to.
#[derive(Clone, Debug)]
pub struct Item {
    pub span: Span,
    pub symbol: SymbolId,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: StepKind,
    /// The type reached; for a section, of one element.
    pub ty: TypeId,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Member(String),
    /// C's `*`, or the first half of `->`.
    Dereference,
    /// One in C; one for each dimension in Fortran.
    Subscripts(Vec<Subscript>),
}

#[derive(Clone, Copy, Debug)]
pub enum Subscript {
    Index(Value),
    /// The first element of a range with this lower bound; only lowering makes it.
    First(Option<Value>),
    /// `limit` is a length in C and an upper bound in Fortran.
    Range {
        lower: Option<Value>,
        limit: Option<Value>,
        stride: Option<Value>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Selector {
    pub traits: Vec<Trait>,
}

#[derive(Clone, Debug)]
pub struct Trait {
    pub set: String,
    pub name: String,
    pub score: Option<i64>,
    pub properties: Vec<String>,
    /// Of `condition` and `device_num`.
    pub value: Option<Value>,
}

impl Directive {
    pub fn association(&self) -> Association {
        let is_doacross = self.clauses.iter().any(|it| matches!(it.kind, ClauseKind::Depend | ClauseKind::Doacross));
        match self.leaves[self.leaves.len() - 1] {
            Leaf::Ordered if is_doacross => Association::Standalone,
            innermost => innermost.association(),
        }
    }

    pub fn clause(&self, kind: ClauseKind) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.kind == kind)
    }

    /// How many nested loops it applies to.
    pub fn loop_depth(&self) -> usize {
        let depth_by = |clause: &Clause| match clause.kind {
            ClauseKind::Collapse | ClauseKind::Ordered => clause.count().unwrap_or(1),
            ClauseKind::Sizes | ClauseKind::Permutation => clause.values.len(),
            _ => 1,
        };
        let least = if self.leaves[0] == Leaf::Interchange { 2 } else { 1 };
        self.clauses.iter().map(depth_by).fold(least, usize::max)
    }
}

impl Clause {
    pub fn new(kind: ClauseKind, span: Span) -> Self {
        Self {
            kind,
            span,
            leaf: None,
            words: Vec::new(),
            values: Vec::new(),
            settings: Vec::new(),
            mapper: None,
            iterators: Vec::new(),
            items: Vec::new(),
            selector: None,
            variant: None,
        }
    }

    pub fn says(&self, word: &str) -> bool {
        self.words.iter().any(|said| said == word)
    }

    pub fn setting(&self, name: &str) -> Option<Value> {
        self.settings.iter().find(|(setting, _)| setting == name).map(|&(_, value)| value)
    }

    /// The positive constant that it holds.
    pub fn count(&self) -> Option<usize> {
        self.values.first()?.constant?.try_into().ok().filter(|&count| count > 0)
    }
}

impl Item {
    pub fn whole(symbol: SymbolId, span: Span) -> Self {
        Self { span, symbol, steps: Vec::new() }
    }

    /// The type after the first `steps` steps.
    pub fn type_after(&self, steps: usize, unit: &Unit) -> TypeId {
        steps.checked_sub(1).map_or(unit[self.symbol].ty, |last| self.steps[last].ty)
    }

    pub fn ty(&self, unit: &Unit) -> TypeId {
        self.type_after(self.steps.len(), unit)
    }

    pub fn prefix(&self, steps: usize) -> Item {
        Item { span: self.span, symbol: self.symbol, steps: self.steps[..steps].to_vec() }
    }

    /// The steps that go through a C pointer.
    pub fn pointer_steps(&self, unit: &Unit) -> Vec<usize> {
        let is_pointer =
            |&step: &usize| matches!(unit.types[self.type_after(step, unit)], crate::types::Type::Pointer(_));
        (0..self.steps.len()).filter(is_pointer).collect()
    }

    pub fn is_section(&self) -> bool {
        self.steps.iter().any(Step::is_section)
    }
}

impl Step {
    pub fn subscripts(&self) -> &[Subscript] {
        match &self.kind {
            StepKind::Subscripts(subscripts) => subscripts,
            _ => &[],
        }
    }

    pub fn is_section(&self) -> bool {
        self.subscripts().iter().any(|subscript| matches!(subscript, Subscript::Range { .. }))
    }
}
