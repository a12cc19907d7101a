import { shellWord } from "../../../core/text.ts";
import type { ProjectFiles } from "./files.ts";
import { type Found, inferred } from "./toolchain.ts";

const TEST_PROJECT =
  /Microsoft\.NET\.Test\.Sdk|["'](?:xunit|NUnit|MSTest|TUnit|Expecto)|<IsTestProject>\s*true/i;

export function dotnet(files: ProjectFiles): Found | undefined {
  const projects = files.matching(/\.(?:cs|fs|vb)proj$/);
  const tests = projects.filter((path) => TEST_PROJECT.test(files.text(path)) || /Tests?\.[^/]+$/.test(path));
  const atTop = files.matching(/^[^/]+\.(?:sln[xf]?|\w*proj)$/);
  const solutions = files.matching(/^(?:src\/)?[^/]+\.slnx?$/).sort((a, b) => a.length - b.length);
  // Further down, a project may be only a sample, or a binding of a library in another language.
  const own = (tests.length > 0 ? tests : projects).filter((path) =>
    projects.some((it) => !it.includes("/")) || /^(?:(?:src|tests?)\/|[^/]+\/[^/]+$)/i.test(path)
  );
  const targets = solutions.length > 0 ? solutions.slice(0, 1) : own;
  // `dotnet` finds a file by itself only if it is the one at the top.
  const each = (verb: string): string =>
    targets.map((path) => atTop.join() === path ? `dotnet ${verb}` : `dotnet ${verb} ${shellWord(path)}`)
      .join(" && ");
  const verb = tests.length > 0 ? "test" : "build";
  return {
    checks: { [verb]: inferred(each(verb), targets[0]) },
    setup: inferred(each("restore"), targets[0]),
  };
}
