//! Whether a name and its value make a secret.

use crate::secrets::spans::head;

/// Where a pair stands. The more often ordinary text looks like that, the more its value must prove.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A URL's parameter, a form body or a cookie.
    Url,
    /// JSON, storage or a meta tag.
    Data,
    /// An assignment in a script, or an attribute.
    Code,
}

/// How a name ends, without case or punctuation.
const PASSWORDS: [&str; 12] = [
    "password",
    "passwd",
    "pwd",
    "passphrase",
    "passcode",
    "secret",
    "otp",
    "otpcode",
    "cvv",
    "cvc",
    "cardnumber",
    "verificationcode",
];
const TOKENS: [&str; 17] = [
    "token",
    "jwt",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "authkey",
    "authcode",
    "authorization",
    "csrf",
    "xsrf",
    "sessid",
    "sesskey",
    "credential",
    "samlresponse",
    "codeverifier",
    "cookie",
];
/// These hold a token only if the value looks like one.
const SESSIONS: [&str; 9] =
    ["session", "sessionid", "sessionkey", "sid", "auth", "nonce", "signature", "sig", "hmac"];
const URL_ONLY: [&str; 11] =
    ["code", "key", "state", "ticket", "invite", "reset", "magic", "verify", "confirm", "access", "login"];
/// Where a list goes on.
const CURSORS: [&str; 5] = ["pagetoken", "nexttoken", "continuationtoken", "paginationtoken", "synctoken"];

/// More of a value than this tells nothing further.
pub const SAMPLE_BYTES: usize = 256;

pub fn is_secret(name: &str, value: &str, source: Source) -> bool {
    let value = head(value, SAMPLE_BYTES);
    let is_blank = ["", "true", "false", "null", "undefined"].contains(&value)
        || ["{", "${", "<", "YOUR_"].iter().any(|placeholder| value.starts_with(placeholder));
    if is_blank {
        return false;
    }
    let letters =
        name.bytes().filter(u8::is_ascii_alphabetic).map(|byte| char::from(byte.to_ascii_lowercase()));
    let name: String = letters.collect();
    let is = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_phrase = value.contains(' ');
    if is(&PASSWORDS) || ["pass", "pw", "pin"].contains(&name.as_str()) || name.starts_with("passwordconfirm")
    {
        // Translations are keyed the same way: "password": "Your password".
        let is_wording = is_phrase && value.chars().all(|c| c.is_alphabetic() || " .,?".contains(c));
        !is_wording && (source != Source::Code || !value.chars().all(char::is_alphabetic))
    } else if is(&TOKENS) && !is(&CURSORS) {
        is_opaque(value) || (source != Source::Code && value.len() >= 4 && !is_phrase)
    } else if source == Source::Url {
        let is_one_time_code =
            name == "code" && value.len() == 6 && value.bytes().all(|it| it.is_ascii_digit());
        is_one_time_code
            || ((is(&SESSIONS) || is(&URL_ONLY) || name == "t" || name == "k") && is_opaque(value))
    } else {
        is(&SESSIONS) && is_opaque(value)
    }
}

/// Whether a value looks made by a machine: a UUID, or a long run that is neither words nor a number.
pub fn is_opaque(value: &str) -> bool {
    let value = head(value, SAMPLE_BYTES);
    let runs = || value.split(|c: char| !c.is_ascii_alphanumeric());
    let is_mixed = |run: &str| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        run.len() >= 12 && ((1..run.len()).contains(&digits) || looks_random(run))
    };
    let is_address = value.starts_with("http") || (value.starts_with('/') && !looks_random(value));
    let is_uuid = runs().map(str::len).eq([8, 4, 4, 4, 12]);
    !is_address && (is_uuid || runs().any(is_mixed) || (value.len() >= 20 && looks_random(value)))
}

/// Whether capitals, small letters and digits alternate as they do in random text and not in names.
pub fn looks_random(value: &str) -> bool {
    let kinds = value.bytes().filter(u8::is_ascii_alphanumeric);
    let kinds: Vec<_> = kinds.map(|byte| (byte.is_ascii_digit(), byte.is_ascii_uppercase())).collect();
    let changes = kinds.windows(2).filter(|pair| pair[0] != pair[1]).count();
    !value.contains(' ') && changes * 100 >= value.len() * 42
}
