// Bundler projects, Rails among them.
import type { ProjectFiles } from "./files.ts";
import { type Command, type Found, type InCi, inferred } from "./toolchain.ts";

/** The user's gems will do if they are all there. Otherwise the workspace gets its own. */
const INSTALL = "(bundle check || (bundle config set --local path vendor/bundle && bundle install))";
const DATABASE = "config/database.yml";

export function ruby(files: ProjectFiles, inCi: InCi): Found | undefined {
  const test = files.first("Gemfile") && testOf(files, inCi);
  // A Gemfile with no tests is mostly there for a documentation site or a mobile build.
  if (!test) return undefined;
  const gems = files.matching(/^Gemfile$|^[^/]+\.gemspec$/).map((path) => files.text(path)).join("\n");
  const lint = /^[^#\n]*["']rubocop/m.test(gems)
    ? inferred("bundle exec rubocop", files.first(".rubocop.yml"))
    : undefined;
  const example = files.first(DATABASE) ? undefined : databaseSettings(files);
  const copy = example ? ` && (test -e ${DATABASE} || cp ${example} ${DATABASE})` : "";
  return { checks: { test, lint }, setup: inferred(INSTALL + copy, "Gemfile") };
}

/** Many commit only an example. */
function databaseSettings(files: ProjectFiles): string | undefined {
  return files.first(DATABASE, `${DATABASE}.example`, `${DATABASE}.sample`, "config/database.example.yml");
}

function testOf(files: ProjectFiles, inCi: InCi): Command | undefined {
  const isRails = files.first("config/application.rb");
  const rails = files.first("bin/rails") ?? "bundle exec rails";
  const prepare = isRails && databaseSettings(files) ? `${rails} db:test:prepare && ` : "";
  const rspec = files.first(".rspec") ?? files.matching(/^spec\/.*(?:_spec|_helper)\.rb$/)[0];
  if (rspec) return inferred(`${prepare}bundle exec rspec`, rspec);
  if (isRails) return inferred(`${prepare}${rails} test`, isRails);
  const hasTask = /TestTask|\btask\W+test\b/.test(files.text("Rakefile"));
  return hasTask ? inferred("bundle exec rake test", "Rakefile") : inCi(/^bundle exec rake(?: test| spec)?$/);
}
