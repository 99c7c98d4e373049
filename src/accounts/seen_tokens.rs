//! What this process has lately found out about tokens. It only saves reads: no token is ever let in on its word.

use chrono::TimeDelta;

use crate::app::App;
use crate::domain::access::credential::Token;

/// A refused token stays bad unless the operator restores a backup, so this could be longer.
const REFUSAL_REMEMBERED_FOR: TimeDelta = TimeDelta::minutes(5);

/// Whether the token's latest call in this process was admitted.
pub fn was_good(app: &App, token: &Token) -> bool {
    app.good_tokens.get(&token.proof()).is_some()
}

/// Whether the token can be refused without asking the store.
pub fn was_refused(app: &App, token: &Token) -> bool {
    app.refused_tokens.get(&token.proof()).is_some_and(|then| app.now() - then < REFUSAL_REMEMBERED_FOR)
}

pub fn note_good(app: &App, token: &Token) {
    app.good_tokens.insert(token.proof(), ());
}

/// Stops trusting a token that may work again at any moment, as when its workspace is suspended.
pub fn note_doubtful(app: &App, token: &Token) {
    app.good_tokens.remove(&token.proof());
}

pub fn note_refused(app: &App, token: &Token) {
    note_doubtful(app, token);
    app.refused_tokens.insert(token.proof(), app.now());
}
