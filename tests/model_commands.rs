//! `askgate model fetch` against a local hub, and `askgate evaluate matching`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use crate::support::*;

const FILES: [&str; 3] = ["config.json", "model.safetensors", "tokenizer.json"];

fn model() -> PathBuf {
    std::env::var_os("TEST_EMBEDDING_MODEL").expect("TEST_EMBEDDING_MODEL is not set: run scripts/test").into()
}

/// Standard output on success, standard error on failure.
fn run(site: &Site, arguments: &[&str]) -> Result<String, String> {
    let output = site.binary().env("RUST_LOG", "error").args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// Serves the real model as `test/whole`, and with faulty weights under other names.
fn hub() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let (name, file) = head[0].split(' ').nth(1).unwrap().split_once("/resolve/main/").unwrap();
            let (status, body, withheld) = match (name, file) {
                ("/test/absent", _) => (404, Vec::new(), 0),
                ("/test/cut", "model.safetensors") => (200, b"start".to_vec(), 100),
                ("/test/junk", "model.safetensors") => (200, b"<html>".to_vec(), 0),
                _ => (200, fs::read(model().join(file)).unwrap(), 0),
            };
            let length = body.len() + withheld;
            write!(client, "HTTP/1.1 {status} -\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n").unwrap();
            client.write_all(&body).unwrap();
        }
    });
    url
}

fn assert_holds_the_model(folder: &Path) {
    assert_eq!(fs::read_dir(folder).unwrap().count(), FILES.len());
    for file in FILES {
        assert!(fs::read(folder.join(file)).unwrap() == fs::read(model().join(file)).unwrap(), "{file} differs");
    }
}

#[test]
fn a_failed_fetch_names_its_cause_and_spares_the_earlier_model() {
    let (site, hub) = (Site::new(), hub());
    let fetch = |name| run(&site, &["model", "fetch", "--hub", &hub, "--name", name, "models/mine"]);
    fetch("test/whole").unwrap();
    assert_holds_the_model(&site.folder().join("models/mine"));
    let faults = [
        ("test/absent", "no such public model"),
        ("test/cut", "cannot fetch model.safetensors"),
        ("test/junk", "not a model that Askgate can run"),
        ("../up", "expected a name"),
    ];
    each(faults, |(name, cause)| assert_mentions(&fetch(name).unwrap_err(), &[cause]));
    assert_holds_the_model(&site.folder().join("models/mine"));
}

#[test]
fn the_evaluation_counts_right_wrong_and_rejected_rows() {
    let site = Site::new();
    let rows = [
        ("train", "a_order", "where is my order"),
        ("train", "b_balance", "what is my balance"),
        ("train", "c_price", "how much does it cost"),
        ("train", "d_stock", "is it in stock"),
        ("train", "e_visit", "when is my appointment"),
        ("test", "a_order", "where's my order"),
        ("test", "b_balance", "my balance please"),
        ("test", "c_price", "is it in stock"),
        ("test", "e_visit", "when's my appointment"),
        ("test", "weather", "will it rain tomorrow"),
    ];
    let lines = rows.map(|(split, intent, text)| json!({"split": split, "intent": intent, "text": text}).to_string());
    fs::write(site.folder().join("rows.jsonl"), lines.join("\n")).unwrap();
    let model = model();
    each([vec![], vec!["--embedding-model", model.to_str().unwrap()]], |flags| {
        let command = [vec!["evaluate", "matching", "--train", "rows.jsonl", "--test", "rows.jsonl"], flags].concat();
        serde_json::from_str::<Value>(&run(&site, &command).unwrap()).unwrap().has(json!({
            "intents": 5, "train_rows": 5, "test_rows": 4, "top1_percent": 75.0,
            "confident_percent": 100.0, "confident_precision_percent": 75.0,
            "held_out_intents": 1, "held_out_rejected_percent": 100.0,
            "unknown_intent_rows": 1, "unknown_intent_rejected_percent": 100.0,
        }));
    });

    fs::write(site.folder().join("bad.jsonl"), format!("{}\n{{\"text\": \"hello\"}}", lines[0])).unwrap();
    let fault = run(&site, &["evaluate", "matching", "--train", "bad.jsonl", "--test", "rows.jsonl"]).unwrap_err();
    assert_mentions(&fault, &["bad.jsonl", "missing field `intent`", "line 2"]);
}
