//! What the cockpit answers, and to whom.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{Query, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;

use super::lookout::Lookout;
use super::token::Token;
use crate::render::html::{self, View};
use crate::surface::guarded;

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", html::LIVE_CONTENT_POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("allow", "GET, HEAD"),
];

/// Each route matches any token, and `guard` alone compares it.
pub fn router(lookout: Arc<Lookout>, port: u16, token: Token) -> Router {
    let mut router = Router::new().route("/{token}", get(Redirect::temporary(&format!("/{token}/"))));
    for (view, link) in View::LIVE {
        let path = format!("/{{token}}/{}", link.trim_start_matches("./"));
        router = router.route(&path, get(move |State(lookout), Query(asked)| page(lookout, view, asked)));
    }
    for asset in html::ASSETS {
        let body = ([(header::CONTENT_TYPE, asset.media_type)], asset.content);
        router = router.route(&format!("/{{token}}/{}", asset.name), get(body));
    }
    let unknown = (StatusCode::NOT_FOUND, "There is no such page.\n");
    router.fallback(unknown).layer(middleware::from_fn_with_state((port, token), guard)).with_state(lookout)
}

async fn guard(State((port, token)): State<(u16, Token)>, request: Request, next: Next) -> Response {
    let mut response = if !names_us(&request, port) {
        let words = format!("The cockpit answers only as 127.0.0.1:{port} or localhost:{port}.\n");
        (StatusCode::FORBIDDEN, words).into_response()
    } else if !token.starts(request.uri().path()) {
        let words = "Open the address that `majordomus cockpit` printed. It has a token, which is new at each start.\n";
        (StatusCode::FORBIDDEN, words).into_response()
    } else if ![Method::GET, Method::HEAD].contains(request.method()) {
        (StatusCode::METHOD_NOT_ALLOWED, "The cockpit is read-only.\n").into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A web page can point a name of its own at loopback, and could then read the board under that name.
fn names_us(request: &Request, port: u16) -> bool {
    let is_ours = |authority: &str| {
        let (host, named_port) = authority.split_once(':').unwrap_or((authority, "80"));
        (host == "127.0.0.1" || host.eq_ignore_ascii_case("localhost")) && named_port == port.to_string()
    };
    let hosts: Vec<_> = request.headers().get_all(header::HOST).iter().collect();
    matches!(hosts[..], [host] if host.to_str().is_ok_and(is_ours))
        && request.uri().authority().is_none_or(|authority| is_ours(authority.as_str()))
}

async fn page(lookout: Arc<Lookout>, view: View, mut asked: HashMap<String, String>) -> Response {
    let typed = asked.remove("q").unwrap_or_default();
    let arrived = Instant::now();
    let render = move || {
        guarded(|| match &*lookout.look(arrived) {
            Ok(look) => Ok((StatusCode::OK, Html(html::live(look, view, &typed)?))),
            Err(fault) => Ok((StatusCode::SERVICE_UNAVAILABLE, Html(html::fault(fault, view, &typed)?))),
        })
    };
    match tokio::task::spawn_blocking(render).await.unwrap_or_else(|fault| Err(fault.into())) {
        Ok(page) => page.into_response(),
        Err(fault) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{fault:#}\n")).into_response(),
    }
}
