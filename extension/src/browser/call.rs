//! Calling `chrome.*` by name, in JSON.

use futures_util::future::LocalBoxFuture;
use js_sys::{Array, Function, JSON, Promise, Reflect};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::error::{BrowserError, BrowserResult};
use crate::runtime::instance::is_retired;

/// Calls the function at `path` under `chrome` with an array of arguments. The call is made at once,
/// so calls keep their order whether or not they are awaited.
pub fn call<T: DeserializeOwned>(
    path: &str,
    arguments: Value,
) -> impl Future<Output = BrowserResult<T>> + use<T> {
    call_under("chrome", path, arguments)
}

/// [`call`], for a function under another global.
pub fn call_under<T: DeserializeOwned>(
    global: &str,
    path: &str,
    arguments: Value,
) -> impl Future<Output = BrowserResult<T>> + use<T> {
    let settled = settle(|| {
        let (owner, function) = look_up(global, path)?;
        function.dyn_into::<Function>()?.apply(&owner, &Array::from(&to_js(&arguments)))
    });
    async move { from_js(&settled.await?) }
}

/// [`call`], where Firefox needs the stand-in `own` of `static/bridge/firefox/` for the browser's `api`.
pub fn call_or_own<T: DeserializeOwned>(
    [api, own]: [&str; 2],
    function: &str,
    arguments: Value,
) -> impl Future<Output = BrowserResult<T>> + use<T> {
    let (global, owner) = if look_up("bridge", own).is_ok_and(|(_, it)| it.is_object()) {
        ("bridge", own)
    } else {
        ("chrome", api)
    };
    call_under(global, &format!("{owner}.{function}"), arguments)
}

/// [`call`], for a function whose value is of no use.
pub fn run(path: &str, arguments: Value) -> impl Future<Output = BrowserResult<()>> + use<> {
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

pub fn from_js<T: DeserializeOwned>(value: &JsValue) -> BrowserResult<T> {
    let json = JSON::stringify(value).ok().and_then(|json| json.as_string());
    lendtab_core::json::parse(json.as_deref().unwrap_or("null"))
        .map_err(|cause| BrowserError::other(format!("unexpected answer from the browser: {cause}")))
}

/// The member at `path` under a global, after the object that has it.
pub fn look_up(global: &str, path: &str) -> Result<(JsValue, JsValue), JsValue> {
    let (mut owner, mut member) = (JsValue::UNDEFINED, Reflect::get(&js_sys::global(), &global.into())?);
    for name in path.split('.') {
        (member, owner) = (Reflect::get(&member, &name.into())?, member);
    }
    Ok((owner, member))
}

/// Starts a browser call and gives its result. A retired worker starts nothing and waits for ever.
pub fn settle(
    start: impl FnOnce() -> Result<JsValue, JsValue>,
) -> LocalBoxFuture<'static, BrowserResult<JsValue>> {
    if is_retired() {
        return Box::pin(std::future::pending());
    }
    let started = start().map(|value| JsFuture::from(Promise::resolve(&value)));
    Box::pin(async move { started.map_err(from_exception)?.await.map_err(from_exception) })
}

fn from_exception(exception: JsValue) -> BrowserError {
    let message = Reflect::get(&exception, &"message".into()).ok().and_then(|message| message.as_string());
    BrowserError::from_message(message.unwrap_or_else(|| format!("{exception:?}")))
}
