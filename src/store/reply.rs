//! What comes back from one request to the table, or why nothing did.

/// An answer in DynamoDB's wire format.
#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub body: String,
}

/// Why a request got no reply.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoReply {
    /// The request never left this process, so it is safe to send again.
    #[error("{0}")]
    NeverSent(String),
    /// The request may have been applied.
    #[error("{0}")]
    Lost(String),
}
