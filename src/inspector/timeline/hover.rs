//! The card that says what the pointer is on.

use egui::{ColorImage, Response, RichText, TextureHandle, Tooltip, Ui};
use kurbo::Affine;

use super::chart::Hit;
use super::story::Story;
use crate::canvas::{Layer, Picture, Viewport};
use crate::explain::{self, words};
use crate::inspector::pass::Pass;
use crate::inspector::theme;
use crate::language::{t, tr};
use crate::page::PastPicture;
use crate::time::PageTime;
use crate::trace::{FrameNumber, FrameTime, What};

const WIDTH: f32 = 300.0;
const PICTURE_SIDE: f32 = 220.0;

#[derive(Default)]
pub struct Hover {
    picture: Option<(PastPicture, TextureHandle)>,
}

impl Hover {
    /// `time` is under the pointer.
    pub fn show(&mut self, response: &Response, hit: Hit, time: PageTime, story: &Story, pass: &Pass) {
        let (title, details, moment) = describe(hit, story, pass);
        Tooltip::for_widget(response).at_pointer().gap(14.0).width(WIDTH).show(|ui| {
            ui.set_max_width(WIDTH);
            ui.spacing_mut().item_spacing.y = 4.0;
            ui.label(RichText::new(title).font(theme::bold(12.5)));
            details.into_iter().for_each(|detail| _ = ui.label(RichText::new(detail).size(12.0)));
            if let Hit::Frame(frame) = hit {
                self.show_picture(ui, frame, time, pass);
            }
            let advice = match moment {
                Some(moment) if moment < story.profile.span.start => t("Its steps have been let go."),
                Some(_) => t("Click to go back to it."),
                None => return,
            };
            ui.label(RichText::new(advice).size(11.0).color(theme::dim()));
        });
    }

    fn show_picture(&mut self, ui: &mut Ui, frame: FrameTime, time: PageTime, pass: &Pass) {
        let is_missed = frame.shown.is_some_and(|shown| time < shown && frame.dropped > 0);
        let number = FrameNumber(frame.number.0.saturating_sub(is_missed.into()));
        let Some(past) = (pass.view.picture_at)((number, time)) else { return };
        self.picture.take_if(|(kept, _)| !kept.is(&past));
        let pixels_per_point = ui.pixels_per_point();
        let (_, texture) = self.picture.get_or_insert_with(|| {
            let image = shrunk(past.picture(), PICTURE_SIDE * pixels_per_point);
            (past, ui.ctx().load_texture("frame", image, Default::default()))
        });
        ui.add(egui::Image::new((texture.id(), texture.resolution_vec2() / pixels_per_point)).corner_radius(4));
        if is_missed {
            ui.label(RichText::new(t("This is what stayed on the screen meanwhile.")).size(11.0).color(theme::dim()));
        }
    }
}

/// The moment that a click goes back to.
pub fn moment_of(hit: Hit, story: &Story) -> Option<PageTime> {
    match hit {
        Hit::Frame(frame) => Some(story.jank_of(&frame).map_or(frame.ended, |jank| jank.diagnosis.during)),
        Hit::Slice(slice) => Some(slice.start),
        Hit::Input(input) => Some(input.began),
        Hit::Overdue => None,
    }
}

fn describe(hit: Hit, story: &Story, pass: &Pass) -> (String, Vec<String>, Option<PageTime>) {
    let (names, present) = (pass.names, pass.view.present);
    let (title, details) = match hit {
        Hit::Frame(frame) => {
            let title = tr!("Frame {} took {}", words::count(frame.number.0.into()), words::duration(frame.took));
            match story.jank_of(&frame) {
                Some(jank) => {
                    (explain::culprit_name(jank.diagnosis.culprit).into(), vec![explain::why_late(jank, names)])
                }
                None if frame.dropped > 0 => (title, vec![tr!("Refreshes missed: {}.", frame.dropped)]),
                None => (title, vec![tr!("It was on time, with a budget of {}.", words::duration(frame.period))]),
            }
        }
        Hit::Overdue => (
            t("A frame is overdue").into(),
            pass.figures.jank_under_way.iter().map(|it| explain::why_late(it, names)).collect(),
        ),
        Hit::Slice(slice) => {
            let (took, is_open) = (words::duration(slice.end.min(present) - slice.start), slice.end > present);
            let when =
                tr!("{took}{}, from {}", if is_open { t(" so far") } else { "" }, words::moment(slice.start), took);
            let place = names.trace.site(slice.site).position.map(|at| match slice.what {
                What::ForcedLayout => tr!("Forced by {}", names.place(&at)),
                _ => words::capitalised(&names.place(&at)),
            });
            (explain::slice_name(&slice, names), [when].into_iter().chain(place).collect())
        }
        Hit::Input(input) => {
            let title =
                tr!("{} took {}", names.trace.site(input.name).name, words::duration(input.shown - input.arrived));
            let parts = input.parts().into_iter().zip(theme::input_parts());
            (
                title,
                parts
                    .map(|(took, (name, _))| format!("{}: {}", words::capitalised(name), words::duration(took)))
                    .collect(),
            )
        }
    };
    (title, details, moment_of(hit, story))
}

fn shrunk(Picture { viewport, layers }: Picture, side: f32) -> ColorImage {
    let scale = (f64::from(side) / f64::from(viewport.width.max(viewport.height))).min(1.0);
    let [width, height] = [viewport.width, viewport.height].map(|side| ((f64::from(side) * scale) as u16).max(1));
    let layers = layers.into_iter().map(|layer| Layer { transform: Affine::scale(scale) * layer.transform, ..layer });
    let pixels = Picture { viewport: Viewport { width, height, ..viewport }, layers: layers.collect() }.flatten();
    ColorImage::from_rgba_premultiplied([width.into(), height.into()], pixels.data_as_u8_slice())
}
