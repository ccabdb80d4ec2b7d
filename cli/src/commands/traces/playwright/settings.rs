//! The steps that set the scene: mocks and emulation.

use lendtab_protocol::commands::{DEVICES, Device, MockAdd};
use lendtab_protocol::text::quote;
use lendtab_protocol::trace::{Op, TraceStep};
use serde_json::{Value, json};

use super::writer::{Translated, Writer, number, object, option};
use crate::client::typed;
use crate::commands::traces::variables::MASK;

/// Playwright's own.
const USUAL_VIEWPORT: (u64, u64) = (1280, 720);

pub fn translate(writer: &mut Writer, step: &TraceStep) -> Translated<Vec<String>> {
    match step.op {
        Op::MockAdd => mock(writer, step).map(|line| vec![line]),
        Op::MockClear => {
            let pattern = step.subject_name().map(|pattern| writer.url_pattern(pattern));
            Ok(vec![format!("mocks.clear({});", pattern.unwrap_or_default())])
        }
        _ => Ok(emulation(writer, step)),
    }
}

fn mock(writer: &mut Writer, step: &TraceStep) -> Translated {
    let mut mock: MockAdd = typed(&json!(step.options)).map_err(|error| error.message)?;
    if json!(step.options).to_string().contains(MASK) {
        return Err("part of its pattern or of a header was masked as a secret".into());
    }
    // A body that holds a secret was JSON, most likely.
    mock.body = if step.redacted { Some("{}".into()) } else { step.value.clone() };
    let headers = mock
        .response_headers()
        .into_iter()
        .map(|(name, value)| format!("{}: {}", quote(&name), quote(&value)));
    let headers: Vec<_> = headers.collect();
    let fields = object([
        ("pattern", Some(writer.url_pattern(&mock.pattern))),
        ("method", mock.method.as_ref().map(|method| quote(&method.to_ascii_uppercase()))),
        ("status", mock.response_status().map(|status| status.to_string())),
        ("headers", (!headers.is_empty()).then(|| format!("{{ {} }}", headers.join(", ")))),
        ("body", writer.value(step)),
        ("abort", mock.abort.then(|| "true".into())),
        ("delay", mock.delay.map(|delay| delay.0.to_string())),
        ("times", mock.times.map(|times| times.to_string())),
    ]);
    Ok(format!("mocks.add({});", fields.unwrap_or_default()))
}

/// The one of Playwright's devices that has the same kind of user agent.
fn counterpart(device: &Device) -> &'static str {
    match (device.platform.contains("Android"), device.is_phone) {
        (true, true) => "Pixel 7",
        (true, false) => "Galaxy Tab S4",
        (false, true) => "iPhone 14",
        (false, false) => "iPad Mini",
    }
}

fn emulation(writer: &mut Writer, step: &TraceStep) -> Vec<String> {
    let (page, is_set) = (writer.page(), |name| option(step, name) == true);
    let before = writer.emulated.remove(&step.tab).unwrap_or_default();
    let mut now = if is_set("off") { Default::default() } else { before.clone() };
    let mut set = |name: &str, value: Value| _ = now.insert(name.into(), value);
    if let Some(device) = DEVICES.iter().find(|device| option(step, "device") == device.name) {
        set("width", device.width.into());
        set("height", device.height.into());
        set("agent", format!("devices[{}].userAgent", quote(counterpart(device))).into());
        set("max_touch_points", 5.into());
        writer.uses_devices = true;
    }
    for (flag, name, value) in [
        ("touch", "max_touch_points", json!(5)),
        ("no_touch", "max_touch_points", json!(0)),
        ("reduced_motion", "motion", json!("reduce")),
        ("no_reduced_motion", "motion", json!("no-preference")),
        ("offline", "offline", json!(true)),
        ("online", "offline", Value::Null),
    ] {
        if is_set(flag) {
            set(name, value);
        }
    }
    for name in ["width", "height", "accept_language", "max_touch_points", "color_scheme"] {
        step.options.get(name).into_iter().for_each(|value| set(name, value.clone()));
    }
    option(step, "ua").as_str().into_iter().for_each(|agent| set("agent", quote(agent).into()));
    writer.emulated.insert(step.tab, now.clone());

    let (before, now) = (Value::Object(before), Value::Object(now));
    let has_changed = |names: &[&str]| names.iter().any(|&name| before[name] != now[name]);
    let text = |name: &str| now[name].as_str().map(quote);
    let mut lines = Vec::new();
    if has_changed(&["width", "height"]) {
        let (width, height) = USUAL_VIEWPORT;
        let (width, height) =
            (now["width"].as_u64().unwrap_or(width), now["height"].as_u64().unwrap_or(height));
        lines.push(format!("await {page}.setViewportSize({{ width: {width}, height: {height} }});"));
    }
    if has_changed(&["agent", "accept_language", "max_touch_points"]) {
        let values = object([
            ("userAgent", now["agent"].as_str().map(String::from)),
            ("acceptLanguage", text("accept_language")),
            ("maxTouchPoints", number(&now["max_touch_points"])),
        ]);
        lines.push(format!("await pretend({page}, {});", values.unwrap_or("{}".into())));
    }
    if has_changed(&["color_scheme", "motion"]) {
        let [scheme, motion] = ["color_scheme", "motion"].map(|name| text(name).unwrap_or("null".into()));
        lines.push(format!(
            "await {page}.emulateMedia({{ colorScheme: {scheme}, reducedMotion: {motion} }});"
        ));
    }
    if has_changed(&["offline"]) {
        let is_offline = now["offline"] == true;
        lines.extend(writer.has_mocks.then(|| format!("mocks.offline = {is_offline};")));
        lines.push(format!("await context.setOffline({is_offline});"));
    }
    if lines.is_empty() {
        lines.push(format!(
            "// Step {} (emulate) changes nothing that Playwright can set for one page.",
            step.id
        ));
    }
    lines
}
