use lendtab_core::user::focus::check_reason;
use lendtab_protocol::commands::{
    WindowAlert, WindowChanged, WindowLower, WindowMove, WindowMoved, WindowRaise, WindowResize,
    WindowResized,
};
use lendtab_protocol::{Handle, Result};
use serde_json::json;

use crate::chrome::windows;
use crate::context::InSession;
use crate::key_shield::Purpose;
use crate::{agent_window, foreground};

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

impl Handle<WindowMove> for InSession {
    async fn handle(&self, WindowMove { x, y }: WindowMove) -> Result<WindowMoved> {
        let window_id = agent_window::ensure(&self.id).await?;
        let bounds = windows::update(window_id, json!({ "left": x, "top": y })).await?.bounds;
        Ok(WindowMoved { window_id, x: bounds.left, y: bounds.top })
    }
}

impl Handle<WindowRaise> for InSession {
    async fn handle(&self, _: WindowRaise) -> Result<WindowChanged> {
        let reason = check_reason(self.call.scope.foreground.as_deref().unwrap_or_default())?;
        let window_id = agent_window::ensure(&self.id).await?;
        foreground::raise(&self.id, window_id, None, reason, Purpose::Takeover).await?;
        Ok(WindowChanged { window_id, state: "raised".into() })
    }
}

impl Handle<WindowLower> for InSession {
    async fn handle(&self, _: WindowLower) -> Result<WindowChanged> {
        let window_id = agent_window::ensure(&self.id).await?;
        let restored = foreground::give_back(window_id).await;
        self.call.notices.borrow_mut().focus_restored = Some(restored);
        Ok(WindowChanged { window_id, state: "lowered".into() })
    }
}

impl Handle<WindowAlert> for InSession {
    async fn handle(&self, _: WindowAlert) -> Result<WindowChanged> {
        let window_id = agent_window::ensure(&self.id).await?;
        windows::update(window_id, json!({ "drawAttention": true })).await?;
        Ok(WindowChanged { window_id, state: "alerted".into() })
    }
}
