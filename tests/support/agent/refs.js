const REF_LINE = /^[\s+~-]*@(e\d+) (\S+)(?: ("(?:[^"\\]|\\.)*"))?.*$/gm;

/** Every control in `observe` text, as `{ ref, role, name, line }`. */
export function refs(text) {
  return [...text.matchAll(REF_LINE)].map(([line, ref, role, name]) => ({
    ref,
    role,
    name: name ? JSON.parse(name) : "",
    line: line.trim(),
  }));
}

/** The ref of the first control with this role and name (exact text or a RegExp), such as `e3`. */
export function findRef(text, role, name = /(?:)/) {
  const named = (control) => (name instanceof RegExp ? name.test(control.name) : control.name === name);
  const found = refs(text).find((control) => control.role === role && named(control));
  if (!found) throw new Error(`no ${role} named ${name} in:\n${text.slice(0, 4000)}`);
  return found.ref;
}
