//! Arguments as clients and models really send them.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{TestApp, action, runtime, seeded, thread};
use growthlog::accounts;

#[tokio::test]
async fn every_sample_call_gives_its_result() {
    let app = TestApp::new().await;
    app.travel_to("2026-10-17T00:00:00Z");
    let cases: Value = serde_json::from_str(include_str!("../cases/arguments.json")).unwrap();
    for case in cases["cases"].as_array().unwrap() {
        let response = app.call("log_action", case["arguments"].clone()).await;
        let context = format!("{}: {}", case["why"], response.text);
        assert_eq!(json!(response.status), case["status"], "{context}");
        for (path, expected) in case["expect"].as_object().into_iter().flatten() {
            assert_eq!(path.split('.').fold(&response.json, |value, name| &value[name]), expected, "{context}");
        }
        if let Some(has_hints) = case["hints"].as_bool() {
            assert_eq!(response.json["hints"] != json!([]), has_hints, "{context}");
        }
        if let Some(part) = case["message_has"].as_str() {
            assert!(response.json["message"].as_str().unwrap().contains(part), "{context}");
        }
    }
}

#[tokio::test]
async fn a_time_has_many_spellings_and_one_meaning() {
    let app = TestApp::new().await;
    for (written, meant) in [
        ("2031-03-04T15:30:00Z", "2031-03-04T15:30:00.000Z"),
        ("2031-03-04t15:30z", "2031-03-04T15:30:00.000Z"),
        ("2031-03-04 15:30", "2031-03-04T07:30:00.000Z"),
        ("2031-03-04 15:30:05 UTC", "2031-03-04T15:30:05.000Z"),
        ("2031-03-04T15:30:00.123456+02:00", "2031-03-04T13:30:00.123Z"),
        ("2031-03-04T15:30:00,5-0530", "2031-03-04T21:00:00.500Z"),
        ("2031-03-04T15:30+08", "2031-03-04T07:30:00.000Z"),
        ("20310304T153000Z", "2031-03-04T15:30:00.000Z"),
        ("2031-03-04T23:59:60.5Z", "2031-03-05T00:00:00.500Z"),
        ("2031-03-04 15:30:60", "2031-03-04T07:31:00.000Z"),
        (" 2031-3-4 ", "2031-03-04T01:00:00.000Z"),
    ] {
        let result = app.log(json!({ "url": thread(1), "next_followup": written })).await;
        assert_eq!(result["opportunity"]["next_followup_at"], meant, "{written}");
    }
    for written in [
        "next week",
        "03-04-31",
        "2031",
        "2031-03",
        "2031-03-04T25:00",
        "1924992000",
        "+99999-01-01",
        "2031-03-04 soon",
    ] {
        let refusal = app.call("log_action", action(json!({ "next_followup": written }))).await;
        assert!(refusal.status == 400 && refusal.text.contains("2027-03-04T15:30"), "{written}: {}", refusal.text);
    }
}

#[tokio::test]
async fn a_time_that_the_clocks_skip_or_repeat_is_still_a_time() {
    let app = TestApp::new().await;
    accounts::create_project(&app.app, &app.workspace, "ny", chrono_tz::America::New_York).await.unwrap();
    for (written, meant) in
        [("2031-03-09 02:30", "2031-03-09T07:30:00.000Z"), ("2031-11-02 01:30", "2031-11-02T05:30:00.000Z")]
    {
        let result = app.log(json!({ "project": "ny", "url": thread(1), "next_followup": written })).await;
        assert_eq!(result["opportunity"]["next_followup_at"], meant);
    }
}

#[tokio::test]
async fn whatever_has_one_reading_is_accepted() {
    let app = TestApp::new().await;
    let result = app
        .ok(
            "log_action",
            json!({
                "url": thread(1), "contact": null, "note": {}, "stage": " WILLING-TO-TALK ", "idempotency_key": 17,
                "action": " {\"summary\": \" Called \"} ", "outcome": { "type": "", "value": "0", "unit": null },
                "next_followup": { "in_days": "0", "at": null, "clear": "false" },
            }),
        )
        .await;
    assert_eq!((&result["opportunity"]["stage"], &result["outcome"]), (&json!("willing_to_talk"), &Value::Null));
    assert_eq!(app.briefing().await["due"][0]["last_action"]["summary"], "Called");
    for limit in [json!(1), json!("1"), json!(1.0), json!("1.0"), json!("1e0")] {
        app.ok("list_actions", json!({ "limit": limit, "cursor": "", "since": null })).await;
    }
    let cleared = app.log(json!({ "url": thread(1), "next_followup": "null", "outcome": false })).await;
    assert_eq!(cleared["opportunity"]["next_followup_at"], Value::Null);
}

#[tokio::test]
async fn a_synonym_a_bare_target_and_a_numeric_customer_are_accepted() {
    let app = TestApp::new().await;
    let payment = |customer: Value| json!({ "type": "payment", "value": 5, "customer": customer });
    app.log(json!({ "url": thread(1), "action": { "direction": "Outbound" }, "outcome": payment(4711.into()) })).await;
    let batch = [
        json!({ "url": thread(1), "action": { "direction": "inbound" }, "outcome": payment(0.into()) }),
        json!({ "outcome": payment("4711".into()) }),
    ];
    app.ok("log_actions", json!({ "actions": batch.map(action) })).await;

    let actions = app.all("list_actions", "actions", json!({})).await;
    let read = |it: &Value| json!([it["direction"], it["outcome"]["customer"], it["outcome"]["attribution"]]);
    let expected = json!([[null, "4711", "direct"], ["in", null, "direct"], ["out", "4711", "direct"]]);
    assert_eq!(actions.iter().map(read).collect::<Value>(), expected);
    assert_eq!(app.ok("forget", json!({ "customer": 4711 })).await["forgotten"], true);

    assert_eq!(app.ok("claim", json!({ "targets": [thread(2)] })).await["targets"][0]["verdict"], "go");
    let again = app.ok("claim", json!({ "targets": [{ "url": thread(2) }] })).await;
    assert_eq!(again["targets"][0]["verdict"], "claimed");
}

#[tokio::test]
async fn a_refusal_names_the_field_and_changes_nothing() {
    let app = TestApp::new().await;
    let items = app.wire.items().len();
    for (tool, arguments, parts) in [
        ("log_action", json!({}), vec!["`action.summary` is required"]),
        ("log_action", json!({ "action": "Replied" }), vec!["`action`", "summary"]),
        ("log_action", action(json!({ "action": { "stage": "replied" } })), vec!["`action.stage`", "mean `stage`"]),
        ("log_action", action(json!({ "opportunityId": "x" })), vec!["mean `opportunity_id`"]),
        ("log_action", action(json!({ "action.kind": "dm" })), vec!["mean `action.kind`"]),
        ("log_action", action(json!({ "colour": null })), vec!["`colour`", "idempotency_key"]),
        ("log_action", action(json!({ "title": ["a"] })), vec!["`title` must be a string"]),
        ("log_action", json!({ "action": { "summary": 42 } }), vec!["`action.summary` must be a string"]),
        ("log_action", action(json!({ "stage": "Unsubscribed" })), vec!["`stage`", "`do_not_contact: true`"]),
        ("log_action", action(json!({ "next_followup": "3 days" })), vec![r#"`next_followup: {"in_days": 3}`"#]),
        ("log_action", action(json!({ "next_followup": 3 })), vec!["`next_followup`", "in_days"]),
        ("log_action", action(json!({ "next_followup": { "in_days": -1 } })), vec!["`next_followup.in_days`", "3650"]),
        ("log_action", action(json!({ "outcome": { "type": "x", "value": 1e13 } })), vec!["`outcome.value`"]),
        ("log_action", action(json!({ "outcome": { "type": "x", "value": "NaN" } })), vec!["`outcome.value`"]),
        ("log_action", action(json!({ "outcome": { "type": "x", "value": "1,000" } })), vec!["`outcome.value`"]),
        ("log_action", action(json!({ "outcome": { "type": "x", "value": "1_000" } })), vec!["`outcome.value`"]),
        ("log_action", action(json!({ "link_code": "c".repeat(33) })), vec!["`link_code`", "32"]),
        ("log_action", action(json!({ "action": { "url": "ftp://example.com" } })), vec!["`action.url`"]),
        ("log_action", action(json!({ "action": { "occurred_at": "2999-01-01" } })), vec!["`action.occurred_at`"]),
        ("log_action", action(json!({ "action": { "occurred_at": "yesterday" } })), vec!["like 2027-03-04"]),
        ("log_action", action(json!({ "next_followup": "in 5 days" })), vec![r#"{"in_days": 5}"#]),
        ("log_action", action(json!({ "outcome": { "type": "x", "value": "$120.00" } })), vec!["`outcome.unit`"]),
        ("log_action", action(json!({ "outcome": { "type": "x", "amount": 120 } })), vec!["mean `outcome.value`"]),
        ("log_action", action(json!({ "stage": "Won" })), vec!["send `converted`"]),
        ("list_opportunities", json!({ "stage": "closed lost" }), vec!["send `dropped`"]),
        ("get_report", json!({ "days": 30 }), vec!["mean `since`"]),
        ("get_opportunity", json!({ "id": "opp_x" }), vec!["mean `opportunity_id`"]),
        ("undo_action", json!({ "id": "act_x" }), vec!["mean `action_id`"]),
        ("list_actions", json!({ "limit": 1.5 }), vec!["`limit`", "whole"]),
        ("list_actions", json!({ "limit": 101 }), vec!["`limit`", "100"]),
        ("list_actions", json!({ "cursor": "abc" }), vec!["`cursor`"]),
        ("list_links", json!({ "cursor": "abc-1234" }), vec!["`cursor`"]),
        ("search_signals", json!({ "query": "crm", "sources": ["reddit"] }), vec!["`sources[0]`", "hackernews"]),
        ("track", json!({ "url": thread(1) }), vec!["`type`"]),
        ("log_action", json!([1]), vec!["JSON object"]),
    ] {
        let refusal = app.call(tool, arguments.clone()).await;
        assert_eq!((refusal.status, &refusal.json["code"]), (400, &json!("invalid_input")), "{arguments}");
        assert!(parts.iter().all(|part| refusal.json["message"].as_str().unwrap().contains(part)), "{}", refusal.text);
    }
    assert_eq!(app.wire.items().len(), items);
}

#[tokio::test]
async fn closing_an_opportunity_with_track_is_refused_with_the_stage_to_log() {
    let app = TestApp::new().await;
    let id = app.log(json!({ "url": thread(1) })).await["opportunity"]["id"].take();
    let refusal = app.call("track", json!({ "id": id, "closed": true })).await;
    assert!(refusal.json["message"].as_str().unwrap().contains(r#"`stage: "dropped"`"#), "{}", refusal.text);
}

#[tokio::test]
async fn a_huge_or_deep_body_is_refused() {
    let app = TestApp::new().await;
    app.wire.take_tally();
    for path in ["/v1/tools/log_action", "/mcp"] {
        let refusal = app.post(path, &[], " ".repeat(10 << 20)).await;
        assert_eq!((refusal.status, &refusal.json["code"]), (413, &json!("payload_too_large")));
    }
    assert_eq!(app.wire.take_tally().trips, 0);
    let deep = "[".repeat(30_000);
    for body in [deep.clone(), format!("{{\"action\":{deep}"), json!({ "action": "{\"a\":".repeat(5000) }).to_string()]
    {
        assert_eq!(app.post("/v1/tools/log_action", &[], body).await.json["code"], "invalid_input");
    }
}

#[tokio::test]
async fn published_schemas_are_flat_and_bounded() {
    fn check(node: &Value, path: &str) {
        let allowed = ["type", "description", "properties", "required", "additionalProperties", "items", "enum"];
        let bounds = ["maxLength", "minimum", "maximum", "minItems", "maxItems"];
        for keyword in node.as_object().unwrap().keys() {
            assert!(allowed.contains(&keyword.as_str()) || bounds.contains(&keyword.as_str()), "{path} has {keyword}");
        }
        match node["type"].as_str().unwrap_or_else(|| panic!("{path} has no single type")) {
            "object" => node["properties"].as_object().unwrap().iter().for_each(|(name, inner)| {
                // The fields of a batch's actions are described once, in `log_action`.
                let is_described = inner["description"].is_string() || path.starts_with("log_actions.actions");
                assert!(is_described, "{path}.{name} is not described");
                check(inner, &format!("{path}.{name}"));
            }),
            "array" => check(&node["items"], path),
            "string" => assert!(node["maxLength"].is_u64() || node["enum"].is_array(), "{path} is unbounded"),
            "number" | "integer" => {
                assert!(node["minimum"].is_number() && node["maximum"].is_number(), "{path} is unbounded")
            }
            other => assert_eq!(other, "boolean"),
        }
    }
    let listed = TestApp::new().await.get("/v1/tools", &[]).await.json;
    for tool in listed["tools"].as_array().unwrap() {
        check(&tool["input_schema"], tool["name"].as_str().unwrap());
    }
}

/// A value that the schema's field might be sent: mostly of another type, or at the edge of its own.
fn any_value(schema: &Value) -> BoxedStrategy<Value> {
    let odd = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        (-2..40).prop_map(Value::from),
        "\\PC{0,12}".prop_map(Value::from),
        "(opp|act|exp)_[\\PC#]{0,26}".prop_map(Value::from),
        "[12][09][0-9]{2}-[01][0-9]-[0-3][0-9]([T ][0-2][0-9]:[0-6][0-9](:[0-6][0-9])?(Z|[+-][0-9]{2})?)?"
            .prop_map(Value::from),
        "https://[a-c]\\.example\\.com/\\PC{0,6}".prop_map(Value::from),
    ];
    if let Some(choices) = schema["enum"].as_array() {
        return prop_oneof![1 => odd, 6 => proptest::sample::select(choices.clone())].boxed();
    }
    let Some(properties) = schema["properties"].as_object() else { return odd.boxed() };
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&name.into()));
    let field = |(name, inner): (&String, &Value)| {
        (Just(name.clone()), proptest::option::weighted(if is_required(name) { 0.95 } else { 0.15 }, any_value(inner)))
    };
    let fields: Vec<_> = properties.iter().filter(|(name, _)| *name != "project").map(field).collect();
    let object =
        fields.prop_map(|fields| fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect());
    prop_oneof![1 => odd, 12 => object].boxed()
}

#[test]
fn no_arguments_make_a_tool_fail() {
    let runtime = runtime();
    let app = runtime.block_on(TestApp::new());
    // The search tools would leave the machine.
    for tool in growthlog::tools::TOOLS.iter().filter(|tool| !tool.spec.name.starts_with("search_")) {
        let outcome = seeded(80).run(&any_value(&tool.input_schema()), |arguments| {
            let response = runtime.block_on(app.call(tool.spec.name, arguments));
            prop_assert!(response.status < 500, "{}", response.text);
            Ok(())
        });
        outcome.unwrap();
    }
}
