//! The copy of an expression.

use minijinja::machinery::Span;
use minijinja::machinery::ast::{
    self, BinOpKind, CallArg, CallType, CompareOpKind, Expr, Spanned, UnaryOpKind,
};
use minijinja::{ErrorKind, Value};

use super::nodes::{at, constant, filter, like, name_span, not, over, range, text_of, wrap};
use super::{Result, Rewriter};
use crate::definitions::shape::arithmetic::Operator;
use crate::definitions::shape::compare::Comparison;
use crate::definitions::shape::decimal::{self, Decimal};
use crate::definitions::shape::environment::{BASE, BOUND, IDENTITY, ITEM, KEY, OPERAND, REPEAT, TEXT};
use crate::definitions::shape::filters;
use crate::definitions::shape::limits::{MAX_ARGUMENTS, MAX_EXPRESSIONS, MAX_NAME_BYTES};
use crate::definitions::shape::mistakes::NO_BRACES;
use crate::definitions::shape::values::VARIABLES;

const NULL_IS_NONE: &str = "null is written `none`, as in `payload.total is not none`";

impl<'s> Rewriter<'s> {
    pub fn expression(&mut self, expr: &Expr<'s>) -> Result<Expr<'s>> {
        (self.depth, self.expressions) = (self.depth + 1, self.expressions + 1);
        self.reach(self.depth, expr.span())?;
        if self.expressions > MAX_EXPRESSIONS {
            return Err(at(expr.span(), "it has too many comparisons inside each other"));
        }
        let copy = self.copy(expr)?;
        if let Some(path) = self.scope.path(expr).filter(|path| path.len() > 1) {
            self.paths.pop_if(|parent| path.starts_with(parent));
            self.paths.push(path);
        }
        self.depth -= 1;
        Ok(copy)
    }

    fn copy(&mut self, expr: &Expr<'s>) -> Result<Expr<'s>> {
        Ok(match expr {
            Expr::Const(own) => constant(self.literal(own, ""), own.span()),
            Expr::Var(var) => self.variable(var)?,
            Expr::GetAttr(get) => {
                let copy = ast::GetAttr { expr: self.expression(&get.expr)?, name: get.name };
                Expr::GetAttr(Spanned::new(copy, over(expr, expr)))
            }
            Expr::GetItem(get) => {
                let (container, key) = (self.expression(&get.expr)?, self.expression(&get.subscript_expr)?);
                // This is `container.name` in another spelling.
                if text_of(&key).is_some_and(|name| name.len() <= MAX_NAME_BYTES) {
                    Expr::GetItem(like(get, ast::GetItem { expr: container, subscript_expr: key }))
                } else {
                    filter(ITEM, Some(container), vec![CallArg::Pos(key)], get.span())
                }
            }
            Expr::Slice(slice) => {
                let expr = self.through(OPERAND, &slice.expr)?;
                let [start, stop, step] = [&slice.start, &slice.stop, &slice.step]
                    .map(|bound| bound.as_ref().map(|bound| self.through(BOUND, bound)).transpose());
                wrap(
                    OPERAND,
                    Expr::Slice(like(slice, ast::Slice { expr, start: start?, stop: stop?, step: step? })),
                )
            }
            Expr::UnaryOp(unary) => match (&unary.op, &unary.expr) {
                (UnaryOpKind::Not, inner) => not(self.expression(inner)?),
                (UnaryOpKind::Neg, Expr::Const(own)) if Decimal::of(&self.literal(own, "-")).is_some() => {
                    constant(self.literal(own, "-"), unary.span())
                }
                (UnaryOpKind::Neg, inner) if !matches!(inner, Expr::Const(_)) => {
                    let (zero, args) =
                        (constant(0.into(), unary.span()), vec![CallArg::Pos(self.expression(inner)?)]);
                    filter(Operator::Subtract.sign(), Some(zero), args, unary.span())
                }
                (UnaryOpKind::Neg, inner) => Expr::UnaryOp(like(
                    unary,
                    ast::UnaryOp { op: UnaryOpKind::Neg, expr: self.operand(inner)? },
                )),
            },
            Expr::BinOp(binary) => self.binary(binary)?,
            Expr::Compare(chain) => self.chain(chain)?,
            Expr::IfExpr(choice) => {
                let (true_expr, test_expr) =
                    (self.expression(&choice.true_expr)?, self.expression(&choice.test_expr)?);
                let false_expr = self.optional(&choice.false_expr)?;
                Expr::IfExpr(like(choice, ast::IfExpr { test_expr, true_expr, false_expr }))
            }
            Expr::Filter(own) => self.filter(own)?,
            Expr::Test(test) => self.test(test)?,
            Expr::Call(call) => self.call(call)?,
            Expr::List(list) => Expr::List(like(list, ast::List { items: self.all(&list.items)? })),
            Expr::Tuple(tuple) => Expr::Tuple(like(tuple, ast::Tuple { items: self.all(&tuple.items)? })),
            Expr::Map(map) => {
                self.scope.check_keys(&map.keys).map_err(|why| at(map.span(), why))?;
                let keys = map.keys.iter().map(|key| match key {
                    Expr::Const(own)
                        if own.value.as_str().is_some_and(|text| text.len() <= MAX_NAME_BYTES) =>
                    {
                        self.expression(key)
                    }
                    _ => self.through(KEY, key),
                });
                let keys = keys.collect::<Result<_>>()?;
                Expr::Map(like(map, ast::Map { keys, values: self.all(&map.values)? }))
            }
        })
    }

    /// The parser has rounded a number that has more digits than a double.
    fn literal(&self, own: &Spanned<ast::Const>, sign: &str) -> Value {
        let text =
            self.source.get(range(own.span())).filter(|_| own.value.is_number() && !own.value.is_integer());
        let exact = text.and_then(|text| Decimal::parse(&format!("{sign}{}", text.replace('_', ""))));
        exact.filter(decimal::is_rounded).unwrap_or_else(|| own.value.clone())
    }

    fn variable(&mut self, var: &Spanned<ast::Var<'s>>) -> Result<Expr<'s>> {
        match self.scope.depth(var.id) {
            Some(depth) => self.reach(self.depth - 1 + depth, var.span())?,
            None if VARIABLES.contains(&var.id) => {}
            None if is_null(var.id) => return Err(at(var.span(), NULL_IS_NONE)),
            None => {
                return Err(at(
                    var.span(),
                    format!("unknown name, where there are {}", VARIABLES.join(", ")),
                ));
            }
        }
        let is_new = |name: &&str| *name == var.id && !self.variables.contains(name);
        self.variables.extend(VARIABLES.into_iter().find(is_new));
        Ok(Expr::Var(like(var, ast::Var { id: var.id })))
    }

    fn binary(&mut self, binary: &Spanned<ast::BinOp<'s>>) -> Result<Expr<'s>> {
        let ast::BinOp { op, left, right } = &**binary;
        let (left, right) = match op {
            BinOpKind::Eq => return self.comparison("==", left, right),
            BinOpKind::Ne => return self.comparison("!=", left, right),
            BinOpKind::Lt => return self.comparison("<", left, right),
            BinOpKind::Lte => return self.comparison("<=", left, right),
            BinOpKind::Gt => return self.comparison(">", left, right),
            BinOpKind::Gte => return self.comparison(">=", left, right),
            BinOpKind::In => return self.comparison("in", left, right),
            BinOpKind::Add => return self.arithmetic(Operator::Add, left, right),
            BinOpKind::Sub => return self.arithmetic(Operator::Subtract, left, right),
            // In `"0" * 8` the text is meant to be repeated, though it looks like a number.
            BinOpKind::Mul if text_of(left).or(text_of(right)).is_some() => {
                let (text, times) = if text_of(left).is_some() { (left, right) } else { (right, left) };
                let (text, args) = (self.expression(text)?, vec![CallArg::Pos(self.expression(times)?)]);
                return Ok(filter(REPEAT, Some(text), args, over(left, right)));
            }
            BinOpKind::Mul => return self.arithmetic(Operator::Multiply, left, right),
            BinOpKind::Div => return self.arithmetic(Operator::Divide, left, right),
            BinOpKind::FloorDiv => return self.arithmetic(Operator::FloorDivide, left, right),
            BinOpKind::Rem => return self.arithmetic(Operator::Remainder, left, right),
            BinOpKind::Pow => (self.operand(left)?, self.operand(right)?),
            BinOpKind::ScAnd | BinOpKind::ScOr => (self.expression(left)?, self.expression(right)?),
            BinOpKind::Concat => (self.through(TEXT, left)?, self.through(TEXT, right)?),
        };
        Ok(Expr::BinOp(like(binary, ast::BinOp { op: *op, left, right })))
    }

    fn arithmetic(&mut self, operator: Operator, one: &Expr<'s>, other: &Expr<'s>) -> Result<Expr<'s>> {
        let (subject, args) = (self.expression(one)?, vec![CallArg::Pos(self.expression(other)?)]);
        Ok(filter(operator.sign(), Some(subject), args, over(one, other)))
    }

    /// `a < b < c` becomes `a < b and b < c`.
    fn chain(&mut self, chain: &Spanned<ast::Compare<'s>>) -> Result<Expr<'s>> {
        let (mut all, mut one, depth) = (constant(true.into(), chain.span()), &chain.expr, self.depth);
        for ast::CompareOp { op, expr: other } in &chain.ops {
            self.depth += 1;
            let right = match op {
                CompareOpKind::Eq => self.comparison("==", one, other)?,
                CompareOpKind::Ne => self.comparison("!=", one, other)?,
                CompareOpKind::Lt => self.comparison("<", one, other)?,
                CompareOpKind::Lte => self.comparison("<=", one, other)?,
                CompareOpKind::Gt => self.comparison(">", one, other)?,
                CompareOpKind::Gte => self.comparison(">=", one, other)?,
                CompareOpKind::In => self.comparison("in", one, other)?,
                CompareOpKind::NotIn => not(self.comparison("in", one, other)?),
            };
            (all, one) =
                (Expr::BinOp(like(chain, ast::BinOp { op: BinOpKind::ScAnd, left: all, right })), other);
        }
        self.depth = depth;
        Ok(all)
    }

    fn comparison(&mut self, name: &'s str, one: &Expr<'s>, other: &Expr<'s>) -> Result<Expr<'s>> {
        let (expr, args) = (self.expression(one)?, vec![CallArg::Pos(self.expression(other)?)]);
        let span = over(one, other);
        let comparison = Comparison::named(name).expect("each operator is also a test");
        if comparison != Comparison::In && [one, other].into_iter().filter_map(text_of).any(is_placeholder) {
            return Err(at(span, NO_BRACES));
        }
        self.scope.check(comparison, one, other).map_err(|why| at(span, why))?;
        Ok(Expr::Test(Spanned::new(ast::Test { name, expr, args }, span)))
    }

    fn test(&mut self, test: &Spanned<ast::Test<'s>>) -> Result<Expr<'s>> {
        if let (Some(_), [CallArg::Pos(other)]) = (Comparison::named(test.name), &test.args[..]) {
            return self.comparison(test.name, &test.expr, other);
        }
        require_test(test.name, name_span(test.span(), test.name))?;
        let (expr, args) = (self.expression(&test.expr)?, self.arguments(&test.args, None)?);
        Ok(Expr::Test(like(test, ast::Test { name: test.name, expr, args })))
    }

    fn filter(&mut self, own: &Spanned<ast::Filter<'s>>) -> Result<Expr<'s>> {
        let subject = self.optional(&own.expr)?;
        require_filter(own.name, name_span(own.span(), own.name))?;
        let named = own.args.get(usize::from(own.name.ends_with("attr")));
        if let Some(CallArg::Pos(Expr::Const(named))) = named
            && let Some(name) = named.value.as_str()
        {
            match own.name {
                "select" | "reject" | "selectattr" | "rejectattr" => require_test(name, named.span())?,
                "map" => require_filter(name, named.span())?,
                _ => {}
            }
        }
        let mut args = self.arguments(&own.args, None)?;
        if filters::SHALLOW.contains(&own.name) {
            return Ok(filter(own.name, subject, args, own.span()));
        }
        args.insert(0, CallArg::Pos(constant(own.name.into(), own.span())));
        Ok(filter(filters::APPLY, subject, args, own.span()))
    }

    fn call(&mut self, call: &Spanned<ast::Call<'s>>) -> Result<Expr<'s>> {
        let function = |id| Expr::Var(Spanned::new(ast::Var { id }, call.expr.span()));
        let (expr, around) = match call.identify_call() {
            CallType::Function(name) if self.scope.depth(name).is_some() => {
                return Err(at(call.expr.span(), "a variable cannot be called"));
            }
            CallType::Function("range") => (function("range"), Some(BOUND)),
            CallType::Function("dict") => (function("dict"), None),
            CallType::Method(_, "cycle") if !call.args.is_empty() => (self.expression(&call.expr)?, None),
            CallType::Method(_, "changed") => (self.expression(&call.expr)?, Some(IDENTITY)),
            CallType::Method(..) => {
                let why =
                    "values have no methods; use a filter or a test, as in `key is startingwith(\"a\")`";
                return Err(at(call.expr.span(), why));
            }
            CallType::Function("namespace") => {
                let why =
                    "there is no `namespace`; use `loop.first`, or a filter such as `sum` or `selectattr`";
                return Err(at(call.expr.span(), why));
            }
            _ => return Err(at(call.expr.span(), "unknown function, where there are range and dict")),
        };
        Ok(Expr::Call(like(call, ast::Call { expr, args: self.arguments(&call.args, around)? })))
    }

    fn arguments(&mut self, args: &[CallArg<'s>], around: Option<&'s str>) -> Result<Vec<CallArg<'s>>> {
        let copies = args.iter().enumerate().map(|(index, arg)| {
            let mut copy = |expr| {
                self.expression(expr).map(|copy| around.into_iter().fold(copy, |copy, name| wrap(name, copy)))
            };
            match arg {
                CallArg::Pos(expr) if index >= MAX_ARGUMENTS => {
                    Err(at(expr.span(), format!("there may be {MAX_ARGUMENTS} arguments at most")))
                }
                CallArg::Pos(expr) => copy(expr).map(CallArg::Pos),
                CallArg::Kwarg(name, expr) => copy(expr).map(|copy| CallArg::Kwarg(name, copy)),
                CallArg::PosSplat(expr) | CallArg::KwargSplat(expr) => Err(at(
                    expr.span(),
                    "arguments cannot be unpacked with * or **; `| chain` merges objects",
                )),
            }
        });
        copies.collect()
    }

    fn operand(&mut self, expr: &Expr<'s>) -> Result<Expr<'s>> {
        Ok(match self.expression(expr)? {
            Expr::Const(own) if own.value.is_number() => Expr::Const(own),
            copy => wrap(OPERAND, copy),
        })
    }

    pub(super) fn through(&mut self, name: &'s str, expr: &Expr<'s>) -> Result<Expr<'s>> {
        self.expression(expr).map(|copy| wrap(name, copy))
    }

    pub(super) fn optional(&mut self, expr: &Option<Expr<'s>>) -> Result<Option<Expr<'s>>> {
        expr.as_ref().map(|expr| self.expression(expr)).transpose()
    }

    fn all(&mut self, exprs: &[Expr<'s>]) -> Result<Vec<Expr<'s>>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }
}

fn is_null(name: &str) -> bool {
    name.eq_ignore_ascii_case("null") || name == "nil"
}

/// Such as `{{ payload.region }}`, which is not filled in between quotes.
fn is_placeholder(text: &str) -> bool {
    let inside = text.strip_prefix("{{").and_then(|text| text.strip_suffix("}}"));
    inside
        .and_then(|text| text.trim().split(['.', '[', '|', ' ']).next())
        .is_some_and(|name| VARIABLES.contains(&name))
}

fn require_filter(name: &str, span: Span) -> Result<()> {
    if filters::is_known(name) { Ok(()) } else { Err(at(span, "unknown filter")) }
}

fn require_test(name: &str, span: Span) -> Result<()> {
    match BASE.empty_state().perform_test(name, &[]) {
        _ if is_null(name) => Err(at(span, NULL_IS_NONE)),
        Err(error) if error.kind() == ErrorKind::UnknownTest => Err(at(span, "unknown test")),
        _ => Ok(()),
    }
}
