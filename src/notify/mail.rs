//! Sending plain-text mail through the operator's SMTP server.

use std::time::Duration;

use lettre::message::header::ContentType;
use lettre::message::{Mailbox, Message};
use lettre::transport::smtp::AsyncSmtpTransportBuilder;
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use tokio::time::timeout;
use url::Url;

use crate::domain::place::host::names_loopback;
use crate::error::{Error, Result};

/// For the whole conversation with the mail server.
const PATIENCE: Duration = Duration::from_secs(8);
const DEFAULT_SENDER: &str = "growthlog <growthlog@localhost>";

pub struct Mailer {
    url: Url,
    from: Mailbox,
}

pub struct Mail<'a> {
    pub to: &'a str,
    pub subject: &'a str,
    pub text: &'a str,
    /// Letters, digits and `_`. A mail that is sent again has the same one, by which mailboxes drop the copy.
    pub id: &'a str,
}

/// Why a mail was not sent. The text never quotes the server's answer, which can hold an address.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unsent {
    #[error("That is not an e-mail address.")]
    BadAddress,
    #[error("The mail server could not be reached.")]
    Unreachable,
    #[error("The mail server refused the mail, with the code {0}.")]
    Refused(u16),
}

impl Mailer {
    /// `None` if no mail server is set.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>> {
        let from = variable("GROWTHLOG_MAIL_FROM");
        let Some(url) = variable("GROWTHLOG_SMTP_URL") else { return Ok(None) };
        let bad_url =
            || Error::invalid_input("GROWTHLOG_SMTP_URL", "must be like smtps://user:password@mail.example.com");
        let bad_sender = |_| Error::invalid_input("GROWTHLOG_MAIL_FROM", "must be like growthlog <hello@example.com>");
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "smtp" | "smtps") && url.has_host());
        let url = encrypted_by_default(url.ok_or_else(bad_url)?);
        let from = from.as_deref().unwrap_or(DEFAULT_SENDER).parse().map_err(bad_sender)?;
        Ok(Some(Self { url, from }))
    }

    /// The sender's address, unless its name says that nobody reads it.
    pub fn contact_address(&self) -> Option<String> {
        let name = self.from.email.user().to_lowercase().replace(['-', '_', '.'], "");
        (!name.contains("noreply") && !name.contains("donotreply")).then(|| self.from.email.to_string())
    }

    pub async fn send(&self, mail: &Mail<'_>) -> Result<(), Unsent> {
        let to: Address = mail.to.parse().map_err(|_| Unsent::BadAddress)?;
        let message = Message::builder()
            .from(self.from.clone())
            .to(to.into())
            .subject(mail.subject.replace(char::is_control, " "))
            .message_id(Some(format!("<{}@{}>", mail.id, self.from.email.domain())))
            .header(ContentType::TEXT_PLAIN)
            .body(mail.text.to_owned())
            .map_err(|_| Unsent::BadAddress)?;
        timeout(PATIENCE, self.transport()?.send(message)).await.map_err(|_| Unsent::Unreachable)??;
        Ok(())
    }

    /// Connects and signs in as for a mail, and sends none.
    pub async fn probe(&self) -> Result<(), Unsent> {
        timeout(PATIENCE, self.transport()?.test_connection()).await.map_err(|_| Unsent::Unreachable)??;
        Ok(())
    }

    /// It is built for each use, so that a cold start does not pay for its TLS set-up.
    fn transport(&self) -> Result<AsyncSmtpTransport<Tokio1Executor>, Unsent> {
        Ok(AsyncSmtpTransport::<Tokio1Executor>::from_url(self.url.as_str()).map(AsyncSmtpTransportBuilder::build)?)
    }
}

/// By itself, smtp:// would send the password and sign-in links in the clear.
fn encrypted_by_default(mut url: Url) -> Url {
    let is_on_this_machine = names_loopback(&format!("http://{}", url.host_str().unwrap_or_default()));
    if url.scheme() == "smtp" && url.query().is_none() && !is_on_this_machine {
        url.set_query(Some("tls=required"));
    }
    url
}

impl From<lettre::transport::smtp::Error> for Unsent {
    fn from(error: lettre::transport::smtp::Error) -> Self {
        error.status().map_or(Self::Unreachable, |code| Self::Refused(code.into()))
    }
}
