use serde::{Deserialize, Serialize};

use crate::text::one_line;

/// What happened around a command. Its fields join any result's JSON, and its lines follow the plain output.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notices {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Notices {
    pub fn lines(&self) -> Vec<String> {
        self.notes.iter().map(|note| format!("note: {}", one_line(note))).collect()
    }
}
