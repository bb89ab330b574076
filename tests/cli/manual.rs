//! Runs the `scr` commands in the `sh` blocks of the README and the manual.

use std::fs;
use std::path::Path;

use crate::support::{Folder, sample};

#[test]
fn the_commands_in_the_manual_succeed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([root.join("README.md")]) {
        let (folder, text) = (Folder::new(), fs::read_to_string(page).unwrap());
        // The files that the pages speak of without showing them.
        folder.write("spec.ron", sample("cruise_control"));
        folder.write("variables.csv", "Name,Kind,Type,Initial\nHorn,Monitored,Boolean,false\n");
        folder.write("log.csv", "time,IgnOn,Throttle\n0,false,off\n10,true,off\n");
        folder.scr("export spec.ron --to xlsx --out book.xlsx").exits(0);
        let blocks = text.split("```sh").skip(1).filter_map(|rest| rest.split("```").next());
        for command in blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("scr ")) {
            let words = shlex::split(command).unwrap().into_iter();
            let arguments = words.map(|word| match word.starts_with("sample_specs/") {
                true => root.join(word).display().to_string(),
                false => word,
            });
            let arguments: Vec<_> = arguments.collect();
            folder.run(env!("CARGO_BIN_EXE_scr"), arguments.iter().map(String::as_str)).exits(0);
            count += 1;
        }
    }
    assert!(count >= 10, "only {count} commands were found");
}
