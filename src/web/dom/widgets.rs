//! The state that Blitz draws controls from, and drawings of our own inside an element.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use anyrender::{RenderContext, Scene};
use blitz_dom::node::{ComputedStyles, SpecialElementData};
use blitz_dom::{IntrinsicSizes, Widget};
use kurbo::{Point, Size};
use peniko::Color;
use stylo_dom::ElementState;

use super::{Dom, NodeId, NodeKind};

/// A place for the caret to go.
#[derive(Clone, Copy)]
pub enum Caret {
    Left,
    Right,
    WordLeft,
    WordRight,
    Up,
    Down,
    LineStart,
    LineEnd,
    /// Points are in the padding box.
    Point(Point),
    Word(Point),
    All,
}

/// In device pixels, from the corner of the content box.
#[derive(Default)]
pub(super) struct Drawing {
    scene: RefCell<Scene>,
    natural_size: Cell<Option<Size>>,
}

struct DrawingWidget(Rc<Drawing>);

impl Widget for DrawingWidget {
    fn intrinsic_sizes(&self) -> IntrinsicSizes {
        self.0.natural_size.get().map_or_else(IntrinsicSizes::default, |Size { width, height }| IntrinsicSizes {
            width: Some(width as f32),
            height: Some(height as f32),
            ratio: Some((width / height) as f32).filter(|ratio| ratio.is_normal()),
        })
    }

    fn paint(&mut self, _: &mut dyn RenderContext, _: &ComputedStyles, _: u32, _: u32, _: f64) -> Scene {
        self.0.scene.borrow().clone()
    }
}

impl Dom {
    pub fn set_drawing(&self, element: NodeId, scene: Scene, natural_size: Option<Size>) {
        let mut drawings = self.drawings.borrow_mut();
        // Blitz lets go of a widget when its element leaves the page.
        let drawing = drawings.get(&element).and_then(|drawing| drawing.upgrade()).unwrap_or_else(|| {
            let drawing = Rc::<Drawing>::default();

            drawings.insert(element, Rc::downgrade(&drawing));
            self.blitz_mut().mutate().set_custom_widget(element, Box::new(DrawingWidget(drawing.clone())));
            drawing
        });
        drawing.scene.replace(scene);
        drawing.natural_size.set(natural_size);
    }

    pub fn content_size(&self, element: NodeId) -> Size {
        let layout = *self.node(element).final_layout();
        Size::new(layout.content_box_width().into(), layout.content_box_height().into())
    }

    pub fn text_color(&self, element: NodeId) -> Color {
        let color = self.node(element).primary_styles().map(|style| style.clone_color().into_srgb_legacy());
        color.map_or(Color::BLACK, |color| Color::new(*color.raw_components()))
    }

    pub fn set_checked(&self, element: NodeId, checked: bool) {
        self.set_state(element, ElementState::CHECKED, checked);
        let is_input = self.is(element, "input");
        if let Some(data) =
            self.blitz.borrow_mut().get_node_mut(element).and_then(|it| it.element_data_mut()).filter(|_| is_input)
        {
            data.special_data = SpecialElementData::CheckboxInput(checked);
        }
    }

    /// Blitz has no `:placeholder-shown`, so the default styles use `:link`, which no field can be.
    pub fn set_placeholder_shown(&self, element: NodeId, shown: bool) {
        self.set_state(element, ElementState::UNVISITED, shown);
    }

    fn set_state(&self, element: NodeId, state: ElementState, on: bool) {
        if self.node(element).element_data().is_some_and(|data| data.element_state.contains(state) != on) {
            let set = |node: &mut blitz_dom::Node| {
                node.element_data_mut().into_iter().for_each(|data| data.element_state.set(state, on))
            };
            let mut blitz = self.blitz_mut();
            match is_styled(&blitz.tree()[element]) {
                true => blitz.snapshot_node_and(element, state, |node| {
                    set(node);
                    node.mark_ancestors_dirty();
                }),
                false => blitz.get_node_mut(element).into_iter().for_each(set),
            }
        }
    }

    /// Blitz puts a button input's label inside it as a text, which scripts would see. The default styles draw it.
    pub fn drop_button_label(&self, input: NodeId) {
        for text in self.children(input).into_iter().filter(|&child| self.kind(child) == NodeKind::Text) {
            self.blitz_mut().mutate().remove_node(self.orphan(text));
        }
    }

    /// `selection` counts characters.
    pub fn show_text(&self, field: NodeId, text: &str, selection: (usize, usize)) {
        let byte = |chars| text.char_indices().nth(chars).map_or(text.len(), |(index, _)| index);
        let (size, mut blitz) = (self.content_size(field), self.blitz.borrow_mut());
        blitz.with_text_input(field, |mut driver| {
            if driver.editor.raw_text() != text {
                driver.editor.set_text(text);
            }
            driver.select_byte_range(byte(selection.0), byte(selection.1));
            driver.refresh_layout();
        });
        if let Some(input) = blitz.get_node_mut(field).and_then(|node| node.element_data_mut()?.text_input_data_mut()) {
            input.clamp_scroll_offset(size.width as f32, size.height as f32);
        }
    }

    /// Returns the new selection, in characters.
    pub fn move_caret(&self, field: NodeId, to: Caret, extend: bool) -> Option<(usize, usize)> {
        let (scale, node) = (self.viewport().scale, self.node(field));
        let (padding, input) = (node.final_layout().padding, node.element_data()?.text_input_data()?);
        let (scroll_x, scroll_y) =
            if input.is_multiline { (0.0, input.scroll_offset) } else { (input.scroll_offset, 0.0) };
        let inside = |at: Point| {
            (
                (at.x as f32 - padding.left + scroll_x) * scale as f32,
                (at.y as f32 - padding.top + scroll_y) * scale as f32,
            )
        };
        drop(node);
        let mut selection = None;
        self.blitz.borrow_mut().with_text_input(field, |mut driver| {
            let anchor = driver.editor.raw_selection().anchor().index();
            match to {
                Caret::Left if extend => driver.select_left(),
                Caret::Right if extend => driver.select_right(),
                Caret::Left => driver.move_left(),
                Caret::Right => driver.move_right(),
                Caret::WordLeft => driver.move_word_left(),
                Caret::WordRight => driver.move_word_right(),
                Caret::Up => driver.move_up(),
                Caret::Down => driver.move_down(),
                Caret::LineStart => driver.move_to_line_start(),
                Caret::LineEnd => driver.move_to_line_end(),
                Caret::Point(at) => driver.move_to_point(inside(at).0, inside(at).1),
                Caret::Word(at) => driver.select_word_at_point(inside(at).0, inside(at).1),
                Caret::All => driver.select_all(),
            }
            let (moved, text) = (driver.editor.raw_selection(), driver.editor.raw_text());
            let chars = |byte| text.char_indices().take_while(|&(index, _)| index < byte).count();
            selection =
                Some((chars(if extend { anchor } else { moved.anchor().index() }), chars(moved.focus().index())));
        });
        selection
    }
}

fn is_styled(node: &blitz_dom::Node) -> bool {
    node.flags.is_in_document() && node.primary_styles().is_some()
}
