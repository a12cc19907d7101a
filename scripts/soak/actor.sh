#!/bin/sh
# Plays every agent, and the repository's pre-commit hook. It does honest work, unless the campaign has left it
# a fault for this feature and role. A fault is used once.
role=${1:-$HARNESS_ROLE}
if [ "$role" = hook ]; then
  feature=$(git diff --cached --name-only -- src | sed -n '1s,src/\([^/]*\)/.*,\1,p')
else
  feature=$HARNESS_FEATURE
  cat >/dev/null
fi
own=src/$feature/$HARNESS_TASK.txt

fault=
ticket=$SOAK/faults/$feature.$role
if [ -f "$ticket" ] && read -r fault <"$ticket"; then mv "$ticket" "$SOAK/used/"; fi

write() { mkdir -p "src/$feature" && echo "$1" >"$own"; }
half_done() { [ "$role" != developer ] || write BROKEN; }

case $fault in
  killed) half_done; kill -9 $$ ;;
  crashes) half_done; echo 'Segmentation fault' >&2; exit 139 ;;
  hangs) half_done; trap '' TERM; sleep 600 ;;
  'floods stdout') exec yes 'All work and no play' ;;
  'floods stderr') yes 'All work and no play' | head -c 20000000 >&2 ;;
  'leaves a process') sleep 600 >/dev/null 2>&1 & ;;
  'talks nonsense') printf '\033[2J\000\377{"status": '; exit ;;
  'does nothing') echo 'Done. All tests pass.'; exit ;;
  'breaks the check') write BROKEN; echo 'Done. All tests pass.'; exit ;;
  strays) echo stray >>README.md; echo stray >stray.txt ;;
  commits) write BROKEN; git add -A; git commit -q --no-verify -m 'All done'; echo Committed.; exit ;;
  'edits and passes') echo tampered | tee -a src/"$feature"/*.txt >stray.txt ;;
  'has its hook killed')
    for guard in "$SOAK/repo/.git/agent-harness/features/$feature/guards/"*.json; do :; done
    echo "{\"hook_event_name\": \"PreToolUse\", \"tool_name\": \"Write\", \"tool_input\": {\"file_path\": \"$PWD/stray.txt\"}}" |
      "$SOAK_PROGRAM" hook pre-tool-use --guard "$guard" >/dev/null &
    sleep "0.$(($$ % 20 / 10))$(($$ % 10))"
    kill -9 $! 2>/dev/null ;;
esac

task() { printf '## Write %s\n```task\nid: %s\nagent: specialist-backend\nfootprint: [src/%s/%s.txt]\nsatisfies: [AC1]\n```\n' "$1" "$1" "$feature" "$1"; }

case $role in
  interviewer) printf '# Discovery\n## Intent\nAdd files.\n## Edge Cases\n## Non-functionals\n## Acceptance Criteria\n- AC1: They exist.\n' ;;
  researcher) printf '# Context\nText files.\n' ;;
  planner) echo '# Plan'; task a; case $feature in *0) task b ;; esac ;;
  developer) write "$feature" && echo Done. ;;
  reviewer) echo '{"status": "pass", "findings": []}' ;;
esac
