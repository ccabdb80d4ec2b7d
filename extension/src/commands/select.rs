use lendtab_core::input::aim::Need;
use lendtab_core::input::choose;
use lendtab_core::input::control::{Choice, Control, Kind};
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::Step;
use lendtab_core::view::{NodeId, Page};
use lendtab_protocol::commands::{Select, Selected};
use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Handle, Query, Reason, Result};

use crate::act::{Action, Reach, vanished};
use crate::context::OnTab;
use crate::targets::Element;

impl Handle<Select> for OnTab {
    async fn handle(&self, Select { target, values }: Select) -> Result<Selected> {
        let (mut action, element) = Action::on(self, &target.required()?).await?;
        let control = action.contents(&element).await?.ok_or_else(|| vanished(&element))?;
        let (readable, multiple, chosen) = if control.kind() == Kind::Select {
            let (readable, chosen) = action.select_native(&element, &control, &values).await?;
            (readable, control.multiple, chosen)
        } else {
            let mut chosen = Vec::new();
            for value in &values {
                chosen.push(action.select_aria(&element, &control, value, values.len() > 1).await?);
            }
            (!action.has_left() || action.look_again(None).await?, values.len() > 1, chosen)
        };
        let (selected_values, selected_labels) = chosen.into_iter().map(|it| (it.value, it.label)).unzip();
        Ok(Selected {
            acted: action.into_report(readable).await?,
            multiple,
            selected_values,
            selected_labels,
        })
    }
}

fn takes_one(element: &Element) -> Error {
    Error::new(Reason::SingleSelectValueCount, format!("{} takes one value", element.description))
}

impl Action<'_> {
    async fn select_native(
        &mut self,
        element: &Element,
        select: &Control,
        values: &[String],
    ) -> Result<(bool, Vec<Choice>)> {
        if values.len() != 1 && !select.multiple {
            return Err(takes_one(element));
        }
        let indexes = values.iter().map(|value| Ok(choose::find(&select.options, value)? as u32));
        let indexes = indexes.collect::<Result<Vec<_>>>()?;
        self.focus(element, Need::Typing, true).await?;
        let wanted = select.options.iter().zip(0..).filter(|(_, index)| indexes.contains(index));
        let wanted: Vec<_> = wanted.map(|(option, _)| Choice { selected: true, ..option.clone() }).collect();
        self.perform(element.frame, vec![Step::Choose { indexes }.into()]).await?;
        let readable = self.look_again(None).await?;
        let Some(after) = self.contents(element).await? else { return Ok((readable, wanted)) };
        let held: Vec<_> = after.options.into_iter().filter(|option| option.selected).collect();
        if held.iter().map(|it| &it.value).ne(wanted.iter().map(|it| &it.value)) {
            self.tab.call.note("the page changed the selection afterwards");
        }
        Ok((readable, held))
    }

    /// The browser draws a closed select's list itself, so a click on one of its options becomes a choice.
    pub async fn click_closed_option(&mut self, option: Option<&Element>) -> Result<Option<Reach>> {
        let Some(option) = option.filter(|option| self.page.role(option.node) == "option") else {
            return Ok(None);
        };
        let mut around = std::iter::successors(Some(option.node), |&node| self.page.parent(node));
        let Some(owner) = around.find(|&node| self.page.role(node) == "combobox") else { return Ok(None) };
        let label = self.page.name(option.node);
        let owner = self.tab.element(&mut self.page, owner).await?;
        let Some(select) = self.contents(&owner).await?.filter(|it| it.kind() == Kind::Select) else {
            return Ok(None);
        };
        let reach = self.aim(&owner, Need::Click, None).await?;
        self.select_native(&owner, &select, &[label]).await?;
        Ok(Some(reach))
    }

    /// Opens a combobox as a person would, narrows it by typing if need be, and clicks the option.
    async fn select_aria(
        &mut self,
        element: &Element,
        control: &Control,
        wanted: &str,
        several: bool,
    ) -> Result<Choice> {
        let owner = self.page.node_of(element.reference).ok_or_else(|| vanished(element))?;
        let role = self.page.role(owner).to_owned();
        if role != "combobox" && role != "listbox" && self.page.attribute(owner, "aria-haspopup").is_none() {
            return Err(Error::new(
                Reason::TargetNotSelect,
                format!("{} has no options", element.description),
            ));
        }
        if several && role == "listbox" && self.page.attribute(owner, "aria-multiselectable") != Some("true")
        {
            return Err(takes_one(element));
        }
        let is_open = role == "listbox" || self.page.attribute(owner, "aria-expanded") == Some("true");
        let unrelated = if is_open {
            vec![]
        } else {
            visible_options(&self.page).filter_map(|it| self.page.ref_of(it)).collect()
        };
        let options = |page: &Page| options_of(page, element, &unrelated);
        let query = Query::Ref(element.reference);
        if !is_open {
            self.click(element).await?;
            self.look_again(Some(&query)).await?;
        }
        let find = |page: &Page| {
            let (nodes, choices): (Vec<_>, Vec<_>) = options(page).into_iter().unzip();
            choose::find(&choices, wanted).map(|index| (nodes[index], choices[index].clone()))
        };
        if options(&self.page).is_empty() {
            self.press(element.frame, &Chord::plain("ArrowDown"), 0).await?;
            self.look_again(Some(&query)).await?;
        }
        let mut found = find(&self.page);
        if found.is_err() && control.kind().takes_text() && !control.read_only {
            self.write(element, control, wanted, false).await?;
            self.look_again(Some(&query)).await?;
            found = find(&self.page).or(found);
            if found.is_err() {
                self.write(element, control, &control.value, false).await?;
            }
        }
        let (node, choice) = found?;
        if choice.selected && (several || role == "listbox") {
            return Ok(choice);
        }
        let option = self.tab.element(&mut self.page, node).await?;
        self.click(&option).await?;
        self.look_again(Some(&query)).await?;
        // A list that has closed took the click; one that stays open must show the choice.
        match self.page.node_of(option.reference).filter(|&node| self.page.is_visible(node)) {
            Some(node) if !self.page.selected(node) && !self.shows(element, &choice.label) => {
                Err(Error::new(
                    Reason::StateUnchanged,
                    format!("{} was clicked but not chosen", quote(&choice.label)),
                ))
            }
            _ => Ok(choice),
        }
    }

    fn shows(&self, element: &Element, label: &str) -> bool {
        let owner = self.page.node_of(element.reference).filter(|&node| self.page.role(node) != "listbox");
        owner.is_some_and(|node| self.page.describe(node).contains(label))
    }
}

fn visible_options(page: &Page) -> impl Iterator<Item = NodeId> {
    page.nodes()
        .filter(|&node| matches!(page.role(node), "option" | "menuitemradio") && page.is_visible(node))
}

/// The options inside the owner or the list that it names; failing that, all that were not there before.
fn options_of(page: &Page, owner: &Element, unrelated: &[u32]) -> Vec<(NodeId, Choice)> {
    let owner = page.node_of(owner.reference);
    let list =
        owner.and_then(|owner| page.attribute(owner, "aria-controls").or(page.attribute(owner, "aria-owns")));
    let belongs = |&option: &NodeId| {
        let mut around = std::iter::successors(Some(option), |&node| page.parent(node));
        around.any(|node| Some(node) == owner || (list.is_some() && page.attribute(node, "id") == list))
    };
    let mut nodes: Vec<_> = visible_options(page).filter(belongs).collect();
    if nodes.is_empty() {
        nodes = visible_options(page)
            .filter(|&node| page.ref_of(node).is_none_or(|id| !unrelated.contains(&id)))
            .collect();
    }
    let choice = |node| {
        let label = page.name(node);
        let value = page
            .attribute(node, "data-value")
            .or(page.attribute(node, "value"))
            .map_or(label.clone(), String::from);
        let disabled = page.attribute(node, "aria-disabled") == Some("true");
        (node, Choice { value, label, selected: page.selected(node), disabled })
    };
    nodes.into_iter().map(choice).collect()
}
