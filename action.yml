name: podproof
description: Replay known kubelet and container runtime bugs against a node agent, on a real cluster

inputs:
  specs:
    description: Ids or tags of specs, separated by spaces or lines. Empty for every spec.
    default: core
  kubelet:
    description: A release such as 1.33.4 or 1.33, or the path of an executable, from your workspace
  runtime:
    description: containerd@VERSION, docker, or the path of a containerd
  agent:
    description: The name of a profile, or the path of your own
  reference:
    description: The agent to compare with, as a profile, a version or none
  from:
    description: With to, runs podproof upgrade from this version, profile or node image
  to:
    description: The node after that upgrade
  workload:
    description: A file or a folder of manifests, from your workspace, whose pods are played too
  provider:
    description: kind, native or auto. native runs under sudo.
    default: kind
  node-image:
    description: The image of kind's nodes
  shard:
    description: I/N, to run one of N parts of the specs
  fail-on:
    description: any, regression to fail only for a check that holds on the reference, or change to fail for any change from it too
  baseline:
    description: The file of accepted failures that podproof baseline wrote, from your workspace
  strict:
    description: true to count a known failure as a failure
    default: 'false'
  out:
    description: The folder for the reports
    default: podproof-report
  artifact:
    description: The name under which the reports are uploaded, or none. By default, podproof- and a hash of the other inputs.

outputs:
  report:
    description: The folder that holds results.json, junit.xml and index.html
    value: ${{ inputs.out }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0
      with:
        node-version: 24
        package-manager-cache: false
    - name: Install podproof
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --omit=dev --ignore-scripts --no-audit --no-fund
    # GitHub only warns of a misspelt input. Without its kubelet or its agent, the action would pass the reference.
    - name: Check the inputs
      id: inputs
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      working-directory: ${{ github.action_path }}
      run: node bin/check-action-inputs.js
    # hashFiles sees only the caller's workspace.
    - name: Name the cache
      id: cache
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: |
        key=$(cat "$GITHUB_ACTION_PATH/clusters/programs.yaml" - <<< "$RUNNER_ARCH $INPUTS" | sha256sum)
        echo "key=podproof-${key:0:16}" >> "$GITHUB_OUTPUT"
        echo "dir=${PODPROOF_CACHE:-$RUNNER_TEMP/podproof-cache}" >> "$GITHUB_OUTPUT"
    - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.cache.outputs.dir }}/programs
        key: ${{ steps.cache.outputs.key }}
    # In the caller's workspace, so that their relative paths hold.
    - name: Run podproof
      id: run
      shell: bash
      env:
        PODPROOF_CACHE: ${{ steps.cache.outputs.dir }}
        # Only to list public releases, which GitHub limits by address for those who have no token.
        GITHUB_TOKEN: ${{ github.token }}
        INPUT_SPECS: ${{ inputs.specs }}
        INPUT_KUBELET: ${{ inputs.kubelet }}
        INPUT_RUNTIME: ${{ inputs.runtime }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_REFERENCE: ${{ inputs.reference }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_TO: ${{ inputs.to }}
        INPUT_WORKLOAD: ${{ inputs.workload }}
        INPUT_PROVIDER: ${{ inputs.provider }}
        INPUT_NODE_IMAGE: ${{ inputs.node-image }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_OUT: ${{ inputs.out }}
      run: |
        read -r -d '' -a specs <<< "$INPUT_SPECS" || true
        command=(node "$GITHUB_ACTION_PATH/bin/podproof.js")
        if [[ $INPUT_PROVIDER == native && $(id -u) != 0 ]]; then command=(sudo --preserve-env env "PATH=$PATH" "${command[@]}"); fi
        if [[ -n $INPUT_FROM$INPUT_TO ]]; then command+=(upgrade); else command+=(run); fi
        case $(tr -d '[:space:]' <<< "$INPUT_STRICT" | tr '[:upper:]' '[:lower:]') in
          true | yes | y | on | 1) command+=(--strict) ;;
          false | no | n | off | 0 | '') ;;
          *) printf 'podproof: The input strict is %q. Give true or false.\n' "$INPUT_STRICT" >&2; exit 2 ;;
        esac
        exec "${command[@]}" "--out=$INPUT_OUT" "--summary=$GITHUB_STEP_SUMMARY" \
          ${INPUT_KUBELET:+"--kubelet=$INPUT_KUBELET"} ${INPUT_RUNTIME:+"--runtime=$INPUT_RUNTIME"} \
          ${INPUT_AGENT:+"--agent=$INPUT_AGENT"} ${INPUT_REFERENCE:+"--reference=$INPUT_REFERENCE"} \
          ${INPUT_PROVIDER:+"--provider=$INPUT_PROVIDER"} ${INPUT_NODE_IMAGE:+"--node-image=$INPUT_NODE_IMAGE"} \
          ${INPUT_SHARD:+"--shard=$INPUT_SHARD"} ${INPUT_FAIL_ON:+"--fail-on=$INPUT_FAIL_ON"} \
          ${INPUT_BASELINE:+"--baseline=$INPUT_BASELINE"} ${INPUT_WORKLOAD:+"--workload=$INPUT_WORKLOAD"} \
          ${INPUT_FROM:+"--from=$INPUT_FROM"} ${INPUT_TO:+"--to=$INPUT_TO"} \
          -- "${specs[@]}"
    - if: ${{ !cancelled() && inputs.artifact != 'none' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.artifact || steps.cache.outputs.key }}
        path: ${{ inputs.out }}
        overwrite: true
