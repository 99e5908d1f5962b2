//! Compiling an expression or a template, and running it within bounds.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use minijinja::machinery::{Instruction, get_compiled_template};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};

use super::output::{self, Form};
use super::values::{self, VARIABLES};
use crate::outbox::Event;

const NAME: &str = "program";
/// MiniJinja keeps compiled templates, and no expressions. So an expression is put inside one.
const BEFORE_EXPRESSION: &str = "{% if ";
const AFTER_EXPRESSION: &str = " %}y{% endif %}";
/// MiniJinja charges one for each step, and one for each 64 bytes that a step makes or reads.
const FUEL: u64 = 150_000;
/// A larger payload brings one more for each of its bytes.
const USUAL_PAYLOAD_BYTES: usize = 32 * 1024;
const MAX_SOURCE_BYTES: usize = 32 * 1024;

static BASE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut base = Environment::new();
    // A missing field may be tested for. Comparing or writing one is an error, which a silent "no" would hide.
    base.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    base.set_fuel(Some(FUEL));
    base.set_debug(true);
    // These would let an event's text pass as markup.
    ["safe", "escape", "e"].into_iter().for_each(|name| base.remove_filter(name));
    base.remove_global("debug");
    base.add_filter("tojson", output::to_json);
    base
});

pub(super) struct Program {
    environment: Environment<'static>,
    /// As its author wrote it, and where that begins in what was compiled.
    source: String,
    offset: usize,
    reads_payload: bool,
}

impl Program {
    pub fn expression(source: &str) -> Result<Self, String> {
        BASE.compile_expression(source).map_err(|error| describe(&error, source, 0))?;
        Self::compile(BASE.clone(), source, BEFORE_EXPRESSION, AFTER_EXPRESSION)
    }

    pub fn template(source: &str, form: Form) -> Result<Self, String> {
        let mut environment = BASE.clone();
        // What a `set` block has captured is then marked as safe, and is not escaped a second time.
        environment.set_auto_escape_callback(|_| AutoEscape::Json);
        environment.set_formatter(move |out, state, value| Ok(out.write_str(&form.write(state, value)?)?));
        Self::compile(environment, source, "", "")
    }

    fn compile(
        mut environment: Environment<'static>,
        source: &str,
        before: &str,
        after: &str,
    ) -> Result<Self, String> {
        if source.len() > MAX_SOURCE_BYTES || source.contains(output::MARK) {
            return Err(format!("it may have {MAX_SOURCE_BYTES} bytes at most, and no control character"));
        }
        let offset = before.len();
        environment
            .add_template_owned(NAME, [before, source, after].concat())
            .map_err(|error| describe(&error, source, offset))?;
        let reads_payload = check_names(&environment).map_err(|(problem, name, from)| {
            let from = from.saturating_sub(offset).min(source.len());
            let start =
                source.get(from..).and_then(|rest| rest.find(&name)).map_or(from, |found| from + found);
            format!("{problem}{}", place(source, start..start + name.len()))
        })?;
        Ok(Self { environment, source: source.to_owned(), offset, reads_payload })
    }

    pub fn run(&self, event: &Event) -> Result<String, String> {
        let mut environment = Cow::Borrowed(&self.environment);
        if event.payload.len() > USUAL_PAYLOAD_BYTES {
            environment.to_mut().set_fuel(Some(FUEL + event.payload.len() as u64));
        }
        let context = values::context(event, self.reads_payload)?;
        let output = environment.get_template(NAME).and_then(|template| template.render(context));
        let output = output.map_err(|error| describe(&error, &self.source, self.offset))?;
        if output.len() > output::max_bytes(event) {
            return Err(format!("it is over the limit of {} bytes", output::max_bytes(event)));
        }
        Ok(output)
    }

    /// Its output with null for every value, unless it has blocks, which could make that unlike any real one.
    pub fn skeleton(&self) -> Option<String> {
        let template = self
            .environment
            .get_template(NAME)
            .ok()
            .filter(|_| !self.source.contains("{%") && !self.source.contains(" if "))?;
        let instructions = &get_compiled_template(&template).instructions;
        let parts = (0..).map_while(|index| instructions.get(index)).map(|instruction| match instruction {
            Instruction::EmitRaw(text) => *text,
            Instruction::Emit => "null",
            _ => "",
        });
        Some(parts.collect())
    }
}

/// MiniJinja would find an unknown name only when an event comes to it. This gives whether the payload is among the
/// names, or else the problem, the name, and where to look for that.
fn check_names(environment: &Environment<'_>) -> Result<bool, (String, String, usize)> {
    let template = environment.get_template(NAME).expect("it was just added");
    let free = template.undeclared_variables(false);
    let instructions = &get_compiled_template(&template).instructions;
    let mut state = environment.empty_state();
    let is_global = |name: &str| environment.globals().any(|(own, _)| own == name);
    for (index, instruction) in (0..).map_while(|index| Some((index, instructions.get(index)?))) {
        let is_unknown =
            |error: Error| matches!(error.kind(), ErrorKind::UnknownFilter | ErrorKind::UnknownTest);
        let (problem, name) = match *instruction {
            Instruction::Lookup(name) | Instruction::CallFunction(name, _)
                if free.contains(name) && !VARIABLES.contains(&name) && !is_global(name) =>
            {
                (format!("unknown name, where there are {}", VARIABLES.join(", ")), name)
            }
            Instruction::ApplyFilter(name, ..) if state.apply_filter(name, &[]).is_err_and(is_unknown) => {
                ("unknown filter".into(), name)
            }
            Instruction::PerformTest(name, ..)
                if state.perform_test(name, &[] as &[Value]).is_err_and(is_unknown) =>
            {
                ("unknown test".into(), name)
            }
            Instruction::CallMethod(name, _) if !matches!(name, "cycle" | "changed") => (
                "values have no methods; use a filter or a test, as in `key is startingwith(\"a\")`".into(),
                name,
            ),
            _ => continue,
        };
        return Err((
            problem,
            name.to_owned(),
            instructions.get_span(index).map_or(0, |span| span.start_offset as usize),
        ));
    }
    Ok(free.contains("payload"))
}

fn describe(error: &Error, source: &str, offset: usize) -> String {
    let problem = match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => "it takes too many steps, or makes too much text".to_owned(),
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    };
    let range =
        error.range().map(|range| range.start.saturating_sub(offset)..range.end.saturating_sub(offset));
    problem + &range.map(|range| place(source, range)).unwrap_or_default()
}

fn place(source: &str, range: Range<usize>) -> String {
    let before = &source[..source.floor_char_boundary(range.start)];
    let (line, column) =
        (before.split('\n').count(), before.chars().rev().take_while(|&c| c != '\n').count() + 1);
    let text = source.get(range).filter(|text| (1..=60).contains(&text.len()));
    format!(", at line {line}, column {column}{}", text.map(|text| format!(" ({text})")).unwrap_or_default())
}
