use super::*;

/// The moves made for "Kale", if the list offers these labels in turn. A label with a star is chosen.
fn moves(takes_typing: bool, toggles: bool, lists: &[&[&str]]) -> Vec<String> {
    let (wanted, stage) = (Wanted::Value("Kale"), Stage::Closed);
    let mut combobox = Combobox {
        owner: 1,
        description: "",
        wanted,
        is_listbox: false,
        toggles,
        takes_typing,
        was_in_box: false,
        had_chip: false,
        earlier: None,
        met: Vec::new(),
        last_offered: Vec::new(),
        undrawn: [0, 0],
        stage,
    };
    let option = |text: &&str| {
        let label = text.trim_end_matches('*').to_owned();
        (NodeId(0), Choice { selected: text.ends_with('*'), label, ..Default::default() })
    };
    let offer = |list: &[&str]| Offer {
        options: list.iter().map(option).collect(),
        undrawn: [list.len() - list.len().min(1); 2],
        takes_several: false,
    };
    let name = |list: &&[&str]| match combobox.next_among(offer(list)) {
        Ok(Move::Restore(miss)) => format!("Restore: {}", miss.message),
        Ok(next) => format!("{next:?}").split('(').next().unwrap().into(),
        Err(miss) => format!("{:?}", miss.reason),
    };
    lists.iter().map(name).collect()
}

#[test]
fn it_is_opened_by_a_click_then_by_a_key_and_then_narrowed() {
    assert_eq!(moves(true, false, &[&[], &["Kale"]]), ["ClickOwner", "ClickOption"]);
    assert_eq!(
        moves(true, false, &[&[], &[], &["Leek"], &["Kale"]]),
        ["ClickOwner", "PressArrowDown", "TypeWanted", "ClickOption"]
    );
}

#[test]
fn a_miss_undoes_the_typing_and_lists_the_options_from_before_it() {
    assert_eq!(moves(false, false, &[&[], &["Leek"]]), ["ClickOwner", "OptionNotFound"]);
    let last = moves(true, false, &[&[], &["Leek"], &[]]).pop().unwrap();
    assert!(last.starts_with("Restore") && last.contains("Leek"), "{last}");
}

#[test]
fn a_list_that_is_partly_drawn_is_scrolled_to_both_ends() {
    let lists: [&[&str]; 6] = [&[], &["b", "c"], &["c", "d"], &["c", "d"], &["a", "b"], &["a", "b"]];
    assert_eq!(moves(false, false, &lists)[1..], ["Reveal", "Reveal", "Reveal", "Reveal", "OptionNotFound"]);
    assert_eq!(moves(false, false, &[&[], &["b", "c"], &["c", "Kale"]])[2], "ClickOption");
}

#[test]
fn part_of_a_word_or_number_is_not_the_label() {
    assert!(
        has_words("×Kale×Leek", "Leek")
            && has_words("KaleLeek", "Kale")
            && has_words("Bed 25, Bed 2", "Bed 2")
    );
    assert!(!has_words("Bed 25", "Bed 2") && !has_words("Female", "male"));
}

#[test]
fn a_chosen_option_is_clicked_only_where_that_cannot_clear_it() {
    assert_eq!(moves(false, true, &[&[], &["Kale*"]])[1], "Keep");
    assert_eq!(moves(false, false, &[&[], &["Kale*"]])[1], "ClickOption");
}
