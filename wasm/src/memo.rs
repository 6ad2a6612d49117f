//! A hash table from keys of a fixed number of words to one word. Keys stand in the slots, so a
//! look-up touches one cache line. Nothing is removed until the table is resized.

const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
pub fn hash(words: impl IntoIterator<Item = u32>) -> u32 {
    let sum = (words.into_iter()).fold(0_u64, |sum, word| {
        sum.wrapping_add(u64::from(word)).wrapping_mul(MIX)
    });
    ((sum ^ (sum >> 32)).wrapping_mul(MIX) >> 32) as u32
}

/// By the high bits, so any size will do, and resizing writes the slots in order.
#[inline(always)]
pub fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

pub struct Memo {
    /// A slot is a key, and then its value plus one, or 0 if it is empty.
    words: Vec<u32>,
    slots: usize,
    used: usize,
}

/// Where a key that is missing would go.
pub struct Vacancy(usize);

impl Memo {
    pub fn new(width: usize, entries: usize) -> Memo {
        let slots = entries * 5 / 2 + 2;
        Memo {
            words: vec![0; slots * (width + 1)],
            slots,
            used: 0,
        }
    }

    #[inline(always)]
    pub fn get(&self, key: &[u32]) -> Result<u32, Vacancy> {
        let stride = key.len() + 1;
        let mut at = home(hash(key.iter().copied()), self.slots) * stride;
        loop {
            let slot = &self.words[at..][..stride];
            let Some(value) = slot[key.len()].checked_sub(1) else {
                return Err(Vacancy(at));
            };
            if key.iter().zip(slot).fold(0, |all, (a, b)| all | (a ^ b)) == 0 {
                return Ok(value);
            }
            at += stride;
            if at == self.words.len() {
                at = 0;
            }
        }
    }

    /// Brings the slot where `get` will start into the cache.
    #[inline(always)]
    pub fn load(&self, key: &[u32]) -> u32 {
        let at = home(hash(key.iter().copied()), self.slots) * (key.len() + 1);
        // The next slot too, since it is often needed and may lie in another line.
        self.words[at] ^ self.words[(at + 2 * key.len() + 1).min(self.words.len() - 1)]
    }

    /// The table must not have changed since `get`. The caller resizes it once it `is_full`.
    #[inline(always)]
    pub fn fill(&mut self, Vacancy(at): Vacancy, key: &[u32], value: u32) {
        let slot = &mut self.words[at..][..=key.len()];
        for (cell, &word) in slot.iter_mut().zip(key) {
            *cell = word;
        }
        slot[key.len()] = value + 1;
        self.used += 1;
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.used > self.slots - self.slots / 4 - 1
    }

    pub fn len(&self) -> usize {
        self.used
    }

    /// Keeps the keys that are `wanted`, of which there are at most `entries`.
    #[inline(always)]
    pub fn resize(&mut self, width: usize, entries: usize, wanted: impl Fn(&[u32]) -> bool) {
        let old = std::mem::replace(self, Memo::new(width, entries));
        for slot in old.words.chunks_exact(width + 1) {
            let (key, value) = (&slot[..width], slot[width]);
            if value != 0 && wanted(key) {
                if let Err(vacancy) = self.get(key) {
                    self.fill(vacancy, key, value - 1);
                }
            }
        }
    }
}
