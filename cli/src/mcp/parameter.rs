//! One argument of a command, as an MCP client sees it.

use std::any::TypeId;

use clap::{Arg, ArgAction};
use lendtab_protocol::{Effect, Spec};
use serde_json::{Value, json};

/// Accepted but not listed: `target` covers the first two, `session` the third, and the instructions `note`.
const UNLISTED: [&str; 4] = ["ref", "selector", "id", "note"];

pub struct Parameter(pub Arg);

impl Parameter {
    /// `None` for an argument that MCP cannot offer.
    pub fn of(spec: &Spec, argument: &Arg) -> Option<Self> {
        let offered = match argument.get_id().as_str() {
            // A call must end.
            "follow" => false,
            // A batch comes as `steps`.
            "script" => false,
            // Clients run read-only tools without asking, so those may not write files.
            "out" => spec.effect != Effect::Read,
            _ => true,
        };
        offered.then(|| Self(argument.clone()))
    }

    pub fn name(&self) -> &str {
        self.0.get_id().as_str()
    }

    /// Whether `key` is its name, or one of its flags on the command line.
    pub fn is_spelled(&self, key: &str) -> bool {
        let mut flags = self.0.get_long().into_iter().chain(self.0.get_all_aliases().unwrap_or_default());
        self.name() == key || flags.any(|flag| flag == key.replace('_', "-"))
    }

    pub fn is_listed(&self) -> bool {
        !self.0.is_hide_set() && !UNLISTED.contains(&self.name())
    }

    pub fn is_switch(&self) -> bool {
        !self.0.get_action().takes_values()
    }

    pub fn is_list(&self) -> bool {
        matches!(self.0.get_action(), ArgAction::Append)
    }

    pub fn schema(&self) -> Value {
        let mut one = json!({ "type": self.kind() });
        let choices = self.0.get_possible_values();
        if self.kind() == "string" && !choices.is_empty() {
            one["enum"] = choices.iter().filter(|it| !it.is_hide_set()).map(|it| it.get_name()).collect();
        }
        if self.is_list() { json!({ "type": "array", "items": one }) } else { one }
    }

    fn kind(&self) -> &'static str {
        macro_rules! parses_to {
            ($($kind:ty),*) => { $(self.0.get_value_parser().type_id() == TypeId::of::<$kind>())||* };
        }
        if self.is_switch() || parses_to!(bool) {
            "boolean"
        } else if parses_to!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize) {
            "integer"
        } else if parses_to!(f32, f64) {
            "number"
        } else {
            "string"
        }
    }
}
