//! Programs written against a release of `lendtab-protocol` and `lendtab-host` still compile.
//!
//! If this file fails to build, re-export the item under its released name and path. Do not edit the pins.

use std::task::{Context, Poll, Waker};

use lendtab_protocol::{Effect, Error, Handle, Level, Millis, Reason, Request, Result, Spec, Tool};
use serde::{Deserialize, Serialize};

/// Gives each pin a scope of its own, so that all can use the same names.
macro_rules! pin {
    ($item:item) => {
        const _: () = { $item };
    };
}

#[allow(unused, deprecated, clippy::all, reason = "the pins are only compiled")]
#[rustfmt::skip]
#[path = "../../tests/releases/3de4512/api.rs"]
mod release_3de4512;

#[derive(clap::Args, Serialize, Deserialize)]
struct Echo {
    text: String,
}

impl Request for Echo {
    type Reply = String;
    const SPEC: Spec = Spec {
        name: "echo",
        level: Level::Local,
        effect: Effect::Read,
        tool: Tool::Status,
        default_timeout: Millis::seconds(1),
    };
}

struct Handler;

impl Handle<Echo> for Handler {
    async fn handle(&self, request: Echo) -> Result<String> {
        Ok(request.text)
    }
}

#[test]
fn the_public_traits_need_no_more_than_they_did() {
    let reply = std::pin::pin!(Handler.handle(Echo { text: Echo::SPEC.name.into() }));
    assert_eq!(reply.poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(Ok("echo".into())));
}

#[test]
fn each_reason_keeps_its_name_code_and_exit_code() {
    for line in include_str!("../../tests/releases/3de4512/reasons.txt").lines() {
        let name = line.split(' ').next().unwrap();
        let reason: Reason = serde_json::from_value(name.into()).unwrap_or_else(|_| panic!("{name} is gone"));
        let printed = Error::new(reason, "failed").to_json();
        let now = format!("{} {} {}", printed["data"]["reason"], printed["code"], printed["exit_code"]);
        assert_eq!(now.replace('"', ""), line);
    }
}
