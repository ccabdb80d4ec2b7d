//! Telling a failure for want of a gesture or of focus from any other, and naming it.

/// Browsers' errors have no code for this, only words.
const SIGNS: &[&str] = &[
    "user gesture",
    "activation",
    "didn't interact",
    "not focused",
    "have focus",
    "not visible",
    "be visible",
    "background tab",
    "permissions check failed",
    "not granted",
    "valid for pointer lock",
    "requeststorageaccess",
    "fullscreen request denied",
    "play method is not allowed",
    "container request is not allowed",
];

const ASK: &str = "If it is needed, use `bsk request-help`";

/// Parts of a call's name, what it is for, and a better next step than asking.
const PURPOSES: &[(&[&str], &str, Option<&str>)] = &[
    (&["fullscreen"], "full screen", None),
    (&["pointerlock"], "pointer lock", None),
    (&["navigator.share"], "the share sheet", None),
    (&["showdirectorypicker"], "a folder picker", None),
    (&["showopenfilepicker"], "a file picker", Some("Use `bsk upload` on what opens it")),
    (&["inputelement.showpicker"], "the browser's picker", Some("Use `bsk fill` on the field")),
    (&["selectelement.showpicker"], "the browser's list", Some("Use `bsk select`")),
    (&["pictureinpicture"], "picture-in-picture", None),
    (&["paymentrequest"], "a payment sheet", None),
    (&["eyedropper"], "the eyedropper", None),
    (&["getdisplaymedia"], "screen sharing", None),
    (&["requestdevice", "requestport"], "a device chooser", None),
    (&["storageaccess"], "a frame's access to its cookies", None),
    (&["credentialscontainer"], "a passkey or saved sign-in", None),
    (&["mediaelement.play", "audiocontext"], "playing sound", None),
    (&["window.open"], "a popup", None),
    (&["clipboard."], "the system's clipboard", Some("Run `bsk reload`, and the page gets the session's")),
];

/// Pages try these by themselves as they load.
const ROUTINE: &[&str] = &["mediaelement.play", "audiocontext", "wakelock", "storageaccess"];

pub struct Refusal {
    pub words: String,
    pub is_routine: bool,
}

/// None of the page's text is passed on but the name of a method.
pub fn explain(api: &str, message: &str) -> Option<Refusal> {
    let (call, message) = (api.to_ascii_lowercase(), message.to_ascii_lowercase());
    let (_, method) = api.split_once('.')?;
    let is_name = (1..=40).contains(&method.len()) && method.bytes().all(|it| it.is_ascii_alphanumeric());
    if !is_name || !SIGNS.iter().any(|sign| message.contains(sign)) {
        return None;
    }
    let is_among = |parts: &[&str]| parts.iter().any(|part| call.contains(part));
    let (what, next) = match PURPOSES.iter().find(|(parts, ..)| is_among(parts)) {
        Some((_, purpose, next)) => (format!("{purpose} ({method})"), next.unwrap_or(ASK)),
        None => (format!("{method}()"), ASK),
    };
    Some(Refusal {
        words: format!("{what} needs a person's own click. {next}"),
        is_routine: is_among(ROUTINE),
    })
}
