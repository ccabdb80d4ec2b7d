//! The extension's storage.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::call::{call, run, send};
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
    fn function(self, name: &str) -> String {
        match self {
            Self::Session => format!("storage.session.{name}"),
            Self::Local => format!("storage.local.{name}"),
        }
    }

    pub async fn get<T: DeserializeOwned>(self, key: &str) -> BrowserResult<Option<T>> {
        let found = call::<Map<String, Value>>(&self.function("get"), json!([key])).await?.remove(key);
        let read = found.as_ref().map(T::deserialize).transpose();
        read.map_err(|cause| BrowserError::other(format!("unexpected {key} in storage: {cause}")))
    }

    /// The write is on its way whether or not it is awaited.
    pub fn set(self, key: &str, value: Value) -> impl Future<Output = BrowserResult<()>> + use<> {
        run(&self.function("set"), Value::Array(vec![Value::from_iter([(key, value)])]))
    }

    pub fn remove(self, key: &str) {
        send(&self.function("remove"), json!([key]));
    }

    /// By default a content script, and so a page's process, may write here.
    pub fn close_to_pages(self) -> impl Future<Output = BrowserResult<()>> {
        run(&self.function("setAccessLevel"), json!([{ "accessLevel": "TRUSTED_CONTEXTS" }]))
    }
}
