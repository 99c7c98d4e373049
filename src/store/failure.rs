//! What each failure of a request to the table means.

use std::error::Error as StdError;

use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};

use super::reply::NoReply;
use crate::error::{Code, Error};

/// The error codes that only the embedded engine sends. Their messages are growthlog's own.
pub const FILE_BUSY: &str = "DataFileBusy";
pub const FILE_UNUSABLE: &str = "DataFileUnusable";

#[derive(Debug)]
pub enum Failure {
    /// The request was not applied, and is worth sending again.
    Refused(String),
    /// The request may have been applied.
    Unknown(String),
    ConditionFailed,
    /// No request can work until someone mends this, such as a full disk. The caller is told the text.
    Unusable(String),
    /// A fault in growthlog or its set-up. Only the operator is told the text.
    Fatal(String),
}

impl<E: ProvideErrorMetadata + StdError + 'static> From<SdkError<E>> for Failure {
    /// Keeps the service's code. Its message can quote an item, so it is kept only where it is known not to.
    fn from(error: SdkError<E>) -> Self {
        let Some(response) = error.raw_response() else {
            return Self::unanswered(&error);
        };
        let Some(code) = error.code() else {
            return Self::Unknown("an unreadable reply".into());
        };
        let message = error.message().unwrap_or_default();
        match code {
            "ConditionalCheckFailedException" => Self::ConditionFailed,
            "ThrottlingException"
            | "ProvisionedThroughputExceededException"
            | "RequestLimitExceeded"
            | "TransactionConflictException" => Self::Refused(code.into()),
            // An earlier try of this transaction is still running, and may yet commit.
            "TransactionInProgressException" => Self::Unknown(code.into()),
            "ResourceNotFoundException" => Self::Fatal("the table does not exist".into()),
            // The message names the role, the action and the table, which is what the operator must mend.
            "AccessDeniedException" => Self::Fatal(format!("{code}: {message}")),
            FILE_BUSY => Self::Refused(message.into()),
            FILE_UNUSABLE => Self::Unusable(message.into()),
            _ if response.status().as_u16() < 500 => Self::Fatal(code.into()),
            _ => Self::Unknown(code.into()),
        }
    }
}

impl Failure {
    fn unanswered<E: StdError + 'static>(error: &SdkError<E>) -> Self {
        let no_reply = match error {
            SdkError::DispatchFailure(failure) => failure.as_connector_error().and_then(StdError::source),
            _ => None,
        };
        match no_reply.and_then(|source| source.downcast_ref()) {
            Some(NoReply::NeverSent(cause)) => Self::Refused(cause.clone()),
            Some(NoReply::Lost(cause)) => Self::Unknown(cause.clone()),
            // The SDK stopped before sending, as when it has no credentials. Another try could ask for a code again.
            None => Self::Fatal(format!("no request could be made to AWS: {}", causes(error))),
        }
    }

    pub fn into_error(self) -> Error {
        match self {
            Self::Refused(cause) | Self::Unknown(cause) => Error::unavailable(cause),
            Self::ConditionFailed => Error::internal("a condition failed where there was none"),
            Self::Unusable(cause) => Error { cause: Some(cause.clone()), ..Error::new(503, Code::Unavailable, cause) },
            Self::Fatal(cause) => Error::internal(cause),
        }
    }
}

/// Every error under this one, outermost first. For credentials the advice is often in the middle.
fn causes(error: &dyn StdError) -> String {
    let sources = std::iter::successors(error.source(), |&error| error.source());
    sources.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
