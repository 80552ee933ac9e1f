//! Drafts that an admin asks for: more for one table, from a sentence, or from a model.

use std::collections::HashSet;

use askgate_domain::survey::{Survey, singular, words};
use askgate_domain::{ConnectionId, Engine, Problem, Result, TableName, check_text};
use askgate_drafting::Draft;
use askgate_matching::{Entry, Index};
use askgate_store::Connection;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::assess::off_thread;
use crate::hints::find_table;
use crate::{Admin, QuestionView, RefusedDraft};

/// How many tables are drafted for in search of a sentence's answer.
const TABLES_TO_SEARCH: usize = 20;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DraftRequest {
    /// Draft all there is for this table, named as `orders` or `sales.orders`.
    pub table: Option<String>,
    /// Draft one question that answers this. A model writes it when the operator has set one.
    pub sentence: Option<String>,
    /// Have the operator's model propose several questions.
    #[serde(default)]
    pub use_model: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Drafted {
    /// The new questions, none of them approved.
    pub items: Vec<QuestionView>,
    pub refused: Vec<RefusedDraft>,
}

impl Admin {
    pub async fn request_drafts(&self, id: &ConnectionId, request: DraftRequest) -> Result<Drafted> {
        let connection = self.tenant.store.get::<Connection>(id).await?;
        request.sentence.iter().try_for_each(|sentence| check_text("sentence", sentence, 1..=1_000))?;
        let model = self.settings.model.as_ref().filter(|_| request.use_model || request.sentence.is_some());
        if request.use_model && model.is_none() {
            return Err(Problem::invalid("No drafting model is set. The operator sets one with --drafting-model."));
        }
        if request.table.is_some() == (request.use_model || request.sentence.is_some()) {
            return Err(Problem::invalid("Send either `table`, or `sentence` or `use_model`."));
        }
        let assessor = self.assessor(&connection).await?;
        let (engine, survey) = (assessor.engine, assessor.survey.clone());
        let drafts = match (model, request.table) {
            (Some(model), _) => {
                let existing = self.tenant.store.all_questions_of(id).await?.into_iter();
                let titles: Vec<_> = existing.map(|(_, latest)| latest.definition.0.title).collect();
                let description = connection.description.as_deref();
                model.draft(engine, &survey, description, request.sentence.as_deref(), &titles).await?
            }
            (None, Some(table)) => {
                let table = TableName::from(find_table(survey.schema(), &table)?);
                off_thread(move || askgate_drafting::draft(engine, &survey, Some(&table))).await?
            }
            (None, None) => {
                vec![off_thread(move || nearest_draft(engine, &survey, &request.sentence.unwrap_or_default())).await??]
            }
        };
        let outcomes = assessor.try_drafts(drafts, model).await?;

        let vault = self.tenant.vault().await?;
        let change = self.tenant.store.change_access().await?;
        let connection = change.get::<Connection>(id).await?;
        let existing = change.all_questions_of(id).await?;
        let mut names = change.question_names().await?;
        let mut drafted = Drafted { items: Vec::new(), refused: Vec::new() };
        for outcome in outcomes {
            let proposal = match outcome {
                Ok(proposal) => proposal,
                Err(refused) => {
                    drafted.refused.push(refused);
                    continue;
                }
            };
            let key = &proposal.draft.key;
            let twin =
                existing.iter().find(|(question, _)| question.draft.as_ref().is_some_and(|mark| mark.key == *key));
            if let Some((twin, _)) = twin.filter(|_| model.is_none()) {
                drafted
                    .refused
                    .push(RefusedDraft { name: twin.name.clone(), detail: "This question exists already.".into() });
                continue;
            }
            let (question, revision) = self.add_draft(&change, &connection, proposal, None, &mut names).await?;
            drafted.items.push(QuestionView::open(vault, question, revision)?);
        }
        let names: Vec<_> = drafted.items.iter().map(|question| &question.name).collect();
        let details = json!({ "names": names, "by_model": model.is_some() });
        self.commit(change, "connection.drafted", id.as_str(), details).await?;
        Ok(drafted)
    }
}

/// With no model, a sentence gets the closest of all that the rules can draft.
fn nearest_draft(engine: Engine, survey: &Survey, sentence: &str) -> Result<Draft> {
    let stems = |text: &str| words(text).iter().map(|word| singular(word)).collect::<HashSet<_>>();
    let said = stems(sentence);
    let mentioned = survey.schema().tables.iter().filter(|table| !stems(&table.name).is_disjoint(&said));
    let mut drafts = askgate_drafting::draft(engine, survey, None);
    for table in mentioned.take(TABLES_TO_SEARCH) {
        let more = askgate_drafting::draft(engine, survey, Some(&table.into()));
        let known: HashSet<_> = drafts.iter().map(|draft| draft.key.clone()).collect();
        drafts.extend(more.into_iter().filter(|draft| !known.contains(&draft.key)));
    }
    let entries: Vec<_> = drafts.iter().map(|draft| Entry::new(&draft.name, &draft.title, &draft.phrasings)).collect();
    let ranking = Index::quick(&entries).rank(sentence);
    match ranking.matches.first().filter(|_| ranking.confident) {
        Some((best, _)) => Ok(drafts.swap_remove(*best)),
        None => Err(Problem::invalid(
            "None of the built-in drafts fits that sentence. Choose a table to draft for, or have the operator set a \
             model with --drafting-model.",
        )),
    }
}
