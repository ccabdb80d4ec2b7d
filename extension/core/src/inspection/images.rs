//! Why an image is broken, as far as the network log shows.

use crate::tab::load_failures::LoadError;
use crate::tab::page_logs::PageLogs;

pub fn why_no_image(logs: &PageLogs, url: &str) -> Option<String> {
    // The browser breaks off an answer once it sees that it is no image, which adds an entry.
    let mut requests = logs.network.after(0).map(|it| &it.request);
    let request = requests.rfind(|it| it.url == url && it.error_text != LoadError::Aborted.text())?;
    match request.status {
        _ if !request.error_text.is_empty() => Some(request.error_text.clone()),
        Some(status @ 400..) => Some(format!("status {status}")),
        // A development server answers any unknown path with the application's page.
        Some(200) if !request.mime_type.is_empty() && !request.mime_type.starts_with("image/") => {
            Some(format!("the server sent {}", request.mime_type))
        }
        _ => None,
    }
}
