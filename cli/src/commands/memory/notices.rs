//! The line that names a site's flows when a session first gets there. It runs nothing.

use std::cmp::Reverse;
use std::time::Duration;

use lendtab_host::Home;
use lendtab_host::memory::{Ask, ask};
use lendtab_protocol::Notices;
use lendtab_protocol::commands::Flows;
use lendtab_protocol::flow::FlowSummary;

const MAX_NAMED: usize = 5;
/// For a slow relay. The navigation's own result matters more.
const LIST_TIMEOUT: Duration = Duration::from_secs(1);

pub async fn name_known_flows(home: &Home, tenant: Option<&str>, notices: &mut Notices) {
    let Some(site) = notices.arrived_at.take() else { return };
    let listing = ask::<Flows>(home, tenant, Ask::List { thorough: false });
    if let Ok(Ok(Flows { flows, .. })) = tokio::time::timeout(LIST_TIMEOUT, listing).await {
        notices.notes.extend(line(flows, &site));
    }
}

/// Names and counts only: any other text of a flow may be a stranger's.
fn line(mut flows: Vec<FlowSummary>, site: &str) -> Option<String> {
    flows.retain(|flow| flow.sites.iter().any(|visited| visited == site));
    flows.sort_by_key(|flow| Reverse(flow.last_used().to_owned()));
    let named =
        flows.iter().take(MAX_NAMED).map(|FlowSummary { name, successes, failures, imported, .. }| {
            let source = if imported.is_some() { "imported, " } else { "" };
            format!("{name} ({source}{successes} ok, {failures} failed)")
        });
    let more = (flows.len() > MAX_NAMED).then(|| format!("and {} more", flows.len() - MAX_NAMED));
    let all: Vec<_> = named.chain(more).collect();
    (!all.is_empty()).then(|| {
        format!("flows known here: {}. See `bsk memory show NAME`, then `bsk replay NAME`", all.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_is_short_and_of_this_site_alone() {
        let flow = |number: usize| FlowSummary {
            name: format!("f{number}").parse().unwrap(),
            sites: vec![if number == 0 { "https://a.test:1" } else { "https://a.test" }.into()],
            ..Default::default()
        };
        let flows: Vec<_> = (0..8).map(flow).collect();
        let said = line(flows.clone(), "https://a.test").unwrap();
        assert!(
            said.starts_with("flows known here: f1 (0 ok, 0 failed), f2") && said.contains(", and 2 more.")
        );
        assert_eq!(line(flows, "http://a.test"), None);
    }
}
