//! The last link: a session of the doctor's own reads a page that the doctor serves. The person's tabs and
//! their focus are no part of it.

use std::io;

use lendtab_installers::doctor::{Finding, Status};
use lendtab_protocol::commands::SelfCheck;
use lendtab_protocol::{Reason, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::is_relayed;
use crate::setup::hosts::{self, name_of};
use crate::survey::Browser;

pub const NAME: &str = "page";
const PAGE: &str = "<!doctype html><title>Lendtab doctor</title><p>A test by <code>bsk doctor</code>.</p>\
                    <button>It works</button>";
const EXPECTED: &str = "button \"It works\"";

pub async fn check(browser: &Browser) -> Finding {
    let name = name_of(browser);
    let skipped = |why: &str| Finding::new(NAME, Status::Na, format!("{name}: {why}"));
    if is_relayed() {
        return skipped("it cannot reach a page on this machine; run `bsk doctor` on its own");
    }
    let listening = async {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        io::Result::Ok((format!("http://{}/", listener.local_addr()?), listener))
    };
    let (url, listener) = match listening.await {
        Ok(listening) => listening,
        Err(cause) => return skipped(&format!("cannot serve it a page from here: {cause}")),
    };
    if !hosts::ask(browser, SelfCheck { url: Some(url.clone()) }).await.is_ok_and(|health| health.may_open) {
        return skipped("Lendtab is paused, or a site rule covers 127.0.0.1");
    }
    let server = tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(answer(stream));
        }
    });
    let read = read(browser, &url).await;
    server.abort();
    let hint = "Under Details for Lendtab at chrome://extensions, set “Site access” to “On all sites”. \
                chrome://policy shows whether an administrator limits it.";
    match read {
        Ok(text) if text.contains(EXPECTED) => Finding::ok(NAME, format!("{name} opened a page and read it")),
        Ok(_) => Finding::fail(NAME, format!("{name} read something other than the test page"), hint),
        Err(error) if error.reason == Reason::ConnectionRefused => {
            skipped("it cannot reach a page served from here, as from a sandbox with its own network")
        }
        Err(error) => Finding::fail(NAME, format!("{name} cannot read a page: {}", error.message), hint),
    }
}

async fn read(browser: &Browser, url: &str) -> Result<String> {
    // It ends by itself if the doctor is killed.
    let start =
        ["session", "start", "--agent", "bsk doctor", "--idle", "30s", "--width", "500", "--height", "300"];
    let started = hosts::run(browser, None, &start).await?;
    let session = started["session_id"].as_str();
    let page = async {
        hosts::run(browser, session, &["navigate", url, "--timeout", "20s"]).await?;
        hosts::run(browser, session, &["snapshot", "--timeout", "10s"]).await
    };
    let page = page.await;
    hosts::run(browser, session, &["session", "stop"]).await?;
    Ok(page?["text"].as_str().unwrap_or_default().into())
}

async fn answer(mut stream: TcpStream) -> io::Result<()> {
    if stream.read(&mut [0; 8192]).await? > 0 {
        let head = format!("HTTP/1.1 200 OK\r\ncontent-type: text/html\r\ncontent-length: {}", PAGE.len());
        stream.write_all(format!("{head}\r\nconnection: close\r\n\r\n{PAGE}").as_bytes()).await?;
    }
    // Closing with part of a long request unread would reset the connection.
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.map(drop)
}
