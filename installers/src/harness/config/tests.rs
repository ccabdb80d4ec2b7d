use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SERVER: Slot = Slot::Key { parents: &["servers"], name: "lendtab" };
const PATCH: Slot = Slot::Item(|item| item["insert"][0]["id"] == "lendtab");

fn entry() -> Value {
    json!({ "command": "bsk", "args": ["mcp"] })
}

fn text(config: &Config) -> String {
    String::from_utf8(config.bytes()).unwrap()
}

/// Checks that adding gives `after`, that adding again changes nothing, and that removing gives `before` back.
#[track_caller]
fn round_trip(format: Format, slot: Slot, entry: &Value, before: &str, after: &str) {
    let config = Config::parse(format, before.as_bytes()).unwrap();
    let added = config.with(slot, entry).unwrap();
    assert_eq!(text(&added), after);
    assert_eq!(text(&added.with(slot, entry).unwrap()), after);
    assert_eq!(text(&added.without(slot, config.missing_parents(slot)).unwrap()), before);
}

#[test]
fn json_keeps_comments_commas_order_and_indentation() {
    let ours = "\t\t\"lendtab\": {\n\t\t\t\"command\": \"bsk\",\n\t\t\t\"args\": [\"mcp\"],\n\t\t},\n";
    let file = |ours| {
        format!(
            "// mine\n{{\n\t\"z\": 1.50,\n\t\"servers\": {{\n\t\t\"b\": {{}}, // why\n{ours}\t}},\n\t/* end */ \"a\": \"\\u00e9\",\n}}"
        )
    };
    round_trip(Format::Json, SERVER, &entry(), &file(""), &file(ours));
}

#[test]
fn toml_gains_a_table_at_its_end_or_a_member_of_an_inline_one() {
    let ours = "\n[servers.lendtab]\ncommand = \"bsk\"\nargs = [\"mcp\"]\n";
    for before in [
        "a.x = 1 # one\nb = 2\na.y = 3\n",
        "[servers.z]\nurl = 'x'\n\n[other]\n# last\n",
        "servers.z.url = 'x'\n",
    ] {
        round_trip(Format::Toml, SERVER, &entry(), before, &[before, ours].concat());
    }
    let after = "servers = {lendtab = { command = \"bsk\", args = [\"mcp\"] }, z = {} }\n";
    round_trip(Format::Toml, SERVER, &entry(), "servers = { z = {} }\n", after);
}

#[test]
fn a_toml_entry_is_replaced_with_its_subtables_and_no_neighbour() {
    let before = "[servers.lendtab]\ncommand = 'old'\nargs = [\n  'x',\n]\n\n# theirs\n[z]\na = 1\n\n[servers.lendtab.env]\nA = 'b'\n";
    let replaced = Config::parse(Format::Toml, before.as_bytes()).unwrap().with(SERVER, &entry()).unwrap();
    assert_eq!(
        text(&replaced),
        "\n# theirs\n[z]\na = 1\n\n[servers.lendtab]\ncommand = \"bsk\"\nargs = [\"mcp\"]\n"
    );
}

#[test]
fn yaml_follows_the_layout_that_it_finds() {
    let ours = |margin| format!("{margin}lendtab:\n{margin}  command: \"bsk\"\n{margin}  args: [\"mcp\"]\n");
    let whole = format!("servers:\n{}", ours("  "));
    let flow = "lendtab: {command: \"bsk\", args: [\"mcp\"]}";
    for (head, added, tail) in [
        ("", whole.as_str(), ""),
        ("# é only\n", &whole, ""),
        ("---\nlist:\n- é\nnote: |\n  a\n  # b\n", &whole, "\n# end\n...\n"),
        (
            "servers:\n    z: # é\n        args:\n        - x\n",
            &ours("    "),
            "\n# next\nmodel: &m x\nother: *m\n",
        ),
        ("servers: # none\n", &ours("  "), "model: x\n"),
        ("servers: {", flow, "} # none\n"),
        ("é: {}\nservers: {", &format!("{flow},"), " z: {} }\n"),
    ] {
        round_trip(Format::Yaml, SERVER, &entry(), &[head, tail].concat(), &[head, added, tail].concat());
    }
    let patch = json!({ "insert": [{ "id": "lendtab", "config": { "a": "b" } }] });
    let theirs = "- insert:\n    - id: z\n      key: !!js process.env.KEY\n";
    let ours = "- insert:\n    - id: \"lendtab\"\n      config:\n        a: \"b\"\n";
    round_trip(Format::Yaml, PATCH, &patch, theirs, &[theirs, ours].concat());
    round_trip(
        Format::Yaml,
        PATCH,
        &patch,
        "# c\n[]\n",
        "# c\n[{insert: [{id: \"lendtab\", config: {a: \"b\"}}]}]\n",
    );
}

#[test]
fn each_line_keeps_its_ending() {
    let ours = "\r\n\r\n[servers.lendtab]\r\ncommand = \"bsk\"\r\nargs = [\"mcp\"]";
    let before = "a = 1\r\nb = '''\n'''\nc = 3";
    round_trip(Format::Toml, SERVER, &entry(), before, &[before, ours].concat());
}

#[test]
fn the_encoding_and_its_mark_are_kept() {
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [Encode; 5] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    let before = "{\n  \"name\": \"Zoë\"\n}\n";
    let add = |bytes: &[u8]| Config::parse(Format::Json, bytes).unwrap().with(SERVER, &entry()).unwrap();
    for encode in encodings {
        assert_eq!(add(&encode(before)).bytes(), encode(&text(&add(before.as_bytes()))));
    }
}

#[test]
fn every_byte_of_a_code_page_is_kept() {
    let before: Vec<u8> = b"# ".iter().copied().chain(0x80..=0xff).chain(*b"\n").collect();
    for format in [Format::Toml, Format::Yaml] {
        let added = Config::parse(format, &before).unwrap().with(SERVER, &entry()).unwrap();
        assert!(added.bytes().starts_with(&before));
        assert!(added.with(SERVER, &json!({ "command": "é" })).is_err());
    }
}

#[test]
fn what_cannot_be_edited_is_refused_with_its_cause_and_never_quoted() {
    for (format, file, cause) in [
        (Format::Json, "{\n\"key\": \"secret\" \"b\": 1}", "line 2"),
        (Format::Json, "{ secret: 1 }", "not valid JSON"),
        (Format::Json, "[\"secret\"]", "its top level is not a table"),
        (Format::Json, "{\"servers\": [\"secret\"]}", "servers is not a table"),
        (Format::Json, "{\"servers\": {\"lendtab\": 1, \"lendtab\": 2}}", "edited safely"),
        (Format::Toml, "a = 1\nkey = \"secret\n", "line 2"),
        (Format::Yaml, "a: [secret\n", "not valid YAML"),
        (Format::Yaml, "a: 1\n---\nb: secret\n", "more than one"),
        (Format::Yaml, "a: &a {servers: {z: 1}}\n<<: *a\n", "edited safely"),
        (Format::Yaml, "servers: &secret\n", "edited safely"),
        (Format::Yaml, "servers: !secret\n", "edited safely"),
        (Format::Yaml, &"- ".repeat(5000), "too deeply"),
    ] {
        let said =
            Config::parse(format, file.as_bytes()).and_then(|it| it.with(SERVER, &entry())).unwrap_err();
        assert!(said.contains(cause) && !said.contains("secret"), "{file}: {said}");
    }
    assert!(Config::parse(Format::Json5, b"{ bare: 'x', n: 0x1f, }").unwrap().with(SERVER, &entry()).is_ok());
}

#[test]
fn a_comment_after_a_tab_stays() {
    let edited = Config::parse(Format::Yaml, b"servers:\t# mine\n").unwrap().with(SERVER, &entry()).unwrap();
    assert!(edited.bytes().starts_with(b"servers:\t# mine\n"));
}

#[test]
fn an_edit_that_would_change_how_the_rest_is_read_is_refused() {
    let file = b"name: caf\xc3\xa9\nservers:\n  lendtab: \xcd\n";
    let said = Config::parse(Format::Yaml, file).unwrap().with(SERVER, &entry()).unwrap_err();
    assert!(said.contains("edited safely"), "{said}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_stays_one_value(value in "(?s).{0,20}|[\"'\\\\#:\\[\\]{}\r\n ]{0,8}") {
        let entry = json!({ "command": value, "args": [value] });
        for format in [Format::Json, Format::Toml, Format::Yaml] {
            let written = Config::parse(format, b"").unwrap().with(SERVER, &entry).unwrap().bytes();
            let read = Config::parse(format, &written).unwrap();
            prop_assert_eq!(read.value(), &json!({ "servers": { "lendtab": entry } }));
        }
    }
}
