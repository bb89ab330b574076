//! A scratch folder with a specification in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::user::User;

pub struct Folder(Arc<tempfile::TempDir>);

impl Folder {
    /// With a copy of one of the project's files, as `spec.ron`.
    pub fn with(source: &str) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap().into());
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
        folder.write("spec.ron", std::fs::read(source).unwrap());
        folder
    }

    /// A heater with one mode class, one output and one assertion.
    pub fn with_heater() -> Folder {
        Folder::with("tests/window/fixtures/heater.ron")
    }

    /// Three pumps as a family, in sections, with one overlap.
    pub fn with_station() -> Folder {
        Folder::with("tests/window/fixtures/station.ron")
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

    /// The text of every recovery copy.
    pub fn recovery_copies(&self) -> String {
        let files = std::fs::read_dir(self.path("recovery")).unwrap().flatten().map(|it| it.path());
        let copies = files.filter(|path| path.extension().is_some_and(|it| it == "ron"));
        copies.filter_map(|path| std::fs::read_to_string(path).ok()).collect()
    }

    pub fn open_with_recovery(&self) -> User {
        User::start(Some(&self.path("spec.ron")), Some(self.path("recovery")))
    }

    /// What a crash leaves is the recovery files as they are, with nobody holding their locks.
    pub fn after_crash(&self) -> User {
        std::fs::create_dir(self.path("crashed")).unwrap();
        for entry in std::fs::read_dir(self.path("recovery")).unwrap().flatten() {
            // A temporary file may have been renamed since it was listed.
            let _ = std::fs::copy(entry.path(), self.path("crashed").join(entry.file_name()));
        }
        User::start(None, Some(self.path("crashed")))
    }

    pub fn open(&self) -> User {
        let mut user = User::with_file(&self.path("spec.ron"));
        user.folder = Some(self.0.clone());
        user
    }
}
