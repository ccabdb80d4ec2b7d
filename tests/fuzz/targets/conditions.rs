//! Any text as a condition. One that is accepted must mean the same when it reaches the extension, and be judged.

#![no_main]

use lendtab_core::condition::{Evidence, Judgement, validate};
use lendtab_core::view::Page;
use lendtab_protocol::Reason;
use lendtab_protocol::condition::Condition;
use lendtab_protocol::text::is_unsafe;

libfuzzer_sys::fuzz_target!(|text: &str| {
    Condition::is_inline(text);
    let Ok(condition) = Condition::parse(text) else { return };
    assert_eq!(Condition::from_json(&condition.to_json()).unwrap(), condition);
    assert!(!condition.to_string().contains(is_unsafe));
    if validate(&condition).is_err() {
        return;
    }
    let evidence = Evidence {
        masker: &Default::default(),
        url: "https://example.com/cart?item=kale#top",
        network_idle: true,
        logs: &Default::default(),
        since: None,
        logs_collected: true,
        lenient: false,
    };
    let page = Page::new(Vec::new());
    if let Ok(seen) = condition.checks().into_iter().map(|check| evidence.see(check, Some(&page))).collect() {
        let judgement = Judgement::of(&condition, seen);
        if !judgement.passed() {
            judgement.failure(Reason::WaitTimeout, "not met", &condition);
        }
    }
});
