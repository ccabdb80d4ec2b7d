use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The modifier keys held during an input.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modifiers {
    pub alt: bool,
    pub ctrl: bool,
    pub meta: bool,
    pub shift: bool,
}

impl Modifiers {
    /// Holds the named modifier. False if `name` is none.
    pub fn hold(&mut self, name: &str) -> bool {
        *match name.trim().to_ascii_lowercase().as_str() {
            "alt" | "option" | "opt" => &mut self.alt,
            "ctrl" | "control" => &mut self.ctrl,
            "meta" | "cmd" | "command" | "super" => &mut self.meta,
            "shift" => &mut self.shift,
            _ => return false,
        } = true;
        true
    }

    pub fn names(self) -> Vec<String> {
        let all = [("alt", self.alt), ("ctrl", self.ctrl), ("meta", self.meta), ("shift", self.shift)];
        all.into_iter().filter(|(_, held)| *held).map(|(name, _)| name.into()).collect()
    }
}

impl FromStr for Modifiers {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut modifiers = Self::default();
        match list.split(',').find(|name| !name.trim().is_empty() && !modifiers.hold(name)) {
            Some(name) => Err(format!("{name:?} is not one of alt, ctrl, meta, shift")),
            None => Ok(modifiers),
        }
    }
}
