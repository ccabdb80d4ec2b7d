//! The bearer tokens of the HTTP server, and `bsk mcp token`.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use lendtab_host::{Home, secrets};
use lendtab_protocol::text::{one_line, quote};
use lendtab_protocol::{Error, Reason, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::args::mcp::{FIRST_TOKEN, TokenCommand};
use crate::fs::cannot;

const FILE: &str = "mcp-tokens.json";
const VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TokenReport {
    Token(String),
    Names(Vec<String>),
    Removed(String),
}

#[derive(Serialize, Deserialize)]
pub struct Tokens {
    version: u32,
    #[serde(default)]
    tokens: Vec<Token>,
}

#[derive(Serialize, Deserialize)]
struct Token {
    name: String,
    secret: String,
}

pub fn run(command: TokenCommand, home: &Home) -> Result<TokenReport> {
    Ok(match command {
        TokenCommand::Add { name } => {
            Tokens::update(home, |tokens| tokens.add(&name))?;
            return run(TokenCommand::Show { name }, home);
        }
        TokenCommand::Show { name } => TokenReport::Token(Tokens::load(home)?.take(&name)?.secret),
        TokenCommand::List => {
            TokenReport::Names(Tokens::load(home)?.tokens.into_iter().map(|it| it.name).collect())
        }
        TokenCommand::Remove { name } => {
            Tokens::update(home, |tokens| tokens.take(&name).map(drop))?;
            TokenReport::Removed(name)
        }
    })
}

impl Tokens {
    pub fn load(home: &Home) -> Result<Self> {
        Self::parse(home, secrets::read(home, FILE).map_err(|cause| unusable(home, cause))?)
    }

    /// Makes a first token if there is none, and says whether it did.
    pub fn ensure_one(home: &Home) -> Result<bool> {
        let mut made = false;
        Self::update(home, |it| {
            made = it.tokens.is_empty();
            if made { it.add(FIRST_TOKEN) } else { Ok(()) }
        })?;
        Ok(made)
    }

    /// The token of this name, which is made if need be.
    pub fn secret_for(home: &Home, name: &str) -> Result<String> {
        Self::update(
            home,
            |it| if it.tokens.iter().any(|it| it.name == name) { Ok(()) } else { it.add(name) },
        )?;
        Ok(Self::load(home)?.take(name)?.secret)
    }

    /// The tenant whose token this is. Digests are compared, in constant time, so not even a length shows.
    pub fn tenant_of(&self, presented: &str) -> Option<String> {
        let digest = Sha256::digest(presented);
        let matches = |it: &&Token| Sha256::digest(&it.secret)[..].ct_eq(&digest[..]).into();
        (self.tokens.iter().filter(matches).count() > 0).then(|| URL_SAFE_NO_PAD.encode(digest))
    }

    fn add(&mut self, name: &str) -> Result<()> {
        if self.tokens.iter().any(|it| it.name == name) {
            return Err(Error::new(Reason::InvalidArgument, format!("there is a token {name} already"))
                .with_hint(format!("Print it with `bsk mcp token show {name}`, or choose another name.")));
        }
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes)
            .map_err(|cause| Error::new(Reason::LocalFailure, format!("cannot make a token: {cause}")))?;
        self.tokens
            .push(Token { name: name.into(), secret: format!("bsk_{}", URL_SAFE_NO_PAD.encode(bytes)) });
        Ok(())
    }

    fn take(&mut self, name: &str) -> Result<Token> {
        let index = self.tokens.iter().position(|it| it.name == name).ok_or_else(|| {
            Error::new(Reason::InvalidArgument, format!("there is no token {}", quote(name)))
                .with_hint("See `bsk mcp token list`, or make one with `bsk mcp token add NAME`.")
        })?;
        Ok(self.tokens.remove(index))
    }

    fn update(home: &Home, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let rewrite = |text| {
            let mut tokens = Self::parse(home, text)?;
            change(&mut tokens)?;
            serde_json::to_string_pretty(&tokens).map_err(|cause| unusable(home, cause))
        };
        secrets::update(home, FILE, rewrite).map_err(cannot("use", &secrets::path(home, FILE)))?
    }

    fn parse(home: &Home, text: Option<String>) -> Result<Self> {
        match text.map(|text| serde_json::from_str::<Self>(&text)) {
            None => Ok(Self { version: VERSION, tokens: Vec::new() }),
            Some(Ok(tokens)) if tokens.version == VERSION => Ok(tokens),
            Some(Ok(tokens)) => {
                Err(unusable(home, format!("it has version {}, not {VERSION}", tokens.version)))
            }
            // The parser's own message may quote a token.
            Some(Err(cause)) => Err(unusable(home, format!("it is damaged at line {}", cause.line()))),
        }
    }
}

fn unusable(home: &Home, cause: impl fmt::Display) -> Error {
    Error::new(Reason::LocalFailure, format!("cannot use {}: {cause}", secrets::path(home, FILE).display()))
}

impl fmt::Display for TokenReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Token(secret) => f.write_str(secret),
            Self::Names(names) => names.iter().try_for_each(|name| writeln!(f, "{}", one_line(name))),
            Self::Removed(name) => write!(f, "removed {}", one_line(name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_understood_is_kept_and_never_quoted() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path());
        for text in [r#"{"version":2}"#, r#"{"version":1,"tokens":["bsk_secret"]}"#] {
            secrets::update(&home, FILE, |_| Ok::<_, ()>(text.into())).unwrap().unwrap();
            assert!(!Tokens::ensure_one(&home).unwrap_err().message.contains("bsk_secret"));
            assert_eq!(secrets::read(&home, FILE).unwrap().unwrap(), text);
        }
    }
}
