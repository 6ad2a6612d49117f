//! For each class, the nodes that mention it: its members and its parents.

#[derive(Clone, Copy)]
pub struct Mention(u32);

impl Mention {
    pub fn member(node: u32) -> Mention {
        Mention(node << 1 | 1)
    }

    pub fn parent(node: u32) -> Mention {
        Mention(node << 1)
    }

    pub fn node(self) -> u32 {
        self.0 >> 1
    }

    pub fn is_member(self) -> bool {
        self.0 & 1 == 1
    }
}

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct List {
    first: u32,
    length: u32,
}

const EMPTY: List = List {
    first: END,
    length: 0,
};

/// Linked lists in one pool, since most are short and a union must join two without copying.
pub struct Mentions {
    lists: Vec<List>,
    /// A mention and the next link.
    links: Vec<(Mention, u32)>,
    free: u32,
}

impl Mentions {
    pub fn new() -> Mentions {
        Mentions {
            lists: Vec::new(),
            links: Vec::new(),
            free: END,
        }
    }

    #[inline(always)]
    pub fn add_class(&mut self) {
        self.lists.push(EMPTY);
    }

    #[inline(always)]
    pub fn count(&self, class: u32) -> u32 {
        self.lists[class as usize].length
    }

    #[inline(always)]
    pub fn add(&mut self, class: u32, mention: Mention) {
        let list = &mut self.lists[class as usize];
        let link = (mention, list.first);
        list.length += 1;
        if let Some(free) = self.links.get_mut(self.free as usize) {
            list.first = self.free;
            self.free = std::mem::replace(free, link).1;
        } else {
            list.first = self.links.len() as u32;
            self.links.push(link);
        }
    }

    /// Hands those of one class that are `wanted` to another, or to itself, and drops the rest.
    #[inline(always)]
    pub fn transfer(&mut self, from: u32, to: u32, mut wanted: impl FnMut(Mention) -> bool) {
        let mut at = std::mem::replace(&mut self.lists[from as usize], EMPTY).first;
        let list = &mut self.lists[to as usize];
        while let Some((mention, next)) = self.links.get_mut(at as usize) {
            let head = if wanted(*mention) {
                list.length += 1;
                &mut list.first
            } else {
                &mut self.free
            };
            at = std::mem::replace(next, std::mem::replace(head, at));
        }
    }
}
