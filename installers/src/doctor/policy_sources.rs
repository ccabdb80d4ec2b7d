//! Where each system keeps an administrator's browser policies.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// Where one browser's policies come from, and those policies.
pub type Source = (String, Result<Value, String>);

/// Those in a `policies.json`, and those that the system keeps.
pub fn firefox() -> Vec<Source> {
    let beside = |program: PathBuf| {
        let folder = if cfg!(target_os = "macos") { "../Resources/distribution" } else { "distribution" };
        Some(fs::canonicalize(program).ok()?.parent()?.join(folder).join("policies.json"))
    };
    let mut files: Vec<_> = crate::firefox::programs().into_iter().filter_map(beside).collect();
    files.extend(["firefox", "firefox-esr"].map(|name| format!("/etc/{name}/policies/policies.json").into()));
    files.sort();
    files.dedup();
    let read = |file: &PathBuf| (file.display().to_string(), json_in(file).map(|it| it["policies"].clone()));
    let sources = files.iter().filter(|it| it.is_file()).map(read);
    #[cfg(target_os = "macos")]
    let sources = sources.chain(managed(&["org.mozilla.firefox"]));
    #[cfg(windows)]
    let sources = sources.chain(managed(&[r"Mozilla\Firefox"]));
    sources.collect()
}

fn json_in(file: &Path) -> Result<Value, String> {
    let text = fs::read(file).map_err(|cause| cause.to_string())?;
    serde_json::from_slice(&text).map_err(|cause| cause.to_string())
}

#[cfg(all(unix, not(target_os = "macos")))]
pub fn chromium() -> Vec<Source> {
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
            match json_in(file)
                .and_then(|json| serde_json::from_value(json).map_err(|cause| cause.to_string()))
            {
                Ok(mut policies) => merged.append(&mut policies),
                Err(cause) => sources.push((file.display().to_string(), Err(cause))),
            }
        }
        sources.push((folder, Ok(merged.into())));
    }
    sources
}

#[cfg(target_os = "macos")]
pub fn chromium() -> Vec<Source> {
    managed(&["com.google.Chrome", "org.chromium.Chromium", "com.microsoft.Edge", "com.brave.Browser"])
}

#[cfg(target_os = "macos")]
fn managed(domains: &[&str]) -> Vec<Source> {
    let user = std::env::var("USER").unwrap_or_default();
    let read = |file: &str| {
        let plutil =
            std::process::Command::new("plutil").args(["-convert", "json", "-o", "-", file]).output();
        let json = plutil.map_err(|cause| cause.to_string())?.stdout;
        serde_json::from_slice(&json).map_err(|cause| cause.to_string())
    };
    domains
        .iter()
        .flat_map(|domain| [format!("{domain}.plist"), format!("{user}/{domain}.plist")])
        .map(|name| format!("/Library/Managed Preferences/{name}"))
        .filter(|file| Path::new(file).is_file())
        .map(|file| (file.clone(), read(&file)))
        .collect()
}

#[cfg(windows)]
pub fn chromium() -> Vec<Source> {
    managed(&[r"Google\Chrome", "Chromium", r"Microsoft\Edge", r"BraveSoftware\Brave"])
}

#[cfg(windows)]
fn managed(browsers: &[&str]) -> Vec<Source> {
    use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};
    let names = |key: &Key| Vec::from_iter(key.values().into_iter().flatten().map(|(name, _)| name));
    let read = |key: Key| {
        let mut policies = serde_json::Map::new();
        for name in names(&key) {
            // A dictionary is JSON, in one string or in several.
            let text =
                || key.get_string(&name).or_else(|_| key.get_multi_string(&name).map(|it| it.concat()));
            let json = || serde_json::from_str(&text().ok()?).ok();
            let value = key.get_u32(&name).ok().map(Value::from).or_else(json);
            policies.insert(name, value.unwrap_or_default());
        }
        // A list is a key whose values are numbered. A key of Firefox's may have a `Default` instead.
        for name in key.keys().into_iter().flatten() {
            let Ok(list) = key.open(&name) else { continue };
            let value = match list.get_u32("Default") {
                Ok(default) => serde_json::json!({ "Default": default }),
                Err(_) => names(&list).iter().filter_map(|item| list.get_string(item).ok()).collect(),
            };
            policies.insert(name, value);
        }
        Value::from(policies)
    };
    let mut sources = Vec::new();
    for (root_name, root) in [("HKLM", LOCAL_MACHINE), ("HKCU", CURRENT_USER)] {
        for browser in browsers {
            let path = format!(r"Software\Policies\{browser}");
            sources.extend(root.open(&path).ok().map(|key| (format!(r"{root_name}\{path}"), Ok(read(key)))));
        }
    }
    sources
}
