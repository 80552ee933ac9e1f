//! What the operator does straight on the store, beside a running service or not.

use anyhow::Result;
use askgate_accounts::operator_link;
use askgate_admin::{add_operator_key, create_workspace};
use clap::{Args, Subcommand};
use serde_json::json;

use crate::cli::{DATA_DIR, StoreOptions, public_url};

#[derive(Args)]
pub struct Installation {
    #[command(flatten)]
    store: StoreOptions,
    /// Where the console is reached, for the link that is printed
    #[arg(long, env = "ASKGATE_PUBLIC_URL", value_name = "URL", default_value = "http://127.0.0.1:8080", value_parser = public_url)]
    public_url: String,
}

#[derive(Subcommand)]
pub enum WorkspaceCommand {
    /// Create a workspace, and print its id, first API key and the owner's one-time link as JSON
    Create {
        name: String,
        /// The owner's email address
        #[arg(long, env = "ASKGATE_OWNER", value_name = "EMAIL")]
        owner: String,
        #[command(flatten)]
        installation: Installation,
    },
}

#[derive(Subcommand)]
pub enum AccountCommand {
    /// Print a one-time link that sets a new password
    Reset {
        email: String,
        #[command(flatten)]
        installation: Installation,
    },
}

impl WorkspaceCommand {
    pub async fn run(self) -> Result<()> {
        let Self::Create { name, owner, installation } = self;
        let store = installation.store.open(DATA_DIR).await?;
        if store.key_check().await?.is_none() {
            tracing::info!("no service has run on this store yet; give `serve` the same --data-dir or --store-url");
        }
        let change = create_workspace(&store, &name).await?;
        let id = change.id().clone();
        let link = operator_link(&change.directory(), &installation.public_url, &owner, Some(id.clone())).await?;
        let key = add_operator_key(&change).await?;
        change.commit().await?;
        println!("{:#}", json!({ "workspace_id": id, "api_key": key.expose(), "sign_in_link": link }));
        Ok(())
    }
}

impl AccountCommand {
    pub async fn run(self) -> Result<()> {
        let Self::Reset { email, installation } = self;
        let store = installation.store.open(DATA_DIR).await?;
        println!("{}", operator_link(&store.directory(), &installation.public_url, &email, None).await?);
        Ok(())
    }
}
