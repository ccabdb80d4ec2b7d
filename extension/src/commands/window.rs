use lendtab_protocol::commands::{WindowResize, WindowResized};
use lendtab_protocol::{Handle, Result};
use serde_json::json;

use crate::agent_window;
use crate::chrome::windows;
use crate::context::InSession;

impl Handle<WindowResize> for InSession {
    async fn handle(&self, WindowResize { width, height }: WindowResize) -> Result<WindowResized> {
        let window_id = agent_window::ensure(&self.id).await?;
        let bounds = windows::update(window_id, json!({ "width": width, "height": height })).await?.bounds;
        Ok(WindowResized {
            window_id,
            width: bounds.width.unsigned_abs(),
            height: bounds.height.unsigned_abs(),
        })
    }
}
