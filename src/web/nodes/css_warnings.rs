//! Prints a warning for each CSS feature that the page uses and loopscope does not implement.

use std::rc::Rc;
use std::sync::Arc;

use crate::trace::Level;
use crate::web::bindings::Realm;
use crate::web::dom::CssLocation;

/// The line, counting from 1, of the byte at `offset`.
fn count_lines(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1
}

/// `page_file` and `page_text` are the name and the source of the page's main file.
pub fn connect_css_warnings(realm: &Rc<Realm>, page_file: Arc<str>, page_text: &str) {
    // The HTML parser normalizes line endings in the same way.
    let page_text = page_text.replace("\r\n", "\n");
    let weak_realm = Rc::downgrade(realm);
    realm.dom.set_css_reporter(move |feature, location| {
        let Some(realm) = weak_realm.upgrade() else { return };
        let locate_script = || {
            let position = realm.event_loop.trace().site(realm.engine.current_site()).position?;
            Some(format!("{}:{}", position.file, position.line))
        };
        let location = match location {
            CssLocation::Script => locate_script(),
            CssLocation::Markup { css, offset } => match page_text.find(css) {
                Some(start) => Some(format!("{page_file}:{}", count_lines(&page_text, start + offset))),
                None => locate_script(),
            },
            CssLocation::File { url, css, offset } => {
                let is_local = url.origin() == realm.url.origin();
                let name = if is_local { url.path().trim_start_matches('/') } else { url.as_str() };
                (url.scheme() != "data").then(|| format!("{name}:{}", count_lines(css, offset)))
            }
        };
        let suffix = location.map(|location| format!(" ({location})")).unwrap_or_default();
        realm.console.report(Level::Warning, &format!("Unsupported CSS is ignored: {feature}{suffix}"));
    });
}
