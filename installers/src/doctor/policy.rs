//! An administrator's browser policies, where they keep the extension or the host out.

use lendtab_protocol::wire::{EXTENSION_ID, FIREFOX_EXTENSION_ID, HOST_NAME};
use serde_json::Value;

use super::finding::{Finding, blocker_status};
use super::policy_sources::{self, Source};

const NAME: &str = "policy";

/// A problem, with its remedy.
type Blocker = (&'static str, String);

pub fn policy(connected: bool) -> Vec<Finding> {
    let mut findings = [
        examine(policy_sources::chromium(), blockers, "chrome://policy", connected),
        examine(policy_sources::firefox(), firefox_blockers, "about:policies", connected),
    ]
    .into_iter()
    .flatten()
    .collect::<Vec<_>>();
    if findings.is_empty() {
        findings.push(Finding::ok(NAME, "none on this machine blocks the extension or the host"));
    }
    findings
}

fn examine(
    sources: Vec<Source>,
    blockers: fn(&Value) -> Vec<Blocker>,
    page: &str,
    connected: bool,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (place, policies) in sources {
        match policies {
            Ok(policies) => findings.extend(blockers(&policies).into_iter().map(|(problem, remedy)| {
                Finding::new(NAME, blocker_status(connected), format!("{problem}, in {place}"))
                    .with_hint(format!("Ask your administrator to {remedy}."))
            })),
            Err(cause) => {
                let detail = format!("cannot read {place}: {cause}");
                findings.push(Finding::warn(NAME, detail, format!("{page} shows what is in force.")));
            }
        }
    }
    findings
}

fn has(list: &Value, item: &str) -> bool {
    list.as_array().is_some_and(|it| it.iter().any(|entry| entry == item))
}

fn blockers(policies: &Value) -> Vec<Blocker> {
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

/// Firefox has no policy about hosts, and an extension's own settings replace those for `*` as a whole.
fn firefox_blockers(policies: &Value) -> Vec<Blocker> {
    let all = &policies["ExtensionSettings"];
    let settings = all.get(FIREFOX_EXTENSION_ID).unwrap_or(&all["*"]);
    let may_install = &policies["InstallAddonsPermission"]["Default"];
    let mut found = Vec::new();
    if settings["installation_mode"] == "blocked" || has(&settings["blocked_permissions"], "nativeMessaging")
    {
        let remedy = format!("allow {FIREFOX_EXTENSION_ID} and its permissions in ExtensionSettings");
        found.push(("ExtensionSettings blocks the extension", remedy));
    }
    if (*may_install == false || *may_install == 0) && settings["install_url"].is_null() {
        let remedy = "lift it, or to install Lendtab through ExtensionSettings".into();
        found.push(("InstallAddonsPermission forbids installing add-ons", remedy));
    }
    found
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

    #[test]
    fn firefox_has_its_own_policies() {
        let blocked = json!({ "installation_mode": "blocked" });
        let no_hosts = json!({ "blocked_permissions": ["nativeMessaging"] });
        for (policies, count) in [
            (json!({ "ExtensionSettings": { "*": blocked } }), 1),
            (json!({ "ExtensionSettings": { "*": no_hosts } }), 1),
            (json!({ "ExtensionSettings": { "*": blocked, FIREFOX_EXTENSION_ID: {} } }), 0),
            (json!({ "InstallAddonsPermission": { "Default": false } }), 1),
            (json!({ "NativeMessagingBlocklist": ["*"] }), 0),
        ] {
            assert_eq!(firefox_blockers(&policies).len(), count, "{policies}");
        }
    }
}
