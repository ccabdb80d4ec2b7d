//! Elements, as Playwright names them: by role where they have one.

use lendtab_protocol::text::quote;
use lendtab_protocol::trace::Descriptor;
use lendtab_protocol::{Query, Semantic};

use super::writer::{Translated, Writer};
use crate::commands::traces::variables::MASK;

/// What `observe` prints as a role, and ARIA does not have or cannot be asked for.
const NO_ROLES: &str =
    "clickable draggable scrollable canvas video audio embed pdf iframe generic none unknown comment mark";

fn is_aria(role: &str) -> bool {
    !role.is_empty() && !NO_ROLES.split(' ').any(|other| other == role)
}

/// Words that are cut short, or masked in part, match by what is left of them.
fn words(text: &str) -> (String, &'static str) {
    if !text.ends_with('…') && !text.contains(MASK) {
        return (quote(text), "exact: true");
    }
    let parts = text.trim_end_matches('…').split(MASK).map(str::trim).filter(|it| !it.is_empty());
    (format!("holding([{}])", parts.map(quote).collect::<Vec<_>>().join(", ")), "")
}

fn get_by(kind: &str, text: &str) -> String {
    match words(text) {
        (pattern, "") => format!("getBy{kind}({pattern})"),
        (text, exact) => format!("getBy{kind}({text}, {{ {exact} }})"),
    }
}

fn css_string(text: &str) -> String {
    let escaped = |c: char| {
        if c.is_alphanumeric() || "-_ .[]".contains(c) { c.into() } else { format!("\\{:x} ", c as u32) }
    };
    format!("'{}'", text.chars().map(escaped).collect::<String>())
}

/// The locator of a recorded element.
pub fn of(writer: &mut Writer, wanted: &Descriptor) -> Translated {
    let root = match wanted.frame.as_str() {
        "" => writer.page(),
        url => format!("(await frameAt({}, {}))", writer.page(), writer.url(url)),
    };
    let target = format!("{root}.{}", by_itself(wanted, &root)?);
    let has_only_neighbour =
        [&wanted.name, &wanted.placeholder, &wanted.name_attr, &wanted.ctx].iter().all(|it| it.is_empty());
    if has_only_neighbour && !wanted.nearby_label.is_empty() {
        return Ok(format!("(await beside({}, {target}))", quote(&wanted.nearby_label)));
    }
    if wanted.ctx.is_empty() {
        // Links that have no context lead to one place.
        return Ok(if wanted.role == "link" && !wanted.name.is_empty() {
            target + ".first()"
        } else {
            target
        });
    }
    let context: Vec<_> = wanted.ctx.splitn(2, " > ").map(|part| words(part).0).collect();
    Ok(format!("within({root}, [{}], {target})", context.join(", ")))
}

fn by_itself(wanted: &Descriptor, root: &str) -> Translated {
    let Descriptor { tag, role, name, name_attr, placeholder, hint, hidden, .. } = wanted;
    let is_tag = !tag.is_empty() && tag.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let css = |selector: &str| format!("locator({})", quote(selector));
    let is_editor = role == "textbox" && is_tag && !["input", "textarea"].contains(&tag.as_str());
    // A label that is drawn in place of its hidden box has the box's role here, and none for Playwright.
    let has_role = is_aria(role) && !is_editor && !["label", "summary"].contains(&tag.as_str());
    let by_role = |name: &str| {
        let (name, exact) = words(name);
        let options = [&*format!("name: {name}"), exact, if *hidden { "includeHidden: true" } else { "" }];
        let options: Vec<_> = options.into_iter().filter(|it| !it.is_empty()).collect();
        format!("getByRole({}, {{ {} }})", quote(role), options.join(", "))
    };
    let editors = "[contenteditable]:not([contenteditable=false]), [role=textbox]";
    Ok(match () {
        () if !name.is_empty() && has_role && *hidden && tag == "input" => get_by("Label", name),
        () if !name.is_empty() && has_role => by_role(name),
        () if !name.is_empty() && is_editor => get_by("Label", name),
        () if !name.is_empty() => {
            format!(
                "{}.or({root}.{}).filter({{ visible: true }}).first()",
                get_by("Text", name),
                get_by("Label", name)
            )
        }
        () if !placeholder.is_empty() => get_by("Placeholder", placeholder),
        () if !name_attr.is_empty() && is_tag && !["radio", "checkbox"].contains(&role.as_str()) => {
            css(&format!("{tag}[name={}]", css_string(name_attr)))
        }
        () if is_editor => css(editors),
        () if is_tag && is_selector_hint(hint, tag) => css(hint),
        // Playwright refuses to choose among several, so none of these can hit the wrong one.
        () if has_role && !hidden => format!("getByRole({}, {{ name: /^$/ }})", quote(role)),
        () if tag == "input" && *hidden && role == "button" => css("input[type=file]"),
        () if ["canvas", "video", "audio"].contains(&tag.as_str()) => css(tag),
        () => return Err("its element has no role, name or text to find it by".into()),
    })
}

/// Such as `div#cart`.
fn is_selector_hint(hint: &str, tag: &str) -> bool {
    let mark = hint.strip_prefix(tag).and_then(|rest| rest.strip_prefix(['#', '.']));
    mark.is_some_and(|it| {
        it.starts_with(char::is_alphabetic) && it.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    })
}

/// The locator of what a condition names. With `is_whole`, its words must match whole.
pub fn of_query(writer: &mut Writer, query: &Query, is_whole: bool) -> Translated {
    let page = writer.page();
    let (role, name, label, text) = match query {
        Query::Selector(css) => return Ok(format!("{page}.locator({})", writer.text(&format!("css={css}")))),
        Query::Ref(_) => return Err("it names an element by a ref that was not recorded".into()),
        Query::Semantic(Semantic { role, name, label, text }) => (role, name, label, text),
    };
    let (inner, outer) = if is_whole { (", exact: true", ", { exact: true }") } else { ("", "") };
    let role = role.as_deref().map(|role| role.trim().to_ascii_lowercase());
    let mut parts = Vec::new();
    match (role.as_deref(), name.as_deref().map(|name| writer.text(name))) {
        (Some(role), _) if !is_aria(role) => return Err(format!("Playwright has no role {}", quote(role))),
        (Some(role), Some(name)) => {
            parts.push(format!("{page}.getByRole({}, {{ name: {name}{inner} }})", quote(role)))
        }
        (Some(role), None) => parts.push(format!("{page}.getByRole({})", quote(role))),
        (None, Some(name)) => {
            let roles = ["button", "link", "heading"]
                .map(|it| format!(".or({page}.getByRole(\"{it}\", {{ name: {name}{inner} }}))"));
            parts.push(format!("{page}.getByLabel({name}{outer}){}", roles.concat()));
        }
        (None, None) => {}
    }
    parts.extend(label.as_deref().map(|label| format!("{page}.getByLabel({}{outer})", writer.text(label))));
    let text = text.as_deref().map(|text| writer.text(text));
    let all = parts.into_iter().reduce(|all, part| format!("{all}.and({part})"));
    match (all, text) {
        (Some(all), Some(text)) => Ok(format!("{all}.filter({{ hasText: {text} }})")),
        (None, Some(text)) => Ok(format!("{page}.getByText({text}{outer})")),
        (all, None) => all.ok_or_else(|| "it names no element".into()),
    }
}
