//! What the survey makes of schemas, each written in a few lines.

#![allow(clippy::unwrap_used)]

use askgate_domain::{survey::*, *};
use proptest::{prelude::*, test_runner::RngSeed};

/// One table a line: `schema.name: columns`. A column is text unless it ends in "id". After it, `*` puts it in the
/// key (as `id` always is), `!` makes it unique, `?` nullable, `$` text, `#` an integer, and `>table` a foreign key.
fn schema(text: &str) -> Schema {
    let table = |line: &str| {
        let (name, columns) = line.trim().split_once(':').unwrap();
        let (namespace, name) = name.split_once('.').unwrap_or(("public", name));
        let mut table = Table { namespace: namespace.into(), name: name.into(), ..Table::default() };
        for column in columns.split_whitespace() {
            let (column, target) = column.split_once('>').unwrap_or((column, ""));
            let name = column.trim_end_matches(['*', '!', '?', '$', '#']).to_owned();
            let integer = column.contains('#') || (name.to_lowercase().ends_with("id") && !column.contains('$'));
            if name == "id" || column.contains('*') {
                table.primary_key.push(name.clone());
            }
            if column.contains('!') {
                table.indexes.push(Index { columns: vec![name.clone()], unique: true });
            }
            if !target.is_empty() {
                table.foreign_keys.push(ForeignKey {
                    columns: vec![name.clone()],
                    target_namespace: namespace.into(),
                    target_table: target.into(),
                    target_columns: vec!["id".into()],
                });
            }
            let kind = if integer { FieldKind::Integer } else { FieldKind::Text };
            table.fields.push(Field { name, kind, nullable: column.contains('?'), ..Field::default() });
        }
        table
    };
    Schema { tables: text.lines().map(table).collect(), ..Schema::default() }
}

fn survey(text: &str) -> Survey {
    Survey::new(schema(text), None, &Hints::default())
}

fn table<'s>(survey: &'s Survey, name: &str) -> &'s Table {
    survey.schema().tables.iter().find(|table| table.name == name).unwrap()
}

fn those(survey: &Survey, test: impl Fn(&Survey, &Table) -> bool) -> String {
    let tables = survey.schema().tables.iter().filter(|table| test(survey, table));
    tables.map(|table| table.name.as_str()).collect::<Vec<_>>().join(" ")
}

fn links(survey: &Survey, name: &str) -> Vec<String> {
    let show =
        |link: &ForeignKey| format!("{}>{}.{}", link.columns.join("+"), link.target_namespace, link.target_table);
    survey.links(table(survey, name)).iter().map(show).collect()
}

/// The tables on the way to the owner, and then the guest's email column.
fn path(survey: &Survey, name: &str) -> String {
    let Some(path) = survey.owner_path(table(survey, name)) else { return "none".into() };
    let guest = match &path.end {
        PathEnd::Caller => None,
        PathEnd::GuestEmail(email) => Some(email.column.as_str()),
    };
    path.steps.iter().map(|step| step.to.name.as_str()).chain(guest).collect::<Vec<_>>().join(" ")
}

fn identifiers(survey: &Survey) -> Vec<String> {
    let show = |one: &Identifier| format!("{}={}.{}", one.attribute, one.column.table.name, one.column.column);
    survey.caller().unwrap().identifiers.iter().map(show).collect()
}

fn caller(survey: &Survey) -> &str {
    &survey.caller().unwrap().table.name
}

fn public(name: &str) -> TableName {
    TableName { namespace: "public".into(), name: name.into() }
}

#[test]
fn names_split_into_words() {
    assert_eq!(words("_prisma_migrations"), ["prisma", "migrations"]);
    assert_eq!(words("APIKey"), ["api", "key"]);
    assert_eq!(words("userID"), ["user", "id"]);
    assert_eq!(words("cardLast4"), ["card", "last", "4"]);
    assert_eq!(words("Größe (cm)"), ["größe", "cm"]);
}

#[test]
fn nouns_change_number_and_stay_when_they_have_it() {
    let pairs = "order/orders address/addresses status/statuses company/companies key/keys person/people \
                 box/boxes branch/branches staff/staff warehouse/warehouses movie/movies diagnosis/diagnoses";
    for (one, many) in pairs.split(' ').map(|pair| pair.split_once('/').unwrap()) {
        assert_eq!([singular(one), singular(many), plural(one), plural(many)], [one, one, many, many]);
    }
}

#[test]
fn links_are_inferred_in_each_style_of_naming() {
    let survey = survey(
        "addresses: id
         auth_user: id
         shop_orderitem: id
         Plan: id
         stock.categories: id
         film: film_id*
         media_type: media_type_id*
         type: id
         country: code*
         other: id billing_address_id user_id order_item_id planId category_id filmid country_code",
    );
    let expected = [
        "billing_address_id>public.addresses",
        "user_id>public.auth_user",
        "order_item_id>public.shop_orderitem",
        "planId>public.Plan",
        "category_id>stock.categories",
        "filmid>public.film",
        "country_code>public.country",
    ];
    assert_eq!(links(&survey, "other"), expected);
    assert!(links(&survey, "film").is_empty());
    assert!(links(&survey, "media_type").is_empty());
}

#[test]
fn a_doubtful_name_is_no_link() {
    let survey = survey(
        "customers: id
         plans: id
         items: id
         shop_tag: id
         blog_tag: id
         other: id stripe_customer_id plan_id$ item_id item_type tag_id",
    );
    assert_eq!(links(&survey, "other"), [""; 0]);
}

#[test]
fn a_link_prefers_its_own_schema() {
    let survey = survey("eu.customers: id\nus.customers: id\nus.orders: id customer_id");
    assert_eq!(links(&survey, "orders"), ["customer_id>us.customers"]);
}

#[test]
fn a_composite_key_is_linked_whole_or_not_at_all() {
    let survey = survey(
        "orders: shop_id* id
         order_lines: shop_id* order_id* position*#
         order_line_notes: id shop_id order_id position#
         reviews: id order_id",
    );
    assert_eq!(links(&survey, "order_lines"), ["shop_id+order_id>public.orders"]);
    assert_eq!(links(&survey, "order_line_notes")[1], "shop_id+order_id+position>public.order_lines");
    assert!(links(&survey, "reviews").is_empty());
}

#[test]
fn the_callers_are_the_people_served() {
    let staff = "employees: id email phone\nshifts: id employee_id\nadmin_users: id email phone";
    assert!(survey(staff).caller().is_none());
    for name in ["customers", "Patient", "members", "subscribers", "app_user", "tblClient", "recipients"] {
        assert_eq!(caller(&survey(&format!("{staff}\n{name}: id email"))), name);
    }
    assert_eq!(caller(&survey("users: id email\npatients: id phone\nvisits: id patient_id user_id")), "patients");
}

#[test]
fn the_description_and_the_admin_settle_who_calls() {
    let text = "students: id email\ndonors: id email\nkunden: id email\nauftraege: id kunde>kunden";
    for name in ["students", "donors"] {
        let description = format!("A line for our {name}.");
        assert_eq!(caller(&Survey::new(schema(text), Some(&description), &Hints::default())), name);
    }
    let hints =
        Hints { caller_table: Some(public("kunden")), identify_by: Some(IdentifyBy::Email), ..Hints::default() };
    let survey = Survey::new(schema(text), None, &hints);
    assert_eq!(identifiers(&survey), ["email=kunden.email", "kunden_id=kunden.id"]);
    assert_eq!(path(&survey, "auftraege"), "kunden");
}

#[test]
fn callers_are_recognised_only_by_what_is_their_own() {
    let nearby = survey(
        "customers: id emergency_phone customer_no address_id user_id! store_id
         addresses: id phone
         users: id email
         stores: id email phone address_id",
    );
    let expected = [
        "customer_id=customers.id",
        "phone=addresses.phone",
        "email=users.email",
        "account_number=customers.customer_no",
    ];
    assert_eq!(identifiers(&nearby), expected);
    assert_eq!([path(&nearby, "addresses"), path(&nearby, "stores")], ["customers", "none"]);

    let shared = survey("customers: shop_id* id phone user_id\nusers: id email");
    assert_eq!(identifiers(&shared), ["phone=customers.phone"]);
}

#[test]
fn a_path_follows_ownership_and_not_handling() {
    let survey = survey(
        "users: id email
         orders: id user_id
         order_lines: id order_id approved_by>users
         refunds: id order_line_id
         comments: id order_id author_id?>users
         tickets: id assignee_id>users opened_by>users
         treatment_plans: id user_id
         products: id created_by_id>users
         drivers: id user_id
         routes: id driver_id",
    );
    assert_eq!(path(&survey, "users"), "");
    assert_eq!(path(&survey, "refunds"), "order_lines orders users");
    assert_eq!(path(&survey, "comments"), "orders users");
    assert_eq!(path(&survey, "treatment_plans"), "users");
    assert_eq!(survey.owner_path(table(&survey, "tickets")).unwrap().steps[0].from_columns, ["opened_by"]);
    assert_eq!(those(&survey, |survey, table| survey.owner_path(table).is_none()), "drivers products routes");
}

#[test]
fn members_share_their_organisations_rows_but_not_other_peoples() {
    let rest = "organizations: id owner_id>users
                invoices: id organization_id
                tickets: id organization_id user_id
                contacts: id organization_id
                deals: id organization_id contact_id
                deal_notes: id organization_id deal_id
                employees: id organization_id
                payslips: id organization_id employee_id";
    let direct = survey(&format!("users: id email organization_id\n{rest}"));
    assert_eq!(path(&direct, "invoices"), "organizations users");
    let joined = survey(&format!("users: id email\nmemberships: user_id* organization_id*\n{rest}"));
    assert_eq!(path(&joined, "invoices"), "organizations memberships users");
    for survey in [direct, joined] {
        assert_eq!(survey.caller().unwrap().organisation, Some(public("organizations")));
        assert_eq!(path(&survey, "tickets"), "users");
        let unowned = those(&survey, |survey, table| survey.owner_path(table).is_none());
        assert_eq!(unowned, "contacts deal_notes deals employees payslips");
    }
}

#[test]
fn a_merchant_or_an_insurer_is_not_the_callers_organisation() {
    let merchant = survey("customers: id email company_id\ncompanies: id\npayouts: id company_id");
    assert_eq!(path(&merchant, "payouts"), "none");
    let insurer = survey("members: id email insurance_company_id\ninsurance_companies: id");
    assert_eq!(insurer.caller().unwrap().organisation, None);
}

#[test]
fn guests_are_known_by_email() {
    let alone = survey("orders: id email\norder_items: id order_id\nsuppliers: id email");
    assert!(alone.caller().is_none());
    assert_eq!([path(&alone, "order_items"), path(&alone, "suppliers")], ["orders email", "none"]);

    let mixed = survey("customers: id email\norders: id customer_id? guest_email\ninvoices: id customer_id email");
    assert_eq!(path(&mixed, "orders"), "customers");
    assert_eq!(those(&mixed, |survey, table| survey.guest_email(table).is_some()), "orders");
}

#[test]
fn catalogues_are_not_personal() {
    let survey = survey(
        "customers: id address_id
         addresses: id city_id
         cities: id
         stores: id phone address_id manager_staff_id
         staff: id store_id
         timesheets: id staff_id
         inventory: id store_id
         actors: id first_name last_name
         wishes: id customer_id
         wish_tags: id wish_id
         order_statuses: id
         signups: id email",
    );
    assert_eq!(those(&survey, Survey::is_personal), "addresses customers signups staff timesheets wish_tags wishes");
    assert_eq!(those(&survey, Survey::is_party), "customers staff");
}

#[test]
fn a_view_that_lists_personal_rows_is_personal() {
    let mut schema = schema("customers: id name\nrecent: name\ntotals: total");
    for (at, query) in [(1, "SELECT name FROM customers"), (2, "SELECT count(*) FROM customers GROUP BY city")] {
        schema.tables[at].kind = TableKind::View;
        schema.tables[at].definition = Some(query.into());
    }
    assert_eq!(those(&Survey::new(schema, None, &Hints::default()), Survey::is_personal), "customers recent");
}

#[test]
fn plumbing_is_told_from_business_of_the_same_name() {
    let survey = survey(
        "schema_migrations: version
         __EFMigrationsHistory: MigrationId
         django_content_type: id
         AuditLog: id
         jobs: id queue payload
         sessions: id ip_address
         Account: id providerAccountId
         repair_jobs: id status
         training_sessions: id starts_at
         catalog: id",
    );
    assert_eq!(those(&survey, |survey, table| !survey.is_plumbing(table)), "catalog repair_jobs training_sessions");
}

#[test]
fn secrets_are_told_from_facts_about_them() {
    let secret = "password passwordHash encrypted_notes reset_token api_key hashedKey otp_secret ssn# card_number cvv# \
                  iban tax_id$ passport_no nationalId$ bank_account_number insurance_number pin# recovery_codes \
                  MOTHERS_MAIDEN_NAME security_answer_1 SECURITY_ANS door_code gateCode access_code memorable_word";
    let harmless = "card_last4 ssn_last_four masked_card_number token_count# input_tokens# primary_key sort_key \
                    password_changed_at has_password# api_key_id credit_card_type account_number pin_code hashtag \
                    shipping company salt_grams# insurance_provider tracking_number number";
    let survey = survey(&format!("secret: {secret}\nharmless: {harmless}\napi_keys: key\nbanks: account_number iban"));
    for table in &survey.schema().tables {
        for field in &table.fields {
            assert_eq!(survey.is_sensitive(table, field), table.name != "harmless", "{}", field.name);
        }
    }
}

#[test]
fn comments_hints_and_links_bear_on_what_is_sensitive() {
    let mut schema = schema("taxes: id\nvisits: id tax_id notes diagnosis code");
    schema.tables[1].fields[2].comment = Some("Confidential".into());
    schema.tables[1].fields[4].comment = Some("Case-sensitive".into());
    let sensitive_columns = vec![ColumnName { table: public("visits"), column: "diagnosis".into() }];
    let survey = Survey::new(schema, None, &Hints { sensitive_columns, ..Hints::default() });
    let visits = table(&survey, "visits");
    let flags: Vec<_> = visits.fields.iter().map(|field| survey.is_sensitive(visits, field)).collect();
    assert_eq!(flags, [false, false, true, true, false]);
}

#[test]
fn abbreviations_and_distinctive_keys_link_a_schema_without_foreign_keys() {
    let survey = survey(
        "CUST_MASTER: CUST_ID* EMAIL_ADDR
         ACCOUNT: ACCT_ID* CUST_ID BALANCE#
         TXN: TXN_ID* ACCT_ID
         TRANSFER: TRANSFER_ID* FROM_ACCT_ID TO_ACCT_ID
         POLICY: POL_NO* CUST_ID
         COVER: id MAIN_POL_NO",
    );
    assert_eq!(identifiers(&survey), ["customer_id=CUST_MASTER.CUST_ID", "email=CUST_MASTER.EMAIL_ADDR"]);
    assert_eq!([path(&survey, "TXN"), path(&survey, "TRANSFER")], ["ACCOUNT CUST_MASTER"; 2]);
    assert_eq!(path(&survey, "COVER"), "POLICY CUST_MASTER");
    assert_eq!(those(&survey, Survey::is_party), "CUST_MASTER");
}

#[test]
fn an_unknown_table_with_a_loose_key_or_a_contact_is_personal() {
    let survey = survey(
        "lost_items: id description owner_phone
         readings: id meter_id
         postings: id acct_no
         logins: id password
         room_types: id name
         rooms: id room_type_id door_code wifi_password
         books: book_id title category_id external_id parent_id",
    );
    assert_eq!(those(&survey, Survey::is_personal), "logins lost_items postings readings");
}

fn any_table() -> impl Strategy<Value = String> {
    let noun = "(user|customer|order|company|membership|address|staff|item|_|É)";
    let column = format!("(id|email\\??|{noun}_id[?!*]?|(last|masked|pin|token|_)(_4|_id)?)");
    prop::string::string_regex(&format!("{noun}(_{noun})?:( {column}){{0,5}}")).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_path_is_an_unbroken_chain_to_its_owner(mut lines in prop::collection::vec(any_table(), 0..10)) {
        lines.sort();
        lines.dedup_by_key(|line| line.split(':').next().unwrap().to_owned());
        let survey = survey(&lines.join("\n"));
        for start in &survey.schema().tables {
            for field in &start.fields {
                prop_assert!(!survey.is_sensitive(start, field) || field.name.starts_with(['p', 't']));
            }
            let Some(path) = survey.owner_path(start) else { continue };
            prop_assert!(survey.is_personal(start));
            let mut at = TableName::from(start);
            for step in &path.steps {
                prop_assert_eq!(&step.from, &at);
                prop_assert_eq!(step.from_columns.len(), step.to_columns.len());
                prop_assert!(step.to_columns.iter().all(|column| table(&survey, &step.to.name).field(column).is_some()));
                at = step.to.clone();
            }
            match &path.end {
                PathEnd::Caller => prop_assert_eq!(&at, &survey.caller().unwrap().table),
                PathEnd::GuestEmail(email) => prop_assert_eq!(&at, &email.table),
            }
        }
    }

    #[test]
    fn splitting_a_name_loses_no_letter(name in "[e-lE-L0-9_ é]{0,20}") {
        prop_assert_eq!(words(&name).concat(), name.to_lowercase().replace(['_', ' '], ""));
    }
}
