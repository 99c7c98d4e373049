//! The question before a key or an app is revoked, with all that would end with it.

use maud::{Markup, html};

use crate::console::controls::Form;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::access::credential::{Credential, Scope};
use crate::domain::access::revocation::Revocation;
use crate::domain::ids::KeyId;
use crate::error::Result;

pub struct Revoke;

impl Page for Revoke {
    const SECTION: Section = frame::SETTINGS;
    type Data = Revocation;

    async fn read(request: &PageRequest) -> Result<Revocation> {
        request.admin().await?.plan_revocation(&KeyId(request.id().into())).await
    }

    fn render(view: &View, Revocation { credential, dependents, outlets, untraced_apps }: &Revocation) -> Markup {
        let form = view.form("revoke", &credential.id.0);
        let is_in_use = credential.id == view.credential.id;
        let consequences = html! {
            p { "Its very next call will fail, and its sign-ins end. What it wrote stays." }
            @if is_in_use { p.notice.warn { "You are signed in with it." } }
            @if credential.scope == Scope::Admin && view.has_members() {
                p { "Its open invitations lapse. Members who have accepted stay, so look through them in Settings too." }
            }
            @if *untraced_apps > 0 {
                p.notice.warn {
                    "Some apps were connected before growthlog recorded who connects them. They stay connected, "
                    "so look through the list in Settings too."
                }
            }
        };
        let go_ahead = if is_in_use { "Revoke and sign out" } else { "Revoke" };
        let fields = html! {
            @if !dependents.is_empty() {
                fieldset {
                    legend { "It made these, and they end with it" }
                    @for made in dependents { (keep_choice(view, &form, made)) }
                    p.muted.small {
                        "A key that you keep also keeps all that it made. "
                        @if !is_in_use { "The key that you are signed in with is always kept." }
                    }
                }
            }
            (parts::notifications::ending(view, &form, outlets))
            (parts::answers(go_ahead, &format!("{}#keys", view.link(frame::SETTINGS.path, &[]))))
        };
        let title = if credential.connection.is_some() { "Revoke this app?" } else { "Revoke this key?" };
        parts::question(title, &view.text(&credential.signature()), consequences, form.around(fields))
    }
}

/// The checkbox is named by the id of what it keeps.
pub fn keep_choice(view: &View, form: &Form, made: &Credential) -> Markup {
    let label = format!("Keep {} · {} · {}", view.text(&made.signature()), made.scope.name(), made.id);
    form.field(&label, &made.id.0).checkbox()
}
