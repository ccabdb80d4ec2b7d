//! The frames of a page, including those that Chrome no longer lists once it has been in the back/forward cache.

use serde::Deserialize;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameInfo {
    pub frame_id: i32,
    /// -1 for the top frame.
    pub parent_frame_id: i32,
    pub url: String,
    pub document_id: String,
    pub error_occurred: bool,
}

/// A frame's answer to a roll call. Its ids, address and origin are the browser's word.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameAnswer {
    frame_id: i32,
    document_id: String,
    url: String,
    origin: String,
    parent_origin: String,
    /// The index of each window from the top down to this one; -1 for one in a shadow root.
    path: Vec<i32>,
    /// How many frames it has outside shadow roots.
    child_count: i32,
}

/// The frames that answered and are not `listed`. One whose parent did not answer is left out, since a site rule
/// may close what it is inside.
pub fn unlisted(listed: &[FrameInfo], answers: &[FrameAnswer]) -> Vec<FrameInfo> {
    let place = |answer: &FrameAnswer| {
        let (index, above) = answer.path.split_last()?;
        // Frames in shadow roots share a path. A parent's origin may be withheld, and then reads "null".
        let parents = answers.iter().filter(|it| it.path == above);
        let parent = parents.max_by_key(|it| (it.origin == answer.parent_origin, it.child_count > *index))?;
        Some(FrameInfo {
            frame_id: answer.frame_id,
            parent_frame_id: parent.frame_id,
            url: answer.url.clone(),
            document_id: answer.document_id.clone(),
            ..Default::default()
        })
    };
    answers.iter().filter(|it| !has(listed, it.frame_id)).filter_map(place).collect()
}

/// The frames of a page at a `blob:` URL, if that names the site which made it.
pub fn blob_page(answers: &[FrameAnswer]) -> Vec<FrameInfo> {
    let top = answers.iter().find(|it| it.frame_id == 0 && it.url.starts_with("blob:http"));
    let top = Vec::from_iter(top.map(|top| FrameInfo {
        parent_frame_id: -1,
        url: top.url.clone(),
        document_id: top.document_id.clone(),
        ..Default::default()
    }));
    let others = unlisted(&top, answers);
    complete(top, &others)
}

/// Adds to `frames` those of `others` that it lacks, as far as their parents are there.
pub fn complete(mut frames: Vec<FrameInfo>, others: &[FrameInfo]) -> Vec<FrameInfo> {
    while let Some(next) =
        others.iter().find(|it| !has(&frames, it.frame_id) && has(&frames, it.parent_frame_id))
    {
        frames.push(next.clone());
    }
    frames
}

fn has(frames: &[FrameInfo], frame_id: i32) -> bool {
    frames.iter().any(|frame| frame.frame_id == frame_id)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(frame_id: i32, path: &[i32], origin: &str, parent_origin: &str) -> FrameAnswer {
        let (origin, parent_origin) = (origin.into(), parent_origin.into());
        FrameAnswer { frame_id, path: path.into(), origin, parent_origin, ..Default::default() }
    }

    fn parents(answers: &[FrameAnswer]) -> Vec<(i32, i32)> {
        let top = vec![FrameInfo { parent_frame_id: -1, ..Default::default() }];
        let others = unlisted(&top, answers);
        complete(top, &others).iter().skip(1).map(|it| (it.frame_id, it.parent_frame_id)).collect()
    }

    #[test]
    fn each_frame_finds_its_parent() {
        let answers = [
            answer(7, &[-1, 0], "a", "b"),
            answer(0, &[], "a", ""),
            answer(5, &[-1], "b", "a"),
            answer(6, &[-1], "c", "a"),
        ];
        assert_eq!(parents(&answers), [(5, 0), (7, 5), (6, 0)]);
    }

    #[test]
    fn nothing_inside_a_silent_frame_is_placed() {
        let answers =
            [answer(0, &[], "a", ""), answer(6, &[0, 0], "a", "b"), answer(7, &[0, 0, 0], "a", "a")];
        assert_eq!(parents(&answers), []);
    }
}
