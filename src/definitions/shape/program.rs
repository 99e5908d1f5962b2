//! Compiling an expression or a template, and running it within bounds.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use minijinja::machinery::{self, CodeGenerator, Instruction, Instructions};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Value};

use super::environment::BASE;
use super::limits::{BRIEF_FUEL, FUEL};
use super::output::Form;
use super::rewrite::{Mistake, Rewriter};
use super::{limits, values};
use crate::outbox::Event;

const NAME: &str = "program";
/// The compiler recurses. On a stack of its own, what it accepts does not depend on who calls it.
const COMPILER_STACK_BYTES: usize = 16 << 20;

/// Held by a run that needs the extra fuel of a large payload. Many at once could take all the memory.
static LARGE_RUN: Mutex<()> = Mutex::new(());

/// Whether an expression is true and what a template wrote, or else why it failed.
pub(super) type Outcome = Result<(bool, String), String>;

self_cell::self_cell!(
    /// A source, and the instructions that borrow its text.
    struct Code {
        owner: String,
        #[covariant]
        dependent: Instructions,
    }
);

pub(super) struct Program {
    environment: Environment<'static>,
    escape: AutoEscape,
    code: Code,
    /// Those of the event that it reads.
    variables: Vec<&'static str>,
    /// The parts of an event that it names, each as the steps to it.
    pub paths: Vec<Vec<Value>>,
}

impl Program {
    pub fn expression(source: &str) -> Result<Self, String> {
        Self::compile(source, true)
    }

    pub fn template(source: &str, form: Form) -> Result<Self, String> {
        // What a `set` block has captured is then marked as safe, and is not escaped a second time.
        let mut program = Self { escape: AutoEscape::Json, ..Self::compile(source, false)? };
        program
            .environment
            .set_formatter(move |out, state, value| Ok(out.write_str(&form.write(state, value)?)?));
        program.environment.set_fuel(Some(BRIEF_FUEL));
        Ok(program)
    }

    fn compile(source: &str, is_expression: bool) -> Result<Self, String> {
        limits::check_source(source, is_expression)?;
        let source = source.to_owned();
        let compiler = std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
        let compiler = compiler.spawn(move || Self::compile_here(source, is_expression));
        let compiler = compiler.map_err(|error| format!("it cannot be compiled just now: {error}"))?;
        compiler.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn compile_here(source: String, is_expression: bool) -> Result<Self, String> {
        let (mut variables, mut paths) = (Vec::new(), Vec::new());
        let code = Code::try_new(source, |source| {
            let (mut rewriter, mut generator) = (Rewriter::new(source), CodeGenerator::new(NAME, source));
            let unreadable = |error| describe(&error, source);
            let refused = |Mistake(why, range)| why + &place(source, range);
            if is_expression {
                let parsed = machinery::parse_expr(source).map_err(unreadable)?;
                generator.compile_expr(&rewriter.expression(&parsed).map_err(refused)?);
            } else {
                let parsed = machinery::parse(source, NAME, Default::default()).map_err(unreadable)?;
                generator.compile_stmt(&rewriter.statement(&parsed).map_err(refused)?);
            }
            (variables, paths) = (rewriter.variables, rewriter.paths);
            Ok::<_, String>(generator.finish().0)
        })?;
        Ok(Self { environment: BASE.clone(), escape: AutoEscape::None, code, variables, paths })
    }

    pub fn run(&self, event: &Event) -> Outcome {
        let context = self.context(event)?;
        let mut result = self.eval(context.clone(), FUEL);
        if is_out_of_fuel(&result) && limits::fuel(event) > FUEL {
            let _alone = LARGE_RUN.lock().unwrap_or_else(PoisonError::into_inner);
            result = self.eval(context, limits::fuel(event));
        }
        self.conclude(result, event)
    }

    /// The same, or `None` if that takes more than a moment.
    pub fn run_briefly(&self, event: &Event) -> Option<Outcome> {
        if limits::fuel(event) > FUEL {
            return None;
        }
        match self.context(event).map(|context| self.eval(context, BRIEF_FUEL)) {
            Ok(result) => (!is_out_of_fuel(&result)).then(|| self.conclude(result, event)),
            Err(why) => Some(Err(why)),
        }
    }

    fn context(&self, event: &Event) -> Result<Value, String> {
        values::context(event, |name| self.variables.contains(&name))
    }

    fn eval(&self, context: Value, fuel: u64) -> Result<(bool, String), Error> {
        let mut environment = Cow::Borrowed(&self.environment);
        if environment.fuel() != Some(fuel) {
            environment.to_mut().set_fuel(Some(fuel));
        }
        let (instructions, escape) = (self.code.borrow_dependent(), self.escape.clone());
        let (blocks, mut output) = (BTreeMap::new(), String::new());
        let mut writer = machinery::make_string_output(&mut output);
        let (value, _) = machinery::eval(&environment, instructions, context, &blocks, &mut writer, escape)?;
        drop(writer);
        Ok((value.is_some_and(|value| value.is_true()), output))
    }

    fn conclude(&self, result: Result<(bool, String), Error>, event: &Event) -> Outcome {
        let (is_true, output) = result.map_err(|error| describe(&error, self.code.borrow_owner()))?;
        if output.len() > limits::max_output_bytes(event) {
            return Err(format!("it is over the limit of {} bytes", limits::max_output_bytes(event)));
        }
        Ok((is_true, output))
    }

    /// Its output with null for every value, unless it has blocks, which could make that unlike any real one.
    pub fn skeleton(&self) -> Option<String> {
        let (source, instructions) = (self.code.borrow_owner(), self.code.borrow_dependent());
        let parts = (0..).map_while(|index| instructions.get(index)).map(|instruction| match instruction {
            Instruction::EmitRaw(text) => *text,
            Instruction::Emit => "null",
            _ => "",
        });
        (!source.contains("{%") && !source.contains(" if ")).then(|| parts.collect())
    }
}

fn is_out_of_fuel<T>(result: &Result<T, Error>) -> bool {
    result.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutOfFuel)
}

fn describe(error: &Error, source: &str) -> String {
    let problem = match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => "it takes too many steps, or makes too much text".to_owned(),
        (ErrorKind::UndefinedError, detail) => format!(
            "no such field: {}; test for it first with `is defined`, or give a `| default(...)`",
            detail.unwrap_or("a value is undefined")
        ),
        (ErrorKind::InvalidOperation, Some(detail)) => detail.to_owned(),
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    };
    let line = || error.line().map(|line| format!(", at line {line}"));
    problem + &error.range().map(|range| place(source, range)).or_else(line).unwrap_or_default()
}

fn place(source: &str, range: Range<usize>) -> String {
    let before = &source[..source.floor_char_boundary(range.start)];
    let (line, column) =
        (before.split('\n').count(), before.chars().rev().take_while(|&c| c != '\n').count() + 1);
    let text = source.get(range).filter(|text| (1..=60).contains(&text.len()));
    format!(", at line {line}, column {column}{}", text.map(|text| format!(" ({text})")).unwrap_or_default())
}
