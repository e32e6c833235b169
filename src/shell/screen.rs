//! One page's place in the window, and the picture that is there.

use std::sync::Arc;

use kurbo::Affine;

use super::compositor::{Compositor, Layers};
use crate::canvas::Picture;
use crate::page::{Page, PastPicture};
use crate::time::Refresh;

enum Shown {
    Latest(Arc<Picture>),
    Past(PastPicture),
}

#[derive(Default)]
pub struct Screen {
    pub layers: Layers,
    latest: Option<Arc<Picture>>,
    shown: Option<Shown>,
    stage_scale: f64,
}

impl Screen {
    /// Returns whether the page had a new picture.
    pub fn take_picture(&mut self, page: &Page, refresh: Refresh) -> bool {
        page.take_picture(refresh).map(|picture| self.latest = Some(picture)).is_some()
    }

    /// `past` is shown in place of the latest picture. Before the first frame it holds none.
    ///
    /// `stage_scale` is in window pixels to a CSS pixel. A picture of another scale, as in a replay, is resampled.
    pub fn upload(&mut self, compositor: &Compositor, past: Option<&Option<PastPicture>>, stage_scale: f64) {
        let wanted = past.map_or_else(|| self.latest.clone().map(Shown::Latest), |past| past.clone().map(Shown::Past));
        if std::mem::replace(&mut self.stage_scale, stage_scale) != stage_scale {
            self.shown = None;
        }
        match (&wanted, &self.shown) {
            (Some(Shown::Latest(wanted)), Some(Shown::Latest(shown))) if Arc::ptr_eq(wanted, shown) => {}
            (Some(Shown::Past(wanted)), Some(Shown::Past(shown))) if wanted.is(shown) => {}
            (Some(Shown::Latest(picture)), _) => self.upload_picture(compositor, picture),
            (Some(Shown::Past(past)), _) => self.upload_picture(compositor, &past.picture()),
            (None, _) => compositor.upload(&mut self.layers, &[]),
        }
        self.shown = wanted;
    }

    fn upload_picture(&mut self, compositor: &Compositor, picture: &Picture) {
        let to_stage = Affine::scale(self.stage_scale / picture.viewport.scale);
        let mut layers = picture.layers.clone();
        for layer in &mut layers {
            layer.transform = to_stage * layer.transform;
        }
        compositor.upload(&mut self.layers, &layers);
    }
}
