//! The window's modules import one another in one direction.

use std::fs;
use std::path::Path;

/// The modules of `ui` that a file names. `depth` is how many `super`s lead there.
fn imports(file: &Path, depth: usize) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let relative = format!("use {}", "super::".repeat(depth));
    let mut names = Vec::new();
    for prefix in ["crate::ui::", &relative] {
        for path in text.split(prefix).skip(1) {
            let list = path.strip_prefix('{').map_or(path, |rest| rest.split('}').next().unwrap());
            let items = list.split(',').take(if path.starts_with('{') { usize::MAX } else { 1 });
            let is_name = |it: &char| it.is_alphanumeric() || *it == '_';
            names.extend(items.map(|it| it.trim().chars().take_while(is_name).collect::<String>()));
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn each_module_imports_only_from_the_groups_above_it() {
    let ui = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/ui");
    let mut above = Vec::new();
    let root = fs::read_to_string(ui.join("mod.rs")).unwrap();
    for group in root.split("\n\n") {
        let modules = group.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
        let modules: Vec<_> = modules.collect();
        for module in &modules {
            let files = match fs::read_dir(ui.join(module)) {
                Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
                Err(_) => vec![ui.join(format!("{module}.rs"))],
            };
            for file in files {
                let is_nested = file.parent() != Some(&ui) && !file.ends_with("mod.rs");
                for name in imports(&file, if is_nested { 2 } else { 1 }) {
                    let is_allowed = name == *module || above.contains(&name.as_str());
                    assert!(is_allowed, "{} imports `{name}`", file.display());
                }
            }
        }
        above.extend(modules);
    }
    assert_eq!(above.len() + 1, fs::read_dir(ui).unwrap().count());
}
