//! Paints the page so that its animated elements can be found in the recording, and moved later.
//!
//! A recording names no elements. So for the length of a paint each of those is given a `clip`, which
//! Blitz opens before all else of the element. It is too large to hide anything, and its size is a tag.

use std::sync::Arc;

use anyrender::Scene;
use anyrender::recording::RenderCommand;
use euclid::default::Rect as Rect2D;
use kurbo::{Affine, Rect, Shape};
use style::computed_values::position::T as Position;
use style::properties::ComputedValues;
use style::properties::animated_properties::AnimationValue;
use style::properties::style_structs::Box as BoxStyle;
use style::servo_arc::Arc as StyleArc;
use style::values::computed::{Length, LengthOrAuto};
use style::values::generics::{ClipRect, ClipRectOrAuto};

use super::transforms::resolve_interpolated_matrices;
use super::{Dom, NodeId};
use crate::canvas::{Motion, Pose};
use crate::time::PageTime;

/// Blitz gives up on layers after about a thousand, and the page needs some of its own.
const MAX_PARTS: usize = 500;
const FIRST_TAG: f32 = 1_000_000.0;
/// Room for an element's shadow and outline, in CSS pixels.
const OVERHANG: f64 = 128.0;

/// The values of an element's animated properties at any time, the strongest last.
pub type Values = Arc<dyn Fn(PageTime) -> Vec<AnimationValue> + Send + Sync>;

/// An element, with what is needed to work out its pose from those values.
pub struct MovingPart {
    element: NodeId,
    style: StyleArc<ComputedValues>,
    size: [f32; 2],
    scale: f64,
    values: Values,
}

impl MovingPart {
    /// In device pixels, from its place in the layout.
    fn pose(style: &BoxStyle, opacity: f32, [width, height]: [f32; 2], scale: f64) -> Pose {
        let reference_box =
            Rect2D::new((Length::new(0.0), Length::new(0.0)).into(), (Length::new(width), Length::new(height)).into());
        let transform = blitz_dom::resolve_2d_transform(style, reference_box).unwrap_or_default();
        Pose {
            transform: transform.with_translation(transform.translation() * scale),
            opacity: opacity.clamp(0.0, 1.0),
        }
    }

    fn pose_now(&self) -> Pose {
        Self::pose(self.style.get_box(), self.style.get_effects().opacity, self.size, self.scale)
    }

    fn forecast(&self) -> impl Fn(PageTime) -> Pose + Send + Sync + use<> {
        let (style, opacity) = (self.style.clone_box(), self.style.get_effects().opacity);
        let (values, size, scale) = (self.values.clone(), self.size, self.scale);
        move |time| {
            let (mut style, mut opacity) = ((*style).clone(), opacity);
            for value in values(time) {
                match value {
                    AnimationValue::Transform(value) => style.set_transform(resolve_interpolated_matrices(value, size)),
                    AnimationValue::Translate(value) => style.set_translate(value),
                    AnimationValue::Rotate(value) => style.set_rotate(value),
                    AnimationValue::Scale(value) => style.set_scale(value),
                    AnimationValue::Opacity(value) => opacity = value,
                    _ => {}
                }
            }
            Self::pose(&style, opacity, size, scale)
        }
    }

    /// Whether its values give, for the present, what the style system has worked out.
    fn is_right_at(&self, now: PageTime) -> bool {
        let (actual, forecast) = (self.pose_now(), self.forecast()(now));
        let corners = [(0.0, 0.0), (self.size[0].into(), 0.0), (0.0, self.size[1].into())].map(kurbo::Point::from);
        let is_near =
            |corner: kurbo::Point| (actual.transform * corner).distance(forecast.transform * corner) < self.scale;
        corners.into_iter().all(is_near) && (actual.opacity - forecast.opacity).abs() < 0.02
    }
}

impl Dom {
    /// Gives nothing if `values` disagree with the element's style, so that a wrong picture is never shown.
    pub fn moving_part(&self, element: NodeId, values: Values) -> Option<MovingPart> {
        let (scale, blitz) = (self.viewport().scale, self.blitz());
        let node = blitz.get_node(element).filter(|_| self.has_box(element))?;
        let (style, size) = (node.try_stylo_element_data()?.get()?.styles.primary.clone()?, node.final_layout().size);
        let has_own_clip = !matches!(style.get_effects().clip, ClipRectOrAuto::Auto);
        let part = MovingPart { element, style, size: [size.width, size.height], scale, values };
        (!has_own_clip && part.is_right_at(self.animation_time())).then_some(part)
    }

    /// The page's picture, unless it is the same as last time.
    pub fn paint_with(&self, parts: &[MovingPart]) -> Option<(Scene, Vec<Motion>)> {
        let parts = &parts[..parts.len().min(MAX_PARTS)];
        let painted: Vec<_> = parts.iter().enumerate().map(|(index, part)| self.tag_part(part, index)).collect();
        let scene = self.paint();
        parts.iter().zip(&painted).for_each(|(part, was)| self.untag_part(part, was));

        let (scene, scale) = (scene?, self.viewport().scale);
        let tagged =
            scene.commands.iter().enumerate().take_while(|_| !parts.is_empty()).filter_map(|(layer, command)| {
                let RenderCommand::PushClipLayer(clip) = command else { return None };
                let tag = (clip.clip.bounding_box().x1 / scale - f64::from(FIRST_TAG)).round();
                let (part, was) = parts.get(tag as usize).zip(painted.get(tag as usize)).filter(|_| tag >= 0.0)?;
                let (undo, forecast) = (was.painted_at.inverse(), part.forecast());
                let from_painted = move |pose: Pose| Pose { transform: undo * pose.transform, ..pose };
                let own = Rect::new(0.0, 0.0, part.size[0].into(), part.size[1].into()).scale_from_origin(scale);
                let bounds = own.union(was.overflow).inflate(OVERHANG * scale, OVERHANG * scale);
                Some(Motion {
                    layer,
                    bounds,
                    painted: from_painted(part.pose_now()),
                    pose_at: Arc::new(move |at| from_painted(forecast(at))),
                })
            });
        let motions = tagged.collect();
        Some((scene, motions))
    }

    /// It is painted opaque, and even if it is out of view or has shrunk to nothing, since that may change.
    fn tag_part(&self, part: &MovingPart, index: usize) -> Untagged {
        let mut style = (*part.style).clone();
        let [near, far] =
            [-FIRST_TAG, FIRST_TAG + index as f32].map(|px| LengthOrAuto::LengthPercentage(Length::new(px)));
        style.mutate_effects().set_clip(ClipRectOrAuto::Rect(ClipRect {
            top: near,
            right: far,
            bottom: far,
            left: near,
        }));
        style.mutate_effects().set_opacity(1.0);
        if style.get_box().position != Position::Fixed {
            style.mutate_box().set_position(Position::Absolute);
        }
        let mut blitz = self.blitz.borrow_mut();
        let Some(node) = blitz.get_node_mut(part.element) else { return Untagged::default() };
        set_style(node, StyleArc::new(style));
        let collapsed = node.transform_mut().take_if(|transform| transform.determinant().abs() < 1e-3);
        let everywhere = Rect::new(-1.0, -1.0, 1.0, 1.0).scale_from_origin(FIRST_TAG.into());
        let overflow = std::mem::replace(node.scrollable_overflow_mut(), everywhere);
        Untagged { painted_at: node.transform().as_deref().copied().unwrap_or_default(), collapsed, overflow }
    }

    fn untag_part(&self, part: &MovingPart, was: &Untagged) {
        if let Some(node) = self.blitz.borrow_mut().get_node_mut(part.element) {
            set_style(node, part.style.clone());
            *node.scrollable_overflow_mut() = was.overflow;
            was.collapsed.iter().for_each(|transform| *node.transform_mut() = Some(transform.clone()));
        }
    }
}

#[derive(Default)]
struct Untagged {
    painted_at: Affine,
    collapsed: Option<Box<Affine>>,
    overflow: Rect,
}

fn set_style(node: &mut blitz_dom::Node, style: StyleArc<ComputedValues>) {
    if let Some(mut data) = node.try_stylo_element_data_mut().and_then(|data| data.get_mut()) {
        data.styles.primary = Some(style);
    }
}
