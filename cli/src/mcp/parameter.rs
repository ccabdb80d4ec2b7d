//! One argument of a command, as an MCP client sees it.

use std::any::TypeId;

use clap::{Arg, ArgAction};
use lendtab_protocol::policy::Declaration;
use lendtab_protocol::{Effect, Spec, Tool};
use serde_json::{Value, json};

pub struct Parameter {
    pub argument: Arg,
    /// One that is not listed is accepted all the same.
    pub is_listed: bool,
}

/// Whether an argument earns its place in the schema of this command's tool.
fn is_listed(spec: &Spec, argument: &Arg) -> bool {
    match argument.get_id().as_str() {
        // `target` covers the first two, and `session` the third.
        "ref" | "selector" | "id" => false,
        // A replay that needs one of the first three says so. `url` is enough to begin a recording.
        "set_env" | "set_file" | "from" | "borrow" | "purpose" => false,
        "tab_id" | "browser" if spec.tool == Tool::Flow => false,
        // Without it, a recording comes in the result.
        "out" if spec.tool == Tool::Flow && !argument.is_required_set() => false,
        // An error names it when it is needed.
        "overwrite" if spec.tool == Tool::Flow => false,
        "site" => false,
        // An error or a hint names it when it is needed.
        "console_since" => false,
        // A script can do as much by itself.
        "await_promise" | "return_by_value" => false,
        // The rest go with most commands. The instructions say so, and they are listed where they matter most.
        "note" | "silent" | "dialog_text" => false,
        "require" | "evidence" => false,
        "confirm" | "once" => spec.tool == Tool::Pointer,
        "expect" => matches!(spec.tool, Tool::Pointer | Tool::Input),
        "foreground" => matches!(spec.tool, Tool::Window | Tool::Screenshot),
        "owner" | "takeover" => spec.tool == Tool::Session,
        "dialog" => matches!(spec.tool, Tool::Pointer | Tool::Navigate | Tool::Tab),
        "timeout" => spec.effect == Effect::Person || matches!(spec.tool, Tool::Wait | Tool::Navigate),
        _ => true,
    }
}

impl Parameter {
    /// `None` for an argument that MCP cannot offer.
    pub fn of(
        Declaration { spec, policy, .. }: &Declaration,
        argument: &Arg,
        for_tenant: bool,
    ) -> Option<Self> {
        let name = argument.get_id().as_str();
        let offered = match name {
            // A call must end.
            "follow" => false,
            // A batch comes as `steps`.
            "script" => false,
            // Clients run read-only tools without asking, so those may not write files.
            "out" | "evidence" => spec.effect != Effect::Read,
            _ => true,
        };
        let hidden = argument.is_hide_set() || (for_tenant && policy.is_path(name));
        offered.then(|| Self { argument: argument.clone(), is_listed: !hidden && is_listed(spec, argument) })
    }

    pub fn name(&self) -> &str {
        self.argument.get_id().as_str()
    }

    /// Whether `key` is its name, or one of its flags on the command line.
    pub fn is_spelled(&self, key: &str) -> bool {
        let mut flags =
            self.argument.get_long().into_iter().chain(self.argument.get_all_aliases().unwrap_or_default());
        self.name() == key || flags.any(|flag| flag == key.replace('_', "-"))
    }

    pub fn is_switch(&self) -> bool {
        !self.argument.get_action().takes_values()
    }

    pub fn is_list(&self) -> bool {
        matches!(self.argument.get_action(), ArgAction::Append)
    }

    pub fn schema(&self) -> Value {
        let mut one = json!({ "type": self.kind() });
        let choices = self.argument.get_possible_values();
        if self.kind() == "string" && !choices.is_empty() {
            one["enum"] = choices.iter().filter(|it| !it.is_hide_set()).map(|it| it.get_name()).collect();
        }
        if self.is_list() { json!({ "type": "array", "items": one }) } else { one }
    }

    fn kind(&self) -> &'static str {
        macro_rules! parses_to {
            ($($kind:ty),*) => { $(self.argument.get_value_parser().type_id() == TypeId::of::<$kind>())||* };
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
