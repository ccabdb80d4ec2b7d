//! What `emulate` and `network --bodies` ask of a tab, as request headers and as word to its hooks.

use lendtab_protocol::commands::{DEVICES, Device, Emulate, Emulation};
use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Reason, Result, TabId, WindowId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_HEADER_CHARS: usize = 512;
const DEFAULT_TOUCH_POINTS: u32 = 5;
/// A rule that names no types would pass over the page itself.
const RESOURCE_TYPES: &str =
    "main_frame sub_frame stylesheet script image font object xmlhttprequest ping media websocket other";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overrides {
    pub emulation: Emulation,
    /// Whether the bodies of fetch and XHR are recorded.
    pub bodies: bool,
    pub resized: Option<Resized>,
}

/// A window as it was before its viewport was set.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Resized {
    pub window: WindowId,
    pub width: i32,
    pub height: i32,
    pub maximized: bool,
}

/// What a request asks for: its device's values, under its own flags. `own_agent` is the browser's.
pub fn wanted(request: &Emulate, own_agent: &str) -> Result<Emulation> {
    let invalid = |message: String| Err(Error::new(Reason::InvalidArgument, message));
    match (request.off, Emulate { off: false, ..request.clone() } == Emulate::default()) {
        (true, false) => return invalid("--off takes no other flag".into()),
        (false, true) => return invalid("nothing to emulate: pass --device, a size, --ua or --off".into()),
        _ => {}
    }
    for (flag, value) in [("--ua", &request.ua), ("--accept-language", &request.accept_language)] {
        let fits = |text: &str| (1..=MAX_HEADER_CHARS).contains(&text.trim().len());
        if value.as_ref().is_some_and(|text| !fits(text) || text.contains(|c| !matches!(c, ' '..='~'))) {
            return invalid(format!("{flag} takes 1 to {MAX_HEADER_CHARS} printable ASCII characters"));
        }
    }
    let device = DEVICES.iter().find(|device| Some(device.name) == request.device.as_deref());
    if let (Some(name), None) = (&request.device, device) {
        return invalid(format!("there is no device {}", quote(name)));
    }
    let switch = |on: bool, off: bool| (on || off || device.is_some()).then_some(!off);
    let touch = switch(request.touch || request.max_touch_points.is_some(), request.no_touch);
    Ok(Emulation {
        width: request.width.or(device.map(|device| device.width)),
        height: request.height.or(device.map(|device| device.height)),
        device_scale_factor: request.dpr.or(device.map(|device| device.scale)),
        mobile: switch(request.mobile, request.no_mobile),
        user_agent: request.ua.clone().or(device.map(|device| user_agent(device, own_agent))),
        accept_language: request.accept_language.clone(),
        touch,
        max_touch_points: touch
            .map(|touch| if touch { request.max_touch_points.unwrap_or(DEFAULT_TOUCH_POINTS) } else { 0 }),
    })
}

fn user_agent(device: &Device, own_agent: &str) -> String {
    let browser = if device.platform.contains("Android") {
        let chrome = own_agent.split(' ').find(|word| word.starts_with("Chrome/")).unwrap_or("Chrome");
        let mobile = if device.is_phone { " Mobile" } else { "" };
        format!("537.36 (KHTML, like Gecko) {chrome}{mobile} Safari/537.36")
    } else {
        "605.1.15 (KHTML, like Gecko) Version/17.0 Mobile/15E148 Safari/604.1".into()
    };
    format!("Mozilla/5.0 ({}) AppleWebKit/{browser}", device.platform)
}

/// What of `wanted` is not as asked, given the size and pixel ratio that the viewport has.
pub fn shortfalls(wanted: &Emulation, size: (u32, u32), density: f64) -> Vec<String> {
    let asked = wanted.width.zip(wanted.height).filter(|asked| *asked != size);
    let scale = wanted.device_scale_factor.filter(|scale| (scale - density).abs() > 0.001);
    let lines = [
        asked.map(|(width, height)| {
            format!("viewport {width}x{height}: the nearest that the window allows is {}x{}", size.0, size.1)
        }),
        scale.map(|scale| format!("device_scale_factor {scale}: it stays {density}")),
        (wanted.mobile == Some(true)).then(|| "mobile layout: the viewport meta tag has no effect".into()),
        (wanted.touch == Some(true)).then(|| "touch input: actions and CSS still see a mouse".into()),
    ];
    lines.into_iter().flatten().collect()
}

/// Tab ids are the ids of other rules, so these count down from the top.
pub fn rule_id(tab: TabId) -> i32 {
    i32::MAX - tab
}

impl Overrides {
    /// Lays `wanted` over what is in force. The pixel ratio never is.
    pub fn emulate(&mut self, wanted: Emulation) {
        let old = std::mem::take(&mut self.emulation);
        self.emulation = Emulation {
            width: wanted.width.or(old.width),
            height: wanted.height.or(old.height),
            device_scale_factor: None,
            mobile: wanted.mobile.or(old.mobile),
            user_agent: wanted.user_agent.or(old.user_agent),
            accept_language: wanted.accept_language.or(old.accept_language),
            touch: wanted.touch.or(old.touch),
            max_touch_points: wanted.max_touch_points.or(old.max_touch_points),
        };
    }

    /// What the page's hooks are told; see `page/hooks/overrides.js`.
    pub fn for_hooks(&self) -> Value {
        let Emulation { user_agent, accept_language, mobile, max_touch_points, .. } = &self.emulation;
        let languages = accept_language.as_ref().map(|header| {
            header.split(',').filter_map(|range| range.split(';').next()).map(str::trim).collect::<Vec<_>>()
        });
        json!({
            "userAgent": user_agent,
            "languages": languages,
            "mobile": mobile,
            "touchPoints": max_touch_points,
            "bodies": self.bodies,
        })
    }

    /// The tab's declarativeNetRequest rule. Its response header reaches the hooks before any script runs.
    pub fn rule(&self, tab: TabId) -> Option<Value> {
        if self.for_hooks() == Self::default().for_hooks() {
            return None;
        }
        let Emulation { user_agent, accept_language, mobile, .. } = &self.emulation;
        let set = |name: &str, value: &str| json!({ "header": name, "operation": "set", "value": value });
        let mut headers = Vec::new();
        if let Some(agent) = user_agent {
            headers.push(set("user-agent", agent));
            // These would contradict it.
            let hints = ["sec-ch-ua", "sec-ch-ua-platform", "sec-ch-ua-full-version-list"];
            headers.extend(hints.map(|name| json!({ "header": name, "operation": "remove" })));
        }
        headers.extend(accept_language.as_ref().map(|languages| set("accept-language", languages)));
        headers.extend(mobile.map(|mobile| set("sec-ch-ua-mobile", if mobile { "?1" } else { "?0" })));
        let timing = format!("lendtab-overrides;desc={}", quote(&self.for_hooks().to_string()));
        let mut action = json!({
            "type": "modifyHeaders",
            "responseHeaders": [{ "header": "server-timing", "operation": "append", "value": timing }],
        });
        if !headers.is_empty() {
            action["requestHeaders"] = headers.into();
        }
        let types: Vec<_> = RESOURCE_TYPES.split(' ').collect();
        Some(
            json!({ "id": rule_id(tab), "priority": crate::access::HEADER_PRIORITY, "action": action, "condition": { "tabIds": [tab], "resourceTypes": types } }),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_override_a_device() {
        let request = Emulate { device: Some("pixel-7".into()), no_touch: true, ..Default::default() };
        let pixel = wanted(&request, "Mozilla/5.0 Chrome/140.0.0.0 Safari/537.36").unwrap();
        assert_eq!((pixel.width, pixel.mobile, pixel.max_touch_points), (Some(412), Some(true), Some(0)));
        assert!(pixel.user_agent.unwrap().contains("Chrome/140.0.0.0 Mobile"));
    }

    #[test]
    fn refuses_nothing_too_much_and_a_second_header() {
        let ua = |text: &str| Emulate { ua: Some(text.into()), ..Default::default() };
        for request in [Emulate::default(), Emulate { off: true, ..ua("a") }, ua("a\r\nCookie: b"), ua(" ")] {
            assert_eq!(wanted(&request, "").unwrap_err().reason, Reason::InvalidArgument);
        }
    }

    #[test]
    fn a_size_alone_needs_no_rule() {
        let mut overrides = Overrides::default();
        overrides.emulate(Emulation { width: Some(600), height: Some(400), ..Default::default() });
        assert_eq!(overrides.rule(7), None);
        overrides.emulate(Emulation { accept_language: Some("de, en;q=0.5".into()), ..Default::default() });
        assert_eq!(overrides.rule(7).unwrap()["condition"]["tabIds"], json!([7]));
        assert_eq!(overrides.for_hooks()["languages"], json!(["de", "en"]));
        assert_eq!(overrides.emulation.width, Some(600));
    }
}
