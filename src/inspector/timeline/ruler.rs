//! The times along the top of the timeline.

use egui::{Align2, Rangef, Rect, Ui};

use super::camera::Scale;
use crate::inspector::{theme, widgets};
use crate::time::PageTime;

const LEAST_SPACING: f64 = 104.0;

pub fn show(ui: &Ui, scale: Scale, ys: Rangef) {
    let least = scale.nanos_per_point() * LEAST_SPACING;
    let mut steps = (0..16).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    let (step, span) = (steps.find(|&step| step as f64 >= least).unwrap_or(u64::MAX), scale.span());
    for nanos in (span.start.as_nanos().div_ceil(step)..=span.end.as_nanos() / step).map(|count| count * step) {
        let x = scale.x(PageTime::from_nanos(nanos)).floor();
        ui.painter().rect_filled(Rect::from_x_y_ranges(x..=x + 1.0, ys.shrink(2.0)), 0, theme::tint(theme::dim(), 0.4));
        let room = Rect::from_x_y_ranges(x + 5.0..=scale.xs.max, ys);
        let galley =
            widgets::line(ui, [(label(nanos, step).as_str(), theme::mono(10.0), theme::faint())], f32::INFINITY);
        if galley.size().x <= room.width() {
            widgets::place(ui, room, Align2::LEFT_CENTER, galley);
        }
    }
}

/// With just enough digits to tell it from the next.
fn label(nanos: u64, step: u64) -> String {
    let (power, unit) = if step >= 100_000_000 { (9, "s") } else { (6, "ms") };
    format!(
        "{:.*} {unit}",
        u32::saturating_sub(power, step.ilog10()) as usize,
        nanos as f64 / 10_f64.powi(power as i32)
    )
}
