//! The calls that the host has sent and someone still waits for. A cancellation drops a call's future.

use std::collections::BTreeSet;

use lendtab_protocol::wire::{Call, Outcome};
use lendtab_protocol::{Error, Reason};
use serde_json::value::RawValue;
use wasm_bindgen_futures::spawn_local;

use super::{resumable_calls, stages};
use crate::runtime::clock::race;
use crate::runtime::watch::watched;
use crate::state::outbox;

watched! {
    static AWAITED: BTreeSet<u64>;
}

pub fn start(id: u64, call: Box<RawValue>) {
    AWAITED.update(|awaited| awaited.insert(id));
    spawn_local(async move {
        let cancelled = AWAITED.until(|awaited| (!awaited.contains(&id)).then_some(None));
        if let Some(outcome) = race(cancelled, async { Some(run(&call).await) }).await {
            cancel(id);
            outbox::reply(id, &outcome);
        }
    });
}

pub fn cancel(id: u64) {
    AWAITED.update(|awaited| awaited.remove(&id));
}

pub fn cancel_all() {
    AWAITED.update(BTreeSet::clear);
}

async fn run(call: &RawValue) -> Outcome {
    let call: Call = lendtab_core::json::parse(call.get())
        .map_err(|cause| Error::new(Reason::MalformedFrame, format!("not a call: {cause}")))?;
    match call.scope.linger {
        Some(wait) => resumable_calls::attend(call, wait, stages::run).await,
        None => stages::run(call).await,
    }
}
