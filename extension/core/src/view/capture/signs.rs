//! Facts that few elements have, so that the probe sends them only for those.

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Signs: u32 {
        /// Known for elements with text of their own, and for all in an editor.
        const BOLD = 1;
        /// Likewise: a line is drawn through its text.
        const STRUCK = 1 << 1;
        /// It has a listener for a press of the mouse.
        const LISTENS = 1 << 2;
        /// Its text is heavier than plain, and lighter than bold.
        const MEDIUM = 1 << 7;
        /// This and the rest are known only in an editor.
        const ITALIC = 1 << 3;
        const UNDERLINED = 1 << 4;
        /// A list item whose marker counts.
        const NUMBERED = 1 << 5;
        /// An editor whose letters are all as wide, or whose lines never wrap.
        const SET_AS_CODE = 1 << 6;
    }
}
