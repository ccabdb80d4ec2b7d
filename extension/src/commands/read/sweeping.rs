//! Scrolling through a long list. Core's `Sweep` says where to, and this carries it out.

use lendtab_core::input::settle::{Next, Settling, WorkKind};
use lendtab_core::tab::operations;
use lendtab_core::view::{Calm, CaptureRequest, Look, Move, NodeId, Page, Subject, Sweep, SweepMove};
use lendtab_protocol::{Error, Reason, RefId, Result};
use wasm_bindgen_futures::spawn_local;

use crate::access::gate;
use crate::page::{capture, probe};
use crate::runtime::clock;
use crate::state::handles::OnTab;

const POLL_MS: u64 = 80;
/// Kept back from the deadline, to put the list back and answer with what there is.
const ANSWER_MARGIN_MS: u64 = 3000;

/// A list that is being scrolled. However the command ends, it goes back to where it was.
pub struct SweptList {
    tab: OnTab,
    frame: i32,
    list: RefId,
    /// The element that the agent named.
    root: Option<RefId>,
    as_csv: bool,
    request: SweepMove,
    /// Where the probe last found it.
    place: [i32; 4],
    scrolled_at_ms: Option<u64>,
}

/// Where a sweep has stopped.
pub struct Stop {
    pub sweep: Sweep,
    pub last: Sight,
    /// For a list that keeps room for all its rows. A heading that sticks above them is then that of the first.
    pub at_top: Option<Sight>,
}

/// The page at one stop.
pub struct Sight {
    pub page: Page,
    /// The elements that hold the rows.
    pub holders: Vec<NodeId>,
}

fn permit(tab: &OnTab) -> Result<()> {
    if gate::may_write(tab) {
        return Ok(());
    }
    Err(Error::new(Reason::LoanReadOnly, "that needs scrolling, and this tab is lent for reading only").with_hint(
        "`bsk read` and `bsk find` give what the page holds now. For the rest, ask the person to scroll, or to lend \
         the tab with full access.",
    ))
}

impl SweptList {
    /// `page` must have been measured.
    pub async fn new(
        tab: &OnTab,
        page: &mut Page,
        subject: Subject,
        root: Option<NodeId>,
    ) -> Result<(Self, Look)> {
        permit(tab)?;
        let look = page.look(subject, [0; 4]);
        let boxes = look
            .scrollers
            .unwrap_or([subject.list; 2])
            .map(|id| Some(id).filter(|&id| !page.is_document_root(id)));
        let nodes: Vec<_> = boxes.into_iter().flatten().chain([subject.list]).chain(root).collect();
        capture::give_refs(tab, page, &nodes).await?;
        let list = Self {
            tab: tab.clone(),
            frame: page.frame_of(subject.list),
            list: page.ref_of(subject.list).unwrap_or_default(),
            root: root.and_then(|root| page.ref_of(root)),
            as_csv: subject.as_csv,
            request: SweepMove { boxes: boxes.map(|id| page.ref_of(id?)), to: [None; 2], added_above: 0 },
            place: [0; 4],
            scrolled_at_ms: None,
        };
        Ok((list, look))
    }

    /// Goes from the top to the end, or to the first stop at which `is_found`, given the page and the list in it.
    pub async fn run(
        &mut self,
        first: Look,
        max_rows: Option<usize>,
        is_found: &dyn Fn(&Page, NodeId) -> bool,
    ) -> Result<Stop> {
        let mut sweep = Sweep::new(first, max_rows, clock::now(), self.deadline_ms());
        let mark = self.tab.read(|tab| tab.loading.mark())?;
        let (mut next, mut has_settled) = (Move::To(Sweep::TO_START), false);
        let mut at_top = None;
        loop {
            let calm = match next {
                Move::To(to) => {
                    self.request.added_above = sweep.added_above();
                    self.scroll(to).await?;
                    has_settled = sweep.is_slow();
                    if has_settled { self.settle().await? } else { self.calm().await? }
                }
                Move::Settle => {
                    has_settled = true;
                    self.settle().await?
                }
                Move::Wait | Move::Done => {
                    clock::sleep(POLL_MS).await;
                    probe::call(&self.tab, self.frame, operations::NEXT_FRAME, &()).await?;
                    self.calm().await?
                }
            };
            let page = capture::measured(&self.tab, &CaptureRequest::default()).await?;
            let is_replaced = self.tab.read(|tab| tab.loading.replaced_since(mark))?;
            let list = self.find_in(&page).filter(|_| !is_replaced).ok_or_else(left_the_page)?;
            let look = page.look(Subject { list, as_csv: self.as_csv }, self.place);
            let (holders, keeps_room) = (look.holders.clone(), look.keeps_room());
            next = sweep.next(
                look,
                if has_settled && calm == Calm::Busy { Calm::Settled } else { calm },
                clock::now(),
            );
            self.tab.update(|tab| tab.swept_rows = Some(sweep.progress()));
            if next == Move::Done || (sweep.has_begun() && next != Move::Settle && is_found(&page, list)) {
                return Ok(Stop { sweep, last: Sight { page, holders }, at_top });
            }
            if keeps_room && at_top.is_none() && sweep.has_begun() {
                at_top = Some(Sight { page, holders });
            }
        }
    }

    /// A grid may have replaced its table, in the same box.
    pub fn find_in(&self, page: &Page) -> Option<NodeId> {
        let in_scroller = || page.locate_list(page.node_of(self.request.boxes[1]?), self.as_csv).ok();
        page.node_of(self.list).filter(|&list| page.is_visible(list)).or_else(in_scroller)
    }

    pub fn root_in(&self, page: &Page) -> Option<NodeId> {
        page.node_of(self.root?)
    }

    /// Brings an element of the list well into its view, and leaves the list there.
    pub async fn stay_at(&mut self, page: &Page, list: NodeId, node: NodeId) -> Result<()> {
        let look = page.look(Subject { list, as_csv: false }, self.place);
        self.scroll(page.place_to_show(node, &look)).await?;
        self.settle().await?;
        self.end(false).await;
        Ok(())
    }

    pub async fn put_back(&mut self) {
        self.end(true).await;
    }

    fn end(&mut self, puts_back: bool) -> impl Future<Output = ()> + use<> {
        let (tab, frame, has_scrolled) = (self.tab.clone(), self.frame, self.scrolled_at_ms.take().is_some());
        tab.update(|tab| tab.swept_rows = None);
        async move {
            if has_scrolled {
                _ = probe::call(&tab, frame, operations::END_SWEEP, &puts_back).await;
            }
        }
    }

    fn deadline_ms(&self) -> u64 {
        let call = self.tab.call();
        call.deadline_ms.saturating_sub(ANSWER_MARGIN_MS.min(call.timeout.0 / 3))
    }

    async fn scroll(&mut self, to: [Option<i32>; 2]) -> Result<()> {
        (self.request.to, self.scrolled_at_ms) = (to, Some(clock::now()));
        let place = probe::call(&self.tab, self.frame, operations::SWEEP_TO, &self.request).await?;
        self.place = place.ok_or_else(left_the_page)?;
        Ok(())
    }

    /// Whether the page has anything left to do, and whether that is a request.
    async fn reading(&self, settling: &mut Settling) -> Result<(Next, bool)> {
        let activity = probe::call(&self.tab, self.frame, operations::READ_ACTIVITY, &()).await?;
        let since = self.scrolled_at_ms.unwrap_or_default();
        let loading = self.tab.read(|tab| tab.loading.is_fetching_content(since, !activity.hooked_early))?;
        let fetches = loading || activity.pending.iter().any(|work| work.kind == WorkKind::Request);
        Ok((settling.next(&[activity], loading, clock::now()), fetches))
    }

    async fn calm(&self) -> Result<Calm> {
        Ok(match self.reading(&mut Settling::new(clock::now(), u64::MAX)).await? {
            (Next::Settled, _) => Calm::Settled,
            (_, true) => Calm::Fetching,
            (_, false) => Calm::Busy,
        })
    }

    async fn settle(&self) -> Result<Calm> {
        let mut settling = Settling::new(clock::now(), self.deadline_ms());
        loop {
            match self.reading(&mut settling).await? {
                (Next::WaitMs(ms), _) => clock::sleep(ms).await,
                (Next::GiveUp, true) => return Ok(Calm::Stalled),
                _ => return Ok(Calm::Settled),
            }
        }
    }
}

impl Drop for SweptList {
    fn drop(&mut self) {
        spawn_local(self.end(true));
    }
}

fn left_the_page() -> Error {
    Error::new(Reason::PageChanged, "the list left the page while it was being scrolled")
        .with_hint("Observe the page, and try again.")
}
