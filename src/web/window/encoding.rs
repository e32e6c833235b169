//! <https://encoding.spec.whatwg.org/#api>

use std::cell::RefCell;
use std::rc::Rc;

use encoding_rs::{Decoder, Encoding};

use crate::web::bindings::{Call, Data, Realm};
use crate::web::engine::{self, Result};

struct TextDecoder {
    encoding: &'static Encoding,
    fatal: bool,
    ignore_bom: bool,
    /// Kept between the calls of a stream.
    stream: RefCell<Option<Decoder>>,
}

impl Data for TextDecoder {}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm
        .constructible("TextEncoder", None, 0, |call| call.construct(()))?
        .getter("encoding", |_| Ok("utf-8"))?
        .method("encode", 0, |call| call.typed_array("Uint8Array", call.optional_string(0)?.unwrap_or_default()))?;
    let construct = |call: &Call| {
        let (label, options) = (call.optional_string(0)?.unwrap_or_else(|| "utf-8".into()), call.dictionary(1)?);
        let encoding = Encoding::for_label_no_replacement(label.as_bytes());
        let encoding = encoding
            .ok_or_else(|| call.fail("RangeError", &format!("The encoding label provided ('{label}') is invalid.")))?;
        call.construct(TextDecoder {
            encoding,
            fatal: options.flag("fatal")?,
            ignore_bom: options.flag("ignoreBOM")?,
            stream: RefCell::default(),
        })
    };
    realm
        .constructible("TextDecoder", None, 0, construct)?
        .getter("encoding", |call| Ok(call.data::<TextDecoder>()?.encoding.name().to_ascii_lowercase()))?
        .getter("fatal", |call| Ok(call.data::<TextDecoder>()?.fatal))?
        .getter("ignoreBOM", |call| Ok(call.data::<TextDecoder>()?.ignore_bom))?
        .method("decode", 0, decode)?;
    Ok(())
}

fn decode(call: &Call) -> Result<String> {
    let (this, goes_on) = (call.data::<TextDecoder>()?, call.dictionary(1)?.flag("stream")?);
    let bytes = call.optional(0).map_or(Ok(Some(Vec::new())), |input| engine::bytes_of(&input))?;
    let bytes = bytes.ok_or_else(|| call.wrong_type(0, "ArrayBuffer"))?;
    let mut decoder = this.stream.take().unwrap_or_else(|| match this.ignore_bom {
        true => this.encoding.new_decoder_without_bom_handling(),
        false => this.encoding.new_decoder_with_bom_removal(),
    });
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
    let (_, _, had_errors) = decoder.decode_to_string(&bytes, &mut text, !goes_on);
    this.stream.replace(goes_on.then_some(decoder));
    if had_errors && this.fatal { Err(call.fail("TypeError", "The encoded data was not valid.")) } else { Ok(text) }
}
