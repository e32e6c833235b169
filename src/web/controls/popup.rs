//! The list that drops down from a select.

use std::cell::Cell;
use std::rc::Rc;

use kurbo::{Affine, Point, Rect, Size};
use peniko::Color;

use super::select::{choose_as_user, option_text, options, selected_index};
use crate::canvas::{Canvas, Content, Geometry, Layer, Style, Viewport};
use crate::page::Action;
use crate::web::bindings::Realm;
use crate::web::dom::NodeId;

const ROW_HEIGHT: f64 = 20.0;
const HIGHLIGHT: Color = Color::from_rgb8(0x19, 0x67, 0xd2);
const BORDER: Color = Color::from_rgb8(0x76, 0x76, 0x76);

/// The select whose list is open, and the row that is lit.
#[derive(Default)]
struct Popup(Cell<Option<(NodeId, usize)>>);

pub fn open(realm: &Rc<Realm>, select: NodeId) {
    set_popup(realm, Some((select, selected_index(realm, select).unwrap_or(0))));
}

fn set_popup(realm: &Realm, popup: Option<(NodeId, usize)>) {
    if realm.shared.get::<Popup>().0.replace(popup) != popup {
        realm.dom.request_paint();
    }
}

pub fn forget_freed(realm: &Realm) {
    realm.shared.get::<Popup>().0.update(|popup| popup.filter(|&(select, _)| realm.dom.exists(select)));
}

/// The open list: its select, the lit row, its box, and the rows that fit in it.
fn popup(realm: &Realm) -> Option<(NodeId, usize, Rect, std::ops::Range<usize>)> {
    let (select, lit) = realm.shared.get::<Popup>().0.get().filter(|&(select, _)| realm.dom.has_box(select))?;
    let (anchor, room) = (realm.dom.bounding_rect(select), realm.dom.viewport().size().height);
    let rows = options(&realm.dom, select).len().min((room / ROW_HEIGHT) as usize).max(1);
    let (first, height) = (lit / rows * rows, rows as f64 * ROW_HEIGHT);
    let corner = Point::new(anchor.x0, anchor.y1.min(room - height)).round();
    Some((select, lit, Rect::from_origin_size(corner, (anchor.width().max(40.0), height)), first..first + rows))
}

/// While a list is open it takes all input, which the page does not hear of. Returns whether one is.
pub fn popup_takes(realm: &Rc<Realm>, action: &Action) -> bool {
    let Some((select, lit, rect, rows)) = popup(realm) else { return false };
    let row_at = |at: Point| rect.contains(at).then(|| rows.start + ((at.y - rect.y0) / ROW_HEIGHT) as usize);
    let last = options(&realm.dom, select).len().saturating_sub(1);
    let light = |row: usize| set_popup(realm, Some((select, row.min(last))));
    let close = |chosen: Option<usize>| {
        set_popup(realm, None);
        chosen.inspect(|&index| choose_as_user(realm, select, index));
    };
    match action {
        &Action::PointerMove(at) => light(row_at(at).unwrap_or(lit)),
        &Action::PointerDown(at, _) if row_at(at).is_none() => close(None),
        // The release of the press that opened the list is still the page's.
        &Action::PointerUp(at, _)
            if realm.dom.bounding_rect(select).contains(at) && realm.dom.node(select).is_active() =>
        {
            return false;
        }
        &Action::PointerUp(at, _) => close(row_at(at)),
        Action::Wheel(_, delta) => light(lit.saturating_add_signed(delta.y.signum() as isize)),
        Action::KeyDown(key) => match key.key.as_str() {
            "ArrowDown" => light(lit + 1),
            "ArrowUp" => light(lit.saturating_sub(1)),
            "Enter" | "Tab" | " " => close(Some(lit)),
            "Escape" => close(None),
            _ => {}
        },
        Action::PointerDown(..) | Action::PointerLeave | Action::KeyUp(_) => {}
        Action::Blur => {
            close(None);
            return false;
        }
        Action::Focus => return false,
    }
    true
}

pub fn draw_popup(realm: &Realm) -> Option<Layer> {
    let ((select, lit, rect, rows), scale) = (popup(realm)?, realm.dom.viewport().scale);
    let Size { width, height } = (rect.size() * scale).ceil();
    let mut canvas = Canvas::covering(Viewport { width: width as u16, height: height as u16, scale });
    let font = realm.dom.font("13.333px sans-serif")?;
    canvas.clear(Color::WHITE);
    for (index, option) in options(&realm.dom, select).into_iter().enumerate().skip(rows.start).take(rows.len()) {
        let row = Rect::from_origin_size((0.0, (index - rows.start) as f64 * ROW_HEIGHT), (rect.width(), ROW_HEIGHT));
        if index == lit {
            canvas.fill(row, HIGHLIGHT);
        }
        let color = if index == lit {
            Color::WHITE
        } else if realm.dom.has_attribute(option, "disabled") {
            BORDER
        } else {
            Color::BLACK
        };
        let (text, place) =
            (realm.dom.shape_text(&font, &option_text(&realm.dom, option)), Affine::translate((6.0, row.y1 - 5.5)));
        canvas.draw(Geometry::Text(text), Affine::scale(scale) * place, None, &Style::solid(color));
    }
    canvas.stroke(rect.with_origin(Point::ZERO).inset(-0.5), 1.0, BORDER);
    let transform = Affine::translate((rect.origin().to_vec2() * scale).round());
    Some(Layer { transform, ..Layer::new(Content::Canvas(canvas.snapshot())) })
}
