use askgate_domain::Engine;

use super::{SHOP, review, review_in, schema, survey};

#[test]
fn a_question_is_explained_in_full() {
    let query = "SELECT zo.code, zp.card_number AS card, zo.info, -- zcomment
            (SELECT sum(zi.quantity) AS zsum FROM order_items zi WHERE zi.order_id = zo.id) AS items
        FROM orders zo JOIN customers zc ON zc.id = zo.customer_id LEFT JOIN payments zp ON zp.order_id = zo.id
        WHERE lower(zc.email) = lower(:email) AND (:maybe IS NULL OR zo.status = :maybe)
        ORDER BY zo.placed_at DESC, 1 LIMIT :most";
    let expected = "\
It reads the table orders.
It reads the table customers.
It reads the table payments.
It pairs each row of orders with those of customers where the id of customers is the customer_id of orders.
It pairs each row so far with those of payments where the order_id of payments is the id of orders, and keeps the row even if there are none.
It keeps only rows where the email of customers is the caller's verified email, in any letter case.
It keeps only rows where the status of orders is the maybe that the model supplies, if maybe is given.
It returns “code”: the code of orders.
It returns “card”, masked to its last four characters: the card_number of payments.
It reads “info” but hides it from the agent: the info of orders.
It returns “items”: value 1 of look-up 1.
It sorts the rows by the placed_at of orders (latest first), then by the code of orders (A to Z).
It returns at most as many rows as the most that the model supplies, and never more than 50.
Look-up 1 reads the table order_items.
Look-up 1 keeps only rows where the order_id of order_items is the id of orders.
Look-up 1 sums all of these rows up in one.
Look-up 1 takes as its value 1: the sum of the quantity of order_items.
The model may leave out maybe, which is then empty.
If the model supplies no most, it is 5.";
    assert_eq!(review(query, "code #card -info items").explanation, expected);
}

#[test]
fn conditions_read_naturally() {
    let cases = [
        (
            r"right(regexp_replace(code, '\D', '', 'g'), 10) = right(regexp_replace(:phone, '\D', '', 'g'), 10)",
            "has the same digits as the caller's phone (verified, or only claimed), comparing the last 10",
        ),
        (
            "replace(replace(code, ' ', ''), '-', '') <> replace(replace(:asked, ' ', ''), '-', '')",
            "does not have the same digits",
        ),
        ("code ILIKE '%' || :asked || '%'", "contains the asked that the model supplies, in any letter case"),
        ("code NOT LIKE 'A%'", "does not start with “A”"),
        ("code LIKE '%5!%%' ESCAPE '!'", "contains “5%”"),
        ("code LIKE 'A_'", "fits the pattern “A_”"),
        ("code IN (:asked, upper(:asked), lower(:asked))", "as it is, in capitals or in small letters"),
        ("status NOT IN ('a', 'b')", "is none of “a” or “b”"),
        ("id IN (:ids)", "is one of the ids that the model supplies"),
        ("NOT (total > 5)", "the total of orders is at most 5"),
        ("total NOT BETWEEN 1 AND -2", "is not between 1 and -2"),
        ("placed_at > now() - interval '30 days'", "is after now minus 30 days"),
        ("(total + 1) * 2 = 4", "(the total of orders plus 1) times 2 is 4"),
        ("coalesce(code, status) = ''", "the code of orders or, if that is empty, the status of orders is blank"),
        ("CASE status WHEN 'a' THEN 1 ELSE 2 END = 1", "1 if the status of orders is “a”, and otherwise 2"),
        (
            "id = 1 OR id = 2 AND code IS NULL",
            "either the id of orders is 1 or (the id of orders is 2 and the code of orders is empty)",
        ),
        ("NOT EXISTS (SELECT 1 FROM orders WHERE id = 1)", "Look-up 1 reads the table orders (copy 2)"),
        ("code = 'a”.\nIt reads nothing'", "is “a\".\\nIt reads nothing”."),
    ];
    for (condition, words) in cases {
        let explanation = review(&format!("SELECT id FROM orders WHERE {condition}"), "id").explanation;
        assert!(explanation.contains(words), "{condition}\n{explanation}");
    }
}

#[test]
fn each_clause_is_told() {
    let cases = [
        (
            "SELECT status AS n FROM orders GROUP BY 1 HAVING count(*) > 2",
            "keeps only groups where the number of rows is more than 2",
        ),
        ("SELECT DISTINCT status AS n FROM orders", "leaves out repeated rows"),
        ("SELECT id AS n FROM orders LIMIT 1 OFFSET 3", "It skips 3 rows at the start.\nIt returns at most 1 row."),
        ("SELECT id AS n FROM orders LIMIT 500", "at most 50 rows"),
        ("SELECT id AS n FROM orders EXCEPT SELECT id FROM stores", "the rows of look-up 1, less those of look-up 2"),
        ("SELECT 1 AS n FROM orders, stores", "with every row of stores"),
        ("SELECT amount AS n FROM order_view", "the amount of order_view, drawn from the total of orders"),
        ("SELECT s AS n FROM stores s", "the whole row of stores (id, name and address_id)"),
        (
            "SELECT rank() OVER w AS n FROM orders WINDOW w AS (PARTITION BY status ORDER BY total)",
            "rank (across the rows that share the status of orders, sorted by the total",
        ),
        ("WITH zw(zn) AS (SELECT id FROM orders LIMIT 2) SELECT zn AS n FROM zw", "the id of orders in look-up 1"),
    ];
    for (query, words) in cases {
        let explanation = review(query, "n").explanation;
        assert!(explanation.contains(words) && !explanation.contains('z'), "{query}\n{explanation}");
    }
}

#[test]
fn sqlite_names_are_told_as_the_schema_spells_them() {
    let query = "SELECT NAME FROM Products WHERE ID IN (:ids) AND name LIKE :asked || '%'";
    let expected = "\
It reads the table products.
It keeps only rows where the id of products is one of the ids that the model supplies.
It keeps only rows where the name of products starts with the asked that the model supplies, in any letter case.
It returns “name”: the name of products.
It returns at most 50 rows.";
    assert_eq!(review_in(Engine::Sqlite, &survey(schema(SHOP)), query, "name", &[]).explanation, expected);
}

#[test]
fn the_drafts_test_of_a_phone_number_takes_one_clause() {
    let digits = |text: &str| format!(r"regexp_replace({text}, '\D', '', 'g')");
    let (stored, given) = (format!("ltrim({}, '0')", digits("replace(phone, '(0)', '')")), "ltrim(:phone, '+0')");
    let lacks_code = |written: &str, short: &str, long: &str| {
        format!(
            "({written} NOT LIKE '%+%' AND {written} NOT LIKE '00%' AND length({short}) >= 9 AND length({long}) >= 11 \
             AND {short} IN (substr({long}, 2), substr({long}, 3), substr({long}, 4)))"
        )
    };
    let query = format!(
        "SELECT id FROM customers WHERE {} = {} OR {stored} = {given} OR {} OR {}",
        digits("phone"),
        digits(":phone"),
        lacks_code("phone", &stored, given),
        lacks_code(":phone", given, &stored),
    );
    let is_short = |query: &str| review(query, "id").explanation.contains("at most in punctuation, leading zeros");
    assert!(is_short(&query));
    assert!(!is_short(&query.replace(">= 9", ">= 2")));
}
