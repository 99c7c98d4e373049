//! Clients whose id is a URL. The guard is tested as a pure function, and the download against a loopback server.

use std::io::ErrorKind;

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;
use growthlog::accounts::connections::described_client;
use growthlog::domain::access::address_guard::{AddressGuard, is_public};
use growthlog::domain::access::oauth::document::{FetchFailure, address, client};
use growthlog::oauth::fetch::download;

use super::*;

#[test]
fn only_addresses_on_the_open_internet_are_public() {
    let private = "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.1 169.254.169.254 \
                   172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.19.0.1 198.51.100.1 203.0.113.1 \
                   224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 \
                   64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: 3fff::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
    let public = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.169.0.0 \
                  198.20.0.0 223.255.255.255 2001:200::1 2606:4700::1 64:ff9b::11.0.0.0";
    for (addresses, expected) in [(private, false), (public, true)] {
        addresses.split(' ').for_each(|it| assert_eq!(is_public(it.parse().unwrap()), expected, "{it}"));
    }
}

#[test]
fn an_id_must_be_a_plain_https_url_with_a_host_name_and_a_path() {
    assert!(address("https://agent.example.com/oauth/client.json").is_ok());
    let unfit = "http://a.example.com/c https://a.example.com https://a.example.com/ https://a.example.com/x/../c \
                 https://u@a.example.com/c https://a.example.com/c#x https://127.0.0.1/c https://2130706433/c \
                 https://[::1]/c file:///c";
    unfit.split(' ').for_each(|id| assert!(address(id).is_err(), "{id}"));
}

#[test]
fn a_document_must_name_its_own_url_and_safe_redirect_uris() {
    let url = address("https://agent.example.com/client.json").unwrap();
    let read = |id: &str, uri: &str| {
        client(&url, json!({ "client_id": id, "client_name": "Agent", "redirect_uris": [uri] }).to_string().as_bytes())
    };
    let found = read(url.as_str(), CALLBACK).unwrap();
    assert_eq!((&*found.id, &*found.name, found.redirect_texts()), (url.as_str(), "Agent", vec![CALLBACK]));
    assert!(read("https://other.example.com/client.json", CALLBACK).is_err());
    assert!(read(url.as_str(), "javascript:alert(1)").is_err());
    assert!(client(&url, b"<html>").is_err());
}

#[tokio::test]
async fn a_download_follows_no_redirect_and_is_small() {
    let routes = Router::new()
        .route("/fits", get(async || " ".repeat(16 << 10)))
        .route("/large", get(async || " ".repeat((16 << 10) + 1)))
        .route("/moved", get(async || Redirect::temporary("/fits")));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = listener.local_addr().unwrap();
    tokio::spawn(async { axum::serve(listener, routes).await.unwrap() });
    let guard = AddressGuard { allows_local: true };
    let get = async |path| download(&format!("http://{server}/{path}").parse().unwrap(), guard).await;
    assert_eq!(get("fits").await.unwrap().len(), 16 << 10);
    assert!(get("large").await.unwrap_err().refusal().description.contains("over 16 KiB"));
    assert!(get("moved").await.unwrap_err().refusal().description.contains("HTTP 307"));
}

#[tokio::test]
async fn a_document_on_this_machine_is_never_asked_for() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let client_id = format!("https://localhost:{}/client.json", listener.local_addr().unwrap().port());
    let flow = Flow { client_id, ..Flow::new().await };
    let page = flow.ask(&[]).await;
    assert!(page.status == 400 && page.text.contains("not at a public address"), "{}", page.text);
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    let forged = Flow { cookie: format!("{}0000", &flow.cookie[..flow.cookie.len() - 4]), ..flow };
    assert!(forged.ask(&[]).await.header("location").starts_with("/console/sign-in"), "the sign-in comes first");
}

#[tokio::test]
async fn the_last_good_copy_stands_in_while_a_document_is_unreachable_but_not_once_it_is_gone() {
    // No document is ever fetched from this machine, so this one is unreachable.
    let url = address("https://localhost/client.json").unwrap();
    let flow = Flow { client_id: url.to_string(), ..Flow::new().await };
    let after = async |app: &TestApp, fetched| described_client(&app.app, &app.workspace, &url, fetched).await;
    assert_eq!(flow.ask(&[]).await.status, 400);
    for name in ["Old name", "New name"] {
        let document = json!({ "client_id": url.as_str(), "client_name": name, "redirect_uris": [CALLBACK] });
        after(&flow.app, Ok(document.to_string().into_bytes())).await.unwrap();
    }

    let flow = Flow { app: flow.app.cold(), ..flow };
    assert!(flow.works(&flow.connect().await).await);
    assert_eq!(flow.apps().await[0].name, "New name");
    for (status, stands_in) in [(403, true), (429, true), (503, true), (301, false), (404, false), (410, false)] {
        assert_eq!(after(&flow.app, Err(FetchFailure::of_status(status))).await.is_ok(), stands_in, "{status}");
    }
    assert!(after(&flow.app.another_workspace().await, Err(FetchFailure::of_status(403))).await.is_err());
}

#[tokio::test]
async fn claude_is_known_even_if_its_document_has_always_been_refused() {
    let app = TestApp::new().await;
    let blocked = async |id: &str| {
        described_client(&app.app, &app.workspace, &address(id).unwrap(), Err(FetchFailure::of_status(403))).await
    };
    let hosted = blocked("https://claude.ai/oauth/mcp-oauth-client-metadata").await.unwrap();
    assert_eq!(hosted.redirect_texts(), ["https://claude.ai/api/mcp/auth_callback"]);
    assert_eq!(blocked("https://claude.ai/oauth/claude-code-client-metadata").await.unwrap().name, "Claude Code");
    assert!(blocked("https://claude.ai/oauth/another").await.unwrap_err().description.contains("HTTP 403"));
}
