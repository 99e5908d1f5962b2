//! Checks a parsed source, and copies it into the form that is run.
//!
//! MiniJinja's operators cannot be replaced, and it works out those between constants while it compiles, with no limit.
//! So in the copy each comparison is a test, and other operands pass through the filters of
//! [`super::environment`]. What is not copied here is not part of the language.

mod expressions;
mod nodes;
mod scope;

use std::ops::Range;

use minijinja::Value;
use minijinja::machinery::Span;
use minijinja::machinery::ast::{self, Expr, Stmt};

use self::nodes::{at, like};
use self::scope::{Scope, Variable};
use super::environment::WRITE;
use super::limits::MAX_SOURCE_DEPTH;
use super::output::Form;

/// What is wrong with a source, and in which of its bytes.
pub(super) struct Mistake(pub String, pub Range<usize>);

type Result<T> = std::result::Result<T, Mistake>;

#[derive(Default)]
pub(super) struct Rewriter<'s> {
    source: &'s str,
    /// That of a template.
    form: Option<Form>,
    scope: Scope<'s>,
    depth: usize,
    /// The greatest depth so far, counted through variables.
    deepest: usize,
    expressions: usize,
    /// The variables of the event that the source may read.
    pub variables: Vec<&'static str>,
    /// The parts of the event that the source names.
    pub paths: Vec<Vec<Value>>,
}

impl<'s> Rewriter<'s> {
    pub fn new(source: &'s str, form: Option<Form>) -> Self {
        Self { source, form, ..Self::default() }
    }

    pub fn statement(&mut self, stmt: &Stmt<'s>) -> Result<Stmt<'s>> {
        let outer = self.scope.0.len();
        Ok(match stmt {
            Stmt::Template(all) => {
                Stmt::Template(like(all, ast::Template { children: self.block(&all.children, all.span())? }))
            }
            Stmt::EmitRaw(text) => Stmt::EmitRaw(like(text, ast::EmitRaw { raw: text.raw })),
            Stmt::EmitExpr(emit) => {
                Stmt::EmitExpr(like(emit, ast::EmitExpr { expr: self.through(WRITE, &emit.expr)? }))
            }
            Stmt::IfCond(branch) => {
                let expr = self.expression(&branch.expr)?;
                let true_body = self.block(&branch.true_body, branch.span())?;
                let false_body = self.block(&branch.false_body, branch.span())?;
                Stmt::IfCond(like(branch, ast::IfCond { expr, true_body, false_body }))
            }
            Stmt::ForLoop(each) if each.recursive => {
                return Err(at(each.span(), "a loop cannot be recursive"));
            }
            Stmt::ForLoop(each) => {
                let (target, iter) = self.assignment(&each.target, &each.iter)?;
                let filter_expr = self.optional(&each.filter_expr)?;
                self.scope.0.push(Variable { name: "loop", depth: self.deepest - self.depth });
                let body = self.block(&each.body, each.span())?;
                self.scope.0.truncate(outer);
                let else_body = self.block(&each.else_body, each.span())?;
                Stmt::ForLoop(like(
                    each,
                    ast::ForLoop { target, iter, filter_expr, recursive: false, body, else_body },
                ))
            }
            Stmt::WithBlock(with) => {
                let assignments = with.assignments.iter().map(|(target, expr)| self.assignment(target, expr));
                let assignments = assignments.collect::<Result<_>>()?;
                let body = self.block(&with.body, with.span())?;
                self.scope.0.truncate(outer);
                Stmt::WithBlock(like(with, ast::WithBlock { assignments, body }))
            }
            Stmt::Set(set) => {
                let (target, expr) = self.assignment(&set.target, &set.expr)?;
                Stmt::Set(like(set, ast::Set { target, expr }))
            }
            // These would work on values that are already escaped, and so no longer the event's text.
            Stmt::SetBlock(set) if self.form != Some(Form::Plain) => {
                let why =
                    "a `set` block is only for plain text; write `{% set name = 'For ' ~ payload.name %}`";
                return Err(at(set.span(), why));
            }
            Stmt::FilterBlock(block) if self.form != Some(Form::Plain) => {
                let why =
                    "a `filter` block is only for plain text; write `{{ ('For ' ~ payload.name) | upper }}`";
                return Err(at(block.span(), why));
            }
            Stmt::SetBlock(set) => {
                let body = self.block(&set.body, set.span())?;
                self.deepest = self.depth;
                let filter = self.optional(&set.filter)?;
                Stmt::SetBlock(like(set, ast::SetBlock { target: self.target(&set.target)?, filter, body }))
            }
            Stmt::FilterBlock(block) => {
                let (body, filter) =
                    (self.block(&block.body, block.span())?, self.expression(&block.filter)?);
                Stmt::FilterBlock(like(
                    block,
                    ast::FilterBlock { filter, filter_span: block.filter_span, body },
                ))
            }
            Stmt::AutoEscape(block) => return Err(at(block.span(), "there is no `autoescape`")),
            Stmt::Do(call) => return Err(at(call.span(), "there is no `do`")),
        })
    }

    fn block(&mut self, body: &[Stmt<'s>], span: Span) -> Result<Vec<Stmt<'s>>> {
        self.depth += 1;
        self.reach(self.depth, span)?;
        let body = body.iter().map(|stmt| self.statement(stmt)).collect();
        self.depth -= 1;
        body
    }

    fn reach(&mut self, depth: usize, span: Span) -> Result<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_SOURCE_DEPTH {
            return Err(at(span, format!("it is nested or chained over {MAX_SOURCE_DEPTH} deep")));
        }
        Ok(())
    }

    fn assignment(&mut self, target: &Expr<'s>, expr: &Expr<'s>) -> Result<(Expr<'s>, Expr<'s>)> {
        self.deepest = self.depth;
        let expr = self.expression(expr)?;
        Ok((self.target(target)?, expr))
    }

    /// Declares the variables that are set to the expression that was just copied.
    fn target(&mut self, target: &Expr<'s>) -> Result<Expr<'s>> {
        match target {
            Expr::Var(var) => {
                self.scope.0.push(Variable { name: var.id, depth: self.deepest - self.depth });
                Ok(Expr::Var(like(var, ast::Var { id: var.id })))
            }
            Expr::List(list) => {
                let items = list.items.iter().map(|item| self.target(item)).collect::<Result<_>>()?;
                Ok(Expr::List(like(list, ast::List { items })))
            }
            _ => Err(at(target.span(), "a field cannot be set")),
        }
    }
}
