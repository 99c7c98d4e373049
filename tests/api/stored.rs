//! What stored data depends on. If one of these fails, existing tables need a migration.

use growthlog::domain::opportunity::subject::Subject;
use growthlog::domain::place::Place;
use growthlog::domain::receipt::Receipt;
use serde_json::json;

use crate::support::{TestApp, thread};

#[test]
fn ids_and_keys_are_made_as_they_always_were() {
    let page = |url| Subject::Place(Place::parse(url).unwrap());
    for (subject, id) in [
        (page("https://redd.it/1zq4k7m"), "opp_kBNohraDPLPGGZ5Li"),
        (page("https://reddit.com/comments/1zq4k7m/title/zk3v9qd"), "opp_kBNohraDPLPgAtCXL"),
        (Subject::Contact("Pat  Lee".into()), "opp_pKieQ93LIBa5P3f7D"),
    ] {
        assert_eq!(subject.id("salt").0, id);
    }
    assert_eq!(Receipt::id_for("log_action", "k"), "f4nAz5oUycJUAU6C3HJcY");
}

#[tokio::test]
async fn every_item_has_a_format_version_and_a_newer_one_is_left_alone() {
    let app = TestApp::new().await;
    let code = app.link(json!({ "experiment_id": app.experiment("clicks", 1).await })).await;
    app.click(&code).await;
    app.log(json!({ "url": thread(1), "idempotency_key": "k" })).await;
    let items = app.wire.items();
    assert!(items.iter().all(|item| item["v"] == json!({ "N": "2" })));

    let opportunity = items.iter().find(|item| item["ask"].is_object()).unwrap();
    let upgrade = json!({
        "TableName": "growthlog",
        "Key": { "pk": opportunity["pk"], "sk": opportunity["sk"] },
        "UpdateExpression": "SET v = :v",
        "ExpressionAttributeValues": { ":v": { "N": "3" } },
    });
    app.wire.ask("UpdateItem", &upgrade);
    let refusal = app.call("track", json!({ "type": "opportunity", "url": thread(1) })).await;
    assert_eq!((refusal.status, &refusal.json["code"]), (500, &json!("internal")));
    assert!(refusal.json["details"]["request_id"].is_string() && refusal.text.contains("newer release"));
}

#[test]
fn a_batchs_receipt_is_read_as_it_always_was() {
    let parts = "HcsxDoAgFAPQq5DODrp6FTGECAMRgcDHhfy7+3Hra9NjIDjsCsVWwqLw+tpCTlKtIksSUo9R8mPr3YSDBdW3HueIoZE7lU56bhr2Ivmb4KZ/mk2DGXx+";
    let receipt = Receipt::new("batch".into(), Default::default(), &json!({ "parts": parts }), Default::default());
    assert_eq!(receipt.parts().unwrap()[0].made().unwrap(), "act_1");
}
