//! People who come and go by e-mail, with no step by the operator.

mod deleting;
mod inviting;
mod limits;
mod notifications;
mod signing_in;
mod signing_up;

use std::net::IpAddr;

use axum::body::Body;
use axum::http::Request;
use growthlog::accounts;
use growthlog::domain::access::workspace::Workspace;
use growthlog::web::Peer;

use super::SETTINGS;
use super::browser::{Browser, Page};
use crate::support::smtp::MailServer;
use crate::support::{BASE_URL, Response, TestApp};

const SIGN_IN: &str = "/console/sign-in";
const ANNA: &str = "anna@example.com";
const BEN: &str = "ben@example.com";

/// A server with open sign-up. `app` is a workspace that the operator made there, with its admin key.
struct Host {
    app: TestApp,
    mail: MailServer,
}

impl Host {
    async fn new() -> Self {
        let mail = MailServer::start().await;
        let app = TestApp::with([
            ("GROWTHLOG_SMTP_URL", mail.url.as_str()),
            ("GROWTHLOG_MAIL_FROM", "growthlog <hello@example.com>"),
            ("GROWTHLOG_SIGNUP", "open"),
            ("GROWTHLOG_ALLOW_LOCAL_TARGETS", "true"),
        ])
        .await;
        // No quota's span ends during a test.
        app.travel_to("2030-01-07T09:00:00Z");
        Self { app, mail }
    }

    fn browser(&self) -> Browser<'static> {
        Browser::new(&self.app, None)
    }

    /// Posts an address as a script does, with no cookie and no origin.
    async fn ask_from(&self, caller: &str, path: &str, email: &str) -> Response {
        let request = Request::post(path)
            .extension(Peer(caller.parse::<IpAddr>().unwrap()))
            // Neither may count for anything.
            .header("host", "elsewhere.example")
            .header("x-forwarded-for", email);
        self.app.send(request.body(Body::from(serde_urlencoded::to_string([("email", email)]).unwrap())).unwrap()).await
    }

    async fn ask(&self, path: &str, email: &str) -> Response {
        self.ask_from("192.0.2.1", path, email).await
    }

    /// The path of the link in the one mail that has come, which must be to `address`.
    #[track_caller]
    fn mailed_link(&self, address: &str) -> String {
        let [mail] = &self.mail.take()[..] else { panic!("not exactly one mail") };
        assert_eq!(mail.to, [address]);
        mail.text.lines().find_map(|line| line.strip_prefix(BASE_URL)).expect("a link to this server").to_owned()
    }

    async fn link(&self, path: &str, address: &str) -> String {
        assert_eq!(self.ask(path, address).await.status, 200);
        self.mailed_link(address)
    }

    async fn sign_up(&self, address: &str, name: &str) -> Browser<'static> {
        let (link, mut browser) = (self.link("/signup", address).await, self.browser());
        browser.press(&link, "Create workspace", &[("name", name)]).await.shows(200, "Welcome to growthlog");
        browser
    }

    async fn invite(&self, admin: &mut Browser<'_>, address: &str, scope: &str) -> String {
        admin.press(SETTINGS, "Invite", &[("email", address), ("scope", scope)]).await.shows(200, "Invited");
        self.mailed_link(address)
    }

    async fn add_member(&self, admin: &mut Browser<'_>, address: &str, scope: &str) -> Browser<'static> {
        let (link, mut browser) = (self.invite(admin, address, scope).await, self.browser());
        assert_eq!(browser.press(&link, "Accept and sign in", &[]).await.address, "/console");
        browser
    }

    async fn signed_up(&self) -> Vec<Workspace> {
        self.app.app.store.workspaces().await.unwrap().into_iter().filter(|it| it.signed_up).collect()
    }

    /// The path of the page of a member, or of someone who is invited, in the oldest workspace that has them.
    async fn page_of(&self, address: &str) -> String {
        for workspace in self.app.app.store.workspaces().await.unwrap() {
            let members = accounts::members::list(&self.app.app, &workspace.id).await.unwrap();
            if let Some(member) = members.iter().find(|member| member.address.as_str() == address) {
                return format!("/console/members/{}", member.id);
            }
        }
        panic!("{address} is in no workspace")
    }

    /// The server, as the holder of a key that `admin` has just made calls it.
    async fn new_key(&self, admin: &mut Browser<'_>, scope: &str) -> TestApp {
        let page = admin.press(SETTINGS, "Create key", &[("name", "Agent"), ("scope", scope)]).await;
        self.app.holding(&page.new_key().unwrap())
    }
}

async fn home(browser: &mut Browser<'_>) -> Page {
    browser.open("/console").await
}
