//! `askgate demo`: a small shop, set up and questioned through the same API as any other database.

mod client;
mod conversation;
mod set_up;

use std::net::Ipv4Addr;
use std::path::Path;

use anyhow::Result;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use self::client::Client;
use crate::cli::ServeOptions;
use crate::serve;

const DATA_DIR: &str = "askgate-demo";
const SHOP_FILE: &str = "demo-shop.db";

pub async fn run(mut options: ServeOptions) -> Result<()> {
    let default_folder = options.store.data_dir(DATA_DIR).join("databases");
    build_shop(options.sqlite_folder.get_or_insert(default_folder)).await?;
    let serving = serve::start(&options, DATA_DIR).await?;
    let workspace = askgate_admin::reopen_workspace(serving.gateway.store(), "Demo", "demo@example.com").await?;

    let mut address = serving.address;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let admin = Client::new(format!("http://{address}"), workspace.api_key);
    tokio::task::spawn_blocking(move || conversation::hold(&admin, &set_up::agent(&admin)?)).await??;
    serving.run().await
}

async fn build_shop(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut shop =
        SqliteConnectOptions::new().filename(folder.join(SHOP_FILE)).create_if_missing(true).connect().await?;
    let mut transaction = shop.begin().await?;
    if sqlx::query("SELECT 1 FROM sqlite_schema").fetch_optional(&mut *transaction).await?.is_none() {
        sqlx::raw_sql(include_str!("shop.sql")).execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    Ok(shop.close().await?)
}
