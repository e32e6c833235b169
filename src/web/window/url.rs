//! <https://url.spec.whatwg.org/#api>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use url::{Url, quirks};

use super::blob::Blob;
use super::entries::{Entries, encode, install_entries};
use crate::web::bindings::{Call, Data, Platform, Realm};
use crate::web::engine::Result;
use crate::web::loading::{Loader, url_of};

type Part = (&'static str, fn(&Url) -> &str, fn(&mut Url, &str));

/// A value that does not fit a part is ignored, as the standard says.
pub const PARTS: [Part; 9] = [
    ("protocol", quirks::protocol, |url, value| _ = quirks::set_protocol(url, value)),
    ("username", quirks::username, |url, value| _ = quirks::set_username(url, value)),
    ("password", quirks::password, |url, value| _ = quirks::set_password(url, value)),
    ("host", quirks::host, |url, value| _ = quirks::set_host(url, value)),
    ("hostname", quirks::hostname, |url, value| _ = quirks::set_hostname(url, value)),
    ("port", quirks::port, |url, value| _ = quirks::set_port(url, value)),
    ("pathname", quirks::pathname, quirks::set_pathname),
    ("search", quirks::search, quirks::set_search),
    ("hash", quirks::hash, quirks::set_hash),
];

struct Address(Rc<RefCell<Url>>);

impl Data for Address {}

#[derive(Default)]
struct ObjectUrlCount(Cell<u64>);

fn parse(call: &Call) -> Result<Option<Url>> {
    let (text, base) = (call.string(0)?, call.optional_string(1)?);
    Ok(base.map_or_else(|| Url::parse(&text), |base| Url::parse(&base)?.join(&text)).ok())
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let invalid = |call: &Call| call.fail("TypeError", "Invalid URL");
    let href = |call: &Call| Ok(call.data::<Address>()?.0.borrow().to_string());
    let address = |url| Address(Rc::new(RefCell::new(url)));
    let url = realm.constructible("URL", None, 1, move |call| {
        call.construct(address(parse(call)?.ok_or_else(|| invalid(call))?))
    })?;
    url.accessor("href", href, move |call| {
        Ok(_ = call.data::<Address>()?.0.replace(parse(call)?.ok_or_else(|| invalid(call))?))
    })?;
    for (name, get, set) in PARTS {
        url.accessor(
            name,
            move |call| Ok(get(&call.data::<Address>()?.0.borrow()).to_owned()),
            move |call| {
                let value = call.string(0)?;
                Ok(set(&mut call.data::<Address>()?.0.borrow_mut(), &value))
            },
        )?;
    }
    url.method("toString", 0, href)?
        .method("toJSON", 0, href)?
        .getter("origin", |call| Ok(quirks::origin(&call.data::<Address>()?.0.borrow())))?
        .getter("searchParams", |call| {
            call.platform()?.cached("searchParams", || {
                call.create("URLSearchParams", Entries::Query(call.data::<Address>()?.0.clone()))
            })
        })?
        .statics()?
        .method("canParse", 1, |call| Ok(parse(call)?.is_some()))?
        .method("parse", 1, move |call| parse(call)?.map(|url| call.create("URL", address(url))).transpose())?
        .method("createObjectURL", 1, |call| {
            let Blob { kind, bytes } =
                Platform::data_of::<Blob>(&call.arg(0)).cloned().ok_or_else(|| call.wrong_type(0, "Blob"))?;
            let count = &call.shared.get::<ObjectUrlCount>().0;
            let url = format!(
                "blob:{}/blob-{}",
                quirks::origin(&url_of("")),
                count.replace(count.get() + 1) + (u64::from(call.post.address.id.0) << 32)
            );
            call.shared.get::<Loader>().blobs.borrow_mut().insert(url.clone(), (kind, bytes));
            Ok(url)
        })?
        .method("revokeObjectURL", 1, |call| {
            call.string(0).map(|url| _ = call.shared.get::<Loader>().blobs.borrow_mut().remove(&url))
        })?;

    let parameters = realm.constructible("URLSearchParams", None, 0, |call| {
        let pairs = match call.optional(0).filter(|init| !init.is_object()) {
            Some(_) => call.string(0).map(|it| {
                url::form_urlencoded::parse(it.strip_prefix('?').unwrap_or(&it).as_bytes()).into_owned().collect()
            })?,
            None => Entries::pairs_from(call, call.optional(0))?,
        };
        call.construct(Entries::new(pairs))
    })?;
    install_entries(&parameters)?;
    parameters
        .getter("size", |call| Ok(call.data::<Entries>()?.pairs().len()))?
        .method("toString", 0, |call| Ok(encode(&call.data::<Entries>()?.pairs())))?
        .method("sort", 0, |call| {
            Ok(call.data::<Entries>()?.edit(|pairs| pairs.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()))))
        })?;
    Ok(())
}
