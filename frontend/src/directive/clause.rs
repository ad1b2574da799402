//! What stands between a clause's parentheses.

use super::parser::{Parser, nearest};
use super::table::{ClauseRow, Shape};
use super::{Clause, ClauseKind, Iteration};
use crate::lexer::{Token, TokenKind, closing, span_of};
use crate::types::Type;
use crate::{Language, Span};

impl Parser<'_> {
    pub(super) fn clause(&mut self, row: &ClauseRow, span: Span, arguments: Option<&[Token]>) -> Option<Clause> {
        let mut clause = Clause::new(row.kind, span);
        let is_optional = matches!(
            row.shape,
            Shape::Bare | Shape::OptionalValue | Shape::OptionalWord | Shape::OptionalList | Shape::Promise
        );
        let Some(tokens) = arguments else {
            return if is_optional { Some(clause) } else { self.fail(span, format!("`{}` needs `(...)`", row.name)) };
        };
        // An iterator is visible in its own clause alone.
        self.scope.open_scope();
        let parsed = match row.shape {
            Shape::Bare => self.fail(span, format!("`{}` takes no argument", row.name)),
            Shape::Promise => Some(()),
            Shape::OptionalValue | Shape::Value => self.modified_value(&mut clause, tokens),
            Shape::Values => self.values(&mut clause, tokens, ","),
            Shape::Bounds => self.values(&mut clause, tokens, ":"),
            Shape::Words | Shape::OptionalWord => self.keywords(&mut clause, tokens),
            Shape::List | Shape::OptionalList => self.modified_list(&mut clause, tokens),
            Shape::ListThenValue => self.list_then_value(&mut clause, tokens),
            Shape::Reduction => self.reduction(&mut clause, tokens),
            Shape::Dependence => self.dependence(&mut clause, tokens),
            Shape::Allocators => self.allocators(&mut clause, tokens),
            Shape::Selector => self.selector(tokens, span).map(|selector| clause.selector = Some(selector)),
            Shape::When => self.when(&mut clause, tokens),
            Shape::Apply => self.applied(&mut clause, tokens),
            Shape::Otherwise => self.variant(&mut clause, tokens),
        };
        self.scope.close_scope();
        parsed.map(|()| clause)
    }

    fn values(&mut self, clause: &mut Clause, mut tokens: &[Token], separator: &str) -> Option<()> {
        if let Some((modifiers, rest)) = self.split_once(tokens, ":").filter(|_| separator == ",") {
            self.modifiers(clause, modifiers)?;
            tokens = rest;
        }
        for part in self.split(tokens, separator) {
            clause.values.push(self.value(part, clause.span)?);
        }
        Some(())
    }

    fn modified_value(&mut self, clause: &mut Clause, mut tokens: &[Token]) -> Option<()> {
        if let Some((modifiers, rest)) = self.split_once(tokens, ":") {
            self.modifiers(clause, modifiers)?;
            tokens = rest;
        }
        if self.split(tokens, ",").len() > 1 {
            return self.fail(clause.span, format!("`{}` takes one expression", clause.kind.name()));
        }
        clause.values.push(self.value(tokens, clause.span)?);
        Some(())
    }

    fn keywords(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        let mut parts = self.split(tokens, ":");
        if matches!(clause.kind, ClauseKind::Schedule | ClauseKind::DistSchedule)
            && let Some((kind, chunk)) = self.split_once(parts[parts.len() - 1], ",")
        {
            clause.values.push(self.value(chunk, clause.span)?);
            *parts.last_mut()? = kind;
        }
        parts.into_iter().try_for_each(|part| self.modifiers(clause, part))
    }

    fn check_word(&mut self, clause: &Clause, token: &Token) -> Option<String> {
        let (word, row) = (self.text(token), clause.kind.row());
        if row.words.split(' ').any(|known| known == word) {
            return Some(word);
        }
        let help = match nearest(&word, row.words.split(' ')) {
            _ if row.words.is_empty() => "it takes no modifier".to_owned(),
            Some(guess) => format!("did you mean `{guess}`?"),
            None => format!("it takes `{}`", row.words.replace(' ', "`, `")),
        };
        self.invalid(token.span, format!("`{word}` is not allowed in `{}`", row.name)).help(help);
        None
    }

    /// modifiers := modifier { [ "," ] modifier }
    /// modifier := word [ "(" argument ")" ]
    fn modifiers(&mut self, clause: &mut Clause, mut tokens: &[Token]) -> Option<()> {
        if tokens.is_empty() {
            return self.fail(clause.span, format!("a word is missing in `{}`", clause.kind.name()));
        }
        while let Some(first) = tokens.first() {
            let has_argument = tokens.get(1).is_some_and(|open| self.text(open) == "(");
            let length = if has_argument { closing(self.source(), tokens, 1)? + 1 } else { 1 };
            if self.text(first) != "," {
                let word = self.check_word(clause, first)?;
                let needs_argument =
                    ["iterator", "mapper", "allocator", "align", "step", "prefer_type"].contains(&word.as_str());
                match (word.as_str(), self.call(&tokens[..length]).map(|(_, argument)| argument)) {
                    (_, None) if !needs_argument => clause.words.push(word),
                    ("iterator", Some(argument)) => self.iterators(clause, argument)?,
                    ("mapper", Some([name])) => clause.mapper = Some(self.text(name)),
                    ("prefer_type", Some(_)) => {}
                    ("allocator" | "align" | "step", Some(argument)) => {
                        clause.settings.push((word, self.value(argument, clause.span)?));
                    }
                    _ => return self.fail(first.span, format!("`{word}` has the wrong argument")),
                }
            }
            tokens = &tokens[length..];
        }
        Some(())
    }

    /// iterator := typed-name "=" begin ":" end [ ":" step ]
    fn iterators(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        for iterator in self.split(tokens, ",") {
            let parts = self.split_once(iterator, "=");
            let parts = parts.and_then(|(name, range)| Some((self.typed_name(name)?, self.split(range, ":"))));
            let Some(((type_name, name), range)) = parts.filter(|(_, range)| matches!(range.len(), 2 | 3)) else {
                return self.fail(clause.span, "expected `iterator(name = begin : end)`");
            };
            let values: Vec<_> = range.iter().map(|part| self.value(part, clause.span)).collect::<Option<_>>()?;
            let bytes = self.scope.default_integer_bytes();
            let ty = match type_name {
                Some(type_name) => self.scope.named_type(type_name),
                None => self.scope.unit().types.id(Type::Integer { signed: true, bytes }),
            };
            let text = self.text(&name);
            let symbol = self.scope.declare(&text, name.span, ty);
            let step = values.get(2).copied();
            clause.iterators.push(Iteration { symbol, type_name, begin: values[0], end: values[1], step });
        }
        Some(())
    }

    fn modified_list(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        let Some((modifiers, list)) = self.split_once(tokens, ":") else { return self.items(clause, tokens) };
        let names_setting = self
            .call(self.split(modifiers, ",")[0])
            .is_some_and(|(name, _)| matches!(name.as_str(), "allocator" | "align"));
        if clause.kind == ClauseKind::Allocate && !names_setting {
            clause.settings.push(("allocator".to_owned(), self.value(modifiers, clause.span)?));
        } else {
            self.modifiers(clause, modifiers)?;
        }
        self.items(clause, list)
    }

    fn list_then_value(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        let (mut list, tail) = self.split_once(tokens, ":").map_or((tokens, None), |(list, tail)| (list, Some(tail)));
        if let Some(("val", inner)) = self.call(list).as_ref().map(|(name, inner)| (name.as_str(), *inner)) {
            list = inner;
        }
        for part in tail.map(|tail| self.split(tail, ",")).unwrap_or_default() {
            match (self.call(part), part) {
                (Some((name, step)), _) if name == "step" => clause.values.push(self.value(step, clause.span)?),
                (_, [word]) if self.text(word) == "val" && self.scope.lookup(word.span).is_none() => {}
                _ => clause.values.push(self.value(part, clause.span)?),
            }
        }
        self.items(clause, list)
    }

    fn reduction(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        let Some(([modifiers @ .., identifier], list)) = self.split_once(tokens, ":") else {
            return self.fail(clause.span, format!("expected `{}(operator : list)`", clause.kind.name()));
        };
        if !modifiers.is_empty() {
            self.modifiers(clause, modifiers)?;
        }
        let name = self.text(identifier);
        let is_declared = self.scope.unit_ref().reductions.iter().any(|declared| declared.name == name);
        clause.words.push(self.scope.original_name(&name).filter(|_| !is_declared).unwrap_or(name));
        self.items(clause, list)
    }

    fn dependence(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        let (modifiers, list) = self.split_once(tokens, ":").unwrap_or((tokens, &[]));
        self.modifiers(clause, modifiers)?;
        if clause.words.len() != 1 {
            return self.fail(clause.span, "name one dependence type, such as `in` or `out`");
        }
        let spelled: String = list.iter().map(|token| self.text(token)).collect();
        match (clause.words[0].as_str(), spelled.as_str()) {
            ("source", "" | "omp_cur_iteration") => Some(()),
            ("source", _) => self.fail(clause.span, "`source` takes no iteration"),
            ("sink", "omp_cur_iteration-1") => Some(()),
            ("sink", _) => self.values(clause, list, ","),
            ("out" | "inout", "omp_all_memory") => {
                clause.words.push(spelled);
                Some(())
            }
            _ => self.split(list, ",").into_iter().try_for_each(|locator| self.locator(clause, locator)),
        }
    }

    /// locator := item | lvalue; any C lvalue, such as `*(p + i)`, goes to `values`
    fn locator(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        let errors = self.scope.unit_ref().diagnostics.len();
        let read = self.items(clause, tokens);
        let has_section = tokens.iter().any(|token| self.text(token) == ":");
        if read.is_some() || self.is_fortran() || tokens.len() < 2 || has_section || clause.says("depobj") {
            return read;
        }
        self.scope.unit().diagnostics.truncate(errors);
        clause.values.push(self.value(tokens, clause.span)?);
        Some(())
    }

    /// Each allocator that has traits adds its handle, then its traits, to `items`.
    fn allocators(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        if let Some((modifiers, handle)) = self.split_once(tokens, ":") {
            let mut traits = None;
            for modifier in self.split(modifiers, ",") {
                match self.call(modifier) {
                    Some((name, argument)) if name == "traits" => traits = Some(argument),
                    Some((name, space)) if name == "memspace" => {
                        clause.settings.push((name, self.value(space, clause.span)?));
                    }
                    _ => return self.fail(clause.span, "expected `traits(...)` or `memspace(...)`"),
                }
            }
            self.items(clause, handle)?;
            return traits.map_or(Some(()), |traits| self.items(clause, traits));
        }
        for allocator in self.split(tokens, ",") {
            match (self.call(allocator), allocator) {
                (Some((_, traits)), _) => {
                    self.items(clause, &allocator[..1])?;
                    self.items(clause, traits)?;
                }
                (None, [name]) if name.kind == TokenKind::Name => {
                    self.value(allocator, clause.span)?;
                }
                _ => return self.fail(clause.span, "expected an allocator"),
            }
        }
        Some(())
    }

    fn when(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        let Some((selector, variant)) = self.split_once(tokens, ":") else {
            return self.fail(clause.span, "expected `when(selector : directive)`");
        };
        clause.selector = Some(self.selector(selector, clause.span)?);
        self.variant(clause, variant)
    }

    fn applied(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        let Some((modifiers, directive)) = self.split_once(tokens, ":") else { return self.variant(clause, tokens) };
        self.modifiers(clause, modifiers)?;
        self.variant(clause, directive)
    }

    fn variant(&mut self, clause: &mut Clause, tokens: &[Token]) -> Option<()> {
        if !tokens.is_empty() {
            clause.variant = Some(Box::new(self.directive(tokens.to_vec(), span_of(tokens))?));
        }
        Some(())
    }

    pub(super) fn is_fortran(&self) -> bool {
        self.source().language == Language::Fortran
    }
}
