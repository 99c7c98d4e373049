//! A connected app's tokens, and how they rotate.
//!
//! They are numbered, and each is a hash of its number, a root secret that only the app has, and a salt that only the
//! store has. So refreshes that race all get the same answer, and a retired token is known without a list of them.

use chrono::{SubsecRound, TimeDelta};
use serde::{Deserialize, Serialize};

use super::Refusal;
use crate::domain::access::credential::{Credential, SECRET_WIDTH, Scope, Secret, Token, derived_secret};
use crate::domain::digest::{self, digest};
use crate::domain::time::Time;

const ACCESS_LIFETIME: TimeDelta = TimeDelta::hours(1);
/// A connection lapses when it has not been refreshed for this long.
const IDLE_LIFETIME: TimeDelta = TimeDelta::days(90);
/// How long a refresh token still answers after its first use. Two windows of one agent each hold a copy, and the
/// second may not need its own for most of an access token's life.
const GRACE: TimeDelta = TimeDelta::hours(1);
/// These two keep the credential's item within one write unit.
const ACCESS_TOKENS_KEPT: usize = 3;
const ROTATIONS_KEPT: usize = 6;
const CLIENT_WIDTH: usize = 12;

/// What a credential has besides, if an app got it through OAuth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    /// A digest of the client's id, since the id can be long.
    client: String,
    salt: String,
    /// The number of the current tokens.
    pub turn: u32,
    /// When the latest rotations were, in Unix seconds, the newest first.
    rotated: Vec<i64>,
    /// False for a connection that version 0.1 made, whose tokens come from a plain digest.
    #[serde(default)]
    hmac: bool,
}

pub struct RefreshToken {
    /// Its proof is among the credential's secrets, and expires when the connection lapses.
    pub root: Token,
    turn: u32,
    seal: String,
}

pub struct Tokens {
    pub access: String,
    pub refresh: String,
    pub expires_in: i64,
    pub scope: Scope,
}

/// A connected app's credential, opened with its root secret.
pub struct OpenConnection<'a> {
    credential: Credential,
    connection: Connection,
    root: Token,
    base_url: &'a str,
}

#[derive(Debug, PartialEq)]
pub enum Age {
    Current,
    /// Used within the grace, as by another window of the same agent.
    InGrace,
    /// Used before that: someone else has a copy.
    Retired,
}

fn root_audience(base_url: &str) -> String {
    format!("refresh {base_url}")
}

pub fn unknown() -> Refusal {
    Refusal::invalid_grant("The refresh token is unknown, revoked or expired.")
}

impl Connection {
    pub fn is_with(&self, client_id: &str) -> bool {
        self.client == digest(&[client_id], CLIENT_WIDTH)
    }
}

impl RefreshToken {
    pub fn parse(text: &str, base_url: &str) -> Option<Self> {
        let (root, rest) = text.split_once('.')?;
        let (turn, seal) = rest.split_once('.')?;
        let root = Token::parse(root, Some(&root_audience(base_url)))?;
        Some(Self { root, turn: turn.parse().ok()?, seal: seal.to_owned() })
    }
}

impl<'a> OpenConnection<'a> {
    /// Makes a new credential, with the token that addresses it, into an app's.
    pub fn begin(credential: Credential, token: Token, client_id: &str, salt: String, base_url: &'a str) -> Self {
        let connection =
            Connection { client: digest(&[client_id], CLIENT_WIDTH), salt, turn: 0, rotated: Vec::new(), hmac: true };
        let root = Token { audience: Some(root_audience(base_url)), ..token };
        let now = credential.created_at;
        Self { credential, connection, root, base_url }.renewed(now)
    }

    /// `None` unless the token was given out for this credential, and the connection still stands.
    pub fn open(credential: Credential, token: &RefreshToken, base_url: &'a str, now: Time) -> Option<Self> {
        let connection = credential.connection.clone().filter(|_| credential.accepts(&token.root.proof(), now))?;
        let opened = Self { credential, connection, root: token.root.clone(), base_url };
        // Compared as hashes, so that the time taken says nothing about the seal.
        let [given, real] = [&token.seal, &opened.derived("refresh", token.turn)].map(|it| digest(&[it], digest::FULL));
        (given == real).then_some(opened)
    }

    pub fn credential(&self) -> &Credential {
        &self.credential
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    pub fn age(&self, token: &RefreshToken, now: Time) -> Age {
        let Some(later_rotations) = self.connection.turn.saturating_sub(token.turn).checked_sub(1) else {
            return Age::Current;
        };
        match self.connection.rotated.get(later_rotations as usize) {
            Some(used) if now.timestamp() - used <= GRACE.num_seconds() => Age::InGrace,
            _ => Age::Retired,
        }
    }

    pub fn rotated(mut self, now: Time) -> Self {
        self.connection.turn += 1;
        self.connection.rotated.insert(0, now.timestamp());
        self.connection.rotated.truncate(ROTATIONS_KEPT);
        self.renewed(now)
    }

    /// The current access token and refresh token.
    pub fn tokens(&self, now: Time) -> Tokens {
        let turn = self.connection.turn;
        let access = self.access(turn);
        let expiry = self.credential.secrets.get(&access.proof()).and_then(|secret| secret.expires_at);
        Tokens {
            access: access.reveal(),
            refresh: format!("{}.{turn}.{}", self.root.reveal(), self.derived("refresh", turn)),
            expires_in: expiry.map_or(0, |expiry| expiry.timestamp() - now.timestamp()),
            scope: self.credential.scope,
        }
    }

    /// Whether the current access token has at least half of its life left.
    pub fn is_fresh(&self, now: Time) -> bool {
        self.tokens(now).expires_in >= ACCESS_LIFETIME.num_seconds() / 2
    }

    /// Gives the current tokens their full lifetimes. Earlier access tokens run out by themselves, since calls that
    /// carry them may be under way.
    pub fn renewed(mut self, now: Time) -> Self {
        let lasting = |lifetime| Secret { expires_at: Some(now.trunc_subsecs(0) + lifetime) };
        let turn = self.connection.turn;
        let earlier = (0..turn).rev().take(ACCESS_TOKENS_KEPT - 1).map(|turn| self.access(turn).proof());
        let kept: Vec<_> = earlier.filter(|proof| self.credential.accepts(proof, now)).collect();
        let new = [(self.root.proof(), lasting(IDLE_LIFETIME)), (self.access(turn).proof(), lasting(ACCESS_LIFETIME))];
        self.credential.secrets.retain(|proof, _| kept.contains(proof));
        self.credential.secrets.extend(new);
        self.credential.connection = Some(self.connection.clone());
        self
    }

    fn access(&self, turn: u32) -> Token {
        Token { secret: self.derived("access", turn), audience: Some(self.base_url.to_owned()), ..self.root.clone() }
    }

    fn derived(&self, purpose: &str, turn: u32) -> String {
        let (salt, root, turn) = (&self.connection.salt, &self.root.secret, &turn.to_string());
        if self.connection.hmac {
            return derived_secret(root, &[salt, purpose, turn]);
        }
        ["first", "second"].map(|half| digest(&[salt, root, purpose, turn, half], SECRET_WIDTH / 2)).concat()
    }
}
