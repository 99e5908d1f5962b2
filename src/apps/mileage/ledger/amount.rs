//! Points at a rate, in exact decimal arithmetic.

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Fault {
    #[error("is not a decimal number")]
    NotANumber,
    #[error("is below zero; reverse an entry to take points back")]
    Negative,
    #[error("has too many digits, or earns more points than the ledger can hold")]
    TooLarge,
}

/// `amount × points ÷ per_amount`, rounded down. The amount is written as in JSON, and never becomes a float.
pub(super) fn at_rate(amount: &str, points: i64, per_amount: i64) -> Result<i64, Fault> {
    let (digits, exponent) = decimal(amount)?;
    let product = digits.checked_mul(points.unsigned_abs().into()).ok_or(Fault::TooLarge)?;
    let scale = 10_u128.checked_pow(exponent.unsigned_abs());
    let scaled = match exponent {
        _ if product == 0 => 0,
        0.. => scale.and_then(|scale| product.checked_mul(scale)).ok_or(Fault::TooLarge)?,
        // Rounding down twice gives what rounding down once would.
        _ => scale.map_or(0, |scale| product / scale),
    };
    (scaled / u128::from(per_amount.unsigned_abs())).try_into().map_err(|_| Fault::TooLarge)
}

/// Splits a number into its digits and their power of ten.
fn decimal(text: &str) -> Result<(u128, i32), Fault> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (number, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if ![whole, fraction, exponent.strip_prefix(['+', '-']).unwrap_or(exponent)].into_iter().all(is_digits) {
        return Err(Fault::NotANumber);
    }
    let fraction = fraction.trim_end_matches('0');
    let digits: u128 = format!("{whole}{fraction}").parse().map_err(|_| Fault::TooLarge)?;
    if digits > 0 && unsigned != text {
        return Err(Fault::Negative);
    }
    let exponent = exponent.parse::<i32>().ok().zip(i32::try_from(fraction.len()).ok());
    Ok((digits, exponent.and_then(|(power, places)| power.checked_sub(places)).ok_or(Fault::TooLarge)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_exact_and_round_down() {
        for (amount, points, per, expected) in [
            // As floats, the first two come to 28.999... and 114.999...
            ("0.29", 100, 1, 29),
            ("1.15", 100, 1, 115),
            ("9007199254740993", 1, 1, 9_007_199_254_740_993),
            ("1999.99", 1, 100, 19),
            ("10", 1, 3, 3),
            ("1.0E7", 15, 1000, 150_000),
            ("25e-1", 2, 1, 5),
            ("1e-400", 5, 1, 0),
            ("-0.0", 5, 1, 0),
            ("0e400", 5, 1, 0),
            ("9223372036854775807", 7, 7, i64::MAX),
        ] {
            assert_eq!(at_rate(amount, points, per), Ok(expected), "{amount}");
        }
    }

    #[test]
    fn amounts_that_cannot_earn_are_told_apart() {
        for amount in ["", "1,000", "1.", ".5", "NaN", "1e", "+1", "--1", " 1"] {
            assert_eq!(at_rate(amount, 1, 1), Err(Fault::NotANumber), "{amount}");
        }
        for amount in ["9223372036854775808", "1e400", "1e99999999999", &"9".repeat(40)] {
            assert_eq!(at_rate(amount, 1, 1), Err(Fault::TooLarge), "{amount}");
        }
        assert_eq!(at_rate("-0.01", 1, 1), Err(Fault::Negative));
    }
}
