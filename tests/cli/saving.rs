//! `scr fmt`, and how a file is replaced.

use crate::support::{Folder, cases, parse, sample};

const COMMENTED: &str = r#"// Above the file
Spec( // Beside the opening
    format: 1,
    name: "Not // a comment", /* Beside /* the */ name */
    variables: [
        // Above an entry
        (name: "m", kind: Monitored), // Beside an entry
        // At the end of a list
    ],
    tables: [
        // Above a table
        EventTable(
            defines: "c", // Beside a field
            rows: [
                (cells: ["@T(m')"]), // Beside a row
            ],
        ),
    ],
)
// Below the file
"#;

#[test]
fn formatting_keeps_comments_where_they_were() {
    let (folder, untidy) = (Folder::new(), COMMENTED.replace("    ", " ").replace(": ", " :  "));
    folder.write("spec.ron", &untidy).scr("fmt spec.ron --check").exits(1);
    assert_eq!(folder.read("spec.ron"), untidy);
    folder.scr("fmt spec.ron").exits(0);
    assert_eq!(folder.read("spec.ron"), COMMENTED);
    folder.scr("fmt spec.ron --check").exits(0);
}

#[test]
fn a_comment_between_any_two_tokens_is_kept() {
    let is_outside_text = |at: usize| {
        let line = COMMENTED[..at].rsplit('\n').next().unwrap();
        line.matches('"').count().is_multiple_of(2) && !line.contains('/')
    };
    let gaps = COMMENTED.match_indices(['(', ')', '[', ']', ',', ':']).map(|(at, _)| at);
    for at in gaps.filter(|at| is_outside_text(*at)).flat_map(|at| [at, at + 1]) {
        for comment in ["/* extra */", "// extra\n"] {
            let text = format!("{}{comment}{}", &COMMENTED[..at], &COMMENTED[at..]);
            let saved = scr::spec::write(&parse(&text));
            assert_eq!(saved.matches("extra").count(), 1, "{text}");
            assert_eq!(saved.matches("Beside").count(), 5, "{text}");
            assert_eq!(scr::spec::write(&parse(&saved)), saved, "{text}");
        }
    }
}

#[test]
fn formatting_any_case_keeps_it_and_is_idempotent() {
    for (name, text) in cases() {
        let saved = scr::spec::write(&parse(&text));
        assert_eq!(parse(&saved), parse(&text), "{name}");
        assert_eq!(scr::spec::write(&parse(&saved)), saved, "{name}");
    }
}

#[test]
fn files_from_other_editors_are_read() {
    let marked = format!("\u{feff}{}", COMMENTED.replace('\n', "\r\n"));
    let wide = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    for content in [marked.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        let folder = Folder::new();
        folder.write("spec.ron", content).scr("fmt spec.ron").exits(0);
        assert_eq!(folder.read("spec.ron"), COMMENTED);
    }
}

#[test]
fn a_read_only_file_is_left_alone() {
    let (folder, untidy) = (Folder::new(), sample("safety_injection").replace("    ", ""));
    let path = folder.write("spec.ron", &untidy).path("spec.ron");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    folder.scr("fmt spec.ron").refuses(&["spec.ron", "read-only"]);
    assert_eq!(folder.read("spec.ron"), untidy);
}

#[cfg(unix)]
#[test]
fn saving_follows_links_keeps_permissions_and_leaves_nothing_behind() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let real = folder.write("real.ron", COMMENTED.replace("    ", "")).path("real.ron");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.ron", folder.path("link.ron")).unwrap();
    folder.scr("fmt link.ron").exits(0);
    assert!(folder.path("link.ron").is_symlink());
    assert_eq!(folder.read("real.ron"), COMMENTED);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(std::fs::read_dir(folder.path(".")).unwrap().count(), 2);
}

/// A limit on the size of files stands in for a disk that fills up half-way.
#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_loses_nothing() {
    let (folder, untidy) = (Folder::new(), sample("safety_injection").replace("    ", ""));
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" fmt spec.ron";
    folder.write("spec.ron", &untidy);
    folder.run("sh", ["-c", script, env!("CARGO_BIN_EXE_scr")]).refuses(&["cannot write spec.ron"]);
    assert_eq!(folder.read("spec.ron"), untidy);
    assert_eq!(std::fs::read_dir(folder.path(".")).unwrap().count(), 1);
}

#[test]
fn attributes_are_kept() {
    let attributes =
        "// First\n#![type = \"scr::Spec\"] /* Between */\n#![schema = \"./a//b/*.ron\"]\n";
    let text = format!("{attributes}{COMMENTED}");
    let folder = Folder::new();
    folder.write("spec.ron", text.replace("    ", "")).scr("fmt spec.ron").exits(0);
    assert_eq!(folder.read("spec.ron"), text);
}

#[test]
fn whatever_ron_allows_for_a_key_or_a_string_is_read() {
    let spelt = r##"(format: 1, name: r#"a "// b"#, description: "\x41\xc3\xa9\u{2264}" /* c */,
        variables: [(kind: Term /* d */, r#type: "Boolean")], tables: [EventTable /* e */ ( )]) // f"##;
    let saved = r#"Spec(
    format: 1,
    name: "a \"// b",
    description: "Aé≤", /* c */
    variables: [
        /* d */
        (kind: Term, type: "Boolean"),
    ],
    tables: [
        /* e */
        EventTable(
        ),
    ],
) // f
"#;
    assert_eq!(scr::spec::write(&parse(spelt)), saved);
}

#[cfg(target_os = "linux")]
#[test]
fn saving_keeps_the_access_list_and_attributes_and_inherits_none() {
    /// Linux's form of a list in which user 1234 may read, and the file's group may not.
    fn access_list() -> Vec<u8> {
        let entries = [
            (0x01, 6, u32::MAX),
            (0x02, 4, 1234),
            (0x04, 0, u32::MAX),
            (0x10, 4, u32::MAX),
            (0x20, 0, u32::MAX),
        ];
        let entry = |(tag, rights, id): (u16, u16, u32)| {
            [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
        };
        [2_u32.to_le_bytes().to_vec(), entries.map(entry).concat()].concat()
    }
    const ACCESS: &str = "system.posix_acl_access";
    let (folder, untidy) = (Folder::new(), COMMENTED.replace("    ", ""));
    let listed = folder.write("listed.ron", &untidy).path("listed.ron");
    let plain = folder.write("plain.ron", &untidy).path("plain.ron");
    let set_up = xattr::set(&listed, ACCESS, &access_list())
        .and_then(|()| xattr::set(&listed, "user.reviewed", b"yes"))
        .and_then(|()| xattr::set(folder.path("."), "system.posix_acl_default", &access_list()));
    if let Err(cause) = set_up {
        return crate::support::skip("the test of access lists", &cause.to_string());
    }
    folder.scr("fmt listed.ron").exits(0).prints("reformatted");
    folder.scr("fmt plain.ron").exits(0).prints("reformatted");
    assert_eq!(xattr::get(&listed, ACCESS).unwrap(), Some(access_list()));
    assert_eq!(xattr::get(&listed, "user.reviewed").unwrap(), Some(b"yes".into()));
    assert_eq!(xattr::get(&plain, ACCESS).unwrap(), None);
}
