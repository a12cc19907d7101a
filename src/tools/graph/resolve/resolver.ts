import type { Language } from "../language.ts";
import { memoize } from "../../../core/memoize.ts";
import { goResolver } from "./go.ts";
import { javaResolver } from "./java.ts";
import type { Project, Resolver } from "./project.ts";
import { pythonResolver } from "./python.ts";
import { rustResolver } from "./rust.ts";
import { typescriptResolver } from "./typescript.ts";

type Factory = (project: Project) => Resolver;

const FACTORIES: Partial<Record<Language, Factory>> = {
  typescript: typescriptResolver,
  tsx: typescriptResolver,
  javascript: typescriptResolver,
  python: pythonResolver,
  go: goResolver,
  rust: rustResolver,
  java: javaResolver,
};

/** Resolves a file of any language to the other files that it depends on. */
export function createResolver(project: Project): Resolver {
  const resolverFrom = memoize((factory: Factory) => factory(project));
  return (file) => {
    const factory = FACTORIES[file.language];
    return factory ? resolverFrom(factory)(file).filter(({ to }) => to !== file.path) : [];
  };
}
