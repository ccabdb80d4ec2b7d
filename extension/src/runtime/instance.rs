//! This WebAssembly instance. After a panic its callbacks still come, beside its successor's.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

thread_local! {
    static RETIRED: Cell<bool> = const { Cell::new(false) };
}

/// Cuts this instance off from the browser.
#[wasm_bindgen]
pub fn retire() {
    RETIRED.set(true);
}

pub fn is_retired() -> bool {
    RETIRED.get()
}
