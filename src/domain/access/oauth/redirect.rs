//! Where an answer may be sent.

use std::fmt;

use url::Url;

use super::Refusal;
use crate::domain::place::host::is_loopback;

/// Schemes that a browser acts on itself, or that carry the code over a network. No app can claim them.
const NOT_AN_APPS: &str = "about android-app blob brave chrome chrome-extension content data devtools edge file \
    filesystem ftp ftps gopher http intent jar javascript ldap moz-extension resource sftp smb ssh telnet vbscript \
    view-source ws wss";

#[derive(Clone, Debug, PartialEq)]
pub struct RedirectUri {
    text: String,
    url: Url,
}

#[derive(Debug, PartialEq)]
pub enum Destination {
    Site,
    /// A port of the person's own machine.
    Loopback,
    /// Whichever app has claimed the scheme. The rest of the URI says nothing about who that is.
    App,
}

impl RedirectUri {
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let is_plain = !text.contains(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '\\' | '#'));
        let url = Url::parse(text).ok().filter(|url| is_plain && is_safe(url));
        url.map(|url| Self { text: text.to_owned(), url }).ok_or_else(|| {
            let rule = "A redirect URI must be https, http on loopback, or an app's own scheme like cursor://, \
                        with no user name and no fragment.";
            Refusal::new("invalid_redirect_uri", rule)
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether `asked` is this URI. The two must be equal, except for the port on loopback, where a program listens on
    /// whichever is free.
    pub fn admits(&self, asked: &Self) -> bool {
        let mut moved = self.url.clone();
        let may_move = self.destination() == Destination::Loopback && moved.set_port(asked.url.port()).is_ok();
        self.text == asked.text || (may_move && moved == asked.url)
    }

    pub fn destination(&self) -> Destination {
        match self.url.scheme() {
            "http" | "https" if is_loopback(&self.url) => Destination::Loopback,
            "https" => Destination::Site,
            _ => Destination::App,
        }
    }

    /// The URI with these parameters after its own.
    pub fn with<'a>(&self, parameters: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
        let mut url = self.url.clone();
        url.query_pairs_mut().extend_pairs(parameters);
        url.into()
    }
}

/// The part of it that a person can judge. A host is in ASCII, so that no look-alike letter can pass for another site.
impl fmt::Display for RedirectUri {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.destination() {
            Destination::App => write!(f, "{}://", self.url.scheme()),
            Destination::Site | Destination::Loopback => f.write_str(self.url.authority()),
        }
    }
}

fn is_safe(url: &Url) -> bool {
    let is_deliverable = match url.scheme() {
        "https" => true,
        "http" if is_loopback(url) => true,
        // Windows's own handlers begin with ms-.
        scheme => {
            !(url.cannot_be_a_base() || scheme.starts_with("ms-") || NOT_AN_APPS.split(' ').any(|it| it == scheme))
        }
    };
    is_deliverable && url.username().is_empty() && url.password().is_none()
}
