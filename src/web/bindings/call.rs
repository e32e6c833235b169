//! One call from a script into a binding.

use std::ops::Deref;
use std::rc::Rc;

use super::convert::{Dictionary, ToJs, to_long};
use super::costs::find_call_model;
use super::platform::{Data, Platform};
use super::realm::Realm;
use crate::web::engine::function::{self, Arguments};
use crate::web::engine::{self, CallModel, Object, Result, Value, object};

pub struct Call<'a> {
    realm: &'a Rc<Realm>,
    arguments: Arguments<'a>,
    /// What was called, as in `execute 'appendChild' on 'Node'`.
    purpose: &'a dyn Fn() -> String,
}

impl Deref for Call<'_> {
    type Target = Rc<Realm>;

    fn deref(&self) -> &Rc<Realm> {
        self.realm
    }
}

impl<'a> Call<'a> {
    pub fn realm(&self) -> Rc<Realm> {
        self.realm.clone()
    }

    pub fn len(&self) -> usize {
        self.arguments.len()
    }

    pub fn arg(&self, index: usize) -> Value {
        self.arguments.get(&self.ctx, index)
    }

    /// An argument, unless it is undefined.
    pub fn optional(&self, index: usize) -> Option<Value> {
        Some(self.arg(index)).filter(|value| !value.is_undefined())
    }

    pub fn rest(&self, from: usize) -> Vec<Value> {
        (from..self.len()).map(|index| self.arg(index)).collect()
    }

    pub fn string(&self, index: usize) -> Result<String> {
        engine::to_string(&self.arg(index))
    }

    pub fn optional_string(&self, index: usize) -> Result<Option<String>> {
        self.optional(index).as_ref().map(engine::to_string).transpose()
    }

    /// A string for which null means the empty one.
    pub fn string_or_empty(&self, index: usize) -> Result<String> {
        if self.arg(index).is_null() { Ok(String::new()) } else { self.string(index) }
    }

    #[inline]
    pub fn number(&self, index: usize) -> Result<f64> {
        self.arguments.number(index).map_or_else(|| engine::to_number(&self.arg(index)), Ok)
    }

    pub fn long(&self, index: usize) -> Result<i32> {
        self.number(index).map(to_long)
    }

    pub fn flag(&self, index: usize) -> bool {
        engine::is_truthy(&self.arg(index))
    }

    pub fn dictionary(&self, index: usize) -> Result<Dictionary> {
        Dictionary::new(self, self.arg(index))
    }

    pub fn callback(&self, index: usize) -> Result<Value> {
        Some(self.arg(index)).filter(Value::is_function).ok_or_else(|| self.wrong_type(index, "Function"))
    }

    /// The global object of the script that made the call.
    pub fn calling_window(&self) -> Option<Object> {
        self.arguments.caller().map(|ctx| ctx.globals())
    }

    pub fn this(&self) -> Value {
        self.arguments.this(&self.ctx)
    }

    /// `this` as a platform object. A bare call, as of `addEventListener`, means the window.
    #[inline]
    pub fn platform(&self) -> Result<&'a Platform> {
        let window = || self.is_on_window().then(|| Platform::of(self.realm.window())).flatten();
        object::native_this(self.arguments).or_else(window).ok_or_else(|| self.illegal_invocation())
    }

    /// The object that [`Self::platform`] belongs to.
    pub fn target(&self) -> Result<Object> {
        self.platform()?;
        if self.is_on_window() { Ok(self.window().clone()) } else { Object::from_value(self.this()) }
    }

    #[inline]
    pub fn data<T: Data>(&self) -> Result<&'a T> {
        self.platform()?.data().ok_or_else(|| self.illegal_invocation())
    }

    /// For a constructor: a new object of the class that is being constructed, perhaps a subclass.
    pub fn construct(&self, data: impl Data) -> Result<Object> {
        self.create_with_prototype(&Object::from_value(self.this())?.get("prototype")?, data)
    }

    pub fn illegal_invocation(&self) -> rquickjs::Error {
        self.type_error("Illegal invocation")
    }

    pub fn wrong_type(&self, index: usize, expected: &str) -> rquickjs::Error {
        self.fail("TypeError", &format!("parameter {} is not of type '{expected}'.", index + 1))
    }

    /// Throws in Chromium's form, which names what was called.
    pub fn fail(&self, name: &str, problem: &str) -> rquickjs::Error {
        let message = format!("Failed to {}: {problem}", (self.purpose)());
        match name {
            "TypeError" => self.type_error(&message),
            "RangeError" => rquickjs::Exception::throw_range(&self.ctx, &message),
            _ => self.dom_error(name, &message),
        }
    }

    fn is_on_window(&self) -> bool {
        let this = self.this();
        engine::is_nullish(&this) || this == *self.global.as_value()
    }
}

pub(super) type Body = Box<dyn Fn(&Call) -> Result<Value>>;

fn add_metering(body: Body, name: &str, model: CallModel) -> Body {
    // An accessor goes by its property's name.
    let name = Box::<str>::from(name.rsplit(' ').next().unwrap_or(name));
    Box::new(move |call| call.engine.run_metered(&name, model, call.arguments, || body(call)))
}

impl Realm {
    /// A function for scripts. `body` must hold no script value, since the collector cannot see it.
    pub fn function<R: ToJs>(
        self: &Rc<Self>,
        name: &str,
        body: impl Fn(&Call) -> Result<R> + 'static,
    ) -> Result<Value> {
        let purpose = format!("execute '{name}'");
        self.binding(name, 0, Box::new(move || purpose.clone()), Box::new(move |call| body(call)?.to_js(call)))
    }

    pub(super) fn binding(
        self: &Rc<Self>,
        name: &str,
        required: usize,
        purpose: Box<dyn Fn() -> String>,
        body: Body,
    ) -> Result<Value> {
        let model = find_call_model(name);
        let body = if self.engine.needs_metering(model) { add_metering(body, name, model) } else { body };
        let realm = Rc::downgrade(self);
        function::new(&self.ctx, name, required, move |arguments| {
            let realm = realm.upgrade().ok_or(rquickjs::Error::Unknown)?;
            let run = || {
                realm.engine.enter_host_function()?;
                let call = Call { realm: &realm, arguments, purpose: &*purpose };
                if arguments.len() < required {
                    let (plural, given) = (if required == 1 { "" } else { "s" }, arguments.len());
                    return Err(call.fail(
                        "TypeError",
                        &format!("{required} argument{plural} required, but only {given} present."),
                    ));
                }
                body(&call)
            };
            realm.containment.run(run).unwrap_or_else(|| Err(realm.engine.abort()))
        })
    }
}
