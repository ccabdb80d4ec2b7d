//! One token's share of the server.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::guard::{MAX_BODY_BYTES, RateLimiter, Refusal};
use crate::args::mcp::McpArgs;
use crate::mcp::agent::Agent;
use crate::mcp::server::Server;
use crate::mcp::unreadable;

pub struct Tenant {
    pub agent: Arc<Agent>,
    pub rate_limiter: Mutex<RateLimiter>,
    /// Its own, so that another tenant's `Mcp-Session-Id` means nothing here.
    transport: StreamableHttpService<Server, LocalSessionManager>,
}

impl Tenant {
    pub fn start(id: String, options: &McpArgs) -> Arc<Self> {
        let agent = Arc::new(Agent::new(Some(id), options));
        let idle_timeout = Duration::from_millis(options.idle_timeout.0);
        tokio::spawn(stop_sessions_when_idle(Arc::clone(&agent), idle_timeout));

        let mut connections = LocalSessionManager::default();
        connections.session_config.keep_alive = Some(idle_timeout);
        let config = StreamableHttpServerConfig::default().with_max_request_body_bytes(MAX_BODY_BYTES);
        let server = Server(Arc::clone(&agent));
        Arc::new(Self {
            agent,
            rate_limiter: Mutex::new(RateLimiter::new(options.rate_limit, Instant::now())),
            transport: StreamableHttpService::new(move || Ok(server.clone()), Arc::new(connections), config),
        })
    }

    pub async fn handle(&self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let Ok(body) = to_bytes(body, MAX_BODY_BYTES).await else { return Refusal::Body.into_response() };
        if let Some(refusal) = (head.method == Method::POST).then(|| unreadable::refusal(&body)).flatten() {
            return (StatusCode::BAD_REQUEST, [(CONTENT_TYPE, "application/json")], refusal.to_string())
                .into_response();
        }
        self.transport.handle(Request::from_parts(head, Body::from(body))).await.map(Body::new)
    }
}

/// Only tool calls count, or a client that merely pings would keep the person's tabs for ever.
async fn stop_sessions_when_idle(agent: Arc<Agent>, timeout: Duration) {
    loop {
        let usage = agent.usage();
        let idle = usage.last_ended.filter(|_| usage.running == 0).map_or(Duration::ZERO, |at| at.elapsed());
        if idle >= timeout {
            // Those that an earlier server left behind go too.
            agent.stop_sessions(|_| true).await;
        }
        tokio::time::sleep(timeout.checked_sub(idle).unwrap_or(timeout)).await;
    }
}
