//! The inbox of wordings that no question fitted, grouped, from which an admin adds a phrasing or asks for a draft.

use std::cmp::Reverse;

use askgate_domain::{ConnectionId, Problem, QuestionId, Result, Timestamp};
use askgate_store::{Page, PageRequest, Unmatched};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::assess::off_thread;
use crate::{Admin, DraftRequest, Drafted, QuestionChanges, QuestionView};

const MOST_EXAMPLES: usize = 5;

#[derive(Serialize, ToSchema)]
pub struct WordingGroup {
    pub id: String,
    /// The most typical wording, scrubbed.
    pub text: String,
    /// How often any wording of the group was heard.
    pub count: i64,
    pub examples: Vec<String>,
    pub last_seen: Timestamp,
    #[serde(skip)]
    members: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AsPhrasing {
    pub question_id: QuestionId,
    /// In place of the caller's own words.
    pub text: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AsDraft {
    pub connection_id: ConnectionId,
    /// In place of the caller's own words, which are otherwise sent to the drafting model if there is one.
    pub text: Option<String>,
}

impl Admin {
    /// Most often heard first.
    pub async fn inbox(&self, request: &PageRequest) -> Result<Page<WordingGroup>> {
        Page::from_all(self.wording_groups().await?, request, |group| group.id.clone())
    }

    pub async fn add_as_phrasing(
        &self,
        id: &str,
        AsPhrasing { question_id, text }: AsPhrasing,
    ) -> Result<QuestionView> {
        let group = self.wording_group(id).await?;
        let mut phrasings = self.question(&question_id).await?.definition.phrasings;
        let phrasing = text.unwrap_or_else(|| group.text.clone());
        if !phrasings.contains(&phrasing) {
            phrasings.push(phrasing);
        }
        let question = self
            .edit_question(&question_id, QuestionChanges { phrasings: Some(phrasings), ..Default::default() })
            .await?;
        self.clear(group).await?;
        Ok(question)
    }

    pub async fn draft_from_wording(&self, id: &str, AsDraft { connection_id, text }: AsDraft) -> Result<Drafted> {
        let group = self.wording_group(id).await?;
        let sentence = Some(text.unwrap_or_else(|| group.text.clone()));
        let drafted = self.request_drafts(&connection_id, DraftRequest { sentence, ..Default::default() }).await?;
        if !drafted.items.is_empty() {
            self.clear(group).await?;
        }
        Ok(drafted)
    }

    pub async fn dismiss_wording(&self, id: &str) -> Result<()> {
        self.clear(self.wording_group(id).await?).await
    }

    async fn clear(&self, group: WordingGroup) -> Result<()> {
        let change = self.tenant.store.write().await?;
        for member in &group.members {
            change.delete::<Unmatched>(member).await?;
        }
        self.log(&change, "wording.cleared", &group.id, json!({ "count": group.count })).await?;
        change.commit().await
    }

    /// By any member's id, since a group's most typical wording changes as it grows.
    async fn wording_group(&self, id: &str) -> Result<WordingGroup> {
        let mut groups = self.wording_groups().await?.into_iter();
        groups
            .find(|group| group.members.iter().any(|member| member == id))
            .ok_or_else(|| Problem::not_found("wording"))
    }

    async fn wording_groups(&self) -> Result<Vec<WordingGroup>> {
        let vault = self.tenant.vault().await?.clone();
        let wordings = self.tenant.store.all::<Unmatched>().await?;
        off_thread(move || {
            let texts = wordings.iter().map(|wording| vault.open_wording(wording)).collect::<Result<Vec<_>>>()?;
            let groups = askgate_matching::group(&texts.iter().map(String::as_str).collect::<Vec<_>>());
            let mut groups: Vec<_> = groups.iter().filter_map(|members| describe(members, &wordings, &texts)).collect();
            groups.sort_by_key(|group| Reverse((group.count, group.last_seen)));
            Ok(groups)
        })
        .await?
    }
}

fn describe(members: &[usize], wordings: &[Unmatched], texts: &[String]) -> Option<WordingGroup> {
    let heard = || members.iter().map(|member| &wordings[*member]);
    Some(WordingGroup {
        id: heard().next()?.id.clone(),
        text: texts[members[0]].clone(),
        count: heard().map(|wording| wording.count).sum(),
        examples: members.iter().take(MOST_EXAMPLES).map(|member| texts[*member].clone()).collect(),
        last_seen: heard().map(|wording| wording.last_seen).max()?,
        members: heard().map(|wording| wording.id.clone()).collect(),
    })
}
