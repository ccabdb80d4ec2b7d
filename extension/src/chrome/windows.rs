use lendtab_core::session::placement::Bounds;
use lendtab_protocol::{Result, WindowId};
use serde::Deserialize;
use serde_json::{Value, json};

use super::call;
use super::tabs::Tab;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Window {
    pub id: WindowId,
    pub focused: bool,
    pub state: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(flatten)]
    pub bounds: Bounds,
    /// Filled by [`create`] only.
    pub tabs: Vec<Tab>,
}

impl Window {
    /// Whether it has a tab strip, unlike a popup or an app.
    pub fn is_normal(&self) -> bool {
        self.kind == "normal"
    }
}

pub async fn get(window: WindowId) -> Result<Window> {
    call("windows.get", json!([window])).await
}

pub async fn all() -> Result<Vec<Window>> {
    call("windows.getAll", json!([])).await
}

pub async fn create(properties: Value) -> Result<Window> {
    call("windows.create", json!([properties])).await
}

pub async fn update(window: WindowId, properties: Value) -> Result<Window> {
    call("windows.update", json!([window, properties])).await
}

/// The part of each screen that windows may use.
pub async fn screens() -> Result<Vec<Bounds>> {
    #[derive(Deserialize)]
    struct Display {
        #[serde(rename = "workArea")]
        work_area: Bounds,
    }
    let displays: Vec<Display> = call("system.display.getInfo", json!([])).await?;
    Ok(displays.into_iter().map(|display| display.work_area).collect())
}
