//! JSON with comments, through a syntax tree that keeps them.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::format::{Format, Result, ordered};

pub fn parse(text: &str, format: Format) -> Result<Value> {
    Ok(tree(text, format)?.to_serde_value().unwrap_or_default())
}

pub fn insert(text: &str, format: Format, path: &[&str], addition: &Value) -> Option<String> {
    let root = tree(text, format).ok()?;
    let (key, value) = addition.as_object()?.iter().next()?;
    object(&root, path)?.append(key, input(value));
    Some(root.to_string())
}

pub fn remove(text: &str, format: Format, path: &[&str], key: &str) -> Option<String> {
    let root = tree(text, format).ok()?;
    property(&object(&root, path)?, key)?.remove();
    Some(root.to_string())
}

fn tree(text: &str, format: Format) -> Result<CstRootNode> {
    let json5 = format == Format::Json5;
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_missing_commas: false,
        allow_loose_object_property_names: json5,
        allow_single_quoted_strings: json5,
        allow_hexadecimal_numbers: json5,
        allow_unary_plus_numbers: json5,
        allow_bare_decimal_point_numbers: json5,
        allow_non_finite_numbers: json5,
        allow_extended_string_escapes: json5,
    };
    CstRootNode::parse(text, &options).map_err(|cause| format!("it is not valid JSON: {cause}"))
}

fn object(root: &CstRootNode, path: &[&str]) -> Option<CstObject> {
    let top = root.object_value_or_set();
    path.iter().try_fold(top, |object, key| Some(property(&object, key)?.object_value_or_set()))
}

/// Of two with one name, clients take the last.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|it| it.decoded_name().as_deref() == Some(key))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => CstInputValue::Bool(*it),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => CstInputValue::String(it.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            ordered(members).into_iter().map(|(key, it)| (key.clone(), input(it))).collect(),
        ),
    }
}
