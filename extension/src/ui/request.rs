//! One request for a tab, a site or an action, as the person sees it.

use std::cell::Cell;
use std::rc::Rc;

use lendtab_core::user::consent::{Prompt, PromptId, Question};
use lendtab_core::user::panel::{Intent, PanelCommand};
use lendtab_protocol::TabId;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;

use super::dom::{Outlet, button, element, on_press, text, with};
use super::live::{self, FrontTab};
use super::ticks::Ticks;
use crate::runtime::clock;

pub struct RequestCard {
    pub id: PromptId,
    pub root: Element,
    tab: TabId,
    send: Outlet,
    ticks: Rc<Ticks>,
    countdown: Element,
    expires_at_ms: Cell<u64>,
    waiting: Cell<usize>,
}

impl RequestCard {
    pub fn new(send: &Outlet, front: Option<FrontTab>, prompt: &Prompt, waiting: usize) -> Rc<Self> {
        let says = format!("{} says:", prompt.agent.as_deref().unwrap_or("The agent"));
        let reason = match &prompt.reason {
            Some(reason) => {
                element("blockquote", &[&text("p.muted", &says), &text("p", &format!("“{reason}”"))])
            }
            None => text("p.muted", prompt.occasion().unwrap_or_default()),
        };
        let (deny, allow) = (button("button", "Deny", "Alt+N"), button("button.primary", "Allow", "Alt+Y"));
        let buttons = element("div.buttons", &[&deny, &allow]);
        let countdown = with(element("p.muted", &[]), &[("role", "timer")]);
        let terms = with(text("p", &prompt.terms()), &[("id", "terms")]);
        let subject =
            element("div.card", &[&text("strong", &prompt.title), &text("span.muted", &prompt.origin)]);
        let root = element(
            "section",
            &[
                &with(text("h2", &prompt.headline()), &[("id", "request")]),
                &with(reason, &[("id", "reason")]),
                &with(subject, &[("id", "subject")]),
                &terms,
                &buttons,
                &countdown,
            ],
        );
        let ticks = Ticks::new(prompt);
        _ = terms.after_with_node_1(&ticks.root);
        let in_front = front.filter(|front| prompt.question == Question::Borrow && front.id == prompt.tab);
        if let Some(option) = in_front.and_then(|front| front.option()) {
            _ = ticks.root.append_child(&option);
        }
        let card = Rc::new(Self {
            id: prompt.id,
            tab: prompt.tab,
            root: with(
                root,
                &[
                    ("role", "alertdialog"),
                    ("aria-labelledby", "request"),
                    ("aria-describedby", "reason subject terms"),
                    ("tabindex", "-1"),
                ],
            ),
            send: send.clone(),
            ticks,
            countdown,
            expires_at_ms: Cell::default(),
            waiting: Cell::default(),
        });
        card.update(prompt, waiting);
        let (allowed, denied) = (card.clone(), card.clone());
        on_press(&allow, move || allowed.allow());
        on_press(&deny, move || _ = (denied.send)(Intent::Deny(denied.id)));
        send(Intent::Shown(card.id));
        spawn_local(card.clone().run_clock());
        card
    }

    pub fn update(&self, prompt: &Prompt, waiting: usize) {
        self.expires_at_ms.set(prompt.expires_at_ms);
        self.waiting.set(waiting);
        self.show_countdown();
    }

    fn allow(&self) {
        (self.send)(Intent::Choose(self.id, self.ticks.choices()));
        (self.send)(Intent::Allow(self.id));
        if live::is_ticked(&self.root) {
            (self.send)(PanelCommand::KeepLive(self.tab).into());
        }
    }

    async fn run_clock(self: Rc<Self>) {
        while self.root.is_connected() {
            self.show_countdown();
            clock::sleep(250).await;
        }
    }

    fn show_countdown(&self) {
        let seconds = self.expires_at_ms.get().saturating_sub(clock::now()).div_ceil(1000);
        let more = match self.waiting.get() {
            0 | 1 => String::new(),
            count => format!(" {} more waiting.", count - 1),
        };
        let line =
            format!("Expires in {}:{:02}, and silence allows nothing.{more}", seconds / 60, seconds % 60);
        self.countdown.set_text_content(Some(&line));
    }
}
