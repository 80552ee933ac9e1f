use askgate_domain::{Engine, RiskCode, Scan, TableName};

use super::{SHOP, messages, review, review_in, schema, survey};

#[test]
fn a_sensitive_column_is_found_however_it_leaves() {
    let cases = [
        ("SELECT password_hash FROM customers", "password_hash", true),
        ("SELECT password_hash AS note FROM customers", "note", true),
        ("SELECT left(password_hash, 9) || name AS note FROM customers", "note", true),
        ("SELECT CASE WHEN password_hash > :asked THEN 1 END AS note FROM customers", "note", true),
        ("SELECT * FROM customers", "id password_hash", true),
        ("SELECT c AS note FROM customers c", "note", true),
        ("SELECT to_jsonb(c.*) AS note FROM customers c", "note", true),
        ("SELECT c.row_to_json AS note FROM customers c", "note", true),
        ("SELECT (c).password_hash AS note FROM customers c", "note", true),
        ("SELECT json_agg(t) AS note FROM (SELECT * FROM payments) t", "note", true),
        ("SELECT e.value FROM customers c, jsonb_each(to_jsonb(c)) e", "value", true),
        ("SELECT name FROM products UNION SELECT password_hash FROM customers", "name", true),
        ("SELECT (SELECT card_number FROM payments LIMIT 1) AS note", "note", true),
        ("WITH t(note) AS (SELECT card_number FROM payments) SELECT * FROM t", "note", true),
        ("SELECT g FROM customers c(a, b, c, d, e, f, g)", "g", true),
        ("SELECT proof FROM login_view", "proof", true),
        ("SELECT reverse(card_number) AS card FROM payments", "#card", true),
        ("SELECT card_number AS a, card_number AS b FROM payments", "#a b", true),
        ("SELECT card_number FROM payments", "#card_number", false),
        ("SELECT proof AS note FROM (SELECT * FROM login_view) t", "#note", false),
        ("SELECT id, md5(password_hash) AS note FROM customers", "id -note", false),
        ("SELECT * FROM customers", "id name", false),
        ("SELECT (c).name FROM customers c", "name", false),
        ("SELECT who FROM login_view", "who", false),
        ("SELECT count(card_number) AS cards FROM payments", "cards", false),
        ("SELECT name FROM (SELECT * FROM customers) c WHERE password_hash IS NOT NULL", "name", false),
    ];
    for (query, columns, leaks) in cases {
        assert_eq!(messages(&review(query, columns), RiskCode::SensitiveColumn).len(), usize::from(leaks), "{query}");
    }
}

#[test]
fn what_cannot_be_seen_or_worded_is_opaque() {
    let cases = [
        ("SELECT order_total(id) AS n FROM products", "own function order_total"),
        ("SELECT p.order_total AS n FROM products p", "own function order_total"),
        ("SELECT n FROM order_total(1)", "own function order_total"),
        ("SELECT note AS n FROM hidden_view", "view hidden_view"),
        ("SELECT label AS n FROM garbled_view", "view garbled_view"),
        ("SELECT label AS n FROM loop_view", "view loop_view"),
        ("SELECT n FROM newcomers", "reads newcomers"),
        ("SELECT colour AS n FROM products", "uses colour"),
        ("SELECT id # 3 AS n FROM products", "cannot be put in words"),
        ("SELECT id FROM products", "where “n” comes from"),
    ];
    for (query, words) in cases {
        let review = review(query, "n");
        assert!(
            matches!(messages(&review, RiskCode::Opaque)[..], [only] if only.contains(words)),
            "{query}: {review:?}"
        );
    }
    assert_eq!(review("SELECT md5(label) AS n, cost FROM price_view WHERE label = :asked", "n cost").risks, []);
}

#[test]
fn a_scan_comes_with_the_index_that_would_spare_it() {
    let cases = [
        (
            "SELECT 1 FROM orders WHERE customer_id = :me ORDER BY placed_at",
            r#""orders" ("customer_id", "placed_at");"#,
        ),
        ("SELECT 1 FROM orders WHERE total > 5 AND lower(code) = :asked", r#""orders" (lower("code"), "total");"#),
        ("SELECT 1 FROM customers c JOIN orders o ON o.customer_id = c.id", r#""orders" ("customer_id");"#),
        ("SELECT 1 FROM order_view WHERE buyer = :me", r#""orders" ("customer_id");"#),
        ("SELECT 1 FROM orders WHERE code LIKE '%' || :asked", "No ordinary index"),
    ];
    let scan = Scan { table: TableName { namespace: "public".into(), name: "orders".into() }, estimated_rows: 900_000 };
    for (query, advice) in cases {
        let review = review_in(Engine::Postgres, &survey(schema(SHOP)), query, "", std::slice::from_ref(&scan));
        let [message] = messages(&review, RiskCode::Expensive)[..] else { panic!("{review:?}") };
        assert!(message.contains("all of orders, about 900000 rows") && message.contains(advice), "{message}");
    }
}

#[test]
fn steps_that_double_are_abridged_and_prove_nothing() {
    for step in ["SELECT a.* FROM t{} a, t{} b", "SELECT *, * FROM t{}"] {
        let steps: String =
            (0..60).map(|n| format!(", t{} AS ({})", n + 1, step.replace("{}", &n.to_string()))).collect();
        let review = review(&format!("WITH t0 AS (SELECT * FROM payments){steps} SELECT * FROM t60"), "card_number");
        let codes: Vec<RiskCode> = review.risks.iter().map(|risk| risk.code).collect();
        assert_eq!(codes, [RiskCode::UnscopedPersonalData, RiskCode::SensitiveColumn, RiskCode::Opaque]);
    }
}

#[test]
fn the_deepest_queries_are_reviewed() {
    let chain: String = (0..1_800).map(|n| format!(",t{} AS(SELECT*FROM t{n})", n + 1)).collect();
    let nested = (0..25).fold("o.customer_id = :me".to_owned(), |inner, _| {
        format!("(o.customer_id = :me OR EXISTS (SELECT 1 FROM stores WHERE {inner}))")
    });
    for query in [
        format!("WITH t0 AS (SELECT id FROM orders){chain} SELECT id FROM t1800"),
        format!("SELECT id{} AS id FROM orders", "+1".repeat(1_900)),
        format!("SELECT id FROM orders o WHERE status = 'a' OR {nested}"),
        format!("SELECT id FROM orders o, payments WHERE {nested}"),
    ] {
        assert!(!review(&query, "id").risks.is_empty());
    }
}

#[test]
fn a_sensitive_column_may_be_matched_but_not_guessed_at() {
    let cases = [
        ("AND card_number LIKE :asked || '%'", true),
        ("AND NOT (amount > 1 OR card_number < :asked)", true),
        ("AND left(card_number, 1) = :asked", true),
        ("AND card_number = :asked || substr(card_number, 2)", true),
        ("AND card_number = ANY(:ids)", true),
        ("AND EXISTS (SELECT 1 FROM (SELECT :asked AS guess) g WHERE card_number ~ guess)", true),
        ("ORDER BY card_number > :asked", true),
        ("AND card_number = :asked", false),
        ("AND right(card_number, 4) = :asked", false),
        ("AND card_number LIKE '4%' AND amount > :most", false),
    ];
    for (rest, is_guessable) in cases {
        let review = review(&format!("SELECT id FROM payments WHERE customer_id = :me {rest}"), "id");
        assert_eq!(messages(&review, RiskCode::SensitiveColumn).len(), usize::from(is_guessable), "{rest}");
    }
}
