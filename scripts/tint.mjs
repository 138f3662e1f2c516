// Compiles shaders with Tint, which unlike naga checks that barriers are in uniform control flow. Needs no GPU.
// Usage: node scripts/tint.mjs FOLDER_WITH_NODE_MODULES FOLDER_OF_SHADERS
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [packages, folder] = process.argv.slice(2);
const { create } = await import(pathToFileURL(createRequire(resolve(packages, "index.js")).resolve("webgpu")));
const gpu = create(["backend=null", "enable-dawn-features=allow_unsafe_apis"]);
const device = await (await gpu.requestAdapter()).requestDevice({ requiredFeatures: ["subgroups"] });

async function errorsIn(source) {
  // naga rejects these directives. Shuffles need only the lanes that exchange, which Tint cannot see.
  const directives = /subgroup(_id|Shuffle)/.test(source) ? "enable subgroups; diagnostic(off, subgroup_uniformity); " : "";
  device.pushErrorScope("validation");
  device.createShaderModule({ code: directives + source });
  return (await device.popErrorScope())?.message;
}

const divergent = `@compute @workgroup_size(2)
  fn main(@builtin(local_invocation_index) thread: u32) { if thread == 0u { workgroupBarrier(); } }`;
if (!(await errorsIn(divergent))) throw new Error("Tint accepted a barrier in a divergent branch");

const names = readdirSync(folder).sort();
let failures = 0;
for (const name of names) {
  const errors = await errorsIn(readFileSync(join(folder, name), "utf8"));
  if (errors) {
    failures += 1;
    console.error(`${name}: ${errors}`);
  }
}
console.log(`Tint accepted ${names.length - failures} of ${names.length} shaders`);
process.exit(failures > 0 || names.length === 0 ? 1 : 0);
