//! Building elements. Text only ever enters as text.

use wasm_bindgen::prelude::*;
use web_sys::{Document, Element, Event, EventTarget};

pub fn document() -> Document {
    web_sys::window().and_then(|window| window.document()).expect("extension pages have a document")
}

/// An element from `tag` or `tag.class`.
pub fn element(kind: &str, children: &[&Element]) -> Element {
    let (tag, class) = kind.split_once('.').unwrap_or((kind, ""));
    let element = document().create_element(tag).expect("tag names are literals");
    element.set_class_name(class);
    children.iter().for_each(|child| _ = element.append_child(child));
    element
}

pub fn text(kind: &str, text: &str) -> Element {
    let element = element(kind, &[]);
    element.set_text_content(Some(text));
    element
}

pub fn with(element: Element, attributes: &[(&str, &str)]) -> Element {
    attributes.iter().for_each(|(name, value)| _ = element.set_attribute(name, value));
    element
}

/// Listens for what the person really does; scripted events are ignored.
pub fn listen(target: &EventTarget, name: &str, listener: impl Fn(Event) + 'static) {
    let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| {
        if event.is_trusted() {
            listener(event);
        }
    });
    _ = target.add_event_listener_with_callback(name, listener.into_js_value().unchecked_ref());
}
