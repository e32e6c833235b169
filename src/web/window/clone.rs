//! <https://html.spec.whatwg.org/multipage/structured-data.html#safe-passing-of-structured-data>

use std::rc::Rc;

use rquickjs::object::Property;
use rquickjs::{ArrayBuffer, Filter};
use rustc_hash::FxHashMap;

use super::blob::Blob;
use crate::event_loop::Cost;
use crate::web::bindings::{Call, Platform, Realm, ToJs};
use crate::web::engine::{self, Array, Object, Result, Value};

const ERROR_CLASSES: [&str; 6] = ["EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"];
/// Deeper data throws, as it does in a browser, before the stack would overflow.
const MAX_DEPTH: usize = 5000;
/// Chromium's time to write or to read one value, and to copy a byte of a string or buffer.
const NANOS_PER_VALUE: f64 = 80.0;
const NANOS_PER_BYTE: f64 = 1.0;

/// A value apart from any engine, so that it can go to another thread.
#[derive(Clone)]
pub enum Serialised {
    Undefined,
    Null,
    Bool(bool),
    Int(i32),
    Float(f64),
    BigInt(String),
    Text(String),
    /// An object that came earlier, by its place in the order in which they were met. Transferred ports come first.
    Seen(usize),
    Object(Box<(Shell, Contents)>),
}

/// An object, without the parts that could lead back to it.
#[derive(Clone)]
pub enum Shell {
    Array(f64),
    /// One of the language's own classes, and what to construct it with.
    BuiltIn(String, Vec<Serialised>),
    Buffer(Vec<u8>),
    Blob(Blob),
}

#[derive(Clone)]
pub enum Contents {
    /// With whether they are enumerable.
    Properties(Vec<(String, Serialised)>, bool),
    Items(Vec<Serialised>),
    /// The path of an intrinsic method to call, with each list of arguments.
    Calls(&'static str, Vec<Vec<Serialised>>),
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm.globals().method("structuredClone", 1, |call| clone(call, &call.arg(0), &transfer_option(call, 1)?)).map(drop)
}

/// The transfer list in an argument that is either the list itself or options that hold it.
pub fn transfer_option(call: &Call, index: usize) -> Result<Vec<Value>> {
    let Some(given) = call.optional(index) else { return Ok(Vec::new()) };
    let list = if given.is_array() { Some(given) } else { call.dictionary(index)?.get("transfer")? };
    list.map_or(Ok(Vec::new()), |list| call.sequence(&list))
}

pub fn clone(call: &Call, value: &Value, transfer: &[Value]) -> Result<Value> {
    if transfer.is_empty() && !value.is_object() && !value.is_symbol() {
        return Ok(value.clone());
    }
    serialise(call, value, transfer, &[])?.into_value(call, Vec::new())
}

/// Detaches the buffers in `transfer`. Anything else there must be among `ports`.
pub fn serialise(call: &Call, value: &Value, transfer: &[Value], ports: &[Value]) -> Result<Serialised> {
    let (mut writer, mut buffers) =
        (Writer { call, transfer, memory: ports.iter().cloned().zip(0..).collect(), depth: 0 }, Vec::new());
    for (index, item) in transfer.iter().enumerate() {
        let buffer =
            (engine::class_name(item) == "ArrayBuffer").then(|| ArrayBuffer::from_value(item.clone())).flatten();
        if transfer[..index].contains(item) || (buffer.is_none() && !ports.contains(item)) {
            return Err(call.fail("DataCloneError", &format!("Value at index {index} cannot be transferred.")));
        }
        buffers.extend(buffer);
    }
    let serialised = writer.value(value)?;
    buffers.iter_mut().for_each(ArrayBuffer::detach);
    Ok(serialised)
}

struct Writer<'a> {
    call: &'a Call<'a>,
    transfer: &'a [Value],
    memory: FxHashMap<Value, usize>,
    depth: usize,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value) -> Result<Serialised> {
        self.charge_for(value);
        let Some(object) = value.as_object() else { return self.primitive(value) };
        if let Some(&index) = self.memory.get(value) {
            return Ok(Serialised::Seen(index));
        }
        if self.depth == MAX_DEPTH {
            return Err(self.call.fail("RangeError", "Maximum call stack size exceeded"));
        }
        let class = if value.is_proxy() { "Proxy".into() } else { engine::class_name(value) };
        self.memory.insert(value.clone(), self.memory.len());
        self.depth += 1;
        let parts = (self.shell(object, &class)?, self.contents(object, &class)?);
        self.depth -= 1;
        Ok(Serialised::Object(Box::new(parts)))
    }

    fn charge_for(&self, value: &Value) {
        if self.call.event_loop.is_virtual() {
            let is_copied = value.is_string()
                || (value.as_object().is_some_and(Object::is_array_buffer)
                    && !self.transfer.contains(value)
                    && !self.memory.contains_key(value));
            let byte_count = if is_copied { engine::measure_length(value) } else { 0.0 };
            self.call.event_loop.charge(Cost::from_nanos(NANOS_PER_VALUE + byte_count * NANOS_PER_BYTE));
        }
    }

    fn primitive(&self, value: &Value) -> Result<Serialised> {
        let simple = value
            .as_int()
            .map(Serialised::Int)
            .or(value.as_float().map(Serialised::Float))
            .or(value.as_bool().map(Serialised::Bool));
        Ok(match simple {
            Some(simple) => simple,
            None if value.is_undefined() => Serialised::Undefined,
            None if value.is_null() => Serialised::Null,
            None if value.is_symbol() => return Err(self.refuse("A symbol")),
            None if value.is_string() => Serialised::Text(engine::to_string(value)?),
            None => Serialised::BigInt(engine::to_string(value)?),
        })
    }

    fn all(&mut self, values: &[Value]) -> Result<Vec<Serialised>> {
        values.iter().map(|value| self.value(value)).collect()
    }

    fn shell(&mut self, object: &Object, class: &str) -> Result<Shell> {
        let member = |name| object.get::<_, Value>(name);
        let call = self.call;
        let primitive = || call.call_intrinsic(&format!("{class}.prototype.valueOf"), object, &[]);
        let (class, arguments) = match class {
            "Object" | "Arguments" => ("Object", Vec::new()),
            "Array" => return object.get("length").map(Shell::Array),
            "Map" | "Set" => (class, Vec::new()),
            "Date" => (class, vec![primitive()?]),
            "RegExp" => (class, vec![member("source")?, member("flags")?]),
            "Boolean" | "Number" | "String" | "BigInt" => ("Object", vec![primitive()?]),
            "ArrayBuffer" => {
                return engine::bytes_of(object)?.map(Shell::Buffer).ok_or_else(|| self.refuse("A detached buffer"));
            }
            "DOMException" => (class, vec![member("message")?, member("name")?]),
            "Error" => {
                let name = engine::to_string(&member("name")?)?;
                let message = Some(member("message")?).into_iter().filter(engine::is_truthy).collect();
                (ERROR_CLASSES.into_iter().find(|&class| class == name).unwrap_or(class), message)
            }
            _ if engine::is_view(class) => (
                class,
                vec![
                    member("buffer")?,
                    member("byteOffset")?,
                    member(if class == "DataView" { "byteLength" } else { "length" })?,
                ],
            ),
            _ => {
                let blob = Platform::data_of::<Blob>(object).cloned().map(Shell::Blob);
                return blob.ok_or_else(|| self.refuse(if object.is_function() { "A function" } else { "The object" }));
            }
        };
        Ok(Shell::BuiltIn(class.into(), self.all(&arguments)?))
    }

    fn contents(&mut self, object: &Object, class: &str) -> Result<Contents> {
        Ok(match class {
            "Object" | "Arguments" | "Array" => {
                let keys = object
                    .own_keys::<rquickjs::Atom>(Filter::new().string().enum_only())
                    .collect::<Result<Vec<_>>>()?;
                // Indexes come first and in order, so if the last key is the last index there are no holes and no others.
                let last = keys.last().filter(|_| class == "Array").map(rquickjs::Atom::to_string).transpose()?;
                if last.is_some_and(|last| last == (keys.len() - 1).to_string()) {
                    return keys
                        .into_iter()
                        .map(|key| self.value(&object.get(key)?))
                        .collect::<Result<_>>()
                        .map(Contents::Items);
                }
                let properties = keys.into_iter().map(|key| Ok((key.to_string()?, self.value(&object.get(key)?)?)));
                Contents::Properties(properties.collect::<Result<_>>()?, true)
            }
            "Map" | "Set" => {
                let (iterate, insert) = if class == "Map" {
                    ("Map.prototype.entries", "Map.prototype.set")
                } else {
                    ("Set.prototype.values", "Set.prototype.add")
                };
                let entries = self.call.sequence(&self.call.call_intrinsic(iterate, object, &[])?)?.into_iter();
                let entries = entries.map(|entry| self.all(&if class == "Map" { entry.get()? } else { vec![entry] }));
                Contents::Calls(insert, entries.collect::<Result<_>>()?)
            }
            "Error" => {
                let names = ["stack", "cause"].into_iter().filter(|&name| object.contains_key(name).unwrap_or(false));
                Contents::Properties(
                    names.map(|name| Ok((name.into(), self.value(&object.get(name)?)?))).collect::<Result<_>>()?,
                    false,
                )
            }
            _ => Contents::Items(Vec::new()),
        })
    }

    fn refuse(&self, what: &str) -> rquickjs::Error {
        self.call.fail("DataCloneError", &format!("{what} could not be cloned."))
    }
}

impl Serialised {
    /// `ports` take the place of those that were transferred with it.
    pub fn into_value(self, realm: &Rc<Realm>, ports: Vec<Value>) -> Result<Value> {
        Reader { realm, memory: ports }.value(self)
    }
}

struct Reader<'a> {
    realm: &'a Rc<Realm>,
    memory: Vec<Value>,
}

impl Reader<'_> {
    fn value(&mut self, serialised: Serialised) -> Result<Value> {
        let realm = self.realm;
        realm.event_loop.charge(Cost::from_nanos(NANOS_PER_VALUE));
        match serialised {
            Serialised::Undefined => Ok(realm.undefined()),
            Serialised::Null => Ok(realm.null()),
            Serialised::Bool(flag) => flag.to_js(realm),
            Serialised::Int(number) => number.to_js(realm),
            Serialised::Float(number) => Ok(Value::new_float(realm.ctx.clone(), number)),
            Serialised::BigInt(digits) => realm.call_intrinsic("BigInt", &realm.undefined(), &[digits.to_js(realm)?]),
            Serialised::Text(text) => text.to_js(realm),
            Serialised::Seen(index) => Ok(self.memory[index].clone()),
            Serialised::Object(parts) => {
                let index = self.memory.len();
                self.memory.push(realm.undefined());
                let object = self.shell(parts.0)?;
                self.memory[index] = object.clone().into();
                self.fill(&object, parts.1).map(|()| object.into())
            }
        }
    }

    fn all(&mut self, values: Vec<Serialised>) -> Result<Vec<Value>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    fn shell(&mut self, shell: Shell) -> Result<Object> {
        let realm = self.realm;
        match shell {
            Shell::Array(length) => Array::new(realm.ctx.clone())
                .map(Array::into_object)
                .and_then(|it| it.set("length", length).map(|()| it)),
            Shell::BuiltIn(class, arguments) if class == "Object" && arguments.is_empty() => {
                Object::new(realm.ctx.clone())
            }
            Shell::BuiltIn(class, arguments) => realm.new_built_in(&class, self.all(arguments)?),
            Shell::Buffer(bytes) => Object::from_value(realm.array_buffer(bytes)?),
            Shell::Blob(blob) => realm.create("Blob", blob),
        }
    }

    fn fill(&mut self, object: &Object, contents: Contents) -> Result<()> {
        match contents {
            Contents::Properties(properties, are_enumerable) => properties.into_iter().try_for_each(|(name, value)| {
                let property = Property::from(self.value(value)?).writable().configurable();
                object.prop(name, if are_enumerable { property.enumerable() } else { property })
            }),
            Contents::Items(items) => {
                items.into_iter().zip(0_u32..).try_for_each(|(item, index)| object.set(index, self.value(item)?))
            }
            Contents::Calls(method, calls) => {
                let method = self.realm.intrinsics.get(method)?;
                calls
                    .into_iter()
                    .try_for_each(|arguments| engine::call(&method, object, &self.all(arguments)?).map(drop))
            }
        }
    }
}
