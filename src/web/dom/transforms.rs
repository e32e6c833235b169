//! Interpolation between transform lists whose functions differ.
//!
//! Stylo interpolates their matrices. If a list has percentages or a singular matrix, it produces an
//! `InterpolateMatrix` function instead, which it then treats as the identity.
//!
//! <https://drafts.csswg.org/css-transforms-1/#interpolation-of-transforms>

use blitz_dom::BaseDocument;
use euclid::default::{Rect, Size2D};
use style::properties::animated_properties::AnimationValue;
use style::servo_arc::Arc;
use style::values::animated::{Animate, Procedure};
use style::values::computed::Length;
use style::values::computed::transform::{Matrix3D, Transform, TransformOperation};
use style::values::generics::transform::GenericTransform;
use style_traits::ToCss;

use super::{Dom, NodeId};

fn has_interpolated_matrix(transform: &Transform) -> bool {
    transform.0.iter().any(|function| matches!(function, TransformOperation::InterpolateMatrix { .. }))
}

/// Replaces each `InterpolateMatrix` function in `transform` with its matrix, for a border box of `size`.
pub(super) fn resolve_interpolated_matrices(transform: Transform, size: [f32; 2]) -> Transform {
    if !has_interpolated_matrix(&transform) {
        return transform;
    }
    let reference_box = Rect::from_size(Size2D::from(size.map(Length::new)));
    let compute_matrix = |list: &Transform| {
        let resolved = resolve_interpolated_matrices(list.clone(), size);
        let matrix = resolved.to_transform_3d_matrix(Some(&reference_box));
        matrix.map_or(Matrix3D::identity(), |(matrix, _)| matrix.into())
    };
    let resolve_function = |function: &TransformOperation| {
        let TransformOperation::InterpolateMatrix { from_list, to_list, progress } = function else {
            return function.clone();
        };
        let from = compute_matrix(from_list);
        let to = compute_matrix(to_list);
        let discrete = if progress.0 < 0.5 { from } else { to };
        let interpolated = from.animate(&to, Procedure::Interpolate { progress: progress.0.into() });
        TransformOperation::Matrix3D(interpolated.unwrap_or(discrete))
    };
    GenericTransform(transform.0.iter().map(resolve_function).collect())
}

/// Resolves the `InterpolateMatrix` functions that CSS animations and transitions have put in computed styles.
/// Call after layout.
pub(super) fn resolve_animated_transforms(blitz: &mut BaseDocument) {
    let has_unresolved_transform = |node: &blitz_dom::Node| {
        node.primary_styles().is_some_and(|style| has_interpolated_matrix(&style.get_box().transform))
    };
    let ids: Vec<_> =
        blitz.tree().iter().filter(|(_, node)| has_unresolved_transform(node)).map(|(id, _)| id).collect();
    let scale = blitz.viewport().scale();
    for id in ids {
        let Some(node) = blitz.get_node_mut(id) else { continue };
        let size = node.final_layout().size;
        if let Some(mut data) = node.try_stylo_element_data_mut().and_then(|data| data.get_mut())
            && let Some(style) = &mut data.styles.primary
        {
            let transform = resolve_interpolated_matrices(style.clone_transform(), [size.width, size.height]);
            Arc::make_mut(style).mutate_box().set_transform(transform);
        }
        node.set_transform(scale);
    }
}

/// Rewrites a two-dimensional `matrix3d()` as `matrix()`, as a resolved value requires. Returns other text unchanged.
pub fn simplify_matrix(text: String) -> String {
    let Some(arguments) = text.strip_prefix("matrix3d(").and_then(|rest| rest.strip_suffix(')')) else { return text };
    match arguments.split(", ").collect::<Vec<_>>()[..] {
        [a, b, "0", "0", c, d, "0", "0", "0", "0", "1", "0", e, f, "0", "1"] => {
            format!("matrix({a}, {b}, {c}, {d}, {e}, {f})")
        }
        _ => text,
    }
}

impl Dom {
    /// The `transform` of `element` at `progress` between two values. Returns `None` if either cannot be computed.
    pub fn interpolate_transforms(&self, element: NodeId, from: &str, to: &str, progress: f64) -> Option<String> {
        let from = self.composited_value(element, "transform", from)?;
        let to = self.composited_value(element, "transform", to)?;
        let AnimationValue::Transform(transform) = from.animate(&to, Procedure::Interpolate { progress }).ok()? else {
            return None;
        };
        if has_interpolated_matrix(&transform) {
            self.update_layout();
        }
        let size = self.node(element).final_layout().size;
        Some(resolve_interpolated_matrices(transform, [size.width, size.height]).to_css_string())
    }
}
