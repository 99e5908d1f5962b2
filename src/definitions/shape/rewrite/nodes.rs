//! Making nodes of the syntax tree, and finding their places in the source.

use std::ops::Range;

use minijinja::Value;
use minijinja::machinery::Span;
use minijinja::machinery::ast::{self, CallArg, Expr, Spanned, UnaryOpKind};

use super::Mistake;

pub(super) fn like<T, U>(original: &Spanned<T>, node: U) -> Spanned<U> {
    Spanned::new(node, original.span())
}

pub(super) fn constant<'s>(value: Value, span: Span) -> Expr<'s> {
    Expr::Const(Spanned::new(ast::Const { value }, span))
}

/// That of a text in quotes.
pub(super) fn text_of<'a>(expr: &'a Expr<'_>) -> Option<&'a str> {
    if let Expr::Const(own) = expr { own.value.as_str() } else { None }
}

pub(super) fn not(expr: Expr<'_>) -> Expr<'_> {
    let span = expr.span();
    Expr::UnaryOp(Spanned::new(ast::UnaryOp { op: UnaryOpKind::Not, expr }, span))
}

pub(super) fn filter<'s>(
    name: &'s str,
    expr: Option<Expr<'s>>,
    args: Vec<CallArg<'s>>,
    span: Span,
) -> Expr<'s> {
    Expr::Filter(Spanned::new(ast::Filter { name, expr, args }, span))
}

pub(super) fn wrap<'s>(name: &'s str, expr: Expr<'s>) -> Expr<'s> {
    let span = over(&expr, &expr);
    filter(name, Some(expr), Vec::new(), span)
}

pub(super) fn over(first: &Expr<'_>, last: &Expr<'_>) -> Span {
    Span { end_offset: last.span().end_offset, ..start(first) }
}

/// The span of an expression's first part. Its own span may start at its last part.
fn start(expr: &Expr<'_>) -> Span {
    match expr {
        Expr::GetAttr(get) => start(&get.expr),
        Expr::GetItem(get) => start(&get.expr),
        Expr::Slice(slice) => start(&slice.expr),
        Expr::Test(test) => start(&test.expr),
        Expr::Filter(filter) => filter.expr.as_ref().map_or(filter.span(), start),
        _ => expr.span(),
    }
}

pub(super) fn name_span(span: Span, name: &str) -> Span {
    Span { end_offset: span.start_offset + name.len() as u32, ..span }
}

pub(super) fn range(span: Span) -> Range<usize> {
    span.start_offset as usize..span.end_offset as usize
}

pub(super) fn at(span: Span, why: impl Into<String>) -> Mistake {
    Mistake(why.into(), range(span))
}
