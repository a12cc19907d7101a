import assert from "node:assert/strict";
import * as fc from "fast-check";
import { treeOf } from "../../../../tests/support/memory_tree.ts";
import { commandsOf, detectProject } from "./detect.ts";

/** `others` are empty files, or folders that hold one. */
async function detect(texts: Record<string, string>, ...others: string[]) {
  const empty = others.map((name) => [name.replace(/\/$/, "/file"), ""]);
  return commandsOf(await detectProject(treeOf({ ...Object.fromEntries(empty), ...texts })));
}

async function testOf(texts: Record<string, string>, ...others: string[]) {
  return (await detect(texts, ...others)).checks.test;
}

function npmPackage(fields: object = {}): Record<string, string> {
  const manifest = { scripts: { test: "tape" }, devDependencies: { tape: "5" }, ...fields };
  return { "package.json": JSON.stringify(manifest, null, 2) };
}

Deno.test("detectProject() finds nothing in a folder of documents", async () => {
  assert.deepEqual(await detect({}, "README.md", "tests/"), { checks: {} });
});

Deno.test("detectProject() picks the package scripts that are checks", async () => {
  const scripts = { test: "jest --watchAll=false", lint: "eslint .", "type-check": "tsc", start: "node ." };
  assert.deepEqual(await detect(npmPackage({ scripts, devDependencies: {} })), {
    checks: { test: "npm test", lint: "npm run lint", typecheck: "npm run type-check" },
    setup: "npm install --no-package-lock",
  });
});

Deno.test("detectProject() passes over npm's stub and scripts that write or watch", async () => {
  const stub = { test: 'echo "Error: no test specified" && exit 1', lint: "eslint . --fix" };
  assert.deepEqual((await detect(npmPackage({ scripts: stub }))).checks, {});
  const watching = { test: "jest --watch", "test:ci": "jest" };
  assert.deepEqual((await detect(npmPackage({ scripts: watching }))).checks, { test: "npm run test:ci" });
  const formatting = { test: "prettier --write . && npm run test-api", "test-api": "node test.js" };
  assert.equal(await testOf(npmPackage({ scripts: formatting })), "npm run test-api");
});

Deno.test("detectProject() installs with the project's package manager and writes no lockfile", async () => {
  const cases: [string | undefined, string, string, string | undefined][] = [
    [undefined, "index.js", "npm test", "npm install --no-package-lock"],
    [undefined, "package-lock.json", "npm test", "npm ci"],
    [undefined, "pnpm-lock.yaml", "pnpm run test", "pnpm install --frozen-lockfile"],
    [undefined, "yarn.lock", "yarn run test", "yarn install --frozen-lockfile"],
    [undefined, "bun.lock", "bun run test", "bun install --frozen-lockfile"],
    ["pnpm@9.0.0", "package-lock.json", "pnpm run test", "pnpm install --no-lockfile"],
    ["yarn@4.1.0", "yarn.lock", "yarn run test", "yarn install --immutable"],
    ["yarn@4.1.0", "index.js", "yarn run test", undefined],
  ];
  for (const [packageManager, file, test, setup] of cases) {
    const found = await detect(npmPackage({ packageManager }), file);
    assert.deepEqual([found.checks, found.setup], [{ test }, setup]);
  }
});

Deno.test("detectProject() reads Deno's tasks, with comments", async () => {
  const manifest = '{ // tasks\n "tasks": { "test": { "command": "deno test" }, "check": "deno check" } }';
  assert.deepEqual((await detect({ "deno.jsonc": manifest })).checks, {
    test: "deno task test",
    check: "deno task check",
  });
  assert.deepEqual((await detect({ "deno.json": "{}" })).checks, { test: "deno test -A" });
});

Deno.test("detectProject() tells pytest from unittest, in the project's environment", async () => {
  assert.deepEqual(
    await detect({ "pyproject.toml": "[tool.pytest.ini_options]\n[tool.ruff.lint]\n" }, "uv.lock"),
    {
      checks: { test: "uv run --frozen python -m pytest", lint: "uv run --frozen python -m ruff check ." },
      setup: "uv sync --frozen",
    },
  );
  assert.deepEqual(await detect({}, "pyproject.toml", "poetry.lock", "tests/"), {
    checks: { test: "poetry run python -m unittest discover -s tests" },
    setup: "poetry install",
  });
  assert.deepEqual((await detect({}, "cart.py", "test_cart.py")).checks, {
    test: "python3 -m unittest discover",
  });
  assert.deepEqual((await detect(npmPackage(), "release.py", "test/")).checks, { test: "npm test" });
});

Deno.test("detectProject() knows Rust, Maven and Gradle, and prefers a wrapper", async () => {
  assert.equal((await detect({}, "Cargo.toml")).checks.test, "cargo test --workspace");
  assert.equal((await detect({}, "pom.xml")).checks.test, "mvn --batch-mode test");
  assert.equal((await detect({}, "build.gradle.kts", "gradlew")).checks.test, "./gradlew test");
});

Deno.test("detectProject() keeps the checks of each toolchain, and fills gaps from Make", async () => {
  assert.deepEqual(
    (await detect({ ...npmPackage(), Makefile: "test typecheck:\n\ttrue\n" }, "go.mod")).checks,
    {
      test: "npm test",
      "test-go": "go test ./...",
      lint: "go vet ./...",
      typecheck: "make typecheck",
    },
  );
  assert.deepEqual((await detect({ Makefile: "lint := no\n.PHONY: test\ncheck: all\n" })).checks, {
    test: "make check",
  });
});

Deno.test("detectProject() gives the same result with a BOM and CRLF", async () => {
  for (
    const [name, text] of Object.entries({
      ...npmPackage(),
      Makefile: "test:\n\ttrue\nlint:\n",
      justfile: "test:\n  true\n",
    })
  ) {
    assert.deepEqual(
      await detect({ [name]: `\uFEFF${text.replaceAll("\n", "\r\n")}` }),
      await detect({ [name]: text }),
    );
  }
});

Deno.test("detectProject() survives any broken manifest", async () => {
  const misshapen = fc.jsonValue().map((value) => JSON.stringify({ scripts: value, tasks: { test: value } }));
  const READ = [
    "package.json",
    "deno.json",
    "pyproject.toml",
    "composer.json",
    "Taskfile.yml",
    ".gitlab-ci.yml",
    "justfile",
  ];
  const manifests = fc.oneof(fc.string(), fc.json(), misshapen);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...READ), manifests, async (name, text) => {
      assert.equal((await detect({ [name]: text }, "go.mod")).checks.lint, "go vet ./...");
    }),
    { seed: 1 },
  );
});

Deno.test("detectProject() configures, builds and tests with CMake", async () => {
  const lists = 'option(SHELF_BUILD_TESTS "Tests" OFF)\noption(SHELF_FUZZ_TESTS "" OFF)\nenable_testing()';
  assert.match(
    await testOf({ "CMakeLists.txt": lists }),
    /^cmake -S \. -B build -DSHELF_BUILD_TESTS=ON && cmake --build build && ctest --test-dir build .*--no-tests=error$/,
  );
  const preset = [{ name: "dev", configurePreset: "debug" }];
  const presets = JSON.stringify({ buildPresets: preset, testPresets: preset });
  assert.match(
    await testOf({ "CMakeLists.txt": lists, "CMakePresets.json": presets }),
    /^cmake --preset debug .*ctest --preset dev/,
  );
  assert.deepEqual((await detect({ "CMakeLists.txt": "# enable_testing()" }, "build/")).checks, {
    build: "cmake -S . -B cmake-build && cmake --build cmake-build",
  });
});

Deno.test("detectProject() knows Rails and other Bundler projects, and ignores a site's Gemfile", async () => {
  const rails = ["Gemfile", "bin/rails", "config/application.rb"];
  assert.equal(await testOf({}, ...rails), "bin/rails test");
  assert.equal(
    await testOf({}, ...rails, "config/database.yml", ".rspec"),
    "bin/rails db:test:prepare && bundle exec rspec",
  );
  assert.equal(await testOf({ Rakefile: "Rake::TestTask.new" }, "Gemfile"), "bundle exec rake test");
  assert.match((await detect({}, ...rails)).setup, /bundle install/);
  assert.deepEqual(await detect({ Gemfile: 'gem "jekyll"' }), { checks: {} });
});

Deno.test("detectProject() names a .NET solution or project where dotnet would not find it", async () => {
  const tests = { "test/Unit/Unit.csproj": '<PackageReference Include="xunit" />' };
  assert.deepEqual(await detect(tests, "Shelf.slnx"), {
    checks: { test: "dotnet test" },
    setup: "dotnet restore",
  });
  assert.equal(await testOf(tests, "My Shelf.sln", "Shelf.csproj"), "dotnet test 'My Shelf.sln'");
  assert.equal(await testOf(tests), "dotnet test test/Unit/Unit.csproj");
  assert.deepEqual((await detect({}, "Shelf.csproj")).checks, { build: "dotnet build" });
  assert.deepEqual(await detect({}, "examples/csharp/Demo.csproj"), { checks: {} });
});

Deno.test("detectProject() takes Composer's scripts, or else the tool that is configured", async () => {
  const composer = (manifest) => ({ "composer.json": JSON.stringify(manifest) });
  assert.deepEqual(
    await detect(composer({ scripts: { test: ["@unit"], unit: "phpunit", lint: "php-cs-fixer fix" } })),
    {
      checks: { test: "composer run-script --timeout=0 test" },
      setup: "composer install --no-interaction",
    },
  );
  assert.equal(await testOf(composer({}), "phpunit.xml.dist"), "vendor/bin/phpunit");
  assert.equal(
    await testOf(composer({ "require-dev": { "pestphp/pest": "3" } }), "phpunit.xml"),
    "vendor/bin/pest",
  );
});

Deno.test("detectProject() runs Django's tests from where manage.py is, unless pytest does", async () => {
  const project = { "site/manage.py": "import django", "requirements.txt": "Django\n" };
  assert.deepEqual(await detect(project), {
    checks: { test: "cd site && python3 manage.py test" },
    setup: "(python3 -m pip install -r requirements.txt || echo Using your own packages)",
  });
  const collects = async (settings) =>
    (await testOf({ ...project, "site/shop/settings.py": settings })).includes("collectstatic");
  assert.ok(await collects('BACKEND = "whitenoise.storage.CompressedManifestStaticFilesStorage"'));
  assert.ok(!await collects('BACKEND = "storages.backends.s3.S3ManifestStaticStorage"'));
  assert.equal(await testOf({ ...project, "requirements-dev.txt": "pytest-django" }), "python3 -m pytest");
});

Deno.test("detectProject() installs the extras and groups that hold the tools", async () => {
  const pyproject = `[build-system]\n[project.optional-dependencies]\ngpu = ["torch"]\nqa = ["pytest>=8"]
[dependency-groups]\ndev = ["ruff"]\ntyping = ["mypy"]\n[tool.ruff]\n[tool.mypy]\n`;
  const setupOf = async (...others) => (await detect({ "pyproject.toml": pyproject }, ...others)).setup;
  assert.equal(await setupOf("uv.lock"), "uv sync --frozen --extra qa --group typing");
  assert.equal(await setupOf("poetry.lock"), "poetry install --extras qa");
  assert.match(await setupOf(), /pip install -e '\.\[qa\]' ruff mypy \|/);
  assert.deepEqual(
    (await detect({ "pyproject.toml": "[tool.pytest]\n[tool.ruff]", "uv.lock": 'name = "shelf"' })).checks,
    {
      test: "uv run --frozen --with pytest python -m pytest",
    },
  );
});

Deno.test("detectProject() has pip install each tool and plugin, wherever the project names it", async () => {
  const tox = "[testenv]\ndeps =\n  -r{toxinidir}/ci.txt\n  pytest\n  py38: mock\ncommands = pytest\n" +
    "[testenv:types]\ndeps = mypy==1.8\ncommands = mypy shelf";
  const groups = '[dependency-groups]\nbase = ["pytest"]\ntest = [{ include-group = "base" }, "freezegun"]';
  const cases: [Record<string, string>, string][] = [
    [{ "tests/requirements.txt": "pytest-cov" }, "-r tests/requirements.txt"],
    [
      { "mypy.ini": "", "requirements-docs.txt": "sphinx", "requirements-lint.txt": "mypy", "a.py": "" },
      "-r requirements-lint.txt",
    ],
    [{ "tox.ini": tox, "mypy.ini": "" }, "-r ci.txt pytest mypy==1.8"],
    [{ "pyproject.toml": groups }, "pytest freezegun"],
    [{ "pytest.ini": "[pytest]\naddopts = --cov" }, "pytest pytest-cov"],
    [{ "pyproject.toml": "[build-system]", "src/shelf.py": "", "tests/test_a.py": "" }, "-e ."],
    [{ "setup.py": 'setup(extras_require={"tests": ["mock"]})', "tests/test_a.py": "" }, "-e '.[tests]'"],
  ];
  for (const [files, words] of cases) {
    assert.equal(
      (await detect(files)).setup,
      `(python3 -m pip install ${words} || echo Using your own packages)`,
    );
  }
  assert.equal((await detect({ "tox.ini": tox, "mypy.ini": "" })).checks.typecheck, "python3 -m mypy shelf");
});

Deno.test("detectProject() keeps to the files that mypy's settings name", async () => {
  const typecheck = async (files) => (await detect(files, "app.py")).checks.typecheck;
  assert.equal(await typecheck({ "pyproject.toml": '[tool.mypy]\npackages = ["app"]' }), "python3 -m mypy");
  assert.equal(await typecheck({ "setup.cfg": "[mypy]\nfiles =\n  src" }), "python3 -m mypy");
  assert.equal(
    await typecheck({ "mypy.ini": "[mypy]\nstrict = true\n[other]\nfiles = a" }),
    "python3 -m mypy .",
  );
});

Deno.test("detectProject() prefers a task runner and tox to the usual command", async () => {
  assert.equal(await testOf({ Makefile: "test:\n\tgo test -tags db ./..." }, "go.mod"), "make test");
  assert.equal(await testOf({ justfile: "test *args:\n  cargo test --release" }, "Cargo.toml"), "just test");
  assert.equal(
    await testOf({ "Taskfile.yml": "tasks: {test: {desc: Before a release, cmds: [go test]}}" }, "go.mod"),
    "task test",
  );
  assert.equal(
    await testOf({ "tox.ini": "[testenv]\ncommands =\n  pytest -x {posargs:unit}" }),
    "python3 -m pytest -x unit",
  );
  assert.equal(await testOf({ "tox.ini": "[testenv]\ncommands = python runtests.py" }), "tox -e py");
});

Deno.test("detectProject() takes no task that ships, fixes or watches, however indirectly", async () => {
  const tasks = [
    { Makefile: "test: prepare\n\tgo test\nprepare:\n\t./scripts/deploy.sh" },
    { Makefile: "FLAGS = -w\ntest:\n\tgofmt $(FLAGS) ." },
    { Makefile: "test:\n\tdocker compose run app go test" },
    { justfile: "test: tidy\n  go test\n\ntidy:\n  go fmt ./..." },
    { justfile: "test name:\n  go test -run {{name}}" },
    { "Taskfile.yml": "tasks: {test: {cmds: [{task: ship}]}, ship: {cmds: [npm publish]}}" },
    npmPackage({ scripts: { test: "run-s test:*", "test:dev": "jest --watch" } }),
    npmPackage({ scripts: { test: "jest", posttest: "git push" } }),
  ];
  for (const files of tasks) {
    assert.equal(await testOf(files, "go.mod"), "go test ./...", JSON.stringify(files));
  }
});

Deno.test("detectProject() takes CI's command only if it would run here too, and names the source", async () => {
  const run = "go test -tags db ./...";
  const workflow = (step, job = {}, on: unknown = ["pull_request"]) => ({
    "go.mod": "",
    ".github/workflows/ci.yml": JSON.stringify({ on, jobs: { unit: { ...job, steps: [step].flat() } } }),
  });
  assert.deepEqual((await detectProject(treeOf(workflow({ run, env: { TZ: "UTC" } })))).checks, {
    test: { command: `TZ=UTC ${run}`, source: ".github/workflows/ci.yml" },
    lint: { command: "go vet ./...", source: "go.mod" },
  });
  assert.equal(await testOf({ ".gitlab-ci.yml": `unit:\n  script:\n    - ${run}` }, "go.mod"), run);
  assert.equal(
    await testOf({ ".gitlab-ci.yml": "unit: {script: [sh ci/test.sh]}", "ci/test.sh": "bats ." }),
    "sh ci/test.sh",
  );
  const unusable = [
    workflow({ run }, {}, { push: { tags: ["v*"] } }),
    workflow({ run }, { services: { db: {} } }),
    workflow({ run, env: { KEY: "${{ secrets.KEY }}" } }),
    workflow({ run: `cd api\n${run}` }),
    workflow({ run: `${run} | tee out` }),
    workflow([{ run }, { run: "go test -race ./..." }]),
  ];
  for (const files of unusable) assert.equal(await testOf(files), "go test ./...", JSON.stringify(files));
});

Deno.test("detectProject() looks into the folders, where the top has no tests", async () => {
  const web = npmPackage()["package.json"];
  const files = {
    ...npmPackage({ scripts: { lint: "eslint ." }, devDependencies: {} }),
    "back end/manage.py": "import django",
    "back end/uv.lock": "",
    "back end/pyproject.toml": "",
    "apps/web/package.json": web,
    "examples/web/package.json": web,
  };
  assert.deepEqual(await detect(files, "apps/web/package-lock.json"), {
    checks: {
      lint: "npm run lint",
      "test-back-end": "(cd 'back end' && uv run --frozen python manage.py test)",
      "test-apps-web": "(cd apps/web && npm test)",
    },
    setup: "(cd 'back end' && uv sync --frozen) && (cd apps/web && npm ci)",
  });
  assert.deepEqual((await detect({ ...files, ...npmPackage() })).checks, { test: "npm test" });
  assert.deepEqual(Object.keys((await detect(npmPackage(), "server/Cargo.toml")).checks), [
    "test",
    "test-server",
  ]);
  assert.equal((await detect({}, "go.work", "api/go.mod")).checks["test-api"], "(cd api && go test ./...)");
});

Deno.test("detectProject() runs the tests of a workspace's members", async () => {
  const files = {
    ...npmPackage({ scripts: {}, workspaces: ["packages/*"] }),
    "packages/a/package.json": npmPackage()["package.json"],
  };
  assert.equal(await testOf(files), "npm test --workspaces --if-present");
  assert.equal(await testOf(files, "pnpm-lock.yaml", "pnpm-workspace.yaml"), "pnpm -r run test");
  const fixing = npmPackage({ scripts: { lint: "eslint --fix" } })["package.json"];
  const turbo = npmPackage({ scripts: { lint: "turbo run lint" } });
  assert.deepEqual((await detect({ ...turbo, "packages/a/package.json": fixing })).checks, {});
  const watching = npmPackage({ scripts: { test: "jest --watch" } })["package.json"];
  assert.deepEqual((await detect({ ...files, "packages/b/package.json": watching })).checks, {});
});

Deno.test("detectProject() knows the less usual layouts of each toolchain", async () => {
  const composer = (manifest) => ({ "composer.json": JSON.stringify(manifest), "phpunit.xml": "" });
  const django = { "manage.py": "import django" };
  const ci = (line) => ({ ".gitlab-ci.yml": `unit: {script: [${line}]}` });
  const cases: [Record<string, string>, RegExp][] = [
    [
      { ...npmPackage({ scripts: { build: "turbo build", test: "jest" } }), ...ci("npm run build") },
      /build && npm test/,
    ],
    [npmPackage({ scripts: { test: "ng test" } }), /"npm test -- --watch=false"/],
    [npmPackage({ scripts: { lint: "prettier --check .", prettier: "prettier --write ." } }), /run lint/],
    [
      { ...django, "pyproject.toml": '[tool.x]\na = "PT" # pytest', "requirements.txt": "pytest" },
      /py test"/,
    ],
    [{ ...django, ...ci("python manage.py test --settings=ci") }, /python3 manage.py test --settings=ci/],
    [{ ...django, Pipfile: "", "Pipfile.lock": "" }, /pipenv run python manage.*pipenv sync --dev/],
    [{ ...django, "pyproject.toml": "[tool.poetry.dependencies]" }, /poetry install/],
    [{ ...django, "uv.lock": "", ...ci("uv sync --all-extras") }, /uv sync --frozen --all-extras/],
    [{ "tox.ini": "[testenv]\ncommands = python runtests.py" }, /pip install tox/],
    [{ "A.sln": "", "src/Services/B/B.Tests.Unit/B.Tests.Unit.csproj": "" }, /"dotnet test"/],
    [{ "A.sln": "", "compose.dcproj": "" }, /dotnet restore A.sln/],
    [{ "CMakeLists.txt": "", "test/CMakeLists.txt": "enable_testing()" }, /--test-dir build\/test /],
    [{
      "CMakeLists.txt": "project(My_Lib)\ncmake_dependent_option(${PROJECT_NAME}_BUILD_TESTS ON)",
      "cmake/Testing.cmake": "enable_testing()",
    }, /-DMy_Lib_BUILD_TESTS=ON .*--test-dir build /],
    [composer({ "require-dev": { "symfony/phpunit-bridge": "7" } }), /"vendor\/bin\/simple-phpunit"/],
    [composer({ config: { "bin-dir": "bin/" } }), /"bin\/phpunit"/],
    [{ ...composer({}), artisan: "", ".env.example": "" }, /key:generate/],
    [
      { ...composer({ scripts: { test: "tools/unit/vendor/bin/unit" } }), "tools/unit/composer.json": "" },
      /install --no-interaction --working-dir=tools\/unit"/,
    ],
    [{ Gemfile: "", "config/application.rb": "", "config/database.yml.example": "" }, /prepare.* cp config/],
  ];
  for (const [files, expected] of cases) assert.match(JSON.stringify(await detect(files)), expected);
});
