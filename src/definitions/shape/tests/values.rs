use super::*;

#[test]
fn number_has_its_true_value_whatever_else_the_payload_holds() {
    assert_eq!(takes("payload.discount > 0", r#"{"tax": 0.00, "discount": 0E-8}"#), Ok(false));
    assert_eq!(
        render("{{ payload.total | int }}", r#"{"sub": 100.00, "total": 100.0000000000000000}"#).unwrap(),
        "100"
    );
    for (source, payload) in [
        ("not payload", "0.00"),
        ("payload and payload > 0", "1e-400"),
        ("payload < 100 and payload | int == 99", "99.99999999999999999999"),
        (
            "payload | int == 9007199254740993 and payload is odd and payload + 1 == 9007199254740994",
            "9007199254740993.00",
        ),
        ("payload | int == 9007199254740993", r#""9007199254740993.00""#),
        ("payload > 0.1 and payload == 0.10000000000000000001", "0.10000000000000000001"),
        ("payload < -0.1 and payload == -0.10000000000000000001", "-0.10000000000000000001"),
        ("payload[0] < payload[1] and payload | max == payload[1]", "[1e400, 2e400]"),
        ("payload | sum == 4 and payload[0] | round == 1 and -payload[0] | abs == 1.25", "[1.25, 2.75]"),
    ] {
        assert_eq!(takes(source, payload), Ok(true), "{source} of {payload}");
    }
    assert!(takes("payload % 10 == 0", &"1".repeat(45)).unwrap_err().contains("too large"));
    let spellings = "[1.0,1.00,1e0,10E-1]";
    assert_eq!(render("{{ payload }}", spellings).unwrap(), spellings);
    assert_eq!(
        plain("{{ payload ~ ' ' ~ payload | string }} {{ '%.1f' | format(payload) }}", "12.50").unwrap(),
        "12.50 12.50 12.5"
    );
}

#[test]
fn arithmetic_is_in_decimal_digits() {
    let payload = r#"{"price": 19.99, "paid": 100.10, "parts": [0.1, 0.2], "long": 12345678901234567.89, "text": "19.99"}"#;
    for (source, expected) in [
        ("(payload.price * 100) | int", "1999"),
        ("(payload.text | float * 100) | int", "1999"),
        ("payload.paid - 100", "0.1"),
        ("payload.parts | sum", "0.3"),
        ("payload.price / 100", "0.1999"),
        ("[payload.paid % 0.05, payload.paid // 0.1, payload.paid is divisibleby(0.1)]", "[0.0,1001.0,true]"),
        ("payload.long + 0.01", "12345678901234567.90"),
        ("[-payload.long, -payload.long | abs]", "[-12345678901234567.89,12345678901234567.89]"),
        ("'12345678901234567.89' | float", "12345678901234567.89"),
        ("[1 / 3 * 3, 7 / 2, -7 // 2, -7 % 2, 7 % -2, -7.5 // 2, true + 1]", "[1.0,3.5,-4,1,-1,-4.0,2]"),
        ("['0' * 2, key * 2]", r#"["00","order-7order-7"]"#),
        ("['ab' + 'c', 2 * 'ab', [1] * 2 + [2], '' * 2**100, [1] * -1]", r#"["abc","abab",[1,1,2],"",[]]"#),
    ] {
        assert_eq!(render(&format!("{{{{ {source} }}}}"), payload).as_deref(), Ok(expected), "{source}");
    }
    for (source, hint) in [
        ("payload.text * 100", "| float"),
        ("key | float", "not a number"),
        ("payload.text + 1", "| float"),
        ("[payload.text] | sum", "| float"),
        ("[payload] | sum(attribute='prize')", "no such field"),
        ("payload.price + none", "is not none"),
        ("payload.price / 0.00", "zero"),
        ("2**126 * 4", "too large"),
        ("'1e300' | int", "too large"),
    ] {
        let error = takes(source, payload).unwrap_err();
        assert!(error.contains(hint), "{source}: {error}");
    }
}

#[test]
fn rounding_is_of_the_decimal_digits() {
    for (source, number, expected) in [
        ("N | round(2, 'floor')", "0.29", "0.29"),
        ("N | round(2, 'ceil')", "1.1", "1.1"),
        ("N | round(2)", "1.005", "1.01"),
        ("N | round(precision=2)", "2.675", "2.68"),
        ("[N | round, N | round(method='floor'), N | round(0, 'ceil')]", "-2.5", "[-3.0,-3.0,-2.0]"),
        ("[N | round(2), N | round(2, 'ceil'), N | round(-2, 'ceil')]", "0.0004", "[0.0,0.01,100.0]"),
        ("N | round(2)", "99.995", "100.0"),
        ("N | round(2)", "12345678901234567.895", "12345678901234567.9"),
        ("[N | round(-2), N | round(2)]", "1250", "[1300,1250]"),
        ("'%.2f' | format(N)", "1.005", "1.01"),
        ("'%.2f' | format(N)", "-0.001", "0.00"),
        ("'%.20f' | format(N)", "0.1", "0.10000000000000000000"),
        (
            "'%(n).2f %(n)s' | format(n=N)",
            "12345678901234567.895",
            "12345678901234567.90 12345678901234567.895",
        ),
        ("'%.2e %.3g' | format(N, N)", "1.005", "1.01e+00 1.01"),
        ("'%.0f %d' | format(N + 0.5, N)", "12.00", "13 12"),
    ] {
        for spelling in [format!("({number})"), "payload".to_owned()] {
            let body = format!("{{{{ {} }}}}", source.replace('N', &spelling));
            assert_eq!(plain(&body, number).as_deref(), Ok(expected), "{body} of {number}");
        }
    }
    for (source, payload, hint) in [
        ("payload | round", r#""1.5""#, "| float"),
        ("'%.2f' | format(payload)", r#""1.5""#, "| float"),
        ("'%.2f' | format(payload)", "null", "is not none"),
        ("'%d' | format(payload)", "1.5", "whole number"),
        ("'%.20e' | format(payload)", "0.1", "use `%f`"),
        ("'%f' | format(payload)", "1e999999999", "too much text"),
        ("payload | format('%.2f')", "1.5", "pattern comes first"),
        ("'%s' | format(payload.a)", "{}", "no such field"),
    ] {
        let error = takes(source, payload).unwrap_err();
        assert!(error.contains(hint), "{source}: {error}");
    }
}

#[test]
fn conversion_keeps_the_value_or_fails() {
    for (source, expected) in [
        ("9007199254740993 | float", "9007199254740993.0"),
        ("9007199254740992 | float + 1 == 9007199254740993", "true"),
        ("'+009007199254740993' | float(0)", "9007199254740993.0"),
        ("['5.00' | float, 5 | float, true | float, '1.5e400' | float]", "[5.0,5.0,1.0,1.5e400]"),
        ("'9007199254740993e0' | int(0)", "9007199254740993"),
        ("['x' | int(7), 'inf' | int(7), none | int(default=7), [] | float(7)]", "[7,7,7,7]"),
        ("['-0xFF' | int(0, 16), '1e5' | int(base=16), '19' | int(7, 8), '-1.9' | int]", "[-255,485,7,-1]"),
    ] {
        assert_eq!(plain(&format!("{{{{ {source} }}}}"), "{}").as_deref(), Ok(expected), "{source}");
    }
    for source in ["payload | int(0)", "payload | int(default=0)", "payload | int(0, 16)"] {
        let error = takes(source, &json!("9".repeat(50)).to_string()).unwrap_err();
        assert!(error.contains("too large"), "{source}: {error}");
    }
}

#[test]
fn boolean_is_spelled_as_in_json() {
    for source in [
        "payload | string",
        "payload ~ ''",
        "[payload] | join",
        "['', ''] | join(payload)",
        "'%s' | format(payload)",
        "'%(a)s' | format(a=payload)",
        "payload | urlencode",
        "({'a': payload} | urlencode)[2:]",
        "({payload: 1} | urlencode)[:-2]",
        "({payload: 1} | string)[2:-4]",
        "'x' | replace('x', payload)",
        "payload | trim",
        "payload is startingwith('t')",
    ] {
        assert_eq!(plain(&format!("{{{{ {source} }}}}"), "true").as_deref(), Ok("true"), "{source}");
    }
}

#[test]
fn null_is_empty_in_text() {
    let payload = r#"{"first": "Mara", "middle": null}"#;
    for text in [
        "{{ payload.first }}{{ payload.middle }}",
        "Mara{{ payload.middle | default('') }}",
        "{{ payload.first ~ payload.middle }}",
        "{{ 'Mara' ~ none }}",
        "Mara{{ payload.middle | upper }}{{ payload.middle | title | trim }}{{ payload.middle | string }}",
        "{{ [payload.first, payload.middle] | join }}",
        "Mara{{ [payload] | join(attribute='middle') }}{{ [none] | map('lower') | first }}",
        "{{ '%s%s' | format(payload.first, payload.middle) }}",
        "{{ '%(first)s%(middle)s' | format(payload) }}",
        "{{ 'Mara!' | replace('!', payload.middle) }}",
    ] {
        assert_eq!(render(&format!("\"{text}\""), payload).as_deref(), Ok("\"Mara\""), "{text}");
        assert_eq!(plain(text, payload).as_deref(), Ok("Mara"), "{text}");
    }
    assert_eq!(render(r#""{{ payload.first }} {{ payload.middle }}""#, payload).unwrap(), r#""Mara ""#);
    assert_eq!(render("[{{ payload.middle }}, {{ [none] }}]", payload).unwrap(), "[null, [null]]");
    assert!(
        plain("{{ payload.middle[:1] }}", payload).is_err() && plain("{{ {none: 1} }}", payload).is_err()
    );
}

#[test]
fn statements_and_filters_give_what_minijinja_gives() {
    let payload =
        r#"{"rows": [{"n": 3, "s": "b x"}, {"n": 1, "s": "A"}, {"n": 3, "s": "c"}], "o": {"k": "v w"}}"#;
    let context = crate::definitions::shape::values::context(&event(payload), |_| true).unwrap();
    for body in [
        "{% for r in payload.rows if r.n > 1 %}{{ loop.index }}{{ loop.cycle('a', 'b') }}{% else %}-{% endfor %}",
        "{% for r in payload.rows | sort(attribute='n,s') %}{% if loop.changed(r.n) %}{{ r.s }}{% endif %}{% endfor %}",
        "{% for n, rows in payload.rows | groupby('n') %}{{ n }}{{ rows | join('/', 's') }}{% endfor %}",
        "{% with a = 2, b = a ** 3 %}{{ b // 3 }} {{ -b % 3 }} {{ b / 16 }}{% endwith %}{{ 1 if false }}",
        "{% set a | upper %}x{% endset %}{% set b, c = a * 2, [1] + [2] %}{{ b }}{{ c[-1] }}{{ c | reverse | first }}",
        "{% for k, v in payload.o | chain({'a': 'b'}) | items %}{{ k }}{{ v | replace('w', 'z', count=1) }}{% endfor %}",
        "{{ payload.rows[1:] | map(attribute='s') | map('lower') | join(d=',') }}{{ payload.rows[0].s[::-1] }}",
        "{{ payload.rows | sum(attribute='n', start=1) }}{{ [[1], [2]] | sum(start=[]) | last }}{{ 'ff' | int(base=16) }}",
        "{{ '%5s|%-4s|%.1s|%03d|%+i|%#x|%c%c|100%%' | format('a', 'b', 'cd', 7, 8, 255, 65, 'b') }}",
        "{{ '%f|%8.2f|%-8.1f|%+08.2f|% .0f|%#.0f|%e|%G' | format(1.5, -1.25, 2, 0.5, 3, 4, 1250.5, 0.00001) }}",
        "{{ {'a b': 'c&d', 'e': none, 'f': 1} | urlencode }}",
        "{{ payload.o | urlencode }} {{ payload.o.k | split | last }} {{ dict(payload.o, z=1) | attr('z') }}",
        "{{ range(1, 9, 2) | batch(2) | map('sum') | zip('ab' | list) | map('join') | join(' ') }}{{ 'a\nb' | indent(2) }}",
        "{{ payload.rows | map(attribute='x', default=7) | unique | join }}{{ payload.rows | selectattr('x') | length }}",
    ] {
        let own = minijinja::Environment::new().render_str(body, context.clone()).unwrap();
        assert_eq!(plain(body, payload), Ok(own), "{body}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn arithmetic_agrees_with_that_of_whole_numbers(
        [one, other] in [-99_999_i128..99_999, 1_i128..99_999],
        scale in proptest::sample::select(vec![1, 1_000_000_007, 1_000_000_000_039]),
        places in 0..6,
    ) {
        let (one, twice) = (one * scale, 2 * places);
        let (sum, difference, product) = (one + other, one - other, one * other);
        let (quotient, remainder) = (one.div_euclid(other), one.rem_euclid(other));
        let filter = format!(
            "[payload.a + payload.b, payload.a - payload.b, payload.a * payload.b, payload.a // payload.b, payload.a % payload.b]
             == [{sum}e-{places}, {difference}e-{places}, {product}e-{twice}, {quotient}, {remainder}e-{places}]"
        );
        prop_assert_eq!(takes(&filter, &format!(r#"{{"a": {one}e-{places}, "b": {other}e-{places}}}"#)), Ok(true));
    }

    #[test]
    fn rounding_agrees_with_that_of_whole_numbers(
        units in prop_oneof![-1100_i128..1100, any::<i64>().prop_map(i128::from)],
        [scale, dropped] in [0_i32..6, 0_i32..6],
    ) {
        let (step, places) = (10_i128.pow(dropped as u32), scale - dropped);
        let (floor, ceil) = (units.div_euclid(step), -(-units).div_euclid(step));
        let nearest = units.signum() * ((units.abs() + step / 2) / step);
        let filter = format!(
            "[payload[0] | round({places}), payload[0] | round({places}, 'floor'), payload[0] | round({places}, 'ceil')] == payload[1:]"
        );
        let payload = format!("[{units}e-{scale}, {nearest}e{0}, {floor}e{0}, {ceil}e{0}]", -places);
        prop_assert_eq!(takes(&filter, &payload), Ok(true));
    }

    /// The two differ, if at all, far past the digits of a double.
    #[test]
    fn order_is_that_of_the_digits(base in -2_i128..3, steps in [-2_i128..3, -2_i128..3], zeros in 0_usize..4, shift in 0_i32..40) {
        let [one, other] = steps.map(|step| base * 10_i128.pow(25) + step);
        let payload = format!("[{one}e-{shift}, {other}.{}0E-{shift}]", "0".repeat(zeros));
        let body = "{{ payload[0] < payload[1] }} {{ payload[0] == payload[1] }}";
        prop_assert_eq!(plain(body, &payload).unwrap(), format!("{} {}", one < other, one == other));
    }
}
