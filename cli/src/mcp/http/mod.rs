//! `bsk mcp --http`: Streamable HTTP on loopback, where each token is a tenant.

mod guard;
mod metrics;
mod tenant;

use std::collections::HashMap;
use std::io::Write;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::serve::ListenerExt;
use futures_util::future::join_all;
use lendtab_host::Home;
use lendtab_protocol::{Error, Reason, Result};
use tokio::net::TcpListener;

use self::guard::Refusal;
use self::tenant::Tenant;
use super::lock::lock;
use crate::args::mcp::{FIRST_TOKEN, McpArgs};
use crate::commands::tokens::Tokens;
use crate::fs::print;

struct Service {
    home: Home,
    options: McpArgs,
    tenants: Mutex<HashMap<String, Arc<Tenant>>>,
    refusals: Mutex<HashMap<Refusal, u64>>,
}

pub async fn serve(options: McpArgs, shutdown: impl Future<Output = ()>) -> Result<()> {
    let (home, port) = (Home::from_env()?, options.port);
    let cannot_listen = |cause| {
        Error::new(Reason::LocalFailure, format!("cannot listen on 127.0.0.1:{port}: {cause}"))
            .with_hint("Choose another --port; 0 takes a free one.")
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(cannot_listen)?;
    if Tokens::ensure_one(&home)? {
        _ = writeln!(std::io::stderr(), "Made the token {FIRST_TOKEN}. `bsk mcp token show` prints it.");
    }
    print(&format!("http://{}/mcp", listener.local_addr().map_err(cannot_listen)?))?;

    let service = Arc::new(Service { home, options, tenants: Mutex::default(), refusals: Mutex::default() });
    let routes = Router::new()
        .route("/mcp", any(mcp))
        .route("/health", get(health))
        .route("/metrics", get(metrics))
        .with_state(Arc::clone(&service));
    // A reply is several small writes, each of which would otherwise wait for the one before to be acknowledged.
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let ended = tokio::select! {
        ended = axum::serve(listener, routes).into_future() => ended.map_err(cannot_listen),
        () = shutdown => Ok(()),
    };
    let tenants: Vec<_> = lock(&service.tenants).values().cloned().collect();
    join_all(tenants.iter().map(|tenant| tenant.agent.stop_own_sessions())).await;
    ended
}

async fn mcp(State(service): State<Arc<Service>>, request: Request) -> Result<Response, Refusal> {
    Ok(service.admit(&request)?.handle(request).await)
}

/// Says only that the server is up, so it needs no token.
async fn health(State(service): State<Arc<Service>>, request: Request) -> Result<impl IntoResponse, Refusal> {
    guard::check_address(request.headers()).inspect_err(|&refusal| service.count(refusal))?;
    Ok(([(CONTENT_TYPE, "application/json")], r#"{"status":"ok"}"#))
}

async fn metrics(
    State(service): State<Arc<Service>>,
    request: Request,
) -> Result<impl IntoResponse, Refusal> {
    let tenant = service.admit(&request)?;
    let text = metrics::render(&tenant.agent, &lock(&service.refusals));
    Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4")], text))
}

impl Service {
    fn admit(&self, request: &Request) -> Result<Arc<Tenant>, Refusal> {
        self.tenant_of(request).inspect_err(|&refusal| self.count(refusal))
    }

    fn tenant_of(&self, request: &Request) -> Result<Arc<Tenant>, Refusal> {
        guard::check_address(request.headers())?;
        let presented = guard::bearer(request.headers())?;
        // Read for each request, so that a token is added or revoked at once.
        let tokens = Tokens::load(&self.home).map_err(|_| Refusal::TokensUnreadable)?;
        let id = tokens.tenant_of(presented).ok_or(Refusal::Token)?;
        let mut tenants = lock(&self.tenants);
        let tenant = tenants.entry(id.clone()).or_insert_with(|| Tenant::start(id, &self.options));
        lock(&tenant.rate_limiter).spend(std::time::Instant::now())?;
        guard::check_length(request.headers())?;
        Ok(Arc::clone(tenant))
    }

    fn count(&self, refusal: Refusal) {
        *lock(&self.refusals).entry(refusal).or_default() += 1;
    }
}
