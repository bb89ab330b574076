//! Draws a frame with the window's own OpenGL painter, through EGL and with no display.

use std::error::Error;
use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui::epaint::ImageDelta;
use eframe::egui::{TextureId, TextureOptions};
use eframe::egui_glow::Painter;
use eframe::glow;
use egui_kittest::Harness;
use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::ContextAttributesBuilder;
use glutin::prelude::*;
use glutin::surface::{PbufferSurface, SurfaceAttributesBuilder};
use image::RgbaImage;
use scr::ui::Workbench;

/// All threads would share one EGL display.
static TURN: Mutex<()> = Mutex::new(());

pub fn photograph(window: &Harness<Workbench>) -> Result<RgbaImage, Box<dyn Error>> {
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let context = &window.ctx;
    let size = context.content_rect().size();
    let [width, height] = [size.x as u32, size.y as u32];

    // Mesa's software renderer gives the same picture on every machine.
    let is_software = |it: &Device| it.extensions().contains("EGL_MESA_device_software");
    let device = Device::query_devices()?.find(is_software).ok_or("Mesa is not installed")?;
    let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::PBUFFER);
    let attributes = SurfaceAttributesBuilder::<PbufferSurface>::new()
        .build(width.try_into()?, height.try_into()?);
    // SAFETY: no window's handle is passed, and the context stays current while `gl` is used.
    let (gl, _current, _surface) = unsafe {
        let display = Display::with_device(&device, None)?;
        let config = display.find_configs(template.build())?.next().ok_or("no configuration")?;
        let surface = display.create_pbuffer_surface(&config, &attributes)?;
        let wanted = ContextAttributesBuilder::new().build(None);
        let current = display.create_context(&config, &wanted)?.make_current(&surface)?;
        let gl = glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
        (gl, current, surface)
    };

    let mut painter = Painter::new(Arc::new(gl), "", None, false)?;
    let meshes = context.tessellate(window.output().shapes.clone(), 1.0);
    let glyphs = ImageDelta::full(context.fonts(|fonts| fonts.image()), TextureOptions::LINEAR);
    painter.set_texture(TextureId::default(), &glyphs);
    let ground = context.global_style().visuals.panel_fill;
    painter.clear([width, height], ground.to_normalized_gamma_f32());
    painter.paint_primitives([width, height], 1.0, &meshes);
    let picture = painter.read_screen_rgba([width, height]);
    painter.destroy();
    Ok(RgbaImage::from_raw(width, height, picture.as_raw().into()).ok_or("the wrong size")?)
}
