//! The first pass: follows program units and constructs, and declares what each line declares.
//! It reads flang's `.mod` files too, which are Fortran text.

mod headings;

use super::declarations::{Declarer, after_colons};
use super::designators::{Describer, Description};
use super::entity::{Attribute, Base, Entity, EntityId, Role, ScopeId, Type};
use super::lines::{self, Line, LineKind};
use super::scopes::{Import, ScopeKind, Scopes};
use super::statement::{Keyword, Statement, after_word, classify};
use super::tokens::{self, Token, group, parts};
use super::{Files, Form, SUPPORT_MODULE, facts};
use crate::{Diagnostic, Position, Problem};

const MAX_NESTING: usize = 1000;

/// What a line is to its program unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Opens a program unit or procedure.
    Heading,
    Specification,
    StatementFunction,
    Executable,
    Contains,
    /// Closes a program unit or procedure.
    End,
    /// A directive, a hint, or a statement that may stand anywhere.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// For a line that opens or closes a scope, that scope.
    pub scope: ScopeId,
    pub part: Part,
}

#[derive(Default)]
pub struct Declared {
    pub scopes: Scopes,
    /// Directives that used modules carry, each after those that it may need.
    pub imported: Vec<(ScopeId, Line)>,
    /// Modules without a file, which matter only if the file is rewritten.
    pub missing: Vec<Diagnostic>,
    pub has_foreign_threadprivate: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// An associate name, and what it stands for if we can tell.
type Selector = (String, Option<Description>);

enum Open {
    Unit {
        scope: ScopeId,
        executing: bool,
        contains: bool,
    },
    Interface {
        generic: Option<EntityId>,
    },
    Type(ScopeId),
    /// With the scope that it, or its current arm, opened.
    Construct {
        scope: Option<ScopeId>,
        selector: Option<Selector>,
        end_label: Option<u32>,
    },
}

struct Walker<'a> {
    out: &'a mut Declared,
    files: &'a dyn Files,
    imported: bool,
    open: Vec<Open>,
    scope: Option<ScopeId>,
    line: usize,
}

pub fn declare(lines: &[Line], kinds: super::DefaultKinds, files: &dyn Files) -> (Declared, Vec<Place>) {
    let mut out = Declared::default();
    out.scopes.default_kinds = kinds;
    let places = walk(&mut out, lines, files, false);
    (out, places)
}

fn walk(out: &mut Declared, lines: &[Line], files: &dyn Files, imported: bool) -> Vec<Place> {
    let mut walker = Walker { out, files, imported, open: Vec::new(), scope: None, line: 0 };
    let mut places = Vec::with_capacity(lines.len());
    for (index, line) in lines.iter().enumerate() {
        walker.line = index;
        if walker.open.len() > MAX_NESTING {
            let message = format!("constructs nest more than {MAX_NESTING} deep");
            walker.out.diagnostics.push(diagnostic(Problem::Limit, &line.at, "", message));
            break;
        }
        let place = match line.kind {
            LineKind::Statement => walker.statement(line),
            _ => Place { scope: walker.current(), part: Part::Other },
        };
        if imported {
            facts::read(line, place.scope, walker.out);
        }
        places.push(place);
    }
    places
}

pub fn diagnostic(problem: Problem, at: &Position, word: &str, message: String) -> Diagnostic {
    Diagnostic { problem, at: at.clone(), word: word.to_owned(), message, help: None }
}

impl Walker<'_> {
    /// A line outside any unit starts a main program that has no `program` statement.
    fn current(&mut self) -> ScopeId {
        self.scope.unwrap_or_else(|| self.open_unit(ScopeKind::Program, "", None))
    }

    fn open_unit(&mut self, kind: ScopeKind, name: &str, host: Option<ScopeId>) -> ScopeId {
        let scope = self.open_scope(kind, name, host);
        self.open.push(Open::Unit { scope, executing: false, contains: false });
        scope
    }

    fn open_scope(&mut self, kind: ScopeKind, name: &str, host: Option<ScopeId>) -> ScopeId {
        *self.scope.insert(self.out.scopes.open(kind, name, host, self.imported))
    }

    fn close(&mut self) {
        self.open.pop();
        self.scope = self.open.iter().rev().find_map(|open| match *open {
            Open::Unit { scope, .. } | Open::Type(scope) => Some(scope),
            Open::Construct { scope, .. } => scope,
            Open::Interface { .. } => None,
        });
    }

    fn declarer<'d>(&'d mut self, text: &'d str) -> Declarer<'d> {
        Declarer { scope: self.current(), scopes: &mut self.out.scopes, line: self.line, text }
    }

    fn statement(&mut self, line: &Line) -> Place {
        let statement = classify(&line.text, 0..line.text.len());
        if let Some(scope) = self.heading(line, &statement) {
            return Place { scope, part: Part::Heading };
        }
        let mut scope = self.current();
        let part = match statement.keyword {
            Keyword::End => return self.end_unit(scope),
            Keyword::Contains => self.contains(),
            Keyword::Inert | Keyword::Data | Keyword::Entry if statement.word != "final" => {
                self.specification(line, &statement);
                Part::Other
            }
            _ if self.specification(line, &statement) => Part::Specification,
            Keyword::Assignment if self.statement_function(&statement, scope) => Part::StatementFunction,
            _ => {
                scope = self.executable(line, &statement).unwrap_or(scope);
                Part::Executable
            }
        };
        Place { scope, part }
    }

    fn contains(&mut self) -> Part {
        let Some(Open::Unit { contains, .. }) = self.open.last_mut() else { return Part::Specification };
        *contains = true;
        Part::Contains
    }

    fn end_unit(&mut self, inner: ScopeId) -> Place {
        let scope = self.out.scopes.unit_of(inner);
        while self.open.last().is_some_and(|open| !matches!(open, Open::Unit { .. })) {
            self.close();
        }
        self.close();
        Place { scope, part: Part::End }
    }

    /// Says whether the line was a specification.
    fn specification(&mut self, line: &Line, statement: &Statement) -> bool {
        use Keyword::*;
        let (text, tokens, scope) = (line.text.as_str(), &statement.tokens[..], self.current());
        match (statement.keyword, self.open.last()) {
            (Module | Procedure, Some(&Open::Interface { generic: Some(generic) })) => {
                let start =
                    after_word(text, statement.rest..text.len(), "procedure").filter(|_| statement.keyword == Module);
                let names = tokens::split(text, start.unwrap_or(statement.rest)..text.len());
                self.declarer(text).add_specifics(generic, &names);
            }
            (Use, _) => self.import(tokens, scope, &line.at),
            (Interface, _) => {
                let name = Some(tokens::spelling(tokens)).filter(|name| !name.is_empty());
                let generic = name.map(|name| self.out.scopes.declare(scope, &name, self.line));
                generic.into_iter().for_each(|generic| self.declarer(text).add_specifics(generic, &[]));
                self.open.push(Open::Interface { generic });
            }
            (TypeDefinition, _) => self.type_definition(text, tokens, scope),
            (EndInterface, Some(Open::Interface { .. })) | (EndType, Some(Open::Type(_))) => self.close(),
            (Entry, _) => {
                let scopes = &self.out.scopes;
                let is_function = scopes[scope].entities.iter().any(|&id| scopes[id].has(self::Attribute::Result));
                self.entry_point(statement, scope, is_function, None);
            }
            (TypeName | Attribute | Implicit | Common | Namelist | Equivalence | Parameter | Enumerator, _)
            | (Data | Procedure | Generic | Inert, _) => self.declarer(text).statement(statement),
            _ => return false,
        }
        true
    }

    /// type-definition := "type" [{"," attribute} "::"] name ["(" parameters ")"]
    fn type_definition(&mut self, text: &str, tokens: &[Token], host: ScopeId) {
        let (attributes, rest) = after_colons(tokens);
        let name = rest.first().and_then(Token::name).unwrap_or_default();
        let id = self.out.scopes.add(Entity::new(&name, host, self.line));
        let scope = self.open_scope(ScopeKind::DerivedType, &name, Some(host));
        self.open.push(Open::Type(scope));
        let scopes = &mut self.out.scopes;
        scopes[host].types.insert(name, id);
        scopes[scope].owner = Some(id);
        (scopes[id].role, scopes[id].inner) = (Role::DerivedType, Some(scope));
        if rest.len() > 1 {
            scopes[id].give(Attribute::Parameterized);
        }
        for attribute in parts(attributes, ",") {
            match attribute {
                [word, _, parent, _] if word.is("extends") => {
                    let parent = parent.text.to_ascii_lowercase();
                    let component = self.out.scopes.declare(scope, &parent, self.line);
                    self.out.scopes[component].declared_type =
                        Some(Type::of(Base::Derived(parent.clone(), host), None));
                    self.out.scopes[scope].extends = Some(parent);
                }
                [word] => self.declarer(text).attribute(id, &word.text.to_ascii_lowercase(), &[]),
                _ => {}
            }
        }
    }

    /// use-stmt := "use" [["," nature] "::"] module ["," ["only" ":"] [local "=>"] name {"," ...}]
    fn import(&mut self, tokens: &[Token], scope: ScopeId, at: &Position) {
        let (nature, rest) = after_colons(tokens);
        let Some(name) = rest.first().and_then(Token::name).filter(|name| name != SUPPORT_MODULE) else { return };
        let Some(module) = self.module(&name, tokens::spelling(nature) == ",intrinsic", at) else { return };
        let (only, list) = match rest {
            [_, _, word, colon, list @ ..] if word.is("only") && colon.is(":") => (true, list),
            _ => (false, rest.get(2..).unwrap_or(&[])),
        };
        let pair = |item| {
            let sides = parts(item, "=>");
            Some((tokens::spelling(sides.first()?), tokens::spelling(sides.last()?)))
        };
        let names = parts(list, ",").into_iter().filter_map(pair);
        // A `.mod` file has one `use` for each name.
        let imports = &mut self.out.scopes[scope].imports;
        match imports.iter_mut().find(|import| import.module == module) {
            Some(import) => {
                import.only &= only;
                import.names.extend(names);
            }
            None => imports.push(Import { module, only, names: names.collect() }),
        }
    }

    fn module(&mut self, name: &str, intrinsic: bool, at: &Position) -> Option<ScopeId> {
        if let Some(&scope) = self.out.scopes.modules.get(name) {
            return Some(scope);
        }
        let Some(file) = self.files.module(name, intrinsic) else {
            let message = format!("cannot find the module file `{name}.mod`");
            self.out.missing.push(diagnostic(Problem::Invalid, at, name, message));
            return None;
        };
        // Stands in while the file is read, in case it uses itself.
        let empty = self.out.scopes.open(ScopeKind::Module, name, None, true);
        self.out.scopes.modules.insert(name.to_owned(), empty);
        let read = lines::read(&file, Form::Free, self.files);
        walk(self.out, &read.lines, self.files, true);
        self.out.scopes.modules.get(name).copied()
    }

    /// `f(x) = ...` before the first executable statement, where `f` is no array.
    fn statement_function(&mut self, statement: &Statement, scope: ScopeId) -> bool {
        let Some(Open::Unit { executing: false, .. }) = self.open.last() else { return false };
        let (Some(name), Some((dummies, rest))) = (statement.operand_name(), group(&statement.tokens[1..])) else {
            return false;
        };
        let scopes = &mut self.out.scopes;
        let is_other = |id: EntityId| scopes[id].shape.is_array() || scopes[id].role != Role::Variable;
        let has_shape = rest[0].is("=") && dummies.iter().all(|token| token.is(",") || token.name().is_some());
        if !has_shape || scopes.lookup(scope, &name).is_some_and(is_other) {
            return false;
        }
        let id = scopes.declare(scope, &name, self.line);
        scopes[id].role = Role::StatementFunction(Vec::new());
        true
    }

    /// Gives the scope that the statement opens, if any.
    fn executable(&mut self, line: &Line, statement: &Statement) -> Option<ScopeId> {
        if let Some(Open::Unit { executing, .. }) = self.open.last_mut() {
            *executing = true;
        }
        let selectors = group(&statement.tokens).map(|(inside, _)| parts(inside, ",")).unwrap_or_default();
        let describer = Describer { scope: self.current(), scopes: &self.out.scopes };
        let describe =
            |selector: &&[Token]| Some((selector.first()?.name()?, describer.describe(parts(selector, "=>").last()?)));
        let mut opened = None;
        if statement.opens_construct() {
            let has_names = matches!(statement.keyword, Keyword::Associate | Keyword::SelectType);
            let mut names: Vec<_> = selectors.iter().filter(|_| has_names).filter_map(describe).collect();
            let selector = names.pop_if(|_| statement.keyword == Keyword::SelectType);
            if matches!(statement.keyword, Keyword::Block | Keyword::Associate) {
                opened = Some(self.associate(names));
            }
            self.open.push(Open::Construct { scope: opened, selector, end_label: statement.end_label });
        } else if statement.keyword == Keyword::Guard
            && let Some(Open::Construct { selector: Some(selector), .. }) = self.open.last()
        {
            let (selector, mut guarded) = (selector.clone(), selector.clone());
            self.close();
            if let ([guard], Some(description)) = (&selectors[..], &mut guarded.1)
                && let Some(ty) = self.declarer(&line.text).named_type(guard, statement.word == "classis(")
            {
                description.ty = ty;
            }
            opened = Some(self.associate(vec![guarded]));
            self.open.push(Open::Construct { scope: opened, selector: Some(selector), end_label: None });
        } else if statement.closes_construct() && matches!(self.open.last(), Some(Open::Construct { .. })) {
            self.close();
        }
        while line.label.is_some()
            && matches!(self.open.last(), Some(Open::Construct { end_label, .. }) if *end_label == line.label)
        {
            self.close();
        }
        opened
    }

    /// Opens a construct's scope, in which the names stand for selectors.
    fn associate(&mut self, names: Vec<Selector>) -> ScopeId {
        let scope = self.open_scope(ScopeKind::Construct, "", self.scope);
        for (name, description) in names {
            let id = self.out.scopes.declare(scope, &name, self.line);
            let entity = &mut self.out.scopes[id];
            entity.give(Attribute::Associate);
            if let Some(description) = description {
                (entity.shape, entity.declared_type) = (description.shape(), Some(description.ty));
            }
        }
        scope
    }
}
