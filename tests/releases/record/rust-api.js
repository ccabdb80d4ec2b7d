// Turns rustdoc's JSON into Rust that compiles only while each public item keeps its path and its type.

const PRELUDE =
  /^(Box|Clone|Copy|Default|Eq|From|Future|Into|IntoIterator|Iterator|Option|Ord|PartialEq|PartialOrd|Result|Send|Sized|String|Sync|TryFrom|Unpin|Vec)$/;
/** Traits that the compiler adds, and that a program cannot or should not name. */
const UNNAMED_TRAITS =
  /^(Freeze|RefUnwindSafe|StructuralPartialEq|TrivialClone|UnsafeUnpin|UnwindSafe|Drop)$/;
/** Where other crates export what rustdoc knows by a private path. */
const EXPORTED_FROM = {
  clap_builder: "clap",
  serde_core: "serde",
  serde_json: "serde_json",
  tokio: "tokio::io",
};
const EXPORTED_AS = {
  DeserializeOwned: "serde::de::DeserializeOwned",
  RawValue: "serde_json::value::RawValue",
};

/** `[path, item]` for each public item under a module, through re-exports. */
function publicItems(doc, module, prefix) {
  return module.inner.module.items.flatMap((id) => {
    const { use } = doc.index[id].inner;
    const item = doc.index[use?.id ?? id];
    if (use?.is_glob) return publicItems(doc, item, prefix);
    const path = `${prefix}::${use?.name ?? item.name}`;
    return item.inner.module ? publicItems(doc, item, path) : [[path, item]];
  });
}

class Writer {
  /** What `Self` stands for. */
  self = "Self";

  constructor(doc, publicPaths) {
    Object.assign(this, { doc, publicPaths });
  }

  name(id) {
    const { path } = this.doc.paths[id];
    const [crate, module, name] = [path[0], path[1], path.at(-1)];
    if (!["std", "core", "alloc"].includes(crate)) {
      return this.publicPaths.get(path.join("::")) ?? EXPORTED_AS[name] ?? `${EXPORTED_FROM[crate]}::${name}`;
    }
    return PRELUDE.test(name) && !["io", "fmt"].includes(module) ? name : `std::${module}::${name}`;
  }

  path({ id, args }, more = []) {
    if (this.name(id) === "serde::Deserialize") return EXPORTED_AS.DeserializeOwned;
    if (args?.parenthesized) {
      const { inputs, output } = args.parenthesized;
      return `${this.name(id)}(${this.types(inputs)}) -> ${this.type(output)}`;
    }
    const { args: given = [], constraints = [] } = args?.angle_bracketed ?? {};
    const parts = [
      ...given.map((it) => it.lifetime ?? this.type(it.type)),
      ...constraints.map((it) => `${it.name} = ${this.type(it.binding.equality.type)}`),
      ...more,
    ];
    return this.name(id) + (parts.length > 0 ? `<${parts.join(", ")}>` : "");
  }

  types = (list) => list.map((it) => this.type(it)).join(", ");
  bounds = (list) => list.map((it) => it.outlives ?? this.path(it.trait_bound.trait)).join(" + ");

  type(type) {
    const [[kind, it]] = Object.entries(type ?? { tuple: [] });
    return {
      primitive: () => it,
      generic: () => (it === "Self" ? this.self : it),
      resolved_path: () => this.path(it),
      tuple: () => `(${this.types(it)})`,
      slice: () => `[${this.type(it)}]`,
      array: () => `[${this.type(it.type)}; ${it.len}]`,
      impl_trait: () => `(impl ${this.bounds(it)})`,
      dyn_trait: () => `dyn ${it.traits.map(({ trait }) => this.path(trait)).join(" + ")}`,
      borrowed_ref: () =>
        `&${it.lifetime ? `${it.lifetime} ` : ""}${it.is_mutable ? "mut " : ""}${this.type(it.type)}`,
      function_pointer: () =>
        `fn(${this.types(it.sig.inputs.map(([, input]) => input))}) -> ${this.type(it.sig.output)}`,
      qualified_path: () => `${this.type(it.self_type)}::${it.name}`,
    }[kind]();
  }

  /** A function that is never called, with the generic parameters of each of `scopes`. */
  check(scopes, { inputs = [], requires = [], body = "" }) {
    const params = scopes
      .flatMap((it) => it.params)
      .filter((it) => !it.kind.type?.is_synthetic && it.name !== "'de");
    const clauses = [
      ...params
        .filter((it) => it.kind.type?.bounds.length)
        .map((it) => `${it.name}: ${this.bounds(it.kind.type.bounds)}`),
      ...scopes
        .flatMap((it) => it.where_predicates)
        .map(({ bound_predicate: it }) => `${this.type(it.type)}: ${this.bounds(it.bounds)}`),
      ...requires,
    ];
    const declare = ({ name, kind }) => (kind.const ? `const ${name}: ${this.type(kind.const.type)}` : name);
    const generics = params.length > 0 ? `<${params.map(declare).join(", ")}>` : "";
    const where = clauses.length > 0 ? ` where ${clauses.join(", ")}` : "";
    return `pin! { async fn f${generics}(${inputs.join(", ")})${where} {${body && ` ${body} `}} }`;
  }

  call(path, { sig, generics, header }, scopes = []) {
    const inputs = sig.inputs.map(([, type], at) => `a${at}: ${this.type(type)}`);
    const result = this.type(sig.output);
    const call = `${path}(${inputs.map((_, at) => `a${at}`).join(", ")})${header.is_async ? ".await" : ""}`;
    const body = `let _${result.includes("(impl ") ? "" : `: ${result}`} = ${call};`;
    return this.check([...scopes, generics], { inputs, body });
  }

  /** Builds a struct or a variant from its fields, which fails if one is added. With private fields, reads the rest. */
  fields(path, kind, generics) {
    const named = kind.plain ?? kind.struct;
    const ids = named?.fields ?? kind.tuple ?? [];
    const fields = ids.filter((id) => id !== null).map((id) => this.doc.index[id]);
    const typeOf = (field) => this.type(field.inner.struct_field);
    if (named?.has_stripped_fields || ids.includes(null)) {
      const body = fields.map((it) => `let _: &${typeOf(it)} = &it.${it.name};`).join(" ");
      return this.check([generics], { inputs: [`it: ${this.self}`], body });
    }
    const names = fields.map((it) => (named ? it.name : `a${it.name}`));
    const value = path + (named ? ` { ${names.join(", ")} }` : kind.tuple ? `(${names.join(", ")})` : "");
    const inputs = fields.map((it, at) => `${names[at]}: ${typeOf(it)}`);
    return this.check([generics], { inputs, body: `let _: ${this.self} = ${value};` });
  }

  *impls(ids) {
    const own = this.self;
    const traits = [];
    for (const impl of ids.map((id) => this.doc.index[id].inner.impl)) {
      if (impl.blanket_impl || impl.is_negative) continue;
      if (impl.trait && UNNAMED_TRAITS.test(this.doc.paths[impl.trait.id].path.at(-1))) continue;
      this.self = this.type(impl.for);
      const items = impl.items.map((id) => this.doc.index[id]).filter(Boolean);
      if (!impl.trait) {
        for (const { name, inner } of items) {
          const path = `<${this.self}>::${name}`;
          yield inner.function
            ? this.call(path, inner.function, [impl.generics])
            : `const _: ${this.type(inner.assoc_const.type)} = ${path};`;
        }
        continue;
      }
      const types = items.filter((it) => it.inner.assoc_type);
      const trait = this.path(
        impl.trait,
        types.map((it) => `${it.name} = ${this.type(it.inner.assoc_type.type)}`),
      ).replace(/&(?!')/g, "&'static ");
      const isGeneric = impl.generics.params.some((it) => it.name !== "'de");
      if (this.self === own && !isGeneric) traits.push(trait);
      else yield this.check([impl.generics], { requires: [`${this.self}: ${trait}`] });
    }
    if (traits.length > 0) yield `pin! { fn f() where ${own}: ${traits.sort().join(" + ")} {} }`;
  }

  *item(path, { inner }) {
    const type = inner.struct ?? inner.enum ?? inner.type_alias;
    const params = type?.generics.params.map((it) => it.name) ?? [];
    this.self = path + (params.length > 0 ? `<${params.join(", ")}>` : "");
    if (inner.function) yield this.call(path, inner.function);
    else if (inner.constant) yield `const _: ${this.type(inner.constant.type)} = ${path};`;
    else if (inner.struct) yield this.fields(path, type.kind, type.generics);
    else if (inner.type_alias) {
      yield this.check([type.generics], {
        inputs: [`it: ${this.self}`],
        body: `let _: ${this.type(type.type)} = it;`,
      });
    } else if (inner.enum) {
      const variants = type.variants.map((id) => this.doc.index[id]);
      const plain = variants.filter((it) => it.inner.variant.kind === "plain");
      if (plain.length > 0) yield `pin! { use ${path}::{${plain.map((it) => it.name).join(", ")}}; }`;
      for (const { name, inner } of variants.filter((it) => !plain.includes(it))) {
        yield this.fields(`${path}::${name}`, inner.variant.kind, type.generics);
      }
    } else yield `pin! { use ${path}; }`;
    yield* this.impls(type?.impls ?? []);
  }
}

/** The lines of `api.rs`. `docs` has rustdoc's JSON for each crate, with those that others use first. */
export function rustApi(docs) {
  const publicPaths = new Map();
  const lines = docs.flatMap((doc) => {
    const root = doc.index[doc.root];
    const items = publicItems(doc, root, root.name).sort(([one], [other]) => (one < other ? -1 : 1));
    for (const [path, { id }] of items) publicPaths.set(doc.paths[id].path.join("::"), path);
    const writer = new Writer(doc, publicPaths);
    return items.flatMap(([path, item]) => [...writer.item(path, item)]);
  });
  return ["// Generated by tests/releases/record/run. Do not edit.", "", ...new Set(lines)];
}
