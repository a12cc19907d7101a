// Tells what tools leave behind from what somebody wrote, by its name alone.

/** Nobody writes code in these, wherever they are. */
const CACHE =
  /^(?:__pycache__|node_modules|venv|htmlcov|CMakeFiles|.+\.egg-info|\.(?!github$|husky$|vscode$|config$|storybook$|well-known$).+)$/;

/** These are output at the top of a package, and may be source further down, as `src/build/` is. */
const BUILD = /^(?:_?build|coverage|dist|logs?|obj|out|target|te?mp|test-results|playwright-report|vendor)$/;

const FILE =
  /(?:^\.DS_Store|^\.coverage.*|cache|~|\.(?:a|class|d|gc(?:da|no)|log|map|o|obj|orig|out|pid|prof|py[co]|so|swp|test|tmp|tsbuildinfo))$/;

/** A folder's path ends with a slash. */
export function isToolOutput(path: string): boolean {
  const folders = path.split("/");
  const file = folders.pop() ?? "";
  const isInSource = (depth: number): boolean =>
    folders.slice(0, depth).some((name) => /^(?:src|lib|app|internal|pkg|tests?)$/.test(name));
  return FILE.test(file) ||
    folders.some((name, depth) => CACHE.test(name) || BUILD.test(name) && !isInSource(depth));
}
