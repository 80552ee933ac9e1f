//! The English words in the names of tables and columns.

const IRREGULAR: &[(&str, &str)] = &[
    ("person", "people"),
    ("child", "children"),
    ("man", "men"),
    ("woman", "women"),
    ("analysis", "analyses"),
    ("diagnosis", "diagnoses"),
    ("criterion", "criteria"),
    ("shelf", "shelves"),
    ("quiz", "quizzes"),
    ("status", "statuses"),
    ("bus", "buses"),
    ("bonus", "bonuses"),
    ("campus", "campuses"),
    ("alias", "aliases"),
    ("movie", "movies"),
    ("cookie", "cookies"),
    ("cache", "caches"),
    ("menu", "menus"),
    ("sku", "skus"),
];
const UNCOUNTED: &str = "staff series species news data media equipment feedback information stock sms gas personnel";

/// A word, then the ways in which it is shortened.
const ABBREVIATIONS: &[(&str, &[&str])] = &[
    ("account", &["acct", "accnt"]),
    ("accounts", &["accts"]),
    ("address", &["addr"]),
    ("amount", &["amt"]),
    ("answer", &["ans"]),
    ("appointment", &["appt"]),
    ("appointments", &["appts"]),
    ("balance", &["bal"]),
    ("currency", &["ccy"]),
    ("customer", &["cust"]),
    ("date", &["dt"]),
    ("department", &["dept"]),
    ("description", &["desc", "descr"]),
    ("employee", &["emp"]),
    ("master", &["mstr"]),
    ("member", &["mbr"]),
    ("name", &["nm"]),
    ("number", &["nbr"]),
    ("payment", &["pmt", "pymt"]),
    ("phone", &["phn"]),
    ("statement", &["stmt"]),
    ("transaction", &["txn", "trx"]),
    ("transactions", &["txns"]),
    ("transfer", &["xfer"]),
    ("user", &["usr"]),
];

/// The lower-case words of a snake_case, CamelCase or spaced name, with common abbreviations written out. A run of
/// digits is a word.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (at, &letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_alphanumeric()) {
        let before = if at == 0 { '_' } else { letters[at - 1] };
        let lower_follows = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let starts = !before.is_alphanumeric()
            || before.is_numeric() != letter.is_numeric()
            || (letter.is_uppercase() && (!before.is_uppercase() || lower_follows));
        match words.last_mut() {
            Some(word) if !starts => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    for word in &mut words {
        if let Some((whole, _)) = ABBREVIATIONS.iter().find(|(_, short)| short.contains(&word.as_str())) {
            *word = (*whole).to_owned();
        }
    }
    words
}

/// The singular of a lower-case noun; a singular stays as it is.
pub fn singular(word: &str) -> String {
    if let Some((one, _)) = IRREGULAR.iter().find(|(one, many)| word == *one || word == *many) {
        return (*one).to_owned();
    }
    let ends = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    if !word.ends_with('s') || word.len() < 3 || ends(&["ss", "us", "sis"]) || is_uncounted(word) {
        word.to_owned()
    } else if word.len() > 4 && word.ends_with("ies") {
        format!("{}y", &word[..word.len() - 3])
    } else if ends(&["sses", "shes", "ches", "xes", "statuses"]) {
        word[..word.len() - 2].to_owned()
    } else {
        word[..word.len() - 1].to_owned()
    }
}

/// The plural of a lower-case noun; a plural stays as it is.
pub fn plural(word: &str) -> String {
    let one = singular(word);
    if let Some((_, many)) = IRREGULAR.iter().find(|(irregular, _)| one == *irregular) {
        return (*many).to_owned();
    }
    match one.strip_suffix('y') {
        _ if one.is_empty() || is_uncounted(&one) => one,
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if one.ends_with(['s', 'x']) || one.ends_with("sh") || one.ends_with("ch") => format!("{one}es"),
        _ => format!("{one}s"),
    }
}

fn is_uncounted(word: &str) -> bool {
    UNCOUNTED.split(' ').any(|uncounted| uncounted == word)
}

/// The words of a name, each in the singular.
pub(super) fn nouns(name: &str) -> Vec<String> {
    words(name).iter().map(|word| singular(word)).collect()
}
