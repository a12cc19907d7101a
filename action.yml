name: agent-harness verify
description: Checks that a pull request's commits are the changes that agent-harness checked and reviewed.

inputs:
  require:
    description: The least grade that each criterion must have (proven, tested or reviewed). By default any.
    default: ""
  allow-unrecorded:
    description: Whether commits that people made by hand pass.
    default: "false"
  rerun:
    description: Whether the recorded checks and proofs are run again. They are the pull request's own code.
    default: "false"
  base:
    description: The commit before the first one to verify. Its .harness/signers applies.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  head:
    description: The last commit to verify.
    default: ${{ github.event.pull_request.head.sha || github.sha }}

runs:
  using: composite
  steps:
    - name: Build agent-harness
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npx -y deno@2.9.6 task build
    - name: Verify
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        REQUIRE: ${{ inputs.require }}
        ALLOW_UNRECORDED: ${{ inputs.allow-unrecorded }}
        RERUN: ${{ inputs.rerun }}
      run: |
        # A push that makes a branch has no commit before it.
        if [[ $BASE =~ ^0*$ ]]; then revisions=("$HEAD") range=$HEAD; else revisions=("$BASE" "$HEAD") range=$BASE..$HEAD; fi
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin -- "${revisions[@]}"
        fi
        flags=()
        if [ -n "$REQUIRE" ]; then flags+=(--require "$REQUIRE"); fi
        if [ "$ALLOW_UNRECORDED" = true ]; then flags+=(--allow-unrecorded); fi
        if [ "$RERUN" = true ]; then flags+=(--rerun); fi
        "$GITHUB_ACTION_PATH/dist/agent-harness" verify "${flags[@]}" -- "$range"
