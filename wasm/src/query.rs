//! A left-hand side as a conjunction of atoms, each of which one row must satisfy.
//!
//! Atoms share *registers*, which hold classes or attributes. The first mention of a register binds
//! it and later ones compare with it. An atom whose class is not bound yet scans the whole snapshot,
//! so a query may have several roots. If one of its children is bound, it scans only their parents.

use crate::snapshot::{Row, Snapshot};
use crate::words::{Operand, Words};

/// As a component: any class, once. As an attribute: any attribute.
pub const ANY: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Test {
    Any,
    Equals(u32),
    Binds(usize),
    Repeats(usize),
}

impl Test {
    #[inline]
    fn passes(self, value: u32, registers: &mut [u32]) -> bool {
        match self {
            Test::Any => true,
            Test::Equals(constant) => value == constant,
            Test::Repeats(register) => value == registers[register],
            Test::Binds(register) => {
                registers[register] = value;
                true
            }
        }
    }
}

pub struct Atom {
    pub component: u32,
    pub class: usize,
    pub scans: bool,
    /// For a scan, a child's register that an earlier atom has bound.
    pub joins: Option<usize>,
    attribute: Test,
    children: Vec<Test>,
    /// The class registers that later atoms start from, each with the height of the pattern there.
    /// `None` if a later atom scans, and so may find a new row anywhere.
    pub frontier: Option<Vec<(usize, usize)>>,
}

impl Atom {
    /// Tests a row that has this atom's component, and binds registers from it.
    #[inline]
    pub fn accepts(&self, snapshot: &Snapshot, row: &Row, registers: &mut [u32]) -> bool {
        registers[self.class] = row.class;
        let children = snapshot.children(row);
        children.len() == self.children.len()
            && self.attribute.passes(row.attribute, registers)
            && (self.children.iter().zip(children))
                .all(|(test, &child)| test.passes(child, registers))
    }
}

pub struct Query {
    pub atoms: Vec<Atom>,
    pub registers: usize,
}

impl Query {
    /// Reads `registers`, then `component attribute class arity child...` for each atom. Classes
    /// and children are registers, and an attribute is an operand or `ANY`.
    pub fn read(words: &[u32]) -> Query {
        let mut words = Words(words);
        let registers = words.take() as usize;
        let mut binder: Vec<Option<usize>> = vec![None; registers];
        let mut atoms: Vec<Atom> = Vec::new();
        while !words.is_empty() {
            let mut mention = |register: u32| {
                let register = register as usize;
                if binder[register].is_some() {
                    return Test::Repeats(register);
                }
                binder[register] = Some(atoms.len());
                Test::Binds(register)
            };
            let component = words.take();
            let attribute = match words.take() {
                ANY => Test::Any,
                word => match Operand::from(word) {
                    Operand::Inner(constant) => Test::Equals(constant),
                    Operand::Outer(register) => mention(register),
                },
            };
            let class = words.take();
            let scans = matches!(mention(class), Test::Binds(_));
            let registers = words.list();
            let children = registers.iter().map(|&child| mention(child)).collect();
            let joins = (registers.iter().map(|&child| child as usize))
                .find(|&child| scans && binder[child] != Some(atoms.len()));
            atoms.push(Atom {
                component,
                class: class as usize,
                scans,
                joins,
                attribute,
                children,
                frontier: None,
            });
        }
        find_frontiers(&mut atoms, &binder);
        Query { atoms, registers }
    }

    pub fn joins(&self) -> bool {
        self.atoms.iter().any(|atom| atom.joins.is_some())
    }

    /// False only if no match has a row stamped after `epoch`, judging by components alone.
    pub fn may_be_newer(&self, snapshot: &Snapshot, epoch: u32) -> bool {
        let stamps = self.atoms.iter().map(|atom| match atom.component {
            ANY => snapshot.latest_stamp(),
            component => snapshot.latest_stamp_of(component),
        });
        stamps.clone().all(|stamp| stamp > 0) && stamps.max() > Some(epoch)
    }

    /// How many levels of `Snapshot::may_be_newer` this query can use.
    pub fn levels(&self) -> usize {
        let frontiers = self.atoms.iter().flat_map(|atom| &atom.frontier);
        let heights = frontiers.flatten().map(|&(_, height)| height + 1);
        heights.max().unwrap_or(0)
    }
}

fn find_frontiers(atoms: &mut [Atom], binder: &[Option<usize>]) {
    let mut heights = vec![0; atoms.len()];
    let mut open: Option<Vec<(usize, usize)>> = Some(Vec::new());
    for (number, atom) in atoms.iter_mut().enumerate().rev() {
        atom.frontier.clone_from(&open);
        let parent = binder[atom.class].filter(|_| !atom.scans);
        match (parent, &mut open) {
            (Some(parent), Some(open)) => {
                heights[parent] = heights[parent].max(heights[number] + 1);
                open.retain(|&(register, _)| binder[register] != Some(number));
                open.push((atom.class, heights[number]));
            }
            _ => open = None,
        }
    }
}
