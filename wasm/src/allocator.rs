//! Serves small blocks from free lists, and counts the bytes in use.
//!
//! egg makes two small vectors for each new class, and frees them when it is absorbed. The system
//! allocator is slow at that, and would grow the memory a page at a time, each a call to the host.
//!
//! The size of WebAssembly memory would not do for a limit: it never shrinks, so it depends on what
//! the instance ran before.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{copy_nonoverlapping, null_mut};

#[cfg(target_feature = "atomics")]
compile_error!("the allocator is for one thread");

const GRAIN: usize = 8;
const LARGEST_SMALL: usize = 128;
const CHUNK: usize = 1 << 19;

struct Pool {
    /// By size in grains. A free block begins with a pointer to the next.
    free: [Cell<*mut u8>; LARGEST_SMALL / GRAIN + 1],
    /// What is left of the latest chunk.
    next: Cell<*mut u8>,
    left: Cell<usize>,
    in_use: Cell<usize>,
}

// SAFETY: it is the allocator only in WebAssembly without atomics, which has one thread.
unsafe impl Sync for Pool {}

#[cfg_attr(target_arch = "wasm32", global_allocator)]
static POOL: Pool = Pool {
    free: [const { Cell::new(null_mut()) }; LARGEST_SMALL / GRAIN + 1],
    next: Cell::new(null_mut()),
    left: Cell::new(0),
    in_use: Cell::new(0),
};

/// The size of a small block in grains.
#[inline]
fn grains(size: usize, align: usize) -> Option<usize> {
    (size <= LARGEST_SMALL && align <= GRAIN).then(|| size.div_ceil(GRAIN))
}

impl Pool {
    unsafe fn carve(&self, size: usize) -> *mut u8 {
        if self.left.get() < size {
            let chunk = System.alloc(Layout::from_size_align_unchecked(CHUNK, GRAIN));
            if chunk.is_null() {
                return chunk;
            }
            self.next.set(chunk);
            self.left.set(CHUNK);
        }
        self.left.set(self.left.get() - size);
        self.next.replace(self.next.get().add(size))
    }
}

// SAFETY: a layout alone decides whether its block is small, so a block goes back where it came
// from. Small blocks are disjoint parts of chunks that are never freed, aligned to a grain, and at
// least a grain long, which holds a pointer.
unsafe impl GlobalAlloc for Pool {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.in_use.set(self.in_use.get() + layout.size());
        let Some(grains) = grains(layout.size(), layout.align()) else {
            return System.alloc(layout);
        };
        let block = self.free[grains].get();
        if block.is_null() {
            return self.carve(grains * GRAIN);
        }
        self.free[grains].set(block.cast::<*mut u8>().read());
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.in_use.set(self.in_use.get() - layout.size());
        match grains(layout.size(), layout.align()) {
            Some(grains) => block
                .cast::<*mut u8>()
                .write(self.free[grains].replace(block)),
            None => System.dealloc(block, layout),
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let kept = size.min(layout.size());
        if grains(kept, layout.align()).is_none() {
            self.in_use.set(self.in_use.get() - layout.size() + size);
            return System.realloc(block, layout, size);
        }
        let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
        if !moved.is_null() {
            copy_nonoverlapping(block, moved, kept);
            self.dealloc(block, layout);
        }
        moved
    }
}

pub fn bytes_in_use() -> usize {
    POOL.in_use.get()
}
