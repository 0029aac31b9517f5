//! What in a server's list of tools can trouble a host.

/// Something that `check` looks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hazard {
    DotInName,
    /// A tool's name of more characters than this, counting the server's name.
    NameOver(usize),
    /// A tool's description of more characters than this.
    DescriptionOver(usize),
    /// Instructions of more characters than this.
    InstructionsOver(usize),
    /// Instructions of more characters than this, which the host repeats for every tool.
    RepeatedInstructionsOver(usize),
    /// A tool whose hints do not say whether it is harmless, so that it is taken for harmful.
    NoHints,
    /// A tool with `confirm`, in a host that cannot ask its user.
    NeedsConsent,
    /// A tool that runs only as a task.
    NeedsTasks,
    /// A list of tools in several pages.
    PagedList,
    RootIsNoPlainObject,
    ForeignParameterName,
    BooleanSchema,
    ArrayWithoutItems,
    ListOfTypes,
    EnumOfNumbers,
    /// A `format` other than `date-time`.
    UnusualFormat,
    Keyword(&'static str),
    AnyJson,
    Map,
    RecursiveType,
    TextOrList,
}

impl Hazard {
    /// Whether it costs a tool or a call. The others only make a tool harder to use, or are refusals
    /// that the author has asked for.
    pub(crate) fn is_loss(self) -> bool {
        !matches!(
            self,
            Self::DescriptionOver(_)
                | Self::InstructionsOver(_)
                | Self::RepeatedInstructionsOver(_)
                | Self::NeedsConsent
                | Self::NeedsTasks
                | Self::AnyJson
                | Self::Map
                | Self::RecursiveType
                | Self::TextOrList
        )
    }
}

/// How a fact is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Evidence {
    /// It was seen in a run of the host.
    Seen,
    /// It is in the host's docs or in a public bug report, which its row names.
    Reported,
}
