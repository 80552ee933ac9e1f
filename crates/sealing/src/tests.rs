use std::io::ErrorKind;

use askgate_domain::{Secret, WorkspaceId};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;
use crate::envelope::Envelope;

fn wait<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future)
}

fn key_file(text: &[u8]) -> std::io::Result<KeyFile> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), text).unwrap();
    KeyFile::open(file.path())
}

fn key_text(letter: &str) -> String {
    format!("{}A=", letter.repeat(42))
}

fn sealer(letter: &str) -> Sealer {
    Sealer::new(key_file(key_text(letter).as_bytes()).unwrap())
}

fn workspace(id: &str) -> WorkspaceId {
    id.to_owned().into()
}

fn context(workspace_id: &str, connection_id: &str) -> Context {
    Context::connection(&workspace(workspace_id), &connection_id.to_owned().into())
}

fn workspace_key(id: &str) -> WorkspaceKey {
    let (sealer, id) = (sealer("a"), workspace(id));
    wait(sealer.open_workspace_key(&id, &wait(sealer.new_workspace_key(&id)).unwrap())).unwrap()
}

#[tokio::test]
async fn an_envelope_opens_only_for_its_owner_and_root_key() {
    let (own, secret) = (context("w1", "c1"), Secret::new("a secret"));
    let envelope = sealer("a").seal(&own, &secret).await.unwrap();
    assert_eq!(sealer("a").open(&own, &envelope).await, Ok(secret));
    assert_eq!(root_key_of(&envelope), Some(sealer("a").root_key_id()));
    assert!(!envelope.windows(8).any(|window| window == b"a secret"));
    assert_eq!(sealer("b").open(&own, &envelope).await, Err(SealError::Unopenable));
    let neighbours = [context("w2", "c1"), context("w1", "c2"), context("w1c", "1")];
    for other in neighbours.into_iter().chain([Context::workspace(&workspace("w1")), Context::installation()]) {
        assert_eq!(sealer("a").open(&other, &envelope).await, Err(SealError::Unopenable));
    }
}

#[tokio::test]
async fn each_value_has_its_own_data_key_and_both_layers_check_the_context() {
    let (root, own) = (key_file(key_text("a").as_bytes()).unwrap(), context("w1", "c1"));
    let mut keys = Vec::new();
    for _ in 0..2 {
        let bytes = sealer("a").seal(&own, &Secret::new("same")).await.unwrap();
        let envelope = Envelope::parse(&bytes).unwrap();
        let other = context("w1", "c2");
        assert!(root.unwrap_data_key(&other, envelope.wrapped_key).await.is_err());
        let key = root.unwrap_data_key(&own, envelope.wrapped_key).await.unwrap();
        let opens = |context: &Context| key.decrypt(&[envelope.header, &context.to_bytes()].concat(), envelope.body);
        assert!(opens(&own).is_ok() && opens(&other).is_err());
        keys.push(*key.expose());
    }
    assert_ne!(keys[0], keys[1]);
}

#[tokio::test]
async fn a_workspace_key_stays_in_its_workspace() {
    let sealer = sealer("a");
    let wrapped = sealer.new_workspace_key(&workspace("w1")).await.unwrap();
    assert!(sealer.open_workspace_key(&workspace("w2"), &wrapped).await.is_err());
    let first = sealer.open_workspace_key(&workspace("w1"), &wrapped).await.unwrap();
    let again = sealer.open_workspace_key(&workspace("w1"), &wrapped).await.unwrap();
    assert_eq!(*again.open("query", "q1", &first.seal("query", "q1", b"text")).unwrap(), b"text");
    assert_eq!(first.digest("string", b"x"), again.digest("string", b"x"));
}

#[test]
fn workspace_seals_and_digests_are_bound_to_their_use() {
    let (key, other) = (workspace_key("w1"), workspace_key("w2"));
    let sealed = key.seal("query", "q1", b"text");
    for (key, purpose, object) in
        [(&other, "query", "q1"), (&key, "caller", "q1"), (&key, "query", "q2"), (&key, "queryq", "1")]
    {
        assert_eq!(key.open(purpose, object, &sealed), Err(SealError::Unopenable));
    }
    for different in [other.digest("a", b"bc"), key.digest("ab", b"c"), key.digest("b", b"bc"), key.digest("a", b"b")] {
        assert_ne!(key.digest("a", b"bc"), different);
    }
}

#[test]
fn a_key_file_is_private_and_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("root.key");
    assert_eq!(KeyFile::open(&path).err().unwrap().kind(), ErrorKind::NotFound);
    let created = KeyFile::create(&path).unwrap();
    assert_eq!(KeyFile::create(&path).err().unwrap().kind(), ErrorKind::AlreadyExists);
    assert_eq!(KeyFile::open(&path).unwrap().id(), created.id());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn a_key_file_survives_an_editor_but_not_damage() {
    let text = key_text("a");
    for saved in [format!("{text}\n"), format!("\u{FEFF}{text}\r\n\r\n")] {
        assert_eq!(key_file(saved.as_bytes()).unwrap().id(), sealer("a").root_key_id());
    }
    for damaged in [&b""[..], b"\xFF\xFE", &text.as_bytes()[4..], text.repeat(2).as_bytes()] {
        let error = key_file(damaged).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::InvalidData);
        assert!(
            error.to_string().contains("32 bytes as one line of base64") && !error.to_string().contains("aaaaaaaa")
        );
    }
}

fn damaged(sealed: &[u8], place: Index, flip: u8) -> [Vec<u8>; 3] {
    let place = place.index(sealed.len());
    let mut flipped = sealed.to_vec();
    flipped[place] ^= flip;
    [flipped, sealed[..place].to_vec(), [sealed, &[flip]].concat()]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_envelope_opens_whole_or_not_at_all(text: String, place: Index, flip in 1..=255_u8) {
        let (sealer, context, secret) = (sealer("a"), context("w1", "c1"), Secret::new(text));
        let envelope = wait(sealer.seal(&context, &secret))?;
        prop_assert_eq!(wait(sealer.open(&context, &envelope)), Ok(secret));
        for bytes in damaged(&envelope, place, flip) {
            prop_assert_eq!(wait(sealer.open(&context, &bytes)), Err(SealError::Unopenable));
        }
    }

    #[test]
    fn a_workspace_seal_opens_whole_or_not_at_all(plain: Vec<u8>, place: Index, flip in 1..=255_u8) {
        let key = workspace_key("w1");
        let sealed = key.seal("query", "q1", &plain);
        prop_assert_eq!(&*key.open("query", "q1", &sealed)?, &plain);
        for bytes in damaged(&sealed, place, flip) {
            prop_assert_eq!(key.open("query", "q1", &bytes), Err(SealError::Unopenable));
        }
    }
}
