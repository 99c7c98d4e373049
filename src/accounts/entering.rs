//! Coming in by e-mail: asking for a link, and using it to sign in, to accept an invitation or to make a workspace.

use std::net::IpAddr;

use chrono_tz::Tz;
use futures_util::future::try_join_all;

use super::{credit, mailing, random_id, sign_ins, workspaces};
use crate::app::App;
use crate::domain::access::credential::Token;
use crate::domain::access::email::Email;
use crate::domain::access::mail_quota;
use crate::domain::access::mailed_link::{LinkSecret, MailedLink, Purpose};
use crate::domain::access::member::Member;
use crate::domain::access::workspace::{Workspace, workspace_name};
use crate::domain::ids::{KeyId, WorkspaceId};
use crate::error::{Code, Error, Result};
use crate::store::{AddressEntry, Attempt};

/// A request to be mailed a link.
pub struct LinkRequest<'a> {
    pub address: Email,
    /// As the gateway or the socket gives it.
    pub caller: Option<IpAddr>,
    pub base_url: &'a str,
    /// The page to go to once signed in.
    pub next: String,
}

/// What the holder of a link may do with it.
pub struct Offer {
    pub link: MailedLink,
    pub memberships: Vec<Membership>,
    pub may_sign_up: bool,
    entry: AddressEntry,
}

#[derive(Clone)]
pub struct Membership {
    pub workspace: Workspace,
    pub member: Member,
}

pub enum Choice {
    Enter(WorkspaceId),
    SignUp { name: String, project: String, zone: Tz },
}

pub struct Entered {
    pub session: Token,
    pub next: String,
}

/// It does not look the address up, so it can't answer one differently from another.
pub async fn ask_to_sign_up(app: &App, request: LinkRequest<'_>) -> Result<()> {
    let quotas = mail_quota::for_sign_up(&request.address, request.caller, app.now());
    mailing::take_quotas(app, &quotas).await?;
    let link = MailedLink::new(request.address, Purpose::SignUp, &request.next, app.now());
    mailing::send_link(app, request.base_url, &link, &quotas).await
}

/// An unknown address gets a mail too, with no link. So the answer, its time and its failures are those of a known one.
pub async fn ask_to_sign_in(app: &App, request: LinkRequest<'_>) -> Result<()> {
    let (address, now) = (request.address, app.now());
    let mut quotas = mail_quota::for_sign_in(&address, request.caller, now);
    mailing::take_quotas(app, &quotas).await?;
    if !app.store.address_entry(&address).await?.workspaces.is_empty() {
        let link = MailedLink::new(address, Purpose::SignIn, &request.next, now);
        return mailing::send_link(app, request.base_url, &link, &quotas).await;
    }
    let for_unknown = mail_quota::for_unknown_address(now);
    let is_silent = app.store.take_mail_quotas(&for_unknown).await?.is_some();
    if !is_silent {
        quotas.extend(for_unknown);
    }
    mailing::send_no_member(app, &address, is_silent, &quotas).await
}

/// It changes nothing, so a mail scanner may open the link.
pub async fn offer(app: &App, code: &str) -> Result<Offer> {
    read_offer(app, &LinkSecret::parse(code).ok_or_else(spent)?).await
}

/// Uses the link up, and opens a session. `earlier` is the session that the browser has now, which is closed.
pub async fn enter(app: &App, code: &str, choice: &Choice, earlier: Option<&Token>) -> Result<Entered> {
    let secret = LinkSecret::parse(code).ok_or_else(spent)?;
    let attempt = |()| async {
        let offer = read_offer(app, &secret).await?;
        Ok(match take_offer(app, &secret, &offer, choice).await? {
            Some(membership) => Attempt::Done((membership, offer.link.next)),
            None => Attempt::again("a busy address"),
        })
    };
    let (Membership { workspace, member }, next) = app.store.retry((), attempt).await?;
    let session = sign_ins::open_for(app, &workspace, &member.credential(app.now()), earlier).await?;
    Ok(Entered { session: session.ok_or_else(no_longer_a_member)?, next })
}

/// `None` if the offer was out of date.
async fn take_offer(app: &App, secret: &LinkSecret, offer: &Offer, choice: &Choice) -> Result<Option<Membership>> {
    let chosen = match choice {
        Choice::SignUp { name, project, zone } if offer.may_sign_up => {
            let mut workspace = workspaces::new_workspace(app, project, *zone)?;
            workspace.name = Some(workspace_name(name)?);
            workspace.signed_up = true;
            return sign_up(app, secret, offer, workspace).await;
        }
        // Another link made the workspace first, so this one leads into it.
        Choice::SignUp { .. } => offer.memberships.iter().find(|it| it.member.is_founder()),
        Choice::Enter(id) => offer.memberships.iter().find(|it| it.workspace.id == *id),
    };
    let chosen = chosen.ok_or_else(no_longer_a_member)?;
    let workspace = Workspace::in_service(Some(chosen.workspace.clone()))?;
    let is_taken = if chosen.member.has_accepted() {
        app.store.spend_mailed_link(secret).await?
    } else {
        app.store.accept_member(secret, &workspace, &chosen.member, app.now()).await?
    };
    Ok(is_taken.then(|| chosen.clone()))
}

async fn sign_up(
    app: &App,
    secret: &LinkSecret,
    offer: &Offer,
    mut workspace: Workspace,
) -> Result<Option<Membership>> {
    let member = Member::founder(KeyId(random_id("key")), offer.link.address.clone(), workspace.created_at);
    let account = credit::for_sign_up(app, &workspace.id, &member.address).await?;
    workspace.credit = account.posting.account.status();
    let is_made = app.store.sign_up(secret, &workspace, &member, &offer.entry, &account).await?;
    Ok(is_made.then_some(Membership { workspace, member }))
}

async fn read_offer(app: &App, secret: &LinkSecret) -> Result<Offer> {
    let link = app.store.mailed_link(secret, app.now()).await?.ok_or_else(spent)?;
    let entry = app.store.address_entry(&link.address).await?;
    let opened = entry.workspaces.iter().filter(|id| link.opens(id));
    let found = try_join_all(opened.map(|id| membership(app, id, &link.address))).await?;
    let memberships: Vec<_> = found.into_iter().flatten().collect();
    // An address has one workspace of its own at a time. It can be invited to any number of others.
    let has_own = memberships.iter().any(|it| it.member.is_founder());
    let may_sign_up = link.purpose == Purpose::SignUp && app.settings.is_signup_open && !has_own;
    if memberships.is_empty() && !may_sign_up {
        return Err(no_longer_a_member());
    }
    Ok(Offer { link, memberships, may_sign_up, entry })
}

async fn membership(app: &App, id: &WorkspaceId, address: &Email) -> Result<Option<Membership>> {
    // The workspace is read first. A later change to the member raises its version, and so fails the commit.
    let Some(workspace) = app.store.find_workspace(id).await? else { return Ok(None) };
    let Some(member) = app.store.member(id, address).await? else { return Ok(None) };
    let inviter = match member.invited_by.as_ref().filter(|_| !member.has_accepted()) {
        Some(inviter) => app.store.credential(id, inviter).await?,
        None => None,
    };
    Ok(member.may_enter(inviter.as_ref(), app.now()).then_some(Membership { workspace, member }))
}

fn spent() -> Error {
    Error::new(401, Code::Unauthorized, "This link has been used or has expired. Ask for another.")
}

fn no_longer_a_member() -> Error {
    let message = "This address is not in that workspace, or its invitation has lapsed. Ask an admin to invite you.";
    Error::new(401, Code::Unauthorized, message)
}
