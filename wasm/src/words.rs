//! Reading the arrays of integers that the host sends. `src/core/words.ts` writes them.

pub struct Words<'a>(pub &'a [u32]);

impl<'a> Words<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn take(&mut self) -> u32 {
        let word = self.0[0];
        self.0 = &self.0[1..];
        word
    }

    /// A length, then that many words.
    #[inline]
    pub fn list(&mut self) -> &'a [u32] {
        let length = self.take() as usize;
        let (list, rest) = self.0.split_at(length);
        self.0 = rest;
        list
    }
}

/// A number tagged, in its lowest bit, with where it points.
pub enum Operand {
    /// Known from the message alone: an attribute, or the result of an earlier instruction.
    Inner(u32),
    /// Supplied from outside it: a register of a match, or else a class of the e-graph.
    Outer(u32),
}

impl From<u32> for Operand {
    #[inline]
    fn from(word: u32) -> Operand {
        match word & 1 {
            0 => Operand::Inner(word >> 1),
            _ => Operand::Outer(word >> 1),
        }
    }
}
