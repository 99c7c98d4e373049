//! Downloads. One that does not fit in a reply comes in parts. Where the next part starts is known only once a part
//! is made, and a file can hold no link, so it is left in a cookie for the page that leads on.

use axum::http::HeaderMap;
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_ENCODING, CONTENT_TYPE, SET_COOKIE};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::fields::Fields;
use super::forms::Done;
use super::frame::{self, Section};
use super::notice::Notice;
use super::page::Page;
use super::parts;
use super::request::PageRequest;
use super::view::View;
use crate::domain::digest::digest;
use crate::error::{Error, Result};
use crate::files::download;
use crate::files::export::Format;
use crate::web::{address, cookies};

pub const FILE: &str = "/console/download";
pub const PARTS: &str = "/console/download/parts";
pub const NEXT: &str = "/console/download/next";
const COOKIE: &str = "growthlog-download";
const COOKIE_LIFE: chrono::TimeDelta = chrono::TimeDelta::hours(1);

struct Kind {
    name: &'static str,
    format: Format,
    label: &'static str,
    extension: &'static str,
    media_type: &'static str,
}

const CSV: &str = "text/csv; charset=utf-8";
const KINDS: [Kind; 3] = [
    Kind {
        name: "everything",
        format: Format::Jsonl,
        label: "Everything, as JSONL",
        extension: "jsonl",
        media_type: "application/x-ndjson",
    },
    Kind {
        name: "opportunities",
        format: Format::OpportunitiesCsv,
        label: "Opportunities, as CSV",
        extension: "csv",
        media_type: CSV,
    },
    Kind { name: "actions", format: Format::ActionsCsv, label: "Actions, as CSV", extension: "csv", media_type: CSV },
];

fn kind(request: &PageRequest) -> Result<&'static Kind> {
    let known = KINDS.iter().find(|kind| kind.name == request.query.get("of"));
    known.ok_or_else(|| Error::invalid_input("of", "must be everything, opportunities or actions"))
}

fn part_number(request: &PageRequest) -> u16 {
    request.query.get("part").parse().unwrap_or(1)
}

/// Of the same download, at another part.
fn part_address(request: &PageRequest, path: &str, part: u16, cursor: &str) -> String {
    let [of, project] = ["of", "project"].map(|name| request.query.get(name));
    address::with_query(path, &[("of", of), ("project", project), ("part", &part.to_string()), ("cursor", cursor)])
}

/// Tells the cookie of this part from that of any other.
fn cookie_prefix(request: &PageRequest) -> String {
    digest(&["of", "project", "cursor"].map(|name| request.query.get(name)), 10)
}

pub fn links(view: &View) -> Markup {
    html! {
        div.row {
            @for kind in &KINDS {
                a.button href=(address::with_query(FILE, &[("of", kind.name), ("project", &view.project.slug)])) {
                    (kind.label)
                }
            }
        }
    }
}

pub async fn file(request: PageRequest) -> Response {
    make_file(&request).await.unwrap_or_else(|error| request.refusal(&error))
}

async fn make_file(request: &PageRequest) -> Result<Response> {
    let (admin, kind, app) = (request.admin().await?, kind(request)?, &request.visit.app);
    let project = admin.project(request.project())?;
    let (text, next) = download::read(app, project, kind.format, request.query.given("cursor")).await?;
    let is_part = request.query.given("part").is_some();
    if next.is_some() && !is_part {
        return Ok(Redirect::to(&part_address(request, PARTS, 1, "")).into_response());
    }
    let part = if is_part { format!("-part-{:04}", part_number(request)) } else { String::new() };
    let name = format!("{}-{}{part}.{}", project.slug, kind.name, kind.extension);
    let onward = format!("{}{}", cookie_prefix(request), next.unwrap_or_default());
    let headers = [
        (CONTENT_TYPE, kind.media_type.to_owned()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
        // Without it lambda_http takes a CSV file for text, and drops the byte order mark that spreadsheets need.
        (CONTENT_ENCODING, "identity".into()),
        (CACHE_CONTROL, "no-store".into()),
        (SET_COOKIE, cookies::set(COOKIE, &onward, COOKIE_LIFE, request.visit.base_url())),
    ];
    Ok((headers, text).into_response())
}

/// Leads on from the part that was just downloaded.
pub async fn next(request: PageRequest, headers: HeaderMap) -> Response {
    let cookie = cookies::get(&headers, COOKIE, request.visit.base_url()).unwrap_or_default();
    let number = part_number(&request);
    let address = match cookie.strip_prefix(&cookie_prefix(&request)) {
        None => part_address(&request, PARTS, number, request.query.get("cursor")) + "&early=true",
        Some("") => {
            let notice = Notice::new("That was the last part", "").saying("The download is complete.");
            return Done::at(frame::SETTINGS.path, notice).redirect(&request, &Fields::default(), &[]);
        }
        Some(cursor) => part_address(&request, PARTS, number.saturating_add(1), cursor),
    };
    Redirect::to(&address).into_response()
}

pub struct Parts;

impl Page for Parts {
    const SECTION: Section = frame::SETTINGS;
    type Data = Format;

    async fn read(request: &PageRequest) -> Result<Format> {
        request.admin().await?;
        Ok(kind(request)?.format)
    }

    fn render(view: &View, format: &Format) -> Markup {
        let request = view.request;
        let number = part_number(request);
        let [file, next] = [FILE, NEXT].map(|path| part_address(request, path, number, request.query.get("cursor")));
        html! {
            (parts::heading("Download in parts", "This project is too large for one file.", html! {}))
            section.card.stack.narrow {
                h2 { "Part " (number) }
                @if request.query.given("early").is_some() { p.notice.warn role="alert" { "Download this part first." } }
                @if *format == Format::Jsonl {
                    p { "Download each part, then join them in order:" }
                    pre { "cat " (view.project.slug) "-everything-part-*.jsonl > " (view.project.slug) ".jsonl" }
                } @else {
                    p { "Each part has its own headings, and opens by itself." }
                }
                div.row {
                    a.button.primary href=(file) { "Download part " (number) }
                    a.button rel="next" href=(next) { "Continue" }
                }
            }
        }
    }
}
