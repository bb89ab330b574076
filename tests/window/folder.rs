//! A scratch folder with a specification in it.

use std::path::{Path, PathBuf};

use crate::user::User;

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// With a copy of one of the project's files, as `spec.ron`.
    pub fn with(source: &str) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
        folder.write("spec.ron", std::fs::read(source).unwrap());
        folder
    }

    pub fn with_case(name: &str) -> Folder {
        Folder::with(&format!("tests/cases/{name}.ron"))
    }

    pub fn with_sample(name: &str) -> Folder {
        Folder::with(&format!("sample_specs/{name}/{name}.ron"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn open(&self) -> User {
        User::with_file(&self.path("spec.ron"))
    }
}
