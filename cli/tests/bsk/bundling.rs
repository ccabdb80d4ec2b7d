use std::fs;

/// Bundles the first of these files.
fn bundle(files: &[(&str, &str)]) -> Result<String, String> {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("lib")).unwrap();
    files.iter().for_each(|(name, source)| fs::write(dir.path().join(name), source).unwrap());
    crate::bundle::bundle(&dir.path().join(files[0].0))
}

#[test]
fn each_module_comes_once_and_before_its_users() {
    let script = bundle(&[
        ("main.js", "import {\n  b,\n} from \"./lib/b.js\";\nimport { a } from \"./a.js\";\nb(a);\n"),
        ("lib/b.js", "import { a } from \"../a.js\";\nexport async function b() {\n  const a = 2;\n}\n"),
        ("a.js", "export const a = 1;"),
    ]);
    let expected = r#"(() => { "use strict"; const a = 1; async function b() { const a = 2; } b(a); })();"#;
    assert_eq!(script.unwrap().split_whitespace().collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn what_would_change_meaning_fails_the_build() {
    for (source, problem) in [
        ("function a() {}", "`a` is also declared"),
        ("const { b, c: a = 1 } = self;", "`a` is also declared"),
        ("import { a as b } from \"./a.js\";", "only relative named imports"),
        ("import * as b from \"./a.js\";", "only relative named imports"),
        ("import { b } from \"b\";", "only relative named imports"),
        ("import { b } from \"./none.js\";", "none.js"),
        ("export { a };", "must precede a declaration"),
        ("export default 1;", "must precede a declaration"),
    ] {
        let main = format!("import {{ a }} from \"./a.js\";\n{source}\n");
        let error = bundle(&[("main.js", &main), ("a.js", "export class a {}")]).unwrap_err();
        assert!(error.contains(problem), "{source}: {error}");
    }
}
