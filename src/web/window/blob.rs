//! <https://w3c.github.io/FileAPI/#blob-section>

use std::rc::Rc;
use std::sync::Arc;

use crate::event_loop::EventLoop;
use crate::text_file;
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::{Call, Data, Platform, Realm, ToJs};
use crate::web::engine::{self, Promise, Result, Value};

#[derive(Clone, Default)]
pub struct Blob {
    pub kind: String,
    pub bytes: Arc<[u8]>,
}

impl Data for Blob {}

/// What bytes can be read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Text,
    Json,
    ArrayBuffer,
    Bytes,
    Blob,
}

impl Reading {
    pub const METHODS: [(&str, Self); 5] = [
        ("text", Self::Text),
        ("arrayBuffer", Self::ArrayBuffer),
        ("bytes", Self::Bytes),
        ("json", Self::Json),
        ("blob", Self::Blob),
    ];
}

impl Blob {
    /// A blob, a buffer, or anything else as text.
    pub fn of(value: &Value) -> Result<Self> {
        if let Some(blob) = Platform::data_of::<Self>(value) {
            return Ok(blob.clone());
        }
        Ok(match engine::bytes_of(value)? {
            Some(bytes) => Self { kind: String::new(), bytes: bytes.into() },
            None => {
                Self { kind: "text/plain;charset=UTF-8".into(), bytes: engine::to_string(value)?.into_bytes().into() }
            }
        })
    }

    pub fn read(&self, realm: &Rc<Realm>, reading: Reading) -> Result<Value> {
        match reading {
            Reading::Text => text_file::decode(&self.bytes).to_js(realm),
            Reading::Json => realm.ctx.json_parse(text_file::decode(&self.bytes)),
            Reading::ArrayBuffer => realm.array_buffer(&*self.bytes),
            Reading::Bytes => realm.typed_array("Uint8Array", &*self.bytes).map(Value::from),
            Reading::Blob => realm.create("Blob", self.clone()).map(Value::from),
        }
    }

    /// A browser reads in parallel, so the promise is settled from a task.
    pub fn read_later(self, call: &Call, name: &str, reading: Reading) -> Result<Promise> {
        let (realm, (promise, result)) = (call.realm(), call.deferred()?);
        call.event_loop.queue_task(
            TaskSource::Networking,
            call.engine.named(Kind::Load, name),
            move |_: &EventLoop| {
                result.settle(self.read(&realm, reading).map_err(|error| realm.reason(error)));
            },
        );
        Ok(promise)
    }
}

fn media_type(given: Option<String>) -> String {
    given.filter(|kind| kind.bytes().all(|byte| (0x20..0x7f).contains(&byte))).unwrap_or_default().to_ascii_lowercase()
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let blob = realm.constructible("Blob", None, 0, |call| {
        let parts = call.optional(0).map_or(Ok(Vec::new()), |parts| call.sequence(&parts))?;
        let parts = parts.iter().map(|part| Ok(Blob::of(part)?.bytes)).collect::<Result<Vec<_>>>()?;
        call.construct(Blob { kind: media_type(call.dictionary(1)?.string("type")?), bytes: parts.concat().into() })
    })?;
    for &(name, reading) in &Reading::METHODS[..3] {
        blob.method(name, 0, move |call| call.data::<Blob>()?.clone().read_later(call, name, reading))?;
    }
    blob.getter("size", |call| Ok(call.data::<Blob>()?.bytes.len()))?
        .getter("type", |call| Ok(call.data::<Blob>()?.kind.clone()))?;
    blob.method("slice", 0, |call| {
        let bytes = &call.data::<Blob>()?.bytes;
        let bound = |index, default| {
            let given = call.optional(index).map_or(Ok(default as f64), |given| engine::to_number(&given))?;
            Ok::<_, rquickjs::Error>(
                ((if given < 0.0 { bytes.len() as f64 + given } else { given }) as usize).min(bytes.len()),
            )
        };
        let part = bytes.get(bound(0, 0)?..bound(1, bytes.len())?).unwrap_or_default();
        call.create("Blob", Blob { kind: media_type(call.optional_string(2)?), bytes: part.into() })
    })?;
    Ok(())
}
