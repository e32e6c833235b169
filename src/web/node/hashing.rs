//! `crypto.pbkdf2`, and the encodings that `Buffer` needs to show its results.

use std::num::NonZeroU32;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use ring::pbkdf2;

use super::coded;
use super::requests::request;
use crate::event_loop::Cost;
use crate::web::bindings::{Call, Interface};
use crate::web::engine::{self, Result, Value};

const MAX_KEY_BYTES: f64 = (1 << 24) as f64;

fn bytes(call: &Call, index: usize) -> Result<Vec<u8>> {
    engine::bytes_of(&call.arg(index))?.ok_or_else(|| call.wrong_type(index, "Buffer"))
}

/// The arguments are the password, the salt, the iterations, the key's length, the digest, and perhaps a callback.
fn derive(call: &Call) -> Result<Value> {
    let (password, salt, digest) = (bytes(call, 0)?, bytes(call, 1)?, call.string(4)?);
    let (algorithm, block) = match digest.to_ascii_lowercase().replace('-', "").as_str() {
        "sha1" => (pbkdf2::PBKDF2_HMAC_SHA1, 20),
        "sha256" => (pbkdf2::PBKDF2_HMAC_SHA256, 32),
        "sha384" => (pbkdf2::PBKDF2_HMAC_SHA384, 48),
        "sha512" => (pbkdf2::PBKDF2_HMAC_SHA512, 64),
        _ => {
            return Err(coded(
                call,
                "TypeError",
                "ERR_CRYPTO_INVALID_DIGEST",
                &format!("Invalid digest: {digest}. Use sha1, sha256, sha384 or sha512."),
            ));
        }
    };
    let whole = |index, name: &str, least: f64, most: f64| {
        let refuse = || {
            coded(
                call,
                "RangeError",
                "ERR_OUT_OF_RANGE",
                &format!("The value of \"{name}\" must be a whole number from {least} to {most}."),
            )
        };
        Some(call.number(index)?)
            .filter(|it| it.fract() == 0.0 && (least..=most).contains(it))
            .map(|it| it as u32)
            .ok_or_else(refuse)
    };
    let (iterations, length) = (whole(2, "iterations", 1.0, i32::MAX.into())?, whole(3, "keylen", 0.0, MAX_KEY_BYTES)?);
    let work = move || {
        let mut key = vec![0; length as usize];
        pbkdf2::derive(algorithm, NonZeroU32::new(iterations).unwrap_or(NonZeroU32::MIN), &salt, &password, &mut key);
        key
    };
    let cost = Cost::Hash(u64::from(iterations) * u64::from(length.div_ceil(block)));
    request(call, ("hash with pbkdf2", cost), call.optional(5), work, |realm, key| realm.array_buffer(key))
}

pub fn install(binding: &Interface) -> Result<()> {
    binding.method("pbkdf2", 5, derive)?.method("toBase64", 1, |call| Ok(STANDARD.encode(bytes(call, 0)?)))?.method(
        "fromBase64",
        1,
        |call| {
            let decoded = STANDARD_NO_PAD.decode(call.string(0)?.replace(['=', '\n', '\r', ' '], ""));
            call.array_buffer(decoded.map_err(|error| call.fail("TypeError", &error.to_string()))?)
        },
    )?;
    Ok(())
}
