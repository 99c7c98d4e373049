//! The router as the handler of an API Gateway HTTP API.

use std::sync::Arc;

use lambda_http::request::{LambdaRequest, RequestContext};
use lambda_http::{Adapter, LambdaEvent, Request, RequestExt, lambda_runtime};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tower::ServiceExt;

use crate::app::App;
use crate::domain::place::host::names_loopback;
use crate::web::Arrival;

const NOT_IN_A_QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>');

pub async fn run(app: Arc<App>) -> Result<(), lambda_http::Error> {
    let handler = Adapter::from(super::router(app).map_request(with_arrival));
    lambda_runtime::run(handler.map_request(with_sound_uri)).await
}

/// lambda_http joins two headers and the raw query into a URI, and panics if that is not valid.
fn with_sound_uri(mut event: LambdaEvent<LambdaRequest>) -> LambdaEvent<LambdaRequest> {
    if let LambdaRequest::ApiGatewayV2(request) = &mut event.payload {
        request.headers.remove("host");
        request.headers.remove("x-forwarded-proto");
        if let Some(query) = &mut request.raw_query_string {
            *query = utf8_percent_encode(query, NOT_IN_A_QUERY).to_string();
        }
    }
    event
}

fn with_arrival(mut request: Request) -> Request {
    let domain = match request.request_context_ref() {
        Some(RequestContext::ApiGatewayV2(context)) => context.domain_name.as_deref(),
        _ => None,
    };
    let secure = format!("https://{}", domain.unwrap_or("localhost"));
    // `sam local` serves plain http.
    let base_url = if names_loopback(&secure) { secure.replacen("https", "http", 1) } else { secure };
    let request_id = request.lambda_context_ref().map(|context| context.request_id.clone());
    request.extensions_mut().insert(Arrival { base_url, request_id });
    request
}
