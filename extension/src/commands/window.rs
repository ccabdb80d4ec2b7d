use lendtab_core::user::focus::check_reason;
use lendtab_protocol::commands::{
    WindowAlert, WindowChanged, WindowLower, WindowMove, WindowMoved, WindowRaise, WindowResize,
    WindowResized,
};
use lendtab_protocol::{Handle, Result};

use crate::browser::windows;
use crate::page::key_shield::Purpose;
use crate::session::{agent_window, devices, foreground};
use crate::state::handles::InSession;
use crate::state::registry;
use crate::user::focus;

impl Handle<WindowResize> for InSession {
    async fn handle(&self, WindowResize { width, height }: WindowResize) -> Result<WindowResized> {
        let window_id = agent_window::ensure_own(self.id()).await?;
        let bounds = windows::resize(window_id, width.into(), height.into()).await?.bounds;
        if devices::window::of_current_tab(self.id()).await? != window_id {
            self.call().note("the current tab keeps its emulated viewport until `bsk emulate --off`");
        }
        Ok(WindowResized {
            window_id,
            width: bounds.width.unsigned_abs(),
            height: bounds.height.unsigned_abs(),
        })
    }
}

impl Handle<WindowMove> for InSession {
    async fn handle(&self, WindowMove { x, y }: WindowMove) -> Result<WindowMoved> {
        if registry::is_guest(self.id()) {
            agent_window::ensure_own(self.id()).await?;
        }
        let window_id = devices::window::of_current_tab(self.id()).await?;
        let bounds = windows::move_to(window_id, x, y).await?.bounds;
        Ok(WindowMoved { window_id, x: bounds.left, y: bounds.top })
    }
}

impl Handle<WindowRaise> for InSession {
    async fn handle(&self, _: WindowRaise) -> Result<WindowChanged> {
        let reason = check_reason(self.call().scope.foreground.as_deref().unwrap_or_default())?;
        agent_window::stop_being_guest(self.id()).await?;
        let window_id = devices::window::of_current_tab(self.id()).await?;
        foreground::raise(self.id(), window_id, None, reason, Purpose::Takeover).await?;
        Ok(WindowChanged { window_id, state: "raised".into() })
    }
}

impl Handle<WindowLower> for InSession {
    async fn handle(&self, _: WindowLower) -> Result<WindowChanged> {
        let window_id = devices::window::of_current_tab(self.id()).await?;
        let restored = !registry::is_guest(self.id()) && focus::give_back(window_id).await;
        self.call().notices.borrow_mut().focus_restored = Some(restored);
        Ok(WindowChanged { window_id, state: "lowered".into() })
    }
}

impl Handle<WindowAlert> for InSession {
    async fn handle(&self, _: WindowAlert) -> Result<WindowChanged> {
        let window_id = devices::window::of_current_tab(self.id()).await?;
        windows::flash(window_id).await?;
        Ok(WindowChanged { window_id, state: "alerted".into() })
    }
}
