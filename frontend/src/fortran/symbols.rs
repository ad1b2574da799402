//! Entities as the unit's symbols and types, and the directive parser's view of a Fortran scope.

use super::constants;
use super::declarations::Declarer;
use super::entity::{self, Attribute, Base, Bounds, Entity, EntityId, Role, ScopeId};
use super::reader::Reader;
use super::scopes::ScopeKind;
use super::statement::{Keyword, classify};
use super::tokens::{self, Token};
use crate::directive::Scope;
use crate::types::{Type, TypeId};
use crate::unit::{Symbol, SymbolId, SymbolKind};
use crate::{Span, Unit};

impl<'a> Reader<'a> {
    pub fn tokens(&self, span: Span) -> Vec<Token<'a>> {
        tokens::split(self.text, span.start..span.end)
    }

    /// What a name stands for here; an implicitly typed variable comes into being.
    pub fn resolve(&mut self, name: &str) -> Option<EntityId> {
        let scopes = &mut self.program.scopes;
        scopes.lookup(self.scope, name).or_else(|| {
            scopes.implicit_type(self.scope, name)?;
            Some(scopes.declare(scopes.unit_of(self.scope), name, 0))
        })
    }

    /// A procedure that no declaration here describes.
    pub fn external(&mut self, name: &str) -> EntityId {
        let scopes = &mut self.program.scopes;
        if let Some(&id) = scopes.externals.get(name) {
            return id;
        }
        let id = scopes.add(Entity::new(name, self.scope, 0));
        scopes[id].role = Role::Procedure;
        scopes.externals.insert(name.to_owned(), id);
        id
    }

    pub fn symbol_of_unit(&mut self, scope: ScopeId, line: usize) -> SymbolId {
        let scopes = &mut self.program.scopes;
        let id = scopes[scope].owner.unwrap_or_else(|| {
            let name = Some(scopes[scope].name.clone()).filter(|name| !name.is_empty());
            let id = scopes.add(Entity::new(&name.unwrap_or("main".to_owned()), scope, line));
            (scopes[id].role, scopes[id].inner) = (Role::Procedure, Some(scope));
            *scopes[scope].owner.insert(id)
        });
        self.symbol(id)
    }

    /// An interface or an `external` statement may describe a procedure that this file defines.
    fn definition_of(&self, id: EntityId) -> EntityId {
        let (scopes, entity) = (&self.program.scopes, &self.program.scopes[id]);
        let is_defined = entity.inner.is_some_and(|inner| scopes[inner].kind != ScopeKind::InterfaceBody);
        let is_external = entity.role == Role::Procedure && !is_defined && !is_procedure_variable(entity);
        scopes.externals.get(&entity.name).copied().filter(|_| is_external).unwrap_or(id)
    }

    pub fn symbol(&mut self, id: EntityId) -> SymbolId {
        let id = self.definition_of(id);
        if let Some(&symbol) = self.symbols.get(&id) {
            return symbol;
        }
        let ty = self.type_id(id);
        let (scopes, entity) = (&self.program.scopes, &self.program.scopes[id]);
        let kind = match entity.role {
            Role::Variable => SymbolKind::Variable,
            Role::Procedure if entity.has(Attribute::Pointer) => SymbolKind::Variable,
            Role::Procedure | Role::Generic(_) => SymbolKind::Function,
            Role::DerivedType => SymbolKind::Type,
            _ => SymbolKind::Constant,
        };
        let scope = &scopes[entity.scope];
        // Only a construct's own variables can lie inside a region.
        let line = self.program.lines.get(entity.line).filter(|_| scope.kind == ScopeKind::Construct);
        let mut symbol = Symbol::new(&entity.name, kind, ty, line.map(|line| line.span).unwrap_or_default());
        symbol.owner = self.functions.get(&scopes.unit_of(entity.scope)).copied().filter(|_| entity.common.is_none());
        // An associate name is shared wherever its selector is, as a static variable would be.
        symbol.is_static = scopes.is_static(id) || entity.has(Attribute::Associate);
        symbol.is_defined = kind == SymbolKind::Variable && !scope.imported;
        symbol.may_alias = [Attribute::Target, Attribute::Volatile, Attribute::Equivalenced, Attribute::CrayPointee]
            .into_iter()
            .chain([Attribute::Associate, Attribute::Dummy, Attribute::Result])
            .any(|attribute| entity.has(attribute))
            || entity.role == Role::Procedure;
        symbol.is_exclusive = ![Attribute::Target, Attribute::Pointer, Attribute::Volatile, Attribute::Equivalenced]
            .into_iter()
            .chain([Attribute::CrayPointee, Attribute::Associate])
            .any(|attribute| entity.has(attribute));
        symbol.is_target = entity.has(Attribute::Target);
        symbol.is_always_shared = entity.has(Attribute::Associate)
            || entity.has(Attribute::CrayPointee)
            || entity.shape.bounds == Bounds::AssumedSize;
        symbol.is_polymorphic = entity.declared_type.as_ref().is_some_and(|declared| declared.polymorphic);
        symbol.has_allocatable_parts = !entity.has(Attribute::Pointer)
            && scopes.derived_type_of(id).is_some_and(|it| scopes.has_allocatable_components(it));
        symbol.may_have_gaps = entity.shape.rank > 0 && (symbol.is_polymorphic || !scopes.is_contiguous(id));
        symbol.is_library = kind == SymbolKind::Function && self.is_pure(id);
        if let Role::Parameter(value) = entity.role {
            (symbol.value, symbol.is_const) = (value, true);
        }
        let symbol = self.program.unit.add_symbol(symbol);
        self.program.entities.push(id);
        self.symbols.insert(id, symbol);
        symbol
    }

    /// A pure procedure can start no OpenMP work.
    fn is_pure(&self, id: EntityId) -> bool {
        let scopes = &self.program.scopes;
        let is_pure = |id: EntityId| scopes[id].has(Attribute::Pure);
        let is_from_intrinsic_module =
            ["__", "iso_", "ieee_"].iter().any(|it| scopes[scopes[id].scope].name.starts_with(it));
        match &scopes[id].role {
            _ if is_from_intrinsic_module && scopes[scopes[id].scope].imported => true,
            Role::Generic(names) => {
                !names.is_empty() && names.iter().all(|name| scopes.lookup(scopes[id].scope, name).is_some_and(is_pure))
            }
            _ => is_pure(id),
        }
    }

    fn type_id(&mut self, id: EntityId) -> TypeId {
        let entity = self.program.scopes[id].clone();
        let mut ty = match self.program.scopes.type_of(id) {
            // A procedure pointer is copied as one word.
            _ if entity.role == Role::Procedure && entity.has(Attribute::Pointer) => {
                return self.program.unit.types.id(Type::Enumeration);
            }
            _ if entity.role == Role::Procedure => return self.program.unit.types.id(Type::Opaque),
            Some(found) => self.element_type(&found),
            None => self.program.unit.types.id(Type::Unknown),
        };
        let types = &mut self.program.unit.types;
        if entity.shape.is_array() {
            let (is_variable, is_sized) =
                (entity.shape.bounds != Bounds::Constant, entity.shape.bounds != Bounds::AssumedSize);
            ty = types.id(Type::Array { element: ty, is_variable, is_sized });
        }
        if entity.is_indirect() {
            ty = types.id(Type::Descriptor { target: ty, is_pointer: entity.has(Attribute::Pointer) });
        }
        ty
    }

    /// A kind that we cannot work out has no bytes.
    fn element_type(&mut self, of: &entity::Type) -> TypeId {
        let bytes = of.kind.and_then(|kind| u8::try_from(kind).ok()).unwrap_or(0);
        let ty = match of.base {
            Base::Integer => Type::Integer { signed: true, bytes },
            Base::Real => Type::Real { bytes },
            Base::Complex => Type::Complex { bytes: bytes.saturating_mul(2) },
            Base::Logical => Type::Logical { bytes },
            Base::Character | Base::Any => Type::Opaque,
            Base::Derived(..) => match self.program.scopes.definition(of) {
                Some(definition) => return self.record_type(definition),
                None => Type::Unknown,
            },
        };
        self.program.unit.types.id(ty)
    }

    fn record_type(&mut self, definition: EntityId) -> TypeId {
        if let Some(&ty) = self.records.get(&definition) {
            return ty;
        }
        let index = self.program.unit.types.records.len();
        let ty = self.program.unit.types.new_record();
        self.records.insert(definition, ty);
        for component in self.program.scopes.components(definition) {
            let member = (self.program.scopes[component].name.clone(), self.type_id(component));
            self.program.unit.types.records[index].members.push(member);
        }
        ty
    }

    /// type-name := type-spec | name
    fn written_type(&mut self, span: Span) -> Option<entity::Type> {
        let (statement, tokens) = (classify(self.text, span.start..span.end), self.tokens(span));
        let declarer =
            Declarer { scopes: &mut self.program.scopes, scope: self.scope, line: self.line, text: self.text };
        match statement.word {
            "type(" | "class(" => Some(declarer.type_spec(&statement, true)?.0),
            _ => declarer.named_type(&tokens, false),
        }
    }
}

fn is_procedure_variable(entity: &Entity) -> bool {
    entity.has(Attribute::Dummy) || entity.has(Attribute::Pointer)
}

impl Scope for Reader<'_> {
    fn unit(&mut self) -> &mut Unit {
        &mut self.program.unit
    }

    fn unit_ref(&self) -> &Unit {
        &self.program.unit
    }

    fn lookup(&mut self, name: Span) -> Option<SymbolId> {
        let name = self.program.unit.source.name(name);
        let scopes = &self.program.scopes;
        let is_declaration = self.lines[self.line].after("declare").is_some();
        let is_only_called = |id: EntityId| {
            let is_plain =
                scopes[id].role == Role::Variable && !scopes[id].shape.is_array() && scopes[id].common.is_none();
            let is_local = matches!(scopes[scopes[id].scope].kind, ScopeKind::Program | ScopeKind::Procedure);
            is_plain && is_local && !self.symbols.contains_key(&id) && scopes.externals.contains_key(&name)
        };
        let id = match scopes.lookup(self.scope, &name) {
            // In a function, `declare target` and its kin mean the function and not its result.
            Some(id) if is_declaration && scopes[id].has(Attribute::Result) => scopes[scopes[id].scope].owner?,
            // A type declaration alone may be that of a function.
            Some(id) if is_declaration && is_only_called(id) => self.external(&name),
            None if is_declaration && scopes.externals.contains_key(&name) => self.external(&name),
            _ => self.resolve(&name)?,
        };
        Some(self.symbol(id))
    }

    fn common_block(&mut self, name: Span) -> Option<Vec<SymbolId>> {
        let members = self.program.scopes.common_block(self.scope, &self.program.unit.source.name(name));
        Some(members.into_iter().map(|id| self.symbol(id)).collect::<Vec<_>>()).filter(|members| !members.is_empty())
    }

    fn original_name(&self, identifier: &str) -> Option<String> {
        let scopes = &self.program.scopes;
        let found = scopes.lookup(self.scope, identifier).filter(|&id| scopes[id].role == Role::Intrinsic);
        let found = found.or_else(|| scopes.lookup(self.scope, &format!("operator({identifier})")))?;
        Some(scopes[found].name.trim_start_matches("operator(").trim_end_matches(')').to_owned())
    }

    fn record_uses(&mut self, text: Span) {
        let statement = classify(self.text, text.start..text.end);
        match statement.keyword {
            Keyword::Assignment => self.statement_uses(&statement),
            _ => self.reads(&self.tokens(text)),
        }
    }

    fn constant(&mut self, expression: Span) -> Option<i64> {
        constants::value(&self.program.scopes, self.scope, &self.tokens(expression))
    }

    fn named_type(&mut self, type_name: Span) -> TypeId {
        let written = self.written_type(type_name);
        let ty = written
            .map(|written| self.element_type(&written))
            .filter(|&ty| self.program.unit.types[ty] != Type::Unknown);
        ty.unwrap_or_else(|| {
            self.program.unit.invalid(type_name, "this is not a type that can be named here");
            self.program.unit.types.id(Type::Unknown)
        })
    }

    fn default_integer_bytes(&self) -> u8 {
        self.program.scopes.default_kinds.integer as u8
    }

    fn open_scope(&mut self) {
        self.scope = self.program.scopes.open(ScopeKind::Construct, "", Some(self.scope), false);
    }

    fn close_scope(&mut self) {
        self.scope = self.program.scopes[self.scope].host.unwrap_or(self.scope);
    }

    fn declare(&mut self, name: &str, at: Span, ty: TypeId) -> SymbolId {
        let definition = self.records.iter().find(|&(_, &record)| record == ty).map(|(&definition, _)| definition);
        let scopes = &mut self.program.scopes;
        let (base, kind) = match (definition, self.program.unit.types[ty]) {
            (Some(definition), _) => (Base::Derived(scopes[definition].name.clone(), scopes[definition].scope), 0),
            (_, Type::Real { bytes }) => (Base::Real, bytes),
            (_, Type::Complex { bytes }) => (Base::Complex, bytes / 2),
            (_, Type::Logical { bytes }) => (Base::Logical, bytes),
            (_, Type::Integer { bytes, .. }) => (Base::Integer, bytes),
            _ => (Base::Character, 1),
        };
        let id = scopes.declare(self.scope, name, self.line);
        scopes[id].declared_type = Some(entity::Type::of(base, Some(kind.into())));
        scopes[id].give(Attribute::OfDirective);
        let symbol = self.symbol(id);
        self.program.unit[symbol].declared = at;
        symbol
    }
}
