//! Measures the memory that a piece of work takes on its thread.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Counting;

fn count(change: isize) {
    let (held, peak) = BYTES.get();
    BYTES.set((held + change, peak.max(held + change)));
}

// SAFETY: Each call is passed on to `System` as it is, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// Gives its result, and the most bytes that it held at once.
pub(super) fn peak_of<T>(work: impl FnOnce() -> T) -> (T, usize) {
    BYTES.set((0, 0));
    (work(), BYTES.get().1 as usize)
}

#[test]
fn peak_counts_what_was_freed_again() {
    let (length, peak) = peak_of(|| std::hint::black_box(vec![1_u8; 5000]).len());
    assert_eq!((length, peak), (5000, 5000));
}
