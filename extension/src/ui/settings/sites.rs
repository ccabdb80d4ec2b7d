//! The settings page's lists of sites, and the forms that add to them.

use std::cell::RefCell;
use std::rc::Rc;

use lendtab_core::access::sites::Site;
use lendtab_core::user::settings::{Change, Grant, MAX_RULES, Rule, Settings};
use web_sys::{Element, HtmlInputElement, Url};

use crate::ui::dom::{Sender, element, focus, input, listen, text, with};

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
        meaning: grant.words(),
        removal: Change::AlwaysLend(origin.clone(), None),
    };
    settings.always_lent.iter().map(row).collect()
}

pub fn allowed_rows(settings: &Settings) -> Vec<Row> {
    let row = |site: &Site| Row {
        site: site.to_string(),
        meaning: "Allowed",
        removal: Change::AllowSite(site.clone(), false),
    };
    settings.allowed_sites.iter().map(row).collect()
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

pub struct SiteForm {
    pub root: Element,
    input: HtmlInputElement,
    problem: Element,
    status: Element,
    send: Sender,
    settings: RefCell<Settings>,
}

/// A button's label, and what it does with the site.
type Addition = (&'static str, fn(Site) -> Change);

impl SiteForm {
    pub fn for_rules(send: &Sender, status: &Element) -> Rc<Self> {
        let additions: [Addition; 2] = [
            ("Block", |site| Change::SiteRule(site, Some(Rule::Blocked))),
            ("Ask first", |site| Change::SiteRule(site, Some(Rule::AskFirst))),
        ];
        Self::new("rule", ["Site", "bank.example or localhost:8080"], &additions, send, status)
    }

    pub fn for_allowing(send: &Sender, status: &Element) -> Rc<Self> {
        let allow: Addition = ("Allow", |site| Change::AllowSite(site, true));
        Self::new("allowed", ["Site to allow", "docs.example"], &[allow], send, status)
    }

    /// Enter makes the first addition.
    fn new(
        id: &str,
        [label, example]: [&str; 2],
        additions: &[Addition],
        send: &Sender,
        status: &Element,
    ) -> Rc<Self> {
        let problem_id = format!("{id}-problem");
        let input = input(&[
            ("type", "text"),
            ("aria-label", label),
            ("aria-describedby", &problem_id),
            ("placeholder", example),
            ("autocomplete", "off"),
            ("spellcheck", "false"),
        ]);
        let problem = with(element("p.problem", &[]), &[("id", &problem_id), ("role", "alert")]);
        let root = element("form", &[&input, &problem]);
        let form = Rc::new(Self {
            root,
            input,
            problem,
            status: status.clone(),
            send: send.clone(),
            settings: RefCell::default(),
        });
        for (index, &(label, change)) in additions.iter().enumerate() {
            let button = text(if index == 0 { "button.primary" } else { "button" }, label);
            _ = form.problem.before_with_node_1(&button);
            let form = form.clone();
            // Enter in the field clicks the first button.
            listen(&button, "click", move |event| {
                event.prevent_default();
                form.add(label, change);
            });
        }
        form
    }

    pub fn show(&self, settings: &Settings) {
        self.settings.replace(settings.clone());
    }

    fn add(&self, label: &str, change: fn(Site) -> Change) {
        let problem = match typed_site(&self.input.value()) {
            None => Some("Enter a host, such as bank.example, with a port if only one is meant.".into()),
            Some(site) if !self.settings.borrow().has_room_for(&change(site.clone())) => {
                Some(format!("There can be {MAX_RULES} sites at most. Remove one first."))
            }
            Some(site) => {
                self.status.set_text_content(Some(&format!("{label}: {site}")));
                (self.send)(change(site));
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
