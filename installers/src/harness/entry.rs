//! How each client spells an MCP server, and where in its file the server goes.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::config::Slot;

pub const NAME: &str = "lendtab";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `mcpServers.NAME`, with `command` and `args`, or `url` and `headers`.
    Plain,
    /// The same, with a `type`.
    Typed,
    /// Its documents give no form for a server over HTTP.
    StdioOnly,
    Codex,
    Copilot,
    DeepSeek,
    Gemini,
    Hermes,
    OpenClaw,
    OpenCode,
    Pi,
    VsCode,
    Windsurf,
}

/// How a client reaches the server.
#[derive(Debug, Clone)]
pub enum Transport {
    Stdio { program: String, arguments: Vec<String>, variables: BTreeMap<&'static str, String> },
    Http { url: String, token: String },
}

impl Dialect {
    pub fn slot(self, config: &Value) -> Slot {
        let parents: &[&str] = match self {
            Self::DeepSeek => return Slot::Item(|patch| plugins(patch).any(|(name, _)| name == NAME)),
            Self::Codex | Self::Hermes => &["mcp_servers"],
            Self::VsCode => &["servers"],
            Self::OpenClaw => &["mcp", "servers"],
            // Version 2 reads version 1's form too, so its own is written only where it is in use.
            Self::OpenCode => match config["mcp"]["servers"].as_object() {
                Some(servers) if servers.values().all(Value::is_object) && config["mcp"][NAME].is_null() => {
                    &["mcp", "servers"]
                }
                _ => &["mcp"],
            },
            _ => &["mcpServers"],
        };
        Slot::Key { parents, name: NAME }
    }

    /// What goes in the slot, if the client has a form for this transport.
    pub fn entry(self, transport: &Transport) -> Option<Value> {
        let (mut entry, is_local) = match transport {
            Transport::Stdio { program, arguments, variables } => {
                let (mut entry, key) = match self {
                    Self::OpenCode => {
                        let words: Vec<_> = [program].into_iter().chain(arguments).collect();
                        (json!({ "command": words }), "environment")
                    }
                    _ => (json!({ "command": program, "args": arguments }), "env"),
                };
                if !variables.is_empty() {
                    entry[key] = json!(variables);
                }
                (entry, true)
            }
            Transport::Http { url, token } => {
                let (address, headers) = match self {
                    Self::StdioOnly => return None,
                    Self::Codex => ("url", "http_headers"),
                    Self::Gemini => ("httpUrl", "headers"),
                    Self::Windsurf => ("serverUrl", "headers"),
                    _ => ("url", "headers"),
                };
                (json!({ address: url, headers: { "Authorization": format!("Bearer {token}") } }), false)
            }
        };
        let either = |local, remote| json!(if is_local { local } else { remote });
        match self {
            Self::Typed | Self::VsCode => entry["type"] = either("stdio", "http"),
            Self::OpenCode => entry["type"] = either("local", "remote"),
            Self::Copilot => (entry["type"], entry["tools"]) = (either("local", "http"), json!(["*"])),
            // Otherwise only Pi's scripts can call the tools.
            Self::Pi => entry["exposure"] = json!("direct"),
            Self::OpenClaw if !is_local => entry["transport"] = json!("streamable-http"),
            Self::DeepSeek => {
                (entry["serverName"], entry["transport"]) = (json!(NAME), either("stdio", "streamable-http"));
                let plugin =
                    json!({ "id": "mcp-lendtab", "name": "@deepseek-ai/dsh-mcp-client", "config": entry });
                entry = json!({ "insert": [plugin] });
            }
            _ => {}
        }
        Some(entry)
    }

    /// Every server in a client's file, by name.
    pub fn servers(self, config: &Value) -> Vec<(&str, Server<'_>)> {
        let Slot::Key { parents, .. } = self.slot(config) else {
            return config.as_array().into_iter().flatten().flat_map(plugins).collect();
        };
        let servers = parents.iter().fold(config, |value, key| &value[key]).as_object();
        servers.into_iter().flatten().map(|(name, it)| (name.as_str(), Server(it))).collect()
    }
}

/// The servers that one of DeepSeek Harness's patches inserts.
fn plugins(patch: &Value) -> impl Iterator<Item = (&str, Server<'_>)> {
    let configs = patch["insert"].as_array().into_iter().flatten().map(|plugin| &plugin["config"]);
    configs.filter_map(|config| Some((config["serverName"].as_str()?, Server(config))))
}

/// A server's settings, in any dialect.
#[derive(Clone, Copy)]
pub struct Server<'a>(&'a Value);

impl<'a> Server<'a> {
    /// Its program, and then the arguments.
    pub fn words(self) -> Vec<&'a str> {
        let list = |value: &'a Value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        list(&self.0["command"]).iter().chain(list(&self.0["args"])).filter_map(Value::as_str).collect()
    }

    pub fn runs_bsk(self) -> bool {
        matches!(self.words()[..], [program, "mcp", ..] if Path::new(program).file_stem().is_some_and(|it| it == "bsk"))
    }

    /// Whether both would reach the same browser in the same way.
    pub fn repeats(self, other: Self) -> bool {
        self.words().get(1..) == other.words().get(1..)
            && ["env", "environment"].iter().all(|key| self.0[key] == other.0[key])
    }

    pub fn has_token(self) -> bool {
        let header = |key: &str| self.0[key]["Authorization"].as_str();
        header("headers").or(header("http_headers")).is_some_and(|it| it.starts_with("Bearer bsk_"))
    }
}
