//! Hands keys to the interface no faster than it can change between them.
//!
//! On a slow frame, a fast typist's `abc Tab def` arrives all at once. The Tab must have moved to
//! the next cell before `def` is seen, so each key that is not plain text gets a frame to itself.

use std::collections::VecDeque;

use eframe::egui::{Context, Event, Key, RawInput};

#[derive(Default)]
pub struct Pacing {
    waiting: VecDeque<Event>,
    /// Whether to let a frame pass, so that whatever the last key opened can take the focus.
    must_pause: bool,
}

impl Pacing {
    pub fn apply(&mut self, context: &Context, input: &mut RawInput) {
        let is_typing = |event: &mut Event| {
            matches!(
                event,
                Event::Key { .. } | Event::Text(_) | Event::Paste(_) | Event::Copy | Event::Cut
            )
        };
        self.waiting.extend(input.events.extract_if(.., is_typing));
        if !std::mem::take(&mut self.must_pause) {
            let plain = self.waiting.iter().take_while(|event| !is_decisive(event)).count();
            let has_text =
                self.waiting.iter().take(plain).any(|event| matches!(event, Event::Text(_)));
            let count = if has_text { plain } else { self.waiting.len().min(plain + 1) };
            self.must_pause = count > 0;
            input.events.extend(self.waiting.drain(..count));
        }
        if !self.waiting.is_empty() || self.must_pause {
            context.request_repaint();
        }
    }
}

fn is_decisive(event: &Event) -> bool {
    match event {
        Event::Key { pressed: true, key, modifiers, .. } => {
            let is_arrow =
                matches!(key, Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight);
            let is_named = key.symbol_or_name().chars().count() > 1;
            let is_control = is_named && !matches!(key, Key::Space | Key::Backspace);
            modifiers.command || modifiers.alt || is_arrow || is_control
        }
        Event::Key { .. } | Event::Text(_) => false,
        _ => true,
    }
}
