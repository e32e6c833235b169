//! Parts of a recorded picture that can be moved and faded without the page's help.

use std::sync::Arc;

use anyrender::Scene;
use anyrender::recording::{LayerCommand, RenderCommand};
use kurbo::{Affine, Rect, Shape};
use peniko::{Fill, Mix};

use crate::time::PageTime;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// In the part's own space, from where it was painted.
    pub transform: Affine,
    pub opacity: f32,
}

#[derive(Clone)]
pub struct Motion {
    /// The command that opens the part's layer, whose transform is the part's place.
    pub layer: usize,
    /// All that it paints, in its own space.
    pub bounds: Rect,
    /// Its pose in the frame that painted it.
    pub painted: Pose,
    pub pose_at: Arc<dyn Fn(PageTime) -> Pose + Send + Sync>,
}

/// Each part's pose at `time`, or with none as it was painted.
pub fn poses(motions: &[Motion], time: Option<PageTime>) -> Vec<Pose> {
    motions.iter().map(|motion| time.map_or(motion.painted, |time| (motion.pose_at)(time))).collect()
}

/// `motions` are in the order of their layers.
pub fn posed(mut scene: Scene, motions: &[Motion], poses: &[Pose]) -> Scene {
    let (mut parts, mut index) = (motions.iter().zip(poses).peekable(), 0);
    // For each open layer, how all that is in it has moved, and whether the layer itself is kept.
    let mut layers = Vec::<(Affine, bool)>::new();
    scene.commands.retain_mut(|command| {
        let (outer, part) =
            (layers.last().map_or(Affine::IDENTITY, |it| it.0), parts.next_if(|it| it.0.layer == index));
        index += 1;
        let (transform, opens) = match command {
            RenderCommand::PopLayer => return layers.pop().is_none_or(|(_, is_kept)| is_kept),
            RenderCommand::PushLayer(layer) => (&mut layer.transform, true),
            RenderCommand::PushClipLayer(layer) => (&mut layer.transform, true),
            RenderCommand::Stroke(stroke) => (&mut stroke.transform, false),
            RenderCommand::Fill(fill) => (&mut fill.transform, false),
            RenderCommand::GlyphRun(glyphs) => (&mut glyphs.transform, false),
            RenderCommand::BoxShadow(shadow) => (&mut shadow.transform, false),
        };
        let place = std::mem::replace(transform, outer * *transform);
        let Some((motion, pose)) = part else {
            layers.extend(opens.then_some((outer, true)));
            return true;
        };
        let moved = outer * place * pose.transform * place.inverse();
        // A part that has shrunk to nothing would trip the rasteriser up.
        let (moved, alpha) =
            if moved.is_finite() && moved.determinant().abs() > 1e-9 { (moved, pose.opacity) } else { (outer, 0.0) };
        let (fill, blend, transform, clip) =
            (Fill::NonZero, Mix::Normal.into(), moved * place, motion.bounds.to_path(0.1));
        *command = RenderCommand::PushLayer(LayerCommand {
            fill,
            blend,
            alpha,
            transform,
            clip,
            filter: None,
            backdrop_filter: None,
        });
        layers.push((moved, alpha < 1.0));
        alpha < 1.0
    });
    scene
}
