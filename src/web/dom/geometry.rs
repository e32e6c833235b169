//! Where things are, as of the last layout. All of it is in CSS pixels.

use kurbo::{Affine, Insets, Point, Rect};
use style::computed_values::position::T as Position;

use super::{Dom, NodeId};

impl Dom {
    /// Whether the element takes part in layout.
    pub fn has_box(&self, element: NodeId) -> bool {
        let is_shown = |node| self.node(node).primary_styles().is_some_and(|style| !style.clone_display().is_none());
        // In a canvas or the like, an element keeps the box that it was once in, which may be gone.
        let layout_parent = |&node: &NodeId| self.blitz().get_node(node)?.layout_parent.get();
        let is_in_layout = || std::iter::successors(Some(element), layout_parent).all(|node| self.exists(node));
        self.is_in_page(element) && self.lineage(element).all(is_shown) && is_in_layout()
    }

    /// The border box in the viewport, as if nothing were transformed.
    pub fn layout_rect(&self, element: NodeId) -> Rect {
        self.get_layout_rects(element).into_iter().reduce(|all, rect| all.union(rect)).unwrap_or(Rect::ZERO)
    }

    /// The same for each fragment of `element`.
    fn get_layout_rects(&self, element: NodeId) -> Vec<Rect> {
        if !self.has_box(element) {
            return Vec::new();
        }
        // Blitz moves an element by its own scrolling too, and a fixed one by the page's.
        let own = *self.node(element).scroll_offset();
        let scroll = self.viewport_scroll();
        let page = if scroll != Point::ZERO && self.is_fixed_to_viewport(element) { scroll } else { Point::ZERO };
        let mut rects = self.get_fragment_rects(element);
        for rect in &mut rects {
            *rect = *rect + (page + (own.x, own.y)).to_vec2();
        }
        rects
    }

    /// The boxes that `getClientRects` gives.
    pub fn get_client_rects(&self, element: NodeId) -> Vec<Rect> {
        if !self.has_box(element) {
            return Vec::new();
        }
        let mut rects = self.get_layout_rects(element);
        if rects.is_empty() {
            // An empty inline element has a box too, but Blitz does not record its position.
            rects.push(Rect::ZERO);
        }
        let transform = self.transform_to_viewport(element);
        rects.into_iter().map(|rect| transform.transform_rect_bbox(rect)).collect()
    }

    /// A transformed ancestor takes the viewport's place as a fixed box's containing block.
    fn is_fixed_to_viewport(&self, element: NodeId) -> bool {
        let mut is_fixed = false;
        for node in self.lineage(element) {
            if let Some(style) = self.node(node).primary_styles() {
                is_fixed &= style.get_box().transform.0.is_empty();
                is_fixed |= style.clone_position() == Position::Fixed;
            }
        }
        is_fixed
    }

    /// From the space of [`Self::layout_rect`] to the viewport.
    pub fn transform_to_viewport(&self, element: NodeId) -> Affine {
        let to_device = Affine::scale(self.viewport().scale);
        let own_transform = |node| {
            let transform = **self.node(node).element_data()?.transform.as_ref()?;
            let corner = Affine::translate(self.layout_rect(node).origin().to_vec2());
            Some(corner * to_device.inverse() * transform * to_device * corner.inverse())
        };
        self.lineage(element).filter_map(own_transform).fold(Affine::IDENTITY, |inner, outer| outer * inner)
    }

    /// The box that `getBoundingClientRect` gives.
    pub fn bounding_rect(&self, element: NodeId) -> Rect {
        match self.has_box(element) {
            true => self.transform_to_viewport(element).transform_rect_bbox(self.layout_rect(element)),
            false => Rect::ZERO,
        }
    }

    /// The box that an element clips its contents to, if it does.
    pub fn clip_rect(&self, element: NodeId) -> Option<Rect> {
        let clips = self.has_box(element) && self.blitz().resolved_style_value(element, "overflow-y") != "visible";
        // Their overflow belongs to the viewport.
        let node = (clips && !matches!(&*self.tag(element), "html" | "body")).then(|| self.node(element))?;
        let border = node.final_layout().border.map(f64::from);
        let padding_box = self.layout_rect(element) - Insets::new(border.left, border.top, border.right, border.bottom);
        Some(self.transform_to_viewport(element).transform_rect_bbox(padding_box))
    }

    /// A point in the viewport, measured from the corner of the element's padding box.
    pub fn to_padding_box(&self, element: NodeId, at: Point) -> Point {
        if !self.exists(element) || !self.is_element(element) || !self.has_box(element) {
            return at;
        }
        let border = self.node(element).final_layout().border;
        let corner = self.layout_rect(element).origin() + (border.left.into(), border.top.into());
        self.transform_to_viewport(element).inverse() * at - corner.to_vec2()
    }

    pub fn viewport_scroll(&self) -> Point {
        let scroll = self.blitz().viewport_scroll();
        Point::new(scroll.x, scroll.y)
    }

    /// The topmost element at a point in the viewport, or the root element.
    pub fn element_at(&self, at: Point) -> Option<NodeId> {
        let (on_page, blitz) = (at + self.viewport_scroll().to_vec2(), self.blitz());
        let root = blitz.try_root_element()?.id;
        let hit = blitz
            .hit(on_page.x as f32, on_page.y as f32)
            .and_then(|hit| blitz.nearest_non_anonymous_ancestor(hit.node_id));
        Some(hit.and_then(|node| self.lineage(node).find(|&node| self.is_element(node))).unwrap_or(root))
    }

    /// Updates `:hover`.
    pub fn hover(&self, at: Option<Point>) {
        let on_page = at.map(|at| at + self.viewport_scroll().to_vec2());
        let mut blitz = self.blitz.borrow_mut();
        let changed = match on_page {
            Some(at) => blitz.try_root_element().is_some() && blitz.set_hover_to(at.x as f32, at.y as f32),
            None => blitz.clear_hover(),
        };
        drop(blitz);
        if changed {
            self.invalidate();
        }
    }
}
