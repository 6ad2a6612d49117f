//! A left-hand side as a conjunction of atoms, each of which one row must satisfy, and its plan.
//!
//! Atoms share *registers*, which hold classes or attributes. No order of the atoms is fixed. A
//! *stage* is a set of atoms that have their rows, and has a *step* for each atom that may come next.
//! Stages are planned when a search first reaches them.

use crate::graph::Graph;
use crate::words::{Operand, Words};
use rustc_hash::FxHashMap;

/// As a component: any class, once.
pub const ANY: u32 = u32::MAX;
/// Stages can be as many as the subsets of atoms. A larger query is searched in its written order.
const MOST_FREE_ATOMS: usize = 14;

pub struct Atom {
    pub table: u32,
    /// For each column but the last, a register.
    registers: Vec<u32>,
    /// If not, it asks for no attribute, which nearly every row of its table will satisfy.
    has_attribute: bool,
}

/// An index, and the registers that make up the key.
pub struct Probe {
    pub index: usize,
    pub registers: Box<[u32]>,
}

pub struct Step {
    pub atom: usize,
    pub table: usize,
    /// By one known column, if there is one. Then by all, if there are more.
    pub probes: Vec<Probe>,
    /// Columns with their registers: those that it sets, and those that it then compares.
    pub binds: Box<[(u32, u32)]>,
    pub tests: Box<[(u32, u32)]>,
    pub is_last: bool,
    /// The stage after it, and that stage's steps once it has been planned.
    stage: u32,
    next: Option<(usize, usize)>,
}

pub struct Query {
    pub atoms: Vec<Atom>,
    /// The table of all classes, if an atom reads it.
    pub classes: Option<u32>,
    pub steps: Vec<Step>,
    /// Where the steps of each stage are. A stage has a bit for each atom, or else counts them.
    stages: FxHashMap<u32, (usize, usize)>,
    /// The registers below this are variables, and the others hold constants.
    variables: usize,
}

impl Query {
    /// Reads the number of variables, then `component attribute class arity child...` for each
    /// atom. Classes and children are registers, and an attribute is an operand.
    pub fn read(words: &[u32], graph: &mut Graph, registers: &mut Vec<u32>) -> Query {
        let mut words = Words(words);
        let variables = words.take() as usize;
        registers.resize(variables, 0);
        let (mut atoms, mut classes) = (Vec::new(), None);
        while !words.is_empty() {
            let (component, attribute, class) = (words.take(), words.take(), words.take());
            let children = words.list();
            let table = graph.table_of(component, children.len());
            classes = classes.or((component == ANY).then_some(table));
            let register = match Operand::from(attribute) {
                Operand::Outer(register) => register,
                Operand::Inner(constant) => {
                    registers.push(constant);
                    registers.len() as u32 - 1
                }
            };
            atoms.push(Atom {
                table,
                registers: [&[register], children, &[class]].concat(),
                has_attribute: attribute != 0,
            });
        }
        Query {
            atoms,
            classes,
            steps: Vec::new(),
            stages: FxHashMap::default(),
            variables,
        }
    }

    /// Whether its atoms can be taken in any order.
    pub fn is_free(&self) -> bool {
        self.atoms.len() <= MOST_FREE_ATOMS
    }

    /// False only if no match has a row that came after `epoch`, judging by operators alone.
    pub fn may_be_newer(&self, graph: &Graph, epoch: u32) -> bool {
        let ages = self.atoms.iter().map(|atom| {
            if self.classes == Some(atom.table) {
                return graph.snapshot.latest;
            }
            let ages = &graph.tables[atom.table as usize].ages;
            ages.last().map_or(0, |&(age, _)| age)
        });
        ages.clone().all(|age| age > 0) && ages.max() > Some(epoch)
    }

    /// The steps that may follow a step.
    #[inline(always)]
    pub fn after(&mut self, step: usize, graph: &mut Graph) -> (usize, usize) {
        self.steps[step].next.unwrap_or_else(|| {
            let next = self.steps_of(self.steps[step].stage, graph);
            *self.steps[step].next.insert(next)
        })
    }

    #[inline(never)]
    pub fn steps_of(&mut self, stage: u32, graph: &mut Graph) -> (usize, usize) {
        if let Some(&steps) = self.stages.get(&stage) {
            return steps;
        }
        let is_free = self.is_free();
        let (done, left): (Vec<usize>, Vec<usize>) = (0..self.atoms.len()).partition(|&atom| {
            (is_free && stage >> atom & 1 == 1) || (!is_free && atom < stage as usize)
        });
        let mut known = vec![false; self.variables];
        for &register in done.iter().flat_map(|&atom| &self.atoms[atom].registers) {
            if let Some(known) = known.get_mut(register as usize) {
                *known = true;
            }
        }
        let start = self.steps.len();
        for &atom in &left[..if is_free { left.len() } else { 1 }] {
            let stage = stage + if is_free { 1 << atom } else { 1 };
            let step = self.plan(atom, known.clone(), graph);
            self.steps.push(Step {
                stage,
                is_last: left.len() == 1,
                ..step
            });
        }
        // A search takes the first step that has a single row, so the likeliest come first.
        self.steps[start..].sort_by_key(|step| (step.probes.is_empty(), step.binds.len()));
        self.stages.insert(stage, (start, self.steps.len()));
        (start, self.steps.len())
    }

    fn plan(&self, number: usize, mut known: Vec<bool>, graph: &mut Graph) -> Step {
        let atom = &self.atoms[number];
        let is_known = |known: &[bool], register: u32| known.get(register as usize) != Some(&false);
        // A class has few members, so its column is the best to look up by.
        let class = atom.registers.len() as u32 - 1;
        let columns: Vec<u32> = ([class].into_iter().chain(1..class))
            .chain(atom.has_attribute.then_some(0))
            .filter(|&column| is_known(&known, atom.registers[column as usize]))
            .collect();
        let table = &mut graph.tables[atom.table as usize];
        let probes = [1, columns.len()][..columns.len().min(2)]
            .iter()
            .map(|&count| Probe {
                index: table.index_on(&columns[..count]),
                registers: (columns[..count].iter())
                    .map(|&column| atom.registers[column as usize])
                    .collect(),
            })
            .collect();
        let (tests, binds): (Vec<_>, Vec<_>) =
            (0..)
                .zip(atom.registers.clone())
                .partition(|&(_, register)| {
                    is_known(&known, register)
                        || std::mem::replace(&mut known[register as usize], true)
                });
        Step {
            atom: number,
            table: atom.table as usize,
            probes,
            binds: binds.into(),
            tests: tests.into(),
            is_last: false,
            stage: 0,
            next: None,
        }
    }
}
