//! `POST /v1/tools/{name}`.

use axum::Json;
use axum::body::Body;
use axum::http::Uri;
use axum::response::{IntoResponse, Response};

use super::{Visit, body};
use crate::calls::arguments;
use crate::tools;

pub async fn call(visit: Visit, uri: Uri, body: Body) -> Response {
    let name = uri.path().rsplit('/').next().unwrap_or_default();
    let arguments = body::read(body).await.and_then(|body| arguments::from_bytes(&body));
    match tools::call(&visit.app, &visit.request, name, arguments).await {
        Ok(result) => Json(result).into_response(),
        Err(error) => visit.refusal(error),
    }
}
