//! The `format` filter. MiniJinja writes each field, except those for which it would round a double.

use minijinja::formatting::{self, FormatStyle};
use minijinja::{Error, State, Value};

use super::arithmetic::require_number;
use super::decimal::{self, Exact, Rounding};
use super::filters::text;
use super::limits::{charge, charge_text, check_length};
use super::values::{Kind, invalid, require_defined};

const FUEL_PER_FIELD: u64 = 4;
const USUAL_PRECISION: usize = 6;

pub(super) fn format(state: &mut State<'_, '_>, pattern: &Value, args: &[Value]) -> Result<Value, Error> {
    let misplaced = || invalid("the pattern comes first, as in `'%.2f' | format(payload.total)`");
    let (mut rest, mut unused) = (pattern.as_str().ok_or_else(misplaced)?, args.iter());
    let mut output = String::new();
    while let Some((before, after)) = rest.split_once('%') {
        state.consume_fuel(FUEL_PER_FIELD)?;
        output.push_str(before);
        rest = after;
        if let Some(after) = rest.strip_prefix('%') {
            output.push('%');
            rest = after;
            continue;
        }
        let field =
            Field::read(&mut rest).ok_or_else(|| invalid("a `%` has no type; `%%` writes the sign"))?;
        let value = match field.name {
            Some(name) => {
                args.first().and_then(|all| all.get_attr(name).ok()).filter(|it| !it.is_undefined())
            }
            None => unused.next().cloned(),
        };
        let value = value.ok_or_else(|| invalid("a `%` in the pattern has no argument"))?;
        require_defined(state, &value)?;
        charge(state, &value)?;
        charge_text(state, field.width.saturating_add(field.precision.unwrap_or(0)))?;
        output.push_str(&field.write(state, &value)?);
        check_length(state, output.len())?;
    }
    Ok((output + rest).into())
}

/// Such as `%(total)+08.2f`.
struct Field<'a> {
    name: Option<&'a str>,
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
    /// All that follows the name.
    source: &'a str,
}

impl<'a> Field<'a> {
    /// Takes it from the text that follows its `%`.
    fn read(rest: &mut &'a str) -> Option<Self> {
        let (name, source) = match rest.strip_prefix('(') {
            Some(named) => named.split_once(')').map(|(name, source)| (Some(name), source))?,
            None => (None, *rest),
        };
        let (layout, after) = source.split_at(source.find(|c| !"#-+ .0123456789hlL".contains(c))?);
        let conversion = after.chars().next()?;
        let (source, after) = source.split_at(layout.len() + conversion.len_utf8());
        *rest = after;
        let (flags, sizes) = layout.split_at(layout.find(|c| !"#-+ 0".contains(c)).unwrap_or(layout.len()));
        let sizes = sizes.trim_end_matches(['h', 'l', 'L']);
        let (width, precision) = sizes.split_once('.').unwrap_or((sizes, ""));
        let size = |digits: &str| (!digits.is_empty()).then(|| digits.parse()).transpose().ok();
        Some(Self {
            name,
            flags,
            width: size(width)?.unwrap_or(0),
            precision: size(precision)?,
            conversion,
            source,
        })
    }

    fn write(&self, state: &mut State<'_, '_>, value: &Value) -> Result<String, Error> {
        let precision = self.precision.unwrap_or(USUAL_PRECISION);
        let value = match self.conversion {
            'f' | 'F' => return self.fixed(state, exact(value)?, precision),
            'e' | 'E' => significant(exact(value)?, precision + 1)?,
            'g' | 'G' => significant(exact(value)?, precision.max(1))?,
            'd' | 'i' | 'o' | 'x' | 'X' => whole(&exact(value)?)?,
            'c' if value.is_integer() => value.clone(),
            's' | 'c' => text(state, value)?,
            _ => return Err(invalid("a `%` has an unknown type; `%%` writes the sign")),
        };
        formatting::format(FormatStyle::Printf, &format!("%{}", self.source), &[value])
    }

    fn fixed(&self, state: &State<'_, '_>, number: Exact, places: usize) -> Result<String, Error> {
        let number = number.round(places as i64, Rounding::Nearest);
        charge_text(state, number.whole_digits())?;
        let has = |flag: &str| self.flags.contains(flag);
        let sign =
            if number.is_negative() { "-" } else { ["+", " "].into_iter().find(|it| has(it)).unwrap_or("") };
        let digits = number.fixed(places) + if places == 0 && has("#") { "." } else { "" };
        let fill = |with: &str| with.repeat(self.width.saturating_sub(sign.len() + digits.len()));
        Ok(match (has("-"), has("0")) {
            (true, _) => format!("{sign}{digits}{}", fill(" ")),
            (false, true) => format!("{sign}{}{digits}", fill("0")),
            (false, false) => format!("{}{sign}{digits}", fill(" ")),
        })
    }
}

fn exact(value: &Value) -> Result<Exact, Error> {
    if Kind::of(value) == Kind::Boolean {
        return Exact::of(&u8::from(value.is_true()).into());
    }
    require_number(value).and_then(|()| Exact::of(value))
}

fn whole(number: &Exact) -> Result<Value, Error> {
    if !number.is_whole() {
        return Err(invalid("this `%` takes a whole number; use `%.0f`, or `| int`"));
    }
    number.whole().map(Value::from)
}

/// A double that has only this many digits, so that MiniJinja has nothing left to round.
fn significant(number: Exact, digits: usize) -> Result<Value, Error> {
    let rounded = number.round_to_digits(digits).fraction();
    if digits > decimal::DOUBLE_DIGITS || !rounded.is_number() {
        return Err(invalid("`%e` and `%g` write 15 digits and an exponent of 300 at most; use `%f`"));
    }
    Ok(rounded)
}
