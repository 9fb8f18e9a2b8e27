// Compares the request that arrived with what the OpenAPI specification says that a call's values become.
import { isDeepStrictEqual } from "node:util";

const DELIMITERS = { spaceDelimited: " ", pipeDelimited: "|" };
export const FORM = /^application\/x-www-form-urlencoded/i;
export const JSON_TYPE = /[/+-]json\b/i;

const scalar = (value) => typeof value !== "object";
const text = (value) => (scalar(value) ? String(value) : JSON.stringify(value));
const entries = (value) => Object.entries(value).filter(([, each]) => each !== null);
const decoded = (query) => [...new URLSearchParams(query)];

function items(value, explode) {
  if (scalar(value)) return [text(value)];
  if (Array.isArray(value)) return value.filter((each) => each !== null).map(text);
  return entries(value).flatMap(([key, each]) => (explode ? `${key}=${text(each)}` : [key, text(each)]));
}

function pairs(name, value, { style = "form", explode = style === "form" }) {
  if (value === null) return [];
  if (scalar(value)) return [[name, text(value)]];
  if (style === "deepObject") return entries(value).flatMap(([key, each]) => pairs(`${name}[${key}]`, each, { style }));
  if (!explode) return entries(value).length ? [[name, items(value, false).join(DELIMITERS[style] ?? ",")]] : [];
  if (Array.isArray(value)) return items(value).map((item) => [name, item]);
  return entries(value).flatMap(([key, each]) => items([each].flat()).map((item) => [key, item]));
}

function formPairs(body, encodings = {}) {
  return entries(body).flatMap(([name, value]) => {
    const encoding = encodings[name] ?? {};
    if (["style", "explode", "allowReserved"].some((key) => key in encoding)) return pairs(name, value, encoding);
    if (JSON_TYPE.test(encoding.contentType)) return [[name, JSON.stringify(value)]];
    return items([value].flat()).map((item) => [name, item]);
  });
}

function inPath({ name, style, explode }, value) {
  if (style === "matrix")
    return `;${pairs(name, value, { explode: !!explode })
      .map((pair) => pair.join("="))
      .join(";")}`;
  return (style === "label" ? "." : "") + items(value, explode).join(style === "label" && explode ? "." : ",");
}

/** The pairs that the operation's path holds, except those that only repeat a query parameter. */
export function ownQuery({ key, parameters }) {
  const repeats = ([, value]) => parameters.some((each) => each.in === "query" && value === `{${each.name}}`);
  return decoded(key.match(/^[^#]*[^{#]\?([^#]*)/)?.[1] ?? "").filter((pair) => !repeats(pair));
}

/** The name of the first part that is wrong, if any is. */
export function fault(operation, call, request) {
  const given = call.parameters.map(([parameter, value]) => [
    parameter,
    JSON_TYPE.test(Object.keys(parameter.content ?? {})[0]) ? JSON.stringify(value) : value,
  ]);
  const within = (place) => given.filter(([parameter]) => parameter.in === place);
  const header = (name) =>
    Object.entries(request.headers).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
  const fill = (template) =>
    within("path").reduce(
      (filled, [each, value]) => filled.replaceAll(`{${each.name}}`, () => inPath(each, value)),
      template,
    );
  const template = operation.key.replace(/(#|\{?\?).*/, "");
  const [line, query = ""] = request.line.split("?");

  const segments = template.split("/").map((segment) => fill(decodeURIComponent(segment)));
  if (!isDeepStrictEqual(line.split("/").map(decodeURIComponent), segments)) return "path";
  const fixed = ownQuery(operation).map((pair) => pair.map(fill));
  const expected = [...fixed, ...within("query").flatMap(([each, value]) => pairs(each.name, value, each))];
  if (!isDeepStrictEqual(decoded(query), expected)) return "query";
  const ascii = (value) => value.replace(/[^ -~]+/g, encodeURIComponent);
  const sent = ([each, value]) => value === null || header(each.name) === ascii(items(value, each.explode).join(","));
  if (!within("header").every(sent)) return "header";

  if (call.body === undefined) return request.body === "" ? undefined : "body";
  const essence = (type = "") => type.toLowerCase().split(";")[0].trim();
  if (essence(header("Content-Type")) !== essence(call.type)) return "content type";
  if (JSON_TYPE.test(call.type))
    return isDeepStrictEqual(JSON.parse(request.body || "0"), call.body) ? undefined : "body";
  if (scalar(call.body)) return request.body === call.body ? undefined : "body";
  return isDeepStrictEqual(decoded(request.body), formPairs(call.body, call.encoding)) ? undefined : "form";
}
