//! Starting, refusing to start, and stopping.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

#[test]
fn an_empty_folder_is_enough() {
    let site = Site::new().with_key_file();
    let mut node = site.serve();
    for path in ["/healthz", "/readyz", "/openapi.json", "/docs/"] {
        assert_eq!(node.anonymous().get(path).status, 200, "{path}");
    }
    assert_eq!(fs::metadata(site.data_dir().join("root.key")).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(node.terminate().success());
}

#[test]
fn a_workspace_can_be_made_before_the_first_start() {
    let site = Site::new();
    let output = site.command(&["workspace", "create", "Early", "--owner", "owner@example.com"]).output().unwrap();
    let made: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(!site.data_dir().join("root.key").exists());

    let node = site.serve();
    assert_eq!(node.anonymous().with_token(made.text("api_key")).list("/v1/connections"), json!([]));
}

#[test]
fn a_missing_or_wrong_key_file_stops_the_start_and_no_new_key_is_made() {
    let mut world = World::on(Site::new().with_key_file());
    let (_, conversation) = world.conversation();
    world.node.kill();
    let key_file = world.site.data_dir().join("root.key");
    let key = fs::read(&key_file).unwrap();

    fs::remove_file(&key_file).unwrap();
    assert_mentions(&world.site.refusal(), &["root.key"]);
    assert!(!key_file.exists());

    let elsewhere = Site::new().with_key_file();
    elsewhere.serve();
    let wrong_key = fs::read(elsewhere.data_dir().join("root.key")).unwrap();
    for content in [&wrong_key[..], &key[..key.len() / 2], b""] {
        fs::write(&key_file, content).unwrap();
        fs::set_permissions(&key_file, fs::Permissions::from_mode(0o600)).unwrap();
        assert_mentions(&world.site.refusal(), &["key"]);
        assert_eq!(fs::read(&key_file).unwrap(), content);
    }

    fs::write(&key_file, key).unwrap();
    world.restart();
    conversation.assert_answers();
}

#[test]
fn a_missing_or_wrong_kms_key_stops_the_start() {
    let mut world = World::on(Site::new().with_kms());
    let (_, conversation) = world.conversation();
    world.node.kill();

    let right_key = world.site.kms_key.take();
    assert_mentions(&world.site.refusal(), &["key"]);
    assert!(!world.site.data_dir().join("root.key").exists());
    world.site.kms_key = Some(servers::create_kms_key());
    assert_mentions(&world.site.refusal(), &[right_key.as_deref().unwrap()]);

    world.site.kms_key = right_key;
    world.restart();
    conversation.assert_answers();
}

#[test]
fn two_nodes_may_start_on_a_new_store_together() {
    let site = Site::new();
    let [first, second] =
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| site.serve())).map(|node| node.join().unwrap()));
    let shop = Database::shop();
    let admin = site.workspace(&first);
    let connection = admin.register(&shop.plain_url("reader"));
    admin.approved(&connection, order_by_id());
    admin.agent(json!({"connection_ids": [connection.id]})).start().on(&second).assert_answers();
}

#[test]
fn flags_are_also_variables_and_logs_can_be_json() {
    let site = Site::new().allowing(&[]).env("ASKGATE_ALLOW_NETWORK", "127.0.0.0/8").env("ASKGATE_LOG_FORMAT", "json");
    let mut world = World::on(site);
    world.node.terminate();
    let log = world.node.log();
    assert!(!log.is_empty());
    for line in log.lines() {
        assert!(serde_json::from_str::<Value>(line).is_ok_and(|entry| entry["level"].is_string()), "{line}");
    }
}

#[test]
fn a_bad_flag_or_store_is_named_without_its_password() {
    assert_mentions(&Site::new().allowing(&["the office"]).refusal(), &["--allow-network"]);

    let (site, store) = (Site::new(), Database::create());
    let mut command = site.binary();
    command.args([
        "serve",
        "--listen",
        "127.0.0.1:0",
        "--data-dir",
        "data",
        "--store-url",
        &store.plain_url("stranger"),
    ]);
    assert_mentions(&Node::refusal(command), &["store"]);
}

#[test]
fn a_call_in_flight_is_answered_before_a_polite_stop() {
    let mut world = World::new();
    world.approved(slow_question(30_000));
    let conversation = world.agent.start();
    std::thread::scope(|scope| {
        scope.spawn(|| conversation.ask("slow", json!({"seconds": 2})).ok());
        eventually("the read begins", || world.shop.sessions("reader", "wait_event = 'PgSleep'") == 1);
        assert!(world.node.terminate().success());
    });
}
