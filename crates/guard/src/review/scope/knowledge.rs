//! What has been proved of the rows that bear on an answer. It only grows.

use std::collections::BTreeMap;

use super::identity::Tidying;
use super::standing::Standing;
use crate::facts::SourceId;

/// Something that a value is known to equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Anchor<'a> {
    Bound {
        parameter: usize,
        tidying: Tidying,
    },
    /// This column of a row that the caller may see. Anchors with the same `row` speak of one row.
    Key {
        table: (&'a str, &'a str),
        column: &'a str,
        row: Option<Row>,
    },
}

/// A source's own row, or the row that one of its links leads to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Row {
    pub source: SourceId,
    pub link: Option<usize>,
}

impl Anchor<'_> {
    pub fn row(&self) -> Option<Row> {
        if let Self::Key { row, .. } = self { *row } else { None }
    }
}

/// Each with the standing of the row that it speaks of.
pub(super) type Anchors<'a> = BTreeMap<Anchor<'a>, Standing>;

#[derive(Clone, Default)]
pub(super) struct Knowledge<'a> {
    anchors: BTreeMap<(SourceId, usize), Anchors<'a>>,
    standings: BTreeMap<SourceId, Standing>,
    /// Rises with each thing learnt.
    pub version: usize,
}

impl<'a> Knowledge<'a> {
    pub fn standing(&self, source: SourceId) -> Option<Standing> {
        self.standings.get(&source).copied()
    }

    pub fn anchors(&self, source: SourceId, column: usize) -> Anchors<'a> {
        self.anchors.get(&(source, column)).cloned().unwrap_or_default()
    }

    pub fn columns(&self, source: SourceId) -> BTreeMap<usize, Anchors<'a>> {
        let own = self.anchors.range((source, 0)..(source + 1, 0));
        own.map(|((_, column), anchors)| (*column, anchors.clone())).collect()
    }

    pub fn add_standing(&mut self, source: SourceId, standing: Standing) {
        self.version += usize::from(raise(&mut self.standings, source, standing));
    }

    /// Returns whether any was new.
    pub fn add_anchors(
        &mut self,
        source: SourceId,
        column: usize,
        more: impl IntoIterator<Item = (Anchor<'a>, Standing)>,
    ) -> bool {
        let before = self.version;
        for (anchor, standing) in more {
            self.version += usize::from(raise(self.anchors.entry((source, column)).or_default(), anchor, standing));
        }
        self.version > before
    }

    pub fn absorb(&mut self, other: Self) {
        for ((source, column), anchors) in other.anchors {
            self.add_anchors(source, column, anchors);
        }
        other.standings.into_iter().for_each(|(source, standing)| self.add_standing(source, standing));
    }

    /// What holds whichever of the two does.
    pub fn meet(self, other: &Self) -> Self {
        let anchors = self.anchors.into_iter().filter_map(|(at, own)| Some((at, meet(own, other.anchors.get(&at)?))));
        Self { anchors: anchors.collect(), standings: meet(self.standings, &other.standings), ..self }
    }
}

/// Returns whether the entry rose.
pub(super) fn raise<K: Ord>(map: &mut BTreeMap<K, Standing>, key: K, standing: Standing) -> bool {
    let rises = map.get(&key) < Some(&standing);
    if rises {
        map.insert(key, standing);
    }
    rises
}

pub(super) fn meet<K: Ord>(one: BTreeMap<K, Standing>, other: &BTreeMap<K, Standing>) -> BTreeMap<K, Standing> {
    one.into_iter().filter_map(|(key, own)| other.get(&key).map(|theirs| (key, own.min(*theirs)))).collect()
}
