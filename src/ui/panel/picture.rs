//! The picture behind the front panel, read on a worker.

use std::path::{Path, PathBuf};

use eframe::egui::{ColorImage, Context, TextureHandle, TextureOptions, Ui};

use crate::ui::document::Document;
use crate::ui::jobs::{Job, Task};
use crate::ui::kit::{one_line, status};
use crate::ui::theme::{Palette, icons};

const LARGEST_FILE: u64 = 32 << 20;

/// The picture that the document names, once it has been read.
#[derive(Default)]
pub struct Picture {
    path: Option<PathBuf>,
    task: Task<TextureHandle>,
}

impl Picture {
    pub fn update(&mut self, context: &Context, document: &Document) {
        let name = Some(document.spec().header().panel.picture.trim()).filter(|it| !it.is_empty());
        let path = name.map(|name| document.folder().unwrap_or(Path::new("")).join(name));
        if path != self.path {
            self.path.clone_from(&path);
            self.task = Task::default();
            if let Some(path) = path {
                let painter = context.clone();
                self.task.job = Some(Job::start(context, None, move |_| {
                    load(&painter, &path).map_err(|cause| format!("{}: {cause}", path.display()))
                }));
            }
        }
        self.task.poll();
    }

    pub fn texture(&self) -> Option<&TextureHandle> {
        self.task.value()
    }

    pub fn problem(&self, ui: &mut Ui) {
        if let Some(Err(cause)) = &self.task.result {
            let text = format!("The picture cannot be shown. {cause}");
            one_line(ui, status(icons::WARNING, &text, Palette::of(ui).caution));
        }
    }
}

fn load(context: &Context, path: &Path) -> Result<TextureHandle, Box<dyn std::error::Error>> {
    // The name comes from a document, and could be that of a device that never ends.
    let file = std::fs::metadata(path)?;
    if !file.is_file() || file.len() > LARGEST_FILE {
        return Err(format!("it must be a file of at most {} MB", LARGEST_FILE >> 20).into());
    }
    let pixels = eframe::icon_data::from_png_bytes(&std::fs::read(path)?)
        .map_err(|_| "it must be a PNG image")?;
    let size = [pixels.width as usize, pixels.height as usize];
    let most = context.input(|input| input.max_texture_side);
    if size[0].max(size[1]) > most {
        return Err(format!("this screen shows at most {most} pixels on a side").into());
    }
    let image = ColorImage::from_rgba_unmultiplied(size, &pixels.rgba);
    Ok(context.load_texture("front panel", image, TextureOptions::LINEAR))
}
