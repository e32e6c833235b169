//! The context's state, its transform, and filling, stroking and clipping.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Cap, Circle, Join, Point, Rect, Shape, Stroke, Vec2};
use peniko::{BlendMode, Color, Fill, Gradient};

use crate::canvas::{Canvas, Clip, Geometry, Paint, Shadow, Style, TOLERANCE, Viewport, reach};
use crate::web::bindings::{Call, Data, Platform, Realm, ToJs};
use crate::web::dom::{Font, NodeId};
use crate::web::engine::{Object, Result};

/// What shapes are filled or stroked with. A gradient can gain stops after it has been set.
#[derive(Clone)]
pub enum Brush {
    Paint(Paint),
    /// A pattern whose image taints the canvas.
    TaintedPattern(Paint),
    Gradient(Rc<RefCell<Arc<Gradient>>>),
}

impl Data for Brush {}

#[derive(Clone)]
pub struct State {
    pub transform: Affine,
    /// For filling, then for stroking.
    pub brushes: [Brush; 2],
    pub line: Stroke,
    pub alpha: f32,
    pub blend: BlendMode,
    pub clip: Option<Arc<Clip>>,
    pub shadow: Shadow,
    pub smooth_images: bool,
    pub font: Rc<Font>,
    pub text_align: &'static str,
    pub text_baseline: &'static str,
}

impl Default for State {
    fn default() -> Self {
        Self {
            transform: Affine::IDENTITY,
            brushes: [(); 2].map(|()| Brush::Paint(Paint::Solid(Color::BLACK))),
            line: Stroke::new(1.0).with_caps(Cap::Butt).with_join(Join::Miter).with_miter_limit(10.0),
            alpha: 1.0,
            blend: BlendMode::default(),
            clip: None,
            shadow: Shadow { color: Color::TRANSPARENT, blur: 0.0, offset: Vec2::ZERO },
            smooth_images: true,
            font: Rc::default(),
            text_align: "start",
            text_baseline: "alphabetic",
        }
    }
}

impl State {
    #[inline]
    pub fn style(&self, paint: Paint) -> Style {
        let casts =
            |shadow: &Shadow| shadow.color.components[3] > 0.0 && (shadow.blur > 0.0 || shadow.offset != Vec2::ZERO);
        let shadow = Some(self.shadow).filter(casts);
        Style {
            paint,
            paint_transform: self.transform,
            alpha: self.alpha,
            blend: self.blend,
            clip: self.clip.clone(),
            shadow,
        }
    }
}

/// A path in the canvas's pixels. One that is only a circle is kept as such, to be drawn faster.
#[derive(Clone, Default)]
pub struct Path {
    pub curves: BezPath,
    /// With the angle at which it starts and ends.
    pub circle: Option<(Circle, f64)>,
}

impl Path {
    pub fn curves(&mut self) -> &mut BezPath {
        if let Some((Circle { center, radius }, start)) = self.circle.take() {
            self.curves.extend(
                kurbo::Arc::new(center, (radius, radius), start, std::f64::consts::TAU, 0.0)
                    .path_elements(reach::tolerance(TOLERANCE, radius)),
            );
        }
        &mut self.curves
    }
}

impl Data for RefCell<Path> {}

pub struct Context {
    pub canvas: Canvas,
    pub state: State,
    saved: Vec<State>,
    pub path: Path,
    pub is_tainted: bool,
}

impl Default for Context {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

impl Context {
    pub fn new(width: u16, height: u16) -> Self {
        Self {
            canvas: Canvas::covering(Viewport { width, height, scale: 1.0 }),
            state: State::default(),
            saved: Vec::new(),
            path: Path::default(),
            is_tainted: false,
        }
    }

    /// `transform` takes the geometry to pixels.
    #[inline]
    pub fn paint(&mut self, geometry: Geometry, transform: Affine, stroked: bool) {
        let paint = match &self.state.brushes[usize::from(stroked)] {
            Brush::Paint(paint) | Brush::TaintedPattern(paint) => paint.clone(),
            Brush::Gradient(gradient) if gradient.borrow().stops.is_empty() => return,
            Brush::Gradient(gradient) => Paint::Gradient(gradient.borrow().clone()),
        };
        self.canvas.draw(geometry, transform, stroked.then(|| self.state.line.clone()), &self.state.style(paint));
    }
}

pub struct Handle {
    pub context: Rc<RefCell<Context>>,
    pub element: NodeId,
}

impl Data for Handle {}

/// Convert the arguments first: a conversion can run script, which could use the context too.
#[inline]
pub fn context<'a>(call: &Call<'a>) -> Result<RefMut<'a, Context>> {
    Ok(call.data::<Handle>()?.context.borrow_mut())
}

/// The same, for a call that changes what the canvas shows.
#[inline]
pub fn drawing<'a>(call: &Call<'a>) -> Result<RefMut<'a, Context>> {
    let handle = call.data::<Handle>()?;
    call.dom.request_paint_of(handle.element);
    call.event_loop.count_page_changes(1);
    Ok(handle.context.borrow_mut())
}

/// A method of numbers. As the standard says, it does nothing if any is not finite.
pub fn numeric<const N: usize>(body: impl Fn(&Call, [f64; N]) -> Result<()>) -> impl Fn(&Call) -> Result<()> {
    move |call| {
        let mut numbers = [0.0; N];
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = call.number(index)?;
        }
        if numbers.iter().all(|number| number.is_finite()) { body(call, numbers) } else { Ok(()) }
    }
}

/// The `Path2D` in argument 0 or else the current path, in pixels, and the rule that follows `others` arguments.
fn path_and_rule(call: &Call, others: usize) -> Result<(BezPath, Fill)> {
    let given = Platform::data_of::<RefCell<Path>>(&call.arg(0)).map(|path| path.borrow_mut().curves().clone());
    let rule = match call.optional_string(others + usize::from(given.is_some()))?.as_deref() {
        None | Some("nonzero") => Fill::NonZero,
        Some("evenodd") => Fill::EvenOdd,
        Some(other) => return Err(call.fail("TypeError", &format!("'{other}' is not a valid CanvasFillRule."))),
    };
    let mut context = context(call)?;
    Ok((given.map(|path| context.state.transform * path).unwrap_or_else(|| context.path.curves().clone()), rule))
}

fn fill(call: &Call) -> Result<()> {
    if call.len() == 0 {
        let mut context = drawing(call)?;
        if let Some((circle, _)) = context.path.circle {
            return Ok(context.paint(Geometry::Circle(circle), Affine::IDENTITY, false));
        }
    }
    let (path, rule) = path_and_rule(call, 0)?;
    Ok(drawing(call)?.paint(Geometry::Path(path, rule), Affine::IDENTITY, false))
}

fn matrix(call: &Call) -> Result<Object> {
    let coefficients = context(call)?.state.transform.as_coeffs();
    let matrix = call.record([])?;
    ["a", "b", "c", "d", "e", "f"]
        .into_iter()
        .zip(coefficients)
        .try_for_each(|(name, value)| matrix.set(name, value.to_js(call)?))?;
    Ok(matrix)
}

fn set_transform(call: &Call) -> Result<()> {
    let set = |call: &Call, coefficients| Ok(context(call)?.state.transform = Affine::new(coefficients));
    if call.len() >= 6 {
        return numeric(set)(call);
    }
    set(call, matrix_arg(call, 0)?.as_coeffs())
}

/// An argument with the members `a` to `f`, any of which may be left out.
pub fn matrix_arg(call: &Call, index: usize) -> Result<Affine> {
    let (given, mut coefficients) = (call.dictionary(index)?, Affine::IDENTITY.as_coeffs());
    for (name, value) in ["a", "b", "c", "d", "e", "f"].into_iter().zip(&mut coefficients) {
        *value = given.number(name)?.filter(|number| number.is_finite()).unwrap_or(*value);
    }
    Ok(Affine::new(coefficients))
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    fn then(call: &Call, transform: Affine) -> Result<()> {
        Ok(context(call)?.state.transform *= transform)
    }
    let rect = |stroked| {
        numeric(move |call, [x, y, width, height]| {
            let context = &mut *drawing(call)?;
            Ok(context.paint(
                Geometry::Rect(Rect::new(x, y, x + width, y + height).abs()),
                context.state.transform,
                stroked,
            ))
        })
    };
    realm
        .interface("CanvasRenderingContext2D", None)?
        .slots(&["canvas"])?
        .method("save", 0, |call| {
            let Context { state, saved, .. } = &mut *context(call)?;
            Ok(saved.push(state.clone()))
        })?
        .method("restore", 0, |call| {
            let context = &mut *context(call)?;
            Ok(context.saved.pop().into_iter().for_each(|state| context.state = state))
        })?
        .method("reset", 0, |call| {
            let context = &mut *drawing(call)?;
            Ok(*context =
                Context::new(context.canvas.pixel_size().width as u16, context.canvas.pixel_size().height as u16))
        })?
        .method("translate", 2, numeric(|call, [x, y]| then(call, Affine::translate((x, y)))))?
        .method("scale", 2, numeric(|call, [x, y]| then(call, Affine::scale_non_uniform(x, y))))?
        .method("rotate", 1, numeric(|call, [angle]| then(call, Affine::rotate(angle))))?
        .method("transform", 6, numeric(|call, coefficients| then(call, Affine::new(coefficients))))?
        .method("setTransform", 0, set_transform)?
        .method("resetTransform", 0, |call| Ok(context(call)?.state.transform = Affine::IDENTITY))?
        .method("getTransform", 0, matrix)?
        .method("fillRect", 4, rect(false))?
        .method("strokeRect", 4, rect(true))?
        .method(
            "clearRect",
            4,
            numeric(|call, [x, y, width, height]| {
                let Context { canvas, state, .. } = &mut *drawing(call)?;
                Ok(canvas.erase(Rect::new(x, y, x + width, y + height).abs(), state.transform, state.clip.clone()))
            }),
        )?
        .method("beginPath", 0, |call| {
            let path = &mut context(call)?.path;
            path.circle = None;
            Ok(path.curves.truncate(0))
        })?
        .method("fill", 0, fill)?
        .method("stroke", 0, |call| {
            let ((path, rule), context) = (path_and_rule(call, 0)?, &mut *drawing(call)?);
            // The pen has the shape that the transform gives it now.
            let transform = context.state.transform;
            Ok(context.paint(Geometry::Path(transform.inverse() * path, rule), transform, true))
        })?
        .method("clip", 0, |call| {
            let ((path, rule), state) = (path_and_rule(call, 0)?, &mut context(call)?.state);
            Ok(state.clip = Some(Arc::new(Clip { path, rule, outer: state.clip.take() })))
        })?
        .method("isPointInPath", 2, |call| {
            let (first, (mut path, rule)) = (usize::from(call.arg(0).is_object()), path_and_rule(call, 2)?);
            if !path.elements().is_empty() {
                path.close_path();
            }
            let winding = path.winding(Point::new(call.number(first)?, call.number(first + 1)?));
            Ok(if rule == Fill::NonZero { winding != 0 } else { winding % 2 != 0 })
        })?
        .method("isPointInStroke", 2, |call| {
            let (first, (path, _)) = (usize::from(call.arg(0).is_object()), path_and_rule(call, 2)?);
            let point = Point::new(call.number(first)?, call.number(first + 1)?);
            let State { transform, line, .. } = &context(call)?.state;
            let path = transform.inverse() * path;
            let outline = || kurbo::stroke(&path, line, &Default::default(), TOLERANCE);
            Ok(reach::holds_stroke(&path, line, *transform) && outline().contains(transform.inverse() * point))
        })?;
    Ok(())
}
