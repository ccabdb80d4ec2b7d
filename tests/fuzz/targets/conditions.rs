//! Any text as a contract. One that is accepted must mean the same when it reaches the extension, and be judged.

#![no_main]

use lendtab_core::condition::{Evidence, Judgement, validate};
use lendtab_core::view::Page;
use lendtab_protocol::Reason;
use lendtab_protocol::contract::Contract;
use lendtab_protocol::text::is_unsafe;

libfuzzer_sys::fuzz_target!(|text: &str| {
    Contract::is_inline(text);
    let Ok(contract) = Contract::parse(text) else { return };
    assert_eq!(Contract::from_json(&contract.to_json()).unwrap(), contract);
    assert!(!contract.to_string().contains(is_unsafe));
    if validate(&contract).is_err() {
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
    if let Ok(seen) = contract.checks().into_iter().map(|check| evidence.see(check, Some(&page))).collect() {
        let judgement = Judgement::of(&contract, seen);
        if !judgement.passed() {
            judgement.failure(Reason::WaitTimeout, "not met", &contract);
        }
    }
});
