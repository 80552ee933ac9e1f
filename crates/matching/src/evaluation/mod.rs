//! Measures the [`Index`] on labelled wordings.

mod examples;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use examples::{Example, ReadError, read};
use serde::Serialize;

use crate::{Embedder, Entry, Index};

/// One intent in this many is left out of a second index, to see whether its wordings are turned away.
const HOLD_OUT_EVERY: usize = 5;

/// A figure is `None` when no row bears on it.
#[derive(Debug, Serialize)]
pub struct Report {
    pub intents: usize,
    pub train_rows: usize,
    /// Test rows of the intents that have training rows.
    pub test_rows: usize,
    pub top1_percent: Option<f64>,
    pub confident_percent: Option<f64>,
    pub confident_precision_percent: Option<f64>,
    pub held_out_intents: usize,
    pub held_out_rejected_percent: Option<f64>,
    /// Test rows of the intents that have none.
    pub unknown_intent_rows: usize,
    pub unknown_intent_rejected_percent: Option<f64>,
    pub build_ms: f64,
    pub match_median_ms: Option<f64>,
    pub match_p99_ms: Option<f64>,
}

pub fn evaluate(train: &[Example], test: &[Example], embedder: Option<Arc<Embedder>>) -> Report {
    let mut texts: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for example in train {
        texts.entry(&example.intent).or_default().push(example.text.clone());
    }
    let entries: Vec<Entry> = texts.into_iter().map(|(name, texts)| Entry { name: name.to_owned(), texts }).collect();
    let position = |example: &Example| entries.binary_search_by(|entry| entry.name.cmp(&example.intent)).ok();
    let (known, unknown): (Vec<&Example>, Vec<&Example>) = test.iter().partition(|example| position(example).is_some());

    let start = Instant::now();
    let index = Index::build(&entries, embedder.clone());
    let build = start.elapsed();

    let (mut right, mut confident, mut confident_and_right) = (0, 0, 0);
    let mut times = Vec::new();
    for example in &known {
        let start = Instant::now();
        let ranking = index.rank(&example.text);
        times.push(start.elapsed());
        let is_right = ranking.matches.first().map(|&(entry, _)| entry) == position(example);
        right += usize::from(is_right);
        confident += usize::from(ranking.confident);
        confident_and_right += usize::from(is_right && ranking.confident);
    }
    times.sort();
    let percentile = |percent: usize| times.get(times.len() * percent / 100).copied().map(milliseconds);

    let is_held_out = |position: usize| (position + 1).is_multiple_of(HOLD_OUT_EVERY);
    let kept: Vec<Entry> = (0..entries.len()).filter(|&at| !is_held_out(at)).map(|at| entries[at].clone()).collect();
    let held_out: Vec<_> = test.iter().filter(|example| position(example).is_some_and(is_held_out)).collect();

    Report {
        intents: entries.len(),
        train_rows: train.len(),
        test_rows: known.len(),
        top1_percent: percent(right, known.len()),
        confident_percent: percent(confident, known.len()),
        confident_precision_percent: percent(confident_and_right, confident),
        held_out_intents: entries.len() - kept.len(),
        held_out_rejected_percent: rejected(&Index::build(&kept, embedder), &held_out),
        unknown_intent_rows: unknown.len(),
        unknown_intent_rejected_percent: rejected(&index, &unknown),
        build_ms: milliseconds(build),
        match_median_ms: percentile(50),
        match_p99_ms: percentile(99),
    }
}

fn rejected(index: &Index, examples: &[&Example]) -> Option<f64> {
    percent(examples.iter().filter(|example| !index.rank(&example.text).confident).count(), examples.len())
}

fn percent(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| (1e4 * part as f64 / whole as f64).round() / 100.0)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}
