//! The worker's clock, which keeps every deadline.

use std::pin::pin;

use futures_channel::oneshot;
use futures_util::future::{Either, select};
use wasm_bindgen::prelude::*;

use super::instance::is_retired;

#[wasm_bindgen]
extern "C" {
    fn setTimeout(callback: &JsValue, ms: f64) -> f64;
    fn clearTimeout(id: f64);
}

pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

pub async fn sleep(ms: u64) {
    struct Timer(f64);
    impl Drop for Timer {
        fn drop(&mut self) {
            clearTimeout(self.0);
        }
    }
    let (sender, fired) = oneshot::channel();
    let callback: Closure<dyn FnMut()> = Closure::once(move || {
        if is_retired() {
            // Dropping the sender would wake its task too.
            return std::mem::forget(sender);
        }
        _ = sender.send(());
    });
    let _timer = Timer(setTimeout(callback.as_ref(), ms.min(i32::MAX as u64) as f64));
    _ = fired.await;
}

/// The output of whichever finishes first; the other is dropped. `one` wins a tie.
pub async fn race<T>(one: impl Future<Output = T>, other: impl Future<Output = T>) -> T {
    match select(pin!(one), pin!(other)).await {
        Either::Left((output, _)) | Either::Right((output, _)) => output,
    }
}

/// The output of `work`, unless it takes longer than `ms`.
pub async fn within<T>(ms: u64, work: impl Future<Output = T>) -> Option<T> {
    // The timer is set only once `work` first waits. Counting from then could put it behind an outer deadline.
    let deadline_ms = now().saturating_add(ms);
    let expiry = async {
        sleep(deadline_ms.saturating_sub(now())).await;
        None
    };
    race(async { Some(work.await) }, expiry).await
}

/// Runs `work` to its end even if the call that waits for it is cancelled, so that no tab is left halfway.
pub async fn uninterrupted<T: 'static>(work: impl Future<Output = T> + 'static) -> T {
    let (sender, finished) = oneshot::channel();
    wasm_bindgen_futures::spawn_local(async move { _ = sender.send(work.await) });
    match finished.await {
        Ok(output) => output,
        Err(_) => std::future::pending().await,
    }
}
