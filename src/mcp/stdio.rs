//! MCP on standard input and output, for `growthlog mcp`.

use std::sync::Arc;

use rmcp::ServiceExt;

use super::Server;
use crate::app::App;
use crate::calls::Request;
use crate::error::{Error, Result};

/// Serves until the client closes standard input.
pub async fn serve(app: Arc<App>, request: Request) -> Result<()> {
    let session = Server::new(app, request).serve(rmcp::transport::stdio()).await;
    let session = session.map_err(|_| Error::invalid_request("No MCP client began a session on stdin."))?;
    session.waiting().await.map(drop).map_err(|error| Error::internal(error.to_string()))
}
