use lendtab_core::address::is_web_page;
use lendtab_core::tab::emulation::{self, Resized};
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::commands::{Emulate, Emulated, Emulation};
use lendtab_protocol::{EffectState, Handle, Reason, Result};

use crate::browser::capabilities;
use crate::browser::tabs::{self, TabFilter};
use crate::browser::windows::{self, Window, WindowState};
use crate::page::{overrides, probe};
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;

/// A window manager resizes in its own time, and may not at all.
const RESIZE_TIMEOUT_MS: u64 = 1500;
const SMALLEST_WINDOW_SIDE: i32 = 100;

impl Handle<Emulate> for OnTab {
    async fn handle(&self, request: Emulate) -> Result<Emulated> {
        let wanted = emulation::wanted(&request, &capabilities::user_agent())?;
        self.call().effect.set(EffectState::Unknown);
        let before = overrides::of(self.id()).emulation;
        let mut result = Emulated { tab_id: self.id(), cleared: request.off, ..Default::default() };
        if request.off {
            overrides::change(self.id(), |it| (it.emulation, it.resized) = Default::default()).await?;
        } else {
            if let Some(size) = wanted.width.zip(wanted.height) {
                fit_window(self, size).await?;
            }
            let (size, density) = measure(self).await?;
            result.not_applied = emulation::shortfalls(&wanted, size, density);
            let (width, height) = wanted.width.map(|_| size).unzip();
            overrides::change(self.id(), |it| it.emulate(Emulation { width, height, ..wanted })).await?;
            result.applied = Some(overrides::of(self.id()).emulation);
        }
        let apart_from_size = |it| Emulation { width: None, height: None, ..it };
        let is_news = apart_from_size(overrides::of(self.id()).emulation) != apart_from_size(before);
        if is_news && self.read(|tab| is_web_page(&tab.loading.url))? {
            result.note =
                Some("the page has already read the old values; reload to have it start afresh".into());
        }
        Ok(result)
    }
}

/// The viewport's size in CSS pixels, and its pixel ratio.
async fn measure(tab: &OnTab) -> Result<((u32, u32), f64)> {
    match probe::call(tab, TOP_FRAME, operations::VIEWPORT, &()).await {
        Ok(viewport) => Ok(((viewport.width as u32, viewport.height as u32), viewport.density)),
        Err(error) if error.reason == Reason::PageNotScriptable => {
            let tab = tabs::get(tab.id()).await?;
            Ok(((tab.width, tab.height), 1.0))
        }
        Err(error) => Err(error),
    }
}

/// Resizes the window by as much as the viewport is off.
async fn fit_window(tab: &OnTab, size: (u32, u32)) -> Result<()> {
    let Window { id, bounds, state, .. } = windows::get(tabs::get(tab.id()).await?.window_id).await?;
    let now = Resized {
        window: id,
        width: bounds.width,
        height: bounds.height,
        maximized: state == WindowState::Maximized,
    };
    let before = overrides::size_before(id).unwrap_or(now);
    overrides::change(tab.id(), |it| it.resized = Some(before)).await?;
    let zoom = tabs::zoom(tab.id()).await?;
    // Leaving the maximised state changes the frame, so a second try may come closer.
    for _ in 0..if now.maximized { 2 } else { 1 } {
        let (bounds, viewport) = (windows::get(id).await?.bounds, measure(tab).await?.0);
        if viewport == size {
            break;
        }
        // Only a window's front tab follows its size, so the frame is measured round that one.
        let front = tabs::query(TabFilter::InFrontOf(id)).await?.pop().unwrap_or_default();
        let side = |outer: i32, inner: u32, wanted: u32| {
            (outer - inner as i32 + (f64::from(wanted) * zoom).round() as i32).max(SMALLEST_WINDOW_SIDE)
        };
        let (width, height) =
            (side(bounds.width, front.width, size.0), side(bounds.height, front.height, size.1));
        windows::resize(id, width.into(), height.into()).await?;
        let resized = async {
            while measure(tab).await.is_ok_and(|(now, _)| now == viewport) {
                clock::sleep(20).await;
            }
        };
        within(RESIZE_TIMEOUT_MS, resized).await;
    }
    Ok(())
}
