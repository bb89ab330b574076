//! Someone at the window, with a mouse and a keyboard, who reads it as a screen reader would.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use eframe::App;
use eframe::egui::{
    Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, Rect, ViewportEvent, ViewportId,
};
use egui_kittest::Harness;
use egui_kittest::kittest::NodeT;
use scr::spec::Spec;
use scr::ui::{Environment, Workbench};

/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(2);
/// Drawing more often than this, unasked, would take a core from the workers that are waited for.
const LONGEST_IDLE: Duration = Duration::from_millis(150);

/// The time from one frame to the next, by the window's clock.
const FRAME_SECONDS: f64 = 0.02;

pub struct User {
    pub window: Harness<'static, Workbench>,
    pub clipboard: String,
    /// Whether they sit through the opening of a file or a replay before they go on.
    pub is_patient: bool,
    /// Kept for as long as the window, which would notice its file going.
    pub folder: Option<Arc<tempfile::TempDir>>,
    /// By the window's clock, in seconds.
    time: f64,
    /// Whether a worker has asked for a frame.
    is_woken: Arc<AtomicBool>,
}

impl User {
    pub fn start(file: Option<&Path>, recovery_folder: Option<PathBuf>) -> User {
        let mut user =
            User::at_first_frame(file, Environment { recovery_folder, file_dialog: None });
        user.settle();
        user
    }

    pub fn at_first_frame(file: Option<&Path>, environment: Environment) -> User {
        let file = file.map(Path::to_path_buf);
        let window = Harness::builder()
            .with_size([1600.0, 1200.0])
            .with_step_dt(FRAME_SECONDS as f32)
            .build_eframe(|creation| {
                let workbench = Workbench::new(creation, environment, file);
                // Unoptimised, these take most of a test's time.
                creation.egui_ctx.all_styles_mut(|style| {
                    style.visuals.text_options.font_hinting = false;
                    style.visuals.text_options.subpixel_binning = false;
                });
                workbench
            });
        let time = window.ctx.input(|input| input.time);
        let is_woken = Arc::new(AtomicBool::new(false));
        let flag = is_woken.clone();
        window.ctx.set_request_repaint_callback(move |request| {
            flag.fetch_or(request.delay.is_zero(), Ordering::Relaxed);
        });
        User { window, clipboard: String::new(), is_patient: true, folder: None, time, is_woken }
    }

    pub fn with_file(file: &Path) -> User {
        User::start(Some(file), None)
    }

    pub fn with_sample(title: &str) -> User {
        let mut user = User::start(None, None);
        user.click(title).settle();
        user
    }

    pub fn spec(&self) -> &Spec {
        self.window.state().spec()
    }

    /// One frame, in which all the events arrive together.
    pub fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        let context = self.window.ctx.clone();
        let mut input = self.window.input_mut().take();
        input.events.extend(events);
        self.time += FRAME_SECONDS;
        input.time = Some(self.time);
        self.window.state_mut().raw_input_hook(&context, &mut input);
        *self.window.input_mut() = input;
        self.window.step();
        for command in &self.window.output().platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.clipboard.clone_from(text);
            }
        }
    }

    pub fn is_at_rest(&self) -> bool {
        self.window.output().viewport_output.values().all(|it| !it.repaint_delay.is_zero())
    }

    /// Hands over the events, and draws until the window stops asking for frames.
    pub fn send(&mut self, events: impl IntoIterator<Item = Event>) -> &mut User {
        self.frame(events);
        let started = Instant::now();
        loop {
            if self.is_at_rest() {
                if !(self.is_patient && self.window.state().is_waiting()) {
                    break;
                }
                self.idles();
            }
            assert!(started.elapsed() < PATIENCE, "the window never comes to rest");
            self.frame([]);
        }
        self
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, is_so: impl Fn(&User) -> bool) -> &mut User {
        let started = Instant::now();
        while !is_so(self.send([])) {
            let is_late = started.elapsed() > PATIENCE;
            assert!(!is_late, "waited in vain for {what}; on screen: {:#?}", self.labels());
            self.idles();
        }
        self
    }

    /// Until a worker asks for a frame, or a while has passed.
    fn idles(&self) {
        let started = Instant::now();
        std::thread::sleep(POLL);
        while !self.is_woken.swap(false, Ordering::Relaxed) && started.elapsed() < LONGEST_IDLE {
            std::thread::sleep(POLL);
        }
    }

    pub fn settle(&mut self) -> &mut User {
        self.wait_until("the workers", |user| !user.window.state().is_busy())
    }

    /// A tab or a line end in the text is that key.
    pub fn types(&mut self, text: &str) -> &mut User {
        self.send(typing(text))
    }

    /// Stops to read what is on screen.
    pub fn pauses(&mut self) -> &mut User {
        self.time += 2.0;
        self.send([])
    }

    /// Keys such as `Ctrl+Shift+S`, separated by spaces.
    pub fn press(&mut self, keys: &str) -> &mut User {
        self.send(keys.split(' ').flat_map(keystroke))
    }

    /// Clicks the close button of the window's frame, hard on the heels of `events`.
    pub fn asks_to_close(&mut self, events: impl IntoIterator<Item = Event>) -> &mut User {
        let viewport = self.window.input_mut().viewports.entry(ViewportId::ROOT).or_default();
        viewport.events.push(ViewportEvent::Close);
        self.send(events)
    }

    pub fn paste(&mut self, text: &str) -> &mut User {
        self.send([Event::Paste(text.into())])
    }

    pub fn run_command(&mut self, title: &str) -> &mut User {
        self.press("Ctrl+P").types(title).press("Enter")
    }

    /// Shows a table at the right of the page that is in front.
    pub fn opens_beside(&mut self, name: &str) -> &mut User {
        self.right_click(&format!("Open {name}")).click("Open beside")
    }

    fn widgets(&self) -> Vec<(String, Rect)> {
        let widgets = self.window.root().children_recursive().filter_map(|widget| {
            let node = widget.accesskit_node();
            let is_piece = node.role() == eframe::egui::accesskit::Role::TextRun;
            node.bounding_box().filter(|_| !is_piece)?;
            Some((node.label().or(node.value())?, widget.rect()))
        });
        widgets.collect()
    }

    pub fn labels(&self) -> Vec<String> {
        self.widgets().into_iter().map(|(label, _)| label).collect()
    }

    pub fn can_see(&self, text: &str) -> bool {
        self.labels().iter().any(|label| label.contains(text))
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut User {
        assert!(self.can_see(text), "`{text}` is not among {:#?}", self.labels());
        self
    }

    #[track_caller]
    pub fn does_not_see(&mut self, text: &str) -> &mut User {
        assert!(!self.can_see(text), "`{text}` is among {:#?}", self.labels());
        self
    }

    #[track_caller]
    pub fn waits_for(&mut self, text: &str) -> &mut User {
        self.wait_until(text, |user| user.can_see(text))
    }

    /// The first widget with just this label, or else the first whose label has it.
    #[track_caller]
    pub fn find(&self, label: &str) -> Pos2 {
        self.outline(label).center()
    }

    #[track_caller]
    pub fn outline(&self, label: &str) -> Rect {
        let widgets = self.widgets();
        let exact = widgets.iter().find(|(other, _)| other == label);
        let Some((_, rect)) = exact.or(widgets.iter().find(|(other, _)| other.contains(label)))
        else {
            panic!("`{label}` is not among {:#?}", self.labels());
        };
        *rect
    }

    #[track_caller]
    fn use_mouse(&mut self, label: &str, button: PointerButton, clicks: usize) -> &mut User {
        let position = self.find(label);
        self.use_mouse_at(position, button, clicks)
    }

    pub fn use_mouse_at(
        &mut self,
        position: Pos2,
        button: PointerButton,
        clicks: usize,
    ) -> &mut User {
        // Long enough after the last click not to double it.
        self.time += 0.7;
        self.frame([Event::PointerMoved(position)]);
        for pressed in [true, false].repeat(clicks) {
            self.frame([mouse_button(position, button, pressed)]);
        }
        self.send([Event::PointerGone])
    }

    pub fn drags(&mut self, from: Pos2, to: Pos2) -> &mut User {
        self.time += 0.7;
        self.frame([Event::PointerMoved(from)]);
        self.frame([mouse_button(from, PointerButton::Primary, true)]);
        for step in 1..=6 {
            self.frame([Event::PointerMoved(from.lerp(to, step as f32 / 6.0))]);
        }
        self.frame([mouse_button(to, PointerButton::Primary, false)]);
        self.send([]).send([Event::PointerGone])
    }

    /// Clicks a line of the list that is on top of everything else.
    #[track_caller]
    pub fn picks(&mut self, label: &str) -> &mut User {
        let (_, rect) = self.widgets().into_iter().rfind(|(other, _)| other == label).expect(label);
        self.use_mouse_at(rect.center(), PointerButton::Primary, 1)
    }

    /// Clicks the cell that is in the row of one widget and the column of another.
    #[track_caller]
    pub fn click_cell(&mut self, row: &str, column: &str) -> &mut User {
        let position = Pos2::new(self.find(column).x, self.find(row).y);
        self.use_mouse_at(position, PointerButton::Primary, 1)
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) -> &mut User {
        self.use_mouse(label, PointerButton::Primary, 1)
    }

    #[track_caller]
    pub fn double_click(&mut self, label: &str) -> &mut User {
        self.use_mouse(label, PointerButton::Primary, 2)
    }

    #[track_caller]
    pub fn right_click(&mut self, label: &str) -> &mut User {
        self.use_mouse(label, PointerButton::Secondary, 1)
    }
}

pub fn typing(text: &str) -> Vec<Event> {
    let events = text.chars().flat_map(|character| match character {
        '\t' => keystroke("Tab"),
        '\n' => keystroke("Enter"),
        other => vec![Event::Text(other.into())],
    });
    events.collect()
}

pub fn mouse_button(pos: Pos2, button: PointerButton, pressed: bool) -> Event {
    Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }
}

/// The events of a whole click.
pub fn click_at(position: Pos2) -> Vec<Event> {
    let button = |pressed| mouse_button(position, PointerButton::Primary, pressed);
    vec![Event::PointerMoved(position), button(true), button(false)]
}

pub fn keystroke(keys: &str) -> Vec<Event> {
    let name = keys.rsplit('+').next().unwrap();
    let key = Key::from_name(name).unwrap_or_else(|| panic!("no key is called `{name}`"));
    let [ctrl, shift, alt] = ["Ctrl+", "Shift+", "Alt+"].map(|held| keys.contains(held));
    let modifiers = Modifiers { ctrl, shift, alt, command: ctrl, mac_cmd: false };
    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
    vec![event(true), event(false)]
}
