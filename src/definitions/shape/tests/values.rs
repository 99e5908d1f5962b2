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
    let joined = r#"{% set a %}{{ payload }}{% endset %}"{{ a + payload }}""#;
    assert_eq!(render(joined, r#""\"""#).unwrap(), r#""\"\"""#);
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
        "Mara{% filter upper %}{{ payload.middle }}{% endfilter %}",
        "{% set name %}{{ payload.first }}{{ payload.middle }}{% endset %}{{ name ~ payload.middle }}",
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
        "{{ payload.o | urlencode }} {{ payload.o.k | split | last }} {{ dict(payload.o, z=1) | attr('z') }}",
        "{{ range(1, 9, 2) | batch(2) | map('sum') | zip('ab') | map('join') | join(' ') }}{{ 'a\nb' | indent(2) }}",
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

    /// The two differ, if at all, far past the digits of a double.
    #[test]
    fn order_is_that_of_the_digits(base in -2_i128..3, steps in [-2_i128..3, -2_i128..3], zeros in 0_usize..4, shift in 0_i32..40) {
        let [one, other] = steps.map(|step| base * 10_i128.pow(25) + step);
        let payload = format!("[{one}e-{shift}, {other}.{}0E-{shift}]", "0".repeat(zeros));
        let body = "{{ payload[0] < payload[1] }} {{ payload[0] == payload[1] }}";
        prop_assert_eq!(plain(body, &payload).unwrap(), format!("{} {}", one < other, one == other));
    }
}
