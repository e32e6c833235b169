//! Web pages: the script engine, the document, and a file for each Web API.
//!
//! Each module uses only those listed before it: `engine`, `dom`, `bindings`, `inspect`, `events`,
//! `nodes`, `loading`, `window`, then the APIs that do not know of each other (`animation`,
//! `canvas2d`, `controls`, `iframes`, `observers`, `workers`), then `node`, `ui` and `program`.

// A binding that returns undefined is often one call, wrapped in `Ok`.
#![allow(clippy::unit_arg)]

mod animation;
mod bindings;
mod canvas2d;
mod controls;
mod dom;
mod engine;
mod events;
mod iframes;
mod inspect;
mod loading;
mod node;
mod nodes;
mod observers;
mod program;
mod ui;
mod window;
mod workers;

use std::rc::Rc;
use std::sync::Arc;

use crate::document::Manuscript;
use crate::error::Error;
use crate::page::{Program, Recipe, Runtime, Source};
use engine::ScriptText;
use loading::FileKind;
use node::NodeProgram;
use program::WebPage;

pub fn recipe(Manuscript { name, text, folder, encoding }: Manuscript, runtime: Runtime) -> Result<Recipe, Error> {
    let kind = match name.rsplit('.').next().unwrap_or("").to_ascii_lowercase().as_str() {
        "js" | "cjs" => FileKind::Script,
        "mjs" => FileKind::Module,
        _ => FileKind::Page,
    };
    if runtime == Runtime::Node && kind == FileKind::Page {
        return Err(Error::PageInNode(name.to_string()));
    }
    let main = ScriptText::whole(&name, text.clone());
    let source = Source { file: name, text: Some(text) };
    let start = move |host| {
        Ok(match runtime {
            Runtime::Browser => {
                Rc::new(WebPage::start(host, main.clone(), kind, folder.clone(), encoding)?) as Rc<dyn Program>
            }
            Runtime::Node => Rc::new(NodeProgram::start(host, main.clone(), folder.clone())?),
        })
    };
    Ok(Recipe { runtime, source, is_script: true, start: Arc::new(start) })
}
