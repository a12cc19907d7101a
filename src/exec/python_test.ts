import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { isExecutable } from "./system/executable.ts";
import { exists, listFolder } from "./system/files.ts";
import { holdsCopyOfProject } from "./python.ts";

const ignore = !isExecutable("python3");

/** The modules read the environment, which tests share, so they run in a process of their own. */
const DRIVER = `
  import { workspaceEnvironment } from "${import.meta.resolve("./environment.ts")}";
  import { layerPython, pythonInputs } from "${import.meta.resolve("./python.ts")}";
  const options = JSON.parse(Deno.args[0]);
  let calls = 0;
  await layerPython({ ...options, async run([program, ...args], stdin = "") {
    calls++;
    const child = new Deno.Command(program, { args, cwd: options.workspace, stdin: "piped" }).spawn();
    await new Blob([stdin]).stream().pipeTo(child.stdin);
    return (await child.status).success;
  } });
  const env = { ...Deno.env.toObject(), ...workspaceEnvironment(options) };
  console.log(JSON.stringify({ env, calls, inputs: pythonInputs(options.checkout) }));`;

class Rig {
  top = Deno.realPathSync(Deno.makeTempDirSync());
  checkout = join(this.top, "checkout");
  workspace = join(this.top, "work space");
  venv = join(this.checkout, ".venv");
  site = "";

  constructor({ python = true } = {}) {
    Deno.mkdirSync(this.checkout);
    Deno.mkdirSync(join(this.workspace, ".git"), { recursive: true });
    if (!python) return;
    this.sh(`python3 -m venv --without-pip '${this.venv}'`);
    this.site = join(this.venv, "lib", listFolder(join(this.venv, "lib"))[0].name, "site-packages");
  }

  write(folder, files) {
    for (const [name, text] of Object.entries(files)) {
      Deno.mkdirSync(dirname(join(folder, name)), { recursive: true });
      Deno.writeTextFileSync(join(folder, name), text, { mode: 0o755 });
    }
  }

  /** Each of these modules says which of the two folders it is in. */
  modules(...paths) {
    for (const path of paths) {
      this.write(this.checkout, { [path]: "where = 'checkout'" });
      this.write(this.workspace, { [path]: "where = 'workspace'" });
    }
  }

  prepare(options = {}, env = {}) {
    const { checkout, workspace } = this;
    const argument = JSON.stringify({ checkout, workspace, commands: [], ...options });
    const args = ["eval", "--unstable-raw-imports", DRIVER, argument];
    const own = { VIRTUAL_ENV: "", CONDA_PREFIX: "", ...env };
    return JSON.parse(output(new Deno.Command(Deno.execPath(), { args, env: own })));
  }

  sh(line, env) {
    return output(
      new Deno.Command("/bin/sh", { args: ["-c", line], cwd: this.workspace, env, clearEnv: !!env }),
    );
  }

  [Symbol.dispose]() {
    Deno.removeSync(this.top, { recursive: true });
  }
}

function output(command) {
  const { success, stdout, stderr } = command.outputSync();
  assert(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout).trim();
}

Deno.test("layerPython points every kind of install of the project at the workspace", { ignore }, () => {
  using rig = new Rig();
  const { checkout, site } = rig;
  rig.modules(
    "a/by_pth.py",
    "b/by_hook.py",
    "c/by_egg.py",
    "d/by_link.py",
    "e/src/by_url.py",
    "src/by_name.py",
  );
  rig.write(rig.workspace, { "pyproject.toml": '\uFEFF[project]\r\nname = "By.Name"\r\n', "json.py": "1/0" });
  rig.write(checkout, { "c/by_egg.egg-info/PKG-INFO": "Name: by_egg\nVersion: 3\n" });
  rig.write(site, {
    "library.py": "where = 'user'",
    "__editable__.by_pth.pth": `${checkout}/a\n`,
    "__editable__.by_hook.pth": "import __editable___finder\n",
    "__editable___finder.py": `import sys; sys.path.append('${checkout}/b')`,
    "easy-install.pth": "../../../../c\n",
    "by_egg.egg-link": `${checkout}/c\n.`,
    "by_url.py": "where = 'installed'",
    "other-1.dist-info/direct_url.json": JSON.stringify({ url: `file://${checkout}/e` }),
    "other-1.dist-info/RECORD": "by_url.py,,\n",
    "by_name.py": "where = 'installed'",
    "by_name-1.dist-info/RECORD": "by_name.py,,\n",
  });
  Deno.symlinkSync(join(checkout, "d/by_link.py"), join(site, "by_link.py"));
  const { env } = rig.prepare();

  const names = ["by_pth", "by_hook", "by_egg", "by_link", "by_url", "by_name"];
  const show = `print(*(__import__(name).where for name in ${JSON.stringify([...names, "library"])}))`;
  assert.equal(rig.sh(`cd .git; python -c '${show}'`, env), `${"workspace ".repeat(names.length)}user`);
  const version = 'from importlib.metadata import version; print(version("by_egg"))';
  assert.equal(rig.sh(`cd .git; python -c '${version}'`, env), "3");
});

Deno.test("layerPython runs the user's scripts under the layer, also by a venv's path", { ignore }, () => {
  using rig = new Rig();
  rig.write(rig.site, { "tool-1.dist-info/entry_points.txt": "[console_scripts]\ntool = tool:main\n" });
  rig.write(rig.venv, { "bin/tool": `#!${rig.venv}/bin/python\nimport sys; print(sys.prefix)` });
  const activated = { VIRTUAL_ENV: rig.venv, PATH: `${rig.venv}/bin:${Deno.env.get("PATH")}` };

  const { env, inputs } = rig.prepare({ commands: ["tool"] }, activated);
  assert.equal(env.VIRTUAL_ENV, join(rig.workspace, ".git/python"));
  assert.equal(rig.sh("tool", env), env.VIRTUAL_ENV);

  rig.write(rig.site, { "installed_since.py": "" });
  const named = rig.prepare({ commands: ["./.venv/bin/tool"] }, activated);
  assert.equal(rig.sh(".venv/bin/tool", named.env), join(rig.workspace, ".venv"));
  assert.notEqual(named.inputs, inputs);
});

Deno.test(
  "a set-up that makes its own environment finds none activated, and its own is used",
  { ignore },
  () => {
    using rig = new Rig();
    const options = { setup: "poetry install", copy: [".venv"] };
    const { env } = rig.prepare(options, { VIRTUAL_ENV: rig.venv, UV_PROJECT_ENVIRONMENT: rig.venv });
    assert.deepEqual([env.VIRTUAL_ENV, env.UV_PROJECT_ENVIRONMENT], [undefined, undefined]);
    assert(!exists(join(rig.workspace, ".venv")));

    rig.sh("python -m venv --without-pip .venv", env);
    assert.equal(
      rig.sh("command -v python", rig.prepare(options).env),
      join(rig.workspace, ".venv/bin/python"),
    );
  },
);

Deno.test("a project without Python starts no process, and its search paths lead to the workspace", () => {
  using rig = new Rig({ python: false });
  const { checkout, workspace } = rig;
  const { env, calls } = rig.prepare({ commands: ["npm test"] }, {
    PATH: `${checkout}/node_modules/.bin:/usr/bin`,
    NODE_PATH: `${checkout}:${checkout}-other:lib`,
  });
  assert.equal(calls, 0);
  assert.equal(env.PATH, `${workspace}/node_modules/.bin:/usr/bin`);
  assert.equal(env.NODE_PATH, `${workspace}:${checkout}-other:lib`);
});

Deno.test("holdsCopyOfProject tells an installed copy from an editable install", () => {
  using rig = new Rig({ python: false });
  const holds = (dir_info) => {
    rig.write(join(rig.workspace, ".git/python/lib/python3.12/site-packages"), {
      "greeter-1.dist-info/direct_url.json": JSON.stringify({ dir_info, url: `file://${rig.workspace}` }),
    });
    return holdsCopyOfProject(rig.workspace);
  };
  assert.deepEqual([holds({}), holds({ editable: true })], [true, false]);
});
