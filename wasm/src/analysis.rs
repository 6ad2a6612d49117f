//! Keeps the value of each class under each analysis, and carries changes upwards.

use crate::graph::{flag, Graph, Leaders};
use crate::mentions::Mention;
use crate::oracle::{Host, Oracle};
use crate::snapshot::Snapshot;
use rustc_hash::FxHashSet;
use std::mem::take;

pub struct Analysis {
    pub oracle: Oracle,
    /// By id. That of an absorbed class stays as it was, since the snapshot names it.
    pub values: Vec<u32>,
    merges: bool,
    subsumes: bool,
    /// If it modifies classes: those that it has not seen with their present values.
    unmodified: Option<Vec<u32>>,
    /// By half of a shared value, whether it is known to call for no modification.
    inert: Vec<bool>,
}

impl Analysis {
    pub fn new(host: Host, merges: bool, modifies: bool, subsumes: bool) -> Analysis {
        Analysis {
            oracle: Oracle::new(host),
            values: Vec::new(),
            merges,
            subsumes,
            unmodified: modifies.then(Vec::new),
            inert: Vec::new(),
        }
    }

    pub fn mark_inert(&mut self, value: u32) {
        let at = value as usize / 2;
        self.inert.resize(self.inert.len().max(at + 1), false);
        self.inert[at] = true;
    }

    /// Of those that have one value and have become one class, only the first.
    pub fn take_unmodified(&mut self, leaders: &mut Leaders) -> Vec<u32> {
        let mut ids = self.unmodified.as_mut().map(take).unwrap_or_default();
        let mut seen = FxHashSet::default();
        ids.retain(|&id| {
            !self.is_inert(id) && seen.insert((leaders.find(id), self.values[id as usize]))
        });
        ids
    }

    #[inline]
    fn is_inert(&self, id: u32) -> bool {
        self.inert.get(self.values[id as usize] as usize / 2) == Some(&true)
    }

    #[inline]
    fn await_modification(&mut self, id: u32) {
        if self.unmodified.is_some() && !self.is_inert(id) {
            self.unmodified.get_or_insert_default().push(id);
        }
    }

    /// Adds to a class's value what is known of `id`, and says to which of the two that is news.
    #[inline]
    fn join(&mut self, class: u32, value: u32, id: u32) -> [bool; 2] {
        let known = &mut self.values[class as usize];
        if !self.merges {
            *known = if id < class { value } else { *known };
            return [false; 2];
        }
        let merged = self.oracle.merge(*known, value, id);
        *known = merged.value;
        merged.is_news
    }
}

#[derive(Default)]
pub struct Analyses {
    pub all: Vec<Analysis>,
    /// Whether any rule reads data.
    pub are_read: bool,
    /// Classes whose parents have not heard of their data, and those whose rules have not.
    changed: Vec<u32>,
    surprises: Vec<u32>,
    stale: Vec<u32>,
    /// If an analysis subsumes nodes: those that it has not seen with their class's value.
    unreviewed: Option<Vec<u32>>,
    /// By class, the first epoch that saw its present data, or 0 if that never changed.
    ages: Vec<u32>,
}

impl Analyses {
    pub fn push(&mut self, analysis: Analysis) {
        if analysis.subsumes {
            self.unreviewed = Some(Vec::new());
        }
        self.all.push(analysis);
    }

    #[inline]
    pub fn age(&self, class: u32) -> u32 {
        self.ages.get(class as usize).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn added(&mut self, component: u32, key: &[u32], node: u32, class: u32) {
        for analysis in &mut self.all {
            let value = analysis.oracle.make(component, key, &analysis.values);
            analysis.values.push(value);
            if class == node {
                analysis.await_modification(node);
            } else if let [true, says_more] = analysis.join(class, value, node) {
                self.changed.push(class);
                analysis.await_modification(node);
                if says_more {
                    analysis.await_modification(class);
                }
            }
        }
        if let Some(unreviewed) = &mut self.unreviewed {
            unreviewed.push(node);
        }
    }

    /// Says whether the absorbed class has learnt something, which its mentions must then be told.
    #[inline(always)]
    pub fn merged(&mut self, survivor: u32, absorbed: u32, snapshot: &Snapshot) -> bool {
        let mut has_learnt = false;
        for analysis in &mut self.all {
            let is_news = analysis.join(survivor, analysis.values[absorbed as usize], absorbed);
            if is_news[0] {
                self.changed.push(survivor);
            }
            if is_news == [true; 2] {
                analysis.await_modification(survivor);
            }
            has_learnt |= is_news[1];
        }
        if self.are_read && snapshot.has(absorbed) {
            let age = if has_learnt {
                snapshot.epoch + 1
            } else {
                self.age(absorbed)
            };
            self.date(survivor, age);
        }
        has_learnt
    }

    /// Notes that the class which a node mentions has other data.
    pub fn tell(&mut self, mention: Mention, flags: &mut u8) {
        if mention.is_member() {
            if let Some(unreviewed) = &mut self.unreviewed {
                unreviewed.push(mention.node());
            }
        } else if *flags & flag::STALE == 0 {
            *flags |= flag::STALE;
            self.stale.push(mention.node());
        }
    }

    pub fn learn(&mut self, analysis: usize, class: u32, value: u32) {
        let analysis = &mut self.all[analysis];
        if analysis.join(class, value, class)[0] {
            self.changed.push(class);
            analysis.await_modification(class);
        }
    }

    pub fn take_surprises(&mut self, leaders: &mut Leaders) -> Vec<u32> {
        take_classes(&mut self.surprises, leaders)
    }

    fn date(&mut self, class: u32, age: u32) {
        if age > self.age(class) {
            let at = class as usize;
            self.ages.resize(self.ages.len().max(at + 1), 0);
            self.ages[at] = age;
        }
    }
}

fn take_classes(ids: &mut Vec<u32>, leaders: &mut Leaders) -> Vec<u32> {
    let mut classes: Vec<u32> = ids.drain(..).map(|id| leaders.find(id)).collect();
    classes.sort_unstable();
    classes.dedup();
    classes
}

impl Graph {
    /// Carries changes of data one level up, and says whether there were any.
    pub fn propagate(&mut self) -> bool {
        self.rebuild();
        let analyses = &mut self.analyses;
        let changed = take_classes(&mut analyses.changed, &mut self.leaders);
        for &class in &changed {
            self.mentions.transfer(class, class, |mention| {
                let flags = &mut self.flags[mention.node() as usize];
                analyses.tell(mention, flags);
                *flags & flag::DUPLICATE == 0
            });
            if analyses.are_read {
                analyses.date(class, self.snapshot.epoch + 1);
                analyses.surprises.push(class);
            }
        }
        let stale = take(&mut analyses.stale);
        for &node in &stale {
            self.flags[node as usize] &= !flag::STALE;
            if self.flags[node as usize] & flag::DUPLICATE == 0 {
                self.remake(node);
            }
        }
        !(changed.is_empty() && stale.is_empty())
    }

    /// Lets the analysis subsume nodes. It waits until classes have been modified, so that a limit
    /// never leaves a class without the term that was to replace them.
    pub fn review(&mut self) {
        let nodes = self.analyses.unreviewed.as_mut().map(take);
        let mut all = take(&mut self.analyses.all);
        for node in nodes.unwrap_or_default() {
            let (node, class) = (self.survivor(node), self.leaders.find(node));
            for analysis in all.iter_mut().filter(|analysis| analysis.subsumes) {
                let (component, key) = self.node(node);
                let value = analysis.values[class as usize];
                self.subsume(node, analysis.oracle.subsumes(value, component, key));
            }
        }
        self.analyses.all = all;
    }

    fn remake(&mut self, node: u32) {
        let (place, class) = (self.places[node as usize], self.leaders.find(node));
        let table = &self.tables[place.table as usize];
        let key = &table.row(place.row)[..=table.arity];
        for number in 0..self.analyses.all.len() {
            let analysis = &mut self.analyses.all[number];
            if analysis.merges {
                let value = analysis.oracle.make(table.component, key, &analysis.values);
                self.analyses.learn(number, class, value);
            }
        }
    }
}
