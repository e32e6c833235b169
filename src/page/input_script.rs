//! The `--input` file: what a user does once the page has loaded.

use std::collections::VecDeque;
use std::time::Duration;

use kurbo::{Point, Vec2};

use super::input::{Action, Button, Input, Key, Modifiers};
use super::input_log::{InputLog, ViewportChange};
use crate::canvas::Viewport;
use crate::time::PageTime;

/// A hand takes a few frames to reach its target...
const BEFORE_CLICK: Duration = Duration::from_millis(50);
/// ...and a key stays down long enough for a zero timer to run.
const BETWEEN_KEY_EVENTS: Duration = Duration::from_millis(2);

const ACTIONS: [&str; 13] = [
    "click",
    "move",
    "drag",
    "mousedown",
    "mouseup",
    "wheel",
    "key",
    "keydown",
    "keyup",
    "type",
    "blur",
    "focus",
    "wait",
];
const NAMED_KEYS: &str = "Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown ArrowLeft ArrowRight \
    ArrowUp ArrowDown CapsLock F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12";
const MODIFIER_KEYS: [&str; 4] = ["Shift", "Control", "Alt", "Meta"];
/// The keys of a US layout that are not letters, by code: plain, then shifted.
const SYMBOL_KEYS: &str = "Digit1:1! Digit2:2@ Digit3:3# Digit4:4$ Digit5:5% Digit6:6^ Digit7:7& Digit8:8* Digit9:9( \
    Digit0:0) Minus:-_ Equal:=+ BracketLeft:[{ BracketRight:]} Backslash:\\| Semicolon:;: Quote:'\" Comma:,< \
    Period:.> Slash:/? Backquote:`~";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Gesture {
    Move,
    Click,
    Drag,
}

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Wait(Duration),
    /// The pointer goes to a target. `place` names the line of the script.
    Point {
        gesture: Gesture,
        target: String,
        place: String,
    },
    Wheel(f64),
    MouseDown(Button),
    MouseUp(Button),
    Send(Action),
    /// Input from an earlier run, at the page time that it had then.
    Replay(Input),
    /// A viewport change from an earlier run.
    Resize(ViewportChange),
}

#[derive(Clone, Debug, Default)]
pub struct InputScript {
    steps: VecDeque<Step>,
    /// When the next step is due, once the script has started.
    due: Option<PageTime>,
    pointer: Point,
    /// The viewport that the replayed run started with.
    initial_viewport: Option<Viewport>,
}

impl InputScript {
    /// `file` names the script in error messages.
    pub fn parse(file: &str, text: &str) -> Result<Self, String> {
        let mut script = Self::default();
        for (index, line) in text.lines().enumerate() {
            let place = format!("{file}:{}", index + 1);
            script.parse_line(line.trim_start(), &place).map_err(|problem| format!("{place}: {problem}"))?;
        }
        Ok(script)
    }

    pub fn replaying(log: InputLog) -> Self {
        let mut viewport_changes = VecDeque::from(log.viewport_changes);
        let initial_viewport = viewport_changes.pop_front().map(|change| change.viewport);
        let mut steps = VecDeque::new();
        for input in log.events {
            while let Some(change) = viewport_changes.pop_front_if(|change| change.time <= input.arrived) {
                steps.push_back(Step::Resize(change));
            }
            steps.push_back(Step::Replay(input));
        }
        steps.extend(viewport_changes.into_iter().map(Step::Resize));
        Self { steps, initial_viewport, ..Self::default() }
    }

    pub fn initial_viewport(&self) -> Option<Viewport> {
        self.initial_viewport
    }

    /// Leaves the viewport to the caller.
    pub fn remove_viewport_changes(&mut self) {
        self.initial_viewport = None;
        self.steps.retain(|step| !matches!(step, Step::Resize(_)));
    }

    /// Whether the remaining steps depend on the replayed run's viewport.
    pub fn is_controlling_viewport(&self) -> bool {
        self.initial_viewport.is_some() && !self.is_finished()
    }

    /// Removes the next step if it is a viewport change that is due at `now`.
    pub fn take_due_viewport_change(&mut self, now: PageTime) -> Option<ViewportChange> {
        let &Step::Resize(change) = self.steps.front()? else { return None };
        self.steps.pop_front_if(|_| change.time <= now).map(|_| change)
    }

    fn parse_line(&mut self, line: &str, place: &str) -> Result<(), String> {
        let (action, text) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let argument = text.trim();
        let key = || {
            named_key(argument).ok_or_else(|| {
                format!("`{argument}` is not a key. Use one character, or a name such as Enter or ArrowLeft.")
            })
        };
        let point =
            |gesture| [Step::Wait(BEFORE_CLICK), Step::Point { gesture, target: argument.into(), place: place.into() }];
        match action.to_ascii_lowercase().as_str() {
            "" => {}
            "blur" | "focus" if !argument.is_empty() => return Err(format!("`{action}` takes no argument.")),
            "blur" => self.send(Action::Blur),
            "focus" => self.send(Action::Focus),
            name if ACTIONS.contains(&name) && text.is_empty() => {
                return Err(format!("`{action}` needs something after it."));
            }
            "click" => self.steps.extend(point(Gesture::Click)),
            "move" => self.steps.extend(point(Gesture::Move)),
            "drag" => self.steps.extend(point(Gesture::Drag)),
            "mousedown" => self.steps.extend([Step::Wait(BEFORE_CLICK), Step::MouseDown(parse_button(argument)?)]),
            "mouseup" => self.steps.extend([Step::Wait(BEFORE_CLICK), Step::MouseUp(parse_button(argument)?)]),
            "wheel" => {
                let pixels = argument.parse().ok().filter(|pixels: &f64| pixels.is_finite());
                self.steps
                    .push_back(Step::Wheel(pixels.ok_or_else(|| format!("`{argument}` is not a number of pixels."))?));
            }
            "key" => self.press(key()?),
            "keydown" => self.send(Action::KeyDown(key()?)),
            "keyup" => self.send(Action::KeyUp(key()?)),
            "type" => text.chars().for_each(|character| self.press(character_key(character))),
            "wait" => {
                let wait = argument.parse().ok().and_then(|ms: f64| Duration::try_from_secs_f64(ms / 1000.0).ok());
                let wait = wait.ok_or_else(|| format!("`{argument}` is not a number of milliseconds."))?;
                self.steps.push_back(Step::Wait(wait));
            }
            _ => return Err(format!("`{action}` is not an action. Use {}.", ACTIONS.join(", "))),
        }
        Ok(())
    }

    fn press(&mut self, key: Key) {
        self.send(Action::KeyDown(key.clone()));
        self.send(Action::KeyUp(key));
    }

    fn send(&mut self, action: Action) {
        self.steps.extend([Step::Wait(BETWEEN_KEY_EVENTS), Step::Send(action)]);
    }

    pub fn is_finished(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether a click or a key is still to come.
    pub fn has_presses(&self) -> bool {
        self.steps.iter().any(|step| match step {
            Step::Send(action) | Step::Replay(Input { action, .. }) => action.is_press().is_some(),
            Step::Point { gesture, .. } => *gesture != Gesture::Move,
            Step::MouseDown(_) | Step::MouseUp(_) => true,
            Step::Wait(_) | Step::Wheel(_) | Step::Resize(_) => false,
        })
    }

    /// When to call [`Self::advance`] next, if it has been called before.
    pub fn due(&self) -> Option<PageTime> {
        match self.steps.front()? {
            Step::Replay(input) => self.due.map(|_| input.arrived),
            Step::Resize(change) => self.due.map(|_| change.time),
            _ => self.due,
        }
    }

    /// Takes one step if it is due, and returns the input that it makes. Input is dated when it was
    /// due, since a user does not wait for a busy page.
    pub fn advance(
        &mut self,
        now: PageTime,
        locate: impl FnOnce(&str) -> Result<Point, String>,
    ) -> Result<Vec<Input>, String> {
        self.due.get_or_insert(now);
        let arrived = self.due().unwrap_or(now);
        let actions = match self.steps.pop_front_if(|step| arrived <= now && !matches!(step, Step::Resize(_))) {
            None | Some(Step::Resize(_)) => vec![],
            Some(Step::Wait(wait)) => {
                self.due = Some(arrived + wait);
                vec![]
            }
            Some(Step::Replay(first)) => {
                // All that piled up behind a long task joins the queue together, as it did then.
                let due = |step: &mut Step| matches!(step, Step::Replay(input) if input.arrived <= now);
                let rest = std::iter::from_fn(|| self.steps.pop_front_if(due));
                let rest = rest.filter_map(|step| if let Step::Replay(input) = step { Some(input) } else { None });
                return Ok([first].into_iter().chain(rest).collect());
            }
            Some(Step::Send(action)) => vec![action],
            Some(Step::MouseDown(button)) => vec![Action::PointerDown(self.pointer, button)],
            Some(Step::MouseUp(button)) => vec![Action::PointerUp(self.pointer, button)],
            Some(Step::Wheel(pixels)) => vec![Action::Wheel(self.pointer, Vec2::new(0.0, pixels))],
            Some(Step::Point { gesture, target, place }) => {
                let at = coordinates(&target)
                    .map_or_else(|| locate(&target), Ok)
                    .map_err(|problem| format!("{place}: {problem}"))?;
                let (from, button) = (std::mem::replace(&mut self.pointer, at), Button::Primary);
                match gesture {
                    Gesture::Move => vec![Action::PointerMove(at)],
                    Gesture::Click => {
                        vec![Action::PointerMove(at), Action::PointerDown(at, button), Action::PointerUp(at, button)]
                    }
                    Gesture::Drag => {
                        vec![Action::PointerDown(from, button), Action::PointerMove(at), Action::PointerUp(at, button)]
                    }
                }
            }
        };
        Ok(actions
            .into_iter()
            .map(|action| Input { action, modifiers: Modifiers::default(), arrived, is_scripted: true })
            .collect())
    }
}

/// As in `120,80`, which no selector is.
fn coordinates(target: &str) -> Option<Point> {
    let (x, y) = target.split_once(',')?;
    Some(Point::new(x.trim().parse().ok()?, y.trim().parse().ok()?)).filter(|point| point.is_finite())
}

fn parse_button(name: &str) -> Result<Button, String> {
    match name.to_ascii_lowercase().as_str() {
        "left" => Ok(Button::Primary),
        "middle" => Ok(Button::Auxiliary),
        "right" => Ok(Button::Secondary),
        _ => Err(format!("`{name}` is not a mouse button. Use left, middle or right.")),
    }
}

fn named_key(name: &str) -> Option<Key> {
    if let Ok(character) = name.parse() {
        return Some(character_key(character));
    }
    if name.eq_ignore_ascii_case("Space") {
        return Some(character_key(' '));
    }
    let key = NAMED_KEYS.split_whitespace().chain(MODIFIER_KEYS).find(|key| key.eq_ignore_ascii_case(name))?;
    let side = if MODIFIER_KEYS.contains(&key) { "Left" } else { "" };
    Some(Key::new(key.into(), format!("{key}{side}"), false))
}

fn character_key(character: char) -> Key {
    let code = match character {
        ' ' => "Space".into(),
        'a'..='z' | 'A'..='Z' => format!("Key{}", character.to_ascii_uppercase()),
        _ => {
            let mut keys = SYMBOL_KEYS.split_whitespace().filter_map(|entry| entry.split_once(':'));
            keys.find(|(_, symbols)| symbols.contains(character)).map_or("", |(code, _)| code).into()
        }
    };
    Key::new(character.into(), code, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_line_is_named() {
        let problem = |text| InputScript::parse("a.input", text).unwrap_err();
        assert!(problem("click #a\r\n\r\npress x").starts_with("a.input:3: `press` is not an action"));
        assert!(problem("wait -5").starts_with("a.input:1: `-5` is not a number"));
        assert!(problem("key Entr").contains("`Entr` is not a key"));
        assert!(problem("click").contains("needs something"));
        assert!(problem("mousedown top").contains("`top` is not a mouse button"));
        assert!(problem("focus #name").contains("takes no argument"));
    }

    #[test]
    fn keys_get_their_codes() {
        let code = |name| named_key(name).unwrap().code;
        assert_eq!([code("a"), code(":"), code("space"), code("shift")], ["KeyA", "Semicolon", "Space", "ShiftLeft"]);
    }
}
