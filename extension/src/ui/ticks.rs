//! The choices that go with Allow. All start unticked, so that Allow alone never grants more than was asked.

use std::rc::Rc;

use lendtab_core::user::consent::{Choices, Prompt, Question};
use lendtab_core::user::settings::Grant;
use web_sys::Element;

use super::dom::{button, element, on_press, tick, with};

const READ_ONLY: char = 'V';
const SCRIPTS: char = 'S';
const ALWAYS: char = 'W';

pub struct Ticks {
    pub root: Element,
    /// Each with its key.
    boxes: Vec<(char, Element)>,
}

impl Ticks {
    pub fn new(prompt: &Prompt) -> Rc<Self> {
        let lends = matches!(prompt.question, Question::Borrow | Question::Moved);
        let offers = [
            (READ_ONLY, "Read only", lends && !prompt.read_only),
            (SCRIPTS, "Let it run scripts", prompt.offers_scripts),
            (ALWAYS, "Always for this site", prompt.offers_always),
        ];
        let unticked =
            |(key, label, _)| (key, tick(button("button.option", label, &format!("Alt+{key}")), false));
        let boxes: Vec<(char, Element)> = offers.into_iter().filter(|offer| offer.2).map(unticked).collect();
        let root = element("div.ticks", &boxes.iter().map(|(_, tick)| tick).collect::<Vec<_>>());
        let ticks = Rc::new(Self { root: with(root, &[("role", "group"), ("aria-label", "Terms")]), boxes });
        for (key, tick) in &ticks.boxes {
            let (ticks, key) = (ticks.clone(), *key);
            on_press(tick, move || ticks.toggle(key));
        }
        ticks
    }

    fn find(&self, key: char) -> Option<&Element> {
        self.boxes.iter().find(|(own, _)| *own == key).map(|(_, tick)| tick)
    }

    fn is_ticked(&self, key: char) -> bool {
        self.find(key).and_then(|tick| tick.get_attribute("aria-checked")).as_deref() == Some("true")
    }

    fn set(&self, key: char, ticked: bool) {
        self.find(key).inspect(|tick| _ = tick.set_attribute("aria-checked", &ticked.to_string()));
    }

    fn toggle(&self, key: char) {
        self.set(key, !self.is_ticked(key));
        // A script can write, so these two exclude each other.
        match key {
            READ_ONLY => self.set(SCRIPTS, false),
            SCRIPTS => self.set(READ_ONLY, false),
            _ => {}
        }
    }

    pub fn choices(&self) -> Choices {
        let grant = Grant { read_only: self.is_ticked(READ_ONLY), scripts: self.is_ticked(SCRIPTS) };
        Choices { grant, always: self.is_ticked(ALWAYS) }
    }
}
