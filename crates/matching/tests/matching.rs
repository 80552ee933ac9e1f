//! Ranking and grouping, by spelling and with the real model that `scripts/test` fetches.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use askgate_matching::{Embedder, Entry, Index, MODEL_FILES, Ranking, group};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SHOP: [&str; 5] = [
    "Where is my order?|What's the status of my order|Has my order shipped yet|Track my delivery|When will my package arrive",
    "What is my balance?|How much do I owe|What's left to pay|Do I have an outstanding balance|Check my account balance",
    "How much does a product cost?|What is the price of this item|How much is it|Give me a price|What do you charge",
    "When is my next appointment?|What time is my appointment|Do I have anything booked|When am I due in|My upcoming visit",
    "Is a product in stock?|Do you have this available|How many are left in stock|Is it sold out|Can I buy this today",
];
const REWORDED: [&str; 5] = [
    "um, where's my order please",
    "tell me my balance",
    "how much does this product cost",
    "when's my appointment",
    "is that product still in stock",
];
const OFF_TOPIC: [&str; 7] = [
    "what's the weather like",
    "tell me a joke",
    "where is the bathroom",
    "what is my name",
    "hello",
    "12345",
    "天气怎么样",
];

fn model_folder() -> PathBuf {
    std::env::var_os("TEST_EMBEDDING_MODEL").expect("TEST_EMBEDDING_MODEL is not set: run scripts/test").into()
}

static MODEL: LazyLock<Arc<Embedder>> = LazyLock::new(|| Arc::new(Embedder::load(&model_folder()).unwrap()));

fn catalogue(questions: &[&str], phrasings: usize) -> Vec<Entry> {
    let texts = |question: &str| question.split('|').take(phrasings).map(str::to_owned).collect();
    questions.iter().map(|question| Entry { name: question.to_string(), texts: texts(question) }).collect()
}

fn both(entries: &[Entry]) -> [Index; 2] {
    [Index::quick(entries), Index::build(entries, Some(MODEL.clone()))]
}

fn answer(index: &Index, text: &str) -> Option<usize> {
    let ranking = index.rank(text);
    ranking.confident.then(|| ranking.matches[0].0)
}

#[test]
fn small_catalogues_take_rewordings_and_turn_away_the_rest() {
    for (questions, phrasings) in [(1, 1), (1, 5), (2, 1), (2, 5), (5, 1), (5, 5)] {
        for (model, index) in both(&catalogue(&SHOP[..questions], phrasings)).iter().enumerate() {
            let own = REWORDED.into_iter().take(questions).enumerate().map(|(entry, text)| (text, Some(entry)));
            for (text, expected) in own.chain(OFF_TOPIC.map(|text| (text, None))) {
                let case = format!("{text}: {questions}x{phrasings}, model {model}, {:?}", index.rank(text));
                assert_eq!(answer(index, text), expected, "{case}");
            }
        }
    }
}

#[test]
fn the_model_matches_meaning_without_shared_words() {
    let [lexical, semantic] = both(&catalogue(&SHOP, 5));
    assert_eq!(answer(&lexical, "my parcel hasn't come"), None);
    assert_eq!(answer(&semantic, "my parcel hasn't come"), Some(0));
}

#[test]
fn nothing_matches_nothing() {
    for index in both(&[]).into_iter().chain(both(&catalogue(&["", " |?"], 2))) {
        assert_eq!(index.rank("where is my order"), Ranking::default());
    }
    for index in both(&catalogue(&SHOP, 5)) {
        assert_eq!(index.rank(" ?! "), Ranking::default());
    }
}

#[test]
fn questions_that_share_a_phrasing_are_not_told_apart() {
    for index in both(&catalogue(&["My orders|Order history", "My orders|Latest order"], 2)) {
        assert_eq!(answer(&index, "my orders"), None);
        assert_eq!(answer(&index, "order history"), Some(0));
    }
}

#[test]
fn other_languages_match_by_spelling() {
    let titles = [
        "¿Dónde está mi pedido?",
        "Wie hoch ist mein Kontostand?",
        "Где мой заказ?",
        "我的订单在哪里",
        "配送状況を教えて",
    ];
    let index = Index::quick(&catalogue(&titles, 1));
    let reworded = [
        "donde esta mi pedido por favor",
        "mein KONTOSTAND bitte",
        "где же мой заказ",
        "请问我的订单在哪里",
        "配送状況を教えてください",
    ];
    for (entry, text) in reworded.into_iter().enumerate() {
        assert_eq!(answer(&index, text), Some(entry), "{text}");
    }
    for text in ["¿dónde está el baño?", "wie ist das Wetter", "какая погода"] {
        assert_eq!(answer(&index, text), None, "{text}");
    }
}

#[test]
fn only_the_opening_of_a_long_text_is_read() {
    let opening = "where is my order ".repeat(30);
    for index in both(&catalogue(&SHOP, 5)) {
        assert_eq!(index.rank(&(opening.clone() + &"balance ".repeat(100_000))), index.rank(&opening));
    }
}

#[test]
fn each_of_many_questions_is_found() {
    let entry = |number: usize| {
        let word: String = [number % 10, number / 10 % 10, number / 100]
            .map(|digit| ["ka", "lo", "mi", "nu", "pe", "ra", "si", "to", "vu", "ze"][digit])
            .concat();
        Entry { texts: vec![format!("list my {word}"), format!("latest {word}"), format!("find a {word}")], name: word }
    };
    let entries: Vec<_> = (0..500).map(entry).collect();
    let index = Index::quick(&entries);
    for (position, entry) in entries.iter().enumerate().step_by(7) {
        assert_eq!(answer(&index, &format!("find my {}", entry.name)), Some(position), "{}", entry.name);
    }
}

#[test]
fn a_missing_or_damaged_model_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for file in MODEL_FILES {
        let fault = || Embedder::load(folder.path()).err().unwrap().to_string();
        assert!(fault().contains(file), "{}", fault());
        fs::write(folder.path().join(file), "<html>").unwrap();
        assert!(fault().contains(file), "{}", fault());
        fs::copy(model_folder().join(file), folder.path().join(file)).unwrap();
    }
}

#[test]
fn like_wordings_are_grouped_with_the_most_typical_first() {
    let texts = [
        "can I change my delivery address",
        "can I change my password",
        "change my address",
        "what's the weather like",
        "Can I change my address?",
        "what is the weather",
        "",
    ];
    let groups = group(&texts);
    assert_eq!(groups[0][0], 4);
    let sorted = |mut members: Vec<usize>| {
        members.sort();
        members
    };
    assert_eq!(groups.into_iter().map(sorted).collect::<Vec<_>>(), [vec![0, 2, 4], vec![1], vec![3, 5], vec![6]]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn rankings_are_ordered_bounded_and_repeatable(
        questions in prop::collection::vec("[ab |]{0,60}|\\PC{0,30}", 0..30),
        text in "[ab ]{0,12}|\\PC{0,30}",
    ) {
        let questions: Vec<&str> = questions.iter().map(String::as_str).collect();
        let entries = catalogue(&questions, 99);
        let ranking = Index::quick(&entries).rank(&text);
        prop_assert!(ranking.matches.is_sorted_by(|a, b| a.1 >= b.1));
        prop_assert!(ranking.matches.iter().all(|(_, score)| (0.0..=1.0).contains(score)));
        prop_assert_eq!(ranking, Index::build(&entries, None).rank(&text));

        let mut grouped = group(&questions).concat();
        grouped.sort();
        prop_assert!(grouped.into_iter().eq(0..questions.len()));
    }
}
