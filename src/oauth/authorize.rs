//! `/authorize`: asking the person who is signed in, and sending their answer to the client.

use axum::http::Uri;
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::{fetch, pages, reply};
use crate::accounts::Identity;
use crate::console::guard::Posted;
use crate::console::session::SignedIn;
use crate::console::{shell, sign_in};
use crate::domain::access::credential::{SECRET_WIDTH, Scope, Token};
use crate::domain::access::oauth::client::Client;
use crate::domain::access::oauth::code::{self, Consent};
use crate::domain::access::oauth::redirect::Destination;
use crate::domain::access::oauth::request::{Asked, Callback, Parameters};
use crate::domain::access::oauth::{Refusal, document};
use crate::error::{Code, Error, Result};
use crate::http::Visit;
use crate::random;

/// A sound request, and the person who is to answer it.
pub struct Question {
    pub signer: Identity,
    pub client: Client,
    pub callback: Callback,
    /// The most that the client asked for and the signer has.
    pub widest: Scope,
    challenge: String,
}

#[derive(Deserialize)]
pub struct Answer {
    decision: Decision,
    #[serde(default)]
    project: String,
    #[serde(default)]
    scope: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Allow,
    Deny,
}

pub async fn ask(session: SignedIn, uri: Uri) -> Result<Response, Response> {
    Ok(pages::consent(&question(&session, &uri).await?, page(&uri)))
}

/// The form is posted to the page's own address, so the request is checked again and nothing is kept in between.
pub async fn decide(session: SignedIn, uri: Uri, Posted(answer): Posted<Answer>) -> Result<Response, Response> {
    let question = question(&session, &uri).await?;
    let address = match answer.decision {
        Decision::Deny => question.callback.refusing(&Refusal::new("access_denied", "The user denied the request.")),
        Decision::Allow => {
            let code = allow(&session.visit, &question, &answer).await.map_err(|error| shell::refusal(&error))?;
            question.callback.granting(&code.reveal())
        }
    };
    Ok(leave_for(&address))
}

/// The sign-in is checked first, so that no stranger can make us fetch a document or send a browser anywhere.
async fn question(SignedIn { visit, token }: &SignedIn, uri: &Uri) -> Result<Question, Response> {
    let signer = visit.app.identify(token).await.map_err(|error| match error.code {
        Code::Unauthorized => sign_in::redirect(page(uri)),
        _ => shell::refusal(&error),
    })?;
    let query = Parameters::parse(uri.query().unwrap_or_default().as_bytes());
    let client = client(&query).await.map_err(|refusal| refuse(visit, &refusal, None))?;
    let callback = Callback::read(&query, &client, visit.base_url()).map_err(|it| refuse(visit, &it, None))?;
    let asked = Asked::read(&query, visit.base_url()).map_err(|it| refuse(visit, &it, Some(&callback)))?;
    let widest = asked.scope.min(signer.credential.scope);
    Ok(Question { signer, client, callback, widest, challenge: asked.challenge })
}

async fn client(query: &Parameters) -> Result<Client, Refusal> {
    let id = query.required("client_id")?;
    if document::is_url(id) { fetch::client(id).await } else { Client::registered(id) }
}

async fn allow(visit: &Visit, question: &Question, answer: &Answer) -> Result<Token> {
    let (Identity { workspace, credential }, store, now) = (&question.signer, &visit.app.store, visit.app.now());
    let project = workspace.project(&answer.project, credential.only_project())?;
    let scope: Scope = answer.scope.parse()?;
    if scope > question.widest {
        return Err(Error::forbidden(format!("You can give this app the scope {} at most.", question.widest.name())));
    }
    // Redeeming checks it again, but only here can the person be told.
    store.require_room(&workspace.id, now).await?;
    let code = Token {
        workspace: workspace.id.clone(),
        project: project.id.clone(),
        key: credential.id.clone(),
        secret: random::text(SECRET_WIDTH),
        audience: Some(code::audience(visit.base_url())),
    };
    let consent = Consent {
        client_id: question.client.id.clone(),
        client_name: question.client.name.clone(),
        redirect_uri: question.callback.uri.as_str().to_owned(),
        challenge: question.challenge.clone(),
        scope,
        expires: now + code::LIFETIME,
    };
    store.add_consent(&code, &consent, now).await?;
    Ok(code)
}

/// Anyone can register any site, so a redirect that nobody chose would lend our address to a phishing link.
fn refuse(visit: &Visit, refusal: &Refusal, callback: Option<&Callback>) -> Response {
    let status = reply::status(visit, refusal);
    match callback {
        Some(callback) if callback.uri.destination() == Destination::Loopback => leave_for(&callback.refusing(refusal)),
        _ => (status, pages::refusal(refusal, callback)).into_response(),
    }
}

fn leave_for(address: &str) -> Response {
    ([(CACHE_CONTROL, "no-store")], Redirect::to(address)).into_response()
}

fn page(uri: &Uri) -> &str {
    uri.path_and_query().map_or(uri.path(), |page| page.as_str())
}
