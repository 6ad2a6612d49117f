//! The language of every domain. Components and attributes are numbers that the host interns for
//! each e-graph, since egg's `Symbol` is global, never freed, and makes order depend on history.

use crate::children::Children;
use egg::{Id, Language};
use std::hash::{Hash, Hasher};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    pub component: u32,
    pub attribute: u32,
    pub children: Children,
}

impl Hash for Node {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.component);
        state.write_u32(self.attribute);
        for &child in self.children.iter() {
            state.write_u32(to_word(child));
        }
    }
}

impl Language for Node {
    /// egg indexes classes by this on every rebuild. Matching does not read that index.
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, other: &Self) -> bool {
        self.component == other.component
            && self.attribute == other.attribute
            && self.children.len() == other.children.len()
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}

pub fn to_id(word: u32) -> Id {
    Id::from(word as usize)
}

pub fn to_word(id: Id) -> u32 {
    usize::from(id) as u32
}
