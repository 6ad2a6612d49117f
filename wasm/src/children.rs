//! The children of a node. egg copies, compares and sorts nodes all the time, and a general small
//! vector does that through `memory.copy` and `memcmp`, which are calls in WebAssembly.

use egg::Id;
use std::cmp::Ordering;
use std::ops::{Deref, DerefMut};

#[derive(Debug, Clone)]
pub enum Children {
    /// Places past the count hold the default id.
    Few(Count, [Id; 3]),
    Many(Box<[Id]>),
}

/// As an enumeration, it needs no bounds check and leaves room for the tag of `Children`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Count {
    Zero,
    One,
    Two,
    Three,
}

impl Children {
    #[inline(always)]
    pub fn from_words(words: &[u32], class: impl Fn(u32) -> Id) -> Children {
        let none = Id::default();
        match *words {
            [] => Children::Few(Count::Zero, [none; 3]),
            [a] => Children::Few(Count::One, [class(a), none, none]),
            [a, b] => Children::Few(Count::Two, [class(a), class(b), none]),
            [a, b, c] => Children::Few(Count::Three, [class(a), class(b), class(c)]),
            _ => Children::Many(words.iter().map(|&word| class(word)).collect()),
        }
    }
}

impl Deref for Children {
    type Target = [Id];

    #[inline(always)]
    fn deref(&self) -> &[Id] {
        match self {
            Children::Few(count, ids) => &ids[..*count as usize],
            Children::Many(ids) => ids,
        }
    }
}

impl DerefMut for Children {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Id] {
        match self {
            Children::Few(count, ids) => &mut ids[..*count as usize],
            Children::Many(ids) => ids,
        }
    }
}

impl PartialEq for Children {
    #[inline(always)]
    fn eq(&self, other: &Children) -> bool {
        match (self, other) {
            (Children::Few(m, a), Children::Few(n, b)) => {
                a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && m == n
            }
            _ => **self == **other,
        }
    }
}

impl Eq for Children {}

impl Ord for Children {
    /// Lexicographic. The default id is the least, so the padding orders a prefix first.
    #[inline(always)]
    fn cmp(&self, other: &Children) -> Ordering {
        match (self, other) {
            (Children::Few(m, a), Children::Few(n, b)) => {
                (a[0], a[1], a[2], *m as u32).cmp(&(b[0], b[1], b[2], *n as u32))
            }
            _ => (**self).cmp(other),
        }
    }
}

impl PartialOrd for Children {
    #[inline(always)]
    fn partial_cmp(&self, other: &Children) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
