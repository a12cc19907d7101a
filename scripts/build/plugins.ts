// What the bundler does differently from its defaults. Most of it is for the start-up time of hooks.
import type { Plugin } from "esbuild";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { ROOT } from "../project.ts";

const isDependency = (path: string): boolean => /[\\/]node_modules[\\/]/.test(path);

/**
 * Loading any Node built-in costs a good part of Deno's own start-up, so an unused import is dropped, and a
 * `require` becomes an import in the one chunk that needs it.
 */
const builtins: Plugin = {
  name: "builtins",
  setup(build): void {
    build.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) => {
      if (!isBuiltin(path)) return undefined;
      const name = path.startsWith("node:") ? path : `node:${path}`;
      if (kind === "require-call") return { path: name, namespace: "required" };
      return { path: name, external: true, sideEffects: false };
    });
    build.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `import builtin from "${path}"; module.exports = builtin;`,
    }));
  },
};

/**
 * Commander needs most of its built-ins only to show help or to start another program, so each is loaded on its
 * first use. Of `EventEmitter` it needs three methods.
 */
const leanCommander: Plugin = {
  name: "lean-commander",
  setup(build): void {
    build.onResolve(
      { filter: /^node:(child_process|events|fs|path|process|util)$/ },
      ({ path, importer }) =>
        /[\\/]commander[\\/]lib[\\/]/.test(importer) ? { path, namespace: "lazy" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: `const load = () => globalThis.process.getBuiltinModule("${path}");
        export default new Proxy({}, { get: (_, name) => load()[name] });
        export const stripVTControlCharacters = (text) => load().stripVTControlCharacters(text);
        export class EventEmitter {
          #heard = [];
          on(name, listener) { return this.#heard.push([name, listener]), this; }
          listenerCount(name) { return this.#heard.filter(([each]) => each === name).length; }
          emit(name, ...args) { for (const [each, listener] of this.#heard) if (each === name) listener(...args); }
        }`,
    }));
  },
};

const plainPath: Plugin = {
  name: "plain-path",
  setup(build): void {
    build.onResolve({ filter: /^node:path$/ }, ({ importer, namespace }) => {
      const isOurs = namespace === "file" && !isDependency(importer);
      return isOurs ? { path: join(ROOT, "scripts/build/plain_path.ts") } : undefined;
    });
  },
};

/** esbuild keeps all of zod, every locale included, unless `z` is imported as a namespace. */
const shakableZod: Plugin = {
  name: "shakable-zod",
  setup(build): void {
    build.onLoad({ filter: /\.tsx?$/ }, async ({ path, with: attributes }) => {
      if (attributes.type) return undefined;
      const source = await Deno.readTextFile(path);
      return {
        contents: source.replace(/^import \{ z \}(?= from "zod)/m, "import * as z"),
        loader: "default",
      };
    });
  },
};

/** Ink imports React's debugger, an optional package that only its developers use. */
const noDevtools: Plugin = {
  name: "no-devtools",
  setup(build): void {
    build.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: "stub" }));
    build.onLoad({ filter: /./, namespace: "stub" }, () => ({
      contents: "export default { initialize() {}, connectToDevTools() {} };",
    }));
  },
};

export const PLUGINS: Plugin[] = [leanCommander, plainPath, builtins, shakableZod, noDevtools];
