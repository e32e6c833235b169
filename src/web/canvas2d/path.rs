//! Building paths, on a context and on a `Path2D`.

use std::cell::RefCell;
use std::f64::consts::TAU;
use std::rc::Rc;

use kurbo::{Affine, Arc, BezPath, Circle, PathEl, Point, Rect, RoundedRect, Shape, Vec2};

use super::context::{Handle, Path, matrix_arg, numeric};
use crate::canvas::{TOLERANCE, reach};
use crate::web::bindings::{Call, Interface, Platform, Realm};
use crate::web::engine::{self, Result};

/// A path, and the transform that points go through on their way into it.
struct Pen<'a> {
    path: &'a mut Path,
    transform: Affine,
}

#[inline]
fn with_pen(call: &Call, draw: impl FnOnce(Pen)) -> Result<()> {
    if let Some(handle) = call.platform()?.data::<Handle>() {
        let context = &mut *handle.context.borrow_mut();
        return Ok(draw(Pen { path: &mut context.path, transform: context.state.transform }));
    }
    Ok(draw(Pen { path: &mut call.data::<RefCell<Path>>()?.borrow_mut(), transform: Affine::IDENTITY }))
}

impl Pen<'_> {
    fn current(&mut self) -> Option<Point> {
        let elements = self.path.curves().elements();
        let closed = elements.last() == Some(&PathEl::ClosePath);
        elements.iter().rfind(|element| !closed || matches!(element, PathEl::MoveTo(_)))?.end_point()
    }

    /// With no subpath yet, one is begun at `start`.
    fn add(&mut self, start: Point, element: PathEl) {
        if !matches!(element, PathEl::MoveTo(_))
            && self.path.curves().elements().last().is_none_or(|last| *last == PathEl::ClosePath)
        {
            let from = self.current().unwrap_or(self.transform * start);
            self.path.curves.move_to(from);
        }
        self.path.curves().push(self.transform * element);
    }

    fn add_shape(&mut self, shape: impl Shape) {
        let tolerance = self.tolerance(shape.bounding_box().size().max_side());
        shape.path_elements(tolerance).for_each(|element| self.path.curves().push(self.transform * element));
    }

    fn tolerance(&self, size: f64) -> f64 {
        reach::tolerance(TOLERANCE / self.transform.determinant().abs().sqrt().clamp(1e-3, 1e6), size)
    }

    #[inline]
    fn ellipse(&mut self, centre: Point, radii: Vec2, rotation: f64, [start, end]: [f64; 2], anticlockwise: bool) {
        let (span, direction) = if anticlockwise { (start - end, -1.0) } else { (end - start, 1.0) };
        // Chromium draws a whole turn the other way round as a circle too.
        let is_whole = span >= TAU || span == -TAU;
        let [a, b, c, d, ..] = self.transform.as_coeffs();
        if is_whole
            && radii.x == radii.y
            && a == d
            && b == -c
            && self.path.circle.is_none()
            && self.path.curves.elements().is_empty()
        {
            let turn = if b == 0.0 && a > 0.0 { 0.0 } else { b.atan2(a) };
            self.path.circle =
                Some((Circle::new(self.transform * centre, radii.x * (a * a + b * b).sqrt()), start + rotation + turn));
            return;
        }
        let sweep = direction * if is_whole { TAU } else { span.rem_euclid(TAU) };
        let tolerance = self.tolerance(radii.x.max(radii.y));
        for element in Arc::new(centre, radii, start, sweep, rotation).path_elements(tolerance) {
            match element {
                PathEl::MoveTo(first) if self.current().is_some() => self.add(first, PathEl::LineTo(first)),
                element => self.add(centre, element),
            }
        }
    }

    /// Rounds the corner between the current point, `corner` and `towards`.
    fn arc_to(&mut self, corner: Point, towards: Point, radius: f64) {
        let from = self.current().map_or(corner, |current| self.transform.inverse() * current);
        let (back, on) = ((from - corner).normalize(), (towards - corner).normalize());
        if radius == 0.0 || !back.cross(on).is_normal() || back.cross(on).abs() < 1e-9 {
            return self.add(corner, PathEl::LineTo(corner));
        }
        let half_angle = back.dot(on).clamp(-1.0, 1.0).acos() / 2.0;
        let (centre, cut) = (corner + (back + on).normalize() * radius / half_angle.sin(), radius / half_angle.tan());
        let angles = [back, on].map(|side| (corner + side * cut - centre).atan2());
        self.ellipse(centre, Vec2::splat(radius), 0.0, angles, back.cross(on) > 0.0);
    }
}

fn check_radius(call: &Call, radius: f64) -> Result<f64> {
    if radius < 0.0 {
        Err(call.fail("IndexSizeError", &format!("The radius provided ({radius}) is negative.")))
    } else {
        Ok(radius)
    }
}

fn round_rect(call: &Call, [x, y, width, height]: [f64; 4]) -> Result<()> {
    let given =
        call.optional(4).map_or(Ok(Vec::new()), |it| if it.is_array() { call.sequence(&it) } else { Ok(vec![it]) })?;
    let radii = match given.iter().map(engine::to_number).collect::<Result<Vec<_>>>()?[..] {
        ref radii if radii.iter().any(|&radius| radius < 0.0) => {
            return Err(call.fail("RangeError", "A radius is negative."));
        }
        [] => (0.0, 0.0, 0.0, 0.0),
        [all] => (all, all, all, all),
        [a, b] => (a, b, a, b),
        [a, b, c] => (a, b, c, b),
        [a, b, c, d] => (a, b, c, d),
        _ => return Err(call.fail("RangeError", "There must be from one to four radii.")),
    };
    with_pen(call, |mut pen| pen.add_shape(RoundedRect::from_rect(Rect::new(x, y, x + width, y + height), radii)))
}

fn install_on(interface: &Interface) -> Result<()> {
    let add = |call: &Call, start: (f64, f64), element| with_pen(call, |mut pen| pen.add(start.into(), element));
    interface
        .method("moveTo", 2, numeric(move |call, [x, y]| add(call, (x, y), PathEl::MoveTo((x, y).into()))))?
        .method("lineTo", 2, numeric(move |call, [x, y]| add(call, (x, y), PathEl::LineTo((x, y).into()))))?
        .method(
            "quadraticCurveTo",
            4,
            numeric(move |call, [a, b, x, y]| add(call, (a, b), PathEl::QuadTo((a, b).into(), (x, y).into()))),
        )?
        .method(
            "bezierCurveTo",
            6,
            numeric(move |call, [a, b, c, d, x, y]| {
                add(call, (a, b), PathEl::CurveTo((a, b).into(), (c, d).into(), (x, y).into()))
            }),
        )?
        .method(
            "rect",
            4,
            numeric(|call, [x, y, width, height]| {
                with_pen(call, |mut pen| pen.add_shape(Rect::new(x, y, x + width, y + height)))
            }),
        )?
        .method("roundRect", 4, numeric(round_rect))?
        .method(
            "arc",
            5,
            numeric(|call, [x, y, radius, start, end]| {
                let (radii, anticlockwise) = (Vec2::splat(check_radius(call, radius)?), call.len() > 5 && call.flag(5));
                with_pen(call, |mut pen| pen.ellipse((x, y).into(), radii, 0.0, [start, end], anticlockwise))
            }),
        )?
        .method(
            "ellipse",
            7,
            numeric(|call, [x, y, across, down, rotation, start, end]| {
                let (radii, anticlockwise) =
                    (Vec2::new(check_radius(call, across)?, check_radius(call, down)?), call.flag(7));
                with_pen(call, |mut pen| pen.ellipse((x, y).into(), radii, rotation, [start, end], anticlockwise))
            }),
        )?
        .method(
            "arcTo",
            5,
            numeric(|call, [a, b, x, y, radius]| {
                check_radius(call, radius)
                    .and_then(|radius| with_pen(call, |mut pen| pen.arc_to((a, b).into(), (x, y).into(), radius)))
            }),
        )?
        .method("closePath", 0, |call| {
            with_pen(call, |pen| {
                if pen.path.curves.elements().last().is_some_and(|last| *last != PathEl::ClosePath) {
                    pen.path.curves.close_path();
                }
            })
        })?;
    Ok(())
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let given =
        |call: &Call| Platform::data_of::<RefCell<Path>>(&call.arg(0)).map(|path| path.borrow_mut().curves().clone());
    let path = realm.constructible("Path2D", None, 0, move |call| {
        let from_text = || {
            Ok::<_, rquickjs::Error>(
                call.optional_string(0)?.and_then(|text| BezPath::from_svg(&text).ok()).unwrap_or_default(),
            )
        };
        call.construct(RefCell::new(Path { curves: given(call).map_or_else(from_text, Ok)?, circle: None }))
    })?;
    path.method("addPath", 1, move |call| {
        let other = matrix_arg(call, 1)? * given(call).ok_or_else(|| call.wrong_type(0, "Path2D"))?;
        with_pen(call, |mut pen| pen.add_shape(other))
    })?;
    install_on(&path)?;
    install_on(&realm.extend("CanvasRenderingContext2D")?)
}
