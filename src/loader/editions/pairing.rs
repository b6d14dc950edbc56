//! Which definition of a build is which of an earlier one.
//!
//! The definitions with one key are a family. A declared type or member is alone in its own, but lambdas are told apart
//! only by numbers that any edit may shift. Those that have the same contents are paired first. The rest are paired in
//! order if as many lie between the same neighbours, and are otherwise new: a delegate that keeps its old body does
//! less harm than one that gets the body of another.

use hashbrown::HashMap;

use super::prints::{Print, print};
use crate::metadata::Token;

/// A definition as one build has it.
#[derive(Clone, Copy)]
pub struct Sketch {
    pub token: Token,
    pub key: Print,
    pub contents: Print,
}

/// A definition that some build has had.
pub struct Record<T> {
    /// From the last build that had it.
    pub sketch: Sketch,
    pub identity: Print,
    pub is_in_last_build: bool,
    pub value: T,
}

/// A definition of the new build, and the position of its record.
#[derive(Clone, Copy)]
pub struct Pair {
    pub sketch: Sketch,
    pub old: Option<usize>,
}

impl Pair {
    /// `build` is the number of the new build.
    pub fn identity<T>(&self, records: &[Record<T>], build: u64) -> Print {
        self.old.map_or_else(|| print((build, self.sketch.token)), |old| records[old].identity)
    }
}

/// The positions of the old and the new members of a family, in the order of their rows.
#[derive(Default)]
struct Family(Vec<usize>, Vec<usize>);

pub fn pair<T>(records: &[Record<T>], sketches: Vec<Sketch>) -> Vec<Pair> {
    let mut pairs: Vec<_> = sketches.into_iter().map(|sketch| Pair { sketch, old: None }).collect();
    let mut order: Vec<_> = (0..records.len()).collect();
    order.sort_by_key(|&old| (!records[old].is_in_last_build, records[old].sketch.token));
    let mut alike = HashMap::<_, Vec<usize>>::new();
    for &old in order.iter().rev() {
        alike.entry((records[old].sketch.key, records[old].sketch.contents)).or_default().push(old);
    }
    let mut is_taken = vec![false; records.len()];
    // The families of those that are left, by the key and by the last one before them that has been paired.
    let (mut gaps, mut neighbours) = (HashMap::<_, Family>::new(), HashMap::new());
    for (new, pair) in pairs.iter_mut().enumerate() {
        let sketch = pair.sketch;
        pair.old = alike.get_mut(&(sketch.key, sketch.contents)).and_then(Vec::pop);
        if let Some(old) = pair.old {
            is_taken[old] = true;
            if records[old].is_in_last_build {
                neighbours.insert(sketch.key, old);
            }
        } else {
            gaps.entry((sketch.key, neighbours.get(&sketch.key).copied())).or_default().1.push(new);
        }
    }
    neighbours.clear();
    for old in order.into_iter().filter(|&old| records[old].is_in_last_build) {
        let key = records[old].sketch.key;
        if is_taken[old] {
            neighbours.insert(key, old);
        } else if let Some(gap) = gaps.get_mut(&(key, neighbours.get(&key).copied())) {
            gap.0.push(old);
        }
    }
    for Family(olds, news) in gaps.into_values().filter(|gap| gap.0.len() == gap.1.len()) {
        for (old, new) in olds.into_iter().zip(news) {
            pairs[new].old = Some(old);
        }
    }
    pairs
}

/// Makes the records those of the new build, whose definitions have these values.
pub fn update<T>(records: &mut Vec<Record<T>>, pairs: &[Pair], values: Vec<T>, build: u64) {
    for record in records.iter_mut() {
        record.is_in_last_build = false;
    }
    for (pair, value) in pairs.iter().zip(values) {
        let record = Record {
            sketch: pair.sketch,
            identity: pair.identity(records, build),
            is_in_last_build: true,
            value,
        };
        match pair.old {
            Some(old) => records[old] = record,
            None => records.push(record),
        }
    }
}
