//! Drawing forms. One that comes back is drawn again with what was typed into it.

use maud::{Markup, html};

use super::fields::{Fields, JOB, NONCE, SECRET, SEEN, SHOWN_AT, fingerprint};
use super::sent::{Sent, Setback};
use super::snapshot::Snapshot;
use super::view::View;
use crate::domain::text::excerpt;

/// The id of the form that has come back.
pub const RETURNED: &str = "returned";
/// Of a date, a time or a number.
const SHORT_FIELD: usize = 30;

pub struct Form<'a> {
    view: &'a View<'a>,
    /// Which of [`super::forms`] takes it.
    job: &'a str,
    /// What it is about: an opportunity, an action, a key.
    id: &'a str,
    snapshot: Option<&'a Snapshot>,
}

/// One of the choices of a `select`: its value, and its label.
pub type Choice = (String, String);

impl View<'_> {
    pub fn form<'a>(&'a self, job: &'a str, id: &'a str) -> Form<'a> {
        Form { view: self, job, id, snapshot: None }
    }

    /// A form that changes a record. Its fields start with the record's values, and it says which values it saw.
    pub fn form_on<'a>(&'a self, job: &'a str, snapshot: &'a Snapshot) -> Form<'a> {
        Form { view: self, job, id: &snapshot.id, snapshot: Some(snapshot) }
    }
}

pub fn hidden(name: &str, value: &str) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

/// Keeps the page's project in the address that a search or a filter leads to.
pub fn project_field(view: &View) -> Markup {
    html! { @if view.request.project().is_some() { (hidden("project", &view.project.slug)) } }
}

/// A whole form that was sent, for a page that can only offer to send it again.
pub fn carried(form: &Fields) -> Markup {
    html! { @for (name, value) in form.iter() { @if name != SECRET { (hidden(name, value)) } } }
}

impl Form<'_> {
    pub fn around(&self, content: Markup) -> Markup {
        self.element("stack", content)
    }

    /// A form that is only its button.
    pub fn button(&self, label: &str, class: &str) -> Markup {
        self.element("one", html! { button class=(class) { (label) } })
    }

    /// Behind a heading that opens it. One that has come back is open, so that it can be mended.
    pub fn folded(&self, heading: &str, content: Markup) -> Markup {
        html! { details.fold open[self.has_come_back()] { summary { (heading) } (self.around(content)) } }
    }

    fn element(&self, class: &str, content: Markup) -> Markup {
        let view = self.view;
        // Naming the project keeps the form with it, even if the default changes before it is sent.
        let action = view.request.address(view.keeps, &view.project.slug);
        html! {
            form id=[self.has_come_back().then_some(RETURNED)] class=(class) method="post" action=(action) {
                (hidden(JOB, self.job))
                @if !self.id.is_empty() { (hidden("id", self.id)) }
                (hidden(NONCE, &view.nonce))
                // On a page that has just said why a form came back, sending it again is a choice and not a slip.
                @if view.sent.form().is_none() { (hidden(SHOWN_AT, &fingerprint(view.request.full_address()))) }
                (self.seen_values())
                (content)
            }
        }
    }

    fn seen_values(&self) -> Markup {
        // A form keeps what it saw at first until the person has been told what changed since.
        let earlier = self.as_sent().filter(|_| !self.was_stale());
        html! {
            @for (name, current) in self.snapshot.into_iter().flat_map(Snapshot::fingerprints) {
                @let seen = earlier.and_then(|form| form.seen(name)).unwrap_or(&current);
                (hidden(&format!("{SEEN}{name}"), seen))
            }
        }
    }

    pub fn has_come_back(&self) -> bool {
        self.as_sent().is_some()
    }

    fn as_sent(&self) -> Option<&Fields> {
        self.view.sent.form().filter(|form| form.get(JOB) == self.job && form.get("id") == self.id)
    }

    fn was_stale(&self) -> bool {
        matches!(self.view.sent, Sent::Returned(Setback::Stale(_), _))
    }

    pub fn field<'a>(&'a self, label: &'a str, name: &'a str) -> Field<'a> {
        let stored = self.snapshot.and_then(|snapshot| snapshot.initial(name));
        let mut field = Field { label, name, initial: stored.unwrap_or_default(), ..Field::default() };
        let Some(sent) = self.as_sent() else { return field };
        // A field that the person left alone must show the newer value, or sending it again would put the old one back.
        let is_outdated = stored.is_some() && self.was_stale() && !sent.is_edited(name);
        if !is_outdated {
            field.typed = Some(sent.get(name));
        }
        field.is_at_fault = self.faulty_field(sent) == Some(name);
        field
    }

    /// The field that the refusal is about. A field is named by its argument's path, or by the last part of it.
    fn faulty_field(&self, sent: &Fields) -> Option<&str> {
        let path = self.view.sent.error()?.details.get("field")?.as_str()?;
        if sent.given(path).is_some() { Some(path) } else { path.rsplit('.').next() }
    }
}

#[derive(Default)]
pub struct Field<'a> {
    label: &'a str,
    name: &'a str,
    typed: Option<&'a str>,
    initial: &'a str,
    example: Option<&'a str>,
    list: Option<&'a str>,
    required: bool,
    is_at_fault: bool,
}

impl<'a> Field<'a> {
    /// One that shows this value even in a form that has come back.
    pub fn new(label: &'a str, name: &'a str, initial: &'a str) -> Self {
        Self { label, name, initial, ..Self::default() }
    }

    /// Of a form that only changes the page's address.
    pub fn filter(view: &'a View, label: &'a str, name: &'a str) -> Self {
        Self { label, name, typed: Some(view.request.query.get(name)), ..Self::default() }
    }

    pub fn initial(self, initial: &'a str) -> Self {
        Self { initial, ..self }
    }

    /// For a filter whose value the page has worked out, where the address gave none.
    pub fn showing(self, value: &'a str) -> Self {
        Self { typed: Some(value), ..self }
    }

    pub fn example(self, example: &'a str) -> Self {
        Self { example: Some(example), ..self }
    }

    /// Suggests the values of the `datalist` with this id.
    pub fn list(self, id: &'a str) -> Self {
        Self { list: Some(id), ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// A stored value is never cut. What was typed is, but only past what a browser lets anyone type.
    fn value(&self, limit: usize) -> String {
        match self.typed {
            Some(typed) => excerpt(&typed.replace("\r\n", "\n"), limit),
            None => self.initial.to_owned(),
        }
    }

    fn invalid(&self) -> Option<&str> {
        self.is_at_fault.then_some("true")
    }

    pub fn text(self, limit: usize) -> Markup {
        html! {
            label {
                (self.label)
                input type="text" name=(self.name) value=(self.value(limit)) maxlength=(limit)
                    placeholder=[self.example] list=[self.list] required[self.required] aria-invalid=[self.invalid()];
            }
        }
    }

    pub fn lines(self, limit: usize) -> Markup {
        html! {
            label {
                (self.label)
                textarea name=(self.name) rows="2" maxlength=(limit) placeholder=[self.example]
                    required[self.required] aria-invalid=[self.invalid()] {
                    (self.value(limit))
                }
            }
        }
    }

    pub fn date(self) -> Markup {
        self.input("date", None)
    }

    pub fn time(self) -> Markup {
        self.input("time", None)
    }

    pub fn number(self) -> Markup {
        self.input("number", Some("any"))
    }

    fn input(&self, kind: &str, step: Option<&str>) -> Markup {
        html! {
            label {
                (self.label)
                input type=(kind) name=(self.name) value=(self.value(SHORT_FIELD)) step=[step]
                    required[self.required] aria-invalid=[self.invalid()];
            }
        }
    }

    /// Each choice is a value and its label.
    pub fn select(self, choices: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Markup {
        let choices: Vec<_> = choices.into_iter().collect();
        let chosen = self.value(100);
        // Without its own option, a value would silently turn into the first choice.
        let is_unlisted = !chosen.is_empty() && choices.iter().all(|(value, _)| value.as_ref() != chosen);
        html! {
            label {
                (self.label)
                select name=(self.name) aria-invalid=[self.invalid()] {
                    @for (value, label) in &choices {
                        option value=(value.as_ref()) selected[value.as_ref() == chosen] { (label.as_ref()) }
                    }
                    @if is_unlisted { option value=(chosen) selected { (chosen) } }
                }
            }
        }
    }

    pub fn checkbox(self) -> Markup {
        let is_checked = !self.value(SHORT_FIELD).is_empty();
        html! { label { input type="checkbox" name=(self.name) value="true" checked[is_checked]; (self.label) } }
    }
}
