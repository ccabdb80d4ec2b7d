//! A text box whose draft outlives the popup or panel that it was typed in.

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlTextAreaElement};

use super::dom::{listen, with};
use crate::browser::storage::Area;

#[derive(Clone)]
pub struct Draft {
    field: HtmlTextAreaElement,
    key: String,
}

impl Draft {
    pub fn new(field: Element, name: &str) -> Self {
        let limit = lendtab_core::user::interventions::MAX_MESSAGE_CHARS.to_string();
        let field = with(field, &[("maxlength", &limit)]).unchecked_into();
        let draft = Self { field, key: format!("draft {name}") };
        let (typed, restored) = (draft.clone(), draft.clone());
        listen(&draft.field, "input", move |_| {
            drop(Area::Session.set(&typed.key, typed.text().into()));
        });
        spawn_local(async move {
            let stored = Area::Session.get::<String>(&restored.key).await.unwrap_or_default();
            if let Some(text) = stored.as_ref().filter(|_| restored.text().is_empty()) {
                restored.field.set_value(text);
            }
        });
        draft
    }

    pub fn text(&self) -> String {
        self.field.value()
    }

    pub fn clear(&self) {
        self.field.set_value("");
        Area::Session.remove(&self.key);
    }
}
