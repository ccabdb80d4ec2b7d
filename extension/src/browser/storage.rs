//! The extension's storage.

use futures_util::TryFutureExt;
use futures_util::future::OptionFuture;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value, json};

use super::call::call_under;
use super::capabilities::is_firefox;
use super::error::{BrowserError, BrowserResult};

#[derive(Debug, Clone, Copy)]
pub enum Area {
    /// Outlives the worker. The browser empties it when the extension is updated, so its formats never meet
    /// another release.
    Session,
    /// Outlives the extension and the browser.
    Local,
}

impl Area {
    fn call<T: DeserializeOwned>(
        self,
        name: &str,
        argument: Value,
    ) -> impl Future<Output = BrowserResult<T>> + use<T> {
        let (global, area) = match self {
            Self::Session => ("chrome", "storage.session"),
            Self::Local if is_firefox() => ("bridge", "ownStorage"),
            Self::Local => ("chrome", "storage.local"),
        };
        call_under(global, &format!("{area}.{name}"), Value::Array(vec![argument]))
    }

    pub async fn get<T: DeserializeOwned>(self, key: &str) -> BrowserResult<Option<T>> {
        let found = self.call::<Map<String, Value>>("get", key.into()).await?.remove(key);
        let read = found.as_ref().map(T::deserialize).transpose();
        read.map_err(|cause| BrowserError::other(format!("unexpected {key} in storage: {cause}")))
    }

    /// The write is on its way whether or not it is awaited.
    pub fn set(self, key: &str, value: Value) -> impl Future<Output = BrowserResult<()>> + use<> {
        self.call::<IgnoredAny>("set", Value::from_iter([(key, value)])).map_ok(drop)
    }

    pub fn remove(self, key: &str) {
        drop(self.call::<IgnoredAny>("remove", key.into()));
    }

    /// By default a content script, and so a page's process, may write here. Firefox cannot forbid that, so there
    /// `static/bridge/firefox/storage.js` keeps the values elsewhere.
    pub fn close_to_pages(self) -> impl Future<Output = BrowserResult<()>> {
        let level = json!({ "accessLevel": "TRUSTED_CONTEXTS" });
        let closed =
            OptionFuture::from((!is_firefox()).then(|| self.call::<IgnoredAny>("setAccessLevel", level)));
        async { closed.await.transpose().map(drop) }
    }
}
