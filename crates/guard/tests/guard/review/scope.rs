use askgate_domain::survey::Survey;
use askgate_domain::{Engine, Exposure, ForeignKey, RiskCode};

use super::{SHOP, TEAMS, messages, review_in, schema, survey};

fn assert_flagged(survey: &Survey, cases: &str) {
    let mut faults = Vec::new();
    for case in cases.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (head, query) = case.split_once("| ").expect(case);
        let head: Vec<&str> = head.split_whitespace().collect();
        let (engines, expected) = match &head[..] {
            ["pg", tables @ ..] => (&[Engine::Postgres][..], tables),
            ["lite", tables @ ..] => (&[Engine::Sqlite][..], tables),
            tables => (&crate::ENGINES[..], tables),
        };
        for engine in engines {
            let review = review_in(*engine, survey, query, "", &[]);
            let flagged = review.exposure.iter().filter_map(|exposure| match exposure {
                Exposure::Unscoped(table) => Some(table.name.as_str()),
                _ => None,
            });
            let flagged: Vec<&str> = flagged.collect();
            assert_eq!(messages(&review, RiskCode::UnscopedPersonalData).len(), flagged.len());
            let is_clear = query.contains("hidden_view") || messages(&review, RiskCode::Opaque).is_empty();
            if flagged != expected || !is_clear {
                faults.push(format!("{engine:?}: {case}\n    {:?}", review.risks));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_personal_table_must_be_restricted_to_the_caller() {
    assert_flagged(&survey(schema(SHOP)), include_str!("scope_shop.txt"));
}

#[test]
fn members_see_their_organisations_records_but_not_each_other() {
    let cases = "
        | SELECT * FROM invoices i JOIN memberships m ON m.company_id = i.company_id WHERE m.user_id = :user
        | SELECT * FROM invoices WHERE company_id IN (SELECT company_id FROM memberships WHERE user_id = :user)
        | SELECT * FROM users u JOIN memberships m ON m.user_id = u.id JOIN companies c ON c.id = m.company_id JOIN invoices i ON i.company_id = c.id JOIN invoice_lines l ON l.invoice_id = i.id WHERE u.email = :email
        invoices | SELECT * FROM invoices i JOIN memberships m ON m.id = i.company_id WHERE m.user_id = :user
        memberships users | SELECT u.* FROM memberships a JOIN memberships b USING (company_id) JOIN users u ON u.id = b.user_id WHERE a.user_id = :user";
    assert_flagged(&survey(schema(TEAMS)), cases);

    let direct = "companies: id name\ninvoices: id company_id>companies\nusers: id email phone company_id>companies";
    let cases = "
        | SELECT * FROM invoices i JOIN users u USING (company_id) WHERE u.id = :user
        users | SELECT b.* FROM users a JOIN users b USING (company_id) WHERE a.id = :user";
    assert_flagged(&survey(schema(direct)), cases);
}

#[test]
fn what_a_counterpart_has_does_not_follow() {
    let bank = "
        accounts: id customer_id>customers
        customers: id name email phone
        statements: id account_id>accounts
        transfers: id from_account_id>accounts to_account_id>accounts";
    let mine = "FROM accounts a JOIN transfers t ON t.from_account_id = a.id JOIN statements s ON s.account_id";
    let cases = format!(
        "| SELECT * {mine} = t.from_account_id WHERE a.customer_id = :me
         statements | SELECT * {mine} = t.to_account_id WHERE a.customer_id = :me"
    );
    assert_flagged(&survey(schema(bank)), &cases);
}

#[test]
fn a_composite_link_needs_all_its_columns_from_one_row() {
    let mut schema = schema("customers: id email phone\norders: id year customer_id>customers\nparcels: id ref year");
    schema.tables[1].primary_key.push("year".into());
    schema.tables[2].foreign_keys.push(ForeignKey {
        columns: vec!["ref".into(), "year".into()],
        target_namespace: "public".into(),
        target_table: "orders".into(),
        target_columns: vec!["id".into(), "year".into()],
    });
    let from = "SELECT * FROM orders a, orders b, parcels p WHERE a.customer_id = :me AND b.customer_id = :me";
    let cases = format!(
        "| {from} AND p.ref = a.id AND p.year = a.year
         parcels | {from} AND p.ref = a.id
         parcels | {from} AND p.ref = a.id AND p.year = b.year"
    );
    assert_flagged(&survey(schema), &cases);
}

const REFERRALS: &str = "
    addresses: id street
    customers: id name email phone referred_by_id>customers support_rep_id>employees address_id>addresses
    employees: id first_name title email birth_date address_id>addresses
    orders: id customer_id>customers billing_id>addresses shipping_id>addresses
    stores: id name address_id>addresses";

#[test]
fn the_callers_key_picks_out_no_one_else() {
    let cases = "
        | SELECT * FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.id = :me
        customers orders | SELECT * FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.support_rep_id = :me
        customers | SELECT * FROM customers WHERE support_rep_id = :phone
        customers | SELECT * FROM customers WHERE referred_by_id = :me
        customers | SELECT * FROM customers WHERE referred_by_id = :user
        employees | SELECT * FROM employees WHERE id = :me";
    assert_flagged(&survey(schema(REFERRALS)), cases);
}

#[test]
fn of_another_party_only_the_name_leaves_freely() {
    let rep = "JOIN employees e ON e.id = c.support_rep_id";
    let referrer = "JOIN customers b ON b.id = c.referred_by_id";
    let cases = [
        ("e.first_name || e.title", rep, false),
        ("e.birth_date", rep, true),
        ("b.name", referrer, false),
        ("lower(b.email)", referrer, true),
        ("b.name", &format!("{referrer} AND b.email LIKE :asked"), true),
        ("a.street", &format!("{rep} JOIN addresses a ON a.id = e.address_id"), true),
        ("a.street || c.email", "JOIN addresses a ON a.id = c.address_id", false),
        ("a.street", "JOIN orders o ON o.customer_id = c.id JOIN addresses a ON a.id = o.shipping_id", false),
        ("a.street", "CROSS JOIN stores s JOIN addresses a ON a.id = s.address_id", false),
    ];
    for (shown, joins, is_risky) in cases {
        let query = format!("SELECT {shown} AS shown FROM customers c {joins} WHERE c.id = :me");
        let review = review_in(Engine::Postgres, &survey(schema(REFERRALS)), &query, "shown", &[]);
        assert_eq!(messages(&review, RiskCode::UnscopedPersonalData).len(), usize::from(is_risky), "{query}");
    }
}
