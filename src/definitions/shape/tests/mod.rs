mod comparisons;
mod limits;
mod memory;
mod values;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

fn event(payload: &str) -> Event {
    Event::new("order.placed", Some("order-7"), payload)
}

fn takes(filter: &str, payload: &str) -> Result<bool, String> {
    Filter::new(filter)?.takes(&event(payload))
}

fn render_as(content_type: Option<&str>, body: &str, payload: &str) -> Result<String, String> {
    Template::of(&json!({ "body": body, "content_type": content_type }))?.unwrap().render(&event(payload))
}

fn render(body: &str, payload: &str) -> Result<String, String> {
    render_as(None, body, payload)
}

fn plain(body: &str, payload: &str) -> Result<String, String> {
    render_as(Some("text/plain"), body, payload)
}

#[test]
fn filter_compares_numbers_exactly() {
    for (payload, expected) in
        [("100000", true), ("99999.99", false), ("1e5", true), ("1e400", true), ("-1e400", false)]
    {
        assert_eq!(
            takes("payload.total >= 100000", &format!(r#"{{"total": {payload}}}"#)),
            Ok(expected),
            "{payload}"
        );
    }
    assert_eq!(takes("payload == 9007199254740993", "9007199254740992"), Ok(false));
    assert_eq!(
        takes("type is startingwith('order.') and key == 'order-7' and not payload.vip", " {} "),
        Ok(true)
    );
}

#[test]
fn examples_in_the_docs_are_right() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/filters.md")).unwrap();
    let example = page.split_once("```toml").unwrap().1.split_once("```").unwrap().0;
    let example: Value = toml::from_str(example).unwrap();
    let filter = Filter::new(example["filter"].as_str().unwrap()).unwrap();
    for (total, region, expected) in [
        (json!("5.00"), "eu", false),
        (json!("100000.00"), "eu", true),
        (json!(1e5), "eu", true),
        (json!(1e5), "", false),
    ] {
        let mut event = event(&json!({ "total": total }).to_string());
        event.headers.extend((!region.is_empty()).then(|| ("region".into(), region.into())));
        assert_eq!(filter.takes(&event), Ok(expected), "{total} in {region}");
    }
    assert_eq!(
        render(example["body"].as_str().unwrap(), r#"{"id": 7, "name": "Mara"}"#).unwrap(),
        r#"{"ref": 7, "kind": "order.placed", "note": "For Mara"}"#
    );
}

#[test]
fn missing_field_is_an_error_unless_it_is_tested_for() {
    let error = takes("payload.total >= 100000", "{}").unwrap_err();
    assert!(error.contains("undefined") && error.contains("line 1"), "{error}");
    assert_eq!(takes("payload.total is defined and payload.total >= 100000", "{}"), Ok(false));
    assert!(render("[{{ payload.id }}]", "{}").unwrap_err().contains("undefined"));
    assert!(render("{{ [payload.id] }}", "{}").unwrap_err().contains("undefined"));
    assert_eq!(render("[{{ payload.id | default(none) }}]", "{}").unwrap(), "[null]");
}

#[test]
fn mistake_is_found_without_an_event_and_has_its_place() {
    for (filter, expected) in [
        ("payload.total >=", "syntax error"),
        ("payload.a and\n  paylod.total", "line 2, column 3 (paylod)"),
        ("false or payload.a and payload.name | lowr", "unknown filter, at line 1, column 39 (lowr)"),
        ("payload.a is evn", "unknown test, at line 1, column 14 (evn)"),
        ("key.startswith('a')", "no methods"),
        ("true %}{% if false", "syntax error"),
        ("", "syntax error"),
    ] {
        let error = Filter::new(filter).err().unwrap();
        assert!(error.contains(expected), "{filter}: {error}");
    }
    for (body, expected) in [
        ("{\n\"a\": {{ payload.a }", "line 2"),
        (r#"{"a": {{ payload.a }}"#, "not JSON"),
        ("{{ payload.a | safe }}", "unknown filter"),
        ("{% include 'other' %}", "unknown statement"),
    ] {
        let error = Template::of(&json!({ "body": body })).err().unwrap();
        assert!(error.contains(expected), "{body}: {error}");
    }
}

#[test]
fn habit_of_another_language_gets_a_hint() {
    for (filter, hint, place) in [
        ("payload.a != null", "`none`", "column 14 (null)"),
        ("payload.a is not NULL", "`none`", "column 18 (NULL)"),
        ("{{ payload.a }} > 5", "needs no `{{ }}`", "column 1 ({{)"),
        ("{{ payload.a > 5 }}", "needs no `{{ }}`", "column 1 ({{)"),
        ("5 < {{payload.a}}", "needs no `{{ }}`", "column 5 ({{)"),
        ("'{{ payload.a }}' == 'eu'", "needs no `{{ }}`", "column 1 "),
        ("payload.a && payload.b", "`and`", "column 11 (&&)"),
        ("(payload.a > 1 || payload.b)", "`or`", "column 16 (||)"),
        ("!payload.a", "`not`", "column 1 (!)"),
        ("payload.a = 1", "`==`", "column 11 (=)"),
        ("payload.a | int(default=0) and (type = 'a')", "`==`", "column 38 (=)"),
        ("payload.a === 1", "`==`", "column 13 (=)"),
        ("payload.a !== 1", "`!=`", "column 13 (=)"),
    ] {
        let error = Filter::new(filter).err().unwrap();
        assert!(error.contains(hint) && error.contains(place), "{filter}: {error}");
        let error =
            plain(&format!("{{% set a = 1 %}}a && b{{% if\n{filter} %}}{{% endif %}}"), "{}").unwrap_err();
        assert!(error.contains(hint) && error.contains(&format!("line 2, {place}")), "{filter}: {error}");
    }
    assert!(!Filter::new("payload.a b = 1").err().unwrap().contains("`or`"));
    assert_eq!(takes("'{{ id }}' in payload and payload != '&& ||'", r#""a {{ id }}""#), Ok(true));
}

#[test]
fn body_that_is_not_json_says_where() {
    for (body, hint, place) in [
        (r#"{"a": {{ payload.some.long.name }}, }"#, "no comma", "line 1, column 35 (,)"),
        ("{\"가\": {{ payload\n.a }},\n \"나\": [{{- key -}} ,\n]}", "no comma", "line 3, column 20 (,)"),
        (r#"{"a": {{ payload.a }} "b": 1}"#, "expected `,`", "line 1, column 23 (\")"),
        (r#"{"a": 1 {{ payload.a }}}"#, "expected `,`", "line 1, column 9 ({)"),
        ("Order {{ payload.id }}", "`content_type`", "line 1, column 1 (O)"),
    ] {
        let error = Template::of(&json!({ "body": body })).err().unwrap();
        assert!(error.contains(hint) && error.ends_with(place), "{body}: {error}");
    }
    let error = render("[{% for n in payload %}{{ n }},{% endfor %}]", "[10, 20]").unwrap_err();
    assert!(error.contains("loop.last") && error.ends_with("line 1, column 7 of the result"), "{error}");
    assert!(render("{% if key %}Order{% endif %}", "{}").unwrap_err().contains("`content_type`"));
}

#[test]
fn block_that_captures_text_is_only_for_plain_text() {
    let set = r#"{% set a %}{{ payload }}!{% endset %}{{ [a == 'A&"B!', a | length] }}"#;
    let filter = "{% filter lower %}{{ payload }}{{ none }}{% endfilter %}";
    for (body, expected) in [(set, "[true,5]"), (filter, r#"a&"b"#)] {
        assert_eq!(plain(body, r#""A&\"B""#).unwrap(), expected);
        for content_type in ["application/json", "text/xml", "application/x-www-form-urlencoded"] {
            let error = Template::of(&json!({ "body": body, "content_type": content_type })).err().unwrap();
            assert!(error.contains("only for plain text; write"), "{error}");
        }
    }
}

#[test]
fn numbers_keep_their_digits_and_objects_their_order() {
    let numbers = "[9007199254740993,123456789012345678901234567890123456789012,12.50,0.1,0.10000000000000000001,1e400,1.0]";
    assert_eq!(render("{{ payload }}", numbers).unwrap(), numbers);
    assert_eq!(
        render("[{% for n in payload %}{{ n }}{% if not loop.last %},{% endif %}{% endfor %}]", numbers)
            .unwrap(),
        numbers
    );
    assert_eq!(
        render("{{ payload | tojson }}", r#"{"z": 1, "a": [true, null]}"#).unwrap(),
        r#"{"z":1,"a":[true,null]}"#
    );
    assert_eq!(render("[{{ payload * 2 }}, {{ payload + 1 }}]", "1.5").unwrap(), "[3.0, 2.5]");
}

#[test]
fn other_content_types_escape_in_their_own_way() {
    let payload = r#"{"name": "A&B <c=\"d\"> 가", "n": 1.50}"#;
    let body =
        |content_type| render_as(Some(content_type), "{{ payload.name }}/{{ payload.n }}", payload).unwrap();
    assert_eq!(body("application/x-www-form-urlencoded"), "A%26B%20%3Cc%3D%22d%22%3E%20%EA%B0%80/1.50");
    assert_eq!(body("application/soap+xml; charset=utf-8"), "A&amp;B &lt;c=&quot;d&quot;&gt; 가/1.50");
    assert_eq!(body("text/plain"), "A&B <c=\"d\"> 가/1.50");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_stays_text_in_json(text in r#"[\x01-\x03"\\{}:, a가\n]{0,12}"#) {
        let body = r#"{% set c = payload %}
            {"bare": {{ payload }}, "quoted": "\"{{ payload }}!", "set": {{ c }}, "joined": {{ [payload, "x"] | join }},
             "list": "{{ [payload] }}"}"#;
        let expected = json!({
            "bare": text, "quoted": format!("\"{text}!"), "set": text, "joined": format!("{text}x"),
            "list": json!([text]).to_string(),
        });
        prop_assert_eq!(render(body, &json!(text).to_string()).unwrap().parse::<Value>().unwrap(), expected);
    }
}
