//! Hands keys and clicks to the interface in order, and no faster than it can change between them.
//!
//! On a slow frame, a fast typist's `abc Tab def` and a click arrive all at once. The Tab must have
//! moved to the next cell before `def` is seen, and `def` must be in it before the click leaves it.
//! So each click, and each key that is not plain text, gets a frame to itself.

use std::collections::VecDeque;

use eframe::egui::{Context, Event, Key, Modifiers, RawInput};

/// After this many seconds without a key, the next one is taken to be meant for a new dialog.
const PAUSE_IN_TYPING: f64 = 0.8;

/// The input that has yet to be seen.
#[derive(Default)]
pub struct Pacing {
    waiting: VecDeque<Event>,
    /// Whether to let a frame pass, so that whatever the last key opened can take the focus.
    must_pause: bool,
    /// Those held at the end of the queue.
    modifiers: Modifiers,
    guard: Guard,
}

/// Keeps keys that were meant for something else from answering a dialog.
#[derive(Clone, Copy, Default)]
enum Guard {
    #[default]
    Down,
    JustRaised,
    UpUntil(f64),
}

impl Pacing {
    /// While `is_held`, everything stays in the queue.
    pub fn apply(&mut self, context: &Context, input: &mut RawInput, is_held: bool) {
        for mut event in std::mem::take(&mut input.events) {
            read_as_digit(&mut event);
            if let Event::ModifiersChanged(modifiers) = event {
                self.modifiers = modifiers;
            }
            let is_echo =
                matches!(event, Event::Text(_)) && self.waiting.back().is_some_and(is_switch);
            if !is_echo && !self.is_alt_graph_chord(&event) {
                self.waiting.push_back(event);
            }
        }
        self.drop_stray_keys(input.time.unwrap_or_else(|| context.input(|input| input.time)));
        if !is_held && !std::mem::take(&mut self.must_pause) {
            input.events.extend(self.waiting.drain(..self.next_batch()));
            self.must_pause = input.events.iter().any(needs_pause);
        }
        if !self.is_idle() {
            context.request_repaint();
        }
    }

    /// Whether all that was typed and clicked has had its effect.
    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && !self.must_pause
    }

    /// Drops every key but Esc until the user has paused.
    pub fn raise_guard(&mut self) {
        self.guard = Guard::JustRaised;
    }

    pub fn lower_guard(&mut self) {
        self.guard = Guard::Down;
    }

    fn drop_stray_keys(&mut self, now: f64) {
        let until = match self.guard {
            Guard::JustRaised => now + PAUSE_IN_TYPING,
            Guard::UpUntil(until) if now < until => until,
            Guard::UpUntil(_) | Guard::Down => return self.lower_guard(),
        };
        // What follows Esc or a click is meant for whatever is there afterwards.
        let is_deliberate = |event: &Event| {
            matches!(event, Event::Key { key: Key::Escape, .. } | Event::PointerButton { .. })
        };
        let end = self.waiting.iter().position(is_deliberate).unwrap_or(self.waiting.len());
        let mut later = self.waiting.split_off(end);
        self.waiting.retain(|event| !is_typing(event));
        let has_typed = self.waiting.len() < end;
        self.waiting.append(&mut later);
        self.guard = Guard::UpUntil(if has_typed { now + PAUSE_IN_TYPING } else { until });
    }

    /// How many events can be seen in one frame.
    fn next_batch(&self) -> usize {
        let plain = self.waiting.iter().take_while(|event| !is_decisive(event)).count();
        let has_typing = self.waiting.iter().take(plain).any(is_typing);
        if has_typing { plain } else { self.waiting.len().min(plain + 1) }
    }

    /// Ctrl+Alt is AltGr on many keyboards, where it types `@`, `{` and accented letters. With a
    /// character's key it is never a shortcut, neither ours nor a text field's.
    fn is_alt_graph_chord(&self, event: &Event) -> bool {
        match event {
            Event::Key { key, pressed: true, modifiers, .. } => {
                modifiers.ctrl && modifiers.alt && is_character(*key)
            }
            Event::Copy | Event::Cut | Event::Paste(_) => self.modifiers.ctrl && self.modifiers.alt,
            _ => false,
        }
    }
}

/// On a French keyboard the digits need Shift, and their keys give `&é"'(-` without it. In a
/// shortcut they are still the digits that are printed on them.
fn read_as_digit(event: &mut Event) {
    if let Event::Key { key, physical_key: Some(physical), modifiers, .. } = event
        && (Key::Num0..=Key::Num9).contains(physical)
        && modifiers.command != modifiers.alt
        && !modifiers.shift
    {
        *key = *physical;
    }
}

/// Alt with 1 to 4 switches the workspace. The system sends the key's text as well, which must not
/// be typed into the cell that is selected there.
fn is_switch(event: &Event) -> bool {
    matches!(event, Event::Key { key, pressed: true, modifiers, .. }
        if modifiers.alt && !modifiers.ctrl && (Key::Num1..=Key::Num4).contains(key))
}

fn is_character(key: Key) -> bool {
    let is_arrow = matches!(key, Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight);
    matches!(key, Key::Space | Key::Quote | Key::IntlBackslash)
        || !is_arrow && key.symbol_or_name().chars().count() == 1
}

fn is_typing(event: &Event) -> bool {
    matches!(
        event,
        Event::Key { pressed: true, .. }
            | Event::Text(_)
            | Event::Ime(_)
            | Event::Paste(_)
            | Event::Copy
            | Event::Cut
    )
}

/// Whether it can change where the next input goes.
fn is_decisive(event: &Event) -> bool {
    match event {
        Event::Key { pressed: true, key, modifiers, .. } => {
            let is_for_text = is_character(*key)
                || matches!(key, Key::Backspace | Key::ShiftLeft | Key::ShiftRight | Key::AltRight);
            modifiers.command || modifiers.alt || !is_for_text
        }
        Event::PointerButton { .. } | Event::Paste(_) | Event::Copy | Event::Cut => true,
        _ => false,
    }
}

/// A press is followed by its release at once, so that slow frames do not undo a double click.
fn needs_pause(event: &Event) -> bool {
    is_typing(event) || matches!(event, Event::PointerButton { pressed: false, .. })
}
