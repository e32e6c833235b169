//! Declares Web IDL interfaces.

use std::rc::Rc;

use rquickjs::Symbol;
use rquickjs::atom::PredefinedAtom;
use rquickjs::object::Property;

use super::call::{Body, Call};
use super::convert::ToJs;
use super::realm::Realm;
use crate::web::engine::{self, Function, Object, Result, Value};

/// An object that members are being put on: usually a prototype.
pub struct Interface<'a> {
    realm: &'a Rc<Realm>,
    name: &'static str,
    pub object: Object,
}

impl Realm {
    /// Declares an interface that scripts cannot construct.
    pub fn interface(self: &Rc<Self>, name: &'static str, parent: Option<&str>) -> Result<Interface<'_>> {
        self.constructible(name, parent, 0, |call| Err(call.fail("TypeError", "Illegal constructor")))
    }

    pub fn constructible(
        self: &Rc<Self>,
        name: &'static str,
        parent: Option<&str>,
        required: usize,
        construct: impl Fn(&Call) -> Result<Object> + 'static,
    ) -> Result<Interface<'_>> {
        let body = move |call: &Call| match call.this().is_constructor() {
            true => construct(call).map(Value::from),
            false => Err(call.fail("TypeError", "Please use the 'new' operator.")),
        };
        let constructor =
            self.binding(name, required, Box::new(move || format!("construct '{name}'")), Box::new(body))?;
        let constructor = Function::from_value(constructor)?.with_constructor(true);
        let prototype = Object::new(self.ctx.clone())?;
        if let Some(parent) = parent {
            let parent = self.prototype(parent)?;
            constructor.set_prototype(Some(&parent.get("constructor")?))?;
            prototype.set_prototype(Some(&parent))?;
        }
        constructor.prop("prototype", Property::from(prototype.clone()))?;
        prototype.prop("constructor", Property::from(constructor.clone()).writable().configurable())?;
        prototype.prop(PredefinedAtom::SymbolToStringTag, Property::from(name).configurable())?;
        self.intrinsics.set(name, constructor.clone())?;
        self.global.prop(name, Property::from(constructor).writable().configurable())?;
        self.prototypes.borrow_mut().insert(name, prototype.clone());
        Ok(Interface { realm: self, name, object: prototype })
    }

    /// Goes on with an interface that is already declared.
    pub fn extend(self: &Rc<Self>, name: &'static str) -> Result<Interface<'_>> {
        Ok(Interface { realm: self, name, object: self.prototype(name)? })
    }

    /// The window's own members, which are on the global object itself.
    pub fn globals(self: &Rc<Self>) -> Interface<'_> {
        Interface { realm: self, name: "Window", object: self.global.clone() }
    }

    /// A plain object of functions, such as `console`.
    pub fn namespace(self: &Rc<Self>, name: &'static str) -> Result<Interface<'_>> {
        let object = Object::new(self.ctx.clone())?;
        object.prop(PredefinedAtom::SymbolToStringTag, Property::from(name).configurable())?;
        self.global.prop(name, Property::from(object.clone()).writable().configurable())?;
        Ok(Interface { realm: self, name, object })
    }
}

impl<'a> Interface<'a> {
    pub fn realm(&self) -> &'a Rc<Realm> {
        self.realm
    }

    /// The interface's static members.
    pub fn statics(&self) -> Result<Interface<'a>> {
        Ok(Self { object: self.object.get("constructor")?, ..*self })
    }

    /// `required` is the number of arguments that must be given.
    pub fn method<R: ToJs>(
        &self,
        name: &'static str,
        required: usize,
        body: impl Fn(&Call) -> Result<R> + 'static,
    ) -> Result<&Self> {
        self.add_method(name, required, Box::new(move |call| body(call)?.to_js(call)))
    }

    pub fn getter<R: ToJs>(&self, name: &str, get: impl Fn(&Call) -> Result<R> + 'static) -> Result<&Self> {
        self.add_accessor(name, Box::new(move |call| get(call)?.to_js(call)), None)
    }

    /// `set` finds the new value in argument 0.
    pub fn accessor<R: ToJs>(
        &self,
        name: &str,
        get: impl Fn(&Call) -> Result<R> + 'static,
        set: impl Fn(&Call) -> Result<()> + 'static,
    ) -> Result<&Self> {
        let set = move |call: &Call| set(call).map(|()| call.undefined());
        self.add_accessor(name, Box::new(move |call| get(call)?.to_js(call)), Some(Box::new(set)))
    }

    /// A property of the window that a script may take over by assigning to it.
    pub fn replaceable<R: ToJs>(
        &self,
        name: &'static str,
        get: impl Fn(&Call) -> Result<R> + 'static,
    ) -> Result<&Self> {
        self.accessor(name, get, move |call| {
            call.global.prop(name, Property::from(call.arg(0)).writable().enumerable().configurable())
        })
    }

    /// Read-only properties that give the slots of the same names, or null.
    pub fn slots(&self, names: &[&'static str]) -> Result<&Self> {
        names.iter().try_fold(self, |_, &name| self.getter(name, move |call| Ok(call.platform()?.slot(name))))
    }

    /// A second constructor under another name, as `Image` is. Web IDL calls it a legacy factory function.
    pub fn factory<R: ToJs>(&self, name: &str, make: impl Fn(&Call) -> Result<R> + 'static) -> Result<()> {
        let construct =
            crate::web::engine::Function::from_value(self.realm.function(name, make)?)?.with_constructor(true);
        construct.set("prototype", self.object.clone())?;
        self.realm.globals().value(name, construct).map(drop)
    }

    pub fn value(&self, name: &str, value: impl ToJs) -> Result<&Self> {
        self.object.prop(name, Property::from(value.to_js(self.realm)?).writable().enumerable().configurable())?;
        Ok(self)
    }

    pub fn constants(&self, constants: &[(&str, u32)]) -> Result<&Self> {
        for object in [&self.object, &self.statics()?.object] {
            constants.iter().try_for_each(|&(name, value)| object.prop(name, Property::from(value).enumerable()))?;
        }
        Ok(self)
    }

    /// Borrows `Array`'s own iteration, which needs only `length` and indexes.
    pub fn iterable_like_an_array(&self, methods: &[&str]) -> Result<&Self> {
        let arrays: Object = self.realm.global.get::<_, Object>("Array")?.get("prototype")?;
        let values = Property::from(arrays.get::<_, Value>("values")?).writable().configurable();
        self.object.prop(Symbol::iterator(self.realm.ctx.clone()), values)?;
        methods.iter().try_fold(self, |_, name| self.value(name, arrays.get::<_, Value>(*name)?))
    }

    fn add_method(&self, name: &'static str, required: usize, body: Body) -> Result<&Self> {
        let interface = self.name;
        let purpose = Box::new(move || format!("execute '{name}' on '{interface}'"));
        self.value(name, self.realm.binding(name, required, purpose, body)?)
    }

    fn add_accessor(&self, name: &str, get: Body, set: Option<Body>) -> Result<&Self> {
        let binding = |prefix: &str, verb: &'static str, required, body| {
            let (property, interface) = (Box::<str>::from(name), self.name);
            let purpose = Box::new(move || format!("{verb} the '{property}' property on '{interface}'"));
            self.realm.binding(&[prefix, name].concat(), required, purpose, body)
        };
        let setter = set.map_or_else(|| Ok(self.realm.undefined()), |set| binding("set ", "set", 1, set))?;
        engine::define_accessor(&self.object, name, &binding("get ", "read", 0, get)?, &setter, true);
        Ok(self)
    }
}
