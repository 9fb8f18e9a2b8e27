// Reads the operations of an OpenAPI document.
import { readFileSync } from "node:fs";
import { parse } from "yaml";

const METHODS = ["get", "head", "post", "put", "patch", "delete", "options"];

export function read(file) {
  const text = readFileSync(file, "utf8");
  return file.endsWith(".json") ? JSON.parse(text) : parse(text, { maxAliasCount: -1, merge: true });
}

export function target(root, reference) {
  const keys = decodeURIComponent(reference).split("/").slice(1);
  return keys.reduce((node, key) => node?.[key.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

export const follow = (root, node) => (typeof node?.$ref === "string" ? follow(root, target(root, node.$ref)) : node);

export function operations(root) {
  const paths = Object.entries(root.paths ?? {}).filter(([path]) => path.startsWith("/"));
  return paths.flatMap(([path, declared]) => {
    const item = follow(root, declared) ?? {};
    return METHODS.filter((method) => item[method]).map((method) => {
      const all = [...(item.parameters ?? []), ...(item[method].parameters ?? [])].map((each) => follow(root, each));
      const parameters = new Map(all.filter(Boolean).map((each) => [`${each.in} ${each.name}`, each]));
      for (const [, name] of path.matchAll(/\{([^{}?&]+)}/g)) {
        if (!all.some((each) => each?.name === name)) parameters.set(`path ${name}`, { name, in: "path" });
      }
      const key = `${method.toUpperCase()} ${path}`;
      return { key, parameters: [...parameters.values()], body: follow(root, item[method].requestBody) };
    });
  });
}
