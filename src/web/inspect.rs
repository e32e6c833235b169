//! Values as readable text, in the form that Node's console uses. It runs no getter of the page's.

use std::rc::Rc;

use rquickjs::promise::PromiseState;
use rquickjs::{Filter, IntoJs, Type};

use super::bindings::{Platform, Realm};
use super::engine::{self, Object, Property, Result, Value, format_frames};

const USUAL_DEPTH: usize = 2;
const MAX_DEPTH: usize = 100;
const MAX_ITEMS: usize = 100;
const MAX_BYTES: usize = 50;
const LINE_WIDTH: usize = 76;

/// As an argument of `console.log`: a string stands for itself.
pub fn top_level(realm: &Rc<Realm>, value: &Value) -> String {
    value.as_string().and_then(|text| text.to_string_lossy().ok()).unwrap_or_else(|| nested(realm, value))
}

/// As it would stand inside an object.
pub fn nested(realm: &Rc<Realm>, value: &Value) -> String {
    to_depth(realm, value, USUAL_DEPTH)
}

/// Objects that are more than `depth` levels within it are only named.
pub fn to_depth(realm: &Rc<Realm>, value: &Value, depth: usize) -> String {
    Inspector { realm, depth: depth.min(MAX_DEPTH), ancestors: Vec::new() }.value(value).unwrap_or_else(|_| {
        realm.engine.catch();
        "[unreadable]".into()
    })
}

/// As the subject of "Uncaught".
pub fn thrown(realm: &Rc<Realm>, value: &Value) -> String {
    let summary = is_error(value).then(|| engine::to_string(value).inspect_err(|_| drop(realm.engine.catch())).ok());
    summary.flatten().unwrap_or_else(|| top_level(realm, value))
}

fn is_error(value: &Value) -> bool {
    value.is_error() || (value.is_object() && engine::class_name(value) == "DOMException")
}

struct Inspector<'a> {
    realm: &'a Rc<Realm>,
    depth: usize,
    ancestors: Vec<Value>,
}

impl Inspector<'_> {
    fn value(&mut self, value: &Value) -> Result<String> {
        let Some(object) = value.as_object() else { return primitive(value) };
        if let Some(target) = value.as_proxy().map(|proxy| proxy.target()).transpose()? {
            return self.value(&target);
        }
        if self.ancestors.contains(value) {
            return Ok("[Circular]".into());
        }
        self.ancestors.push(value.clone());
        let text = self.object(object);
        self.ancestors.pop();
        text
    }

    fn object(&mut self, object: &Object) -> Result<String> {
        let (class, name) = (engine::class_name(object), self.constructor_name(object)?);
        let summary = Platform::of(object).and_then(|platform| platform.behaviour().summary(self.realm));
        if let Some(summary) = summary.or_else(|| (*object == self.realm.global).then(|| "Window".into())) {
            return Ok(summary);
        }
        if let Some(head) = self.head(object, &class)? {
            let entries = if self.is_too_deep() || engine::is_view(&class) {
                Vec::new()
            } else {
                self.properties(object, false)?
            };
            return Ok(if entries.is_empty() { head } else { self.enclose(&format!("{head} {{"), entries, '}') });
        }
        if self.is_too_deep() {
            return Ok(format!("[{}]", name.as_deref().unwrap_or("Object")));
        }
        let name = name.unwrap_or_else(|| "[Object: null prototype]".into());
        let length = is_list(object, &class).then(|| object.get::<_, Value>("length").ok()?.as_number()).flatten();
        let (opening, mut entries) = match (length, class.as_str()) {
            (Some(length), _) if name == "Array" => ("[".into(), self.items(object, length as usize)?),
            (Some(length), _) => (format!("{name}({length}) ["), self.items(object, length as usize)?),
            (_, "Map" | "Set") => {
                (format!("{name}({}) {{", object.get::<_, f64>("size")?), self.entries(object, &class)?)
            }
            (_, "Promise") => (format!("{name} {{"), vec![self.promise(object)?]),
            (_, "WeakMap" | "WeakSet") => (format!("{name} {{"), vec!["<items unknown>".into()]),
            (_, "ArrayBuffer") => {
                (format!("{name} {{"), vec![format!("byteLength: {}", object.get::<_, f64>("byteLength")?)])
            }
            (_, "PlatformObject") => (format!("{name} {{"), self.attributes(object)?),
            _ if name == "Object" => ("{".into(), Vec::new()),
            _ => (format!("{name} {{"), Vec::new()),
        };
        // Listing a long array's keys would cost more than printing it.
        if length.is_none_or(|length| length <= MAX_ITEMS as f64) {
            entries.extend(self.properties(object, length.is_some())?);
        }
        Ok(self.enclose(&opening, entries, if length.is_some() { ']' } else { '}' }))
    }

    fn is_too_deep(&self) -> bool {
        self.ancestors.len() > self.depth + 1
    }

    /// The text of an object that is more than its properties.
    fn head(&mut self, object: &Object, class: &str) -> Result<Option<String>> {
        let invoke = |method| engine::call(&object.get(method)?, object, &[]);
        Ok(Some(match class {
            _ if object.is_function() => {
                let name = self
                    .data_property(object, "name")?
                    .and_then(|name| name.get::<String>().ok())
                    .filter(|it| !it.is_empty());
                match (object.is_constructor() && engine::to_string(object)?.starts_with("class"), name) {
                    (true, name) => format!("[class {}]", name.as_deref().unwrap_or("(anonymous)")),
                    (false, Some(name)) => format!("[{class}: {name}]"),
                    (false, None) => format!("[{class} (anonymous)]"),
                }
            }
            _ if is_error(object) && self.ancestors.len() > 1 => format!("[{}]", engine::to_string(object)?),
            _ if is_error(object) => {
                engine::to_string(object)? + &format_frames(&self.realm.engine.error_frames(object).unwrap_or_default())
            }
            "Date" => invoke("toJSON")?.get::<Option<String>>()?.unwrap_or_else(|| "Invalid Date".into()),
            "Uint8Array" if self.constructor_name(object)?.as_deref() == Some("Buffer") => {
                let bytes = engine::bytes_of(object)?.unwrap_or_default();
                let more = bytes
                    .len()
                    .checked_sub(MAX_BYTES)
                    .filter(|&more| more > 0)
                    .map(|more| format!(" ... {more} more bytes"));
                let shown: Vec<_> = bytes.iter().take(MAX_BYTES).map(|byte| format!("{byte:02x}")).collect();
                format!("<Buffer {}{}>", shown.join(" "), more.unwrap_or_default())
            }
            "RegExp" => engine::to_string(object)?,
            "Number" | "String" | "Boolean" | "Symbol" | "BigInt" => {
                format!("[{class}: {}]", primitive(&invoke("valueOf")?)?)
            }
            _ => return Ok(None),
        }))
    }

    fn data_property(&self, object: &Object, name: &str) -> Result<Option<Value>> {
        Ok(match engine::own_property(object, &name.into_js(&self.realm.ctx)?)? {
            Some(Property::Data(value)) => Some(value),
            Some(Property::Accessor { .. }) | None => None,
        })
    }

    fn constructor_name(&self, object: &Object) -> Result<Option<String>> {
        if engine::class_name(object).ends_with("Generator") {
            return Ok(Some(format!("Object [{}]", engine::class_name(object))));
        }
        for prototype in std::iter::successors(object.get_prototype(), Object::get_prototype).take(MAX_ITEMS) {
            if let Some(constructor) = self.data_property(&prototype, "constructor")?.and_then(Value::into_object) {
                return Ok(self.data_property(&constructor, "name")?.and_then(|name| name.get().ok()));
            }
        }
        Ok(None)
    }

    fn property(&mut self, property: Property) -> Result<String> {
        Ok(match property {
            Property::Data(value) => self.value(&value)?,
            Property::Accessor { setter, .. } if setter.is_undefined() => "[Getter]".into(),
            Property::Accessor { getter, .. } if getter.is_undefined() => "[Setter]".into(),
            Property::Accessor { .. } => "[Getter/Setter]".into(),
        })
    }

    fn properties(&mut self, object: &Object, skip_indexes: bool) -> Result<Vec<String>> {
        let mut entries = Vec::new();
        let skip_indexes = skip_indexes || engine::class_name(object) == "String";
        for key in object.own_keys::<rquickjs::Atom>(Filter::new().string().symbol().enum_only()) {
            let key = key?.to_value()?;
            let name = if key.is_symbol() { format!("[{}]", primitive(&key)?) } else { engine::to_string(&key)? };
            let is_hidden = (skip_indexes && name.parse::<u32>().is_ok())
                || (name == "isTrusted" && Platform::of(object).is_some());
            let Some(property) = engine::own_property(object, &key)?.filter(|_| !is_hidden) else { continue };
            let is_plain = !name.starts_with(|c: char| c.is_ascii_digit())
                && !name.is_empty()
                && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '$'));
            let name = if is_plain || key.is_symbol() { name } else { quoted(&name) };
            entries.push(format!("{name}: {}", self.property(property)?));
        }
        Ok(entries)
    }

    /// A platform object keeps its attributes on its prototypes, as getters that are safe to run.
    fn attributes(&mut self, object: &Object) -> Result<Vec<String>> {
        let mut entries = Vec::new();
        for prototype in std::iter::successors(object.get_prototype(), Object::get_prototype) {
            for name in prototype.keys::<String>() {
                let name = name?;
                if !name.starts_with("on") && self.data_property(&prototype, &name)?.is_none() {
                    entries.push(format!("{name}: {}", self.value(&object.get(&name)?)?));
                }
            }
        }
        Ok(entries)
    }

    fn items(&mut self, list: &Object, length: usize) -> Result<Vec<String>> {
        let plural = |count| if count == 1 { "" } else { "s" };
        let (mut items, mut holes) = (Vec::new(), 0);
        for index in 0..length.min(MAX_ITEMS) {
            match engine::own_property(list, &index.into_js(&self.realm.ctx)?)? {
                Some(item) => {
                    items.push(self.property(item)?);
                    holes = 0;
                }
                None => {
                    items.truncate(items.len() - usize::from(holes > 0));
                    holes += 1;
                    items.push(format!("<{holes} empty item{}>", plural(holes)));
                }
            }
        }
        let rest = length.saturating_sub(MAX_ITEMS);
        items.extend((rest > 0).then(|| format!("... {rest} more item{}", plural(rest))));
        Ok(items)
    }

    fn entries(&mut self, collection: &Object, class: &str) -> Result<Vec<String>> {
        let all = self.realm.sequence(collection)?;
        let mut entries = Vec::new();
        for entry in all.iter().take(MAX_ITEMS) {
            entries.push(match entry.as_array().filter(|_| class == "Map") {
                Some(pair) => format!("{} => {}", self.value(&pair.get(0)?)?, self.value(&pair.get(1)?)?),
                None => self.value(entry)?,
            });
        }
        entries.extend((all.len() > MAX_ITEMS).then(|| format!("... {} more items", all.len() - MAX_ITEMS)));
        Ok(entries)
    }

    fn promise(&mut self, object: &Object) -> Result<String> {
        let Some(promise) = object.as_promise() else { return Ok(String::new()) };
        let prefix = if promise.state() == PromiseState::Rejected { "<rejected> " } else { "" };
        Ok(match promise.result::<Value>() {
            None => "<pending>".into(),
            Some(result) => prefix.to_owned() + &self.value(&result.unwrap_or_else(|_| self.realm.ctx.catch()))?,
        })
    }

    /// On one line if that fits. Otherwise an entry a line, except that short list items share lines.
    fn enclose(&self, opening: &str, entries: Vec<String>, closing: char) -> String {
        let flat = entries.join(", ");
        if entries.is_empty() {
            return format!("{opening}{closing}");
        }
        if flat.len() + opening.len() + 2 * self.ancestors.len() <= LINE_WIDTH && !flat.contains('\n') {
            return format!("{opening} {flat} {closing}");
        }
        let mut lines: Vec<String> = Vec::new();
        for entry in entries {
            match lines.last_mut() {
                Some(line) if closing == ']' && entry.len() <= 16 && line.len() + entry.len() < LINE_WIDTH - 6 => {
                    line.extend([", ", &entry]);
                }
                _ => lines.push(entry.replace('\n', "\n  ")),
            }
        }
        format!("{opening}\n  {}\n{closing}", lines.join(",\n  "))
    }
}

fn is_list(object: &Object, class: &str) -> bool {
    let is_platform_list = Platform::of(object).is_some() && object.contains_key("item").unwrap_or(false);
    class.ends_with("Array") || class == "Arguments" || is_platform_list
}

fn primitive(value: &Value) -> Result<String> {
    Ok(match (value.type_of(), value.as_symbol()) {
        (_, Some(symbol)) => format!("Symbol({})", symbol.description()?.get::<Option<String>>()?.unwrap_or_default()),
        (Type::String, _) => quoted(&engine::to_string(value)?),
        (Type::BigInt, _) => engine::to_string(value)? + "n",
        _ if value.as_float().is_some_and(|number| number == 0.0 && number.is_sign_negative()) => "-0".into(),
        _ => engine::to_string(value)?,
    })
}

fn quoted(text: &str) -> String {
    let quote = ['\'', '"', '`'].into_iter().find(|&quote| !text.contains(quote)).unwrap_or('\'');
    let escape = |c: char| match c {
        '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if c == quote => format!("\\{c}"),
        _ if c.is_control() => format!("\\x{:02X}", c as u32),
        _ => c.into(),
    };
    format!("{quote}{}{quote}", text.chars().map(escape).collect::<String>())
}
