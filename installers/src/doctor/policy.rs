//! An administrator's browser policies, where they keep the extension or the host out.

use lendtab_protocol::wire::{EXTENSION_ID, HOST_NAME};
use serde_json::Value;

use super::finding::{Finding, blocker_status};

const NAME: &str = "policy";

/// Where one browser's policies come from, and those policies.
type Source = (String, Result<Value, String>);

pub fn policy(connected: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (place, policies) in sources() {
        match policies {
            Ok(policies) => findings.extend(blockers(&policies).into_iter().map(|(problem, remedy)| {
                Finding::new(NAME, blocker_status(connected), format!("{problem}, in {place}"))
                    .with_hint(format!("Ask your administrator to {remedy}."))
            })),
            Err(cause) => {
                let detail = format!("cannot read {place}: {cause}");
                findings.push(Finding::warn(NAME, detail, "chrome://policy shows what is in force."));
            }
        }
    }
    if findings.is_empty() {
        findings.push(Finding::ok(NAME, "none on this machine blocks the extension or the host"));
    }
    findings
}

/// Each problem, with its remedy.
fn blockers(policies: &Value) -> Vec<(&'static str, String)> {
    let has =
        |list: &Value, item: &str| list.as_array().is_some_and(|it| it.iter().any(|entry| entry == item));
    let (ours, any) = (&policies["ExtensionSettings"][EXTENSION_ID], &policies["ExtensionSettings"]["*"]);
    let setting = |name| ours.get(name).unwrap_or(&any[name]);
    let (hosts, extensions) = (&policies["NativeMessagingBlocklist"], &policies["ExtensionInstallBlocklist"]);
    let (user_hosts, developer_mode) =
        (&policies["NativeMessagingUserLevelHosts"], &policies["ExtensionDeveloperModeSettings"]);
    let rules = [
        (
            (has(hosts, "*") || has(hosts, HOST_NAME))
                && !has(&policies["NativeMessagingAllowlist"], HOST_NAME),
            "NativeMessagingBlocklist blocks the host",
            format!("add {HOST_NAME} to NativeMessagingAllowlist"),
        ),
        (
            *user_hosts == false || *user_hosts == 0,
            "NativeMessagingUserLevelHosts forbids a user's own hosts",
            "allow them, or to install Lendtab's manifest for all users".into(),
        ),
        (
            // With `*`, no extension can be loaded unpacked, whatever is allowed.
            has(extensions, "*") || has(extensions, EXTENSION_ID),
            "ExtensionInstallBlocklist blocks the unpacked extension",
            "lift it, or to allow a store build of Lendtab".into(),
        ),
        (
            *developer_mode == 1 || (developer_mode.is_null() && policies["DeveloperToolsAvailability"] == 2),
            "Developer mode is forbidden",
            "set ExtensionDeveloperModeSettings to 0, or to allow a store build of Lendtab".into(),
        ),
        (
            ["blocked", "removed"].iter().any(|mode| setting("installation_mode") == mode)
                || has(setting("blocked_permissions"), "nativeMessaging"),
            "ExtensionSettings blocks the extension",
            format!("allow {EXTENSION_ID} and its permissions in ExtensionSettings"),
        ),
    ];
    rules.into_iter().filter(|rule| rule.0).map(|(_, problem, remedy)| (problem, remedy)).collect()
}

#[cfg(all(unix, not(target_os = "macos")))]
fn sources() -> Vec<Source> {
    use std::fs;
    let mut sources = Vec::new();
    for browser in
        ["opt/chrome", "opt/chrome_for_testing", "chromium", "chromium-browser", "opt/edge", "brave"]
    {
        let folder = format!("/etc/{browser}/policies/managed");
        let mut files: Vec<_> =
            fs::read_dir(&folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
        files.sort();
        // The files add up, and a later one wins.
        let mut merged = serde_json::Map::new();
        for file in files.iter().filter(|it| it.is_file()) {
            let text = fs::read(file).map_err(|cause| cause.to_string());
            match text.and_then(|text| serde_json::from_slice(&text).map_err(|cause| cause.to_string())) {
                Ok(mut policies) => merged.append(&mut policies),
                Err(cause) => sources.push((file.display().to_string(), Err(cause))),
            }
        }
        sources.push((folder, Ok(merged.into())));
    }
    sources
}

#[cfg(target_os = "macos")]
fn sources() -> Vec<Source> {
    let user = std::env::var("USER").unwrap_or_default();
    let read = |file: &str| {
        let plutil =
            std::process::Command::new("plutil").args(["-convert", "json", "-o", "-", file]).output();
        let json = plutil.map_err(|cause| cause.to_string())?.stdout;
        serde_json::from_slice(&json).map_err(|cause| cause.to_string())
    };
    ["com.google.Chrome", "org.chromium.Chromium", "com.microsoft.Edge", "com.brave.Browser"]
        .into_iter()
        .flat_map(|domain| [format!("{domain}.plist"), format!("{user}/{domain}.plist")])
        .map(|name| format!("/Library/Managed Preferences/{name}"))
        .filter(|file| std::path::Path::new(file).is_file())
        .map(|file| (file.clone(), read(&file)))
        .collect()
}

#[cfg(windows)]
fn sources() -> Vec<Source> {
    use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};
    let names = |key: &Key| Vec::from_iter(key.values().into_iter().flatten().map(|(name, _)| name));
    let read = |key: Key| {
        let mut policies = serde_json::Map::new();
        for name in names(&key) {
            // A dictionary is a string of JSON.
            let json = || serde_json::from_str(&key.get_string(&name).ok()?).ok();
            let value = key.get_u32(&name).ok().map(Value::from).or_else(json);
            policies.insert(name, value.unwrap_or_default());
        }
        // A list is a key whose values are numbered.
        for name in key.keys().into_iter().flatten() {
            let Ok(list) = key.open(&name) else { continue };
            policies
                .insert(name, names(&list).iter().filter_map(|item| list.get_string(item).ok()).collect());
        }
        Value::from(policies)
    };
    let mut sources = Vec::new();
    for (root_name, root) in [("HKLM", LOCAL_MACHINE), ("HKCU", CURRENT_USER)] {
        for browser in [r"Google\Chrome", "Chromium", r"Microsoft\Edge", r"BraveSoftware\Brave"] {
            let path = format!(r"Software\Policies\{browser}");
            sources.extend(root.open(&path).ok().map(|key| (format!(r"{root_name}\{path}"), Ok(read(key)))));
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_blocking_policy_is_named_and_an_exception_lifts_it() {
        let blocked = json!({ "installation_mode": "blocked" });
        for (policies, named) in [
            (json!({ "NativeMessagingBlocklist": ["*"] }), Some("NativeMessagingBlocklist")),
            (json!({ "NativeMessagingBlocklist": ["*"], "NativeMessagingAllowlist": [HOST_NAME] }), None),
            (json!({ "NativeMessagingBlocklist": ["other.host"] }), None),
            (json!({ "NativeMessagingUserLevelHosts": false }), Some("NativeMessagingUserLevelHosts")),
            (json!({ "NativeMessagingUserLevelHosts": 0 }), Some("NativeMessagingUserLevelHosts")),
            (json!({ "ExtensionInstallBlocklist": [EXTENSION_ID] }), Some("ExtensionInstallBlocklist")),
            (json!({ "DeveloperToolsAvailability": 2 }), Some("Developer")),
            (json!({ "DeveloperToolsAvailability": 2, "ExtensionDeveloperModeSettings": 0 }), None),
            (json!({ "ExtensionSettings": { "*": blocked } }), Some("ExtensionSettings")),
            (
                json!({ "ExtensionSettings": { "*": blocked, EXTENSION_ID: { "installation_mode": "allowed" } } }),
                None,
            ),
            (json!([]), None),
        ] {
            let found: Vec<_> = blockers(&policies).iter().filter_map(|it| it.0.split(' ').next()).collect();
            assert_eq!(found, Vec::from_iter(named), "{policies}");
        }
    }
}
