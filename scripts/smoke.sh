#!/bin/sh
# Tries the agent-harness on PATH as a new user would: demo, init, and the hook lines that init wrote.
# It needs only git and POSIX tools, so the same script judges every platform and every way of installing.
set -eu

scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
export TMPDIR="$scratch" XDG_CACHE_HOME="$scratch/cache" XDG_CONFIG_HOME="$scratch/config"
cd "$scratch"

# expect WHAT TEXT COMMAND...: the command prints the text, whatever its exit code.
expect() {
  what=$1 text=$2
  shift 2
  output=$("$@" 2>&1) || true
  case $output in
    *"$text"*) echo "ok: $what" ;;
    *) printf 'FAILED: %s: expected "%s" in:\n%s\n' "$what" "$text" "$output" >&2 && exit 1 ;;
  esac
}

# Sends a shell command through the installed PreToolUse line, as Claude Code would.
before_bash() {
  line=$(sed -n '/hook pre-tool-use/ { s/^ *"command": "//; s/"$//; s/\\"/"/g; p; }' .claude/settings.json)
  printf '{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Bash","tool_input":{"command":"%s"}}' "$1" |
    sh -c "$line"
}

expect "demo proves a feature" "AC1 proven" agent-harness demo </dev/null
cd "$(printf '%s\n' "$output" | sed -n 's/^The sample stays in \(.*\) until you delete it.*/\1/p')"
expect "it has landed, and verifies" "Verified" agent-harness verify main --require proven
if bwrap --unshare-user --unshare-pid --ro-bind / / --dev /dev git --version >/dev/null 2>&1; then
  expect "it ran in the sandbox" '"warnings": []' agent-harness status bulk-discount --json
fi
expect "the code graph parses a file" "greet.py" sh -c \
  'echo "def greet(): pass" >greet.py && agent-harness graph query greet && rm greet.py'

expect "init installs" ".claude/settings.json" agent-harness init --yes --git-hook
git add --all
git commit --quiet --message "Install the harness"
expect "a hook line reaches the program" "hook_ran" agent-harness doctor

agent-harness queue add "add coupons" --id coupons >/dev/null
agent-harness use coupons >/dev/null
expect "the hook refuses an unreviewed commit" '"permissionDecision":"deny"' before_bash "git commit -m early"
expect "so does git's own hook" "[commit]" git commit --allow-empty --message early
