use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PLAIN: &str = "postgres://reader:Birch77@pg.test/store";

fn parse(text: &str) -> Result<Target> {
    Target::parse(&Secret::new(text))
}

fn parsed(text: &str) -> Target {
    parse(text).unwrap_or_else(|problem| panic!("{text}: {problem}"))
}

fn with(options: &str) -> Target {
    parsed(&format!("{PLAIN}?{options}"))
}

#[test]
fn every_spelling_of_one_string_is_the_same_target() {
    let plain = parsed(PLAIN);
    assert_eq!((&*plain.host, plain.port, plain.user(), &*plain.database), ("pg.test", Some(5432), "reader", "store"));
    assert_eq!((plain.password().unwrap().expose(), plain.tls), ("Birch77", TlsRequest::Verify));
    for text in [
        "POSTGRESQL://reader:Birch%377@PG.Test:5432/store/",
        "postgresql+psycopg2://reader:Birch77@pg.test:/store?sslmode=prefer&",
        "postgres:///store?host=pg.test&user=reader&password=Birch77&sslrootcert=system",
        "postgres://reader:Birch77@pg.test/store?host=PG.test&port=5432",
        "jdbc:postgresql://pg.test/store?user=reader&amp;password=Birch77&ssl",
        "user = reader password='Birch77'\n dbname=store host=pg.test",
        "psql \"host=pg.test user=reader password=Birch77 dbname='store'\"",
        "Host=pg.test; Database=store; Username=reader; Password='Birch77';",
        "User ID=reader;Password=Birch77;Server=pg.test:5432;Database=store;SSL Mode=Require",
        "ConnectionStrings__Default=Host=pg.test;Database=store;Username=reader;Password=Birch77",
        &format!("\u{feff}# The replica\r\n\r\nDATABASE_URL={PLAIN} # read only\r\n"),
        &format!("export DB_URL = '{PLAIN}'; # it's the replica"),
        &format!("$env:DB_URL=\"{PLAIN}\""),
        &format!("\"url\": \"{PLAIN}\","),
        &format!("\"DB_URL={PLAIN}\""),
        &format!("database_url: {PLAIN}"),
        &format!("$ psql “{PLAIN}”\u{200b}"),
    ] {
        assert_eq!(parsed(text).canonical().expose(), plain.canonical().expose(), "{text}");
    }
}

#[test]
fn options_tell_strings_apart_in_any_order() {
    assert_eq!(with("a=1&b=2").canonical(), with("b=2&a=1").canonical());
    for options in ["a=1", "sslmode=disable", "schema=eu", "channel_binding=require", "options=endpoint%3Dep-1"] {
        assert_ne!(with(options).canonical(), parsed(PLAIN).canonical(), "{options}");
    }
}

#[test]
fn an_unencoded_password_is_read_whole() {
    for password in ["a@b", "a@b@", "a/b+c==", "x2/ab", "a?b#c", "a?b=c", "a:b:c", "5%off", "%ff", "a #b", "é$x", "[x]"]
    {
        let target = parsed(&format!("postgres://me@srv:{password}@pg.test:6000/store?application_name=me@desk"));
        assert_eq!((target.user(), target.password().unwrap().expose()), ("me@srv", password));
        assert_eq!((&*target.host, target.port, &*target.database), ("pg.test", Some(6000), "store"));
    }
}

#[test]
fn options_are_understood() {
    for (options, path) in [
        ("schema=eu", "eu"),
        ("schema=EU", "\"EU\""),
        ("currentSchema=eu,public", "eu,public"),
        ("options=-csearch_path%3Deu,%20public+-c+work_mem%3D1MB", "eu, public"),
        ("options=--search-path=%22a\\ b%22", "\"a b\""),
    ] {
        assert_eq!(with(options).schema.as_deref(), Some(path), "{options}");
    }
    assert_eq!(with("options=endpoint%3Dep-calm-1").endpoint_option.as_deref(), Some("endpoint=ep-calm-1"));
    assert_eq!(with("options=-c%20host%3Dother.test").host, "pg.test");
    assert!(with("channel_binding=require").require_channel_binding);
    assert_eq!(with("SSLMode=Disable").tls, TlsRequest::Disable);
    assert_eq!(with("sslmode=no-verify").tls, TlsRequest::Verify);
    assert_eq!(parsed("postgres://reader@[2001:DB8:0::1]:1/store").host, "2001:db8::1");
    assert_eq!(parsed("host=::1 user=reader").database, "reader");
}

#[test]
fn sqlite_strings_name_a_file() {
    for (text, file) in
        [("sqlite:a.db", "a.db"), ("sqlite://./a%20b.db?mode=rw", "a b.db"), ("SQLite:///d/a.db", "/d/a.db")]
    {
        let location = parsed(text).location();
        assert_eq!((location.engine, &*location.database, &*location.host), (Engine::Sqlite, file, ""));
    }
}

#[test]
fn refusals_name_the_cause_and_no_part_of_the_password() {
    let option = |options: &str| format!("{PLAIN}?{options}");
    for (text, cause) in [
        (" \r\n", "empty"),
        ("reader:Birch77@pg.test/store", "not a connection string"),
        (&"x".repeat(20_000), "16 KiB"),
        (&format!("'{PLAIN}"), "quote"),
        (&format!("A={PLAIN}\nB={PLAIN}"), "one line"),
        ("PGPASSWORD=Birch77 psql -h pg.test -U reader store", "command line"),
        ("postgres://reader:Birch@77tail", "missing the database"),
        ("postgres://reader:Birch77pg.test/store", "invalid port"),
        ("postgres://reader:77/Birch77pg.test/store", "`@` comes between"),
        ("postgres://reader:Birch77@pg.test:0/store", "invalid port"),
        ("postgres://reader:Birch77@/store", "missing the host"),
        ("postgres://:Birch77@pg.test/store", "missing user"),
        ("postgres://reader:Birch77@pg.test/store@eu", "two different hosts"),
        (&option("token=a@other.test/b"), "two different hosts"),
        ("postgres://pg.test/store?user=reader&note=Birch77@other.test/b", "two different hosts"),
        ("postgres://reader:Birch77@a.test:1,b.test:2/store", "several hosts"),
        ("postgres://reader:Birch77@%2Ftmp/store", "socket"),
        (&option("host=/run/postgresql"), "socket"),
        (&option("host=other.test"), "two different values for the host"),
        (&option("hostaddr=192.0.2.1"), "two different values for the host"),
        (&option("password=other"), "two different values for the password"),
        (&option("ssl=true&sslmode=disable"), "two different values for the sslmode"),
        (&option("sslmode=Birch77"), "unknown sslmode"),
        (&option("sslmode=disable&channel_binding=require"), "needs TLS"),
        (&option("sslrootcert=ca.pem"), "ca_certificate"),
        (&option("sslkey=key.pem"), "local file"),
        (&option("passfile=pgpass"), "local file"),
        ("service=store", "service"),
        (&option("options=-c%20role%3Dviewer"), "switches role"),
        (&option("schema=eu?password=Birch77"), "runs into"),
        ("postgres://reader@pg.test/store;password=Birch77", "runs into"),
        ("host=pg.test user=reader dbname= password=Birch77", "runs into"),
        ("host=pg.test user=reader password=Birch 77tail dbname=store", "not `key=value`"),
        ("host=pg.test user=reader password='Birch77", "closing quote"),
        ("Host=pg.test;Username=reader;Password=Birch;77tail;Database=store", "not `key=value`"),
        ("postgres://reader:Birch%0077@pg.test/store", "NUL"),
        ("postgres://reader:<db_password>@pg.test/store", "password is still a placeholder"),
        ("postgres://reader:******@pg.test/store", "password is still a placeholder"),
        ("postgres://reader:$PGPASSWORD@pg.test/store", "password is an unexpanded variable"),
        ("postgres://reader:%DB_PASS%@pg.test/store", "password is an unexpanded variable"),
        ("postgres://reader:Birch77@${{PGHOST}}/store", "host is an unexpanded variable"),
        ("Server=pg.test;Database=store;User Id=reader;Password=Birch77", "more than one engine"),
        ("Server=pg.test,1433;Database=store;User Id=reader;Password=Birch77", "SQL Server"),
        ("Server=my.test;Port=3306;Uid=reader;Pwd=Birch77", "not supported yet"),
        ("reader:Birch77@tcp(my.test)/store", "not supported yet"),
        ("mongodb://reader:Birch77@a.test,b.test/store", "MongoDB"),
        ("Birch77://pg.test", "unsupported engine"),
        ("https://pg.test", "web address"),
        ("prisma://pg.test", "Prisma"),
        ("sqlite::memory:", "must name a file"),
    ] {
        let problem = parse(text).expect_err(text);
        assert_eq!(problem.code, Code::ConnectionFailed);
        assert!(problem.detail.contains(cause), "{text}: {problem}");
        assert!(!problem.detail.contains("Birch") && !problem.detail.contains("77"), "{text}: {problem}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2_000, rng_seed: RngSeed::Fixed(5432), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_quoted_password_survives_every_syntax(password in "[ -~é☃]{1,24}", port in 1..=u16::MAX) {
        prop_assume!(settings::check_filled("password", &password).is_ok());
        let encoded = utf8_percent_encode(&password, NON_ALPHANUMERIC);
        let escaped = password.replace('\\', r"\\").replace('\'', r"\'");
        let doubled = password.replace('"', "\"\"");
        for text in [
            format!("postgres://reader:{encoded}@pg.test:{port}/store"),
            format!("jdbc:postgresql://pg.test:{port}/store?password={encoded}&user=reader"),
            format!("password='{escaped}' host=pg.test port={port} user=reader dbname=store"),
            format!("Password=\"{doubled}\";Host=pg.test;Port={port};Username=reader;Database=store;SslMode=Require"),
        ] {
            let target = parsed(&text);
            prop_assert_eq!(target.password().map(Secret::expose), Some(&*password));
            prop_assert_eq!((&*target.host, target.port, &*target.database), ("pg.test", Some(port), "store"));
        }
    }

    #[test]
    fn an_unencoded_password_is_read_exactly_or_refused(password in "(zq|7|[@/?#:=&;,.' ]){1,10}") {
        match parse(&format!("postgres://reader:{password}@pg.test/store?sslmode=require")) {
            Ok(target) => {
                prop_assert_eq!(target.location(), parsed(PLAIN).location());
                prop_assert_eq!(target.password().map(Secret::expose), Some(&*password));
            }
            Err(problem) => prop_assert!(problem.detail.contains("two different hosts"), "{}", problem),
        }
    }

    #[test]
    fn no_text_panics_or_is_quoted(text in "(postgres://|host=|user=|Host=|psql |zq|é|“|[@/?#:=&;,%'\"\\\\\\[\\] \n]){0,14}") {
        if let Err(problem) = parse(&text) {
            prop_assert!(!problem.detail.contains("zq"));
        }
    }
}
