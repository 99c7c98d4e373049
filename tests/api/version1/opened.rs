//! The three ways to open what version 1 wrote, behind one way to call it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Stdio};

use axum::body::Body;
use axum::http::Request;
use flate2::read::GzDecoder;
use serde_json::Value;

use super::{SEEN, case, text};
use crate::support::laptop::Laptop;
use crate::support::{BASE_URL, Response, TestApp};

/// The built command runs on this machine's clock, and these fields depend on the day.
const BY_THE_DAY: [&str; 5] = ["today", "due", "upcoming", "pace_needed", "pace_so_far"];

pub struct Opened {
    server: Server,
    /// An admin's key.
    pub key: String,
    /// Fields that can't be the same in this way of opening it.
    pub ignored: Vec<&'static str>,
}

enum Server {
    Router(TestApp),
    Command { process: Child, address: String },
}

/// A laptop whose data folder holds the frozen file.
pub fn frozen_laptop() -> Laptop {
    let laptop = Laptop::new();
    fs::create_dir(laptop.path("data")).unwrap();
    let mut packed = GzDecoder::new(File::open(case("growthlog.db.gz")).unwrap());
    io::copy(&mut packed, &mut File::create(laptop.path("data/growthlog.db")).unwrap()).unwrap();
    laptop
}

/// A table that holds the frozen items, at the moment after they were recorded.
pub async fn frozen_table() -> TestApp {
    edited_table(|lines| lines).await
}

/// The same, after `edit` has changed the text of the items.
pub async fn edited_table(edit: impl Fn(String) -> String) -> TestApp {
    let lines = edit(fs::read_to_string(case("items.jsonl")).unwrap());
    let items: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let app = TestApp::on_items(&items, text(&SEEN["workspace"]), text(&SEEN["keys"]["owner"])).await;
    app.travel_to(text(&SEEN["recorded_at"]));
    app
}

impl Opened {
    pub fn in_process(app: &TestApp) -> Self {
        Self { server: Server::Router(app.clone()), key: app.key.clone(), ignored: Vec::new() }
    }

    pub fn serving(laptop: &Laptop, key: &str) -> Self {
        let mut command = laptop.command(&["serve", "--listen", "127.0.0.1:0"]);
        let mut process = command.env("GROWTHLOG_PUBLIC_URL", BASE_URL).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let greeting = lines.find(|line| line.contains("http://127.0.0.1:")).expect("the server should start");
        let address = greeting.split_whitespace().find(|word| word.starts_with("http://")).unwrap().to_owned();
        // A full pipe would stop the server.
        std::thread::spawn(move || lines.count());
        Self { server: Server::Command { process, address }, key: key.into(), ignored: BY_THE_DAY.into() }
    }

    pub async fn send(&self, request: Request<String>) -> Response {
        let address = match &self.server {
            Server::Router(app) => return app.send(request.map(Body::from)).await,
            Server::Command { address, .. } => address,
        };
        let (parts, body) = request.into_parts();
        let client = growthlog::net::client().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let request = client.request(parts.method, format!("{address}{}", parts.uri));
        let reply = request.headers(parts.headers).body(body).send().await.unwrap();
        let (status, headers) = (reply.status().as_u16(), reply.headers().clone());
        let text = reply.text().await.unwrap();
        let json = serde_json::from_str(&text).unwrap_or_default();
        Response { status, headers, text, json }
    }

    pub async fn call_with(&self, key: &str, tool: &str, arguments: &Value) -> Response {
        let request = Request::post(format!("/v1/tools/{tool}")).header("authorization", format!("Bearer {key}"));
        self.send(request.body(arguments.to_string()).unwrap()).await
    }

    /// The result of a call that must succeed.
    pub async fn ok(&self, tool: &str, arguments: &Value) -> Value {
        let response = self.call_with(&self.key, tool, arguments).await;
        assert_eq!(response.status, 200, "{tool} {arguments} gave {}", response.text);
        response.json
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        if let Server::Command { process, .. } = &mut self.server {
            _ = process.kill();
            _ = process.wait();
        }
    }
}
