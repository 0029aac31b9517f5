//! The hosts. A fact with no source beside it was seen in the version that `tests/hosts` pins.

use std::time::Duration;

use super::Evidence::{Reported, Seen};
use super::{
    Base, BesideStructure, CallTimeout, EntryShape, Expansion, Hazard, Host, Installation, Place,
    Quirks, SchemaTrimming, Syntax,
};

pub(crate) static HOSTS: [Host; 13] = [
    CLAUDE_DESKTOP,
    CLAUDE_CODE,
    CURSOR,
    VS_CODE,
    CODEX,
    GEMINI_CLI,
    OPENCODE,
    COPILOT_CLI,
    QWEN_CODE,
    ZED,
    WINDSURF,
    CLAUDE_WEB,
    OPENAI_API,
];

/// What Cursor is reported to send to a tool that has no parameters. Other hosts use other names.
pub(crate) const DUMMY_ARGUMENT: &str = "random_string";

/// The quirks of the client that calls itself `client_name`. A stranger has none.
///
/// Nothing verifies the name, so quirks may change how things are shown, and never what a client
/// may see or do.
pub(crate) fn quirks_of(client_name: &str) -> &'static Quirks {
    let is_match = |known: &&str| match known.strip_suffix('*') {
        Some(prefix) => client_name.starts_with(prefix),
        None => client_name == *known,
    };
    match HOSTS.iter().find(|host| host.client_names.iter().any(is_match)) {
        Some(host) => &host.quirks,
        None => Quirks::none(),
    }
}

const MIB: usize = 1 << 20;
/// Some limits are on a buffer, which may hold the start of the next message too.
const MARGIN: usize = 64 << 10;
const APPS: &str = "io.modelcontextprotocol/ui";

/// The entry that most hosts take.
const USUAL_ENTRY: EntryShape = EntryShape {
    local_type: None,
    has_command_list: false,
    env_key: "env",
    remote_type: None,
    url_key: Ok("url"),
};

const USUAL_INSTALLATION: Installation = Installation {
    words: &[],
    places: &[],
    syntax: Syntax::Json,
    section: "mcpServers",
    older_format: None,
    entry: USUAL_ENTRY,
    reserved_names: &[],
    splits_names_at_underscore: false,
    call_timeout: None,
    expands_in_args: &[],
    expands_in_env: &[],
};

const fn place(base: Base, path: &'static str) -> Place {
    Place { system: None, base, path }
}

const fn moved_by(variable: &'static str, otherwise: &'static str) -> Base {
    Base::Variable { variable, otherwise }
}

const fn timeout_in_milliseconds(default_seconds: u64) -> Option<CallTimeout> {
    let default = Duration::from_secs(default_seconds);
    Some(CallTimeout { key: "timeout", unit: Duration::from_millis(1), default })
}

/// Its client name is in anthropics/claude-ai-mcp#830, and anthropics/claude-code#23958 reports
/// that it draws pages without declaring that.
const CLAUDE_DESKTOP: Host = Host {
    title: "Claude Desktop",
    client_names: &["claude-ai"],
    quirks: Quirks { undeclared_extensions: &[APPS], ..Quirks::NONE },
    installation: Some(Installation {
        words: &["claude-desktop"],
        // The Store build sees its package's own copy of the file, and the ordinary one only until
        // there is such a copy. Making one would hide the servers that the user has.
        places: &[
            Place {
                system: Some("windows"),
                base: Base::StoreSettings("Claude_"),
                path: "Claude/claude_desktop_config.json",
            },
            place(Base::Settings, "Claude/claude_desktop_config.json"),
        ],
        entry: EntryShape { url_key: Err("Settings > Connectors"), ..USUAL_ENTRY },
        ..USUAL_INSTALLATION
    }),
    hazards: &[(Hazard::DotInName, Reported)],
};

const CLAUDE_CODE: Host = Host {
    title: "Claude Code",
    client_names: &["claude-code"],
    quirks: Quirks {
        rounds_numbers: true,
        shows_beside_structure: BesideStructure::OnlyImages,
        rounds_structure: true,
        pages_by_line: true,
        largest_message: Some(16 * MIB - MARGIN),
        kills_after: Some(Duration::from_millis(500)),
        ..Quirks::NONE
    },
    installation: Some(Installation {
        words: &["claude-code"],
        places: &[place(moved_by("CLAUDE_CONFIG_DIR", ""), ".claude.json")],
        entry: EntryShape { remote_type: Some("http"), ..USUAL_ENTRY },
        reserved_names: &["workspace", "claude-in-chrome", "computer-use"],
        // Its `timeout` would only shorten the time that it gives a call.
        call_timeout: None,
        expands_in_args: &[Expansion::Mark("${")],
        expands_in_env: &[Expansion::Mark("${")],
        ..USUAL_INSTALLATION
    }),
    hazards: &[
        (Hazard::NeedsTasks, Seen),
        (Hazard::ForeignParameterName, Seen),
        (Hazard::DescriptionOver(4096), Seen),
        (Hazard::InstructionsOver(4096), Seen),
        // anthropics/claude-code#95504, #86142 and #78237.
        (Hazard::RootIsNoPlainObject, Reported),
        (Hazard::Keyword("$schema"), Reported),
        (Hazard::Keyword("allOf"), Reported),
    ],
};

const CURSOR: Host = Host {
    title: "Cursor",
    client_names: &[],
    quirks: Quirks::NONE,
    installation: Some(Installation {
        words: &["cursor"],
        places: &[place(Base::Home, ".cursor/mcp.json")],
        ..USUAL_INSTALLATION
    }),
    // modelcontextprotocol/rust-sdk#135 has the second and the third.
    hazards: &[
        (Hazard::NameOver(60), Reported),
        (Hazard::ListOfTypes, Reported),
        (Hazard::Keyword("nullable"), Reported),
    ],
};

/// From `mcp-configuration.md` in microsoft/vscode-docs. It shares its file with Copilot CLI.
const VS_CODE: Host = Host {
    title: "VS Code",
    client_names: &[],
    quirks: Quirks::NONE,
    installation: Some(Installation {
        words: &["vscode", "vs-code"],
        places: &[place(moved_by("COPILOT_HOME", ".copilot"), "mcp-config.json")],
        older_format: Some(("mcp.json", "servers")),
        entry: EntryShape { remote_type: Some("http"), ..USUAL_ENTRY },
        expands_in_args: &[Expansion::Mark("${")],
        expands_in_env: &[Expansion::Mark("${")],
        ..USUAL_INSTALLATION
    }),
    // microsoft/vscode#246119.
    hazards: &[(Hazard::ArrayWithoutItems, Reported)],
};

/// What reaches the model depends on the model, so these facts are the worst of those tried.
const CODEX: Host = Host {
    title: "Codex",
    client_names: &["codex-mcp-client"],
    quirks: Quirks {
        rounds_numbers: true,
        trims_schemas: Some(SchemaTrimming {
            kept_keywords: &[
                "$defs",
                "$ref",
                "additionalProperties",
                "allOf",
                "anyOf",
                "const",
                "definitions",
                "description",
                "enum",
                "items",
                "minItems",
                "oneOf",
                "properties",
                "required",
                "type",
            ],
            largest_schema: 5000,
        }),
        shows_beside_structure: BesideStructure::Nothing,
        rounds_structure: true,
        pages_by_line: true,
        accepts_missing_structure: true,
        shows_success_as_nothing: true,
        largest_message: Some(8 * MIB - MARGIN),
        kills_after: Some(Duration::from_secs(2)),
        ..Quirks::NONE
    },
    installation: Some(Installation {
        words: &["codex"],
        places: &[place(moved_by("CODEX_HOME", ".codex"), "config.toml")],
        syntax: Syntax::Toml,
        section: "mcp_servers",
        call_timeout: Some(CallTimeout {
            key: "tool_timeout_sec",
            unit: Duration::from_secs(1),
            default: Duration::from_secs(300),
        }),
        ..USUAL_INSTALLATION
    }),
    hazards: &[
        (Hazard::NeedsTasks, Seen),
        (Hazard::NoHints, Seen),
        (Hazard::RepeatedInstructionsOver(1024), Seen),
    ],
};

const GEMINI_CLI: Host = Host {
    title: "Gemini CLI",
    client_names: &["gemini-cli-mcp-client"],
    quirks: Quirks {
        added_arguments: &["wait_for_previous"],
        rounds_numbers: true,
        validates_arguments: true,
        shows_success_as_nothing: true,
        largest_message: Some(10 * MIB - MARGIN),
        kills_after: Some(Duration::from_secs(4)),
        ..Quirks::NONE
    },
    installation: Some(Installation {
        words: &["gemini-cli", "gemini"],
        places: &[place(moved_by("GEMINI_CLI_HOME", ""), ".gemini/settings.json")],
        entry: EntryShape { url_key: Ok("httpUrl"), ..USUAL_ENTRY },
        splits_names_at_underscore: true,
        call_timeout: timeout_in_milliseconds(600),
        expands_in_args: &[Expansion::Mark("${"), Expansion::SetVariable],
        expands_in_env: &[Expansion::Mark("${"), Expansion::AnyVariable],
        ..USUAL_INSTALLATION
    }),
    hazards: &[
        (Hazard::NeedsConsent, Seen),
        (Hazard::NeedsTasks, Seen),
        (Hazard::BooleanSchema, Seen),
        (Hazard::PagedList, Seen),
        // google-gemini/gemini-cli#14970 and #4127, and danny-avila/LibreChat#11784.
        (Hazard::Keyword("$schema"), Reported),
        (Hazard::EnumOfNumbers, Reported),
        (Hazard::Keyword("const"), Reported),
        (Hazard::Keyword("oneOf"), Reported),
        (Hazard::Keyword("exclusiveMinimum"), Reported),
        (Hazard::Keyword("exclusiveMaximum"), Reported),
        (Hazard::ListOfTypes, Reported),
        (Hazard::UnusualFormat, Reported),
    ],
};

const OPENCODE: Host = Host {
    title: "opencode",
    client_names: &["opencode"],
    quirks: Quirks {
        rounds_numbers: true,
        drops_links_audio_and_bytes: true,
        shows_success_as_nothing: true,
        kills_after: Some(Duration::from_secs(4)),
        ..Quirks::NONE
    },
    installation: Some(Installation {
        words: &["opencode"],
        places: &[
            place(moved_by("XDG_CONFIG_HOME", ".config"), "opencode/opencode.json"),
            place(moved_by("XDG_CONFIG_HOME", ".config"), "opencode/opencode.jsonc"),
        ],
        section: "mcp",
        entry: EntryShape {
            local_type: Some("local"),
            has_command_list: true,
            env_key: "environment",
            remote_type: Some("remote"),
            url_key: Ok("url"),
        },
        call_timeout: timeout_in_milliseconds(60),
        expands_in_args: &[Expansion::Mark("{env:"), Expansion::Mark("{file:")],
        expands_in_env: &[Expansion::Mark("{env:"), Expansion::Mark("{file:")],
        ..USUAL_INSTALLATION
    }),
    hazards: &[
        (Hazard::NeedsConsent, Seen),
        (Hazard::NeedsTasks, Seen),
        (Hazard::BooleanSchema, Seen),
    ],
};

const COPILOT_CLI: Host = Host {
    title: "Copilot CLI",
    client_names: &["copilot-cli"],
    quirks: Quirks {
        pages_by_line: true,
        accepts_missing_structure: true,
        drops_links_audio_and_bytes: true,
        joins_blocks: true,
        shows_success_as_nothing: true,
        kills_after: Some(Duration::ZERO),
        ..Quirks::NONE
    },
    installation: Some(Installation {
        words: &["copilot-cli", "copilot"],
        places: &[place(moved_by("COPILOT_HOME", ".copilot"), "mcp-config.json")],
        entry: EntryShape { remote_type: Some("http"), ..USUAL_ENTRY },
        call_timeout: timeout_in_milliseconds(180),
        expands_in_args: &[Expansion::Mark("${"), Expansion::SetVariable],
        expands_in_env: &[Expansion::Mark("${"), Expansion::SetVariable],
        ..USUAL_INSTALLATION
    }),
    hazards: &[
        (Hazard::NeedsTasks, Seen),
        // github/copilot-cli#4301.
        (Hazard::TextOrList, Reported),
    ],
};

const QWEN_CODE: Host = Host {
    title: "Qwen Code",
    client_names: &["qwen-cli-mcp-client*"],
    quirks: Quirks {
        rounds_numbers: true,
        validates_arguments: true,
        rounds_structure: true,
        pages_by_line: true,
        largest_message: Some(10 * MIB - MARGIN),
        ..Quirks::NONE
    },
    installation: Some(Installation {
        words: &["qwen-code", "qwen"],
        places: &[place(moved_by("QWEN_HOME", ".qwen"), "settings.json")],
        entry: EntryShape { url_key: Ok("httpUrl"), ..USUAL_ENTRY },
        call_timeout: timeout_in_milliseconds(600),
        expands_in_args: &[Expansion::Mark("${"), Expansion::SetVariable],
        expands_in_env: &[Expansion::Mark("${"), Expansion::SetVariable],
        ..USUAL_INSTALLATION
    }),
    hazards: &[(Hazard::NeedsConsent, Seen), (Hazard::NeedsTasks, Seen)],
};

const ZED: Host = Host {
    title: "Zed",
    client_names: &[],
    quirks: Quirks::NONE,
    installation: Some(Installation {
        words: &["zed"],
        places: &[
            Place { system: Some("windows"), base: Base::Settings, path: "Zed/settings.json" },
            Place { system: Some("macos"), base: Base::Home, path: ".config/zed/settings.json" },
            place(Base::Settings, "zed/settings.json"),
        ],
        section: "context_servers",
        ..USUAL_INSTALLATION
    }),
    // zed-industries/zed#60162.
    hazards: &[
        (Hazard::Keyword("$ref"), Reported),
        (Hazard::Keyword("$defs"), Reported),
        (Hazard::Keyword("definitions"), Reported),
    ],
};

const WINDSURF: Host = Host {
    title: "Windsurf",
    client_names: &[],
    quirks: Quirks::NONE,
    installation: Some(Installation {
        words: &["windsurf"],
        places: &[place(Base::Home, ".codeium/windsurf/mcp_config.json")],
        entry: EntryShape { url_key: Ok("serverUrl"), ..USUAL_ENTRY },
        ..USUAL_INSTALLATION
    }),
    hazards: &[],
};

/// anthropics/claude-ai-mcp#473 has its client name, and #61 that it draws pages undeclared.
const CLAUDE_WEB: Host = Host {
    title: "claude.ai",
    client_names: &["Anthropic/ClaudeAI"],
    quirks: Quirks { undeclared_extensions: &[APPS], ..Quirks::NONE },
    installation: None,
    hazards: &[],
};

/// It stands for every host that hands schemas on unchanged. openai/openai-agents-python#449 has
/// the first hazard. The last three matter only in its strict mode.
const OPENAI_API: Host = Host {
    title: "OpenAI's API",
    client_names: &[],
    quirks: Quirks::NONE,
    installation: None,
    hazards: &[
        (Hazard::RootIsNoPlainObject, Reported),
        (Hazard::Keyword("oneOf"), Reported),
        (Hazard::Keyword("allOf"), Reported),
        (Hazard::UnusualFormat, Reported),
        (Hazard::AnyJson, Reported),
        (Hazard::Map, Reported),
        (Hazard::RecursiveType, Reported),
    ],
};
