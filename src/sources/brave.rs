//! Web and news results from Brave Search, the one source that is paid for.

use chrono::{Days, Utc};
use reqwest::RequestBuilder;
use serde_json::Value;
use url::Url;

use super::http::{Answer, Http};
use super::item::{from_html, read_all, text_in, time, unescaped};
use super::{Failure, Item, Reason, Search};

const MAX_QUERY_CHARS: usize = 400;
const MAX_QUERY_WORDS: usize = 50;
const COUNTRIES: &str = "ALL AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT \
    RU SA SE TR TW US ZA";
const LANGUAGES: &str = "ar bg bn ca cs da de en en-gb es et eu fi fr gl gu he hi hr hu is it jp kn ko lt lv ml mr ms \
    nb nl pa pl pt-br pt-pt ro ru sk sl sr sv ta te th tr uk vi zh-hans zh-hant";

pub struct Brave {
    origin: String,
    key: Option<String>,
}

impl Brave {
    pub fn new(origin: Option<String>, key: Option<String>) -> Self {
        Self { origin: origin.unwrap_or_else(|| "https://api.search.brave.com".into()), key }
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    pub async fn web(&self, http: &Http, search: &Search) -> Result<Vec<Item>, Failure> {
        // Only `web` is read, so the videos, places and other sections are not asked for.
        let request =
            self.request(http, "web", search)?.query(&[("count", &*search.page_size(20)), ("result_filter", "web")]);
        let answer = Answer::to(request).await?;
        let page = success(&answer)?;
        // With no results there is no `web`, so the rest must show that this is a search's answer at all.
        if page["web"].is_null() && (page["type"] == "search" || page["query"].is_object()) {
            return Ok(Vec::new());
        }
        read_all(&page["web"]["results"], item)
    }

    pub async fn news(&self, http: &Http, search: &Search) -> Result<Vec<Item>, Failure> {
        let request = self.request(http, "news", search)?.query(&[("count", search.page_size(50))]);
        read_all(&success(&Answer::to(request).await?)?["results"], item)
    }

    fn request(&self, http: &Http, index: &str, search: &Search) -> Result<RequestBuilder, Failure> {
        let key = self.key.as_ref().ok_or_else(|| {
            Failure::new(Reason::NotConfigured, "Brave Search is not set up. The operator sets GROWTHLOG_BRAVE_KEY.")
        })?;
        // The range ends tomorrow so that it holds all of today, in any time zone.
        let tomorrow = Utc::now().date_naive() + Days::new(1);
        let parameters = [
            ("q", Some(query(search)?)),
            ("country", search.country.as_deref().map(country).transpose()?),
            ("search_lang", search.language.as_deref().map(language).transpose()?),
            ("freshness", search.since.map(|since| format!("{}to{tomorrow}", since.date_naive()))),
            // A product's name would be "corrected" to a common word, and that searched for instead.
            ("spellcheck", Some("false".into())),
        ];
        Ok(http
            .client()
            .get(format!("{}/res/v1/{index}/search", self.origin))
            .header("accept", "application/json")
            .header("x-subscription-token", key)
            .query(&parameters))
    }
}

fn query(search: &Search) -> Result<String, Failure> {
    let query = match &search.site {
        Some(text) => format!("site:{} {}", site(text)?, search.query),
        None => search.query.clone(),
    };
    if query.chars().count() > MAX_QUERY_CHARS || query.split_whitespace().count() > MAX_QUERY_WORDS {
        let limits = format!("{MAX_QUERY_CHARS} characters and {MAX_QUERY_WORDS} words");
        return Err(invalid(format!("`query` is too long: together with `site` it may have {limits}.")));
    }
    Ok(query)
}

/// A domain and perhaps a path, as one word that can hold no further operator.
fn site(text: &str) -> Result<String, Failure> {
    let address = text.split_once("://").map_or(text, |(_, address)| address);
    Url::parse(&format!("https://{address}"))
        .ok()
        .filter(|url| !address.contains(char::is_whitespace) && url.domain().is_some_and(|name| name.contains('.')))
        .map(|url| format!("{}{}", url.authority(), url.path().trim_end_matches('/')))
        .filter(|site| site.chars().all(|c| c.is_ascii_alphanumeric() || "./-_~%".contains(c)))
        .ok_or_else(|| invalid("`site` must be one domain, such as reddit.com or reddit.com/r/rust."))
}

fn country(text: &str) -> Result<String, Failure> {
    let code = text.to_uppercase();
    listed(COUNTRIES, if code == "UK" { "GB" } else { &code })
        .ok_or_else(|| invalid(format!("`country` must be one of: {COUNTRIES}.")))
}

/// Brave's code for a language tag. It has few regional ones, none for Chinese or Portuguese as a whole, and its own
/// for Japanese.
fn language(text: &str) -> Result<String, Failure> {
    let tag = text.to_lowercase().replace('_', "-");
    let mut subtags = tag.split('-');
    let nearest = match (subtags.next().unwrap_or_default(), subtags.next()) {
        ("ja", _) => "jp",
        ("no" | "nn", _) => "nb",
        ("zh", Some("hant" | "tw" | "hk" | "mo")) => "zh-hant",
        ("zh", _) => "zh-hans",
        ("pt", None) => "pt-br",
        ("pt", Some(_)) => "pt-pt",
        (language, _) => language,
    };
    listed(LANGUAGES, &tag)
        .or_else(|| listed(LANGUAGES, nearest))
        .ok_or_else(|| invalid(format!("`language` must be one of: {LANGUAGES}.")))
}

fn listed(codes: &str, code: &str) -> Option<String> {
    codes.split(' ').find(|&listed| listed == code).map(str::to_owned)
}

fn invalid(error: impl Into<String>) -> Failure {
    Failure::new(Reason::InvalidInput, error)
}

/// The status says too little: a bad key is a 422 like a bad parameter, and a spent quota a 429 like a burst.
fn success(answer: &Answer) -> Result<&Value, Failure> {
    let code = text_in(&answer.json["error"], &["code"]);
    if code == "QUOTA_LIMITED" || answer.status == 402 {
        let error = "This server's plan with Brave Search is used up. Its operator can raise it.";
        Err(Failure::new(Reason::UpstreamAccount, error))
    } else if code.starts_with("SUBSCRIPTION_") || code == "OPTION_NOT_IN_PLAN" || answer.is_denied() {
        Err(Failure::bad_credential("GROWTHLOG_BRAVE_KEY"))
    } else if answer.status == 429 {
        // One wait for each of the plan's windows, the second's first and then the month's.
        let reset = answer.header("x-ratelimit-reset").and_then(|waits| waits.split(',').next()?.parse().ok());
        Err(Failure::rate_limited(answer.retry_after().or(reset)))
    } else {
        answer.success()
    }
}

fn item(result: &Value) -> Option<Item> {
    let title = text_in(result, &["title"]).replace("<strong>", "").replace("</strong>", "");
    let description = from_html(text_in(result, &["description"]));
    Item::new(result["url"].as_str()?, &unescaped(&title), &description, time(&result["page_age"]))
}
