//! The ARIA roles, and what each implies.

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        /// Something to act on.
        const WIDGET = 1;
        const NAME_FROM_CONTENT = 1 << 1;
        /// It gets a line, with its content under it.
        const GROUP = 1 << 2;
        /// Likewise, but only if it has a name.
        const GROUP_IF_NAMED = 1 << 3;
        const RANGE = 1 << 4;
        const CHECKABLE = 1 << 5;
        const CELL = 1 << 6;
    }
}

macro_rules! roles {
    ($([$($traits:ident)|*] $($role:ident $name:literal)*;)*) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub(crate) enum Role { #[default] Generic, $($($role,)*)* }

        impl Role {
            pub fn name(self) -> &'static str {
                match self { Self::Generic => "generic", $($(Self::$role => $name,)*)* }
            }

            fn traits(self) -> Traits {
                match self {
                    Self::Generic => Traits::empty(),
                    $($(Self::$role)|* => Traits::empty()$(.union(Traits::$traits))*,)*
                }
            }

            pub fn parse(name: &str) -> Option<Self> {
                match name {
                    "generic" => Some(Self::Generic),
                    $($($name => Some(Self::$role),)*)*
                    "presentation" => Some(Self::None),
                    "image" => Some(Self::Img),
                    "directory" => Some(Self::List),
                    "doc-backlink" | "doc-biblioref" | "doc-glossref" | "doc-noteref" => Some(Self::Link),
                    _ => None,
                }
            }
        }
    };
}

roles! {
    [WIDGET | NAME_FROM_CONTENT] Button "button" Link "link" MenuItem "menuitem" Option "option" Tab "tab"
        TreeItem "treeitem";
    [WIDGET | NAME_FROM_CONTENT | CHECKABLE] Checkbox "checkbox" Radio "radio" Switch "switch"
        MenuItemCheckbox "menuitemcheckbox" MenuItemRadio "menuitemradio";
    [WIDGET] Textbox "textbox" Searchbox "searchbox" Combobox "combobox" Listbox "listbox";
    [WIDGET | RANGE] Slider "slider" SpinButton "spinbutton" Scrollbar "scrollbar";
    [RANGE] Meter "meter" ProgressBar "progressbar" Separator "separator";
    [NAME_FROM_CONTENT] Heading "heading" Row "row" Tooltip "tooltip" Comment "comment";
    [NAME_FROM_CONTENT | CELL] Cell "cell" GridCell "gridcell" ColumnHeader "columnheader" RowHeader "rowheader";
    [GROUP] Alert "alert" AlertDialog "alertdialog" Banner "banner" Complementary "complementary"
        ContentInfo "contentinfo" Dialog "dialog" Grid "grid" Iframe "iframe" Log "log" Main "main" Menu "menu"
        MenuBar "menubar" Navigation "navigation" RadioGroup "radiogroup" Search "search" Status "status"
        Table "table" TabList "tablist" TabPanel "tabpanel" Timer "timer" Toolbar "toolbar" Tree "tree"
        TreeGrid "treegrid";
    [GROUP_IF_NAMED] Application "application" Article "article" Document "document" Feed "feed"
        Figure "figure" Form "form" Group "group" List "list" Marquee "marquee" Math "math" Note "note"
        Region "region";
    [] Blockquote "blockquote" Caption "caption" Code "code" Definition "definition" Deletion "deletion"
        Emphasis "emphasis" Img "img" Insertion "insertion" ListItem "listitem" Mark "mark" None "none"
        Paragraph "paragraph" RowGroup "rowgroup" Strong "strong" Subscript "subscript"
        Superscript "superscript" Term "term" Time "time";
}

impl Role {
    /// Whether it has any of these traits.
    pub fn is(self, traits: Traits) -> bool {
        self.traits().intersects(traits)
    }

    pub fn is_table(self) -> bool {
        matches!(self, Self::Table | Self::Grid | Self::TreeGrid)
    }

    pub fn is_dialog(self) -> bool {
        matches!(self, Self::Dialog | Self::AlertDialog)
    }
}
