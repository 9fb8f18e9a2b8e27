// Makes the calls of an operation, and writes each as the input of its tool.
import { createHash } from "node:crypto";
import { follow } from "./document.mjs";
import { FORM, JSON_TYPE, ownQuery } from "./requests.mjs";
import { withoutReadOnly } from "./values.mjs";

const ATTEMPTS = 6;
const NOT_FROM_A_MODEL =
  /^(accept|content-type|authorization|host|content-length|transfer-encoding|connection|accept-encoding|idempotency-key|traceparent)$/i;
/** Values, as JSON, that HTTP cannot carry in that place, whatever their schema allows. */
const UNWRITABLE = { path: /^(""|null|\[]|\{})$|["/\\]\.\.?["/\\;]/, header: /" | "|\\[bfnrtu]/ };
const BODY_TYPES = [/^application\/json *(;|$)/i, /^[^*]+[/+-]json\b(?!-seq)/i, FORM, /^text\/[^*]/i, /\*/, /./];

/** One call with only what is required, and three with everything. `valid` says that the validator confirmed it. */
export function calls(root, values, operation) {
  const parameters = operation.parameters.filter(
    (each) =>
      each.in === "path" ||
      (each.in === "query" && !ownQuery(operation).some(([name]) => name === each.name)) ||
      (each.in === "header" && each.name && !NOT_FROM_A_MODEL.test(each.name)),
  );
  const offered = /^(GET|HEAD) /.test(operation.key) ? [] : Object.keys(operation.body?.content ?? {});
  const type = BODY_TYPES.flatMap((known) => offered.filter((each) => known.test(each)))[0];
  const media = operation.body?.content?.[type] ?? {};
  const structured = type?.includes("*") || JSON_TYPE.test(type) || FORM.test(type);
  const plainText = !structured && follow(root, media.schema)?.type !== "string";
  const bodySchema = plainText ? { type: "string" } : (media.schema ?? { type: structured ? "object" : "string" });

  return [false, true, true, true].map((full) => {
    const call = { valid: true, type: type?.includes("*") ? "application/json" : type, encoding: media.encoding };
    const make = (schema, place) => {
      for (let attempt = 1; ; attempt++) {
        const value = values.make(schema, full);
        const valid = values.valid(schema, value) && !UNWRITABLE[place]?.test(JSON.stringify(value));
        if (valid || attempt === ATTEMPTS) {
          call.valid &&= valid;
          return withoutReadOnly(value);
        }
      }
    };
    call.parameters = parameters
      .filter((each) => full || each.required || each.in === "path")
      .map((each) => [each, make((Object.values(each.content ?? {})[0] ?? each).schema ?? {}, each.in)]);
    if (type && (full || operation.body.required)) call.body = make(bodySchema);
    return call;
  });
}

/** A parameter goes by its own name, unless that is taken or the Messages API would refuse it. */
export function input(operation, call, schema) {
  const fields = Object.keys(schema.properties);
  const field = (parameter) => {
    const earlier = operation.parameters.slice(0, operation.parameters.indexOf(parameter));
    const taken =
      parameter.name === "body" || earlier.some((each) => each.name === parameter.name && each.in !== "cookie");
    const name = taken ? `${parameter.in}_${parameter.name}` : parameter.name;
    if (fields.includes(name)) return name;
    const legal = name.replace(/[^\w.-]+/g, "_").replace(/^_|_$/g, "");
    const suffix = createHash("sha256").update(JSON.stringify(name)).digest("hex").slice(0, 6);
    return fields.find((each) => each === `${legal.slice(0, 57)}_${suffix}`) ?? legal;
  };
  return { ...Object.fromEntries(call.parameters.map(([each, value]) => [field(each), value])), body: call.body };
}
