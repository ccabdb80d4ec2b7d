//! One call to one host.

use std::time::{Duration, Instant};

use lendtab_host::client::{Endpoint, Failure};
use lendtab_protocol::wire::{Call, HostInfo, Outcome};
use lendtab_protocol::{EffectState, Error, Millis, Reason, Spec};
use tracing::debug;

use super::call::failed;

/// How long a host that has left its socket behind is given to come back.
pub const RESTART_GRACE: Duration = Duration::from_secs(5);
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The worker keeps the deadline. The client waits this much longer, in case the worker cannot.
const DEADLINE_GRACE: Duration = Duration::from_secs(10);

pub async fn attempt(endpoint: &Endpoint, spec: &Spec, call: &Call) -> Result<(HostInfo, Outcome), Failure> {
    let unknown = |error| failed(spec, error, EffectState::Unknown);
    let Millis(allowed) = call.scope.time_allowed(spec);
    let started = Instant::now();
    let ended =
        tokio::time::timeout(Duration::from_millis(allowed) + DEADLINE_GRACE, endpoint.call(call)).await;
    debug!(method = spec.name, host = %endpoint.path, took = ?started.elapsed(), "called");
    match ended {
        // These come from the host, which does not know whether the call changes anything.
        Ok(Ok((host, Err(error))))
            if matches!(
                error.reason,
                Reason::WorkerPanicked | Reason::MalformedFrame | Reason::FrameTooLarge
            ) =>
        {
            Ok((host, Err(unknown(error))))
        }
        Ok(Err(Failure::Lost(error))) => Err(Failure::Lost(unknown(error))),
        Ok(ended) => ended,
        Err(_) => {
            let message = format!("browser {} did not answer within {}", endpoint.id(), Millis(allowed));
            let hint = "Run `bsk status`. If it does not answer either, reload the extension at chrome://extensions or about:addons.";
            Err(Failure::Lost(unknown(Error::new(Reason::DeadlineExceeded, message).with_hint(hint))))
        }
    }
}

pub fn no_browser() -> Error {
    Error::new(Reason::NoBrowser, "no browser is connected")
}
