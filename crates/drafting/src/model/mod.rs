//! Drafts from a language model. It is sent the schema and the description, and nothing that it says is trusted.

mod endpoint;
mod prompt;
mod reply;
mod tables;
mod wire;

use askgate_domain::survey::Survey;
use askgate_domain::{Code, Engine, Problem, Result, Secret};

use crate::Draft;
use endpoint::Endpoint;

const MOST_DRAFTS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelApi {
    /// Chat completions, from OpenAI or a compatible server.
    OpenAi,
    Anthropic,
}

pub struct ModelSettings {
    pub api: ModelApi,
    /// The API's base, such as `https://api.openai.com/v1`.
    pub url: String,
    pub model: String,
    pub key: Option<Secret>,
}

pub struct ModelDrafter {
    endpoint: Endpoint,
}

impl ModelDrafter {
    /// Dials nothing.
    pub fn new(settings: ModelSettings) -> Result<Self> {
        Ok(Self { endpoint: Endpoint::new(settings)? })
    }

    /// One draft for an admin's `wish`, or else several that differ from the `existing` titles.
    pub async fn draft(
        &self,
        engine: Engine,
        survey: &Survey,
        description: Option<&str>,
        wish: Option<&str>,
        existing: &[String],
    ) -> Result<Vec<Draft>> {
        let mut drafts = self.ask(engine, survey, &prompt::for_drafts(survey, description, wish, existing)).await?;
        if wish.is_some() && drafts.is_empty() {
            return Err(Problem::invalid(
                "The model found nothing in this database that answers the sentence. Try other words, or name a table.",
            ));
        }
        drafts.truncate(if wish.is_some() { 1 } else { MOST_DRAFTS });
        Ok(drafts)
    }

    /// Another try at a draft that was refused. It keeps the draft's name and key.
    pub async fn repair(&self, engine: Engine, survey: &Survey, draft: &Draft, fault: &Problem) -> Result<Draft> {
        let repaired = self.ask(engine, survey, &prompt::for_repair(survey, draft, fault)).await?.into_iter().next();
        let repaired = repaired.ok_or_else(|| Code::Unavailable.because("The model could not repair its draft."))?;
        Ok(Draft { name: draft.name.clone(), key: draft.key.clone(), ..repaired })
    }

    async fn ask(&self, engine: Engine, survey: &Survey, request: &str) -> Result<Vec<Draft>> {
        let completion = self.endpoint.complete(&prompt::rules(engine), request).await?;
        reply::drafts(&completion.text, survey.schema()).ok_or_else(|| {
            Code::Unavailable.because(if completion.cut_short {
                "The model's reply was cut short before it held a whole draft. Try again, or use another model."
            } else {
                "The model's reply held no draft that could be read. Try again, or use another model."
            })
        })
    }
}
