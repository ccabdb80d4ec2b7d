//! The only place that touches `chrome.*`.

pub mod bridge;
pub mod tabs;
pub mod windows;

use js_sys::{Array, Function, JSON, Promise, Reflect};
use lendtab_protocol::{Error, Reason, Result};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    pub type Port;
    pub type PortEvent;

    #[wasm_bindgen(js_namespace = ["chrome", "runtime"], js_name = getURL)]
    pub fn extension_url(path: &str) -> String;
    #[wasm_bindgen(js_namespace = ["chrome", "runtime"])]
    pub fn connect(options: &JsValue) -> Port;
    #[wasm_bindgen(method, catch, js_name = postMessage)]
    pub fn post(this: &Port, message: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method, getter, js_name = onMessage)]
    pub fn on_message(this: &Port) -> PortEvent;
    #[wasm_bindgen(method, getter, js_name = onDisconnect)]
    pub fn on_disconnect(this: &Port) -> PortEvent;
    #[wasm_bindgen(method, js_name = addListener)]
    pub fn add_listener(this: &PortEvent, listener: &JsValue);
}

/// Calls the function at `path` under `chrome` with an array of arguments. The call is made at once,
/// so calls keep their order whether or not they are awaited.
pub fn call<T: DeserializeOwned>(path: &str, arguments: Value) -> impl Future<Output = Result<T>> + use<T> {
    let settled = settle(|| invoke(path, &arguments));
    async move {
        let json = JSON::stringify(&settled.await?).ok().and_then(|json| json.as_string());
        lendtab_core::json::parse(json.as_deref().unwrap_or("null")).map_err(|cause| {
            Error::new(Reason::BrowserError, format!("unexpected answer from the browser: {cause}"))
        })
    }
}

/// [`call`], for a function whose value is of no use.
pub fn run(path: &str, arguments: Value) -> impl Future<Output = Result<()>> + use<> {
    let called = call::<IgnoredAny>(path, arguments);
    async move { called.await.map(drop) }
}

/// [`run`], where nothing depends on whether it works.
pub fn send(path: &str, arguments: Value) {
    drop(run(path, arguments));
}

pub fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap_or_default()
}

fn invoke(path: &str, arguments: &Value) -> Result<JsValue, JsValue> {
    let (mut owner, mut member) = (JsValue::UNDEFINED, Reflect::get(&js_sys::global(), &"chrome".into())?);
    for name in path.split('.') {
        (member, owner) = (Reflect::get(&member, &name.into())?, member);
    }
    member.dyn_into::<Function>()?.apply(&owner, &Array::from(&to_js(arguments)))
}

/// Starts a browser call and gives its result. A retired worker starts nothing and waits for ever.
fn settle<F>(start: F) -> Settled
where
    F: FnOnce() -> Result<JsValue, JsValue>,
{
    if bridge::is_retired() {
        return Box::pin(std::future::pending());
    }
    let started = start().map(|value| JsFuture::from(Promise::resolve(&value)));
    Box::pin(async move { started.map_err(from_exception)?.await.map_err(from_exception) })
}

type Settled = futures_util::future::LocalBoxFuture<'static, Result<JsValue>>;

fn from_exception(exception: JsValue) -> Error {
    let message = Reflect::get(&exception, &"message".into()).ok().and_then(|message| message.as_string());
    let message = message.unwrap_or_else(|| format!("{exception:?}"));
    let reason =
        if message.starts_with("No tab with id") { Reason::TabNotFound } else { Reason::BrowserError };
    Error::new(reason, message)
}
