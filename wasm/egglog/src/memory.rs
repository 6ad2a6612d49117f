//! The heap, which ends the instance when it would pass its limit. egglog has no limit of its own,
//! and one query can fill any memory, so only the allocator sees it in time.

use crate::host;
use std::alloc::Layout;
use std::arch::wasm32::{memory_grow, unreachable};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use talc::base::{Talc, binning::Binning};
use talc::{cell::TalcSyncCell, source::Source, wasm::WasmBinning};

const PAGE: usize = 1 << 16;
/// Each growth is a call to the host, so the heap grows by at least a megabyte, or an eighth.
const LEAST_PAGES: usize = 16;
/// With the stack and the static data, this stays clear of 4 GiB, where addresses wrap around.
const MOST_PAGES: usize = 4064 * 16;

static LIMIT_PAGES: AtomicUsize = AtomicUsize::new(MOST_PAGES);

#[global_allocator]
static HEAP: TalcSyncCell<Pages, WasmBinning> = TalcSyncCell::new_wasm(Pages {
    count: 0,
    end: None,
});

pub fn limit(megabytes: f64) {
    LIMIT_PAGES.store(((megabytes * 16.0) as usize).min(MOST_PAGES), Relaxed);
}

#[derive(Debug)]
struct Pages {
    count: usize,
    end: Option<NonNull<u8>>,
}

// SAFETY: it does not allocate, and hands over only pages that are new.
unsafe impl Source for Pages {
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        let Pages { count, end } = talc.source;
        // The extra page holds the allocator's own records.
        let needed = (layout.size() + layout.align()).div_ceil(PAGE) + 1;
        let left = LIMIT_PAGES.load(Relaxed).saturating_sub(count);
        let pages = needed.max(LEAST_PAGES).max(count / 8).min(left);
        let first = (pages >= needed).then(|| memory_grow(0, pages));
        let Some(first) = first.filter(|&page| page != usize::MAX) else {
            host::tell_memory_is_full();
            unreachable()
        };
        let (start, size) = ((first * PAGE) as *mut u8, pages * PAGE);
        // SAFETY: nothing else knows of these pages.
        let end = unsafe {
            match end {
                Some(end) if end.as_ptr() == start => Some(talc.extend(end, start.add(size))),
                _ => talc.claim(start, size),
            }
        };
        talc.source = Pages {
            count: count + pages,
            end,
        };
        Ok(())
    }
}
