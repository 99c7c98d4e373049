//! `/authorize`: asking the person who is signed in, and sending their answer to the client.

use axum::http::Uri;
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::{fetch, pages, reply};
use crate::accounts::connections::{self, ConsentRequest};
use crate::accounts::{self, Identity};
use crate::domain::access::credential::Token;
use crate::domain::access::oauth::client::Client;
use crate::domain::access::oauth::redirect::Destination;
use crate::domain::access::oauth::request::{AuthorizationRequest, Callback, Parameters};
use crate::domain::access::oauth::{Refusal, document};
use crate::error::{Code, Result};
use crate::web::{Posted, SignedIn, Visit, shell, signed_in};

#[derive(Deserialize)]
pub struct ConsentForm {
    decision: Button,
    #[serde(default)]
    project: String,
    #[serde(default)]
    scope: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Button {
    Allow,
    Deny,
}

pub async fn ask(session: SignedIn, uri: Uri) -> Result<Response, Response> {
    Ok(pages::consent(&read_request(&session, &uri).await?, page(&uri)))
}

/// The form is posted to the page's own address, so the request is checked again and nothing is kept in between.
pub async fn decide(session: SignedIn, uri: Uri, Posted(form): Posted<ConsentForm>) -> Result<Response, Response> {
    let request = read_request(&session, &uri).await?;
    let address = match form.decision {
        Button::Deny => request.callback.refusing(&Refusal::new("access_denied", "The user denied the request.")),
        Button::Allow => {
            let code = allow(&session.visit, &request, &form).await.map_err(|error| shell::refusal(&error))?;
            request.callback.granting(&code.reveal())
        }
    };
    Ok(leave_for(&address))
}

/// The sign-in is checked first, so that no stranger can make us fetch a document or send a browser anywhere.
async fn read_request(SignedIn { visit, token }: &SignedIn, uri: &Uri) -> Result<ConsentRequest, Response> {
    let signer = accounts::identify(&visit.app, token).await.map_err(|error| match error.code {
        Code::Unauthorized => signed_in::to_sign_in(page(uri)),
        _ => shell::refusal(&error),
    })?;
    let query = Parameters::parse(uri.query().unwrap_or_default().as_bytes());
    let client = client(visit, &signer, &query).await.map_err(|refusal| refuse(visit, &refusal, None))?;
    let callback = Callback::read(&query, &client, visit.base_url()).map_err(|it| refuse(visit, &it, None))?;
    let authorization =
        AuthorizationRequest::read(&query, visit.base_url()).map_err(|it| refuse(visit, &it, Some(&callback)))?;
    Ok(ConsentRequest { signer, client, callback, authorization })
}

async fn client(visit: &Visit, signer: &Identity, query: &Parameters) -> Result<Client, Refusal> {
    let id = query.required("client_id")?;
    if !document::is_url(id) {
        return Client::registered(id);
    }
    let url = document::address(id)?;
    let fetched = fetch::document(&url).await;
    connections::described_client(&visit.app, &signer.workspace.id, &url, fetched).await
}

async fn allow(visit: &Visit, request: &ConsentRequest, form: &ConsentForm) -> Result<Token> {
    connections::allow(&visit.app, visit.base_url(), request, &form.project, form.scope.parse()?).await
}

/// Anyone can register any site, so a redirect that nobody chose would lend our address to a phishing link.
fn refuse(visit: &Visit, refusal: &Refusal, callback: Option<&Callback>) -> Response {
    reply::log(visit, refusal);
    match callback {
        Some(callback) if callback.uri.destination() == Destination::Loopback => leave_for(&callback.refusing(refusal)),
        _ => reply::with_status(refusal, pages::refusal(refusal, callback)),
    }
}

fn leave_for(address: &str) -> Response {
    ([(CACHE_CONTROL, "no-store")], Redirect::to(address)).into_response()
}

fn page(uri: &Uri) -> &str {
    uri.path_and_query().map_or(uri.path(), |page| page.as_str())
}
