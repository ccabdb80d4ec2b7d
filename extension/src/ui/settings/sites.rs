//! The settings page's lists of sites, and the form that adds a rule.

use std::cell::RefCell;
use std::rc::Rc;

use lendtab_core::settings::{Change, Grant, MOST_RULES, Rule, Settings};
use lendtab_core::sites::Site;
use web_sys::{Element, HtmlInputElement, Url};

use super::{Sender, input};
use crate::ui::dom::{element, focus, listen, text, with};

#[derive(Clone, PartialEq)]
pub struct Row {
    site: String,
    meaning: &'static str,
    removal: Change,
}

pub fn rule_rows(settings: &Settings) -> Vec<Row> {
    let row = |(site, &rule): (&Site, _)| Row {
        site: site.to_string(),
        meaning: name_of(rule),
        removal: Change::SiteRule(site.clone(), None),
    };
    settings.site_rules.iter().map(row).collect()
}

pub fn always_lent_rows(settings: &Settings) -> Vec<Row> {
    let row = |(origin, grant): (&String, &Grant)| Row {
        site: origin.clone(),
        meaning: match grant {
            Grant { read_only: true, .. } => "Read only",
            Grant { scripts: true, .. } => "Read, act and run scripts",
            _ => "Read and act",
        },
        removal: Change::AlwaysLend(origin.clone(), None),
    };
    settings.always_lent.iter().map(row).collect()
}

fn name_of(rule: Rule) -> &'static str {
    match rule {
        Rule::Blocked => "Blocked",
        Rule::AskFirst => "Ask first",
    }
}

pub struct SiteList {
    pub root: Element,
    when_empty: &'static str,
    send: Sender,
    status: Element,
    shown: RefCell<Option<Vec<Row>>>,
}

impl SiteList {
    pub fn new(when_empty: &'static str, send: &Sender, status: &Element) -> Self {
        let root = with(element("div.sites", &[]), &[("tabindex", "-1")]);
        Self { root, when_empty, send: send.clone(), status: status.clone(), shown: RefCell::default() }
    }

    /// Redraws only on a change, which would take the keyboard from a button.
    pub fn show(&self, rows: Vec<Row>) {
        if self.shown.replace(Some(rows.clone())).as_ref() == Some(&rows) {
            return;
        }
        let had_focus = self.root.matches(":focus-within").unwrap_or_default();
        let items: Vec<_> = rows.into_iter().map(|row| self.item(row)).collect();
        let list = if items.is_empty() {
            text("p.muted", self.when_empty)
        } else {
            element("ul", &Vec::from_iter(&items))
        };
        self.root.replace_children_with_node_1(&list);
        if had_focus {
            focus(&self.root);
        }
    }

    fn item(&self, Row { site, meaning, removal }: Row) -> Element {
        let remove =
            with(text("button", "Remove"), &[("type", "button"), ("aria-label", &format!("Remove {site}"))]);
        let item = element("li", &[&text("strong", &site), &text("span.muted", meaning), &remove]);
        let (send, status) = (self.send.clone(), self.status.clone());
        listen(&remove, "click", move |_| {
            send(removal.clone());
            status.set_text_content(Some(&format!("Removed {site}")));
        });
        item
    }
}

pub struct RuleForm {
    pub root: Element,
    input: HtmlInputElement,
    problem: Element,
    status: Element,
    send: Sender,
    settings: RefCell<Settings>,
}

impl RuleForm {
    pub fn new(send: &Sender, status: &Element) -> Rc<Self> {
        let input = input(&[
            ("type", "text"),
            ("aria-label", "Site"),
            ("aria-describedby", "rule-problem"),
            ("placeholder", "bank.example or localhost:8080"),
            ("autocomplete", "off"),
            ("spellcheck", "false"),
        ]);
        let problem = with(element("p.problem", &[]), &[("id", "rule-problem"), ("role", "alert")]);
        let (block, ask) =
            (text("button.primary", "Block"), with(text("button", "Ask first"), &[("type", "button")]));
        let root = element("form", &[&input, &block, &ask, &problem]);
        let form = Rc::new(Self {
            root,
            input,
            problem,
            status: status.clone(),
            send: send.clone(),
            settings: RefCell::default(),
        });
        for (source, event, rule) in [(&form.root, "submit", Rule::Blocked), (&ask, "click", Rule::AskFirst)]
        {
            let form = form.clone();
            listen(source, event, move |event| {
                event.prevent_default();
                form.add(rule);
            });
        }
        form
    }

    pub fn show(&self, settings: &Settings) {
        self.settings.replace(settings.clone());
    }

    fn add(&self, rule: Rule) {
        let problem = match typed_site(&self.input.value()) {
            None => Some("Enter a host, such as bank.example, with a port if only one is meant.".into()),
            Some(site) if !self.settings.borrow().has_room_for(&site) => {
                Some(format!("There can be {MOST_RULES} rules at most. Remove one first."))
            }
            Some(site) => {
                self.status.set_text_content(Some(&format!("{}: {site}", name_of(rule))));
                (self.send)(Change::SiteRule(site, Some(rule)));
                self.input.set_value("");
                None
            }
        };
        self.problem.set_text_content(problem.as_deref());
        _ = self.input.set_attribute("aria-invalid", &problem.is_some().to_string());
        focus(&self.input);
    }
}

/// The site as the browser will spell it in URLs: in Punycode, and with an address in its one usual form.
fn typed_site(typed: &str) -> Option<Site> {
    let rest = typed.trim().split_once("://").map_or(typed.trim(), |(_, rest)| rest);
    // Each scheme drops its own default port, so one of the two keeps whichever was typed.
    let hosts =
        ["http", "https"].map(|scheme| Url::new(&format!("{scheme}://{}", rest.trim_start_matches("*."))));
    Site::parse(&hosts.into_iter().flatten().map(|url| url.host()).max_by_key(String::len)?)
}
