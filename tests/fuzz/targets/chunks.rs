//! A message of any text, grown past the size of a frame, must arrive whole.

#![no_main]

use lendtab_protocol::wire::{Chunk, MAX_NATIVE_FRAME_BYTES, ToExtension};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [shift, size, filler @ ..] = bytes else { return };
    let filler = serde_json::to_string(&String::from_utf8_lossy(filler)).unwrap();
    let filler = &filler[1..filler.len() - 1];
    let length = if *size < 4 { MAX_NATIVE_FRAME_BYTES / 2 * usize::from(*size) } else { usize::from(*size) };
    let json =
        format!("\"{}{}\"", " ".repeat((*shift).into()), filler.repeat(1 + length / filler.len().max(1)));

    let (mut pending, mut arrived) = (String::new(), Vec::new());
    for chunk in Chunk::split(&json) {
        let frame = serde_json::to_string(&ToExtension::Chunk(chunk)).unwrap();
        assert!(frame.len() <= MAX_NATIVE_FRAME_BYTES);
        let Ok(ToExtension::Chunk(chunk)) = serde_json::from_str(&frame) else {
            panic!("a chunk was garbled")
        };
        arrived.extend(chunk.join(&mut pending));
    }
    assert!(arrived == [json] && pending.is_empty());
});
