//! The `lendtab` server in a client's configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use lendtab_host::Home;
use lendtab_protocol::{Error, Reason, Result};
use serde::Serialize;
use serde_json::Value;

use super::config::{Config, Slot};
pub use super::entry::Transport;
use super::entry::{NAME, Server};
use super::in_place;
use super::setup_record::{AddedServer, SetupRecord, Written, digest_of};
use super::table::Harness;
use crate::files::failed;
use crate::programs::all_on_path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Added,
    Updated,
    Unchanged,
}

/// A client's file, as it was read.
pub struct ClientFile {
    client: &'static Harness,
    pub path: PathBuf,
    bytes: Option<Vec<u8>>,
    config: Config,
}

impl Transport {
    /// `bsk mcp`, by its whole path and with this home, since a client passes on little of its environment.
    pub fn stdio(home: &Home, browser: Option<&str>) -> Result<Self> {
        let is_set = |name| env::var_os(name).is_some_and(|it| !it.is_empty());
        let mut variables = BTreeMap::new();
        if is_set("BSK_HOME") || is_set("XDG_DATA_HOME") {
            variables.insert("BSK_HOME", text(home.path())?);
        }
        if is_set("BSK_RELAY") {
            variables.extend(env::var("BSK_RELAY").map(|relay| ("BSK_RELAY", relay)));
        }
        let arguments =
            ["mcp".into()].into_iter().chain(browser.map(|it| format!("--browser={it}"))).collect();
        Ok(Self::Stdio { program: program(home)?, arguments, variables })
    }
}

/// What to add by hand: a whole file that holds only this server.
pub fn snippet(client: &'static Harness, transport: &Transport) -> Result<String> {
    let present = ClientFile::of(client).map(|file| file.slot());
    let slot = present.unwrap_or_else(|_| client.dialect.slot(&Value::Null));
    let entry = entry(client, transport)?;
    let config = Config::parse(client.format, b"").and_then(|empty| empty.with(slot, &entry));
    let config = config.map_err(|cause| Error::new(Reason::InvalidArgument, cause))?;
    Ok(String::from_utf8_lossy(&config.bytes()).into())
}

impl ClientFile {
    pub fn of(client: &'static Harness) -> Result<Self> {
        Self::at(client, client.config_file()?)
    }

    fn at(client: &'static Harness, path: PathBuf) -> Result<Self> {
        let bytes = in_place::read(&path).map_err(|cause| left_alone(client, &path, cause))?;
        let config = Config::parse(client.format, bytes.as_deref().unwrap_or_default());
        Ok(Self { config: config.map_err(|cause| left_alone(client, &path, cause))?, client, path, bytes })
    }

    /// Adds the server. One that the person wrote or edited is replaced only with `force`.
    pub fn add(&self, home: &Home, transport: &Transport, force: bool) -> Result<Status> {
        if let Transport::Http { .. } = transport {
            self.check_private()?;
        }
        self.put(home, &entry(self.client, transport)?, force)
    }

    /// Fails unless the file is fit to hold a token.
    pub fn check_private(&self) -> Result<()> {
        let Some(why) = in_place::exposure(&self.path) else { return Ok(()) };
        let message = format!("no token was written to {}, because {why}", self.path.display());
        Err(Error::new(Reason::LocalFailure, message).with_hint(
            "Keep the file to yourself (chmod 600, outside Git). Without --http it needs no token.",
        ))
    }

    fn put(&self, home: &Home, entry: &Value, force: bool) -> Result<Status> {
        let (slot, ours) = (self.slot(), self.ours()?);
        let present = self.config.get(slot);
        if present == Some(entry) {
            return Ok(Status::Unchanged);
        } else if present.and_then(|it| it["insert"].as_array()).is_some_and(|plugins| plugins.len() > 1) {
            return Err(self.refusal("its lendtab server shares an `insert` with other plugins"));
        } else if present.is_some() && ours.is_none() && !force {
            let message =
                format!("{} has a lendtab server that was written or edited by hand", self.path.display());
            return Err(Error::new(Reason::FileExists, message)
                .with_hint("Pass --force to replace it, or --print to see what would be written."));
        }
        let edited = self.config.with(slot, entry).map_err(|cause| self.refusal(cause))?;
        let added = AddedServer {
            client: self.client.id.into(),
            digest: digest_of(entry),
            made_parents: ours.as_ref().map_or(self.config.missing_parents(slot), |it| it.made_parents),
            made_file: ours.map_or(self.bytes.is_none(), |it| it.made_file),
        };
        self.write(&edited)?;
        SetupRecord::new(home, &self.path, Written::Server(added)).save()?;
        Ok(if present.is_some() { Status::Updated } else { Status::Added })
    }

    /// The record of the entry, if bsk wrote it and nobody has changed it.
    pub(super) fn ours(&self) -> Result<Option<AddedServer>> {
        let present = self.config.get(self.slot()).map(digest_of);
        Ok(SetupRecord::of(&self.path)?.and_then(|record| match record.written {
            Written::Server(added) if Some(&added.digest) == present.as_ref() => Some(added),
            _ => None,
        }))
    }

    /// The servers in it that are Lendtab, under any name.
    pub(super) fn lendtabs(&self) -> Vec<(&str, Server<'_>)> {
        let mut servers = self.client.dialect.servers(self.config.value());
        servers.retain(|(name, server)| *name == NAME || server.runs_bsk() || server.has_token());
        servers
    }

    fn slot(&self) -> Slot {
        self.client.dialect.slot(self.config.value())
    }

    fn write(&self, config: &Config) -> Result<()> {
        let written = in_place::replace(&self.path, self.bytes.as_deref(), &config.bytes(), 0o600);
        written.map_err(|cause| self.refusal(cause))
    }

    fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        left_alone(self.client, &self.path, cause)
    }

    /// The file of a record, if it has an entry. An edited entry is an error.
    fn unedited(record: &SetupRecord, added: &AddedServer) -> Result<Option<Self>> {
        let Some(client) = Harness::named(&added.client) else { return Ok(None) };
        let file = Self::at(client, record.path.clone())?;
        if file.config.get(file.slot()).is_none() {
            return Ok(None);
        }
        let edited = || format!("the lendtab server in {} was edited", record.path.display());
        file.ours()?.map(|_| Some(file)).ok_or_else(|| Error::new(Reason::FileExists, edited()))
    }
}

/// The server's program, if there is no such program.
pub(super) fn missing_program(server: Server<'_>) -> Option<&str> {
    let program = *server.words().first()?;
    // Clients expand variables, each in its own way.
    let is_literal = !program.contains(['$', '%', '{']) && !program.starts_with('~');
    (is_literal && !Path::new(program).is_file() && all_on_path(program).next().is_none()).then_some(program)
}

pub(super) fn refresh(record: &SetupRecord, added: &AddedServer) -> Result<bool> {
    let Some(file) = ClientFile::unedited(record, added)? else { return Ok(false) };
    let ours = file.lendtabs().into_iter().find(|(name, _)| *name == NAME);
    let Some(missing) = ours.and_then(|(_, server)| missing_program(server)) else { return Ok(false) };
    let mut entry = file.config.get(file.slot()).cloned().unwrap_or_default();
    swap(&mut entry, missing, &program(&record.home())?);
    Ok(file.put(&record.home(), &entry, false)? == Status::Updated)
}

pub(super) fn remove(record: &SetupRecord, added: &AddedServer) -> Result<bool> {
    let Some(file) = ClientFile::unedited(record, added)? else { return Ok(false) };
    let rest = file.config.without(file.slot(), added.made_parents).map_err(|cause| file.refusal(cause))?;
    if added.made_file && rest.is_blank() && !file.path.is_symlink() {
        fs::remove_file(&file.path).map_err(failed("remove", &file.path))?;
    } else {
        file.write(&rest)?;
    }
    Ok(true)
}

fn entry(client: &Harness, transport: &Transport) -> Result<Value> {
    client.dialect.entry(transport).ok_or_else(|| {
        let message = format!("{} documents no way to configure a server over HTTP", client.name);
        Error::new(Reason::InvalidArgument, message).with_hint("Leave out --http.")
    })
}

/// The installed copy, whose path outlasts updates and checkouts, or else this program.
fn program(home: &Home) -> Result<String> {
    let installed = crate::Layout::of(home).ok().map(|layout| layout.host());
    if let Some(installed) = installed.filter(|it| it.is_file()) {
        return text(&installed);
    }
    let this = env::current_exe().and_then(fs::canonicalize).map_err(failed("find", Path::new("bsk")))?;
    // A package manager's link on PATH outlasts the versioned folder that it leads to.
    let link = all_on_path("bsk").find(|it| fs::canonicalize(it).is_ok_and(|real| real == this));
    text(&link.map_or_else(env::current_exe, Ok).unwrap_or(this))
}

fn text(path: &Path) -> Result<String> {
    let cause = || std::io::Error::other("a configuration file cannot hold a path that is not UTF-8");
    path.to_str().map(String::from).ok_or_else(|| failed("use", path)(cause()))
}

fn swap(value: &mut Value, old: &str, new: &str) {
    match value {
        Value::String(text) if text == old => *text = new.into(),
        Value::Array(items) => items.iter_mut().for_each(|it| swap(it, old, new)),
        Value::Object(members) => members.values_mut().for_each(|it| swap(it, old, new)),
        _ => {}
    }
}

fn left_alone(client: &Harness, path: &Path, cause: impl std::fmt::Display) -> Error {
    let hint = format!(
        "Put that right, or add by hand what `bsk install-mcp --client {} --print` prints.",
        client.id
    );
    Error::new(Reason::LocalFailure, format!("{} was left as it is: {cause}", path.display())).with_hint(hint)
}
