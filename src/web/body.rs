//! Reading a request's body, up to the limit.

use std::time::Duration;

use axum::body::{Body, BodyDataStream};
use futures_util::StreamExt;

use crate::calls::arguments::{MAX_BODY, over_limit};
use crate::error::{Code, Error, Result};

/// A client that stalls would otherwise hold its connection for good.
const READ_TIME: Duration = Duration::from_secs(10);
const DRAIN_TIME: Duration = Duration::from_secs(2);

pub async fn read(body: Body) -> Result<Vec<u8>> {
    read_up_to(body, MAX_BODY).await
}

pub async fn read_up_to(body: Body, limit: usize) -> Result<Vec<u8>> {
    let too_slow = |_| Error::new(408, Code::InvalidRequest, "The body took too long to arrive, and nothing was done.");
    tokio::time::timeout(READ_TIME, read_whole(body, limit)).await.map_err(too_slow)?
}

async fn read_whole(body: Body, limit: usize) -> Result<Vec<u8>> {
    let (mut stream, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = stream.next().await {
        let chunk = chunk.map_err(|_| Error::invalid_request("The body was cut off."))?;
        if bytes.len() + chunk.len() > limit {
            tokio::spawn(tokio::time::timeout(DRAIN_TIME, drain(stream)));
            return Err(over_limit(limit));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// Most clients finish sending before they read. Hanging up would give them a broken pipe in place of our refusal.
async fn drain(mut stream: BodyDataStream) {
    while let Some(Ok(_)) = stream.next().await {}
}
