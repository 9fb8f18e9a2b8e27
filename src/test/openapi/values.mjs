// Makes values for a document's schemas, and has Ajv say whether they are valid.
import Ajv from "ajv/dist/2020.js";
import RandExp from "randexp";
import { follow, target } from "./document.mjs";

const OPTIONAL_DEPTH = 3;
const MAX_DEPTH = 12;
const TEXT = "a b&c=d/é+%,";

/** The keys of each made object that are readOnly: its schema may require them, but a request leaves them out. */
const readOnlyKeys = new WeakMap();

export function withoutReadOnly(value) {
  const kept = function (key, field) {
    return readOnlyKeys.get(this)?.has(key) ? undefined : field;
  };
  return JSON.parse(JSON.stringify(value, kept));
}

const regExp = (source) => new RegExp(source, source.includes("\\p{") ? "u" : "");

export class Values {
  #root;
  #seed = 1;
  #ajv = new Ajv({
    strict: false,
    validateSchema: false,
    validateFormats: false,
    inlineRefs: false,
    code: { regExp, optimize: false },
  });
  #ids = new Map();
  #unadded = [];
  #validators = new Map();

  constructor(root) {
    this.#root = root;
  }

  /** A schema that Ajv cannot run, such as one that refers to itself in place, confirms nothing. */
  valid(schema, value) {
    try {
      const text = JSON.stringify(schema);
      if (!this.#validators.has(text)) {
        this.#validators.set(text, () => false);
        const plain = this.#plain(schema);
        for (const reference of this.#unadded) {
          this.#ajv.addSchema(this.#plain(target(this.#root, reference)), this.#ids.get(reference));
        }
        this.#unadded = [];
        this.#validators.set(text, this.#ajv.compile(plain));
      }
      return this.#validators.get(text)(value);
    } catch {
      return false;
    }
  }

  /** With `full`, optional properties are filled in too. Each call picks other branches. */
  make(schema, full, depth = 0) {
    const parts = this.#parts(schema, new Set());
    const first = (keyword) => parts.find((part) => part[keyword] !== undefined)?.[keyword];
    const types = [first("type") ?? (first("properties") ? "object" : first("items") ? "array" : "string")].flat();
    const type = types.find((each) => each !== "null") ?? "null";
    if (depth > MAX_DEPTH) return null;
    if (full && depth > 0 && (first("nullable") || types.includes("null")) && this.#below(5) === 0) return null;
    if (first("const") !== undefined) return first("const");
    if (first("enum")?.length) return this.#pick(first("enum"));
    if (type === "object") return this.#object(parts, full, depth);
    if (type === "array") {
      const wanted = depth < 2 ? 2 : depth < 6 ? 1 : 0;
      const length = Math.min(first("maxItems") ?? 99, Math.max(first("minItems") ?? 0, wanted));
      const tuple = first("prefixItems") ?? first("items");
      const items = Array.isArray(tuple) ? tuple : Array(length).fill(tuple);
      const made = items.map((item) => this.make(item, full, depth + 1));
      return first("uniqueItems") ? [...new Map(made.map((item) => [JSON.stringify(item), item])).values()] : made;
    }
    const example = [first("example"), first("examples")?.[0], first("default")].find(
      (each) => each != null && each !== "",
    );
    if (example !== undefined && this.#below(2) === 0 && this.valid(schema, example)) return example;
    if (type === "integer" || type === "number") {
      const low = [first("minimum"), first("exclusiveMinimum")].find((each) => typeof each === "number") ?? 0;
      const step = first("multipleOf") ?? (type === "number" ? 0.5 : 1);
      return Math.min((Math.floor(Math.max(low, -9) / step) + 1) * step, first("maximum") ?? Infinity);
    }
    return type === "boolean" ? this.#below(2) === 0 : type === "null" ? null : this.#text(first);
  }

  #text(first) {
    if (!first("pattern"))
      return TEXT.padEnd(first("minLength") ?? 0, "x")
        .slice(0, first("maxLength"))
        .replace(/ $/, "x");
    try {
      const random = new RandExp(first("pattern"));
      random.defaultRange.subtract(32, 32);
      random.max = Math.max(4, first("minLength") ?? 0);
      random.randInt = (from, to) => from + this.#below(Math.min(to - from, 60) + 1);
      return random.gen();
    } catch {
      return TEXT;
    }
  }

  #object(parts, full, depth) {
    const required = parts.flatMap((part) => (Array.isArray(part.required) ? part.required : []));
    const declared = parts.flatMap((part) => Object.keys(part.properties ?? {}));
    const object = {};
    readOnlyKeys.set(object, new Set());
    for (const name of new Set([...required, ...(full && depth < OPTIONAL_DEPTH ? declared : [])])) {
      const schema = { allOf: parts.map((part) => part.properties?.[name]).filter((each) => each !== undefined) };
      if (this.#parts(schema, new Set()).some((part) => part.readOnly)) readOnlyKeys.get(object).add(name);
      object[name] = this.make(schema, full, depth + 1);
    }
    const others = parts.find((part) => part.additionalProperties)?.additionalProperties;
    if (others && declared.length === 0 && depth < OPTIONAL_DEPTH) object.key = this.make(others, full, depth + 1);
    return object;
  }

  /** The schemas that apply to one value, with one branch of each choice. */
  #parts(schema, seen) {
    if (typeof schema !== "object" || schema === null || seen.has(schema)) return [];
    seen.add(schema);
    const branches = schema.oneOf ?? schema.anyOf ?? [];
    const chosen = branches.some((branch) => seen.has(follow(this.#root, branch))) ? undefined : this.#pick(branches);
    const more = [schema.$ref && target(this.#root, schema.$ref), ...(schema.allOf ?? []), chosen];
    return [schema, ...more.flatMap((each) => this.#parts(each, seen))];
  }

  /** The schema in draft 2020-12, with each reference under an id of its own. */
  #plain(schema) {
    if (Array.isArray(schema)) return schema.map((each) => this.#plain(each));
    if (typeof schema !== "object" || schema === null) return schema ?? true;
    const { nullable, id, $id, $schema, example, examples, ...plain } = schema;
    if (plain.$ref && !this.#ids.has(plain.$ref)) {
      this.#ids.set(plain.$ref, `urn:schema:${this.#ids.size}`);
      this.#unadded.push(plain.$ref);
    }
    if (plain.$ref) plain.$ref = this.#ids.get(plain.$ref);
    for (const key of ["items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not"]) {
      if (key in plain) plain[key] = this.#plain(plain[key]);
    }
    const properties = Object.entries(plain.properties ?? {});
    plain.properties = Object.fromEntries(properties.map(([name, each]) => [name, this.#plain(each)]));
    if (!Array.isArray(plain.required)) delete plain.required;
    if (plain.exclusiveMinimum === true) plain.exclusiveMinimum = plain.minimum;
    if (plain.exclusiveMaximum === true) plain.exclusiveMaximum = plain.maximum;
    for (const key of ["exclusiveMinimum", "exclusiveMaximum"]) if (plain[key] === false) delete plain[key];
    return nullable === true && plain.type ? { ...plain, type: [plain.type, "null"].flat() } : plain;
  }

  #pick(list) {
    return list[this.#below(list.length)];
  }

  #below(limit) {
    this.#seed = (this.#seed * 48271) % 2147483647;
    return this.#seed % limit;
  }
}
