//! <https://dom.spec.whatwg.org/#interface-domtokenlist>

use std::rc::Rc;

use super::attributes::view;
use crate::web::bindings::{Call, Data, Realm, ToJs};
use crate::web::dom::NodeId;
use crate::web::engine::object::Key;
use crate::web::engine::{self, Result, Value};

struct ClassList(NodeId);

impl ClassList {
    fn tokens(&self, realm: &Realm) -> Vec<String> {
        distinct(realm.dom.attribute(self.0, "class").unwrap_or_default().split_ascii_whitespace().map(String::from))
    }

    fn store(&self, realm: &Realm, tokens: impl Iterator<Item = String>) {
        let tokens = distinct(tokens);
        if !tokens.is_empty() || realm.dom.has_attribute(self.0, "class") {
            realm.dom.set_attribute(self.0, "class", &tokens.join(" "));
        }
    }
}

fn distinct(tokens: impl Iterator<Item = String>) -> Vec<String> {
    tokens.fold(Vec::new(), |mut kept, token| {
        kept.extend((!kept.contains(&token)).then_some(token));
        kept
    })
}

impl Data for ClassList {
    fn has_computed_properties(&self) -> bool {
        true
    }

    fn get(&self, realm: &Rc<Realm>, key: &Key) -> Result<Option<Value>> {
        let Key::Index(index) = key else { return Ok(None) };
        self.tokens(realm).into_iter().nth(*index).map(|token| token.to_js(realm)).transpose()
    }

    fn keys(&self, realm: &Rc<Realm>) -> Vec<String> {
        (0..self.tokens(realm).len()).map(|index| index.to_string()).collect()
    }
}

/// The list, its tokens, and the first `count` arguments as valid tokens.
fn operands<'a>(call: &Call<'a>, count: usize) -> Result<(&'a ClassList, Vec<String>, Vec<String>)> {
    let given = (0..count).map(|index| call.string(index)).collect::<Result<Vec<_>>>()?;
    if given.iter().any(String::is_empty) {
        return Err(call.fail("SyntaxError", "The token provided must not be empty."));
    }
    if given.iter().any(|token| token.contains(|c: char| c.is_ascii_whitespace())) {
        return Err(call.fail("InvalidCharacterError", "The token provided contains white space."));
    }
    let list = call.data::<ClassList>()?;
    Ok((list, list.tokens(call), given))
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm.extend("Element")?.accessor(
        "classList",
        |call| view(call, "classList", "DOMTokenList", ClassList(call.element()?)),
        |call| Ok(call.dom.set_attribute(call.element()?, "class", &call.string(0)?)),
    )?;
    let value = |call: &Call| Ok(call.dom.attribute(call.data::<ClassList>()?.0, "class").unwrap_or_default());
    realm
        .interface("DOMTokenList", None)?
        .iterable_like_an_array(&["entries", "forEach", "keys", "values"])?
        .accessor("value", value, |call| {
            Ok(call.dom.set_attribute(call.data::<ClassList>()?.0, "class", &call.string(0)?))
        })?
        .method("toString", 0, value)?
        .getter("length", |call| Ok(operands(call, 0)?.1.len()))?
        .method("item", 1, |call| Ok(operands(call, 0)?.1.get(call.long(0)? as usize).cloned()))?
        .method("contains", 1, |call| Ok(operands(call, 0)?.1.contains(&call.string(0)?)))?
        .method("add", 0, |call| {
            operands(call, call.len()).map(|(list, tokens, given)| list.store(call, tokens.into_iter().chain(given)))
        })?
        .method("remove", 0, |call| {
            let (list, tokens, given) = operands(call, call.len())?;
            Ok(list.store(call, tokens.into_iter().filter(|token| !given.contains(token))))
        })?
        .method("toggle", 1, |call| {
            let (list, tokens, given) = operands(call, 1)?;
            let present = tokens.contains(&given[0]);
            let wanted = call.optional(1).map_or(!present, |force| engine::is_truthy(&force));
            if wanted != present {
                list.store(call, tokens.into_iter().chain(given.clone()).filter(|token| wanted || *token != given[0]));
            }
            Ok(wanted)
        })?
        .method("replace", 2, |call| {
            let (list, tokens, given) = operands(call, 2)?;
            let present = tokens.contains(&given[0]);
            if present {
                list.store(
                    call,
                    tokens.into_iter().map(|token| if token == given[0] { given[1].clone() } else { token }),
                );
            }
            Ok(present)
        })?;
    Ok(())
}
