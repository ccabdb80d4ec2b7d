
/// `run` appends this to a copy of the file that builds the command line, since help leaves out hidden flags.
#[test]
fn dump_for_pins() {
    use serde_json::{Value, json};

    fn argument(it: &clap::Arg) -> Value {
        let accepts = |value: &&str| {
            let only = clap::Arg::new("value").value_parser(it.get_value_parser().clone());
            clap::Command::new("bsk").arg(only).try_get_matches_from(["bsk", value]).is_ok()
        };
        let choices = it.get_possible_values();
        let mut values: Vec<_> = choices.iter().flat_map(|it| it.get_name_and_aliases()).collect();
        if values.is_empty() {
            let examples = ["1", "500", "1s", "ctrl", "a", "https://example.com/", "decoekhbnohkchddhdpohbcahokboihl"];
            values.extend(examples.into_iter().find(accepts));
        }
        let longs = it.get_long().into_iter().chain(it.get_all_aliases().unwrap_or_default());
        let shorts = it.get_short().into_iter().chain(it.get_all_short_aliases().unwrap_or_default());
        json!({
            "id": it.get_id().as_str(),
            "flags": longs.map(|it| format!("--{it}")).chain(shorts.map(|it| format!("-{it}"))).collect::<Vec<_>>(),
            "values": it.get_action().takes_values().then_some(values),
            "repeats": matches!(it.get_action(), clap::ArgAction::Append | clap::ArgAction::Count),
            "value_is_optional": it.get_num_args().is_some_and(|it| it.min_values() == 0),
        })
    }

    fn command(it: &clap::Command) -> Value {
        json!({
            "names": std::iter::once(it.get_name()).chain(it.get_all_aliases()).collect::<Vec<_>>(),
            "arguments": it.get_arguments().map(argument).collect::<Vec<_>>(),
            "commands": it.get_subcommands().map(command).collect::<Vec<_>>(),
        })
    }

    let reasons = lendtab_protocol::Reason::ALL.iter().map(|it| json!([it, it.code(), it.code().exit_code()]));
    let dump = json!({ "root": command(&tree()), "reasons": reasons.collect::<Vec<_>>() });
    std::fs::write(std::env::var("PINS_DUMP").unwrap(), dump.to_string()).unwrap();
}
