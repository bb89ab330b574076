//! Pins how the main pages look. With `SCR_UPDATE_PICTURES` set, the pinned pictures are replaced.

use std::path::Path;

use eframe::egui::{Theme, vec2};
use image::{Rgba, RgbaImage};

use crate::folder::Folder;
use crate::renderer;
use crate::user::User;

/// Renderers shade edges differently, by up to this much in a channel.
const TOLERANCE: u8 = 48;
/// Fewer than a word takes.
const MOST_DIFFERING: usize = 40;

fn station(theme: Theme) -> User {
    let folder = Folder::with_station();
    // That row gets a note only if a search ends in time, which a busy machine may not manage.
    folder.write("spec.ron", folder.read("spec.ron").replace("@T(tHot[p])", "mReset WHEN tHot[p]"));
    let mut user = folder.open();
    user.window.set_size(vec2(1280.0, 720.0));
    user.window.ctx.set_theme(theme);
    user.settle();
    user
}

#[track_caller]
fn looks_like(user: &mut User, name: &str) {
    user.settle().send([]);
    let taken = match renderer::photograph(&user.window) {
        Ok(taken) => taken,
        Err(cause) => return eprintln!("skipped `{name}`: there is no renderer ({cause})"),
    };
    let file = format!("{name}.png");
    let pinned = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/window/pictures").join(&file);
    if std::env::var_os("SCR_UPDATE_PICTURES").is_some() {
        return taken.save(pinned).unwrap();
    }
    let wanted = image::open(&pinned).unwrap().into_rgba8();
    let count = differing(&taken, &wanted) + differing(&wanted, &taken);
    if count > MOST_DIFFERING {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
        taken.save(&kept).unwrap();
        panic!("{count} pixels of {} differ from {}", kept.display(), pinned.display());
    }
}

/// Counts the pixels of `a` that are like none at or next to their place in `b`, since renderers
/// may round an edge either way.
fn differing(a: &RgbaImage, b: &RgbaImage) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    let is_matched = |x: u32, y: u32, pixel: &Rgba<u8>| {
        let near = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)].into_iter();
        near.filter_map(|(dx, dy)| {
            b.get_pixel_checked(x.wrapping_add_signed(dx), y.wrapping_add_signed(dy))
        })
        .any(|other| pixel.0.iter().zip(other.0).all(|(a, b)| a.abs_diff(b) <= TOLERANCE))
    };
    let unequal = a.enumerate_pixels().zip(b.pixels()).filter(|((.., a), b)| a.0 != b.0);
    unequal.filter(|((x, y, pixel), _)| !is_matched(*x, *y, pixel)).count()
}

#[test]
fn a_section_in_both_themes() {
    for (theme, name) in [(Theme::Light, "section"), (Theme::Dark, "section-dark")] {
        looks_like(station(theme).click("mcPump[p], row 3, column 1"), name);
    }
}

#[test]
fn the_diagram_and_the_graph() {
    let mut user = station(Theme::Light);
    looks_like(user.click("Diagram"), "diagram");
    looks_like(user.click("Open Dependency graph").click("Node tHot["), "graph");
}

#[test]
fn the_overview_and_the_dictionaries() {
    let mut user = station(Theme::Light);
    looks_like(user.click("Open Overview"), "overview");
    looks_like(user.click("Open Variables"), "variables");
    looks_like(user.click("Review"), "requirements");
}

#[test]
fn the_simulator() {
    let mut user = station(Theme::Light);
    looks_like(user.click("Simulate").click("Send mStart[1]"), "simulator");
}
