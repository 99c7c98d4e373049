//! The one way to try something again: with growing random pauses, until time is up.

use std::borrow::Cow;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::error::{Error, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// What came of one try.
pub enum Attempt<T, State = ()> {
    Done(T),
    /// `state` goes to the next try. `cause` is for the operator's log, should there be no time for one.
    Again {
        state: State,
        cause: Cow<'static, str>,
    },
}

impl<T> Attempt<T> {
    pub fn again(cause: impl Into<Cow<'static, str>>) -> Self {
        Self::Again { state: (), cause: cause.into() }
    }

    /// The outcome of a conditional write: done with `value` if it was written, and otherwise to be tried again.
    pub fn done_if(is_written: bool, value: T, cause: &'static str) -> Self {
        if is_written { Self::Done(value) } else { Self::again(cause) }
    }
}

/// Calls `attempt` until it is done or fails. After `patience`, the store counts as unavailable.
pub async fn retry<T, State, Try>(
    patience: Duration,
    mut state: State,
    mut attempt: impl FnMut(State) -> Try,
) -> Result<T>
where
    Try: Future<Output = Result<Attempt<T, State>>>,
{
    let deadline = Instant::now() + patience;
    let mut longest = FIRST_PAUSE;
    loop {
        let cause;
        // On the heap, since retries nest and their futures would otherwise grow very large.
        (state, cause) = match Box::pin(attempt(state)).await? {
            Attempt::Done(value) => return Ok(value),
            Attempt::Again { state, cause } => (state, cause),
        };
        // The pause is random so that rivals spread out.
        let pause = longest.mul_f64(rand::random());
        if Instant::now() + pause >= deadline {
            return Err(Error::unavailable(cause));
        }
        longest = LONGEST_PAUSE.min(longest * 2);
        sleep(pause).await;
    }
}
