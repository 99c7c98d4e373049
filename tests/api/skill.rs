//! The skill's calls run, and the plugin's manifests lead to it.

use std::path::Path;

use growthlog::tools::TOOLS;
use serde_json::{Value, json};
use yaml_rust2::YamlLoader;

use crate::support::TestApp;

const SKILL: &str = include_str!("../../plugin/skills/growthlog/SKILL.md");

async fn over_mcp(app: &TestApp, method: &str, params: Value) -> Value {
    app.mcp(&[], method, params).await.json["result"].take()
}

#[tokio::test]
async fn its_calls_run_over_mcp_and_do_what_it_says() {
    let app = TestApp::new().await;
    let blocks = SKILL.split("```text\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let mut last_results = serde_json::Map::new();
    for call in blocks.flat_map(str::lines) {
        let (name, arguments) = call.split_once(' ').unwrap();
        let arguments: Value = serde_json::from_str(arguments).unwrap();
        let mut result = over_mcp(&app, "tools/call", json!({ "name": name, "arguments": arguments })).await;
        assert_eq!(result["isError"], false, "{call} gave {result}");
        last_results.insert(name.into(), result["structuredContent"].take());
    }

    assert_eq!(last_results["claim"]["targets"][0]["verdict"], "go");
    assert_eq!(last_results["recall"]["matches"].as_array().unwrap().len(), 1);
    let rows = last_results["get_report"]["rows"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["name"])), ["email", "r/freelance"]);
    assert_eq!(app.briefing().await["totals"]["unanswered"], 1);
}

#[tokio::test]
async fn the_servers_instructions_are_its_loop_and_fit_in_what_clients_keep() {
    let client = json!({ "name": "test", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let result = over_mcp(&TestApp::new().await, "initialize", hello).await;
    let instructions = result["instructions"].as_str().unwrap();

    assert!(SKILL.contains(&format!("## The loop\n\n{instructions}\n\n## ")));
    assert!(instructions.len() <= 2000, "Claude Code cuts them at 2 KB");
    let words = instructions.split(|c: char| !c.is_ascii_lowercase() && c != '_');
    let arguments = TOOLS.iter().map(|tool| tool.input_schema().to_string()).collect::<String>();
    for name in words.filter(|word| word.contains('_')) {
        assert!(TOOLS.iter().any(|tool| tool.spec.name == name) || arguments.contains(name), "{name}");
    }
}

#[test]
fn the_manifests_lead_to_the_skill_and_have_the_crates_version() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &Path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
    let marketplaces = [
        (".claude-plugin/marketplace.json", "/plugins/0/source", ".claude-plugin/plugin.json"),
        (".agents/plugins/marketplace.json", "/plugins/0/source/path", ".codex-plugin/plugin.json"),
    ];
    for (marketplace, source, manifest) in marketplaces {
        let plugin = root.join(read(&root.join(marketplace)).pointer(source).unwrap().as_str().unwrap());
        assert_eq!(read(&plugin.join(manifest))["version"], env!("CARGO_PKG_VERSION"));
        assert_eq!(std::fs::read_to_string(plugin.join("skills/growthlog/SKILL.md")).unwrap(), SKILL);
    }
    let front_matter = &YamlLoader::load_from_str(SKILL.split("---\n").nth(1).unwrap()).unwrap()[0];
    assert_eq!(front_matter["name"].as_str(), Some("growthlog"));
    assert!(front_matter["description"].as_str().unwrap().len() <= 1024);
}
