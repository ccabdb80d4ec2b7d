//! One request for a tab, a site or an action, as the person sees it.

use std::cell::Cell;
use std::rc::Rc;

use lendtab_core::consent::{ALLOW_DELAY_MS, Prompt, PromptId, Question};
use lendtab_core::panel::{Control, Intent};
use lendtab_protocol::TabId;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;

use super::dom::{button, element, listen, text, with};
use super::live;
use super::popup::Popup;
use super::ticks::Ticks;
use crate::clock;

pub struct RequestCard {
    pub id: PromptId,
    pub root: Element,
    tab: TabId,
    popup: Rc<Popup>,
    ticks: Rc<Ticks>,
    allow: Element,
    countdown: Element,
    expires_at_ms: Cell<u64>,
    waiting: Cell<usize>,
}

impl RequestCard {
    pub fn new(popup: &Rc<Popup>, prompt: &Prompt, waiting: usize) -> Rc<Self> {
        let reason = match &prompt.reason {
            Some(reason) => element("blockquote", &[&text("p.muted", "It says:"), &text("p", reason)]),
            None if prompt.question == Question::Moved => {
                text("p.muted", "The tab that you lent has left its site.")
            }
            None if prompt.question == Question::Site => {
                text("p.muted", "You chose to be asked about this site.")
            }
            None if prompt.question == Question::Act => {
                text("p.muted", "This looks like paying, sending or deleting, and you chose to be asked.")
            }
            None => text("p.muted", "It gave no reason."),
        };
        let (deny, allow) = (button("button", "Deny", "Alt+N"), button("button.primary", "Allow", "Alt+Y"));
        let buttons = element("div.buttons", &[&deny, &allow]);
        let countdown = with(element("p.muted", &[]), &[("role", "timer")]);
        let terms = with(text("p", &terms_of(prompt)), &[("id", "terms")]);
        let root = element(
            "section",
            &[
                &with(text("h2", &prompt.headline()), &[("id", "request")]),
                &element("div.card", &[&text("strong", &prompt.title), &text("span.muted", &prompt.origin)]),
                &reason,
                &terms,
                &buttons,
                &countdown,
            ],
        );
        let ticks = Ticks::new(prompt);
        _ = terms.after_with_node_1(&ticks.root);
        if let Some(front) =
            popup.front.filter(|front| prompt.question == Question::Borrow && front.id == prompt.tab)
        {
            _ = buttons.before_with_node_1(&front.option());
        }
        let card = Rc::new(Self {
            id: prompt.id,
            tab: prompt.tab,
            root: with(
                root,
                &[
                    ("role", "alertdialog"),
                    ("aria-labelledby", "request"),
                    ("aria-describedby", "terms"),
                    ("tabindex", "-1"),
                ],
            ),
            popup: popup.clone(),
            ticks,
            allow: with(allow, &[("disabled", "")]),
            countdown,
            expires_at_ms: Cell::default(),
            waiting: Cell::default(),
        });
        card.update(prompt, waiting);
        let (allowed, denied) = (card.clone(), card.clone());
        listen(&card.allow, "click", move |_| allowed.allow());
        listen(&deny, "click", move |_| denied.deny());
        popup.send(Intent::Shown(card.id));
        spawn_local(card.clone().run_clock());
        card
    }

    pub fn update(&self, prompt: &Prompt, waiting: usize) {
        self.expires_at_ms.set(prompt.expires_at_ms);
        self.waiting.set(waiting);
        self.show_countdown();
    }

    pub fn allow(&self) {
        if !self.allow.has_attribute("disabled") {
            self.popup.send(Intent::Choose(self.id, self.ticks.choices()));
            self.popup.send(Intent::Allow(self.id));
            if live::is_ticked(&self.root) {
                self.popup.send(Control::KeepLive(self.tab).into());
            }
        }
    }

    pub fn deny(&self) {
        self.popup.send(Intent::Deny(self.id));
    }

    async fn run_clock(self: Rc<Self>) {
        clock::sleep(ALLOW_DELAY_MS).await;
        _ = self.allow.remove_attribute("disabled");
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

fn terms_of(prompt: &Prompt) -> String {
    let could = match prompt.question {
        Question::Site => "use this site and its subdomains as you, until the session ends",
        Question::Act => "do this once, as you. It may not be possible to undo",
        Question::Scripts => "do all that the page’s own code can, if you tick scripts",
        _ if prompt.read_only => "read this tab while it stays on this site, and change nothing",
        _ => "read this tab and act in it as you, while it stays on this site",
    };
    let wants_too = prompt.wants_scripts && prompt.question == Question::Borrow;
    format!(
        "Session {} could {could}.{}",
        prompt.session,
        if wants_too { " It asks for scripts too." } else { "" }
    )
}
