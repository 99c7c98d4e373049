//! The question before a customer is forgotten.

use maud::{Markup, html};

use crate::calls::views::ActionView;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::{parts, records};
use crate::domain::limits::CustomerId;
use crate::error::Result;

pub struct ForgetCustomer;

impl Page for ForgetCustomer {
    const SECTION: Section = frame::SETTINGS;
    /// The customer of the `action` that the address names. Their own id stays out of addresses, and so out of logs.
    type Data = Option<String>;

    async fn read(request: &PageRequest) -> Result<Option<String>> {
        let Some(id) = request.query.given("action") else { return Ok(None) };
        let action = records::read::<ActionView>(request, id).await?;
        Ok(action.outcome.and_then(|outcome| outcome.customer))
    }

    fn render(view: &View, customer: &Option<String>) -> Markup {
        let consequences = html! {
            p { "This erases every action whose outcome has this customer, and the figures change to match." }
            p { "Their opportunity stays. Backups and earlier downloads keep their copies." }
        };
        let form = view.form("forget-customer", "");
        let id = form.field("Their id, exactly as it was logged", "customer");
        let answer = form.around(html! {
            (id.initial(customer.as_deref().unwrap_or_default()).required().text(CustomerId::LIMIT))
            (parts::answers("Forget for good", &view.link(frame::ACTIVITY.path, &[])))
        });
        let about = "A customer is your own id for a buyer, or Stripe’s.";
        parts::question("Forget a customer?", about, consequences, parts::for_admin(view, answer))
    }
}
