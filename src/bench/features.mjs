// Times each of Roundtrip's features through its own interface, and prints the tables of docs/performance.md.
import { INTERFACES } from "./interfaces.mjs";
import { RECOVERY } from "./recovery.mjs";
import { SIZES } from "./sizes.mjs";
import { SPREAD } from "./spread.mjs";

for (const [name, measure] of Object.entries({ ...INTERFACES, ...SIZES, ...RECOVERY, ...SPREAD })) {
  if (!name.includes(process.argv[2] ?? "")) continue;
  console.log(`\n${name}`);
  await measure((...cells) => console.log(`| ${cells.join(" | ")} |`));
}
process.exit();
