use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::TokenKind;
use crate::testing::seeded;

fn scrubber(passwords: &[&str], masked: &[&str]) -> Scrubber {
    let key = DigestKey::from([7; 32]);
    let passwords = passwords.iter().flat_map(|password| KnownValue::password(&key, password));
    Scrubber::new(key.clone(), passwords).with(masked.iter().map(|value| KnownValue::masked(&key, value).unwrap()))
}

/// What stands between « and » must become `label`, and the rest must stay.
fn assert_scrubs(scrubber: &Scrubber, label: &str, cases: &[&str]) {
    let marked = regex::Regex::new("(?s)«.*?»").unwrap();
    let wrong: Vec<_> = cases
        .iter()
        .map(|case| (case, scrubber.text(&case.replace(['«', '»'], "")).into_owned()))
        .filter(|(case, clean)| marked.replace_all(case, label) != *clean)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn scrub_turns(turns: &[&str]) -> Vec<String> {
    let mut turns: Vec<String> = turns.iter().map(|turn| turn.to_string()).collect();
    scrubber(&[], &[]).turns(&mut turns.iter_mut().collect::<Vec<_>>());
    turns
}

fn aloud(digits: &str, between: &str) -> String {
    let names = ["oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    digits.bytes().map(|digit| names[usize::from(digit - b'0')]).collect::<Vec<_>>().join(between)
}

#[test]
fn connection_strings_go_in_every_form() {
    let cases = [
        "use «postgres://ro:Fir@9/x#y?z@db.example.com:5432/shop?sslmode=require», please",
        "psql '«postgresql+asyncpg://ro:fir cone 9@[2001:db8::1]/shop»'",
        "export DATABASE_URL=\"«MySQL://ro:Fir9@db.example.com/shop»\"\r\nthanks",
        "(«mongodb+srv://ro:Fir9@cluster.example.com/shop»).",
        "«postgres://db.example.com:5432/shop» is down, mail ann@example.com",
        "«jdbc:postgresql://db.example.com/shop?user=ro&password=Fir%269» fails",
        "«jdbc:sqlserver://db.example.com;user=ro;password={Fir; 9};encrypt=true» fails",
        r"try «host=db.example.com port = 5433 user=ro password='it\'s 9 firs' sslmode=require» now",
        "try «password=Fir9 host=db.example.com» now",
        "try «Host=db.example.com;Username=ro;Password=\"Fir; 9\";SSL Mode=VerifyFull;Search Path=sales» now",
        "try «Server=tcp:db.example.com,1433;Initial Catalog=shop;User ID=ro;Password=fir cone 9;» now",
        "try «ro:F@ir%9@tcp(db.example.com:3306)/shop?tls=true» now",
        "try «ro:Fir9@db.example.com:5432/shop» or «https://ro:Fir/9@example.com/» or «sqlite:shop.db»",
    ];
    assert_scrubs(&scrubber(&[], &[]), CONNECTION_STRING, &cases);
}

#[test]
fn credentials_go_by_their_shape() {
    // Built here, so that secret scanners find no key in the source.
    let prefixes = ["sk-proj-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "AIza", "xoxb-", "eyJhbGci.e30."];
    let mut keys: Vec<String> = prefixes.iter().map(|prefix| format!("{prefix}{}", "aB3".repeat(12))).collect();
    keys.extend([format!("AKIA{}", "A2".repeat(8)), "aB3/C".repeat(8)]);
    keys.push(format!("-----BEGIN {0}-----\nabc\ndef\n-----END {0}-----", "RSA PRIVATE KEY"));
    keys.extend(
        [TokenKind::ApiKey, TokenKind::AgentKey, TokenKind::Conversation].map(|kind| kind.generate().expose().into()),
    );
    let keys: Vec<String> = keys.iter().map(|key| format!("it is «{key}», I think")).collect();
    let mut cases = vec![
        "Authorization: Bearer «8f3kq0zz» ok",
        "PGPASSWORD=«fir;9» psql",
        "DB_PASSWORD = «'fir cone'»\nDEBUG=1",
        r#"{"password": «"fir cone"», "a": 1}"#,
        "password: «Fir9cone»",
    ];
    cases.extend(keys.iter().map(String::as_str));
    assert_scrubs(&scrubber(&[], &[]), SECRET, &cases);
}

#[test]
fn known_passwords_go_unless_part_of_a_word() {
    let long = "x9".repeat(100);
    let cases = [
        "«Maple@42tail»",
        "it's \"«Maple@42tail»\", or («maple%4042tail»).",
        "密码是«Maple@42tail»吧",
        "try «it's 50% off!» then",
        "«ox» in a box of oxen",
        "Maple trees",
        &format!("a «{long}» b"),
    ];
    assert_scrubs(&scrubber(&["Maple@42tail", "it's 50% off!", "ox", "", &long], &[]), SECRET, &cases);
}

#[test]
fn card_numbers_go_typed_or_spoken() {
    let cases = [
        "«4111111111111111»",
        "use «4111 1111 1111 1111», «5555-5555-5555-4444» or «6011.1111.1111.1117».",
        "«3782 822463 10005» and «3056 930902 5904»",
        "card«4111111111111111» or «4222222222222»",
        "«4111 1111 1111 1111» 12/27 123",
        "order 48213 «4111 1111 1111 1111»",
        "0127 «378282246310005» 1234",
        "my card is «41111111111111111227»",
        "«411 111 111 111 1111»",
        "«Four oh one two, double eight double eight, um, triple eight 8, eighteen eighty-one» thanks",
        "«forty two forty two 4242 then four two four two dash 42 42»",
        "the card starts «4111 1111» and the rest is «1111 1111»",
        &format!("it's «{}» one two two eight", aloud("378282246310005", " ")),
    ];
    assert_scrubs(&scrubber(&[], &[]), CARD, &cases);
}

#[test]
fn a_card_read_out_across_turns_goes() {
    let read = scrub_turns(&["It's 4012 8888", "Go on, one moment.", "eight eight eight eight", "Yes", "1881, thanks"]);
    assert_eq!(read, [&format!("It's {CARD}"), "Go on, one moment.", CARD, "Yes", &format!("{CARD}, thanks")]);
    let repeated = scrub_turns(&["Your card?", "4012", "4012", "8888", "Yes", "8888", "8888", "1881", "1881"]);
    assert_eq!(repeated, ["Your card?", CARD, CARD, CARD, "Yes", CARD, CARD, CARD, CARD]);
    let unrelated = ["4012888888", "And the order number?", "881881"];
    assert_eq!(scrub_turns(&unrelated), unrelated);
}

#[test]
fn masked_values_go_however_they_are_said() {
    let known = ["123-45-6789", "ann.lee@example.com", "+1 (415) 555-0134", "85000.00", "Zoë Müller", "BO-77"];
    let cases = [
        "«123456789», «123 45 6789» or «one two three, forty five, six seven eight nine».",
        "«Ann.Lee@Example.com» is «ann dot lee at example dot com»",
        "«+14155550134», «(415) 555-0134», «four one five triple five oh one three four»",
        "$«85,000» or «85000.00» but not 185000",
        "«ZOË MÜLLER» has «b o double seven»",
        "it ends in 6789",
    ];
    assert_scrubs(&scrubber(&[], &known), MASKED, &cases);
    for short in ["", "42", "open", "false", "--- ---"] {
        assert_eq!(KnownValue::masked(&DigestKey::from([7; 32]), short), None);
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    let scrubber = scrubber(&["Maple42"], &["123-45-6789"]);
    for text in [
        "Order 4111111111111112 and order 1234567812345670 shipped at 2027-03-04 09:15:00.123456 (1772615700000).",
        "Orders 41111111, 11111111 and 112-1234567-1234567",
        "Call +49 151 2345 6787 or 411-111-1111, 111-111-0199.",
        "It went as 9400 4111 1111 1111 1111 22 and 1Z4111111111111111.",
        "41111111-1111-1111-8111-111111111111 at 41.111111, 11.111111 with 0.4111111111111111",
        "See https://example.com:8443/u/ann@example.com/orders?page=2&user=ann or mailto:ann@example.com",
        "I forgot my password: yesterday's is gone. The bearer certificates are a task-management-nightmare-again.",
        "Oh, one or two of the four hosts use Postgres: the server is slow, so user=ann port=left.",
        &format!("The tracking number is {}", aloud("77411111111111111122", " ")),
    ] {
        assert!(matches!(scrubber.text(text), Cow::Borrowed(_)), "{}", scrubber.text(text));
    }
}

#[test]
fn json_loses_secrets_in_values_and_keys() {
    let mut value = json!({"id": 7, "a": [{"card": 4111111111111111_u64}, "Maple42"], "Maple42": 1, "maple42": true});
    scrubber(&["Maple42"], &[]).json(&mut value);
    assert_eq!(value, json!({"id": 7, "a": [{"card": CARD}, SECRET], SECRET: 1, "[scrubbed:secret] 4": true}));
}

#[test]
fn a_stored_digest_works_under_its_own_key_only() {
    let stored = serde_json::to_string(&KnownValue::password(&DigestKey::from([1; 32]), "Maple42")).unwrap();
    let under = |key| Scrubber::new(DigestKey::from(key), serde_json::from_str::<Vec<KnownValue>>(&stored).unwrap());
    assert_eq!(under([1; 32]).text("Maple42"), SECRET);
    assert_eq!(under([2; 32]).text("Maple42"), "Maple42");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_card_survives_other_digits(body in "(4[0-9]|5[1-5])[0-9]{13}", before in "[0-8]{0,4}", after in "[0-9]{0,7}") {
        let card = (0..10).map(|check| format!("{body}{check}")).find(|card| issuers::passes_luhn(card.as_bytes())).unwrap();
        let typed = format!("{before} {} {} {} {} {after}", &card[..4], &card[4..8], &card[8..12], &card[12..]);
        for text in [typed, aloud(&format!("{before}{card}{after}"), ", ")] {
            let clean = scrubber(&[], &[]).text(&text).into_owned();
            let left = Reading::of(&clean).plain.bytes().filter(u8::is_ascii_digit).count();
            prop_assert!(left <= before.len() + after.len(), "{clean}");
        }
    }

    #[test]
    fn no_password_survives(password in r"[!-~é][ -~é]{4,30}[!-~é]", around in r#"[ "'(,.]"#) {
        let text = format!("so{around}{password}{around}ok");
        prop_assert!(!scrubber(&[&password], &[]).text(&text).contains(&password));
    }

    #[test]
    fn no_raw_password_survives_in_a_url(password in "[!-~]{1,30}") {
        let text = format!("use postgres://ro:{password}@db.example.com/shop now");
        prop_assert_eq!(scrubber(&[], &[]).text(&text), format!("use {CONNECTION_STRING} now"));
    }

    #[test]
    fn one_turn_is_scrubbed_as_a_text(text in r"(\PC|[0-9]{1,5}|[ .=;'+(]|pwd=|é|İ|double |forty |four |card |um ){0,60}") {
        let scrubber = scrubber(&["é", "4 4"], &["4444", "ééé"]);
        let mut turn = text.clone();
        scrubber.turns(&mut [&mut turn]);
        prop_assert_eq!(scrubber.text(&text), turn);
    }
}
