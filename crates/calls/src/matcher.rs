//! The matching index of one agent's approved questions. It is made from the access snapshot, so it can never name a
//! question that is not approved.

use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;

use askgate_matching::{Entry, Index, Ranking};
use tokio::sync::SetOnce;
use tokio::task::spawn_blocking;

use crate::access::Approved;
use crate::gateway::Services;

/// How long a match waits for an agent's first full index on this node. It never waits for a later one.
const FIRST_INDEX_PATIENCE: Duration = Duration::from_millis(500);

pub(crate) struct Matcher {
    pub entries: Vec<Entry>,
    is_first: bool,
    started: Once,
    /// Stands in while the full index is built.
    quick: OnceLock<Index>,
    full: SetOnce<Index>,
}

impl Matcher {
    pub fn over(questions: &[Arc<Approved>], earlier: Option<&Arc<Self>>) -> Arc<Self> {
        let entries: Vec<_> = questions
            .iter()
            .map(|question| {
                let definition = &question.revision.definition;
                Entry::new(&question.name, &definition.title, &definition.phrasings)
            })
            .collect();
        if let Some(earlier) = earlier.filter(|earlier| earlier.entries == entries) {
            return earlier.clone();
        }
        let is_first = earlier.is_none_or(|earlier| earlier.is_first && !earlier.full.initialized());
        Arc::new(Self { entries, is_first, started: Once::new(), quick: OnceLock::new(), full: SetOnce::new() })
    }

    pub fn start_building(self: &Arc<Self>, services: &Arc<Services>) {
        self.started.call_once(|| {
            let (matcher, own_services) = (Arc::downgrade(self), services.clone());
            services.background.spawn(async move {
                let _only_one = own_services.indexing.lock().await;
                // A later change may have replaced it while it waited.
                let Some(matcher) = matcher.upgrade() else { return };
                let embedder = own_services.settings.embedder.clone();
                let _ = spawn_blocking(move || drop(matcher.full.set(Index::build(&matcher.entries, embedder)))).await;
            });
        });
    }

    pub async fn rank(self: &Arc<Self>, services: &Arc<Services>, text: String) -> Option<Ranking> {
        self.start_building(services);
        if self.is_first {
            let _ = tokio::time::timeout(FIRST_INDEX_PATIENCE, self.full.wait()).await;
        }
        let matcher = self.clone();
        let rank = move || {
            let quick = || matcher.quick.get_or_init(|| Index::quick(&matcher.entries));
            matcher.full.get().unwrap_or_else(quick).rank(&text)
        };
        spawn_blocking(rank).await.ok()
    }
}
