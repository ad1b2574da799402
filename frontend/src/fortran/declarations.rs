//! Specification statements to entities. What does not parse is left for the back end to report.

use super::constants;
use super::entity::{Attribute, Base, Bounds, EntityId, Length, Role, ScopeId, Shape, Type};
use super::scopes::{ScopeKind, Scopes};
use super::statement::{Keyword, Statement, after_word, classify};
use super::tokens::{self, Token, TokenKind, group, parts};

/// Declares into one scope, from one logical line.
pub struct Declarer<'a> {
    pub scopes: &'a mut Scopes,
    pub scope: ScopeId,
    pub line: usize,
    pub text: &'a str,
}

impl<'a> Declarer<'a> {
    pub fn statement(&mut self, statement: &Statement<'a>) {
        let tokens = &statement.tokens[..];
        match statement.keyword {
            Keyword::TypeName => self.type_declaration(statement),
            Keyword::Attribute => self.attribute_statement(statement.word, tokens),
            Keyword::Implicit => self.implicit(statement),
            Keyword::Common => self.common(tokens),
            Keyword::Namelist => self.namelist(tokens),
            Keyword::Equivalence => self.equivalence(tokens),
            Keyword::Parameter => self.parameters(group(tokens).map_or(&[], |(inside, _)| inside)),
            Keyword::Enumerator => self.parameters(after_colons(tokens).1),
            Keyword::Data => self.data(tokens),
            Keyword::Procedure => self.procedures(tokens),
            Keyword::Generic => self.generic(tokens),
            Keyword::Inert if statement.word == "final" => self.mark_owner(Attribute::Finalized),
            _ => {}
        }
    }

    pub fn declare(&mut self, token: &Token) -> Option<EntityId> {
        Some(self.scopes.declare(self.scope, &token.name()?, self.line))
    }

    fn mark_owner(&mut self, attribute: Attribute) {
        if let Some(owner) = self.scopes[self.scope].owner {
            self.scopes[owner].give(attribute);
        }
    }

    /// type-spec := intrinsic-type ["*" length | "(" parameters ")"] | ("type" | "class") "(" name ")"
    /// Gives the type and where it ends.
    pub fn type_spec(&self, statement: &Statement<'a>, has_selector: bool) -> Option<(Type, usize)> {
        let selector = group(&statement.tokens).filter(|_| has_selector).map(|(inside, _)| inside);
        let mut end = selector.map_or(statement.rest, |inside| statement.tokens[inside.len() + 1].end());
        let kinds = self.scopes.default_kinds;
        let (base, default_kind) = match statement.word {
            "integer" => (Base::Integer, kinds.integer),
            "byte" => (Base::Integer, 1),
            "real" => (Base::Real, kinds.real),
            "doubleprecision" => (Base::Real, kinds.double),
            "complex" => (Base::Complex, kinds.real),
            "doublecomplex" => (Base::Complex, kinds.double),
            "logical" => (Base::Logical, kinds.integer),
            "character" => (Base::Character, 1),
            "type(" | "class(" => return Some((self.named_type(selector?, statement.word == "class(")?, end)),
            _ => return None,
        };
        let mut found = Type::of(base, Some(default_kind));
        for (index, parameter) in parts(selector.unwrap_or(&[]), ",").into_iter().enumerate() {
            let (is_length, value) = match parameter {
                [name, equals, value @ ..] if equals.is("=") => (name.is("len"), value),
                _ => (found.base == Base::Character && index == 0, parameter),
            };
            if is_length {
                found.length = self.length(value);
            } else {
                found.kind = constants::value(self.scopes, self.scope, value);
            }
        }
        if let [star, rest @ ..] = &statement.tokens[..]
            && star.is("*")
        {
            if let Some((inside, _)) = group(rest) {
                found.length = self.length(inside);
                end = rest[inside.len() + 1].end();
            } else {
                // In `real*8d1` the token runs on into the name.
                let size = rest.first()?;
                let digits = size.text.bytes().take_while(u8::is_ascii_digit).count();
                let bytes: i64 = size.text[..digits].parse().ok()?;
                found.kind = Some(match found.base {
                    Base::Character => 1,
                    Base::Complex => bytes / 2,
                    _ => bytes,
                });
                end = size.start + digits;
            }
        }
        Some((found, end))
    }

    /// What `type(...)` holds: a derived type's name, an intrinsic type, or `*`.
    pub fn named_type(&self, inside: &[Token], polymorphic: bool) -> Option<Type> {
        let intrinsic = classify(self.text, tokens::extent(inside)?);
        let is_whole = intrinsic.tokens.first().is_none_or(|next| next.is("(") || next.is("*"));
        if intrinsic.keyword == Keyword::TypeName && is_whole {
            return Some(self.type_spec(&intrinsic, true)?.0);
        }
        let base = inside[0].name().map_or(Base::Any, |name| Base::Derived(name, self.scope));
        Some(Type { polymorphic, ..Type::of(base, None) })
    }

    fn length(&self, value: &[Token]) -> Length {
        match value {
            [colon] if colon.is(":") => Length::Deferred,
            [star] if star.is("*") => Length::RunTime,
            _ if constants::is_constant(self.scopes, self.scope, value) => Length::Constant,
            _ => Length::RunTime,
        }
    }

    fn shape(&self, dimensions: &[Token]) -> Shape {
        let last = dimensions.last().map_or("", |last| last.text);
        let bounds = match last {
            "." => return Shape { rank: 0, bounds: Bounds::AssumedRank, starts_at_one: false },
            "*" => Bounds::AssumedSize,
            ":" => Bounds::Descriptor,
            _ if constants::is_constant(self.scopes, self.scope, dimensions) => Bounds::Constant,
            _ => Bounds::RunTime,
        };
        let dimensions = parts(dimensions, ",");
        let starts_at_one = |dimension: &&[Token]| match tokens::find(dimension, ":") {
            Some(colon) => matches!(tokens::spelling(&dimension[..colon]).as_str(), "" | "1" | "1_8"),
            None => true,
        };
        Shape { rank: dimensions.len(), bounds, starts_at_one: dimensions.iter().all(starts_at_one) }
    }

    /// type-declaration := type-spec [{"," attribute} "::"] entity {"," entity}
    fn type_declaration(&mut self, statement: &Statement<'a>) {
        let Some((declared, end)) = self.type_spec(statement, true) else { return };
        let rest = tokens::split(self.text, end..statement.range.end);
        let (attributes, list) = after_colons(&rest);
        let mut in_old_values = false;
        for item in parts(list, ",") {
            // `integer a(2) /1, 2/, b` has commas among its values.
            let has_value = tokens::find(item, "=").is_some();
            let slashes = tokens::outermost(item).filter(|(_, token)| token.is("/") && !has_value).count();
            let is_value = in_old_values;
            in_old_values ^= slashes % 2 == 1;
            let Some(id) = item.first().filter(|_| !is_value).and_then(|name| self.declare(name)) else { continue };
            self.scopes[id].declared_type = Some(declared.clone());
            for attribute in parts(attributes, ",") {
                if let [word, rest @ ..] = attribute {
                    self.attribute(id, &word.text.to_ascii_lowercase(), group(rest).map_or(&[], |(inside, _)| inside));
                }
            }
            self.entity_details(id, &item[1..]);
        }
    }

    /// entity := name ["(" dimensions ")"] ["[" ... "]"] ["*" length] [("=" | "=>" | "/") value]
    fn entity_details(&mut self, id: EntityId, mut rest: &[Token]) {
        if let Some((dimensions, after)) = group(rest) {
            self.scopes[id].shape = self.shape(dimensions);
            rest = after;
        }
        if rest.first().is_some_and(|star| star.is("*")) {
            let length = group(&rest[1..]).map_or(Length::Constant, |(inside, _)| self.length(inside));
            if let Some(declared) = &mut self.scopes[id].declared_type {
                declared.length = length;
            }
        }
        let Some(equals) = ["=", "=>", "/"].iter().find_map(|mark| tokens::find(rest, mark)) else { return };
        if matches!(self.scopes[id].role, Role::Parameter(_)) {
            self.scopes[id].role = Role::Parameter(constants::value(self.scopes, self.scope, &rest[equals + 1..]));
        } else {
            self.scopes[id].give(Attribute::Initialised);
        }
    }

    pub fn attribute(&mut self, id: EntityId, word: &str, argument: &[Token]) {
        let attribute = match word {
            "allocatable" => Attribute::Allocatable,
            "pointer" => Attribute::Pointer,
            "target" => Attribute::Target,
            "optional" => Attribute::Optional,
            "contiguous" => Attribute::Contiguous,
            "volatile" | "asynchronous" => Attribute::Volatile,
            "value" => Attribute::Value,
            "save" => Attribute::Save,
            "public" => Attribute::Public,
            "private" => Attribute::Private,
            "intent" if tokens::spelling(argument) == "in" => Attribute::IntentIn,
            "dimension" if !argument.is_empty() => return self.scopes[id].shape = self.shape(argument),
            "parameter" => return self.scopes[id].role = Role::Parameter(None),
            "external" => return self.scopes[id].role = Role::Procedure,
            "intrinsic" => return self.scopes[id].role = Role::Intrinsic,
            "bind" => return self.scopes[id].binding = Some(binding_label(argument, &self.scopes[id].name)),
            _ => return,
        };
        self.scopes[id].give(attribute);
    }

    /// attribute-statement := attribute ["::"] [(entity | "/" name "/") {"," ...}]
    fn attribute_statement(&mut self, word: &str, tokens: &[Token]) {
        if word == "pointer" && group(tokens).is_some() {
            return self.cray_pointers(tokens);
        }
        let (argument, rest) = group(tokens).unwrap_or((&[], tokens));
        let items = parts(after_colons(rest).1, ",");
        let scope = &mut self.scopes[self.scope];
        match word {
            "private" if items.is_empty() => scope.private_by_default = true,
            "save" if items.is_empty() => scope.saves_all = true,
            "private" | "public" => {
                scope.access.extend(items.iter().map(|item| (tokens::spelling(item), word == "public")));
            }
            _ => items.into_iter().for_each(|item| self.attribute_item(word, argument, item)),
        }
    }

    fn attribute_item(&mut self, word: &str, argument: &[Token], item: &[Token]) {
        match item {
            [slash, block, _] if slash.is("/") && word == "bind" => {
                let block = block.text.to_ascii_lowercase();
                let label = binding_label(argument, &block);
                self.scopes[self.scope].common_bindings.insert(block, label);
            }
            [name, rest @ ..] => {
                // These two may be given to a host's or a module's variable without hiding it.
                let outer = name.name().filter(|_| matches!(word, "volatile" | "asynchronous"));
                let outer = outer.and_then(|name| self.scopes.lookup(self.scope, &name));
                if let Some(id) = outer.or_else(|| self.declare(name)) {
                    self.attribute(id, word, argument);
                    self.entity_details(id, rest);
                }
            }
            [] => {}
        }
    }

    /// cray-pointers := "pointer" "(" name "," entity ")" {"," ...}
    fn cray_pointers(&mut self, tokens: &[Token]) {
        for (pair, _) in parts(tokens, ",").into_iter().filter_map(group) {
            let [pointer, _, pointee, rest @ ..] = pair else { continue };
            let (Some(pointer), Some(pointee)) = (self.declare(pointer), self.declare(pointee)) else { continue };
            self.scopes[pointer].declared_type = Some(Type::of(Base::Integer, Some(8)));
            self.scopes[pointee].give(Attribute::CrayPointee);
            self.scopes.cray_pointers.push((pointer, pointee));
            self.entity_details(pointee, rest);
        }
    }

    /// implicit := "implicit" ("none" ["(" ... ")"] | type-spec "(" letter ["-" letter] {"," ...} ")" {"," ...})
    fn implicit(&mut self, statement: &Statement<'a>) {
        if after_word(self.text, statement.rest..statement.range.end, "none").is_some() {
            let spelling = tokens::spelling(&statement.tokens);
            return self.scopes[self.scope].implicit_none |= spelling != "none(external)";
        }
        for rule in parts(&statement.tokens, ",") {
            let Some((open, _)) = tokens::outermost(rule).last() else { continue };
            let Some(range) = tokens::extent(&rule[..open]) else { continue };
            let Some((implied, _)) = self.type_spec(&classify(self.text, range), true) else { continue };
            for letters in parts(group(&rule[open..]).map_or(&[], |(inside, _)| inside), ",") {
                let letters = tokens::spelling(letters);
                let (Some(first), Some(last)) = (letters.chars().next(), letters.chars().last()) else { continue };
                let letters = (first..=last).take(26);
                self.scopes[self.scope].implicit.extend(letters.map(|letter| (letter, implied.clone())));
            }
        }
    }

    /// common := "common" {["/" [name] "/"] entity {"," entity}}
    fn common(&mut self, tokens: &[Token]) {
        for (block, item) in named_lists(tokens) {
            if let Some(id) = self.declare(&item[0]) {
                self.entity_details(id, &item[1..]);
                self.scopes[id].common = Some(block);
            }
        }
    }

    /// namelist := "namelist" {"/" name "/" name {"," name}}
    fn namelist(&mut self, tokens: &[Token]) {
        for (list, item) in named_lists(tokens) {
            if item[0].name().is_some_and(|name| self.scopes.lookup(self.scope, &name).is_none()) {
                self.declare(&item[0]);
            }
            let id = self.scopes.declare(self.scope, &list, self.line);
            match &mut self.scopes[id].role {
                Role::Namelist(names) => names.extend(item[0].name()),
                role => *role = Role::Namelist(item[0].name().into_iter().collect()),
            }
        }
    }

    /// equivalence := "equivalence" "(" designator {"," designator} ")" {"," ...}
    fn equivalence(&mut self, tokens: &[Token]) {
        for (set, _) in parts(tokens, ",").into_iter().filter_map(group) {
            for name in parts(set, ",").into_iter().filter_map(|item| item.first()) {
                if let Some(id) = self.declare(name) {
                    self.scopes[id].give(Attribute::Equivalenced);
                }
            }
        }
    }

    fn parameters(&mut self, list: &[Token]) {
        for item in parts(list, ",") {
            if let Some(id) = item.first().and_then(|name| self.declare(name)) {
                self.scopes[id].role = Role::Parameter(None);
                self.entity_details(id, &item[1..]);
            }
        }
    }

    /// data := "data" {objects "/" values "/"}, where an object may be an implied `do`.
    fn data(&mut self, tokens: &[Token]) {
        for object in parts(tokens, "/").into_iter().step_by(2).flat_map(|objects| parts(objects, ",")) {
            if let Some(id) = object.iter().find(|token| !token.is("(")).and_then(|name| self.declare(name)) {
                self.scopes[id].give(Attribute::Initialised);
            }
        }
    }

    /// procedures := "procedure" ["(" interface ")"] [{"," attribute} "::"] name ["=>" ...] {"," ...}
    fn procedures(&mut self, tokens: &[Token]) {
        let (inside, rest) = group(tokens).unwrap_or((&[], tokens));
        let result = tokens::extent(inside)
            .map(|range| classify(self.text, range))
            .filter(|it| it.keyword == Keyword::TypeName && (inside.len() > 1 || it.tokens.is_empty()))
            .and_then(|it| Some(self.type_spec(&it, true)?.0));
        let interface = inside.first().and_then(Token::name).and_then(|name| self.scopes.lookup(self.scope, &name));
        let (attributes, list) = after_colons(rest);
        for item in parts(list, ",") {
            let Some(id) = item.first().and_then(|name| self.declare(name)) else { continue };
            self.scopes[id].role = Role::Procedure;
            self.scopes[id].inner = interface.and_then(|interface| self.scopes[interface].inner);
            self.scopes[id].declared_type = result.clone().or(self.scopes[id].declared_type.take());
            for word in parts(attributes, ",").into_iter().filter_map(|attribute| attribute.first()?.name()) {
                self.attribute(id, &word, &[]);
            }
        }
    }

    /// generic := "generic" ["," access] "::" generic-spec "=>" name {"," name}
    fn generic(&mut self, tokens: &[Token]) {
        if let [specification, specifics] = parts(after_colons(tokens).1, "=>")[..] {
            let id = self.scopes.declare(self.scope, &tokens::spelling(specification), self.line);
            let is_binding = self.scopes[self.scope].kind == ScopeKind::DerivedType;
            self.add_specifics(id, if is_binding { &[] } else { specifics });
        }
    }

    pub fn add_specifics(&mut self, generic: EntityId, names: &[Token]) {
        let names = names.iter().filter_map(Token::name);
        match &mut self.scopes[generic].role {
            Role::Generic(specifics) => specifics.extend(names),
            role => *role = Role::Generic(names.collect()),
        }
    }
}

/// The attributes before `::` and the list after it; all is list where there is no `::`.
pub fn after_colons<'t, 'a>(tokens: &'t [Token<'a>]) -> (&'t [Token<'a>], &'t [Token<'a>]) {
    tokens::find(tokens, "::").map_or((&[], tokens), |index| (&tokens[..index], &tokens[index + 1..]))
}

/// Each item of a `common` or `namelist` statement, with the name between the slashes before it.
fn named_lists<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<(String, &'t [Token<'a>])> {
    let (mut name, mut items) = (String::new(), Vec::new());
    for (index, part) in parts(tokens, "/").into_iter().enumerate() {
        if index % 2 == 1 {
            name = tokens::spelling(part);
        } else {
            items.extend(parts(part, ",").into_iter().filter(|item| !item.is_empty()).map(|item| (name.clone(), item)));
        }
    }
    items
}

/// binding := "c" ["," "name" "=" string]
pub fn binding_label(argument: &[Token], name: &str) -> String {
    let label = argument.last().filter(|last| last.kind == TokenKind::Literal);
    label.map_or(name, |label| label.text.trim_matches(['\'', '"']).trim()).to_owned()
}
