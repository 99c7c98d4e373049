//! Reaching DynamoDB over a network: credentials, refusals, and the pace of bulk writes.

use std::time::Duration;

use serde_json::json;

use crate::support::function::{Event, Function};
use crate::support::laptop::Laptop;
use crate::support::wire::Fault;
use crate::support::{TestApp, action};

#[tokio::test]
async fn the_log_says_which_permission_is_missing() {
    let app = TestApp::new().await;
    let function = Function::start(&app).await;
    app.wire.fail_next("TransactWriteItems", &[Fault::AccessDenied]);
    let response = function.send(Event::call(&app, "log_action", &action(json!({})))).await;
    assert!(response.status == 500 && !response.text.contains("role/"), "{}", response.text);
    assert!(function.output().contains("role/growthlog is not authorized to perform: dynamodb:TransactWriteItems"));
}

/// Runs `growthlog workspace list` on the app's table, with an AWS profile of these lines.
async fn list_workspaces(app: &TestApp, laptop: &Laptop, profile: &str) -> std::process::Output {
    let mut endpoint = String::new();
    let _platform = Function::start_with(app, |_, url| endpoint = url.to_owned()).await;
    std::fs::write(laptop.path("config"), format!("[default]\nregion = us-east-1\n{profile}\n")).unwrap();
    let mut command = laptop.command(&["workspace", "list"]);
    command.env("AWS_CONFIG_FILE", laptop.path("config")).env("HOME", laptop.path("")).env("PATH", "/usr/bin:/bin");
    command.env("GROWTHLOG_TABLE", "growthlog").env("AWS_ENDPOINT_URL", endpoint);
    tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap()
}

#[cfg(unix)]
#[tokio::test]
async fn a_profile_that_waits_for_a_person_is_asked_once_and_not_cut_off() {
    let (app, laptop) = (TestApp::new().await, Laptop::new());
    let credentials = json!({ "Version": 1, "AccessKeyId": "local", "SecretAccessKey": "local" });
    // Longer than the SDK's own limit of five seconds.
    std::fs::write(laptop.path("ask.sh"), format!("echo asked >> asked\nsleep 5.5\necho '{credentials}'\n")).unwrap();
    let output = list_workspaces(&app, &laptop, "credential_process = sh ask.sh").await;
    assert!(String::from_utf8_lossy(&output.stdout).contains(&app.workspace.0), "{output:?}");
    assert_eq!(std::fs::read_to_string(laptop.path("asked")).unwrap(), "asked\n");
}

#[tokio::test]
async fn a_profile_from_aws_login_is_looked_up_in_its_cache() {
    let (app, laptop) = (TestApp::new().await, Laptop::new());
    let output = list_workspaces(&app, &laptop, "login_session = arn:aws:iam::123456789012:user/ada").await;
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(error.contains("no request could be made to AWS") && error.contains("login/cache"), "{error}");
}

#[tokio::test]
async fn an_import_into_dynamodb_leaves_half_of_a_partitions_writes_to_live_calls() {
    let (app, laptop) = (TestApp::new().await, Laptop::new());
    let rows: String = (0..300).map(|n| format!("https://example.com/{n}\n")).collect();
    std::fs::write(laptop.path("leads.csv"), format!("url\n{rows}")).unwrap();
    let mut endpoint = String::new();
    let _platform = Function::start_with(&app, |_, url| endpoint = url.to_owned()).await;
    let mut command = laptop.command(&["import", "leads.csv"]);
    command.envs([("AWS_REGION", "us-east-1"), ("AWS_ACCESS_KEY_ID", "local"), ("AWS_SECRET_ACCESS_KEY", "local")]);
    command.env("GROWTHLOG_TABLE", "growthlog").env("AWS_ENDPOINT_URL", endpoint);

    let started = std::time::Instant::now();
    let output = tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap();
    assert!(output.status.success(), "{output:?}");
    // 600 items cost 1,200 units. A slow machine can only add to the time.
    assert!(started.elapsed() >= Duration::from_millis(2400));
}
