//! The masker on any text. The first line is a known secret, and the rest is what a page says.

#![no_main]

use lendtab_core::secrets::{KnownSecrets, MASK, Masker, PageSecrets, mask};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (secret, text) = input.split_once('\n').unwrap_or(("", input));
    let by_shape = mask(text);
    assert!(by_shape == text || by_shape.contains(MASK));

    let mut known = KnownSecrets::default();
    known.add_stored(&PageSecrets { cookies: secret.into(), ..Default::default() });
    known.add(secret);
    let masker = Masker::new([&known]);
    masker.text(text);
    if let Ok(mut outcome) = serde_json::from_str(text) {
        masker.outcome(&mut outcome);
    }

    // Whatever stands around it, a password does not get through.
    const PASSWORD: &str = "k4le-And-ch4rd!";
    known.add(PASSWORD);
    assert!(!Masker::new([&known]).text(&[secret, PASSWORD, text].concat()).contains(PASSWORD));
});
