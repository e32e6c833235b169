//! How the timeline's height is shared among its lanes.

use egui::{Align2, Rangef, Rect, Ui};

use super::story::Story;
use crate::inspector::{theme, widgets};
use crate::language::{t, tr};
use crate::trace::{LoopId, Profile, Row, Trace};

const GAP: f32 = 3.0;
const THIN: f32 = 13.0;
const RULER: f32 = 15.0;
/// The flame chart's rows shrink to the first before any is left out.
const ROW_HEIGHT: Rangef = Rangef { min: 13.0, max: 19.0 };

/// A row of the flame chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    /// With a depth.
    Loop(LoopId, usize),
    Pool(usize),
}

impl Track {
    pub fn row(self, profile: &Profile) -> &Row {
        match self {
            Self::Loop(id, depth) => &profile.loops[&id].rows[depth],
            Self::Pool(thread) => &profile.pool[thread],
        }
    }
}

pub struct Lanes {
    pub ruler: Rangef,
    /// How long frames took, and what the display showed. Node has neither, and no raster.
    pub frames: Option<[Rangef; 2]>,
    pub main: Rangef,
    pub raster: Option<Rangef>,
    /// These come with their first use, and only if there is room.
    pub marks: Vec<Rangef>,
    pub input: Option<Rangef>,
    pub backlog: Option<Rangef>,
    tracks: Vec<Track>,
    row_height: f32,
    /// How many of the tracks have been scrolled away.
    pub first_row: usize,
}

/// Each loop gets as many of its rows as leaves room for the others.
fn tracks(profile: &Profile, room: usize) -> Vec<Track> {
    let pool: Vec<_> =
        (0..profile.pool.len()).filter(|&thread| !profile.pool[thread].is_empty()).map(Track::Pool).collect();
    let is_alone = profile.loops.len() == 1 && pool.is_empty();
    let depth =
        if is_alone { usize::MAX } else { (room.saturating_sub(pool.len()) / profile.loops.len().max(1)).max(1) };
    let loops = profile
        .loops
        .iter()
        .flat_map(|(&id, flame)| (0..flame.rows.len().min(depth)).map(move |depth| Track::Loop(id, depth)));
    loops.chain(pool).collect()
}

impl Lanes {
    pub fn of(ys: Rangef, story: &Story, has_frames: bool, first_row: usize) -> Self {
        let (profile, mut free) = (&story.profile, ys);
        let mut from_top = |height: f32| {
            free.min += height + GAP;
            Rangef::new(free.min - GAP - height, free.min - GAP)
        };
        let ruler = from_top(RULER);
        let frames = has_frames.then(|| [(ys.span() * 0.14).clamp(16.0, 56.0).round(), THIN + 1.0].map(from_top));
        // They are given room by importance, and then put in order.
        let has_input = !story.inputs.kept.is_empty() || !story.inputs_under_way.is_empty();
        let [mark, second, third] = profile.marks.each_ref().map(|row| !row.is_empty());
        let mut spare = ((free.span() - 3.0 * ROW_HEIGHT.min) / (THIN + GAP)) as usize;
        let [raster, input, mark, backlog, second, third] =
            [has_frames, has_input, mark, profile.loops.len() < 2, second, third].map(|is_wanted| {
                let fits = is_wanted && spare > 0;
                spare -= usize::from(fits);
                fits
            });
        let [backlog, input, third, second, mark, raster] =
            [backlog, input, third, second, mark, raster].map(|is_shown| {
                free.max -= if is_shown { THIN + GAP } else { 0.0 };
                is_shown.then(|| Rangef::new(free.max + GAP, free.max + GAP + THIN))
            });
        let (main, marks) =
            (Rangef::new(free.min, free.max + 1.0), [mark, second, third].into_iter().flatten().collect());
        let tracks = tracks(profile, (main.span() / ROW_HEIGHT.min) as usize);
        let row_height = ROW_HEIGHT.clamp(main.span() / tracks.len().max(3) as f32).floor();
        let first_row = first_row.min(tracks.len().saturating_sub((main.span() / row_height) as usize));
        Self { ruler, frames, main, raster, marks, input, backlog, tracks, row_height, first_row }
    }

    /// Those that are in view, and where.
    pub fn rows(&self) -> impl Iterator<Item = (Track, Rangef)> {
        let tops = (0_u16..)
            .map(|index| self.main.min + f32::from(index) * self.row_height)
            .take_while(|top| top + self.row_height <= self.main.max);
        self.tracks[self.first_row..].iter().copied().zip(tops.map(|top| Rangef::new(top, top + self.row_height - 1.0)))
    }

    /// The height for an arrow that ends at a depth of a loop, or at the nearest to that which is in view.
    pub fn y_of(&self, id: LoopId, depth: usize) -> f32 {
        let nearest = self
            .rows()
            .filter(|(track, _)| matches!(*track, Track::Loop(other, at) if other == id && at <= depth))
            .last();
        nearest.map_or(if id == LoopId::PAGE { self.main.min } else { self.main.max }, |(_, ys)| ys.center())
    }

    pub fn show_names(&self, ui: &Ui, xs: Rangef, budget: &str, profile: &Profile, trace: &Trace) {
        let show = |ys: Rangef, name: &str, about: &str| {
            let rect = Rect::from_x_y_ranges(xs.min..=xs.max - 6.0, ys);
            widgets::text(ui, rect, Align2::LEFT_CENTER, name, theme::sans(11.0), theme::dim());
            widgets::explain(ui, rect, || about.into());
        };
        let [times, display] = self.frames.map_or([None; 2], |both| both.map(Some));
        let lanes = [
            (times, budget, t("How long each frame took, against the length of a refresh.")),
            (display, t("Display"), t("What each refresh showed: a new frame, a late one, or the old picture again.")),
            (self.raster, t("Raster"), t("Other threads, turning frames into pixels and, in grey, presenting them.")),
            (self.marks.first().copied(), t("Marks"), t("From performance.mark and performance.measure.")),
            (
                self.input,
                t("Input"),
                t("Each press and release from its arrival to its frame: delay, processing, presentation."),
            ),
            (self.backlog, t("Queued"), t("How many tasks were waiting.")),
        ];
        lanes.into_iter().for_each(|(ys, name, about)| _ = ys.inspect(|&ys| show(ys, name, about)));
        let below = self.tracks.len() - self.first_row - self.rows().count();
        let scrolls = self.first_row + below > 0;
        let hint = Rect::from_x_y_ranges(xs, self.rows().last().map_or(self.main, |(_, ys)| ys));
        for (track, ys) in self.rows().filter(|(_, ys)| !scrolls || *ys != hint.y_range()) {
            match track {
                Track::Loop(LoopId::PAGE, 0) => show(
                    ys,
                    t("Main"),
                    t("The main thread: tasks, and under each what it called. Grey behind them is an idle period."),
                ),
                Track::Loop(id, 0) => show(ys, &trace.site(profile.loops[&id].name).name, t("A worker's thread.")),
                Track::Loop(..) => {}
                Track::Pool(thread) => {
                    show(ys, &tr!("Pool {}", thread + 1), t("One of the four threads of Node's pool."))
                }
            }
        }
        if scrolls {
            let hidden = [('↑', self.first_row), ('↓', below)].into_iter().filter(|&(_, rows)| rows > 0);
            let hidden: String = hidden.map(|(arrow, rows)| format!("{arrow}{rows} ")).collect();
            widgets::text(
                ui,
                hint,
                Align2::LEFT_CENTER,
                &tr!("{hidden}scroll here", hidden),
                theme::sans(10.0),
                theme::faint(),
            );
            widgets::explain(ui, hint, || {
                t("Turn the wheel here, or drag the timeline's top edge, to see the other rows.").into()
            });
        }
    }
}
