//! What Blitz would fail to lay out or paints wrongly, put right.

use std::f64::consts::FRAC_1_SQRT_2;

use anyrender::recording::{FillCommand, RenderCommand};
use anyrender::{Paint, Scene};
use blitz_dom::RestyleHint;
use kurbo::Rect;
use peniko::{Compose, Extend};

use super::{Dom, NodeId};

impl Dom {
    pub(super) fn note_attached(&self, parent: NodeId, nodes: &[NodeId]) {
        // An element that becomes the root would otherwise stay inline.
        if parent == self.document() {
            let mut blitz = self.blitz.borrow_mut();
            for &node in nodes {
                if let Some(element) = blitz.get_node_mut(node).filter(|it| it.is_element()) {
                    element.set_restyle_hint(RestyleHint::restyle_subtree());
                }
            }
        }
    }
}

/// A shadow's deviation is half its blur, and the rasteriser wants √2 times that. Blitz gives it the blur itself, and
/// for an outer shadow in CSS pixels.
pub fn mend_shadows(scene: &mut Scene, scale: f64) {
    let mut is_inset = false;
    for command in &mut scene.commands {
        if let RenderCommand::BoxShadow(shadow) = command {
            shadow.std_dev *= if is_inset { FRAC_1_SQRT_2 } else { FRAC_1_SQRT_2 * scale };
        }
        is_inset = matches!(command, RenderCommand::PushLayer(layer) if layer.blend.compose == Compose::DestOut);
    }
}

/// Blitz repeats every image, so one that is enlarged would have its opposite edge blended into each side.
pub fn mend_images(scene: &mut Scene) {
    for command in &mut scene.commands {
        if let RenderCommand::Fill(FillCommand { brush: Paint::Image(brush), brush_transform: None, shape, .. }) =
            command
            && shape.control_box() == Rect::new(0.0, 0.0, brush.image.width.into(), brush.image.height.into())
        {
            brush.sampler = brush.sampler.with_extend(Extend::Pad);
        }
    }
}
