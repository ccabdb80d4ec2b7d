//! Bringing elements up to date in place, so that focus, a selection and a click under way all survive.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::dom::{by_id, document};

/// Makes the children of the element `id` like `parts`. Those have no listeners, since they may not be used.
pub fn fill(id: &str, parts: Vec<Element>) {
    let Some(slot) = by_id(id) else { return };
    let focused = document().active_element();
    let refuge = focused.as_ref().and_then(|it| it.closest("[tabindex='-1']").ok()?);
    patch_children(&slot, parts);
    // Focus never slides on to whichever control has taken the place of one that went.
    if focused.is_some_and(|it| !it.is_connected()) {
        let refuge = refuge.filter(|it| it.is_connected()).or_else(|| by_id("main"));
        refuge.iter().for_each(|it| _ = it.unchecked_ref::<HtmlElement>().focus());
    }
}

fn children(parent: &Element) -> Vec<Element> {
    std::iter::successors(parent.first_element_child(), Element::next_element_sibling).collect()
}

/// A button that does something else is another button, unless it has a key to say otherwise.
fn identity(element: &Element) -> (String, Option<String>) {
    let key = ["data-key", "data-intent", "class"].into_iter().find_map(|name| element.get_attribute(name));
    (element.tag_name(), key)
}

fn patch_children(parent: &Element, wanted: Vec<Element>) {
    let mut present: Vec<_> = children(parent).into_iter().map(|it| (identity(&it), it)).collect();
    for new in wanted {
        let key = identity(&new);
        match present.iter().position(|(other, _)| *other == key) {
            Some(index) => {
                present.drain(..index).for_each(|(_, gone)| gone.remove());
                patch(&present.remove(0).1, &new);
            }
            None => _ = parent.insert_before(&new, present.first().map(|(_, next)| next.as_ref())),
        }
    }
    present.iter().for_each(|(_, gone)| gone.remove());
}

fn patch(old: &Element, new: &Element) {
    if old.is_equal_node(Some(new)) {
        return;
    }
    let names = old.get_attribute_names().concat(&new.get_attribute_names());
    for name in names.iter().filter_map(|name| name.as_string()) {
        _ = match new.get_attribute(&name) {
            Some(value) => old.set_attribute(&name, &value),
            None => old.remove_attribute(&name),
        };
    }
    if new.first_element_child().is_some() {
        patch_children(old, children(new));
    } else if old.text_content() != new.text_content() {
        old.set_text_content(new.text_content().as_deref());
    }
}
