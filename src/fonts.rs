//! The bundled fonts. `assets/fonts/README.md` has their origins and licences.

pub const SANS: &[u8] = include_bytes!("../assets/fonts/Inter-Regular.otf");
pub const SANS_BOLD: &[u8] = include_bytes!("../assets/fonts/Inter-SemiBold.otf");
pub const MONO: &[u8] = include_bytes!("../assets/fonts/JetBrainsMono-Regular.ttf");
pub const CHINESE: &[u8] = include_bytes!("../assets/fonts/NotoSansCJKsc-Regular.otf");
pub const CHINESE_BOLD: &[u8] = include_bytes!("../assets/fonts/NotoSansCJKsc-Bold.otf");
