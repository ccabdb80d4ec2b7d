//! Values that a task can wait on. Each is private to the module that owns it.

use std::cell::RefCell;
use std::task::{Poll, Waker};
use std::thread::LocalKey;

use super::instance::is_retired;

pub struct Watched<T: 'static>(pub &'static LocalKey<RefCell<T>>);

/// Declares [`Watched`] statics, which start at their defaults.
macro_rules! watched {
    ($($(#[$doc:meta])* static $name:ident: $value:ty;)*) => {
        $($(#[$doc])* static $name: $crate::runtime::watch::Watched<$value> = {
            thread_local!(static CELL: std::cell::RefCell<$value> = Default::default());
            $crate::runtime::watch::Watched(&CELL)
        };)*
    };
}
pub(crate) use watched;

thread_local! {
    static WAITERS: RefCell<Vec<Waker>> = RefCell::default();
}

impl<T> Watched<T> {
    pub fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        self.0.with_borrow(read)
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let output = self.0.with_borrow_mut(change);
        wake_all();
        output
    }

    pub fn set(&self, value: T) {
        self.update(|old| *old = value);
    }

    pub async fn until<R>(&self, mut check: impl FnMut(&T) -> Option<R>) -> R {
        until(|| self.read(&mut check)).await
    }
}

fn wake_all() {
    // Waking the task that panicked would panic again, and take our successor down.
    if !is_retired() {
        WAITERS.take().into_iter().for_each(Waker::wake);
    }
}

/// Waits until `check` gives a value. It runs again whenever any watched value is updated.
pub async fn until<T>(mut check: impl FnMut() -> Option<T>) -> T {
    std::future::poll_fn(|context| match check() {
        Some(output) => Poll::Ready(output),
        None => {
            WAITERS.with_borrow_mut(|waiters| {
                if !waiters.iter().any(|waiter| waiter.will_wake(context.waker())) {
                    waiters.push(context.waker().clone());
                }
            });
            Poll::Pending
        }
    })
    .await
}
