//! What `emulate` and `network --bodies` ask of a tab, as request headers and as word to its hooks.

use std::collections::BTreeMap;

use lendtab_protocol::commands::{ColorScheme, DEVICES, Device, EmulateTab, Emulation, TabEmulation};
use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Reason, Result, TabId, WindowId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::access::sites::may_name;
use crate::access::{HEADER_PRIORITY, NetworkRule, RequestFilter, RequestKinds, RuleAction};
use crate::address::{is_web_page, without_details};

const MAX_HEADER_CHARS: usize = 512;
const DEFAULT_TOUCH_POINTS: u32 = 5;
const MAX_SIDE: u32 = 7680;
/// How many sheets that cannot be read are named at a time.
pub const SHEETS_NAMED: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overrides {
    /// With the size that was asked for.
    pub emulation: Emulation,
    pub color_scheme: Option<ColorScheme>,
    pub reduced_motion: Option<bool>,
    pub offline: bool,
    /// The person's zoom for the site, as it was when the viewport was set.
    pub zoom: Option<f64>,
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
pub fn wanted(whole: &EmulateTab, own_agent: &str) -> Result<Emulation> {
    let invalid = |message: String| Err(Error::new(Reason::InvalidArgument, message));
    let (request, mut others) = (&whole.basics, whole.clone());
    others.basics.off = false;
    match (request.off, others == EmulateTab::default()) {
        (true, false) => return invalid("--off takes no other flag".into()),
        (false, true) => {
            return invalid("nothing to emulate: pass --device, --width, --color-scheme or --off".into());
        }
        _ => {}
    }
    if request.width.into_iter().chain(request.height).any(|side| !(1..=MAX_SIDE).contains(&side)) {
        return invalid(format!("--width and --height take 1 to {MAX_SIDE}"));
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
    let is_android = device.platform.contains("Android");
    if let Some((_, version)) = own_agent.split_once(" Firefox/").filter(|_| is_android) {
        let system = device.platform.split("; ").find(|it| it.starts_with("Android")).unwrap_or("Android");
        let form = if device.is_phone { "Mobile" } else { "Tablet" };
        return format!("Mozilla/5.0 ({system}; {form}; rv:{version}) Gecko/{version} Firefox/{version}");
    }
    let browser = if is_android {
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
    let asked =
        Some((wanted.width.unwrap_or(size.0), wanted.height.unwrap_or(size.1))).filter(|it| *it != size);
    let scale = wanted.device_scale_factor.filter(|scale| (scale - density).abs() > 0.001);
    let lines = [
        asked.map(|(width, height)| {
            format!("viewport {width}x{height}: the nearest that the window allows is {}x{}", size.0, size.1)
        }),
        scale.map(|scale| format!("device_scale_factor {scale}: it stays {density}")),
        (wanted.mobile == Some(true)).then(|| "mobile layout: the viewport meta tag has no effect".into()),
        (wanted.touch == Some(true)).then(|| "touch events: actions still use a mouse".into()),
    ];
    lines.into_iter().flatten().collect()
}

/// What of a document does not follow the emulated media features.
#[derive(Debug, Default, Deserialize)]
pub struct MediaGaps {
    /// The addresses of style sheets.
    pub unread_sheets: Vec<String>,
    /// Its `color-scheme` comes from a variable.
    pub keeps_scheme: bool,
    /// The hooks came after the page's scripts, or could not come at all.
    pub has_earlier_listeners: bool,
    pub shows_svg_files: bool,
}

/// The page can read a sheet's copy, so a site on the web gets none from this machine.
pub fn may_copy_sheet(url: &str, page_url: &str) -> bool {
    is_web_page(url) && may_name(page_url, url)
}

pub fn unread_sheet(url: &str) -> String {
    format!(
        "the style sheet {} could not be read, so its media queries are not emulated",
        without_details(url)
    )
}

impl MediaGaps {
    /// One line for each kind, over all of a tab's documents.
    pub fn lines(all: &[Self]) -> Vec<String> {
        let mut sheets = Vec::from_iter(all.iter().flat_map(|it| &it.unread_sheets));
        sheets.sort();
        sheets.dedup();
        let more = sheets.len().saturating_sub(SHEETS_NAMED);
        let any = |has: fn(&Self) -> bool, line: &str| all.iter().any(has).then(|| line.to_owned());
        let others = [
            (more > 0).then(|| format!("the same for {more} more style sheets")),
            any(
                |it| it.keeps_scheme,
                "color-scheme and light-dark(): the page sets its scheme from a variable",
            ),
            any(
                |it| it.has_earlier_listeners,
                "change events for matchMedia listeners that the page set before you held the tab: reload",
            ),
            any(|it| it.shows_svg_files, "media queries inside SVG files that are shown as images"),
        ];
        sheets
            .into_iter()
            .take(SHEETS_NAMED)
            .map(|url| unread_sheet(url))
            .chain(others.into_iter().flatten())
            .collect()
    }
}

/// What the page's hooks are told.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookOverrides {
    user_agent: Option<String>,
    languages: Option<Vec<String>>,
    mobile: Option<bool>,
    touch_points: Option<u32>,
    /// The value of each media feature that is emulated.
    media: BTreeMap<&'static str, &'static str>,
    offline: bool,
    bodies: bool,
}

impl Overrides {
    /// Lays a request, and the [`wanted`] of it, over what is in force. The pixel ratio never is.
    pub fn emulate(&mut self, request: &EmulateTab, wanted: Emulation) {
        let switch = |on: bool, off: bool| (on || off).then_some(on);
        self.color_scheme = request.color_scheme.or(self.color_scheme);
        self.reduced_motion =
            switch(request.reduced_motion, request.no_reduced_motion).or(self.reduced_motion);
        self.offline = switch(request.offline, request.online).unwrap_or(self.offline);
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

    pub fn stop_emulating(&mut self) {
        (self.emulation, self.color_scheme, self.reduced_motion) = Default::default();
        (self.offline, self.zoom, self.resized) = Default::default();
    }

    pub fn has_size(&self) -> bool {
        self.emulation.width.or(self.emulation.height).is_some()
    }

    /// What is in force in a tab whose viewport has this size.
    pub fn in_force(&self, size: (u32, u32)) -> TabEmulation {
        let (width, height) = self.has_size().then_some(size).unzip();
        let mut all = TabEmulation::default();
        all.device = Emulation { width, height, ..self.emulation.clone() };
        (all.color_scheme, all.reduced_motion, all.offline) =
            (self.color_scheme, self.reduced_motion, self.offline);
        all
    }

    pub fn media(&self) -> BTreeMap<&'static str, &'static str> {
        let scheme = self.color_scheme.map(|it| if it == ColorScheme::Dark { "dark" } else { "light" });
        let motion = self.reduced_motion.map(|reduced| if reduced { "reduce" } else { "no-preference" });
        let touch = |value| (self.emulation.touch == Some(true)).then_some(value);
        let features = [
            ("prefers-color-scheme", scheme),
            ("prefers-reduced-motion", motion),
            ("pointer", touch("coarse")),
            ("any-pointer", touch("coarse")),
            ("hover", touch("none")),
            ("any-hover", touch("none")),
        ];
        features.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    pub fn for_hooks(&self) -> HookOverrides {
        let Emulation { user_agent, accept_language, mobile, max_touch_points, .. } = self.emulation.clone();
        let languages = accept_language.map(|header| {
            header.split(',').filter_map(|range| range.split(';').next()).map(|it| it.trim().into()).collect()
        });
        HookOverrides {
            user_agent,
            languages,
            mobile,
            touch_points: max_touch_points,
            media: self.media(),
            offline: self.offline,
            bodies: self.bodies,
        }
    }

    /// The headers of the tab's requests, and word for its hooks.
    pub fn rule(&self, tab: TabId) -> Option<NetworkRule> {
        let for_hooks = Some(self.for_hooks()).filter(|it| *it != HookOverrides::default())?;
        let Emulation { user_agent, accept_language, mobile, .. } = self.emulation.clone();
        let mut request = Vec::new();
        if user_agent.is_some() {
            request.push(("user-agent", user_agent));
            // These would contradict it.
            request.extend(
                ["sec-ch-ua", "sec-ch-ua-platform", "sec-ch-ua-full-version-list"].map(|it| (it, None)),
            );
        }
        request.extend(accept_language.map(|languages| ("accept-language", Some(languages))));
        request
            .extend(mobile.map(|mobile| ("sec-ch-ua-mobile", Some(if mobile { "?1" } else { "?0" }.into()))));
        let hints = [
            ("sec-ch-prefers-color-scheme", "prefers-color-scheme"),
            ("sec-ch-prefers-reduced-motion", "prefers-reduced-motion"),
        ];
        for (header, feature) in hints {
            request.extend(for_hooks.media.get(feature).map(|&value| (header, Some(value.into()))));
        }
        let timing = format!("lendtab-overrides;desc={}", quote(&json!(for_hooks).to_string()));
        Some(NetworkRule {
            priority: HEADER_PRIORITY,
            action: RuleAction::Headers { request, timing },
            tabs: vec![tab],
            filter: RequestFilter { kinds: RequestKinds::Content, ..Default::default() },
        })
    }
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::commands::Emulate;

    use super::*;

    #[test]
    fn flags_override_a_device() {
        let request = Emulate { device: Some("pixel-7".into()), no_touch: true, ..Default::default() };
        let pixel = wanted(&request.into(), "Mozilla/5.0 Chrome/140.0.0.0 Safari/537.36").unwrap();
        assert_eq!((pixel.width, pixel.mobile, pixel.max_touch_points), (Some(412), Some(true), Some(0)));
        assert!(pixel.user_agent.unwrap().contains("Chrome/140.0.0.0 Mobile"));
    }

    #[test]
    fn refuses_nothing_too_much_and_a_second_header() {
        let ua = |text: &str| Emulate { ua: Some(text.into()), ..Default::default() };
        for request in [Emulate::default(), Emulate { off: true, ..ua("a") }, ua("a\r\nCookie: b"), ua(" ")] {
            assert_eq!(wanted(&request.into(), "").unwrap_err().reason, Reason::InvalidArgument);
        }
    }

    #[test]
    fn preferences_add_up_and_go_one_by_one_or_together() {
        let mut overrides = Overrides::default();
        let mut ask = |flags| {
            let request: EmulateTab = serde_json::from_value(flags).unwrap();
            overrides.emulate(&request, wanted(&request, "").unwrap());
            json!(overrides.in_force((375, 600)))
        };
        ask(json!({ "color_scheme": "dark", "offline": true }));
        assert_eq!(
            ask(json!({ "reduced_motion": true, "width": 375 })),
            json!({ "width": 375, "height": 600, "color_scheme": "dark", "reduced_motion": true, "offline": true })
        );
        assert_eq!(
            ask(json!({ "no_reduced_motion": true, "online": true })),
            json!({ "width": 375, "height": 600, "color_scheme": "dark", "reduced_motion": false })
        );
        overrides.stop_emulating();
        assert_eq!(overrides, Overrides::default());
    }

    #[test]
    fn only_a_local_page_gets_a_copy_of_a_local_sheet() {
        let (local, web) = ("http://localhost:5173/a.css", "https://cdn.test/a.css");
        let cases = [(local, local), (web, local), (web, web), (local, web), ("file:///a.css", local)];
        assert_eq!(cases.map(|(url, page)| may_copy_sheet(url, page)), [true, true, true, false, false]);
    }

    #[test]
    fn a_size_alone_needs_no_rule() {
        let mut overrides = Overrides::default();
        overrides.emulate(
            &EmulateTab::default(),
            Emulation { width: Some(600), height: Some(400), ..Default::default() },
        );
        assert_eq!(overrides.rule(7), None);
        overrides.emulate(
            &EmulateTab::default(),
            Emulation { accept_language: Some("de, en;q=0.5".into()), ..Default::default() },
        );
        assert_eq!(overrides.rule(7).unwrap().tabs, [7]);
        assert_eq!(json!(overrides.for_hooks())["languages"], json!(["de", "en"]));
        assert_eq!(overrides.emulation.width, Some(600));
    }
}
