//! One drawing of the panels: what they all read, and what they leave for each other and the window.

use std::cell::RefCell;

use egui::Rect;
use rustc_hash::FxHashMap;

use super::commands::Command;
use super::rates::Rates;
use super::view::View;
use crate::explain::Names;
use crate::trace::{ConsoleLine, Figures, ItemId, Label, Queue};

/// A place that work travels from or to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    Item(ItemId),
    /// The front of a queue's row. Timers that are not due share `Queue::Pending`'s.
    Row(Queue),
    Stack,
}

/// Something whose origin the user has asked for.
pub enum Subject {
    Work(Label, Option<ItemId>),
    Printed(ConsoleLine),
}

pub struct Pass<'a> {
    pub view: &'a View<'a>,
    pub names: Names<'a>,
    pub rates: &'a Rates,
    pub figures: &'a Figures,
    /// Whether the editor has the keys.
    pub is_typing: bool,
    /// Work is on its way there, so it is left empty.
    pub awaited: Option<Spot>,
    pub spots: RefCell<FxHashMap<Spot, Rect>>,
    pub asked_about: RefCell<Option<(Subject, Rect)>>,
    pub commands: RefCell<Vec<Command>>,
}

impl Pass<'_> {
    pub fn send(&self, command: impl Into<Option<Command>>) {
        self.commands.borrow_mut().extend(command.into());
    }

    pub fn note(&self, spot: Spot, rect: Rect) {
        self.spots.borrow_mut().insert(spot, rect);
    }

    pub fn ask_about(&self, subject: Subject, rect: Rect) {
        self.asked_about.replace(Some((subject, rect)));
    }
}
