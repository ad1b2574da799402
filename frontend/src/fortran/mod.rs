//! The Fortran reader. It turns a file into free-form text with one statement on each line, declares
//! what the file and its modules declare, and hands uses and constructs to the `Builder`.

mod atomic;
mod constants;
mod constructs;
mod declarations;
mod declarative;
mod designators;
pub mod entity;
mod expression;
mod facts;
mod intrinsics;
mod jumps;
mod labelled_loops;
mod lines;
mod loops;
mod reader;
pub mod scopes;
mod statement;
mod symbols;
#[cfg(test)]
mod tests;
mod tokens;
mod units;
mod uses;
mod workshare;

pub use units::Part;

use crate::directive::Directive;
use crate::region::RegionId;
use crate::unit::SymbolId;
use crate::{Diagnostic, Span, Unit};
use designators::Describer;
use entity::{Base, EntityId, ScopeId};
use lines::LineKind;
use scopes::Scopes;
use std::collections::HashSet;

/// The module that generated code uses. It is not read.
pub const SUPPORT_MODULE: &str = "ompcc_support";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Free,
    /// Columns past `width` are ignored.
    Fixed {
        width: usize,
    },
}

/// The kinds of types that state none. `logical` goes with `integer`, and `complex` with `real`.
#[derive(Clone, Copy, Debug)]
pub struct DefaultKinds {
    pub integer: i64,
    pub real: i64,
    pub double: i64,
}

impl Default for DefaultKinds {
    fn default() -> Self {
        Self { integer: 4, real: 4, double: 8 }
    }
}

/// A file's text, with one character for each byte.
#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub text: String,
    /// The text is the output of `flang -E`, which has applied the line width and wrapped lines anew.
    pub preprocessed: bool,
    /// Without `-fbackslash`, `flang -E` writes each backslash of a string twice.
    pub doubles_backslashes: bool,
}

impl File {
    /// Strings keep their bytes whatever their encoding, and fixed form counts columns in bytes.
    pub fn new(path: impl Into<String>, bytes: &[u8], preprocessed: bool) -> File {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let text = bytes.iter().copied().map(char::from).collect();
        File { path: path.into(), text, preprocessed, doubles_backslashes: false }
    }
}

/// Finds the files that a source file names.
pub trait Files {
    fn include(&self, name: &str, from: &str) -> Option<File>;
    /// The `.mod` file of a module, or of the submodule `ancestor-name`.
    fn module(&self, name: &str, intrinsic: bool) -> Option<File>;
}

/// One line of the unit's text.
#[derive(Clone, Debug)]
pub struct LineFacts {
    /// With its label and its newline.
    pub span: Span,
    pub label: Option<u32>,
    pub scope: ScopeId,
    pub part: Part,
    pub is_directive: bool,
    /// An executable statement that is no part of a construct's frame.
    pub is_action: bool,
    /// Where the statement of a one-line `if` starts.
    pub action: Option<usize>,
    pub is_entry: bool,
}

/// A file, with what only a Fortran printer needs to know of it. The tables are in order of position.
#[derive(Debug)]
pub struct Program {
    pub unit: Unit,
    pub scopes: Scopes,
    /// By `SymbolId`.
    pub entities: Vec<EntityId>,
    /// The file's own lines; the text before them holds the directives of used modules.
    pub lines: Vec<LineFacts>,
    /// Each `cycle` of a loop that a directive applies to, and that loop's body.
    pub cycles: Vec<(Span, Span)>,
    /// Uses that need the variable to be an allocatable or a pointer, and not just its value.
    pub status_uses: Vec<Span>,
    /// Each `x` of a `select type (x)`, which also names the selector inside.
    pub bare_selectors: Vec<Span>,
    /// Each `present(x)`. It is no use of `x`.
    pub presence_tests: Vec<(Span, SymbolId)>,
    /// Variables that a statement function or a namelist names, at each use of that.
    pub hidden_uses: Vec<(Span, SymbolId)>,
    /// Variables that a directive makes static and that lack `save`, with that directive's line.
    pub needs_save: Vec<(Span, SymbolId)>,
    /// The `allocate` directives for variables that are not allocatable.
    pub allocations: Vec<Directive>,
    /// Every region, in the order of their directives.
    pub regions_by_directive: Vec<RegionId>,
    pub labels: HashSet<u32>,
}

impl Program {
    pub fn entity(&self, symbol: SymbolId) -> EntityId {
        self.entities[symbol.0]
    }

    /// `None` if nothing uses the entity.
    pub fn symbol_of(&self, entity: EntityId) -> Option<SymbolId> {
        self.entities.iter().position(|&it| it == entity).map(SymbolId)
    }

    fn tokens(&self, span: Span) -> Vec<tokens::Token<'_>> {
        tokens::split(&self.unit.source.text, span.start..span.end)
    }

    /// The type of an expression, where declarations tell.
    pub fn type_of(&self, expression: Span) -> Option<Base> {
        let describer = Describer { scopes: &self.scopes, scope: self.line_at(expression.start).scope };
        let tokens = self.tokens(expression);
        // A subscript that calls a function hides the rank, but not the type.
        let declared = || {
            let last = describer.parts(Some(&tokens).filter(|it| tokens::is_designator(it))?).pop()?;
            self.scopes.type_of(last.entity.filter(|_| !describer.is_call(&last))?)
        };
        describer.describe(&tokens).map(|found| found.ty).or_else(declared).map(|ty| ty.base)
    }

    /// Whether the text is several expressions with commas between them.
    pub fn is_list(&self, text: Span) -> bool {
        tokens::find(&self.tokens(text), ",").is_some()
    }

    /// Whether a use is of the object itself, or calls one of its bindings, and so shows its dynamic type.
    pub fn is_whole_object(&self, name: Span) -> bool {
        let rest = self.tokens(Span::new(name.start, self.line_at(name.start).span.end - 1));
        let has_component = tokens::find(&rest[..tokens::designator_length(&rest)], "%").is_some();
        !has_component || self.unit.indirect_calls.binary_search_by_key(&name.start, |call| call.start).is_ok()
    }

    pub fn line_at(&self, offset: usize) -> &LineFacts {
        &self.lines[self.lines.partition_point(|line| line.span.end <= offset).min(self.lines.len() - 1)]
    }
}

/// `None` when the back end can compile the file as it is.
pub fn read(
    file: &File,
    form: Form,
    kinds: DefaultKinds,
    files: &dyn Files,
) -> Result<Option<Program>, Vec<Diagnostic>> {
    let read = lines::read(file, form, files);
    let has_own = read.has_conditional || read.lines.iter().any(|line| line.kind == LineKind::Directive);
    let mut errors = read.diagnostics;
    let mut lines = labelled_loops::normalise(read.lines);
    let (mut declared, mut places) = units::declare(&lines, kinds, files);
    if !has_own
        && declared.imported.is_empty()
        && !declared.has_foreign_threadprivate
        && declared.diagnostics.is_empty()
    {
        return Ok(None);
    }
    errors.append(&mut declared.missing);
    errors.append(&mut declared.diagnostics);
    if errors.is_empty()
        && let Some(restated) = workshare::restate(&lines, &places, &declared.scopes, &mut errors)
    {
        (declared, places) = units::declare(&restated, kinds, files);
        lines = restated;
    }
    if errors.is_empty()
        && let Some(extended) = facts::write(&lines, &places, &declared.scopes)
    {
        (declared, places) = units::declare(&extended, kinds, files);
        lines = extended;
    }
    errors.append(&mut declared.diagnostics);
    if !errors.is_empty() {
        return Err(errors);
    }
    for line in lines.iter_mut().filter(|line| form != Form::Free && line.kind == LineKind::Statement) {
        let statement = statement::classify(&line.text, 0..line.text.len());
        line.text = format!("{}{}", &line.text[..statement.range.start], statement.spaced(&line.text));
    }
    let program = reader::read(&lines, &places, declared);
    if program.unit.has_errors() { Err(program.unit.diagnostics) } else { Ok(Some(program)) }
}
