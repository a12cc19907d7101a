import assert from "node:assert/strict";
import { fuzz } from "../../../tests/support/fuzz.ts";
import { readChangelog } from "./changelog_layout.ts";
import { readDocument } from "./documents.ts";
import { requirementsOf } from "./manifests.ts";
import { projectVersion } from "./version_files.ts";

const CHANGELOGS = {
  "CHANGELOG.md":
    "# Log\r\n## [Unreleased]\r\n- A\r\n## [1.2.0] - 2026-01-01\r\n- B\r\n\r\n[1.2.0]: link\r\n",
  "CHANGES.rst": "Changes\n=======\n\n1.2.0\n~~~~~\n\n- B\n\nv1.1.0\n- A\n",
};

for (const [file, sample] of Object.entries(CHANGELOGS)) {
  Deno.test(`a damaged ${file} is written back as it was`, () =>
    fuzz([sample], (text) => readChangelog(file, text), ({ lines, write }, text) => {
      assert.equal(write(lines), text);
    }));
}

const MANIFESTS = {
  "package.json": '{"package": {"version": "1.2.0"}, "list": [1, "a"]} // Note',
  "Cargo.toml": '[package]\nversion = "1.2.0"\n[dependencies]\nserde = { version = "1", features = ["a"] }\n',
};

for (const [file, sample] of Object.entries(MANIFESTS)) {
  Deno.test(`the place of the version in a damaged ${file} is between its quotes`, () =>
    fuzz([sample], (text) => readDocument(file, text).site(["package", "version"]), (site, text) => {
      if (site) assert.match(text[site.start - 1] + text[site.start + site.value.length], /^(""|'')$/);
    }));
}

const LISTS = {
  "requirements.txt": "flask[async] >= 2.0 ; python_version > '3' # Web\n-e git+https://a/b@v1#egg=b\n",
  "go.mod": "module a\nrequire (\n\tb.org/c v1.2.0 // indirect\n)\nreplace b.org/d => ../d\n",
};

for (const [file, sample] of Object.entries(LISTS)) {
  Deno.test(`every requirement of a damaged ${file} has a name`, () =>
    fuzz([sample], (text) => requirementsOf(file, text, new Map()), (requirements) => {
      for (const [name] of requirements) assert.ok(name);
    }));
}

const HOMES = {
  "VERSION": "v1.2.0\n",
  "setup.py": 'setup(name="a", version="1.2.0")\n',
  "build.gradle": "version = '1.2.0'\n",
  "pom.xml": "<project><!-- A --><parent><version>9</version></parent><version>1.2.0</version></project>",
};

for (const [file, sample] of Object.entries(HOMES)) {
  Deno.test(`the version of a damaged ${file} is one that it holds`, () =>
    fuzz([sample], (text) => projectVersion(new Map([[file, text]])), (version, text) => {
      assert.ok(text.includes(version ?? ""));
    }));
}
