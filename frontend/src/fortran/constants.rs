//! Constant expressions, as far as kinds, `collapse` and the shapes of private copies need them.

use super::entity::{Role, ScopeId};
use super::expression::{self, Expression, Form};
use super::scopes::Scopes;
use super::tokens::{self, Token, TokenKind, group};

/// Whether the text surely is constant: it names nothing but named constants and intrinsics.
pub fn is_constant(scopes: &Scopes, scope: ScopeId, text: &[Token]) -> bool {
    text.iter().enumerate().all(|(index, token)| {
        let Some(name) = token.name() else { return true };
        match scopes.lookup(scope, &name) {
            Some(id) => matches!(scopes[id].role, Role::Parameter(_)),
            None => text.get(index + 1).is_some_and(|next| next.is("(")) && super::intrinsics::find(&name).is_some(),
        }
    })
}

/// The value of an integer or logical expression, where we can work it out.
pub fn value(scopes: &Scopes, scope: ScopeId, text: &[Token]) -> Option<i64> {
    Folder { scopes, scope }.tokens(text)
}

struct Folder<'a> {
    scopes: &'a Scopes,
    scope: ScopeId,
}

impl Folder<'_> {
    fn tokens(&self, text: &[Token]) -> Option<i64> {
        self.expression(&expression::parse(text)?)
    }

    fn expression(&self, expression: &Expression) -> Option<i64> {
        match &expression.form {
            Form::Primary => self.primary(expression.tokens),
            // The grammar groups `-a ** b` and `a ** b ** c` from the left, unlike the standard.
            Form::Binary(left, operator, _) if operator.is("**") && !matches!(left.form, Form::Primary) => None,
            Form::Unary(operator, operand) => apply(operator, 0, self.expression(operand)?),
            Form::Binary(left, operator, right) => apply(operator, self.expression(left)?, self.expression(right)?),
        }
    }

    fn primary(&self, text: &[Token]) -> Option<i64> {
        let first = text.first()?;
        if expression::unparenthesized(text).len() < text.len() {
            return self.tokens(text);
        }
        if first.kind == TokenKind::Literal {
            let digits = first.text.split('_').next()?.to_ascii_lowercase();
            return [".false.", ".true."]
                .iter()
                .position(|&it| it == digits)
                .map(|it| it as i64)
                .or(digits.parse().ok());
        }
        let name = first.name()?;
        match (self.scopes.lookup(self.scope, &name).map(|id| &self.scopes[id].role), group(&text[1..])) {
            (Some(&Role::Parameter(value)), None) if text.len() == 1 => value,
            (None | Some(Role::Intrinsic), Some((arguments, []))) => {
                self.intrinsic(&name, &tokens::parts(arguments, ","))
            }
            _ => None,
        }
    }

    fn intrinsic(&self, name: &str, arguments: &[&[Token]]) -> Option<i64> {
        let value = |(position, argument): (usize, &&[Token])| match argument {
            [keyword, equals, value @ ..] if equals.is("=") => {
                self.tokens(value).filter(|_| ["p", "r"].get(position).is_some_and(|usual| keyword.is(usual)))
            }
            _ => self.tokens(argument),
        };
        let values = || arguments.iter().enumerate().map(value).collect::<Option<Vec<i64>>>();
        match (name, arguments) {
            ("kind", [[operand]]) => self.kind(operand),
            ("min", _) => values()?.into_iter().min(),
            ("max", _) => values()?.into_iter().max(),
            ("selected_int_kind", _) => {
                let digits = *values()?.first()?;
                [(2, 1), (4, 2), (9, 4), (18, 8), (38, 16)].iter().find(|row| digits <= row.0).map(|row| row.1)
            }
            ("selected_real_kind", _) => {
                let values = values()?;
                let (digits, range) = (*values.first().filter(|&&digits| digits > 3)?, *values.get(1).unwrap_or(&0));
                [(6, 37, 4), (15, 307, 8)].iter().find(|row| digits <= row.0 && range <= row.1).map(|row| row.2)
            }
            _ => None,
        }
    }

    fn kind(&self, operand: &Token) -> Option<i64> {
        if let Some(name) = operand.name() {
            return self.scopes.type_of(self.scopes.lookup(self.scope, &name)?)?.kind;
        }
        let (kinds, text) = (self.scopes.default_kinds, operand.text.to_ascii_lowercase());
        match text.split_once('_') {
            _ if text.contains(['\'', '"']) => None,
            Some((_, kind)) => self.tokens(&tokens::split(kind, 0..kind.len())),
            None if [".true.", ".false."].contains(&text.as_str()) => Some(kinds.integer),
            None if text.contains('q') => None,
            None if text.contains('d') => Some(kinds.double),
            None => Some(if text.contains(['.', 'e']) { kinds.real } else { kinds.integer }),
        }
    }
}

fn apply(operator: &Token, left: i64, right: i64) -> Option<i64> {
    Some(match operator.text.to_ascii_lowercase().as_str() {
        "+" => left.checked_add(right)?,
        "-" => left.checked_sub(right)?,
        "*" => left.checked_mul(right)?,
        "/" => left.checked_div(right)?,
        "**" => left.checked_pow(right.try_into().ok()?)?,
        "<" | ".lt." => (left < right).into(),
        "<=" | ".le." => (left <= right).into(),
        ">" | ".gt." => (left > right).into(),
        ">=" | ".ge." => (left >= right).into(),
        "==" | ".eq." | ".eqv." | ".not." => (left == right).into(),
        "/=" | ".ne." | ".neqv." => (left != right).into(),
        ".and." => left & right,
        ".or." => left | right,
        _ => return None,
    })
}
