//! Compiling an expression or a template, and running it within bounds.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use minijinja::machinery::{self, CodeGenerator, Instruction, Instructions};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Value};
use serde::de::IgnoredAny;

use super::environment::BASE;
use super::limits::{BRIEF_FUEL, FUEL};
use super::mistakes::{describe, describe_syntax, not_json, place};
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
    code: Code,
    /// Those of the event that it reads.
    variables: Vec<&'static str>,
    /// The parts of an event that it names, each as the steps to it.
    pub paths: Vec<Vec<Value>>,
}

impl Program {
    pub fn expression(source: &str) -> Result<Self, String> {
        Self::compile(source, None)
    }

    pub fn template(source: &str, form: Form) -> Result<Self, String> {
        let mut program = Self::compile(source, Some(form))?;
        program
            .environment
            .set_formatter(move |out, state, value| Ok(out.write_str(&form.write(state, value)?)?));
        program.environment.set_fuel(Some(BRIEF_FUEL));
        Ok(program)
    }

    /// An expression has no `form`.
    fn compile(source: &str, form: Option<Form>) -> Result<Self, String> {
        limits::check_source(source, form.is_none())?;
        let source = source.to_owned();
        let compiler = std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
        let compiler = compiler.spawn(move || Self::compile_here(source, form));
        let compiler = compiler.map_err(|error| format!("it cannot be compiled just now: {error}"))?;
        compiler.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn compile_here(source: String, form: Option<Form>) -> Result<Self, String> {
        let (mut variables, mut paths) = (Vec::new(), Vec::new());
        let code = Code::try_new(source, |source| {
            let (mut rewriter, mut generator) =
                (Rewriter::new(source, form), CodeGenerator::new(NAME, source));
            let unreadable = |error| describe_syntax(&error, source, form.is_none());
            let refused = |Mistake(why, range)| why + &place(source, range);
            if form.is_none() {
                let parsed = machinery::parse_expr(source).map_err(unreadable)?;
                generator.compile_expr(&rewriter.expression(&parsed).map_err(refused)?);
            } else {
                let parsed = machinery::parse(source, NAME, Default::default()).map_err(unreadable)?;
                generator.compile_stmt(&rewriter.statement(&parsed).map_err(refused)?);
            }
            (variables, paths) = (rewriter.variables, rewriter.paths);
            Ok::<_, String>(generator.finish().0)
        })?;
        Ok(Self { environment: BASE.clone(), code, variables, paths })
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
        let (instructions, escape) = (self.code.borrow_dependent(), AutoEscape::None);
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

    /// Tries its output with null for every value, unless it has blocks, which could make that unlike any real one.
    pub fn check_json(&self) -> Result<(), String> {
        let (source, instructions) = (self.code.borrow_owner(), self.code.borrow_dependent());
        if source.contains("{%") || source.contains(" if ") {
            return Ok(());
        }
        // For each byte of the output, the byte of the source that it comes from.
        let (mut output, mut origins, mut next) = (String::new(), Vec::new(), 0);
        for instruction in (0..).map_while(|index| instructions.get(index)) {
            match instruction {
                Instruction::EmitRaw(text) => {
                    let start = text.as_ptr().addr().saturating_sub(source.as_ptr().addr()).min(source.len());
                    output.push_str(text);
                    next = start + text.len();
                    origins.extend(start..next);
                }
                Instruction::Emit => {
                    output.push_str("null");
                    origins.resize(output.len(), next);
                }
                _ => {}
            }
        }
        serde_json::from_str::<IgnoredAny>(&output).map(drop).map_err(|error| {
            let (why, offset) = not_json(&output, &error);
            let origin = origins.get(offset).copied().unwrap_or(source.len());
            format!("with null for each value, {why}{}", place(source, origin..origin + 1))
        })
    }
}

fn is_out_of_fuel<T>(result: &Result<T, Error>) -> bool {
    result.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutOfFuel)
}
