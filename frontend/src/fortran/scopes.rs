//! Scopes and name look-up: local names, then `use`, then the host.

use super::DefaultKinds;
use super::entity::{Attribute, Base, Bounds, Entity, EntityId, Role, ScopeId, Type};
use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Module,
    Submodule,
    Program,
    Procedure,
    InterfaceBody,
    BlockData,
    DerivedType,
    /// `block`, `associate` or an arm of `select type`.
    Construct,
}

/// use-stmt := "use" module ["," ["only" ":"] {[local "=>"] name}]
#[derive(Clone, Debug)]
pub struct Import {
    pub module: ScopeId,
    pub only: bool,
    /// Each local name, with its name in the module.
    pub names: HashMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub name: String,
    pub host: Option<ScopeId>,
    /// The procedure or type that this is the inside of.
    pub owner: Option<EntityId>,
    pub(super) names: HashMap<String, EntityId>,
    /// A type may share its name with a generic procedure.
    pub(super) types: HashMap<String, EntityId>,
    /// In order of declaration.
    pub entities: Vec<EntityId>,
    pub(super) imports: Vec<Import>,
    /// Names in `public` (true) and `private` statements, which may be imported ones.
    pub(super) access: HashMap<String, bool>,
    pub(super) private_by_default: bool,
    pub(super) saves_all: bool,
    pub(super) implicit_none: bool,
    pub(super) implicit: HashMap<char, Type>,
    pub dummies: Vec<String>,
    /// The `bind(c)` labels of common blocks.
    pub common_bindings: HashMap<String, String>,
    /// The type that a derived type extends.
    pub(super) extends: Option<String>,
    /// Read from a `.mod` file.
    pub imported: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Space {
    Names,
    Types,
}

#[derive(Debug, Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    entities: Vec<Entity>,
    /// By name; a submodule is `ancestor-name`.
    pub(super) modules: HashMap<String, ScopeId>,
    /// The file's external procedures.
    pub(super) externals: HashMap<String, EntityId>,
    /// Each Cray pointer with its pointee.
    pub cray_pointers: Vec<(EntityId, EntityId)>,
    pub(super) default_kinds: DefaultKinds,
}

impl Scopes {
    pub(super) fn open(&mut self, kind: ScopeKind, name: &str, host: Option<ScopeId>, imported: bool) -> ScopeId {
        self.scopes.push(Scope {
            kind,
            name: name.to_owned(),
            host,
            owner: None,
            names: HashMap::new(),
            types: HashMap::new(),
            entities: Vec::new(),
            imports: Vec::new(),
            access: HashMap::new(),
            private_by_default: false,
            saves_all: false,
            implicit_none: false,
            implicit: HashMap::new(),
            dummies: Vec::new(),
            common_bindings: HashMap::new(),
            extends: None,
            imported,
        });
        ScopeId(self.scopes.len() - 1)
    }

    /// Adds an entity that no name leads to yet.
    pub(super) fn add(&mut self, entity: Entity) -> EntityId {
        let id = EntityId(self.entities.len());
        self.scopes[entity.scope.0].entities.push(id);
        self.entities.push(entity);
        id
    }

    /// The scope's own entity of that name, made if it is new.
    pub(super) fn declare(&mut self, scope: ScopeId, name: &str, line: usize) -> EntityId {
        if let Some(&id) = self[scope].names.get(name) {
            return id;
        }
        let id = self.add(Entity::new(name, scope, line));
        self[scope].names.insert(name.to_owned(), id);
        id
    }

    pub fn lookup(&self, scope: ScopeId, name: &str) -> Option<EntityId> {
        self.outwards(scope).find_map(|scope| self.within(scope, name, Space::Names, &mut HashSet::new()))
    }

    pub fn lookup_type(&self, scope: ScopeId, name: &str) -> Option<EntityId> {
        self.outwards(scope).find_map(|scope| self.within(scope, name, Space::Types, &mut HashSet::new()))
    }

    /// The scope, then its hosts.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].host)
    }

    /// `seen` keeps a web of modules that use each other from being searched once per path.
    fn within<'a>(
        &'a self,
        scope: ScopeId,
        name: &'a str,
        space: Space,
        seen: &mut HashSet<(ScopeId, &'a str)>,
    ) -> Option<EntityId> {
        let here = &self[scope];
        let own = if space == Space::Types { &here.types } else { &here.names };
        if let Some(&id) = own.get(name) {
            return Some(id);
        }
        here.imports.iter().find_map(|import| {
            let renames = |other: &Import| other.names.iter().any(|(local, remote)| remote == name && local != name);
            let is_renamed = || here.imports.iter().any(|other| other.module == import.module && renames(other));
            let remote = match import.names.get(name) {
                Some(remote) => remote.as_str(),
                None if import.only || is_renamed() => return None,
                None => name,
            };
            if !seen.insert((import.module, remote)) {
                return None;
            }
            self.within(import.module, remote, space, seen).filter(|&id| self.exports(import.module, remote, id))
        })
    }

    /// Whether `use` of the module can reach the entity that it knows by this name.
    pub fn exports(&self, module: ScopeId, name: &str, id: EntityId) -> bool {
        let entity = &self[id];
        match self[module].access.get(name) {
            Some(&public) => public,
            None if entity.scope == module && entity.has(Attribute::Public) => true,
            None if entity.scope == module && entity.has(Attribute::Private) => false,
            None => !self[module].private_by_default,
        }
    }

    /// Every module that the scope or its hosts use, directly or not.
    pub fn used_modules(&self, scope: ScopeId) -> Vec<ScopeId> {
        let mut found: Vec<ScopeId> = self.outwards(scope).collect();
        let mut next = 0;
        while let Some(&scope) = found.get(next) {
            for import in &self[scope].imports {
                if !found.contains(&import.module) {
                    found.push(import.module);
                }
            }
            next += 1;
        }
        found.retain(|&scope| matches!(self[scope].kind, ScopeKind::Module | ScopeKind::Submodule));
        found
    }

    /// The names that renames may have given the entity in `scope` or the modules that it uses.
    fn names_of(&self, scope: ScopeId, id: EntityId) -> Vec<&str> {
        let scopes: Vec<ScopeId> = self.outwards(scope).chain(self.used_modules(scope)).collect();
        let renames = scopes.iter().flat_map(|&scope| &self[scope].imports).flat_map(|import| &import.names);
        let mut renames: Vec<_> = renames.filter(|(local, remote)| local != remote).collect();
        renames.sort();
        let mut names = vec![self[id].name.as_str()];
        while let Some(place) = renames.iter().position(|(_, remote)| names.contains(&remote.as_str())) {
            names.push(renames.remove(place).0);
        }
        names.retain(|name| name.starts_with(|first: char| first.is_ascii_alphabetic()));
        names
    }

    fn space_of(&self, id: EntityId) -> Space {
        if self[id].role == Role::DerivedType { Space::Types } else { Space::Names }
    }

    /// A name that stands for the entity in `scope`.
    pub fn name_in(&self, scope: ScopeId, id: EntityId) -> Option<&str> {
        let means_it = |name: &&str| {
            let found =
                self.outwards(scope).find_map(|it| self.within(it, name, self.space_of(id), &mut HashSet::new()));
            found == Some(id) && !name.starts_with('_')
        };
        Some(self[id].name.as_str()).filter(means_it).or_else(|| self.names_of(scope, id).into_iter().find(means_it))
    }

    /// A module from which `scope` could import the entity, and its name there.
    pub fn route_to(&self, scope: ScopeId, id: EntityId) -> Option<(&str, &str)> {
        let names = self.names_of(scope, id);
        let is_usable =
            |module: &ScopeId| !self[*module].name.starts_with('_') && self.outwards(scope).all(|it| it != *module);
        self.used_modules(scope).into_iter().filter(is_usable).find_map(|module| {
            let has_it = |name: &&&str| {
                self.within(module, name, self.space_of(id), &mut HashSet::new()) == Some(id)
                    && self.exports(module, name, id)
            };
            Some((self[module].name.as_str(), *names.iter().find(has_it)?))
        })
    }

    pub fn is_external(&self, id: EntityId) -> bool {
        self.externals.get(&self[id].name) == Some(&id)
    }

    /// The program unit or procedure around a construct.
    pub fn unit_of(&self, scope: ScopeId) -> ScopeId {
        self.outwards(scope).find(|&scope| self[scope].kind != ScopeKind::Construct).unwrap_or(scope)
    }

    pub(super) fn implicit_type(&self, scope: ScopeId, name: &str) -> Option<Type> {
        let letter = name.chars().next()?;
        for scope in self.outwards(scope).map(|scope| &self[scope]) {
            if let Some(found) = scope.implicit.get(&letter) {
                return Some(found.clone());
            }
            if scope.implicit_none {
                return None;
            }
            if scope.kind == ScopeKind::InterfaceBody {
                break;
            }
        }
        let DefaultKinds { integer, real, .. } = self.default_kinds;
        let (base, kind) = if ('i'..='n').contains(&letter) { (Base::Integer, integer) } else { (Base::Real, real) };
        Some(Type::of(base, Some(kind)))
    }

    pub fn type_of(&self, id: EntityId) -> Option<Type> {
        let entity = &self[id];
        if entity.has(Attribute::Associate) || entity.role == Role::Procedure {
            return entity.declared_type.clone();
        }
        entity.declared_type.clone().or_else(|| self.implicit_type(entity.scope, &entity.name))
    }

    pub fn definition(&self, of: &Type) -> Option<EntityId> {
        let Base::Derived(name, scope) = &of.base else { return None };
        self.lookup_type(*scope, name)
    }

    pub fn derived_type_of(&self, id: EntityId) -> Option<EntityId> {
        self.definition(self[id].declared_type.as_ref().or(self.type_of(id).as_ref())?)
    }

    pub fn has_allocatable_components(&self, definition: EntityId) -> bool {
        self.any_component(definition, &|component| component.has(Attribute::Allocatable))
    }

    /// The type, then the types that it extends.
    pub fn lineage(&self, definition: EntityId) -> impl Iterator<Item = EntityId> {
        let parent = |&child: &EntityId| {
            let name = self[self[child].inner?].extends.as_ref()?;
            self.lookup_type(self[child].scope, name).filter(|&parent| parent < child)
        };
        std::iter::successors(Some(definition), parent)
    }

    /// A component or binding, inherited ones included.
    pub fn member(&self, definition: EntityId, name: &str) -> Option<EntityId> {
        self.lineage(definition).find_map(|owner| self[self[owner].inner?].names.get(name).copied())
    }

    /// The data components in storage order, inherited ones first.
    pub fn components(&self, definition: EntityId) -> Vec<EntityId> {
        let mut owners: Vec<_> = self.lineage(definition).filter_map(|owner| self[owner].inner).collect();
        owners.reverse();
        let own = |scope: ScopeId| {
            let is_parent = move |id: EntityId| self[scope].extends.as_ref() == Some(&self[id].name);
            self[scope].entities.iter().copied().filter(move |&id| self[id].role == Role::Variable && !is_parent(id))
        };
        owners.into_iter().flat_map(own).collect()
    }

    /// Whether some component, however deep but not behind a pointer, passes the test.
    pub fn any_component(&self, definition: EntityId, test: &dyn Fn(&Entity) -> bool) -> bool {
        self.components(definition).into_iter().any(|id| {
            let nested = self.derived_type_of(id).filter(|&nested| !self[id].is_indirect() && nested < definition);
            test(&self[id]) || nested.is_some_and(|nested| self.any_component(nested, test))
        })
    }

    /// Whether one copy lasts for the whole run.
    pub fn is_static(&self, id: EntityId) -> bool {
        let (entity, scope) = (&self[id], &self[self[id].scope]);
        let is_local = !entity.has(Attribute::Dummy) && !entity.has(Attribute::Result);
        entity.common.is_some()
            || entity.has(Attribute::Save)
            || entity.has(Attribute::Initialised)
            || matches!(scope.kind, ScopeKind::Module | ScopeKind::Submodule)
            || (scope.saves_all && is_local)
    }

    /// Whether its declaration rules out gaps between the elements.
    pub fn is_contiguous(&self, id: EntityId) -> bool {
        let entity = &self[id];
        !matches!(entity.shape.bounds, Bounds::Descriptor | Bounds::AssumedRank)
            || entity.has(Attribute::Allocatable)
            || entity.has(Attribute::Contiguous)
    }

    /// The variables of a common block, as the nearest scope that has the block declares them.
    pub fn common_block(&self, scope: ScopeId, block: &str) -> Vec<EntityId> {
        let members = |scope: ScopeId| -> Vec<EntityId> {
            self[scope].entities.iter().copied().filter(|&id| self[id].common.as_deref() == Some(block)).collect()
        };
        let scopes = self.outwards(scope).chain(self.used_modules(scope));
        scopes.map(members).find(|members| !members.is_empty()).unwrap_or_default()
    }

    pub fn entity_ids(&self) -> impl Iterator<Item = EntityId> + use<> {
        (0..self.entities.len()).map(EntityId)
    }
}

impl Index<ScopeId> for Scopes {
    type Output = Scope;
    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0]
    }
}

impl IndexMut<ScopeId> for Scopes {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[id.0]
    }
}

impl Index<EntityId> for Scopes {
    type Output = Entity;
    fn index(&self, id: EntityId) -> &Entity {
        &self.entities[id.0]
    }
}

impl IndexMut<EntityId> for Scopes {
    fn index_mut(&mut self, id: EntityId) -> &mut Entity {
        &mut self.entities[id.0]
    }
}
