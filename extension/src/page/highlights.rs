//! Keeping rings round the targets of a request for help, and out of screenshots.

use futures_util::future::join_all;
use lendtab_core::condition::visible_match;
use lendtab_core::tab::operations::{self, Highlight};
use lendtab_protocol::commands::ResolvedTarget;
use lendtab_protocol::{Query, Reason, RefId, Result, TabId};
use wasm_bindgen_futures::spawn_local;

use super::{capture, probe, targets};
use crate::access::gate;
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;
use crate::state::tab_state;

/// Well within the life that the probe gives a ring.
const RENEW_MS: u64 = 1000;

/// A frame, and a ref in it.
type Spot = (i32, RefId);

/// One request's targets. Their rings go when it is dropped.
pub struct Highlights {
    tab: OnTab,
    targets: Vec<Marked>,
}

struct Marked {
    query: Query,
    spot: Option<Spot>,
    ever_shown: bool,
}

impl Highlights {
    pub fn new(tab: &OnTab, targets: &[String]) -> Self {
        let marked =
            |text: &String| Marked { query: Query::from_positional(text), spot: None, ever_shown: false };
        Self { tab: tab.clone(), targets: targets.iter().map(marked).collect() }
    }

    pub fn report(&self) -> Vec<ResolvedTarget> {
        let resolved = |target: &Marked| {
            let (reference, selector) = match &target.query {
                Query::Ref(id) => (Some(format!("e{id}")), None),
                query => (None, Some(query.to_string())),
            };
            ResolvedTarget { matched: target.ever_shown, reference, selector }
        };
        self.targets.iter().map(resolved).collect()
    }

    /// Draws every ring, looking again for a selector whose element has gone. Fails only for bad CSS.
    pub async fn draw(&mut self, first_time: bool) -> Result<()> {
        let mut reveal = first_time && gate::may_write(&self.tab);
        for target in &mut self.targets {
            if target.spot.is_none() && (first_time || matches!(target.query, Query::Selector(_))) {
                target.spot = match locate(&self.tab, &target.query).await {
                    Err(error) if error.reason == Reason::InvalidSelector => return Err(error),
                    spot => spot.ok().flatten(),
                };
            }
            let Some(spot) = target.spot else { continue };
            target.ever_shown = true;
            if !ring(&self.tab, spot, std::mem::take(&mut reveal)).await {
                target.spot = None;
            }
        }
        Ok(())
    }

    pub async fn keep_drawn<T>(&mut self) -> Result<T> {
        let mut pause = RENEW_MS;
        loop {
            clock::sleep(pause).await;
            let started = clock::now();
            self.draw(false).await?;
            pause = RENEW_MS.max(clock::now() - started);
        }
    }
}

impl Drop for Highlights {
    fn drop(&mut self) {
        let tab = self.tab.clone();
        spawn_local(async move { erase(&tab).await });
    }
}

async fn locate(tab: &OnTab, query: &Query) -> Result<Option<Spot>> {
    let mut page = capture::page(tab, Some(query)).await?;
    let Some(node) = visible_match(&page, query)? else { return Ok(None) };
    targets::element(tab, &mut page, node).await.map(|element| Some((element.frame, element.reference)))
}

/// False if the element has gone.
async fn ring(tab: &OnTab, spot @ (frame, target): Spot, reveal: bool) -> bool {
    let is_hidden = tab.update(|tab| {
        tab.highlights.drawn.retain(|&other| other != spot);
        tab.highlights.drawn.push(spot);
        tab.highlights.hidden_for > 0
    });
    is_hidden == Some(true)
        || probe::call(tab, frame, operations::HIGHLIGHT, &Highlight { target, reveal })
            .await
            .unwrap_or(false)
}

async fn erase(tab: &OnTab) {
    let drawn = tab.update(|tab| std::mem::take(&mut tab.highlights.drawn)).unwrap_or_default();
    let removals = drawn
        .into_iter()
        .map(|(frame, target)| probe::call(tab, frame, operations::REMOVE_HIGHLIGHT, &target));
    within(RENEW_MS * 5, join_all(removals)).await;
}

/// Keeps a tab free of rings until it is dropped.
pub struct HiddenHighlights(TabId);

impl HiddenHighlights {
    pub async fn in_tab(tab: &OnTab) -> Self {
        tab.update(|tab| tab.highlights.hidden_for += 1);
        let hidden = Self(tab.id());
        erase(tab).await;
        hidden
    }
}

impl Drop for HiddenHighlights {
    fn drop(&mut self) {
        tab_state::update(self.0, |tab| {
            tab.highlights.hidden_for = tab.highlights.hidden_for.saturating_sub(1)
        });
    }
}
