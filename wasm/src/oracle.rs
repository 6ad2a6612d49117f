//! The host's functions for one analysis, and a table of their answers.
//!
//! The core knows a datum as a *value*: a number that the host has given it. An odd value is
//! *shared*: the host gives it to all data that are the same. A question about shared values is put
//! to the host once, so an analysis with few distinct data runs here, as do the guards that read it.
//!
//! Constant folding has as many questions as there are pairs of constants. So the core does the
//! arithmetic, and asks only for the value of each distinct result.

use crate::fraction::{evaluate, Fraction, SMALL};
use crate::memo::Memo;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    /// None of its methods throws, or calls the core.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Host;

    #[wasm_bindgen(method)]
    fn make(this: &Host, component: u32, attribute: u32, inputs: &[u32]) -> u32;

    #[wasm_bindgen(method)]
    fn merge(this: &Host, one: u32, other: u32, id: u32) -> u32;

    #[wasm_bindgen(method)]
    fn holds(this: &Host, guard: u32, one: u32, other: u32) -> bool;

    #[wasm_bindgen(method)]
    fn subsumes(this: &Host, value: u32, component: u32, attribute: u32, arity: u32) -> u8;

    /// `BLIND`, the ASCII code of a sign that the analysis folds, or else 0.
    #[wasm_bindgen(method)]
    fn operation(this: &Host, component: u32) -> u8;

    /// The numerator (0) or denominator (1) of a value, or NaN.
    #[wasm_bindgen(method)]
    fn part(this: &Host, value: u32, which: u32) -> f64;
}

/// The data of such a component does not depend on its operands.
const BLIND: u8 = 1;

/// A question is a component or one of these, and four more words.
const MERGE: u32 = u32::MAX;
const HOLDS: u32 = MERGE - 1;
const SUBSUMES: u32 = MERGE - 2;
const FOLDED: u32 = MERGE - 3;
type Question = [u32; 5];
/// With more, few are asked twice. They are then forgotten.
const MOST_ANSWERS: usize = 1 << 16;

pub struct Merged {
    pub value: u32,
    /// Whether it says more than each of the two values did.
    pub is_news: [bool; 2],
}

pub struct Oracle {
    host: Host,
    answers: Memo,
    /// What the host has said of each component, and of each half of a value.
    operations: Vec<Option<u8>>,
    fractions: Vec<Option<Option<Fraction>>>,
}

fn remembered<Answer: Copy>(
    known: &mut Vec<Option<Answer>>,
    at: u32,
    ask: impl FnOnce() -> Answer,
) -> Answer {
    if known.len() <= at as usize {
        known.resize(at as usize + 1, None);
    }
    *known[at as usize].get_or_insert_with(ask)
}

impl Oracle {
    pub fn new(host: Host) -> Oracle {
        Oracle {
            host,
            answers: Memo::new(5, 8),
            operations: Vec::new(),
            fractions: Vec::new(),
        }
    }

    /// The value of a node with this key, from the `values` of classes.
    #[inline]
    pub fn make(&mut self, component: u32, key: &[u32], values: &[u32]) -> u32 {
        let value = |&class: &u32| values[class as usize];
        let host = &self.host;
        let operation = remembered(&mut self.operations, component, || {
            host.operation(component)
        });
        // No shared value is 0, so the padding tells the arity. A leaf is asked about only once.
        let (inputs, is_shared) = match &key[1..] {
            [] => ([0; 3], false),
            _ if operation == BLIND => ([0; 3], true),
            [a] => ([value(a), 0, 0], value(a) & 1 == 1),
            [a, b] => ([value(a), value(b), 0], value(a) & value(b) & 1 == 1),
            [a, b, c] => (
                [a, b, c].map(value),
                value(a) & value(b) & value(c) & 1 == 1,
            ),
            _ => ([0; 3], false),
        };
        let may_fold = operation > BLIND && is_shared && key.len() == 3 && key[0] == 0;
        let question = match may_fold.then(|| self.fold(operation, inputs[0], inputs[1])) {
            Some(Some(Fraction(top, bottom))) => {
                let [low, high] = [0, 32].map(|shift| [top, bottom].map(|it| (it >> shift) as u32));
                [FOLDED, low[0], high[0], low[1], high[1]]
            }
            _ => [component, key[0], inputs[0], inputs[1], inputs[2]],
        };
        self.ask(question, is_shared, |host| {
            let inputs: Vec<u32> = key[1..].iter().map(value).collect();
            let made = host.make(component, key[0], &inputs);
            (made, made & 1 == 1)
        })
    }

    /// `other` is what is known of `id`.
    #[inline]
    pub fn merge(&mut self, one: u32, other: u32, id: u32) -> Merged {
        let answer = self.ask([MERGE, one, other, 0, 0], one & other & 1 == 1, |host| {
            (host.merge(one, other, id), true)
        });
        Merged {
            value: answer >> 2,
            is_news: [answer & 1 != 0, answer & 2 != 0],
        }
    }

    pub fn holds(&mut self, guard: u32, one: u32, other: u32) -> bool {
        let question = [HOLDS, guard, one, other, 0];
        self.ask(question, true, |host| {
            (u32::from(host.holds(guard, one, other)), true)
        }) == 1
    }

    pub fn subsumes(&mut self, value: u32, component: u32, key: &[u32]) -> u8 {
        let arity = key.len() as u32 - 1;
        let question = [SUBSUMES, value, component, key[0], arity];
        self.ask(question, value & 1 == 1, |host| {
            let from = host.subsumes(value, component, key[0], arity);
            (u32::from(from), true)
        }) as u8
    }

    #[inline]
    fn fold(&mut self, operation: u8, one: u32, other: u32) -> Option<Fraction> {
        let host = &self.host;
        let mut fraction = |value: u32| {
            remembered(&mut self.fractions, value / 2, || {
                let (top, bottom) = (host.part(value, 0), host.part(value, 1));
                (top.abs() < SMALL && bottom < SMALL).then_some(Fraction(top as i64, bottom as i64))
            })
        };
        evaluate(operation, fraction(one)?, fraction(other)?)
    }

    /// `call` gives the answer, and whether it may be given again.
    #[inline(always)]
    fn ask(
        &mut self,
        question: Question,
        may_recur: bool,
        call: impl FnOnce(&Host) -> (u32, bool),
    ) -> u32 {
        let vacancy = match may_recur.then(|| self.answers.get(&question)) {
            Some(Ok(answer)) => return answer,
            Some(Err(vacancy)) => Some(vacancy),
            None => None,
        };
        let (answer, may_repeat) = call(&self.host);
        if let (Some(vacancy), true) = (vacancy, may_repeat) {
            self.answers.fill(vacancy, &question, answer);
            if self.answers.is_full() {
                self.make_room();
            }
        }
        answer
    }

    #[cold]
    fn make_room(&mut self) {
        let count = self.answers.len();
        (self.answers).resize(5, count.min(MOST_ANSWERS), |_| count < MOST_ANSWERS);
    }
}
