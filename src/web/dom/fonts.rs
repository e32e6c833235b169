//! The fonts that a page can use: the system's, chosen as Chromium chooses them.

use std::sync::Arc;

use blitz_dom::FontContext;
use fontique::{Blob, FontInfoOverride, GenericFamily};

use crate::fonts;

/// Families that pages take for granted, and the one of the same widths that stands in for them.
const STAND_INS: [(&[&str], &str); 3] = [
    (&["Arial", "Helvetica"], "Liberation Sans"),
    (&["Times New Roman", "Times"], "Liberation Serif"),
    (&["Courier New", "Courier"], "Liberation Mono"),
];

pub fn font_context() -> FontContext {
    let mut context = FontContext::new();
    let FontContext { collection, source_cache } = &mut context;
    for (names, stand_in) in STAND_INS {
        let Some(family) = collection.family_by_name(stand_in) else { continue };
        let missing: Vec<_> = names.iter().filter(|name| collection.family_id(name).is_none()).collect();
        for data in family.fonts().iter().filter_map(|font| font.load(Some(source_cache))) {
            for &&name in &missing {
                collection.register_fonts(
                    data.clone(),
                    Some(FontInfoOverride { family_name: Some(name), ..Default::default() }),
                );
            }
        }
    }

    let mut register =
        |font: &'static [u8]| collection.register_fonts(Blob::new(Arc::new(font)), None).first().map(|it| it.0);
    let [_, sans, _, mono] = [blitz_dom::BULLET_FONT, fonts::SANS, fonts::SANS_BOLD, fonts::MONO].map(&mut register);
    // The bundled fonts come last, for a system that has none.
    for (generic, preferred, bundled) in [
        (GenericFamily::Serif, Some("Times New Roman"), sans),
        (GenericFamily::SansSerif, Some("Arial"), sans),
        (GenericFamily::SystemUi, None, sans),
        (GenericFamily::Monospace, None, mono),
    ] {
        let mut families = Vec::from_iter(preferred.and_then(|name| collection.family_id(name)));
        families.extend(collection.generic_families(generic).chain(bundled));
        collection.set_generic_families(generic, families.into_iter());
    }
    context
}
