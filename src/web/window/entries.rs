//! A list of names with values, which `URLSearchParams`, `Headers` and `FormData` all are.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rquickjs::Symbol;
use url::Url;

use super::header_guard::HeaderGuard;
use crate::web::bindings::{Call, Data, Interface, Platform, Realm, ToJs};
use crate::web::engine::{self, Object, Result, Value};

pub type Pairs = Vec<(String, String)>;

pub enum Entries {
    Plain(RefCell<Pairs>),
    /// As a body it has many parts.
    Form(RefCell<Pairs>),
    /// Names are in lower case, and values of one name read as one.
    Headers(RefCell<Pairs>, HeaderGuard),
    Query(Rc<RefCell<Url>>),
}

impl Data for Entries {
    fn summary(&self, _: &Realm) -> Option<String> {
        let pairs: Vec<_> = self.pairs().iter().map(|(name, value)| format!("{name:?} => {value:?}")).collect();
        Some(format!("{{ {} }}", pairs.join(", ")))
    }
}

impl Entries {
    pub fn new(pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        Self::Plain(RefCell::new(pairs.into_iter().collect()))
    }

    pub fn form(pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        Self::Form(RefCell::new(pairs.into_iter().collect()))
    }

    /// The names in `pairs` must be in lower case.
    pub fn headers(pairs: Pairs, guard: HeaderGuard) -> Self {
        Self::Headers(RefCell::new(pairs), guard)
    }

    pub fn pairs(&self) -> Pairs {
        match self {
            Self::Plain(pairs) | Self::Form(pairs) => pairs.borrow().clone(),
            Self::Query(url) => url.borrow().query_pairs().into_owned().collect(),
            Self::Headers(pairs, _) => {
                let mut by_name = BTreeMap::<_, Vec<_>>::new();
                pairs.borrow().iter().cloned().for_each(|(name, value)| by_name.entry(name).or_default().push(value));
                by_name.into_iter().map(|(name, values)| (name, values.join(", "))).collect()
            }
        }
    }

    pub fn edit(&self, edit: impl FnOnce(&mut Pairs)) {
        match self {
            Self::Plain(pairs) | Self::Form(pairs) | Self::Headers(pairs, _) => edit(&mut pairs.borrow_mut()),
            Self::Query(url) => {
                let mut pairs = self.pairs();
                edit(&mut pairs);
                url.borrow_mut().set_query(Some(encode(&pairs)).filter(|query| !query.is_empty()).as_deref());
            }
        }
    }

    /// From another list, a sequence of pairs, or an object's properties.
    pub fn pairs_from(call: &Call, init: Option<Value>) -> Result<Pairs> {
        let Some(init) = init else { return Ok(Vec::new()) };
        let object = init
            .as_object()
            .ok_or_else(|| call.fail("TypeError", "The value is neither a list of pairs nor an object."))?;
        if let Some(entries) = Platform::data_of::<Self>(&init) {
            return Ok(entries.pairs());
        }
        if !object.contains_key(Symbol::iterator(call.ctx.clone()))? {
            return object
                .props::<String, Value>()
                .map(|entry| entry.and_then(|(name, value)| Ok((name, engine::to_string(&value)?))))
                .collect();
        }
        let pair = |item: Value| match &call.sequence(&item)?[..] {
            [name, value] => Ok((engine::to_string(name)?, engine::to_string(value)?)),
            _ => Err(call.fail("TypeError", "Each pair must have exactly two items.")),
        };
        call.sequence(&init)?.into_iter().map(pair).collect()
    }
}

pub fn encode(pairs: &Pairs) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

/// The list, and the name in argument 0.
fn named<'a>(call: &Call<'a>) -> Result<(&'a Entries, String)> {
    let (entries, name) = (call.data::<Entries>()?, call.string(0)?);
    match entries {
        Entries::Headers(..) if ureq::http::HeaderName::try_from(&name).is_err() => {
            Err(call.fail("TypeError", "Invalid name"))
        }
        Entries::Headers(..) => Ok((entries, name.to_ascii_lowercase())),
        Entries::Plain(_) | Entries::Form(_) | Entries::Query(_) => Ok((entries, name)),
    }
}

/// The pair in arguments 0 and 1, unless the list ignores it.
fn get_new_pair(call: &Call) -> Result<Option<(String, String)>> {
    let name = call.string(0)?;
    let value = call.string(1)?;
    match call.data::<Entries>()? {
        Entries::Headers(_, guard) => guard.check_header(call, &name, &value),
        Entries::Plain(_) | Entries::Form(_) | Entries::Query(_) => Ok(Some((name, value))),
    }
}

fn values(call: &Call) -> Result<Vec<String>> {
    named(call)
        .map(|(entries, name)| entries.pairs().into_iter().filter(|pair| pair.0 == name).map(|pair| pair.1).collect())
}

fn iterator(call: &Call, item: fn((String, String)) -> Vec<String>) -> Result<Value> {
    let one_or_pair =
        |mut parts: Vec<String>| if parts.len() == 1 { parts.pop().to_js(call) } else { parts.to_js(call) };
    let items = call
        .data::<Entries>()?
        .pairs()
        .into_iter()
        .map(item)
        .map(one_or_pair)
        .collect::<Result<Vec<_>>>()?
        .to_js(call)?;
    engine::call(&Object::from_value(items.clone())?.get("values")?, &items, &[])
}

pub fn install_entries(interface: &Interface) -> Result<()> {
    interface
        .method("get", 1, |call| Ok(values(call)?.into_iter().next()))?
        .method("getAll", 1, values)?
        .method("has", 1, |call| {
            Ok(call
                .optional_string(1)?
                .map_or(!values(call)?.is_empty(), |it| values(call).is_ok_and(|all| all.contains(&it))))
        })?
        .method("append", 2, |call| {
            let Some(pair) = get_new_pair(call)? else { return Ok(()) };
            Ok(call.data::<Entries>()?.edit(|pairs| pairs.push(pair)))
        })?
        .method("set", 2, |call| {
            let Some((name, value)) = get_new_pair(call)? else { return Ok(()) };
            Ok(call.data::<Entries>()?.edit(|pairs| {
                let first = pairs.iter().position(|pair| pair.0 == name).unwrap_or(pairs.len());
                pairs.retain(|pair| pair.0 != name);
                pairs.insert(first, (name, value));
            }))
        })?
        .method("delete", 1, |call| {
            let ((entries, name), value) = (named(call)?, call.optional_string(1)?);
            if let Entries::Headers(_, guard) = entries {
                guard.check_header(call, &name, "")?;
            }
            Ok(entries.edit(|pairs| {
                pairs.retain(|pair| pair.0 != name || value.as_ref().is_some_and(|value| *value != pair.1))
            }))
        })?
        .method("forEach", 1, |call| {
            let callback = call.callback(0)?;
            call.data::<Entries>()?.pairs().into_iter().try_for_each(|(name, value)| {
                engine::call(&callback, &call.arg(1), &[value.to_js(call)?, name.to_js(call)?, call.this()]).map(drop)
            })
        })?
        .method("keys", 0, |call| iterator(call, |(name, _)| vec![name]))?
        .method("values", 0, |call| iterator(call, |(_, value)| vec![value]))?
        .method("entries", 0, |call| iterator(call, |(name, value)| vec![name, value]))?;
    interface.object.set(Symbol::iterator(interface.object.ctx().clone()), interface.object.get::<_, Value>("entries")?)
}
