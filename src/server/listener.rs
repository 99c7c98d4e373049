//! The router on a port of this machine, for `growthlog serve`.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::Extension;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use crate::app::App;
use crate::web::Arrival;

/// Serves until Ctrl-C.
pub async fn serve(app: Arc<App>, listener: TcpListener) -> io::Result<()> {
    let arrival = Arrival { base_url: local_url(listener.local_addr()?), request_id: None };
    let routes = super::router(app).layer(Extension(arrival));
    let server = axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), routes);
    server.with_graceful_shutdown(async { _ = tokio::signal::ctrl_c().await }).await
}

/// The URL by which this machine reaches a server that listens on `address`.
pub fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}
