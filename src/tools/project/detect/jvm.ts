// Maven and Gradle, through the project's wrapper if it has one.
import type { ProjectFiles } from "./files.ts";
import { type Found, inferred } from "./toolchain.ts";

export function maven(files: ProjectFiles): Found {
  const program = files.first("mvnw") ? "./mvnw" : "mvn";
  return { checks: { test: inferred(`${program} --batch-mode test`, files.first("pom.xml")) } };
}

export function gradle(files: ProjectFiles): Found {
  const [build] = files.matching(/^(?:build|settings)\.gradle(?:\.kts)?$/);
  return { checks: { test: inferred(`${files.first("gradlew") ? "./gradlew" : "gradle"} test`, build) } };
}
