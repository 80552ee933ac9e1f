//! Registering and managing a database.

use crate::support::*;

#[test]
fn a_connection_is_registered_read_renamed_and_deleted_with_its_questions() {
    let world = World::new();
    let (admin, connection) = (&world.admin, &world.connection);
    let (question, _) = world.conversation();
    let view = admin.get(&connection.path).ok();
    view.has(json!({
        "status": "ready",
        "engine": "postgres",
        "host": "127.0.0.1",
        "port": servers::postgres().port(),
        "database": world.shop.name,
        "last_sync_error": null,
        "question_count": admin.list(&connection.at("questions")).items().len(),
    }));
    assert_eq!(admin.list("/v1/connections"), json!([view]));

    admin.patch(&connection.path, json!({"description": "A corner shop"})).ok();
    let renamed = admin.patch(&connection.path, json!({"name": "Renamed"})).ok();
    renamed.has(
        json!({"name": "Renamed", "description": "A corner shop", "schema_fingerprint": view["schema_fingerprint"]}),
    );

    admin.delete(&connection.path).expect(204);
    admin.get(&connection.path).not_found();
    admin.get(&question.path).not_found();
    admin.get(&world.agent.object.path).ok().has(json!({"connection_ids": []}));
    assert_eq!(world.site.store().count("revisions"), 0);
    eventually("its pool closes", || world.shop.sessions("reader", "true") == 0);
    admin.register(&world.shop.plain_url("reader"));
}

#[test]
fn a_failed_registration_says_which_part_is_wrong_and_stores_nothing() {
    let (site, shop) = (Site::new(), Database::shop());
    let node = site.serve();
    let admin = site.workspace(&node);
    // Bound but not listening: the port is ours, and refuses.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let web_server = Listener::replying(b"HTTP/1.1 400 Bad Request\r\n\r\n");
    let url = shop.plain_url("reader");

    let cases = [
        (shop.plain_url_at("reader", closed.local_addr().unwrap()), "port"),
        (shop.url_at("reader", web_server.address), "PostgreSQL"),
        (url.replace(PASSWORD_IN_URL, "wrong"), "password"),
        (url.replace(&format!(":{PASSWORD_IN_URL}"), ""), "password"),
        (url.replace("?sslmode", "_absent?sslmode"), "database"),
        (shop.url_at("reader", servers::postgres()), "certificate"),
        ("my shop".to_owned(), "connection string"),
    ];
    let mut refusals = Vec::new();
    each(cases, |(string, cause)| {
        let refusal = admin.try_register(&string).problem(422, "connection_failed");
        assert_mentions(&refusal, &[cause]);
        assert!(!refusals.contains(&refusal), "two causes share: {refusal}");
        refusals.push(refusal);
    });
    let not_a_certificate =
        json!({"connection_string": shop.url_at("reader", servers::postgres()), "ca_certificate": "hello"});
    assert_mentions(admin.try_register_with(not_a_certificate).expect(422).text("detail"), &["certificate"]);
    admin.try_register_with(json!({"connection_string": url, "time_zone": "Mars/Olympus"})).invalid();
    admin.try_register_with(json!({"connection_string": url, "name": " "})).invalid();

    assert_eq!((site.store().count("connections"), site.store().count("jobs")), (0, 0));
    assert_eq!(admin.list("/v1/audit/changes?action=connection.created"), json!([]));
}

#[test]
fn whether_the_login_is_read_only_is_advice() {
    let world = World::new();
    let reader = &world.connection.body;
    reader.has(json!({"read_only": true, "read_only_reason": null}));
    assert_mentions(&reader["notes"].to_string(), &["temporary"]);

    let one_column = world.shop.add_login("editor");
    world.shop.run(&format!("GRANT SELECT, UPDATE (status) ON orders TO {one_column}"));
    each([("writer", "write"), ("editor", "orders"), ("super", "superuser")], |(login, reason)| {
        let connection = world.admin.register(&world.shop.plain_url(login));
        assert_mentions(connection.body.has(json!({"read_only": false})).text("read_only_reason"), &[reason]);
    });
}

#[test]
fn a_table_hidden_by_row_level_security_is_reported_with_its_fix() {
    let world = World::build(Site::new(), |shop| {
        shop.run(
            "ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
             ALTER TABLE customers ENABLE ROW LEVEL SECURITY;
             CREATE POLICY some_rows ON customers FOR SELECT USING (id = 1)",
        );
        shop.plain_url("reader")
    });
    let [hidden] = world.connection.body["hidden_tables"].items() else { panic!("{}", world.connection.body) };
    assert_mentions(hidden.text("table"), &["orders"]);
    assert_eq!(world.rows("SELECT id FROM customers"), json!([{"id": 1}]));

    let (question, conversation) = world.conversation();
    assert_omits(&conversation.ask_order().problem(503, "unavailable"), &["orders", "POLICY", &world.shop.name]);
    world.answer(json!({"query": "SELECT count(*) AS orders FROM orders"}), json!({})).problem(503, "unavailable");
    let preview = world.admin.post(&question.at("preview"), json!({"arguments": {"id": 7}}));
    assert_mentions(&preview.problem(503, "unavailable"), &[hidden.text("fix")]);

    world.shop.run(hidden.text("fix"));
    world.admin.resync(&world.connection).has(json!({"hidden_tables": []}));
    conversation.assert_answers();
}

#[test]
fn rows_hidden_after_approval_are_not_answered_as_nothing_found() {
    let world = World::new();
    let (_, conversation) = world.conversation();
    conversation.assert_answers();
    world.shop.run("ALTER TABLE orders ENABLE ROW LEVEL SECURITY");
    conversation.ask_order().problem(503, "unavailable");
}

#[test]
fn the_next_call_reconnects_after_the_database_drops_its_sessions() {
    let world = World::new();
    let (_, conversation) = world.conversation();
    conversation.assert_answers();
    world.shop.run(&format!(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE usename = '{}'",
        world.shop.role("reader")
    ));
    conversation.assert_answers();
}

#[test]
fn a_schema_named_in_the_string_applies_directly_and_through_pgbouncer() {
    each([servers::postgres(), servers::pooler()], |address| {
        let world = World::build(Site::new(), |shop| {
            let reader = shop.role("reader");
            shop.run(&format!(
                "CREATE SCHEMA sales; CREATE TABLE sales.orders AS SELECT 7 AS id, 'quoted' AS status;
                 GRANT USAGE ON SCHEMA sales TO {reader}; GRANT SELECT ON sales.orders TO {reader}"
            ));
            format!("{}&schema=sales", shop.plain_url_at("reader", address))
        });
        world.connection.body.has(json!({"schema": "sales"}));
        let (_, conversation) = world.conversation();
        let ask = || assert_eq!(conversation.ask_order().rows().pluck("status"), json!(["quoted"]));
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| (0..5).for_each(|_| ask())))));
    });
}
