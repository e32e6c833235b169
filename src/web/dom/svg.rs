//! Keeps SVG from reading files. Blitz would open any path that a picture names, inside the page's folder or not.

use std::sync::LazyLock;

use anyrender_svg::usvg;
use data_url::DataUrl;

pub(super) static OPTIONS: LazyLock<usvg::Options> = LazyLock::new(|| {
    let mut options = usvg::Options::default();
    options.image_href_resolver.resolve_string = Box::new(|_, _| None);
    options.fontdb_mut().load_system_fonts();
    options
});

pub(super) fn is_file_reference(tag: &str, attribute: &str, value: &str) -> bool {
    matches!((tag, attribute), ("image" | "feImage", "href")) && DataUrl::process(value).is_err()
}
