//! Drawing forms. One that was refused is drawn again with what was typed into it.

use maud::{Markup, html};

use super::fields::{Fields, NONCE};
use super::view::View;
use crate::domain::text::excerpt;

pub struct Form<'a> {
    view: &'a View<'a>,
    /// Which of [`super::forms`] takes it.
    job: &'a str,
    /// What it is about: an opportunity, an action, a key.
    id: &'a str,
}

impl View<'_> {
    pub fn form<'a>(&'a self, job: &'a str, id: &'a str) -> Form<'a> {
        Form { view: self, job, id }
    }
}

impl Form<'_> {
    pub fn around(&self, content: Markup) -> Markup {
        self.element("stack", content)
    }

    /// A form that is only its button.
    pub fn button(&self, label: &str, class: &str) -> Markup {
        self.element("one", html! { button class=(class) { (label) } })
    }

    /// Behind a heading that opens it. A refused form is open, so that it can be mended.
    pub fn folded(&self, heading: &str, content: Markup) -> Markup {
        html! { details.fold open[self.is_refused()] { summary { (heading) } (self.around(content)) } }
    }

    fn element(&self, class: &str, content: Markup) -> Markup {
        let view = self.view;
        // Naming the project keeps the form with it, even if the default changes before it is sent.
        let action = view.request.address(view.keeps, &view.project.slug);
        html! {
            form class=(class) method="post" action=(action) {
                input type="hidden" name="do" value=(self.job);
                @if !self.id.is_empty() { input type="hidden" name="id" value=(self.id); }
                input type="hidden" name=(NONCE) value=(view.nonce);
                (content)
            }
        }
    }

    pub fn is_refused(&self) -> bool {
        self.refused().is_some()
    }

    fn refused(&self) -> Option<&Fields> {
        self.view.sent.refused().filter(|form| form.get("do") == self.job && form.get("id") == self.id)
    }

    pub fn field<'a>(&'a self, label: &'a str, name: &'a str) -> Field<'a> {
        Field { label, name, typed: self.refused().map(|form| form.get(name)), ..Field::default() }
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
}

impl<'a> Field<'a> {
    /// Of a form that only changes the page's address.
    pub fn filter(view: &'a View, label: &'a str, name: &'a str) -> Self {
        Self { label, name, initial: view.request.query.get(name), ..Self::default() }
    }

    pub fn initial(self, initial: &'a str) -> Self {
        Self { initial, ..self }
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

    fn value(&self) -> &str {
        self.typed.unwrap_or(self.initial)
    }

    pub fn text(self, limit: usize) -> Markup {
        html! {
            label {
                (self.label)
                input type="text" name=(self.name) value=(excerpt(self.value(), limit)) maxlength=(limit)
                    placeholder=[self.example] list=[self.list] required[self.required];
            }
        }
    }

    pub fn lines(self, limit: usize) -> Markup {
        html! {
            label {
                (self.label)
                textarea name=(self.name) rows="2" maxlength=(limit) placeholder=[self.example]
                    required[self.required] {
                    (excerpt(self.value(), limit))
                }
            }
        }
    }

    pub fn date(self) -> Markup {
        self.typed_as("date", None)
    }

    pub fn number(self) -> Markup {
        self.typed_as("number", Some("any"))
    }

    fn typed_as(&self, kind: &str, step: Option<&str>) -> Markup {
        html! {
            label {
                (self.label)
                input type=(kind) name=(self.name) value=(excerpt(self.value(), 30)) step=[step]
                    required[self.required];
            }
        }
    }

    /// Each option is a value and its label.
    pub fn select<'o>(self, options: impl IntoIterator<Item = (&'o str, impl AsRef<str>)>) -> Markup {
        html! {
            label {
                (self.label)
                select name=(self.name) {
                    @for (value, label) in options {
                        option value=(value) selected[value == self.value()] { (label.as_ref()) }
                    }
                }
            }
        }
    }

    pub fn checkbox(self) -> Markup {
        html! {
            label {
                input type="checkbox" name=(self.name) value="true" checked[!self.value().is_empty()]; (self.label)
            }
        }
    }
}
