//! Any stream of bytes, read as frames and decoded as each kind of message.

#![no_main]

use futures_util::FutureExt;
use lendtab_host::frame::{Frame, encode};
use lendtab_protocol::commands::DEFINITIONS;
use lendtab_protocol::text::is_unsafe;
use lendtab_protocol::wire::{Call, FromClient, FromExtension, Outcome, ToClient, ToExtension};

fn read(stream: &mut &[u8]) -> Option<Frame> {
    Frame::read(stream).now_or_never().expect("a slice is always ready")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut stream = bytes;
    while let Some(frame) = read(&mut stream) {
        decode(&frame);
    }
    // Most changes to a body would otherwise only spoil its length.
    decode(&Frame::Whole(bytes.into()));
});

fn decode(frame: &Frame) {
    macro_rules! survives_a_second_trip {
        ($($kind:ty),*) => {$(
            if let Ok(message) = frame.decode::<$kind>() {
                let Ok(sent) = encode(&message) else { return };
                _ = read(&mut &sent[..]).unwrap().decode::<$kind>().unwrap();
            }
        )*};
    }
    survives_a_second_trip!(FromExtension, ToExtension, FromClient, ToClient, Call, Outcome);
    match frame.decode::<Outcome>() {
        Ok(Ok(answer)) => {
            DEFINITIONS.iter().for_each(|definition| _ = (definition.plain)(&answer.result));
            answer.notices.lines();
        }
        Ok(Err(error)) => assert!(!error.to_string().contains(|c| is_unsafe(c) && c != '\n' && c != '\t')),
        Err(_) => {}
    }
}
