//! The toolbar popup: it shows what the worker sends, and sends back what the person does.

use std::cell::RefCell;
use std::rc::Rc;

use lendtab_core::panel::{Intent, Panel, SessionSummary};
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::{Element, KeyboardEvent};

use super::dom::{document, element, listen, text, with};
use super::request::RequestCard;
use crate::chrome::{self, Port, to_js};

pub struct Popup {
    port: Port,
    request: RefCell<Option<Rc<RequestCard>>>,
}

#[wasm_bindgen]
pub fn start_popup() {
    let popup = Rc::new(Popup {
        port: chrome::connect(&to_js(&json!({ "name": "panel" }))),
        request: RefCell::default(),
    });
    let receiver = popup.clone();
    let on_message = Closure::<dyn Fn(String)>::new(move |json: String| {
        if let Ok(panel) = serde_json::from_str(&json) {
            receiver.show(panel);
        }
    });
    popup.port.on_message().add_listener(&on_message.into_js_value());
    // Requests die with the worker, so whatever is on show is stale.
    popup.port.on_disconnect().add_listener(&Closure::<dyn Fn()>::new(close).into_js_value());
    listen(&document(), "keydown", move |event| popup.on_key(event.unchecked_ref()));
}

impl Popup {
    pub fn send(&self, intent: Intent) {
        _ = self.port.post(&to_js(&json!(intent)));
    }

    fn show(self: &Rc<Self>, panel: Panel) {
        let Some(main) = document().get_element_by_id("main") else { return };
        let shown = self.request.borrow().clone();
        match (panel.prompts.first(), shown) {
            (Some(prompt), Some(card)) if card.id == prompt.id => card.update(prompt, panel.prompts.len()),
            (Some(prompt), _) => {
                let card = RequestCard::new(self, prompt, panel.prompts.len());
                main.replace_children_with_node_1(&card.root);
                card.focus();
                self.request.replace(Some(card));
            }
            (None, Some(_)) => close(),
            (None, None) => main.replace_children_with_node_1(&overview(&panel)),
        }
    }

    fn on_key(&self, event: &KeyboardEvent) {
        let Some(card) = self.request.borrow().clone() else { return };
        if !event.alt_key() || event.ctrl_key() || event.meta_key() || event.repeat() {
            return;
        }
        // The key code follows the keyboard's layout; on a Mac, `key` would be a symbol.
        match char::from_u32(event.key_code()) {
            Some('Y') => card.allow(),
            Some('N') => card.deny(),
            _ => return,
        }
        event.prevent_default();
    }
}

fn close() {
    _ = web_sys::window().map(|window| window.close());
}

fn overview(panel: &Panel) -> Element {
    let section = element("section", &[]);
    let parts = match (&panel.trouble, &panel.sessions[..]) {
        (Some(fix), _) => {
            vec![text("h2", "Not connected"), with(text("p.trouble", fix), &[("role", "alert")])]
        }
        (None, []) => vec![
            text("h2", "No agent is working here"),
            text(
                "p.muted",
                "An agent works in a window of its own. When it needs one of your tabs, it asks you here.",
            ),
        ],
        (None, sessions) => {
            std::iter::once(text("h2", "Working now")).chain(sessions.iter().map(session_card)).collect()
        }
    };
    parts.iter().for_each(|part| _ = section.append_child(part));
    section
}

fn session_card(session: &SessionSummary) -> Element {
    let plural = if session.own_tabs == 1 { "" } else { "s" };
    let tabs = format!("{} tab{plural} of its own, {} borrowed", session.own_tabs, session.borrowed_tabs);
    let card = element("div.card", &[&text("strong", &session.mark), &text("span.muted", &tabs)]);
    if let Some(reason) = &session.foreground_reason {
        _ = card.append_child(&text("p", &format!("Came to the front: “{reason}”")));
    }
    card
}
