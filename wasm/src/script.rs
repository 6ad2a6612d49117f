//! Straight-line scripts that add nodes and unite classes. Specifications, right-hand sides and the
//! results of computed rules all arrive in this form, children first, so nothing recurses.
//!
//! An instruction is `component attribute arity child...`, whose result is the node; or, with no
//! result, `UNION left right` or `SUBSUME node from`. All but arities and `from` are operands.

use crate::graph::Graph;
use crate::with_key;
use crate::words::{Operand, Words};

const UNION: u32 = u32::MAX;
const SUBSUME: u32 = UNION - 1;

/// The memo of so few stays in the cache.
const CACHED_NODES: usize = 1024;
/// The most sets of registers that a script runs on at once.
pub const MOST_SETS: usize = 64;

/// Its key, its result and its class are in registers.
struct Addition {
    table: u32,
    key: Box<[u32]>,
    result: u32,
    /// A new node goes straight into this class, which spares it one of its own and a repair.
    into: Option<u32>,
    subsume: u8,
}

enum Instruction {
    Add(Addition),
    Unite(u32, u32),
}

pub struct Script {
    instructions: Vec<Instruction>,
    /// The register of each result.
    pub results: Vec<u32>,
}

impl Script {
    /// Adds registers for its constants and results. Outer operands are those that are there
    /// already, or classes if there are none.
    pub fn read(words: &[u32], graph: &mut Graph, registers: &mut Vec<u32>) -> Script {
        let has_match = !registers.is_empty();
        let mut hold = |word: u32| {
            registers.push(word);
            registers.len() as u32 - 1
        };
        let (mut instructions, mut results) = (Vec::new(), Vec::new());
        let mut words = Words(words);
        while !words.is_empty() {
            let (head, first) = (words.take(), words.take());
            let mut operand = |word: u32, is_class: bool| match Operand::from(word) {
                Operand::Inner(result) if is_class => results[result as usize],
                Operand::Outer(register) if has_match => register,
                Operand::Inner(constant) | Operand::Outer(constant) => hold(constant),
            };
            match head {
                UNION => {
                    let (left, right) = (operand(first, true), operand(words.take(), true));
                    match instructions.last_mut() {
                        Some(Instruction::Add(last))
                            if last.result == right && left != right && last.into.is_none() =>
                        {
                            last.into = Some(left);
                        }
                        _ => instructions.push(Instruction::Unite(left, right)),
                    }
                }
                SUBSUME => {
                    let (node, from) = (operand(first, true), words.take() as u8);
                    for instruction in &mut instructions {
                        match instruction {
                            Instruction::Add(it) if it.result == node => it.subsume |= from,
                            _ => {}
                        }
                    }
                }
                component => {
                    let children = words.list();
                    let attribute = operand(first, false);
                    let classes = children.iter().map(|&child| operand(child, true));
                    let key = [attribute].into_iter().chain(classes).collect();
                    let result = hold(0);
                    results.push(result);
                    instructions.push(Instruction::Add(Addition {
                        table: graph.table_of(component, children.len()),
                        key,
                        result,
                        into: None,
                        subsume: 0,
                    }));
                }
            }
        }
        Script {
            instructions,
            results,
        }
    }

    /// Runs on some sets of registers, an instruction at a time. Returns a bit for each set with
    /// which it united classes.
    #[inline(never)]
    pub fn run(&self, graph: &mut Graph, sets: &mut [u32], width: usize) -> u64 {
        let mut united = 0;
        for instruction in &self.instructions {
            match *instruction {
                Instruction::Add(ref it) => {
                    united |= with_key!(it.key.len(), |key| it.run(graph, sets, width, key));
                }
                Instruction::Unite(left, right) => {
                    for (set, registers) in sets.chunks_exact(width).enumerate() {
                        let (left, right) = (registers[left as usize], registers[right as usize]);
                        united |= u64::from(graph.unite(left, right)) << set;
                    }
                }
            }
        }
        united
    }

    /// The class of the last node, if the e-graph holds all that the script would add.
    pub fn look_up(&self, graph: &mut Graph, registers: &mut [u32]) -> Option<u32> {
        let mut node = None;
        for instruction in &self.instructions {
            if let Instruction::Add(it) = instruction {
                let mut key = it.key.clone();
                fill(&mut key, &it.key, graph, registers);
                let found = graph.tables[it.table as usize].memo.get(&key).ok()?;
                registers[it.result as usize] = *node.insert(found);
            }
        }
        node.map(|node| graph.leaders.find(node))
    }
}

impl Addition {
    #[inline(never)]
    fn run(
        &self,
        graph: &mut Graph,
        sets: &mut [u32],
        width: usize,
        mut key: impl AsMut<[u32]>,
    ) -> u64 {
        let key = key.as_mut();
        let operands = &self.key[..key.len()];
        // Most of the time goes to waiting for slots of the memo. Loads that nothing depends on wait
        // together, where each look-up would wait alone.
        let memo = &graph.tables[self.table as usize].memo;
        if memo.len() > CACHED_NODES {
            let mut loaded = 0;
            for registers in sets.chunks_exact(width) {
                key[0] = registers[operands[0] as usize];
                for column in 1..key.len() {
                    key[column] = graph.leaders.guess(registers[operands[column] as usize]);
                }
                loaded ^= memo.load(key);
            }
            std::hint::black_box(loaded);
        }
        let mut united = 0;
        for (set, registers) in sets.chunks_exact_mut(width).enumerate() {
            fill(key, operands, graph, registers);
            let into = self.into.map(|register| registers[register as usize]);
            let (node, has_united) = graph.add(self.table, key, into);
            registers[self.result as usize] = node;
            united |= u64::from(has_united) << set;
            if self.subsume != 0 {
                graph.subsume(node, self.subsume);
            }
        }
        united
    }
}

#[inline(always)]
fn fill(key: &mut [u32], operands: &[u32], graph: &mut Graph, registers: &[u32]) {
    key[0] = registers[operands[0] as usize];
    for column in 1..key.len() {
        key[column] = graph.leaders.find(registers[operands[column] as usize]);
    }
}
