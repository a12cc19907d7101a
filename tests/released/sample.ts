// The project and the agent behind the stored repositories: two tasks, and a proof of the first.
import { plan, type Script } from "../support/scripted_agent.ts";

export const FILES = {
  "package.json": '{ "name": "sample", "version": "1.0.0" }\n',
  "CHANGELOG.md": "# Changelog\n\n## 1.0.0\n\n- Start.\n",
  "CLAUDE.md": "# Our own notes\n",
  ".claude/settings.json": '{ "permissions": { "allow": ["Bash(ls *)"] } }\n',
  "check.sh": '[ $# -gt 0 ] || set -- test/*.sh\nfor file; do sh "$file" || exit 1; done\n',
  "test/package_test.sh": "test -f package.json\n",
};

export const CONFIG = {
  checks: { test: "sh check.sh" },
  roles: { default: { provider: "scripted" } },
  providers: { scripted: { command: ["scripted-agent"] } },
};

const PROOF =
  "```proof\ncriteria: [AC1]\ncheck: test\nargs: [test/a_test.sh]\ntests: [test/a_test.sh]\n```\n";

export const SCRIPT: Script = {
  planner: () => `${plan({ id: "a", footprint: ["src/a.txt", "test/a_test.sh"] }, "b")}\n${PROOF}`,
  developer(call) {
    if (call.task === "a") call.write("test/a_test.sh", "test -f src/a.txt\n");
  },
};
