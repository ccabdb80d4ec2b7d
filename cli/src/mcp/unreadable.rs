//! The JSON-RPC error for a message that cannot be read. The MCP library would say nothing, and leave its client waiting.

use std::fmt;

use rmcp::ErrorData;
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};

/// None for a message that is JSON.
pub fn refusal(message: &[u8]) -> Option<Value> {
    let message = message.strip_prefix("\u{feff}".as_bytes()).unwrap_or(message);
    let cause = serde_json::from_slice::<Value>(message).err()?;
    // Skipping a string does not decode it, so this passes if only the content of one is wrong.
    let is_well_formed = serde_json::from_str::<IgnoredAny>(&String::from_utf8_lossy(message)).is_ok();
    let problem = match str::from_utf8(message) {
        Err(cause) => format!("the message is not UTF-8 at byte {}", cause.valid_up_to()),
        Ok(_) if is_well_formed && cause.to_string().contains("escape") => {
            format!("the message has a lone surrogate near column {}", cause.column())
        }
        Ok(_) => format!("the message cannot be read as JSON: {cause}"),
    };
    Some(reply(
        if is_well_formed { id_in(message) } else { Value::Null },
        ErrorData::parse_error(problem, None),
    ))
}

/// `start` is as much of the message as was kept.
pub fn too_long(start: &[u8], limit: usize) -> Value {
    reply(
        id_in(start),
        ErrorData::invalid_request(format!("the message is over the limit of {limit} bytes"), None),
    )
}

fn reply(id: Value, error: ErrorData) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": error })
}

/// A request's id, if it comes before whatever is wrong with the JSON.
fn id_in(message: &[u8]) -> Value {
    struct Finder<'a>(&'a mut Value);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
            while let Some(key) = fields.next_key::<String>()? {
                match key.as_str() {
                    "id" => *self.0 = fields.next_value()?,
                    _ => _ = fields.next_value::<IgnoredAny>()?,
                }
            }
            Ok(())
        }
    }

    let mut id = Value::Null;
    _ = serde_json::Deserializer::from_str(&String::from_utf8_lossy(message))
        .deserialize_map(Finder(&mut id));
    if id.is_string() || id.is_number() { id } else { Value::Null }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_has_the_id_if_that_is_certain() {
        for (message, id, problem) in [
            (&b"hello"[..], Value::Null, "as JSON"),
            (br#"{"id":1,"method":"#, Value::Null, "as JSON"),
            (br#"{"params":{"a":"\ud800"},"id":2}"#, json!(2), "lone surrogate"),
            (br#"{"params":{"\udc00":1},"id":3}"#, json!(3), "lone surrogate"),
            (b"{\"params\":\"\xff\",\"id\":\"x\"}", json!("x"), "not UTF-8"),
        ] {
            let refusal = refusal(message).unwrap();
            assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&id, &json!(-32700)));
            assert!(refusal["error"]["message"].as_str().unwrap().contains(problem), "{refusal}");
        }
        assert_eq!(refusal("\u{feff}{\"a\":\"\\ud83c\\udf31\"}\r\n".as_bytes()), None);
        assert_eq!(too_long(br#"{"id":4,"params":"aaa"#, 20)["id"], 4);
    }
}
