//! Each test runs on a stack of 2 MiB, as a delivery does. Overflowing it would abort them all.

use proptest::sample::select;

use super::memory::peak_of;
use super::*;
use crate::definitions::shape::limits::{BYTES_PER_FUEL, FUEL};

/// Sixteen filters may run at once, and must stay well under 1 GiB together.
const MAX_BYTES: usize = 2 * FUEL as usize * BYTES_PER_FUEL;
/// Each is cheap to make, and near to a limit.
const LARGE: [&str; 6] = [
    "('%18000000s' | format(''))",
    "('\"' * 3000000)",
    "('%999000s' | format(''))",
    "('\n' * 300000)",
    "([1e308] * 100000)",
    "([{'n': {'n': {'n': 1}}}] * 16000)",
];

#[test]
fn work_and_output_are_bounded() {
    for body in [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}1",
        "{{ 'x' * 99999999 }}",
        "{{ [payload] * 99999999 }}",
        "[{% for _ in range(9000) %}{{ 'x' * 200 }},{% endfor %}1]",
    ] {
        let error = render(body, "{}").unwrap_err();
        assert!(error.contains("too many steps") || error.contains("over the limit"), "{body}: {error}");
    }
    assert!(render("{{ payload }}", &("[".repeat(5000) + &"]".repeat(5000))).unwrap_err().contains("nested"));
    let large = json!(vec![json!({ "sku": "a-1", "count": 2 }); 40_000]).to_string();
    assert_eq!(render("{{ payload }}", &large).unwrap(), large);
}

#[test]
fn only_a_little_work_is_done_in_an_async_task() {
    let body = json!({ "body": "{% for _ in range(payload.n) %} {% endfor %}1" });
    let template = Template::of(&body).unwrap().unwrap();
    assert_eq!(template.render_briefly(&event(r#"{"n": 2}"#)), Some(Ok("  1".into())));
    for payload in [json!({ "n": 20_000 }), json!({ "n": 2, "text": "x".repeat(40_000) })] {
        let event = event(&payload.to_string());
        assert!(template.render_briefly(&event).is_none() && template.render(&event).is_ok());
    }
}

#[test]
fn what_could_grow_or_recurse_is_refused() {
    let middle = (0..30).fold("payload".to_owned(), |inner, _| format!("(1 < [{inner}]|length < 3)"));
    for (body, expected) in [
        ("{% set ns = namespace() %}{% set ns.x = ns %}{{ ns|string }}".to_owned(), "no `namespace`"),
        (
            "{% if 0 %}{% set debug = 1 %}{% endif %}{% set dict = debug %}{{ dict() }}".to_owned(),
            "be called",
        ),
        ("{% set payload.x = 1 %}".to_owned(), "cannot be set"),
        ("{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}".to_owned(), "recursive"),
        ("{{ range(*payload) }}".to_owned(), "unpacked"),
        ("{{ payload | pprint }}".to_owned(), "unknown filter"),
        ("{{ payload | map('safe') }}".to_owned(), "unknown filter"),
        ("{% set a = 1 %}".to_owned() + &"{% set a = [a] %}".repeat(300), "over 256 deep"),
        ("{% if 1 %}".to_owned() + &"{% elif 1 %}".repeat(2000) + "{% endif %}", "operators"),
        (format!("{{% set {} a %}}", "(".repeat(30_000)), "operators"),
        (format!("{{{{ {middle} }}}}"), "too many comparisons"),
    ] {
        let error = Template::of(&json!({ "body": body })).err().unwrap();
        assert!(error.contains(expected), "{body:.80}: {error}");
    }
}

#[test]
fn long_chains_are_refused_at_every_length_past_the_limit() {
    let suffixes = ["+1", ".a", "|d", "[0]", "~1", "()", " or 1", "<2", " if 1", " is odd", "[:]"];
    let prefixes = ["not ", "-", "(", "[", "1 if 1 else ", "{1:"];
    for length in [300, 499, 999, 2500, 8000] {
        let chains = suffixes.iter().map(|link| format!("payload{}", link.repeat(length)));
        for chain in chains.chain(prefixes.iter().map(|link| link.repeat(length) + "payload")) {
            assert!(Filter::new(&chain).is_err(), "{length} of {chain:.30}");
            assert!(plain(&format!("{{{{ {chain} }}}}"), "1").is_err(), "{length} of {chain:.30}");
        }
    }
}

#[test]
fn long_sources_that_people_write_still_work() {
    let any = Vec::from_iter((0..200).map(|n| format!("payload.n == {n}"))).join(" or ");
    assert_eq!(takes(&any, r#"{"n": 199}"#), Ok(true));
    let branches = String::from_iter((1..200).map(|n| format!("{{% elif payload == {n} %}}{n}")));
    assert_eq!(render(&format!("{{% if not payload %}}0{branches}{{% endif %}}"), "199").unwrap(), "199");
    let grown = "{% if payload %}{% set all = all + [1] %}{% endif %}".repeat(100);
    assert_eq!(render(&format!("{{% set all = [] %}}{grown}{{{{ all | sum }}}}"), "1").unwrap(), "100");
    let rows = json!(vec![json!({ "sku": "a-1", "count": 2 }); 20_000]).to_string();
    let each = "{% for row in payload %}{{ row.sku }} {{ loop.index }}/{{ payload | length }} {% endfor %}";
    assert!(plain(each, &rows).unwrap().ends_with("a-1 20000/20000 "));
}

#[test]
fn value_that_is_cheap_to_make_is_paid_for_when_it_is_read() {
    let doubled = |step: &str| format!("{{% set a, b = [1], [1] %}}{}", step.repeat(60));
    let shared = doubled("{% set a = [a, a] %}{% set b = [b, b] %}");
    #[rustfmt::skip]
    let readers = [
        "a == b", "a in [b]", "a", "a ~ ''", "[a, b] | unique", "[a] | select('eq', b)", "[a] | map('string')", "{a: 1}",
        "payload[a]", "'%s' | format(a)", "'' is startingwith(a)", "[1] | selectattr(a)", "loop.changed(a)",
    ];
    for reader in readers {
        assert!(
            plain(&format!("{shared}{{% for _ in [1] %}}{{{{ {reader} }}}}{{% endfor %}}"), "{}").is_err(),
            "{reader}"
        );
    }
    for step in ["a + a", "a * 2", "a | chain(a)", "[a, a] | sum(start=[])"] {
        let error = plain(&doubled(&format!("{{% set a = {step} %}}")), "{}").unwrap_err();
        assert!(error.contains("too many steps"), "{step}: {error}");
    }
    for costly in [
        "[1] * 99999999 == [1] * 99999999",
        "('x' * 900000) | trim('y' * 900000 ~ 'x')",
        "('x' * 900000) | split('')",
        "('%(a)s' * 9000) | format({'a': 'x' * 900000})",
        "range(9999) | batch(1) | map('batch', 1000)",
        "(['가' * 300000] * 9999) | map(attribute='299999')",
    ] {
        assert!(takes(costly, "{}").unwrap_err().contains("too many steps"), "{costly}");
    }
}

#[test]
fn text_is_not_taken_for_a_list() {
    for source in
        ["key | sort", "key | max", "key | unique", "key | groupby('0')", "key | join(',')", "[1] | zip(key)"]
    {
        assert!(takes(source, "{}").unwrap_err().contains("takes a list, not text"), "{source}");
    }
    assert_eq!(takes("key | list | max == 'r'", "{}"), Ok(true));
}

#[test]
fn no_step_takes_much_more_memory_than_it_pays_for() {
    let mut sources = Vec::new();
    for form in forms().iter().filter(|form| !form.contains("(attribute") && !form.contains("(Y, Z)")) {
        // Lists are slow to read, so only the filters with no argument get them.
        let is_wanted = |large: &&&str| !large.starts_with("([") || form.contains('|') && !form.contains('Y');
        let operands = LARGE.iter().filter(is_wanted);
        sources.extend(operands.map(|large| form.replace('X', large).replace(['Y', 'Z'], "1")));
    }
    for name in filters::DEEP {
        for (subject, arguments) in [
            ("[1]", "500000, 1"),
            ("'a\nb'", "18000000"),
            ("'a\nb'", "width=18000000"),
            ("range(18)", LARGE[2]),
            ("('x' * 18)", &format!("'x', {}", LARGE[2])),
            (LARGE[3], &[LARGE[3]; 20].join(", ")),
            ("[]", "attribute=',' * 999000"),
        ] {
            sources.push(format!("{subject} | {name}({arguments})"));
        }
    }
    let over = sources.iter().filter_map(|source| {
        let body = format!("{{% for _ in [1] %}}{{{{ {source} }}}}{{% endfor %}}");
        let (_, peak) = peak_of(|| render_as(Some("text/xml"), &body, "{}"));
        (peak > MAX_BYTES).then(|| format!("{peak} bytes for {source:.100}"))
    });
    assert_eq!(Vec::from_iter(over), [""; 0]);
}

#[test]
fn loop_does_not_nest_a_value_deeper_in_each_round() {
    let body = "{% set a = 1 %}{% for _ in range(20000) %}{% set a = [a] %}{{ a if loop.last }}{% endfor %}";
    assert_eq!(plain(body, "{}").unwrap(), "[1]");
}

#[test]
fn deepest_value_is_made_and_dropped() {
    let payload = "[".repeat(128) + &"]".repeat(128);
    for step in ["[a]", "{'a': a}", "a | batch(1)"] {
        let body =
            format!("{{% set a = payload %}}{}{{{{ a }}}}", format!("{{% set a = {step} %}}").repeat(250));
        assert!(render(&body, &payload).unwrap_err().contains("a value is nested"), "{step}");
    }
    let body = format!(
        "{{% set a = payload %}}{}{{{{ a == a }}}}{{{{ [a] | unique }}}}",
        "{% set a = {'a': a} %}".repeat(127)
    );
    assert!(plain(&body, &payload).unwrap().starts_with("true[{"));
}

/// Every operator and filter, with `X`, `Y` and `Z` for its operands.
fn forms() -> Vec<String> {
    #[rustfmt::skip]
    let mut forms = vec![
        "X + Y", "X - Y", "X * Y", "X / Y", "X // Y", "X % Y", "X ** Y", "X ~ Y", "X == Y", "X < Y", "X in Y", "X < Y <= Z",
        "X and Y", "X or Y", "not X", "-X", "X if Y", "X if Y else Z", "[X, Y]", "(X, Y)", "{X: Y}", "{'n': X}", "X[Y]", "X.n",
        "X[Y:]", "X[::Y]", "range(X, Y, Z)", "dict(X, n=Y)", "loop.cycle(X)", "loop.changed(X)", "X is odd", "X is lower",
        "X is divisibleby(Y)", "X is sameas(Y)", "X is endingwith(Y)", "X is iterable",
    ].into_iter().map(str::to_owned).collect::<Vec<_>>();
    for name in filters::SHALLOW.iter().chain(&filters::DEEP) {
        forms
            .extend(["", "(Y)", "(Y, Z)", "(attribute=Y)"].map(|arguments| format!("X | {name}{arguments}")));
    }
    forms
}

fn any_expression() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let leaves = [
        "a", "b", "key", "headers", "payload", "payload.null", "payload.gone", "payload.rows", "payload.price", "payload.huge",
        "payload.text", "0", "1", "-1", "3", "1000", "99999", "99999999", "-9223372036854775808", "2**126", "0.5", "1e308",
        "true", "none", "''", "'n'", "'n,0'", "' '", "'%s'", "'%(null)s'", "'%.99999999f'", "'%99999999d'", "'gt'", "'in'",
        "'map'", "'upper'", "'<apply>'", "('가 ' * 99999)", "range(9999)", "[]", "[none, 1]", "['b', 'a']", "loop",
        "created_at",
    ];
    let (leaves, forms) = ([&leaves[..], &LARGE].concat(), forms());
    select(leaves).prop_map(str::to_owned).prop_recursive(3, 8, 2, move |inner| {
        (select(forms.clone()), [inner.clone(), inner.clone(), inner]).prop_map(|(form, [x, y, z])| {
            format!("({})", form.replace('X', &x).replace('Y', &y).replace('Z', &z))
        })
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Each pair opens and closes something, and a few of them are repeated around a value.
    #[test]
    fn any_nesting_is_refused_or_ends(
        blocks in proptest::collection::vec(select(vec![
            ("{% if 1 %}", "{% endif %}"), ("{% if 0 %}{% else %}", "{% endif %}"), ("{% for a in [1] %}", "{% endfor %}"),
            ("{% with a = [a] %}", "{% endwith %}"), ("{% set a %}", "{% endset %}{{ a }}"), ("{% set a = (a, a) %}", ""),
            ("{% filter upper %}", "{% endfilter %}"), ("{% for a in [loop] %}", "{% endfor %}"),
        ]), 0..3),
        links in proptest::collection::vec(select(vec![
            ("(", ")"), ("[", "]"), ("{1:", "}"), ("dict(a=", ")"), ("a|d(", ")"), ("a[", "]"), ("-", ""), ("not ", ""),
            ("1 if 0 else ", ""), ("1<", "<3"), ("", "+1"), ("", "~a"), ("", ".a"), ("", "|list"), ("", "|map('map')"),
            ("", " is eq 1"), ("", "()"), ("", "[:]"), ("(", ""),
        ]), 1..4),
        [outer, inner] in [select(vec![0, 1, 40, 140, 1000]), select(vec![1, 10, 40, 120, 250, 900, 8000])],
    ) {
        let around = |pairs: &[(&str, &str)], times: usize, middle: &str| {
            let pairs = || pairs.iter().cycle().take(times);
            String::from_iter(pairs().map(|pair| pair.0))
                + middle
                + &String::from_iter(Vec::from_iter(pairs().map(|pair| pair.1)).into_iter().rev())
        };
        let body = around(&blocks, outer, &format!("{{{{ {} }}}}", around(&links, inner, "a")));
        match plain(&format!("{{% for a in [1] %}}{body}{{% endfor %}}"), "{}") {
            Ok(output) => prop_assert!(inner < 8000 && output.len() < 1_001_000),
            Err(why) => prop_assert!(why.len() < 1000, "{:.200}", why),
        }
    }

    /// Set `PROPTEST_CASES` for a longer run.
    #[test]
    fn any_source_ends_in_bounded_memory_and_spells_no_null(
        [step, last] in [any_expression(), any_expression()],
        repeats in select(vec![0, 0, 1, 60]),
        rounds in select(vec![1, 1, 1, 99_999]),
        content_type in select(vec!["application/json", "text/plain", "text/xml"]),
    ) {
        let payload = r#"{"null": null, "rows": [{"n": 2.50}, {"n": null}], "price": 12.50, "huge": 1e400, "text": "5"}"#;
        let steps = format!("{{% set a, b = {step}, a %}}").repeat(repeats);
        let body = format!(r#""{{% for _ in range({rounds}) %}}{{% set a, b = [1], 'b' %}}{steps}{{{{ {last} }}}}{{% endfor %}}""#);
        let (output, peak) = peak_of(|| render_as(Some(content_type), &body, payload));
        prop_assert!(peak <= MAX_BYTES, "{} bytes", peak);
        if let Ok(output) = output {
            prop_assert!(!output.to_lowercase().contains("none"), "{:.200}", output);
        }
    }
}
