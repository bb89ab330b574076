//! Runs `scr` in a scratch folder, and finds the files and outside tools that tests need.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Output;

use scr::spec::{Spec, file};
use serde_json::Value;

/// A scratch folder, removed when it is dropped.
pub struct Folder(tempfile::TempDir);

/// What a finished program left behind.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Folder {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// Copies a file of the project here.
    pub fn copy(&self, path: &str) -> &Folder {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
        self.write(source.file_name().unwrap().to_str().unwrap(), std::fs::read(&source).unwrap())
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn spec(&self, name: &str) -> Spec {
        file::open(&self.path(name)).unwrap().spec
    }

    /// The arguments are separated by spaces.
    pub fn scr(&self, arguments: &str) -> Ran {
        self.run(env!("CARGO_BIN_EXE_scr"), arguments.split_whitespace())
    }

    pub fn run<'a>(&self, program: &str, arguments: impl IntoIterator<Item = &'a str>) -> Ran {
        let mut command = assert_cmd::Command::new(program);
        command.current_dir(self.0.path()).args(arguments).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(ran: Output) -> Ran {
        let [output, errors] =
            [ran.stdout, ran.stderr].map(|it| String::from_utf8_lossy(&it).into());
        Ran { status: ran.status.code(), output, errors }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "{}{}", self.output, self.errors);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Ran {
        assert!(self.output.contains(text), "no `{text}` in:\n{}{}", self.output, self.errors);
        self
    }

    /// It could not run, and says each of these things on standard error.
    #[track_caller]
    pub fn refuses(self, texts: &[&str]) {
        let errors = self.exits(2).errors;
        texts.iter().for_each(|text| assert!(errors.contains(text), "no `{text}` in:\n{errors}"));
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.output).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }
}

pub fn project_file(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

pub fn case(name: &str) -> String {
    project_file(&format!("tests/cases/{name}.ron"))
}

pub fn sample(name: &str) -> String {
    project_file(&format!("sample_specs/{name}/{name}.ron"))
}

/// A specification with every field and dictionary of format 2.
pub fn everything() -> String {
    project_file("tests/inputs/everything.ron")
}

/// The name and text of every case of format 1.
pub fn cases() -> Vec<(String, String)> {
    let cases = specifications_in("tests/cases");
    assert!(cases.len() > 50, "the cases are missing");
    cases
}

/// The name and text of every case of format 2, and of [`everything`].
pub fn cases_of_format_2() -> Vec<(String, String)> {
    let mut cases = specifications_in("tests/cases2");
    assert!(cases.len() > 10, "the cases are missing");
    cases.push(("everything".into(), everything()));
    cases
}

fn specifications_in(folder: &str) -> Vec<(String, String)> {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut found = Vec::new();
    for file in files.flatten().map(|entry| entry.file_name().into_string().unwrap()) {
        if let Some(name) = file.strip_suffix(".ron") {
            found.push((name.to_string(), project_file(&format!("{folder}/{file}"))));
        }
    }
    found.sort();
    found
}

pub fn parse(text: &str) -> Spec {
    scr::spec::read(text).unwrap_or_else(|error| panic!("{error} in:\n{text}")).0
}

pub fn skip(test: &str, reason: &str) {
    // Written directly, since the test harness would hide `eprintln!`.
    let _ = writeln!(std::io::stderr(), "skipped {test}: {reason}");
}

/// The first of these programs that is on `PATH`. If none is, says that `test` is skipped.
pub fn optional_tool(names: &[&'static str], test: &str) -> Option<&'static str> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_installed = |name: &&str| {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(&path).any(|folder| folder.join(&file).is_file())
    };
    let found = names.iter().copied().find(is_installed);
    if found.is_none() {
        skip(test, &format!("`{}` is not on PATH", names[0]));
    }
    found
}

/// As [`optional_tool`], for a tool that CI installs: there, a skip would hide a broken set-up.
pub fn tool(names: &[&'static str], test: &str) -> Option<&'static str> {
    let found = optional_tool(names, test);
    let is_required = std::env::var_os("SCR_REQUIRE_PEERS").is_some();
    assert!(
        found.is_some() || !is_required,
        "SCR_REQUIRE_PEERS is set, but `{}` is missing",
        names[0]
    );
    found
}
