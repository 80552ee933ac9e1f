//! The console's built files. `dist/` is committed, so building Askgate needs no Node.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{LazyLock, OnceLock};

use flate2::Compression;
use flate2::read::GzEncoder;
use include_dir::{Dir, include_dir};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/dist/assets");

pub struct Asset {
    pub media_type: &'static str,
    pub bytes: &'static [u8],
    gzipped: OnceLock<Vec<u8>>,
}

impl Asset {
    pub fn gzipped(&self) -> &[u8] {
        self.gzipped.get_or_init(|| {
            let mut gzipped = Vec::new();
            GzEncoder::new(self.bytes, Compression::default()).read_to_end(&mut gzipped).expect("memory can be read");
            gzipped
        })
    }
}

/// The one page, with the nonce that lets its style elements in.
pub fn page(style_nonce: &str) -> String {
    include_str!("dist/index.html").replace("STYLE_NONCE", style_nonce)
}

pub fn asset(name: &str) -> Option<&'static Asset> {
    static ASSETS: LazyLock<HashMap<&str, Asset>> = LazyLock::new(|| {
        let assets = FILES.files().filter_map(|file| {
            let media_type = mime_guess::from_path(file.path()).first_raw()?;
            Some((file.path().to_str()?, Asset { media_type, bytes: file.contents(), gzipped: OnceLock::new() }))
        });
        assets.collect()
    });
    ASSETS.get(name)
}
