use super::*;

#[test]
fn comparing_values_of_different_types_is_an_error_however_it_is_written() {
    let orderings = [
        "payload.total >= 100000",
        "100000 < payload.total",
        "1 < 2 < payload.total",
        "0 < payload.total < 9",
        "payload.total is gt(5)",
        "payload.total is not le 5",
        "[payload.total] | select('>', 5)",
        "[payload] | rejectattr('total', 'lessthan', 5)",
        "[[payload.total]] | map('select', 'ge', 5)",
        "[payload.total, 5] | max",
        "[5, payload.total] | min",
        "[payload.total, 5] | sort",
        "[payload, {'total': 5}] | sort(attribute='total')",
        "dict(payload, other=5) | dictsort(by='value')",
    ];
    let equalities = [
        "payload.total == 42",
        "payload.total != 42",
        "payload.total is eq(42)",
        "payload.total is sameas(42)",
        "{42: true}[payload.total]",
        "{42: true} | attr(payload.total)",
        "[1, 2][payload.total]",
        "{payload.total: true}[42]",
        "payload.total in [41, 42]",
        "payload.total not in range(50)",
        "42 in [payload.total]",
        "payload.total is in [42]",
        "[payload.total] == [42]",
        "payload == {'total': 42}",
        "[payload] | selectattr('total', 'equalto', 42)",
        "[payload.total, 42] | unique",
        "[payload, {'total': 42}] | groupby('total')",
    ];
    let fails = |source: &str, total: &str, hint: &str| {
        let payload = format!(r#"{{"total": {total}}}"#);
        assert!(Filter::new(source).is_ok(), "{source}");
        let in_template = render(&format!("{{% if {source} %}}1{{% else %}}0{{% endif %}}"), &payload);
        for error in [takes(source, &payload).err(), in_template.err()] {
            assert!(error.as_ref().is_some_and(|why| why.contains(hint)), "{source} of {total}: {error:?}");
        }
    };
    for source in orderings {
        for (total, hint) in
            [(r#""5.00""#, "| float"), ("[1]", "| float"), ("null", "no order"), ("{}", "no order")]
        {
            fails(source, total, hint);
        }
    }
    equalities.iter().for_each(|source| fails(source, r#""42""#, "| float"));
    let by_shop = takes("payload.shop_id == 42", r#"{"shop_id": "42"}"#).unwrap_err();
    assert!(by_shop.contains("text cannot be compared with a number"), "{by_shop}");
    fails("payload.total == true", r#""true""#, "cannot be compared");
    fails("42 in payload.total", r#""1425""#, "| string");
    fails("42 in payload.total", r#"{"42": 1}"#, "| string");
    fails("payload.total is even", r#""4""#, "| int");
    fails("payload.total | float > 5", r#""NaN""#, "not numbers");
    fails("payload.total | float > 5", "null", "not numbers");
    for source in ["payload.totl is gt(5)", "payload.totl is odd", "[payload] | selectattr('totl', 'eq', 9)"]
    {
        fails(source, "9", "no such field");
    }
}

#[test]
fn created_at_is_compared_as_a_time_and_is_otherwise_text() {
    let created_at = "2027-01-01T03:00:00Z".parse().unwrap();
    let event =
        Event { created_at, ..event(r#"{"due": "2027-01-01T11:00:00+09:00", "local": "2027-01-01 09:00"}"#) };
    let takes = |source: &str| Filter::new(source)?.takes(&event);
    for source in [
        "created_at > '2027-01-01T09:00:00+09:00' and created_at < '2027-01-01T00:00:00-05:00'",
        "created_at < '2027-01-01 04:00:00Z' and created_at < '2027-01-01 03:00:00.5+00'",
        "created_at == '2027-01-01T03:00:00Z' and created_at >= '2027-01-01T12:00+09:00'",
        "'2027-01-01' < created_at < '2027-01-02' and created_at in ['2027-01-01 12:00:00 +0900']",
        "payload.due < created_at and [payload.due] | select('lt', created_at) | length == 1",
        "[payload.due, created_at] | max == created_at and created_at != none",
        "created_at[:10] == '2027-01-01' and created_at is startingwith('2027-') and 'T03' in created_at",
        "created_at is string",
        "created_at | split('T') | first == '2027-01-01' and created_at + '' == created_at ~ ''",
    ] {
        assert_eq!(takes(source), Ok(true), "{source}");
    }
    for source in ["created_at > payload.local", "[created_at, key] | sort", "[created_at] | select('gt', 5)"]
    {
        assert!(takes(source).unwrap_err().contains("with its offset"), "{source}");
    }
    let body = r#"{% set at = created_at %}[{{ at }}, "{{ at }}", {{ at > payload.due }}]"#;
    assert_eq!(
        Template::of(&json!({ "body": body })).unwrap().unwrap().render(&event).unwrap(),
        r#"["2027-01-01T03:00:00.000000Z", "2027-01-01T03:00:00.000000Z", true]"#
    );
}

#[test]
fn error_names_the_comparison() {
    let error =
        takes("payload.a and\n  payload.total >= 100000", r#"{"a": 1, "total": "5.00"}"#).unwrap_err();
    assert!(error.ends_with("line 2, column 3 (payload.total >= 100000)"), "{error}");
    assert!(takes("payload[0].sku > 5", "[{}]").unwrap_err().contains("sku`"));
    assert!(takes("payload[1].sku > 5", "[{}]").unwrap_err().contains("payload[1]"));
    assert!(takes("payload.totl is gt(5)", "{}").unwrap_err().contains("`payload.totl`"));
}

#[test]
fn honest_comparisons_keep_working() {
    let payload = r#"{"null": null, "n": 5, "price": 5.00, "text": "5.00", "yes": true, "tags": ["a", null],
        "rows": [{"n": 2.5, "s": "b"}, {"n": 10, "s": "A"}, {"n": 1, "s": null}]}"#;
    for source in [
        "payload.null == none and payload.n != none and payload.text != none and payload.tags != none",
        "payload.null != 5 and payload.null != 'a' and payload.null not in [1, 2] and payload.null in payload.tags",
        "payload.n == payload.price and payload.price in [4, 5] and 4 < payload.price <= 5",
        "payload.text | float < 100000 and payload.text | int == 5 and payload.n | string == '5'",
        "payload.null | default(0, true) < 1 and payload.null | float(0) == 0 and payload.gone | default(1) > 0",
        "not (payload.null is not none and payload.null > 5)",
        "not (9 < payload.n < payload.gone.deeper)",
        "'a' in payload.tags and 'b' not in payload.tags and 'null' in payload and '5' in payload.text",
        "payload.yes == true and payload.yes == 1 and payload.tags == ['a', none] and payload.tags != []",
        "created_at > '2000-01-01' and key != none and 'tenant' not in headers",
        "payload.rows | map(attribute='n') | sort == [1, 2.5, 10]",
        "(payload.rows | max(attribute='n')).s == 'A' and ['b', 'A', 'C'] | sort(reverse=true) == ['C', 'b', 'A']",
        "payload.rows | selectattr('s', 'eq', 'b') | length == 1",
        "payload.rows | groupby('s') | map(attribute='grouper') == [none, 'A', 'b']",
        "[5, payload.price, none, 6] | unique == [5, none, 6] and [payload.tags, payload.tags] | unique | length == 1",
        "{'b': 1, 'a': 2} | dictsort | map('first') == ['a', 'b']",
        "payload.price is number and payload.price is odd and payload.price is divisibleby(5)",
        "payload.yes is sameas(true) and 1 is not sameas(true) and payload.n is not sameas(none)",
        "{5: true}[payload.n] and {5: true}[payload.price] and not {4: true}[payload.n] and not payload.rows[7]",
        "{true: 'Y'}[payload.yes] == 'Y' and not {'a': 1}[payload.null] and not {}[payload.text]",
        "payload.null is not startingwith('N') and payload.n is startingwith('5')",
    ] {
        assert_eq!(takes(source, payload), Ok(true), "{source}");
    }
}

#[test]
fn comparison_that_is_wrong_for_every_event_is_refused() {
    assert!(Filter::new("headers.priority > 5").err().unwrap().starts_with("a header is text"));
    for source in [
        "5 == headers['x-priority']",
        "headers.priority | default(0) > 5",
        "1 < headers.priority < 5",
        "headers.priority is ge(5)",
        "headers.priority in [1, 2]",
        "key == 42",
        "headers.priority is sameas(1)",
        "{'a': 1, 2: 3}[key]",
        "created_at > '2027-01-01T09:00:00'",
        "'01/02/2027' < created_at",
        "created_at in ['yesterday']",
        "created_at > 1700000000",
        "payload.items | length > '5'",
        "payload.total > none",
        "payload.total < [1]",
        "'5' > 3",
    ] {
        assert!(Filter::new(source).is_err(), "{source}");
    }
    assert!(Filter::new("headers.priority | int > 5").is_ok());
    assert_eq!(plain("{% for key in [1, 9] if key > 5 %}{{ key }}{% endfor %}", "{}").unwrap(), "9");
}
