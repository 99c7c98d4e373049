//! MCP on standard input and output, for `growthlog mcp`. Each line is one message.
//!
//! rmcp's own transport is not used, because it drops a line that it can't parse without a reply.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc;

use super::{Server, message};
use crate::app::App;
use crate::calls::Request;
use crate::error::{Error, Result};

/// A line of up to this many bytes is held, to find the id for its refusal. The rest of a longer one is skipped.
const MAX_LINE: u64 = 16 << 20;

struct Stdio {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
}

/// Serves until the client closes standard input.
pub async fn serve(app: Arc<App>, request: Request) -> Result<()> {
    let (sender, incoming) = mpsc::channel(1);
    std::thread::spawn(move || read_lines(&sender));
    let session = Server::new(app, request).serve(Stdio { incoming }).await;
    let session = session.map_err(|_| Error::invalid_request("No MCP client began a session on stdin."))?;
    session.waiting().await.map(drop).map_err(|error| Error::internal(error.to_string()))
}

/// Passes on each message, and answers a line that is none.
fn read_lines(messages: &mpsc::Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if stdin.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if !line.ends_with(b"\n") {
            stdin.skip_until(b'\n')?;
        }
        match parse(&line) {
            Ok(Some(message)) => messages.blocking_send(message).map_err(|_| io::ErrorKind::BrokenPipe)?,
            Ok(None) => {}
            Err(reply) => write_line(&reply)?,
        }
    }
}

/// `None` for a line that needs no reply: a blank one, or a notification that we don't understand.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Value> {
    if line.trim_ascii().is_empty() {
        return Ok(None);
    }
    let json = message::read(line)?;
    let has_id = json.get("id").is_some();
    match ClientJsonRpcMessage::deserialize(&json) {
        // rmcp takes a request that it can't read for a notification, which would get no reply.
        Ok(ClientJsonRpcMessage::Notification(_)) if has_id => Err(message::invalid_request(json["id"].clone())),
        Ok(message) => Ok(Some(message)),
        Err(_) if json["method"].is_string() && !has_id => Ok(None),
        Err(_) => Err(message::invalid_request(json["id"].clone())),
    }
}

fn write_line(message: &impl Serialize) -> io::Result<()> {
    let line = serde_json::to_string(message)?;
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "{line}")?;
    stdout.flush()
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let writing = tokio::task::spawn_blocking(move || write_line(&message));
        async { writing.await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
