//! The choices that a list shows a person, whether or not the page marks them as options.

use std::collections::BTreeSet;

use lendtab_protocol::RefId;

use crate::view::{Facts, NodeId, Page};

/// What showed before a list was opened, and so is no part of it. None if it was open already.
pub type Earlier = Option<BTreeSet<RefId>>;

pub fn shown_refs(page: &Page) -> BTreeSet<RefId> {
    let shows = |&id: &NodeId| page.is_seen(id) || (is_option(page, id) && page.is_visible(id));
    page.nodes().filter(shows).filter_map(|id| page.ref_of(id)).collect()
}

pub fn is_option(page: &Page, id: NodeId) -> bool {
    matches!(page.role(id), "option" | "menuitemradio")
}

fn is_entry(page: &Page, id: NodeId) -> bool {
    is_option(page, id)
        || matches!(page.role(id), "link" | "menuitem" | "menuitemcheckbox" | "treeitem" | "button")
}

/// Whether it does something, which no list need keep as its choice.
pub fn is_command(page: &Page, id: NodeId) -> bool {
    matches!(page.role(id), "link" | "menuitem" | "button")
}

/// Whether a click on it is known to open something.
pub fn has_list(page: &Page, id: NodeId) -> bool {
    let states = |name| page.attribute(id, name).is_some();
    matches!(page.role(id), "combobox" | "listbox" | "menu")
        || page.tag(id) == "summary"
        || ["aria-haspopup", "aria-expanded", "aria-autocomplete"].into_iter().any(states)
}

/// Whether it is drawn over the page, apart from its owner.
pub fn floats(page: &Page, id: NodeId, owner: NodeId) -> bool {
    let mut own = page.self_and_ancestors(id).take_while(|&outer| !page.contains(outer, owner));
    own.any(|outer| page.has(outer, Facts::ABSOLUTE | Facts::FIXED))
}

pub fn is_in_dialog(page: &Page, id: NodeId) -> bool {
    page.ancestors(id).any(|outer| page.role_of(outer).is_dialog())
}

pub fn takes_several(page: &Page, option: NodeId) -> bool {
    page.ancestors(option).take(6).any(|outer| page.is_true(outer, "aria-multiselectable"))
}

/// For how many more choices a list leaves room, above and below those that it has drawn.
pub fn undrawn(page: &Page, choices: &[NodeId]) -> [usize; 2] {
    let [first, .., last] = *choices else { return [0, 0] };
    let (top, bottom) = (page.node(first).rect, page.node(last).rect);
    let inside = page.ancestors(first).take(5).take_while(|&outer| page.tag(outer) != "body");
    let Some(list) = inside.map(|outer| page.node(outer).rect).max_by_key(|rect| rect.height) else {
        return [0, 0];
    };
    let room = [top.y - list.y, list.y + list.height - bottom.y - bottom.height];
    room.map(|px| (px / bottom.height.max(1)).max(0) as usize)
}

/// The options inside the owner or the list that it names, or else those that have appeared. If a person sees none
/// of them, whatever is drawn as choices instead.
pub fn offered(page: &Page, owner: RefId, earlier: &Earlier) -> Vec<NodeId> {
    let owner = page.node_of(owner);
    let name = owner.and_then(|it| page.attribute(it, "aria-controls").or(page.attribute(it, "aria-owns")));
    let is_named = |id| name.is_some() && page.attribute(id, "id") == name;
    let is_new =
        |&id: &NodeId| page.ref_of(id).zip(earlier.as_ref()).is_none_or(|(it, all)| !all.contains(&it));
    let options = || page.nodes().filter(|&id| is_option(page, id) && page.is_visible(id));
    let belongs = |&id: &NodeId| page.self_and_ancestors(id).any(|it| Some(it) == owner || is_named(it));
    let mut marked: Vec<_> = options().filter(belongs).collect();
    if marked.is_empty() {
        marked = options().filter(is_new).collect();
    }
    let Some(owner) = owner.filter(|_| !marked.iter().any(|&id| is_drawn(page, id))) else { return marked };

    let has_words = |&id: &NodeId| !page.seen_text(id).is_empty();
    let beside_stand_ins = || {
        page.ancestors(*marked.first()?).take(4).take_while(|&it| !page.contains(it, owner)).find(has_words)
    };
    let named = || page.nodes().find(|&id| is_named(id) && !page.contains(id, owner)).filter(has_words);
    let own_menu = || Some(owner).filter(|&it| page.role(it) == "menu" && earlier.is_none());
    let drawn = match beside_stand_ins().or_else(named).or_else(own_menu) {
        Some(list) => lines_of(page, list),
        None => {
            let is_choice = |&id: &NodeId| is_line_control(page, id) && page.is_seen(id) && has_words(&id);
            let appeared =
                page.nodes().filter(|id| earlier.is_some() && is_new(id) && !page.contains(*id, owner));
            let appeared: Vec<_> = appeared.filter(is_choice).collect();
            let floating: Vec<_> = appeared.iter().copied().filter(|&id| floats(page, id, owner)).collect();
            match list_beside(page, owner) {
                _ if !floating.is_empty() => floating,
                Some(list) => lines_of(page, list)
                    .into_iter()
                    .filter(|&id| {
                        !page.contains(id, owner)
                            && (page.tag(owner) != "summary" || !page.contains(owner, id))
                    })
                    .collect(),
                None if appeared.len() > 1 => appeared,
                None => Vec::new(),
            }
        }
    };
    if drawn.is_empty() { marked } else { drawn }
}

fn is_drawn(page: &Page, option: NodeId) -> bool {
    page.is_seen(option) && (page.text(option).is_empty() || !page.seen_text(option).is_empty())
}

/// The box that follows an expanded owner or lies in it, as a menu without a name does.
fn list_beside(page: &Page, owner: NodeId) -> Option<NodeId> {
    let parent = page.parent(owner).filter(|_| page.is_in_state(owner, "expanded"))?;
    let is_list = |&id: &NodeId| {
        let is_marked = matches!(page.role(id), "menu" | "list");
        id > owner
            && !page.is_text(id)
            && (is_marked || floats(page, id, owner))
            && !page.seen_text(id).is_empty()
    };
    if page.tag(owner) == "summary" {
        return Some(parent);
    }
    page.children(owner).chain(page.children(parent)).find(is_list)
}

fn is_line_control(page: &Page, id: NodeId) -> bool {
    let is_line = !page.node(id).holds_control && !page.text(id).contains('\n') && !page.is_text_field(id);
    is_entry(page, id) || (page.takes_clicks(id) && is_line)
}

/// The controls that hold a list's text, or if it has none, its lines.
fn lines_of(page: &Page, list: NodeId) -> Vec<NodeId> {
    let has_words = |&id: &NodeId| page.is_text(id) && page.is_seen(id) && !page.string(id).trim().is_empty();
    let holder = |text| {
        let around = || page.ancestors(text).take_while(|&it| it != list);
        let control = around()
            .find(|&it| is_entry(page, it))
            .or_else(|| around().find(|&it| is_line_control(page, it)));
        control.or_else(|| around().find(|&it| page.has(it, Facts::BLOCK) || page.tag(it) == "label"))
    };
    let lines: BTreeSet<_> = page.subtree(list).filter(has_words).filter_map(holder).collect();
    let is_marked = |&id: &NodeId| is_entry(page, id) && page.role(id) != "button";
    let has_marked = lines.iter().any(is_marked);
    lines.into_iter().filter(|&id| !has_marked || is_entry(page, id)).collect()
}
