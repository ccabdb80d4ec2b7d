use lendtab_core::access::Access;
use lendtab_core::address::is_web_page;
use lendtab_core::tab::emulation::{self, Overrides};
use lendtab_protocol::commands::{EmulateTab, EmulatedTab, Emulation};
use lendtab_protocol::{EffectState, Handle, Result};

use crate::access::gate;
use crate::browser::capabilities::{self, Capabilities};
use crate::page::mocks::offline;
use crate::page::overrides;
use crate::session::devices::viewport;
use crate::state::handles::OnTab;

impl Handle<EmulateTab> for OnTab {
    async fn handle(&self, request: EmulateTab) -> Result<EmulatedTab> {
        let wanted = emulation::wanted(&request, &capabilities::user_agent())?;
        if request.offline {
            gate::permit(self, Access::Script)?;
        }
        if wanted.width.or(wanted.height).is_some() {
            viewport::check(self, wanted.width).await?;
        }
        self.call().effect.set(EffectState::Unknown);
        let before = overrides::of(self.id());
        let switches_network = request.offline || (before.offline && (request.online || request.basics.off));
        if switches_network {
            offline::switch(self.id(), request.offline).await?;
        }
        let mut result = EmulatedTab::default();
        (result.tab_id, result.cleared) = (self.id(), request.basics.off);
        if request.basics.off {
            overrides::change(self.id(), Overrides::stop_emulating).await?;
            if before.emulation.user_agent.is_some() && Capabilities::get().keeps_user_agent {
                result
                    .not_applied
                    .push("navigator.userAgent, in a page that loaded meanwhile: reload it".into());
            }
            if before.has_size() && !viewport::restore(self).await? {
                result
                    .not_applied
                    .push("the window's own size: the page takes it when it next loads or shows".into());
            }
        } else {
            overrides::change(self.id(), |it| it.emulate(&request, wanted.clone())).await?;
            if wanted.width.or(wanted.height).is_some() {
                viewport::fit(self).await?;
            }
            let (now, seen) = (overrides::of(self.id()), viewport::measure(self).await?);
            let size = (seen.width as u32, seen.height as u32);
            result.not_applied = emulation::shortfalls(&wanted, size, seen.density);
            if now.media() != before.media() || request.color_scheme.is_some() || request.reduced_motion {
                result.not_applied.extend(overrides::media_gaps(self).await);
            }
            result.applied = Some(now.in_force(size));
        }
        if switches_network && offline::update(self.id()).await? {
            let gap =
                "offline for a service or shared worker's own requests: another tab on this host may need it";
            result.not_applied.push(gap.into());
        }
        // A page hears of a new size or preference, but not of these.
        let read_once = |it: Overrides| Emulation { width: None, height: None, ..it.emulation };
        let is_news = read_once(overrides::of(self.id())) != read_once(before);
        if is_news && self.read(|tab| is_web_page(&tab.loading.url))? {
            result.note =
                Some("the page has already read the old values; reload to have it start afresh".into());
        }
        Ok(result)
    }
}
