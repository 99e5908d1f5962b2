//! What is known of an expression before there is an event.

use minijinja::Value;
use minijinja::machinery::ast::{BinOpKind, Expr, UnaryOpKind};

use super::nodes::text_of;
use crate::definitions::shape::compare::Comparison;
use crate::definitions::shape::time;
use crate::definitions::shape::values::{Kind, VARIABLES};

/// The variables that a template has set, oldest first.
#[derive(Default)]
pub(super) struct Scope<'s>(pub Vec<Variable<'s>>);

pub(super) struct Variable<'s> {
    pub name: &'s str,
    /// That of the expression that it was set to.
    pub depth: usize,
}

impl Scope<'_> {
    /// `None` for a name that the template has not set. An `if` may skip a `set`, so any of them may hold.
    pub fn depth(&self, name: &str) -> Option<usize> {
        self.0.iter().filter(|variable| variable.name == name).map(|variable| variable.depth).max()
    }

    /// The steps to the part of the event that an expression names, as in `payload.items[0].sku`.
    pub fn path(&self, expr: &Expr<'_>) -> Option<Vec<Value>> {
        let (parent, step) = match expr {
            Expr::Var(var) => {
                return (VARIABLES.contains(&var.id) && self.depth(var.id).is_none())
                    .then(|| vec![var.id.into()]);
            }
            Expr::GetAttr(get) => (&get.expr, get.name.into()),
            Expr::GetItem(get) if let Expr::Const(key) = &get.subscript_expr => {
                (&get.expr, key.value.clone())
            }
            _ => return None,
        };
        let mut path = self.path(parent)?;
        path.push(step);
        Some(path)
    }

    /// The kind of its value, apart from null or undefined. `None` if that depends on the event.
    fn kind(&self, expr: &Expr<'_>) -> Option<Kind> {
        match expr {
            Expr::Const(constant) => Some(Kind::of(&constant.value)),
            Expr::List(_) | Expr::Tuple(_) => Some(Kind::List),
            Expr::Map(_) => Some(Kind::Object),
            Expr::Test(_) | Expr::Compare(_) => Some(Kind::Boolean),
            Expr::UnaryOp(unary) if matches!(unary.op, UnaryOpKind::Not) => Some(Kind::Boolean),
            Expr::UnaryOp(_) => Some(Kind::Number),
            Expr::BinOp(binary) => match binary.op {
                BinOpKind::Concat => Some(Kind::Text),
                BinOpKind::Sub | BinOpKind::Div | BinOpKind::FloorDiv | BinOpKind::Rem | BinOpKind::Pow => {
                    Some(Kind::Number)
                }
                BinOpKind::Add | BinOpKind::Mul => {
                    self.kind(&binary.left).filter(|left| self.kind(&binary.right) == Some(*left))
                }
                BinOpKind::ScAnd | BinOpKind::ScOr => None,
                _ => Some(Kind::Boolean),
            },
            Expr::Filter(filter) => match filter.name {
                "abs" | "count" | "length" | "round" => Some(Kind::Number),
                "int" | "float" if filter.args.is_empty() => Some(Kind::Number),
                "capitalize" | "format" | "join" | "lower" | "replace" | "string" | "title" | "trim"
                | "upper" => Some(Kind::Text),
                "d" | "default" => self.kind(filter.expr.as_ref()?).filter(|kind| *kind != Kind::Null),
                _ => None,
            },
            _ => match self.path(expr)?.split_first().map(|(root, rest)| (root.as_str(), rest.len()))? {
                (Some("payload"), _) => None,
                (Some("created_at"), 0) => Some(Kind::Time),
                (Some("headers"), 0) => Some(Kind::Object),
                (Some("headers"), 1) | (_, 0) => Some(Kind::Text),
                _ => None,
            },
        }
    }

    /// A lookup that finds nothing checks the kind of only one key, so all must have that kind.
    pub fn check_keys(&self, keys: &[Expr<'_>]) -> Result<(), String> {
        let mut kinds = keys.iter().filter_map(|key| self.kind(key));
        match kinds.next().and_then(|first| Some((first, kinds.find(|kind| *kind != first)?))) {
            Some((one, other)) => Err(format!("an object cannot have both {one} and {other} as keys")),
            None => Ok(()),
        }
    }

    /// Refuses a text in quotes that is compared with a time, and is none.
    fn check_times(&self, comparison: Comparison, one: &Expr<'_>, other: &Expr<'_>) -> Result<(), String> {
        let pairs = match other {
            _ if comparison != Comparison::In => vec![(one, other), (other, one)],
            Expr::List(list) => Vec::from_iter(list.items.iter().map(|item| (one, item))),
            Expr::Tuple(tuple) => Vec::from_iter(tuple.items.iter().map(|item| (one, item))),
            _ => Vec::new(),
        };
        let with_time = pairs.into_iter().filter(|(time, _)| self.kind(time) == Some(Kind::Time));
        with_time.filter_map(|(_, text)| text_of(text)).try_for_each(|text| time::parse(text).map(drop))
    }

    /// Refuses a comparison that would fail, whatever the event.
    pub fn check(&self, comparison: Comparison, one: &Expr<'_>, other: &Expr<'_>) -> Result<(), String> {
        let known = |comparison: Comparison, one: Option<Kind>, other: Option<Kind>| match (one, other) {
            (Some(one), Some(other)) => comparison.check(one, other),
            // Some kinds have no order, whatever they are compared with.
            (Some(kind), None) | (None, Some(kind)) if comparison != Comparison::In => {
                comparison.check(kind, kind)
            }
            _ => Ok(()),
        };
        self.check_times(comparison, one, other)?;
        let (kind, other_kind) = (self.kind(one), self.kind(other));
        let members = match other {
            _ if comparison != Comparison::In => Vec::new(),
            Expr::List(list) => Vec::from_iter(list.items.iter().map(|item| self.kind(item))),
            Expr::Tuple(tuple) => Vec::from_iter(tuple.items.iter().map(|item| self.kind(item))),
            Expr::Var(_) if other_kind == Some(Kind::Object) => vec![Some(Kind::Text)],
            _ => Vec::new(),
        };
        let is_header = |expr| self.path(expr).is_some_and(|path| path[0].as_str() == Some("headers"));
        let checked = known(comparison, kind, other_kind)
            .and_then(|()| members.into_iter().try_for_each(|member| known(Comparison::Equal, kind, member)));
        checked.map_err(|why| {
            if is_header(one) || is_header(other) { format!("a header is text, and {why}") } else { why }
        })
    }
}
