//! Reading JSON by way of a `Value`. Each other way would compile every type's reader once more.

use serde::de::DeserializeOwned;
use serde_json::{Result, Value};

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    T::deserialize(&serde_json::from_str::<Value>(text)?)
}
