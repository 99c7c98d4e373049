//! Settings: the project, keys and connected apps, other projects, and downloads.

use futures_util::future::try_join4;
use maud::{Markup, html};

use super::welcome;
use crate::accounts::notifications::Outlets;
use crate::accounts::stripe::StripeStatus;
use crate::console::controls::hidden;
use crate::console::fields::SEEN;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::notifications;
use crate::console::request::{PageRequest, ROWS};
use crate::console::sent::Sent;
use crate::console::view::View;
use crate::console::{choices, download, parts, paths};
use crate::domain::access::credential::{Credential, MAX_NAME, Scope, Token};
use crate::domain::access::member::Member;
use crate::domain::access::sign_in;
use crate::error::{Code, Result};
use crate::web::address::{self, HOME};

const ABOUT_PROJECT: &str = "Its time zone decides when a day ends, and so what is due.";
const ABOUT_KEYS: &str = "Give each agent a key of its own, so that you can see who wrote what.";
const ABOUT_DATA: &str = "JSONL is the whole project, and can be imported elsewhere. CSV opens in a spreadsheet.";
const ABOUT_CUSTOMERS: &str = "When a buyer asks to be forgotten, erase all that was logged under their id.";
const ABOUT_IMPORT: &str = "Bring in a sheet that you kept, or an export of your CRM or address book.";
const ABOUT_PROJECTS: &str = "Each has its own opportunities, experiments and links.";

pub struct Settings;

pub struct ForAdmin {
    /// The live ones, newest first.
    credentials: Vec<Credential>,
    stripe: StripeStatus,
    outlets: Outlets,
    /// `None` if the server has no sign-in by e-mail, or the admin has only one project.
    members: Option<Vec<Member>>,
}

impl Page for Settings {
    const SECTION: Section = frame::SETTINGS;
    const KEEPS: &[&str] = &["cursor"];
    /// `None` for someone who is no admin.
    type Data = Option<ForAdmin>;

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let admin = match request.admin().await {
            Err(error) if error.code == Code::Forbidden => return Ok(None),
            admin => admin?,
        };
        let stripe = admin.stripe(admin.project(request.project())?, request.visit.base_url());
        let shows_members = request.visit.app.settings.has_mail_sign_in && admin.require_whole_workspace().is_ok();
        let members = async { if shows_members { admin.members().await.map(Some) } else { Ok(None) } };
        let notifications = admin.notifications(request.project())?;
        let (mut credentials, stripe, members, outlets) =
            try_join4(admin.credentials(), stripe, members, notifications.list()).await?;
        credentials.retain(|credential| credential.is_live(request.visit.app.now()));
        credentials.reverse();
        Ok(Some(ForAdmin { credentials, stripe, members, outlets }))
    }

    fn render(view: &View, for_admin: &Self::Data) -> Markup {
        html! {
            (parts::heading("Settings", "Projects, keys, connected apps and your data.", html! {}))
            @if let Sent::NewKey(key) = &view.sent { (new_key(view, key)) }
            @if let Sent::NewWebhookSecret(secret) = &view.sent { (notifications::new_secret(secret)) }
            @if let Some(ForAdmin { credentials, stripe, members, outlets }) = for_admin {
                (group("project", "This project", ABOUT_PROJECT, project(view)))
                (group("keys", "Keys and apps", ABOUT_KEYS, keys(view, credentials)))
                @if let Some(members) = members {
                    (group("members", "Members", parts::members::ABOUT, parts::members::list(view, members, credentials)))
                }
                (group("notifications", "Notifications", &notifications::about(view), notifications::targets(view, outlets)))
                (group("calendar", "Calendar", notifications::ABOUT_CALENDAR, notifications::calendars(view, outlets)))
                (group("stripe", "Your sales in Stripe", parts::stripe::ABOUT, parts::stripe::settings(view, stripe)))
                (group("data", "Download", ABOUT_DATA, download::links(view)))
                (group("customers", "Customers", ABOUT_CUSTOMERS, forget_customer(view)))
            } @else if view.credential.is_member {
                p.notice { "Only an admin can change settings, manage keys and members, or download data." }
            } @else {
                p.notice { "Sign in with an admin key to change settings, manage keys or download data." }
            }
            @if view.may(Scope::Write) {
                (group("import", "Import", ABOUT_IMPORT, html! { div.row { (parts::import_button(view)) } }))
            }
            (group("projects", "Projects", ABOUT_PROJECTS, projects(view, for_admin.is_some())))
            @if for_admin.is_some() && !view.is_confined() {
                (group("workspace", "Workspace", parts::members::about_workspace(view), parts::members::workspace(view)))
            }
            (parts::operator_line(&view.request.visit.app))
        }
    }
}

fn group(id: &str, title: &str, about: &str, content: Markup) -> Markup {
    html! { section.group id=(id) { div { h2 { (title) } p.muted.small { (about) } } div.card.stack { (content) } } }
}

fn forget_customer(view: &View) -> Markup {
    html! { div.row { a.button href=(view.link(paths::FORGET_CUSTOMER, &[])) { "Forget a customer…" } } }
}

fn new_key(view: &View, key: &Token) -> Markup {
    html! {
        section.card.stack.fresh role="status" {
            h2 { "Your new key" }
            p { "Copy it now. It is not stored, so it can’t be shown later." }
            pre #new-key { (key.reveal()) }
            details.fold {
                summary { "MCP settings with this key" }
                pre { (welcome::mcp_settings(view.request.visit.base_url(), &key.reveal(), None)) }
            }
        }
    }
}

fn project(view: &View) -> Markup {
    let form = view.form("zone", "");
    html! {
        (form.around(html! {
            div.inline {
                (form.field("Time zone", "timezone").initial(view.project.timezone.name())
                    .list("zones").required().text(50))
                button { "Save time zone" }
            }
        }))
        datalist #zones { @for zone in choices::zones() { option value=(zone); } }
        @if !view.is_confined() && view.workspace.default_project != view.project.id {
            div.row.apart {
                p.muted.small { "Calls that name no project go to another one." }
                (view.form("default", "").button("Make this the default", ""))
            }
        }
    }
}

fn keys(view: &View, credentials: &[Credential]) -> Markup {
    let credentials: Vec<_> = credentials.iter().filter(|credential| !credential.is_member).collect();
    let (shown, next) = view.request.page_of(&credentials, ROWS);
    let form = view.form("key", "");
    let projects = view.projects().map(|project| (project.id.0.as_str(), project.slug.as_str()));
    html! {
        @if credentials.is_empty() { p { "No keys or apps yet." } }
        ul.rows { @for credential in shown { (key(view, credential)) } }
        (parts::pager(view, next.as_deref(), "Older"))
        h3.parted { "Make a key" }
        (form.around(html! {
            div.fields {
                (form.field("Name", "name").example("Claude on my laptop").required().text(MAX_NAME))
                (form.field("Scope", "scope").initial("write").select(choices::SCOPES))
                (form.field("Project", "key_project").initial(&view.project.id.0).select(projects))
            }
            div.row.apart {
                @if view.is_confined() {
                    (hidden("only", "true"))
                    p.muted.small { "Like yours, it will be confined to this project." }
                } @else {
                    (form.field("Confine it to that project", "only").checkbox())
                }
                button.primary { "Create key" }
            }
        }))
    }
}

fn key(view: &View, credential: &Credential) -> Markup {
    let project = view.projects().find(|project| Some(&project.id) == credential.project.as_ref());
    let kind = match credential.connection {
        Some(_) => "Connected app",
        None if sign_in::is_for_links(credential) => "Sign-in links",
        None => "Key",
    };
    html! {
        li.action {
            div.what {
                p.name { (view.text(&credential.signature())) }
                p.meta {
                    span.tag { (kind) }
                    @if credential.id == view.credential.id { span.tag.good { "You" } }
                    span { (credential.scope.name()) }
                    @match project.filter(|_| credential.confined) {
                        Some(project) => span { "only " (project.slug) },
                        None => span { "all projects" },
                    }
                    span { (credential.id) }
                    (view.time(credential.created_at))
                }
            }
            a.button.slim.danger href=(view.link(&paths::revoke(&credential.id), &[])) { "Revoke…" }
        }
    }
}

fn projects(view: &View, is_admin: bool) -> Markup {
    let form = view.form("project", "");
    html! {
        ul.rows.projects {
            @for project in view.projects() {
                li {
                    a href=(address::with_query(HOME, &[("project", &project.slug)])) { (project.slug) }
                    @if project.id == view.workspace.default_project { span.tag { "Default" } }
                    small { (project.timezone.name()) }
                }
            }
        }
        @if is_admin && !view.is_confined() {
            h3.parted { "Make a project" }
            (form.around(html! {
                (hidden(&format!("{SEEN}projects"), &view.projects().count().to_string()))
                div.inline {
                    (form.field("Project name", "slug").example("my-product").required().text(50))
                    (form.field("Its zone", "timezone").initial(view.project.timezone.name())
                        .list("zones").required().text(50))
                    button { "Create project" }
                }
            }))
        }
    }
}
