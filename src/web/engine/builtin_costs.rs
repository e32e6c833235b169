//! Chromium's time for the built-ins whose work grows with their data, in nanoseconds.
//!
//! The engine counts each call of a callback and each step of a long regular expression as a jump, so the models here
//! add only the rest.

use std::rc::Rc;

use smallvec::SmallVec;

use super::metering::{CallModel, NANOS_PER_COPIED_PROPERTY_BYTE, Timing};
use super::operands::{Operands, measure_binary_data, measure_length, read_data_property};
use super::values::{self, Ctx, Object, Result, Value};
use super::{Engine, function};

/// The engine counts the steps of a regular expression only in multiples of this.
const REGEX_STEPS_PER_INTERRUPT: f64 = 10_000.0;
/// V8 removes the first element of a shorter array without moving the others.
const MAX_TRIMMABLE_ARRAY_LENGTH: f64 = 16_384.0;
const SORT_SAMPLE_COUNT: u32 = 16;

/// The object that has the function as a property.
#[derive(Clone, Copy)]
enum Owner {
    Global,
    /// A constructor or a namespace, by its global name.
    Statics(&'static str),
    Prototype(&'static str),
    TypedArrayPrototype,
}

struct Builtins {
    owner: Owner,
    names: &'static [&'static str],
    model: CallModel,
}

const fn define(
    owner: Owner,
    names: &'static [&'static str],
    timing: Timing,
    estimate: fn(&Operands) -> f64,
) -> Builtins {
    Builtins { owner, names, model: CallModel::new(timing, estimate) }
}

impl Builtins {
    const fn without_allocations(mut self) -> Self {
        self.model.is_allocation_free = true;
        self
    }

    const fn with_capture(mut self, capture: fn(&Operands) -> Vec<Value>) -> Self {
        self.model.capture = Some(capture);
        self
    }
}

const ARRAY: Owner = Owner::Prototype("Array");
const STRING: Owner = Owner::Prototype("String");
const TYPED_ARRAY: Owner = Owner::TypedArrayPrototype;
const JSON: Owner = Owner::Statics("JSON");
const OBJECT: Owner = Owner::Statics("Object");

const BUILTINS: &[Builtins] = {
    use Timing::{Always, ForLongOperands, Never};
    &[
        define(JSON, &["parse"], ForLongOperands, |call| 150.0 + estimate_json_parse(call)),
        define(JSON, &["stringify"], Always, |call| 150.0 + 4.0 * call.result_length()),
        define(OBJECT, &["keys", "values", "getOwnPropertyNames"], Never, |call| {
            estimate_enumeration(call.result_length())
        }),
        define(OBJECT, &["entries"], Never, |call| 2.0 * estimate_enumeration(call.result_length())),
        define(OBJECT, &["fromEntries", "groupBy"], Never, |call| 80.0 * call.argument_length(0)),
        define(OBJECT, &["assign"], Never, |call| 40.0 + NANOS_PER_COPIED_PROPERTY_BYTE * call.allocated_bytes()),
        define(ARRAY, &["map", "filter"], Never, |call| 20.0 + 12.0 * call.this_length()),
        define(Owner::Statics("Math"), &["sqrt"], Never, |_| 4.0),
        define(Owner::Global, &["atob", "btoa"], ForLongOperands, |call| 100.0 + 2.0 * call.argument_length(0)),
        define(Owner::Statics("Array"), &["from"], Never, |call| {
            // Anything but an array is read through its iterator.
            20.0 + call.result_length() * if call.argument(0).is_array() { 2.0 } else { 25.0 }
        }),
        define(ARRAY, &["sort", "toSorted"], ForLongOperands, estimate_array_sort)
            .with_capture(|call| sample_elements(&call.this())),
        define(ARRAY, &["indexOf", "lastIndexOf", "includes"], Never, estimate_array_search),
        define(ARRAY, &["slice", "concat", "toReversed", "toSpliced", "with"], Never, |call| {
            15.0 + 1.5 * call.result_length()
        }),
        define(ARRAY, &["flat", "flatMap"], Never, |call| 50.0 + 25.0 * call.result_length()),
        define(ARRAY, &["reverse", "copyWithin"], Never, |call| 10.0 + 0.6 * call.this_length()),
        define(ARRAY, &["unshift", "splice"], Never, |call| 20.0 + 0.08 * call.this_length()),
        define(ARRAY, &["shift"], Never, |call| {
            let length = call.this_length();
            if length > MAX_TRIMMABLE_ARRAY_LENGTH { 0.1 * length } else { 15.0 }
        }),
        define(ARRAY, &["join"], ForLongOperands, |call| 30.0 + 20.0 * call.this_length() + 0.5 * call.result_length()),
        define(TYPED_ARRAY, &["sort", "toSorted"], ForLongOperands, estimate_typed_array_sort),
        define(TYPED_ARRAY, &["set"], Never, |call| {
            let rate = if call.argument(0).is_array() { 2.0 } else { 0.08 };
            20.0 + rate * call.argument_length(0)
        }),
        define(TYPED_ARRAY, &["fill", "copyWithin"], Never, |call| 20.0 + 0.05 * measure_typed_range(call)),
        define(TYPED_ARRAY, &["reverse", "indexOf", "lastIndexOf", "includes"], Never, |call| {
            20.0 + 0.5 * count_elements(call)
        }),
        define(TYPED_ARRAY, &["slice", "toReversed", "with"], Never, |call| 60.0 + 0.7 * call.result_length()),
        define(TYPED_ARRAY, &["map", "filter"], Never, |call| 60.0 + 12.0 * count_elements(call)),
        define(TYPED_ARRAY, &["join"], ForLongOperands, |call| 30.0 + 40.0 * count_elements(call)),
        define(Owner::Prototype("ArrayBuffer"), &["slice"], Never, |call| 100.0 + 0.5 * call.result_length()),
        define(STRING, &["split"], ForLongOperands, |call| {
            30.0 + 0.3 * call.this_length() + 80.0 * call.result_length()
        }),
        define(STRING, &["replaceAll"], ForLongOperands, |call| 50.0 + 2.0 * call.result_length()),
        define(STRING, &["replace"], Never, |call| 50.0 + 0.3 * call.this_length()),
        define(STRING, &["indexOf", "includes"], Never, estimate_string_search),
        define(STRING, &["toUpperCase", "toLowerCase", "toLocaleUpperCase", "toLocaleLowerCase"], Never, |call| {
            20.0 + 0.5 * call.this_length()
        }),
        define(STRING, &["normalize"], ForLongOperands, |call| 60.0 + 1.5 * call.this_length()),
        define(STRING, &["localeCompare"], Never, |_| 40.0),
        // V8 shares the characters of a slice with its parent, where QuickJS allocates a copy.
        define(STRING, &["slice", "substring", "substr", "trim", "trimStart", "trimEnd"], Never, |_| 10.0)
            .without_allocations(),
        define(Owner::Prototype("RegExp"), &["exec"], Never, estimate_regex_execution)
            .with_capture(|call| read_data_property(&call.this(), "lastIndex").into_iter().collect()),
        define(Owner::Prototype("Date"), &["toISOString", "toJSON", "toString", "toUTCString"], Never, |_| 1_000.0),
        define(Owner::Prototype("Number"), &["toFixed", "toPrecision", "toExponential"], Never, |_| 150.0),
        define(Owner::Prototype("BigInt"), &["toString"], Never, |call| 50.0 + 60.0 * call.result_length()),
        define(Owner::Prototype("Map"), &["set"], Never, |call| 30.0 + estimate_key_lookup(call)),
        define(Owner::Prototype("Set"), &["add"], Never, |call| 30.0 + estimate_key_lookup(call)),
        define(Owner::Prototype("Map"), &["get", "has", "delete"], Never, estimate_key_lookup),
        define(Owner::Prototype("Set"), &["has", "delete"], Never, estimate_key_lookup),
        define(
            Owner::Statics("Math"),
            &["sin", "cos", "tan", "asin", "acos", "atan", "atan2", "exp", "log", "pow", "hypot"],
            Never,
            |_| 12.0,
        ),
        define(
            Owner::Global,
            &["encodeURI", "encodeURIComponent", "decodeURI", "decodeURIComponent"],
            ForLongOperands,
            |call| 50.0 + 6.0 * call.argument_length(0),
        ),
    ]
};

/// Text that parses into a few long strings is mostly copied, which is much faster than creating values.
fn estimate_json_parse(call: &Operands) -> f64 {
    let text = call.argument(0).as_string().and_then(|text| text.to_string_lossy().ok()).unwrap_or_default();
    let separator_count = text.bytes().filter(|byte| matches!(byte, b',' | b':' | b'{' | b'[')).count();
    0.8 * text.len() as f64 + 60.0 * separator_count as f64
}

/// V8 caches the keys of a small object, and has to sort those of a large one, which is a hash table.
fn estimate_enumeration(key_count: f64) -> f64 {
    20.0 + key_count * if key_count > 128.0 { 150.0 } else { 3.0 }
}

fn estimate_key_lookup(call: &Operands) -> f64 {
    if call.argument(0).is_string() { 80.0 } else { 15.0 }
}

fn count_comparisons(length: f64) -> f64 {
    length * length.max(2.0).log2()
}

fn estimate_array_sort(call: &Operands) -> f64 {
    let length = call.this_length();
    // V8's TimSort makes one pass over an array that is already in order.
    let sorted_sample = call.result().map_or_default(sample_elements);
    let unmoved_count = call.captured.iter().zip(&sorted_sample).filter(|(before, after)| before == after).count();
    let was_sorted = unmoved_count * 4 >= sorted_sample.len() * 3;
    30.0 + if was_sorted { 5.0 * length } else { 25.0 * count_comparisons(length) }
}

/// Evenly spaced elements of `array`.
fn sample_elements(array: &Value) -> Vec<Value> {
    let length = measure_length(array) as u32;
    let indices = (0..length).step_by(length.div_ceil(SORT_SAMPLE_COUNT).max(1) as usize);
    indices.filter_map(|index| read_data_property(array, index)).collect()
}

fn estimate_typed_array_sort(call: &Operands) -> f64 {
    30.0 + 6.5 * count_comparisons(count_elements(call))
}

/// The length of the typed array `this`.
fn count_elements(call: &Operands) -> f64 {
    measure_binary_data(&call.this()).map_or(0.0, |size| (size.byte_length / size.element_size) as f64)
}

/// The bytes of the typed array `this` from the index in argument 1 to that in argument 2.
fn measure_typed_range(call: &Operands) -> f64 {
    let length = count_elements(call);
    let resolve_index = |index: f64| if index < 0.0 { (length + index).max(0.0) } else { index.min(length) };
    let start = call.argument_number(1).map_or(0.0, resolve_index);
    let end = call.argument_number(2).map_or(length, resolve_index);
    (end - start).max(0.0) * call.this_length() / length.max(1.0)
}

/// How many items a search went through. A hit whose index is not returned is taken to be halfway.
fn count_searched_items(call: &Operands) -> f64 {
    let start = call.argument_number(1).unwrap_or(0.0).max(0.0);
    let remaining = (call.this_length() - start).max(0.0);
    match call.result() {
        Some(result) if result.as_bool() == Some(true) => remaining / 2.0,
        Some(result) if let Some(index) = result.as_number().filter(|&index| index >= 0.0) => (index - start).abs(),
        _ => remaining,
    }
}

/// V8 compares numbers and references several at a time, but strings one by one.
fn estimate_array_search(call: &Operands) -> f64 {
    10.0 + count_searched_items(call) * if call.argument(0).is_string() { 3.0 } else { 0.2 }
}

/// A single character is found with `memchr`.
fn estimate_string_search(call: &Operands) -> f64 {
    10.0 + count_searched_items(call) * if call.argument_length(0) > 1.0 { 0.4 } else { 0.05 }
}

/// `test`, `match`, `replace` and `split` all call `exec`.
fn estimate_regex_execution(call: &Operands) -> f64 {
    let read_number = |value: &Value, key| read_data_property(value, key).and_then(|value| value.as_number());
    let start = call.captured.first().and_then(Value::as_number).unwrap_or(0.0);
    let end = match call.result().filter(|result| result.is_array()) {
        Some(found) => {
            let matched_length = read_data_property(found, 0).map_or(0.0, |text| measure_length(&text));
            read_number(found, "index").unwrap_or(start) + matched_length
        }
        // A sticky expression is tried at one index only, as `split` and tokenizers do at every index.
        None if start > 0.0 => start,
        None => call.argument_length(0),
    };
    25.0 + 20.0 * call.result_length() + 1.5 * (end - start).clamp(0.0, REGEX_STEPS_PER_INTERRUPT)
}

impl Engine {
    /// Replaces each built-in that needs metering with a function that meters it.
    pub(super) fn meter_builtins(self: &Rc<Self>, ctx: &Ctx) -> Result<()> {
        for builtins in BUILTINS.iter().filter(|builtins| self.needs_metering(builtins.model)) {
            let owner = builtins.owner.resolve(ctx)?;
            for name in builtins.names {
                let metered = self.wrap_builtin(ctx, owner.get(*name)?, name, builtins)?;
                owner.set(*name, metered)?;
            }
        }
        Ok(())
    }

    fn wrap_builtin(self: &Rc<Self>, ctx: &Ctx, original: Object, name: &str, builtins: &Builtins) -> Result<Value> {
        let length = original.get("length")?;
        let display_name = builtins.owner.qualify(name);
        let model = builtins.model;
        // The engine holds the original, since the collector cannot see what a Rust closure holds.
        let index = self.keep(original.into_value());
        let engine = Rc::downgrade(self);
        function::new(ctx, name, length, move |arguments| {
            let engine = engine.upgrade().ok_or(rquickjs::Error::Unknown)?;
            engine.run_metered(&display_name, model, arguments, || {
                let original = engine.kept.borrow()[index].clone();
                let forwarded: SmallVec<_, 4> = (0..arguments.len()).map(|at| arguments.get(&engine.ctx, at)).collect();
                values::call(&original, &arguments.this(&engine.ctx), &forwarded)
            })
        })
    }
}

impl Owner {
    fn resolve(self, ctx: &Ctx) -> Result<Object> {
        match self {
            Self::Global => Ok(ctx.globals()),
            Self::Statics(name) => ctx.globals().get(name),
            Self::Prototype(name) => Self::Statics(name).resolve(ctx)?.get("prototype"),
            Self::TypedArrayPrototype => {
                Self::Prototype("Uint8Array").resolve(ctx)?.get_prototype().ok_or(rquickjs::Error::Unknown)
            }
        }
    }

    /// The name by which diagnoses refer to the member `name`.
    fn qualify(self, name: &str) -> String {
        match self {
            Self::Global => name.into(),
            Self::Statics(owner) => format!("{owner}.{name}"),
            Self::Prototype(owner) => format!("{owner}.prototype.{name}"),
            Self::TypedArrayPrototype => format!("TypedArray.prototype.{name}"),
        }
    }
}
